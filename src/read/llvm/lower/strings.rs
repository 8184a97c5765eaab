//! The C library's functions that compilers work out when a string is constant.

use super::calls::Site;
use super::opaque::Opaque;
use super::{Lowering, Outcome, attributes, globals};
use crate::bits::Bits;
use crate::graph::{Aliasing, Effect, NodeId, Op, Operation, PointerType, Scalar, Type};
use crate::read::c_library::{Function, Meaning};
use crate::read::llvm::lexer;
use crate::read::llvm::syntax::{Symbol, Type as Written, ValueKind};

const MAX_LENGTH: u64 = 1 << 16;

/// What is at a pointer into a constant array of bytes.
pub struct Text {
    /// Up to the first zero, or to the end of the array.
    pub bytes: Vec<u8>,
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
    /// A call of a function that LLVM folds. None unless its arguments say enough.
    pub(super) fn folded_call(
        &mut self,
        function: Function,
        meaning: Meaning,
        site: &Site<'_, 'a>,
    ) -> Outcome<Option<NodeId>> {
        let has_short_index = |it: PointerType| self.context.unit.layout.pointer(it.space).index_bits != it.bits;
        if site.arguments.iter().any(|&argument| self.graph.pointer_type(argument).is_ok_and(has_short_index)) {
            return Ok(None);
        }
        let is_empty = |pointer| self.string_at(pointer).is_some_and(|text| text.is_empty());
        match (meaning, &site.arguments[..]) {
            (Meaning::Operation(name), arguments) => {
                let may_scan = self.context.settings.library_calls.exchanges(function.stem);
                self.string_operation(&function.spell(name), arguments, may_scan, site)
            }
            (Meaning::Snprintf, _) => self.snprintf(site),
            (Meaning::ParseInteger { is_signed }, _) => self.parse_constant(is_signed, site),
            (Meaning::Printf, &[format]) if is_empty(format) => {
                Ok(self.without_accesses(site)?.then(|| self.graph.constant(site.result.clone(), 0)))
            }
            // `after` could give it a stream that is none. Its result is any number that is not negative.
            (Meaning::Fputs, &[text, _]) if is_empty(text) && self.context.is_before() => {
                Ok(Some(Opaque::pure("the result of `fputs`").emit(Vec::new(), site.result.clone(), &mut self.graph)))
            }
            _ => Ok(None),
        }
    }

    /// The definitions use a size several times, so it must be one value. C allows no other.
    fn string_operation(
        &mut self,
        name: &str,
        operands: &[NodeId],
        may_scan: bool,
        site: &Site,
    ) -> Outcome<Option<NodeId>> {
        let (first, mut operands) = (self.graph.nodes.next_idx(), operands.to_vec());
        if let Some(size) = operands.last_mut().filter(|it| self.graph.pointer_type(**it).is_err()) {
            *size = self.graph.apply_alike("llvm.attribute.noundef", vec![*size])?;
        }
        let mut accesses = self.accesses_of(site);
        accesses.may_scan = may_scan;
        let result = accesses.apply(Operation::named(name), operands, site.result.clone())?;
        if result.is_none() {
            self.graph.remove_from(first);
        }
        Ok(result)
    }

    /// Of plain text, `%s` or `%c`.
    fn snprintf(&mut self, site: &Site) -> Outcome<Option<NodeId>> {
        let [to, size, format, ref rest @ ..] = site.arguments[..] else { return Ok(None) };
        let width = site.result.element().map_or(1, Scalar::width);
        // POSIX has it fail on a size that an `int` cannot hold.
        let fits =
            self.graph.as_constant(size).is_some_and(|size| size.checked_shr(width - 1).is_none_or(|it| it == 0));
        let Some(pattern) = self.string_at(format).filter(|_| fits) else { return Ok(None) };
        self.graph.apply_alike("llvm.attribute.noundef", vec![format])?;
        let (name, source) = match (&pattern[..], rest) {
            (b"%c", &[character]) => ("libc.snprintf-character", character),
            (b"%s", &[text]) if self.string_at(text).is_some() => ("libc.strlcpy", text),
            (_, []) if !pattern.contains(&b'%') => ("libc.strlcpy", format),
            _ => return Ok(None),
        };
        self.string_operation(name, &[to, source, size], false, site)
    }

    /// `atoi`, `strtol` and their kin.
    fn parse_constant(&mut self, is_signed: bool, site: &Site<'_, 'a>) -> Outcome<Option<NodeId>> {
        let (start, end, width) = (site.arguments[0], site.arguments.get(1), site.result.lanes()[0].width());
        let base = site.arguments.get(2).map_or(Some(10), |&base| self.graph.as_constant(base));
        let parsed =
            self.string_at(start).zip(base).and_then(|(text, base)| parse_integer(&text, base, width, is_signed));
        let Some((value, length)) = parsed else { return Ok(None) };
        if !self.without_accesses(site)? {
            return Ok(None);
        }
        end.map(|&end| self.store_end(start, length, end, site)).transpose()?;
        Ok(Some(self.graph.leaf(Op::Constant(value), site.result.clone())))
    }

    /// For a call that is worked out without its accesses, and so could not be held to claims about them.
    fn without_accesses(&mut self, site: &Site) -> Outcome<bool> {
        let is_plain = !site.is_tail && site.claims.aliasing == Aliasing::default();
        for &argument in site.arguments.iter().filter(|_| is_plain) {
            self.graph.apply_alike("llvm.attribute.noundef", vec![argument])?;
        }
        Ok(is_plain)
    }

    pub(super) fn string_at(&self, pointer: NodeId) -> Option<Vec<u8>> {
        self.text_at(pointer, 0).filter(|text| text.is_ended).map(|text| text.bytes)
    }

    pub(super) fn text_at(&self, pointer: NodeId, offset: i128) -> Option<Text> {
        let node = &self.graph.nodes[pointer];
        let global = match &node.op {
            Op::Global(global) => &self.globals.names[global.index()],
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
        let Some(Symbol::Variable(variable)) = self.context.unit.module.symbols.get(global) else { return None };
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

    /// Stores where a number ends, unless `place` is null.
    fn store_end(&mut self, start: NodeId, length: usize, place: NodeId, site: &Site<'_, 'a>) -> Outcome<NodeId> {
        let span = site.it.span;
        let place = self.graph.apply_alike("llvm.attribute.noundef", vec![place])?;
        let width = self.graph.pointer_type(place)?.bits;
        let address = self.graph.apply(Operation::named("llvm.ptrtoaddr"), vec![place], Type::int(width))?;
        let (length, null) = (self.graph.integer(64, length as u64), self.graph.integer(width, 0));
        let is_wanted =
            self.graph.apply(Operation::with_flags("llvm.icmp", &["ne"]), vec![address, null], Type::BOOL)?;
        let end = self.graph.advance(start, length)?;
        let access = self.types().access(&site.it.operands[0].ty, None, Aliasing::default(), span)?;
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
