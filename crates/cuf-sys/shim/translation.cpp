// Translating the LLVM dialect, without linking every other dialect's translation.

#include "mlir/CAPI/IR.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/Module.h"

extern "C" LLVMModuleRef cufTranslateLlvmDialect(MlirModule module, LLVMContextRef context) {
  mlir::registerBuiltinDialectTranslation(*unwrap(module).getContext());
  mlir::registerLLVMDialectTranslation(*unwrap(module).getContext());
  return llvm::wrap(mlir::translateModuleToLLVMIR(unwrap(module), *llvm::unwrap(context)).release());
}
