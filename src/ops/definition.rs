//! The parts of an `(op ...)` or `(define ...)` form. `docs/encodings.md` describes the language.

use super::{Feature, Pattern, Role};
use crate::sexp::Sexp;
use crate::source::{Diagnostic, Span};
use enumset::EnumSet;
use std::sync::OnceLock;

type Form = Sexp<'static>;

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
    /// It is from the user's files.
    pub is_custom: bool,
    pub(super) declared_role: Option<Role>,
    /// Without flags, and with any.
    pub(super) features: OnceLock<EnumSet<Feature>>,
    pub(super) flagged_features: OnceLock<EnumSet<Feature>>,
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
            is_custom: false,
            declared_role: None,
            features: OnceLock::new(),
            flagged_features: OnceLock::new(),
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
                _ => {
                    return Err(expected(
                        clause,
                        "a `flags`, `modes`, `is`, `where`, `let`, `value`, `moves`, `poison` or `ub` clause",
                    ));
                }
            }
        }
        if definition.values.len() != definition.results.len() {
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
        self.ub.is_none()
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
