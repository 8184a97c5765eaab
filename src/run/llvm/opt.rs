//! The second run of `opt`.

use super::replay::Replay;
use super::watch::{Logging, Watch};
use super::{is_printing, joined, text};
use crate::read::{LogOrigin, Options, Steps};
use crate::run::compiler::{Compiler, output_of};
use crate::run::installation::Installation;
use crate::run::outputs::{Output, Reading};

pub fn opt(compiler: &Compiler, options: &Options) -> Result<Vec<Steps>, String> {
    let names = || compiler.arguments.iter().filter_map(|it| Some(text(it).strip_prefix('-')?.trim_start_matches('-')));
    if compiler.input_file().is_none() || names().any(|name| name.starts_with("print-pipeline-passes")) {
        return Ok(Vec::new());
    }
    let llvm = Installation::of(&compiler.program, &output_of(compiler.again()?.arg("--version"))?)?;
    let mut replay = Replay::new()?;
    let second = replay.folder().join("output");
    // A pass may print to standard output too, so the module goes there only if it did the first time.
    let is_to_file = names().any(|name| name == "o" || name.starts_with("o=") && name != "o=-")
        && !compiler.arguments.windows(2).any(|pair| text(&pair[0]).trim_start_matches('-') == "o" && pair[1] == "-");
    let is_disabled = names().any(|name| name == "disable-output");
    let command = |logging: Logging| {
        let mut command = compiler.again()?;
        command.args(compiler.without_output().into_iter().filter(|it| !is_printing(text(it))));
        command.args(is_to_file.then(|| joined("-o=", &second)));
        match logging {
            Logging::Plugin(plugin) => command.arg(joined("-load-pass-plugin=", &plugin)),
            Logging::Options(options) => command.args(options),
        };
        Ok(command)
    };
    // `-print-changed` misses a last pass that deletes its loop, and here any pass may be the last.
    let attempts = Logging::ways(compiler, &llvm, [Logging::EVERYTHING]).into_iter().map(command);
    let attempts = attempts.collect::<Result<_, String>>()?;
    let mut watch = Watch::new(compiler.input_name(), LogOrigin::Compiler, llvm.options(options), attempts);
    watch.output = (!is_to_file).then(|| second.clone());
    replay.add(watch);
    let reading = Reading { llvm_dis: llvm.program("llvm-dis"), data_may_differ: false };
    if !is_disabled {
        let places = compiler.output_file().map(|real| [real.into(), second]).into_iter().collect();
        replay.add(Output { places, reading });
    }
    Ok(replay.into_streams())
}
