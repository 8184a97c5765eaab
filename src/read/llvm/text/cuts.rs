//! The ways to make a module with `@src` and `@tgt` a little smaller.

use super::{Edit, Joined, NAMES, Shape, apply, key, renamed};
use crate::read::llvm::lexer;
use crate::read::llvm::mentions::mentions;
use crate::read::llvm::parse;
use crate::read::llvm::syntax::{Block, Function, Instruction, Module, Type, Value, ValueKind};
use regex_lite::Regex;
use rustc_hash::FxHashSet;
use std::ops::Range;

/// What an instruction or a function is still valid without.
const OPTIONAL: &str = concat!(
    r", ![\w.]+ !\d+| ![\w.]+ !\d+| #\d+|\b(range|captures|nofpclass|memory|initializes|dereferenceable\w*)\([^()]*(\([^()]*\)[^()]*)*\) ?|",
    r" (nuw|nsw|exact|disjoint|nneg|samesign|inbounds|nusw|fast|nnan|ninf|nsz|arcp|contract|afn|reassoc|tail|noundef|",
    r"nonnull|noalias|nocapture|readonly|writeonly|readnone|zeroext|signext|returned|dso_local|local_unnamed_addr|",
    r"unnamed_addr|nounwind|willreturn|nofree|nosync|norecurse|mustprogress)\b",
);

struct Side<'m, 'a> {
    text: &'a str,
    module: &'m Module<'a>,
    function: &'m Function<'a>,
    whole: Range<usize>,
}

fn sides<'m, 'a>(text: &'a str, module: &'m Module<'a>) -> Option<[Side<'m, 'a>; 2]> {
    let [before, after] = NAMES.map(|name| {
        let function = module.function(&name[1..]).filter(|function| !function.blocks.is_empty())?;
        let whole = module
            .entities
            .iter()
            .map(|span| span.range())
            .find(|range| range.contains(&function.span.range().start))?;
        Some(Side { text, module, function, whole })
    });
    Some([before?, after?])
}

/// The larger cuts come first. Not all leave a valid module; the reader tells.
pub fn cuts(text: &str) -> Vec<Edit> {
    let Ok(module) = parse::module(text) else { return Vec::new() };
    let Some(sides) = sides(text, &module) else { return Vec::new() };
    let mut edits = Vec::new();
    let mut on_both_then_each = |cuts: [Vec<(String, Edit)>; 2]| {
        for (name, edit) in &cuts[0] {
            let twin = cuts[1].iter().find(|(other, _)| other == name);
            edits.extend(twin.map(|(_, other)| [&edit[..], other].concat()));
        }
        edits.extend(cuts.into_iter().flatten().map(|(_, edit)| edit));
    };
    on_both_then_each(sides.each_ref().map(Side::branches));
    on_both_then_each(sides.each_ref().map(Side::instructions));
    on_both_then_each(sides.each_ref().map(Side::words));
    for (name, ty) in sides[0]
        .results()
        .filter(|(_, ty)| !matches!(ty, Type::Pointer(_)))
        .filter(|(name, _)| sides[0].written(name) == sides[1].written(name))
    {
        edits.extend(
            Shape::of(&module, ty, 0)
                .map(|shape| sides.iter().flat_map(|side| side.as_parameter(name, &shape)).collect()),
        );
    }
    for index in 0..sides[0].function.parameters.len() {
        // A fixed condition lets branches go. Any other parameter that is used says more than a constant would.
        let ty = &sides[0].function.signature.parameters[index];
        let is_used =
            |side: &Side| side.function.parameters.get(index).is_none_or(|it| side.uses(&it.name).count() > 1);
        let values = constants(ty).iter().filter(|_| *ty == Type::Int(1) || !sides.iter().any(is_used));
        edits.extend(values.map(|value| sides.iter().flat_map(|side| side.without_parameter(index, value)).collect()));
    }
    let target =
        module.entities.iter().map(|span| span.range()).filter(|range| text[range.clone()].starts_with("target"));
    edits.extend(target.map(|range| vec![(range, String::new())]));
    edits
}

/// Names the numbered values, mends the blocks and phis after a cut, and drops what is no longer used.
pub fn tidy(text: &str) -> String {
    let mut text = text.to_string();
    loop {
        let edit = parse::module(&text).ok().and_then(|module| {
            let sides = sides(&text, &module)?;
            let steps =
                [Side::with_names, Side::without_dead_blocks, Side::without_lost_edges, Side::with_blocks_merged];
            steps.into_iter().map(|step| sides.iter().flat_map(step).collect::<Edit>()).find(|edit| !edit.is_empty())
        });
        match edit.map(|edit| apply(&text, &edit)).filter(|edited| *edited != text) {
            Some(edited) => text = edited,
            None => break,
        }
    }
    let Some(mut joined) = Joined::parse(&text) else { return text };
    for function in joined.entities.values_mut().filter(|entity| entity.starts_with("define") && !entity.contains('"'))
    {
        let lines = function.lines().map(|line| line.split(';').next().unwrap_or_default().trim_end());
        *function = lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
    }
    joined.prune();
    joined.text()
}

fn constants(ty: &Type) -> &'static [&'static str] {
    match ty {
        Type::Int(1) => &["false", "true"],
        Type::Int(_) => &["0", "1"],
        _ => &["zeroinitializer"],
    }
}

fn terminator<'m, 'a>(block: &'m Block<'a>) -> &'m Instruction<'a> {
    block.instructions.last().expect("a block ends in a terminator")
}

impl<'m, 'a> Side<'m, 'a> {
    fn all(&self) -> impl DoubleEndedIterator<Item = &'m Instruction<'a>> + use<'m, 'a> {
        self.function.blocks.iter().flat_map(|block| &block.instructions)
    }

    /// With the space before it, back to the end of the line before.
    fn line_of(&self, range: Range<usize>) -> (Range<usize>, String) {
        (self.text[..range.start].trim_end_matches([' ', '\t']).trim_end_matches('\n').len()..range.end, String::new())
    }

    fn uses(&self, name: &str) -> impl Iterator<Item = Range<usize>> {
        let (start, text, wanted) = (self.whole.start, &self.text[self.whole.clone()], format!("%{name}"));
        mentions(text)
            .filter(move |at| key(&text[at.clone()]) == wanted)
            .map(move |at| start + at.start..start + at.end)
    }

    /// Each value that is used, with its type.
    fn results(&self) -> impl Iterator<Item = (&'m str, &'m Type<'a>)> {
        self.all()
            .rev()
            .filter(|it| it.opcode != "alloca")
            .filter_map(|it| Some((it.name.as_deref()?, self.type_of(it.name.as_deref()?)?)))
    }

    fn written(&self, name: &str) -> Option<&'a str> {
        self.all().find(|it| it.name.as_deref() == Some(name)).map(|it| &self.text[it.span.range()])
    }

    fn type_of(&self, name: &str) -> Option<&'m Type<'a>> {
        self.all()
            .flat_map(|it| &it.operands)
            .find(|it| matches!(&it.kind, ValueKind::Local(own) if own == name))
            .map(|it| &it.ty)
    }

    /// A value without its type.
    fn spelled(&self, value: &Value) -> Option<&'a str> {
        let text = &self.text[value.span.range()];
        match value.kind {
            ValueKind::Local(_) | ValueKind::Global(_) => mentions(text).last().map(|at| &text[at]),
            ValueKind::Integer(_) | ValueKind::Float(_) | ValueKind::Zero | ValueKind::Undef | ValueKind::Poison => {
                text.split_whitespace().last()
            }
            _ => None,
        }
    }

    fn replacing(&self, instruction: &Instruction, with: &str) -> Edit {
        let own = instruction.span.range();
        let uses = self.uses(instruction.name.as_deref().unwrap_or_default()).filter(|at| !own.contains(&at.start));
        uses.map(|at| (at, with.into())).chain([self.line_of(own.clone())]).collect()
    }

    /// Each cut has a name, which is the same for the same cut on the other side.
    fn instructions(&self) -> Vec<(String, Edit)> {
        let mut cuts = Vec::new();
        for instruction in self
            .function
            .blocks
            .iter()
            .flat_map(|block| block.instructions.iter().filter(|&it| !std::ptr::eq(it, terminator(block))))
            .rev()
        {
            let written = &self.text[instruction.span.range()];
            let Some(ty) = instruction.name.as_deref().and_then(|name| self.type_of(name)) else {
                cuts.extend(
                    (instruction.opcode != "landingpad")
                        .then(|| (written.into(), vec![self.line_of(instruction.span.range())])),
                );
                continue;
            };
            let operands = instruction
                .operands
                .iter()
                .filter(|operand| operand.ty == *ty)
                .filter_map(|operand| self.spelled(operand));
            let parameters =
                self.function.parameters.iter().zip(&self.function.signature.parameters).filter(|(_, own)| *own == ty);
            let parameters =
                parameters.filter_map(|(parameter, _)| Some(&self.text[self.uses(&parameter.name).next()?]));
            if instruction.opcode == "alloca" {
                continue;
            }
            for with in operands.chain(parameters).chain(constants(ty).iter().copied()) {
                cuts.push((format!("{written} {with}"), self.replacing(instruction, with)));
            }
        }
        cuts
    }

    fn branches(&self) -> Vec<(String, Edit)> {
        let mut cuts = Vec::new();
        for block in self.function.blocks.iter().filter(|block| matches!(terminator(block).opcode, "br" | "switch")) {
            let exit = terminator(block);
            for (name, _) in exit.labels.iter().filter(|_| exit.labels.len() > 1) {
                let jump = self.uses(name).next().map(|at| format!("br label {}", &self.text[at]));
                cuts.extend(jump.map(|jump| {
                    (format!("{} {name}", &self.text[exit.span.range()]), vec![(exit.span.range(), jump)])
                }));
            }
        }
        cuts
    }

    fn words(&self) -> Vec<(String, Edit)> {
        let (pattern, start) = (Regex::new(OPTIONAL).expect("the pattern is valid"), self.whole.start);
        let text = &self.text[self.whole.clone()];
        let cut = |found: regex_lite::Match| {
            let line = text[..found.end()].rsplit('\n').next().unwrap_or_default().replace(NAMES[1], NAMES[0]);
            (line, vec![(start + found.start()..start + found.end(), String::new())])
        };
        pattern.find_iter(text).map(cut).collect()
    }

    fn as_parameter(&self, name: &str, shape: &Shape) -> Edit {
        let definition = self.all().find(|it| it.name.as_deref() == Some(name));
        let Some((definition, spelled)) = definition.zip(self.uses(name).next()) else { return Edit::new() };
        let (at, comma) = match self.function.parameters.last() {
            Some(last) => (last.span.range().end, ", "),
            None => (self.function.span.range().end + "(".len(), ""),
        };
        vec![(at..at, format!("{comma}{shape} {}", &self.text[spelled])), self.line_of(definition.span.range())]
    }

    fn without_parameter(&self, index: usize, value: &str) -> Edit {
        let spans: Vec<_> = self.function.parameters.iter().map(|parameter| parameter.span.range()).collect();
        let range = match (index.checked_sub(1).and_then(|at| spans.get(at)), spans.get(index), spans.get(index + 1)) {
            (_, None, _) => return Edit::new(),
            (Some(earlier), Some(own), _) => earlier.end..own.end,
            (None, Some(own), next) => own.start..next.map_or(own.end, |next| next.start),
        };
        let uses = self.uses(&self.function.parameters[index].name).filter(|at| !range.contains(&at.start));
        uses.map(|at| (at, value.into())).chain([(range.clone(), String::new())]).collect()
    }

    fn has_label(&self, block: &Block) -> bool {
        self.text[block.span.range()].ends_with(':')
    }

    /// Numbers must be consecutive, which a cut would break.
    fn with_names(&self) -> Edit {
        let text = &self.text[self.whole.clone()];
        let prefix = (1..)
            .map(|count| "v".repeat(count))
            .find(|prefix| !(0..10).any(|digit| text.contains(&format!("%{prefix}{digit}"))));
        let prefix = prefix.unwrap_or_default();
        let is_numbered = |name: &str| lexer::is_number(name) && !self.module.types.contains_key(name);
        let mut edit = Edit::new();
        let mut add = |at: usize, text: String| edit.push((at - self.whole.start..at - self.whole.start, text));
        for parameter in self.function.parameters.iter().filter(|it| is_numbered(&it.name)) {
            if !self.text[parameter.span.range()].ends_with(&format!("%{}", parameter.name)) {
                add(parameter.span.range().end, format!(" %{}", parameter.name));
            }
        }
        for block in self.function.blocks.iter().filter(|block| is_numbered(&block.name)) {
            let start = block.span.range().start;
            if self.has_label(block) {
                add(start, prefix.clone());
            } else if self.function.blocks.len() > 1 {
                add(self.text[..start].trim_end_matches([' ', '\t']).len(), format!("{prefix}{}:\n", block.name));
            }
        }
        for instruction in self.all().filter(|it| !self.text[it.span.range()].starts_with('%')) {
            instruction.name.iter().for_each(|name| add(instruction.span.range().start, format!("%{name} = ")));
        }
        let named = renamed(&apply(text, &edit), |name| {
            name.strip_prefix('%').filter(|it| is_numbered(it)).map(|it| format!("%{prefix}{it}"))
        });
        (named != text).then(|| (self.whole.clone(), named)).into_iter().collect()
    }

    fn without_dead_blocks(&self) -> Edit {
        let blocks = &self.function.blocks;
        let (mut reached, mut pending) = (FxHashSet::default(), vec![&blocks[0].name]);
        while let Some(name) = pending.pop() {
            if let Some(block) = blocks.iter().find(|block| block.name == *name).filter(|_| reached.insert(name)) {
                pending.extend(terminator(block).labels.iter().map(|(name, _)| name));
            }
        }
        let dead = blocks.iter().filter(|block| !reached.contains(&block.name));
        dead.map(|block| self.line_of(block.span.to(terminator(block).span).range())).collect()
    }

    /// The block that each edge into `block` comes from.
    fn edges_into(&self, block: &Block) -> Vec<&'m Block<'a>> {
        let edges =
            self.function.blocks.iter().flat_map(|from| terminator(from).labels.iter().map(move |(to, _)| (from, to)));
        edges.filter(|(_, to)| **to == block.name).map(|(from, _)| from).collect()
    }

    fn without_lost_edges(&self) -> Edit {
        let mut edit = Edit::new();
        for block in &self.function.blocks {
            for phi in block.instructions.iter().filter(|it| it.opcode == "phi") {
                let mut edges = self.edges_into(block);
                let entry = |(value, (_, label)): (&Value, &(_, crate::source::Span))| {
                    value.span.range().start..label.range().end
                };
                let entries: Vec<_> = phi.operands.iter().zip(&phi.labels).map(entry).collect();
                let mut is_kept =
                    |name| edges.iter().position(|from| from.name == name).map(|at| edges.remove(at)).is_some();
                let kept = entries.iter().zip(&phi.labels).filter(|(_, (name, _))| is_kept(name.clone()));
                let kept: Vec<_> = kept.map(|(range, _)| &self.text[range.clone()]).collect();
                if let Some((first, last)) = entries.first().zip(entries.last()).filter(|_| kept.len() < entries.len())
                {
                    edit.push((first.start..last.end, kept.join(" ], [ ")));
                }
            }
        }
        edit
    }

    /// Joins the first block that only the one before it jumps to.
    fn with_blocks_merged(&self) -> Edit {
        let can_merge = |pair: &&[Block]| {
            let exit = terminator(&pair[0]);
            exit.opcode == "br"
                && matches!(&exit.labels[..], [(to, _)] if *to == pair[1].name)
                && self.edges_into(&pair[1]).len() == 1
                && pair[1].instructions.iter().all(|it| it.opcode != "phi")
                && pair.iter().all(|block| self.has_label(block))
        };
        let Some([first, second]) = self.function.blocks.windows(2).find(can_merge) else { return Edit::new() };
        let gone = self.line_of(terminator(first).span.to(second.span).range());
        let label = format!("%{}", self.text[first.span.range()].trim_end_matches(':'));
        let uses = self.uses(&second.name).filter(|at| !gone.0.contains(&at.start)).map(|at| (at, label.clone()));
        uses.chain([gone.clone()]).collect()
    }
}
