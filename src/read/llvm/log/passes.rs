//! The passes that are no optimisations, by the names that logs give them.

use crate::verdict::Stage;

/// These add behaviour on purpose. The legacy pass manager's are named by their options.
const INSTRUMENTING: &str = "AddressSanitizerPass ModuleAddressSanitizerPass HWAddressSanitizerPass \
    MemorySanitizerPass ModuleMemorySanitizerPass ThreadSanitizerPass ModuleThreadSanitizerPass DataFlowSanitizerPass \
    NumericalStabilitySanitizerPass RealtimeSanitizerPass TypeSanitizerPass ModuleTypeSanitizerPass \
    SanitizerCoveragePass ModuleSanitizerCoveragePass SanitizerBinaryMetadataPass BoundsCheckingPass \
    LowerAllowCheckPass AllocTokenPass KCFIPass CrossDSOCFIPass LowerTypeTestsPass CFGuardPass SafeStackPass \
    StackProtectorPass PoisonCheckingPass MemProfilerPass ModuleMemProfilerPass GCOVProfilerPass \
    PGOInstrumentationGen PGOInstrumentationGenCreateVar InstrProfiling InstrProfilingLoweringPass \
    PGOCtxProfLoweringPass InstrOrderFilePass SampleProfileProbePass EntryExitInstrumenterPass JMCInstrumenterPass \
    asan asan-module hwasan msan tsan dfsan sancov bounds-checking kcfi cross-dso-cfi lowertypetests CFGuard \
    safe-stack stack-protector memprof memprof-module insert-gcov-profiling pgo-instr-gen instrprof instrorderfile \
    ee-instrument post-inline-ee-instrument jmc-instrument";

/// These act on what the linker knows of other modules, or pack the module up for it.
const WHOLE_PROGRAM: &str = "WholeProgramDevirtPass FunctionImportPass MemProfContextDisambiguation \
    ThinLTOBitcodeWriterPass EmbedBitcodePass wholeprogramdevirt function-import write-thinlto-bitcode";

/// These change nothing, so the dump on one side of them shows the other too.
const READING: &str = "VerifierPass PrintModulePass PrintFunctionPass BitcodeWriterPass AnnotationRemarksPass \
    verify print-module print-function write-bitcode annotation-remarks";

/// The legacy pass manager prints `A Description (option)`.
fn short_name(pass: &str) -> &str {
    pass.strip_suffix(')').and_then(|rest| rest.rsplit_once(" (")).map_or(pass, |(_, option)| option)
}

fn is_among(names: &str, pass: &str) -> bool {
    names.split(' ').any(|name| name == short_name(pass))
}

/// The stage that `pass` is, if what it does need not be a refinement.
pub fn unclaimed(pass: &str) -> Option<Stage> {
    let name = || short_name(pass).into();
    let instrumentation = is_among(INSTRUMENTING, pass).then(|| Stage::Instrumentation(name()));
    instrumentation.or_else(|| is_among(WHOLE_PROGRAM, pass).then(|| Stage::WholeProgram(name())))
}

pub fn only_reads(pass: &str) -> bool {
    is_among(READING, pass)
}
