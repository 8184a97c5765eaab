//! A simulation as text, in the names that the two functions use. `docs/induction.md` explains one.

use super::{Class, CutPoint, Equality, Simulation};
use crate::encode::{Cell, Cut, Part, Side, Slot};
use crate::graph::{BlockId, Graph, NodeId, Scalar};
use crate::term::{Op, TermId, Terms};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::fmt;

/// Terms share their parts, so one that is printed whole can be exponentially long.
const MAX_DEPTH: usize = 6;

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
        let (min, max) = (&class.known.min, &class.known.max);
        let remarks = [
            (!class.may_be_poison).then(|| ", not poison".into()),
            (!class.may_be_undef).then(|| ", not undef".into()),
            (is_number && !class.known.open().is_ones())
                .then(|| format!(", known ones {min:?}, zeros {:?}", max.not())),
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
        Some(if has_lanes { format!("{}[{lane}]", self.node(side, node)) } else { self.node(side, node) })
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
        let node = self.terms.node(term);
        let operand = |&arg: &TermId| match depth.checked_sub(1) {
            Some(depth) => self.operand(arg, depth),
            None => "...".into(),
        };
        let args: Vec<_> = node.args.iter().map(operand).collect();
        let call = |name: &str| format!("{name}({})", args.join(", "));
        match &node.op {
            Op::Const(bits)
                if node.width > 1
                    && let Some(number) = bits.to_i128() =>
            {
                number.to_string()
            }
            Op::Const(bits) => format!("{bits:?}"),
            Op::Symbol(symbol) if args.is_empty() => format!("<{}>", self.terms.symbol(*symbol).label),
            Op::Symbol(symbol) => call(&format!("<{}>", self.terms.symbol(*symbol).label)),
            Op::Not if let Some(both) = self.terms.args_of(node.args[0], &Op::And).filter(|_| node.width == 1) => {
                let negated = both.iter().map(|&it| self.operand(self.terms.not(it), depth.saturating_sub(1)));
                if depth == 0 { "...".into() } else { negated.collect::<Vec<_>>().join(" | ") }
            }
            Op::Not => format!("!{}", args[0]),
            Op::Extract { low } => format!("{}[{}:{low}]", args[0], low + node.width - 1),
            Op::Ite => format!("{} ? {} : {}", args[0], args[1], args[2]),
            Op::Float(op, _) => call(&format!("{op:?}")),
            Op::Wire => args.concat(),
            Op::And => args.join(" & "),
            Op::Xor => args.join(" ^ "),
            Op::Add => args.join(" + "),
            Op::Mul => args.join(" * "),
            Op::Eq => args.join(" == "),
            Op::Ult => args.join(" <u "),
            Op::Slt => args.join(" <s "),
            Op::Concat => call("concat"),
            Op::UDiv => call("udiv"),
            Op::URem => call("urem"),
            Op::SDiv => call("sdiv"),
            Op::SRem => call("srem"),
            Op::Shl => call("shl"),
            Op::LShr => call("lshr"),
            Op::AShr => call("ashr"),
        }
    }

    fn operand(&self, term: TermId, depth: usize) -> String {
        let node = self.terms.node(term);
        let is_infix = match node.op {
            Op::Not => self.terms.args_of(node.args[0], &Op::And).is_some() && node.width == 1,
            ref op => matches!(op, Op::And | Op::Xor | Op::Add | Op::Mul | Op::Eq | Op::Ult | Op::Slt | Op::Ite),
        };
        let text = self.term(term, depth);
        if is_infix && !self.names.contains_key(&term) { format!("({text})") } else { text }
    }
}
