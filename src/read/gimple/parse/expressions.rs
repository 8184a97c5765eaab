//! Operands, references to memory, and right-hand sides.

use super::cursor::{Cursor, NotUnderstood, Parsed};
use crate::read::gimple::syntax::{Expr, Mem, Rhs};

/// These look like operators, but can stand wherever an operand can.
const REFERENCES: &[&str] = &["MEM", "BIT_FIELD_REF", "REALPART_EXPR", "IMAGPART_EXPR", "VIEW_CONVERT_EXPR"];

impl Cursor<'_> {
    pub fn value_name(&mut self) -> Parsed<String> {
        let mut name = if self.eat("<retval>") { String::from("<retval>") } else { self.name()?.into() };
        if name == "<retval>" && self.rest.starts_with('_') {
            name += self.name()?;
        }
        if self.eat_attached("(D)") {
            name += "(D)";
        }
        Ok(name)
    }

    pub fn operand(&mut self) -> Parsed<Expr> {
        self.nested(|this| {
            let mut expr = this.primary()?;
            loop {
                this.deepen()?;
                expr = if this.eat_attached("->") {
                    Expr::Member(Expr::Deref(expr.into()).into(), this.name()?.into())
                } else if this.eat_attached(".") {
                    Expr::Member(expr.into(), this.name()?.into())
                } else if this.eat_attached("[") {
                    Expr::Index([expr, this.closed("]")?].into())
                } else {
                    return Ok(expr);
                };
            }
        })
    }

    fn closed(&mut self, close: &str) -> Parsed<Expr> {
        let expr = self.operand()?;
        self.expect(close).map(|()| expr)
    }

    fn primary(&mut self) -> Parsed<Expr> {
        if self.eat("&") {
            Ok(Expr::Address(self.operand()?.into()))
        } else if self.eat("*.") {
            Ok(Expr::Name(format!(".{}", self.name()?)))
        } else if self.eat("*") {
            Ok(Expr::Deref(self.operand()?.into()))
        } else if self.eat("(") {
            self.closed(")")
        } else if self.eat("\"") {
            self.text()
        } else if self.eat("{CLOBBER") {
            match self.take_through("}")? {
                "(eol)" | "(eos)" => Ok(Expr::Clobber { ends_storage: true }),
                "" | "(bos)" | "(bob)" | "(eob)" => Ok(Expr::Clobber { ends_storage: false }),
                _ => Err(NotUnderstood),
            }
        } else if self.eat("{") {
            self.list("}", Self::operand).map(Expr::Elements)
        } else if self.eat("__complex__ (") {
            self.list(")", Self::operand).map(Expr::Elements)
        } else if self.sees_constant() {
            self.constant()
        } else {
            let name = self.value_name()?;
            self.reference(name)
        }
    }

    fn sees_constant(&self) -> bool {
        let mut ahead = *self;
        let _ = ahead.eat("-") || ahead.eat("+");
        ahead.rest.trim_start().starts_with(|c: char| c.is_ascii_digit()) || matches!(ahead.name(), Ok("Inf" | "Nan"))
    }

    fn constant(&mut self) -> Parsed<Expr> {
        let mut ahead = *self;
        let word = ahead.take_while(|c| c.is_ascii_alphanumeric() || matches!(c, '.' | '+' | '-'));
        if word.contains('.') || word.ends_with("Inf") || word.ends_with("Nan") {
            *self = ahead;
            return Ok(Expr::Real(word.into()));
        }
        let value = self.integer()?;
        let constant = if self.eat_attached("B") { Expr::Pointer(value) } else { Expr::Integer(value) };
        self.eat_attached("(OVF)");
        Ok(constant)
    }

    /// After its opening quote.
    fn text(&mut self) -> Parsed<Expr> {
        let (mut bytes, mut rest) = (Vec::new(), self.rest.as_bytes());
        loop {
            let (byte, length) = match *rest {
                [b'"', ..] => break,
                [b'\\', b'x', high, low, ..] => {
                    let [high, low] = [high, low].map(|digit| char::from(digit).to_digit(16));
                    (high.zip(low).map(|(high, low)| (16 * high + low) as u8).ok_or(NotUnderstood)?, 4)
                }
                [b'\\', letter, ..] => {
                    let at = b"bfnrtv\\\"'".iter().position(|&known| known == letter).ok_or(NotUnderstood)?;
                    (b"\x08\x0c\n\r\t\x0b\\\"'"[at], 2)
                }
                [byte, ..] => (byte, 1),
                [] => return Err(NotUnderstood),
            };
            bytes.push(byte);
            rest = &rest[length..];
        }
        self.rest = &self.rest[self.rest.len() - rest.len() + 1..];
        Ok(Expr::Text(bytes))
    }

    fn reference(&mut self, name: String) -> Parsed<Expr> {
        match &*name {
            "MEM" if self.sees("<") || self.sees("[(") => self.mem(),
            "BIT_FIELD_REF" if self.eat("<") => {
                let (of, size) = (self.closed(",")?.into(), self.number()?);
                self.expect(",")?;
                let position = self.number()?;
                self.expect(">").map(|()| Expr::BitField { of, size, position })
            }
            "REALPART_EXPR" | "IMAGPART_EXPR" if self.eat("<") => {
                Ok(Expr::Part(self.closed(">")?.into(), (name == "IMAGPART_EXPR").into()))
            }
            "VIEW_CONVERT_EXPR" if self.eat("<") => {
                let ty = self.ty()?;
                self.expect(">(")?;
                Ok(Expr::View(ty, self.closed(")")?.into()))
            }
            _ => Ok(Expr::Name(name)),
        }
    }

    fn mem(&mut self) -> Parsed<Expr> {
        let access = self.eat("<").then(|| self.ty().and_then(|ty| self.expect(">").map(|()| ty))).transpose()?;
        self.expect("[(")?;
        let alias = self.ty()?;
        self.expect(")")?;
        let mut mem = Mem { access, alias, base: self.operand()?, offsets: Vec::new(), clique_and_base: None };
        while self.eat("+") {
            mem.offsets.push((self.operand()?, if self.eat("*") { self.integer()? } else { 1.into() }));
        }
        if self.eat("clique") {
            let clique = self.number()?;
            self.expect("base")?;
            mem.clique_and_base = Some((clique, self.number()?));
        }
        self.expect("]").map(|()| Expr::Mem(mem.into()))
    }

    /// Up to the `;` of a statement or the `)` of a condition.
    pub fn rhs(&mut self) -> Parsed<Rhs> {
        let unary = |this: &mut Self, name: &str| Ok(Rhs::Operator(name.into(), vec![this.operand()?]));
        let mut ahead = *self;
        let word = ahead.take_while(|c| c.is_ascii_uppercase() || c == '_');
        if word.ends_with("_EXPR") && !REFERENCES.contains(&word) && ahead.eat("<") {
            *self = ahead;
            return Ok(Rhs::Operator(word.into(), self.list(">", Self::sized_operand)?.concat()));
        }
        if !self.sees("(*") && self.eat("(") {
            let ty = self.ty()?;
            self.expect(")")?;
            Ok(Rhs::Convert(ty, self.operand()?))
        } else if self.eat(".") {
            let name = self.name()?.into();
            self.expect("(")?;
            Ok(Rhs::Internal(name, self.list(")", Self::operand)?))
        } else if self.eat("[") {
            let name = self.take_through("]")?.to_uppercase();
            unary(self, &name)
        } else if self.eat("~") {
            unary(self, "BIT_NOT_EXPR")
        } else if !self.sees_constant() && self.eat("-") {
            unary(self, "NEGATE_EXPR")
        } else {
            self.infix()
        }
    }

    /// The position in a `BIT_INSERT_EXPR` may have the size after it, as in `64 (32 bits)`.
    fn sized_operand(&mut self) -> Parsed<Vec<Expr>> {
        let mut operands = vec![self.operand()?];
        if self.eat("(") {
            operands.push(self.closed("bits)")?);
        }
        Ok(operands)
    }

    fn infix(&mut self) -> Parsed<Rhs> {
        let first = self.operand()?;
        if self.eat_attached(" (") {
            return Ok(Rhs::Call(first, self.list(")", Self::operand)?));
        }
        let rhs = if self.rest.starts_with(' ') && !self.sees("?") {
            let operator = self.take_while(|c| c != ' ');
            Rhs::Operator(operator.into(), vec![first, self.operand()?])
        } else {
            Rhs::Single(first)
        };
        Ok(if self.eat("?") { Rhs::Select(rhs.into(), [self.closed(":")?, self.operand()?]) } else { rhs })
    }
}
