//! What the rest of the module has to do with a function's own result, and the module as a whole.

mod initializers;
mod promises;
mod standard;
mod symbols;
mod uses;

use crate::graph::Graph;
use crate::graph::module::{Module, SymbolKind, Usage};
use crate::read::llvm::syntax::{Function, Instruction, Symbol};
use crate::read::llvm::{Unit, marks};
use crate::verdict::{ModuleAssumption, ModuleDoubt};
use enumset::EnumSet;
use std::collections::BTreeMap;

/// What `module` does with `name`, if that is a variable which nothing else can reach.
fn confined_uses(module: &Module, name: &str) -> Option<EnumSet<Usage>> {
    let symbol = module.symbols.get(name).filter(|it| it.kind == SymbolKind::Variable && it.linkage.is_local())?;
    let is_plain =
        symbol.section.is_none() && symbol.rest.is_empty() && symbol.metadata.is_empty() && !symbol.is_constant;
    Some(module.uses_of(name) - Usage::Named)
        .filter(|uses| is_plain && uses.is_disjoint(Usage::Escapes | Usage::Called))
}

/// Whether [`Unit::simplify_variables`] could make use of `name`.
pub fn may_simplify(name: &str, [before, after]: [&Module; 2]) -> bool {
    confined_uses(before, name).is_some() && after.symbols.get(name).is_none_or(|symbol| symbol.is_constant)
}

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

    /// Makes use of what the whole modules on the two sides show of the internal variables that a step has done away
    /// with. One that is never written is a constant, and nobody sees the stores to one that is never read.
    pub(in crate::read::llvm) fn simplify_variables(&mut self, [before, after]: [&Module; 2]) {
        let is_gone = |name: &str| !after.symbols.contains_key(name);
        for (name, symbol) in &mut self.module_mut().symbols {
            match symbol {
                Symbol::Variable(variable) => {
                    let is_settled = is_gone(name) || after.symbols[&**name].is_constant;
                    let is_never_written = confined_uses(before, name).is_some_and(|it| !it.contains(Usage::Written));
                    variable.constant |= is_settled && is_never_written;
                }
                Symbol::Function(function) => {
                    let is_dead =
                        |name: &str| is_gone(name) && confined_uses(before, name) == Some(Usage::Written.into());
                    let dead: Vec<_> = uses::stores(function).filter(|(_, to)| is_dead(to)).map(|(at, _)| at).collect();
                    function.blocks.iter_mut().for_each(|it| it.instructions.retain(|it| !dead.contains(&it.span)));
                }
                Symbol::Alias(_) => {}
            }
        }
    }
}
