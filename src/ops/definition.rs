//! The parts of an `(op ...)` or `(define ...)` form. `docs/encodings.md` describes the language.

use super::{Feature, Form, MemoryAccess, Pattern, Role};
use crate::graph::Operation;
use crate::source::{Diagnostic, Span};
use enumset::EnumSet;
use std::ops::Range;
use std::sync::OnceLock;

#[derive(Debug)]
pub struct Definition {
    pub name: &'static str,
    pub parameters: Vec<(&'static str, Parameter)>,
    /// One pattern for each of the results.
    pub results: Vec<Pattern>,
    pub flags: Vec<&'static str>,
    /// Flags of which exactly one must be given.
    pub modes: Vec<&'static str>,
    /// A condition on the widths and lane counts.
    pub requires: Option<Form>,
    pub lets: Vec<Form>,
    pub values: Vec<Form>,
    /// One condition for all results, or one for each. With none, a lane is poison if that lane of an operand is.
    pub poison: Vec<Form>,
    pub ub: Option<Form>,
    /// The one value is a lane of an operand, poison or not as that is.
    pub moves: bool,
    /// The steps of a composite, which has no other clause for its meaning. The last gives the results.
    pub build: Vec<Form>,
    /// It is from the user's files.
    pub is_custom: bool,
    pub(super) declared_role: Option<Role>,
    /// Without flags, and with any.
    pub(super) features: OnceLock<EnumSet<Feature>>,
    pub(super) flagged_features: OnceLock<EnumSet<Feature>>,
    pub(super) is_monotone: OnceLock<bool>,
    pub(super) accesses: OnceLock<EnumSet<MemoryAccess>>,
}

/// What becomes of undef in an operand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UndefTreatment {
    Passes,
    /// The result has none, because one reading is made once and for all.
    Freezes,
    /// The result has none, because it would be UB.
    Rejects,
}

#[derive(Debug)]
pub enum Parameter {
    One(Pattern),
    /// All the remaining operands.
    Many(Pattern),
    /// The numbers written with the operation.
    Numbers,
}

#[derive(Debug)]
pub struct Helper {
    pub parameters: Vec<&'static str>,
    pub body: Form,
    pub span: Span,
    pub is_custom: bool,
}

impl Definition {
    pub fn parse(form: &Form) -> Result<Self, Diagnostic> {
        let Some(("op", [name, parameters, result, clauses @ ..])) = form.form() else {
            return Err(expected(form, "`(op NAME (PARAMETER...) RESULT CLAUSE...)`"));
        };
        let parameters = parameters.list().ok_or_else(|| expected(parameters, "a list of parameters"))?;
        let mut definition = Self {
            name: word(name)?,
            parameters: parameters.iter().map(parameter).collect::<Result<_, _>>()?,
            results: match result.form() {
                Some(("results", several)) => several.iter().map(Pattern::parse).collect::<Result<_, _>>()?,
                _ => vec![Pattern::parse(result)?],
            },
            flags: Vec::new(),
            modes: Vec::new(),
            requires: None,
            lets: Vec::new(),
            values: Vec::new(),
            poison: Vec::new(),
            ub: None,
            moves: false,
            build: Vec::new(),
            is_custom: false,
            declared_role: None,
            features: OnceLock::new(),
            flagged_features: OnceLock::new(),
            is_monotone: OnceLock::new(),
            accesses: OnceLock::new(),
        };
        let mut seen = Vec::new();
        for clause in clauses {
            let kind = clause.form().map(|(head, _)| if head == "moves" { "value" } else { head });
            if kind != Some("let") && seen.contains(&kind) {
                return Err(Diagnostic::new(clause.span, "there is already a clause that says this"));
            }
            seen.push(kind);
            match clause.form() {
                Some(("flags", names)) => definition.flags = words(names)?,
                Some(("modes", names)) => definition.modes = words(names)?,
                Some(("is", [role])) => definition.declared_role = Some(Role::parse(role)?),
                Some(("where", [condition])) => definition.requires = Some(condition.clone()),
                Some(("let", bindings)) => definition.lets.extend_from_slice(bindings),
                Some(("value", values)) => definition.values = values.to_vec(),
                Some(("moves", [lane])) => (definition.values, definition.moves) = (vec![lane.clone()], true),
                Some(("poison", conditions)) => definition.poison = conditions.to_vec(),
                Some(("ub", [condition])) => definition.ub = Some(condition.clone()),
                Some(("build", steps @ [_, ..])) => definition.build = steps.to_vec(),
                _ => {
                    let clauses =
                        "a `flags`, `modes`, `is`, `where`, `let`, `value`, `moves`, `poison`, `ub` or `build`";
                    return Err(expected(clause, &format!("{clauses} clause")));
                }
            }
        }
        let is_of_primitive = |kind: &Option<_>| matches!(kind, Some("is" | "value" | "poison" | "ub"));
        if let Some(at) = seen.iter().position(is_of_primitive).filter(|_| definition.is_composite()) {
            return Err(Diagnostic::new(clauses[at].span, "with a `build` clause, the parts say this"));
        }
        if !definition.is_composite() && definition.values.len() != definition.results.len() {
            return Err(expected(form, "a `value` clause with one expression for each result"));
        }
        if definition.poison.len() > usize::from(!definition.moves)
            && (definition.moves || definition.poison.len() != definition.results.len())
        {
            return Err(expected(form, "one `poison` condition, or one for each result; with `moves`, none"));
        }
        let after_many = definition.parameters.iter().skip_while(|(_, it)| !matches!(it, Parameter::Many(_))).skip(1);
        if after_many.into_iter().any(|(_, it)| !matches!(it, Parameter::Numbers)) {
            return Err(expected(form, "no operand after a `many` parameter"));
        }
        Ok(definition)
    }

    /// Whether a use whose result is not needed can be left out.
    pub fn is_pure(&self) -> bool {
        self.ub.is_none() && !self.is_composite()
    }

    /// Whether it is built from other operations and accesses to memory, which `builder` puts in its place.
    pub fn is_composite(&self) -> bool {
        !self.build.is_empty()
    }

    /// Whether it gives its first operand as it is, and only makes it UB for that to be undef or poison.
    pub fn only_checks_operand(&self) -> bool {
        match (&self.values[..], self.parameters.first()) {
            ([value], Some((name, Parameter::One(_)))) if self.lets.is_empty() && !self.is_custom => {
                matches!(value.form(), Some(("settled", [operand])) if operand.atom() == Some(name))
            }
            _ => false,
        }
    }

    /// Whether it gives its first operand as it is, or poison.
    pub fn only_restricts_operand(&self) -> bool {
        let is_plain = self.is_pure() && !self.is_custom && self.declared_role.is_none() && self.lets.is_empty();
        matches!((&self.values[..], self.parameters.first()),
            ([value], Some((name, Parameter::One(_)))) if is_plain && value.atom() == Some(name))
    }

    /// Which of `count` arguments go to the `numbers` parameter, where each other parameter takes one.
    pub fn place_of_numbers(&self, count: usize) -> Range<usize> {
        let at = self.parameters.iter().position(|(_, parameter)| matches!(parameter, Parameter::Numbers));
        at.zip((count + 1).checked_sub(self.parameters.len())).map_or(0..0, |(at, length)| at..at + length)
    }

    /// Which operand is the address, or a vector of them, if just one is.
    pub fn address_position(&self) -> Option<usize> {
        let operands = self.parameters.iter().filter(|(_, parameter)| !matches!(parameter, Parameter::Numbers));
        let is_address =
            |it: &Parameter| matches!(it, Parameter::One(it) if matches!(it.element(), Pattern::Address(_)));
        let mut positions = operands.enumerate().filter(|(_, (_, it))| is_address(it)).map(|(at, _)| at);
        positions.next().filter(|_| positions.next().is_none())
    }

    /// Each flag and mode, with 1 if the use has it and otherwise 0.
    pub fn flag_values(&self, used: &Operation) -> impl Iterator<Item = (&'static str, i128)> {
        self.flags.iter().chain(&self.modes).map(|&flag| (flag, used.flags.iter().any(|given| given == flag).into()))
    }

    pub fn undef_treatment(&self) -> UndefTreatment {
        let all_are =
            |wanted: &str| self.values.iter().all(|value| value.form().is_some_and(|(head, _)| head == wanted));
        match () {
            () if all_are("settled") => UndefTreatment::Rejects,
            () if all_are("frozen") => UndefTreatment::Freezes,
            () => UndefTreatment::Passes,
        }
    }

    pub fn accepts_flag(&self, flag: &str) -> bool {
        self.flags.contains(&flag) || self.modes.contains(&flag)
    }
}

impl Helper {
    pub(super) fn parse(form: &Form) -> Result<Self, Diagnostic> {
        match form.form() {
            Some(("define", [head, body])) if let Some((_, parameters)) = head.form() => {
                Ok(Self { parameters: words(parameters)?, body: body.clone(), span: form.span, is_custom: false })
            }
            _ => Err(expected(form, "`(define (NAME PARAMETER...) BODY)`")),
        }
    }
}

pub(super) fn alias_target(form: &Form) -> Result<&'static str, Diagnostic> {
    match form.form() {
        Some(("alias", [_, target])) => word(target),
        _ => Err(expected(form, "`(alias NAME OPERATION)`")),
    }
}

fn parameter(form: &Form) -> Result<(&'static str, Parameter), Diagnostic> {
    let Some((name, [kind])) = form.form() else { return Err(expected(form, "`(NAME TYPE)`")) };
    let parameter = match kind.form() {
        Some(("many", [pattern])) => match Pattern::parse(pattern)? {
            each if each.is_vector() => return Err(expected(pattern, "a scalar type")),
            each => Parameter::Many(each),
        },
        _ if kind.atom() == Some("numbers") => Parameter::Numbers,
        _ => Parameter::One(Pattern::parse(kind)?),
    };
    Ok((name, parameter))
}

fn word(form: &Form) -> Result<&'static str, Diagnostic> {
    form.atom().ok_or_else(|| expected(form, "a name"))
}

fn words(forms: &[Form]) -> Result<Vec<&'static str>, Diagnostic> {
    forms.iter().map(word).collect()
}

pub(super) fn expected(form: &Form, what: &str) -> Diagnostic {
    Diagnostic::new(form.span, format!("expected {what}"))
}
