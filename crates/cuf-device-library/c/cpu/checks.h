// What code that is built with -gpu=check calls. The link picks the calls that are inlined, so the
// subscripts cost nothing until a report wants them.

bool cufkitCpuAccess(const Thread *thread, void *site, const void *address, uint64_t bytes);
void cufkitCpuDescribe(const int64_t *subscripts);
void cufkitCpuUnsetValue(const Thread *thread, const void *site, const void *address, const int64_t *subscripts);
void cufkitCpuBadSubscript(const Thread *thread, const void *site, const char *name, int32_t dimension, const int64_t *values);
void cufkitCpuCheckFence(const Thread *thread, bool is_for_device);
void cufkitCpuCheckCall(const Thread *thread, const void *site);
void cufkitCpuCheckEnd(const Thread *thread);
bool cufkitCpuCheckRound(bool follows_barrier);

#define RARELY(condition) __builtin_expect(condition, false)
#define USUALLY(condition) __builtin_expect(condition, true)
#define APART __attribute__((noinline))
#define INLINED __attribute__((always_inline)) static inline
#define RUNNING (&(Thread){NULL, {tid_x, tid_y, tid_z}})
#define SUBSCRIPTS int64_t i, int64_t j, int64_t k, int64_t l, int64_t m

#define LOOK_AHEAD 16

typedef struct {
  uint64_t write, read;
} Cell;

typedef struct {
  uint64_t count;
  Cell *cells;
  uint64_t start, now, settled, fresh, launched, block_start, last_barrier, last[2];
} Shortcut;
AGREES(Shortcut, now, SHORTCUT_NOW_AT);
AGREES(Shortcut, last, SHORTCUT_LAST_AT);

INLINED Shortcut *shortcut_of(char *site) { return (Shortcut *)(site + SITE_SHORTCUT_AT); }

// An address within a cell gets high bits, and so is out of range.
INLINED uint64_t index_of(const void *address, uint64_t start, uint64_t bytes) {
  return __builtin_rotateright64((uint64_t)address - start, __builtin_ctzg(bytes, 0));
}

INLINED uint64_t own_record(const Shortcut *shortcut) { return shortcut->now | own_number << RECORD_THREAD_SHIFT; }

INLINED uint32_t threads_apart(uint64_t record, uint64_t now) { return (record ^ now) >> RECORD_THREAD_SHIFT & 1023; }

// Whether it is this thread's, with nothing since that orders accesses.
INLINED bool is_own(uint64_t record, uint64_t now) { return !((record ^ now) & RECORD_TIME_AND_THREAD); }

INLINED bool is_before(const Shortcut *shortcut, uint64_t record, uint64_t now) {
  return record < shortcut->settled ||
         (record >= shortcut->block_start && (!threads_apart(record, now) || record < shortcut->last_barrier));
}

// Neighbouring threads come next, which the processor cannot foresee where each walks along a row.
INLINED void look_ahead(const Cell *cell, const char *address, uint64_t bytes) {
  __builtin_prefetch(cell + LOOK_AHEAD, 1);
  __builtin_prefetch(address + LOOK_AHEAD * bytes);
}

// For any number of bytes.
APART void BUILTIN(check_bytes)(void *site, const void *address, uint64_t bytes, SUBSCRIPTS) {
  const char *start = address, *innermost = __builtin_frame_address(0);
  bool is_local = innermost <= start && start <= stack_end && bytes <= (uint64_t)(stack_end - start);
  if (!is_local && cufkitCpuAccess(RUNNING, site, address, bytes))
    cufkitCpuDescribe((int64_t[]){i, j, k, l, m});
}

// Answers false, and does nothing, unless the cell's accesses plainly come before.
INLINED bool record_plainly(const Shortcut *shortcut, const void *address, uint64_t bytes, bool is_write) {
  uint64_t index = index_of(address, shortcut->start, bytes), now = own_record(shortcut);
  if (index >= shortcut->count || !is_before(shortcut, shortcut->cells[index].write, now))
    return false;
  Cell *cell = shortcut->cells + index;
  if (is_before(shortcut, cell->read, now)) {
    *cell = is_write ? (Cell){now, 0} : (Cell){cell->write, now};
    return true;
  }
  // Of two readers with no order, the first is the one that a later write would race with.
  bool may_have_met = cell->read >= shortcut->block_start && cell->read < shortcut->fresh && threads_apart(cell->read, now) < WARP_SIZE;
  return !is_write && cell->read >= shortcut->launched && !may_have_met;
}

__attribute__((cold)) APART static void consider(void *site, const void *address, uint64_t bytes, bool is_write, SUBSCRIPTS) {
  if (!record_plainly(shortcut_of(site), address, bytes, is_write))
    BUILTIN(check_bytes)(site, address, bytes, i, j, k, l, m);
}

// For these the size is the site's one size, and a power of two.
APART void BUILTIN(check_read)(void *site, const void *address, uint64_t bytes, SUBSCRIPTS) {
  const Shortcut *shortcut = shortcut_of(site);
  uint64_t index = index_of(address, shortcut->start, bytes);
  if (USUALLY(index < shortcut->count)) {
    Cell *cell = shortcut->cells + index;
    if (USUALLY(cell->write < shortcut->settled) || is_own(cell->write, own_record(shortcut))) {
      if (cell->read >= shortcut->fresh)
        return;
      if (USUALLY(cell->read < shortcut->settled)) {
        cell->read = own_record(shortcut);
        return look_ahead(cell, address, bytes);
      }
    }
  }
  consider(site, address, bytes, false, i, j, k, l, m);
}

APART void BUILTIN(check_write)(void *site, const void *address, uint64_t bytes, SUBSCRIPTS) {
  const Shortcut *shortcut = shortcut_of(site);
  uint64_t index = index_of(address, shortcut->start, bytes), now = own_record(shortcut);
  if (USUALLY(index < shortcut->count)) {
    Cell *cell = shortcut->cells + index;
    if (USUALLY((cell->write < shortcut->settled || is_own(cell->write, now)) &&
                (cell->read < shortcut->settled || is_own(cell->read, now)))) {
      *cell = (Cell){now, 0};
      return look_ahead(cell, address, bytes);
    }
  }
  consider(site, address, bytes, true, i, j, k, l, m);
}

// For a read that can race with nothing, of a variable that has room for so many.
APART void BUILTIN(check_within)(const void *variable, uint64_t count, void *site, const void *address, uint64_t bytes, SUBSCRIPTS) {
  if (RARELY(index_of(address, (uint64_t)variable, bytes) >= count))
    consider(site, address, bytes, false, i, j, k, l, m);
}

// Follows a read's check where an atomic operation on the same place may come next.
APART void BUILTIN(check_visit)(void *site, const void *address) {
  Shortcut *shortcut = shortcut_of(site);
  if (shortcut->count)
    shortcut->last[0] = (uint64_t)address, shortcut->last[1] = own_record(shortcut);
}

__attribute__((cold)) APART static void unset_value(const void *site, const void *address, SUBSCRIPTS) {
  cufkitCpuUnsetValue(RUNNING, site, address, (int64_t[]){i, j, k, l, m});
}
APART void BUILTIN(check_value)(const void *site, const void *address, bool has_mark, SUBSCRIPTS) {
  if (RARELY(has_mark))
    unset_value(site, address, i, j, k, l, m);
}

__attribute__((cold)) APART static void bad_subscript(const void *site, const char *name, int32_t dimension, int64_t value, int64_t lower, int64_t upper) {
  cufkitCpuBadSubscript(RUNNING, site, name, dimension, (int64_t[]){value, lower, upper});
}
// An object passes the element's address first, and the link puts the site there.
APART void BUILTIN(subscript)(const void *site, const char *name, int32_t dimension, int64_t value, int64_t lower, int64_t upper) {
  uint64_t extent = upper < lower ? 0 : (uint64_t)upper - lower + 1;
  if (RARELY((uint64_t)value - lower >= extent))
    bad_subscript(site, name, dimension, value, lower, upper);
}

APART void BUILTIN(check_fence)(bool is_for_device) { cufkitCpuCheckFence(RUNNING, is_for_device); }
APART void BUILTIN(check_call)(const void *site) { cufkitCpuCheckCall(RUNNING, site); }
APART void BUILTIN(check_end)(void) { cufkitCpuCheckEnd(RUNNING); }

// Answers whether the round is to take its threads from the last to the first.
bool BUILTIN(check_round)(bool follows_barrier) { return cufkitCpuCheckRound(follows_barrier); }
