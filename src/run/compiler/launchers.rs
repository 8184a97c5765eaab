//! Finds the compiler behind `env`, `ccache`, `nice` and their kin, and the setting that they start it in.

use super::kind::Kind;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

/// They may answer without running the compiler here, and may be installed under the compiler's name.
const CACHES: &[&str] = &["ccache", "sccache", "buildcache", "distcc", "icecc"];
/// They only watch a command or change how it is scheduled, so further runs do without them.
const SCHEDULERS: &[&str] =
    &["nice", "ionice", "time", "timeout", "nohup", "setsid", "stdbuf", "taskset", "chrt", "numactl"];

/// What launchers have made of the environment and the current folder.
#[derive(Default)]
pub struct Setting {
    is_cleared: bool,
    /// In order. One without a value is removed.
    variables: Vec<(OsString, Option<OsString>)>,
    folder: Option<PathBuf>,
}

/// A command line, taken apart.
pub struct Launch {
    pub setting: Setting,
    pub is_cached: bool,
    /// A program that may bear on the code, such as `clippy-driver` or a user's script, so every run goes through it.
    pub wrapper: Option<PathBuf>,
    pub program: PathBuf,
    pub arguments: Vec<OsString>,
}

fn is_one_of(program: &Path, names: &[&str]) -> bool {
    program.file_name().is_some_and(|name| names.iter().any(|known| name == *known))
}

fn is_mask(path: &Path) -> bool {
    path.canonicalize().is_ok_and(|real| is_one_of(&real, CACHES))
}

/// Keeps a run of ours out of ccache, which with `CCACHE_PREFIX` would start `refines` again.
pub fn bypass_caches(command: &mut Command) -> &mut Command {
    command.env("CCACHE_DISABLE", "1").env("CCACHE_PREFIX", "")
}

impl Launch {
    /// `command` is not empty.
    pub fn of(command: &[OsString]) -> Self {
        let (mut setting, mut words) = (Setting::default(), command.to_vec());
        let mut is_cached = false;
        while let Some(launched) = setting.launched(Path::new(&words[0]), &words[1..]).filter(|it| !it.is_empty()) {
            is_cached |= is_one_of(Path::new(&words[0]), CACHES);
            words = launched;
        }
        let names_compiler = |word: &OsString| Kind::named(Path::new(word)).is_some() && setting.find(word).is_some();
        let is_wrapped = words.get(1).is_some_and(names_compiler)
            && Kind::named(Path::new(&words[0])).is_none_or(|kind| kind == Kind::Rustc);
        let wrapper = is_wrapped.then(|| words.remove(0).into());
        is_cached |= setting.find(&words[0]).is_some_and(|found| is_mask(&found));
        let program = setting.unmasked(words.remove(0).into());
        // rustup takes the toolchain only as the first argument.
        if let Some(toolchain) = words.first().and_then(|word| word.to_str()?.strip_prefix('+'))
            && Kind::named(&program) == Some(Kind::Rustc)
        {
            setting.variables.push(("RUSTUP_TOOLCHAIN".into(), Some(toolchain.into())));
            words.remove(0);
        }
        Self { setting, is_cached, wrapper, program, arguments: words }
    }
}

impl Setting {
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        if self.is_cleared {
            command.env_clear();
        }
        for (name, value) in &self.variables {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
        bypass_caches(&mut command);
        command
    }

    /// A path of the command line, as this process must open it.
    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.folder.as_deref().unwrap_or(Path::new("")).join(path)
    }

    /// The variables that are set or removed, each with its value.
    pub fn words(&self) -> Vec<&OsStr> {
        self.variables
            .iter()
            .flat_map(|(name, value)| [name.as_os_str(), value.as_deref().unwrap_or_default()])
            .collect()
    }

    /// The file that running `program` starts.
    pub fn find(&self, program: impl AsRef<OsStr>) -> Option<PathBuf> {
        self.find_all(program.as_ref()).into_iter().next()
    }

    fn find_all(&self, program: &OsStr) -> Vec<PathBuf> {
        let search_path = self.own_search_path().cloned().or_else(|| std::env::var_os("PATH"));
        let folder = std::env::current_dir().unwrap_or_default().join(self.path(""));
        which::which_in_all(program, search_path, folder).map(Iterator::collect).unwrap_or_default()
    }

    fn own_search_path(&self) -> Option<&OsString> {
        self.variables.iter().rfind(|(name, _)| name == "PATH")?.1.as_ref()
    }

    /// The command that `program` starts, if it is a launcher.
    fn launched(&mut self, program: &Path, arguments: &[OsString]) -> Option<Vec<OsString>> {
        if is_one_of(program, &["env"]) {
            return self.apply_env(arguments);
        }
        if let [run, toolchain, command @ ..] = arguments
            && is_one_of(program, &["rustup"])
            && run == "run"
        {
            self.variables.push(("RUSTUP_TOOLCHAIN".into(), Some(toolchain.clone())));
            return Some(command.into());
        }
        if is_one_of(program, &["distcc", "icecc"]) && arguments.first().is_some_and(|it| self.find(it).is_none()) {
            return Some([&["cc".into()], arguments].concat());
        }
        if !is_one_of(program, CACHES) && !is_one_of(program, SCHEDULERS) {
            return None;
        }
        // Their own arguments are options, numbers, formats and logs, so the first program is the one that they start.
        Some(arguments[arguments.iter().position(|word| self.find(word).is_some())?..].into())
    }

    /// Takes on what these arguments of `env` say, and gives the command among them.
    fn apply_env(&mut self, arguments: &[OsString]) -> Option<Vec<OsString>> {
        let (first, mut rest) = arguments.split_first()?;
        let Some(option) = first.to_str().filter(|word| word.starts_with('-')) else {
            let Some(at) = first.as_bytes().iter().position(|&byte| byte == b'=') else {
                return Some(arguments.into());
            };
            let [name, value] = [&first.as_bytes()[..at], &first.as_bytes()[at + 1..]].map(OsStr::from_bytes);
            self.variables.push((name.into(), Some(value.into())));
            return self.apply_env(rest);
        };
        let (name, attached) = match option.starts_with("--") {
            true => option.split_once('=').unwrap_or((option, "")),
            false => option.split_at_checked(2).unwrap_or((option, "")),
        };
        let mut value = || if attached.is_empty() { rest.split_off_first().cloned() } else { Some(attached.into()) };
        let mut inserted = Vec::new();
        match name {
            "-u" | "--unset" => self.variables.push((value()?, None)),
            "-C" | "--chdir" => self.folder = Some(self.path(value()?)),
            "-S" | "--split-string" => inserted.extend(shlex::split(value()?.to_str()?)?.into_iter().map(Into::into)),
            "-" | "-i" | "--ignore-environment" => {
                (self.is_cleared, self.variables) = (true, Vec::new());
                inserted.extend((!attached.is_empty()).then(|| format!("-{attached}").into()));
            }
            _ => {}
        }
        self.apply_env(&[&inserted, rest].concat())
    }

    /// A link to a cache under a compiler's name stands for the next program of that name on the path.
    fn unmasked(&self, program: PathBuf) -> PathBuf {
        match self.find(&program) {
            Some(found) if is_mask(&found) => {
                let namesakes = self.find_all(found.file_name().unwrap_or_default());
                namesakes.into_iter().find(|it| !is_mask(it)).unwrap_or(program)
            }
            Some(found) if self.own_search_path().is_some() || self.folder.is_some() || self.is_cleared => found,
            _ => program,
        }
    }
}
