//! Whether an operation is *monotone*: if its operands are refined, so is its result, and it gains no UB.
//!
//! An operation is applied to each reading of an undef operand, so fewer readings give fewer results. And the bits of a
//! poison lane do not matter. So only a definition that asks about poison or undef can fail to be monotone, as `x is not
//! poison, and x != y` does in a `ub` clause. It is enough that each such test can only add poison or UB.

use super::{Definition, Form, Library, UndefTreatment};
use rustc_hash::FxHashSet;

/// True of a lane that is less defined.
const TESTS: [&str; 3] = ["poison?", "undef?", "operand-poison"];
/// These tell the readings of a lane apart in some other way.
const LOOKS: [&str; 3] = ["settled", "frozen", "from-undef?"];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Position {
    /// If the form turns from false to true, poison or UB can only be added.
    Positive,
    Other,
}

/// The helpers that have been looked into, some of which recurse.
#[derive(Default)]
struct Scan(FxHashSet<(&'static str, Position)>);

impl Definition {
    /// The user's definitions are not looked into.
    pub fn is_monotone(&self) -> bool {
        let scan = || {
            // `freeze` and `noundef` look at the readings only to leave a single one.
            let values = if self.undef_treatment() == UndefTreatment::Passes { &self.values[..] } else { &[] };
            let mut scan = Scan::default();
            scan.has_no_test(&self.lets)
                && scan.has_no_test(values)
                && self.poison.iter().chain(&self.ub).all(|form| scan.allows(form, Position::Positive))
        };
        !self.is_custom && *self.is_monotone.get_or_init(scan)
    }
}

impl Scan {
    fn has_no_test(&mut self, forms: &[Form]) -> bool {
        forms.iter().all(|form| self.allows(form, Position::Other))
    }

    fn allows(&mut self, form: &Form, position: Position) -> bool {
        let Some((head, args)) = form.form() else {
            return match form.atom() {
                Some(atom) => position == Position::Positive || !TESTS.contains(&atom),
                None => self.has_no_test(form.list().unwrap_or_default()),
            };
        };
        match (head, args) {
            _ if LOOKS.contains(&head) || TESTS.contains(&head) && position != Position::Positive => false,
            _ if let Some(helper) = Library::get().helper(head, false) => {
                self.has_no_test(args) && (!self.0.insert((head, position)) || self.allows(&helper.body, position))
            }
            ("or" | "and", _) => args.iter().all(|arg| self.allows(arg, position)),
            ("ite" | "any" | "let", [first, rest @ ..]) => {
                self.allows(first, Position::Other) && rest.iter().all(|arg| self.allows(arg, position))
            }
            _ => self.has_no_test(args),
        }
    }
}
