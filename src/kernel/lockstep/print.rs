//! Puts values, claims and junctions into words, for `--emit-proof` and the log.

use super::Stuck;
use super::execute::Executor;
use super::facts::Fact;
use super::path::{Part, Path, Slot, SlotId};
use super::program::Position;
use super::reasoner::{Claim, Reasoner};
use super::values::{Head, Symbol, Value};
use super::walk::Walk;
use crate::encode::Side;
use crate::graph::{Effect, Op};
use std::fmt::Write;

const DEPTH: u32 = 4;

type Names<'n> = &'n dyn Fn(Value) -> Option<String>;

impl Reasoner<'_, '_> {
    fn spell(&self, names: Names, value: Value, depth: u32) -> String {
        let values = &self.values;
        let head = match (values.head(value), values.symbol(value)) {
            (_, Some(&Symbol::Global(at))) => return self.layout.interface.globals[at].name.clone(),
            (_, Some(Symbol::Argument(at))) => return format!("argument {at}"),
            (Head::Symbol(_), _) => return names(value).unwrap_or_else(|| format!("{value:?}")),
            _ if depth == 0 => return names(value).unwrap_or_else(|| "...".into()),
            (Head::Apply(operator), _) => match values.operators.op(operator) {
                Op::Constant(bits) => return bits.to_signed_string(),
                Op::Poison => return "poison".into(),
                Op::Undef => return "undef".into(),
                Op::Encoded(it) => [&it.name].into_iter().chain(&it.flags).cloned().collect::<Vec<_>>().join(" "),
                Op::Effect(Effect::Call(_)) => "call".into(),
                Op::Effect(Effect::Dereferenceable { .. }) => "dereferenceable".into(),
                Op::Effect(Effect::Copy { .. }) => "copy".into(),
                Op::Effect(Effect::Fill(_)) => "fill".into(),
                _ => "operation".into(),
            },
            (Head::Address { offset, .. }, _) => format!("address{offset:+}"),
            (Head::Complement, _) => "not".into(),
            (Head::Load(_), _) => "load".into(),
            (Head::Store(_), _) => "store".into(),
            (Head::Block(_), _) => "write".into(),
            (Head::Erase(_), _) => "erase".into(),
            (Head::Blank(_), _) => return "blank".into(),
            (Head::Constants, _) => return "constants".into(),
        };
        let operands: Vec<_> = values.operands(value).iter().map(|&it| self.spell(names, it, depth - 1)).collect();
        format!("{head}({})", operands.join(", "))
    }

    pub fn spell_value(&self, value: Value) -> String {
        self.spell(&|_| None, value, DEPTH)
    }

    pub fn spell_claim(&self, names: Names, claim: Claim) -> String {
        let spell = |value| self.spell(names, value, DEPTH);
        match claim {
            Claim::Refines(old, new) => format!("{} is refined by {}", spell(old), spell(new)),
            Claim::Memory(old, new, _) => format!("what is read of {} is refined by {}", spell(old), spell(new)),
            Claim::Absurd => "no execution comes here".into(),
            Claim::Fact(Fact::Defined(value)) => format!("{} is neither poison nor undef", spell(value)),
            Claim::Fact(Fact::Among(value, keys)) => {
                let keys = self.facts.keys(keys);
                let listed: Vec<_> = keys.listed.iter().map(|key| key.to_big().to_string()).collect();
                format!("{} is {}{}", spell(value), if keys.is_inverse { "not " } else { "" }, listed.join(" or "))
            }
            Claim::Fact(Fact::Allowed(it)) => {
                format!(
                    "{} bytes at {} allow a {:?} aligned to {}",
                    it.size,
                    spell(it.address),
                    it.manner,
                    it.alignment
                )
            }
            Claim::Fact(fact) => format!("{} is not UB", spell(fact.subject())),
        }
    }
}

impl Executor<'_, '_> {
    fn spell_position(&self, side: Side, Position { block, index }: Position) -> String {
        let graph = self.programs[side as usize].graph;
        let block = &graph.blocks[block];
        let span = block.nodes.get(index).map_or(block.exit_span, |&node| graph.nodes[node].span);
        format!("{side} {} (line {})", block.name, graph.source.line(span))
    }

    pub fn spell_positions(&self, positions: [Position; 2]) -> String {
        Side::BOTH.map(|side| self.spell_position(side, positions[side as usize])).join(" ~ ")
    }

    fn spell_slot(&self, slot: SlotId) -> Option<String> {
        let Slot::Own(side, part) = self.numbering.slot(slot) else { return None };
        match part {
            Part::SharedMemory => Some(format!("{side}.memory")),
            Part::Node(node) => {
                Some(format!("{side}.{}", self.programs[side as usize].graph.nodes[node].name.as_ref()?))
            }
            _ => None,
        }
    }

    /// The name of a slot that holds the value.
    fn name_on(&self, path: &Path, value: Value) -> Option<String> {
        let slots = path.differences(&Path::at_entry()).collect::<Vec<_>>().into_iter();
        slots.filter(|&slot| path.get(slot) == Some(value)).find_map(|slot| self.spell_slot(slot))
    }

    pub fn spell_on(&self, path: &Path, value: Value) -> String {
        self.name_on(path, value).unwrap_or_else(|| self.reasoner.spell(&|it| self.name_on(path, it), value, DEPTH))
    }

    pub fn spell_claim(&self, path: &Path, claim: Claim) -> String {
        self.reasoner.spell_claim(&|it| self.name_on(path, it), claim)
    }

    pub fn describe_failure(&self, path: &Path, stuck: Stuck) -> String {
        let what = match stuck {
            Stuck::Unshown(claim) => format!("it is not shown that {}", self.spell_claim(path, claim)),
            _ => stuck.to_string(),
        };
        format!("at {}, {what}", self.spell_positions(path.positions))
    }
}

impl Walk<'_, '_> {
    pub fn describe(&self) -> String {
        let (executor, mut text) = (&self.executor, "entry\n  given      the same arguments and memory\n".to_string());
        for (&junction, passed) in &self.junctions {
            let Some((state, head)) = passed.as_ref().and_then(|it| Some((&it.state, it.head.as_ref()?))) else {
                continue;
            };
            let pairs = head
                .pairs
                .iter()
                .filter_map(|pair| Some((executor.spell_slot(pair.old)?, executor.spell_slot(pair.new)?)));
            let pairs = pairs.map(|(old, new)| format!("varying    {old} = {new}"));
            let invariants = executor
                .reasoner
                .invariants(head.join)
                .map(|it| format!("invariant  {}", executor.spell_claim(state, it)));
            let _ = writeln!(text, "\ncut {}", executor.spell_positions(junction));
            text.extend(pairs.chain(invariants).map(|line| format!("  {line}\n")));
        }
        text
    }
}
