//! Cuts the text of a refuted pair down, for as long as what is left is still refuted.
//!
//! It starts no check itself: the caller says which texts still fail.

use crate::graph::{Graph, Op};
use crate::read::llvm_text::{self, Edit};
use std::ops::Range;

/// The files of a pair.
pub type Texts = Vec<String>;

/// How a dialect's texts can be made smaller.
pub enum Cutter<'a> {
    /// For one module with `@src` and `@tgt`.
    Llvm,
    /// By lines and names. The function reads the pair that some texts hold.
    Lines(&'a dyn Fn(&Texts) -> Option<[Graph; 2]>),
}

/// An edit to each file.
type Cut = Vec<Edit>;

/// No single cut of the result still fails.
pub fn reduce<E>(
    mut texts: Texts,
    cutter: &Cutter,
    mut fails: impl FnMut(&Texts) -> Result<bool, E>,
) -> Result<Texts, E> {
    let size = |texts: &Texts| (texts.iter().map(|text| text.lines().count()).sum::<usize>(), texts.concat().len());
    let mut tried = rustc_hash::FxHashSet::default();
    loop {
        let (start, mut cuts, mut next) = (size(&texts), cutter.cuts(&texts), 0);
        while let Some(cut) = cuts.get(next) {
            let smaller: Texts =
                texts.iter().zip(cut).map(|(text, edit)| cutter.tidy(llvm_text::apply(text, edit))).collect();
            if size(&smaller) < size(&texts)
                && tried.insert(blake3::hash(smaller.join("\0").as_bytes()))
                && fails(&smaller)?
            {
                texts = smaller;
                cuts = cutter.cuts(&texts);
            } else {
                next += 1;
            }
        }
        if size(&texts) == start {
            return Ok(texts);
        }
    }
}

impl Cutter<'_> {
    fn tidy(&self, text: String) -> String {
        if matches!(self, Self::Llvm) { llvm_text::tidy(&text) } else { text }
    }

    fn cuts(&self, texts: &Texts) -> Vec<Cut> {
        let Self::Lines(read) = self else {
            return llvm_text::cuts(&texts[0]).into_iter().map(|edit| vec![edit]).collect();
        };
        let in_file = |file: usize, edit: Edit| {
            let mut cut = vec![Edit::new(); texts.len()];
            cut[file] = edit;
            cut
        };
        let mut cuts = Vec::new();
        let graphs = read(texts);
        for (file, text) in texts.iter().enumerate() {
            let sides = graphs.iter().flatten().enumerate().filter(|&(side, _)| side.min(texts.len() - 1) == file);
            cuts.extend(
                runs_of_lines(text, sides.map(|(_, graph)| extent(graph)).collect())
                    .map(|range| in_file(file, vec![(range, String::new())])),
            );
        }
        let Some(graphs) = graphs else { return cuts };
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

/// Where the statements of a graph stand.
fn extent(graph: &Graph) -> Range<usize> {
    let nodes = graph.blocks.iter().flat_map(|block| &block.nodes).map(|&node| graph.nodes[node].span);
    let ranges = nodes.chain(graph.blocks.iter().map(|block| block.exit_span)).map(|span| span.range());
    ranges.filter(|range| !range.is_empty()).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default()
}

/// Halves, then quarters and so on, of what lies outside the graphs; then each single line.
fn runs_of_lines(text: &str, graphs: Vec<Range<usize>>) -> impl Iterator<Item = Range<usize>> {
    let ends = text.split_inclusive('\n').scan(0, |end, line| Some(*end + line.len()).inspect(|next| *end = *next));
    let bounds: Vec<_> = [0].into_iter().chain(ends).collect();
    let count = bounds.len() - 1;
    let lengths =
        std::iter::successors(Some(count.next_power_of_two()), |length| Some(length / 2).filter(|&it| it > 0));
    let runs = lengths.flat_map(|length| (0..count).step_by(length).map(move |first| (first, length)));
    let runs = runs.map(|(first, length)| (bounds[first]..bounds[(first + length).min(count)], length));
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
            cuts.push((format!("{name} {with}"), edit.collect()));
        }
    }
    cuts
}
