//! From the JSON form of rules to their syntax.

use super::places::Place;
use super::wire::{self, Value};
use crate::read::graph::syntax::{
    Body, Channel, Document, Exit, Expr, Input, InputKind, Macro, Node, Parameter, Range, Rule, Statement, Target, Word,
};
use crate::read::graph::{fail, parse};
use crate::read::tokens::Parsed;

pub fn document(rules: &wire::Rules, at: &Place) -> Parsed<Document> {
    let one_macro = |it: &wire::Macro, at: &Place| {
        let parameters = each(&it.parameters, at.field("parameters"), parameter)?;
        Ok(Macro { name: name(&it.name, at, "name")?, parameters, body: body(&it.body, at.field("body"))? }.into())
    };
    Ok(Document {
        macros: each(&rules.macros, at.field("macros"), one_macro)?,
        rules: each(&rules.rules, at.field("rules"), |it, at| rule(it, at).map(Into::into))?,
    })
}

fn each<T, U>(items: &[T], at: &Place, read: impl Fn(&T, &Place) -> Parsed<U>) -> Parsed<Vec<U>> {
    items.iter().enumerate().map(|(index, item)| read(item, at.item(index))).collect()
}

fn name(text: &str, at: &Place, field: &str) -> Parsed<Word> {
    parse::name(text, at.field(field).span)
}

fn text(value: &Value) -> String {
    match value {
        Value::Signed(number) => number.to_string(),
        Value::Unsigned(number) => number.to_string(),
        Value::Text(text) => text.clone(),
    }
}

fn expression(value: &Value, at: &Place) -> Parsed<Expr> {
    parse::expression(&text(value), at.span)
}

fn details(details: Option<&serde_json::Value>, at: &Place) -> Option<Word> {
    details.map(|details| Word::new(details.to_string(), at.span))
}

fn rule(it: &wire::Rule, at: &Place) -> Parsed<Rule> {
    if [&it.before, &it.after].iter().any(|side| side.is_empty() != it.unsupported.is_some()) {
        return fail(at.span, "a rule has statements in both `before` and `after`, unless it is `unsupported`");
    }
    let range =
        |it: &wire::Range, at: &Place| Ok(Range { name: name(&it.name, at, "name")?, stretches: it.stretches.clone() });
    Ok(Rule {
        name: Word::new(&it.name, at.field("name").span),
        converted: details(it.converted.as_ref(), at.field("converted")),
        unsupported: it.unsupported.clone(),
        ranges: each(&it.ranges, at.field("for"), range)?,
        inputs: each(&it.inputs, at.field("inputs"), input)?,
        requires: each(&it.require, at.field("require"), |text, at| parse::expression(text, at.span))?,
        sides: [body(&it.before, at.field("before"))?, body(&it.after, at.field("after"))?],
    })
}

fn input(it: &wire::Input, at: &Place) -> Parsed<Input> {
    let ty = it.ty.as_ref().map(|ty| parse::ty(ty, at.field("type").span)).transpose()?;
    let kind = match (ty, &it.mask) {
        _ if it.loose && (it.is_constant || it.mask.is_some()) => return fail(at.span, "a constant cannot be `loose`"),
        (Some(ty), None) if it.is_constant => InputKind::Constant(ty),
        (Some(ty), None) => InputKind::Value { ty, is_defined: it.defined, is_loose: it.loose },
        (None, Some(counts)) => {
            let count = |index: usize| expression(&counts[index], at.field("mask").item(index));
            InputKind::Mask { entries: count(0)?, lanes: count(1)? }
        }
        _ => return fail(at.span, "an input has either a `type` or a `mask`"),
    };
    Ok(Input { name: name(&it.name, at, "name")?, kind })
}

fn parameter(it: &wire::Parameter, at: &Place) -> Parsed<Parameter> {
    Ok(Parameter { name: name(&it.name, at, "name")?, ty: parse::ty(&it.ty, at.field("type").span)? })
}

fn body(statements: &[wire::Statement], at: &Place) -> Parsed<Body> {
    Ok(Body { statements: each(statements, at, statement)?, end: at.span })
}

/// A field that meant nothing here would be passed over in silence.
fn allow_only(it: &wire::Statement, at: &Place, allowed: &[&str]) -> Parsed<()> {
    let fields = [
        ("name", it.name.is_some()),
        ("type", it.ty.is_some()),
        ("flags", !it.flags.is_empty()),
        ("callee", it.callee.is_some()),
        ("args", !it.args.is_empty()),
        ("keys", !it.keys.is_empty()),
        ("numbers", !it.numbers.is_empty()),
        ("channels", !it.channels.is_empty()),
        ("to", !it.to.is_empty()),
        ("constant", it.constant),
        ("details", it.details.is_some()),
    ];
    match fields.iter().find(|(field, is_given)| *is_given && !allowed.contains(field)) {
        Some((field, _)) => fail(at.field(field).span, format!("this statement takes no `{field}`")),
        None => Ok(()),
    }
}

fn statement(it: &wire::Statement, at: &Place) -> Parsed<Statement> {
    let op = it.op.as_deref().unwrap_or_default();
    let allowed: &[_] = match op {
        "join" => &["channels"],
        "return" | "unwind" => &["args"],
        "jump" | "fork" => &["to"],
        "cond" => &["args", "to"],
        "unreachable" => &[],
        _ => return node(it, at).map(|node| Statement::Node(node.into())),
    };
    allow_only(it, at, allowed)?;
    let (mut args, mut to) = (each(&it.args, at.field("args"), expression)?, each(&it.to, at.field("to"), target)?);
    if to.iter().any(|(key, _)| key.is_some() != (op == "cond")) {
        return fail(at.field("to").span, "each way of a `cond` has a `key`, and no other way does");
    }
    let channel = |it: &wire::Channel, at: &Place| {
        Ok(Channel {
            label: name(&it.label, at, "label")?,
            parameters: each(&it.parameters, at.field("parameters"), parameter)?,
        })
    };
    let exit = match (op, args.len(), to.len()) {
        ("join", ..) if it.channels.is_empty() => return fail(at.span, "a `join` needs `channels`"),
        ("join", ..) => return each(&it.channels, at.field("channels"), channel).map(Statement::Join),
        ("return", ..) => Exit::Return(args),
        ("unreachable", ..) => Exit::Unreachable,
        ("unwind", 1, _) => Exit::Unwind(args.remove(0)),
        ("jump", _, 1) => Exit::Jump(to.remove(0).1),
        ("fork", _, 1..) => Exit::Fork(to.into_iter().map(|(_, target)| target).collect()),
        ("cond", 1, 1..) => {
            Exit::Cond(args.remove(0), to.into_iter().filter_map(|(key, to)| Some((key?, to))).collect())
        }
        (_, args, to) => return fail(at.span, format!("`{op}` cannot have {args} in `args` and {to} in `to`")),
    };
    Ok(Statement::Exit(at.span, exit))
}

fn target(it: &wire::Target, at: &Place) -> Parsed<(Option<Word>, Target)> {
    let key = it.key.as_ref().map(|key| parse::key(&text(key), at.field("key").span)).transpose()?;
    Ok((key, Target { label: name(&it.label, at, "label")?, arguments: each(&it.args, at.field("args"), expression)? }))
}

fn node(it: &wire::Statement, at: &Place) -> Parsed<Node> {
    allow_only(it, at, &["name", "type", "flags", "callee", "args", "keys", "numbers", "constant", "details"])?;
    let op = Word::new(it.op.clone().unwrap_or_default(), at.field("op").span);
    let result = match (&it.name, &it.ty) {
        (Some(name), Some(ty)) => Some(parameter(&wire::Parameter { name: name.clone(), ty: ty.clone() }, at)?),
        (None, None) if it.op.is_some() => None,
        _ => return fail(at.span, "a node that gives a value has both a `name` and a `type`"),
    };
    let (key, unkeyed): (fn(&str, _) -> _, _) = if op.text == "phi" { (parse::name, 0) } else { (parse::key, 1) };
    let keys = each(&it.keys, at.field("keys"), |it, at| key(&text(it), at.span))?;
    if !keys.is_empty() && keys.len() + unkeyed != it.args.len() {
        return fail(
            at.field("keys").span,
            format!("these {} keys do not fit {} arguments", keys.len(), it.args.len()),
        );
    }
    let keys = std::iter::repeat_n(None, unkeyed).chain(keys.into_iter().map(Some)).chain(std::iter::repeat(None));
    Ok(Node {
        result,
        op,
        flags: it.flags.clone(),
        callee: it.callee.as_ref().map(|callee| Word::new(callee, at.field("callee").span)),
        operands: keys.zip(each(&it.args, at.field("args"), expression)?).collect(),
        numbers: each(&it.numbers, at.field("numbers"), expression)?,
        details: details(it.details.as_ref(), at.field("details")),
        floats: it.constant,
        span: at.span,
    })
}
