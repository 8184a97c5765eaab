//! Some uses that a definition accepts, at which it can be tried out before any input needs it.

use super::signature::Binding;
use super::{Definition, Parameter, Pattern};
use crate::float_format::FloatFormat;
use crate::graph::{MAX_LANES, MAX_WIDTH, Operation, PointerType, Scalar, Type};
use crate::sexp::Sexp;
use crate::source::Diagnostic;
use indexmap::IndexMap;

const WIDTHS: &[i128] = &[32, 8, 16, 64, 128, 1, 4, 2];
const COUNTS: &[i128] = &[4, 2, 8, 16, 1, 32, 64, 3];
/// How long the list of numbers is, and the list of operands that `many` takes.
const LENGTHS: &[i128] = &[1, 4, 2, 8, 16, 3, 32, 64];
const ATTEMPTS: usize = 4096;
const MAX_SAMPLES: usize = 24;

pub struct Sample {
    pub numbers: Vec<i128>,
    pub operands: Vec<Type>,
    pub result: Type,
}

#[derive(Clone, Copy)]
enum Variable {
    Number(&'static [i128]),
    Float,
    Address,
    Any,
}

type Variables = IndexMap<&'static str, Variable>;

fn note(pattern: &Pattern, variables: &mut Variables) {
    fn note_number(form: &Sexp<'static>, values: &'static [i128], variables: &mut Variables) {
        if let Some(name) = form.atom().filter(|atom| atom.parse::<i128>().is_err()) {
            variables.entry(name).or_insert(Variable::Number(values));
        }
        form.form().into_iter().flat_map(|(_, args)| args).for_each(|arg| note_number(arg, values, variables));
    }
    match pattern {
        Pattern::Int(width) => note_number(width, WIDTHS, variables),
        Pattern::Pointer(width) => note_number(width, &[64], variables),
        Pattern::Float(name) => drop(variables.insert(name, Variable::Float)),
        Pattern::Address(name) => drop(variables.insert(name, Variable::Address)),
        Pattern::Any(name) if matches!(variables.get(name), Some(Variable::Float | Variable::Address)) => {}
        Pattern::Any(name) => drop(variables.insert(name, Variable::Any)),
        Pattern::Vector(count, element) | Pattern::Lanes(count, element) => {
            note_number(count, COUNTS, variables);
            note(element, variables);
        }
    }
}

impl Definition {
    /// No flag, each alone and all together, in each mode.
    pub fn flag_settings(&self) -> Vec<Vec<&'static str>> {
        let mut flags = vec![Vec::new()];
        flags.extend(
            self.flags.iter().map(|&flag| vec![flag]).chain((self.flags.len() > 1).then(|| self.flags.clone())),
        );
        let in_mode = |&mode| flags.iter().map(move |flags| [&flags[..], &[mode]].concat());
        if self.modes.is_empty() { flags } else { self.modes.iter().flat_map(in_mode).collect() }
    }

    pub fn samples(&self) -> Result<Vec<Sample>, Diagnostic> {
        let mut variables = Variables::new();
        for (name, parameter) in &self.parameters {
            match parameter {
                Parameter::One(pattern) | Parameter::Many(pattern) => note(pattern, &mut variables),
                Parameter::Numbers => drop(variables.insert(name, Variable::Number(LENGTHS))),
            }
        }
        self.results.iter().for_each(|pattern| note(pattern, &mut variables));
        let (mut random, mut samples) = (fastrand::Rng::with_seed(0), Vec::new());
        for attempt in 0..ATTEMPTS {
            // The first attempts give all variables of a kind one value.
            let mut pick = |count: usize| if attempt < WIDTHS.len() { attempt % count } else { random.usize(..count) };
            let binding = assign(&variables, &mut pick);
            if let Some(condition) = self.requires.as_ref().filter(|it| attempt == 0 && binding.number(it).is_none()) {
                return Err(Diagnostic::new(
                    condition.span,
                    "this must be arithmetic on the variables of the signature",
                ));
            }
            samples.extend(self.sample(&binding, &mut pick));
            if samples.len() == MAX_SAMPLES {
                break;
            }
        }
        Ok(samples)
    }

    fn sample(&self, binding: &Binding, pick: &mut impl FnMut(usize) -> usize) -> Option<Sample> {
        let is_usable =
            |ty: &Type| ty.lane_count() <= MAX_LANES && ty.element().is_some_and(|it| it.width() <= MAX_WIDTH);
        let type_of = |pattern| binding.type_of(pattern).filter(is_usable);
        let (mut operands, mut numbers) = (Vec::new(), Vec::new());
        for (name, parameter) in &self.parameters {
            match parameter {
                Parameter::One(pattern) => operands.push(type_of(pattern)?),
                Parameter::Many(pattern) => operands.extend(vec![type_of(pattern)?; 1 + pick(4)]),
                Parameter::Numbers => {
                    let length = binding.numbers.iter().find(|(bound, _)| bound == name)?.1;
                    numbers = vec![[1, 0, 8][pick(3)]; length as usize];
                }
            }
        }
        let results = self.results.iter().map(type_of).collect::<Option<Vec<_>>>()?;
        let result = if let [only] = &results[..] { only.clone() } else { Type::Aggregate(results.into()) };
        let operation = Operation { numbers, ..Operation::with_flags(self.name, &self.flag_settings()[0]) };
        self.bind(&operation, &operands.iter().map(Some).collect::<Vec<_>>(), &result).ok()?;
        Some(Sample { numbers: operation.numbers, operands, result })
    }
}

fn assign(variables: &Variables, pick: &mut impl FnMut(usize) -> usize) -> Binding {
    let mut binding = Binding { pointer: Some(PointerType::PLAIN), ..Binding::default() };
    for (&name, variable) in variables {
        let scalar = match variable {
            Variable::Number(values) => {
                binding.numbers.push((name, values[pick(values.len())]));
                continue;
            }
            Variable::Float => {
                Scalar::Float(FloatFormat::ALL[(2 + pick(FloatFormat::ALL.len())) % FloatFormat::ALL.len()])
            }
            Variable::Address => Scalar::Pointer(PointerType::PLAIN),
            Variable::Any => Scalar::Int(WIDTHS[pick(WIDTHS.len())] as u32),
        };
        binding.unify(&Pattern::Any(name), &Type::Scalar(scalar));
    }
    binding
}
