//! Findings on disk, one file for each, named by all that the finding depends on.

use crate::check::Settings;
use crate::graph::Graph;
use crate::read::Content;
use crate::report::{Finding, Verdict};
use crate::run::workers::Limits;
use blake3::{Hash, Hasher};
use std::fmt;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub struct Cache {
    folder: PathBuf,
    /// Of this program, with the encodings that are built into it or added, and of the options.
    context: Hasher,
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

impl Cache {
    pub fn open(folder: &Path, settings: &Settings, limits: Limits) -> io::Result<Self> {
        std::fs::create_dir_all(folder)?;
        let mut context = Hasher::new();
        context.update_reader(std::fs::File::open(std::env::current_exe()?)?)?;
        write!(context, "{settings:?} {:?} {}", limits.time, limits.memory)?;
        context.update(crate::ops::Library::custom_text().as_bytes());
        Ok(Self { folder: folder.into(), context })
    }

    pub fn keys(&self, content: &Content) -> Keys {
        let mut hasher = io::BufWriter::new(self.context.clone());
        let mut finish = |text: fmt::Arguments| {
            hasher.write_fmt(text).and_then(|()| hasher.flush()).expect("hashing cannot fail");
            hasher.get_ref().finalize()
        };
        let places: Vec<_> = content.graphs().iter().map(places).collect();
        Keys { anywhere: finish(format_args!("{content:?}")), here: finish(format_args!("{places:?}")) }
    }

    pub fn get(&self, keys: Keys) -> Option<Finding> {
        self.read(keys.anywhere).or_else(|| self.read(keys.here))
    }

    pub fn put(&self, keys: Keys, finding: &Finding) -> io::Result<()> {
        self.write(if finding.verdict == Verdict::Proved { keys.anywhere } else { keys.here }, finding)
    }

    fn path(&self, key: Hash) -> PathBuf {
        self.folder.join(key.to_hex().as_str())
    }

    /// A damaged entry, or one under another's name, is a miss.
    fn read(&self, key: Hash) -> Option<Finding> {
        let bytes = std::fs::read(self.path(key)).ok()?;
        let (seal, json) = bytes.split_at_checked(blake3::OUT_LEN)?;
        serde_json::from_slice(json).ok().filter(|_| blake3::keyed_hash(key.as_bytes(), json) == *seal)
    }

    fn write(&self, key: Hash, finding: &Finding) -> io::Result<()> {
        let json = serde_json::to_vec(finding)?;
        let sealed = [blake3::keyed_hash(key.as_bytes(), &json).as_bytes(), &json[..]].concat();
        super::replace_file(&self.path(key), |out| out.write_all(&sealed))
    }
}
