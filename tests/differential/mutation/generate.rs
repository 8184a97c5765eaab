//! Random C functions with memory, calls, branches and loops, each with a mutant. Neither has undefined behaviour.
//!
//! A mutant is written from the same random numbers as its original, and goes another way at one site.

use fastrand::Rng;

/// What the functions need before them. `p` and `q` may overlap each other and `global`.
pub const PRELUDE: &str = "typedef unsigned char u8; typedef signed char s8; typedef unsigned short u16;
extern unsigned global[40];
void emit(unsigned);
";

const ELEMENT_TYPES: [&str; 6] = ["unsigned", "unsigned", "u8", "s8", "u16", "short"];
const LOCALS: [&str; 2] = ["a", "b"];

/// The parameters and the body of each.
pub struct Mutation {
    pub original: String,
    pub mutant: String,
}

impl Mutation {
    pub fn new(mut random: Rng) -> Self {
        let seed = random.u64(..);
        let write = |mutated_site| {
            let mut writer = Writer { random: Rng::with_seed(seed), sites: 0, mutated_site, counters: Vec::new() };
            (writer.function(), writer.sites)
        };
        let (original, sites) = write(None);
        let mutants = std::iter::repeat_with(|| write(Some(random.usize(..sites))).0);
        let mutant = mutants.into_iter().find(|mutant| *mutant != original).unwrap();
        Self { original, mutant }
    }
}

/// A file that defines these functions as `{prefix}0`, `{prefix}1` and so on.
pub fn unit<'a>(prefix: &str, functions: impl IntoIterator<Item = &'a String>) -> String {
    let definitions = functions.into_iter().enumerate().map(|(at, rest)| format!("unsigned {prefix}{at}{rest}"));
    definitions.fold(PRELUDE.into(), |text, definition| text + &definition)
}

struct Writer {
    random: Rng,
    /// How many have been passed.
    sites: usize,
    mutated_site: Option<usize>,
    /// Of the open loops.
    counters: Vec<&'static str>,
}

impl Writer {
    /// Passes a site, and tells whether it is the one.
    fn mutates(&mut self) -> bool {
        self.sites += 1;
        self.mutated_site == Some(self.sites - 1)
    }

    fn any(&mut self, among: &[&'static str]) -> &'static str {
        among[self.random.usize(..among.len())]
    }

    /// One of these, as a site.
    fn pick(&mut self, among: &[&'static str]) -> &'static str {
        let both = [(); 2].map(|()| self.any(among));
        both[usize::from(self.mutates())]
    }

    fn function(&mut self) -> String {
        let body = match self.random.u8(..4) {
            0 => self.block(2, 1) + &self.block(1, 0),
            1 => self.counted_loop(),
            2 => self.statement(0) + &self.counted_loop(),
            _ => self.counted_loop() + &self.statement(0),
        };
        format!(
            "(unsigned x, unsigned y, unsigned n, void *p, void *q) {{\n\
             unsigned a = x + 1, b = y ^ 5, local[2];\nlocal[0] = y;\nlocal[1] = n;\n{body}return a + {};\n}}\n",
            self.pick(&["b", "b", "local[0]", "(b ^ local[1])"])
        )
    }

    fn block(&mut self, least: usize, depth: u32) -> String {
        let mut statements: Vec<_> = (0..least + self.random.usize(..=1)).map(|_| self.statement(depth)).collect();
        for at in 1..statements.len() {
            // The order of accesses is what a compiler most often gets wrong, so it counts as two sites.
            if self.mutates() | self.mutates() {
                statements.swap(at - 1, at);
            }
        }
        statements.concat()
    }

    fn counted_loop(&mut self) -> String {
        let counter = ["i", "j"][self.counters.len()];
        let (start, test) = (self.pick(&["0", "0", "0", "1"]), self.pick(&["<", "<", "<", "<="]));
        let limit = self.pick(&["(n & 31)", "(n & 31)", "(n & 15)", "(n & 3)", "2"]);
        let stride = self.pick(&["1", "1", "1", "2"]);
        self.counters.push(counter);
        let mut body = self.block(1, 1);
        match self.random.u8(..12) {
            0 if self.counters.len() == 1 => body += &self.counted_loop(),
            1 | 2 => body += &format!("if {} break;\n", self.comparison()),
            _ => {}
        }
        self.counters.pop();
        format!("for (unsigned {counter} = {start}; {counter} {test} {limit}; {counter} += {stride}) {{\n{body}}}\n")
    }

    fn statement(&mut self, depth: u32) -> String {
        let statement = match self.random.u8(..20) {
            0..3 if depth > 0 => return format!("if {} {{\n{}}}\n", self.comparison(), self.block(1, depth - 1)),
            0..11 => format!("{} {} {};\n", self.place(), self.pick(&["=", "=", "=", "+=", "|="]), self.value()),
            11 | 12 => format!("emit({});\n", self.value()),
            // A plain copy would show only in a phi, which is in no block's DAG.
            _ => format!("{} {} {};\n", self.pick(&LOCALS), self.pick(&["+=", "^=", "-="]), self.value()),
        };
        if self.mutates() { String::new() } else { statement }
    }

    /// At times the mutant differs on one late trip or for one input, which neither unrolling nor sampling meets.
    fn value(&mut self) -> String {
        let depth = self.random.u32(..=1);
        let value = self.expression(depth);
        let rarely = self.counters.last().map_or("x == 0x12345678".into(), |counter| format!("{counter} == 12"));
        if self.mutates() { format!("{value} + ({rarely})") } else { value }
    }

    fn place(&mut self) -> String {
        let (ty, offset) = (self.pick(&ELEMENT_TYPES), self.pick(&["0", "0", "1", "2"]));
        let index = match (self.random.u8(..4), self.counters.last().copied()) {
            (0..3, Some(counter)) => format!("{counter} + {offset}"),
            (0, None) => format!("({} & 3) + {offset}", self.variable()),
            _ => offset.into(),
        };
        match self.pick(&["p", "p", "q", "q", "global", "local"]) {
            "local" => format!("(({ty} *)local)[({index}) & 1]"),
            base => format!("(({ty} *){base})[{index}]"),
        }
    }

    fn variable(&mut self) -> &'static str {
        self.pick(&[&LOCALS[..], &["x", "y"], &self.counters].concat())
    }

    fn comparison(&mut self) -> String {
        let (ty, left) = (self.pick(&["unsigned", "int", "s8"]), self.expression(0));
        let (test, right) = (self.pick(&["<", "<=", ">", "==", "!="]), self.operand());
        format!("(({ty}){left} {test} ({ty}){right})")
    }

    fn operand(&mut self) -> String {
        if self.random.bool() { self.pick(&["1u", "2u", "7u", "255u", "-1u"]).into() } else { self.expression(0) }
    }

    /// Its type is `unsigned`.
    fn expression(&mut self, depth: u32) -> String {
        if depth == 0 {
            return if self.random.bool() { format!("(unsigned){}", self.place()) } else { self.variable().into() };
        }
        match self.random.u8(..8) {
            0 => format!("(unsigned){}", self.comparison()),
            1 | 2 => {
                let (ty, left) = (self.pick(&["unsigned", "int", "s8", "u16"]), self.expression(depth - 1));
                format!("(unsigned)(({ty}){left} {})", self.pick(&[">> 1", ">> 8", ">> 31", "/ 2", "% 4"]))
            }
            3 => format!("({} {})", self.expression(depth - 1), self.pick(&["<< 1", "<< 8", "* 3", "* 2"])),
            _ => {
                format!("({} {} {})", self.expression(depth - 1), self.pick(&["+", "-", "&", "|", "^"]), self.operand())
            }
        }
    }
}
