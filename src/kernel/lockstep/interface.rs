//! What the two functions must agree on outside their bodies.

use crate::graph::{Effect, FnAttr, Global, Graph, NodeId, Op, Use};
use rustc_hash::FxHashMap;

pub struct Interface<'g> {
    /// Those of both sides. Where both have one, it is that of `after`, whose module gets linked.
    pub globals: Vec<&'g Global>,
    /// By side, the position of each of its own among those.
    pub positions: [Vec<usize>; 2],
    /// For each, the side whose graph has the nodes of its contents.
    pub owners: Vec<usize>,
    /// Either side may itself end the life of an object that it has not made.
    pub frees: bool,
    /// `after` promises not to read something that it may write.
    pub is_write_only: bool,
}

impl<'g> Interface<'g> {
    pub fn of(graphs @ [before, after]: &'g [Graph; 2]) -> Option<Self> {
        let types = |graph: &'g Graph| graph.inputs.iter().map(|&input| &graph.nodes[input].ty);
        let pointee = |graph: &Graph, at: usize| graph.pointees.get(at).copied().unwrap_or_default();
        let claims_no_more = |at| {
            let (old, new) = (pointee(before, at), pointee(after, at));
            old.byval == new.byval && old.noalias >= new.noalias && old.stays_alive >= new.stays_alive
        };
        let is_alike = before.target == after.target && before.result == after.result;
        (is_alike && types(before).eq(types(after)) && (0..before.inputs.len()).all(claims_no_more)).then_some(())?;
        let (promised, uses) = (after.attributes.function, &after.attributes.forbidden_uses);
        let reads_less = |read, write| promised.contains(read) && !promised.contains(write);
        let mut interface = Self {
            globals: before.globals.iter().collect(),
            positions: [(0..before.globals.len()).collect(), Vec::new()],
            owners: vec![0; before.globals.len()],
            frees: graphs.iter().flat_map(Graph::effects).any(|(_, it)| matches!(it, Effect::Free | Effect::Realloc)),
            is_write_only: reads_less(FnAttr::NoArgRead, FnAttr::NoArgWrite)
                || reads_less(FnAttr::NoOtherRead, FnAttr::NoOtherWrite)
                || uses.iter().any(|it| it.contains(Use::Read)),
        };
        let by_name: FxHashMap<_, _> = before.globals.iter().enumerate().map(|(at, it)| (&it.name, at)).collect();
        for global in &after.globals {
            let at = by_name.get(&global.name).copied().unwrap_or(interface.globals.len());
            match interface.globals.get_mut(at) {
                Some(old) if is_same_global(graphs, [old, global]) => (*old, interface.owners[at]) = (global, 1),
                Some(_) => return None,
                None => {
                    interface.globals.push(global);
                    interface.owners.push(1);
                }
            }
            interface.positions[1].push(at);
        }
        Some(interface)
    }
}

fn is_same_global(graphs: &[Graph; 2], [old, new]: [&Global; 2]) -> bool {
    let outline = |it: &Global| (it.size, it.is_constant, it.is_final, it.contents.as_ref().map(Vec::len));
    let mut parts = old.contents.iter().flatten().zip(new.contents.iter().flatten());
    outline(old) == outline(new)
        && (old.alignment == new.alignment || old.alignment < new.alignment && new.is_final)
        && parts.all(|(old, new)| old.0 == new.0 && is_same_constant(graphs, [old.1, new.1]))
}

fn is_same_constant(graphs: &[Graph; 2], [old, new]: [NodeId; 2]) -> bool {
    let (old, new) = (&graphs[0].nodes[old], &graphs[1].nodes[new]);
    let is_same_op = match (&old.op, &new.op) {
        (&Op::Global(old), &Op::Global(new)) => graphs[0].globals[old].name == graphs[1].globals[new].name,
        (old, new) => old == new,
    };
    let mut operands = old.operands.iter().zip(&new.operands);
    is_same_op
        && (&old.ty, old.operands.len()) == (&new.ty, new.operands.len())
        && operands.all(|(&old, &new)| crate::encode::deeper(|| is_same_constant(graphs, [old, new])))
}
