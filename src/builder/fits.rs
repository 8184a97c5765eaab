//! Remembers which uses of operations have passed their type check. A build has millions of uses, of a few thousand
//! kinds.

use crate::graph::{Operation, Type};
use crate::ops::Definition;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use std::cell::RefCell;

/// Then all are forgotten, so that an input with ever new types costs no memory.
const MAX_KINDS: usize = 1 << 16;

/// All that [`Definition::bind`] looks at.
#[derive(PartialEq, Eq, Hash)]
pub struct Kind {
    /// Definitions live as long as the process.
    definition: *const Definition,
    /// By their positions in the definition.
    flags: SmallVec<[usize; 4]>,
    numbers: usize,
    /// Those of the operands, and then that of the result.
    types: SmallVec<[Type; 4]>,
}

thread_local!(static FITTING: RefCell<FxHashSet<Kind>> = RefCell::default());

impl Kind {
    /// The error is a flag that the definition does not have.
    pub fn of<'o, 't>(
        definition: &'static Definition,
        operation: &'o Operation,
        types: impl Iterator<Item = &'t Type>,
    ) -> Result<Self, &'o str> {
        let mut flags = SmallVec::new();
        for flag in &operation.flags {
            flags.push(definition.flags.iter().chain(&definition.modes).position(|it| it == flag).ok_or(&**flag)?);
        }
        Ok(Self { definition, flags, numbers: operation.numbers.len(), types: types.cloned().collect() })
    }

    /// Runs `check`, unless a use of this kind has passed it before.
    pub fn check_once<E>(self, check: impl FnOnce() -> Result<(), E>) -> Result<(), E> {
        if !FITTING.with_borrow(|fitting| fitting.contains(&self)) {
            check()?;
            FITTING.with_borrow_mut(|fitting| {
                if fitting.len() == MAX_KINDS {
                    fitting.clear();
                }
                fitting.insert(self);
            });
        }
        Ok(())
    }
}
