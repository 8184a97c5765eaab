//! The assumptions, doubts and gaps of GIMPLE.

use derive_more::Display;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
pub enum GimpleAssumption {
    #[display("the options {_0}")]
    Options(String),
    #[display("`.VCOND` numbers its comparisons as GCC 12 does")]
    ComparisonCodes,
    #[display("a function that is declared `const` or `pure` is so, and returns")]
    DeclaredPure,
    #[display("`{_0}` is `const` or `pure`, as its body shows")]
    PureBody(String),
    #[display("pointer arithmetic does not wrap around, or lead to or from null")]
    PointerArithmetic,
    #[display("the difference of two pointers fits in its type")]
    PointerDifference,
    #[display("a pointer from an argument or from memory does not point before its object")]
    PointerInBounds,
    #[display("a pointer made from an integer is into the object whose address that was computed from")]
    IntegerProvenance,
    #[display("a structure is not accessed within a variable that is smaller than it")]
    StructureFits,
    #[display("an access claims the alignment of its printed type, and a `MEM <vector>` what it did when it was made")]
    Alignment,
    #[display("variables and functions with different symbols are different objects")]
    DistinctSymbols,
    #[display("a variable that is used again after its clobber starts a new life")]
    NewLife,
    #[display("floating-point exceptions are not observed, and a NaN that is computed has any sign and payload")]
    DefaultFloatEnvironment,
    #[display("a direct call has the prototype of its callee, as C requires")]
    CalleePrototype,
    #[display("a type or a variable of one name is declared alike for both dumps")]
    SharedDeclarations,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
pub enum GimpleDoubt {
    #[display("this step may inline a function that was not dumped")]
    UnseenInlining,
    #[display("a pointer that is loaded, or is a member of an argument, may be `restrict`, which no dump shows")]
    HiddenRestrict,
    #[display("the interprocedural passes may have learnt more from other functions")]
    Interprocedural,
    #[display("{_0} is not modelled exactly")]
    Inexact(String),
    #[display("GCC may know what is done by `{_0}`")]
    LibraryCallee(String),
    #[display("GCC may have learnt more from the body of `{_0}`")]
    CalleeBody(String),
    #[display("without `-vops`, a dump does not show the attributes of `{_0}`")]
    CalleeAttributes(String),
    #[display("no dump shows the attributes of the result of `{_0}`")]
    ResultAttributes(String),
    #[display("a callee's attributes may say that a pointer is not null")]
    NonnullCallee,
    #[display("a dump does not show the type of a constant that is passed to a function")]
    ArgumentTypes,
    #[display("the sides call through pointers of different types, and no dump shows the type of a call itself")]
    Prototypes,
    #[display("a callee may only know of a local variable whose life has ended")]
    DeadLocal,
    #[display("several variables have the name of a pointer, so what it points to is not known")]
    AmbiguousPointer,
    #[display("the dumps are of two compilations, which may number one `{_0}` differently")]
    Renumbered(String),
    #[display("`{_0}` may be a constant, whose contents only the object file has")]
    PossibleConstant(String),
    #[display("the contents of `{_0}` are not known")]
    UnknownContents(String),
    #[display("the rest of the file may show that nothing else reaches a static variable")]
    PrivateVariable,
    #[display("GCC may know more of how an object is aligned")]
    ObjectAlignment,
    #[display("the clique of a copied structure is not modelled")]
    CopiedClique,
    #[display("the options of `-ffast-math` allow this to be computed in other ways")]
    FastMath,
    #[display("GCC knows more of the checks and counters that it has added")]
    Instrumentation,
    #[display("GNU C allows a multiplication and an addition to be fused")]
    Contraction,
    #[display("under `-ffinite-loops`, and in a `const` or `pure` function, a loop may be taken to end")]
    FiniteLoops,
    #[display("where null is valid, that pointer arithmetic does not wrap around is not modelled")]
    PointerWrap,
    #[display("the note `{_0}` is not modelled")]
    Note(String),
    #[display("the option `{_0}` is not modelled")]
    Option(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
pub enum GimpleGap {
    #[display("the option `{_0}` is not modelled")]
    Option(String),
    #[display("the sides differ in the attribute `{_0}`")]
    Attribute(String),
    #[display("the sides differ in the sign of a parameter or of the result")]
    Signature,
    #[display("after calls through another type of pointer, whose calling convention no dump shows")]
    CallingConvention,
    #[display("the sides may declare the static variable `{_0}` differently")]
    StaticVariable(String),
    #[display("after adds the note `{_0}`, which is not modelled")]
    Note(String),
    #[display("after says what `{_0}` points to, which could not be justified")]
    PointsTo(String),
    #[display("after says what the call at line {_0} reads and writes, which could not be justified")]
    CallEffects(usize),
    #[display("after takes `{_0}` to be `const` or `pure`, which nothing shows")]
    Purity(String),
    #[display("the access at line {_0} has a type that before does not use there")]
    AccessType(usize),
    #[display("the tail call at line {_0} may not be able to end the function")]
    TailCall(usize),
    #[display("after has lost a `[must tail call]`")]
    MustTailCall,
    #[display("after builds the result of the call at line {_0} in place, where the callee may see it")]
    ReturnSlot(usize),
    #[display("after has lost a barrier to reassociation")]
    AssociationBarrier,
    #[display("where null is valid a variable may lie there, which is not modelled")]
    VariableAtNull,
    #[display("without `-uid`, a dump of C++ does not tell apart functions or variables of one name")]
    Overloads,
    #[display("the member `{_0}` is taken from different structures of one name")]
    OtherMember(String),
    #[display("after calls `{_0}` through a cast, which no dump shows")]
    CalleeCast(String),
    #[display(
        "the new vector access at line {_0} may claim more alignment than it has: no `# ALIGN` note says how much"
    )]
    VectorAlignment(usize),
    #[display("`{_0}` has an `aligned` attribute, and no dump shows whether after keeps it")]
    LocalAlignment(String),
}
