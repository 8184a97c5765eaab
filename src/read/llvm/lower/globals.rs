//! Global variables and functions, as far as one function refers to them.

use super::library::builtin_kind;
use super::types::Types;
use super::{Failure, Lowering, Outcome, attributes, invalid, unsupported};
use crate::builder::Builder;
use crate::graph::{Effect, Global, GlobalId, Node, NodeId, Op, Operation, Scalar, Type};
use crate::read::c_library::BuiltinKind;
use crate::read::llvm::callees::INEXACT;
use crate::read::llvm::lexer::{self, Name};
use crate::read::llvm::syntax::{Attribute, Function, Symbol, Type as Written, Value, ValueKind, Variable};
use crate::read::llvm::{Unit, marks};
use crate::source::Span;
use crate::verdict::ModuleDoubt;
use indexmap::IndexSet;

/// The contents of a global with more scalars that are not zero, or of a larger constant, are left open.
const MAX_PARTS: usize = 1 << 16;
const MAX_PARTS_OF_VARIABLE: usize = 256;
const MAX_CONSTANT_SIZE: u64 = 1 << 20;
/// With these, the linker or the loader may put other contents in place of those written.
pub(super) const REPLACEABLE: &[&str] = &["weak", "linkonce", "common", "externally_initialized", "appending"];

/// Those that the function has referred to so far.
#[derive(Default)]
pub struct Globals<'a> {
    /// In the order of the graph's globals.
    pub names: IndexSet<Name<'a>>,
    has_private_variable: bool,
}

impl<'a> Globals<'a> {
    pub fn declare(
        &mut self,
        name: &Name<'a>,
        span: Span,
        types: Types<'_, 'a>,
        graph: &mut Builder,
    ) -> Outcome<GlobalId> {
        if let Some(known) = self.names.get_index_of(name) {
            return Ok(GlobalId::new(known));
        }
        let mut global = Global {
            name: format!("@{name}"),
            size: Some(1),
            alignment: 1,
            is_constant: true,
            is_final: true,
            is_private: false,
            may_merge: false,
            contents: None,
            bare_signature: None,
        };
        match types.context.unit.module.symbols.get(name) {
            None => return invalid(span, format!("`@{name}` is not defined")),
            Some(Symbol::Alias(alias)) => return unsupported(alias.span, "an ifunc, or an alias that may be replaced"),
            Some(Symbol::Function(function)) => {
                let own = attributes::alignment(&function.attributes)?.unwrap_or(1);
                global.alignment = types.context.unit.layout.function_alignment(own);
                global.bare_signature = types.bare_signature(name, function);
            }
            Some(Symbol::Variable(variable)) => {
                types.describe(variable, &mut global)?;
                self.has_private_variable |= !variable.constant
                    && ["internal", "private"].iter().any(|linkage| attributes::has(&variable.attributes, linkage));
            }
        }
        self.names.insert(name.clone());
        Ok(graph.globals.push(global))
    }
}

impl<'a> Unit<'a> {
    /// What the alias `name` stands for, if no other module's definition can come between the two.
    pub(super) fn aliasee(&self, name: &str, is_called: bool) -> Option<&Value<'a>> {
        let Some(Symbol::Alias(alias)) = self.module.symbols.get(name) else { return None };
        let (ValueKind::Global(target), false) = (&alias.target.kind, alias.is_ifunc) else { return None };
        let (own, is_interposable) = match self.module.symbols.get(target)? {
            Symbol::Function(function) => (&function.leading, self.may_be_interposed(function)),
            Symbol::Variable(variable) => (&variable.attributes, self.is_replaceable(variable)),
            Symbol::Alias(_) => return None,
        };
        // The linker may take the two from different modules. They then do the same, at different addresses.
        let is_inexact =
            |list: &[Attribute]| list.iter().any(|it| INEXACT.contains(&it.name) || it.name == marks::REPLACEABLE);
        let is_function = self.module.function(target).is_some_and(|it| !self.is_exact(it));
        let may_part = is_inexact(&alias.attributes) || is_inexact(own) || is_function;
        let is_nameless = attributes::has(&alias.attributes, "unnamed_addr") && self.module.function(target).is_some();
        let is_bound = !is_interposable && !self.is_interposable(&alias.attributes);
        (is_bound && (is_called || is_nameless || !may_part)).then_some(&alias.target)
    }

    fn is_replaceable(&self, variable: &Variable<'a>) -> bool {
        REPLACEABLE.iter().any(|name| attributes::has(&variable.attributes, name))
            || self.is_interposable(&variable.attributes)
    }
}

impl<'a> Types<'_, 'a> {
    fn bare_signature(&self, name: &str, function: &Function<'a>) -> Option<Vec<Type>> {
        let lists = function.parameters.iter().map(|parameter| &parameter.attributes);
        let is_bare = lists.chain([&function.leading, &function.attributes]).all(Vec::is_empty)
            && !self.context.unit.has_body(function)
            && !function.signature.variadic
            && builtin_kind(name) == BuiltinKind::NotBuiltin;
        let types = [&function.signature.result].into_iter().chain(&function.signature.parameters);
        types.map(|ty| self.value_type(ty, function.span).ok()).collect::<Option<_>>().filter(|_| is_bare)
    }

    fn describe(&self, variable: &Variable<'a>, global: &mut Global) -> Outcome<()> {
        super::metadata::require_no_meaning(&variable.metadata)?;
        let extent = match self.resolved(&variable.ty, variable.span)? {
            Written::Other("opaque") => None,
            _ => Some(self.extent(&variable.ty, variable.span)?),
        };
        let is_defined = variable.initializer.is_some();
        let is_final = is_defined && !self.context.unit.is_replaceable(variable);
        let default = extent.map_or(1, |extent| match is_final {
            true if extent.size > 16 => extent.preferred.max(16),
            true => extent.preferred,
            false => extent.alignment,
        });
        global.alignment = attributes::alignment(&variable.attributes)?.unwrap_or(default);
        global.size = extent.map(|extent| extent.size);
        global.is_constant = variable.constant;
        // A thread's own constant ends with the thread, so it cannot take the place of another.
        global.is_final = is_final && !(variable.constant && attributes::has(&variable.attributes, "thread_local"));
        global.is_private =
            ["internal", "private"].iter().any(|linkage| attributes::has(&variable.attributes, linkage));
        global.may_merge = attributes::has(&variable.attributes, "unnamed_addr");
        Ok(())
    }
}

impl<'a> Lowering<'_, 'a> {
    /// The address of `name`, which for an `extern_weak` symbol is null unless some module defines it.
    pub(super) fn or_missing(&mut self, name: &str, address: NodeId) -> Outcome<NodeId> {
        let words = match self.context.unit.module.symbols.get(name) {
            Some(Symbol::Function(function)) => &function.leading[..],
            Some(Symbol::Variable(variable)) => &variable.attributes,
            _ => &[],
        };
        if !attributes::has(words, "extern_weak") {
            return Ok(address);
        }
        if self.graph.pointer_type(address)?.null_is_valid {
            return unsupported(self.graph.span, "an `extern_weak` symbol where null is valid");
        }
        let key =
            blake3::hash(name.as_bytes()).as_bytes().first_chunk().map(|bytes| i128::from(u64::from_le_bytes(*bytes)));
        let operation = Operation { numbers: Vec::from_iter(key), ..Operation::named("llvm.extern-weak") };
        self.graph.apply(operation, vec![address], self.graph.type_of(address))
    }

    /// Gives the globals their contents, and so on for the globals that those refer to.
    pub(super) fn initialise_globals(&mut self) -> Outcome<()> {
        let comes_from_outside = |node: &Node| match &node.op {
            Op::Effect(Effect::Call(_)) => true,
            Op::Input(_) | Op::Effect(Effect::Load(_)) => {
                node.ty.lanes().iter().any(|lane| matches!(lane, Scalar::Pointer(_)))
            }
            _ => false,
        };
        if self.globals.has_private_variable && self.graph.nodes.iter().any(comes_from_outside) {
            self.graph.doubt(ModuleDoubt::UnreachableGlobal);
        }
        self.graph.block = None;
        let mut next = 0;
        while let Some(name) = self.globals.names.get_index(next).cloned() {
            let id = GlobalId::new(next);
            next += 1;
            let Some(Symbol::Variable(variable)) = self.context.unit.module.symbols.get(&name) else { continue };
            let Some(initializer) =
                variable.initializer.as_ref().filter(|_| !self.context.unit.is_replaceable(variable))
            else {
                continue;
            };
            self.graph.span = variable.span;
            let (mut parts, limit) = (Vec::new(), if variable.constant { MAX_PARTS } else { MAX_PARTS_OF_VARIABLE });
            let lowered = match self.graph.globals[id].size {
                Some(size) if variable.constant && size > MAX_CONSTANT_SIZE => unsupported(variable.span, ""),
                _ => self.parts(initializer, 0, &mut parts, limit),
            };
            match lowered {
                Ok(()) => self.graph.globals[id].contents = Some(parts),
                Err(Failure::Unsupported(..)) if variable.constant => {
                    self.graph.doubt(ModuleDoubt::Contents(name.into()))
                }
                Err(Failure::Unsupported(..)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// Lists the scalars and vectors of a constant that are not zero, in one form however they were written.
    fn parts(&mut self, value: &Value<'a>, start: u64, parts: &mut Vec<(u64, NodeId)>, limit: usize) -> Outcome<()> {
        let span = value.span;
        if parts.len() > limit {
            return unsupported(span, "");
        }
        let Some(mut elements) = self.types().elements(&value.ty, span)? else {
            let node = self.operand(value)?;
            parts.extend(
                (!matches!(&self.graph.nodes[node].op, Op::Constant(bits) if bits.is_zero())).then_some((start, node)),
            );
            return Ok(());
        };
        let of_type = |ty, kind| Value { ty, kind, span };
        match &value.kind {
            ValueKind::Zero => return Ok(()),
            ValueKind::Undef | ValueKind::Poison => {
                return elements.take(limit + 2).try_for_each(|(offset, ty)| {
                    self.parts(&of_type(ty, value.kind.clone()), start + offset, parts, limit)
                });
            }
            ValueKind::Bytes(text) => {
                for byte in lexer::unescape(text) {
                    let Some((offset, Written::Int(8))) = elements.next() else {
                        return invalid(span, "this string does not fit its type");
                    };
                    parts.extend((byte != 0).then(|| (start + offset, self.graph.integer(8, byte.into()))));
                }
            }
            ValueKind::Elements(given) => {
                for element in given {
                    match elements.next() {
                        Some((offset, ty))
                            if self.types().resolved(&ty, span)? == self.types().resolved(&element.ty, span)? =>
                        {
                            self.parts(element, start + offset, parts, limit)?
                        }
                        _ => return invalid(element.span, "this element does not fit the type of its constant"),
                    }
                }
            }
            _ => return unsupported(span, ""),
        }
        elements.next().map_or(Ok(()), |_| invalid(span, "this constant has too few elements"))
    }
}
