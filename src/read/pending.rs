//! A pair whose sides may still be text. Lowering is most of the cost of reading, so it is left to whoever checks the
//! pair: a worker, once the filters and the cache have had their say.

use super::{Content, Pair};
use crate::graph::{Graph, Node};
use crate::source::Source;
use std::rc::Rc;

pub type Pending = Pair<Sides>;

#[derive(Clone)]
pub enum Sides {
    Read(Content, Option<Rc<dyn Programs>>),
    /// These rely on no other result.
    Unread(Rc<dyn Unread>),
}

/// The code around a function, which may settle a mismatch that its callers or its callees could excuse.
pub trait Programs {
    fn read(&self) -> Vec<Program>;
}

/// A visible function with the bodies of its callees in place. That loses some of their promises, so it can only refute.
pub struct Program {
    pub root: String,
    pub graphs: [Graph; 2],
}

pub trait Unread {
    fn read(&self) -> Content;

    /// About how many instructions the larger side has.
    fn size(&self) -> usize;

    /// Of all that `read` depends on, if that can be told from the text.
    fn digest(&self) -> Option<blake3::Hash> {
        None
    }
}

/// With its constants and its checks, an instruction becomes about this many nodes.
const NODES_PER_INSTRUCTION: usize = 2;
/// In bytes.
const OF_PAIR: usize = 2 << 10;
const OF_NODE: usize = 2 * size_of::<Node>();

impl Sides {
    pub fn read(&self) -> Content {
        match self {
            Self::Read(content, _) => content.clone(),
            Self::Unread(unread) => unread.read(),
        }
    }

    /// About how many instructions the larger side has.
    pub fn size(&self) -> usize {
        match self {
            Self::Read(content, _) => {
                content.graphs().iter().map(|graph| graph.nodes.len() / NODES_PER_INSTRUCTION).max().unwrap_or(0)
            }
            Self::Unread(unread) => unread.size(),
        }
    }

    pub fn digest(&self) -> Option<blake3::Hash> {
        if let Self::Unread(unread) = self { unread.digest() } else { None }
    }

    pub fn programs(&self) -> Vec<Program> {
        if let Self::Read(_, Some(programs)) = self { programs.read() } else { Vec::new() }
    }

    fn content(&self) -> Option<&Content> {
        if let Self::Read(content, _) = self { Some(content) } else { None }
    }
}

impl From<Pair> for Pending {
    fn from(pair: Pair) -> Self {
        pair.map(|content| Sides::Read(content, None))
    }
}

impl Pending {
    pub fn read(&self) -> Pair {
        self.clone().map(|sides| sides.read())
    }

    /// The name by which `--function` selects it.
    pub fn selector(&self) -> &str {
        self.content.content().and_then(Content::symbol).unwrap_or(&self.function)
    }

    /// The texts that its lines are in, each once.
    pub fn sources(&self) -> Vec<&Source> {
        self.sources_with(self.content.content().map_or(&[], Content::graphs))
    }

    /// Roughly the bytes that dropping it frees. The text of `before` is mostly that of the last step's `after`.
    pub fn weight(&self) -> usize {
        let text = self.excerpts.as_ref().map_or(0, |[_, after]| after.text().len());
        text + self.content.content().map_or(OF_PAIR, weight)
    }
}

/// Of a pair with this content and no text of its own.
pub(super) fn weight(content: &Content) -> usize {
    OF_PAIR + content.graphs().iter().map(|graph| graph.nodes.len() * OF_NODE).sum::<usize>()
}
