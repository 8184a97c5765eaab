//! Applies an operation's definition to the values of its operands, one lane of the result at a time.

use super::expression::{Evaluator, Item};
use super::machine::Machine;
use super::unknowns::{Site, Step};
use super::{Lane, Obstacle, Value};
use crate::graph::{Operation, Type};
use crate::ops::{Definition, Interpreter, Library, Parameter};
use crate::source::{Diagnostic, Span};

pub fn apply(machine: &mut Machine, site: Site, operation: &Operation, operands: &[Value]) -> Result<Value, Obstacle> {
    let definition = Library::get().operation(&operation.name).expect("readers emit only what is defined");
    evaluate(machine, site, definition, operation, operands)
        .map_err(|error| Obstacle::Unsupported(format!("in `{}`: {}", definition.name, error.message)))
}

/// An error has its place in the definition.
pub fn evaluate(
    machine: &mut Machine,
    site: Site,
    definition: &Definition,
    operation: &Operation,
    operands: &[Value],
) -> Result<Value, Diagnostic> {
    let graph = machine.graph;
    let (terms, node) = (machine.terms, &graph.nodes[site.node]);
    let types: Vec<_> = node.operands.iter().map(|&operand| Some(&graph.nodes[operand].ty)).collect();
    let binding = definition.bind(operation, &types, &node.ty).map_err(|why| Diagnostic::new(Span::default(), why))?;
    let (scalars, results) = (node.ty.lanes(), definition.results.len());
    let count = scalars.len().checked_div(results).unwrap_or(1);
    let mut value: Value = smallvec::smallvec![Lane::defined(terms, terms.bool(false)); scalars.len()];
    let mut hazards = Vec::new();
    for lane in 0..count {
        let mut evaluator = Evaluator::new(machine, Site { step: Step::Within(lane, 0), ..site }, definition.is_custom);
        let lane_width = scalars.get(lane).map_or(0, |scalar| scalar.width());
        let context = [("lane", lane as i128), ("lane-width", lane_width.into())];
        for (name, number) in binding.numbers.iter().copied().chain(definition.flag_values(operation)).chain(context) {
            evaluator.define(name, Item::Number(number));
        }
        binding.formats.iter().for_each(|&(name, format)| evaluator.define(name, Item::Format(format)));
        evaluator.pointer_type = binding.pointer;
        define_operands(&mut evaluator, definition, operation, operands, &types, lane);
        definition.lets.iter().try_for_each(|binding| evaluator.bind(binding))?;
        for (result, expression) in definition.values.iter().enumerate() {
            let at = result * count + lane;
            if definition.moves {
                value[at] = evaluator.moved(expression, scalars[at].width())?;
                continue;
            }
            value[at].bits = evaluator.term(expression, scalars[at].width())?;
            value[at].poison = match definition.poison.get(result).or(definition.poison.first()) {
                Some(condition) => evaluator.term(condition, 1)?,
                None => evaluator.operand_poison,
            };
        }
        hazards.extend(definition.ub.as_ref().map(|condition| evaluator.term(condition, 1)).transpose()?);
    }
    machine.hazard(terms.any(hazards));
    Ok(value)
}

/// A parameter with a vector type names all lanes; any other names the current lane, or the only one.
fn define_operands<'a>(
    evaluator: &mut Evaluator<'a, '_, '_>,
    definition: &Definition,
    operation: &'a Operation,
    operands: &'a [Value],
    types: &[Option<&Type>],
    lane: usize,
) {
    let current = |at: usize| operands[at][if matches!(types[at], Some(Type::Scalar(_))) { 0 } else { lane }];
    let (mut next, mut scalars) = (0, Vec::new());
    for (name, parameter) in &definition.parameters {
        let item = match parameter {
            Parameter::Numbers => Item::Numbers(&operation.numbers),
            Parameter::One(pattern) if pattern.is_vector() => Item::Lanes(operands[next][..].into()),
            Parameter::One(_) => {
                scalars.push(current(next));
                Item::Lane(current(next))
            }
            Parameter::Many(_) => {
                scalars.extend((next..operands.len()).map(current));
                Item::Lanes((next..operands.len()).map(current).collect())
            }
        };
        next += usize::from(!matches!(parameter, Parameter::Numbers));
        evaluator.define(name, item);
    }
    evaluator.operand_poison = evaluator.terms.any(scalars.iter().map(|lane| lane.poison));
}
