// Under the checks, picks the tiles of a block's plane that are rehearsed, and the threads that run singly.
//
// Tiles are as large as can be until one is not cleared. From then on each has one row, and the rows come in the
// round's direction.
//
// Each round keeps an account, in which a thread's checks cost ONE_THREAD. While its rehearsals have cost much more
// than they have saved, its threads run singly, and pay that off so slowly that little time can be lost.

#define ONE_THREAD 16
#define MOST_DEBT (256 * ONE_THREAD)
#define MOST_CREDIT (1024 * ONE_THREAD)

typedef struct {
  int64_t *debt;
  uint16_t width, height, rows_done;
  bool is_backwards, is_wary;
  // For each row, how many of its threads have run.
  uint16_t progress[MAX_BLOCK_THREADS];
} Tiling;
_Static_assert(sizeof(Tiling) <= TILING_BYTES, "the driver makes room for it");

INLINED void become_wary(Tiling *tiling) { tiling->is_wary = true, tiling->rows_done = 0; }

void BUILTIN(begin_tiles)(Tiling *tiling, int64_t *debt, int64_t width, int32_t height, bool is_backwards) {
  tiling->debt = debt, tiling->width = width, tiling->height = height, tiling->rows_done = 0;
  tiling->is_backwards = is_backwards, tiling->is_wary = height == 1;
  for (int32_t y = 0; y < height; y++)
    tiling->progress[y] = 0;
}

// Answers false once every thread has run. A tile of no width is not to be rehearsed.
bool BUILTIN(offer_tile)(Tiling *tiling, Rehearsal *tile) {
  bool is_resting = *tiling->debt > MOST_DEBT;
  if (is_resting && !tiling->is_wary)
    become_wary(tiling);
  for (; tiling->rows_done < tiling->height; tiling->rows_done++) {
    int64_t y = tiling->is_wary && tiling->is_backwards ? tiling->height - 1 - tiling->rows_done : tiling->rows_done;
    int64_t x = tiling->progress[y], rows = 1;
    if (x == tiling->width)
      continue;
    while (!tiling->is_wary && y + rows < tiling->height && tiling->progress[y + rows] == x)
      rows++;
    tile->corner[0] = x, tile->corner[1] = y, tile->size[0] = is_resting ? 0 : tiling->width - x, tile->size[1] = rows;
    return true;
  }
  return false;
}

// A sweep costs about as much as sixteen accesses, and following a loop as much as three threads.
INLINED int64_t cost_of(const Rehearsal *tile) {
  uint32_t sweeps = tile->count < MAX_SWEEPS ? tile->count : MAX_SWEEPS, accesses = 2;
  for (uint32_t sweep = 0; sweep < sweeps; sweep++)
    accesses += tile->sweeps[sweep].repeats;
  return 3 * ONE_THREAD + 16 * ONE_THREAD * (sweeps + 2) / accesses;
}

// Answers where the threads end that are to run singly, after the cleared part of the tile's first row.
int64_t BUILTIN(close_tile)(Tiling *tiling, const Rehearsal *tile) {
  int64_t *debt = tiling->debt, x = tile->corner[0], cleared = tile->size[0] * tile->size[1];
  uint16_t *progress = tiling->progress + tile->corner[1];
  if (*debt > MOST_DEBT) {
    *debt -= tiling->width - x;
    return *progress = tiling->width;
  } else if (cleared) {
    *debt += cost_of(tile) - cleared * ONE_THREAD;
    *debt = *debt < -MOST_CREDIT ? -MOST_CREDIT : *debt;
    for (int64_t row = 0; row < tile->size[1]; row++)
      progress[row] = x + tile->size[0];
    return *progress;
  }
  // Much of the tile's memory may have been searched.
  *debt += cost_of(tile) + (tiling->width - x) * tile->size[1] * ONE_THREAD / 8;
  if (!tiling->is_wary) {
    become_wary(tiling);
    return x;
  }
  // One thread's checks show the device the storage of each site, which may be all that was lacking.
  return ++*progress;
}
