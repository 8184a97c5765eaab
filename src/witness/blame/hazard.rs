//! Says in words why a step has UB.

use super::cause::{attribute_name, bytes, in_lane, listed, operands_at, sign, spelling};
use crate::encode::Fault;
use crate::graph::{Effect, Exit, FnAttr, Use};
use crate::witness::history::{History, short_name};

fn violation(attribute: FnAttr) -> &'static str {
    match attribute {
        FnAttr::NoArgRead => "reads through an argument",
        FnAttr::NoArgWrite => "writes through an argument",
        FnAttr::NoOtherRead => "reads memory",
        FnAttr::NoOtherWrite => "writes memory",
        FnAttr::NoInaccessibleRead => "reads inaccessible memory",
        FnAttr::NoInaccessibleWrite => "writes inaccessible memory",
        FnAttr::NoCallerStack => "touches the caller's stack",
        FnAttr::NoFree => "frees memory",
        FnAttr::NoUnwind => "unwinds",
        FnAttr::WillReturn => "never returns",
        FnAttr::NoSync => "synchronises",
        FnAttr::NoRecurse => "recurses",
        FnAttr::Speculatable => "has undefined behaviour",
    }
}

fn using(usage: Use) -> &'static str {
    match usage {
        Use::Read => "reads through",
        Use::Write => "writes through",
        Use::Free => "frees",
        Use::Capture => "captures",
        Use::Return => "returns",
        Use::Reveal | Use::RevealFully => "reveals the address of",
        Use::CaptureToWrite => "keeps a writable copy of",
    }
}

pub fn words(history: &History, step: usize, fault: &Fault) -> String {
    let viewer = history.viewer;
    let extent = history.extent(step, true).or_else(|| history.extent(step, false));
    let access =
        extent.map_or_else(|| "the access".into(), |extent| format!("the access to {}", bytes(history, extent)));
    let size = || {
        let object = viewer.object(history.address(step, 0)?.object.filter(|&object| object != 0)?);
        Some(format!(", which has {} bytes", viewer.number(viewer.problem.extent_of(history.side, object)[1])))
    };
    let broken = |attribute| {
        attribute_name(attribute).map_or_else(|| "a promise is broken".into(), |name| format!("`{name}` broken"))
    };
    match *fault {
        Fault::Operation => by_operation(history, step),
        Fault::Undefined => "an operand that must be defined is not".into(),
        Fault::Misaligned(alignment) => format!("{access} is not aligned to {alignment}"),
        Fault::Outside if history.address(step, 0).is_some_and(|it| it.object == Some(0)) => {
            "the access goes through null".into()
        }
        Fault::Outside if matches!(history[step].effect(), Some(Effect::Copy { .. })) => {
            "the copy goes outside an object".into()
        }
        Fault::Outside => format!("{access} is outside its object{}", size().unwrap_or_default()),
        Fault::ReadOnly => format!("{access} writes memory that is read-only"),
        Fault::Dead => format!("{access} is to an object that is not alive"),
        Fault::NotInvariant => "`!invariant.load` broken: the memory changes".into(),
        Fault::AllocatorArgument => "the allocator, or what it is told of the object, is not that of before".into(),
        Fault::Overlap => "the source and the destination overlap".into(),
        Fault::NotDereferenceable => {
            let [pointer, length] = [0, 1].map(|operand| history.show_operand(step, operand));
            format!("`dereferenceable` broken: {length} bytes at {pointer} cannot be accessed")
        }
        Fault::NoProgress => "the loop is promised to end, but runs for ever and does nothing".into(),
        Fault::Attribute(attribute) => format!("{}: the function {}", broken(attribute), violation(attribute)),
        Fault::Use(usage) => format!("a promise is broken: the function {} an argument", using(usage)),
        Fault::CalleeAttribute(FnAttr::Speculatable) => {
            "the callee has undefined behaviour, and before does not make this call".into()
        }
        Fault::CalleeAttribute(attribute) => format!("{}: the callee {}", broken(attribute), violation(attribute)),
        Fault::CalleeUse(index, usage) => {
            format!("a promise is broken: the callee {} argument {}", using(usage), index + 1)
        }
    }
}

fn by_operation(history: &History, step: usize) -> String {
    let (own, viewer) = (&history[step], history.viewer);
    let Some(operation) = own.operation() else {
        return match (own.effect(), &history.graph.blocks[own.traced.block].exit) {
            (Some(Effect::Free), _) => {
                format!("frees {}, which is not the start of a live heap object", history.show_operand(step, 0))
            }
            (Some(Effect::Allocate(_)), _) => {
                format!("{} bytes are too many to allocate", history.show_operand(step, 0))
            }
            (Some(_), _) => format!("this is undefined for {}", listed(&operands_at(history, step, 0))),
            (None, Exit::Switch { .. }) if let Some(read) = history.read(step, 0, 0) => {
                format!("selector {} matches no key", viewer.bits(history.lane(read).bits).to_big())
            }
            (None, _) => "this is reached, though it is said to be unreachable".into(),
        };
    };
    // The lane at fault is one that is still UB when it stands for all.
    let count = own.traced.value.len();
    let is_guilty = |&lane: &usize| {
        let splat = |value: &crate::encode::Value| {
            value.iter().map(|&own| if value.len() == count { value[lane] } else { own }).collect()
        };
        let operands: Vec<_> = own.traced.operands.iter().map(splat).collect();
        let applied = own.traced.node.and_then(|node| viewer.problem.apply(history.side, node, operation, &operands));
        applied.is_some_and(|(_, ub)| viewer.holds(ub))
    };
    let lane = (0..count).find(is_guilty).unwrap_or(0);
    let (operands, name) = (operands_at(history, step, lane), short_name(operation));
    let ty = own.node.and_then(|node| node.ty.element()).map(|scalar| scalar.to_string()).unwrap_or_default();
    let cause = match (sign(operation), &operands[..]) {
        (Some("/"), [_, (_, Some(divisor))]) if divisor.is_zero() => "division by zero".into(),
        (Some("/"), [(x, _), (y, Some(divisor))]) if !divisor.is_ones() => {
            format!("`exact` broken: {x} / {y} leaves a remainder")
        }
        (Some(sign), [(x, _), (y, _)]) => format!("{x} {sign} {y} overflows {ty}"),
        (_, [_, (amount, _)]) if name == "shift" => format!("a shift or rotation by {amount} is too far for {ty}"),
        (_, [(value, _), ..]) if name == "range" => format!("{value} is outside the range that is claimed for it"),
        _ if matches!(name, "assume" | "require") => "what is assumed here is false".into(),
        _ => format!("`{}` is undefined for {}", spelling(operation), listed(&operands)),
    };
    in_lane(history, step, lane) + &cause
}
