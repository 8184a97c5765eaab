//! Hands each effect to the part of the machine that deals with it.

use super::machine::Machine;
use super::memory::Pointer;
use super::unknowns::Site;
use super::{Lane, Obstacle, Side, Value};
use crate::graph::{Effect, FastMathFlag, NodeId, Scalar};
use crate::verdict::FloatDoubt;
use enumset::EnumSet;

impl Machine<'_> {
    pub fn perform(&mut self, site: Site, effect: &Effect, operands: &[Value]) -> Result<Value, Obstacle> {
        let (terms, ty) = (self.terms, &self.graph.nodes[site.node].ty);
        let lane = |at: usize| operands[at][0];
        let pointer = |pointer: Pointer| Ok(Value::from_slice(&[Lane::defined(terms, pointer.bits(terms))]));
        self.address_operand = self.graph.nodes[site.node].operands.first().map(|&address| (address, site.trip));
        match (effect, ty.element()) {
            (Effect::Allocate(allocation), Some(Scalar::Pointer(ty))) => {
                return pointer(self.allocate(site, allocation, lane(0), ty)?);
            }
            (Effect::StackSave, Some(Scalar::Pointer(ty))) => return pointer(self.stack_mark(site, ty)),
            (Effect::Allocate(_) | Effect::StackSave, _) => unreachable!("readers give these a pointer type"),
            (Effect::Load(access), _) => return Ok(self.load(site, access, lane(0), lane(1))),
            (Effect::Call(call), _) => return Ok(self.call(site, call, operands)),
            (Effect::Flat(flat), _) => return Ok(self.perform_flat(site, flat, operands)),
            (Effect::Unwound, _) => return Ok(Value::from_slice(&[Lane::defined(terms, self.state.caught.1)])),
            (Effect::Exception, _) => return Ok(self.caught_exception(ty)),
            (Effect::FastMath(rewrite_flags), _) => {
                self.note_rewrite_flags(site.node, *rewrite_flags, &operands[0]);
                return Ok(operands[0].clone());
            }
            (Effect::Store(access), _) => self.store(site, access, lane(0), lane(1), &operands[2]),
            (Effect::Free, _) => self.free(lane(0), lane(1)),
            (Effect::Realloc, _) => self.move_contents(lane(0), lane(1)),
            (Effect::Fill(aliasing), _) => self.fill(site, aliasing, lane(0), lane(1), lane(2)),
            (Effect::Copy { may_overlap, aliasing }, _) => self.copy(*may_overlap, aliasing, lane(0), lane(1), lane(2)),
            (Effect::Lifetime { starts }, _) => self.lifetime(lane(0), *starts),
            (Effect::Clobber { start, length }, _) => self.forget(lane(0), *start, *length),
            (Effect::Initialises { start, length, reads_other }, _) => {
                self.let_callee_initialise(operands, *start, *length, *reads_other)
            }
            (Effect::AllocatorArgument { frees, position }, _) => {
                self.pass_to_allocator(site, *frees, *position, lane(0), lane(1))
            }
            (Effect::Dereferenceable { or_null, writable }, _) => {
                self.require_dereferenceable(lane(0), lane(1), *or_null, *writable)
            }
            (Effect::StackRestore, _) => self.restore_stack(lane(0)),
            (Effect::NewScope(scope), _) => self.declare_scope(*scope),
        }
        Ok(Value::new())
    }

    /// Such flags give a result no other value here, but they excuse a mismatch, and `after` may not help itself to them.
    fn note_rewrite_flags(&mut self, node: NodeId, rewrite_flags: EnumSet<FastMathFlag>, result: &[Lane]) {
        let (terms, world) = (self.terms, self.world);
        self.doubt(terms.bool(!rewrite_flags.is_empty()), FloatDoubt::MayBeRewritten);
        let mut granted = world.rewrite_flags.borrow_mut();
        for lane in result {
            let key = world.scenario.unknowns.without_freedoms(lane.bits);
            if self.side == Side::Before {
                *granted.entry(key).or_insert(rewrite_flags) &= rewrite_flags;
            } else if !rewrite_flags.is_empty()
                && (world.survey.drops_fence
                    || !granted
                        .get(&key)
                        .unwrap_or(&world.survey.permitted_rewrite_flags[&node])
                        .is_superset(rewrite_flags))
            {
                self.suspect(terms.bool(true), FloatDoubt::GainsFlags);
            }
        }
    }
}
