//! The stages of a compilation that `refines` makes no claim about.

use derive_more::Display;

/// A report names each of these once. Anything else that was not checked is an error.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
pub enum Stage {
    #[display("the front end")]
    FrontEnd,
    #[display("code generation")]
    CodeGeneration,
    /// Such as loop strength reduction and CodeGenPrepare.
    #[display("the IR passes of code generation")]
    CodeGenerationOnIr,
    #[display("building the first DAG")]
    BuildingDags,
    #[display("instruction selection and what follows it")]
    InstructionSelection,
    /// With the file and the functions.
    #[display("what FastISel takes of {_0}")]
    FastIsel(String),
    #[display("what GlobalISel takes of {_0}")]
    GlobalIsel(String),
    #[display("link-time optimisation by GCC")]
    LinkTimeByGcc,
    #[display("LLVM's link-time passes in a link that GCC drives")]
    BitcodeLinkedByGcc,
    #[display("GCC's sources in other languages than C and C++")]
    OtherLanguages,
    /// The two runs differ, as they may, so nothing shows that they are otherwise alike.
    #[display("the match with the real compile of code that holds the time of day")]
    Clock,
    #[display("the test programs of the build's configuration")]
    Probes,
    #[display("crates and objects that the build did not compile again")]
    CompiledEarlier,
    #[display("any file that ccache had in its cache")]
    CacheHits,
    /// A pass that adds behaviour on purpose, such as a sanitizer's.
    #[display("instrumentation by {_0}")]
    Instrumentation(String),
    /// A pass that relies on what a linker knows of other modules, or packs a module up for one.
    #[display("whole-program work by {_0}")]
    WholeProgram(String),
    /// No pass has to change these, so they may have no result.
    #[display("functions that are not optimised (-O0, optnone)")]
    Unoptimised,
    /// A compilation leaves bitcode, and cannot know how that is linked.
    #[display("link-time passes, unless the link is also checked")]
    LaterLink,
    #[display("link-time passes in {_0} (only ld.lld's are checked)")]
    OtherLinker(String),
    /// The real output went to no file, or is in a form that cannot be compared.
    #[display("the match between the last step and the output")]
    UncomparedOutput,
    /// Only the instructions of its functions are compared with those of the second run.
    #[display("the match with the data and addresses of a linked program")]
    LinkedOutput,
    #[display("steps that the log's filter leaves out")]
    Filtered,
    /// GCC makes these from other functions, and each is checked from its first dump on.
    #[display("the making of clones and thunks")]
    Cloning,
    #[display("functions that are emitted as assembly")]
    Assembly,
    /// GCC's dumps print every NaN alike.
    #[display("changes to nothing but the bits of a NaN constant")]
    NanBits,
    /// A part of a compilation that the user's dumps leave out.
    #[display("{_0} (not dumped)")]
    NotDumped(String),
}
