// Accessors and constructors for FIR and CUF attributes. An accessor answers
// -1 or null for an attribute of another class.

#include "flang/Optimizer/Dialect/CUF/Attributes/CUFAttr.h"
#include "flang/Optimizer/Dialect/FIRAttr.h"
#include "mlir/CAPI/IR.h"

template <typename Attr, typename Read>
static int64_t enumValue(MlirAttribute attribute, Read read) {
  auto typed = llvm::dyn_cast<Attr>(unwrap(attribute));
  return typed ? static_cast<int64_t>((typed.*read)()) : -1;
}

struct AttributeTriple {
  MlirAttribute parts[3];
};

static AttributeTriple triple(mlir::Attribute a, mlir::Attribute b, mlir::Attribute c) {
  return {{wrap(a), wrap(b), wrap(c)}};
}

extern "C" {

int64_t cufDataAttrValue(MlirAttribute attribute) {
  return enumValue<cuf::DataAttributeAttr>(attribute, &cuf::DataAttributeAttr::getValue);
}

int64_t cufProcAttrValue(MlirAttribute attribute) {
  return enumValue<cuf::ProcAttributeAttr>(attribute, &cuf::ProcAttributeAttr::getValue);
}

int64_t cufTransferAttrValue(MlirAttribute attribute) {
  return enumValue<cuf::DataTransferKindAttr>(attribute, &cuf::DataTransferKindAttr::getValue);
}

int64_t cufReduceAttrValue(MlirAttribute attribute) {
  return enumValue<fir::ReduceAttr>(attribute, &fir::ReduceAttr::getReduceOperation);
}

int64_t cufVariableFlagsValue(MlirAttribute attribute) {
  return enumValue<fir::FortranVariableFlagsAttr>(attribute,
                                                  &fir::FortranVariableFlagsAttr::getFlags);
}

AttributeTriple cufLaunchBounds(MlirAttribute attribute) {
  auto bounds = llvm::dyn_cast<cuf::LaunchBoundsAttr>(unwrap(attribute));
  return bounds ? triple(bounds.getMaxTPB(), bounds.getMinBPM(), bounds.getUpperBoundClusterSize())
                : AttributeTriple{};
}

AttributeTriple cufClusterDims(MlirAttribute attribute) {
  auto dims = llvm::dyn_cast<cuf::ClusterDimsAttr>(unwrap(attribute));
  return dims ? triple(dims.getX(), dims.getY(), dims.getZ()) : AttributeTriple{};
}

MlirAttribute cufDataAttrGet(MlirContext context, uint32_t value) {
  return wrap(cuf::DataAttributeAttr::get(unwrap(context), cuf::DataAttribute(value)));
}

MlirAttribute cufProcAttrGet(MlirContext context, uint32_t value) {
  return wrap(cuf::ProcAttributeAttr::get(unwrap(context), cuf::ProcAttribute(value)));
}
}
