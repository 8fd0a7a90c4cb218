// Stands in for CUDA's runtime and HIP's, and prints each call with its arguments.
// Link with -no-pie: an address is printed as the symbol that llvm-nm lists for it.

#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

typedef struct { unsigned x, y, z; } dim3;
typedef struct { uint32_t magic, version; const char *image; const void *prelinked; } Wrapper;

// A program that launches a kernel lists the sizes of its arguments, and then 0.
extern const int argument_sizes[] __attribute__((weak));

static const char *symbol(const void *address) {
  static struct { uintptr_t address; char name[256]; } symbols[1024];
  static int count;
  if (!count) {
    char command[64], line[512];
    sprintf(command, "llvm-nm --defined-only --print-size /proc/%d/exe", getpid());
    FILE *list = popen(command, "r");
    // The linker's markers have no size, and may share a variable's address.
    for (size_t size; count < 1024 && fgets(line, sizeof line, list);)
      if (sscanf(line, "%lx %zx %*c %255s", &symbols[count].address, &size, symbols[count].name) == 3)
        count += size > 0;
    pclose(list);
  }
  for (int i = 0; i < count; i++)
    if (symbols[i].address == (uintptr_t)address) return symbols[i].name;
  return address ? "unknown" : "null";
}

void _FortranACUFRegisterAllocator(void) { puts("RegisterAllocator"); }

// Handles count up from 1. An image is a line of text.
static long register_image(const char *function, const Wrapper *wrapper, unsigned alignment) {
  static long handles;
  printf("%s magic=%x version=%u prelinked=%s aligned=%d image=", function, wrapper->magic,
         wrapper->version, symbol(wrapper->prelinked), (uintptr_t)wrapper->image % alignment == 0);
  for (const char *c = wrapper->image; *c != '\n'; c++) putchar(*c);
  putchar('\n');
  return ++handles;
}

static struct { dim3 grid, block; size_t shared; long stream; } pushed;

#define LAUNCH(function)                                                                           \
  int function(void *key, dim3 grid, dim3 block, unsigned char **arguments, size_t shared,         \
               long stream) {                                                                      \
    printf("%s key=%s grid=%u,%u,%u block=%u,%u,%u shared=%zu stream=%ld\n", __func__,             \
           symbol(key), grid.x, grid.y, grid.z, block.x, block.y, block.z, shared, stream);        \
    for (int i = 0; argument_sizes[i]; i++) {                                                      \
      printf("argument %d =", i);                                                                  \
      for (int byte = 0; byte < argument_sizes[i]; byte++) printf(" %02x", arguments[i][byte]);    \
      putchar('\n');                                                                               \
    }                                                                                              \
    return 0;                                                                                      \
  }

#define RUNTIME(vendor, alignment, per_thread)                                                     \
  long __##vendor##RegisterFatBinary(const Wrapper *wrapper) {                                     \
    return register_image(__func__, wrapper, alignment);                                           \
  }                                                                                                \
  void __##vendor##UnregisterFatBinary(long handle) { printf("%s %ld\n", __func__, handle); }      \
  int __##vendor##RegisterFunction(long handle, void *key, char *address, char *name, int limit,   \
                                   void *a, void *b, void *c, void *d, void *e) {                  \
    printf("%s %ld key=%s names=%s,%s limit=%d nulls=%d\n", __func__, handle, symbol(key),         \
           address, name, limit, !a + !b + !c + !d + !e);                                          \
    return 0;                                                                                      \
  }                                                                                                \
  void __##vendor##RegisterVar(long handle, void *key, char *address, char *name, int external,    \
                               size_t size, int constant, int global) {                            \
    printf("%s %ld key=%s names=%s,%s extern=%d size=%zu constant=%d global=%d\n", __func__,       \
           handle, symbol(key), address, name, external, size, constant, global);                  \
  }                                                                                                \
  void __##vendor##RegisterSurface(long handle, void *key, char *address, char *name,              \
                                   int dimension, int external) {                                  \
    printf("%s %ld key=%s names=%s,%s dimension=%d extern=%d\n", __func__, handle, symbol(key),    \
           address, name, dimension, external);                                                    \
  }                                                                                                \
  void __##vendor##RegisterTexture(long handle, void *key, char *address, char *name,              \
                                   int dimension, int normalized, int external) {                  \
    printf("%s %ld key=%s names=%s,%s dimension=%d normalized=%d extern=%d\n", __func__, handle,   \
           symbol(key), address, name, dimension, normalized, external);                           \
  }                                                                                                \
  int __##vendor##PushCallConfiguration(dim3 grid, dim3 block, size_t shared, long stream) {       \
    puts(__func__);                                                                                \
    pushed.grid = grid, pushed.block = block, pushed.shared = shared, pushed.stream = stream;      \
    return 0;                                                                                      \
  }                                                                                                \
  int __##vendor##PopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared, long *stream) {    \
    puts(__func__);                                                                                \
    if (!pushed.grid.x) return 1;                                                                  \
    *grid = pushed.grid, *block = pushed.block, *shared = pushed.shared, *stream = pushed.stream;  \
    pushed.grid.x = 0;                                                                             \
    return 0;                                                                                      \
  }                                                                                                \
  LAUNCH(vendor##LaunchKernel)                                                                     \
  LAUNCH(vendor##LaunchKernel##per_thread)

RUNTIME(cuda, 8, _ptsz)
RUNTIME(hip, 4096, _spt)

void __cudaRegisterFatBinaryEnd(long handle) { printf("%s %ld\n", __func__, handle); }

char __cudaInitModule(long handle) {
  printf("%s %ld\n", __func__, handle);
  return 1;
}

void __cudaRegisterManagedVar(long handle, void **slot, char *address, char *name, int external,
                              size_t size, int constant, int global) {
  printf("%s %ld slot=%s names=%s,%s extern=%d size=%zu constant=%d global=%d\n", __func__, handle,
         symbol(slot), address, name, external, size, constant, global);
}

void __hipRegisterManagedVar(long handle, void **slot, void *initial, char *name, size_t size,
                             unsigned alignment) {
  printf("%s %ld slot=%s initial=%s name=%s size=%zu alignment=%u\n", __func__, handle,
         symbol(slot), symbol(initial), name, size, alignment);
}
