//! Writes small modules whose internal functions have dead, constant and loaded arguments. No run has UB or poison.

use fastrand::Rng;
use std::fmt::Write;

const HELPERS: usize = 3;

#[derive(Clone, Copy)]
enum Parameter {
    Number,
    /// Every call passes this.
    Constant(u8),
    /// To two bytes.
    Pointer,
}

struct Body<'m> {
    random: &'m mut Rng,
    callees: &'m [Vec<Parameter>],
    text: String,
    numbers: Vec<String>,
    pointers: Vec<String>,
    names: usize,
}

impl Body<'_> {
    fn define(&mut self, instruction: String) -> String {
        self.names += 1;
        let name = format!("%v{}", self.names);
        writeln!(self.text, "  {name} = {instruction}").unwrap();
        name
    }

    fn number(&mut self) -> String {
        let own = self.random.choice(&self.numbers).filter(|_| self.random.u8(..4) > 0).cloned();
        own.unwrap_or_else(|| self.random.u8(..9).to_string())
    }

    fn pointer(&mut self) -> String {
        self.random.choice(&self.pointers).cloned().unwrap_or("@shared".into())
    }

    fn place(&mut self) -> String {
        let pointer = self.pointer();
        if self.random.bool() { pointer } else { self.define(format!("getelementptr i8, ptr {pointer}, i64 1")) }
    }

    fn call(&mut self, callee: usize) -> String {
        let callees = self.callees;
        let argument = |parameter: &Parameter| match parameter {
            Parameter::Number => format!("i8 {}", self.number()),
            Parameter::Constant(constant) => format!("i8 {constant}"),
            Parameter::Pointer => format!("ptr {}", self.pointer()),
        };
        let arguments: Vec<_> = callees[callee].iter().map(argument).collect();
        self.define(format!("call i8 @helper{callee}({})", arguments.join(", ")))
    }

    fn statement(&mut self) {
        let (a, b) = (self.number(), self.number());
        let value = match self.random.u8(..10) {
            0..=2 => {
                let place = self.place();
                self.define(format!("load i8, ptr {place}"))
            }
            3 => {
                let place = self.place();
                return writeln!(self.text, "  store i8 {a}, ptr {place}").unwrap();
            }
            4 => return writeln!(self.text, "  call void @emit(i8 {a})").unwrap(),
            5 | 6 if !self.callees.is_empty() => {
                let callee = self.random.usize(..self.callees.len());
                self.call(callee)
            }
            _ => {
                let opcode = self.random.choice(["add", "sub", "xor", "mul"]).unwrap();
                self.define(format!("{opcode} i8 {a}, {b}"))
            }
        };
        self.numbers.push(value);
    }

    fn finish(mut self, head: &str) -> String {
        (0..self.random.u8(1..5)).for_each(|_| self.statement());
        let result = self.numbers.last().filter(|_| self.random.u8(..4) > 0).cloned().unwrap_or("7".into());
        format!("define {head} {{\n{}  ret i8 {result}\n}}\n", self.text)
    }
}

/// Its one exported function is `i8 @entry(i8, i8, ptr)`.
pub fn module(random: &mut Rng) -> String {
    let (mut text, mut callees) =
        ("@shared = global [2 x i8] c\"\\03\\05\"\ndeclare void @emit(i8)\n".to_string(), Vec::new());
    for at in 0..HELPERS {
        let parameter = |random: &mut Rng| match random.u8(..5) {
            0 => Parameter::Constant(random.u8(..9)),
            1 | 2 => Parameter::Pointer,
            _ => Parameter::Number,
        };
        let parameters: Vec<_> = (0..random.u8(1..5)).map(|_| parameter(random)).collect();
        let (mut spelled, mut numbers, mut pointers) = (Vec::new(), Vec::new(), Vec::new());
        for (at, parameter) in parameters.iter().enumerate() {
            let (ty, names) =
                if let Parameter::Pointer = parameter { ("ptr", &mut pointers) } else { ("i8", &mut numbers) };
            spelled.push(format!("{ty} %a{at}"));
            names.push(format!("%a{at}"));
        }
        let body = Body { random, callees: &callees, text: String::new(), numbers, pointers, names: 0 };
        text += &body.finish(&format!("internal i8 @helper{at}({})", spelled.join(", ")));
        callees.push(parameters);
    }
    let start = "  %own = alloca i16\n  store i16 513, ptr %own\n".into();
    let [numbers, pointers] =
        [&["%x", "%y"][..], &["%p", "%own", "@shared"]].map(|all| all.iter().map(|&it| it.into()).collect());
    let mut body = Body { random, callees: &callees, text: start, numbers, pointers, names: 0 };
    for callee in 0..HELPERS {
        body.statement();
        let result = body.call(callee);
        if body.random.bool() {
            writeln!(body.text, "  call void @emit(i8 {result})").unwrap();
            body.numbers.push(result);
        }
    }
    text + &body.finish("i8 @entry(i8 %x, i8 %y, ptr %p)")
}

/// Changes one line of a module as a faulty pass might: an operand, an operation, an offset or the order of two lines.
pub fn plant_fault(module: &str, random: &mut Rng) -> String {
    let mut lines: Vec<String> = module.lines().map(Into::into).collect();
    let instructions: Vec<_> = (0..lines.len()).filter(|&at| lines[at].starts_with("  ")).collect();
    let at = random.choice(instructions).unwrap();
    let operands: Vec<_> =
        regex_lite::Regex::new(r"i8 (%[\w.]+|-?\d+)").unwrap().find_iter(&lines[at]).map(|it| it.range()).collect();
    match (random.u8(..5), &operands[..]) {
        (0, [first, .., last]) => {
            let line = lines[at].clone();
            lines[at].replace_range(last.clone(), &line[first.clone()]);
            lines[at].replace_range(first.clone(), &line[last.clone()]);
        }
        (1, _) if !lines[at].starts_with("  ret") && !lines[at + 1].starts_with("  ret") => lines.swap(at, at + 1),
        (2, _) if lines[at].starts_with("  store") => lines[at].clear(),
        (_, [_, ..]) => {
            lines[at].replace_range(random.choice(&operands).unwrap().clone(), &format!("i8 {}", random.u8(..9)))
        }
        _ => lines[at] = lines[at].replace("i64 1", "i64 0"),
    }
    lines.join("\n")
}
