// Flang's descriptors.

#include <stddef.h>

enum { MAX_RANK = 15, DESCRIPTOR_VERSION = 20240719 };
enum { ATTRIBUTE_POINTER = 1, ATTRIBUTE_ALLOCATABLE = 2 };

// The bits of `extra`. The host's own allocator is number 0.
enum { HAS_ADDENDUM = 1, ALLOCATOR_BITS = 7 << 1, DEVICE_ALLOCATOR = 2 << 1 };

// The codes of ISO_Fortran_binding.h that matter here.
enum {
  TYPE_INT8 = 7, TYPE_INT128 = 11, TYPE_LOGICAL2 = 13, TYPE_LOGICAL8 = 15, TYPE_REAL2 = 25,
  TYPE_REAL4 = 27, TYPE_REAL8 = 28, TYPE_COMPLEX2 = 32, TYPE_COMPLEX8 = 35, TYPE_LOGICAL1 = 39,
  TYPE_CHARACTER = 40, TYPE_DERIVED = 42, TYPE_CHARACTER2 = 43, TYPE_CHARACTER4 = 44,
  TYPE_UNSIGNED8 = 45, TYPE_UNSIGNED128 = 49,
};

typedef struct {
  int64_t lower, extent, stride;
} Dimension;

#define DESCRIPTOR_HEADER                                                                          \
  char *base;                                                                                      \
  size_t element_bytes;                                                                            \
  int32_t version;                                                                                 \
  uint8_t rank, type, attribute, extra;

typedef struct {
  DESCRIPTOR_HEADER
  Dimension dimensions[];
} Descriptor;

// A pointer component of a type's description, with this many words after its header.
#define POINTER_WITH(words) struct { DESCRIPTOR_HEADER int64_t rest[words]; }
#define TEXT struct { DESCRIPTOR_HEADER }

typedef struct {
  POINTER_WITH(5) bindings;
  TEXT name;
  uint64_t bytes;
  POINTER_WITH(2) uninstantiated;
  POINTER_WITH(3) kinds, length_kinds;
  POINTER_WITH(5) components, procedure_components, specials;
  uint32_t special_bits;
  bool has_parent, needs_no_initialisation, needs_no_destruction, needs_no_finalisation, has_no_defined_assignment;
} DerivedType;

// Follows the dimensions of a derived type's descriptor.
typedef struct {
  const DerivedType *type;
  int64_t first_length;
} Addendum;

// The file and the line that Flang passes for its messages.
#define UNUSED __attribute__((unused))
#define SOURCE const char *file UNUSED, int line UNUSED

static inline Addendum *addendum_of(const Descriptor *array) { return (Addendum *)(array->dimensions + array->rank); }

static inline size_t bytes_before_addendum(int rank) { return sizeof(Descriptor) + rank * sizeof(Dimension); }

// Zero for a type that is not text.
static inline int character_kind(int type) {
  return type == TYPE_CHARACTER ? 1 : type == TYPE_CHARACTER2 ? 2 : type == TYPE_CHARACTER4 ? 4 : 0;
}

static inline int64_t element_count(const Descriptor *array) {
  int64_t count = 1;
  for (int d = 0; d < array->rank; d++)
    count *= array->dimensions[d].extent;
  return count;
}

// Elements are numbered from 0 in Fortran's order. A scalar is every element.
static inline char *element_at(const Descriptor *array, int64_t number) {
  char *address = array->base;
  for (int d = 0; d < array->rank; d++) {
    address += number % array->dimensions[d].extent * array->dimensions[d].stride;
    number /= array->dimensions[d].extent;
  }
  return address;
}

static inline void copy_bytes(void *to, const void *from, size_t count) {
  for (size_t i = 0; i < count; i++)
    ((char *)to)[i] = ((const char *)from)[i];
}
