//! The calls that write to a stream, in one form whichever function makes them. LLVM exchanges `fprintf` for `fwrite`,
//! `printf` for `puts` and the like, where the result is not used.

use super::attributes::{ValueAttributes, require_off_stack};
use super::calls::Site;
use super::opaque::Opaque;
use super::{Lowering, Outcome};
use crate::bits::Bits;
use crate::graph::{FnAttr, NodeId, Op, Scalar, Type, Use};
use crate::read::llvm::contracts::names_used;

/// What is written.
enum Output {
    Text(Vec<u8>),
    String { pointer: NodeId, ends_line: bool },
    Character(NodeId),
}

impl<'a> Lowering<'_, 'a> {
    /// None if the call stays as it is.
    pub(super) fn output_call(&mut self, name: &str, site: &Site<'_, 'a>) -> Outcome<Option<NodeId>> {
        let is_wanted = self.context.settings.library_calls.exchanges(name) && self.frame.inlined.is_none();
        let Some((stream, output)) = is_wanted.then(|| self.output(name, &site.arguments)).flatten() else {
            return Ok(None);
        };
        let forbids = |pointer: Option<NodeId>, usage| {
            site.arguments
                .iter()
                .zip(&site.argument_attributes)
                .any(|(&it, own)| Some(it) == pointer && own.never.contains(usage))
        };
        let promises_more = !site.fn_attrs().is_subset(FnAttr::NoUnwind | FnAttr::NoFree)
            || site
                .argument_attributes
                .iter()
                .any(|it| it.never.contains(Use::Read) || it.noalias || it.returned || !it.initializes.is_empty())
            || forbids(stream, Use::Write)
            || site.claims.aliasing != Default::default()
            || !site.result_attributes.ranges.is_empty()
            || site.it.metadata.iter().any(|it| it.kind == "range");
        let Type::Scalar(Scalar::Int(width)) = site.result else { return Ok(None) };
        if promises_more || site.it.name.as_ref().is_some_and(|it| names_used(self.function).contains(&**it)) {
            return Ok(None);
        }
        let (what, operand) = match output {
            Output::Text(text) if text.is_empty() => return Ok(None),
            Output::Text(text) => (format!("\"{}\"", text.escape_ascii()), None),
            Output::String { pointer, ends_line } => {
                // Each of these functions reads the first byte, and LLVM says so of some.
                let string = ValueAttributes { noundef: true, nonnull: true, dereferenceable: 1, ..Default::default() };
                let pointer = string.constrain(pointer, &mut self.graph)?;
                (if ends_line { "a line" } else { "a string" }.into(), Some(pointer))
            }
            Output::Character(number) => ("a character".into(), Some(number)),
        };
        let operands: Vec<_> = operand.into_iter().chain(stream).collect();
        for &pointer in operands.iter().filter(|_| site.is_tail) {
            if self.graph.pointer_type(pointer).is_ok() {
                let length = self.graph.always();
                require_off_stack(&mut self.graph, pointer, length)?;
            }
        }
        Opaque::output(&format!("output of {what}")).emit(operands, Type::void(), &mut self.graph);
        // Nothing uses the result, but `noundef` still holds of it.
        Ok(Some(self.graph.leaf(Op::Constant(Bits::zero(width)), site.result.clone())))
    }

    /// With the stream, unless that is standard output.
    fn output(&self, name: &str, arguments: &[NodeId]) -> Option<(Option<NodeId>, Output)> {
        let string = |pointer, ends_line| match self.string_at(pointer) {
            Some(text) => Some(Output::Text([&text[..], &b"\n"[..usize::from(ends_line)]].concat())),
            None => self.graph.pointer_type(pointer).ok().map(|_| Output::String { pointer, ends_line }),
        };
        let character = |number| match self.graph.as_constant(number) {
            _ if self.graph.type_of(number) != Type::Scalar(Scalar::Int(32)) => None,
            Some(code) => Some(Output::Text(vec![code as u8])),
            None => Some(Output::Character(number)),
        };
        let formatted = |format, rest: &[NodeId]| match (&self.string_at(format)?[..], rest) {
            (b"%s", &[pointer]) => string(pointer, false),
            (b"%s\n", &[pointer]) => string(pointer, true),
            (b"%c", &[number]) => character(number),
            (text, _) => (!text.contains(&b'%')).then(|| Output::Text(text.into())),
        };
        Some(match (name, arguments) {
            ("printf", &[format, ref rest @ ..]) => (None, formatted(format, rest)?),
            ("puts", &[text]) => (None, string(text, true)?),
            ("putchar", &[number]) => (None, character(number)?),
            ("fprintf", &[stream, format, ref rest @ ..]) => (Some(stream), formatted(format, rest)?),
            ("fputs", &[text, stream]) => (Some(stream), string(text, false)?),
            ("fputc", &[number, stream]) => (Some(stream), character(number)?),
            ("fwrite", &[text, size, count, stream]) => {
                let length = self.graph.as_constant(size)?.checked_mul(self.graph.as_constant(count)?)?;
                (Some(stream), Output::Text(self.string_at(text)?.get(..usize::try_from(length).ok()?)?.into()))
            }
            _ => return None,
        })
    }
}
