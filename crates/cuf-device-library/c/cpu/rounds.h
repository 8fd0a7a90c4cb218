// What the driver of the thread loops does between two rounds. Each array has an element for every
// thread that a block can have, so whole warps can be read and written. `present` has a mask for each warp.

typedef uint32_t Lanes __attribute__((ext_vector_type(WARP_SIZE), aligned(4)));
typedef uint64_t WideLanes __attribute__((ext_vector_type(WARP_SIZE), aligned(8)));
typedef bool Truths __attribute__((ext_vector_type(WARP_SIZE)));

#define MASK_OF(comparison) __builtin_bit_cast(uint32_t, __builtin_convertvector(comparison, Truths))
#define EACH_WARP _Pragma("clang loop unroll(disable) vectorize(disable)") for (uint32_t warp = 0; warp * WARP_SIZE < threads; warp++)

static uint32_t lanes_of(uint32_t warp, uint32_t threads) {
  uint32_t left = threads - warp * WARP_SIZE;
  return left < WARP_SIZE ? (1u << left) - 1 : -1u;
}

// Of some threads: the number of the first, one more than that of the last, and how many between them are not among them.
typedef struct {
  int64_t first, end, gaps;
} Window;

// Of those that are present from `start` up to `end`.
static inline Window window_of(const uint32_t *present, uint32_t start, uint32_t end) {
  Window window = {start, start, 0};
  uint32_t count = 0;
  _Pragma("clang loop unroll(disable)") for (uint32_t warp = start / WARP_SIZE; warp * WARP_SIZE < end; warp++) {
    uint32_t base = warp * WARP_SIZE, lanes = present[warp] & lanes_of(warp, end) & -1u << (start > base ? start - base : 0);
    if (lanes) {
      window.first = count ? window.first : base + __builtin_ctz(lanes);
      window.end = base + WARP_SIZE - __builtin_clz(lanes);
      count += __builtin_popcount(lanes);
    }
  }
  window.gaps = window.end - window.first - count;
  return window;
}

// Finds the threads that wait at a place; with no `places`, all do.
void BUILTIN(find_present)(uint32_t *present, Window *window, const Lanes *places, uint32_t place, uint32_t threads) {
  if (places) {
    EACH_WARP present[warp] = lanes_of(warp, threads) & MASK_OF(places[warp] == place);
    *window = window_of(present, 0, threads);
  } else {
    EACH_WARP present[warp] = lanes_of(warp, threads);
    *window = (Window){0, threads, 0};
  }
}

// Counts from the row's start. At an array's edge the block's window has gaps, and each row's has none.
void BUILTIN(find_in_row)(Window *row, const Window *block, const uint32_t *present, int64_t start, int64_t width) {
  Window window = block->gaps ? window_of(present, start, start + width) : *block;
#define WITHIN_ROW(number) (number < start ? 0 : number - start < width ? number - start : width)
  *row = (Window){WITHIN_ROW(window.first), WITHIN_ROW(window.end), window.gaps};
}

void BUILTIN(answer_exchanges)(Lanes *answers, const Lanes *brought, const uint32_t *present, uint32_t threads, Lanes *delivered, uint32_t bytes) {
  EACH_WARP if (present[warp]) {
    answers[warp] = present[warp];
    if (bytes == 8)
      ((WideLanes *)delivered)[warp] = ((const WideLanes *)brought)[warp];
    else
      delivered[warp] = brought[warp];
  }
}

void BUILTIN(answer_ballots)(Lanes *answers, const Lanes *votes, const uint32_t *present, uint32_t threads) {
  EACH_WARP answers[warp] = present[warp] & MASK_OF(votes[warp] != 0);
}

void BUILTIN(answer_matches)(uint32_t *answers, const WideLanes *values, const uint32_t *present, uint32_t threads) {
  for (uint32_t thread = 0; thread < threads; thread++) {
    uint32_t warp = thread / WARP_SIZE;
    answers[thread] = present[warp] & MASK_OF(values[warp] == ((const uint64_t *)values)[thread]);
  }
}

void BUILTIN(answer_count)(Lanes *answers, const Lanes *votes, const uint32_t *present, uint32_t threads) {
  uint32_t count = 0;
  EACH_WARP count += __builtin_popcount(present[warp] & MASK_OF(votes[warp] != 0));
  EACH_WARP answers[warp] = count;
}

void BUILTIN(fetch)(const char *start, uint64_t bytes) {
  enum { LINE_BYTES = 64, READING = 0, NEAREST = 3 };
  _Pragma("clang loop unroll(disable)") for (uint64_t offset = 0; offset < bytes; offset += LINE_BYTES)
    __builtin_prefetch(start + offset, READING, NEAREST);
}

// Of the widest gang that this processor can run, or 0. The features are those of thread_loops/gangs/processors.rs.
int32_t BUILTIN(vector_bits)(void) {
#define HAS __builtin_cpu_supports
  if (!(HAS("avx2") && HAS("bmi")))
    return 0;
  return HAS("avx512f") && HAS("avx512vl") && HAS("avx512dq") && HAS("avx512bw") ? 512 : 256;
#undef HAS
}
