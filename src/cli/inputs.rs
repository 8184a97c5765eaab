//! Finds the files that the arguments name, and reads them into pairs.

use super::arguments::Check;
use super::digest::Digest;
use crate::read::{self, BadInput, DumpName, Log, Origin, Pairs, Program, Record, Series, Steps};
use crate::run::bitcode;
use crate::run::compiler::Capture;
use crate::source::{Diagnostic, Source, Span};
use crate::stats::Step;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::string::FromUtf8Error;
use std::sync::Arc;

/// In a folder, files with other endings are not ours.
const EXTENSIONS: &[&str] = &["ll", "bc", "graph", "dag", "gimple"];
/// A log of passes is known by a header within this many bytes.
const LOG_PREFIX: u64 = 1 << 20;
const TOO_LARGE: &str = "it is larger than 4 GB";
const SIDE_MARKS: [[&str; 2]; 2] = [["before", "after"], ["src", "tgt"]];

#[derive(Default)]
pub struct Inputs {
    pub found: Pairs,
    pub streams: Vec<Steps>,
    /// Files whose partner is missing, and whether they are on the side of `before`.
    pub lone_files: Vec<(String, bool)>,
}

impl From<Capture> for Inputs {
    fn from(Capture { found, streams }: Capture) -> Self {
        Self { found, streams, ..Self::default() }
    }
}

struct Reader<'a> {
    arguments: &'a Check,
    options: read::Options,
    inputs: Inputs,
    digest: Option<Digest>,
    /// Each file must then give something: the others would hide that it does not.
    is_in_folder: bool,
}

/// All that is read goes into `digest`, which is complete once the streams have ended.
pub fn read(arguments: &Check, digest: Option<Digest>) -> Result<Inputs, String> {
    let _timer = Step::Reading.begin();
    let (options, is_in_folder) = (arguments.options.read_options(), arguments.input.is_dir());
    let mut reader = Reader { arguments, options, inputs: Inputs::default(), digest, is_in_folder };
    if let Some(object) = &arguments.object {
        let program = std::fs::read(object).map_err(|error| error.to_string()).and_then(|it| Program::from_object(&it));
        reader.options.gcc = program.map_err(|why| format!("{} could not be read: {why}", object.display()))?;
    }
    reader.options.gcc.apply_flags(arguments.gcc_flags.as_deref().unwrap_or_default());
    match (&arguments.input, &arguments.after) {
        (folder, None) if folder.is_dir() => reader.folder(folder),
        (file, None) => reader.one(file),
        (before, Some(after)) if before.is_dir() && after.is_dir() => reader.folders([before, after]),
        (before, Some(after)) if is_standard_input(before) && is_standard_input(after) => {
            return Err("only one side can come from standard input".into());
        }
        (before, Some(after)) if before.exists() && after.exists() && before.is_dir() != after.is_dir() => {
            return Err("give two files or two folders, not one of each".into());
        }
        (before, Some(after)) => reader.two([before, after]),
    }
    Ok(reader.inputs)
}

fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

fn shown_name(path: &Path) -> String {
    if is_standard_input(path) { "<stdin>".into() } else { path.display().to_string() }
}

/// Whether the text is a module with `@src` and `@tgt` functions. The headers of a log that were pasted in with them
/// are then only comments. A log defines a function anew in each dump.
fn holds_pairs(text: &str, options: &read::Options) -> bool {
    let definitions = text.lines().filter(|line| line.trim_start().starts_with("define "));
    let names: Vec<_> = definitions.filter_map(|line| Some(line.split_once('@')?.1.split_once('(')?.0)).collect();
    let distinct: BTreeSet<_> = names.iter().map(|name| name.trim_matches('"')).collect();
    let [before, after] = options.prefixes.clone().unwrap_or(["src".into(), "tgt".into()]);
    let has_partner =
        |name: &&str| name.strip_prefix(&before).is_some_and(|rest| distinct.contains(&*format!("{after}{rest}")));
    distinct.len() == names.len() && distinct.iter().any(has_partner)
}

fn is_ours(path: &Path) -> bool {
    path.extension().is_some_and(|ending| EXTENSIONS.iter().any(|ours| ending.eq_ignore_ascii_case(ours)))
        || dump_name(path).is_some()
        || path.to_string_lossy().to_ascii_lowercase().ends_with(".graph.json")
}

/// For a file that GCC's `-fdump-tree-all` wrote.
fn dump_name(path: &Path) -> Option<DumpName> {
    DumpName::parse(path.file_name()?.to_str()?)
}

/// walkdir's own message names the path, and leaves out the cause.
pub fn walk_failure(error: &walkdir::Error) -> String {
    error.io_error().map_or_else(|| error.to_string(), |cause| format!("{error}: {cause}"))
}

fn unreadable(name: impl Display, why: impl Display) -> BadInput {
    BadInput(format!("error: {name} could not be read: {why}\n"))
}

/// Points at the first byte that is not UTF-8.
fn not_text(name: &str, error: &FromUtf8Error) -> BadInput {
    let at = error.utf8_error().valid_up_to();
    let shown = Source::new(name, String::from_utf8_lossy(error.as_bytes()));
    BadInput(shown.render(&Diagnostic::new((at..at).into(), "this is not UTF-8 text; save the file as UTF-8")))
}

/// For `X.before.E` and its kin: which side it is, and the name of the other.
fn partner(file: &Path) -> Option<(usize, PathBuf)> {
    let stem = Path::new(file.file_stem()?);
    let mark = stem.extension().unwrap_or(stem.as_os_str());
    let (marks, side) =
        SIDE_MARKS.iter().find_map(|marks| Some((marks, marks.iter().position(|known| mark == *known)?)))?;
    let other = if stem.extension().is_some() { stem.with_extension(marks[1 - side]) } else { marks[1 - side].into() };
    Some((side, file.with_file_name(other.with_added_extension(file.extension()?))))
}

impl Reader<'_> {
    /// The files of ours at any depth, relative to `folder`.
    fn files_in(&mut self, folder: &Path) -> BTreeSet<PathBuf> {
        let mut files = BTreeSet::new();
        for entry in walkdir::WalkDir::new(folder).follow_links(true) {
            let path = match &entry {
                Ok(entry) => entry.path(),
                Err(error) => match (error.path(), error.io_error().map(io::Error::kind)) {
                    // A link back to a folder above holds nothing new.
                    (_, None) => continue,
                    // A link to nothing fails when it is loaded, if it is ours.
                    (Some(link), Some(io::ErrorKind::NotFound)) => link,
                    _ => {
                        self.inputs.found.errors.push(unreadable(folder.display(), walk_failure(error)));
                        continue;
                    }
                },
            };
            if is_ours(path) && !path.is_dir() {
                files.extend(path.strip_prefix(folder).map(Path::to_path_buf));
            }
        }
        files
    }

    fn folder(&mut self, folder: &Path) {
        let files = self.files_in(folder);
        let mut series = BTreeMap::<_, Vec<_>>::new();
        for file in &files {
            match partner(file) {
                _ if let Some(name) = dump_name(file) => {
                    let path = folder.join(file);
                    series.entry(path.with_file_name(&name.unit)).or_default().push((name, path));
                }
                None => self.one(&folder.join(file)),
                Some((side, other)) if !files.contains(&other) => self.lone(&folder.join(file), side),
                Some((0, after)) => self.two([&folder.join(file), &folder.join(after)]),
                Some(_) => {}
            }
        }
        for (unit, files) in series {
            let series = Series::read(unit.display().to_string(), Origin::Folder, files, |path| self.load(&path));
            let (found, steps) = series.steps(self.options.clone());
            self.inputs.found.append(found);
            self.inputs.streams.push(steps);
        }
    }

    fn folders(&mut self, folders: [&Path; 2]) {
        let files = folders.map(|folder| self.files_in(folder));
        for file in files[0].union(&files[1]) {
            match files.iter().position(|side| !side.contains(file)) {
                Some(lacking) => self.lone(&folders[1 - lacking].join(file), 1 - lacking),
                None => self.two([&folders[0].join(file), &folders[1].join(file)]),
            }
        }
    }

    fn lone(&mut self, file: &Path, side: usize) {
        self.inputs.lone_files.push((file.display().to_string(), side == 0));
    }

    fn one(&mut self, file: &Path) {
        let (name, mut start) = (shown_name(file), Vec::new());
        let opened =
            self.open(file).and_then(|mut rest| rest.by_ref().take(LOG_PREFIX).read_to_end(&mut start).map(|_| rest));
        let text = String::from_utf8_lossy(&start);
        let is_whole = (start.len() as u64) < LOG_PREFIX;
        let is_log = read::is_pass_log(&text) && !(is_whole && holds_pairs(&text, &self.options));
        match opened.map(|rest| io::Cursor::new(start).chain(rest)) {
            Ok(whole) if is_log => {
                let log = Log::new(name, BufReader::new(whole), self.options.clone());
                self.add_steps(file, Box::new(log));
            }
            whole => self.add_texts(file, self.source(file, whole).map(|source| (source, None))),
        }
    }

    fn two(&mut self, [before, after]: [&Path; 2]) {
        self.add_texts(before, self.load(before).and_then(|first| Ok((first, Some(self.load(after)?)))));
    }

    /// The error for `file` if it gives nothing.
    fn if_empty(&self, file: &Path) -> Option<BadInput> {
        let message = format!("error: there is nothing to check in {}: it gives no pair\n", file.display());
        (self.is_in_folder && self.options.functions.is_empty()).then_some(BadInput(message))
    }

    /// A file that cannot be read does not stop the others.
    fn add_texts(&mut self, file: &Path, texts: Result<(Arc<Source>, Option<Arc<Source>>), BadInput>) {
        match texts {
            Ok((first, second)) => self.add_steps(file, read::steps(first, second, self.options.clone())),
            Err(error) => self.inputs.found.errors.push(error),
        }
    }

    fn add_steps(&mut self, file: &Path, mut steps: Steps) {
        let mut if_empty = self.if_empty(file);
        self.inputs.streams.push(Box::new(std::iter::from_fn(move || match steps.next() {
            None => if_empty.take().map(Record::Error),
            stage @ Some(Record::Unclaimed(_)) => stage,
            record => {
                if_empty = None;
                record
            }
        })));
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read>> {
        let file: Box<dyn Read> =
            if is_standard_input(path) { Box::new(io::stdin()) } else { Box::new(std::fs::File::open(path)?) };
        Ok(match &self.digest {
            Some(digest) => digest.including(file),
            None => file,
        })
    }

    fn load(&self, path: &Path) -> Result<Arc<Source>, BadInput> {
        self.source(path, self.open(path))
    }

    fn source(&self, path: &Path, file: io::Result<impl Read>) -> Result<Arc<Source>, BadInput> {
        let name = shown_name(path);
        if path.metadata().is_ok_and(|file| file.len() >= Span::MAX_TEXT_LENGTH as u64) {
            return Err(unreadable(name, TOO_LARGE));
        }
        let bytes = file.and_then(|file| self.bytes(file)).map_err(|why| unreadable(&name, why))?;
        let text = String::from_utf8(bytes).map_err(|error| not_text(&name, &error))?;
        Ok(Source::new(name, text).into())
    }

    fn bytes(&self, file: impl Read) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        file.take(Span::MAX_TEXT_LENGTH as u64).read_to_end(&mut bytes)?;
        if bitcode::recognises(&bytes) {
            bytes = bitcode::disassemble(&bytes, self.arguments.options.llvm_dis.clone()).map_err(io::Error::other)?;
        }
        if bytes.len() < Span::MAX_TEXT_LENGTH { Ok(bytes) } else { Err(io::Error::other(TOO_LARGE)) }
    }
}
