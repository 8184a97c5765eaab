// The part of the plugin that knows how LLVM spells things. LLVM's printer takes microseconds for an instruction, and a
// pass leaves most of them alone. So it prints each kind of line once, with holes for the names:
//
//     %"\010" = getelementptr inbounds i8, ptr %"\011", i64 16
//
// Only types, attributes and integers are kept in a form or its key, since a context never frees or changes those.

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

namespace {

// The identified structures that some text needs the definitions of.
using Structures = SmallSetVector<StructType *, 4>;

void addStructures(Type *T, Structures &Found) {
  auto *Structure = dyn_cast<StructType>(T);
  if (!Structure || Structure->isLiteral() || Found.insert(Structure))
    for (Type *Part : T->subtypes())
      addStructures(Part, Found);
}

void addStructures(AttributeList Attributes, Structures &Found) {
  for (AttributeSet Set : Attributes)
    for (Attribute One : Set)
      if (One.isTypeAttribute() && One.getValueAsType())
        addStructures(One.getValueAsType(), Found);
}

// Alignment, volatility, ordering, predicate, calling convention and the like share one protected field.
struct Packed : Value {
  static unsigned of(const Value &V) { return (V.*&Packed::getSubclassDataFromValue)(); }
};

// A line, or the few lines of one instruction.
struct Form {
  // Hole 0 is for the instruction or the function itself. The next are for its operands and then a phi's blocks, or for
  // its arguments.
  enum : int { Itself = 0, Group = -1, NoHole = -2 };

  struct Piece {
    std::string Text;
    int HoleAfter;
  };

  SmallVector<Piece, 4> Pieces;
  AttributeSet GroupMembers;
  Structures Types;
  // The latest excerpt that has taken in `Types`.
  size_t UsedIn = 0;

  static std::string hole(unsigned Number) { return "\01" + std::to_string(Number); }

  void cut(StringRef Text) {
    size_t Start = 0;
    auto end = [&](size_t At, int Hole, size_t Next) { Pieces.push_back({Text.slice(std::exchange(Start, Next), At).str(), Hole}); };
    for (size_t At = 0; (At = Text.find_first_of("\"#", At)) != StringRef::npos; ++At) {
      size_t Last = Text[At] == '#' ? At + 1 : Text.find('"', At + 1);
      StringRef Quoted = Text.slice(At + 1, Last);
      int Number;
      if (Text[At] == '#')
        end(At, Group, Last + 1);
      else if ((Text[At - 1] == '%' || Text[At - 1] == '@') && Quoted.consume_front("\\01") && !Quoted.getAsInteger(10, Number))
        end(At - 1, Number, Last + 1);
      At = Last;
    }
    end(Text.size(), NoHole, 0);
  }
};

// What an excerpt says of a function with the attributes that start with `refines-`.
enum Mark : unsigned { Defined, Replaceable, OnlyCalled, Interposable, Unused, MarkCount };
constexpr StringLiteral MarkNames[MarkCount] = {"refines-defined", "refines-replaceable", "refines-only-called",
                                                "refines-interposable", "refines-unused"};

class Forms {
  // All that a form depends on.
  struct Key : SmallVector<uintptr_t, 32> {
    template <class... Parts> void add(Parts... Each) { (push_back(uintptr_t(Each)), ...); }
    StringRef bytes() const { return StringRef(reinterpret_cast<const char *>(data()), size_in_bytes()); }
  };

  // Holes need names, which clang tells its context to discard.
  struct KeepingNames {
    LLVMContext &Context;
    bool WasDiscarding = Context.shouldDiscardValueNames();

    explicit KeepingNames(LLVMContext &Context) : Context(Context) { Context.setDiscardValueNames(false); }
    ~KeepingNames() { Context.setDiscardValueNames(WasDiscarding); }
  };

  LentNames &Lent;
  // Copies are printed in here, so that the printer does not go through the compiler's module.
  Module Scratch;
  StringMap<Form> OfInstructions, OfFunctions;
  // For an instruction that no key describes.
  Form Latest;

  template <class Printable> static std::string printed(const Printable &It) {
    std::string Text;
    raw_string_ostream Stream(Text);
    It.print(Stream);
    return Stream.str();
  }

  // False if `I` may hold more than the key can tell.
  static bool describe(const Instruction &I, Key &Out) {
    Out.add(I.getOpcode() | I.getRawSubclassOptionalData() << 8 | Packed::of(I) << 16, I.getType());
    for (const Value *Operand : I.operand_values())
      Out.add(isa<ConstantInt>(Operand) ? static_cast<const void *>(Operand) : Operand->getType());
    if (auto *Address = dyn_cast<GetElementPtrInst>(&I))
      Out.add(Address->getSourceElementType());
    else if (isa<LoadInst, StoreInst>(I))
      return !I.isAtomic();
    else if (isa<CallInst, InvokeInst>(I)) {
      auto &Call = cast<CallBase>(I);
      Out.add(Call.getAttributes().getRawPointer(), Call.getFunctionType());
      return !Call.hasOperandBundles() && !Call.isMustTailCall();
    } else if (auto *Local = dyn_cast<AllocaInst>(&I))
      Out.add(Local->getAllocatedType());
    else if (auto *Switch = dyn_cast<SwitchInst>(&I))
      for (auto &Case : Switch->cases())
        Out.add(Case.getCaseValue());
    else if (auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I))
      Out.append(Shuffle->getShuffleMask().begin(), Shuffle->getShuffleMask().end());
    else if (auto *Extraction = dyn_cast<ExtractValueInst>(&I))
      Out.append(Extraction->idx_begin(), Extraction->idx_end());
    else if (auto *Insertion = dyn_cast<InsertValueInst>(&I))
      Out.append(Insertion->idx_begin(), Insertion->idx_end());
    else
      return isa<BinaryOperator, BranchInst, PHINode, CmpInst, CastInst, SelectInst, ReturnInst, UnreachableInst,
                 UnaryOperator, FreezeInst, ExtractElementInst, InsertElementInst, LandingPadInst, ResumeInst>(I);
    return true;
  }

  static Structures structuresIn(const Instruction &I) {
    Structures Found;
    addStructures(I.getType(), Found);
    for (const Value *Operand : I.operand_values())
      addStructures(Operand->getType(), Found);
    if (auto *Address = dyn_cast<GetElementPtrInst>(&I))
      addStructures(Address->getSourceElementType(), Found);
    if (auto *Local = dyn_cast<AllocaInst>(&I))
      addStructures(Local->getAllocatedType(), Found);
    if (auto *Call = dyn_cast<CallBase>(&I)) {
      addStructures(Call->getFunctionType(), Found);
      addStructures(Call->getAttributes(), Found);
    }
    return Found;
  }

  // Gives the stand-ins, which must outlive their uses.
  static std::vector<unique_value> punchHoles(Instruction &Copy) {
    std::vector<unique_value> Holes;
    auto holeFor = [&](Type *T, unsigned Number) {
      Value *Hole = T->isLabelTy() ? static_cast<Value *>(BasicBlock::Create(T->getContext())) : new Argument(T);
      Hole->setName(Form::hole(Number));
      return Holes.emplace_back(Hole).get();
    };
    if (!Copy.getType()->isVoidTy())
      Copy.setName(Form::hole(Form::Itself));
    for (Use &Operand : Copy.operands())
      if (!isa<ConstantInt>(Operand))
        Operand.set(holeFor(Operand->getType(), 1 + Operand.getOperandNo()));
    if (auto *Phi = dyn_cast<PHINode>(&Copy))
      for (unsigned At = 0, Count = Phi->getNumOperands(); At < Count; ++At)
        Phi->setIncomingBlock(At, cast<BasicBlock>(holeFor(Type::getLabelTy(Copy.getContext()), 1 + Count + At)));
    return Holes;
  }

  Form make(const Instruction &I) {
    KeepingNames Names(I.getContext());
    Form Made;
    Made.Types = structuresIn(I);
    for (StructType *T : Made.Types)
      Lent.lend(*T);
    if (auto *Call = dyn_cast<CallBase>(&I))
      Made.GroupMembers = Call->getAttributes().getFnAttrs();
    // A `musttail` call shows whether its function is variadic.
    auto *Signature = FunctionType::get(Type::getVoidTy(I.getContext()), I.getFunction()->isVarArg());
    auto *Host = Function::Create(Signature, GlobalValue::ExternalLinkage, "host", Scratch);
    Instruction *Copy = IRBuilder<>(BasicBlock::Create(I.getContext(), "", Host)).Insert(I.clone());
    SmallVector<std::pair<unsigned, MDNode *>, 4> Attached;
    Copy->getAllMetadata(Attached);
    for (auto [Kind, Node] : Attached)
      Copy->setMetadata(Kind, nullptr);
    std::vector<unique_value> Holes = punchHoles(*Copy);
    Made.cut(printed(*Copy));
    Host->eraseFromParent();
    return Made;
  }

  Form make(const Function &F, GlobalValue::LinkageTypes Linkage, unsigned Marks, bool WithBody) {
    KeepingNames Names(F.getContext());
    auto *Copy = Function::Create(F.getFunctionType(), Linkage, F.getAddressSpace(), Form::hole(Form::Itself), &Scratch);
    Copy->setCallingConv(F.getCallingConv());
    Copy->setAttributes(F.getAttributes());
    Copy->setAlignment(F.getAlign());
    Copy->setUnnamedAddr(F.getUnnamedAddr());
    for (unsigned At = 0; At < MarkCount; ++At)
      if (Marks >> At & 1)
        Copy->addFnAttr(MarkNames[At]);
    for (Argument &A : Copy->args())
      A.setName(Form::hole(1 + A.getArgNo()));
    if (WithBody)
      IRBuilder<>(BasicBlock::Create(F.getContext(), "", Copy)).CreateUnreachable();
    Form Made;
    Made.GroupMembers = Copy->getAttributes().getFnAttrs();
    addStructures(F.getFunctionType(), Made.Types);
    addStructures(F.getAttributes(), Made.Types);
    for (StructType *T : Made.Types)
      Lent.lend(*T);
    std::string Text = printed(*Copy);
    Made.cut(StringRef(Text).rsplit(" {\n").first.trim());
    Copy->eraseFromParent();
    return Made;
  }

  static std::string printOnce(GlobalValue *Copy) {
    std::string Text = printed(*Copy);
    Copy->eraseFromParent();
    return StringRef(Text).trim().str();
  }

public:
  Forms(const Module &M, LentNames &Lent) : Lent(Lent), Scratch("refines-excerpt", M.getContext()) {}

  // For when a type has got another name, or the module another layout.
  void startAfresh(const Module &M) {
    OfInstructions.clear();
    OfFunctions.clear();
    Scratch.setDataLayout(M.getDataLayout());
  }

  // Without its metadata. It lasts until the next call.
  Form &of(const Instruction &I) {
    Key Described;
    if (!describe(I, Described))
      return Latest = make(I);
    Form &Known = OfInstructions[Described.bytes()];
    return Known.Pieces.empty() ? Known = make(I) : Known;
  }

  // A declaration, or a definition up to its alignment. `Marks` has a bit for each.
  Form &of(const Function &F, unsigned Marks, bool WithBody) {
    auto Linkage = WithBody || F.isDeclaration() ? F.getLinkage() : GlobalValue::ExternalLinkage;
    Key Described;
    Described.add(F.getFunctionType(), F.getAddressSpace(), F.getCallingConv(), F.getAttributes().getRawPointer(),
                  encode(F.getAlign()), F.getUnnamedAddr(), Linkage, Marks, WithBody);
    Form &Known = OfFunctions[Described.bytes()];
    return Known.Pieces.empty() ? Known = make(F, Linkage, Marks, WithBody) : Known;
  }

  // Its line. Without `Contents` it is only declared.
  std::string line(const GlobalVariable &G, const Constant *Contents) {
    auto Linkage = Contents || G.isDeclaration() ? G.getLinkage() : GlobalValue::ExternalLinkage;
    auto *Copy = new GlobalVariable(Scratch, G.getValueType(), G.isConstant(), Linkage, const_cast<Constant *>(Contents),
                                    G.getName(), nullptr, G.getThreadLocalMode(), G.getAddressSpace(),
                                    G.isExternallyInitialized());
    Copy->setAlignment(G.getAlign());
    Copy->setUnnamedAddr(G.getUnnamedAddr());
    Copy->setSection(G.getSection());
    return printOnce(Copy);
  }

  // Without a `Target` it stands for `undef`, which the reader refuses.
  std::string lineOfAlias(const GlobalValue &G, const Constant *Target) {
    auto *Copy = GlobalAlias::create(G.getValueType(), G.getAddressSpace(), G.getLinkage(), G.getName(),
                                     Target ? const_cast<Constant *>(Target) : UndefValue::get(G.getType()), &Scratch);
    Copy->setUnnamedAddr(G.getUnnamedAddr());
    return printOnce(Copy);
  }
};

} // namespace
