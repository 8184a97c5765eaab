//! Prints a pair of bitwise assignments as a `.graph` rule with an open width.

use super::syntax::{Expression, Function, Op, Pair, Statement, Type, VARIABLES, spelling};

pub fn pair(Pair { frame, sides }: &Pair, number: usize) -> String {
    let input = |(at, &is_defined)| format!("{}x{at}: iN", if is_defined { "defined " } else { "" });
    let inputs: Vec<_> = frame.is_defined.iter().enumerate().map(input).collect();
    let [before, after] = sides.each_ref().map(|side| function(side, inputs.len()));
    format!(
        "rule src{number} {{\n  for N in 1 to {}\n  input {}\n  before {{\n{before}  }}\n  after {{\n{after}  }}\n}}\n",
        frame.narrow,
        inputs.join(", ")
    )
}

fn function(function: &Function, arguments: usize) -> String {
    let variables = std::array::from_fn(|at| (at < arguments).then(|| format!("x{at}")));
    let mut printer = Printer { lines: Vec::new(), variables };
    for statement in &function.body {
        let Statement::Assign(variable, value) = statement else { unreachable!("a rule has only assignments") };
        printer.variables[*variable] = Some(printer.node(value));
    }
    let result = printer.node(&function.result);
    format!("{}    return {result}\n", printer.lines.concat())
}

struct Printer {
    lines: Vec<String>,
    variables: [Option<String>; VARIABLES.len()],
}

impl Printer {
    fn node(&mut self, Expression { op, ty, operands, .. }: &Expression) -> String {
        let names: Vec<_> = operands.iter().map(|operand| self.node(operand)).collect();
        // A literal alone has no type, so it gets a node.
        let text = match *op {
            Op::Variable(variable) if let Some(name) = &self.variables[variable] => return name.clone(),
            Op::Variable(_) => "xor 0, 0".into(),
            Op::Constant(number) => format!("xor {number}, 0"),
            Op::Poison => "xor poison, 0".into(),
            Op::Binary(op) => format!("{} {}", spelling(op), names.join(", ")),
            Op::Compare(predicate) => format!("{} {}", spelling(predicate), names.join(", ")),
            Op::Select => format!("mux {}, 1: {}, 0: {}", names[0], names[1], names[2]),
            Op::Freeze => format!("freeze {}", names[0]),
            Op::Undef | Op::Cast(_) | Op::Load(_) | Op::Either => unreachable!("no rule has it"),
        };
        let name = format!("v{}", self.lines.len());
        self.lines.push(format!("    {name}: {} = {text}\n", if *ty == Type::Bit { "i1" } else { "iN" }));
        name
    }
}
