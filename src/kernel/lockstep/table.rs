//! An array of words that is cheap to copy and to compare, since copies share the chunks that neither has changed.

use std::rc::Rc;

const CHUNK: usize = 128;

/// It has no end, and starts as all zeros.
#[derive(Clone, Default)]
pub struct Table(Vec<Option<Rc<[u32; CHUNK]>>>);

impl Table {
    fn chunk(&self, at: usize) -> &[u32; CHUNK] {
        self.0.get(at).and_then(Option::as_deref).unwrap_or(&[0; CHUNK])
    }

    pub fn get(&self, index: usize) -> u32 {
        self.chunk(index / CHUNK)[index % CHUNK]
    }

    pub fn set(&mut self, index: usize, word: u32) {
        if self.get(index) != word {
            if self.0.len() <= index / CHUNK {
                self.0.resize(index / CHUNK + 1, None);
            }
            Rc::make_mut(self.0[index / CHUNK].get_or_insert_with(|| [0; CHUNK].into()))[index % CHUNK] = word;
        }
    }

    /// The positions at which this is not zero, and `other` is something else.
    pub fn differences<'t>(&'t self, other: &'t Self) -> impl Iterator<Item = usize> + 't {
        let own = self.0.iter().enumerate().filter_map(|(at, chunk)| Some((at, chunk.as_deref()?, other.chunk(at))));
        own.filter(|&(_, own, theirs)| !std::ptr::eq(own, theirs)).flat_map(|(at, own, theirs)| {
            (0..CHUNK).filter(move |&k| own[k] != 0 && own[k] != theirs[k]).map(move |k| at * CHUNK + k)
        })
    }
}
