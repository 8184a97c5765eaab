//! Copies of the inputs that the real run would use up: standard input, pipes, and a file that it overwrites.

use nix::libc;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::fd::{AsRawFd, RawFd};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use tempfile::TempDir;

#[derive(Default)]
pub struct Kept {
    /// One for each copy, which can then have its original's name.
    folders: Vec<TempDir>,
    pub copies: Vec<PathBuf>,
    standard_input: Option<PathBuf>,
    /// Those that have taken the place of a pipe that this process inherited.
    descriptors: Vec<(RawFd, File)>,
    /// Named pipes, which the real run reads as it was told to, and their copies.
    named_pipes: Vec<(PathBuf, PathBuf)>,
    /// Each copy that further runs are given, and the user's word for it.
    pub originals: Vec<(PathBuf, OsString)>,
}

/// Children that fill named pipes again. One whose pipe is never opened would wait for ever.
pub struct Feeders(Vec<Child>);

/// The descriptor that a word such as `/dev/stdin` or `-include/dev/fd/63` ends by naming.
pub fn descriptor(word: &OsStr) -> Option<RawFd> {
    let word = word.to_str()?;
    let numbered = || ["/dev/fd/", "/proc/self/fd/"].iter().find_map(|folder| word.rsplit_once(folder)?.1.parse().ok());
    if word.ends_with("/dev/stdin") { Some(0) } else { numbered() }
}

impl Kept {
    pub fn keep_standard_input(&mut self) -> io::Result<PathBuf> {
        if let Some(copy) = &self.standard_input {
            return Ok(copy.clone());
        }
        let copy = self.copy(io::stdin(), "stdin".as_ref())?;
        Ok(self.standard_input.insert(copy).clone())
    }

    /// If the descriptor is open for reading, it stands for a file with the same bytes from now on, here and in every
    /// child. So the command line stays as it is, and with it `__FILE__` and the default name of the output.
    pub fn keep_descriptor(&mut self, number: RawFd) -> io::Result<()> {
        if number == 0 {
            return self.keep_standard_input().map(drop);
        }
        // SAFETY: this only asks for flags, and fails if the descriptor is not open.
        let (status, flags) = unsafe { (libc::fcntl(number, libc::F_GETFL), libc::fcntl(number, libc::F_GETFD)) };
        let is_inherited_input = status >= 0 && status & libc::O_ACCMODE == libc::O_RDONLY && flags == 0;
        if !is_inherited_input || self.descriptors.iter().any(|&(kept, _)| kept == number) {
            return Ok(());
        }
        let copy = self.copy(File::open(format!("/dev/fd/{number}"))?, "pipe".as_ref())?;
        let file = File::open(copy)?;
        // SAFETY: the descriptor was inherited, so nothing in this process owns it.
        nix::errno::Errno::result(unsafe { libc::dup2(file.as_raw_fd(), number) })?;
        self.descriptors.push((number, file));
        Ok(())
    }

    /// Copies the file at `path`, and makes `word` name the copy.
    pub fn replace(&mut self, word: &mut OsString, path: &Path) -> io::Result<()> {
        let copy = self.copy(File::open(path)?, path.file_name().unwrap_or_default())?;
        if !path.is_file() {
            self.named_pipes.push((path.into(), copy.clone()));
        }
        self.originals.push((copy.clone(), std::mem::replace(word, copy.into())));
        Ok(())
    }

    /// Puts back into the named pipes what was taken from them.
    pub fn feed_named_pipes(&self) -> io::Result<Feeders> {
        let feed = |(pipe, copy): &(PathBuf, PathBuf)| Command::new("cp").arg("--").arg(copy).arg(pipe).spawn();
        self.named_pipes.iter().map(feed).collect::<Result<_, _>>().map(Feeders)
    }

    /// The standard input for one more run, if it was kept.
    pub fn rewound(&self) -> io::Result<Option<Stdio>> {
        // On macOS, opening `/dev/fd/N` shares the position with all who have done so before.
        self.descriptors.iter().try_for_each(|(_, file)| { file }.rewind())?;
        self.standard_input.as_ref().map(|copy| File::open(copy).map(Stdio::from)).transpose()
    }

    fn copy(&mut self, mut from: impl Read, name: &OsStr) -> io::Result<PathBuf> {
        let copy = self.folders.push_mut(tempfile::tempdir()?).path().join(name);
        io::copy(&mut from, &mut File::create(&copy)?)?;
        Ok(self.copies.push_mut(copy).clone())
    }
}

impl Drop for Feeders {
    fn drop(&mut self) {
        for child in &mut self.0 {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}
