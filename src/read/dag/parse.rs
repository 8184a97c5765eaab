//! From the lines of one DAG to its nodes.

use super::inert::{Printed, is_inert};
use super::syntax::{Dag, Id, Node, Use};
use crate::source::{Diagnostic, Span};
use index_vec::IndexVec;
use rustc_hash::{FxHashMap, FxHashSet};

/// Nodes with no operands whose details go on after their brackets, or have none.
const LEAVES: &[&str] = &[
    "Register",
    "ValueType",
    "ExternalSymbol",
    "GlobalAddress",
    "GlobalTLSAddress",
    "ConstantPool",
    "BlockAddress",
    "JumpTable",
];

pub struct Line<'a> {
    pub text: &'a str,
    pub span: Span,
}

/// A node whose operands are still text.
struct Parsed<'a> {
    node: Node<'a>,
    operands: Vec<&'a str>,
}

/// Whether this starts like `t5: i32 = `.
pub fn is_node(line: &str) -> bool {
    heading(line).is_some()
}

fn heading(line: &str) -> Option<(&str, &str, &str)> {
    let (name, rest) = line.trim_start().split_once(": ")?;
    let (types, rest) = rest.split_once(" = ")?;
    (is_id(name) && !types.contains(' ')).then_some((name, types, rest))
}

fn is_id(word: &str) -> bool {
    let is_all = |digits: &str, radix| !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix));
    word.strip_prefix('t').is_some_and(|digits| is_all(digits, 10))
        || word.strip_prefix("0x").is_some_and(|digits| is_all(digits, 16))
}

/// `t5` or `t5:1`.
fn reference(word: &str) -> Option<(&str, usize)> {
    let (name, result) = word.split_once(':').unwrap_or((word, "0"));
    Some((name, result.parse().ok()?)).filter(|_| is_id(name))
}

/// The positions in `text` that are outside all brackets and quotes, with their characters.
fn outermost(text: &str) -> impl Iterator<Item = (usize, char)> {
    let (mut depth, mut quote, mut previous) = (0u32, None, ' ');
    text.char_indices().filter(move |&(_, character)| {
        let is_outside = depth == 0 && quote.is_none();
        match character {
            _ if quote.is_some() => quote = quote.filter(|&quote| quote != character),
            '"' | '`' | '\'' => quote = Some(character),
            '<' | '(' | '[' | '{' => depth += 1,
            '>' if previous == '-' => {}
            '>' | ')' | ']' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        previous = character;
        is_outside
    })
}

pub fn split_list(text: &str) -> Vec<&str> {
    let commas = outermost(text).filter(|&(_, character)| character == ',').map(|(at, _)| at).chain([text.len()]);
    let pieces = commas.scan(0, |start, end| Some(text[std::mem::replace(start, end + 1)..end].trim()));
    pieces.filter(|piece| !piece.is_empty()).collect()
}

/// Splits off the bracketed group that `text` starts with, if there is one.
pub fn take_group(text: &str) -> (&str, &str) {
    let is_group = text.starts_with(['<', '[', '(']);
    text.split_at(if is_group { outermost(text).nth(1).map_or(text.len(), |(at, _)| at) } else { 0 })
}

fn take_opcode(text: &str) -> (&str, &str) {
    if text.starts_with("<<") {
        return take_group(text);
    }
    let is_plain = |character: char| character.is_ascii_alphanumeric() || "_.".contains(character);
    let end = |from: usize| text[from..].find(|character| !is_plain(character)).map_or(text.len(), |at| from + at);
    text.split_at(if text[end(0)..].starts_with("::") { end(end(0) + 2) } else { end(0) })
}

/// Splits off what `-dag-dump-verbose` adds, and the mark of divergence. Keeps those that are not inert.
fn take_remarks(mut text: &str) -> (Vec<&str>, &str) {
    let mut kept = Vec::new();
    while let Some(rest) = text.strip_prefix(' ') {
        let (remark, rest) = match rest.strip_prefix("# D:") {
            Some(digits) => rest.split_at(rest.len() - digits.trim_start_matches(|it: char| it.is_ascii_digit()).len()),
            None if rest.starts_with('[') => take_group(rest),
            None => break,
        };
        kept.extend(Some(remark).filter(|remark| !is_inert(Printed::Remark, remark)));
        text = rest;
    }
    (kept, text)
}

/// The details of a leaf, and the remarks after them that are not inert.
fn leaf_details(text: &str) -> (&str, Vec<&str>) {
    let start = [" [ORD=", " [ID=", " # D:"].into_iter().filter_map(|mark| text.find(mark)).min().unwrap_or(text.len());
    let (mut remarks, rest) = take_remarks(&text[start..]);
    remarks.extend(Some(rest.trim()).filter(|rest| !rest.is_empty()));
    (text[..start].trim(), remarks)
}

/// `f.c:3:7` or `f.c:3:7 @[ g.c:9:1 ]`, which follows the last operand.
fn is_source_location(piece: &str) -> bool {
    let place = piece.split(" @[").next().unwrap_or(piece);
    reference(place).is_none() && place.rsplit_once(':').is_some_and(|(_, line)| line.parse::<u32>().is_ok())
}

fn printed<'a>(line: &Line<'a>) -> Option<Parsed<'a>> {
    let (name, types, rest) = heading(line.text)?;
    let (opcode, mut rest) = take_opcode(rest.trim_end());
    let types = types.split(',').collect();
    let mut node = Node { name, opcode, types, flags: Vec::new(), details: "", operands: Vec::new(), span: line.span };
    if LEAVES.contains(&node.plain_opcode()) {
        (node.details, node.flags) = leaf_details(split_list(rest).first().copied().unwrap_or_default());
        return Some(Parsed { node, operands: Vec::new() });
    }
    while let Some(words) = rest.strip_prefix(' ') {
        let (word, after) = words.split_at(words.find([' ', '<', ',']).unwrap_or(words.len()));
        if word.is_empty() || !word.bytes().all(|byte| byte.is_ascii_lowercase()) {
            break;
        }
        node.flags.push(word);
        rest = after;
    }
    (node.details, rest) = take_group(rest);
    let (remarks, rest) = take_remarks(rest);
    node.flags.extend(remarks);
    let mut operands = split_list(rest);
    operands.pop_if(|last| is_source_location(last));
    Some(Parsed { node, operands }).filter(|_| !opcode.is_empty())
}

/// `Constant:i32<5>`.
fn inline_leaf(text: &str, span: Span) -> Option<Node<'_>> {
    let (opcode, rest) = take_opcode(text);
    let rest = rest.strip_prefix(':')?;
    let (ty, details) =
        rest.split_at(rest.find(|character: char| !character.is_ascii_alphanumeric()).unwrap_or(rest.len()));
    let (details, flags) = leaf_details(details);
    let node = Node { name: "", opcode, types: vec![ty], flags, details, operands: Vec::new(), span };
    Some(node).filter(|_| !opcode.is_empty() && !ty.is_empty())
}

/// How many nodes the lines show, counting each distinct leaf once.
pub fn count_nodes(lines: &[Line]) -> usize {
    let nodes = lines.iter().filter_map(printed);
    let names =
        nodes.flat_map(|it| it.operands.into_iter().filter(|text| reference(text).is_none()).chain([it.node.name]));
    names.collect::<FxHashSet<_>>().len()
}

/// There is at least one line, and the last is the root.
pub fn dag<'a>(lines: &[Line<'a>]) -> Result<Dag<'a>, Diagnostic> {
    let mut waiting: FxHashMap<&str, Parsed> = FxHashMap::default();
    let mut root = "";
    for line in lines {
        let it = printed(line).ok_or_else(|| Diagnostic::new(line.span, "expected an opcode after `=`"))?;
        root = it.node.name;
        let outline = |it: &Parsed<'a>| {
            (it.node.opcode, it.node.details, [&it.node.types, &it.node.flags, &it.operands].map(Vec::clone))
        };
        if waiting.get(root).is_some_and(|earlier| outline(earlier) != outline(&it)) {
            return Err(Diagnostic::new(line.span, format!("`{root}` is defined twice, in different ways")));
        }
        waiting.insert(root, it);
    }
    let mut nodes: IndexVec<Id, Node> = IndexVec::new();
    let mut done: FxHashMap<&str, Id> = FxHashMap::default();
    let mut path: Vec<_> = waiting.remove(root).into_iter().collect();
    while let Some(top) = path.last_mut() {
        let Some(&text) = top.operands.get(top.node.operands.len()) else {
            let node = path.pop().expect("it has a top").node;
            done.insert(node.name, nodes.push(node));
            continue;
        };
        let span = top.node.span;
        let (name, result) = reference(text).unwrap_or((text, 0));
        if let Some(&node) = done.get(name) {
            if result >= nodes[node].types.len() {
                return Err(Diagnostic::new(span, format!("`{name}` has no result {result}")));
            }
            top.node.operands.push(Use { node, result });
        } else if !is_id(name) {
            let leaf =
                inline_leaf(text, span).ok_or_else(|| Diagnostic::new(span, format!("`{text}` is not an operand")))?;
            done.insert(text, nodes.push(leaf));
        } else if let Some(operand) = waiting.remove(name) {
            path.push(operand);
        } else {
            let is_cycle = path.iter().any(|user| user.node.name == name);
            let why = if is_cycle { "depends on itself" } else { "is not defined; is the DAG cut short?" };
            return Err(Diagnostic::new(span, format!("`{name}` {why}")));
        }
    }
    Ok(Dag { nodes })
}
