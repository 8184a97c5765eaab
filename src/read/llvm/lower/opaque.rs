//! Operations that are known only by name: they become calls, which can be proved through.

use crate::builder::{Builder, opaque_call};
use crate::graph::{Aliasing, Atomic, Attributes, Call, Effect, FnAttr, Knowledge, NodeId, Op, Type, Use};
use crate::read::llvm::syntax::Instruction;
use crate::verdict::LlvmDoubt;
use enumset::EnumSet;

pub struct Opaque {
    name: String,
    /// It has every attribute but these: one that may trap lacks `WillReturn`.
    lacks: EnumSet<FnAttr>,
    /// What it may do with each pointer among its operands.
    may_use: EnumSet<Use>,
    knowledge: Knowledge,
    aliasing: Aliasing,
}

fn inexact(name: &str) -> Knowledge {
    Knowledge::Unmodelled(LlvmDoubt::Inexact(name.into()).into())
}

fn ordering(it: &Instruction) -> Atomic {
    let has = |orderings: &[&str]| it.flags.iter().any(|flag| orderings.contains(flag));
    let rest =
        it.flags.iter().filter(|flag| !matches!(**flag, "monotonic" | "acquire" | "release" | "acq_rel" | "seq_cst"));
    Atomic {
        operation: rest.fold(it.opcode.into(), |all, flag| format!("{all} {flag}")),
        is_update: it.opcode == "atomicrmw",
        acquires: has(&["acquire", "acq_rel", "seq_cst"]) && it.opcode != "store",
        releases: has(&["release", "acq_rel", "seq_cst"]) && it.opcode != "load",
        is_sequential: has(&["seq_cst"]),
        scope: it.attributes.iter().find(|attribute| attribute.name == "syncscope").map(|scope| scope.args.concat()),
    }
}

impl Opaque {
    fn new(name: &str, lacks: EnumSet<FnAttr>, may_use: EnumSet<Use>, knowledge: Knowledge) -> Self {
        Self { name: name.into(), lacks, may_use, knowledge, aliasing: Aliasing::default() }
    }

    /// A step through variable arguments. LLVM drops those that are idle, but knows nothing of what they give.
    pub fn variadic(name: &str) -> Self {
        Self { knowledge: Knowledge::Library(name.into()), ..Self::event(name) }
    }

    /// `va_arg`, which LLVM takes to access only the list.
    pub fn next_argument(ty: &str) -> Self {
        let lacks = FnAttr::NoArgRead | FnAttr::NoArgWrite;
        Self { lacks, may_use: Use::Read | Use::Write, ..Self::variadic(&format!("`va_arg` of {ty}")) }
    }

    /// Stands for something that is not modelled of one instruction. It sees the operands and what they point to.
    pub fn marker(name: String, doubt: LlvmDoubt) -> Self {
        let lacks = FnAttr::NoArgRead | FnAttr::NoInaccessibleRead | FnAttr::NoInaccessibleWrite;
        Self::new(&name, lacks, Use::Read | Use::Return, Knowledge::Unmodelled(doubt.into()))
    }

    /// Other threads can tell that this one has come here.
    pub fn meeting(name: String) -> Self {
        Self::side_effect(&name)
    }

    /// What the holder of an operand bundle that LLVM does not know may do, whatever the callee promises.
    pub fn bundle_holder() -> Self {
        Self { lacks: FnAttr::NO_READS | FnAttr::NO_WRITES, ..Self::event("an operand bundle") }
    }

    /// The callee leaves poison in the memory that the operand points to.
    pub fn clobber() -> Self {
        Self::overwrite("`dead_on_return`")
    }

    /// It only writes, and only through its operand.
    pub fn overwrite(name: &str) -> Self {
        Self { lacks: FnAttr::NoArgWrite.into(), may_use: Use::Write.into(), ..Self::event(name) }
    }

    /// LangRef does not say which accesses a volatile `memcpy` or `memset` makes, so LLVM may split it into others.
    pub fn volatile_block(what: &str) -> Self {
        Self { knowledge: Knowledge::VolatileBlock, ..Self::volatile(what, true) }
    }

    /// A function of its operands and nothing else.
    pub fn pure(name: &str) -> Self {
        Self::new(name, EnumSet::empty(), Use::Return.into(), inexact(name))
    }

    /// Something that reads and writes through its operands, and that must not be dropped or reordered.
    pub fn event(name: &str) -> Self {
        let lacks = FnAttr::NoArgRead | FnAttr::NoArgWrite | FnAttr::NoInaccessibleRead | FnAttr::NoInaccessibleWrite;
        Self::new(name, lacks, EnumSet::all() - Use::Free, inexact(name))
    }

    /// That the access happens. What a volatile store writes is a plain store beside this.
    pub fn volatile(what: &str, reads: bool) -> Self {
        let lacks = FnAttr::NoInaccessibleRead
            | FnAttr::NoInaccessibleWrite
            | FnAttr::NoSync
            | if reads { FnAttr::NoArgRead.into() } else { EnumSet::empty() };
        Self::new(&format!("volatile {what}"), lacks, Use::Read | Use::Reveal | Use::RevealFully, Knowledge::None)
    }

    pub fn may_not_return(self) -> Self {
        Self { lacks: self.lacks | FnAttr::WillReturn, ..self }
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
            event.lacks |= FnAttr::NoOtherRead | FnAttr::NoOtherWrite | FnAttr::NoSync;
        }
        // LLVM knows how the two results of a `cmpxchg` are related.
        if it.opcode != "cmpxchg" {
            event.knowledge = Knowledge::Atomic(ordering(it));
        }
        event
    }

    /// The rest of the function as a runtime runs it, with this many arguments before its state.
    pub fn deoptimisation(arguments: usize) -> Self {
        let event = Self::event(&format!("deoptimisation with {arguments} arguments"));
        Self { lacks: !FnAttr::Speculatable, may_use: EnumSet::all(), ..event }
    }

    /// Writes to a stream, which may run any code.
    pub fn output(name: &str) -> Self {
        Self::new(name, !(FnAttr::NoUnwind | FnAttr::NoFree), EnumSet::all() - Use::Free, Knowledge::None)
    }

    /// Ends the program. What is in memory then is not seen.
    pub fn trap(name: &str) -> Self {
        Self::new(name, FnAttr::NoInaccessibleWrite | FnAttr::WillReturn, EnumSet::empty(), Knowledge::None)
    }

    /// Has an effect that nothing in the module can see.
    pub fn side_effect(name: &str) -> Self {
        Self { lacks: FnAttr::NoInaccessibleWrite | FnAttr::NoInaccessibleRead, ..Self::trap(name) }
    }

    /// What the instruction's metadata claims of its accesses.
    pub fn claiming(self, aliasing: Aliasing) -> Self {
        Self { aliasing, ..self }
    }

    pub fn emit(self, operands: Vec<NodeId>, ty: Type, graph: &mut Builder) -> NodeId {
        let (function, forbidden_uses) = (!(self.lacks | FnAttr::NoCallerStack), vec![!self.may_use; operands.len()]);
        let (signature, declared) = (graph.signature(&operands, &ty), Attributes { function, forbidden_uses });
        let call = Call { aliasing: self.aliasing, ..opaque_call(&self.name, signature, declared, self.knowledge) };
        graph.emit(Op::Effect(Effect::Call(call.into())), operands, ty)
    }
}
