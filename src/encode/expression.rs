//! The expressions of the encodings language, evaluated to terms. `docs/encodings.md` lists the forms.

use super::effects;
use super::effects::addresses::{self, AddressUse};
use super::float::{self, Argument, LibraryCall};
use super::machine::Machine;
use super::memory::{Class, Pointer};
use super::run::EXCEPTIONS;
use super::unknowns::{Site, Step};
use super::{Lane, Scenario, Side};
use crate::bits::Bits;
use crate::float_format::FloatFormat;
use crate::graph::{MAX_WIDTH, OBJECT_BITS, PROVENANCE_BITS, PointerType};
use crate::ops::{Evaluated, Form, Interpreter, Scope, fail};
use crate::source::Span;
use crate::term::{Op, Substitution, TermId, Terms, Usual};
use crate::verdict::{CheckDoubt, FloatDoubt};
use std::borrow::Cow;

#[derive(Clone)]
pub enum Item<'a> {
    /// Known before any term is built. It becomes a constant of whatever width its place needs.
    Number(i128),
    Term(TermId),
    /// A term that remembers whether it is poison.
    Lane(Lane),
    Lanes(Cow<'a, [Lane]>),
    Numbers(&'a [i128]),
    Format(FloatFormat),
    Word(&'static str),
}

pub struct Evaluator<'a, 'm, 'w> {
    pub terms: &'w Terms,
    /// Of the last pointer in the operation's signature.
    pub pointer_type: Option<PointerType>,
    machine: &'m mut Machine<'w>,
    pub operand_poison: TermId,
    scenario: Scenario<'w>,
    site: Site,
    scope: Scope<Item<'a>>,
}

impl Item<'_> {
    fn term(&self) -> Option<TermId> {
        match self {
            Self::Term(term) | Self::Lane(Lane { bits: term, .. }) => Some(*term),
            _ => None,
        }
    }

    fn number(&self) -> Option<i128> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    fn width(&self) -> Option<u32> {
        u32::try_from(self.number()?).ok().filter(|width| (1..=4 * MAX_WIDTH).contains(width))
    }
}

impl<'a> Interpreter for Evaluator<'a, '_, '_> {
    type Item = Item<'a>;

    fn scope(&mut self) -> &mut Scope<Item<'a>> {
        &mut self.scope
    }

    fn number(value: i128) -> Item<'a> {
        Item::Number(value)
    }

    fn as_number(item: &Item<'a>) -> Option<i128> {
        item.number()
    }

    fn global(&mut self, name: &'static str) -> Option<Item<'a>> {
        match name {
            "operand-poison" => Some(Item::Term(self.operand_poison)),
            "big-endian" => Some(Item::Number(self.machine.graph.target.big_endian.into())),
            _ => FloatFormat::named(name).map(Item::Format),
        }
    }

    fn special_form(&mut self, head: &'static str, args: &[Form], span: Span) -> Option<Evaluated<Item<'a>>> {
        Some(match (head, args) {
            ("word", [word]) => Ok(Item::Word(word.atom()?)),
            ("and" | "or", _) => self.connective(head == "or", args),
            ("any", [range, body]) => self.each(range, body).and_then(|items| self.operator(head, &items, span)),
            ("concat-each", [range, body]) => self.each(range, body).and_then(|it| self.operator("concat", &it, span)),
            _ => return None,
        })
    }

    fn primitive(&mut self, head: &'static str, items: &[Item<'a>], span: Span) -> Evaluated<Item<'a>> {
        let term = |this: &mut Self| {
            this.on_widths(head, items)
                .or_else(|| this.on_terms(head, items))
                .or_else(|| this.on_floats(head, items))
                .or_else(|| this.on_pointers(head, items))
        };
        let item = self.on_lanes(head, items).or_else(|| term(self).map(Item::Term));
        item.map_or_else(|| fail(span, format!("`{head}` is not an operator for these operands")), Ok)
    }
}

impl<'a, 'm, 'w> Evaluator<'a, 'm, 'w> {
    pub fn new(machine: &'m mut Machine<'w>, site: Site, is_custom: bool) -> Self {
        let (terms, scenario) = (machine.terms, machine.world.scenario);
        Self {
            terms,
            machine,
            pointer_type: None,
            operand_poison: terms.bool(false),
            scenario,
            site,
            scope: Scope::new(is_custom),
        }
    }

    pub fn term(&mut self, form: &Form, width: u32) -> Evaluated<TermId> {
        let item = self.evaluate(form)?;
        self.at_width(&item, width).map_or_else(|| fail(form.span, format!("expected {width} bits")), Ok)
    }

    /// A lane as a new use reads it, or a number.
    pub fn moved(&mut self, form: &Form, width: u32) -> Evaluated<Lane> {
        match self.evaluate(form)? {
            Item::Lane(lane) if self.terms.width(lane.bits) == width => {
                Ok(self.scenario.unknowns.anew(self.next_site(), &[lane])[0])
            }
            Item::Number(number) => Ok(Lane::defined(self.terms, self.terms.number(width, number))),
            _ => fail(form.span, format!("expected a lane of {width} bits")),
        }
    }

    fn at_width(&self, item: &Item, width: u32) -> Option<TermId> {
        item.number()
            .map(|number| self.terms.number(width, number))
            .or(item.term())
            .filter(|&term| self.terms.width(term) == width)
    }

    /// The items as terms of one width, which at least one of them must have.
    fn alike(&self, items: &[Item]) -> Option<Vec<TermId>> {
        let width = self.terms.width(items.iter().find_map(Item::term)?);
        items.iter().map(|item| self.at_width(item, width)).collect()
    }

    fn next_site(&mut self) -> Site {
        if let Step::Within(_, order) = &mut self.site.step {
            *order += 1;
        }
        self.site
    }

    /// `and` or `or`, which stops at a number that decides it.
    fn connective(&mut self, decider: bool, args: &[Form]) -> Evaluated<Item<'a>> {
        let mut conditions = Vec::new();
        for arg in args {
            match self.evaluate(arg)? {
                Item::Number(truth) if (truth != 0) == decider => return Ok(Item::Number(decider.into())),
                Item::Number(_) => {}
                item => {
                    conditions.push(self.at_width(&item, 1).map_or_else(|| fail(arg.span, "expected a condition"), Ok)?)
                }
            }
        }
        Ok(match decider {
            _ if conditions.is_empty() => Item::Number((!decider).into()),
            true => Item::Term(self.terms.any(conditions)),
            false => Item::Term(self.terms.all(conditions)),
        })
    }

    /// The operators that know of lanes, poison and undef.
    fn on_lanes(&mut self, head: &str, items: &[Item<'a>]) -> Option<Item<'a>> {
        let (terms, unknowns, side) = (self.terms, self.scenario.unknowns, self.site.side);
        Some(match (head, items) {
            ("count", [Item::Lanes(lanes)]) => Item::Number(lanes.len() as i128),
            ("count", [Item::Numbers(numbers)]) => Item::Number(numbers.len() as i128),
            ("width", [item]) => Item::Number(terms.width(item.term()?).into()),
            ("at", [Item::Numbers(numbers), Item::Number(index)]) => {
                Item::Number(*numbers.get(usize::try_from(*index).ok()?)?)
            }
            ("at", [Item::Lanes(lanes), Item::Number(index)]) => Item::Lane(*lanes.get(usize::try_from(*index).ok()?)?),
            ("at", [Item::Lanes(lanes), index]) => Item::Lane(lane_at(terms, lanes, index.term()?)),
            ("ite", [condition, Item::Lane(then), Item::Lane(otherwise)]) if self.alike(&items[1..]).is_some() => {
                Item::Lane(Lane::choose(terms, self.at_width(condition, 1)?, *then, *otherwise))
            }
            ("lane-of", [bits, poison]) => Item::Lane(Lane { bits: bits.term()?, poison: self.at_width(poison, 1)? }),
            ("poison?", [Item::Lane(lane)]) => Item::Term(lane.poison),
            ("undef?", [item]) => Item::Term(unknowns.is_undef(side, item.term()?)),
            ("settled", [item]) => Item::Term(unknowns.settled(side, item.term()?)),
            ("anew", [Item::Lane(lane)]) => Item::Lane(unknowns.anew(self.next_site(), &[*lane])[0]),
            ("frozen", [item]) => {
                let site = self.next_site();
                Item::Term(self.scenario.frozen(site, item.term()?))
            }
            ("fraction-bits", [Item::Format(format)]) => Item::Number(format.fraction_bits().into()),
            ("loose-choice", [width, operands @ ..]) => {
                let site = self.next_site();
                Item::Term(self.scenario.loose_choice(
                    site,
                    width.width()?,
                    &operands.iter().map(Item::term).collect::<Option<Vec<_>>>()?,
                ))
            }
            ("doubt", [condition]) => {
                self.machine.doubt(self.at_width(condition, 1)?, CheckDoubt::Unspecified);
                Item::Number(0)
            }
            ("known?", [condition]) => Item::Number(terms.is_true(self.at_width(condition, 1)?).into()),
            ("approximate", [Item::Word(name), Item::Format(format), is_used, operands @ ..]) => {
                let operands = self.alike(operands).filter(|it| terms.width(it[0]) == format.width())?;
                self.machine.doubt(self.at_width(is_used, 1)?, FloatDoubt::Approximated((*name).into()));
                let call = LibraryCall::new(self.scenario, name, *format, &operands);
                // A replay folds where the proof did not, and must find the later choices at the same sites.
                let site = self.next_site();
                Item::Term(call.folded().map_or_else(|| call.result(), |folded| call.or_exactly(site, folded).0))
            }
            ("exact-or-approximate", [Item::Word(name), Item::Format(format), exact, operands @ ..]) => {
                let operands = self.alike(operands).filter(|it| terms.width(it[0]) == format.width())?;
                let call = LibraryCall::new(self.scenario, name, *format, &operands);
                let (value, is_called) = call.or_exactly(self.next_site(), self.at_width(exact, format.width())?);
                // `before` could always be exact, so a value that is not, and is not the library's either, is wrong.
                let is_unsure = terms.and(is_called, terms.bool(side == Side::After));
                self.machine.doubt(is_unsure, FloatDoubt::Approximated((*name).into()));
                Item::Term(value)
            }
            ("raise", [Item::Lane(exceptions), Item::Number(is_strict)])
                if terms.width(exceptions.bits) == EXCEPTIONS =>
            {
                effects::raise(self.machine, *exceptions, *is_strict != 0);
                Item::Number(0)
            }
            ("unspecified", [condition]) => {
                let is_in_before = terms.and(self.at_width(condition, 1)?, terms.bool(side == Side::Before));
                self.machine.doubt(is_in_before, CheckDoubt::MayBePoison);
                Item::Number(0)
            }
            ("suspect", [condition]) => {
                self.machine.suspect(self.at_width(condition, 1)?, CheckDoubt::MayBeUb);
                Item::Number(0)
            }
            ("granted", [condition]) => {
                let fails = terms.not(self.at_width(condition, 1)?);
                match side {
                    Side::Before => self.machine.hazard(fails),
                    Side::After => self.machine.doubt(fails, CheckDoubt::BreaksGranted),
                }
                Item::Number(0)
            }
            ("from-undef?", [item]) => Item::Term(depends_on_undef(terms, side, item.term()?)),
            ("rounding-mode", []) => {
                Item::Term(self.scenario.function("rounding mode", 3, Usual::Anything, &[self.machine.state.hidden]))
            }
            ("by-target", [width, key]) => {
                let name = format!("the target's value {}", key.number()?);
                Item::Term(self.scenario.function(&name, width.width()?, Usual::Anything, &[]))
            }
            ("undef", [width]) => Item::Term(unknowns.undef(self.next_site(), width.width()?)),
            ("choice", [width]) => {
                let site = self.next_site();
                Item::Term(self.scenario.choice(site, width.width()?))
            }
            _ => return None,
        })
    }

    fn on_floats(&self, head: &str, items: &[Item]) -> Option<TermId> {
        let argument = |item: &Item| match *item {
            Item::Format(format) => Some(Argument::Format(format)),
            Item::Number(number) => Some(Argument::Number(number)),
            _ => item.term().map(Argument::Term),
        };
        float::operator(self.terms, head, &items.iter().map(argument).collect::<Option<Vec<_>>>()?)
    }

    fn on_pointers(&mut self, head: &str, items: &[Item]) -> Option<TermId> {
        let (terms, (first, rest)) = (self.terms, items.split_first()?);
        if head == "untagged" {
            let term = first.term()?;
            return Some(self.pointer_type.map_or(term, |ty| terms.resize(term, OBJECT_BITS + ty.bits)));
        }
        let ty = self.pointer_type?;
        if head == "pointer-at" {
            let address = self.at_width(first, ty.bits)?;
            return Some(addresses::pointer_at(self.machine, address, ty).bits(terms));
        }
        let pointer = Pointer::of(terms, self.at_width(first, PROVENANCE_BITS + ty.bits)?);
        Some(match (head, rest) {
            ("address", []) => addresses::address(self.machine, pointer, AddressUse::Internal),
            ("compared-address", []) => addresses::address(self.machine, pointer, AddressUse::Compared),
            ("exposed-address", []) => addresses::address(self.machine, pointer, AddressUse::Exposed),
            ("on-stack?", []) => Class::is_on_stack(terms, pointer.object),
            ("same-object?", [other]) => {
                let other = Pointer::of(terms, self.at_width(other, PROVENANCE_BITS + ty.bits)?);
                self.machine.world.objects.are_one_object([pointer.object, other.object])
            }
            ("advance", [distance]) => {
                Pointer { offset: terms.add(pointer.offset, self.at_width(distance, ty.bits)?), ..pointer }.bits(terms)
            }
            ("in-bounds?", []) => addresses::is_inside(self.machine, pointer, terms.zero(ty.bits)),
            _ => return None,
        })
    }

    /// The operators whose operands differ in width.
    fn on_widths(&self, head: &str, items: &[Item]) -> Option<TermId> {
        let terms = self.terms;
        let slice = |term: TermId, high: i128, low: i128| {
            (0 <= low && low <= high && high < terms.width(term).into())
                .then(|| terms.extract(term, low as u32, (high - low + 1) as u32))
        };
        let no_wider = |item: &Item, width: u32| item.term().filter(|&term| terms.width(term) <= width);
        match (head, items) {
            ("zero", [width]) => Some(terms.zero(width.width()?)),
            ("ones", [width]) => Some(terms.ones(width.width()?)),
            ("signed-min", [width]) => Some(terms.constant(Bits::signed_min(width.width()?))),
            ("constant", [width, value]) => Some(terms.number(width.width()?, value.number()?)),
            ("zext", [width, item]) => Some(terms.resize(no_wider(item, width.width()?)?, width.width()?)),
            ("sext", [width, item]) => Some(terms.resize_signed(no_wider(item, width.width()?)?, width.width()?)),
            ("trunc", [width, item]) => slice(item.term()?, width.number()? - 1, 0),
            ("extract", [high, low, item]) => slice(item.term()?, high.number()?, low.number()?),
            ("bit", [item, index]) => slice(item.term()?, index.number()?, index.number()?),
            ("concat", [_, ..]) => Some(terms.concat(items.iter().map(Item::term).collect::<Option<Vec<_>>>()?)),
            ("any", _) => Some(terms.any(items.iter().map(|item| self.at_width(item, 1)).collect::<Option<Vec<_>>>()?)),
            ("ite", [condition, arms @ ..]) if arms.len() == 2 => {
                let arms = self.alike(arms)?;
                Some(terms.ite(self.at_width(condition, 1)?, arms[0], arms[1]))
            }
            _ => None,
        }
    }

    /// SMT-LIB's operators on operands of one width.
    fn on_terms(&self, head: &str, items: &[Item]) -> Option<TermId> {
        let terms = self.terms;
        let (a, b) = match (head, &self.alike(items)?[..]) {
            ("not" | "bvnot", &[a]) => return Some(terms.not(a)),
            ("bvneg", &[a]) => return Some(terms.neg(a)),
            (_, &[a, b]) => (a, b),
            _ => return None,
        };
        Some(match head {
            "bvadd" => terms.add(a, b),
            "bvsub" => terms.sub(a, b),
            "bvmul" => terms.mul(a, b),
            "bvand" => terms.and(a, b),
            "bvor" => terms.or(a, b),
            "bvxor" | "xor" => terms.xor(a, b),
            "bvudiv" => terms.binary(Op::UDiv, a, b),
            "bvurem" => terms.binary(Op::URem, a, b),
            "bvsdiv" => terms.binary(Op::SDiv, a, b),
            "bvsrem" => terms.binary(Op::SRem, a, b),
            "bvshl" => terms.binary(Op::Shl, a, b),
            "bvlshr" => terms.binary(Op::LShr, a, b),
            "bvashr" => terms.binary(Op::AShr, a, b),
            "=" => terms.eq(a, b),
            "distinct" => terms.ne(a, b),
            "bvult" => terms.ult(a, b),
            "bvule" => terms.ule(a, b),
            "bvugt" => terms.ult(b, a),
            "bvuge" => terms.ule(b, a),
            "bvslt" => terms.slt(a, b),
            "bvsle" => terms.sle(a, b),
            "bvsgt" => terms.slt(b, a),
            "bvsge" => terms.sle(b, a),
            _ => return None,
        })
    }
}

/// The lane at a computed index; the first if there is none there.
fn lane_at(terms: &Terms, lanes: &[Lane], index: TermId) -> Lane {
    if let Some(index) = terms.as_const(index) {
        return *index.to_u64().and_then(|index| lanes.get(index as usize)).unwrap_or(&lanes[0]);
    }
    let width = terms.width(index);
    let reachable = (1..lanes.len()).take_while(|at| at.ilog2() < width);
    reachable.fold(lanes[0], |rest, at| {
        Lane::choose(terms, terms.eq(index, terms.number(width, at as u64)), lanes[at], rest)
    })
}

/// Whether `term` changes between some telling readings of the undef values in it. Unlike `undef?`, this is the same for
/// every reading.
fn depends_on_undef(terms: &Terms, side: Side, term: TermId) -> TermId {
    let picks = terms.marked_variables(&[term], side.undef_uses());
    let [zero, ones, greatest] = [Bits::zero, Bits::ones, |width| Bits::signed_min(width).not()].map(|reading| {
        let readings = picks.iter().map(|&pick| (pick, terms.constant(reading(terms.width(pick)))));
        Substitution::within(side.undef_uses()).with(readings).apply(terms, term)
    });
    terms.or(terms.ne(zero, ones), terms.ne(zero, greatest))
}
