// A pass plugin for LLVM 14 to 22 that logs each function as passes change it, with only what that function refers to.
// `-print-changed -print-module-scope` tells the same, but prints the whole module twice for every pass that runs.
// It comes last in one translation unit with the other files of this folder.

#include "llvm/Analysis/LazyCallGraph.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Passes/PassBuilder.h"
#if __has_include("llvm/Plugins/PassPlugin.h")
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif
#include <optional>

namespace {

// It is run over a function after every pass, where `hash_combine` would take longer than most passes do.
struct QuickHash {
  uint64_t State = 0;

  template <class... Parts> void add(Parts... Each) {
    ((State = ((State << 26 | State >> 38) + uint64_t(Each)) * 0xf1357aea2e62a9c5), ...);
  }

  bool operator!=(QuickHash Other) const { return State != Other.State; }
};

// Some passes change a function and say that they have not. These show when it is worth printing even so. They only
// decide which pass is blamed: what they miss shows in the next print, and `Log::finish` prints every function.
struct Hashes {
  QuickHash Body, Surroundings;

  explicit Hashes(const Function &F) {
    Body.add(F.getAttributes().getRawPointer(), F.getCallingConv(), F.hasGC() ? size_t(hash_value(F.getGC())) : 0);
    // Its personality, prefix and prologue.
    for (const Value *Operand : F.operand_values())
      Body.add(Operand);
    for (const BasicBlock &B : F)
      for (const Instruction &I : B)
        Body.add(of(I).State);
  }

private:
  QuickHash of(const Instruction &I) {
    QuickHash Hash;
    Hash.add(&I, I.getValueID() | I.getRawSubclassOptionalData() << 8 | Packed::of(I) << 16);
    for (const Value *Operand : I.operand_values()) {
      Hash.add(Operand);
      if (isa<GlobalValue, ConstantExpr>(Operand))
        surround(isa<GlobalValue>(Operand) ? Operand : Operand->stripInBoundsOffsets());
    }
    if (auto *Address = dyn_cast<GetElementPtrInst>(&I))
      Hash.add(Address->getSourceElementType());
    else if (auto *Call = dyn_cast<CallBase>(&I))
      Hash.add(Call->getAttributes().getRawPointer(), Call->getFunctionType());
    else if (auto *Phi = dyn_cast<PHINode>(&I))
      for (const BasicBlock *From : Phi->blocks())
        Hash.add(From);
    else if (auto *Local = dyn_cast<AllocaInst>(&I))
      Hash.add(Local->getAllocatedType());
    else if (auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I))
      Hash.add(Shuffle->getShuffleMaskForBitcode());
    else if (auto *Switch = dyn_cast<SwitchInst>(&I))
      for (auto &Case : Switch->cases())
        Hash.add(Case.getCaseValue());
    if (I.hasMetadataOtherThanDebugLoc()) {
      SmallVector<std::pair<unsigned, MDNode *>, 4> Attached;
      I.getAllMetadataOtherThanDebugLoc(Attached);
      for (auto [Kind, Node] : Attached)
        Hash.add(Kind, Node);
    }
    return Hash;
  }

  void surround(const Value *V) {
    if (auto *F = dyn_cast<Function>(V))
      Surroundings.add(F->getAttributes().getRawPointer(), F->getCallingConv());
    if (auto *G = dyn_cast<GlobalVariable>(V))
      Surroundings.add(G->getAlign().valueOrOne().value(), G->isConstant(), G->hasInitializer() ? G->getInitializer() : nullptr);
  }
};

// A function as it was last printed.
struct Seen {
  Hashes Quick;
  std::unique_ptr<LocalNames> Names;
  std::string Text;
};

// What a pass was started on.
struct Unit {
  std::string Kind;
  Module *Whole = nullptr;
  SmallVector<WeakVH, 1> Functions;
  size_t SymbolCount = 0;
};

template <class T> const T *unitAs(const Any &IR) {
#if LLVM_VERSION_MAJOR < 16
  return any_isa<const T *>(IR) ? any_cast<const T *>(IR) : nullptr;
#else
  auto *Held = any_cast<const T *>(&IR);
  return Held ? *Held : nullptr;
#endif
}

// One run of a pipeline on one module.
class Log {
  BySymbol<Seen> Known;
  std::optional<Spellings> Shared;
  // The function that the latest pass ran on, with its hashes since then. It is null once anything else has begun.
  const Function *Fresh = nullptr;
  std::optional<Hashes> OfFresh;
  std::vector<Unit> Running;
  Stream Out;
  Symbols Outside{Out};
  // The module of the first pass. A pass may run others on a copy, which is its own business.
  Module *Subject = nullptr;
  // The dumps of one run of a pass share a number, so that the reader can tell which results rely on each other.
  size_t Runs = 0;

  std::string numbered(StringRef Kind) const { return Kind.str() + " #" + std::to_string(Runs); }

  void print(const Function &F, const Hashes &Now, StringRef When, StringRef Pass, StringRef Kind) {
    auto Entry = Known.find(&F);
    Seen &Last = (Entry != Known.end() ? Entry : Known.insert({&F, Seen{Now, std::make_unique<LocalNames>(F), ""}}).first)->second;
    std::string Text = Excerpt::of(F, *Last.Names, *Shared);
    if (Last.Text != Text) {
      auto *Place = F.getSubprogram();
      std::string Comment = Place ? ("; defined at " + Place->getFilename() + ":" + Twine(Place->getLine()) + "\n").str() : "";
      Out.dump(When, Pass, numbered(Kind), Comment, Text);
      Outside.HaveBodiesChanged = true;
      Last.Text = std::move(Text);
    }
    Last.Quick = Now;
  }

  template <class Visit> static void forEach(const Unit &U, bool All, Visit Each) {
    if (All)
      for (Function &F : *U.Whole)
        Each(F);
    else
      for (Value *F : U.Functions)
        if (F)
          Each(*cast<Function>(F));
  }

  void printAll(StringRef When, StringRef Pass) {
    ++Runs;
    for (const Function &F : *Subject)
      if (!F.isDeclaration())
        print(F, Hashes(F), When, Pass, "[module]");
    Outside.print(*Subject, When, Pass, numbered("[module]"));
  }

  // Starts with all that the compiler started from, since a pass may change more than it was given.
  bool follows(const Module *M) {
    if (M && !Subject) {
      Subject = const_cast<Module *>(M);
      Shared.emplace(*M);
      printAll("Before", "the first pass");
    }
    return M && M == Subject;
  }

  // Trusts no hash and no pass's word, so the last dump of everything is what the pipeline leaves.
  void finish() {
    if (Subject)
      printAll("After", EarlierPass);
  }

public:
  // LLVM has no callback for the end of a pipeline. Its hosts drop the callbacks then, while the module lives on.
  ~Log() { finish(); }

  static bool onlyRunsOthers(StringRef Pass) {
    return Pass.contains("PassManager") || Pass.contains("PassAdaptor") || Pass.contains("RepeatedPass") ||
           Pass.contains("InlinerWrapperPass") || Pass.contains("AnalysisPass");
  }

  // At either end of a pass that only runs others, which is where dead functions are deleted.
  void between(const Any &IR) {
    if (!unitAs<Loop>(IR))
      Fresh = nullptr;
    if (follows(unitAs<Module>(IR))) {
      ++Runs;
      Outside.show(*Subject, EarlierPass, numbered("[module]"), false);
    }
  }

  void before(StringRef Pass, const Any &IR) {
    Unit U{"[module]", const_cast<Module *>(unitAs<Module>(IR)), {}};
    auto add = [&](const Function &F, std::string Kind) {
      U.Functions.push_back(const_cast<Function *>(&F));
      U.Whole = const_cast<Module *>(F.getParent());
      U.Kind = Kind;
      U.SymbolCount = U.Whole->getValueSymbolTable().size();
    };
    if (auto *F = unitAs<Function>(IR))
      add(*F, "a function");
    if (auto *L = unitAs<Loop>(IR))
      add(*L->getHeader()->getParent(), "a function");
    if (auto *Cycle = unitAs<LazyCallGraph::SCC>(IR))
      for (auto &Node : *Cycle)
        add(Node.getFunction(), "(functions)");
    if (!follows(U.Whole))
      U = Unit();
    ++Runs;
    forEach(U, U.Whole && U.Functions.empty(), [&](Function &F) {
      if (F.isDeclaration())
        return;
      Hashes Now = &F == Fresh ? *OfFresh : Hashes(F);
      auto Entry = Known.find(&F);
      if (Entry != Known.end() && Entry->second.Quick.Body != Now.Body)
        print(F, Now, "After", EarlierPass, "[module]");
      else if (Entry == Known.end() || Entry->second.Quick.Surroundings != Now.Surroundings)
        print(F, Now, "Before", Pass, U.Kind);
    });
    if (U.Whole && U.Functions.empty())
      Outside.show(*U.Whole, EarlierPass, numbered(U.Kind), true);
    Running.push_back(std::move(U));
    Fresh = nullptr;
  }

  void after(StringRef Pass, const PreservedAnalyses &Kept) {
    Unit U = std::move(Running.back());
    Running.pop_back();
    Fresh = nullptr;
    ++Runs;
    // A pass that replaces a function also rewrites its callers.
    bool Replaced = any_of(U.Functions, [](Value *F) { return !F || cast<Function>(F)->isDeclaration(); });
    forEach(U, U.Whole && (U.Functions.empty() || Replaced), [&](Function &F) {
      if (F.isDeclaration())
        return;
      Hashes Now(F);
      auto Entry = Known.find(&F);
      if (Entry == Known.end() || Entry->second.Quick.Body != Now.Body || (!Kept.areAllPreserved() && !Replaced)) {
        print(F, Now, "After", Pass, U.Kind);
        if (!U.Functions.empty())
          Outside.blame(F, Pass);
      }
      if (U.Kind == "a function")
        std::tie(Fresh, OfFresh) = std::pair(&F, Now);
    });
    if (U.Whole && U.Functions.empty())
      Outside.show(*U.Whole, Pass, numbered(U.Kind), false);
    else if (U.Whole && U.SymbolCount != U.Whole->getValueSymbolTable().size())
      Outside.blameForCount(*U.Whole, Pass);
    // What a function newly asks of its arguments is checked in its callers.
    if (U.Kind == "(functions)" && !Kept.areAllPreserved())
      forEach(U, false, [&](Function &F) {
        for (User *Site : F.users()) {
          auto *Call = dyn_cast<CallBase>(Site);
          auto Entry = Call && F.hasLocalLinkage() ? Known.find(Call->getFunction()) : Known.end();
          if (Entry == Known.end())
            continue;
          Hashes Now(*Call->getFunction());
          if (Entry->second.Quick.Surroundings != Now.Surroundings)
            print(*Call->getFunction(), Now, "After", Pass, U.Kind);
        }
      });
  }
};

void watch(PassBuilder &Builder) {
  auto Steps = std::make_shared<Log>();
  PassInstrumentationCallbacks &Calls = *Builder.getPassInstrumentationCallbacks();
  auto after = [=](StringRef Pass, const PreservedAnalyses &Kept) {
    if (!Log::onlyRunsOthers(Pass))
      Steps->after(Pass, Kept);
  };
  Calls.registerBeforeNonSkippedPassCallback([=](StringRef Pass, Any IR) {
    if (Log::onlyRunsOthers(Pass))
      Steps->between(IR);
    else
      Steps->before(Pass, IR);
  });
  Calls.registerAfterPassCallback([=](StringRef Pass, Any IR, const PreservedAnalyses &Kept) {
    if (Log::onlyRunsOthers(Pass))
      Steps->between(IR);
    after(Pass, Kept);
  });
  Calls.registerAfterPassInvalidatedCallback(after);
}

} // namespace

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() { return {LLVM_PLUGIN_API_VERSION, "refines", "1", watch}; }
