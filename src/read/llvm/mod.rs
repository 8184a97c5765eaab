//! Reads LLVM IR in its text form, and pairs the functions of the two sides.

mod callees;
mod context;
mod layout;
mod lexer;
pub mod log;
mod lower;
mod marks;
mod mentions;
mod pairing;
mod parse;
mod release;
mod syntax;
pub mod text;
mod vscale;

pub use lower::x86_name;
pub use pairing::Pairing;
pub use release::Release;

use super::{BadInput, Content, Options};
use crate::graph::module::{Module, Usage};
use crate::source::Source;
use crate::verdict::ModuleAssumption;
use enumset::EnumSet;
use layout::Layout;
use lexer::Name;
use lower::{Failure, InlinePlan, Settings};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::sync::Arc;

/// A parsed module.
struct Unit<'a> {
    source: &'a Arc<Source>,
    module: syntax::Module<'a>,
    layout: Layout,
    has_borrowed_layout: bool,
    /// The loader may replace the definitions that are not `dso_local`.
    is_interposing: bool,
    /// The symbols whose address is used for more than a call.
    addressed: OnceCell<FxHashSet<Name<'a>>>,
    uses: OnceCell<BTreeMap<String, EnumSet<Usage>>>,
    /// Declarations of functions with what the other side promises of them.
    adopted: FxHashMap<Name<'a>, syntax::Function<'a>>,
    /// For a function, by parameter: what the other side newly asks of its callers.
    demands: FxHashMap<Name<'a>, Vec<Vec<syntax::Attribute<'a>>>>,
}

/// One function in the excerpts from before and after a step. What is wrong with those costs only this step.
fn step(sources: &[Arc<Source>; 2], function: &str, outlines: Option<[&Module; 2]>, options: &Options) -> Content {
    let read = || {
        let (mut before, after) = (Unit::parse(&sources[0])?, Unit::parse(&sources[1])?);
        if !before.defines(function) || !after.defines(function) {
            return Err(BadInput("the function is missing".into()));
        }
        before.adopt_promises(&after);
        outlines.into_iter().for_each(|outlines| before.simplify_variables(outlines));
        content([&before, &after], [function; 2], options)
    };
    read().unwrap_or_else(|error| unreadable_dump(&error))
}

fn unreadable_dump(BadInput(message): &BadInput) -> Content {
    let first = message.lines().next().unwrap_or_default().trim_start_matches("error: ");
    Content::Unsupported(format!("the dump could not be read: {first}"))
}

fn content(units: [&Unit; 2], names: [&str; 2], options: &Options) -> Result<Content, BadInput> {
    let library_calls = &lower::library_call_changes(units, names);
    let release = options.llvm_release.unwrap_or_default();
    let settings = |vscale| Settings { release, vscale, is_before: true, library_calls };
    let first = match lower_both(units, names, settings(options.vscale.unwrap_or(1)))? {
        Ok(lowered) => lowered,
        Err(unsupported) => return Ok(unsupported),
    };
    let stated = options.llvm_release.map(|release| ModuleAssumption::Release(release.to_string()));
    let borrowed = units.iter().any(|unit| unit.has_borrowed_layout).then_some(ModuleAssumption::DefaultLayout);
    let assumptions: Vec<_> = stated.into_iter().chain(borrowed).map(Into::into).collect();
    let graphs = |sides: [lower::Lowered; 2]| sides.map(|side| side.graph);
    let variants = if first.iter().any(|side| side.uses_vscale) {
        let (range, triple) = (first[0].interface.vscale_range, units[0].module.triple);
        let legal = vscale::Legal { given: options.vscale, range, triple };
        match legal.variants(|vscale| Ok(lower_both(units, names, settings(vscale))?.map(graphs)))? {
            Ok(variants) => variants,
            Err(unsupported) => return Ok(unsupported),
        }
    } else {
        vec![graphs(first)]
    };
    let graphs = variants.into_iter().map(|mut graphs| {
        graphs[0].assumptions.extend_from_slice(&assumptions);
        context::qualify(&mut graphs, units, names);
        graphs
    });
    Ok(Content::Function(graphs.collect()))
}

/// The two functions, or why they cannot be compared.
fn lower_both(
    units: [&Unit; 2],
    names: [&str; 2],
    settings: Settings,
) -> Result<Result<[lower::Lowered; 2], Content>, BadInput> {
    let plain = |side: usize| {
        lower::function(units[side], names[side], Settings { is_before: side == 0, ..settings }, InlinePlan::default())
    };
    // A callee that cannot be lowered must not keep its caller from being checked.
    let expanded =
        || lower::function(units[0], names[0], settings, InlinePlan::guess(units, names)).or_else(|_| plain(0));
    let lower = |side: usize| match if side == 0 { expanded() } else { plain(side) } {
        Ok(lowered) => Ok(Ok(lowered)),
        Err(Failure::Invalid(error)) => Err(BadInput::at(units[side].source, &error)),
        Err(Failure::Unsupported(span, what)) => Ok(Err(Content::unsupported(units[side].source, span, &what))),
    };
    let (mut before, after) = match (lower(0)?, lower(1)?) {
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
        let (has_borrowed_layout, is_interposing, addressed, uses, adopted, demands) = Default::default();
        let parsed = parse::module(source.text()).and_then(|module| {
            let layout = Layout::of(&module)?;
            Ok(Self { source, layout, has_borrowed_layout, is_interposing, addressed, uses, adopted, demands, module })
        });
        let unit = parsed.map_err(|error| BadInput::at(source, &error))?;
        Ok(Self { is_interposing: unit.has_semantic_interposition(), ..unit })
    }

    /// Takes the target from `after`, if that only states what a tool fills in.
    fn borrow_layout(&mut self, after: &Self) {
        if Layout::is_completed_by(&self.module, &after.module) {
            self.has_borrowed_layout = self.layout != after.layout;
            (self.layout, self.module.triple) = (after.layout.clone(), after.module.triple);
            self.module.layout = after.module.layout.map(|(text, _)| (text, self.module.layout.unwrap_or_default().1));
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
