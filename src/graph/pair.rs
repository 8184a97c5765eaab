//! What is checked: a `before` and an `after`, and where they came from.

use super::Graph;
use super::module::Change;
use crate::source::{Location, Source, Span};
use crate::verdict::Assumption;
use derive_more::Display;
use indexmap::{IndexMap, IndexSet};
use std::collections::BTreeMap;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

/// `C` is something else while the sides have not been read.
#[derive(Clone)]
pub struct Pair<C = Content> {
    pub file: String,
    /// For a change outside the functions: `@` and the symbol, or `[module]`.
    pub function: String,
    pub block: Option<String>,
    pub step: Option<String>,
    pub content: C,
    pub location: Option<Location>,
    /// For a step of a log: the two sides as small modules.
    pub excerpts: Option<[Arc<Source>; 2]>,
    /// The whole texts whose lines a finding may cite, which an unsupported pair has no graphs to lead to.
    pub dumps: Vec<Arc<Source>>,
    pub premises: Option<Premises>,
}

/// The graphs are `[before, after]`.
#[derive(Clone, Debug, Hash)]
pub enum Content {
    /// One pair for each length that scalable vectors can have.
    Function(Arc<[[Graph; 2]]>),
    /// A rewrite rule. One that never applies is a mistake of its author, not a proof.
    Rule(Arc<Rule>),
    /// The two sides are written alike, given these assumptions.
    Identical(Vec<Assumption>),
    /// A difference outside the bodies of functions.
    Module(Arc<Change>),
    Unsupported(String),
}

/// A rewrite rule at each of its sizes, the smallest first.
#[derive(Clone, Debug)]
pub struct Rule {
    pub instances: Vec<Instance>,
    /// A pair for each instance.
    pub graphs: Vec<[Graph; 2]>,
    /// The text that has it with its sizes open, and its position among the rules there.
    pub written: (Arc<Source>, usize),
}

#[derive(Clone, Debug)]
pub struct Instance {
    pub sizes: Sizes,
    /// This many nodes at the start of each side test the precondition, and have UB where it fails.
    pub precondition: usize,
}

/// A value for each size variable of a rule.
#[derive(Clone, Debug, Default)]
pub struct Sizes(pub IndexMap<String, u32>);

/// Another result of the same step, which a proof may rely on.
#[derive(Clone, PartialEq, Eq, Hash, Display)]
pub enum Claim {
    #[display("the same step's result for the function `@{_0}`")]
    Function(String),
    #[display("the same step's change to the symbol `@{_0}`")]
    Symbol(String),
}

pub struct Member {
    pub claim: Claim,
    pub content: Content,
    pub needs: Vec<usize>,
}

/// A pair's place among the results of its step that rely on others, or are relied on.
#[derive(Clone)]
pub struct Premises {
    pub members: Arc<[Member]>,
    pub own: usize,
}

impl Premises {
    /// The other members that it relies on, the nearest first.
    pub fn needed(&self) -> Vec<usize> {
        let (mut found, mut next) = (IndexSet::from([self.own]), 0);
        while let Some(&member) = found.get_index(next) {
            found.extend(&self.members[member].needs);
            next += 1;
        }
        found.into_iter().skip(1).collect()
    }

    pub fn claims(&self) -> Vec<Claim> {
        self.needed().into_iter().map(|member| self.members[member].claim.clone()).collect()
    }
}

impl<C> Pair<C> {
    pub fn new(file: &str, function: &str, content: C) -> Self {
        let (block, step, location, excerpts, dumps, premises) = Default::default();
        Self { file: file.into(), function: function.into(), block, step, content, location, excerpts, dumps, premises }
    }

    pub fn map<D>(self, change: impl FnOnce(C) -> D) -> Pair<D> {
        let Self { file, function, block, step, content, location, excerpts, dumps, premises } = self;
        Pair { file, function, block, step, content: change(content), location, excerpts, dumps, premises }
    }

    /// Its own texts and those of `graphs`, each once.
    pub fn sources_with<'s>(&'s self, graphs: &'s [Graph]) -> Vec<&'s Source> {
        let mut sources = Vec::<&Source>::new();
        for source in self.excerpts.iter().flatten().chain(&self.dumps).chain(graphs.iter().map(|it| &it.source)) {
            if !sources.iter().any(|&known| std::ptr::eq(known, &**source)) {
                sources.push(source);
            }
        }
        sources
    }
}

impl Pair {
    pub fn of_change(file: &str, change: Change) -> Self {
        let subject =
            if let Change::Symbol(change) = &change { format!("@{}", change.name) } else { "[module]".into() };
        Self::new(file, &subject, Content::Module(change.into()))
    }

    /// The texts that its lines are in, each once.
    pub fn sources(&self) -> Vec<&Source> {
        self.sources_with(self.content.graphs())
    }

    /// The name by which `--function` selects it.
    pub fn selector(&self) -> &str {
        self.content.symbol().unwrap_or(&self.function)
    }
}

impl Content {
    pub fn graphs(&self) -> &[Graph] {
        match self {
            Self::Function(variants) => variants.as_flattened(),
            Self::Rule(rule) => rule.graphs.as_flattened(),
            Self::Identical(_) | Self::Module(_) | Self::Unsupported(_) => &[],
        }
    }

    /// For a change to a symbol, its name.
    pub fn symbol(&self) -> Option<&str> {
        match self {
            Self::Module(change) if let Change::Symbol(change) = &**change => Some(&change.name),
            _ => None,
        }
    }

    pub fn unsupported(source: &Source, span: Span, what: &str) -> Self {
        Self::Unsupported(format!("{what} ({}:{})", source.name(), source.line(span)))
    }
}

/// As for a graph, of all but where its text stands.
impl Hash for Rule {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self { instances, graphs, written: _ } = self;
        graphs.hash(state);
        instances.iter().for_each(|Instance { sizes, precondition }| (sizes.0.as_slice(), precondition).hash(state));
    }
}

impl fmt::Display for Sizes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let sorted = BTreeMap::from_iter(&self.0).into_iter();
        f.write_str(&Vec::from_iter(sorted.map(|(name, value)| format!("{name} = {value}"))).join(", "))
    }
}
