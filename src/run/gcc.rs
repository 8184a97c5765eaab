//! Runs GCC once more for each source file, to have it dump its passes.
//!
//! The second run needs debugging information, which must not end up in the user's output.

use super::compiler::{Capture, Compiler};
use crate::read::{BadInput, DumpName, Options, Origin, Program, Series};
use crate::source::Source;
use crate::stats::Step;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io;
use std::path::Path;

/// `-vops` shows which callees are `const` or `pure`, and `-blocks` which never return.
const DUMPS: &str = "-fdump-tree-all-uid-alias-vops-blocks";
/// Types and variables in one plain form, with no debug statements, and symbols for the constant pool.
const DESCRIPTIONS: &[&str] = &[
    "-c",
    "-w",
    "-g2",
    "-gdwarf-5",
    "-fno-var-tracking",
    "-fno-var-tracking-assignments",
    "-gno-statement-frontiers",
    "-fno-eliminate-unused-debug-types",
    "-fno-eliminate-unused-debug-symbols",
    "-grecord-gcc-switches",
    "-Wa,-L",
];
/// These keep every variable, and put strings where they can be recognised.
const KEEPING_VARIABLES: &[&str] = &["-O0", "-fmerge-constants"];
const SOURCE_ENDINGS: &[&str] = &["c", "i", "cc", "cp", "cpp", "cxx", "c++", "C", "ii"];
/// Options whose value may be the next argument.
const WITH_VALUE: &str = "-A -B -D -I -L -MF -MQ -MT -T -U -Xassembler -Xlinker -Xpreprocessor -aux-info -dumpbase \
    -dumpbase-ext -dumpdir -e -idirafter -imacros -imultilib -include -iprefix -iquote -isysroot -isystem -iwithprefix \
    -iwithprefixbefore -l -o -specs -u -wrapper -x -z --output --param --sysroot";
/// The starts of the options that only say what to write, and where.
const ABOUT_OUTPUT: &str = "-o --output -M -Wp,-M -Wa,-a -aux-info -dump -g -save-temps --save-temps -fdump- -fopt-info \
    -fcallgraph-info -fstack-usage -fdebug-types-section -femit-struct-debug -fcompare-debug -fdiagnostics- -time";

/// A command line, taken apart.
#[derive(Default)]
struct Request {
    /// Those that bear on the code.
    options: Vec<OsString>,
    /// Each with the language that `-x` gives it, which may be `none`.
    sources: Vec<(OsString, OsString)>,
}

fn request(arguments: &[OsString]) -> Result<Request, String> {
    let mut expanded = Vec::new();
    for argument in arguments {
        let listed = argument.to_str().and_then(|text| fs::read_to_string(text.strip_prefix('@')?).ok());
        match listed.as_deref().and_then(shlex::split) {
            Some(words) => expanded.extend(words.into_iter().map(OsString::from)),
            None => expanded.push(argument.clone()),
        }
    }
    let (mut request, mut language, mut arguments) = (Request::default(), OsString::from("none"), expanded.into_iter());
    while let Some(argument) = arguments.next() {
        let text = argument.to_string_lossy().into_owned();
        let value = WITH_VALUE.split_whitespace().any(|name| name == text).then(|| arguments.next()).flatten();
        if let "-E" | "-M" | "-MM" | "-fsyntax-only" = &*text {
            return Ok(Request::default());
        } else if text.starts_with("-flto") {
            return Err("with `-flto` the compiler optimises when it links, which is not supported".into());
        } else if let Some(attached) = text.strip_prefix("-x") {
            language = value.unwrap_or_else(|| attached.into());
        } else if text == "-" || !text.starts_with('-') {
            let has_ending =
                Path::new(&argument).extension().is_some_and(|it| SOURCE_ENDINGS.iter().any(|&ours| it == ours));
            let is_source =
                if language == "none" { has_ending } else { !language.to_string_lossy().starts_with("assembler") };
            request.sources.extend(is_source.then(|| (argument, language.clone())));
        } else if text != "-S" && !ABOUT_OUTPUT.split_whitespace().any(|start| text.starts_with(start)) {
            request.options.extend([argument].into_iter().chain(value));
        }
    }
    Ok(request)
}

impl Compiler {
    /// Compiles into `folder`, and reads the object file.
    fn describe(&self, arguments: &[&OsStr], extra: &[&str], folder: &Path) -> io::Result<Program> {
        let _timer = Step::Compiling.begin();
        let (object, mut command) = (folder.join("unit.o"), self.again().map_err(io::Error::other)?);
        command.args(arguments).args(DESCRIPTIONS).args(extra).arg("-o").arg(&object);
        // Either would have the preprocessor write the user's list of dependencies again.
        let output = command.env_remove("DEPENDENCIES_OUTPUT").env_remove("SUNPRO_DEPENDENCIES").output()?;
        if !output.status.success() {
            return Err(io::Error::other(String::from_utf8_lossy(&output.stderr).trim()));
        }
        Program::from_object(&fs::read(object)?).map_err(|why| io::Error::other(format!("of its object file: {why}")))
    }

    fn series(&self, request: &Request, (source, language): &(OsString, OsString)) -> io::Result<(Series, Program)> {
        let folder = tempfile::tempdir()?;
        let own = [OsStr::new("-x"), language, source];
        let arguments: Vec<_> = request.options.iter().map(OsString::as_os_str).chain(own).collect();
        let mut program = self.describe(&arguments, &[DUMPS], folder.path())?;
        let (unit, mut files) = (source.to_string_lossy(), Vec::new());
        for entry in fs::read_dir(folder.path())? {
            let entry = entry?;
            let file = entry.file_name().to_string_lossy().into_owned();
            let Some(name) = DumpName::parse(&file) else { continue };
            let shown = format!("{unit}{}", &file[name.unit.len()..]);
            files.push((name, (shown, entry.path())));
        }
        let series = Series::read(unit.into(), Origin::Run, files, |(shown, path)| match fs::read(path) {
            Ok(bytes) => Ok(Source::new(shown, String::from_utf8_lossy(&bytes)).into()),
            Err(why) => Err(BadInput(format!("error: {shown} could not be read: {why}\n"))),
        });
        // Code that compiles only when it is optimised just leaves those contents unknown.
        if series.first_text().is_some_and(|text| program.may_lack_contents(text))
            && let Ok(unoptimised) = self.describe(&arguments, KEEPING_VARIABLES, folder.path())
        {
            program.add_contents(&unoptimised);
        }
        Ok((series, program))
    }
}

pub fn capture(compiler: &Compiler, options: &Options) -> Result<Capture, String> {
    let (request, shown) = (request(&compiler.arguments)?, compiler.program.display());
    let mut capture = Capture { found: Default::default(), streams: Vec::new() };
    for source in &request.sources {
        let (series, gcc) = compiler.series(&request, source).map_err(|error| {
            format!("`{shown}` could not be made to dump its passes on {}: {error}", source.0.display())
        })?;
        let (found, steps) = series.steps(Options { gcc, ..options.clone() });
        capture.found.append(found);
        capture.streams.push(steps);
    }
    Ok(capture)
}
