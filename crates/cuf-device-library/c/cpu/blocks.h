// What blocks do together, in a grid or in a cluster.

void cufkitCpuGridBarrier(void), cufkitCpuClusterBarrier(void);
int64_t cufkitCpuMapShared(const void *address, int32_t rank);

// The first thread to go on waits for its block, since any one may have returned.
static _Thread_local bool is_unmet;
#define MEET_BLOCKS(wait)                                                                          \
  is_unmet = true;                                                                                 \
  BUILTIN(barrier)();                                                                              \
  if (is_unmet)                                                                                    \
    is_unmet = false, wait();                                                                      \
  BUILTIN(barrier)();

void BUILTIN(grid_barrier)(void) { MEET_BLOCKS(cufkitCpuGridBarrier) }
void BUILTIN(barrier_of_cluster)(const void *group __attribute__((unused))) { MEET_BLOCKS(cufkitCpuClusterBarrier) }

#define PLACE(axis, number) BUILTIN(ctaid_##axis)() % BUILTIN(cluster_nctaid_##axis)()
TRIPLE(cluster_ctaid, PLACE)

uint32_t BUILTIN(cluster_nctarank)(void) {
  return BUILTIN(cluster_nctaid_x)() * BUILTIN(cluster_nctaid_y)() * BUILTIN(cluster_nctaid_z)();
}

uint32_t BUILTIN(cluster_ctarank)(void) {
  uint32_t row = BUILTIN(cluster_ctaid_y)() + BUILTIN(cluster_nctaid_y)() * BUILTIN(cluster_ctaid_z)();
  return BUILTIN(cluster_ctaid_x)() + BUILTIN(cluster_nctaid_x)() * row;
}

int64_t BUILTIN(map_shared)(const void *address, int32_t rank) { return cufkitCpuMapShared(address, rank); }

static _Thread_local char anchor;
void *BUILTIN(locate_anchor)(void) { return &anchor; }
