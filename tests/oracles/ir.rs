//! Turns a row's code into LLVM instructions, for `lli` and the folder alike.

use super::row::{Caveat, Row};
use super::shape::Shape;
use super::table::substitute;
use refines::testing::{Scalar, Type};
use std::fmt::Write;

pub const TRIPLE: &str = "target triple = \"x86_64-pc-linux-gnu\"";

/// The instructions of a function whose operands are `%a`, `%b` and so on.
pub struct Body<'a> {
    row: &'a Row,
    pub text: String,
    count: usize,
}

pub fn operand_name(at: usize) -> char {
    char::from(b'a' + at as u8)
}

/// The same number of lanes, as integers.
pub fn integers(shape: Shape, width: u32) -> Type {
    shape.ty().with_element(Scalar::Int(width))
}

/// The casts to a lane from its bits, and back.
pub fn casts(shape: Shape) -> [&'static str; 2] {
    if let Scalar::Pointer(_) = shape.element { ["inttoptr", "ptrtoint"] } else { ["bitcast"; 2] }
}

impl<'a> Body<'a> {
    pub fn new(row: &'a Row) -> Self {
        Self { row, text: String::new(), count: 0 }
    }

    /// Adds an instruction, and gives the name of its value.
    pub fn value(&mut self, instruction: &str) -> String {
        self.count += 1;
        writeln!(self.text, "%t{} = {instruction}", self.count).unwrap();
        format!("%t{}", self.count)
    }

    pub fn line(&mut self, line: &str) {
        writeln!(self.text, "{line}").unwrap();
    }

    /// Whether the caveat holds, as an `i1`.
    pub fn condition(&mut self, caveat: Caveat) -> String {
        let mut holds = "false".to_string();
        for (_, code) in self.row.caveats.iter().filter(|(own, _)| *own == caveat) {
            let own = self.statements(code.as_deref().unwrap_or("true")).remove(0);
            holds = if holds == "false" { own } else { self.value(&format!("or i1 {holds}, {own}")) };
        }
        holds
    }

    /// The bits of each result.
    pub fn results(&mut self) -> Vec<String> {
        let row = self.row;
        let mut values = if row.code.is_empty() { Vec::new() } else { self.statements(&row.code) };
        if values.len() < row.results.len() {
            let field = |at| self.value(&format!("extractvalue {} {}, {at}", row.sample().result, values[0]));
            values = (0..row.results.len()).map(field).collect();
        }
        let bits = |(value, shape): (String, Shape)| {
            self.value(&format!("{} {} {value} to {}", casts(shape)[1], shape.ty(), integers(shape, shape.width())))
        };
        values.into_iter().zip(row.results.iter().map(|it| it.shape)).map(bits).collect()
    }

    /// Gives the values of the last statement.
    fn statements(&mut self, code: &str) -> Vec<String> {
        let code = substitute(code, |name| self.placeholder(name));
        let mut statements: Vec<_> = code.split("; ").collect();
        let last = statements.pop().unwrap();
        for statement in statements {
            let flat = self.flatten(statement);
            self.line(&flat);
        }
        let value = |expression| match self.flatten(expression) {
            instruction if instruction.contains(' ') => self.value(&instruction),
            value => value,
        };
        last.split(" && ").map(value).collect()
    }

    /// Makes an instruction of each part in square brackets.
    fn flatten(&mut self, statement: &str) -> String {
        let mut text = statement.to_string();
        while let Some(close) = text.find(']') {
            let open = text[..close].rfind('[').expect("brackets match");
            let value = self.value(&text[open + 1..close]);
            text.replace_range(open..=close, &value);
        }
        text
    }

    fn placeholder(&self, name: &str) -> Option<String> {
        let operands = &self.row.operands;
        let typed = |at: usize| match (operands[at].shape, operands[at].constant()) {
            (shape @ Shape { count: None, element: Scalar::Int(_), .. }, Some(bits)) => {
                format!("{} {bits}", shape.ty())
            }
            (shape, _) => format!("{} %{}", shape.ty(), operand_name(at)),
        };
        Some(match *name.as_bytes() {
            [b'*'] => (0..operands.len()).map(typed).collect::<Vec<_>>().join(", "),
            [b'R'] => self.row.sample().result.to_string(),
            [letter @ b'a'..=b'e'] => typed(usize::from(letter - b'a')),
            [letter @ b'A'..=b'E'] => operands[usize::from(letter - b'A')].shape.ty().to_string(),
            _ => return None,
        })
    }
}
