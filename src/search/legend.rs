//! Finds names for the terms that a printed simulation mentions.

use super::explore::Exploration;
use crate::encode::{Lane, Part, Side, Slot};
use crate::kernel::ClassVariables;
use crate::simulation::Legend;
use crate::term::TermId;
use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

pub fn of<'e>(Exploration { product, graphs, .. }: &'e Exploration) -> Legend<'e> {
    let (encoder, terms) = (product.encoder, product.terms);
    let mut legend = Legend { graphs, terms, names: FxHashMap::default(), unchanged: BTreeMap::new() };
    let name = |legend: &mut Legend, term: TermId, name: String| {
        if terms.as_const(term).is_none() {
            legend.names.entry(encoder.unknowns().without_freedoms(term)).or_insert(name);
        }
    };
    let name_lane = |legend: &mut Legend, lane: Lane, text: String| {
        name(legend, lane.poison, format!("poison({text})"));
        name(legend, lane.bits, text);
    };
    for id in product.ids() {
        let (point, region) = (product.point(id), product.region(id));
        let arguments = graphs[1].inputs.iter().flat_map(|&node| {
            (0..graphs[1].nodes[node].ty.lane_count())
                .map(move |at| Slot { side: Side::After, part: Part::Value(node, at) })
        });
        for (slot, lane) in arguments.zip(region.inputs()) {
            legend.slot(slot).into_iter().for_each(|text| name_lane(&mut legend, lane, text));
        }
        let Some(&first) = product.incoming(point.cut).first() else { continue };
        for class in &point.relation.classes {
            let (Some(text), variables) = (legend.slot(class.leader()), ClassVariables::of(encoder, point.cut, class))
            else {
                continue;
            };
            if let Some(provenance) = variables.provenance {
                name(&mut legend, provenance, format!("provenance({text})"));
                name(&mut legend, variables.number, format!("offset({text})"));
            }
            name_lane(&mut legend, variables.value(terms, class), text.clone());
            name(&mut legend, variables.number, text);
        }
        for &(side, cell, lane) in &point.relation.invariants.cells {
            let text = format!("{side}.{}", legend.cell(cell));
            name_lane(&mut legend, lane, text);
        }
        let (first, mut kept) = (product.arrival(first), IndexMap::<_, Vec<_>>::new());
        let is_kept = |slot: &Slot| point.relation.classes.iter().all(|class| !class.slots.contains(slot));
        for slot in first.slots().filter(is_kept) {
            let (Some(text), lane) = (legend.slot(slot), first.get(terms, slot)) else { continue };
            kept.entry(encoder.unknowns().without_freedoms(lane.bits)).or_default().push(slot);
            name_lane(&mut legend, lane, text);
        }
        legend.unchanged.insert(point.cut.blocks[1], kept.into_values().collect());
    }
    legend
}
