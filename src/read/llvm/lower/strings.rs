//! The C library's functions that compilers work out when a string is constant.

use super::calls::Site;
use super::opaque::Opaque;
use super::{Lowering, Outcome, attributes, globals};
use crate::bits::Bits;
use crate::graph::{Aliasing, Effect, NodeId, Op, Operation, Scalar, Type};
use crate::read::llvm::lexer;
use crate::read::llvm::syntax::{Symbol, Type as Written, ValueKind};

const MAX_LENGTH: u64 = 1 << 16;

/// What is at a pointer into a constant array of bytes.
struct Text {
    /// Up to the first zero, or to the end of the array.
    bytes: Vec<u8>,
    is_ended: bool,
}

/// The value of `strtol` or `strtoul` and how many bytes it reads, unless it may set `errno`.
fn parse_integer(text: &[u8], base: u64, width: u32, is_signed: bool) -> Option<(Bits, usize)> {
    let mut at = text.iter().take_while(|&&byte| matches!(byte, b' ' | b'\t'..=b'\r')).count();
    let is_negative = text.get(at) == Some(&b'-');
    at += usize::from(is_negative || text.get(at) == Some(&b'+'));
    let radix = match (base, &text[at..]) {
        (0 | 16, [b'0', b'x' | b'X', ..]) => {
            at += 2;
            16
        }
        // Only C23 takes this for a prefix.
        (0 | 2, [b'0', b'b' | b'B', ..]) => return None,
        (0, [b'0', ..]) => 8,
        (0, _) => 10,
        (2..=36, _) => base as u32,
        _ => return None,
    };
    let digits: Vec<_> = text[at..].iter().map_while(|&byte| char::from(byte).to_digit(radix)).collect();
    let step = |sofar: u128, &digit: &u32| sofar.checked_mul(radix.into())?.checked_add(digit.into());
    let magnitude = digits.iter().try_fold(0, step).filter(|_| !digits.is_empty())?;
    let limit = 1u128.checked_shl(width - u32::from(is_signed))? + u128::from(is_signed && is_negative);
    let value = Bits::new(width, magnitude);
    (magnitude < limit).then(|| (if is_negative { value.neg() } else { value }, at + digits.len()))
}

impl<'a> Lowering<'_, 'a> {
    /// None if this is no such call. `letters` are its types.
    pub(super) fn string_call(&mut self, name: &str, letters: &str, site: &Site<'_, 'a>) -> Outcome<Option<NodeId>> {
        let arguments = &site.arguments[..];
        let has_short_index = |&argument: &NodeId| matches!(self.graph.type_of(argument), Type::Scalar(Scalar::Pointer(it)) if self.unit.layout.pointer(it.space).index_bits != it.bits);
        if arguments.iter().any(has_short_index) {
            return Ok(None);
        }
        let texts: Vec<_> = arguments.iter().take(4).map(|&pointer| self.text_at(pointer, 0)).collect();
        let text_of = |at: usize| texts.get(at)?.as_ref();
        let string_of = |at| text_of(at).filter(|text| text.is_ended).map(|text| &text.bytes[..]);
        let is_empty = string_of(0).is_some_and(<[u8]>::is_empty);
        let gives_first = arguments.first().is_some_and(|&first| self.graph.type_of(first) == site.result);
        let width = site.result.element().map_or(0, Scalar::width);
        Ok(Some(match (name, letters, arguments) {
            ("strcpy" | "stpcpy", "ppp", &[to, from]) if gives_first && let Some(text) = text_of(1) => {
                let [length, size] = [0, 1].map(|more| self.integer(64, text.bytes.len() as u64 + more));
                self.block_operation("memcpy", [to, from, size], site)?;
                if name == "stpcpy" { self.advanced(to, length)? } else { to }
            }
            ("strncpy" | "stpncpy", "ppip", &[to, from, size]) if gives_first && let Some(text) = text_of(1) => {
                let size = self.size(size)?;
                let [length, read] = [0, 1].map(|more| self.at_most(size, text.bytes.len() as u64 + more));
                let (read, zero) = (read?, self.integer(8, 0));
                self.block_operation("memcpy", [to, from, read], site)?;
                let (rest, padding) = (self.advanced(to, read)?, self.graph.apply_alike("llvm.sub", vec![size, read])?);
                self.block_operation("memset", [rest, zero, padding], site)?;
                if name == "stpncpy" { self.advanced(to, length?)? } else { to }
            }
            ("strlcpy", "ppii", &[to, from, size]) if let Some(text) = text_of(1) => {
                let whole = self.integer(64, text.bytes.len() as u64 + 1);
                self.graph.perform(Effect::Dereferenceable { or_null: false, writable: false }, vec![from, whole]);
                self.copy_what_fits([to, from, size], text.bytes.len(), site)?
            }
            ("snprintf", _, &[to, size, format, ref rest @ ..])
                if letters.starts_with("pip") && letters.ends_with('i') =>
            {
                let Some(pattern) = string_of(2) else { return Ok(None) };
                // POSIX has it fail on a size that an `int` cannot hold.
                if self.uniform_constant(size).is_none_or(|size| size.checked_shr(width - 1).is_some_and(|it| it > 0)) {
                    return Ok(None);
                }
                self.graph.apply_alike("llvm.attribute.noundef", vec![format])?;
                match (pattern, rest, &letters[3..]) {
                    (b"%c", &[character], "ii") => self.print_character(to, size, character, site)?,
                    (b"%s", &[from], "pi") if let Some(text) = string_of(3) => {
                        self.copy_what_fits([to, from, size], text.len(), site)?
                    }
                    (_, [], _) if !pattern.contains(&b'%') => {
                        self.copy_what_fits([to, format, size], pattern.len(), site)?
                    }
                    _ => return Ok(None),
                }
            }
            ("atoi" | "atol" | "atoll", "pi", _)
                if let Some((value, _)) = string_of(0).and_then(|text| parse_integer(text, 10, width, true))
                    && self.without_accesses(site)? =>
            {
                self.graph.leaf(Op::Constant(value), site.result.clone())
            }
            ("strtol" | "strtoll" | "strtoul" | "strtoull", "ppii", &[start, end, base])
                if let Some((text, base)) = string_of(0).zip(self.uniform_constant(base))
                    && let Some((value, length)) = parse_integer(text, base, width, !name.contains('u'))
                    && self.without_accesses(site)? =>
            {
                self.store_end(start, length, end, site)?;
                self.graph.leaf(Op::Constant(value), site.result.clone())
            }
            ("printf", "pi", _) if is_empty && self.without_accesses(site)? => self.integer(width, 0),
            // `after` could give it a stream that is none. Its result is any number that is not negative.
            ("fputs", "ppi", _) if is_empty && self.settings.is_before => {
                self.opaque(Opaque::pure("the result of `fputs`"), Vec::new(), site.result.clone())
            }
            _ => return Ok(None),
        }))
    }

    /// For a call that is worked out without its accesses, and so could not be held to claims about them.
    fn without_accesses(&mut self, site: &Site) -> Outcome<bool> {
        let is_plain = !site.is_tail && site.claims.aliasing == Aliasing::default();
        for &argument in site.arguments.iter().filter(|_| is_plain) {
            self.graph.apply_alike("llvm.attribute.noundef", vec![argument])?;
        }
        Ok(is_plain)
    }

    fn text_at(&self, pointer: NodeId, offset: i128) -> Option<Text> {
        let node = &self.graph.nodes[pointer];
        let global = match &node.op {
            Op::Global(global) => &self.globals[global.index()],
            Op::Encoded(it) if ["llvm.attribute.noundef", "llvm.attribute.nonnull"].contains(&&*it.name) => {
                return self.text_at(node.operands[0], offset);
            }
            Op::Encoded(it) if it.name == "llvm.getelementptr" => {
                let step = |sofar: i128, (&index, &size): (&NodeId, &i128)| {
                    sofar.checked_add(self.signed_constant(index)?.checked_mul(size)?)
                };
                let offset = node.operands[1..].iter().zip(&it.numbers).try_fold(offset, step)?;
                return self.text_at(node.operands[0], offset);
            }
            _ => return None,
        };
        let Some(Symbol::Variable(variable)) = self.unit.module.symbols.get(global) else { return None };
        let is_fixed =
            variable.constant && !globals::REPLACEABLE.iter().any(|it| attributes::has(&variable.attributes, it));
        let all = match (&variable.initializer.as_ref().filter(|_| is_fixed)?.kind, &variable.ty) {
            (ValueKind::Bytes(text), _) => lexer::unescape(text),
            (ValueKind::Zero, Written::Array(count @ ..MAX_LENGTH, byte)) if **byte == Written::Int(8) => {
                vec![0; *count as usize]
            }
            _ => return None,
        };
        let rest = all.get(usize::try_from(offset).ok()?..)?;
        let end = rest.iter().position(|&byte| byte == 0);
        Some(Text { bytes: rest[..end.unwrap_or(rest.len())].to_vec(), is_ended: end.is_some() })
    }

    fn signed_constant(&self, node: NodeId) -> Option<i128> {
        match &self.graph.nodes[node].op {
            Op::Constant(bits) => bits.to_i128(),
            Op::Encoded(it) if it.name == "llvm.sext" => self.signed_constant(self.graph.nodes[node].operands[0]),
            _ => None,
        }
    }

    fn size(&mut self, size: NodeId) -> Outcome<NodeId> {
        let size = self.graph.apply_alike("llvm.attribute.noundef", vec![size])?;
        self.resized(size, 64, false, &[])
    }

    fn at_most(&mut self, size: NodeId, limit: u64) -> Outcome<NodeId> {
        let limit = self.integer(64, limit);
        self.graph.apply_alike("llvm.umin", vec![size, limit])
    }

    pub(super) fn advanced(&mut self, pointer: NodeId, bytes: NodeId) -> Outcome<NodeId> {
        let ty = self.require_pointer(pointer)?;
        let bytes = self.resized(bytes, ty.bits, false, &[])?;
        let operation = Operation { numbers: vec![1], ..Operation::named("llvm.getelementptr") };
        self.graph.apply(operation, vec![pointer, bytes], self.graph.type_of(pointer))
    }

    /// How many of `length` bytes fit in `size` with a zero after them, and whether the zero does.
    fn room(&mut self, size: NodeId, length: usize) -> Outcome<[NodeId; 2]> {
        let size = self.size(size)?;
        let (written, zero) = (self.at_most(size, length as u64 + 1)?, self.at_most(size, 1)?);
        Ok([self.graph.apply_alike("llvm.sub", vec![written, zero])?, zero])
    }

    fn end_string(&mut self, to: NodeId, [count, zeros]: [NodeId; 2], site: &Site) -> Outcome<NodeId> {
        let (end, zero) = (self.advanced(to, count)?, self.integer(8, 0));
        self.block_operation("memset", [end, zero, zeros], site)
    }

    /// Gives `length`, which is that of the whole string.
    fn copy_what_fits(&mut self, [to, from, size]: [NodeId; 3], length: usize, site: &Site) -> Outcome<NodeId> {
        let room = self.room(size, length)?;
        let from = self.graph.apply_alike("llvm.attribute.noundef", vec![from])?;
        self.block_operation("memcpy", [to, from, room[0]], site)?;
        self.end_string(to, room, site)?;
        Ok(self.integer(site.result.lanes()[0].width(), length as u64))
    }

    fn print_character(&mut self, to: NodeId, size: NodeId, character: NodeId, site: &Site) -> Outcome<NodeId> {
        let room = self.room(size, 1)?;
        self.block_operation("memset", [to, character, room[0]], site)?;
        self.end_string(to, room, site)?;
        Ok(self.integer(site.result.lanes()[0].width(), 1))
    }

    /// Stores where a number ends, unless `place` is null.
    fn store_end(&mut self, start: NodeId, length: usize, place: NodeId, site: &Site<'_, 'a>) -> Outcome<NodeId> {
        let span = site.it.span;
        let place = self.graph.apply_alike("llvm.attribute.noundef", vec![place])?;
        let width = self.require_pointer(place)?.bits;
        let address = self.graph.apply(Operation::named("llvm.ptrtoaddr"), vec![place], Type::int(width))?;
        let (length, null) = (self.integer(64, length as u64), self.integer(width, 0));
        let is_wanted =
            self.graph.apply(Operation::with_flags("llvm.icmp", &["ne"]), vec![address, null], Type::BOOL)?;
        let end = self.advanced(start, length)?;
        let access = self.access(&site.it.operands[0].ty, None, Aliasing::default(), span)?;
        Ok(self.graph.perform(Effect::Store(access), vec![place, is_wanted, end]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_are_read_as_c_reads_them() {
        let rows = [
            ("\t -12x", 10, true, Some((-12, 5))),
            ("+0x7f", 0, true, Some((127, 5))),
            ("-0x80", 16, true, Some((-128, 5))),
            ("0x80", 16, true, None),
            ("0x80", 10, true, Some((0, 1))),
            ("0178", 0, true, Some((15, 3))),
            ("-255", 10, false, Some((1, 4))),
            ("256", 10, false, None),
            ("z", 36, false, Some((35, 1))),
            ("0x", 0, true, None),
            ("0b1", 0, true, None),
            ("1", 1, true, None),
        ];
        for (text, base, is_signed, expected) in rows {
            let expected = expected.map(|(value, length)| (Bits::from_signed(8, value), length));
            assert_eq!(parse_integer(text.as_bytes(), base, 8, is_signed), expected, "{text} in base {base}");
        }
    }
}
