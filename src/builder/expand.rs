//! Expands a composite operation, one with a `build` clause, into the nodes that the clause describes.
//!
//! No graph that leaves a reader has a composite in it. `docs/encodings.md` lists the forms.

mod memory;

use super::dialect::{Dialect, Place};
use super::{Builder, Failure, Outcome, invalid, one_type, unsupported};
use crate::float_format::FloatFormat;
use crate::graph::{Graph, MAX_LANES, MAX_WIDTH, NodeId, Op, Operation, Scalar, Type};
use crate::ops::{Definition, Evaluated, Form, Interpreter, Library, Parameter, Sample, Scope, fail};
use crate::source::{Diagnostic, Source, Span};
use std::rc::Rc;

#[cfg(test)]
thread_local! {
    /// Each composite that has been expanded, and where. The graphs do not show them to the test of `cases/`.
    pub static EXPANDED: std::cell::RefCell<Vec<(&'static str, Span)>> = const { std::cell::RefCell::new(Vec::new()) };
}

#[derive(Clone)]
enum Item {
    /// As an operand, it becomes a constant of the type that its place needs.
    Number(i128),
    Node(NodeId),
    /// As an operand, it becomes its address.
    Place(Place),
    Type(Type),
    Flag(&'static str),
    /// It holds no lists.
    List(Rc<[Item]>),
}

struct Expander<'d> {
    dialect: &'d mut dyn Dialect,
    scope: Scope<Item>,
    /// The error is no fault of the definition, which has said that it does not cover this use.
    has_declined: bool,
}

/// As [`Builder::apply`], with the accesses of a composite made as `dialect` says. A use that the definition does not
/// cover is invalid. After a failure the graph is as it was.
pub fn apply_in(dialect: &mut dyn Dialect, operation: Operation, operands: Vec<NodeId>, ty: Type) -> Outcome<NodeId> {
    let graph = dialect.graph();
    let (definition, span, first) = (graph.definition(&operation, &operands, &ty)?, graph.span, graph.nodes.next_idx());
    if !definition.is_composite() {
        return Ok(graph.emit_operation(definition, operation, operands, ty));
    }
    let mut expander = Expander::new(dialect, definition);
    expander.expand(definition, &operation, &operands, &ty).or_else(|error| {
        expander.graph().remove_from(first);
        match expander.has_declined {
            true => invalid(span, format!("`{}` is not defined for these operands", definition.name)),
            false => unsupported(span, format!("in `{}`: {}", definition.name, error.message)),
        }
    })
}

/// For a reader that makes its nodes before it knows their operands: expands the composites of a whole graph.
pub fn expand_all(graph: Graph) -> Outcome<Graph> {
    let mut graph = Builder::new(graph, None, Span::default());
    for block in graph.blocks.indices() {
        graph.block = Some(block);
        for node in std::mem::take(&mut graph.blocks[block].nodes) {
            expand_in_place(&mut graph, node)?;
            graph.blocks[block].nodes.push(node);
        }
    }
    graph.block = None;
    graph.nodes.indices().try_for_each(|constant| expand_in_place(&mut graph, constant))?;
    Ok(graph.finish())
}

fn expand_in_place(graph: &mut Builder, id: NodeId) -> Outcome<()> {
    let node = &graph.nodes[id];
    let Op::Encoded(operation) = &node.op else { return Ok(()) };
    let Some(definition) = Library::get().operation(&operation.name).filter(|it| it.is_composite()) else {
        return Ok(());
    };
    if graph.block.is_none() && !definition.accesses().is_empty() {
        return invalid(node.span, "an access to memory is no constant");
    }
    let (operation, operands, ty) = (operation.clone(), node.operands.clone(), node.ty.clone());
    graph.span = node.span;
    let value = graph.apply(operation, operands, ty)?;
    (graph.nodes[id].op, graph.nodes[id].operands) = (Op::Join, vec![value]);
    Ok(())
}

/// Expands one use of a composite alone, which type-checks it. An error has its place in the definition.
pub fn try_composite(definition: &Definition, flags: &[&str], sample: &Sample) -> Evaluated<()> {
    let graph = Graph::new(Source::new("", "").into(), Default::default(), Type::void());
    let mut graph = Builder::new(graph, None, Span::default());
    let operands: Vec<_> = sample.operands.iter().map(|ty| graph.leaf(Op::Poison, ty.clone())).collect();
    let operation = Operation { numbers: sample.numbers.clone(), ..Operation::with_flags(definition.name, flags) };
    let mut expander = Expander::new(&mut graph, definition);
    let expanded = expander.expand(definition, &operation, &operands, &sample.result);
    if expander.has_declined { Ok(()) } else { expanded.map(drop) }
}

/// A failure to build what the form at `span` asks for.
fn at(span: Span) -> impl Fn(Failure) -> Diagnostic {
    move |(Failure::Invalid(Diagnostic { message, .. }) | Failure::Unsupported(_, message))| {
        Diagnostic::new(span, message)
    }
}

/// The items, with each list replaced by its members.
fn flatten(items: &[Item]) -> impl Iterator<Item = &Item> {
    items.iter().flat_map(|item| if let Item::List(members) = item { members } else { std::slice::from_ref(item) })
}

/// A short definition can double a list again and again.
fn list(items: &[Item], span: Span) -> Evaluated<Item> {
    match flatten(items).nth(MAX_LANES) {
        None => Ok(Item::List(flatten(items).cloned().collect())),
        Some(_) => fail(span, format!("a list has at most {MAX_LANES} items")),
    }
}

fn size(item: &Item, limit: usize) -> Option<u32> {
    u32::try_from(Expander::as_number(item)?).ok().filter(|&size| (1..=limit).contains(&(size as usize)))
}

impl Interpreter for Expander<'_> {
    type Item = Item;

    fn scope(&mut self) -> &mut Scope<Item> {
        &mut self.scope
    }

    fn number(value: i128) -> Item {
        Item::Number(value)
    }

    /// A scalar type stands for its width, as in a signature.
    fn as_number(item: &Item) -> Option<i128> {
        match *item {
            Item::Number(number) => Some(number),
            Item::Type(Type::Scalar(scalar)) => Some(scalar.width().into()),
            _ => None,
        }
    }

    fn global(&mut self, name: &'static str) -> Option<Item> {
        let stated = match name {
            _ if let Some(flag) = name.strip_prefix(':') => return Some(Item::Flag(flag)),
            "big-endian" => return Some(Item::Number(self.graph().target.big_endian.into())),
            "stated-size" => self.dialect.stated_size().filter(|&size| size > 0),
            "vscale" => self.dialect.vscale().map(u64::from),
            _ => return FloatFormat::named(name).map(|format| Item::Type(Type::Scalar(Scalar::Float(format)))),
        };
        self.has_declined |= stated.is_none();
        stated.map(|number| Item::Number(number.into()))
    }

    fn special_form(&mut self, head: &'static str, args: &[Form], span: Span) -> Option<Evaluated<Item>> {
        Some(match (head, args) {
            ("each", [range, body]) => self.each(range, body).and_then(|items| list(&items, span)),
            ("where", [condition, body]) => self.evaluate(condition).and_then(|truth| match truth {
                Item::Number(0) => self.decline(span),
                Item::Number(_) => self.evaluate(body),
                _ => fail(condition.span, "expected a number"),
            }),
            ("as", [ty, applied]) => self.evaluate(ty).and_then(|item| {
                let (Item::Type(ty), Some((name, args))) = (item, applied.form()) else {
                    return fail(span, "expected `(as TYPE (OPERATION ...))`");
                };
                let items = self.evaluate_all(args)?;
                self.operation(name, &items, Some(ty), applied.span)
            }),
            _ => return None,
        })
    }

    fn primitive(&mut self, head: &'static str, items: &[Item], span: Span) -> Evaluated<Item> {
        if let Some(item) = self.on_types(head, items) {
            return Ok(item);
        }
        for attempt in [Self::on_values, Self::on_memory] {
            if let Some(item) = attempt(self, head, items, span)? {
                return Ok(item);
            }
        }
        self.operation(head, items, None, span)
    }
}

impl<'d> Expander<'d> {
    fn new(dialect: &'d mut dyn Dialect, definition: &Definition) -> Self {
        Self { dialect, scope: Scope::new(definition.is_custom), has_declined: false }
    }

    fn graph(&mut self) -> &mut Builder {
        self.dialect.graph()
    }

    fn decline<T>(&mut self, span: Span) -> Evaluated<T> {
        self.has_declined = true;
        fail(span, "this does not cover the use")
    }

    /// One use of a composite, whose types have been seen to fit.
    fn expand(
        &mut self,
        definition: &Definition,
        operation: &Operation,
        operands: &[NodeId],
        ty: &Type,
    ) -> Evaluated<NodeId> {
        let results = match ty {
            Type::Aggregate(fields) if definition.results.len() != 1 => &fields[..],
            _ => std::slice::from_ref(ty),
        };
        self.define_names(definition, operation, operands, ty)?;
        self.define("result", Item::Type(results.first().unwrap_or(ty).clone()));
        self.define_parameters(definition, operation, operands);
        definition.lets.iter().try_for_each(|binding| self.bind(binding))?;
        let steps = self.evaluate_all(&definition.build)?;
        #[cfg(test)]
        EXPANDED.with_borrow_mut(|all| all.push((definition.name, self.graph().span)));
        if results.is_empty() {
            return Ok(self.graph().void());
        }
        let (given, span) =
            (Vec::from_iter(flatten(&steps[steps.len() - 1..])), definition.build[steps.len() - 1].span);
        if given.len() != results.len() {
            return fail(span, format!("this gives {} values, for {} results", given.len(), results.len()));
        }
        let nodes = given.into_iter().zip(results).map(|(item, ty)| self.node_of_type(item, ty, span));
        match nodes.collect::<Evaluated<Vec<_>>>()? {
            nodes if nodes.len() == 1 => Ok(nodes[0]),
            nodes => self.graph().join(nodes, ty.clone()).map_err(at(span)),
        }
    }

    /// The variables of the signature, and the flags.
    fn define_names(
        &mut self,
        definition: &Definition,
        operation: &Operation,
        operands: &[NodeId],
        ty: &Type,
    ) -> Evaluated<()> {
        let binding = self.graph().bind(definition, operation, operands, ty).map_err(at(Span::default()))?;
        for (name, number) in binding.numbers.into_iter().chain(definition.flag_values(operation)) {
            self.define(name, Item::Number(number));
        }
        binding.types.into_iter().for_each(|(name, ty)| self.define(name, Item::Type(ty)));
        Ok(())
    }

    fn define_parameters(&mut self, definition: &Definition, operation: &Operation, operands: &[NodeId]) {
        let mut operands = operands.iter().copied().map(Item::Node);
        for (name, parameter) in &definition.parameters {
            let item = match parameter {
                Parameter::One(_) => operands.next().expect("they have been counted"),
                Parameter::Many(_) => Item::List(operands.by_ref().collect()),
                Parameter::Numbers => Item::List(operation.numbers.iter().copied().map(Item::Number).collect()),
            };
            self.define(name, item);
        }
    }

    fn node(&mut self, item: &Item, span: Span) -> Evaluated<NodeId> {
        match item {
            Item::Node(node) => Ok(*node),
            Item::Place(place) => place.address(self.dialect).map_err(at(span)),
            Item::Number(_) => fail(span, "nothing gives this number a type; write `(constant TYPE N)`"),
            _ => fail(span, "expected a value"),
        }
    }

    fn node_of_type(&mut self, item: &Item, ty: &Type, span: Span) -> Evaluated<NodeId> {
        let node = match item {
            Item::Number(number) if ty.element().is_some() => self.graph().constant(ty.clone(), *number),
            _ => self.node(item, span)?,
        };
        let actual = self.graph().type_of(node);
        if actual == *ty { Ok(node) } else { fail(span, format!("expected {ty}, but this gives {actual}")) }
    }

    fn type_of(&mut self, item: &Item) -> Option<Type> {
        let (&Item::Node(node) | &Item::Place(Place { base: node, .. })) = item else { return None };
        Some(self.graph().type_of(node))
    }

    fn on_types(&mut self, head: &str, items: &[Item]) -> Option<Item> {
        Some(match (head, items) {
            ("bv", [width]) => Item::Type(Type::int(size(width, MAX_WIDTH as usize)?)),
            ("vec", [count, Item::Type(Type::Scalar(lane))]) => {
                Item::Type(Type::Vector(size(count, MAX_LANES)?, *lane))
            }
            ("type-of", [value]) => Item::Type(self.type_of(value)?),
            ("size-of", [Item::Type(ty)]) => Item::Number(ty.stored_size()?.into()),
            ("number?", [item]) => Item::Number(matches!(item, Item::Number(_)).into()),
            ("same-type?", [Item::Type(a), Item::Type(b)]) => Item::Number((a == b).into()),
            ("count", [Item::List(members)]) => Item::Number(members.len() as i128),
            ("count", [Item::Type(ty)]) => Item::Number(ty.lane_count() as i128),
            ("count", [value]) => Item::Number(self.type_of(value)?.lane_count() as i128),
            _ => return None,
        })
    }

    /// Lists, lanes and constants.
    fn on_values(&mut self, head: &str, items: &[Item], span: Span) -> Evaluated<Option<Item>> {
        let index = |number: i128| usize::try_from(number).unwrap_or(usize::MAX);
        let built = match (head, items) {
            ("do", [.., last]) => return Ok(Some(last.clone())),
            ("list", _) => return list(items, span).map(Some),
            ("at", [Item::List(members), Item::Number(at)]) => {
                let member = members.get(index(*at)).cloned();
                return member.map(Some).ok_or_else(|| Diagnostic::new(span, format!("this list has no item {at}")));
            }
            ("is-constant?", &[Item::Node(node), Item::Number(number)]) => {
                return Ok(Some(Item::Number((self.graph().as_constant(node).map(i128::from) == Some(number)).into())));
            }
            ("constant-value", &[Item::Node(node)]) => {
                let value = self.graph().as_constant(node);
                return value.map_or_else(|| self.decline(span), |value| Ok(Some(Item::Number(value.into()))));
            }
            ("constant", [Item::Type(ty), number @ Item::Number(_)]) => Ok(self.node_of_type(number, ty, span)?),
            ("at", &[Item::Node(vector), Item::Number(at)]) => self.graph().lane(vector, index(at)),
            ("slice", &[Item::Type(ref ty), Item::Node(whole), Item::Number(first)]) => {
                self.graph().slice(whole, index(first), ty.clone())
            }
            ("splice", &[Item::Node(whole), Item::Number(first), Item::Node(part)]) => {
                self.graph().splice(whole, index(first), part)
            }
            ("join", [Item::Type(ty), parts @ ..]) => {
                let parts = flatten(parts).map(|part| self.node(part, span)).collect::<Evaluated<_>>()?;
                self.graph().join(parts, ty.clone())
            }
            ("zext" | "sext", [width, Item::Node(node)]) if let Some(width) = size(width, MAX_WIDTH as usize) => {
                self.graph().resize(*node, width, head == "sext", &[])
            }
            ("ite", _) => return fail(span, "`ite` needs a number here; to choose between values, use `llvm.select`"),
            _ => return Ok(None),
        };
        built.map(|node| Some(Item::Node(node))).map_err(at(span))
    }

    /// Applies another operation. Several results give a list.
    fn operation(&mut self, name: &str, items: &[Item], result: Option<Type>, span: Span) -> Evaluated<Item> {
        let library = Library::get();
        let found = if self.scope.is_custom() { library.operation(name) } else { library.built_in(name) };
        let Some(definition) = found else {
            return fail(span, format!("`{name}` is neither an operation nor an operator for these operands"));
        };
        let (operation, given) = read_arguments(definition, items, span)?;
        let Some(patterns) = definition.patterns(given.len()) else {
            return fail(span, format!("`{name}` cannot take {} operands", given.len()));
        };
        let types: Vec<_> = given.iter().map(|item| self.type_of(item)).collect();
        let inferred = definition.infer(&types, result.as_ref());
        let results = || definition.results.iter().map(|pattern| inferred.type_of(pattern)).collect::<Option<Vec<_>>>();
        let Some(ty) = result.or_else(|| results().as_deref().map(one_type)) else {
            return fail(span, format!("the operands do not give the type of this; write `(as TYPE ({name} ...))`"));
        };
        let operand = |(item, pattern): (&Item, _)| match (item, inferred.type_of(pattern)) {
            (Item::Number(_), Some(ty)) => self.node_of_type(item, &ty, span),
            _ => self.node(item, span),
        };
        let operands = given.iter().zip(patterns).map(operand).collect::<Evaluated<Vec<_>>>()?;
        self.graph().bind(definition, &operation, &operands, &ty).map_err(at(span))?;
        let node = match definition.is_composite() {
            true => {
                self.call(name, definition.is_custom, span, |it| it.expand(definition, &operation, &operands, &ty))?
            }
            false => self.graph().emit_operation(definition, operation, operands, ty),
        };
        Ok(match definition.results.len() {
            1 => Item::Node(node),
            _ => Item::List(self.graph().results(node).into_iter().map(Item::Node).collect()),
        })
    }
}

/// Takes the flags and the `numbers` out of the arguments of an operation, which leaves its operands.
fn read_arguments(definition: &Definition, items: &[Item], span: Span) -> Evaluated<(Operation, Vec<Item>)> {
    let flag = |item: &Item| if let Item::Flag(flag) = *item { Some(flag) } else { None };
    let mut operation = Operation::with_flags(definition.name, &Vec::from_iter(flatten(items).filter_map(flag)));
    let mut operands: Vec<_> = flatten(items).filter(|item| flag(item).is_none()).cloned().collect();
    let numbers = operands.drain(definition.place_of_numbers(operands.len())).map(|item| Expander::as_number(&item));
    operation.numbers = numbers.collect::<Option<_>>().map_or_else(|| fail(span, "expected numbers"), Ok)?;
    Ok((operation, operands))
}
