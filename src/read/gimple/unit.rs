//! What the functions of one source file have in common.

use super::dump::Body;
use super::program::{Program, Referent, Variable, without_uid};
use super::types::Ty;
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Unit<'a> {
    pub program: &'a Program,
    functions: FxHashSet<String>,
    /// The function that declares each static variable. Inlining takes uses of it elsewhere.
    owners: FxHashMap<String, String>,
    /// If every function was seen: the names that occur anywhere but as what a plain load reads.
    touched: Option<FxHashSet<String>>,
}

fn names(line: &str) -> impl Iterator<Item = &str> {
    let words = line.split(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '$' | '.'));
    // A copy of `x` is called `x.1_4`.
    let is_copy = |word: &str| {
        word.split('.')
            .nth(1)
            .is_some_and(|rest| rest.contains('_') && rest.bytes().all(|it| it == b'_' || it.is_ascii_digit()))
    };
    words
        .filter(move |word| !is_copy(word))
        .filter_map(|word| word.split('.').next())
        .flat_map(|word| [word, word.strip_suffix('D').unwrap_or(word)])
}

impl<'a> Unit<'a> {
    pub fn new<'b>(program: &'a Program, bodies: impl Iterator<Item = &'b Body>) -> Self {
        let mut unit = Self { program, functions: FxHashSet::default(), owners: FxHashMap::default(), touched: None };
        for body in bodies {
            unit.functions.insert(body.name.clone());
            for declaration in body.text().lines().filter(|line| line.starts_with("  static ")) {
                let declared = declaration.split(['=', ';']).next().and_then(|text| text.split_whitespace().last());
                let name = declared.and_then(|name| name.split('[').next()).unwrap_or_default();
                unit.owners.entry(name.into()).or_insert_with(|| body.name.clone());
            }
        }
        unit
    }

    /// `bodies` must be all the functions, before any pass has dropped a store.
    pub fn note_all_uses(&mut self, bodies: &[Body]) {
        let mut touched = FxHashSet::default();
        for (_, line) in bodies.iter().flat_map(Body::lines).filter(|(_, line)| !line.starts_with('#')) {
            let (target, source) = line.split_once(" = ").unwrap_or((&line, ""));
            let target = if line.starts_with("static ") { "" } else { target };
            let source = if source.contains('&') { source } else { "" };
            touched.extend(names(target).chain(names(source)).map(String::from));
        }
        // A pointer in an initialiser is another way to a variable.
        let is_complete = self.program.variables.iter().all(|it| it.data.is_some() || !self.may_hold_address(it));
        let pointers = self.program.variables.iter().filter_map(|it| it.data.as_ref()).flat_map(|data| &data.pointers);
        for (_, referent) in pointers {
            if let Referent::Symbol { name, .. } = referent {
                touched.extend(names(name).map(String::from));
            }
        }
        self.touched = is_complete.then_some(touched);
    }

    fn may_hold_address(&self, variable: &Variable) -> bool {
        variable.scope.is_none() && variable.is_defined && !matches!(variable.ty.element(), Ty::Int(_))
    }

    /// Whether `callee`, or what it is a clone of, has its body here.
    pub fn defines(&self, callee: &str) -> bool {
        self.functions.contains(without_uid(callee).split('.').next().unwrap_or_default())
    }

    pub fn owner(&self, variable: &str) -> Option<&str> {
        self.owners.get(variable).map(String::as_str)
    }

    /// Whether nothing here writes a variable of this name, or takes its address.
    pub fn only_reads(&self, variable: &str) -> bool {
        self.touched.as_ref().is_some_and(|touched| !touched.contains(variable))
    }
}
