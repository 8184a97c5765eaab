//! Says in words what goes wrong at a step.

use crate::bits::Bits;
use crate::graph::{Effect, Exit, Flat, FnAttr, NodeId, Op, Operation};
use crate::witness::history::{Extent, History, Read, short_name};

/// The flags that only add poison, UB or freedom, so that an operation is still right without them.
pub const PROMISES: [&str; 11] =
    ["nuw", "nsw", "exact", "disjoint", "nneg", "samesign", "inbounds", "nusw", "nnan", "ninf", "nsz"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Taint {
    Poison,
    Undef,
}

impl Taint {
    pub fn of(history: &History, read: Read) -> Option<Self> {
        let lane = history.lane(read);
        if history.viewer.holds(lane.poison) {
            Some(Self::Poison)
        } else {
            history.viewer.is_undef(lane).then_some(Self::Undef)
        }
    }

    fn name(self) -> &'static str {
        if self == Self::Poison { "poison" } else { "undef" }
    }
}

pub fn without_promises(operation: &Operation) -> Operation {
    let flags = operation.flags.iter().filter(|flag| !PROMISES.contains(&flag.as_str()));
    Operation { flags: flags.cloned().collect(), ..operation.clone() }
}

/// It gives its first operand, or else poison or UB.
pub fn is_annotation(operation: &Operation) -> bool {
    attribute(operation).is_some() || operation.name == "llvm.fast-math"
}

/// The attribute that this stands for, if a value can simply do without it.
pub fn attribute(operation: &Operation) -> Option<&str> {
    operation
        .name
        .strip_prefix("llvm.attribute.")
        .filter(|name| ["noundef", "range", "nonnull", "align", "nofpclass"].contains(name))
}

pub fn is_reinterpretation(operation: &Operation) -> bool {
    matches!(short_name(operation), "bitcast" | "view_convert")
}

pub fn is_division(operation: &Operation) -> bool {
    ["div", "rem", "mod"].iter().any(|part| short_name(operation).contains(part)) && !operation.name.contains(".f")
}

/// The attribute by which a function promises not to do this.
pub fn attribute_name(attribute: FnAttr) -> Option<&'static str> {
    match attribute {
        FnAttr::NoFree => Some("nofree"),
        FnAttr::NoUnwind => Some("nounwind"),
        FnAttr::WillReturn => Some("willreturn"),
        FnAttr::NoSync => Some("nosync"),
        FnAttr::NoRecurse => Some("norecurse"),
        _ => None,
    }
}

pub fn bytes(history: &History, Extent { start, length }: Extent) -> String {
    format!("{length} byte{} at {}", if length == 1 { "" } else { "s" }, history.viewer.show_address(start))
}

/// The name that the source gives to the statement that a step is part of.
fn statement_name(history: &History, step: usize) -> String {
    let span = history[step].span;
    let named = history.graph.nodes.iter().filter(|node| node.span == span).find_map(|node| node.name.clone());
    let label = || history.place(step).text.split_once(": ").map(|(label, _)| label.to_string());
    named.or_else(label).unwrap_or_else(|| format!("line {}", history.place(step).line))
}

fn operand_name(history: &History, mut read: Read) -> String {
    loop {
        match history.source(read) {
            (node, _) if let Some(name) = &node.name => return format!("`{name}`"),
            (_, Some(step)) if let Some(earlier) = history.read(step, 0, 0) => read = earlier,
            _ => return "an operand".into(),
        }
    }
}

pub(super) fn in_lane(history: &History, step: usize, lane: usize) -> String {
    if history[step].traced.value.len() > 1 { format!("in lane {lane}, ") } else { String::new() }
}

/// The operands as one lane of the result sees them.
pub(super) fn operands_at(history: &History, step: usize, lane: usize) -> Vec<(String, Option<Bits>)> {
    let count = history[step].traced.value.len().max(1);
    let operand = |operand: usize| match history[step].traced.operands[operand].len() {
        1 => Some(Read { step, operand, lane: 0 }),
        own => (own == count).then_some(Read { step, operand, lane }),
    };
    let show = |at| match operand(at) {
        Some(read) => (history.show(read), history.viewer.read(history.lane(read))),
        None => (history.show_operand(step, at), None),
    };
    (0..history[step].sources.len()).map(show).collect()
}

pub(super) fn listed(operands: &[(String, Option<Bits>)]) -> String {
    const MAX_OPERANDS: usize = 4;
    let mut texts: Vec<_> = operands.iter().take(MAX_OPERANDS).map(|(text, _)| text.as_str()).collect();
    texts.extend((operands.len() > MAX_OPERANDS).then_some("more"));
    match texts.split_last() {
        Some((last, first @ [_, ..])) => format!("{} and {last}", first.join(", ")),
        _ => texts.concat(),
    }
}

/// What the source calls an operation.
pub(super) fn spelling(operation: &Operation) -> String {
    let name = operation.name.split_once('.').map_or(&*operation.name, |(_, name)| name).trim_end_matches(".strict");
    let mut modes = without_promises(operation).flags.into_iter().filter(|flag| !flag.starts_with("signed"));
    match (modes.next(), modes.next()) {
        (Some(mode), None) => format!("{name} {mode}"),
        _ => name.into(),
    }
}

pub(super) fn sign(operation: &Operation) -> Option<&'static str> {
    let signs = [("add", "+"), ("plus", "+"), ("sub", "-"), ("minus", "-"), ("mul", "*"), ("shl", "<<"), ("shr", ">>")];
    let name = short_name(operation);
    let sign = signs.into_iter().find(|(part, _)| name.starts_with(part) || name.ends_with(part)).map(|(_, sign)| sign);
    sign.or(is_division(operation).then_some("/"))
}

/// The flag without which a lane would not be poison. The encoding decides, so that no meaning is stated twice.
fn broken_flag<'a>(history: &History, step: usize, lane: usize, operation: &'a Operation) -> Option<&'a str> {
    let (own, viewer, bare) = (&history[step], history.viewer, without_promises(operation));
    let is_poison = |operation: &Operation| {
        let applied =
            own.traced.node.and_then(|node| viewer.problem.apply(history.side, node, operation, &own.traced.operands));
        applied.is_some_and(|(value, _)| viewer.holds(value[lane].poison))
    };
    let with = |flag: &String| Operation { flags: bare.flags.iter().chain([flag]).cloned().collect(), ..bare.clone() };
    let flag = operation.flags.iter().find(|flag| !bare.flags.contains(flag) && is_poison(&with(flag)));
    flag.filter(|_| !is_poison(&bare)).map(String::as_str)
}

fn breach(flag: &str, operation: &Operation, operands: &[(String, Option<Bits>)], ty: &str) -> String {
    let unsigned =
        |at: usize| operands[at].1.as_ref().map_or_else(|| operands[at].0.clone(), |bits| bits.to_big().to_string());
    let (all, first) = (listed(operands), &operands[0].0);
    let is_pointer = short_name(operation) == "getelementptr";
    match (flag, sign(operation), operands) {
        ("nuw", Some(sign), [_, _]) => format!("{} {sign} {} wraps", unsigned(0), unsigned(1)),
        ("nsw", Some(sign), [_, (second, _)]) => format!("{first} {sign} {second} overflows {ty}"),
        ("nuw", _, [_]) if !is_pointer => format!("{} does not fit in {ty}", unsigned(0)),
        ("nsw", _, [_]) => format!("{first} does not fit in {ty}"),
        ("exact", Some("/"), [_, (second, _)]) => format!("{first} / {second} leaves a remainder"),
        ("exact", _, [_, (second, _)]) => format!("{first} >> {second} shifts out a one"),
        ("disjoint", ..) => format!("{all} have a bit in common"),
        ("nneg", ..) => format!("{first} is negative"),
        ("samesign", ..) => format!("{all} differ in sign"),
        ("inbounds", ..) => format!("{first} with the index {} is outside its object", listed(&operands[1..])),
        ("nuw" | "nusw", ..) if is_pointer => format!("{first} with the index {} wraps", listed(&operands[1..])),
        ("nnan", ..) => format!("{first} is a NaN"),
        ("ninf", ..) => format!("{first} is infinite"),
        _ => format!("it does not hold for {all}"),
    }
}

/// For a step that makes poison or undef out of operands that are neither.
pub fn making(history: &History, step: usize, lane: usize, taint: Taint) -> String {
    let (own, what) = (&history[step], taint.name());
    let Some((operation, node)) = own.operation().zip(own.node) else {
        return match (history.extent(step, false), own.effect()) {
            (Some(extent), _) if taint == Taint::Undef => {
                format!("reads {}, where nothing defined is stored", bytes(history, extent))
            }
            (Some(extent), _) => format!("reads poison from {}", bytes(history, extent)),
            (_, Some(Effect::Call(_))) => format!("the callee returns {what}"),
            _ => format!("gives {what}"),
        };
    };
    if history.mask(step).is_some() {
        return format!("lane {lane} comes from mask index -1, and is {what}");
    }
    let (operands, scalar) = (operands_at(history, step, lane), node.ty.lanes()[lane]);
    let (name, all) = (short_name(operation), listed(&operands));
    let is_at_least = |at: usize, limit: usize| {
        operands.get(at).and_then(|it| it.1.as_ref()).is_some_and(|bits| bits.shift_amount() as usize >= limit)
    };
    let first_lanes = own.traced.operands.first().map_or(0, |value| value.len());
    let cause = match (name, &operands[..]) {
        _ if taint == Taint::Poison
            && let Some(flag) = broken_flag(history, step, lane, operation) =>
        {
            format!("`{flag}` broken: {}", breach(flag, operation, &operands, &scalar.to_string()))
        }
        ("mux", [(selector, _), ..]) => {
            format!(
                "selector {} matches no key",
                operands[0].1.as_ref().map_or_else(|| selector.clone(), |bits| bits.to_big().to_string())
            )
        }
        ("range", [(value, _), ..]) => format!("`range` broken: {value} is outside it"),
        ("nonnull", _) => "`nonnull` broken: the pointer is null".into(),
        ("align", [(pointer, _), (alignment, _)]) => format!("`align` broken: {pointer} is not aligned to {alignment}"),
        ("nofpclass", [(value, _), ..]) => format!("`nofpclass` broken: {value} is in one of its classes"),
        ("shl" | "lshr" | "ashr" | "srl" | "sra" | "shru" | "shrs", [_, (amount, _)])
            if is_at_least(1, scalar.width() as usize) =>
        {
            format!("a shift by {amount} is too far for {scalar}")
        }
        (_, [.., (index, _)])
            if (name.starts_with("extract") || name.starts_with("insert"))
                && is_at_least(operands.len() - 1, first_lanes) =>
        {
            format!("index {index} is outside the {first_lanes} lanes")
        }
        (_, [_, (_, Some(divisor))]) if is_division(operation) && divisor.is_zero() => "division by zero".into(),
        (_, [(x, _), (y, _)])
            if taint == Taint::Poison
                && !operation.name.contains('.')
                && let Some(sign) = sign(operation) =>
        {
            format!("{x} {sign} {y} overflows {scalar}")
        }
        (_, []) => format!("`{name}` is {what}"),
        _ => format!("`{}` of {all} is {what}", spelling(operation)),
    };
    in_lane(history, step, lane) + &cause
}

/// For poison or undef that no step makes.
pub fn given(history: &History, origin: Option<NodeId>, taint: Taint) -> String {
    match origin.map(|node| &history.graph.nodes[node]) {
        Some(node) if matches!(node.op, Op::Input(_)) => {
            format!("the input `{}`", node.name.as_deref().unwrap_or_default())
        }
        _ => format!("a constant that is {}", taint.name()),
    }
}

/// For a step that lets out poison or undef, which was `made` elsewhere.
pub fn passing(history: &History, read: Read, taint: Taint, made: &str) -> String {
    let tainted =
        history.reads(read.step).filter(|&other| other.lane == read.lane && Taint::of(history, other) == Some(taint));
    let is_sink = history[read.step].traced.value.is_empty();
    match taint {
        Taint::Undef if tainted.count() > 1 => {
            format!("reads undef more than once, and each use may see another value (from {made})")
        }
        _ if is_sink => format!("is given {} that before does not let out (from {made})", taint.name()),
        _ => format!("passes on {} that before does not let out (from {made})", taint.name()),
    }
}

/// For a step that is UB because of poison or undef.
pub fn needing(history: &History, read: Read, taint: Taint, made: &str) -> String {
    let (own, what, name) = (&history[read.step], taint.name(), operand_name(history, read));
    let action = match own.operation() {
        Some(operation) if short_name(operation) == "noundef" => format!("`noundef` broken: {name} is {what}"),
        Some(operation) if is_division(operation) && read.operand == 1 => format!("divides by {what}"),
        None if own.node.is_none() => format!("branches on {what}"),
        _ => format!("{name} is {what}, which is undefined behaviour here"),
    };
    format!("{action} (from {made})")
}

/// `values` are those of `before` and `after`, in one lane or else in all.
pub fn wrong_result(history: &History, step: usize, lane: Option<usize>, [old, new]: [String; 2]) -> String {
    let own = &history[step];
    let operands = match lane {
        Some(lane) => operands_at(history, step, lane),
        None => (0..own.sources.len()).map(|at| (history.show_operand(step, at), None)).collect(),
    };
    let prefix = lane.map(|lane| in_lane(history, step, lane)).unwrap_or_default();
    let action = match (own.operation(), lane) {
        (_, Some(lane)) if let Some(mask) = history.mask(step) => {
            format!("lane {lane} comes from mask index {}, and is {new}", mask[lane].map_or(-1, |index| index as i64))
        }
        (_, Some(lane)) if history.chosen(step, lane).is_some() => {
            format!("{prefix}selector {} chooses {new}", operands[0].0)
        }
        (Some(operation), _) if !operands.is_empty() => {
            format!("{prefix}`{}` of {} is {new}", spelling(operation), listed(&operands))
        }
        _ if let Some(extent) = history.extent(step, false) => {
            format!("{prefix}reads {new} from {}", bytes(history, extent))
        }
        _ => format!("{prefix}gives {new}"),
    };
    format!("{action}, where before has {old}")
}

/// For an operand that is an input or a constant.
pub fn wrong_operand(history: &History, read: Read, [old, new]: [String; 2]) -> String {
    let own = &history[read.step];
    let verb = match own.effect() {
        None if own.node.is_none() && history.graph.blocks[own.traced.block].exit.successors().is_empty() => "returns",
        None if matches!(own.op(), Some(Op::Phi(_))) => "takes",
        None if read.operand > 0 && history.chosen(read.step, 0).is_some() => "chooses",
        _ if own.stored_operand() == Some(read.operand) => "stores",
        Some(Effect::Call(_) | Effect::Flat(Flat::Output(_))) => "passes",
        _ => "has the operand",
    };
    let lane =
        if own.traced.operands[read.operand].len() > 1 { format!(" in lane {}", read.lane) } else { String::new() };
    format!("{verb} {new}{lane}, where before has {old}")
}

pub fn unordered(history: &History, steps: [usize; 2]) -> String {
    let [first, second] = steps.map(|step| statement_name(history, step));
    match history.extent(steps[1], true).or_else(|| history.extent(steps[1], false)) {
        Some(_) => format!("{first} and {second} overlap and are no longer ordered"),
        None => format!("{first} and {second} are no longer ordered"),
    }
}

/// What the outside sees at a step.
pub fn event(history: &History, step: usize) -> String {
    match (history[step].effect(), history[step].traced.node) {
        (Some(Effect::Flat(Flat::Event { label, .. })), _) => format!("has {label}"),
        (Some(Effect::Call(call)), Some(node)) => match (&call.callee, history.graph.callee_name(node)) {
            (crate::graph::Callee::Opaque { name, .. }, _) => format!("has a {name}"),
            (_, name) => format!("calls {}", name.map_or_else(|| history.show_operand(step, 0), Into::into)),
        },
        _ if matches!(history.graph.blocks[history[step].traced.block].exit, Exit::Unwind(_)) => "unwinds".into(),
        (_, None) if !history.graph.blocks[history[step].traced.block].exit.successors().is_empty() => {
            "loops for ever".into()
        }
        _ => "returns".into(),
    }
}
