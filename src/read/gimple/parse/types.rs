//! Types and declarations.

use super::cursor::{Cursor, NotUnderstood, Parsed};
use crate::read::gimple::limits::{Limit, MAX_LANES, MAX_PRECISION};
use crate::read::gimple::program::without_uid;
use crate::read::gimple::syntax::{Declaration, Prototype};
use crate::read::gimple::types::{Integer, IntegerKind, Ty};

const INTEGER_WORDS: &[&str] = &["signed", "unsigned", "char", "short", "int", "long", "__int128"];
const QUALIFIERS: &[&str] = &["const", "volatile", "restrict", "atomic"];

/// The name of a structure or an enumeration that has none.
pub const NAMELESS: &str = "<unnamed type>";

impl<'a> Cursor<'a> {
    fn eat_word(&mut self, among: &[&str]) -> Option<&'a str> {
        let mut ahead = *self;
        let word = ahead.name().ok().map(without_uid).filter(|word| among.contains(word))?;
        *self = ahead;
        Some(word)
    }

    pub fn ty(&mut self) -> Parsed<Ty> {
        Ok(self.qualified_type()?.0)
    }

    /// Also whether it is a `restrict` pointer, and the prototype if it points to a function.
    fn qualified_type(&mut self) -> Parsed<(Ty, bool, Option<Prototype>)> {
        self.nested(|this| {
            let mut is_unaligned = this.sees_unaligned_type();
            let (mut ty, mut is_restrict, mut prototype) = (this.base_type()?, false, None);
            loop {
                this.deepen()?;
                if this.eat("*") || this.eat("& ") {
                    ty = Ty::Pointer { to: ty.into(), aliases_all: false, is_unaligned };
                    (is_restrict, is_unaligned) = (false, false);
                } else if let Some(qualifier) = this.eat_word(QUALIFIERS) {
                    is_restrict |= qualifier == "restrict";
                } else if this.eat("{ref-all}") {
                    let Ty::Pointer { aliases_all, .. } = &mut ty else { return Err(NotUnderstood) };
                    *aliases_all = true;
                } else if this.rest.starts_with('[') {
                    ty = this.dimensions(ty)?;
                } else if this.eat("(*") {
                    this.take_through(")")?;
                    this.expect("(")?;
                    let parameters =
                        this.list(")", |this| if this.eat("...") { Ok(Ty::Void) } else { this.ty().map(as_passed) })?;
                    prototype = Some(Prototype { result: as_passed(ty), parameters });
                    ty = Ty::pointer(Ty::Function);
                } else {
                    return Ok((ty, is_restrict, prototype));
                }
            }
        })
    }

    fn sees_unaligned_type(mut self) -> bool {
        while self.eat_word(QUALIFIERS).or_else(|| self.eat_word(&["struct", "union"])).is_some() {}
        self.name().is_ok_and(|name| self.program.unaligned_types.contains(without_uid(name)))
    }

    fn dimensions(&mut self, element: Ty) -> Parsed<Ty> {
        if !self.eat_attached("[") {
            return Ok(element);
        }
        let length = self.take_through("]")?.parse().ok();
        Ok(Ty::Array(self.nested(|this| this.dimensions(element))?.into(), length))
    }

    fn base_type(&mut self) -> Parsed<Ty> {
        while self.eat_word(QUALIFIERS).is_some() {}
        if self.eat("vector(") {
            let count = self.number().ok().filter(|&count| count > 0).ok_or(NotUnderstood)?;
            self.expect(")")?;
            let lane = self.lane_type()?.into();
            return Ok(if count > MAX_LANES { Ty::Beyond(Limit::Lanes) } else { Ty::Vector(count, lane) });
        }
        if self.eat("complex ") || self.eat("__complex__ ") {
            return Ok(Ty::Complex(self.lane_type()?.into()));
        }
        if self.eat(NAMELESS) {
            let all = &self.program.nameless_enumerations;
            let only = all.first().filter(|&first| all.iter().all(|other| other == first));
            return Ok(only.cloned().unwrap_or_else(|| Ty::Unknown(NAMELESS.into())));
        }
        if self.eat("<") {
            return self.take_through(">").map(unnamed_type);
        }
        if self.eat_word(&["struct", "union", "enum"]).is_some() {
            if self.eat("{") {
                let members = self.take_through("}")?;
                return Ok(self.program.record_of(members).unwrap_or_else(|| Ty::Unknown(NAMELESS.into())));
            }
            let is_nameless = self.rest.starts_with("  ") || !self.rest.trim_start().starts_with(is_name_start);
            return Ok(if is_nameless { Ty::Unknown(NAMELESS.into()) } else { self.program.named_type(self.name()?) });
        }
        let words: Vec<_> = std::iter::from_fn(|| self.eat_word(INTEGER_WORDS)).collect();
        match &words[..] {
            [] => Ok(self.program.named_type(self.name()?)),
            ["long"] if self.eat_word(&["double"]).is_some() => Ok(Ty::Unknown("long double".into())),
            _ => Ok(self.program.spelled_integer(&words)),
        }
    }

    fn lane_type(&mut self) -> Parsed<Ty> {
        match self.nested(Self::base_type)? {
            lane @ (Ty::Int(_) | Ty::Float(_) | Ty::Unknown(_) | Ty::Beyond(_)) => Ok(lane),
            _ => Err(NotUnderstood),
        }
    }

    /// Up to its `=`, `;` or `,`.
    pub fn declaration(&mut self) -> Parsed<Declaration> {
        self.eat("register ");
        let is_static = self.eat("static ") || self.eat("extern ");
        let start = self.rest;
        let (ty, is_restrict, prototype) = self.qualified_type()?;
        let typedef =
            start[..start.len() - self.rest.len()].split_once("(*").and_then(|(_, rest)| rest.split(')').next());
        let function_typedef =
            typedef.filter(|name| name.starts_with(is_name_start)).map(|name| without_uid(name).into());
        let name = self.value_name()?;
        Ok(Declaration {
            name,
            ty: self.dimensions(ty)?,
            is_static,
            is_restrict,
            initialiser: None,
            function_typedef,
            prototype,
        })
    }
}

fn as_passed(ty: Ty) -> Ty {
    if ty.is_pointer() { Ty::pointer(Ty::Void) } else { ty }
}

fn is_name_start(c: char) -> bool {
    c.is_alphabetic() || c == '_'
}

/// Such as `<unnamed-signed:7>`, without the brackets.
fn unnamed_type(text: &str) -> Ty {
    let integer = || {
        let (family, bits) = text.split_once(':')?;
        let (is_signed, kind) = match family {
            "unnamed-signed" => (true, IntegerKind::Plain),
            "unnamed-unsigned" | "unsigned-boolean" => (false, IntegerKind::Plain),
            "signed-boolean" => (true, IntegerKind::Mask),
            _ => return None,
        };
        let bits = bits.parse().ok().filter(|&bits| bits > 0)?;
        Some(if bits > MAX_PRECISION {
            Ty::Beyond(Limit::Precision)
        } else {
            Ty::Int(Integer { bits, is_signed, kind })
        })
    };
    integer().unwrap_or_else(|| Ty::Unknown(format!("<{text}>").into()))
}
