//! What the rest of the module has to do with a function's own result.

use super::Lowering;
use crate::read::llvm::marks;
use crate::read::llvm::syntax::Function;

impl<'a> Lowering<'_, 'a> {
    pub(super) fn note_callers(&mut self, name: &str, function: &Function<'a>) {
        let (text, is_marked) = (self.unit.source.text(), |mark| self.unit.is_marked(function, mark));
        if function.is_local()
            && !is_marked(marks::UNSEEN)
            && (is_marked(marks::DEFINED) || text.matches(&text[function.span.range()]).nth(1).is_some())
        {
            self.graph.doubt(format!("the callers of the internal function `@{name}` may excuse this"));
        }
        if is_marked(marks::WITHOUT_MODULE) && text.contains("\n@") {
            self.graph.doubt("without `-print-module-scope`, the log does not show changes to globals");
        }
        if self.unit.demands.contains_key(name) {
            self.assume_once("each caller passes what after asks for, which its own result is about");
        }
    }
}
