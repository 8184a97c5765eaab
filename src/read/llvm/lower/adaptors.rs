//! Lowers a function that has a [contract](crate::read::llvm::contracts), and its calls, so that both sides have the
//! same signature.

use super::attributes::has;
use super::calls::fits;
use super::frame::Frame;
use super::{Lowering, Outcome, unsupported};
use crate::builder::Builder;
use crate::graph::{Aliasing, Effect, FnAttr, NodeId, Op, Operation};
use crate::read::llvm::contracts::{self, Argument, Contract, Part, Return};
use crate::read::llvm::syntax::{Attribute, Function, Instruction, Parameter, Signature, Type, Value, ValueKind};
use crate::source::Span;
use crate::verdict::{ModuleAssumption, ModuleDoubt, ModuleGap};
use std::mem::replace;

const ABOUT_RESULTS: &[&str] =
    &["align", "dereferenceable", "dereferenceable_or_null", "fpmath", "nofpclass", "nonnull", "noundef", "range"];
const ABOUT_ARGUMENT_MEMORY: [[FnAttr; 2]; 2] =
    [[FnAttr::NoArgRead, FnAttr::NoOtherRead], [FnAttr::NoArgWrite, FnAttr::NoOtherWrite]];

/// A call of `W`.
pub struct Adapted<'u, 'a> {
    pub call: Instruction<'a>,
    /// None if the callee's own will do.
    pub declaration: Option<&'u Function<'a>>,
    pub result: Agreed,
}

/// What stands for the result of the call that was written.
#[derive(Default)]
pub enum Agreed {
    #[default]
    Own,
    Whole(NodeId),
    /// Its own, with these in the lanes at their positions.
    Lanes(Vec<(usize, NodeId)>),
    /// That where the condition holds, and elsewhere its own.
    Where(NodeId, Box<Agreed>),
}

impl Agreed {
    pub fn apply(self, own: NodeId, graph: &mut Builder) -> Outcome<NodeId> {
        Ok(match self {
            Self::Own => own,
            Self::Whole(whole) => whole,
            Self::Lanes(lanes) => lanes.into_iter().fold(own, |whole, (first, lane)| {
                graph.emit(Op::Splice { first }, vec![whole, lane], graph.type_of(whole))
            }),
            Self::Where(holds, agreed) => {
                let operands = vec![holds, agreed.apply(own, graph)?, own];
                graph.apply(Operation::named("llvm.select"), operands, graph.type_of(own))?
            }
        })
    }
}

fn copy_of<'a>(parameter: &Parameter<'a>, attributes: Vec<Attribute<'a>>) -> Parameter<'a> {
    Parameter { name: parameter.name.clone(), attributes, span: parameter.span }
}

/// With the place at which it is needed. Its own is in another text.
fn placed<'a>(literal: &Value<'a>, span: Span) -> Value<'a> {
    Value { span, ..literal.clone() }
}

impl<'u, 'a> Lowering<'u, 'a> {
    /// The header that `function` has in its pair, if that is not its own.
    pub(super) fn adapted_header(&mut self, function: &Function<'a>, contract: &Contract<'a>) -> Option<Function<'a>> {
        let is_before = self.context.is_before();
        match &contract.result {
            Return::Dropped if is_before => self.frame.result_instead = Some(None),
            Return::Retyped(_) => self.frame.result_instead = Some(None),
            Return::Withheld(constant) if !is_before => self.frame.result_instead = Some(Some(constant.clone())),
            _ => {}
        }
        let parameter = |(at, (argument, new)): (usize, (&Argument<'a>, std::ops::Range<usize>))| match argument {
            _ if is_before => {
                let own = &function.parameters[at];
                copy_of(own, contract.attributes_for(&Argument::Kept, &own.attributes))
            }
            Argument::Dropped | Argument::Loaded(_) => Parameter {
                name: format!("old argument {}", at + 1).into(),
                attributes: Vec::new(),
                span: function.span,
            },
            _ => copy_of(&function.parameters[new.start], function.parameters[new.start].attributes.clone()),
        };
        contract.is_reshaped().then(|| Function {
            span: function.span,
            signature: Signature { result: contract.result_type(), ..contract.signatures[0].clone() },
            parameters: contract.positions().enumerate().map(parameter).collect(),
            leading: contract.leading(&function.leading),
            attributes: function.attributes.clone(),
            metadata: function.metadata.clone(),
            blocks: Vec::new(),
        })
    }

    /// Once the parameters of `header` have their values, gives the body those that the contract states.
    pub(super) fn enter_by(&mut self, contract: &Contract<'a>, [function, header]: [&Function<'a>; 2]) -> Outcome<()> {
        let is_before = self.context.is_before();
        for (at, (argument, new)) in contract.positions().enumerate() {
            let own = &header.parameters[at];
            match argument {
                Argument::Constant(Value { kind: ValueKind::Global(name), .. })
                    if !self.context.unit.module.symbols.contains_key(name) => {}
                Argument::Constant(constant) if is_before => {
                    let value = self.operand(&placed(constant, own.span))?;
                    self.frame.redefine(&own.name, value);
                    if let ValueKind::Global(_) = constant.kind {
                        self.let_arguments_be_other_memory();
                    }
                }
                Argument::Loaded(_) if has(&own.attributes, "byval") => {
                    return unsupported(own.span, "promoting a `byval` argument");
                }
                Argument::Loaded(parts) => {
                    let pointer = Value {
                        ty: header.signature.parameters[at].clone(),
                        kind: ValueKind::Local(own.name.clone()),
                        span: own.span,
                    };
                    for (part, new) in parts.iter().zip(new) {
                        let address = self.address_of(part, &pointer)?;
                        match is_before {
                            true => self.assume_readable(address, part)?,
                            false => self.load_parameter(address, part, &function.parameters[new])?,
                        }
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// What `before` reached through an argument, it now reaches by name.
    fn let_arguments_be_other_memory(&mut self) {
        for [of_arguments, of_others] in ABOUT_ARGUMENT_MEMORY {
            if !self.graph.attributes.has(of_arguments) {
                self.graph.attributes.function -= of_others;
            }
        }
    }

    fn address_of(&mut self, part: &Part<'a>, pointer: &Value<'a>) -> Outcome<NodeId> {
        if part.offset == "0" {
            return self.operand(pointer);
        }
        let (span, digits) = (pointer.span, part.offset);
        let operands = vec![pointer.clone(), Value { ty: Type::Int(64), kind: ValueKind::Integer(digits), span }];
        self.expression(&Instruction {
            span,
            opcode: "getelementptr",
            ty: Some(Type::Int(8)),
            operands,
            ..Instruction::default()
        })
    }

    /// Every caller that is left has just loaded it.
    fn assume_readable(&mut self, address: NodeId, part: &Part<'a>) -> Outcome<()> {
        let size = self.types().extent(&part.ty, self.graph.span)?.stored;
        let size = self.graph.integer(64, size);
        self.graph.perform(Effect::Dereferenceable { or_null: false, writable: false }, vec![address, size]);
        Ok(())
    }

    fn load_parameter(&mut self, address: NodeId, part: &Part<'a>, parameter: &Parameter<'a>) -> Outcome<()> {
        let (span, always) = (parameter.span, self.graph.always());
        let (ty, access) = (
            self.types().value_type(&part.ty, span)?,
            self.types().access(&part.ty, Some(1), Aliasing::default(), span)?,
        );
        let attributes = self.types().value_attributes(&[&parameter.attributes], &ty)?;
        let is_about_value = |it: &Attribute| ABOUT_RESULTS.contains(&it.name) && !it.name.starts_with("deref");
        if !parameter.attributes.iter().all(is_about_value) {
            return unsupported(span, "such an attribute on a promoted argument");
        }
        // The graph takes what this points to for other memory, and the function for that of an argument.
        for [of_arguments, of_others] in ABOUT_ARGUMENT_MEMORY.into_iter().filter(|_| ty.has_pointers()) {
            if self.graph.attributes.has(of_arguments) {
                self.graph.attributes.function |= of_others;
            }
        }
        let loaded = self.graph.emit(Op::Effect(Effect::Load(access)), vec![address, always], ty);
        let value = attributes.constrain(loaded, &mut self.graph)?;
        self.frame.define(&parameter.name, value, span)
    }

    /// None if the call stays as it is written.
    pub(super) fn adapt(&mut self, it: &Instruction<'a>) -> Outcome<Option<Adapted<'u, 'a>>> {
        let terms = &self.context.unit.terms;
        let Some((name, contract)) = it.callee_name().and_then(|name| terms.contracts.get_key_value(name)) else {
            return Ok(None);
        };
        let (own, is_before) = (self.context.unit.module.function(name), self.context.is_before());
        let is_as_agreed =
            own.is_some_and(|own| fits(it, own) && own.signature == contract.signatures[usize::from(!is_before)]);
        let has_size = own.is_some_and(|own| self.context.unit.is_marked(own, "allocsize"));
        let adapted = match terms.declarations.get(name) {
            // That attribute reads an argument, even if the body does not.
            _ if has_size && contract.arguments.iter().any(|it| matches!(it, Argument::Ignored(_))) => None,
            _ if is_as_agreed && !is_before && matches!(contract.result, Return::Constant(_) | Return::Fields(_)) => {
                return Ok(Some(Adapted {
                    call: it.clone(),
                    declaration: None,
                    result: self.agreed_result(it, contract)?,
                }));
            }
            _ if !is_as_agreed && !contract.is_reshaped() => return Ok(None),
            _ if !contract.concerns_calls() || is_as_agreed && !is_before && !contract.concerns_new_calls() => {
                return Ok(None);
            }
            Some(declaration) if is_as_agreed && is_before => Some(self.old_call(it, contract, declaration)?),
            Some(declaration) if is_as_agreed && let Some(call) = self.new_call(it, contract) => {
                let result = match &contract.result {
                    Return::Retyped([_, constant]) => Agreed::Whole(self.operand(&placed(constant, it.span))?),
                    _ => Agreed::Own,
                };
                Some(Adapted { call, declaration: Some(declaration), result })
            }
            _ => None,
        };
        self.graph.doubt(ModuleDoubt::Contract(name.to_string()));
        if adapted.is_none() {
            self.graph.note_gap(ModuleGap::Contract(name.to_string()));
        } else if contract.needs_proof && is_before {
            self.graph.assume(ModuleAssumption::CalleeKeepsContract(name.to_string()));
        }
        Ok(adapted)
    }

    fn old_call(
        &mut self,
        it: &Instruction<'a>,
        contract: &Contract<'a>,
        declaration: &'u Function<'a>,
    ) -> Outcome<Adapted<'u, 'a>> {
        self.begin_callee(it, contract)?;
        let mut call = it.clone();
        let site = call.call.as_mut().expect("it has a callee");
        let passed = contract.arguments.iter().zip(&it.operands).zip(&site.argument_attributes);
        (call.operands, site.argument_attributes) = passed
            .filter(|((argument, _), _)| !matches!(argument, Argument::Dropped))
            .map(|((argument, value), attributes)| {
                let value =
                    if let Argument::Ignored(nothing) = argument { placed(nothing, value.span) } else { value.clone() };
                (value, contract.attributes_for(argument, attributes))
            })
            .unzip();
        site.leading = contract.leading(&site.leading);
        call.ty = Some(declaration.signature.result.clone());
        if contract.is_reshaped() {
            call.attributes =
                self.context.unit.expanded(&it.attributes).filter(|it| it.name != "allocsize").cloned().collect();
        }
        if contract.drops_result() {
            call.metadata.retain(|it| !ABOUT_RESULTS.contains(&it.kind));
        }
        let result = self.agreed_result(it, contract)?;
        let result = if let Return::Kept | Return::Dropped = contract.result {
            result
        } else {
            self.guarded(result, it, contract)?
        };
        Ok(Adapted { call, declaration: Some(declaration), result })
    }

    /// The contract says nothing of an old call that does not pass its constants.
    fn guarded(&mut self, mut agreed: Agreed, it: &Instruction<'a>, contract: &Contract<'a>) -> Outcome<Agreed> {
        for (constant, passed) in contract.doubtful_constants(it) {
            let values = [self.operand(passed)?, self.operand(&placed(constant, it.span))?];
            let [own, wanted] = values.map(|value| &self.graph.nodes[value].op);
            if own == wanted && matches!(own, Op::Constant(_) | Op::Global(_)) {
                continue;
            }
            // Equal pointers need not be the same.
            let Type::Int(_) = constant.ty else { return Ok(Agreed::Own) };
            let test = Operation::with_flags("llvm.icmp", &["eq"]);
            let holds = self.graph.apply(test, values.to_vec(), crate::graph::Type::BOOL)?;
            // With poison the old function may do all that it does with the constant, but its result need not be poison.
            agreed = Agreed::Where(self.graph.apply_alike("llvm.freeze", vec![holds])?, agreed.into());
        }
        Ok(agreed)
    }

    fn agreed_result(&mut self, it: &Instruction<'a>, contract: &Contract<'a>) -> Outcome<Agreed> {
        Ok(match &contract.result {
            Return::Kept => Agreed::Own,
            Return::Constant(constant) | Return::Withheld(constant) | Return::Retyped([constant, _]) => {
                Agreed::Whole(self.operand(&placed(constant, it.span))?)
            }
            Return::Fields(fields) => {
                let lane = |(at, constant): &(usize, Value<'a>)| Ok((*at, self.operand(&placed(constant, it.span))?));
                Agreed::Lanes(fields.iter().map(lane).collect::<Outcome<_>>()?)
            }
            Return::Dropped => {
                let ty = self.types().written_type(it)?;
                let nothing = self.graph.leaf(Op::Poison, ty);
                let unknown = self.graph.apply_alike("llvm.freeze", vec![nothing])?;
                self.facts.dropped_results.push((unknown, it.callee_name().unwrap_or_default().into()));
                Agreed::Whole(unknown)
            }
        })
    }

    /// Makes the loads that the callee is certain to start with, for what they claim.
    fn begin_callee(&mut self, it: &Instruction<'a>, contract: &Contract<'a>) -> Outcome<()> {
        let callee = it.callee_name().and_then(|name| self.context.unit.module.function(name));
        let Some(callee) = callee.filter(|_| contract.loads()) else { return Ok(()) };
        let mut frame = Frame::default();
        frame.attributes.null_is_valid = self.frame.attributes.null_is_valid;
        if self.context.unit.function_attributes(&callee.attributes)?.null_is_valid != frame.attributes.null_is_valid {
            return Ok(());
        }
        let passed = contract.arguments.iter().zip(&callee.parameters).zip(&it.operands);
        for ((_, parameter), value) in passed.filter(|((argument, _), _)| matches!(argument, Argument::Loaded(_))) {
            frame.define(&parameter.name, self.operand(value)?, parameter.span)?;
        }
        let (caller, first) = (replace(&mut self.frame, frame), self.graph.nodes.next_idx());
        let lowered = contracts::certain_loads(callee, contract).into_iter().try_for_each(|load| {
            let mut load = Instruction { span: it.span, ..load.clone() };
            load.metadata.retain(|it| it.kind == "tbaa" || ABOUT_RESULTS.contains(&it.kind));
            self.instruction(&load)
        });
        self.frame = caller;
        self.graph.nodes[first..].iter_mut().for_each(|node| (node.name, node.span) = (None, it.span));
        lowered.or_else(|_| unsupported(it.span, "the loads with which this callee starts"))
    }

    /// The call with the pointers that it has just loaded through, in place of what it has loaded.
    fn new_call(&self, it: &Instruction<'a>, contract: &Contract<'a>) -> Option<Instruction<'a>> {
        let mut pointers = contracts::pointers_loaded_for(it, self.function, contract)?.into_iter();
        let is_about_memory = |it: &Attribute| ["memory", "argmemonly", "readnone", "writeonly"].contains(&it.name);
        (!self.context.unit.expanded(&it.attributes).any(is_about_memory)).then_some(())?;
        let (mut call, mut passed) = (it.clone(), Vec::new());
        let site = call.call.as_mut()?;
        for (argument, at) in contract.positions() {
            passed.push(match argument {
                Argument::Dropped => continue,
                Argument::Loaded(_) => {
                    site.argument_attributes[at].iter().all(Vec::is_empty).then_some(())?;
                    (placed(&pointers.next()?, it.span), Vec::new())
                }
                _ => (it.operands[at.start].clone(), site.argument_attributes[at.start].clone()),
            });
        }
        (call.operands, site.argument_attributes) = passed.into_iter().unzip();
        let says_nothing_of_result = contract.leading(&site.leading).len() == site.leading.len()
            && !it.metadata.iter().any(|it| ABOUT_RESULTS.contains(&it.kind));
        call.ty = Some(contract.result_type());
        (says_nothing_of_result || !contract.drops_result()).then_some(call)
    }

    /// A result that `W` no longer gives could be anything, so nothing may rest on the value that stands for it.
    pub(super) fn require_dropped_results_unused(&mut self) {
        for (result, callee) in std::mem::take(&mut self.facts.dropped_results) {
            if self.graph.uses().any(|(node, ..)| node == result) {
                self.graph.note_gap(ModuleGap::Contract(callee));
            }
        }
    }
}
