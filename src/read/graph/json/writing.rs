//! From the syntax of rules to their JSON form.

use super::VERSION;
use super::wire::{self, Value};
use crate::read::graph::syntax::{
    Body, Channel, Document, Exit, Input, InputKind, Macro, Node, Parameter, Range, Rule, Statement, Target, Word,
};

pub fn write(document: &Document) -> String {
    let one_macro = |it: &Macro| wire::Macro {
        name: it.name.to_string(),
        parameters: it.parameters.iter().map(parameter).collect(),
        body: body(&it.body),
    };
    let rules = wire::Rules {
        schema: None,
        version: VERSION,
        macros: document.macros.iter().map(|it| one_macro(it)).collect(),
        rules: document.rules.iter().map(|it| rule(it)).collect(),
    };
    serde_json::to_string_pretty(&rules).expect("all keys are strings") + "\n"
}

/// Numbers that every reader of JSON keeps exact are written as numbers.
fn value(written: &impl ToString) -> Value {
    let text = written.to_string();
    text.parse::<i32>().map_or(Value::Text(text), |number| Value::Signed(number.into()))
}

fn values(written: &[impl ToString]) -> Vec<Value> {
    written.iter().map(value).collect()
}

fn details(details: Option<&Word>) -> Option<serde_json::Value> {
    details.and_then(|details| serde_json::from_str(&details.text).ok())
}

fn rule(it: &Rule) -> wire::Rule {
    let range = |range: &Range| wire::Range { name: range.name.to_string(), stretches: range.stretches.clone() };
    wire::Rule {
        name: it.name.text.clone(),
        converted: details(it.converted.as_ref()),
        unsupported: it.unsupported.clone(),
        ranges: it.ranges.iter().map(range).collect(),
        inputs: it.inputs.iter().map(input).collect(),
        require: it.requires.iter().map(ToString::to_string).collect(),
        before: body(&it.sides[0]),
        after: body(&it.sides[1]),
    }
}

fn input(it: &Input) -> wire::Input {
    let named = wire::Input { name: it.name.to_string(), ..wire::Input::default() };
    match &it.kind {
        InputKind::Value { ty, is_defined, is_loose } => {
            wire::Input { ty: Some(ty.to_string()), defined: *is_defined, loose: *is_loose, ..named }
        }
        InputKind::Constant(ty) => wire::Input { ty: Some(ty.to_string()), is_constant: true, ..named },
        InputKind::Mask { entries, lanes } => wire::Input { mask: Some([value(entries), value(lanes)]), ..named },
    }
}

fn parameter(it: &Parameter) -> wire::Parameter {
    wire::Parameter { name: it.name.to_string(), ty: it.ty.to_string() }
}

fn body(body: &Body) -> Vec<wire::Statement> {
    let channel = |it: &Channel| wire::Channel {
        label: it.label.to_string(),
        parameters: it.parameters.iter().map(parameter).collect(),
    };
    let statement = |statement: &Statement| match statement {
        Statement::Join(channels) => {
            let channels = channels.iter().map(channel).collect();
            wire::Statement { op: Some("join".into()), channels, ..wire::Statement::default() }
        }
        Statement::Node(it) => node(it),
        Statement::Exit(_, it) => exit(it),
    };
    body.statements.iter().map(statement).collect()
}

fn node(it: &Node) -> wire::Statement {
    let key = |key: &Word| if it.op.text == "phi" { value(key) } else { value(&key.text) };
    wire::Statement {
        name: it.result.as_ref().map(|result| result.name.to_string()),
        ty: it.result.as_ref().map(|result| result.ty.to_string()),
        op: Some(it.op.text.clone()).filter(|op| !op.is_empty()),
        flags: it.flags.clone(),
        callee: it.callee.as_ref().map(|callee| callee.text.clone()),
        args: it.operands.iter().map(|(_, operand)| value(operand)).collect(),
        keys: it.operands.iter().filter_map(|(word, _)| word.as_ref().map(key)).collect(),
        numbers: values(&it.numbers),
        constant: it.floats,
        details: details(it.details.as_ref()),
        ..wire::Statement::default()
    }
}

fn exit(exit: &Exit) -> wire::Statement {
    let way = |key: Option<&Word>, to: &Target| wire::Target {
        key: key.map(|key| value(&key.text)),
        label: to.label.to_string(),
        args: values(&to.arguments),
    };
    let (op, args, to) = match exit {
        Exit::Return(results) => ("return", values(results), Vec::new()),
        Exit::Unwind(exception) => ("unwind", vec![value(exception)], Vec::new()),
        Exit::Unreachable => ("unreachable", Vec::new(), Vec::new()),
        Exit::Jump(to) => ("jump", Vec::new(), vec![way(None, to)]),
        Exit::Fork(all) => ("fork", Vec::new(), all.iter().map(|to| way(None, to)).collect()),
        Exit::Cond(selector, ways) => {
            ("cond", vec![value(selector)], ways.iter().map(|(key, to)| way(Some(key), to)).collect())
        }
    };
    wire::Statement { op: Some(op.into()), args, to, ..wire::Statement::default() }
}
