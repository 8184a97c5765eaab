// The part of the plugin that writes one function as a small module: with what it refers to, and without debug
// information. Attribute groups and metadata are numbered as they are met, so the text does not depend on the rest of
// the module.

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"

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

// What an alias stands for, if nothing can come between the two.
const GlobalObject *targetOf(const GlobalValue &G) {
  auto *Alias = dyn_cast<GlobalAlias>(&G);
  if (!Alias || Alias->isInterposable())
    return nullptr;
  auto *Next = dyn_cast<GlobalAlias>(Alias->getAliasee());
  return Next && !Next->isWeakForLinker() ? targetOf(*Next) : dyn_cast<GlobalObject>(Alias->getAliasee());
}

unsigned marksOf(const Function &F) {
  if (F.isDeclaration())
    return 0;
  return 1 << Defined | !F.hasExactDefinition() << Replaceable | isOnlyCalled(F) << OnlyCalled |
         F.isInterposable() << Interposable;
}

bool isPlaceInSource(const Metadata *Item) { return isa_and_nonnull<DILocation>(Item); }

// Every kind of node but the tuple describes the source. So does a loop's node that holds only places in it.
bool isDebugInformation(unsigned Kind, const MDNode &Node) {
  if (!isa<MDTuple>(Node))
    return true;
  return Kind == LLVMContext::MD_loop && Node.getNumOperands() > 1 &&
         all_of(drop_begin(Node.operands()), [](const MDOperand &Item) { return isPlaceInSource(Item.get()); });
}

// What the excerpts of one module share.
class Spellings {
  struct Definition {
    std::string Name, Line;
    bool IsOpaque;
  };

  DenseMap<StructType *, Definition> Definitions;
  DenseMap<AttributeSet, std::string> Groups;
  DenseMap<const ConstantInt *, std::string> Integers;
  SmallVector<StringRef, 0> Kinds;
  std::string Layout;

public:
  const Module &Whole;
  LentNames Lent;
  Forms Lines{Whole, Lent};
  size_t Excerpts = 0;

  explicit Spellings(const Module &M) : Whole(M) {}

  // If the texts that are kept no longer fit the module and these types, it forgets them all and gives false.
  bool areCurrent(const Structures &Used) {
    auto isCurrent = [&](StructType *T) {
      auto Known = Definitions.find(T);
      return Known == Definitions.end() || (Known->second.Name == T->getName() && Known->second.IsOpaque == T->isOpaque());
    };
    if (Layout == Whole.getDataLayoutStr() && all_of(Used, isCurrent))
      return true;
    Layout = Whole.getDataLayoutStr();
    Definitions.clear();
    Groups.clear();
    Lines.startAfresh(Whole);
    return false;
  }

  StringRef definition(StructType *T) {
    auto [Entry, IsNew] = Definitions.try_emplace(T, Definition{"", "", T->isOpaque()});
    if (IsNew) {
      Entry->second.Name = T->getName().str();
      raw_string_ostream(Entry->second.Line) << *T << '\n';
    }
    return Entry->second.Line;
  }

  StringRef members(AttributeSet Group) {
    std::string &Known = Groups[Group];
    return Known.empty() ? Known = Group.getAsString(true) : Known;
  }

  StringRef withType(const ConstantInt &Integer) {
    std::string &Known = Integers[&Integer];
    if (Known.empty())
      raw_string_ostream(Known) << Integer;
    return Known;
  }

  void appendKind(Buffer &Out, unsigned Kind) {
    if (Kind >= Kinds.size())
      Whole.getMDKindNames(Kinds);
    bool IsFirst = true;
    for (char C : Kinds[Kind])
      if ((std::exchange(IsFirst, false) ? isAlpha(C) : isAlnum(C)) || C == '.' || C == '_' || C == '-' || C == '$')
        Out.push_back(C);
      else
        Out += "\\" + toHex(StringRef(&C, 1));
  }
};

// Numbers things from 0, in the order in which they are first met.
template <class T> struct Numbering {
  SmallDenseMap<T, unsigned, 16> Numbers;
  SmallVector<T, 16> Met;

  void append(Buffer &Out, char Sigil, T It) {
    auto [Entry, IsNew] = Numbers.try_emplace(It, Met.size());
    if (IsNew)
      Met.push_back(It);
    Out.push_back(Sigil);
    appendNumber(Out, Entry->second);
  }
};

class Excerpt {
  const Function &Own;
  LocalNames &Locals;
  Spellings &Shared;
  size_t Serial = ++Shared.Excerpts;
  Buffer Body, Variables, Declarations, Nodes;
  Structures Types;
  SmallSetVector<const GlobalValue *, 16> Symbols;
  SmallPtrSet<const Constant *, 16> Expressions;
  DenseMap<const Value *, std::string> Constants;
  Numbering<AttributeSet> Groups;
  Numbering<const MDNode *> Metadatas;

  void meet(Type *T) {
    size_t Known = Types.size();
    addStructures(T, Types);
    for (StructType *New : drop_begin(Types, Known))
      Shared.Lent.lend(*New);
  }

  void meet(const Constant &C) {
    meet(C.getType());
    if (auto *G = dyn_cast<GlobalValue>(&C)) {
      Shared.Lent.lend(*G);
      Symbols.insert(G);
    } else if (auto *Label = dyn_cast<BlockAddress>(&C)) {
      meet(*Label->getFunction());
    } else if (C.getNumOperands() && Expressions.insert(&C).second) {
      if (auto *Address = dyn_cast<GEPOperator>(&C))
        meet(Address->getSourceElementType());
      for (const Value *Part : C.operand_values())
        meet(*cast<Constant>(Part));
    }
  }

  // A constant, or inline assembly.
  StringRef spelled(const Value &V) {
    if (auto Known = Constants.find(&V); Known != Constants.end())
      return Known->second;
    if (auto *C = dyn_cast<Constant>(&V))
      meet(*C);
    Buffer Text;
    if (auto *Label = dyn_cast<BlockAddress>(&V); Label && Label->getFunction() == &Own) {
      Text += "blockaddress(";
      appendValue(Text, Own);
      Text += ", ";
      appendValue(Text, *Label->getBasicBlock());
      Text += ")";
    } else {
      raw_svector_ostream Stream(Text);
      V.printAsOperand(Stream, false);
    }
    return Constants[&V] = Text.str().str();
  }

  void appendValue(Buffer &Out, const Value &V) {
    if (isa<Instruction, BasicBlock, Argument>(V)) {
      Out.push_back('%');
      Locals.append(Out, V);
    } else if (auto *Wrapped = dyn_cast<MetadataAsValue>(&V)) {
      appendMetadata(Out, Wrapped->getMetadata());
    } else {
      Out += spelled(V);
    }
  }

  void appendWithType(Buffer &Out, const Value &V) {
    if (auto *Integer = dyn_cast<ConstantInt>(&V))
      return Out.append(Shared.withType(*Integer));
    meet(V.getType());
    raw_svector_ostream Stream(Out);
    V.getType()->print(Stream, false, true);
    Out.push_back(' ');
    appendValue(Out, V);
  }

  void appendMetadata(Buffer &Out, const Metadata *Item) {
    if (auto *Node = dyn_cast_or_null<MDNode>(Item)) {
      Metadatas.append(Out, '!', Node);
    } else if (auto *Text = dyn_cast_or_null<MDString>(Item)) {
      Out.push_back('!');
      appendQuoted(Out, Text->getString());
    } else if (auto *Wrapped = dyn_cast_or_null<ValueAsMetadata>(Item)) {
      appendWithType(Out, *Wrapped->getValue());
    } else {
      Out += Item ? "!{}" : "null";
    }
  }

  template <class Filler> void fill(Buffer &Out, Form &Line, Filler ValueOf) {
    if (std::exchange(Line.UsedIn, Serial) != Serial)
      for (StructType *T : Line.Types)
        meet(T);
    for (const Form::Piece &Piece : Line.Pieces) {
      Out += Piece.Text;
      if (Piece.HoleAfter == Form::Group)
        Groups.append(Out, '#', Line.GroupMembers);
      else if (Piece.HoleAfter != Form::NoHole)
        appendValue(Out, *ValueOf(unsigned(Piece.HoleAfter)));
    }
  }

  void addInstruction(const Instruction &I) {
    fill(Body, Shared.Lines.of(I), [&, Count = I.getNumOperands()](unsigned Hole) -> const Value * {
      if (Hole > Count)
        return cast<PHINode>(I).getIncomingBlock(Hole - 1 - Count);
      return Hole == Form::Itself ? &I : I.getOperand(Hole - 1);
    });
    SmallVector<std::pair<unsigned, MDNode *>, 4> Attached;
    if (I.hasMetadataOtherThanDebugLoc())
      I.getAllMetadataOtherThanDebugLoc(Attached);
    for (auto [Kind, Node] : Attached)
      if (!isDebugInformation(Kind, *Node)) {
        Body += ", !";
        Shared.appendKind(Body, Kind);
        Body.push_back(' ');
        Metadatas.append(Body, '!', Node);
      }
    Body.push_back('\n');
  }

  void addHead() {
    bool IsUnused = Own.size() == 1 && isa<UnreachableInst>(Own.front().front()) && Own.hasZeroLiveUses();
    fill(Body, Shared.Lines.of(Own, marksOf(Own) | IsUnused << Unused, true), [&](unsigned Hole) -> const Value * {
      return Hole == Form::Itself ? static_cast<const Value *>(&Own) : Own.getArg(Hole - 1);
    });
    auto add = [&](StringRef Keyword, const Constant *C) {
      Body += Keyword;
      appendWithType(Body, *C);
    };
    if (Own.hasGC()) {
      Body += " gc ";
      appendQuoted(Body, Own.getGC());
    }
    if (Own.hasPrefixData())
      add(" prefix ", Own.getPrefixData());
    if (Own.hasPrologueData())
      add(" prologue ", Own.getPrologueData());
    if (Own.hasPersonalityFn())
      add(" personality ", Own.getPersonalityFn());
  }

  void addFunction() {
    addHead();
    Body += " {";
    for (const BasicBlock &B : Own) {
      Body.push_back('\n');
      Locals.append(Body, B);
      Body += ":\n";
      for (const Instruction &I : B)
        if (!isa<DbgInfoIntrinsic>(I))
          addInstruction(I);
    }
    Body += "}\n";
  }

  void addVariable(const GlobalVariable &G) {
    const Constant *Contents = G.hasInitializer() && !holdsBlockAddress(G.getInitializer()) ? G.getInitializer() : nullptr;
    if (Contents)
      meet(*Contents);
    Variables += Shared.Lines.line(G, Contents);
    if (auto *Range = G.getMetadata(LLVMContext::MD_absolute_symbol)) {
      Variables += ", !absolute_symbol ";
      Metadatas.append(Variables, '!', Range);
    }
    if (Contents && G.isInterposable())
      Variables += (" \"" + MarkNames[Interposable] + "\"").str();
    Variables.push_back('\n');
  }

  void addSymbol(const GlobalValue &G) {
    meet(G.getValueType());
    if (auto *F = dyn_cast<Function>(&G)) {
      fill(Declarations, Shared.Lines.of(*F, marksOf(*F), false), [&](unsigned) { return F; });
      Declarations.push_back('\n');
    } else if (auto *Variable = dyn_cast<GlobalVariable>(&G)) {
      addVariable(*Variable);
    } else {
      const Constant *Target = targetOf(G);
      if (Target)
        meet(*Target);
      Variables += Shared.Lines.lineOfAlias(G, Target) + "\n";
    }
  }

  void addNode(const MDNode &Node) {
    Metadatas.append(Nodes, '!', &Node);
    Nodes += isa<MDTuple>(Node) && Node.isDistinct() ? " = distinct !{" : " = !{";
    ListSeparator Comma;
    for (const MDOperand &Item : Node.operands())
      if (isa<MDTuple>(Node) && !isPlaceInSource(Item.get())) {
        Nodes += StringRef(Comma);
        appendMetadata(Nodes, Item.get());
      }
    Nodes += "}\n";
  }

  Excerpt(const Function &F, LocalNames &Locals, Spellings &Shared) : Own(F), Locals(Locals), Shared(Shared) {
    meet(F);
    addFunction();
    // The first symbol is the function itself. Variables and metadata lead to each other.
    for (size_t Symbol = 1, Node = 0; Symbol < Symbols.size() || Node < Metadatas.Met.size();)
      if (Symbol < Symbols.size())
        addSymbol(*Symbols[Symbol++]);
      else
        addNode(*Metadatas.Met[Node++]);
  }

  std::string text() {
    std::string Text = "; ModuleID = 'refines-excerpt'\n", Triple = tripleOf(Shared.Whole);
    Text.reserve(Body.size() + Variables.size() + Declarations.size() + Nodes.size() + 4096);
    if (!Shared.Whole.getDataLayoutStr().empty())
      Text += "target datalayout = \"" + Shared.Whole.getDataLayoutStr() + "\"\n";
    if (!Triple.empty())
      Text += "target triple = \"" + Triple + "\"\n";
    for (StructType *T : Types)
      Text += Shared.definition(T);
    Text.append(Variables.str()).append(Body.str()).append(Declarations.str());
    for (size_t At = 0; At < Groups.Met.size(); ++At)
      Text.append("attributes #" + std::to_string(At) + " = { ").append(Shared.members(Groups.Met[At])).append(" }\n");
    return std::move(Text.append(Nodes.str()));
  }

public:
  static std::string of(const Function &F, LocalNames &Locals, Spellings &Shared) {
    Excerpt Made(F, Locals, Shared);
    std::string Text = Shared.areCurrent(Made.Types) ? Made.text() : of(F, Locals, Shared);
    Shared.Lent.takeBack();
    return Text;
  }
};

} // namespace
