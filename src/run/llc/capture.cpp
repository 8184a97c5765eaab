// Compiles a module to standard output as llc does, and logs each SelectionDAG in the form that src/read/dag reads.
//
// A release build of LLVM cannot print DAGs. It is linked statically, and the linker's --wrap puts the functions at the
// end of this file around the selector's stages. Each WRAP_ macro is the mangled name of one.
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/CodeGen/CommandFlags.h"
#include "llvm/CodeGen/FastISel.h"
#include "llvm/CodeGen/FunctionLoweringInfo.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/SelectionDAG.h"
#include "llvm/CodeGen/TargetLowering.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ModuleSlotTracker.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/InitializePasses.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#if LLVM_VERSION_MAJOR >= 22
#include "llvm/Analysis/RuntimeLibcallInfo.h"
#endif

using namespace llvm;

namespace {

const FunctionLoweringInfo *CurrentFunction;
bool HasLegalizedVectors, HasFastISel;
raw_ostream *Log;
// The numbers of the current function's values and of the module's metadata. LLVM would count them anew for each access
// to memory that it prints.
std::unique_ptr<ModuleSlotTracker> Slots;
// Where LLVM prints an address, which would make the graphs differ from run to run, a number stands for it.
DenseMap<const void *, unsigned> Addresses;

raw_ostream &dags() { return *Log; }

std::string standIn(const void *Address) {
  return "0x" + utohexstr(Addresses.try_emplace(Address, Addresses.size()).first->second);
}

// An unnamed function goes by its number.
void printName(const Function &Source) {
  if (Source.hasName())
    printEscapedString(Source.getName(), dags());
  else
    Source.printAsOperand(dags(), false);
}

class Printer {
  const SelectionDAG &Graph;
  DenseMap<const SDNode *, unsigned> Numbers;

  static bool isLeaf(const SDNode *Node) { return !Node->getNumOperands() && Node->getOpcode() != ISD::EntryToken; }

  void printDetails(const SDNode *Node) {
    if (const auto *Float = dyn_cast<ConstantFPSDNode>(Node))
      dags() << "<APFloat(" << toString(Float->getValueAPF().bitcastToAPInt(), 10, false) << ")>";
    else if (const auto *Mask = dyn_cast<RegisterMaskSDNode>(Node))
      printMask(Mask->getRegMask());
    else if (const auto *Label = dyn_cast<BasicBlockSDNode>(Node))
      printBlock(*Label->getBasicBlock());
    else if (const auto *Origin = dyn_cast<SrcValueSDNode>(Node); Origin && Origin->getValue())
      dags() << '<' << standIn(Origin->getValue()) << '>';
    else if (const auto *Note = dyn_cast<MDNodeSDNode>(Node); Note && Note->getMD())
      dags() << '<' << standIn(Note->getMD()) << '>';
    else
      Node->print_details(dags(), &Graph);
  }

  void printBlock(const MachineBasicBlock &Block) {
    dags() << '<' << (Block.getBasicBlock() ? Block.getBasicBlock()->getName() : "") << ' ' << standIn(&Block) << '>';
  }

  // By the target's name for it, which also tells the calling convention; or else by its words.
  void printMask(const uint32_t *Mask) {
    const TargetRegisterInfo &Registers = *Graph.getSubtarget().getRegisterInfo();
    ArrayRef<const uint32_t *> Named = Registers.getRegMasks();
    size_t At = find(Named, Mask) - Named.begin();
    dags() << '<';
    if (At < Named.size())
      dags() << Registers.getRegMaskNames()[At];
    else
      for (unsigned Word = 0; Word < (Registers.getNumRegs() + 31) / 32; ++Word)
        dags() << utohexstr(Mask[Word]) << '.';
    dags() << '>';
  }

  void printOperand(SDValue Operand) {
    const SDNode *Node = Operand.getNode();
    if (isLeaf(Node)) {
      dags() << Node->getOperationName(&Graph) << ':';
      Node->print_types(dags(), &Graph);
      return printDetails(Node);
    }
    dags() << 't' << Numbers[Node];
    if (Operand.getResNo())
      dags() << ':' << Operand.getResNo();
  }

  void printLine(const SDNode *Node) {
    unsigned Number = Numbers.size();
    Numbers[Node] = Number;
    dags() << "  t" << Number << ": ";
    Node->print_types(dags(), &Graph);
    dags() << " = " << Node->getOperationName(&Graph);
    printDetails(Node);
    for (unsigned At = 0; At < Node->getNumOperands(); ++At) {
      dags() << (At ? ", " : " ");
      printOperand(Node->getOperand(At));
    }
    dags() << '\n';
  }

public:
  explicit Printer(const SelectionDAG &Graph) : Graph(Graph) {}

  // Operands come before their users. A chain can be longer than the stack is deep.
  void printFrom(const SDNode *Root) {
    std::vector<const SDNode *> Pending{Root};
    while (!Pending.empty()) {
      const SDNode *Node = Pending.back();
      size_t Before = Pending.size();
      for (const SDUse &Operand : reverse(Node->ops()))
        if (!isLeaf(Operand.getNode()) && !Numbers.count(Operand.getNode()))
          Pending.push_back(Operand.getNode());
      if (Pending.size() > Before)
        continue;
      if (!Numbers.count(Node))
        printLine(Node);
      Pending.pop_back();
    }
  }
};

void printTarget(const SelectionDAG &Graph) {
  auto Contents = [&](bool OfVectors, bool OfFloats) {
    switch (Graph.getTargetLoweringInfo().getBooleanContents(OfVectors, OfFloats)) {
    case TargetLowering::ZeroOrOneBooleanContent:
      return "0/1";
    case TargetLowering::ZeroOrNegativeOneBooleanContent:
      return "0/-1";
    default:
      return "bit0";
    }
  };
  dags() << "; facts: release=" << LLVM_VERSION_MAJOR << " triple=" << Graph.getTarget().getTargetTriple().str()
         << " endian=" << (Graph.getDataLayout().isBigEndian() ? "big" : "little")
         << " bool.int=" << Contents(false, false) << " bool.float=" << Contents(false, true)
         << " bool.vector=" << Contents(true, false) << '\n';
}

const char *floatRules(const SelectionDAG &Graph) {
  const Function &Source = Graph.getMachineFunction().getFunction();
  for (const char *Name : {"denormal-fp-math", "denormal-fp-math-f32"})
    if (Source.hasFnAttribute(Name) &&
        parseDenormalFPAttribute(Source.getFnAttribute(Name).getValueAsString()) != DenormalMode::getIEEE())
      return "flushing";
  for (const char *Name : {"unsafe-fp-math", "no-nans-fp-math", "no-infs-fp-math", "no-signed-zeros-fp-math",
                           "approx-func-fp-math"})
    if (Source.getFnAttribute(Name).getValueAsString() == "true")
      return "relaxed";
  return Graph.getTarget().Options.AllowFPOpFusion == FPOpFusion::Fast ? "relaxed" : "exact";
}

void printVscales(const SelectionDAG &Graph) {
  Attribute Range = Graph.getMachineFunction().getFunction().getFnAttribute(Attribute::VScaleRange);
  if (!Range.isValid())
    return;
  dags() << "; vscale: " << Range.getVScaleRangeMin() << "..";
  if (auto Greatest = Range.getVScaleRangeMax())
    dags() << *Greatest;
  dags() << '\n';
}

// Only the objects of this DAG: a function's whole frame for each block would grow as a square.
void printObjects(const SelectionDAG &Graph) {
  const MachineFrameInfo &Frame = Graph.getMachineFunction().getFrameInfo();
  for (const SDNode &Node : Graph.allnodes()) {
    if (const auto *Slot = dyn_cast<FrameIndexSDNode>(&Node)) {
      int Index = Slot->getIndex();
      dags() << "fi#" << Index << ": ";
      if (Frame.isVariableSizedObjectIndex(Index))
        dags() << "variable sized";
      else
        dags() << "size=" << Frame.getObjectSize(Index);
      dags() << ", align=" << Frame.getObjectAlign(Index).value();
      if (Frame.isFixedObjectIndex(Index))
        dags() << ", fixed, at location [SP" << (Frame.getObjectOffset(Index) < 0 ? "" : "+")
               << Frame.getObjectOffset(Index) << ']';
      dags() << '\n';
    } else if (const auto *Address = dyn_cast<GlobalAddressSDNode>(&Node)) {
      const GlobalValue *Global = Address->getGlobal();
      dags() << (isa<GlobalObject>(Global) ? "; global " : "; alias ");
      Global->printAsOperand(dags(), false);
      if (isa<GlobalVariable>(Global) && Global->getValueType()->isSized())
        dags() << ": size=" << uint64_t(Graph.getDataLayout().getTypeAllocSize(Global->getValueType()));
      else if (isa<GlobalObject>(Global))
        dags() << ": variable sized";
      if (isa<GlobalObject>(Global))
        dags() << ", align=" << Global->getPointerAlignment(Graph.getDataLayout()).value();
      dags() << '\n';
    }
  }
}

void print(const char *Stage, const SelectionDAG &Graph) {
  dags() << Stage << " selection DAG: %bb." << CurrentFunction->MBB->getNumber() << " '";
  printName(Graph.getMachineFunction().getFunction());
  dags() << ":'\n";
  Printer(Graph).printFrom(Graph.getRoot().getNode());
  dags() << "; floats: " << floatRules(Graph) << '\n';
  printVscales(Graph);
  printObjects(Graph);
}

codegen::RegisterCodeGenFlags SharedWithLlc;
cl::opt<std::string> InputFile(cl::Positional, cl::init("-"));
cl::opt<std::string> TripleOption("mtriple");
cl::opt<char> LevelOption("O", cl::Prefix, cl::init('2'));
cl::opt<std::string> LogFile("dag-log", cl::Required);
// These are llc's own, and bear on the code or on how an instruction is printed.
cl::opt<bool> AsmVerbose("asm-verbose", cl::init(true)), ShowEncoding("show-mc-encoding"),
    NoLibraryCalls("disable-simplify-libcalls"), NoVerify("disable-verify");
cl::opt<unsigned> AsmVariant("output-asm-variant");
cl::opt<std::string> SplitDwarfFile("split-dwarf-file");
cl::list<std::string> IncludeFolders("I"), PrinterOptions("M");
// So are these, or they belong to other targets. If one matters, the code differs from llc's, which is an error.
cl::list<std::string> UnknownOptions(cl::Sink);

TargetOptions optionsFor(const Triple &Chosen) {
  TargetOptions Options = codegen::InitTargetOptionsFromCodeGenFlags(Chosen);
  Options.MCOptions.AsmVerbose = AsmVerbose;
  Options.MCOptions.ShowMCEncoding = ShowEncoding;
  Options.MCOptions.SplitDwarfFile = SplitDwarfFile;
  Options.MCOptions.IASSearchPaths = IncludeFolders;
  Options.MCOptions.PreserveAsmComments = true;
#if LLVM_VERSION_MAJOR >= 20
  if (AsmVariant.getNumOccurrences())
    Options.MCOptions.OutputAsmVariant = AsmVariant;
  Options.MCOptions.InstPrinterOptions = PrinterOptions;
#endif
  return Options;
}

std::unique_ptr<TargetMachine> machineFor(StringRef TripleOfModule) {
  StringRef Wanted = !TripleOption.empty() ? StringRef(TripleOption) : TripleOfModule;
  Triple Chosen(Triple::normalize(Wanted.empty() ? LLVM_DEFAULT_TARGET_TRIPLE : Wanted));
  std::string Problem;
  const Target *Found = TargetRegistry::lookupTarget(codegen::getMArch(), Chosen, Problem);
  if (!Found) {
    errs() << "only x86, AArch64 and RISC-V can be captured, not " << Chosen.str() << '\n';
    exit(1);
  }
#if LLVM_VERSION_MAJOR >= 18
  auto Level = CodeGenOptLevel(LevelOption - '0');
#else
  auto Level = CodeGenOpt::Level(LevelOption - '0');
#endif
#if LLVM_VERSION_MAJOR >= 21
  const Triple &Name = Chosen;
#else
  const std::string &Name = Chosen.str();
#endif
  return std::unique_ptr<TargetMachine>(Found->createTargetMachine(
      Name, codegen::getCPUStr(), codegen::getFeaturesStr(), optionsFor(Chosen),
      codegen::getExplicitRelocModel(), codegen::getExplicitCodeModel(), Level));
}

} // namespace

int main(int Count, char **Arguments) {
  InitLLVM Library(Count, Arguments);
#define INITIALIZE(NAME)                                                                                               \
  LLVMInitialize##NAME##TargetInfo();                                                                                  \
  LLVMInitialize##NAME##Target();                                                                                      \
  LLVMInitialize##NAME##TargetMC();                                                                                    \
  LLVMInitialize##NAME##AsmPrinter();                                                                                  \
  LLVMInitialize##NAME##AsmParser();
  INITIALIZE_TARGETS
  initializeCore(*PassRegistry::getPassRegistry());
  initializeCodeGen(*PassRegistry::getPassRegistry());
  initializeScalarOpts(*PassRegistry::getPassRegistry());
  initializeTransformUtils(*PassRegistry::getPassRegistry());
  cl::ParseCommandLineOptions(Count, Arguments);
  std::error_code Failure;
  raw_fd_ostream Opened(LogFile, Failure);
  if (Failure) {
    errs() << LogFile << ": " << Failure.message() << '\n';
    return 1;
  }
  Log = &Opened;

  // The target's layout must be known while the module is parsed: it gives accesses their default alignment.
  std::unique_ptr<TargetMachine> Machine;
  auto LayoutFor = [&](StringRef TripleOfModule, auto...) {
    Machine = machineFor(TripleOfModule);
    return Machine->createDataLayout().getStringRepresentation();
  };
  LLVMContext Context;
  SMDiagnostic Problem;
#if LLVM_VERSION_MAJOR >= 16
  std::unique_ptr<Module> Parsed = parseIRFile(InputFile, Problem, Context, ParserCallbacks(LayoutFor));
#else
  std::unique_ptr<Module> Parsed = parseIRFile(InputFile, Problem, Context, LayoutFor);
#endif
  if (!Parsed) {
    Problem.print(nullptr, errs());
    return 1;
  }
  // Without -mtriple, llc leaves the module's triple as it is, even empty, and takes the C library's functions from it.
  Triple OfModule = TripleOption.empty() ? Triple(Parsed->getTargetTriple()) : Triple(Triple::normalize(TripleOption));
#if LLVM_VERSION_MAJOR >= 21
  Parsed->setTargetTriple(OfModule);
#else
  Parsed->setTargetTriple(OfModule.str());
#endif
  codegen::setFunctionAttributes(codegen::getCPUStr(), codegen::getFeaturesStr(), *Parsed);

#if LLVM_VERSION_MAJOR >= 22
  TargetLibraryInfoImpl Functions(OfModule, Machine->Options.VecLib);
#else
  TargetLibraryInfoImpl Functions(OfModule);
#endif
  if (NoLibraryCalls)
    Functions.disableAllFunctions();
  // An object file is not written in order, and standard output is a pipe.
  buffer_ostream Code(outs());
  legacy::PassManager Passes;
  Passes.add(new TargetLibraryInfoWrapperPass(Functions));
#if LLVM_VERSION_MAJOR >= 22
  const TargetOptions &Options = Machine->Options;
  Passes.add(new RuntimeLibraryInfoWrapper(Machine->getTargetTriple(), Options.ExceptionModel, Options.FloatABIType,
                                           Options.EABIVersion, Options.MCOptions.ABIName, Options.VecLib));
#endif
  if (Machine->addPassesToEmitFile(Passes, Code, nullptr, codegen::getFileType(), NoVerify))
    return 1;
  Passes.run(*Parsed);
  for (const Function &Source : *Parsed) {
    if (Source.isDeclarationForLinker())
      continue;
    dags() << "; defines: ";
    printName(Source);
    dags() << '\n';
  }
}

// A member function takes its object as its first argument.
extern "C" {

void realSet(FunctionLoweringInfo *, const Function &, MachineFunction &, SelectionDAG *) asm("__real_" WRAP_SET);
void wrapSet(FunctionLoweringInfo *, const Function &, MachineFunction &, SelectionDAG *) asm("__wrap_" WRAP_SET);
void wrapSet(FunctionLoweringInfo *Info, const Function &Source, MachineFunction &Machine, SelectionDAG *Graph) {
  realSet(Info, Source, Machine, Graph);
  CurrentFunction = Info;
  HasFastISel = false;
  Slots = std::make_unique<ModuleSlotTracker>(Source.getParent());
  Slots->incorporateFunction(Source);
  Addresses.clear();
  dags() << "=== ";
  printName(Source);
  dags() << '\n';
  printTarget(*Graph);
}

void realAccess(void *, raw_ostream &, ModuleSlotTracker &, void *, void *, void *, void *) asm("__real_" WRAP_ACCESS);
void wrapAccess(void *, raw_ostream &, ModuleSlotTracker &, void *, void *, void *, void *) asm("__wrap_" WRAP_ACCESS);
void wrapAccess(void *Access, raw_ostream &Out, ModuleSlotTracker &Own, void *Scopes, void *Context, void *Frame,
                void *Instructions) {
  realAccess(Access, Out, &Out == Log ? *Slots : Own, Scopes, Context, Frame, Instructions);
}

void realFast(FastISel *) asm("__real_" WRAP_FAST);
void wrapFast(FastISel *) asm("__wrap_" WRAP_FAST);
void wrapFast(FastISel *Selector) {
  if (!std::exchange(HasFastISel, true))
    dags() << "Enabling fast-isel\n";
  realFast(Selector);
}

void realCombine(SelectionDAG *, CombineLevel, void *, int) asm("__real_" WRAP_COMBINE);
void wrapCombine(SelectionDAG *, CombineLevel, void *, int) asm("__wrap_" WRAP_COMBINE);
void wrapCombine(SelectionDAG *Graph, CombineLevel Level, void *AliasAnalysis, int Optimization) {
  static const char *const Stages[] = {"Optimized lowered", "Optimized type-legalized", "Optimized vector-legalized",
                                       "Optimized legalized"};
  if (Level == BeforeLegalizeTypes) {
    HasLegalizedVectors = false;
    print("Initial", *Graph);
  }
  realCombine(Graph, Level, AliasAnalysis, Optimization);
  print(Stages[Level], *Graph);
}

bool realTypes(SelectionDAG *) asm("__real_" WRAP_TYPES);
bool wrapTypes(SelectionDAG *) asm("__wrap_" WRAP_TYPES);
bool wrapTypes(SelectionDAG *Graph) {
  bool Changed = realTypes(Graph);
  print(HasLegalizedVectors ? "Vector/type-legalized" : "Type-legalized", *Graph);
  return Changed;
}

bool realVectors(SelectionDAG *) asm("__real_" WRAP_VECTORS);
bool wrapVectors(SelectionDAG *) asm("__wrap_" WRAP_VECTORS);
bool wrapVectors(SelectionDAG *Graph) {
  HasLegalizedVectors = realVectors(Graph);
  if (HasLegalizedVectors)
    print("Vector-legalized", *Graph);
  return HasLegalizedVectors;
}

void realLegalize(SelectionDAG *) asm("__real_" WRAP_LEGALIZE);
void wrapLegalize(SelectionDAG *) asm("__wrap_" WRAP_LEGALIZE);
void wrapLegalize(SelectionDAG *Graph) {
  realLegalize(Graph);
  print("Legalized", *Graph);
}
}
