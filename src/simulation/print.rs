//! A simulation as text, in the names that the two functions use. `docs/induction.md` explains one.

use super::{Class, CutPoint, Equality, Simulation};
use crate::encode::{Cell, Cut, Part, Side, Slot};
use crate::graph::{BlockId, Graph, NodeId, Scalar};
use crate::term::{Op, TermId, Terms};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::fmt;

/// Terms share their parts, so one that is printed whole can be exponentially long.
const MAX_DEPTH: usize = 8;

/// What it takes to print a simulation.
pub struct Legend<'a> {
    pub graphs: &'a [Graph; 2],
    pub terms: &'a Terms,
    pub names: FxHashMap<TermId, String>,
    /// For each cut, the groups of slots that keep one term.
    pub unchanged: BTreeMap<BlockId, Vec<Vec<Slot>>>,
}

impl Simulation {
    pub fn display(&self, legend: &Legend) -> impl fmt::Display {
        fmt::from_fn(move |f| self.points.iter().try_for_each(|point| legend.write_point(f, self, point)))
    }
}

impl Legend<'_> {
    fn write_point(&self, f: &mut fmt::Formatter, simulation: &Simulation, point: &CutPoint) -> fmt::Result {
        let CutPoint { cut, relation, equalities, edges, .. } = point;
        writeln!(f, "\n{}", self.cut(*cut))?;
        if *cut == Cut::ENTRY {
            writeln!(f, "  given      the same arguments and memory")?;
        } else {
            let holds_value = |class: &&Class| matches!(class.leader().part, Part::Value(..));
            for class in relation.classes.iter().filter(holds_value) {
                writeln!(f, "  varying    {}", self.class(class))?;
            }
            for slots in self.unchanged.get(&cut.blocks[1]).into_iter().flatten() {
                writeln!(f, "  unchanged  {}", self.slots(slots))?;
            }
            let memory = if relation.memory.keeps_contents { "unchanged" } else { "the same on both sides" };
            let loose = relation.memory.loose.iter().map(|&cell| format!(", except {}", self.cell(cell)));
            writeln!(f, "  memory     {memory}{}", loose.collect::<String>())?;
        }
        for &condition in &relation.invariants.conditions {
            writeln!(f, "  invariant  {}", self.term(condition, MAX_DEPTH))?;
        }
        for Equality { before, after, is_negated, .. } in equalities {
            let [old, new] = [(Side::Before, before), (Side::After, after)].map(|(side, it)| self.node(side, it.node));
            writeln!(f, "  computes   {old} = {}{new}", if *is_negated { "not " } else { "" })?;
        }
        for edge in edges {
            writeln!(f, "  goes to    {}; steps {}:1", self.cut(simulation.cuts[&edge.to]), edge.steps)?;
        }
        Ok(())
    }

    /// A long block may have been split, so the line tells where in it the cut is.
    fn cut(&self, cut: Cut) -> String {
        let place = |side: Side| {
            let graph = &self.graphs[side as usize];
            let block = &graph.blocks[cut.blocks[side as usize]];
            let start = block.nodes.first().map_or(block.exit_span, |&node| graph.nodes[node].span);
            format!("{side} {} (line {})", block.name, graph.source.line(start))
        };
        if cut == Cut::ENTRY { "entry".into() } else { format!("cut {} ~ {}", place(Side::Before), place(Side::After)) }
    }

    fn class(&self, class: &Class) -> String {
        let Slot { side, part: Part::Value(node, lane) } = class.leader() else { return self.slots(&class.slots) };
        let is_number = matches!(self.graphs[side as usize].nodes[node].ty.lanes()[lane], Scalar::Int(_));
        let digit =
            |at| if class.known.open().bit(at) { '?' } else { char::from(b'0' + u8::from(class.known.min.bit(at))) };
        let bits = || format!(", bits {}", (0..class.known.min.width()).rev().map(digit).collect::<String>());
        let remarks = [
            (!class.may_be_poison).then(|| ", not poison".into()),
            (!class.may_be_undef).then(|| ", not undef".into()),
            (is_number && !class.known.open().is_ones()).then(bits),
        ];
        remarks.into_iter().flatten().fold(self.slots(&class.slots), |text, remark| text + &remark)
    }

    fn slots(&self, slots: &[Slot]) -> String {
        slots.iter().filter_map(|&slot| self.slot(slot)).collect::<Vec<_>>().join(" = ")
    }

    /// None for a part of the state that no name in the function stands for.
    pub fn slot(&self, Slot { side, part }: Slot) -> Option<String> {
        let Part::Value(node, lane) = part else { return None };
        let has_lanes = self.graphs[side as usize].nodes[node].ty.lane_count() > 1;
        Some(if has_lanes { format!("{}.lane{lane}", self.node(side, node)) } else { self.node(side, node) })
    }

    fn node(&self, side: Side, id: NodeId) -> String {
        let graph = &self.graphs[side as usize];
        match &graph.nodes[id].name {
            Some(name) => format!("{side}.{name}"),
            None => format!("{side}.(line {})", graph.source.line(graph.nodes[id].span)),
        }
    }

    pub fn cell(&self, Cell { object, offset, ty }: Cell) -> String {
        format!("[{} bits at {} + {}]", ty.width(), self.term(object, MAX_DEPTH), self.term(offset, MAX_DEPTH))
    }

    fn term(&self, term: TermId, depth: usize) -> String {
        if let Some(name) = self.names.get(&term) {
            return name.clone();
        }
        let (node, Some(depth)) = (self.terms.node(term), depth.checked_sub(1)) else { return "...".into() };
        if let Some((operator, operands)) = self.as_infix(term) {
            return operands.iter().map(|&it| self.operand(it, depth)).collect::<Vec<_>>().join(operator);
        }
        let args: Vec<_> = node.args.iter().map(|&it| self.operand(it, depth)).collect();
        let function = match &node.op {
            Op::Const(bits) => return bits.to_signed_string(),
            Op::Symbol(symbol) if args.is_empty() => return format!("<{}>", self.terms.symbol(*symbol).label),
            Op::Not => return format!("!{}", args[0]),
            Op::Extract { low } if node.width == 1 => return format!("{}[{low}]", args[0]),
            Op::Extract { low } => return format!("{}[{}:{low}]", args[0], low + node.width - 1),
            Op::Symbol(symbol) => format!("<{}>", self.terms.symbol(*symbol).label),
            Op::Float(op, _) => format!("{op:?}").to_lowercase(),
            op => format!("{op:?}").to_lowercase(),
        };
        format!("{function}({})", args.join(", "))
    }

    fn operand(&self, term: TermId, depth: usize) -> String {
        let text = self.term(term, depth);
        if self.as_infix(term).is_some() && !self.names.contains_key(&term) { format!("({text})") } else { text }
    }

    /// Terms have no "or" and no "differs", but people do.
    fn as_infix(&self, term: TermId) -> Option<(&'static str, Vec<TermId>)> {
        let (terms, negated) = (self.terms, self.terms.as_not(term).filter(|it| !self.names.contains_key(it)));
        let node = terms.node(negated.unwrap_or(term));
        let mut operands = node.args.to_vec();
        if node.op.commutes() {
            operands.sort_by_key(|&it| terms.as_const(it).is_some());
        }
        let operator = match (&node.op, negated.is_some()) {
            (Op::And, true) => return Some((" | ", operands.into_iter().map(|it| terms.not(it)).collect())),
            (Op::And, false) => " & ",
            (Op::Xor, false) => " ^ ",
            (Op::Add, false) => " + ",
            (Op::Mul, false) => " * ",
            (Op::Eq, false) => " == ",
            (Op::Eq, true) => " != ",
            (Op::Ult, false) => " <u ",
            (Op::Ult, true) => " >=u ",
            (Op::Slt, false) => " <s ",
            (Op::Slt, true) => " >=s ",
            _ => return None,
        };
        Some((operator, operands))
    }
}
