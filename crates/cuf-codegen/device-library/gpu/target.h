// What a GPU's own file gives the parts of the library that all GPUs share.

#include <stddef.h>

#include "../builtins.h"

// Clang is compiling for the host, so another target's intrinsics are reached by name.
#define INTRINSIC(name) __asm__("llvm." name)

void *malloc(size_t bytes);
void free(void *address);

// Prints with C's conventions. Each argument takes eight bytes.
static void print_formatted(const char *format, size_t length, const uint64_t *arguments, int count);

// Each target also defines VENDOR_MATHS(name, type), which spells its maths library's function.
