// The part of the plugin that names what LLVM only numbers. Its numbers are positions, so one new instruction changes
// all later lines; these names stay with their values from pass to pass.

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/ValueHandle.h"
#include "llvm/IR/ValueMap.h"
#include "llvm/IR/ValueSymbolTable.h"
#include <charconv>
#include <deque>

namespace {

using Buffer = SmallString<0>;

void appendNumber(Buffer &Out, unsigned Number) {
  char Digits[10];
  Out.append(Digits, std::to_chars(Digits, std::end(Digits), Number).ptr);
}

void appendQuoted(Buffer &Out, StringRef Text) {
  raw_svector_ostream Stream(Out);
  Stream << '"';
  printEscapedString(Text, Stream);
  Stream << '"';
}

// Without its sigil.
void appendName(Buffer &Out, StringRef Name) {
  if (isDigit(Name[0]) || any_of(Name, [](char C) { return !isAlnum(C) && C != '-' && C != '.' && C != '_'; }))
    appendQuoted(Out, Name);
  else
    Out += Name;
}

// The names of one function's arguments, blocks and instructions. One that has none is `0`, `b1` or `v2`.
class LocalNames {
  // Takes back the number of a value that is deleted, or the allocator would decide which new value inherits it.
  // As with a name, it passes to a new value that has replaced the old one.
  struct Holder final : CallbackVH {
    LocalNames &Names;
    WeakVH Heir;

    Holder(const Value &V, LocalNames &Names) : CallbackVH(&V), Names(Names) {}

    void allUsesReplacedWith(Value *New) override { Heir = isa<Instruction, BasicBlock>(New) ? New : nullptr; }

    void deleted() override {
      unsigned Number = Names.Numbers.lookup(getValPtr());
      Names.Numbers.erase(getValPtr());
      Value *Next = Heir;
      Heir = nullptr;
      setValPtr(Next && Names.Numbers.try_emplace(Next, Number).second ? Next : nullptr);
    }
  };

  const Function &Owner;
  DenseMap<const Value *, unsigned> Numbers;
  std::deque<Holder> Holders;
  unsigned UnnamedArguments = 0;

  unsigned numberOf(const Value &V) {
    auto [Entry, IsNew] = Numbers.try_emplace(&V, UnnamedArguments + Holders.size());
    if (IsNew)
      Holders.emplace_back(V, *this);
    return Entry->second;
  }

public:
  // What is there now gets the numbers that LLVM would print.
  explicit LocalNames(const Function &F) : Owner(F) {
    UnnamedArguments = count_if(F.args(), [](const Argument &A) { return !A.hasName(); });
    for (const BasicBlock &B : F) {
      if (!B.hasName())
        numberOf(B);
      for (const Instruction &I : B)
        if (!I.hasName() && !I.getType()->isVoidTy())
          numberOf(I);
    }
  }

  // Without its sigil.
  void append(Buffer &Out, const Value &V) {
    if (V.hasName())
      return appendName(Out, V.getName());
    if (auto *A = dyn_cast<Argument>(&V))
      return appendNumber(Out, std::count_if(Owner.arg_begin(), A, [](const Argument &It) { return !It.hasName(); }));
    size_t Start = Out.size();
    Out.push_back(isa<BasicBlock>(V) ? 'b' : 'v');
    appendNumber(Out, numberOf(V));
    const ValueSymbolTable *Taken = Owner.getValueSymbolTable();
    while (Taken && !Taken->empty() && Taken->lookup(Out.substr(Start)))
      Out.push_back('_');
  }
};

// A function may be replaced by an alias, so the keys must be of a type that can be one.
struct NotFollowed : ValueMapConfig<const Value *> {
  enum { FollowRAUW = false };
};

template <class T> using BySymbol = ValueMap<const Value *, T, NotFollowed>;

// Lends a name such as `unnamed.3` to a symbol or a type that has none, for as long as LLVM is printing it.
class LentNames {
  BySymbol<unsigned> OfSymbols;
  DenseMap<StructType *, unsigned> OfTypes;
  unsigned Count = 0;
  SmallVector<GlobalValue *, 4> Symbols;
  SmallVector<StructType *, 4> Types;

  template <class Map, class Named> void lend(Map &Numbers, Named *It, SmallVectorImpl<Named *> &Borrowers) {
    if (It->hasName())
      return;
    auto [Entry, IsNew] = Numbers.insert({It, Count});
    Count += IsNew;
    It->setName("unnamed." + std::to_string(Entry->second));
    Borrowers.push_back(It);
  }

public:
  void lend(const GlobalValue &G) { lend(OfSymbols, const_cast<GlobalValue *>(&G), Symbols); }
  void lend(StructType &T) { lend(OfTypes, &T, Types); }

  void takeBack() {
    while (!Symbols.empty())
      Symbols.pop_back_val()->setName("");
    while (!Types.empty())
      Types.pop_back_val()->setName("");
  }
};

} // namespace
