//! Terms as standard SMT-LIB. A term one bit wide is printed with sort `Bool`.

use super::{Model, Op, SymbolId, TermId, Terms, float};
use crate::bits::Bits;
use rustc_hash::FxHashSet;
use std::fmt::Write;

/// Declarations and one assertion, without `set-logic` or `check-sat`.
pub struct Script {
    pub text: String,
    pub logic: &'static str,
    /// The uses of symbols that a model must give values for, each with its name in `text` and its width.
    pub leaves: Vec<(TermId, String, u32)>,
}

impl Script {
    /// The same question, with no model wanted.
    pub fn without_leaves(&self) -> Self {
        Self { text: self.text.clone(), logic: self.logic, leaves: Vec::new() }
    }

    /// From a value for each leaf.
    pub fn model(&self, terms: &Terms, values: Vec<Bits>) -> Model {
        let mut model = Model::default();
        for ((leaf, ..), value) in self.leaves.iter().zip(values) {
            let node = terms.node(*leaf);
            let args: Vec<_> = node.args.iter().map(|&arg| model.evaluate(terms, arg)).collect();
            if let Op::Symbol(symbol) = node.op {
                model.set(symbol, &args, value);
            }
        }
        model
    }

    /// Asks for values of the other symbols that make `goal` hold for all values of the variables in `for_all`.
    pub fn new(terms: &Terms, goal: TermId, for_all: &[TermId]) -> Self {
        let goal = float::lower(terms, goal);
        let printer = Printer { terms };
        let bound: FxHashSet<_> = for_all.iter().copied().collect();
        let mut under_quantifier = bound.clone();
        let mut functions = FxHashSet::default();
        let (mut text, mut leaves) = (String::new(), Vec::new());
        let (mut outer, mut inner) = (Lets::default(), Lets::default());
        for term in terms.cone(&[goal]) {
            let node = terms.node(term);
            if bound.contains(&term) || matches!(node.op, Op::Const(_)) {
                continue;
            }
            let name = printer.name(term);
            if let Op::Symbol(symbol) = node.op
                && !node.args.is_empty()
                && functions.insert(symbol)
            {
                let domain: Vec<_> = node.args.iter().map(|&arg| sort(terms.width(arg))).collect();
                let _ = writeln!(
                    text,
                    "(declare-fun {} ({}) {})",
                    printer.symbol(symbol),
                    domain.join(" "),
                    sort(node.width)
                );
            }
            if node.args.iter().any(|arg| under_quantifier.contains(arg)) {
                under_quantifier.insert(term);
                inner.bind(&name, &printer.expression(term));
            } else if matches!(node.op, Op::Symbol(_)) {
                let _ = writeln!(text, "(declare-const {name} {})", sort(node.width));
                if !node.args.is_empty() {
                    outer.require(&format!("(= {name} {})", printer.expression(term)));
                }
                leaves.push((term, name, node.width));
            } else {
                outer.bind(&name, &printer.expression(term));
            }
        }
        let mut body = inner.around(&printer.name(goal));
        if !for_all.is_empty() {
            let binders: String =
                for_all.iter().map(|&v| format!("({} {})", printer.name(v), sort(terms.width(v)))).collect();
            body = format!("(forall ({binders})\n{body})");
        }
        let _ = writeln!(text, "(assert\n{})", outer.around(&body));
        let logic = match (for_all.is_empty(), functions.is_empty()) {
            (true, true) => "QF_BV",
            (true, false) => "QF_UFBV",
            (false, true) => "BV",
            (false, false) => "UFBV",
        };
        Self { text, logic, leaves }
    }
}

/// Reads a value as solvers print it: `true`, `5`, `#b101`, `#xff` or `(_ bv5 8)`.
pub fn parse_value(text: &str, width: u32) -> Option<Bits> {
    match text.trim() {
        "true" => Some(true.into()),
        "false" => Some(false.into()),
        text if let Some(digits) = text.strip_prefix("#b") => Bits::parse(width, digits, 2),
        text if let Some(digits) = text.strip_prefix("#x") => Bits::parse(width, digits, 16),
        text if !text.starts_with('(') => Bits::parse(width, text, 10),
        text => Bits::parse(width, text.split_whitespace().nth(1)?.strip_prefix("bv")?, 10),
    }
    .filter(|bits| bits.width() == width)
}

fn sort(width: u32) -> String {
    if width == 1 { "Bool".into() } else { format!("(_ BitVec {width})") }
}

/// Forms that are open around what follows. Solvers read nested `let`s in linear time, but not `define-fun`s.
#[derive(Default)]
struct Lets {
    text: String,
    depth: usize,
}

impl Lets {
    fn bind(&mut self, name: &str, value: &str) {
        let _ = writeln!(self.text, " (let (({name} {value}))");
        self.depth += 1;
    }

    fn require(&mut self, condition: &str) {
        let _ = writeln!(self.text, " (and {condition}");
        self.depth += 1;
    }

    fn around(self, body: &str) -> String {
        format!("{} {body}{}", self.text, ")".repeat(self.depth))
    }
}

struct Printer<'t> {
    terms: &'t Terms,
}

impl Printer<'_> {
    fn symbol(&self, symbol: SymbolId) -> String {
        let label = self.terms.symbol(symbol).label.chars().take(40);
        let plain: String = label.map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
        format!("s{}_{plain}", symbol.index())
    }

    fn name(&self, term: TermId) -> String {
        match (self.terms.as_const(term), self.terms.as_variable(term)) {
            (Some(bits), _) if bits.width() == 1 => bits.is_one().to_string(),
            (Some(bits), _) => format!("(_ bv{bits} {})", bits.width()),
            (_, Some(symbol)) => self.symbol(symbol),
            _ => format!("t{}", term.index()),
        }
    }

    fn as_vector(&self, term: TermId) -> String {
        if self.terms.width(term) == 1 { format!("(ite {} #b1 #b0)", self.name(term)) } else { self.name(term) }
    }

    fn expression(&self, term: TermId) -> String {
        let node = self.terms.node(term);
        let plain = |head: &str| format!("({head} {})", self.join(&node.args, Self::name));
        let on_vectors = |head: &str| format!("({head} {})", self.join(&node.args, Self::as_vector));
        let chain = |head: &str| {
            let rest: String = node.args[1..].iter().map(|&arg| format!(" {})", self.as_vector(arg))).collect();
            format!("{}{}{rest}", format!("({head} ").repeat(node.args.len() - 1), self.as_vector(node.args[0]))
        };
        let vector = match &node.op {
            Op::Const(_) => return self.name(term),
            Op::Wire => return self.name(node.args[0]),
            Op::Float(..) => unreachable!("float operations have become circuits"),
            Op::Symbol(symbol) => return plain(&self.symbol(*symbol)),
            Op::Not if node.width == 1 => return plain("not"),
            Op::And if node.width == 1 => return plain("and"),
            Op::Xor if node.width == 1 => return plain("xor"),
            Op::Ite => return plain("ite"),
            Op::Eq => return plain("="),
            Op::Ult => return on_vectors("bvult"),
            Op::Slt => return on_vectors("bvslt"),
            Op::Not => on_vectors("bvnot"),
            Op::And => chain("bvand"),
            Op::Xor => chain("bvxor"),
            Op::Add => chain("bvadd"),
            Op::Mul => chain("bvmul"),
            Op::Concat => chain("concat"),
            Op::UDiv => on_vectors("bvudiv"),
            Op::URem => on_vectors("bvurem"),
            Op::SDiv => on_vectors("bvsdiv"),
            Op::SRem => on_vectors("bvsrem"),
            Op::Shl => on_vectors("bvshl"),
            Op::LShr => on_vectors("bvlshr"),
            Op::AShr => on_vectors("bvashr"),
            Op::Extract { low } => on_vectors(&format!("(_ extract {} {low})", low + node.width - 1)),
        };
        if node.width == 1 { format!("(= #b1 {vector})") } else { vector }
    }

    fn join(&self, args: &[TermId], print: fn(&Self, TermId) -> String) -> String {
        args.iter().map(|&arg| print(self, arg)).collect::<Vec<_>>().join(" ")
    }
}
