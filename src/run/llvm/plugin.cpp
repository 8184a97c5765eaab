// A pass plugin for LLVM 14 to 22 that logs each function as passes change it, with only what that function refers to.
// `-print-changed -print-module-scope` tells the same, but prints the whole module twice for every pass that runs.

#include "llvm/ADT/Hashing.h"
#include "llvm/Analysis/LazyCallGraph.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ValueMap.h"
#include "llvm/IR/ValueSymbolTable.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Utils/ValueMapper.h"
#if __has_include("llvm/Plugins/PassPlugin.h")
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

using namespace llvm;

namespace {

bool holdsBlockAddress(const Constant *C) {
  if (isa<GlobalValue>(C) || isa<BlockAddress>(C))
    return isa<BlockAddress>(C);
  return any_of(C->operands(), [](const Use &Part) { return holdsBlockAddress(cast<Constant>(Part.get())); });
}

bool isOnlyCalled(const Function &F) {
  return F.hasLocalLinkage() && all_of(F.uses(), [&](const Use &U) {
           auto *Call = dyn_cast<CallBase>(U.getUser());
           return isa<BlockAddress>(U.getUser()) ||
                  (Call && Call->isCallee(&U) && Call->getCallingConv() == F.getCallingConv());
         });
}

// Another use of the compiler's own globals would change what its passes do, so the copy gets globals of its own.
class Excerpt final : ValueMaterializer {
  Module Part;
  ValueToValueMapTy Copies;
  SmallVector<std::pair<const GlobalVariable *, GlobalVariable *>, 8> Unfilled;

  static std::string stableName(const GlobalValue &G) {
    static DenseMap<const GlobalValue *, unsigned> Numbers;
    return G.hasName() ? G.getName().str() : "unnamed." + std::to_string(Numbers.try_emplace(&G, Numbers.size()).first->second);
  }

  Function *declare(const Function &F) {
    auto Linkage = F.isDeclaration() ? F.getLinkage() : GlobalValue::ExternalLinkage;
    auto *Copy = Function::Create(F.getFunctionType(), Linkage, F.getAddressSpace(), stableName(F), &Part);
    Copy->setCallingConv(F.getCallingConv());
    Copy->setAttributes(F.getAttributes());
    Copy->setAlignment(F.getAlign());
    Copy->setUnnamedAddr(F.getUnnamedAddr());
    if (!F.isDeclaration())
      Copy->addFnAttr("refines-defined");
    if (!F.isDeclaration() && !F.hasExactDefinition())
      Copy->addFnAttr("refines-replaceable");
    if (!F.isDeclaration() && isOnlyCalled(F))
      Copy->addFnAttr("refines-only-called");
    if (!F.isDeclaration() && F.isInterposable())
      Copy->addFnAttr("refines-interposable");
    return Copy;
  }

  Value *materialize(Value *V) override {
    if (auto *F = dyn_cast<Function>(V))
      return declare(*F);
    if (auto *G = dyn_cast<GlobalVariable>(V)) {
      bool IsFilled = G->hasInitializer() && !holdsBlockAddress(G->getInitializer());
      auto Linkage = IsFilled || G->isDeclaration() ? G->getLinkage() : GlobalValue::ExternalLinkage;
      auto *Copy = new GlobalVariable(Part, G->getValueType(), G->isConstant(), Linkage, nullptr, stableName(*G), nullptr,
                                      G->getThreadLocalMode(), G->getAddressSpace(), G->isExternallyInitialized());
      Copy->setAlignment(G->getAlign());
      Copy->setUnnamedAddr(G->getUnnamedAddr());
      Copy->setSection(G->getSection());
      if (auto *Range = G->getMetadata(LLVMContext::MD_absolute_symbol))
        Copy->setMetadata(LLVMContext::MD_absolute_symbol, Range);
      if (IsFilled && G->isInterposable())
        Copy->addAttribute("refines-interposable");
      if (IsFilled)
        Unfilled.push_back({G, Copy});
      return Copy;
    }
    // The reader refuses an alias whatever it stands for.
    if (auto *G = dyn_cast<GlobalValue>(V))
      return GlobalAlias::create(G->getValueType(), G->getAddressSpace(), GlobalValue::ExternalLinkage, stableName(*G),
                                 UndefValue::get(G->getType()), &Part);
    return nullptr;
  }

  Constant *mapped(const Constant *C) { return cast<Constant>(MapValue(C, Copies, RF_NoModuleLevelChanges, nullptr, this)); }

public:
  explicit Excerpt(const Function &F) : Part("refines-excerpt", F.getContext()) {
    Part.setDataLayout(F.getParent()->getDataLayout());
    Part.setTargetTriple(F.getParent()->getTargetTriple());
    Function *Copy = declare(F);
    Copies[&F] = Copy;
    Copy->setLinkage(F.getLinkage());
    if (F.hasGC())
      Copy->setGC(F.getGC());
    if (F.size() == 1 && isa<UnreachableInst>(F.front().front()) && F.hasZeroLiveUses())
      Copy->addFnAttr("refines-unused");
    for (const Argument &A : F.args())
      (Copies[&A] = Copy->getArg(A.getArgNo()))->setName(A.getName());
    for (const BasicBlock &B : F) {
      auto *Block = BasicBlock::Create(F.getContext(), B.getName(), Copy);
      Copies[&B] = Block;
      IRBuilder<> Builder(Block);
      for (const Instruction &I : B)
        if (!isa<DbgInfoIntrinsic>(I))
          Copies[&I] = Builder.Insert(I.clone(), I.getName());
    }
    stripDebugInfo(*Copy);
    for (Instruction &I : instructions(*Copy)) {
      RemapInstruction(&I, Copies, RF_NoModuleLevelChanges, nullptr, this);
      // The metadata is shared, and prints the names of the originals. The copy only has to declare them.
      if (auto *Callees = I.getMetadata(LLVMContext::MD_callees))
        for (const MDOperand &Callee : Callees->operands())
          if (auto *Named = mdconst::dyn_extract_or_null<Constant>(Callee))
            mapped(Named);
    }
    if (F.hasPersonalityFn())
      Copy->setPersonalityFn(mapped(F.getPersonalityFn()));
    if (F.hasPrologueData())
      Copy->setPrologueData(mapped(F.getPrologueData()));
    if (F.hasPrefixData())
      Copy->setPrefixData(mapped(F.getPrefixData()));
    while (!Unfilled.empty()) {
      auto [Own, Other] = Unfilled.pop_back_val();
      Other->setInitializer(mapped(Own->getInitializer()));
    }
  }

  std::string text() const {
    std::string Text;
    raw_string_ostream(Text) << Part;
    return Text;
  }
};

// Alignment, volatility, ordering, predicate, calling convention and the like share one protected field.
struct Packed : Value {
  static unsigned of(const Value &V) { return (V.*&Packed::getSubclassDataFromValue)(); }
};

// What an instruction holds besides its operands and its packed fields.
size_t hashDetails(const Instruction &I) {
  if (auto *Call = dyn_cast<CallBase>(&I))
    return hash_combine(Call->getAttributes().getRawPointer(), Call->getFunctionType());
  if (auto *Phi = dyn_cast<PHINode>(&I))
    return hash_combine_range(Phi->block_begin(), Phi->block_end());
  if (auto *Address = dyn_cast<GetElementPtrInst>(&I))
    return hash_value(Address->getSourceElementType());
  if (auto *Local = dyn_cast<AllocaInst>(&I))
    return hash_value(Local->getAllocatedType());
  if (auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I))
    return hash_value(Shuffle->getShuffleMaskForBitcode());
  return 0;
}

// Some passes change a function and say that they have not. These show when it is worth printing even so. They only
// decide which pass is blamed: what they miss shows in the next print, and `Log::finish` prints every function.
struct Hashes {
  size_t Body = 0, Surroundings = 0;

  explicit Hashes(const Function &F) : Body(hash_combine(F.getAttributes().getRawPointer(), F.getCallingConv())) {
    // Its personality, prefix and prologue.
    for (const Value *Operand : F.operand_values())
      Body = hash_combine(Body, Operand);
    if (F.hasGC())
      Body = hash_combine(Body, F.getGC());
    for (const Instruction &I : instructions(F)) {
      Body = hash_combine(Body, &I, I.getValueID(), I.getRawSubclassOptionalData(), Packed::of(I), hashDetails(I));
      SmallVector<std::pair<unsigned, MDNode *>, 4> Attached;
      I.getAllMetadataOtherThanDebugLoc(Attached);
      for (auto [Kind, Node] : Attached)
        Body = hash_combine(Body, Kind, Node);
      for (const Value *Operand : I.operand_values()) {
        Body = hash_combine(Body, Operand);
        if (isa<Constant>(Operand))
          surround(Operand->stripInBoundsOffsets());
      }
    }
  }

  void surround(const Value *V) {
    if (auto *F = dyn_cast<Function>(V))
      Surroundings = hash_combine(Surroundings, F->getAttributes().getRawPointer(), F->getCallingConv());
    if (auto *G = dyn_cast<GlobalVariable>(V))
      Surroundings = hash_combine(Surroundings, G->getAlign().valueOrOne().value(), G->isConstant(),
                                  G->hasInitializer() ? G->getInitializer() : nullptr);
  }
};

struct Seen {
  Hashes Quick;
  size_t Text;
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
  // A function may be replaced by an alias, so the keys must be of a type that can be one.
  struct NotFollowed : ValueMapConfig<const Value *> {
    enum { FollowRAUW = false };
  };
  ValueMap<const Value *, Seen, NotFollowed> Known;
  std::vector<Unit> Running;
  Stream Out;
  Symbols Outside{Out};
  // The module of the first pass. A pass may run others on a copy, which is its own business.
  Module *Subject = nullptr;
  // The dumps of one run of a pass share a number, so that the reader can tell which results rely on each other.
  size_t Runs = 0;

  std::string numbered(StringRef Kind) const { return Kind.str() + " #" + std::to_string(Runs); }

  void print(const Function &F, const Hashes &Now, StringRef When, StringRef Pass, StringRef Kind) {
    std::string Text = Excerpt(F).text();
    size_t Hash = hash_value(Text);
    auto [Entry, IsNew] = Known.insert({&F, Seen{Now, Hash}});
    if (IsNew || Entry->second.Text != Hash) {
      if (auto *Place = F.getSubprogram())
        Text = ("; defined at " + Place->getFilename() + ":" + Twine(Place->getLine()) + "\n").str() + Text;
      Out.dump(When, Pass, numbered(Kind), Text);
      Outside.HaveBodiesChanged = true;
    }
    Entry->second = Seen{Now, Hash};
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
      Hashes Now(F);
      auto Entry = Known.find(&F);
      if (Entry != Known.end() && Entry->second.Quick.Body != Now.Body)
        print(F, Now, "After", EarlierPass, "[module]");
      else if (Entry == Known.end() || Entry->second.Quick.Surroundings != Now.Surroundings)
        print(F, Now, "Before", Pass, U.Kind);
    });
    if (U.Whole && U.Functions.empty())
      Outside.show(*U.Whole, EarlierPass, numbered(U.Kind), true);
    Running.push_back(std::move(U));
  }

  void after(StringRef Pass, const PreservedAnalyses &Kept) {
    Unit U = std::move(Running.back());
    Running.pop_back();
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
