// What LLVM knows about an instruction, and its C API does not tell.

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/BasicAliasAnalysis.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LazyValueInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TypeBasedAliasAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

extern "C" {

bool cufIsSpeculatable(Instruction *instruction) { return isSafeToSpeculativelyExecute(instruction); }
bool cufMayTouchMemory(Instruction *instruction) { return instruction->mayReadOrWriteMemory(); }
bool cufMayWriteMemory(Instruction *instruction) { return instruction->mayWriteToMemory(); }
void cufDropPromises(Instruction *instruction) { instruction->dropUBImplyingAttrsAndMetadata(); }

// Of a load or a store: what it states, or more where its address shows that.
uint64_t cufKnownAlignment(Instruction *access) {
  Align shown = getKnownAlignment(getLoadStorePointerOperand(access), access->getDataLayout());
  return std::max(shown, getLoadStoreAlignment(access)).value();
}

void cufDropFlags(Instruction *instruction) { instruction->dropPoisonGeneratingAnnotations(); }

// The C API can only add such flags.
void cufFixRounding(Value *value) {
  if (auto *instruction = dyn_cast<Instruction>(value); instruction && isa<FPMathOperator>(instruction))
    instruction->copyFastMathFlags(FastMathFlags());
}

bool cufTouchesOnlyOperands(CallBase *call) { return call->onlyAccessesInaccessibleMemOrArgMem(); }

bool cufIsThreadDependent(Value *value) {
  auto *constant = dyn_cast<Constant>(value);
  return constant && constant->isThreadDependent();
}

// Gives `take` each loop, outer ones first. Its latch is null unless it has one way in and one way
// back. Answers false, and gives none, if there is a cycle that can be entered in two places.
bool cufFindLoops(Function *function,
                  void (*take)(void *data, BasicBlock *latch, BasicBlock *const *blocks, size_t count),
                  void *data) {
  DominatorTree dominators(*function);
  LoopInfo loops(dominators);
  ReversePostOrderTraversal<const Function *> order(function);
  if (containsIrreducibleCFG<const BasicBlock *>(order, loops))
    return false;
  for (Loop *loop : loops.getLoopsInPreorder()) {
    BasicBlock *latch = pred_size(loop->getHeader()) == 2 ? loop->getLoopLatch() : nullptr;
    take(data, latch, loop->getBlocks().data(), loop->getNumBlocks());
  }
  return true;
}

// A node that is equal to no other. With `isLoop`, its first member is itself.
Value *cufDistinctNode(LLVMContext *context, Value *const *members, size_t count, bool isLoop) {
  SmallVector<Metadata *> all(isLoop, nullptr);
  for (Value *member : ArrayRef(members, count))
    all.push_back(cast<MetadataAsValue>(member)->getMetadata());
  MDNode *node = MDNode::getDistinct(*context, all);
  if (isLoop)
    node->replaceOperandWith(0, node);
  return MetadataAsValue::get(*context, node);
}

void cufFindGreatestIncoming(Function *function, PHINode *const *phis, BasicBlock *const *sources, size_t count,
                             int64_t *answers) {
  AssumptionCache assumptions(*function);
  LazyValueInfo values(&assumptions, &function->getDataLayout());
  for (auto [phi, source] : zip(ArrayRef(phis, count), ArrayRef(sources, count))) {
    ConstantRange range = values.getConstantRangeOnEdge(phi->getIncomingValueForBlock(source), source, phi->getParent());
    *answers++ = range.getSignedMax().getSExtValue();
  }
}

void cufFindOverwritten(Function *function, Instruction *const *writers, size_t writerCount,
                        LoadInst *const *loads, size_t loadCount, bool *answers) {
  TargetLibraryInfoImpl platform(function->getParent()->getTargetTriple());
  TargetLibraryInfo library(platform, function);
  AssumptionCache assumptions(*function);
  BasicAAResult byAddress(function->getDataLayout(), *function, library, assumptions);
  TypeBasedAAResult byTag(/*UsingTypeSanitizer=*/false);
  AAResults both(library);
  both.addAAResult(byAddress);
  both.addAAResult(byTag);
  BatchAAResults analysis(both);

  DenseMap<MemoryLocation, bool> known;
  for (LoadInst *load : ArrayRef(loads, loadCount)) {
    auto whole = MemoryLocation::getBeforeOrAfter(
        getUnderlyingObject(load->getPointerOperand(), /*MaxLookup=*/0), load->getAAMetadata());
    auto [answer, isNew] = known.try_emplace(whole);
    if (isNew)
      answer->second = any_of(ArrayRef(writers, writerCount), [&](Instruction *writer) {
        return isModSet(analysis.getModRefInfo(writer, whole));
      });
    *answers++ = answer->second;
  }
}
}
