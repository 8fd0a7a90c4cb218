// Some functions of a module, as a module of their own.

#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

using namespace llvm;

namespace {

// Gives the piece each symbol as it is first mentioned, so that nothing else in the whole can change the piece.
struct Importer final : ValueMaterializer {
  Module &piece;
  // Those whose contents it needs too.
  SmallVector<std::pair<GlobalObject *, GlobalObject *>> wanted;

  explicit Importer(Module &piece) : piece(piece) {}

  Value *materialize(Value *value) override {
    if (auto *function = dyn_cast<Function>(value))
      return import(*function, function->hasLocalLinkage());
    auto *symbol = dyn_cast<GlobalValue>(value);
    if (!symbol)
      return nullptr;
    auto *variable = dyn_cast<GlobalVariable>(symbol);
    bool isFixed = variable && variable->isConstant() && variable->hasDefinitiveInitializer();
    auto linkage = symbol->hasLocalLinkage() ? symbol->getLinkage()
                   : isFixed                 ? GlobalValue::AvailableExternallyLinkage
                                             : GlobalValue::ExternalLinkage;
    auto *copy = new GlobalVariable(piece, symbol->getValueType(), isFixed, linkage, nullptr, symbol->getName(), nullptr,
                                    symbol->getThreadLocalMode(), symbol->getAddressSpace());
    copy->setVisibility(symbol->getVisibility());
    if (variable)
      copy->copyAttributesFrom(variable);
    if (isFixed)
      wanted.push_back({variable, copy});
    return copy;
  }

  Function *import(Function &function, bool withBody) {
    auto *copy = Function::Create(function.getFunctionType(), withBody ? function.getLinkage() : GlobalValue::ExternalLinkage,
                                  function.getAddressSpace(), function.getName(), &piece);
    copy->copyAttributesFrom(&function);
    if (withBody)
      wanted.push_back({&function, copy});
    return copy;
  }
};

} // namespace

extern "C" {

Module *cufCopyPiece(Module *whole, Function *const *roots, size_t count) {
  auto *piece = new Module("piece", whole->getContext());
  piece->setTargetTriple(whole->getTargetTriple());
  piece->setDataLayout(whole->getDataLayout());
  if (auto *flags = whole->getModuleFlagsMetadata())
    for (MDNode *flag : flags->operands())
      piece->addModuleFlag(flag);
  Importer importer(*piece);
  ValueToValueMapTy copies;
  for (Function *root : ArrayRef(roots, count))
    copies[root] = importer.import(*root, true);
  while (!importer.wanted.empty()) {
    auto [original, copy] = importer.wanted.pop_back_val();
    if (auto *variable = dyn_cast<GlobalVariable>(original)) {
      cast<GlobalVariable>(copy)->setInitializer(MapValue(variable->getInitializer(), copies, RF_None, nullptr, &importer));
      continue;
    }
    auto *from = cast<Function>(original), *to = cast<Function>(copy);
    for (auto [parameter, counterpart] : zip(from->args(), to->args()))
      copies[&parameter] = &counterpart;
    SmallVector<ReturnInst *> returns;
    CloneFunctionInto(to, from, copies, CloneFunctionChangeType::DifferentModule, returns, "", nullptr, nullptr, &importer);
  }
  // LLVM warns of an empty list.
  if (auto *units = piece->getNamedMetadata("llvm.dbg.cu"); units && !units->getNumOperands())
    units->eraseFromParent();
  return piece;
}

void cufCopyFunction(Function *function, const char *name, size_t length) {
  ValueToValueMapTy copies;
  CloneFunction(function, copies)->setName(StringRef(name, length));
}

// Inlines every call that allows it, and those that this uncovers. Gives up once the function is too long.
bool cufInlineCalls(Function *function, size_t mostInstructions) {
  SmallVector<CallBase *> pending;
  for (Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<CallBase>(&instruction))
      pending.push_back(call);
  for (size_t length = 0; !pending.empty();) {
    CallBase *call = pending.pop_back_val();
    Function *callee = call->getCalledFunction();
    if (!callee || callee->isDeclaration() || call->isNoInline())
      continue;
    length += callee->getInstructionCount();
    if (length > mostInstructions)
      return false;
    if (InlineFunctionInfo found; InlineFunction(*call, found).isSuccess())
      append_range(pending, found.InlinedCallSites);
  }
  return true;
}

void cufDeleteBody(Function *function) { function->deleteBody(); }

bool cufIsAddressTaken(Function *function) { return function->hasAddressTaken(); }
}
