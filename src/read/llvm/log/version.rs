//! A dump of a whole module, as one version of what the module has outside its functions' bodies.
//!
//! It is parsed only if its text shows that this part has changed.

use super::dump::Dump;
use super::excerpt;
use super::header::Header;
use crate::graph::module::{Change, Merges, Module, Request};
use crate::read::llvm::{Unit, lexer, unreadable_dump};
use crate::read::{BadInput, Options, Pair};
use crate::source::Source;
use rustc_hash::FxHashMap;
use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

/// The passes that do what the user tells them, right or not.
const REQUESTS: &[(&str, Request)] =
    &[("InternalizePass", Request::Internalize), ("ForceFunctionAttrsPass", Request::ForceAttributes)];

pub struct Version {
    pub dump: Rc<Dump>,
    /// Two versions that agree in this have the same `Module`, but for the uses of its symbols.
    digest: blake3::Hash,
    module: OnceCell<Result<Module, BadInput>>,
}

fn is_debug_information(line: &str) -> bool {
    line.contains("= !DI") || line.contains("= distinct !DI")
}

impl Version {
    pub fn new(dump: Rc<Dump>, options: &Options) -> Self {
        let mut hasher = blake3::Hasher::new();
        dump.linking().chain([&*dump.target]).for_each(|line| _ = hasher.update(line.as_bytes()));
        for (name, text) in dump.entities() {
            let is_intrinsic = name.starts_with("@llvm.") && !text.starts_with('@');
            let is_wanted = options.functions.is_empty() || options.wants(&lexer::name(&name[1..]));
            if name.starts_with(['@', '!']) && !is_intrinsic && is_wanted {
                hasher.update(name.as_bytes()).update(excerpt::as_symbol(&dump, text).as_bytes());
            }
        }
        Self { dump, digest: hasher.finalize(), module: OnceCell::new() }
    }

    pub fn differs_from(&self, other: &Self) -> bool {
        self.digest != other.digest
    }

    /// It is put together from what the dump defines, because other messages may be mixed into a log.
    fn source(&self) -> Arc<Source> {
        let entities = self.dump.entities().into_iter().map(|(_, text)| text);
        let metadata = self.dump.numbered_metadata().filter(|line| !is_debug_information(line));
        let text: String = self.dump.linking().chain([&*self.dump.target]).chain(entities).chain(metadata).collect();
        Source::new("module", text).into()
    }

    pub fn module(&self) -> Result<&Module, &BadInput> {
        self.module.get_or_init(|| Ok(Unit::parse(&self.source())?.outline())).as_ref()
    }

    /// Most passes that drop a function have merged none, so they are not looked into.
    pub fn merges_in(&self, after: &Self, header: &Header) -> Merges {
        let sources = header.pass.contains("MergeFunc").then(|| [self.source(), after.source()]);
        match sources.as_ref().map(|it| it.each_ref().map(Unit::parse)) {
            Some([Ok(old), Ok(new)]) => old.merges_in(&new),
            _ => Merges::new(),
        }
    }

    /// The plugin shows the module once for several passes on functions, and says which of them changed what.
    pub fn pairs(&self, after: &Self, merges: &Merges, file: &str, header: &Header, options: &Options) -> Vec<Pair> {
        let (old, new) = match (self.module(), after.module()) {
            (Ok(old), Ok(new)) => (old, new),
            (Err(error), _) | (_, Err(error)) => {
                return vec![Pair {
                    step: Some(header.pass.clone()),
                    ..Pair::new(file, "[module]", unreadable_dump(error))
                }];
            }
        };
        let blamed = after.dump.preamble().filter_map(|line| line.split_once(" changed @"));
        let blamed: FxHashMap<_, _> = blamed.map(|(pass, name)| (lexer::name(name), pass)).collect();
        let pair = |mut change| {
            let mut pass = &*header.pass;
            if let Change::Symbol(change) = &mut change {
                pass = blamed.get(&*change.name).unwrap_or(&pass);
                change.request = REQUESTS.iter().find(|(name, _)| *name == pass).map(|&(_, request)| request);
            }
            Pair { step: Some(pass.into()), ..Pair::of_change(file, change) }
        };
        old.changes_to(new, merges).into_iter().filter(|change| options.wants_change(change)).map(pair).collect()
    }
}
