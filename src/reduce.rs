//! Cuts the text of a refuted pair down, for as long as what is left is still refuted.
//!
//! A cut in one side alone could make a new fault, and end in `ret 0` against `ret 1`. So it is kept only if `before`
//! gains behaviours or `after` loses them: every counterexample to the result is then one to the pair that was cut.
//! What both sides have alike is cut from both at once.

use crate::graph::{Graph, Op};
use crate::kernel::are_identical;
use crate::read::llvm_text::{self, Edit};
use std::ops::Range;

/// The files of a pair.
pub type Texts = Vec<String>;

/// How a dialect's texts can be made smaller.
#[derive(Clone, Copy)]
pub enum Cutter {
    /// For one module with `@src` and `@tgt`.
    Llvm,
    /// By lines and names.
    Lines,
}

/// Reads and checks for the reducer, which does neither itself.
pub trait Judge {
    /// The pair that the texts hold, if they are valid.
    fn read(&self, texts: &Texts) -> Option<[Graph; 2]>;

    /// Whether the pair is refuted in the way that the first one was.
    fn fails(&self, graphs: &[Graph; 2]) -> Result<bool, String>;

    /// Whether it is proved, at least within a bound.
    fn holds(&self, graphs: &[Graph; 2]) -> Result<bool, String>;
}

/// An edit to each file.
type Cut = Vec<Edit>;

/// No single cut of the result keeps its fault.
pub fn reduce(mut texts: Texts, cutter: Cutter, judge: &impl Judge) -> Result<Texts, String> {
    let size = |texts: &Texts| (texts.iter().map(|text| text.lines().count()).sum::<usize>(), texts.concat().len());
    let Some(mut graphs) = judge.read(&texts) else { return Ok(texts) };
    let mut tried = rustc_hash::FxHashSet::default();
    loop {
        let (start, mut cuts, mut next) = (size(&texts), cutter.cuts(&texts, &graphs), 0);
        while let Some(cut) = cuts.get(next) {
            let smaller: Texts =
                texts.iter().zip(cut).map(|(text, edit)| cutter.tidy(llvm_text::apply(text, edit))).collect();
            if size(&smaller) < size(&texts)
                && tried.insert(blake3::hash(smaller.join("\0").as_bytes()))
                && let Some(new) = judge.read(&smaller)
                && makes_no_fault(&graphs, &new, judge)?
                && judge.fails(&new)?
            {
                (texts, graphs) = (smaller, new);
                cuts = cutter.cuts(&texts, &graphs);
            } else {
                next += 1;
            }
        }
        if size(&texts) == start {
            return Ok(texts);
        }
    }
}

fn makes_no_fault(old: &[Graph; 2], new: &[Graph; 2], judge: &impl Judge) -> Result<bool, String> {
    let interface = |graph: &Graph| {
        let inputs = graph.inputs.iter().map(|&input| (graph.nodes[input].name.clone(), graph.nodes[input].ty.clone()));
        (inputs.collect::<Vec<_>>(), graph.result.clone())
    };
    let steps = [[new[0].clone(), old[0].clone()], [old[1].clone(), new[1].clone()]];
    let is_comparable = |[a, b]: &[Graph; 2]| interface(a) == interface(b);
    let is_changed = |step: &&[Graph; 2]| {
        !statements(&step[0]).eq(statements(&step[1])) || is_comparable(step) && !are_identical(step)
    };
    let changed: Vec<_> = steps.iter().filter(is_changed).collect();
    match changed[..] {
        [only] => Ok(is_comparable(only) && judge.holds(only)?),
        _ => Ok(true),
    }
}

impl Cutter {
    fn tidy(self, text: String) -> String {
        if matches!(self, Self::Llvm) { llvm_text::tidy(&text) } else { text }
    }

    fn cuts(self, texts: &Texts, graphs: &[Graph; 2]) -> Vec<Cut> {
        if matches!(self, Self::Llvm) {
            return llvm_text::cuts(&texts[0]).into_iter().map(|edit| vec![edit]).collect();
        }
        let in_file = |file: usize, edit: Edit| {
            let mut cut = vec![Edit::new(); texts.len()];
            cut[file] = edit;
            cut
        };
        let mut cuts = Vec::new();
        for (file, text) in texts.iter().enumerate() {
            let sides = graphs.iter().enumerate().filter(|&(side, _)| side.min(texts.len() - 1) == file);
            let runs = runs_of_lines(text, sides.map(|(_, graph)| extent(graph)).collect());
            cuts.extend(runs.map(|range| in_file(file, vec![(range, String::new())])));
        }
        let bypasses = graphs.each_ref().map(bypasses);
        for (name, old) in &bypasses[0] {
            for (_, new) in bypasses[1].iter().filter(|(other, _)| other == name) {
                let mut cut = in_file(0, old.clone());
                cut[texts.len() - 1].extend(new.clone());
                cuts.push(cut);
            }
        }
        for (side, own) in bypasses.into_iter().enumerate() {
            cuts.extend(own.into_iter().map(|(_, edit)| in_file(side.min(texts.len() - 1), edit)));
        }
        cuts
    }
}

fn ranges(graph: &Graph) -> impl Iterator<Item = Range<usize>> {
    let nodes = graph.blocks.iter().flat_map(|block| &block.nodes).map(|&node| graph.nodes[node].span);
    nodes
        .chain(graph.blocks.iter().map(|block| block.exit_span))
        .map(|span| span.range())
        .filter(|range| !range.is_empty())
}

fn statements(graph: &Graph) -> impl Iterator<Item = &str> {
    ranges(graph).map(|range| &graph.source.text()[range])
}

/// Where the statements of a graph stand.
fn extent(graph: &Graph) -> Range<usize> {
    ranges(graph).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default()
}

/// Of what lies outside the graphs: each paragraph, and halves, quarters and so on. Then each single line.
fn runs_of_lines(text: &str, graphs: Vec<Range<usize>>) -> impl Iterator<Item = Range<usize>> {
    let ends = text.split_inclusive('\n').scan(0, |end, line| Some(*end + line.len()).inspect(|next| *end = *next));
    let bounds: Vec<_> = [0].into_iter().chain(ends).collect();
    let count = bounds.len() - 1;
    let lengths =
        std::iter::successors(Some(count.next_power_of_two()), |length| Some(length / 2).filter(|&it| it > 0));
    let runs = lengths.flat_map(|length| (0..count).step_by(length).map(move |first| (first, length)));
    let runs = runs.map(|(first, length)| (bounds[first]..bounds[(first + length).min(count)], length));
    let starts_paragraph =
        |&at: &usize| at == text.len() || text[at..].starts_with(|c: char| !c.is_whitespace() && !"{}".contains(c));
    let starts: Vec<_> = bounds.iter().copied().filter(starts_paragraph).collect();
    let runs = starts.windows(2).map(|pair| (pair[0]..pair[1], count)).chain(runs);
    let is_outside = |run: &Range<usize>| graphs.iter().all(|graph| run.end <= graph.start || graph.end <= run.start);
    runs.filter(|(run, length)| *length == 1 || is_outside(run)).map(|(run, _)| run).collect::<Vec<_>>().into_iter()
}

/// Each way to drop a statement and use one of its words, or zero, for its value. Each has a name.
fn bypasses(graph: &Graph) -> Vec<(String, Edit)> {
    let (text, whole) = (graph.source.text(), extent(graph));
    let pattern = regex_lite::Regex::new(r"[\w.%$]+(\(D\))?").expect("the pattern is valid");
    let mut cuts = Vec::new();
    for node in graph.blocks.iter().flat_map(|block| &block.nodes).map(|&node| &graph.nodes[node]).rev() {
        let Some(name) = node.name.as_deref().filter(|_| !node.span.range().is_empty()) else { continue };
        let start = text[..node.span.range().start].rfind('\n').map_or(0, |at| at + 1);
        let line = start..text[start..].find('\n').map_or(text.len(), |at| start + at + 1);
        let words = pattern.find_iter(&text[whole.clone()]).filter(|word| word.as_str() == name);
        let uses: Vec<_> = words
            .map(|word| whole.start + word.start()..whole.start + word.end())
            .filter(|at| !line.contains(&at.start))
            .collect();
        let is_value = |word: &&str| {
            *word != name
                && graph.nodes.iter().any(|other| {
                    let is_named =
                        |own: &str| own == *word || matches!(other.op, Op::Input(_)) && word.starts_with(own);
                    other.ty == node.ty && other.name.as_deref().is_some_and(is_named)
                })
        };
        for with in pattern.find_iter(&text[line.clone()]).map(|word| word.as_str()).filter(is_value).chain(["0"]) {
            let edit = uses.iter().map(|at| (at.clone(), with.to_string())).chain([(line.clone(), String::new())]);
            cuts.push((format!("{} {with}", text[line.clone()].trim()), edit.collect()));
        }
    }
    cuts
}
