//! Encodes a definition alone, which type-checks it.

use super::effects::arguments::take_arguments;
use super::machine::Machine;
use super::run::Run;
use super::unknowns::{Site, Step, Trip};
use super::world::World;
use super::{Scenario, Side, Unknowns, Value, operation};
use crate::graph::{Graph, Input, Op, Operation, Target};
use crate::ops::{Definition, Sample};
use crate::source::{Diagnostic, Source, Span};
use crate::term::Terms;

/// With each setting of its flags, it must work at each sample of its types. If it takes numbers, one sample will do,
/// because no clause can say which numbers it expects.
pub fn try_out(definition: &Definition, form: Span) -> Result<(), Diagnostic> {
    let samples = definition.samples()?;
    let Some(first) = samples.first() else {
        return Err(Diagnostic::new(form, "no usual types fit this signature and its `where` clause"));
    };
    for flags in definition.flag_settings() {
        let outcomes: Vec<_> = samples.iter().map(|sample| encode(definition, &flags, sample, form)).collect();
        match (outcomes.iter().any(Result::is_ok), outcomes.into_iter().find_map(Result::err)) {
            (false, Some(error)) => return Err(error),
            (true, Some(error)) if first.numbers.is_empty() => {
                return Err(Diagnostic::new(error.span, error.message + "; a `where` clause can rule such types out"));
            }
            _ => {}
        }
    }
    Ok(())
}

fn encode(definition: &Definition, flags: &[&str], sample: &Sample, form: Span) -> Result<(), Diagnostic> {
    let tried = match definition.is_composite() {
        true => crate::builder::try_composite(definition, flags, sample),
        false => alone(&Terms::default(), Target::default(), definition, flags, sample).map(drop),
    };
    tried.map_err(|error| {
        let types: Vec<_> = sample.operands.iter().map(ToString::to_string).collect();
        let span = if error.span == Span::default() { form } else { error.span };
        Diagnostic::new(
            span,
            format!(
                "{}, when `{}` takes ({}) and gives {}",
                error.message,
                definition.name,
                types.join(", "),
                sample.result
            ),
        )
    })
}

/// One use in `before`, on arguments that may be poison: its value, and the run, which has the arguments and the UB.
pub fn alone(
    terms: &Terms,
    target: Target,
    definition: &Definition,
    flags: &[&str],
    sample: &Sample,
) -> Result<(Value, Run), Diagnostic> {
    let mut graph = Graph::new(Source::new("", "").into(), target, sample.result.clone());
    for (index, ty) in (0..).zip(&sample.operands) {
        let input = Op::Input(Input { index, may_be_poison: true, may_be_undef: false });
        let node = graph.add(input, Vec::new(), ty.clone(), Span::default());
        graph.inputs.push(node);
    }
    let operation = Operation { numbers: sample.numbers.clone(), ..Operation::with_flags(definition.name, flags) };
    let node = graph.add(Op::Encoded(operation.clone()), graph.inputs.clone(), sample.result.clone(), Span::default());
    graph.add_block("", Span::default());
    let (graphs, unknowns) = ([graph.clone(), graph], Unknowns::new(terms));
    let scenario = Scenario {
        undef_bits: false,
        traces: false,
        unknowns: &unknowns,
        poison_inputs: true,
        undef_inputs: false,
        unroll: [1; 2],
        forced_trips: 0,
        forced_work: 0,
        looks_closer: false,
        fixed: None,
        guide: None,
    };
    let world = World::new(scenario, &graphs).expect("there are no globals to differ");
    let mut machine = Machine::new(&world, Side::Before);
    take_arguments(&mut machine);
    let (site, operands) = (
        Site { side: Side::Before, trip: Trip::default(), node, step: Step::Within(0, 0) },
        machine.run.inputs.clone(),
    );
    Ok((operation::evaluate(&mut machine, site, definition, &operation, &operands)?, machine.run))
}
