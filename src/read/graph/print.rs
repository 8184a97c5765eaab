//! Writes rules as `.graph` text.

use super::parse::{LITERALS, is_scalar_type, is_word};
use super::syntax::{
    Body, Channel, Document, Exit, Expr, ExprKind, Input, InputKind, Node, Parameter, Range, Rule, Shape, Statement,
    Target, Ty, Word,
};
use crate::graph::{PointerType, Scalar};
use std::fmt::{self, Display, Formatter};

/// A name as it must be written to be read back.
pub fn spelled(name: &str) -> String {
    let is_plain = is_word(name) && !LITERALS.contains(&name) && !is_scalar_type(name);
    if is_plain { name.into() } else { serde_json::Value::from(name).to_string() }
}

fn commas<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn bracketed<T: Display>(items: &[T]) -> String {
    if items.is_empty() { String::new() } else { format!("({})", commas(items)) }
}

/// An expression as a part of another.
fn enclosed(expr: &Expr) -> String {
    if matches!(expr.kind, ExprKind::Operator(..)) { format!("({expr})") } else { expr.to_string() }
}

/// A key, or a phi's label.
fn key(word: &Word) -> String {
    let is_number = word.text.starts_with(|c: char| c.is_ascii_digit()) && word.text.chars().all(char::is_alphanumeric);
    if is_number { word.text.clone() } else { word.to_string() }
}

fn body(f: &mut Formatter, body: &Body, margin: &str) -> fmt::Result {
    writeln!(f, "{{")?;
    for statement in &body.statements {
        match statement {
            Statement::Join(channels) if matches!(&channels[..], [only] if only.parameters.is_empty()) => {
                writeln!(f, "{margin}{}:", channels[0])?
            }
            Statement::Join(channels) => writeln!(f, "{margin}join {}:", commas(channels))?,
            Statement::Node(node) => writeln!(f, "{margin}  {node}")?,
            Statement::Exit(_, exit) => writeln!(f, "{margin}  {exit}")?,
        }
    }
    writeln!(f, "{margin}}}")
}

impl Display for Document {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        for it in &self.macros {
            write!(f, "macro {}({}) ", it.name, commas(&it.parameters))?;
            body(f, &it.body, "")?;
            writeln!(f)?;
        }
        f.write_str(&self.rules.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl Display for Rule {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "rule {} {{", self.name)?;
        self.converted.iter().try_for_each(|details| writeln!(f, "  converted #{}", details.text))?;
        self.ranges.iter().try_for_each(|range| writeln!(f, "  for {range}"))?;
        self.inputs.iter().try_for_each(|input| writeln!(f, "  input {input}"))?;
        self.requires.iter().try_for_each(|condition| writeln!(f, "  require {condition}"))?;
        if let Some(reason) = &self.unsupported {
            return writeln!(f, "  unsupported {}\n}}", spelled(reason));
        }
        for (name, side) in ["before", "after"].iter().zip(&self.sides) {
            write!(f, "  {name} ")?;
            body(f, side, "  ")?;
        }
        writeln!(f, "}}")
    }
}

impl Display for Word {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(&spelled(&self.text))
    }
}

impl Display for Range {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let stretch =
            |&[first, last]: &[u32; 2]| if first == last { first.to_string() } else { format!("{first} to {last}") };
        write!(f, "{} in {}", self.name, commas(self.stretches.iter().map(stretch)))
    }
}

impl Display for Input {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match &self.kind {
            InputKind::Value { ty, is_defined, is_loose } => {
                let word = |is_there: bool, word| if is_there { word } else { "" };
                write!(f, "{}{}{}: {ty}", word(*is_defined, "defined "), word(*is_loose, "loose "), self.name)
            }
            InputKind::Constant(ty) => write!(f, "const {}: {ty}", self.name),
            InputKind::Mask { entries, lanes } => write!(f, "mask {}: [{entries} of {lanes}]", self.name),
        }
    }
}

impl Display for Parameter {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.name, self.ty)
    }
}

impl Display for Channel {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}{}", self.label, bracketed(&self.parameters))
    }
}

impl Display for Target {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}{}", self.label, bracketed(&self.arguments))
    }
}

impl Display for Exit {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Return(values) if values.is_empty() => f.write_str("return"),
            Self::Return(values) => write!(f, "return {}", commas(values)),
            Self::Unwind(exception) => write!(f, "unwind {exception}"),
            Self::Unreachable => f.write_str("unreachable"),
            Self::Jump(target) => write!(f, "jump {target}"),
            Self::Fork(targets) => write!(f, "fork {}", commas(targets)),
            Self::Cond(selector, ways) => {
                write!(f, "cond {selector}, {}", commas(ways.iter().map(|(word, to)| format!("{}: {to}", word.text))))
            }
        }
    }
}

impl Display for Node {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let operands = self.operands.iter().map(|(word, value)| match word {
            // A name alone might be taken for an operation.
            None if self.op.text.is_empty() && value.name().is_some() => format!("({value})"),
            None => value.to_string(),
            Some(label) if self.op.text == "phi" => format!("{label}: {value}"),
            Some(word) => format!("{}: {value}", key(word)),
        });
        let list = commas(operands.chain((!self.numbers.is_empty()).then(|| format!("[{}]", commas(&self.numbers)))));
        let mut words: Vec<String> = self.floats.then(|| "constant".into()).into_iter().collect();
        words.extend(self.result.iter().map(|result| format!("{result} =")));
        words.push(if self.op.text.is_empty() || is_word(&self.op.text) {
            self.op.text.clone()
        } else {
            self.op.to_string()
        });
        words.extend(self.flags.iter().map(|flag| spelled(flag)));
        words.push(self.callee.as_ref().map_or_else(|| list.clone(), |callee| format!("{callee}({list})")));
        words.extend(self.details.iter().map(|details| format!("#{}", details.text)));
        words.retain(|word| !word.is_empty());
        f.write_str(&words.join(" "))
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if let Some(ty) = &self.ty {
            return write!(f, "{ty} {}", enclosed(&Self::new(self.kind.clone(), self.span)));
        }
        match &self.kind {
            ExprKind::Name(name) => f.write_str(&spelled(name)),
            ExprKind::Number(digits) => f.write_str(digits),
            ExprKind::Poison => f.write_str(LITERALS[0]),
            ExprKind::Undef => f.write_str(LITERALS[1]),
            ExprKind::LooseUndef => f.write_str(LITERALS[2]),
            ExprKind::Lanes(lanes) => write!(f, "<{}>", commas(lanes.iter().map(enclosed))),
            ExprKind::Function(name, arguments) => write!(f, "{name}({})", commas(arguments)),
            ExprKind::Operator(symbol, operands) => match &operands[..] {
                [left, right] => write!(f, "{} {symbol} {}", enclosed(left), enclosed(right)),
                _ => write!(f, "{symbol}{}", commas(operands.iter().map(enclosed))),
            },
        }
    }
}

impl Display for Ty {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match &self.shape {
            Shape::Int(width) if is_scalar_type(&format!("i{width}")) => write!(f, "i{width}"),
            Shape::Int(width) => write!(f, "i({width})"),
            Shape::Other(Scalar::Pointer(pointer)) if *pointer != PointerType::PLAIN => {
                write!(
                    f,
                    "ptr({}, {}{})",
                    pointer.bits,
                    pointer.space,
                    if pointer.null_is_valid { ", null" } else { "" }
                )
            }
            Shape::Other(scalar) => scalar.fmt(f),
            Shape::Vector(count, element) if count.parts().is_empty() => write!(f, "<{count} x {element}>"),
            Shape::Vector(count, element) => write!(f, "<({count}) x {element}>"),
            Shape::Aggregate(fields) => write!(f, "{{{}}}", commas(fields)),
        }
    }
}
