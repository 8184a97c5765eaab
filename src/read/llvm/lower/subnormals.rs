//! `denormal-fp-math`: how a function's float instructions treat subnormal numbers.

use super::{Outcome, unsupported};
use crate::builder::Builder;
use crate::float_format::FloatFormat;
use crate::graph::{NodeId, Operation, Scalar};
use crate::source::Span;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Mode {
    #[default]
    Kept,
    ToSignedZero,
    ToPositiveZero,
    Unknown,
}

#[derive(Clone, Copy)]
pub enum Role {
    Result,
    Operand,
}

/// Each pair of modes is indexed by [`Role`].
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Subnormals {
    usual: [Mode; 2],
    of_single: Option<[Mode; 2]>,
}

impl Subnormals {
    pub fn set(&mut self, is_for_single: bool, text: &str) {
        let text = text.trim_matches('"');
        let modes = <[_; 2]>::from(text.split_once(',').unwrap_or((text, text))).map(|mode| match mode {
            "" | "ieee" => Mode::Kept,
            "preserve-sign" => Mode::ToSignedZero,
            "positive-zero" => Mode::ToPositiveZero,
            _ => Mode::Unknown,
        });
        if is_for_single { self.of_single = Some(modes) } else { self.usual = modes }
    }

    /// An operand must be flushed where the mode says so, and a result may be.
    pub fn flush(self, value: NodeId, role: Role, graph: &mut Builder) -> Outcome<NodeId> {
        let ty = graph.type_of(value);
        let Some(Scalar::Float(format)) = ty.element() else { return Ok(value) };
        let mut flags =
            match self.of_single.filter(|_| format == FloatFormat::Single).unwrap_or(self.usual)[role as usize] {
                Mode::Kept => return Ok(value),
                Mode::ToSignedZero => vec!["signed"],
                Mode::ToPositiveZero => Vec::new(),
                Mode::Unknown => {
                    return unsupported(graph.span, "float arithmetic under a dynamic `denormal-fp-math`");
                }
            };
        flags.extend(matches!(role, Role::Result).then_some("optional"));
        graph.apply(Operation::with_flags("llvm.flush", &flags), vec![value], ty)
    }

    /// For an operation of which LangRef does not say whether it flushes.
    pub fn require_ieee(self, span: Span) -> Outcome<()> {
        let Subnormals { usual, of_single } = self;
        if usual.iter().chain(of_single.iter().flatten()).all(|&mode| mode == Mode::Kept) {
            Ok(())
        } else {
            unsupported(span, "this float operation under `denormal-fp-math`")
        }
    }
}
