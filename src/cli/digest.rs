//! A digest of all that `check` reads, by which `report` sees whether shards are parts of one run.

use std::cell::RefCell;
use std::io::{self, Read};
use std::rc::Rc;

/// It goes by contents alone, since folders differ from machine to machine.
#[derive(Clone, Default)]
pub struct Digest(Rc<RefCell<Vec<blake3::Hasher>>>);

/// A file that is hashed as it is read, since a log may be a pipe, and larger than memory.
struct Hashed<R> {
    file: R,
    digest: Digest,
    index: usize,
}

impl Digest {
    pub fn including(&self, file: impl Read + 'static) -> Box<dyn Read> {
        let mut files = self.0.borrow_mut();
        files.push(blake3::Hasher::new());
        Box::new(Hashed { file, digest: self.clone(), index: files.len() - 1 })
    }

    pub fn finish(&self) -> String {
        let mut hashes: Vec<[u8; 32]> = self.0.borrow().iter().map(|file| file.finalize().into()).collect();
        hashes.sort_unstable();
        hashes.dedup();
        blake3::hash(hashes.as_flattened()).to_hex()[..24].into()
    }
}

impl<R: Read> Read for Hashed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.file.read(buffer)?;
        self.digest.0.borrow_mut()[self.index].update(&buffer[..length]);
        Ok(length)
    }
}
