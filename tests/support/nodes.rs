//! Turns the rows of `cases/dag/nodes/` into logs. `cases/README.md` has the format.

use std::fmt::Write;
use std::path::Path;

pub struct Row {
    pub place: String,
    /// Each a log with one step, and the verdict that it must get.
    pub steps: Vec<(String, &'static str)>,
}

pub fn rows() -> Vec<Row> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("cases/dag/nodes");
    let mut rows = Vec::new();
    for entry in walkdir::WalkDir::new(folder).min_depth(1).sort_by_file_name() {
        let path = entry.unwrap().into_path();
        let text = std::fs::read_to_string(&path).unwrap();
        let facts = text.lines().find(|line| line.starts_with("; facts:")).unwrap_or_default();
        for (at, line) in text.lines().enumerate().filter(|(_, line)| !line.is_empty() && !line.starts_with(';')) {
            let step = |(dags, verdict): ([String; 2], _)| {
                let [first, second] =
                    ["Initial", "Legalized"].map(|stage| format!("{stage} selection DAG: %bb.0 'f:'\n"));
                (format!("{facts}\n{first}{}\n{second}{}\n", dags[0], dags[1]), verdict)
            };
            rows.push(Row {
                place: format!("{}:{}", path.display(), at + 1),
                steps: pairs(line).into_iter().map(step).collect(),
            });
        }
    }
    rows
}

/// The node must refine what the row expects, and must not refine that with one bit changed.
fn pairs(row: &str) -> Vec<([String; 2], &'static str)> {
    let (node, expected) = row.split_once(" => ").expect("a row has `=>`");
    let (types, rest) = node.split_once(" = ").expect("a row has `=`");
    let (types, expected): (Vec<_>, Vec<_>) = (types.split(',').collect(), expected.split(", ").collect());
    let with_node = || {
        let mut dag = Dag::new();
        let words: Vec<_> = rest.split_inclusive([' ', ',']).map(|word| dag.operand(word)).collect();
        let node = dag.add(&types.join(","), &words.concat());
        (dag, node)
    };
    if let [way @ ("taken" | "passed")] = expected[..] {
        let [taken, passed] = [&format!("br t0, {BLOCK}"), "TokenFactor t0, t0"].map(|exit| Dag::new().ending(exit));
        let [right, wrong] = if way == "taken" { [taken, passed] } else { [passed, taken] };
        return vec![([right, with_node().0.text], "proved"), ([wrong, with_node().0.text], "refuted")];
    }
    let (mut after, node) = with_node();
    let results = (0..types.len()).map(|at| format!("{node}:{at}")).collect();
    let before = |flips: bool| {
        let mut dag = Dag::new();
        let first = expected.iter().position(|&value| value != "_");
        let constant = |(at, (ty, value)): (usize, (&&str, &&str))| dag.constant(ty, value, flips && Some(at) == first);
        let constants = types.iter().zip(&expected).enumerate().map(constant).collect();
        dag.outputs(&types, &expected, constants)
    };
    let after = after.outputs(&types, &expected, results);
    if expected.contains(&"poison") {
        vec![([before(false), after], "refuted")]
    } else {
        vec![([before(false), after.clone()], "proved"), ([before(true), after], "refuted")]
    }
}

const BLOCK: &str = "BasicBlock:ch<there 0x10>";

struct Dag {
    text: String,
    count: usize,
}

/// The same number of lanes, as integers.
fn integer_type(ty: &str) -> String {
    ty.replace("bf", "i").replace('f', "i")
}

fn number(text: &str) -> i128 {
    text.strip_prefix("0x")
        .map_or_else(|| text.parse().unwrap(), |digits| u128::from_str_radix(digits, 16).unwrap() as i128)
}

impl Dag {
    fn new() -> Self {
        Self { text: "  t0: ch,glue = EntryToken\n".into(), count: 1 }
    }

    fn add(&mut self, ty: &str, rest: &str) -> String {
        let name = format!("t{}", self.count);
        self.count += 1;
        writeln!(self.text, "  {name}: {ty} = {rest}").unwrap();
        name
    }

    fn ending(mut self, rest: &str) -> String {
        self.add("ch", rest);
        self.text
    }

    /// `i32=5` and `v2i32=1|2` become constants; other words stay.
    fn operand(&mut self, word: &str) -> String {
        let (text, separator) = word.split_at(word.trim_end_matches([' ', ',']).len());
        match text.split_once('=') {
            Some((ty, value)) => self.constant(ty, value, false) + separator,
            None if text == "block" => format!("{BLOCK}{separator}"),
            None => word.into(),
        }
    }

    /// Of `VALUE/MASK`, the value. With `flips`, the lowest bit that the mask keeps is changed in the first lane.
    fn constant(&mut self, ty: &str, text: &str, flips: bool) -> String {
        if text == "_" {
            return String::new();
        }
        let (lanes, mask) = text.split_once('/').map_or((text, -1), |(lanes, mask)| (lanes, number(mask)));
        let integers = integer_type(ty);
        let (count, width) = integers.trim_start_matches('v').split_once('i').unwrap();
        let lanes: Vec<_> = lanes.split('|').collect();
        let count = count.parse().unwrap_or(1);
        assert!(lanes.len() == count || lanes.len() == 1, "{text} does not have the lanes of {ty}");
        let lane = |at: usize| match lanes[at % lanes.len()] {
            "undef" => format!("undef:i{width}"),
            "poison" if lanes.len() == 1 && !flips => format!("Constant:i{width}<0>"),
            lane => format!("Constant:i{width}<{}>", number(lane) ^ if flips && at == 0 { mask & -mask } else { 0 }),
        };
        let lanes: Vec<_> = (0..count).map(lane).collect();
        let bits = if ty.starts_with('v') {
            self.add(&integers, &format!("BUILD_VECTOR {}", lanes.join(", ")))
        } else {
            lanes.concat()
        };
        self.add(ty, &format!("bitcast {bits}"))
    }

    /// Copies the bits of each value that the row states to a register.
    fn outputs(&mut self, types: &[&str], expected: &[&str], values: Vec<String>) -> String {
        let mut chain = "t0".to_string();
        for (at, value) in values.into_iter().enumerate().filter(|&(at, _)| expected[at] != "_") {
            let ty = integer_type(types[at]);
            let mut bits = self.add(&ty, &format!("bitcast {value}"));
            if let Some((_, mask)) = expected[at].split_once('/') {
                let mask = self.constant(&ty, mask, false);
                bits = self.add(&ty, &format!("and {bits}, {mask}"));
            }
            chain = self.add("ch", &format!("CopyToReg {chain}, Register:{ty} %{at}, {bits}"));
        }
        self.text.clone()
    }
}
