//! A row: one use of an operation, and the code that is its oracle.

use super::inputs::Effort;
use super::shape::Shape;
use super::table::{self, Line};
use enumset::EnumSetType;
use refines::testing::{Definition, Sample, Type};
use std::ops::RangeInclusive;

pub struct Row {
    pub place: String,
    pub text: String,
    /// As it is written, which may be an alias.
    pub name: String,
    pub definition: Definition,
    pub flags: Vec<String>,
    pub numbers: Vec<i128>,
    pub operands: Vec<Operand>,
    pub results: Vec<Output>,
    pub code: String,
    /// Each with the code of its condition, if it does not always hold.
    pub caveats: Vec<(Caveat, Option<String>)>,
    pub only: Option<Tool>,
    pub poison_operands: PoisonOperands,
}

/// What the folder's answer to a poison operand is worth.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PoisonOperands {
    Exact,
    /// It may give a value where the result is poison, as any optimisation may.
    Refined,
    /// The code does not treat them as the operation does.
    Avoided,
}

pub struct Operand {
    pub shape: Shape,
    /// What each lane is drawn from, if not from all values.
    pub range: Option<RangeInclusive<i128>>,
}

pub struct Output {
    pub shape: Shape,
    /// The bits that the encoding may leave open.
    pub open: u128,
}

#[derive(Debug, EnumSetType)]
pub enum Caveat {
    Poison,
    Ub,
    /// The oracle's result is one of several that are allowed.
    Loose,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Runner,
    Folder,
}

impl Row {
    pub fn all_in(folder: &str, effort: Effort) -> Vec<Self> {
        let parse = |line| Self::parse(line).unwrap_or_else(|| panic!("{}: cannot read {}", line.place, line.text));
        table::lines(folder, effort).iter().map(parse).collect()
    }

    fn parse(line: &Line) -> Option<Self> {
        let (head, rest) = line.text.split_once('(')?;
        let (operands, rest) = rest.split_once(") ->")?;
        let (results, rest) = rest.split_once(':')?;
        let (mut words, mut clauses) = (head.split_whitespace(), rest.split(" -- "));
        let name = words.next()?;
        let mut row = Self {
            place: line.place.clone(),
            text: line.text.clone(),
            name: name.into(),
            definition: Definition::named(name)?,
            flags: words.map(Into::into).collect(),
            numbers: Vec::new(),
            operands: Vec::new(),
            results: results.split_whitespace().map(Output::parse).collect::<Option<_>>()?,
            code: clauses.next()?.trim().into(),
            caveats: Vec::new(),
            only: None,
            poison_operands: PoisonOperands::Exact,
        };
        for word in operands.split_whitespace() {
            match number(word) {
                Some(number) => row.numbers.push(number),
                None => row.operands.push(Operand::parse(word)?),
            }
        }
        for clause in clauses {
            let (name, condition) = clause.split_once(" if ").map_or((clause, None), |(a, b)| (a, Some(b.into())));
            match name.trim() {
                "poison" => row.caveats.push((Caveat::Poison, condition)),
                "ub" => row.caveats.push((Caveat::Ub, condition)),
                "loose" => row.caveats.push((Caveat::Loose, condition)),
                "only run" => row.only = Some(Tool::Runner),
                "only fold" => row.only = Some(Tool::Folder),
                "no poison operands" => row.poison_operands = PoisonOperands::Avoided,
                "may refine poison" => row.poison_operands = PoisonOperands::Refined,
                _ => return None,
            }
        }
        Some(row)
    }

    pub fn sample(&self) -> Sample {
        let result = match &self.results[..] {
            [only] => only.shape.ty(),
            several => Type::Aggregate(several.iter().map(|it| it.shape.ty()).collect()),
        };
        Sample {
            numbers: self.numbers.clone(),
            operands: self.operands.iter().map(|it| it.shape.ty()).collect(),
            result,
        }
    }

    /// For each lane of the results, the result that it is in.
    pub fn result_lanes(&self) -> impl Iterator<Item = &Output> {
        self.results.iter().flat_map(|result| std::iter::repeat_n(result, result.shape.lanes()))
    }
}

impl Operand {
    fn parse(word: &str) -> Option<Self> {
        let Some((shape, range)) = word.split_once('=') else {
            return Some(Self { shape: Shape::parse(word)?, range: None });
        };
        let (low, high) = range.split_once("..").unwrap_or((range, range));
        Some(Self { shape: Shape::parse(shape)?, range: Some(number(low)?..=number(high)?) })
    }

    pub fn constant(&self) -> Option<u128> {
        self.range.as_ref().filter(|it| it.start() == it.end()).map(|it| *it.start() as u128 & self.shape.mask())
    }
}

impl Output {
    fn parse(word: &str) -> Option<Self> {
        let (shape, open) = word.split_once('~').unwrap_or((word, "0"));
        Some(Self { shape: Shape::parse(shape)?, open: number(open)? as u128 })
    }
}

fn number(text: &str) -> Option<i128> {
    text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| i128::from_str_radix(digits, 16)).ok()
}
