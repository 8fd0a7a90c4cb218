// The device library for NVIDIA's GPUs. Maths comes from libdevice.

#include "gpu/target.h"

#define VENDOR_MATHS(name, suffix, bits) __nv_##name##suffix
#include "gpu/fortran.h"

#include "nvidia_cache_hints.h"

#include "cache_hints.h"
#include "clock.h"
#include "groups.h"
#include "random/builtins.h"

int vprintf(const char *format, const void *arguments);

static void print_text(const char *text, size_t length UNUSED) { vprintf("%s", &text); }

#define REGISTER(type, name, register)                                                             \
  type read_##name(void) INTRINSIC("nvvm.read.ptx.sreg." register);                                \
  type BUILTIN(name)(void) { return read_##name(); }
#define REGISTERS(name)                                                                            \
  REGISTER(uint32_t, name##_x, #name ".x")                                                         \
  REGISTER(uint32_t, name##_y, #name ".y")                                                         \
  REGISTER(uint32_t, name##_z, #name ".z")
REGISTERS(tid) REGISTERS(ctaid) REGISTERS(ntid) REGISTERS(nctaid)
REGISTER(int32_t, clock, "clock")
REGISTER(int64_t, clock64, "clock64")
REGISTER(int64_t, global_timer, "globaltimer")

extern __attribute__((address_space(3), aligned(16))) char BUILTIN(dynamic_area)[];
void *BUILTIN(dynamic_shared)(void) { return (void *)BUILTIN(dynamic_area); }

void wait_for_block(int32_t barrier) INTRINSIC("nvvm.barrier.cta.sync.aligned.all");
bool reduce_and(int32_t barrier, bool vote) INTRINSIC("nvvm.barrier.cta.red.and.aligned.all");
bool reduce_or(int32_t barrier, bool vote) INTRINSIC("nvvm.barrier.cta.red.or.aligned.all");
int32_t reduce_count(int32_t barrier, bool vote) INTRINSIC("nvvm.barrier.cta.red.popc.aligned.all");
void BUILTIN(barrier)(void) { wait_for_block(0); }
int32_t BUILTIN(barrier_and)(int32_t vote) { return reduce_and(0, vote); }
int32_t BUILTIN(barrier_or)(int32_t vote) { return reduce_or(0, vote); }
int32_t BUILTIN(barrier_count)(int32_t vote) { return reduce_count(0, vote); }

// A builtin that is exactly one intrinsic.
#define FORWARD(type, name, intrinsic, parameters, arguments)                                      \
  type forwarded_##name parameters INTRINSIC("nvvm." intrinsic);                                   \
  type BUILTIN(name) parameters { return forwarded_##name arguments; }
FORWARD(void, fence_block, "membar.cta", (void), ())
FORWARD(void, fence_device, "membar.gl", (void), ())
FORWARD(void, fence_system, "membar.sys", (void), ())
FORWARD(uint32_t, warp_active_lanes, "activemask", (void), ())
FORWARD(void, warp_barrier, "bar.warp.sync", (uint32_t mask), (mask))
FORWARD(uint32_t, match_any, "match.any.sync.i32", (uint32_t mask, uint32_t value), (mask, value))
FORWARD(uint32_t, match_any64, "match.any.sync.i64", (uint32_t mask, uint64_t value), (mask, value))

// Programs let lanes outside the mask make the call too. The hardware then counts their votes.
uint32_t ballot_of_callers(uint32_t mask, bool vote) INTRINSIC("nvvm.vote.ballot.sync");
uint32_t BUILTIN(vote_ballot)(uint32_t mask, bool vote) { return ballot_of_callers(mask, vote) & mask; }
bool BUILTIN(vote_any)(uint32_t mask, bool vote) { return BUILTIN(vote_ballot)(mask, vote) != 0; }
bool BUILTIN(vote_all)(uint32_t mask, bool vote) { return BUILTIN(vote_ballot)(mask, !vote) == 0; }

#define CLUSTER_REGISTERS(name)                                                                    \
  REGISTER(uint32_t, cluster_##name##_x, "cluster." #name ".x")                                    \
  REGISTER(uint32_t, cluster_##name##_y, "cluster." #name ".y")                                    \
  REGISTER(uint32_t, cluster_##name##_z, "cluster." #name ".z")
CLUSTER_REGISTERS(ctaid) CLUSTER_REGISTERS(nctaid)
REGISTER(uint32_t, cluster_ctarank, "cluster.ctarank")
REGISTER(uint32_t, cluster_nctarank, "cluster.nctarank")

// The first releases the thread's writes to the cluster, and the second acquires the others'.
void arrive_in_cluster(void) INTRINSIC("nvvm.barrier.cluster.arrive");
void wait_for_cluster(void) INTRINSIC("nvvm.barrier.cluster.wait");
void BUILTIN(barrier_of_cluster)(const void *group UNUSED) { arrive_in_cluster(), wait_for_cluster(); }

void *shared_of_block(const void *address, uint32_t rank) INTRINSIC("nvvm.mapa");
int64_t BUILTIN(map_shared)(const void *address, int32_t rank) { return (int64_t)shared_of_block(address, rank - 1); }

// A cooperative launch puts in two environment registers the address of two words for the grid's
// own use. The second starts with its low 31 bits clear, and must be left so.
REGISTER(uint32_t, workspace_high, "envreg1")
REGISTER(uint32_t, workspace_low, "envreg2")

// The blocks' shares add up to the counter's top bit, which therefore turns when the last arrives.
void BUILTIN(grid_barrier)(void) {
  BUILTIN(barrier)();
  if (read_tid_x() + read_tid_y() + read_tid_z() == 0) {
    uint32_t *workspace = (uint32_t *)((uint64_t)read_workspace_high() << 32 | read_workspace_low());
    if (!workspace)
      __builtin_trap();
    const uint32_t turn = 1u << 31, others = read_nctaid_x() * read_nctaid_y() * read_nctaid_z() - 1;
    uint32_t share = read_ctaid_x() + read_ctaid_y() + read_ctaid_z() == 0 ? turn - others : 1;
    BUILTIN(fence_device)();
    uint32_t before = __atomic_fetch_add(&workspace[1], share, __ATOMIC_RELAXED);
    while (((*(volatile uint32_t *)&workspace[1] ^ before) & turn) == 0) {
    }
    BUILTIN(fence_device)();
  }
  BUILTIN(barrier)();
}

// The last operand has the bits of a lane's number that pick its group, and the lane at which the
// mode stops. PTX looks at only five bits of a step.
#define SHUFFLE_MODE(mode, name, operand, last_lane)                                               \
  uint32_t shfl_##mode(uint32_t mask, uint32_t value, uint32_t step, uint32_t limits)              \
      INTRINSIC("nvvm.shfl.sync." name ".i32");                                                    \
  static uint64_t shuffled_##mode(uint64_t bits, uint32_t step, uint32_t width, bool is_wide) {    \
    uint32_t limits = (WARP_SIZE - width) << 8 | (last_lane);                                      \
    uint64_t high = is_wide ? shfl_##mode(-1, bits >> 32, operand, limits) : 0;                    \
    return high << 32 | shfl_##mode(-1, bits, operand, limits);                                    \
  }
SHUFFLE_MODE(index, "idx", step - 1, WARP_SIZE - 1)
SHUFFLE_MODE(up, "up", step < WARP_SIZE ? step : 0, 0)
SHUFFLE_MODE(down, "down", step < WARP_SIZE ? step : 0, WARP_SIZE - 1)
SHUFFLE_MODE(xor, "bfly", step, WARP_SIZE - 1)

#define SHUFFLED(mode, ...) shuffled_##mode(__VA_ARGS__)
#include "shuffles.h"
