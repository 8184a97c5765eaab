//! What the functions of one source file have in common.

use super::dump::Body;
use super::lower::Summaries;
use super::program::{Program, Referent, Variable, without_uid};
use super::types::Ty;
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Unit {
    pub program: Program,
    /// The bodies that say what a call of each function does, by its printed name without the uid.
    functions: FxHashMap<String, Vec<Body>>,
    pub summaries: Summaries,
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

impl Unit {
    /// `bodies` are the functions as they are compiled in the end, or for two dumps as either has them.
    pub fn new<'b>(program: Program, bodies: impl Iterator<Item = &'b Body>) -> Self {
        let (functions, summaries, owners) = Default::default();
        let mut unit = Self { program, functions, summaries, owners, touched: None };
        for body in bodies {
            unit.functions.entry(without_uid(&body.printed_name).into()).or_default().push(body.clone());
        }
        unit
    }

    pub fn note_owners<'b>(&mut self, bodies: impl Iterator<Item = &'b Body>) {
        for body in bodies {
            for (_, declaration) in body.lines().filter(|(_, line)| line.starts_with("static ")) {
                let declared = declaration.split(['=', ';']).next().and_then(|text| text.split_whitespace().last());
                let name = declared.and_then(|name| name.split('[').next()).unwrap_or_default();
                self.owners.entry(name.into()).or_insert_with(|| body.name.clone());
            }
        }
    }

    /// `bodies` must be all the functions, before any pass has dropped a store.
    pub fn note_all_uses<'b>(&mut self, bodies: impl Iterator<Item = &'b Body>) {
        let mut touched = FxHashSet::default();
        let mut has_all_tables = true;
        for (_, line) in bodies.flat_map(Body::lines) {
            if line.starts_with('#') && !line.contains("= PHI <") {
                continue;
            }
            // A table in the constant pool may hold addresses that no dump shows.
            for (at, _) in line.match_indices("*.LC") {
                let name = line[at + 1..].split(|c: char| !c.is_ascii_alphanumeric() && c != '.').next();
                has_all_tables &= name.is_some_and(|name| self.program.tables.contains_key(without_uid(name)));
            }
            let (target, source) = line.split_once(" = ").unwrap_or((&line, ""));
            let target = if line.starts_with("static ") { "" } else { target };
            let source = if source.contains('&') { source } else { "" };
            touched.extend(names(target).chain(names(source)).map(String::from));
        }
        // A pointer in an initialiser is another way to a variable.
        let is_complete = self.program.variables.iter().all(|it| it.data.is_some() || !self.may_hold_address(it));
        let pointers = self.program.variables.iter().filter_map(|it| it.data.as_ref()).flat_map(|data| &data.pointers);
        for (_, referent) in pointers.chain(self.program.tables.values().flat_map(|data| &data.pointers)) {
            if let Referent::Symbol { name, .. } = referent {
                touched.extend(names(name).map(String::from));
            }
        }
        self.touched = (is_complete && has_all_tables).then_some(touched);
    }

    fn may_hold_address(&self, variable: &Variable) -> bool {
        let is_narrow = matches!(variable.ty.element(), Ty::Int(it) if it.bits < self.program.flags.pointer_bits);
        variable.scope.is_none() && variable.is_defined && !is_narrow
    }

    /// Whether `callee`, or what it is a clone of, has its body here.
    pub fn defines(&self, callee: &str) -> bool {
        let name = without_uid(callee);
        self.functions.contains_key(name) || self.functions.contains_key(name.split('.').next().unwrap_or_default())
    }

    /// Overloads and clones differ only in their uids, which in C may also differ between two compilations.
    pub fn bodies_of(&self, callee: &str) -> Vec<&Body> {
        let all = self.functions.get(without_uid(callee)).map_or(&[][..], |all| all);
        let is_one_symbol = !without_uid(callee).contains('.');
        let is_plain = |body: &Body| is_one_symbol && body.name == without_uid(callee) && !self.program.flags.is_cpp;
        all.iter().filter(|body| body.printed_name == callee || is_plain(body)).collect()
    }

    pub fn owner(&self, variable: &str) -> Option<&str> {
        self.owners.get(variable).map(String::as_str)
    }

    /// Whether nothing here writes a variable or takes its address, and GCC has found that too.
    pub fn only_reads(&self, variable: &Variable) -> bool {
        !variable.is_external
            && variable.placement.as_ref().is_none_or(|placement| !placement.is_writable)
            && !self.program.addressed_by_data.contains(variable.symbol())
            && self.touched.as_ref().is_some_and(|touched| !touched.contains(&variable.name))
    }
}
