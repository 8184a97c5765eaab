//! Reads LLVM IR in its text form, and pairs the functions of the two sides.

mod callees;
mod context;
mod contracts;
mod layout;
mod lexer;
pub mod log;
mod lower;
mod marks;
mod mentions;
mod pairing;
mod parse;
mod programs;
mod recent;
mod release;
mod syntax;
pub mod text;
mod vscale;

pub use lower::x86_name;
pub use pairing::Pairing;
pub use release::Release;

use super::{BadInput, Content, Options};
use crate::graph::Graph;
use crate::graph::module::{Merges, Module, Usage};
use crate::source::{Diagnostic, Source};
use crate::verdict::ModuleAssumption;
use contracts::{Contracts, Terms};
use enumset::EnumSet;
use layout::Layout;
use lexer::Name;
use lower::{Failure, InlinePlan, Lowered, Settings, Side};
use recent::{Parsed, Recent, Reusable};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;
use tracing::debug;

/// A parsed module.
struct Unit<'a> {
    source: &'a Arc<Source>,
    module: Rc<syntax::Module<'a>>,
    layout: Layout,
    has_borrowed_layout: bool,
    /// The loader may replace the definitions that are not `dso_local`.
    is_interposing: bool,
    /// The symbols whose address is used for more than a call.
    addressed: OnceCell<FxHashSet<String>>,
    uses: OnceCell<BTreeMap<String, EnumSet<Usage>>>,
    /// Declarations of functions with what the other side promises of them.
    adopted: FxHashMap<Name<'a>, syntax::Function<'a>>,
    /// For a function, by parameter: what the other side newly asks of its callers.
    demands: FxHashMap<Name<'a>, Vec<Vec<syntax::Attribute<'a>>>>,
    terms: Terms<'a>,
}

/// What a step may have found out about other functions and variables. A pair that makes use of it has premises.
#[derive(Clone, Copy)]
struct AcrossFunctions<'m> {
    /// The module on both sides, if the log shows exactly those.
    outlines: Option<[&'m Module; 2]>,
    merges: &'m Merges,
    contracts: &'m Rc<Contracts<'m>>,
}

/// One function in the excerpts from before and after a step. What is wrong with those costs only this step.
fn step(
    sources: &[Arc<Source>; 2],
    function: &str,
    across: Option<AcrossFunctions>,
    options: &Options,
    recent: &mut Recent,
) -> Content {
    let mut read = || {
        let known = recent.parsed.take().filter(|parsed| parsed.is_of(&sources[0]));
        let old;
        let outlines = across.and_then(|it| Some((it.outlines?, it.merges)));
        let mut before = match outlines {
            Some(_) => Unit::parse(&sources[0])?,
            None => {
                old = known.map_or_else(|| Parsed::of(&sources[0], &mut recent.lines), Ok)?;
                Unit::of(&sources[0], old.borrow_dependent().clone())?
            }
        };
        let new = recent.parsed.insert(Parsed::of(&sources[1], &mut recent.lines)?);
        let mut after = Unit::of(&sources[1], new.borrow_dependent().clone())?;
        if let Some((outlines, merges)) = outlines {
            recent.lowered = None;
            before.simplify_variables(outlines, &after);
            before.merge(merges);
        }
        if !before.defines(function) || !after.defines(function) {
            return Err(BadInput("the function is missing".into()));
        }
        if let Some(across) = across {
            before.adopt_promises(&after);
            before.agree_on(&mut after, across.contracts);
        }
        content_reusing([&before, &after], [function; 2], options, &mut recent.lowered)
    };
    read().unwrap_or_else(|error| unreadable_dump(&error))
}

fn unreadable_dump(BadInput(message): &BadInput) -> Content {
    let first = message.lines().next().unwrap_or_default().trim_start_matches("error: ");
    Content::Unsupported(format!("the dump could not be read: {first}"))
}

fn content(units: [&Unit; 2], names: [&str; 2], options: &Options) -> Result<Content, BadInput> {
    content_reusing(units, names, options, &mut None)
}

/// Takes `before` from `recent` if it is there, and leaves `after` in its place.
fn content_reusing(
    units: [&Unit; 2],
    names: [&str; 2],
    options: &Options,
    recent: &mut Option<Reusable>,
) -> Result<Content, BadInput> {
    let library_calls = lower::library_call_changes(units, names);
    let release = options.llvm_release.unwrap_or_default();
    let settings = |vscale| Settings { release, vscale, library_calls: &library_calls };
    let [before, after] = match lower_both(units, names, settings(options.vscale.unwrap_or(1)), recent.take())? {
        Ok(lowered) => lowered,
        Err(unsupported) => return Ok(unsupported),
    };
    let stated = options.llvm_release.map(|release| ModuleAssumption::Release(release.to_string()));
    let borrowed = units.iter().any(|unit| unit.has_borrowed_layout).then_some(ModuleAssumption::DefaultLayout);
    let assumptions: Vec<_> = stated.into_iter().chain(borrowed).map(Into::into).collect();
    let qualified = |mut graphs: [Graph; 2]| {
        graphs[0].assumptions.extend_from_slice(&assumptions);
        context::qualify(&mut graphs, units, names);
        graphs
    };
    if before.uses_vscale || after.uses_vscale {
        let (range, triple) = (before.interface.vscale_range, units[0].module.triple);
        let legal = vscale::Legal { given: options.vscale, range, triple };
        let graphs = |sides: [Lowered; 2]| sides.map(|side| side.graph);
        let variants = legal.variants(|vscale| Ok(lower_both(units, names, settings(vscale), None)?.map(graphs)))?;
        return Ok(variants.map_or_else(|it| it, |all| Content::Function(all.into_iter().map(qualified).collect())));
    }
    let own_gaps = after.graph.gaps.len();
    let pair = Content::Function([qualified([before.graph, after.graph])].into());
    let (function, interface) = (names[1].into(), after.interface);
    *recent =
        (!after.minds_side).then(|| Reusable { function, library_calls, pair: pair.clone(), own_gaps, interface });
    Ok(pair)
}

/// The two functions, or why they cannot be compared.
fn lower_both(
    units: [&Unit; 2],
    names: [&str; 2],
    settings: Settings,
    recent: Option<Reusable>,
) -> Result<Result<[Lowered; 2], Content>, BadInput> {
    let plain = |at: usize| {
        lower::function(units[at], names[at], [Side::Before, Side::After][at], settings, InlinePlan::default())
    };
    let plan = InlinePlan::guess(units, names);
    let relies_on_after =
        !units[0].adopted.is_empty() || !units[0].demands.is_empty() || !units[0].terms.contracts.is_empty();
    let before = if plan.is_empty() {
        let recent = recent.filter(|_| !relies_on_after);
        recent
            .and_then(|it| it.into_lowered(units[0].source, names[0], settings.library_calls))
            .map_or_else(|| plain(0), Ok)
    } else {
        // A callee that cannot be lowered must not keep its caller from being checked.
        lower::function(units[0], names[0], Side::Before, settings, plan).or_else(|failure| {
            let (Failure::Invalid(Diagnostic { message, .. }) | Failure::Unsupported(_, message)) = failure;
            debug!("nothing is inlined: {message}");
            plain(0)
        })
    };
    let checked = |at: usize, lowered| match lowered {
        Ok(lowered) => Ok(Ok(lowered)),
        Err(Failure::Invalid(error)) => Err(BadInput::at(units[at].source, &error)),
        Err(Failure::Unsupported(span, what)) => Ok(Err(Content::unsupported(units[at].source, span, &what))),
    };
    let (mut before, after) = match (checked(0, before)?, checked(1, plain(1))?) {
        (Ok(before), Ok(after)) => (before, after),
        (Err(unsupported), _) | (_, Err(unsupported)) => return Ok(Err(unsupported)),
    };
    if units[0].layout != units[1].layout {
        let unit = if units[1].module.layout.is_some() { units[1] } else { units[0] };
        let span = unit.module.layout.map(|(_, span)| span).unwrap_or_default();
        return Ok(Err(Content::unsupported(unit.source, span, "the two sides have different data layouts")));
    }
    Ok(match lower::compare(&mut before, &after) {
        Some((span, what)) => Err(Content::unsupported(units[1].source, span, &what)),
        None => Ok([before, after]),
    })
}

impl<'a> Unit<'a> {
    fn parse(source: &'a Arc<Source>) -> Result<Self, BadInput> {
        Self::of(source, parse::module(source.text()).map_err(|error| BadInput::at(source, &error))?.into())
    }

    /// `module` was parsed from the text that `source` has.
    fn of(source: &'a Arc<Source>, module: Rc<syntax::Module<'a>>) -> Result<Self, BadInput> {
        let (has_borrowed_layout, is_interposing, addressed, uses, adopted, demands, terms) = Default::default();
        let layout = Layout::of(&module).map_err(|error| BadInput::at(source, &error))?;
        let unit = Self {
            source,
            layout,
            has_borrowed_layout,
            is_interposing,
            addressed,
            uses,
            adopted,
            demands,
            terms,
            module,
        };
        Ok(Self { is_interposing: unit.has_semantic_interposition(), ..unit })
    }

    fn module_mut(&mut self) -> &mut syntax::Module<'a> {
        Rc::get_mut(&mut self.module).expect("a unit that is edited has been parsed for that")
    }

    /// Takes the target from `after`, if that only states what a tool fills in.
    fn borrow_layout(&mut self, after: &Self) {
        if Layout::is_completed_by(&self.module, &after.module) {
            self.has_borrowed_layout = self.layout != after.layout;
            self.layout = after.layout.clone();
            let module = self.module_mut();
            module.triple = after.module.triple;
            module.layout = after.module.layout.map(|(text, _)| (text, module.layout.unwrap_or_default().1));
        }
    }

    fn is_excerpt(&self) -> bool {
        let mut functions = self.module.defined.iter().filter_map(|name| self.module.function(name));
        functions.any(|function| self.is_marked(function, marks::DEFINED))
    }

    fn callers(&self, callee: &str) -> Vec<String> {
        let calls = |name: &&Name| {
            let blocks = self.module.function(name).into_iter().flat_map(|function| &function.blocks);
            blocks.flat_map(|block| &block.instructions).any(|it| it.callee_name() == Some(callee))
        };
        self.module.defined.iter().filter(calls).map(ToString::to_string).collect()
    }

    fn defines(&self, name: &str) -> bool {
        self.module.function(name).is_some_and(|function| !function.blocks.is_empty())
    }
}
