// The builtins of the CPU device. The records mirror cuf-abi's `cpu` module.

// Debug information is for the variables that show a thread's position, and a debugger steps over the rest.
#pragma clang attribute push(__attribute__((nodebug)), apply_to = hasType(functionType))

#include "builtins.h"

// The thread loops look for the calls of these, so the library's own must stay calls.
#define KEPT __attribute__((noinline, convergent))
KEPT void BUILTIN(barrier)(void), BUILTIN(warp_barrier)(uint32_t);
KEPT int32_t BUILTIN(barrier_count)(int32_t);
KEPT uint32_t BUILTIN(vote_ballot)(uint32_t, bool), BUILTIN(match_any64)(uint32_t, uint64_t);
__attribute__((noinline)) DECLARE_TRIPLE(tid);
__attribute__((noinline)) DECLARE_TRIPLE(ntid);
__attribute__((noinline)) DECLARE_TRIPLE(ctaid);
__attribute__((noinline)) DECLARE_TRIPLE(cluster_nctaid);

#include "cache_hints.h"
#include "clock.h"
#include "descriptor.h"
#include "groups.h"
#include "libdevice.h"
#include "own_types.h"
#include "random/builtins.h"
#include "roundings.h"

typedef struct {
  uint32_t index[3], size[3], grid[3];
  void *dynamic_shared;
  uint32_t cluster[3];
} Block;

typedef struct {
  const Block *block;
  uint32_t index[3];
} Thread;

#define AGREES(type, field, offset) _Static_assert(__builtin_offsetof(type, field) == offset, #field)
AGREES(Block, size, BLOCK_SIZE_AT);
AGREES(Block, grid, BLOCK_GRID_AT);
AGREES(Block, dynamic_shared, BLOCK_SHARED_AT);
AGREES(Block, cluster, BLOCK_CLUSTER_AT);
AGREES(Thread, index, THREAD_INDEX_AT);

typedef struct {
  uint32_t arrived, in_favour;
} Votes;

Votes cufkitCpuBarrier(const Thread *thread, bool vote);
uint32_t cufkitCpuExchange(const Thread *thread, uint32_t mask, uint64_t value, uint64_t *values);
void cufkitCpuStepAt(const Thread *thread, uint32_t rank);

// Separate scalars whose addresses are never taken, so that LLVM keeps them in registers across a
// kernel's stores.
static _Thread_local uint32_t tid_x, tid_y, tid_z, ctaid_x, ctaid_y, ctaid_z;
static _Thread_local uint32_t ntid_x, ntid_y, ntid_z, nctaid_x, nctaid_y, nctaid_z;
static _Thread_local uint32_t cluster_x, cluster_y, cluster_z;
static _Thread_local void *dynamic_shared;
static _Thread_local const Thread *current;
static _Thread_local uint32_t own_number;
// The record that the device passes is the outermost thing on the thread's stack.
static _Thread_local const char *stack_end;

#define TID(axis, number) tid_##axis
#define CTAID(axis, number) ctaid_##axis
#define NTID(axis, number) ntid_##axis
#define NCTAID(axis, number) nctaid_##axis
#define CLUSTER(axis, number) cluster_##axis
TRIPLE(cluster_nctaid, CLUSTER)
TRIPLE(tid, TID)
TRIPLE(ctaid, CTAID)
TRIPLE(ntid, NTID)
TRIPLE(nctaid, NCTAID)

void *BUILTIN(dynamic_shared)(void) { return __builtin_assume_aligned(dynamic_shared, 16); }

// The generated entry points of kernels call these three.

void BUILTIN(enter_block)(const Block *block) {
  ctaid_x = block->index[0], ctaid_y = block->index[1], ctaid_z = block->index[2];
  ntid_x = block->size[0], ntid_y = block->size[1], ntid_z = block->size[2];
  nctaid_x = block->grid[0], nctaid_y = block->grid[1], nctaid_z = block->grid[2];
  cluster_x = block->cluster[0], cluster_y = block->cluster[1], cluster_z = block->cluster[2];
  dynamic_shared = block->dynamic_shared;
  stack_end = (const char *)block;
}

void BUILTIN(enter_position)(uint32_t x, uint32_t y, uint32_t z, uint32_t number) {
  tid_x = x, tid_y = y, tid_z = z, own_number = number;
}

// Nothing reads these but a debugger, so optimising removes them.
typedef struct {
  int32_t x, y, z;
} dim3;
_Thread_local dim3 threadidx, blockidx, blockdim, griddim;
#define SHOW(triple, first) (dim3){triple[0] + first, triple[1] + first, triple[2] + first}

static void resume(const Thread *thread) {
  threadidx = SHOW(thread->index, 1);
  current = thread;
  stack_end = (const char *)thread;
  uint32_t x = thread->index[0], y = thread->index[1], z = thread->index[2];
  BUILTIN(enter_position)(x, y, z, x + ntid_x * (y + ntid_y * z));
}

void BUILTIN(enter_thread)(const Thread *thread) {
  const Block *block = thread->block;
  blockidx = SHOW(block->index, 1), blockdim = SHOW(block->size, 0), griddim = SHOW(block->grid, 0);
  BUILTIN(enter_block)(block);
  resume(thread);
}

// The other threads of the block run on this system thread meanwhile.
static Votes meet_block(bool vote) {
  const Thread *self = current;
  Votes votes = cufkitCpuBarrier(self, vote);
  resume(self);
  return votes;
}

void BUILTIN(barrier)(void) { meet_block(false); }
int32_t BUILTIN(barrier_count)(int32_t vote) { return meet_block(vote != 0).in_favour; }
int32_t BUILTIN(barrier_or)(int32_t vote) { return BUILTIN(barrier_count)(vote) != 0; }
int32_t BUILTIN(barrier_and)(int32_t vote) { return !BUILTIN(barrier_or)(!vote); }

void BUILTIN(step)(uint32_t rank) {
  const Thread *self = current;
  cufkitCpuStepAt(self, rank);
  resume(self);
}

#include "cpu/blocks.h"
#include "cpu/checks.h"
#include "cpu/rehearsals.h"
#include "cpu/rounds.h"
#include "cpu/stand_ins.h"
#include "cpu/tiles.h"

void BUILTIN(fence_block)(void) { __atomic_signal_fence(__ATOMIC_SEQ_CST); }
void BUILTIN(fence_device)(void) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
// Marks a stop of the thread loops, whose driver makes the fence.
void BUILTIN(fence_step)(void) { BUILTIN(fence_device)(); }
void BUILTIN(fence_system)(void) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }

static uint32_t meet_warp(uint32_t mask, uint64_t value, uint64_t *values) {
  const Thread *self = current;
  uint32_t came = cufkitCpuExchange(self, mask, value, values);
  resume(self);
  return came;
}

// The lanes of `mask` that brought `value` along, given what this one brings.
static uint32_t lanes_with(uint64_t value, uint32_t mask, uint64_t brought) {
  uint64_t values[WARP_SIZE];
  uint32_t came = meet_warp(mask, brought, values), lanes = 0;
  for (uint32_t lane = 0; lane < WARP_SIZE; lane++)
    if ((came >> lane & 1) && values[lane] == value)
      lanes |= 1u << lane;
  return lanes;
}

void BUILTIN(warp_barrier)(uint32_t mask) { lanes_with(0, mask, 0); }
uint32_t BUILTIN(vote_ballot)(uint32_t mask, bool vote) { return lanes_with(true, mask, vote) & mask; }
bool BUILTIN(vote_any)(uint32_t mask, bool vote) { return BUILTIN(vote_ballot)(mask, vote) != 0; }
bool BUILTIN(vote_all)(uint32_t mask, bool vote) { return BUILTIN(vote_ballot)(mask, !vote) == 0; }
uint32_t BUILTIN(match_any)(uint32_t mask, uint32_t value) { return BUILTIN(match_any64)(mask, value); }
uint32_t BUILTIN(match_any64)(uint32_t mask, uint64_t value) { return lanes_with(value, mask, value) & mask; }

// Lanes are together if they call from one place.
__attribute__((noinline)) uint32_t BUILTIN(warp_active_lanes)(void) {
  uint64_t place = (uint64_t)__builtin_return_address(0);
  return lanes_with(place, 0, place);
}

__attribute__((noinline)) uint32_t BUILTIN(own_lane)(void) { return own_number % WARP_SIZE; }

// The value of the lane that is so far from this one; or this one's, if it does not move or that lane does not come.
KEPT uint64_t BUILTIN(exchange64)(uint64_t value, bool is_moved, int32_t distance) {
  uint64_t values[WARP_SIZE];
  uint32_t lane = own_number % WARP_SIZE + (is_moved ? distance : 0);
  return meet_warp(-1, value, values) >> lane & 1 ? values[lane] : value;
}
KEPT uint32_t BUILTIN(exchange)(uint32_t value, bool is_moved, int32_t distance) {
  return BUILTIN(exchange64)(value, is_moved, distance);
}

// A shift has one distance for all the lanes, so the thread loops need no gather for it.
#define DISTANCE_up(step, width) -step
#define DISTANCE_down(step, width) step
#define DISTANCE_xor(step, width) source_xor(lane, step, width) - lane
#define DISTANCE_index(step, width) source_index(lane, step, width) - lane
#define SHUFFLED(mode, bits, step, width, is_wide)                                                 \
  ({                                                                                               \
    uint32_t lane = BUILTIN(own_lane)(), distance = DISTANCE_##mode(step, width);                  \
    bool is_moved = source_##mode(lane, step, width) != lane;                                      \
    is_wide ? BUILTIN(exchange64)(bits, is_moved, distance) : BUILTIN(exchange)(bits, is_moved, distance); \
  })
#include "shuffles.h"

void free(void *address);
void _FortranAAllocatableDeallocateNoFinal(Descriptor *variable, SOURCE);

// Flang's runtime knows the allocators other than `malloc`.
void BUILTIN(free_storage)(Descriptor *variable) {
  if (variable->base && variable->extra & ALLOCATOR_BITS)
    _FortranAAllocatableDeallocateNoFinal(variable, NULL, 0);
  else
    free(variable->base);
}

struct timespec {
  int64_t seconds, nanoseconds;
};
int clock_gettime(int clock, struct timespec *time);

// The device's clock runs at 1 GHz.
int64_t BUILTIN(global_timer)(void) {
  enum { MONOTONIC = 1 };
  struct timespec time;
  clock_gettime(MONOTONIC, &time);
  return time.seconds * 1000000000 + time.nanoseconds;
}

int64_t BUILTIN(clock64)(void) { return BUILTIN(global_timer)(); }
int32_t BUILTIN(clock)(void) { return (int32_t)BUILTIN(global_timer)(); }

#pragma clang attribute pop
