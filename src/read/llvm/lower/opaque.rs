//! Operations that are known only by name: they become calls, which can be proved through.

use super::Lowering;
use crate::graph::{Aliasing, Call, Callee, Deed, Effect, Insight, NodeId, Op, Promises, Type, Use};
use crate::read::llvm::syntax::Instruction;
use crate::verdict::LlvmDoubt;
use enumset::EnumSet;

pub struct Opaque {
    name: String,
    may: EnumSet<Deed>,
    /// What it may do with each pointer among its operands.
    may_use: EnumSet<Use>,
    insight: Insight,
}

fn inexact(name: &str) -> Insight {
    Insight::Full(LlvmDoubt::Inexact(name.into()).into())
}

impl Opaque {
    /// A step through variable arguments. LLVM drops those that are idle, but knows nothing of what they give.
    pub fn variadic(name: &str) -> Self {
        Self { insight: Insight::Library(name.into()), ..Self::event(name) }
    }

    /// `va_arg`, which LLVM takes to access only the list.
    pub fn next_argument(ty: &str) -> Self {
        let may = Deed::ReadsArguments | Deed::WritesArguments;
        Self { may, may_use: Use::Read | Use::Write, ..Self::variadic(&format!("`va_arg` of {ty}")) }
    }

    /// Stands for something that is not modelled of one instruction. It sees the operands and what they point to.
    pub fn marker(name: String, doubt: LlvmDoubt) -> Self {
        let may = Deed::ReadsArguments | Deed::ReadsHidden | Deed::WritesHidden;
        Self { name, may, may_use: Use::Read | Use::Return, insight: Insight::Full(doubt.into()) }
    }

    /// Other threads can tell that this one has come here.
    pub fn meeting(name: String) -> Self {
        Self::side_effect(&name)
    }

    /// What the holder of an operand bundle that LLVM does not know may do, whatever the callee promises.
    pub fn bundle_holder() -> Self {
        Self { may: Deed::READS | Deed::WRITES, ..Self::event("an operand bundle") }
    }

    /// The callee leaves poison in the memory that the operand points to.
    pub fn clobber() -> Self {
        Self { may: Deed::WritesArguments.into(), may_use: Use::Write.into(), ..Self::event("`dead_on_return`") }
    }

    /// LangRef does not say which accesses a volatile `memcpy` or `memset` makes.
    pub fn volatile_block(what: &str) -> Self {
        Self { insight: inexact(&format!("a volatile `{what}`")), ..Self::volatile(what, true) }
    }

    /// A function of its operands and nothing else.
    pub fn pure(name: &str) -> Self {
        Self { name: name.into(), may: EnumSet::empty(), may_use: Use::Return.into(), insight: inexact(name) }
    }

    /// Something that reads and writes through its operands, and that must not be dropped or reordered.
    pub fn event(name: &str) -> Self {
        let may = Deed::ReadsArguments | Deed::WritesArguments | Deed::ReadsHidden | Deed::WritesHidden;
        Self { name: name.into(), may, may_use: EnumSet::all() - Use::Free, insight: inexact(name) }
    }

    /// That the access happens. What a volatile store writes is a plain store beside this.
    pub fn volatile(what: &str, reads: bool) -> Self {
        let may = Deed::ReadsHidden
            | Deed::WritesHidden
            | Deed::Synchronises
            | if reads { Deed::ReadsArguments.into() } else { EnumSet::empty() };
        Self { name: format!("volatile {what}"), may, may_use: Use::Read | Use::Reveal, insight: Insight::None }
    }

    pub fn may_not_return(self) -> Self {
        Self { may: self.may | Deed::NeverReturns, ..self }
    }

    /// Other threads may read and write any memory that they can reach when an access synchronises with them.
    pub fn atomic(it: &Instruction) -> Self {
        let details = it
            .attributes
            .iter()
            .filter(|attribute| attribute.name != "align" || !matches!(it.opcode, "load" | "store"))
            .map(|attribute| format!("{} {}", attribute.name, attribute.args.concat()));
        let words: Vec<_> = it.flags.iter().map(|&flag| flag.into()).chain(details).collect();
        let mut event = Self::event(&format!("`{} {}`", it.opcode, words.join(" ")));
        if it.flags.iter().any(|flag| matches!(*flag, "acquire" | "release" | "acq_rel" | "seq_cst" | "volatile")) {
            event.may |= Deed::ReadsOther | Deed::WritesOther | Deed::Synchronises;
        }
        event
    }

    /// The rest of the function as a runtime runs it, with this many arguments before its state.
    pub fn deoptimisation(arguments: usize) -> Self {
        let event = Self::event(&format!("deoptimisation with {arguments} arguments"));
        Self { may: !Deed::HasUb, may_use: EnumSet::all(), ..event }
    }

    /// Ends the program. What is in memory then is not seen.
    pub fn trap(name: &str) -> Self {
        Self {
            name: name.into(),
            may: Deed::WritesHidden | Deed::NeverReturns,
            may_use: EnumSet::empty(),
            insight: Insight::None,
        }
    }

    /// Has an effect that nothing in the module can see.
    pub fn side_effect(name: &str) -> Self {
        Self { may: Deed::WritesHidden | Deed::ReadsHidden, ..Self::trap(name) }
    }
}

impl Lowering<'_, '_> {
    /// Has an operation from `opaque` claim this of its accesses.
    pub(super) fn add_claims(&mut self, operation: NodeId, aliasing: Aliasing) {
        if let Op::Effect(Effect::Call(call)) = &mut self.graph.nodes[operation].op {
            std::sync::Arc::make_mut(call).aliasing = aliasing;
        }
    }

    pub(super) fn opaque(&mut self, opaque: Opaque, operands: Vec<NodeId>, ty: Type) -> NodeId {
        let types: Vec<_> = operands.iter().map(|&operand| self.graph.type_of(operand).to_string()).collect();
        let call = Call {
            insight: opaque.insight,
            callee: Callee::Opaque { name: opaque.name, is_deterministic: true },
            shape: format!("{ty}({})", types.join(", ")),
            declared: Promises {
                deeds: !(opaque.may | Deed::TouchesStack),
                uses: vec![!opaque.may_use; operands.len()],
            },
            at_site: Promises::default(),
            unchecked: Vec::new(),
            is_caught: false,
            scan: None,
            aliasing: Aliasing::default(),
        };
        self.graph.emit(Op::Effect(Effect::Call(call.into())), operands, ty)
    }
}
