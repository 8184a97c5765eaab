//! Keeps the `after` of one step, parsed and lowered, because it is mostly the `before` of the next.

use super::lower::{Interface, Lowered};
use super::parse::{self, Line, Lines};
use super::syntax;
use crate::graph::Graph;
use crate::read::c_library::CallChanges;
use crate::read::{BadInput, Content};
use crate::source::{Source, Span};
use std::rc::Rc;
use std::sync::Arc;

type Syntax<'a> = Rc<syntax::Module<'a>>;

self_cell::self_cell!(
    pub struct Parsed {
        owner: (Arc<Source>, Vec<(Span, Line)>),
        #[covariant]
        dependent: Syntax,
    }
);

/// All its steps must be read with the same options.
#[derive(Default)]
pub struct Recent {
    pub lines: Lines,
    pub parsed: Option<Parsed>,
    pub lowered: Option<Reusable>,
}

/// The `after` of a pair, which would have been lowered in just the same way as a `before`.
pub struct Reusable {
    pub function: String,
    pub library_calls: CallChanges,
    /// The graph is still the pair's, and is taken out once the pair has been checked and dropped.
    pub pair: Content,
    /// How many of the graph's gaps lowering noted. The later ones are about that pair.
    pub own_gaps: usize,
    pub interface: Interface,
}

impl Parsed {
    pub fn of(source: &Arc<Source>, lines: &mut Lines) -> Result<Self, BadInput> {
        let owner = (source.clone(), lines.shared_by(source.text()));
        Self::try_new(owner, |(source, shared)| parse::module_sharing(source.text(), shared).map(Rc::new))
            .map_err(|error| BadInput::at(source, &error))
    }

    pub fn is_of(&self, source: &Source) -> bool {
        self.borrow_owner().0.has_text_of(source)
    }
}

impl Reusable {
    /// What lowering `function` from `source` would give, if it is this.
    pub fn into_lowered(self, source: &Arc<Source>, function: &str, library_calls: &CallChanges) -> Option<Lowered> {
        let Content::Function(mut graphs) = self.pair else { return None };
        if self.function != function || self.library_calls != *library_calls || !graphs[0][1].source.has_text_of(source)
        {
            return None;
        }
        let mut graph = match Arc::get_mut(&mut graphs) {
            Some([[_, after]]) => {
                let empty = Graph::new(source.clone(), after.target.clone(), after.result.clone());
                std::mem::replace(after, empty)
            }
            _ => graphs[0][1].clone(),
        };
        graph.source = source.clone();
        graph.gaps.truncate(self.own_gaps);
        Some(Lowered { graph, interface: self.interface, uses_vscale: false, minds_side: false })
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Unit, content, step};
    use super::*;
    use crate::read::Options;

    /// Each has another fault or feature that lowering as `after` must not carry into the next step.
    const BODIES: [&str; 8] = [
        "%v = load i8, ptr %p, !tbaa !0\n  br label %next\nnext:\n  %r = mul i8 %v, 2\n  ret i8 %r",
        "%q = getelementptr i8, ptr %p, i64 0\n  %v = load i8, ptr %p, !tbaa !0\n  %r = mul i8 %v, 2\n  ret i8 %r",
        "%v = load i8, ptr %p, !tbaa !0\n  %n = call i64 @strlen(ptr @text)\n  %r = mul i8 %v, 2\n  ret i8 %r",
        "%n = call i64 @strlen(ptr @text)\n  %r = load i8, ptr @text\n  ret i8 %r",
        "%r = load i8, ptr @text\n  ret i8 %r",
        "%v = load i8, ptr %p, !tbaa !0\n  %r = mul unheard_of i8 %v, 2\n  ret i8 %r",
        "%r = mul i8 %v, 2\n  ret i8 %r",
        "%r = load i8, ptr @text\n  %0 = add i8 %r, 1\n  add i8 %0, 1\n  ret i8 %1",
    ];

    fn versions() -> impl Iterator<Item = Source> {
        let promises = ["", "initializes((0, 1))"];
        let version = |promise, (at, body)| {
            let text = format!(
                "@text = weak constant [2 x i8] c\"a\\00\", align {}\ndeclare i64 @strlen(ptr)\n\
                 define i8 @f(ptr {promise} %p, ptr %other) {{\n  {body}\n}}\n\
                 !0 = !{{!1, !1, i64 0}}\n!1 = !{{!\"type {at}\", !2, i64 0}}\n!2 = !{{!\"root\"}}\n",
                1 << at
            );
            Source::new("", text)
        };
        promises.into_iter().flat_map(move |promise| BODIES.into_iter().enumerate().map(move |it| version(promise, it)))
    }

    #[test]
    fn what_is_kept_from_the_last_step_changes_nothing() {
        let (versions, options, mut recent) = (Vec::from_iter(versions()), Options::default(), Recent::default());
        let (mut held, mut reused) = (Vec::new(), 0);
        for (at, [old, new]) in versions.array_windows().enumerate() {
            let sources = [Arc::new(old.renamed("before")), Arc::new(new.renamed("after"))];
            reused += usize::from(recent.lowered.is_some());
            let kept = step(&sources, "f", None, &options, &mut recent);
            let units = sources.each_ref().map(|source| Unit::parse(source).ok().unwrap());
            let fresh =
                content(units.each_ref(), ["f"; 2], &options).unwrap_or_else(|it| super::super::unreadable_dump(&it));
            assert_eq!(format!("{kept:#?}"), format!("{fresh:#?}"), "in step {at}");
            // The graph is copied if its pair is still in use.
            held.extend((at % 2 == 0).then_some(kept));
        }
        assert!(reused >= 4, "{reused}");
    }
}
