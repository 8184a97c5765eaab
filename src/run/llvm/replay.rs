//! The second run of a command, as tasks that are carried out while its records are asked for.

use super::watch::{Progress, Watch};
use crate::read::{BadInput, LogOrigin, Record, Steps};
use crate::run::compiler::finished;
use crate::run::outputs::{Likeness, Output};
use crate::verdict::Stage;
use std::collections::VecDeque;
use std::path::Path;
use std::process::Command;
use tempfile::TempDir;

#[derive(derive_more::From)]
pub enum Task {
    #[from(Watch)]
    Watch(Box<Watch>),
    /// A tool that takes what was watched on to an output, or prepares its input.
    #[from]
    Run(Command),
    #[from]
    Compare(Output),
}

pub struct Replay {
    tasks: VecDeque<Task>,
    ready: VecDeque<Record>,
    /// The tasks write nowhere else. It is dropped after them.
    folder: TempDir,
    /// rustc takes its jobs from this for as long as it runs.
    pub jobs: Option<jobserver::Client>,
}

impl Replay {
    pub fn new() -> Result<Self, String> {
        let folder = tempfile::tempdir().map_err(|error| format!("there is no temporary folder: {error}"))?;
        Ok(Self { tasks: VecDeque::new(), ready: VecDeque::new(), folder, jobs: None })
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn add(&mut self, task: impl Into<Task>) {
        self.tasks.push_back(task.into());
    }

    pub fn leave(&mut self, stage: Stage) {
        self.ready.push_back(stage.into());
    }

    pub fn into_streams(self) -> Vec<Steps> {
        if self.tasks.is_empty() && self.ready.is_empty() { Vec::new() } else { vec![Box::new(self)] }
    }

    fn carry_out(&mut self, task: Task) -> Result<(), String> {
        match task {
            Task::Watch(mut watch) => match watch.advance()? {
                Progress::Step(step) => {
                    self.ready.push_back(step);
                    self.tasks.push_front(Task::Watch(watch));
                }
                Progress::Done(ending) => self.ready.extend(ending),
            },
            Task::Run(mut command) => drop(finished(&mut command)?),
            Task::Compare(output) => match output.compare()? {
                Likeness::Same => {}
                Likeness::SameInPart | Likeness::Unknown => self.leave(Stage::UncomparedOutput),
                Likeness::Different(name) => {
                    return Err(format!(
                        "a second run did not give the same {name}, so the steps that were checked are not those of \
                         this compilation; an input has changed, or a pass or a macro does not always do the same"
                    ));
                }
            },
        }
        Ok(())
    }
}

impl Iterator for Replay {
    type Item = Record;

    fn next(&mut self) -> Option<Record> {
        while self.ready.is_empty() {
            let task = self.tasks.pop_front()?;
            let is_needed_later = !matches!(task, Task::Compare(_));
            if let Err(why) = self.carry_out(task) {
                self.ready.push_back(BadInput(format!("error: {why}\n")).into());
                // The other sources can still be checked, but what lacks this task's output would only fail too.
                let stands_alone = |task: &Task| matches!(task, Task::Watch(it) if it.origin() == LogOrigin::Compiler);
                self.tasks.retain(|task| !is_needed_later || stands_alone(task));
            }
        }
        self.ready.pop_front()
    }
}
