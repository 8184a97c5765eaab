//! Plants a change in a pair of loops that is proved, runs both sides to see that they then differ, and requires that
//! the changed pair is not proved. The runs are made here, with no help from the product.

use crate::support::Scratch;

const SEEDS: u64 = 24;
/// Far more trips than are ever unrolled or sampled.
const LONG: u32 = 40_000;

#[derive(Clone, Copy, PartialEq)]
enum Op {
    Add,
    Sub,
    Xor,
    Mul,
}

/// The operands that a step can have: the counter, the two sums, the cell and the argument.
const NAMES: [&str; 5] = ["i", "a", "b", "m", "n"];
const CELL: usize = 3;

#[derive(Clone, Copy)]
struct Step {
    target: usize,
    op: Op,
    operand: usize,
    constant: u32,
    /// From this trip on, the constant is one greater.
    slips_at: Option<u32>,
}

#[derive(Clone, Copy)]
enum Form {
    TestsFirst,
    Rotated,
    /// Rotated, with the cell in a register.
    Promoted,
}

/// `for i in 0..n { steps }`, where each step is `target = target op (operand + constant)`.
#[derive(Clone)]
struct Loop(Vec<Step>);

impl Loop {
    fn random(random: &mut fastrand::Rng) -> Self {
        let step = |target| Step {
            target,
            op: [Op::Add, Op::Sub, Op::Xor, Op::Mul][random.usize(..if target == 1 { 4 } else { 3 })],
            operand: random.usize(..NAMES.len()),
            constant: random.u32(1..100),
            slips_at: None,
        };
        Self([1, CELL, 2].map(step).into())
    }

    /// The result and the cell.
    fn run(&self, n: u32) -> [u32; 2] {
        let mut values = [0, 1, 2, 3, n];
        for i in 0..n {
            values[0] = i;
            for step in &self.0 {
                let constant = step.constant + u32::from(step.slips_at.is_some_and(|trip| i >= trip));
                let (x, y) = (values[step.target], values[step.operand].wrapping_add(constant));
                values[step.target] = match step.op {
                    Op::Add => x.wrapping_add(y),
                    Op::Sub => x.wrapping_sub(y),
                    Op::Xor => x ^ y,
                    Op::Mul => x.wrapping_mul(y),
                };
            }
        }
        [values[1] ^ values[2], values[CELL]]
    }

    /// Takes `%a`, `%b` and `%m` to `%a.new`, `%b.new` and `%m.new`.
    fn body(&self) -> String {
        let (mut names, mut text) = (NAMES.map(String::from), String::new());
        for (at, step) in self.0.iter().enumerate() {
            let (op, constant) = (["add", "sub", "xor", "mul"][step.op as usize], step.constant);
            text += &match step.slips_at {
                Some(trip) => format!(
                    "%late{at} = icmp uge i32 %i, {trip}\n%k{at} = select i1 %late{at}, i32 {}, i32 {constant}\n",
                    constant + 1
                ),
                None => format!("%k{at} = add i32 0, {constant}\n"),
            };
            let (old, new) = (names[step.target].clone(), format!("{}.new", NAMES[step.target]));
            text += &format!("%y{at} = add i32 %{}, %k{at}\n%{new} = {op} i32 %{old}, %y{at}\n", names[step.operand]);
            names[step.target] = new;
        }
        text + "%next = add i32 %i, 1\n"
    }

    fn function(&self, name: &str, form: Form) -> String {
        let phis = "%i = phi i32 [0, %entry], [%next, %body]\n%a = phi i32 [1, %entry], [%a.new, %body]
                    %b = phi i32 [2, %entry], [%b.new, %body]";
        let (load, store, body) = ("%m = load i32, ptr @cell", "store i32 %m.new, ptr @cell", self.body());
        let rotated = |top: &str, bottom: &str, exit: &str| {
            format!(
                "%any = icmp ne i32 %n, 0\nbr i1 %any, label %body, label %none\nnone:\nret i32 3
                 body:\n{phis}\n{top}\n{body}{bottom}\n%go = icmp ult i32 %next, %n\nbr i1 %go, label %body, label %done
                 done:\n{exit}\n%r = xor i32 %a.new, %b.new"
            )
        };
        let text = match form {
            Form::TestsFirst => format!(
                "br label %test\ntest:\n{phis}\n%go = icmp ult i32 %i, %n\nbr i1 %go, label %body, label %done
                 body:\n{load}\n{body}{store}\nbr label %test\ndone:\n%r = xor i32 %a, %b"
            ),
            Form::Rotated => rotated(load, store, ""),
            Form::Promoted => rotated("%m = phi i32 [3, %entry], [%m.new, %body]", "", store),
        };
        format!("define i32 @{name}(i32 noundef %n) {{\nentry:\nstore i32 3, ptr @cell\n{text}\nret i32 %r\n}}\n")
    }

    fn with_change(&self, random: &mut fastrand::Rng) -> Self {
        let mut changed = self.clone();
        let step = &mut changed.0[random.usize(..self.0.len())];
        match random.u8(..4) {
            0 => step.operand = (step.operand + 1) % NAMES.len(),
            1 => step.op = if step.op == Op::Add { Op::Xor } else { Op::Add },
            _ => step.slips_at = Some(random.u32(LONG / 2..LONG - 10)),
        }
        changed
    }
}

#[test]
fn a_change_that_shows_in_a_run_is_never_proved() {
    let [mut right, mut wrong] = [(); 2].map(|()| String::from("@cell = global i32 0\n"));
    for seed in 0..SEEDS {
        let mut random = fastrand::Rng::with_seed(seed);
        let original = Loop::random(&mut random);
        let forms = [[Form::TestsFirst, Form::Rotated], [Form::Rotated, Form::Promoted]][seed as usize % 2];
        let pair = |after: &Loop| {
            original.function(&format!("src{seed}"), forms[0]) + &after.function(&format!("tgt{seed}"), forms[1])
        };
        right += &pair(&original);
        let changed = original.with_change(&mut random);
        if [3, LONG].into_iter().any(|n| original.run(n) != changed.run(n)) {
            wrong += &pair(&changed);
        }
    }
    let scratch = Scratch::with(&[("right.ll", &right), ("wrong.ll", &wrong)]);
    assert_eq!(scratch.report(&["right.ll"]).each("method"), ["induction"; SEEDS as usize]);
    // Running out of time is no proof either, so a short limit can only make this test weaker, never fail it.
    let verdicts = scratch.report(&["--timeout", "1", "wrong.ll"]).each("verdict");
    assert!(verdicts.len() as u64 > SEEDS / 2, "too few of the changes show");
    assert!(verdicts.iter().all(|verdict| verdict != "proved" && verdict != "unsupported"), "{verdicts:?}");
}
