// The device's heap. Device code calls `allocate` and `free` here in place of the C library's.
//
// A kernel may deallocate what the host allocated, which only the host could free. The host's
// storage is aligned to 256 bytes, so ours is told by an address that is an odd multiple of 16.
// cuf-target-gpu/src/temporaries.rs relies on that too.

enum { HEAP_MARK = 16 };

static void *allocate_or_null(size_t bytes) {
  char *block = bytes <= INT64_MAX ? malloc(bytes + 2 * HEAP_MARK) : NULL;
  if (!block)
    return NULL;
  void **address = (void **)(block + HEAP_MARK + ((uintptr_t)block & HEAP_MARK));
  address[-1] = block;
  return address;
}

OUT_OF_LINE __attribute__((malloc, returns_nonnull)) void *BUILTIN(allocate)(size_t bytes) {
  void *address = allocate_or_null(bytes);
  if (!address)
    FAIL("the device's heap is exhausted; set cudaLimitMallocHeapSize before the first launch");
  return address;
}

OUT_OF_LINE void BUILTIN(free)(void *address) {
  if ((uintptr_t)address & HEAP_MARK)
    free(((void **)address)[-1]);
}

// Gives `array` strides that leave no gaps, and answers its size in bytes.
static size_t make_contiguous(Descriptor *array) {
  size_t bytes = array->element_bytes;
  for (int d = 0; d < array->rank; d++) {
    array->dimensions[d].stride = bytes;
    bytes *= array->dimensions[d].extent;
  }
  return bytes;
}

// Gives `array` the bounds of `mold`, and answers its size in bytes.
static size_t take_bounds(Descriptor *array, const Descriptor *mold) {
  for (int d = 0; d < array->rank; d++)
    array->dimensions[d] = mold->dimensions[d];
  return make_contiguous(array);
}

// Describes a function's result, whose dimensions are still to be set.
static void describe_result(Descriptor *result, int type, size_t element_bytes, int rank) {
  *result = (Descriptor){.element_bytes = element_bytes, .version = DESCRIPTOR_VERSION, .rank = rank,
                         .type = type, .attribute = ATTRIBUTE_ALLOCATABLE};
}

// A negative `size` makes a scalar.
static void *allocate_result(Descriptor *result, int type, size_t element_bytes, int64_t size) {
  describe_result(result, type, element_bytes, size >= 0);
  if (size >= 0)
    result->dimensions[0] = (Dimension){1, size, 0};
  return result->base = BUILTIN(allocate)(make_contiguous(result));
}
