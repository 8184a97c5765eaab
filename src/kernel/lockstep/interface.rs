//! What the two functions must agree on outside their bodies.

use crate::graph::{Effect, FnAttr, Global, GlobalId, Graph, NodeId, Op, Use};
use rustc_hash::FxHashMap;

/// How far the contents of constants are followed, to guess which new one stands for an old one.
const MAX_DEPTH: u32 = 2;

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
            globals: after.globals.iter().collect(),
            positions: [Vec::new(), (0..after.globals.len()).collect()],
            owners: vec![1; after.globals.len()],
            frees: graphs.iter().flat_map(Graph::effects).any(|(_, it)| matches!(it, Effect::Free | Effect::Realloc)),
            is_write_only: reads_less(FnAttr::NoArgRead, FnAttr::NoArgWrite)
                || reads_less(FnAttr::NoOtherRead, FnAttr::NoOtherWrite)
                || uses.iter().any(|it| it.contains(Use::Read)),
        };
        let by_name: FxHashMap<_, _> = after.globals.iter().enumerate().map(|(at, it)| (&it.name, at)).collect();
        for old in &before.globals {
            let is_like = |new: &Global| may_become(old, new) && is_same_global(graphs, [old, new], 0);
            let at = match by_name.get(&old.name) {
                Some(&at) => Some(is_same_global(graphs, [old, &after.globals[at]], 0).then_some(at)?),
                None => {
                    let is_new = |new: &Global| before.globals.iter().all(|it| it.name != new.name);
                    let is_free = |&(at, new): &(usize, &Global)| is_new(new) && !interface.positions[0].contains(&at);
                    let alike = after.globals.iter().enumerate().filter(|(_, new)| is_like(new));
                    alike.clone().find(is_free).or(alike.clone().next()).map(|(at, _)| at)
                }
            };
            interface.positions[0].push(at.unwrap_or(interface.globals.len()));
            interface.globals.extend(at.is_none().then_some(old));
            interface.owners.extend(at.is_none().then_some(0));
        }
        interface.contents_agree(graphs).then_some(interface)
    }

    /// Whether the globals that two constants point to are the same, now that it is known which stands for which.
    fn contents_agree(&self, graphs: &[Graph; 2]) -> bool {
        let is_same = |old: GlobalId, new: GlobalId| self.positions[0][old.index()] == self.positions[1][new.index()];
        let mut shared = graphs[0].globals.iter().zip(&self.positions[0]).filter(|&(_, &at)| self.owners[at] == 1);
        shared.all(|(old, &at)| {
            let mut parts = old.contents.iter().flatten().zip(self.globals[at].contents.iter().flatten());
            parts.all(|(old, new)| is_same_constant(graphs, [old.1, new.1], &is_same))
        })
    }
}

/// Nothing can tell a private `unnamed_addr` constant from another with the same contents.
fn may_become(old: &Global, new: &Global) -> bool {
    old.is_private && old.may_merge && old.is_constant && old.contents.is_some() && new.is_final
}

/// Of the globals that their contents point to, it only asks that they look alike.
fn is_same_global(graphs: &[Graph; 2], [old, new]: [&Global; 2], depth: u32) -> bool {
    let outline = |it: &Global| (it.size, it.is_constant, it.is_final, it.contents.as_ref().map(Vec::len));
    let is_alike = |old: GlobalId, new: GlobalId| {
        let (old, new) = (&graphs[0].globals[old], &graphs[1].globals[new]);
        old.name == new.name
            || may_become(old, new) && (depth == MAX_DEPTH || is_same_global(graphs, [old, new], depth + 1))
    };
    let mut parts = old.contents.iter().flatten().zip(new.contents.iter().flatten());
    outline(old) == outline(new)
        && (old.alignment == new.alignment || old.alignment < new.alignment && new.is_final)
        && parts.all(|(old, new)| old.0 == new.0 && is_same_constant(graphs, [old.1, new.1], &is_alike))
}

fn is_same_constant(
    graphs: &[Graph; 2],
    [old, new]: [NodeId; 2],
    is_same: &impl Fn(GlobalId, GlobalId) -> bool,
) -> bool {
    let (old, new) = (&graphs[0].nodes[old], &graphs[1].nodes[new]);
    let is_same_op = match (&old.op, &new.op) {
        (&Op::Global(old), &Op::Global(new)) => is_same(old, new),
        (old, new) => old == new,
    };
    let mut operands = old.operands.iter().zip(&new.operands);
    is_same_op
        && (&old.ty, old.operands.len()) == (&new.ty, new.operands.len())
        && operands.all(|(&old, &new)| crate::encode::deeper(|| is_same_constant(graphs, [old, new], is_same)))
}
