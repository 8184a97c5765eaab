//! Matching the types at a use of an operation against the patterns of its definition.

use super::definition::expected;
use super::{Definition, Form, Parameter};
use crate::float_format::FloatFormat;
use crate::graph::{Operation, PointerType, Scalar, Type};
use crate::source::Diagnostic;

/// Widths and counts are variables or arithmetic on them.
#[derive(Debug)]
pub enum Pattern {
    Int(Form),
    /// The name stands for the format, and in a signature for its width.
    Float(&'static str),
    /// With the width of its address.
    Pointer(Form),
    /// A pointer, or the integer that serves as one in machine-level code. The name stands for that type.
    Address(&'static str),
    /// Any type, the same wherever the name recurs.
    Any(&'static str),
    Vector(Form, Box<Pattern>),
    /// A vector, or a scalar as one lane.
    Lanes(Form, Box<Pattern>),
}

/// What the variables of a definition stand for at one use.
#[derive(Debug, Default)]
pub struct Binding {
    pub numbers: Vec<(&'static str, i128)>,
    pub formats: Vec<(&'static str, FloatFormat)>,
    pub pointer: Option<PointerType>,
    pub types: Vec<(&'static str, Type)>,
    /// Set if an operation on scalars is applied to vectors of this many lanes.
    pub(super) mapped_over: Option<u32>,
}

impl Pattern {
    pub(super) fn parse(form: &Form) -> Result<Self, Diagnostic> {
        match (form.atom(), form.form()) {
            (Some(name), _) => Ok(Self::Any(name)),
            (_, Some(("bv", [width]))) => Ok(Self::Int(width.clone())),
            (_, Some(("float", [format]))) if let Some(name) = format.atom() => Ok(Self::Float(name)),
            (_, Some(("ptr", [width]))) => Ok(Self::Pointer(width.clone())),
            (_, Some(("address", [ty]))) if let Some(name) = ty.atom() => Ok(Self::Address(name)),
            (_, Some(("vec", [count, element]))) => Ok(Self::Vector(count.clone(), Self::parse(element)?.into())),
            (_, Some(("lanes", [count, element]))) => Ok(Self::Lanes(count.clone(), Self::parse(element)?.into())),
            _ => Err(expected(form, "a type")),
        }
    }

    pub fn is_vector(&self) -> bool {
        matches!(self, Self::Vector(..) | Self::Lanes(..))
    }

    /// That of each lane.
    pub fn element(&self) -> &Self {
        if let Self::Vector(_, element) | Self::Lanes(_, element) = self { element } else { self }
    }

    pub fn is_boolean(&self) -> bool {
        matches!(self, Self::Int(width) if width.atom() == Some("1"))
    }
}

impl Definition {
    /// Whether the operation is defined on scalars, and so applies to vectors lane by lane.
    pub fn is_lanewise(&self) -> bool {
        let of_parameters = self.parameters.iter().filter_map(|(_, parameter)| match parameter {
            Parameter::One(pattern) | Parameter::Many(pattern) => Some(pattern),
            Parameter::Numbers => None,
        });
        !of_parameters.chain(&self.results).any(Pattern::is_vector)
    }

    /// The pattern of each of `count` operands, if the operation takes that many.
    pub fn patterns(&self, count: usize) -> Option<Vec<&Pattern>> {
        let mut patterns = Vec::new();
        for (_, parameter) in &self.parameters {
            match parameter {
                Parameter::One(pattern) => patterns.push(pattern),
                Parameter::Many(pattern) => patterns.resize(count.max(patterns.len() + 1), pattern),
                Parameter::Numbers => {}
            }
        }
        (patterns.len() == count).then_some(patterns)
    }

    /// What some of the operands, and then the result that is hoped for, say of the types of the rest.
    pub fn infer(&self, operands: &[Option<Type>], result: Option<&Type>) -> Binding {
        let lanes = |ty: &Type| if let Type::Vector(count, _) = ty { Some(*count) } else { None };
        let mapped_over = operands.iter().flatten().chain(result).find_map(lanes).filter(|_| self.is_lanewise());
        let mut binding = Binding { mapped_over, ..Binding::default() };
        let typed = self.patterns(operands.len()).into_iter().flatten().zip(operands.iter().map(Option::as_ref));
        for (pattern, ty) in typed.chain(self.results.iter().zip([result])) {
            if let Some(ty) = ty {
                binding.unify(pattern, ty);
            }
        }
        binding
    }

    /// Checks one use. Operands whose type is not known yet are passed over; `Binding::type_of` can then supply it.
    pub fn bind(&self, operation: &Operation, operands: &[Option<&Type>], result: &Type) -> Result<Binding, String> {
        let name = self.name;
        if let Some(flag) = operation.flags.iter().find(|flag| !self.accepts_flag(flag)) {
            return Err(format!("`{name}` has no flag `{flag}`"));
        }
        if !self.modes.is_empty()
            && operation.flags.iter().filter(|flag| self.modes.contains(&flag.as_str())).count() != 1
        {
            return Err(format!("`{name}` needs one of {}", self.modes.join(", ")));
        }
        let patterns =
            self.patterns(operands.len()).ok_or_else(|| format!("`{name}` cannot take {} operands", operands.len()))?;
        let mut binding = Binding::default();
        match self.parameters.iter().find(|(_, parameter)| matches!(parameter, Parameter::Numbers)) {
            Some((list, _)) => binding.numbers.push((list, operation.numbers.len() as i128)),
            None if operation.numbers.is_empty() => {}
            None => return Err(format!("`{name}` takes no keys or mask")),
        }
        let results = match result {
            Type::Aggregate(fields) if self.results.len() != 1 => &fields[..],
            _ => std::slice::from_ref(result),
        };
        let is_lanewise = self.is_lanewise();
        if is_lanewise && let Some(Type::Vector(count, _)) = results.first() {
            binding.mapped_over = Some(*count);
        }
        let are_results_alike =
            results.iter().all(|ty| matches!(ty, Type::Vector(..)) == binding.mapped_over.is_some());
        let typed = patterns.into_iter().zip(operands).filter_map(|(pattern, ty)| Some((pattern, (*ty)?)));
        let pairs: Vec<_> = typed.chain(self.results.iter().zip(results)).collect();
        // The first round binds variables, so that the second can check arithmetic on them.
        let mut fits = || pairs.iter().all(|(pattern, ty)| binding.unify(pattern, ty));
        let are_in_step = results.iter().all(|ty| ty.lane_count() == results[0].lane_count());
        let fits = results.len() == self.results.len()
            && are_in_step
            && (are_results_alike || !is_lanewise)
            && fits()
            && fits();
        if fits && self.requires.as_ref().is_none_or(|condition| binding.number(condition) != Some(0)) {
            return Ok(binding);
        }
        let given: Vec<_> = operands.iter().map(|ty| ty.map_or("a literal".into(), Type::to_string)).collect();
        Err(format!("`{name}` cannot take ({}) and give {result}", given.join(", ")))
    }
}

impl Binding {
    /// The type that `pattern` stands for, if its variables are bound.
    pub fn type_of(&self, pattern: &Pattern) -> Option<Type> {
        let size = |form| u32::try_from(self.number(form)?).ok().filter(|&size| size > 0);
        let ty = match pattern {
            Pattern::Int(width) => Type::int(size(width)?),
            Pattern::Pointer(_) => Type::Scalar(Scalar::Pointer(self.pointer?)),
            Pattern::Any(name) | Pattern::Float(name) | Pattern::Address(name) => {
                self.types.iter().find(|(bound, _)| bound == name)?.1.clone()
            }
            Pattern::Vector(count, element) | Pattern::Lanes(count, element) => {
                Type::Vector(size(count)?, self.type_of(element)?.element()?)
            }
        };
        Some(self.mapped_over.zip(ty.element()).map_or(ty, |(count, element)| Type::Vector(count, element)))
    }

    pub(super) fn unify(&mut self, pattern: &Pattern, ty: &Type) -> bool {
        match (pattern, ty) {
            (Pattern::Vector(count, element) | Pattern::Lanes(count, element), &Type::Vector(lanes, scalar)) => {
                self.unify_number(count, lanes) && self.unify(element, &Type::Scalar(scalar))
            }
            (Pattern::Lanes(count, element), Type::Scalar(_)) => self.unify_number(count, 1) && self.unify(element, ty),
            (_, &Type::Vector(lanes, scalar)) => {
                self.mapped_over == Some(lanes) && self.unify(pattern, &Type::Scalar(scalar))
            }
            (Pattern::Int(width), &Type::Scalar(Scalar::Int(bits))) => self.unify_number(width, bits),
            (Pattern::Pointer(width), &Type::Scalar(Scalar::Pointer(pointer))) => {
                *self.pointer.get_or_insert(pointer) == pointer && self.unify_number(width, pointer.bits)
            }
            (Pattern::Float(name), &Type::Scalar(Scalar::Float(format))) => {
                self.formats.push((name, format));
                self.unify(&Pattern::Any(name), ty)
            }
            (Pattern::Address(name), Type::Scalar(Scalar::Pointer(_) | Scalar::Int(32 | 64))) => {
                self.unify(&Pattern::Any(name), ty)
            }
            (Pattern::Any(name), _) => match self.types.iter().find(|(bound, _)| bound == name) {
                Some((_, earlier)) => earlier == ty,
                None => {
                    self.numbers.extend(ty.element().map(|scalar| (*name, scalar.width().into())));
                    if let Type::Scalar(Scalar::Pointer(pointer)) = *ty {
                        self.pointer.get_or_insert(pointer);
                    }
                    self.types.push((name, ty.clone()));
                    true
                }
            },
            _ => false,
        }
    }

    fn unify_number(&mut self, form: &Form, actual: u32) -> bool {
        let Some(known) = self.number(form) else {
            self.numbers.extend(form.atom().map(|name| (name, actual.into())));
            return true;
        };
        known == actual.into()
    }

    /// In a signature, a type variable stands for its width and the list of numbers for its length.
    pub(super) fn number(&self, form: &Form) -> Option<i128> {
        if let Some(atom) = form.atom() {
            return atom.parse().ok().or_else(|| Some(self.numbers.iter().find(|(name, _)| *name == atom)?.1));
        }
        let (head, args) = form.form()?;
        let args: Vec<_> = args.iter().map(|arg| self.number(arg)).collect::<Option<_>>()?;
        if head == "count" { args.first().copied() } else { arithmetic(head, &args) }
    }
}

/// The operators on numbers, which are known before any term is built. Truth is 1 or 0.
pub fn arithmetic(operator: &str, args: &[i128]) -> Option<i128> {
    match (operator, args) {
        ("+", _) => args.iter().try_fold(0i128, |sum, &next| sum.checked_add(next)),
        ("*", _) => args.iter().try_fold(1i128, |product, &next| product.checked_mul(next)),
        ("-", &[a, b]) => a.checked_sub(b),
        ("/", &[a, b]) => a.checked_div_euclid(b),
        ("mod", &[a, b]) => a.checked_rem_euclid(b),
        ("shift-right", &[a, b]) => a.checked_shr(b.try_into().ok()?),
        ("min", &[a, b]) => Some(a.min(b)),
        ("max", &[a, b]) => Some(a.max(b)),
        ("bits-for", &[a]) => Some(a.checked_ilog2().map_or(1, |log| log + 1).into()),
        ("=", &[a, b]) => Some((a == b).into()),
        ("<", &[a, b]) => Some((a < b).into()),
        ("<=", &[a, b]) => Some((a <= b).into()),
        ("not", &[a]) => Some((a == 0).into()),
        ("and", _) => Some(args.iter().all(|&arg| arg != 0).into()),
        ("or", _) => Some(args.iter().any(|&arg| arg != 0).into()),
        _ => None,
    }
}
