//! The jobs that clang's driver runs for a command, as `-###` lists them, made to write into a folder of ours.

use super::is_printing;
use crate::run::compiler::Compiler;
use std::path::{Path, PathBuf};
use std::process::Command;

/// What the front end can be told to make that runs the optimizer. The first two go on to generate code.
const ACTIONS: &[&str] = &["-emit-obj", "-S", "-emit-llvm", "-emit-llvm-bc"];
/// The options of the front end and of linkers that name another file to write, without their dashes. Those that end in
/// `=` take no value otherwise. To leave one out could change the compilation, so it gets another file.
const SIDE_FILES: &str = "dependency-file dependency-dot split-dwarf-output opt-record-file serialize-diagnostic-file \
    stack-usage-file header-include-file diagnostic-log-file coverage-notes-file ftime-trace= stats-file= \
    fthin-link-bitcode= fmodule-output= \
    Map map out-implib reproduce thinlto-cache-dir cache_path_lto object_path_lto dependency_info why-extract= \
    lto-obj-path= opt-remarks-filename print-archive-stats= print-symbol-order time-trace= output= \
    plugin-opt=obj-path= plugin-opt=dwo_dir= plugin-opt=opt-remarks-filename= plugin-opt=stats-file= \
    plugin-opt=cache-dir=";

#[derive(Clone)]
pub struct Job {
    /// The program and its arguments.
    pub words: Vec<String>,
    /// The input of a job that compiles, as it was given.
    pub source: String,
    /// What `-o` named.
    pub output: Option<String>,
    /// What it names now.
    pub second: PathBuf,
}

impl Job {
    /// `prefix` starts the path of each file that it is to write.
    pub fn new(given: Vec<String>, prefix: &Path) -> Self {
        let second = prefix.with_added_extension("o");
        let source = given.last().cloned().unwrap_or_default();
        let (mut words, mut output, mut rest) = (Vec::new(), None, given.into_iter().peekable());
        while let Some(word) = rest.next() {
            let aside = |old: &str| {
                let ending = Path::new(old).extension().unwrap_or_default().display();
                format!("{}-{}.{ending}", prefix.display(), words.len())
            };
            match side_file(&word) {
                _ if word == "-mllvm" && rest.next_if(|next| is_printing(next)).is_some() => {}
                _ if word.strip_prefix("-plugin-opt=").is_some_and(is_printing) => {}
                _ if word == "-o" => {
                    output = rest.next();
                    words.extend([word, second.display().to_string()]);
                }
                Some(Some(old)) => words.push(format!("{}{}", &word[..word.len() - old.len()], aside(old))),
                Some(None) => words.extend([word, aside(&rest.next().unwrap_or_default())]),
                None => words.push(word),
            }
        }
        Self { words, source, output, second }
    }

    pub fn has(&self, word: &str) -> bool {
        self.words.iter().any(|own| own == word)
    }

    pub fn has_start(&self, start: &str) -> bool {
        self.words.iter().any(|own| own.starts_with(start))
    }

    pub fn is_clangs(&self) -> bool {
        self.words.get(1).is_some_and(|first| first.starts_with("-cc1"))
    }

    /// Whether it makes IR or code.
    pub fn compiles(&self) -> bool {
        self.is_clangs() && self.words[1] == "-cc1" && ACTIONS.iter().any(|action| self.has(action))
    }

    pub fn optimises(&self) -> bool {
        self.compiles() && !self.has("-disable-llvm-passes")
    }

    pub fn generates_code(&self) -> bool {
        self.compiles() && ACTIONS[..2].iter().any(|action| self.has(action))
    }

    pub fn reads_ir(&self) -> bool {
        self.words.windows(2).any(|pair| pair == ["-x", "ir"])
    }

    /// The same job, stopped after the preprocessor, which prints to standard output.
    pub fn preprocessing(&self) -> Self {
        let mut words = self.words.clone();
        words.extend(["-E", "-P", "-o", "-"].map(String::from));
        words.retain(|word| !ACTIONS.contains(&&**word));
        Self { words, ..self.clone() }
    }

    /// The file with what the real run of this job emitted. The driver deletes one that only leads to another job.
    pub fn real_output(&self, compiler: &Compiler) -> Option<PathBuf> {
        compiler.written_to(self.output.as_ref()?.as_ref())
    }

    pub fn command(&self, compiler: &Compiler) -> Result<Command, String> {
        let mut command = compiler.command(&self.words[0])?;
        command.args(&self.words[1..]);
        Ok(command)
    }
}

/// If `word` is one of `SIDE_FILES`: its value, unless that is the next word.
fn side_file(word: &str) -> Option<Option<&str>> {
    let spelled = word.strip_prefix('-')?.trim_start_matches('-');
    SIDE_FILES.split(' ').find_map(|option| match spelled.strip_prefix(option)? {
        value if option.ends_with('=') => Some(Some(value)),
        "" => Some(None),
        rest => rest.strip_prefix('=').map(Some),
    })
}
