// The part of the plugin that logs a whole module, between the passes on all of it, if something outside its functions
// has changed.

#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace {

// The step of a change that no pass owned up to.
constexpr StringLiteral EarlierPass = "an earlier pass";

// The log of one pipeline. It marks where each dump ends, since the compiler's messages go to the same stream, and
// counts them, so that the reader can tell if it has lost one.
class Stream {
  size_t Dumps = 0;

public:
  Stream() { errs() << "*** IR Pipeline Starts ***\n"; }
  ~Stream() { errs() << "*** IR Pipeline Ends " + std::to_string(Dumps) + " ***\n"; }

  void dump(StringRef When, StringRef Pass, StringRef Kind, StringRef Comments, StringRef Text) {
    ++Dumps;
    std::string Whole = ("*** IR Dump " + When + " " + Pass + " on " + Kind + " ***\n" + Comments).str();
    errs() << Whole.append(Text).append("*** IR Dump Ends ***\n");
  }
};

// Shows when it is worth printing the module; the print at the end of the pipeline has what it misses.
// Constants, types and attributes are unique, so their addresses will do.
size_t hashSymbol(const GlobalValue &G) {
  size_t Hash = hash_combine(G.getName(), G.getValueID(), G.isDeclaration(), G.getLinkage(), G.getVisibility(),
                             G.getUnnamedAddr(), G.getDLLStorageClass(), G.getThreadLocalMode(), G.isDSOLocal(),
                             G.getPartition(), G.getValueType(), G.getType());
  if (auto *Object = dyn_cast<GlobalObject>(&G)) {
    Hash = hash_combine(Hash, Object->getSection());
    if (auto *Group = Object->getComdat())
      Hash = hash_combine(Hash, Group->getName(), Group->getSelectionKind());
    SmallVector<std::pair<unsigned, MDNode *>, 4> Attached;
    Object->getAllMetadata(Attached);
    for (auto [Kind, Node] : Attached)
      Hash = hash_combine(Hash, Kind, Node);
  }
  if (auto *F = dyn_cast<Function>(&G)) {
    Hash = hash_combine(Hash, F->getAlign().valueOrOne().value());
    return F->hasExactDefinition() ? Hash : size_t(hash_combine(Hash, F->getAttributes().getRawPointer(), F->getCallingConv()));
  }
  if (auto *V = dyn_cast<GlobalVariable>(&G))
    Hash = hash_combine(Hash, V->getAlign().valueOrOne().value(), V->isConstant(), V->isExternallyInitialized(),
                        V->getAttributes().getAsString());
  // A constant that holds an address is changed in place when all uses of that are replaced.
  SmallVector<const User *, 8> Pending{&G};
  while (!Pending.empty())
    for (const Value *Part : Pending.pop_back_val()->operand_values()) {
      Hash = hash_combine(Hash, Part);
      if (isa_and_nonnull<Constant>(Part) && !isa<GlobalValue>(Part))
        Pending.push_back(cast<Constant>(Part));
    }
  return Hash;
}

std::string tripleOf(const Module &M) {
#if LLVM_VERSION_MAJOR < 21
  return M.getTargetTriple();
#else
  return M.getTargetTriple().str();
#endif
}

bool isSymbol(const GlobalValue &G) { return !isa<Function>(G) || !cast<Function>(G).isIntrinsic(); }

// Follows what a module has outside its functions' bodies.
class Symbols {
  Stream &Out;
  size_t Whole = 0;
  StringMap<size_t> ByName;
  // The comments that say which pass on functions changed which symbol.
  std::string Blame;

  void note(StringRef Name, StringRef Pass) {
    raw_string_ostream Line(Blame);
    Line << "; " << Pass << " changed @\"";
    printEscapedString(Name, Line);
    Line << "\"\n";
  }

  static size_t hashModule(const Module &M) {
    size_t Hash = hash_combine(tripleOf(M), M.getDataLayoutStr(), M.getModuleInlineAsm());
    for (const GlobalValue &G : M.global_values())
      if (isSymbol(G))
        Hash = hash_combine(Hash, hashSymbol(G));
    for (const NamedMDNode &List : M.named_metadata())
      for (const MDNode *Node : List.operands())
        Hash = hash_combine(Hash, List.getName(), Node);
    return Hash;
  }

  // What passes make of an internal variable or a constructor depends on the bodies that they find.
  static bool dependsOnBodies(const Module &M) {
    return any_of(M.globals(), [](const GlobalVariable &G) {
      return G.hasAppendingLinkage() || (G.hasLocalLinkage() && !G.isConstant());
    });
  }

public:
  bool HaveBodiesChanged = false;

  explicit Symbols(Stream &Out) : Out(Out) {}

  // After a pass that changed `F`.
  void blame(const Function &F, StringRef Pass) {
    SmallPtrSet<const GlobalValue *, 8> Met{&F};
    for (const Instruction &I : instructions(F))
      for (const Value *Operand : I.operand_values())
        if (auto *G = isa<Constant>(Operand) ? dyn_cast<GlobalValue>(Operand->stripInBoundsOffsets()) : nullptr)
          Met.insert(G);
    for (const GlobalValue *G : Met) {
      if (!G->hasName() || !isSymbol(*G))
        continue;
      size_t Now = hashSymbol(*G);
      if (std::exchange(ByName[G->getName()], Now) != Now)
        note(G->getName(), Pass);
    }
  }

  // After a pass that left fewer or more symbols than it found.
  void blameForCount(const Module &M, StringRef Pass) {
    for (const GlobalValue &G : M.global_values())
      if (G.hasName() && isSymbol(G) && !ByName.count(G.getName())) {
        ByName[G.getName()] = hashSymbol(G);
        note(G.getName(), Pass);
      }
    for (auto &Entry : ByName)
      if (!Entry.getKey().empty() && !M.getNamedValue(Entry.getKey()) && std::exchange(Entry.getValue(), 0))
        note(Entry.getKey(), Pass);
  }

  // `IsStarting` if a pass that does its own work on the module is about to run.
  void show(const Module &M, StringRef Pass, StringRef Kind, bool IsStarting) {
    if (hashModule(M) != Whole || (IsStarting && HaveBodiesChanged && dependsOnBodies(M)))
      print(M, "After", Pass, Kind);
  }

  void print(const Module &M, StringRef When, StringRef Pass, StringRef Kind) {
    std::string Text;
    raw_string_ostream(Text) << M;
    Out.dump(When, Pass, Kind, "; refines-symbols\n" + Blame, Text);
    Whole = hashModule(M);
    HaveBodiesChanged = false;
    Blame.clear();
    ByName.clear();
    for (const GlobalValue &G : M.global_values())
      if (isSymbol(G))
        ByName[G.getName()] = hashSymbol(G);
  }
};

} // namespace
