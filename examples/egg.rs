//! Checks every step that the `egg` rewriter takes to simplify some 32-bit expressions. One of its rules is wrong.
//!
//!     cargo run --example egg

use egg::{AstSize, Extractor, FlatTerm, RecExpr, Rewrite, Runner, SymbolLang, rewrite};
use refines::{Error, Graph, Options, Outcome, Pair, Value, Verdict};

const EXPRESSIONS: &[&str] = &[
    "(add (mul x 2) (sub y y))",
    "(xor (xor a b) b)",
    "(or (and a b) (and a c))",
    "(add (divu (add x 0) 2) 0)",
    "(add (divs (mul x 1) 2) (xor y y))",
];

fn rules() -> Vec<Rewrite<SymbolLang, ()>> {
    vec![
        rewrite!("add-zero"; "(add ?x 0)" => "?x"),
        rewrite!("mul-one"; "(mul ?x 1)" => "?x"),
        rewrite!("sub-self"; "(sub ?x ?x)" => "0"),
        rewrite!("xor-self"; "(xor ?x ?x)" => "0"),
        rewrite!("xor-zero"; "(xor ?x 0)" => "?x"),
        rewrite!("xor-assoc"; "(xor (xor ?x ?y) ?z)" => "(xor ?x (xor ?y ?z))"),
        rewrite!("factor-and"; "(or (and ?x ?y) (and ?x ?z))" => "(and ?x (or ?y ?z))"),
        rewrite!("double"; "(mul ?x 2)" => "(shl ?x 1)"),
        rewrite!("halve-unsigned"; "(divu ?x 2)" => "(shru ?x 1)"),
        rewrite!("halve-signed"; "(divs ?x 2)" => "(shrs ?x 1)"),
    ]
}

/// The smallest expression, with multiplication and division counting for more.
struct Cost;

impl egg::CostFunction<SymbolLang> for Cost {
    type Cost = usize;

    fn cost<C: FnMut(egg::Id) -> usize>(&mut self, node: &SymbolLang, costs: C) -> usize {
        AstSize.cost(node, costs) + if matches!(node.op.as_str(), "mul" | "divu" | "divs") { 4 } else { 0 }
    }
}

/// All that it takes to bring an optimizer: this function, from its terms to a graph.
fn translate(term: &FlatTerm<SymbolLang>, graph: &mut Graph) -> Value {
    let operands: Vec<_> = term.children.iter().map(|child| translate(child, graph)).collect();
    match term.node.op.as_str() {
        number if number.parse::<i32>().is_ok() => graph.literal("i32", number),
        name if operands.is_empty() => graph.input(name, "i32"),
        operation => graph.node("i32", operation, &operands.iter().collect::<Vec<_>>()),
    }
}

/// The rule that made this term from the one before it.
fn rule_of(term: &FlatTerm<SymbolLang>) -> Option<String> {
    let own = term.forward_rule.or(term.backward_rule).map(|name| name.to_string());
    own.or_else(|| term.children.iter().find_map(rule_of))
}

fn check_step(terms: &[FlatTerm<SymbolLang>]) -> Result<(String, Outcome), Error> {
    let [before, after] = [&terms[0], &terms[1]].map(|term| {
        let mut graph = Graph::new();
        let result = translate(term, &mut graph);
        graph.output(&result);
        graph
    });
    let rule = rule_of(&terms[1]).expect("each step applies a rule");
    // An e-graph's rules are equations between values, and it knows no poison.
    let outcome = Pair::new(&rule, &before, &after)?.check(&Options::default().poison_inputs(false));
    Ok((rule, outcome))
}

/// The rule and the outcome of each step.
fn check_all() -> Result<Vec<(String, Outcome)>, Error> {
    let mut steps = Vec::new();
    for text in EXPRESSIONS {
        let start: RecExpr<SymbolLang> = text.parse().expect("it is an S-expression");
        let mut runner = Runner::default().with_explanations_enabled().with_expr(&start).run(&rules());
        let (_, best) = Extractor::new(&runner.egraph, Cost).find_best(runner.roots[0]);
        let mut explanation = runner.explain_equivalence(&start, &best);
        for terms in explanation.make_flat_explanation().windows(2) {
            steps.push(check_step(terms)?);
        }
    }
    Ok(steps)
}

fn main() -> Result<(), Error> {
    let steps = check_all()?;
    steps.iter().for_each(|(_, outcome)| println!("{outcome}"));
    let wrong = steps.iter().filter(|(_, outcome)| outcome.verdict() == Verdict::Refuted).count();
    println!("{wrong} of {} steps refuted", steps.len());
    Ok(())
}

#[test]
fn only_the_planted_rule_is_refuted() {
    let steps = check_all().unwrap();
    assert!(steps.len() > EXPRESSIONS.len() && steps.iter().any(|(rule, _)| rule == "halve-signed"));
    for (rule, outcome) in steps {
        assert_eq!(
            outcome.verdict(),
            if rule == "halve-signed" { Verdict::Refuted } else { Verdict::Proved },
            "{outcome}"
        );
    }
}
