//! Runs a pair on values that the user gives.

use super::history::History;
use super::values::Viewer;
use super::{Execution, Named, describe};
use crate::bits::Bits;
use crate::encode::{InputName, Obstacle, Problem, Scenario, Side, Unknowns};
use crate::float_format::FloatFormat;
use crate::graph::{Graph, Input, OBJECT_BITS, Op, Scalar};
use crate::term::{Model, SymbolId, TermId, Terms, Usual};
use indexmap::IndexSet;
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single};
use rustc_apfloat::{Float, Round};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// The objects that the user names are numbered from here, above any global.
const FIRST_OBJECT: u16 = 0x4000;
const MAX_TRIPS: u32 = 20_000;

#[derive(Serialize, Deserialize)]
pub struct Evaluation {
    pub inputs: Vec<Named>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<Execution>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<Execution>,
    /// Where the execution shown may not be the real one.
    pub caveats: Vec<String>,
}

#[derive(Default)]
struct Given {
    /// By the symbol's label.
    variables: FxHashMap<InputName, Bits>,
    /// By the arguments of the function for memory.
    bytes: FxHashMap<Vec<u64>, u8>,
    objects: IndexSet<String>,
}

/// `inputs` are `NAME=VALUE`, and `memory` is `ADDRESS=BYTES`. All else is zero, and so is every free choice.
pub fn evaluate(graphs: &[Graph; 2], inputs: &[String], memory: &[String]) -> Result<Evaluation, String> {
    let terms = Terms::default();
    let unknowns = Unknowns::new(&terms);
    let mut given = Given::default();
    given.take_inputs(&graphs[0], inputs)?;
    memory.iter().try_for_each(|text| given.take_memory(&graphs[0], text))?;
    let model = Model::default();
    let values = |id: SymbolId, args: &[TermId]| {
        let (symbol, name) = (terms.symbol(id), unknowns.input_name(id));
        let row: Option<Vec<_>> = args.iter().map(|&arg| terms.as_const(arg)?.to_u64()).collect();
        match (name.as_ref().and_then(|name| given.variables.get(name)), row) {
            (Some(bits), _) => terms.constant(bits.resize(symbol.width)),
            (_, Some(row)) if matches!(name, Some(InputName::Byte | InputName::FlatByte(0))) => {
                terms.number(8, given.bytes.get(&row).copied().unwrap_or(0))
            }
            (_, Some(row)) if symbol.usual == Usual::Address => {
                terms.number(symbol.width, (row.iter().sum::<u64>() + 1) << 16)
            }
            _ => model.lookup(&terms, id, args),
        }
    };
    let scenario = Scenario {
        unknowns: &unknowns,
        poison_inputs: true,
        undef_inputs: true,
        undef_bits: false,
        unroll: [2; 2],
        forced_trips: MAX_TRIPS,
        forced_work: usize::MAX,
        looks_closer: false,
        fixed: Some(&values),
        guide: None,
        traces: true,
    };
    let problem = Problem::new(scenario, graphs).map_err(|obstacle| match obstacle {
        Obstacle::TooLarge => "the execution is too long".into(),
        Obstacle::Unsupported(what) => format!("this is not supported: {what}"),
    })?;
    let viewer = Viewer { terms: &terms, model: &model, problem: &problem };
    let sides = Side::BOTH.map(|side| History::of(viewer, &graphs[side as usize], side));
    let doubts = problem.runs.iter().flat_map(|run| &run.doubts).filter(|(condition, _)| viewer.holds(*condition));
    let mut caveats: IndexSet<_> = doubts.map(|(_, reason)| reason.to_string()).collect();
    let is_cut_off = problem.runs.iter().any(|run| viewer.holds(run.overruns(&terms)));
    caveats.extend(is_cut_off.then(|| format!("loops were followed for only {MAX_TRIPS} trips")));
    let [mut before, mut after] = sides.each_ref().map(describe::execution);
    let mut inputs = describe::inputs(&sides[0]);
    let texts =
        [&mut inputs, &mut before.values, &mut after.values].into_iter().flatten().map(|named| &mut named.value);
    for text in texts.chain(&mut before.result).chain(&mut after.result) {
        for (number, name) in (FIRST_OBJECT..).zip(&given.objects) {
            *text = text.replace(&problem.object_name(number), name);
        }
    }
    Ok(Evaluation { inputs, before: Some(before), after: Some(after), caveats: caveats.into_iter().collect() })
}

impl Given {
    fn take_inputs(&mut self, graph: &Graph, texts: &[String]) -> Result<(), String> {
        let names: Vec<_> =
            graph.inputs.iter().map(|&input| graph.nodes[input].name.as_deref().unwrap_or_default()).collect();
        let mut values = vec![None; names.len()];
        for text in texts {
            let (name, value) = text.rsplit_once('=').ok_or_else(|| format!("`--input {text}` is not NAME=VALUE"))?;
            let index = names.iter().position(|own| own.trim_start_matches('%') == name.trim().trim_start_matches('%'));
            values[index.ok_or_else(|| format!("there is no input `{name}`; there are: {}", names.join(", ")))?] =
                Some(value);
        }
        for (index, (name, value)) in names.iter().zip(values).enumerate() {
            let node = &graph.nodes[graph.inputs[index]];
            let value = value.ok_or_else(|| format!("`{name}`, of type {}, needs an --input", node.ty))?;
            let texts: Vec<_> =
                value.split([',', '<', '>', '{', '}']).map(str::trim).filter(|text| !text.is_empty()).collect();
            let scalars = node.ty.lanes();
            if texts.len() != scalars.len() && texts.len() != 1 {
                return Err(format!("`{name}` has {} lanes, not {}", scalars.len(), texts.len()));
            }
            let Op::Input(input) = node.op else { continue };
            for (lane, (&scalar, text)) in scalars.iter().zip(texts.iter().cycle()).enumerate() {
                let parts = self
                    .lane(graph, input, scalar, text)
                    .ok_or_else(|| format!("`{name}`, of type {}, cannot be `{text}`", node.ty))?;
                let named = |part| InputName::Argument { name: (*name).into(), index, lane, part };
                self.variables.extend(parts.into_iter().map(|(part, bits)| (named(part), bits)));
            }
        }
        Ok(())
    }

    fn lane(&mut self, graph: &Graph, input: Input, scalar: Scalar, text: &str) -> Option<Vec<(&'static str, Bits)>> {
        // A report writes the bits after the number.
        let text = text.strip_suffix(')').and_then(|text| text.split_once('(')).map_or(text, |(_, bits)| bits);
        match (text, scalar) {
            ("poison", _) => input.may_be_poison.then(|| vec![("poison", true.into())]),
            ("undef", _) => input.may_be_undef.then(|| vec![("undef", true.into())]),
            (_, Scalar::Int(width)) => Some(vec![("value", integer(width, text)?)]),
            (_, Scalar::Float(format)) if text.starts_with("0x") => {
                Some(vec![("value", integer(format.width(), text)?)])
            }
            (_, Scalar::Float(format)) => Some(vec![("value", float(format, text)?)]),
            (_, Scalar::Pointer(_)) => {
                let (object, offset) = self.pointer(graph, text)?;
                let bits = Bits::new(OBJECT_BITS, object.into());
                Some(vec![
                    ("object", bits),
                    ("offset", Bits::new(64, offset.into())),
                    ("is null", (object == 0).into()),
                ])
            }
        }
    }

    /// `null` or any name for an object, and perhaps an offset.
    fn pointer(&mut self, graph: &Graph, text: &str) -> Option<(u16, u64)> {
        let (name, offset) = text.split_at(text.find(['+', '-']).unwrap_or(text.len()));
        let offset = if offset.is_empty() { 0 } else { integer(64, &offset.replace([' ', '+'], ""))?.to_u64()? };
        let name = name.trim();
        if name == "null" {
            return Some((0, offset));
        }
        let is_new = name.starts_with(char::is_alphabetic) && graph.globals.iter().all(|global| global.name != name);
        let index = is_new.then(|| self.objects.insert_full(name.into()).0)?;
        Some((FIRST_OBJECT + u16::try_from(index).ok().filter(|&index| index < FIRST_OBJECT)?, offset))
    }

    fn take_memory(&mut self, graph: &Graph, text: &str) -> Result<(), String> {
        let wrong = || {
            format!("`--memory {text}` is not ADDRESS=BYTE,BYTE... with a number or an input's object as the address")
        };
        let (address, bytes) = text.rsplit_once('=').ok_or_else(wrong)?;
        let (object, start) = match integer(64, address.trim()) {
            Some(address) => (None, address.to_u64().ok_or_else(wrong)?),
            None => {
                let known = self.objects.len();
                let pointer = self.pointer(graph, address).filter(|_| self.objects.len() == known);
                pointer.map(|(object, offset)| (Some(u64::from(object)), offset)).ok_or_else(wrong)?
            }
        };
        for (at, byte) in (0..).zip(bytes.split(',')) {
            let byte = integer(8, byte.trim()).and_then(|bits| bits.to_u64()).ok_or_else(wrong)?;
            self.bytes.insert(object.into_iter().chain([start.wrapping_add(at)]).collect(), byte as u8);
        }
        Ok(())
    }
}

/// One that fits, as a signed or as an unsigned number.
fn integer(width: u32, text: &str) -> Option<Bits> {
    let digits = match text {
        "true" if width == 1 => "1",
        "false" if width == 1 => "0",
        _ => text.strip_prefix('-').unwrap_or(text),
    };
    let (digits, radix) = digits.strip_prefix("0x").map_or((digits, 10), |digits| (digits, 16));
    let size = num_bigint::BigUint::parse_bytes(digits.as_bytes(), radix).filter(|size| size.bits() <= width.into())?;
    let size = Bits::from_big(width, size);
    if text.starts_with('-') {
        Some(size.neg()).filter(|bits| bits.is_negative() || bits.is_zero())
    } else {
        Some(size)
    }
}

fn float(format: FloatFormat, text: &str) -> Option<Bits> {
    fn parse<F: Float>(text: &str) -> Option<u128> {
        F::from_str_r(text, Round::NearestTiesToEven).ok().map(|parsed| parsed.value.to_bits())
    }
    let parsers = [parse::<Half>, parse::<BFloat>, parse::<Single>, parse::<Double>, parse::<Quad>];
    Some(Bits::new(format.width(), parsers[format as usize](text)?))
}
