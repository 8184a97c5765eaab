//! GCC's built-in functions, and the C library as far as GCC knows it. Names here are without `__builtin_`.

use super::calls::Opaque;
use super::globals::on_stack;
use super::{Feature, Lowering, Outcome, Value, flag};
use crate::graph::{Allocation, Effect, NodeId, Op, Operation, Scan, Type};
use crate::read::c_library::{
    Behaviour, BuiltinKind, CType, CallChanges, Function, Integer, Meaning, Precision, Row, Variant,
};
use crate::read::gimple::flags::Flags;
use crate::read::gimple::program::without_uid;
use crate::read::gimple::syntax::{self, Expr, Rhs, Statement};
use crate::read::gimple::types::Ty;

/// Of the functions that the compiler itself calls or provides.
const PREFIXES: &[&str] = &["__atomic_", "__sync_", "__mul", "__div"];

/// The function that GCC takes `name` for.
fn builtin(name: &str) -> Option<Function> {
    let is_named_so = |it: &Function| it.variant <= Variant::Unlocked && it.precision != Precision::Float128;
    Function::or_variant(name).filter(|function| function.row.gcc != BuiltinKind::NotBuiltin && is_named_so(function))
}

/// Whether GCC may fold a call of this function, or replace it by another.
pub fn is_known(name: &str) -> bool {
    builtin(name).is_some() || PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

pub fn is_library(printed: &str, flags: &Flags) -> bool {
    let name = without_uid(printed);
    name.starts_with("__builtin_") || is_known(name) && flags.knows_function(name)
}

fn on_heap(alignment: u64) -> Allocation {
    Allocation { on_heap: true, may_fail: true, ..on_stack(alignment) }
}

fn without_prefix(name: &str) -> &str {
    name.trim_start_matches("__builtin_")
}

/// The C library's headers give these the attribute `malloc`, which no dump shows.
pub fn gives_new_object(name: &str, flags: &Flags) -> bool {
    let stem = match without_prefix(name) {
        "fopen64" => "fopen",
        "tmpfile64" => "tmpfile",
        stem => stem,
    };
    Function::named(stem).filter(|_| flags.reserves(name)).is_some_and(|Function { row, .. }| {
        let is_new = row.signature.result == CType::New && row.behaviour != Some(Behaviour::Reallocates);
        // Those that GCC folds are calls only where an option says that they are not the library's.
        is_new && row.gcc != BuiltinKind::Folded
    })
}

pub fn ends_program(printed: &str) -> bool {
    let name = without_uid(printed);
    name == "__builtin_trap"
        || Function::named(without_prefix(name)).is_some_and(|it| it.row.behaviour == Some(Behaviour::Ends))
}

pub fn call_changes(functions: [&syntax::Function; 2]) -> CallChanges {
    CallChanges::between(functions.map(|function| {
        let callee = |it: &Statement| if let Rhs::Call(callee, _) = &it.source { callee.dotted_name() } else { None };
        function
            .statements()
            .filter_map(callee)
            .filter_map(|name| Some(builtin(without_prefix(without_uid(&name)))?.stem))
    }))
}

pub fn never_returns(printed: &str) -> bool {
    ends_program(printed) || without_uid(printed) == "__builtin_unreachable"
}

impl Lowering<'_> {
    /// None if its meaning is not encoded. `ty` is void if the result is not used.
    pub(super) fn builtin(&mut self, name: &str, arguments: &[Expr], ty: &Ty) -> Outcome<Option<Value>> {
        let value = match (name, arguments) {
            ("unreachable", []) => {
                let never = self.number(&Ty::BOOL, 0)?;
                self.apply(&["require"], &[&never], &Ty::Void)?
            }
            ("trap", []) => self.opaque(Opaque::trap(), Vec::new(), &Ty::Void)?,
            ("prefetch", _) => self.uninitialised(&Ty::Void)?,
            ("expect" | "expect_with_probability", [value, ..]) => self.operand(value, &self.or_long(ty))?,
            ("constant_p", [_]) => {
                let is_constant = self.apply(&["undecided"], &[], &Ty::BOOL)?;
                self.convert(is_constant, &Ty::INT)?
            }
            ("assume_aligned", [pointer, alignment, offset @ ..]) => {
                let (pointer, alignment) = (self.pointer_argument(pointer)?, self.size_argument(alignment)?);
                let offset = if let [offset] = offset { self.size_argument(offset)? } else { self.size(0) };
                self.claim("assume_aligned", &[&pointer, &alignment, &offset]).map(|()| pointer)?
            }
            ("alloca" | "alloca_with_align", [size, rest @ ..]) => {
                let bits = if let [Expr::Integer(bits)] = rest { u64::try_from(bits).ok() } else { None };
                let alignment =
                    bits.map_or(self.least_alignment(), |bits| bits / 8).clamp(1, 1 << 20).next_power_of_two();
                self.size_argument(size).map(|size| self.allocate(&size, on_stack(alignment)))?
            }
            ("stack_save", []) => {
                let node = self.emit(Op::Effect(Effect::StackSave), Vec::new(), self.pointer_type());
                Value { node, ty: Ty::pointer(Ty::Void) }
            }
            ("stack_restore", [mark]) => {
                let mark = self.pointer_argument(mark)?;
                self.perform(Effect::StackRestore, vec![mark.node]);
                mark
            }
            ("memcmp_eq", _) if let Some(bcmp) = builtin("bcmp") => return self.library_call(bcmp, arguments, ty),
            _ if let Some(value) = self.numeric_builtin(name, arguments)? => value,
            _ => {
                let Some(function) = builtin(name).filter(|it| it.variant == Variant::Plain) else { return Ok(None) };
                // The bytes of a new object are undef, which is not so of what any other callee gives.
                let is_needed = function.row.gcc == BuiltinKind::Folded
                    || matches!(function.row.meaning, Some(Meaning::Heap(_)))
                    || self.context.library_calls.exchanges(name);
                return if is_needed { self.library_call(function, arguments, ty) } else { Ok(None) };
            }
        };
        Ok(Some(value))
    }

    fn or_long(&self, ty: &Ty) -> Ty {
        if *ty == Ty::Void { self.program.spelled_integer(&["long"]) } else { ty.clone() }
    }

    fn pointer_argument(&mut self, expr: &Expr) -> Outcome<Value> {
        self.operand_as(expr, &Ty::pointer(Ty::Void))
    }

    fn integer_argument(&mut self, expr: &Expr, ty: &Ty) -> Outcome<Value> {
        let value = self.operand(expr, ty)?;
        self.convert(value, ty)
    }

    fn size_argument(&mut self, expr: &Expr) -> Outcome<Value> {
        self.integer_argument(expr, &self.size_type())
    }

    fn numeric_builtin(&mut self, name: &str, arguments: &[Expr]) -> Outcome<Option<Value>> {
        let family = name.trim_end_matches('l');
        let longs = &["long", "long", "int"][2 - (name.len() - family.len()).min(2)..];
        let value = match (family, arguments) {
            ("popcount" | "parity" | "ffs" | "clrsb" | "clz" | "ctz", [x]) => {
                let x = self.integer_argument(x, &self.program.spelled_integer(longs))?;
                let counts_zeros = matches!(family, "clz" | "ctz");
                let words = [if counts_zeros { "zeros" } else { "count" }, family, flag("zero-is-ub", counts_zeros)];
                self.apply(&words, &[&x], &Ty::INT)?
            }
            (_, [x]) if let Some(Ok(bits @ (16 | 32 | 64 | 128))) = name.strip_prefix("bswap").map(str::parse) => {
                let x = self.integer_argument(x, &Ty::integer(bits, false))?;
                self.apply(&["bswap"], &[&x], &x.ty)?
            }
            _ => return Ok(None),
        };
        Ok(Some(value))
    }

    /// What `malloc` and `alloca` give is aligned to two words.
    fn least_alignment(&self) -> u64 {
        u64::from(self.flags.pointer_bits / 4)
    }

    fn c_type(&self, ty: CType) -> Option<Ty> {
        Some(match ty {
            CType::Void => Ty::Void,
            CType::Integer(Integer::Int) => Ty::INT,
            CType::Integer(Integer::Long) => self.program.spelled_integer(&["long"]),
            CType::Integer(Integer::LongLong) => self.program.spelled_integer(&["long", "long"]),
            CType::Integer(Integer::Size | Integer::Alignment) => self.size_type(),
            CType::Pointer | CType::New | CType::Buffer { .. } => Ty::pointer(Ty::Void),
            CType::Any | CType::Real | CType::Complex => return None,
        })
    }

    fn library_call(&mut self, function: Function, arguments: &[Expr], ty: &Ty) -> Outcome<Option<Value>> {
        let Row { signature, meaning, behaviour, .. } = function.row;
        match *meaning {
            _ if arguments.len() != signature.parameters.len() => return Ok(None),
            // GCC takes the math functions that it folds to leave `errno` alone.
            Some(Meaning::Math(..)) if ty.is_float() && function.row.gcc == BuiltinKind::Folded => {
                let is_ieee = function.precision != Precision::LongDouble;
                return is_ieee.then(|| self.internal(&function.stem.to_uppercase(), arguments, ty)).transpose();
            }
            Some(Meaning::Abs) if ty.is_signed() => {
                return self.operand_as(&arguments[0], ty).and_then(|x| self.unary("ABS_EXPR", x)).map(Some);
            }
            Some(Meaning::Scan(_)) if *ty == Ty::Void && arguments.len() > 1 => return Ok(None),
            Some(Meaning::Operation(_) | Meaning::Scan(_) | Meaning::Heap(_)) => {}
            _ => return Ok(None),
        }
        let argument = |(expr, &declared): (&Expr, &CType)| match self.c_type(declared) {
            Some(ty @ Ty::Int(_)) => self.integer_argument(expr, &ty),
            _ => self.pointer_argument(expr),
        };
        let values = arguments.iter().zip(&signature.parameters).map(argument).collect::<Outcome<Vec<_>>>()?;
        let Some(ty) = self.c_type(signature.result) else { return Ok(None) };
        match (*meaning, &values[..]) {
            (Some(Meaning::Operation(name)), _) => self.composite(&function.spell(name), &Vec::from_iter(&values), &ty),
            (Some(Meaning::Scan(Scan::Length)), [text]) => self.string_length(text.node).map(Some),
            (Some(Meaning::Scan(scan)), _) => {
                self.features |= Feature::Calls;
                let (operands, graph_type) = (values.iter().map(|value| value.node).collect(), self.graph_type(&ty)?);
                Ok(Some(Value { node: self.graph.scan(function.stem, scan, operands, graph_type), ty }))
            }
            (_, [alignment, size]) if signature.positions_of(Integer::Alignment).next().is_some() => {
                let alignment = self.graph.as_constant(alignment.node).filter(|it| it.is_power_of_two());
                Ok(Some(self.allocate(size, on_heap(alignment.unwrap_or(1)))))
            }
            _ => self.heap_call(*behaviour, &values),
        }
    }

    fn heap_call(&mut self, behaviour: Option<Behaviour>, arguments: &[Value]) -> Outcome<Option<Value>> {
        let heap = on_heap(self.least_alignment());
        Ok(Some(match (behaviour, arguments) {
            (Some(Behaviour::Allocates { zeroed }), [size]) => self.allocate(size, Allocation { zeroed, ..heap }),
            (Some(Behaviour::Allocates { zeroed }), [count, size]) => {
                // A product that does not fit is too large to be had.
                let [product, overflows] = self.with_overflow("mul", [count, size], &size.ty)?;
                let most = self.size(-1);
                let size = self.apply(&["cond"], &[&overflows, &most, &product], &size.ty)?;
                self.allocate(&size, Allocation { zeroed, ..heap })
            }
            (Some(Behaviour::Reallocates), [old, size]) if self.graph.as_constant(old.node) == Some(0) => {
                self.allocate(size, heap)
            }
            (Some(Behaviour::Reallocates), [old, size]) => {
                let new = self.allocate(size, heap);
                self.perform(Effect::Realloc, vec![old.node, new.node]);
                let frees = Op::Encoded(Operation::named("llvm.libc.realloc-frees"));
                let frees = self.emit(frees, vec![new.node, size.node], Type::BOOL);
                self.perform(Effect::Free, vec![old.node, frees]);
                new
            }
            (Some(Behaviour::Frees), [pointer]) => {
                let always = self.always();
                self.perform(Effect::Free, vec![pointer.node, always]);
                pointer.clone()
            }
            _ => return Ok(None),
        }))
    }

    /// GCC counts on a string being shorter than the largest object, by its zero and one more.
    pub(super) fn string_length(&mut self, text: NodeId) -> Outcome<Value> {
        self.features |= Feature::Calls;
        let length = Value { node: self.graph.strlen(text)?, ty: self.size_type() };
        let limit = self.size((1_i128 << (self.flags.pointer_bits - 1)) - 2);
        let is_short = self.compare("<", &length, &limit)?;
        self.claim("require", &[&is_short]).map(|()| length)
    }
}
