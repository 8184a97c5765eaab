//! Calls of intrinsics.

use super::attributes::require_off_stack;
use super::calls::Site;
use super::composites::composite_named;
use super::markers::Mark;
use super::opaque::Opaque;
use super::{Lowering, Outcome, control, invalid, unsupported};
use crate::builder::Builder;
use crate::graph::{Effect, Exit, FnAttr, NodeId, Op, Operation, Scalar, Type};

/// Whether a piece of an intrinsic's name spells a type, as `i32`, `v4f32` and `p0` do.
fn is_type_suffix(piece: &str) -> bool {
    let starts = ["i", "f", "bf", "v", "nxv", "p", "a", "ppcf"];
    starts
        .iter()
        .any(|start| piece.strip_prefix(start).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit())))
}

/// The name under which an intrinsic is known here: without its types, and as the newest release spells it.
pub(super) fn plain_name(callee: &str) -> String {
    let name = callee.split('.').take_while(|piece| !is_type_suffix(piece)).collect::<Vec<_>>().join(".");
    match name.strip_prefix("llvm.experimental.") {
        Some(rest) if rest.starts_with("vector.") || rest == "stepvector" => format!("llvm.{rest}"),
        _ => name,
    }
}

/// x86's vector intrinsics are encoded once for all instruction sets, vector lengths and lane widths.
pub fn x86_name(name: &str) -> Option<String> {
    let (set, rest) = name.strip_prefix("llvm.x86.")?.split_once('.')?;
    let is_on_vectors = matches!(set, "sse2" | "sse41" | "avx2" | "avx512") || set == "ssse3" && rest.ends_with(".128");
    let pieces: Vec<_> =
        rest.split('.').filter(|piece| !matches!(*piece, "w" | "d" | "q" | "128" | "256" | "512")).collect();
    is_on_vectors.then(|| match &*pieces.join(".") {
        "pmaddubs" => "x86.pmadd.ub.sw".into(),
        "pmaddw" => "x86.pmadd.wd".into(),
        "packsswb" | "packssdw" => "x86.packss".into(),
        "packuswb" | "packusdw" => "x86.packus".into(),
        "pshuf.b" | "psad.bw" => format!("x86.{}", pieces.concat()),
        plain => format!("x86.{}", plain.trim_end_matches(".b")),
    })
}

/// Intrinsics that only carry information about the source.
pub(super) fn is_annotation(name: &str) -> bool {
    matches!(name.strip_prefix("llvm.dbg."), Some("declare" | "value" | "assign" | "addr" | "label"))
        || matches!(
            name,
            "llvm.donothing" | "llvm.pseudoprobe" | "llvm.prefetch" | "llvm.var.annotation" | "llvm.fake.use"
        )
}

impl<'a> Lowering<'_, 'a> {
    /// None if the intrinsic is not known.
    pub(super) fn intrinsic(&mut self, name: &str, site: &Site<'_, 'a>) -> Outcome<Option<NodeId>> {
        let (span, ty, arguments) = (site.it.span, site.result.clone(), site.arguments.clone());
        let short = &name["llvm.".len()..];
        if site.is_tail {
            self.keep_off_stack(short, site)?;
        }
        Ok(Some(match (short, &arguments[..]) {
            _ if is_annotation(name) => self.graph.void(),
            (
                "memcpy" | "memcpy.inline" | "memmove" | "memset" | "memset.inline",
                &[to, from, length, .., is_volatile],
            ) => {
                if self.graph.as_constant(is_volatile) != Some(0) {
                    Opaque::volatile_block(short).emit(vec![to, from, length], Type::void(), &mut self.graph);
                }
                let source = match short.starts_with("memset") {
                    true => self.graph.resize(from, 8, false, &[])?,
                    false => self.graph.pointer_type(from).map(|_| from)?,
                };
                self.facts.copies.are_inline.push(short.ends_with(".inline"));
                let whole = self.accesses_of(site).write_block([to, source, length], short == "memmove")?;
                if let Some(fields) = self.metadata.copied_fields(site.it) {
                    self.facts.copies.claim_fields(fields, whole, &mut self.graph)?;
                }
                whole
            }
            // Other threads can tell these from the plain ones, so they stay opaque.
            (_, &[_, _, length, element])
                if short.ends_with(".element.unordered.atomic") && site.it.opcode == "call" =>
            {
                require_multiple(length, element, &mut self.graph)?;
                return Ok(None);
            }
            ("lifetime.start" | "lifetime.end", &[.., pointer]) => {
                self.graph.pointer_type(pointer)?;
                self.graph.perform(Effect::Lifetime { starts: short == "lifetime.start" }, vec![pointer])
            }
            ("stacksave", []) if matches!(ty, Type::Scalar(Scalar::Pointer(_))) => {
                self.graph.emit(Op::Effect(Effect::StackSave), Vec::new(), ty)
            }
            ("stackrestore", &[mark]) => {
                self.graph.pointer_type(mark).map(|_| self.graph.perform(Effect::StackRestore, vec![mark]))?
            }
            ("experimental.noalias.scope.decl", []) => {
                let scopes = site
                    .metadata_operands()
                    .next()
                    .and_then(|list| self.context.unit.tuple(list))
                    .and_then(|items| self.metadata.scopes(items, self.frame.copy));
                let Some(&[scope]) = scopes.as_deref() else {
                    return invalid(span, "this intrinsic takes a list of one scope");
                };
                self.graph.perform(Effect::NewScope(scope), Vec::new())
            }
            ("trap" | "ubsantrap", _) => {
                Opaque::trap(&format!("`{name}`")).emit(arguments, ty, &mut self.graph);
                control::never_reached(&mut self.graph)?
            }
            ("sideeffect" | "debugtrap", []) if !site.attributes.set.contains(FnAttr::NoInaccessibleWrite) => {
                Opaque::side_effect(&format!("`{name}`")).emit(arguments, ty, &mut self.graph)
            }
            ("sideeffect", []) => self.graph.void(),
            ("va_start" | "va_end" | "va_copy", _) => {
                Opaque::variadic(&format!("`{name}`")).emit(arguments, ty, &mut self.graph)
            }
            ("vscale", []) if let Type::Scalar(Scalar::Int(width)) = ty => match self.context.vscale() {
                vscale if width >= 32 || vscale >> width == 0 => self.graph.integer(width, vscale.into()),
                _ => self.graph.leaf(Op::Poison, ty),
            },
            ("threadlocal.address" | "expect.with.probability" | "annotation" | "ptr.annotation", &[value, ..]) => {
                value
            }
            ("assume", _) => self.assume(site)?,
            ("experimental.guard", _) => return self.guard(site),
            _ if let Some(nothing) = self.idle_sve_access(name, site)? => nothing,
            _ if let Some(composite) = composite_named(name) => return self.composite(composite, site),
            _ => return self.computation(name, site),
        }))
    }

    /// What `tail` promises of an intrinsic whose accesses are not in the graph.
    fn keep_off_stack(&mut self, short: &str, site: &Site<'_, 'a>) -> Outcome<()> {
        match short {
            "va_start" | "va_end" | "va_copy" => site.arguments.iter().try_for_each(|&list| {
                let always = self.graph.always();
                require_off_stack(&mut self.graph, list, always)
            }),
            // These end or start the lives of stack objects, or hand them to the runtime. LangRef does not say whether
            // that is an access.
            "experimental.guard" | "stackrestore" | "lifetime.start" | "lifetime.end" => {
                self.mark(vec![Mark::promise("tail")], site.it, None).map(drop)
            }
            _ => Ok(()),
        }
    }

    fn assume(&mut self, site: &Site<'_, 'a>) -> Outcome<NodeId> {
        let span = site.it.span;
        for (tag, values) in &site.call.bundles {
            if matches!(*tag, "ignore" | "cold") {
                continue;
            }
            let check = |this: &mut Self, name: &str, operands| {
                this.graph.apply(Operation::named(name), operands, Type::void())
            };
            match (*tag, &self.operands(values)?[..]) {
                ("noundef", &[value]) => self.graph.apply_alike("llvm.attribute.noundef", vec![value])?,
                ("nonnull", &[pointer]) => {
                    let checked = self.graph.apply_alike("llvm.attribute.nonnull", vec![pointer])?;
                    check(self, "llvm.assume.not-poison", vec![checked])?
                }
                ("align", &[pointer, alignment, ref offset @ ..]) => {
                    let offset = offset.first().copied().unwrap_or_else(|| self.graph.integer(64, 0));
                    check(self, "llvm.assume.align", vec![pointer, alignment, offset])?
                }
                ("dereferenceable" | "dereferenceable_or_null", &[pointer, size]) => {
                    self.graph.pointer_type(pointer)?;
                    let size = self.graph.resize(size, 64, false, &[])?;
                    self.graph.perform(
                        Effect::Dereferenceable { or_null: *tag != "dereferenceable", writable: false },
                        vec![pointer, size],
                    )
                }
                ("separate_storage", &[a, b]) => check(self, "llvm.assume.separate-storage", vec![a, b])?,
                _ => return unsupported(span, format!("the operand bundle `{tag}`")),
            };
        }
        self.graph.apply(Operation::named("llvm.assume"), site.arguments.clone(), site.result.clone())
    }
}

/// It is a branch to UB, so that no doubt about the call stands in the way of refuting a wrong length.
fn require_multiple(length: NodeId, element: NodeId, graph: &mut Builder) -> Outcome<()> {
    let span = graph.span;
    let Type::Scalar(Scalar::Int(width)) = graph.type_of(length) else {
        return invalid(span, "the length must be an integer");
    };
    let element = graph.resize(element, width, false, &[])?;
    let (rest, zero) = (graph.apply_alike("llvm.urem", vec![length, element])?, graph.integer(width, 0));
    let is_multiple = graph.apply(Operation::with_flags("llvm.icmp", &["eq"]), vec![rest, zero], Type::BOOL)?;
    let from = graph.current_block();
    let [wrong, right] = [(); 2].map(|()| graph.add_continuation());
    let exit = Exit::Switch { selector: is_multiple, cases: vec![(true.into(), right)], default: Some(wrong) };
    (graph.blocks[from].exit, graph.blocks[from].exit_span) = (exit, span);
    graph.block = Some(right);
    Ok(())
}
