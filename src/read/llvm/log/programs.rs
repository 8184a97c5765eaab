//! Cuts the [programs](crate::read::llvm::programs) around a function out of the dumps of a step.

use super::excerpt::{self, Bodies, Excerpt, Reach};
use crate::read::Options;
use crate::read::llvm::programs::{program, roots};
use crate::read::llvm::{Unit, lexer};
use crate::read::pending::{Program, Programs};
use crate::source::Source;
use std::rc::Rc;
use std::sync::Arc;

/// Each step that may need them keeps a list of the module's functions, so that must be short.
pub const MAX_FUNCTIONS: usize = 300;
const REACH: Reach = Reach { is_across_functions: true, longest_callee: 20_000 };

pub struct InDumps {
    /// As they are before the step, and after it.
    pub bodies: Rc<[Bodies; 2]>,
    /// As it is spelled.
    pub function: String,
    pub options: Options,
}

impl Programs for InDumps {
    fn read(&self) -> Vec<Program> {
        let [olds, news] = &*self.bodies;
        let callers = |callee: &str| {
            let calling = olds.iter().filter(|(name, dump)| excerpt::callees(dump, name).contains(&callee));
            Vec::from_iter(calling.map(|(name, _)| name.clone()).collect::<std::collections::BTreeSet<_>>())
        };
        let is_visible =
            |name: &str| news.contains_key(name) && olds.get(name).is_some_and(|it| !excerpt::is_local(it, name));
        roots(&self.function, callers, is_visible).iter().filter_map(|root| self.program(root)).collect()
    }
}

impl InDumps {
    fn program(&self, root: &str) -> Option<Program> {
        let source = |side: usize, name: &str| {
            let bodies = &self.bodies[side];
            Some(Arc::new(Source::new(name, Excerpt::of(&bodies[root], root, &[], bodies, REACH).ok()?)))
        };
        let sources = [source(0, "before, with its callees")?, source(1, "after, with its callees")?];
        program(
            [&Unit::parse(&sources[0]).ok()?, &Unit::parse(&sources[1]).ok()?],
            &lexer::name(&root[1..]),
            &self.options,
        )
    }
}
