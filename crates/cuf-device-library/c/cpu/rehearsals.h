// What a rehearsal calls. It follows a tile of threads at once: a value is that of the first thread, and
// grows by one slope along a row and by another from row to row.

typedef struct {
  void *site;
  uint64_t start, bytes;
  int64_t strides[2], step;
  uint64_t repeats;
} Sweep;
AGREES(Sweep, strides, SWEEP_STRIDES_AT);
AGREES(Sweep, repeats, SWEEP_REPEATS_AT);

typedef struct {
  int64_t corner[2], size[2];
  uint64_t count;
  Sweep sweeps[MAX_SWEEPS];
} Rehearsal;
AGREES(Rehearsal, sweeps, REHEARSAL_SWEEPS_AT);

bool cufkitCpuCheckSweeps(const Sweep *sweeps, uint64_t count, uint64_t first_thread, const int64_t *size);

// A loop that has gone astray must come to its report.
#define MAX_REPEATS (1 << 22)

// The value at `last` has another sign than the first.
APART static int64_t first_to_differ(__int128 first, __int128 slope, int64_t last) {
  for (int64_t alike = 0; last - alike > 1;) {
    int64_t middle = (alike + last) / 2;
    *((first + slope * middle < 0) == (first < 0) ? &alike : &last) = middle;
  }
  return last;
}

INLINED int64_t count_alike(__int128 first, __int128 slope, int64_t count) {
  return USUALLY((first + slope * (count - 1) < 0) == (first < 0)) ? count : first_to_differ(first, slope, count - 1);
}

// Shrinks the tile until all its threads agree on whether `left < right`.
void BUILTIN(rehearse_less)(int64_t *size, int64_t left, int64_t left_x, int64_t left_y, int64_t right, int64_t right_x, int64_t right_y) {
  __int128 first = (__int128)left - right, x = (__int128)left_x - right_x, y = (__int128)left_y - right_y;
  size[0] = count_alike(first, x, size[0]);
  size[1] = count_alike(first + x * (size[0] - 1), y, count_alike(first, y, size[1]));
}

bool BUILTIN(rehearse_within)(const int64_t *size, int64_t first, int64_t x, int64_t y, int64_t least, int64_t most) {
  __int128 across = (__int128)x * (size[0] - 1), down = (__int128)y * (size[1] - 1);
  return (least <= first + (x < 0 ? across : 0) + (y < 0 ? down : 0)) & (first + (x > 0 ? across : 0) + (y > 0 ? down : 0) <= most);
}

void BUILTIN(rehearse_keep)(Rehearsal *rehearsal, const Sweep *sweep) {
  if (sweep->repeats && rehearsal->count++ < MAX_SWEEPS)
    rehearsal->sweeps[rehearsal->count - 1] = *sweep;
}

// `open` has the accesses of this check so far. It takes one that continues them, and is otherwise kept and begun anew.
bool BUILTIN(rehearse_access)(Rehearsal *rehearsal, Sweep *open, void *site, const void *address, uint64_t bytes, int64_t x, int64_t y) {
  uint64_t start = (uint64_t)address;
  int64_t step = open->repeats == 1 ? (int64_t)(start - open->start) : open->step;
  if (open->repeats && site == open->site && x == open->strides[0] && y == open->strides[1] && start == open->start + step * open->repeats) {
    open->step = step;
    return ++open->repeats < MAX_REPEATS;
  }
  BUILTIN(rehearse_keep)(rehearsal, open);
  *open = (Sweep){site, start, bytes, {x, y}, 0, 1};
  return rehearsal->count <= MAX_SWEEPS;
}

// Answers whether the tile may run with no checks.
bool BUILTIN(rehearse_end)(Rehearsal *rehearsal, const int64_t *size, uint64_t first_thread) {
  uint64_t count = rehearsal->count;
  rehearsal->size[0] = size[0], rehearsal->size[1] = size[1];
  return !count || (count <= MAX_SWEEPS && cufkitCpuCheckSweeps(rehearsal->sweeps, count, first_thread, rehearsal->size));
}
