//! Prints pairs as LLVM IR.

use super::arithmetic::wrap;
use super::syntax::{
    Binary, Block, ELEMENTS, Expression, Frame, Function, Op, Pair, Place, Statement, Type, VARIABLES, spelling,
    visit_blocks,
};

/// What the text of any pair needs before it.
pub fn prelude() -> String {
    let emit =
        |width| format!("declare void @emit{width}(i{width}) nounwind willreturn memory(inaccessiblemem: readwrite)\n");
    format!("@global = global [{ELEMENTS} x i8] zeroinitializer\n") + &(2..=5).map(emit).collect::<String>()
}

pub fn pair(Pair { frame, sides }: &Pair, number: usize) -> String {
    function(frame, &sides[0], &format!("src{number}")) + &function(frame, &sides[1], &format!("tgt{number}"))
}

fn function(frame: &Frame, function: &Function, name: &str) -> String {
    let start = |at| if at < frame.is_defined.len() { format!("%x{at}") } else { "0".into() };
    let here = Edge { label: "entry".into(), variables: std::array::from_fn(start) };
    let mut printer = Printer { frame, lines: Vec::new(), names: 0, here, leaving: Vec::new() };
    printer.scope(|printer| printer.block(&function.body), true);
    let result = printer.typed(&function.result);
    let body = printer.lines.join("\n");
    let narrow = printer.ty(Type::Narrow);
    let argument = |(at, &is_defined)| format!("{narrow}{} %x{at}", if is_defined { " noundef" } else { "" });
    let arguments: Vec<_> = frame.is_defined.iter().enumerate().map(argument).collect();
    let locals = [("%array", format!("[{ELEMENTS} x i8]")), ("%local", printer.stored_type())];
    let used = locals.iter().filter(|(name, _)| body.contains(name));
    let locals: String = used.map(|(name, ty)| format!("  {name} = alloca {ty}\n")).collect();
    format!(
        "define {} @{name}({}, ptr %p0, ptr %p1) {{\nentry:\n{locals}{body}\n  ret {result}\n}}\n",
        printer.ty(function.result.ty),
        arguments.join(", ")
    )
}

/// The end of a block, with the operand that each variable stands for there.
#[derive(Clone)]
struct Edge {
    label: String,
    variables: [String; VARIABLES.len()],
}

struct Printer<'a> {
    frame: &'a Frame,
    lines: Vec<String>,
    names: usize,
    here: Edge,
    /// For each open scope, the label after it and the edges to that.
    leaving: Vec<(String, Vec<Edge>)>,
}

impl Printer<'_> {
    fn ty(&self, ty: Type) -> String {
        format!("i{}", self.frame.width(ty))
    }

    fn stored_type(&self) -> String {
        if self.frame.fills_bytes { "i8".into() } else { self.ty(Type::Narrow) }
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn line(&mut self, text: String) {
        self.lines.push(format!("  {text}"));
    }

    fn define(&mut self, text: String) -> String {
        let name = self.name("%v");
        self.line(format!("{name} = {text}"));
        name
    }

    fn start(&mut self, label: &str) {
        self.lines.push(format!("{label}:"));
        self.here.label = label.into();
    }

    fn jump(&mut self, label: &str) -> Edge {
        self.line(format!("br label %{label}"));
        self.here.clone()
    }

    fn phi(&self, variable: usize, edges: &[Edge]) -> String {
        let incoming: Vec<_> =
            edges.iter().map(|edge| format!("[ {}, %{} ]", edge.variables[variable], edge.label)).collect();
        format!("phi {} {}", self.ty(VARIABLES[variable]), incoming.join(", "))
    }

    fn join(&mut self, label: &str, edges: &[Edge]) {
        self.start(label);
        for at in 0..VARIABLES.len() {
            self.here.variables[at] = match edges {
                [] => "poison".into(),
                [first, ..] if edges.iter().all(|edge| edge.variables[at] == first.variables[at]) => {
                    first.variables[at].clone()
                }
                _ => self.define(self.phi(at, edges)),
            };
        }
    }

    fn scope(&mut self, print: impl FnOnce(&mut Self), falls_through: bool) {
        let label = self.name("after");
        self.leaving.push((label, Vec::new()));
        print(self);
        let (label, mut edges) = self.leaving.pop().unwrap();
        if !falls_through || !edges.is_empty() {
            edges.extend(falls_through.then(|| self.jump(&label)));
            self.join(&label, &edges);
        }
    }

    fn repeat(&mut self, body: &Block) {
        let mut changed = Vec::new();
        visit_blocks(&mut body.clone(), &mut |block| {
            changed
                .extend(block.iter().filter_map(|it| if let Statement::Assign(at, _) = it { Some(*at) } else { None }))
        });
        changed.sort_unstable();
        changed.dedup();
        let head = self.name("loop");
        let entering = self.jump(&head);
        self.start(&head);
        changed.iter().for_each(|&at| self.here.variables[at] = self.name("%v"));
        let (names, top) = (self.here.variables.clone(), self.lines.len());
        self.block(body);
        let edges = [entering, self.jump(&head)];
        let phis: Vec<_> = changed.iter().map(|&at| format!("  {} = {}", names[at], self.phi(at, &edges))).collect();
        self.lines.splice(top..top, phis);
    }

    fn branch(&mut self, selector: &Expression, arms: &[Block]) {
        let (value, ty, end) = (self.typed(selector), self.ty(selector.ty), self.name("join"));
        let labels: Vec<_> = arms.iter().map(|_| self.name("arm")).collect();
        let (last, others) = labels.split_last().unwrap();
        let cases: String =
            others.iter().enumerate().map(|(key, label)| format!(" {ty} {key}, label %{label}")).collect();
        self.line(match selector.ty {
            Type::Bit => format!("br {value}, label %{last}, label %{}", others[0]),
            _ => format!("switch {value}, label %{last} [{cases} ]"),
        });
        let (start, mut edges) = (self.here.clone(), Vec::new());
        for (label, arm) in labels.iter().zip(arms) {
            self.here = start.clone();
            self.start(label);
            self.block(arm);
            edges.push(self.jump(&end));
        }
        self.join(&end, &edges);
    }

    fn block(&mut self, block: &Block) {
        for statement in block {
            match statement {
                Statement::Assign(variable, value) => self.here.variables[*variable] = self.operand(value),
                Statement::Store(place, operands) => {
                    let mut value = self.typed(&operands[0]);
                    if self.frame.fills_bytes {
                        value = format!("i8 {}", self.define(format!("zext {value} to i8")));
                    }
                    let address = self.address(*place, operands.get(1));
                    self.line(format!("store {value}, ptr {address}"));
                }
                Statement::Emit(value) => {
                    let value = self.typed(value);
                    self.line(format!("call void @emit{}({value})", self.frame.narrow));
                }
                Statement::Assume(condition) => {
                    let condition = self.typed(condition);
                    self.line(format!("call void @llvm.assume({condition})"));
                }
                Statement::Branch(selector, arms) => self.branch(selector, arms),
                Statement::Loop(body) => self.scope(|printer| printer.repeat(body), false),
                Statement::Once(body) => self.scope(|printer| printer.block(body), true),
                Statement::LeaveIf(condition) => {
                    let (condition, next) = (self.typed(condition), self.name("stay"));
                    let (label, edges) = self.leaving.last_mut().unwrap();
                    edges.push(self.here.clone());
                    let text = format!("br {condition}, label %{label}, label %{next}");
                    self.line(text);
                    self.start(&next);
                }
            }
        }
    }

    fn address(&mut self, place: Place, index: Option<&Expression>) -> String {
        let base = match place {
            Place::GlobalArray => "@global",
            Place::LocalArray => "%array",
            Place::Local => return "%local".into(),
            Place::Pointee(pointer) => return format!("%p{pointer}"),
        };
        let index = self.typed(index.unwrap());
        let offset = self.define(format!("zext {index} to i64"));
        self.define(format!("getelementptr i8, ptr {base}, i64 {offset}"))
    }

    fn typed(&mut self, expression: &Expression) -> String {
        format!("{} {}", self.ty(expression.ty), self.operand(expression))
    }

    fn operand(&mut self, Expression { op, ty, flags, operands }: &Expression) -> String {
        let (width, ty) = (self.frame.width(*ty), self.ty(*ty));
        let flags: String = flags.iter().map(|flag| format!(" {}", spelling(flag))).collect();
        let mut list = || operands.iter().map(|operand| self.typed(operand)).collect::<Vec<_>>().join(", ");
        let text = match *op {
            Op::Variable(variable) => return self.here.variables[variable].clone(),
            Op::Constant(number) => return wrap(number.into(), width).to_string(),
            Op::Poison => return "poison".into(),
            Op::Undef => return "undef".into(),
            Op::Binary(op @ (Binary::UMin | Binary::UMax | Binary::SMin | Binary::SMax)) => {
                format!("call {ty} @llvm.{}.{ty}({})", spelling(op), list())
            }
            Op::Cast(cast) => format!("{}{flags} {} to {ty}", spelling(cast), list()),
            Op::Select => format!("select {}", list()),
            Op::Freeze => format!("freeze {}", list()),
            Op::Binary(op) => {
                format!("{}{flags} {}, {}", spelling(op), self.typed(&operands[0]), self.operand(&operands[1]))
            }
            Op::Compare(predicate) => {
                format!(
                    "icmp{flags} {} {}, {}",
                    spelling(predicate),
                    self.typed(&operands[0]),
                    self.operand(&operands[1])
                )
            }
            Op::Load(place) => {
                let address = self.address(place, operands.first());
                let load = format!("load {}, ptr {address}", self.stored_type());
                if self.frame.fills_bytes { format!("trunc i8 {} to {ty}", self.define(load)) } else { load }
            }
            Op::Either => unreachable!("the sides have been taken apart"),
        };
        self.define(text)
    }
}
