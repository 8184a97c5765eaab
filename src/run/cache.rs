//! Findings on disk, one file for each, named by all that the finding depends on.

use crate::check::{Effort, Settings};
use crate::graph::Graph;
use crate::graph::pair::Content;
use crate::report::{Finding, Verdict};
use crate::run::workers::Limits;
use blake3::{Hash, Hasher};
use serde::{Deserialize, Serialize};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub struct Cache {
    folder: PathBuf,
    /// Of this program, with the encodings that are built into it or added, and of the options.
    context: Hasher,
}

/// A finding, with the work that it took. A shared budget is charged that again, so a cache changes no verdict.
#[derive(Serialize, Deserialize)]
pub struct Kept<F = Finding> {
    pub finding: F,
    pub work: u64,
}

#[derive(Clone, Copy)]
pub struct Keys {
    /// Of the graphs. A proof holds wherever their text stands.
    anywhere: Hash,
    /// Of their places too, which other findings quote.
    here: Hash,
}

fn places(graph: &Graph) -> (&str, Vec<(usize, &str)>) {
    let spans = graph.nodes.iter().map(|node| node.span).chain(graph.blocks.iter().map(|block| block.exit_span));
    let place = |span| (graph.source.line(span), graph.source.text().get(span.range()).unwrap_or_default());
    (graph.source.name(), spans.map(place).collect())
}

/// Adds `value` to the digest. `Hash` writes no value's bytes as a prefix of another's, though they may differ between
/// programs; the program is in the key too.
fn feed(mut hasher: Hasher, value: impl std::hash::Hash) -> Hasher {
    struct Bytes(Vec<u8>);
    impl std::hash::Hasher for Bytes {
        fn write(&mut self, bytes: &[u8]) {
            self.0.extend(bytes);
        }

        fn finish(&self) -> u64 {
            unreachable!("64 bits would be too few for a key")
        }
    }
    let mut bytes = Bytes(Vec::new());
    value.hash(&mut bytes);
    hasher.update(&bytes.0);
    hasher
}

impl Cache {
    pub fn open(folder: &Path, settings: &Settings, limits: Limits) -> io::Result<Self> {
        std::fs::create_dir_all(folder)?;
        let mut context = Hasher::new();
        context.update_reader(std::fs::File::open(std::env::current_exe()?)?)?;
        let context = feed(context, (settings, limits.time, limits.memory, crate::ops::Library::custom_text()));
        Ok(Self { folder: folder.into(), context })
    }

    /// For a pair that has not been read, by the digest of its text.
    pub fn keys_of_text(&self, digest: Hash, effort: Effort) -> Keys {
        let key = feed(self.context.clone(), ("text", effort, digest.as_bytes())).finalize();
        Keys { anywhere: key, here: key }
    }

    pub fn keys(&self, content: &Content, effort: Effort) -> Keys {
        let anywhere = feed(self.context.clone(), ("graphs", effort, content));
        let places: Vec<_> = content.graphs().iter().map(places).collect();
        Keys { anywhere: anywhere.finalize(), here: feed(anywhere, places).finalize() }
    }

    pub fn get(&self, keys: Keys) -> Option<Kept> {
        self.read(keys.anywhere).or_else(|| self.read(keys.here))
    }

    pub fn put(&self, keys: Keys, kept: &Kept<&Finding>) -> io::Result<()> {
        self.write(if kept.finding.verdict == Verdict::Proved { keys.anywhere } else { keys.here }, kept)
    }

    fn path(&self, key: Hash) -> PathBuf {
        self.folder.join(key.to_hex().as_str())
    }

    /// A damaged entry, or one under another's name, is a miss.
    fn read(&self, key: Hash) -> Option<Kept> {
        let bytes = std::fs::read(self.path(key)).ok()?;
        let (seal, json) = bytes.split_at_checked(blake3::OUT_LEN)?;
        serde_json::from_slice(json).ok().filter(|_| blake3::keyed_hash(key.as_bytes(), json) == *seal)
    }

    fn write(&self, key: Hash, kept: &Kept<&Finding>) -> io::Result<()> {
        let json = serde_json::to_vec(kept)?;
        let sealed = [blake3::keyed_hash(key.as_bytes(), &json).as_bytes(), &json[..]].concat();
        super::replace_file(&self.path(key), |out| out.write_all(&sealed))
    }
}
