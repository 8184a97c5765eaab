//! A step of a log that has been cut out, and not parsed yet.

use crate::read::llvm::{Recent, step};
use crate::read::pending::Unread;
use crate::read::{Content, Options};
use crate::source::Source;
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

/// What the steps of one pipeline are read with.
pub struct Reader {
    pub options: Options,
    pub recent: RefCell<Recent>,
}

/// One that needs no other result.
pub struct Excerpts {
    pub reader: Rc<Reader>,
    pub function: String,
    pub sources: [Arc<Source>; 2],
}

/// A line of IR is about this long.
const BYTES_PER_INSTRUCTION: usize = 56;

impl Unread for Excerpts {
    fn read(&self) -> Content {
        let Reader { options, recent } = &*self.reader;
        step(&self.sources, &self.function, None, options, &mut recent.borrow_mut())
    }

    fn size(&self) -> usize {
        self.sources[0].text().len().max(self.sources[1].text().len()) / BYTES_PER_INSTRUCTION
    }

    fn digest(&self) -> Option<blake3::Hash> {
        let Options { llvm_release, vscale, .. } = self.reader.options;
        let mut hasher = blake3::Hasher::new();
        self.sources.iter().for_each(|source| _ = hasher.update(source.digest().as_bytes()));
        Some(hasher.update(format!("{:?}", (llvm_release, vscale, &self.function)).as_bytes()).finalize())
    }
}
