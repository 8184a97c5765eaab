//! Makes a pair from a random function, by the rewrites that a compiler makes and the slips that it might.
//! None checks that it applies.

use super::generate::{Family, Generator};
use super::syntax::{Block, Expression, Function, Op, Pair, Statement, Type, visit_blocks, visit_expressions};
use fastrand::Rng;

pub fn pair(family: Family, random: Rng) -> Pair {
    let mut generator = Generator::new(family, random);
    let mut both = generator.function();
    let is_straight = family.is_straight();
    for _ in 0..generator.random.usize(usize::from(is_straight)..=if family == Family::Long { 2 } else { 1 }) {
        at_some_expression(&mut generator, &mut both, Generator::plant);
    }
    let mut sides = [0, 1].map(|side| {
        let mut own = both.clone();
        own.visit_expressions(&mut |it| {
            if it.op == Op::Either {
                *it = it.operands.swap_remove(side);
            }
        });
        own
    });
    for _ in 0..generator.random.usize(usize::from(!is_straight)..=if is_straight { 1 } else { 2 }) {
        restructure_somewhere(&mut generator, &mut sides[1]);
    }
    if generator.chance(45) {
        at_some_expression(&mut generator, &mut sides[1], slip);
    }
    if generator.chance(25) {
        sides.reverse();
    }
    Pair { frame: generator.frame, sides }
}

fn at_some_expression(generator: &mut Generator, function: &mut Function, change: fn(&mut Generator, &mut Expression)) {
    let mut count = 0;
    function.visit_expressions(&mut |_| count += 1);
    let mut countdown = generator.random.i32(0..count);
    function.visit_expressions(&mut |expression| {
        if countdown == 0 {
            change(generator, expression);
        }
        countdown -= 1;
    });
}

fn slip(generator: &mut Generator, expression: &mut Expression) {
    let (ty, flags) = (expression.ty, expression.op.possible_flags());
    match (generator.random.u8(..10), expression.op) {
        (0..4, _) if !flags.is_empty() && !generator.is_rule() => {
            expression.flags ^= generator.random.choice(flags).unwrap()
        }
        (0..6, Op::Binary(_)) => *expression = Op::Binary(generator.binary()).of(ty, expression.operands.clone()),
        (0..6, Op::Compare(_)) => expression.op = Op::Compare(generator.predicate()),
        (6, Op::Binary(_) | Op::Compare(_)) => expression.operands.reverse(),
        (0..7, Op::Constant(_)) => expression.op = Op::Constant(generator.number(ty)),
        (0..8, Op::Freeze | Op::Select | Op::Binary(_)) => *expression = expression.operands.pop().unwrap(),
        (0..3 | 8, _) if ty != Type::Wide => *expression = Op::Freeze.of(ty, [expression.clone()]),
        _ => *expression = generator.leaf(ty),
    }
}

fn restructure_somewhere(generator: &mut Generator, function: &mut Function) {
    // Loops are few, and have the most to offer.
    let weight = |statement: &Statement| if let Statement::Loop(_) = statement { 8 } else { 1 };
    let mut total = 0;
    visit_blocks(&mut function.body, &mut |block| total += block.iter().map(weight).sum::<i32>());
    let mut countdown = generator.random.i32(0..total.max(1));
    visit_blocks(&mut function.body, &mut |block| {
        let is_chosen = |statement| {
            countdown -= weight(statement);
            (-weight(statement)..0).contains(&countdown)
        };
        if let Some(at) = block.iter().position(is_chosen) {
            restructure(generator, block, at);
        }
    });
}

fn restructure(generator: &mut Generator, block: &mut Block, at: usize) {
    let mut rest = block.split_off(at + 1);
    let statement = block.pop().unwrap();
    match (generator.random.u8(..12), statement) {
        (0, _) => {}
        (1, statement) => block.extend([generator.statement(0), statement]),
        (2 | 3, statement) if !rest.is_empty() => rest.insert(1, statement),
        (_, Statement::Loop(body)) => block.extend(reshape_loop(generator, body)),
        (4..6, Statement::Branch(selector, mut arms)) if !rest.is_empty() => {
            let next = rest.remove(0);
            arms.iter_mut().for_each(|arm| arm.push(next.clone()));
            block.push(Statement::Branch(selector, arms));
        }
        (_, Statement::Branch(selector, arms)) => block.extend(reshape_branch(generator, selector, arms)),
        (4..9, Statement::Assign(variable, Expression { op: Op::Select, operands, .. })) if !generator.is_rule() => {
            let arm = |at: usize| vec![Statement::Assign(variable, operands[at].clone())];
            block.push(Statement::Branch(operands[0].clone(), vec![arm(2), arm(1)]));
        }
        (_, Statement::Assign(variable, value)) => {
            replace(&mut rest, &Expression::variable(variable), &value);
            block.push(Statement::Assign(variable, value));
        }
        (_, Statement::Store(place, operands)) => {
            replace(&mut rest, &Op::Load(place).of(Type::Narrow, operands.get(1).cloned()), &operands[0]);
            block.push(Statement::Store(place, operands));
        }
        (_, mut statement) => {
            statement.expressions().iter_mut().for_each(freeze);
            block.push(statement);
        }
    }
    block.extend(rest);
}

fn freeze(expression: &mut Expression) {
    *expression = Op::Freeze.of(expression.ty, [expression.clone()]);
}

fn replace(block: &mut Block, old: &Expression, new: &Expression) {
    visit_expressions(block, &mut |expression| {
        if expression == old {
            expression.clone_from(new);
        }
    });
}

fn reshape_branch(generator: &mut Generator, selector: Expression, mut arms: Vec<Block>) -> Block {
    let arm = generator.random.usize(..arms.len());
    match generator.random.u8(..6) {
        0 => arms.swap_remove(arm),
        1 if !arms[arm].is_empty() => vec![arms[arm].remove(0), Statement::Branch(selector, arms)],
        2..5 if selector.ty == Type::Bit => {
            let conditions = [selector.clone().complement(), selector];
            conditions
                .iter()
                .zip(arms)
                .flat_map(|(condition, arm)| arm.into_iter().map(|it| predicated(condition, it)))
                .collect()
        }
        _ => {
            arms.reverse();
            vec![Statement::Branch(selector.complement(), arms)]
        }
    }
}

/// If-conversion.
fn predicated(condition: &Expression, statement: Statement) -> Statement {
    let select = |new: Expression, old| Op::Select.of(new.ty, [condition.clone(), new, old]);
    match statement {
        Statement::Assign(variable, value) => {
            Statement::Assign(variable, select(value, Expression::variable(variable)))
        }
        Statement::Store(place, mut operands) => {
            operands[0] = select(operands[0].clone(), Op::Load(place).of(Type::Narrow, operands.get(1).cloned()));
            Statement::Store(place, operands)
        }
        Statement::LeaveIf(inner) => Statement::LeaveIf(select(inner, Expression::constant(Type::Bit, 0))),
        other => Statement::Branch(condition.clone(), vec![vec![], vec![other]]),
    }
}

fn reshape_loop(generator: &mut Generator, mut body: Block) -> Block {
    use Statement::{Assign, Branch, LeaveIf, Loop, Once, Store};
    let Some(at) = generator.random.choice(0..body.len()) else { return vec![] };
    let branch = body.iter().position(|it| matches!(it, Branch(..)));
    let store = body
        .iter()
        .find_map(|it| if let Store(place, operands) = it { Some((*place, operands.get(1).cloned())) } else { None });
    match generator.random.u8(..10) {
        // Unswitching.
        0..3 if let Some(at) = branch
            && let Branch(mut selector, arms) = body[at].clone() =>
        {
            if generator.chance(50) {
                freeze(&mut selector);
            }
            let copies = arms.iter().map(|arm| vec![Loop([&body[..at], arm, &body[at + 1..]].concat())]);
            vec![Branch(selector, copies.collect())]
        }
        // Keeping a cell in a variable.
        0..4 if let Some((place, index)) = store => {
            const HOLDER: usize = 3;
            let (load, holder) = (Op::Load(place).of(Type::Narrow, index.clone()), Expression::variable(HOLDER));
            replace(&mut body, &load, &holder);
            for statement in &mut body {
                if let Store(own, operands) = statement
                    && *own == place
                {
                    *statement = Assign(HOLDER, operands.remove(0));
                }
            }
            vec![Assign(HOLDER, load), Loop(body), Store(place, [holder].into_iter().chain(index).collect())]
        }
        // Hoisting and sinking.
        4 if !matches!(body[at], LeaveIf(_)) => vec![body.remove(at), Loop(body)],
        5 if !matches!(body[at], LeaveIf(_)) => {
            let sunk = body.remove(at);
            vec![Loop(body), sunk]
        }
        // Unrolling, with or without a part of the second copy.
        0 | 6 => vec![Loop([&body[..], &body[..]].concat())],
        7 if generator.chance(40) => vec![Loop([&body[..], &body[..at], &body[at + 1..]].concat())],
        // Rotation; all the way round, it is peeling.
        _ => {
            let mut first = body[..=at].to_vec();
            body.rotate_left(at + 1);
            first.push(Loop(body));
            vec![Once(first)]
        }
    }
}
