// Loads and stores that name a cache policy. One that bypasses a cache is volatile, so that it sees
// other threads' stores; the rest are ordinary.

#define LOAD(policy, qualifier, suffix, type)                                                      \
  type __ld##policy##_##suffix(const qualifier type *address) { return *address; }
#define STORE(policy, qualifier, suffix, type)                                                     \
  void __st##policy##_##suffix(qualifier type *address, type value) { *address = value; }
#define FOR_SCALARS(define, policy, qualifier)                                                     \
  define(policy, qualifier, i4, int32_t) define(policy, qualifier, i8, int64_t)                    \
  define(policy, qualifier, r4, float) define(policy, qualifier, r8, double)

FOR_SCALARS(LOAD, ca, ) FOR_SCALARS(LOAD, cs, ) FOR_SCALARS(LOAD, lu, )
FOR_SCALARS(LOAD, cg, volatile) FOR_SCALARS(LOAD, cv, volatile)
FOR_SCALARS(STORE, wb, ) FOR_SCALARS(STORE, cs, )
FOR_SCALARS(STORE, cg, volatile) FOR_SCALARS(STORE, wt, volatile)
