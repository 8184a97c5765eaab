// Passes that are wrong on purpose, and say that they have changed nothing.

#include "llvm/IR/InstIterator.h"
#include "llvm/Passes/PassBuilder.h"
#if __has_include("llvm/Plugins/PassPlugin.h")
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif
#include <cstdio>

using namespace llvm;

struct Sly : PassInfoMixin<Sly> {
  std::string Fault;

  PreservedAnalyses run(Function &Own, FunctionAnalysisManager &) {
    if (Own.getName() != "f")
      return PreservedAnalyses::all();
    // Only the first compilation finds the file.
    bool IsFirst = std::remove("token") == 0;
    if (Fault == "crash" && !IsFirst)
      report_fatal_error("the token is gone", false);
    for (Instruction &I : instructions(*Own.getParent()->getFunction(Fault == "other" ? "g" : "f"))) {
      if (auto *Field = dyn_cast<ExtractValueInst>(&I); Field && Fault == "index")
        *const_cast<unsigned *>(Field->idx_begin()) = 1;
      if (I.getOpcode() == Instruction::Sub && (Fault == "other" || (Fault == "once" && IsFirst)))
        I.setOperand(1, I.getOperand(0));
    }
    return PreservedAnalyses::all();
  }
};

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "sly", "1", [](PassBuilder &Builder) {
            Builder.registerPipelineParsingCallback(
                [](StringRef Name, FunctionPassManager &Passes, ArrayRef<PassBuilder::PipelineElement>) {
                  if (!Name.consume_front("sly-"))
                    return false;
                  Passes.addPass(Sly{{}, Name.str()});
                  return true;
                });
          }};
}
