//! The variables that are in memory: locals, globals, strings, and the tables that GCC invents.

use super::places::whole_variable;
use super::{Feature, Lowering, Outcome, Value};
use crate::bits::Bits;
use crate::graph::{Allocation, Effect, Global, GlobalId, Graph, NodeId, Op, Type};
use crate::read::gimple::parse::NAMELESS;
use crate::read::gimple::program::{Data, Referent, without_uid};
use crate::read::gimple::syntax::{Declaration, Expr};
use crate::read::gimple::types::Ty;

fn is_invented(name: &str) -> bool {
    name.starts_with("CSWTCH.") || name.starts_with(".LC")
}

impl Lowering<'_> {
    /// Its address, with its own type.
    pub(super) fn variable(&mut self, name: &str) -> Outcome<Value> {
        if let Some(known) = self.variables.get(name) {
            return Ok(known.clone());
        }
        let function = self.function;
        let is_named = |declaration: &&Declaration| declaration.name == name;
        let mut declarations = function.parameters.iter().chain(&function.locals).filter(is_named);
        let variable = match (declarations.next(), declarations.next()) {
            (Some(_), Some(_)) => return Err(format!("two variables called `{name}`; dump with `-uid`")),
            (Some(local), None) if !local.is_static => self.local(local)?,
            (None, _) if name == "<retval>" => self.stack_object(Some(name), &function.result)?,
            (declared, _) => self.static_variable(name, declared.map(|it| &it.ty))?,
        };
        self.variables.insert(name.into(), variable.clone());
        Ok(variable)
    }

    /// The debugging information has every variable, but not every function.
    pub(super) fn is_function(&self, printed: &str) -> bool {
        let (name, mut declarations) =
            (without_uid(printed), self.function.parameters.iter().chain(&self.function.locals));
        let is_plain_word = !name.contains(['.', '<', '(']) && !self.types.contains_key(printed);
        is_plain_word
            && (self.program.release.is_some() || self.unit.defines(name))
            && self.unit.owner(printed).is_none()
            && self.program.variable(name, None).is_none()
            && declarations.all(|declaration| declaration.name != printed)
    }

    /// The dump does not name a structure that has no name, but the debugging information has the variable.
    fn completed(&self, name: &str, ty: &Ty) -> Ty {
        match ty {
            Ty::Array(element, _) if self.completed(name, element) == **element => ty.clone(),
            Ty::Array(..) | Ty::Unknown(_) if self.program.size(ty).is_none() => {
                let mut all = self.program.variables.iter().filter(|it| it.name == without_uid(name)).map(|it| &it.ty);
                let own = self.program.variable(without_uid(name), Some(&self.function.name)).map(|it| &it.ty);
                let only = all.next().filter(|&first| all.all(|other| other == first));
                own.or(only).filter(|_| is_nameless(ty)).unwrap_or(ty).clone()
            }
            _ => ty.clone(),
        }
    }

    fn local(&mut self, declaration: &Declaration) -> Outcome<Value> {
        let variable =
            self.stack_object(Some(&declaration.name), &self.completed(&declaration.name, &declaration.ty))?;
        if let Some(index) = self.function.parameters.iter().position(|it| it.name == declaration.name) {
            let block = std::mem::replace(&mut self.block, Graph::ENTRY);
            let argument = self.graph.inputs.get(index).map(|&node| Value { node, ty: declaration.ty.clone() });
            self.store(&whole_variable(variable.clone()), &argument.expect("inputs come first"), false)?;
            self.block = block;
        }
        Ok(variable)
    }

    /// It is there from the entry on.
    pub(super) fn stack_object(&mut self, name: Option<&str>, ty: &Ty) -> Outcome<Value> {
        let size = self.size(self.size_of(ty)?);
        let block = std::mem::replace(&mut self.block, Graph::ENTRY);
        let node = self.allocate(&size, on_stack(self.natural_alignment(ty))).node;
        self.block = block;
        self.graph.nodes[node].name = name.map(|name| format!("&{name}"));
        Ok(Value { node, ty: ty.clone() })
    }

    /// That of a variable, which for a vector is more than that of an access.
    fn natural_alignment(&self, ty: &Ty) -> u64 {
        let whole = if let Ty::Vector(..) = ty { self.program.size(ty) } else { None };
        whole.filter(|size| size.is_power_of_two()).map_or(self.program.alignment(ty), |size| size.min(16))
    }

    pub(super) fn allocate(&mut self, size: &Value, allocation: Allocation) -> Value {
        let node = self.emit(Op::Effect(Effect::Allocate(allocation)), vec![size.node], self.pointer_type());
        Value { node, ty: Ty::pointer(Ty::Void) }
    }

    /// Adds the global unless it is there, and gives its address; and its id if it is new.
    fn global(&mut self, global: Global) -> (NodeId, Option<GlobalId>) {
        if let Some(id) = self.graph.globals.position(|known| known.name == global.name) {
            return (self.graph.nodes.position(|node| node.op == Op::Global(id)).expect("it was added with one"), None);
        }
        let id = self.graph.globals.push(global);
        (self.graph.add(Op::Global(id), Vec::new(), self.pointer_type(), self.span), Some(id))
    }

    pub(super) fn function_address(&mut self, name: &str) -> Value {
        let (node, _) = self.global(constant(name.into(), Some(1)));
        Value { node, ty: Ty::Function }
    }

    pub(super) fn string(&mut self, text: &[u8]) -> Value {
        let size = text.len() as u64 + 1;
        let (node, id) =
            self.global(Global { may_merge: true, ..constant(format!("\"{}\"", text.escape_ascii()), Some(size)) });
        if let Some(id) = id {
            self.graph.globals[id].contents = Some(self.nonzero_bytes(text));
        }
        Value { node, ty: Ty::Array(self.program.spelled_integer(&["char"]).into(), Some(size)) }
    }

    fn nonzero_bytes(&mut self, bytes: &[u8]) -> Vec<(u64, NodeId)> {
        let mut constant = |byte| self.graph.add(Op::Constant(Bits::new(8, byte)), Vec::new(), Type::int(8), self.span);
        (0..).zip(bytes).filter(|(_, byte)| **byte != 0).map(|(at, &byte)| (at, constant(byte.into()))).collect()
    }

    /// No type is recorded for a table that GCC invents. It is that of what `expr` loads from it, a `ty`.
    pub(super) fn type_table(&mut self, expr: &Expr, ty: &Ty) -> Outcome<()> {
        let (Expr::Name(name), is_indexed) = (expr.whole(), matches!(expr, Expr::Index(_))) else { return Ok(()) };
        if is_invented(name) {
            let ty = if is_indexed { Ty::Array(ty.clone().into(), None) } else { ty.clone() };
            let table = self.static_variable(name, Some(&ty))?;
            self.variables.insert(name.clone(), table);
        }
        Ok(())
    }

    fn static_variable(&mut self, printed: &str, declared: Option<&Ty>) -> Outcome<Value> {
        let (name, program) = (without_uid(printed), self.program);
        if is_invented(name) {
            let Some(data) = program.tables.get(name) else {
                return self.lacking(&format!("the contents of `{name}`"));
            };
            let size = data.bytes.len() as u64;
            // Each element is aligned, and nothing asks for more.
            let global = Global { alignment: 1 << size.trailing_zeros().min(3), ..constant(name.into(), Some(size)) };
            let ty = match declared {
                Some(Ty::Array(element, None)) => Ty::Array(element.clone(), size.checked_div(self.size_of(element)?)),
                other => other.cloned().unwrap_or_else(|| Ty::Unknown(name.into())),
            };
            return Ok(Value { node: self.define_global(global, Some(data))?, ty });
        }
        if program.irregular_names.iter().any(|irregular| irregular == name) {
            return Err(format!("`{name}`, which is weak or has an alias"));
        }
        let owner = self.unit.owner(printed);
        let variable = program.variable(name, owner);
        let Some(ty) = variable.map(|it| &it.ty).or(declared) else {
            if self.is_function(printed) {
                return Ok(self.function_address(name));
            }
            return self.lacking(&format!("the type of `{name}`"));
        };
        let is_private = variable.is_none_or(|it| !it.is_external);
        let is_never_written = is_private && variable.is_some_and(|it| it.data.is_some()) && self.unit.only_reads(name);
        let is_constant = is_never_written || variable.is_some_and(|it| it.is_const);
        let data = variable.and_then(|it| it.data.as_ref());
        match variable {
            None => self.doubt(&format!("`{name}` may be a constant, whose contents only the object file has")),
            Some(it) if it.is_const && it.is_defined && data.is_none() => {
                self.doubt(&format!("the contents of `{name}` are not known"));
            }
            _ if is_private && !is_constant => self.features |= Feature::UsesPrivateVariable,
            _ => {}
        }
        let size = data.map(|data| data.bytes.len() as u64).or(program.size(ty));
        // Two static variables of one function may have one name; then neither is found above.
        let name = match (owner, variable) {
            (Some(owner), Some(_)) => format!("{owner}::{name}"),
            (Some(_), None) => printed.into(),
            (None, _) => name.into(),
        };
        let is_final = data.is_some() || size.is_some() && !matches!(ty, Ty::Record(_));
        let global =
            Global { alignment: self.natural_alignment(ty), is_constant, is_final, is_private, ..constant(name, size) };
        Ok(Value { node: self.define_global(global, data.filter(|_| is_constant))?, ty: ty.clone() })
    }

    fn define_global(&mut self, global: Global, data: Option<&Data>) -> Outcome<NodeId> {
        let (node, id) = self.global(global);
        let Some((id, data)) = id.zip(data) else { return Ok(node) };
        let mut contents = self.nonzero_bytes(&data.bytes);
        for (at, referent) in &data.pointers {
            let (start, offset) = match referent {
                Referent::Text(text) => (self.string(text), 0),
                Referent::Symbol { name, offset } => match self.static_variable(name, None) {
                    Ok(variable) => (variable, *offset),
                    Err(_) => {
                        self.doubt(&format!("the contents of `{}` are not known", self.graph.globals[id].name));
                        return Ok(node);
                    }
                },
            };
            let (operands, ty) = (vec![start.node, self.size(offset).node], self.pointer_type());
            contents
                .push((*at, self.graph.add(Op::Encoded(super::operation(&["pointer_plus"])), operands, ty, self.span)));
        }
        self.graph.globals[id].contents = Some(contents);
        Ok(node)
    }
}

fn is_nameless(ty: &Ty) -> bool {
    match ty {
        Ty::Array(element, _) => is_nameless(element),
        _ => matches!(ty, Ty::Unknown(name) if **name == *NAMELESS || !name.contains(' ')),
    }
}

fn constant(name: String, size: Option<u64>) -> Global {
    let (contents, bare_signature) = (None, None);
    Global {
        name,
        size,
        alignment: 1,
        is_constant: true,
        is_final: true,
        is_private: true,
        may_merge: false,
        contents,
        bare_signature,
    }
}

pub fn on_stack(alignment: u64) -> Allocation {
    Allocation { on_heap: false, alignment, zeroed: false, may_fail: false, has_lifetime: false }
}
