// Compiles a module as llc does, and prints each SelectionDAG in the form that src/read/dag reads.
//
// A release build of LLVM cannot print DAGs. It is linked statically, and the linker's --wrap puts the functions at the
// end of this file around the selector's stages. Each WRAP_ macro is the mangled name of one.
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/CodeGen/CommandFlags.h"
#include "llvm/CodeGen/FunctionLoweringInfo.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/SelectionDAG.h"
#include "llvm/CodeGen/TargetLowering.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/InitializePasses.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace {

const FunctionLoweringInfo *CurrentFunction;
bool HasLegalizedVectors;

class Printer {
  const SelectionDAG &Graph;
  DenseMap<const SDNode *, unsigned> Numbers;

  static bool isLeaf(const SDNode *Node) { return !Node->getNumOperands() && Node->getOpcode() != ISD::EntryToken; }

  void printDetails(const SDNode *Node) {
    if (const auto *Float = dyn_cast<ConstantFPSDNode>(Node))
      outs() << "<APFloat(" << toString(Float->getValueAPF().bitcastToAPInt(), 10, false) << ")>";
    else if (const auto *Mask = dyn_cast<RegisterMaskSDNode>(Node))
      printMask(Mask->getRegMask());
    else
      Node->print_details(outs(), &Graph);
  }

  // By the target's name for it, which also tells the calling convention; or else by its words.
  void printMask(const uint32_t *Mask) {
    const TargetRegisterInfo &Registers = *Graph.getSubtarget().getRegisterInfo();
    ArrayRef<const uint32_t *> Named = Registers.getRegMasks();
    size_t At = find(Named, Mask) - Named.begin();
    outs() << '<';
    if (At < Named.size())
      outs() << Registers.getRegMaskNames()[At];
    else
      for (unsigned Word = 0; Word < (Registers.getNumRegs() + 31) / 32; ++Word)
        outs() << utohexstr(Mask[Word]) << '.';
    outs() << '>';
  }

  void printOperand(SDValue Operand) {
    const SDNode *Node = Operand.getNode();
    if (isLeaf(Node)) {
      outs() << Node->getOperationName(&Graph) << ':';
      Node->print_types(outs(), &Graph);
      return printDetails(Node);
    }
    outs() << 't' << Numbers[Node];
    if (Operand.getResNo())
      outs() << ':' << Operand.getResNo();
  }

  void printLine(const SDNode *Node) {
    unsigned Number = Numbers.size();
    Numbers[Node] = Number;
    outs() << "  t" << Number << ": ";
    Node->print_types(outs(), &Graph);
    outs() << " = " << Node->getOperationName(&Graph);
    printDetails(Node);
    for (unsigned At = 0; At < Node->getNumOperands(); ++At) {
      outs() << (At ? ", " : " ");
      printOperand(Node->getOperand(At));
    }
    outs() << '\n';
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
  outs() << "; facts: release=" << LLVM_VERSION_MAJOR << " triple=" << Graph.getTarget().getTargetTriple().str()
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
  outs() << "; vscale: " << Range.getVScaleRangeMin() << "..";
  if (auto Greatest = Range.getVScaleRangeMax())
    outs() << *Greatest;
  outs() << '\n';
}

// Only the objects of this DAG: a function's whole frame for each block would grow as a square.
void printObjects(const SelectionDAG &Graph) {
  const MachineFrameInfo &Frame = Graph.getMachineFunction().getFrameInfo();
  for (const SDNode &Node : Graph.allnodes()) {
    if (const auto *Slot = dyn_cast<FrameIndexSDNode>(&Node)) {
      int Index = Slot->getIndex();
      outs() << "fi#" << Index << ": ";
      if (Frame.isVariableSizedObjectIndex(Index))
        outs() << "variable sized";
      else
        outs() << "size=" << Frame.getObjectSize(Index);
      outs() << ", align=" << Frame.getObjectAlign(Index).value();
      if (Frame.isFixedObjectIndex(Index))
        outs() << ", fixed, at location [SP" << (Frame.getObjectOffset(Index) < 0 ? "" : "+")
               << Frame.getObjectOffset(Index) << ']';
      outs() << '\n';
    } else if (const auto *Address = dyn_cast<GlobalAddressSDNode>(&Node)) {
      const GlobalValue *Global = Address->getGlobal();
      outs() << (isa<GlobalObject>(Global) ? "; global " : "; alias ");
      Global->printAsOperand(outs(), false);
      if (isa<GlobalVariable>(Global) && Global->getValueType()->isSized())
        outs() << ": size=" << uint64_t(Graph.getDataLayout().getTypeAllocSize(Global->getValueType()));
      else if (isa<GlobalObject>(Global))
        outs() << ": variable sized";
      if (isa<GlobalObject>(Global))
        outs() << ", align=" << Global->getPointerAlignment(Graph.getDataLayout()).value();
      outs() << '\n';
    }
  }
}

void print(const char *Stage, const SelectionDAG &Graph) {
  outs() << Stage << " selection DAG: %bb." << CurrentFunction->MBB->getNumber() << " '";
  printEscapedString(Graph.getMachineFunction().getName(), outs());
  outs() << ":'\n";
  Printer(Graph).printFrom(Graph.getRoot().getNode());
  outs() << "; floats: " << floatRules(Graph) << '\n';
  printVscales(Graph);
  printObjects(Graph);
}

codegen::RegisterCodeGenFlags SharedWithLlc;
cl::opt<std::string> InputFile(cl::Positional, cl::init("-"));
cl::opt<std::string> TripleOption("mtriple");
cl::opt<char> LevelOption("O", cl::Prefix, cl::init('2'));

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
      Name, codegen::getCPUStr(), codegen::getFeaturesStr(), codegen::InitTargetOptionsFromCodeGenFlags(Chosen),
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
  cl::ParseCommandLineOptions(Count, Arguments);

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
#if LLVM_VERSION_MAJOR >= 21
  Parsed->setTargetTriple(Machine->getTargetTriple());
#else
  Parsed->setTargetTriple(Machine->getTargetTriple().str());
#endif
  codegen::setFunctionAttributes(codegen::getCPUStr(), codegen::getFeaturesStr(), *Parsed);

  raw_null_ostream Nowhere;
  legacy::PassManager Passes;
  Passes.add(new TargetLibraryInfoWrapperPass(Machine->getTargetTriple()));
#if LLVM_VERSION_MAJOR >= 18
  auto Output = CodeGenFileType::Null;
#else
  auto Output = CGFT_Null;
#endif
  if (Machine->addPassesToEmitFile(Passes, Nowhere, nullptr, Output))
    return 1;
  Passes.run(*Parsed);
}

// A member function takes its object as its first argument.
extern "C" {

void realSet(FunctionLoweringInfo *, const Function &, MachineFunction &, SelectionDAG *) asm("__real_" WRAP_SET);
void wrapSet(FunctionLoweringInfo *, const Function &, MachineFunction &, SelectionDAG *) asm("__wrap_" WRAP_SET);
void wrapSet(FunctionLoweringInfo *Info, const Function &Source, MachineFunction &Machine, SelectionDAG *Graph) {
  realSet(Info, Source, Machine, Graph);
  CurrentFunction = Info;
  printTarget(*Graph);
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
