//! The part of the encodings language that does not depend on what is computed: names, numbers, control and helpers.
//!
//! It runs while a definition is applied. `encode` extends it to make terms, and `builder` to make nodes.

use super::signature::arithmetic;
use super::{Helper, Library};
use crate::sexp::Sexp;
use crate::source::{Diagnostic, Span};

/// The user's definitions may recurse or repeat without end.
const MAX_CALL_DEPTH: u32 = 1024;
const MAX_CUSTOM_STEPS: u32 = 1 << 18;

pub type Form = Sexp<'static>;
pub type Evaluated<T> = Result<T, Diagnostic>;

pub fn fail<T>(span: Span, message: impl Into<String>) -> Evaluated<T> {
    Err(Diagnostic::new(span, message))
}

/// The names that are bound, the innermost last.
pub struct Scope<Item> {
    names: Vec<(&'static str, Item)>,
    /// Where the names of the current helper start. It cannot see those before.
    frame: usize,
    /// The current expression is from the user's files.
    is_custom: bool,
    depth: u32,
    custom_steps: u32,
}

impl<Item> Scope<Item> {
    pub fn new(is_custom: bool) -> Self {
        Self { names: Vec::with_capacity(32), frame: 0, is_custom, depth: 0, custom_steps: 0 }
    }

    pub fn is_custom(&self) -> bool {
        self.is_custom
    }
}

pub trait Interpreter: Sized {
    /// What an expression gives.
    type Item: Clone;

    fn scope(&mut self) -> &mut Scope<Self::Item>;

    fn number(value: i128) -> Self::Item;

    fn as_number(item: &Self::Item) -> Option<i128>;

    /// A name that has a meaning wherever no binding hides it.
    fn global(&mut self, name: &'static str) -> Option<Self::Item>;

    /// None unless it is a form that decides for itself which of its arguments are evaluated.
    fn special_form(&mut self, head: &'static str, args: &[Form], span: Span) -> Option<Evaluated<Self::Item>>;

    /// An operator that is neither arithmetic nor a helper.
    fn primitive(&mut self, head: &'static str, items: &[Self::Item], span: Span) -> Evaluated<Self::Item>;

    fn define(&mut self, name: &'static str, item: Self::Item) {
        self.scope().names.push((name, item));
    }

    /// Defines a name from `(NAME EXPRESSION)`.
    fn bind(&mut self, binding: &Form) -> Evaluated<()> {
        let Some((name, [expression])) = binding.form() else {
            return fail(binding.span, "expected `(NAME EXPRESSION)`");
        };
        self.evaluate(expression).map(|item| self.define(name, item))
    }

    fn evaluate(&mut self, form: &Form) -> Evaluated<Self::Item> {
        let scope = self.scope();
        if !scope.is_custom {
            return evaluate(self, form);
        }
        scope.custom_steps += 1;
        if scope.custom_steps > MAX_CUSTOM_STEPS || scope.depth > MAX_CALL_DEPTH {
            return fail(form.span, "this repeats or recurses too often");
        }
        stacker::maybe_grow(1 << 20, 8 << 20, || evaluate(self, form))
    }

    fn evaluate_all(&mut self, forms: &[Form]) -> Evaluated<Vec<Self::Item>> {
        forms.iter().map(|form| self.evaluate(form)).collect()
    }

    /// The value of `body` for each index in `(NAME COUNT)`.
    fn each(&mut self, range: &Form, body: &Form) -> Evaluated<Vec<Self::Item>> {
        let mut items = Vec::new();
        repeat(self, range, body, |_, item| items.push(item)).map(|()| items)
    }

    fn operator(&mut self, head: &'static str, items: &[Self::Item], span: Span) -> Evaluated<Self::Item> {
        let numbers = items.iter().map(Self::as_number).collect::<Option<Vec<_>>>();
        if let Some(number) = numbers.and_then(|numbers| arithmetic(head, &numbers)) {
            return Ok(Self::number(number));
        }
        match Library::get().helper(head, self.scope().is_custom).filter(|it| it.parameters.len() == items.len()) {
            Some(Helper { parameters, body, is_custom, .. }) => self.call(head, *is_custom, span, |this| {
                this.scope().names.extend(parameters.iter().copied().zip(items.iter().cloned()));
                this.evaluate(body)
            }),
            None => self.primitive(head, items, span),
        }
    }

    /// Runs the `body` of the helper or operation `name`, which is used at `span`, with none of the current names.
    fn call<T>(
        &mut self,
        name: &str,
        is_custom: bool,
        span: Span,
        body: impl FnOnce(&mut Self) -> Evaluated<T>,
    ) -> Evaluated<T> {
        let scope = self.scope();
        let (frame, was_custom, depth) = (scope.frame, scope.is_custom, scope.depth);
        (scope.frame, scope.is_custom, scope.depth) = (scope.names.len(), is_custom, depth + 1);
        let result = scoped(self, body);
        let scope = self.scope();
        (scope.frame, scope.is_custom, scope.depth) = (frame, was_custom, depth);
        // An error of the user's is shown in the user's file.
        match result {
            Err(error) if was_custom && !is_custom => fail(span, format!("in `{name}`, {}", error.message)),
            result => result,
        }
    }
}

/// Forgets the names that `body` binds.
fn scoped<I: Interpreter, T>(this: &mut I, body: impl FnOnce(&mut I) -> T) -> T {
    let count = this.scope().names.len();
    let result = body(this);
    this.scope().names.truncate(count);
    result
}

fn evaluate<I: Interpreter>(this: &mut I, form: &Form) -> Evaluated<I::Item> {
    if let Some(name) = form.atom() {
        return look_up(this, name).map_or_else(|| fail(form.span, format!("`{name}` is not defined")), Ok);
    }
    let Some((head, args)) = form.form() else { return fail(form.span, "expected `(OPERATOR ...)`") };
    match (head, args) {
        ("let", [bindings, body]) => scoped(this, |this| {
            let Some(bindings) = bindings.list() else { return fail(bindings.span, "expected a list of bindings") };
            bindings.iter().try_for_each(|binding| this.bind(binding))?;
            this.evaluate(body)
        }),
        ("ite", [condition, then, otherwise]) => {
            let condition = this.evaluate(condition)?;
            if let Some(truth) = I::as_number(&condition) {
                return this.evaluate(if truth != 0 { then } else { otherwise });
            }
            let items = [condition, this.evaluate(then)?, this.evaluate(otherwise)?];
            this.operator(head, &items, form.span)
        }
        ("fold", [range, start, body]) => scoped(this, |this| {
            let accumulator = this.scope().names.len();
            this.bind(start)?;
            repeat(this, range, body, |this, item| this.scope().names[accumulator].1 = item)?;
            Ok(this.scope().names[accumulator].1.clone())
        }),
        _ => this.special_form(head, args, form.span).unwrap_or_else(|| {
            let items = this.evaluate_all(args)?;
            this.operator(head, &items, form.span)
        }),
    }
}

fn look_up<I: Interpreter>(this: &mut I, name: &'static str) -> Option<I::Item> {
    let scope = this.scope();
    let bound = scope.names[scope.frame..].iter().rfind(|(own, _)| *own == name).map(|(_, item)| item.clone());
    let literal = || name.parse().ok().or(name.parse::<bool>().ok().map(i128::from)).map(I::number);
    bound.or_else(literal).or_else(|| this.global(name))
}

fn repeat<I: Interpreter>(
    this: &mut I,
    range: &Form,
    body: &Form,
    mut take: impl FnMut(&mut I, I::Item),
) -> Evaluated<()> {
    let Some((name, [count])) = range.form() else { return fail(range.span, "expected `(NAME COUNT)`") };
    let Some(times) = I::as_number(&this.evaluate(count)?) else { return fail(count.span, "expected a number") };
    // The steps of a built-in helper are not counted, but the user's files may give it any number.
    if times > MAX_CUSTOM_STEPS.into() {
        return fail(count.span, "this repeats too often");
    }
    (0..times).try_for_each(|index| {
        let item = scoped(this, |this| {
            this.define(name, I::number(index));
            this.evaluate(body)
        });
        item.map(|item| take(this, item))
    })
}
