// Registration, parsing, and the operation queries that MLIR's C API lacks.

#include "flang/Optimizer/Support/InitFIR.h"
#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Parser/Parser.h"

extern "C" {

void cufRegisterDialects(MlirDialectRegistry registry) {
  fir::support::registerDialects(*unwrap(registry));
  fir::support::addFIRExtensions(*unwrap(registry));
}

void cufContextPrintOpOnDiagnostic(MlirContext context, bool enable) {
  unwrap(context)->printOpOnDiagnostic(enable);
}

MlirModule cufModuleParse(MlirContext context, MlirStringRef source,
                          MlirStringRef name) {
  mlir::ParserConfig config(unwrap(context), /*verifyAfterParse=*/false);
  return wrap(mlir::parseSourceString<mlir::ModuleOp>(unwrap(source), config,
                                                      unwrap(name))
                  .release());
}

bool cufOperationHasNoEffect(MlirOperation op) {
  return mlir::isMemoryEffectFree(unwrap(op));
}

void cufOperationDropReferences(MlirOperation op) {
  unwrap(op)->dropAllReferences();
}

uint64_t cufDltiAlignment(MlirOperation module, MlirType type) {
  return mlir::DataLayout(llvm::cast<mlir::ModuleOp>(unwrap(module)))
      .getTypeABIAlignment(unwrap(type));
}
}
