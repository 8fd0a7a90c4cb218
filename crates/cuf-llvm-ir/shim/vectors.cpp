// Instructions on vectors, which the C API can build only one kind at a time.

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

// Whether an instruction on vectors can take this operand as a scalar.
static bool takesScalar(Instruction *scalar, unsigned index) {
  if (auto *call = dyn_cast<IntrinsicInst>(scalar))
    return isVectorIntrinsicWithScalarOpAtArg(call->getIntrinsicID(), index, nullptr);
  return isa<GetElementPtrInst>(scalar) || (isa<SelectInst>(scalar) && index == 0);
}

extern "C" {

Value *cufSplat(IRBuilder<> *builder, Value *value, unsigned lanes) {
  return value->getType()->isVectorTy() ? value : builder->CreateVectorSplat(lanes, value);
}

bool cufNeedsScalar(Instruction *scalar, unsigned index) { return isa<IntrinsicInst>(scalar) && takesScalar(scalar, index); }

Value *cufWiden(IRBuilder<> *builder, Instruction *scalar, Value *const *given, size_t count, unsigned lanes) {
  SmallVector<Value *> operands;
  for (auto [index, operand] : enumerate(ArrayRef(given, count)))
    operands.push_back(takesScalar(scalar, index) ? operand : cufSplat(builder, operand, lanes));
  Type *type = FixedVectorType::get(scalar->getType(), lanes);
  if (auto *call = dyn_cast<IntrinsicInst>(scalar)) {
    Instruction *flagged = isa<FPMathOperator>(call) ? call : nullptr;
    return builder->CreateIntrinsic(type, call->getIntrinsicID(), operands, flagged);
  }
  Instruction *wide = scalar->clone();
  wide->dropUnknownNonDebugMetadata();
  wide->mutateType(type);
  for (auto [index, operand] : enumerate(operands))
    wide->setOperand(index, operand);
  return builder->Insert(wide);
}

// The lanes outside the mask are zero.
Value *cufGather(IRBuilder<> *builder, Type *type, Value *addresses, Value *mask) {
  return builder->CreateMaskedGather(type, addresses, Align(), mask, Constant::getNullValue(type));
}

void cufScatter(IRBuilder<> *builder, Value *values, Value *addresses, Value *mask) {
  builder->CreateMaskedScatter(values, addresses, Align(), mask);
}
}
