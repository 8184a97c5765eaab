//! Where a code host should show a result: a path from the root of the repository, and a line.
//!
//! That is worked out where the check runs, since `refines report` may run in another folder or on another machine.

use super::{Entry, Report, Verdict, citation};
use serde::{Deserialize, Serialize};
use std::path::{Component, Path, PathBuf};

#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Anchor {
    /// From the root of the repository, with links resolved. It is absolute for a file that is in none.
    pub path: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
}

impl Report {
    /// Records where this process runs, and an anchor for each result that is not proved.
    pub fn locate(&mut self) {
        let Ok(here) = std::env::current_dir() else { return };
        let root = repository_of(&here);
        let directory = root.as_ref().and_then(|root| here.strip_prefix(root).ok());
        self.directory = directory.map(|it| it.display().to_string()).filter(|it| !it.is_empty());
        for entry in self.results.iter_mut().filter(|entry| entry.finding.verdict != Verdict::Proved) {
            let anchors = entry.candidates().into_iter().filter_map(|(file, line)| {
                Some(Anchor { path: resolved(file, root.as_deref())?.display().to_string(), line })
            });
            // A function from a system header is shown at the file that includes it.
            entry.anchor = anchors.min_by_key(|it| {
                let path = Path::new(&it.path);
                path.is_absolute() && !path.starts_with(&here)
            });
        }
    }

    /// In a build outside any repository, the folder that holds its `results` stands for the root.
    pub fn locate_beside(&mut self, results: &Path) {
        let (Ok(here), Ok(results)) = (std::env::current_dir(), results.canonicalize()) else { return };
        if repository_of(&here).is_none() {
            let directory = results.parent().and_then(|root| here.strip_prefix(root).ok());
            self.directory = directory.map(|it| it.display().to_string()).filter(|it| !it.is_empty());
        }
    }
}

impl Entry {
    /// The best first. Some name no file, but a text that was taken from a compiler.
    fn candidates(&self) -> Vec<(&str, Option<usize>)> {
        let location = self.location.as_ref().map(|it| (&*it.file, it.line as usize));
        let blame = self.finding.counterexample.as_ref().and_then(|it| it.blame.as_ref());
        let blame = blame.map(|it| (&*it.file, it.place.line));
        let in_reason =
            self.finding.reason.as_deref().and_then(citation::split_place).map(|(_, file, line)| (file, line));
        let cited = self.cited.first().map(|it| (&*it.file, it.line));
        let places = [location, blame, in_reason, cited].into_iter().flatten();
        places.map(|(file, line)| (file, Some(line).filter(|&line| line > 0))).chain([(&*self.file, None)]).collect()
    }

    /// Outside a repository, the current folder stands for the root.
    pub(super) fn anchor(&self) -> Anchor {
        let Anchor { path, line } = self.anchor.clone().unwrap_or_else(|| {
            let location = self.location.as_ref();
            let path = joined(self.directory.as_deref(), location.map_or(&self.file, |it| &it.file));
            Anchor { path, line: location.map(|it| it.line as usize).filter(|&line| line > 0) }
        });
        let here = std::env::current_dir().unwrap_or_default();
        Anchor { path: Path::new(&path).strip_prefix(here).map_or(path.clone(), |it| it.display().to_string()), line }
    }
}

/// The root of the repository that holds `path`. A submodule, whose `.git` is a file, belongs to the one around it.
fn repository_of(path: &Path) -> Option<PathBuf> {
    let nearest = |is_mark: fn(&Path) -> bool| path.ancestors().find(|folder| is_mark(&folder.join(".git")));
    // Where git is not installed, GitHub's checkout has no `.git`.
    let workspace = || Path::new(&std::env::var_os("GITHUB_WORKSPACE")?).canonicalize().ok();
    let root = nearest(Path::is_dir).or_else(|| nearest(Path::is_file)).map(Path::to_path_buf);
    root.or_else(|| workspace().filter(|root| path.starts_with(root)))
}

/// None if there is no such file. A build outside any repository has no `root`, but its sources may have one.
fn resolved(file: &str, root: Option<&Path>) -> Option<PathBuf> {
    let path = Path::new(file).canonicalize().ok().filter(|path| path.is_file())?;
    let root = root.map(Path::to_path_buf).or_else(|| repository_of(&path));
    Some(root.and_then(|root| path.strip_prefix(root).ok()).unwrap_or(&path).into())
}

/// `file`, which is named from `directory`, as it is named from the root.
pub fn joined(directory: Option<&str>, file: &str) -> String {
    let Some(directory) = directory.filter(|_| Path::new(file).is_relative()) else { return file.into() };
    let mut path = PathBuf::from(directory);
    for part in Path::new(file).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if path.file_name().is_some() => _ = path.pop(),
            _ => path.push(part),
        }
    }
    path.display().to_string()
}
