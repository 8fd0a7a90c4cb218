// The settings of LLVM's back end that its C API lacks.

#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

// A null value gives the option back its default.
extern "C" bool cufSetLlvmOption(const char *name, const char *value) {
  llvm::cl::Option *option = llvm::cl::getRegisteredOptions().lookup(name);
  if (!option)
    return false;
  option->reset();
  return !value || !option->addOccurrence(0, name, value);
}

// LLVM's default is the obsolete .ctors section, which nothing runs after a link by lld.
extern "C" void cufUseInitArray(llvm::TargetMachine *machine) {
  machine->Options.UseInitArray = true;
}

// Of the processor that the function is compiled for. The list is as in `target-features`.
extern "C" bool cufHasFeatures(llvm::TargetMachine *machine, llvm::Function *function, const char *list) {
  return machine->getSubtargetImpl(*function)->checkFeatures(list);
}

// On x86-64, code reaches 2 GiB. Large variables go beyond all else, where any number fit.
extern "C" void cufPutLargeDataFar(llvm::Module *module) {
  constexpr uint64_t largeBytes = 4 << 20;
  if (module->getTargetTriple().getArch() != llvm::Triple::x86_64)
    return;
  for (llvm::GlobalVariable &variable : module->globals())
    if (!variable.isThreadLocal() && !variable.hasSection() && variable.getValueType()->isSized() &&
        module->getDataLayout().getTypeAllocSize(variable.getValueType()) >= largeBytes)
      variable.setCodeModel(llvm::CodeModel::Large);
}

extern "C" void cufInitializeHostTarget() {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  llvm::InitializeNativeTargetAsmParser();
}
