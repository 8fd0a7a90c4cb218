// Under the checks, picks the tiles of a block's plane that are rehearsed, and the threads that run singly.
//
// Tiles are as large as can be until a rehearsal fails. From then on each has one row, and the rows come in the round's direction.

// A rehearsal that clears fewer threads has cost more than it saves.
#define FEWEST_WORTH_REHEARSING 4
// How many of those a row may have. One that clears no thread counts twice.
#define MOST_MISSES 4

typedef struct {
  uint16_t width, height, rows_done, misses;
  bool is_backwards, is_wary;
  // For each row, how many of its threads have run.
  uint16_t progress[MAX_BLOCK_THREADS];
} Tiling;
_Static_assert(sizeof(Tiling) <= TILING_BYTES, "the driver makes room for it");

void BUILTIN(begin_tiles)(Tiling *tiling, int64_t width, int32_t height, bool is_backwards) {
  tiling->width = width, tiling->height = height, tiling->rows_done = tiling->misses = 0;
  tiling->is_backwards = is_backwards, tiling->is_wary = height == 1;
  for (int32_t y = 0; y < height; y++)
    tiling->progress[y] = 0;
}

// Answers false once every thread has run.
bool BUILTIN(offer_tile)(Tiling *tiling, Rehearsal *tile) {
  for (; tiling->rows_done < tiling->height; tiling->rows_done++, tiling->misses = 0) {
    int64_t y = tiling->is_wary && tiling->is_backwards ? tiling->height - 1 - tiling->rows_done : tiling->rows_done;
    int64_t x = tiling->progress[y], rows = 1;
    if (x == tiling->width)
      continue;
    while (!tiling->is_wary && y + rows < tiling->height && tiling->progress[y + rows] == x)
      rows++;
    tile->corner[0] = x, tile->corner[1] = y, tile->size[0] = tiling->width - x, tile->size[1] = rows;
    return true;
  }
  return false;
}

// For the tile that was cleared. Answers up to where the next threads of its first row are to run singly.
int64_t BUILTIN(close_tile)(Tiling *tiling, const Rehearsal *tile) {
  int64_t end = tile->corner[0] + tile->size[0];
  bool has_failed = !tile->size[0];
  if (has_failed && !tiling->is_wary) {
    tiling->is_wary = true, tiling->rows_done = tiling->misses = 0;
    return end;
  }
  for (int64_t row = 1; row < tile->size[1]; row++)
    tiling->progress[tile->corner[1] + row] = end;
  tiling->misses += has_failed + (tile->size[0] * tile->size[1] < FEWEST_WORTH_REHEARSING);
  // One thread's checks show the device the storage of each site, which may be all that was lacking.
  return tiling->progress[tile->corner[1]] = tiling->misses >= MOST_MISSES ? tiling->width : end + has_failed;
}
