//! Graphs made by a program. They are put into words and read like any others, so an error can show its line.

use crate::read::spelled;
use indexmap::IndexSet;
use std::sync::atomic::{AtomicU64, Ordering};

/// One side of a rule, without control flow. Types, operations and literals are spelled as in a `.graph` file; mistakes
/// are reported by [`Pair::new`](crate::Pair::new).
#[derive(Clone, Debug, Default)]
pub struct Graph {
    /// Inputs and preconditions.
    heading: IndexSet<String>,
    statements: Vec<(Serial, String)>,
    results: Vec<String>,
}

/// An input, a literal, or a node of the graph that made it.
#[derive(Clone, Debug)]
pub struct Value(Origin);

#[derive(Clone, Debug)]
enum Origin {
    Input(String),
    Statement(usize, Serial),
}

/// Unique in the process, so that a node of another graph is an error and not some node of this one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Serial(u64);

fn commas(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}

impl Graph {
    /// A graph that does nothing, and returns nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// An input, which may be poison. Its type may have size variables, as `iN` does.
    pub fn input(&mut self, name: &str, ty: &str) -> Value {
        self.declare("", name, ty)
    }

    /// A symbolic constant: an input that is not poison, and that [`literal`](Self::literal) can compute with.
    pub fn constant(&mut self, name: &str, ty: &str) -> Value {
        self.declare("const ", name, ty)
    }

    /// A literal or a constant expression, such as `-1`, `poison` or `log2(C)`.
    pub fn literal(&mut self, ty: &str, text: &str) -> Value {
        self.define(ty, format!("({text})"))
    }

    /// An operation, with any flags after its name: `add`, `llvm.icmp slt`.
    pub fn node(&mut self, ty: &str, operation: &str, operands: &[&Value]) -> Value {
        self.define(ty, format!("{operation} {}", self.list(operands)))
    }

    /// The input whose key is the value of `selector`.
    pub fn mux(&mut self, ty: &str, selector: &Value, inputs: &[(u64, &Value)]) -> Value {
        let inputs = commas(inputs.iter().map(|(key, value)| format!("{key}: {}", self.name(value))));
        self.define(ty, format!("mux {}, {inputs}", self.name(selector)))
    }

    /// A lane of the two vectors, laid end to end, for each entry of `mask`; -1 is any value.
    pub fn shuffle(&mut self, ty: &str, vectors: [&Value; 2], mask: &[i32]) -> Value {
        self.define(ty, format!("shuffle {}, [{}]", self.list(&vectors), commas(mask.iter().map(i32::to_string))))
    }

    /// Adds a precondition to the rule, such as `is_power_of_two(C)` or `N > 1`.
    pub fn require(&mut self, condition: &str) {
        self.heading.insert(format!("require {condition}"));
    }

    /// Adds a value to those that the graph returns.
    pub fn output(&mut self, value: &Value) {
        self.results.push(self.name(value));
    }

    fn declare(&mut self, kind: &str, name: &str, ty: &str) -> Value {
        self.heading.insert(format!("input {kind}{}: {ty}", spelled(name)));
        Value(Origin::Input(spelled(name)))
    }

    fn define(&mut self, ty: &str, what: String) -> Value {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let (at, serial) = (self.statements.len(), Serial(NEXT.fetch_add(1, Ordering::Relaxed)));
        self.statements.push((serial, format!("%{at}: {ty} = {what}")));
        Value(Origin::Statement(at, serial))
    }

    fn name(&self, value: &Value) -> String {
        match &value.0 {
            Origin::Input(name) => name.clone(),
            Origin::Statement(at, serial) if self.statements.get(*at).is_some_and(|(own, _)| own == serial) => {
                format!("%{at}")
            }
            Origin::Statement(at, _) => format!("%{at}_of_another_graph"),
        }
    }

    fn list(&self, values: &[&Value]) -> String {
        commas(values.iter().map(|value| self.name(value)))
    }
}

pub fn rule(name: &str, sides: [&Graph; 2]) -> String {
    let heading: String = sides[0].heading.union(&sides[1].heading).map(|line| format!("  {line}\n")).collect();
    let [before, after] = sides.map(|side| {
        let statements: String = side.statements.iter().map(|(_, line)| format!("    {line}\n")).collect();
        format!("{{\n{statements}    return {}\n  }}", side.results.join(", "))
    });
    format!("rule {} {{\n{heading}  before {before}\n  after {after}\n}}\n", spelled(&format!("{name}$")))
}
