//! What the rest of the module has to do with a function's own result, and the module as a whole.

mod initializers;
mod merges;
mod promises;
mod standard;
mod symbols;
mod uses;
mod variables;

use crate::graph::Graph;
use crate::graph::module::Usage;
use crate::read::llvm::syntax::{Function, Instruction, Symbol};
use crate::read::llvm::{Unit, marks};
use crate::verdict::{ModuleAssumption, ModuleDoubt};
use enumset::EnumSet;
use std::collections::BTreeMap;

pub use variables::may_simplify;

impl<'a> Unit<'a> {
    /// Notes in the graph of `function` what its callers may have to do with its result.
    pub(super) fn note_callers(&self, name: &str, function: &Function<'a>, graph: &mut Graph) {
        let is_marked = |mark| self.is_marked(function, mark);
        let may_have_callers = || is_marked(marks::DEFINED) || self.uses().contains_key(name);
        if function.is_local() && !is_marked(marks::UNSEEN) && may_have_callers() {
            graph.doubt(ModuleDoubt::Callers(name.into()));
        }
        let is_data = |symbol: &Symbol| !matches!(symbol, Symbol::Function(_));
        if is_marked(marks::WITHOUT_MODULE) && self.module.symbols.values().any(is_data) {
            graph.doubt(ModuleDoubt::WithoutModule);
        }
        if self.demands.contains_key(name) {
            graph.assume(ModuleAssumption::CallersMeetDemands(name.into()));
        }
    }

    pub(in crate::read::llvm) fn fits(call: &Instruction<'a>, callee: &Function<'a>) -> bool {
        super::calls::fits(call, callee)
    }

    /// By what this text shows, which for an excerpt is not all.
    pub(in crate::read::llvm) fn lets_escape(&self, name: &str) -> bool {
        self.uses().get(name).is_some_and(|uses| uses.contains(Usage::Escapes))
    }

    fn uses(&self) -> &BTreeMap<String, EnumSet<Usage>> {
        self.uses.get_or_init(|| uses::of(self))
    }

    pub(in crate::read::llvm) fn is_convention(word: &str) -> bool {
        super::attributes::is_calling_convention(word)
    }

    /// Whether `word`, in the first line of a function, is about its symbol.
    pub(in crate::read::llvm) fn is_about_symbol(word: &str) -> bool {
        symbols::is_about_symbol(word)
    }
}
