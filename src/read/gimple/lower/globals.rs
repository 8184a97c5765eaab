//! The variables that are in memory: locals, globals, strings, and the tables that GCC invents.

use super::places::whole_variable;
use super::{Feature, Lowering, Outcome, Value};
use crate::bits::Bits;
use crate::graph::{Allocation, Effect, Global, GlobalId, Graph, NodeId, Op, Type};
use crate::read::gimple::parse::NAMELESS;
use crate::read::gimple::program::{Data, Referent, Variable, uid, without_uid};
use crate::read::gimple::syntax::{Declaration, Expr};
use crate::read::gimple::types::Ty;
use crate::verdict::GimpleDoubt;
use num_bigint::BigUint;

/// Each side of each step has the contents of the tables that it reads, so a long one takes a node for this many bytes.
const PIECE: usize = 256;

/// The starts of the names of what is passed to the libraries of the sanitizers and the profiler.
const INSTRUMENTATION_DATA: &[&str] = &[".Lubsan_", ".LASAN", ".LPBX"];

pub fn is_invented(name: &str) -> bool {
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
        // Each inlined copy of a function declares its static variables again.
        let first = declarations.next();
        let is_same =
            |other: &Declaration| other.is_static && uid(name).is_some() && first.is_some_and(|it| it.is_static);
        let variable = match (first, declarations.find(|it| !is_same(it))) {
            (Some(_), Some(_)) => return Err(format!("two variables called `{name}`; dump with `-uid`")),
            (Some(local), None) if !local.is_static => self.local(local)?,
            (None, _) if name == "<retval>" => self.stack_object(Some(name), &function.result)?,
            (declared, _) => self.static_variable(name, declared.map(|it| &it.ty))?,
        };
        self.records.uids.extend(uid(name).map(|uid| (variable.node, uid)));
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
            && self.program.variables_called(name, None).next().is_none()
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
            let block = self.graph.block.replace(Graph::ENTRY);
            let argument = self.graph.inputs.get(index).map(|&node| Value { node, ty: declaration.ty.clone() });
            self.store(&whole_variable(variable.clone()), &argument.expect("inputs come first"), false)?;
            self.graph.block = block;
        }
        Ok(variable)
    }

    /// It is there from the entry on.
    pub(super) fn stack_object(&mut self, name: Option<&str>, ty: &Ty) -> Outcome<Value> {
        let size = self.size(self.size_of(ty)?);
        let block = self.graph.block.replace(Graph::ENTRY);
        let alignment = name.map_or(self.natural_alignment(ty), |name| self.local_alignment(name, ty));
        let node = self.allocate(&size, on_stack(alignment)).node;
        self.graph.block = block;
        self.graph.nodes[node].name = name.map(|name| format!("&{name}"));
        Ok(Value { node, ty: ty.clone() })
    }

    /// The least of all the local variables of this name and type, since inlining may have brought any of them here.
    fn local_alignment(&mut self, name: &str, ty: &Ty) -> u64 {
        let (natural, size) = (self.natural_alignment(ty), self.program.size(ty));
        let locals = self.program.variables.iter().filter(|it| it.scope.is_some() && it.name == without_uid(name));
        let alike = locals.filter(|it| self.program.size(&it.ty) == size);
        let alignments: Vec<_> = alike.map(|it| it.stated_alignment.unwrap_or(natural)).collect();
        self.records.aligned_locals.extend(alignments.iter().any(|&it| it != natural).then(|| name.into()));
        alignments.into_iter().min().unwrap_or(natural)
    }

    /// That of a global variable. The ABI of x86-64 gives a large array more than its type needs.
    fn global_alignment(&self, ty: &Ty) -> u64 {
        let is_large_array = matches!(ty, Ty::Array(..)) && self.program.size(ty) >= Some(16);
        let least = if is_large_array && self.flags.is_x86_64() { 16 } else { 1 };
        self.program.alignment(ty).max(least)
    }

    /// That of a local variable. GCC gives it as much as a global one only where that makes for faster code.
    fn natural_alignment(&self, ty: &Ty) -> u64 {
        let is_for_speed = self.flags.aligns_for_speed() && !self.function.attributes.has("cold");
        if is_for_speed { self.global_alignment(ty) } else { self.program.alignment(ty) }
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
        (self.graph.leaf(Op::Global(id), self.pointer_type()), Some(id))
    }

    /// The name of a global, with its uid if that is needed to tell it from others.
    pub(super) fn symbol<'n>(&mut self, printed: &'n str) -> &'n str {
        let name = without_uid(printed);
        if !self.context.homonyms.contains(name) {
            return name;
        }
        if !self.context.is_one_compilation {
            self.graph.doubt(GimpleDoubt::Renumbered(name.into()));
        }
        printed
    }

    /// Nothing is claimed of its size, since it may also be a variable that GCC has made, such as a virtual table. GCC
    /// keeps the lowest bit of a function's address free for pointers to members.
    pub(super) fn function_address(&mut self, name: &str) -> Value {
        let (is_constant, is_final, is_private) = (false, false, false);
        let (node, _) =
            self.global(Global { alignment: 2, is_constant, is_final, is_private, ..constant(name.into(), None) });
        self.records.functions.insert(node);
        Value { node, ty: Ty::Function }
    }

    pub(super) fn string(&mut self, text: &[u8]) -> Value {
        let size = text.len() as u64 + 1;
        let (node, id) =
            self.global(Global { may_merge: true, ..constant(format!("\"{}\"", text.escape_ascii()), Some(size)) });
        if let Some(id) = id {
            self.graph.globals[id].contents = Some(self.nonzero_pieces(text, 1));
        }
        Value { node, ty: Ty::Array(self.program.spelled_integer(&["char"]).into(), Some(size)) }
    }

    /// `bytes` as little-endian integers of `size` bytes, each at its offset.
    fn nonzero_pieces(&mut self, bytes: &[u8], size: usize) -> Vec<(u64, NodeId)> {
        let pieces = (0..).step_by(size).zip(bytes.chunks(size)).filter(|(_, piece)| piece.iter().any(|&it| it != 0));
        let mut constant = |piece: &[u8]| {
            let width = 8 * piece.len() as u32;
            self.graph.leaf(Op::Constant(Bits::from_big(width, BigUint::from_bytes_le(piece))), Type::int(width))
        };
        pieces.map(|(at, piece)| (at, constant(piece))).collect()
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
        if INSTRUMENTATION_DATA.iter().any(|start| name.starts_with(start)) {
            return self.instrumentation_variable(name, &Ty::Unknown(name.into()));
        }
        let owner = self.unit.owner(printed);
        let candidates: Vec<_> = program.variables_called(name, owner).collect();
        let is_irregular = |symbol: &str| program.irregular_names.iter().any(|irregular| irregular == symbol);
        if is_irregular(name) || candidates.iter().any(|it| is_irregular(it.symbol())) {
            return Err(format!("`{name}`, which is weak or has an alias"));
        }
        let is_homonym = owner.is_none() && self.context.homonyms.contains(name);
        match (&candidates[..], declared) {
            ([only], _) if !is_homonym => self.known_variable(only),
            // Which of them it is does not matter, as long as its uid keeps it apart from the others.
            ([first, _, ..], None)
                if candidates.iter().all(|it| it.ty == first.ty && it.is_external && !it.is_const) =>
            {
                self.symbol(printed);
                self.unknown_variable(printed, &first.ty)
            }
            (_, Some(ty)) => {
                self.graph.doubt(GimpleDoubt::PossibleConstant(name.into()));
                self.unknown_variable(if owner.is_some() { printed } else { name }, ty)
            }
            _ if self.is_function(printed) => {
                let symbol = self.symbol(printed);
                Ok(self.function_address(symbol))
            }
            _ => self.lacking(&format!("the type of `{name}`")),
        }
    }

    /// One that an instrumenting pass has made, and that the debugging information does not have.
    pub(super) fn instrumentation_variable(&mut self, name: &str, ty: &Ty) -> Outcome<Value> {
        self.graph.doubt(GimpleDoubt::Instrumentation);
        self.unknown_variable(name, ty)
    }

    fn unknown_variable(&mut self, name: &str, ty: &Ty) -> Outcome<Value> {
        let global = self.plain_variable(name.into(), ty);
        Ok(Value { node: self.define_global(global, None)?, ty: ty.clone() })
    }

    /// An initialiser can make the last member of a structure longer.
    fn plain_variable(&self, name: String, ty: &Ty) -> Global {
        let size = self.program.size(ty);
        let is_final = size.is_some() && !matches!(ty, Ty::Record(_));
        Global { alignment: self.global_alignment(ty), is_constant: false, is_final, ..constant(name, size) }
    }

    fn known_variable(&mut self, variable: &Variable) -> Outcome<Value> {
        let Variable { name, ty, data, .. } = variable;
        let is_constant = variable.is_const || data.is_some() && self.unit.only_reads(variable);
        if variable.is_const && variable.is_defined && data.is_none() {
            self.graph.doubt(GimpleDoubt::UnknownContents(name.clone()));
        } else if !variable.is_external && !is_constant && !self.program.addressed_by_data.contains(variable.symbol()) {
            self.features |= Feature::UsesPrivateVariable;
        }
        let name = variable.scope.as_ref().map_or(variable.symbol().into(), |owner| format!("{owner}::{name}"));
        let (plain, placed) = (self.plain_variable(name, ty), variable.placement.as_ref().map(|it| it.alignment));
        let global = Global {
            size: data.as_ref().map(|data| data.bytes.len() as u64).or(plain.size),
            alignment: placed.or(variable.stated_alignment).unwrap_or(plain.alignment),
            is_constant,
            is_final: data.is_some() || plain.is_final,
            is_private: !variable.is_external,
            ..plain
        };
        Ok(Value { node: self.define_global(global, data.as_ref().filter(|_| is_constant))?, ty: ty.clone() })
    }

    /// What a pointer in an initialiser points to, by its symbol. In C++ that of a function is not its printed name.
    fn referent(&mut self, symbol: &str) -> Option<Value> {
        let program = self.program;
        match program
            .variables
            .iter()
            .find(|it| it.symbol() == symbol && (it.scope.is_none() || it.placement.is_some()))
        {
            Some(variable) if !program.irregular_names.iter().any(|it| it == symbol) => {
                self.known_variable(variable).ok()
            }
            None if !program.flags.is_cpp => self.static_variable(symbol, None).ok(),
            _ => None,
        }
    }

    fn define_global(&mut self, global: Global, data: Option<&Data>) -> Outcome<NodeId> {
        let (node, id) = self.global(global);
        let Some((id, data)) = id.zip(data) else { return Ok(node) };
        let is_packed = data.pointers.is_empty() && data.bytes.len() > PIECE;
        let mut contents = self.nonzero_pieces(&data.bytes, if is_packed { PIECE } else { 1 });
        for (at, referent) in &data.pointers {
            let (start, offset) = match referent {
                Referent::Text(text) => (self.string(text), 0),
                Referent::Symbol { name, offset } if let Some(start) = self.referent(name) => (start, *offset),
                Referent::Symbol { .. } => {
                    let name = self.graph.globals[id].name.clone();
                    self.graph.doubt(GimpleDoubt::UnknownContents(name));
                    return Ok(node);
                }
            };
            let (operands, ty, span) = (vec![start.node, self.size(offset).node], self.pointer_type(), self.graph.span);
            contents.push((*at, self.graph.add(Op::Encoded(super::operation(&["pointer_plus"])), operands, ty, span)));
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
    Allocation { on_heap: false, alignment, zeroed: false, may_fail: false, has_lifetime: false, throws: None }
}
