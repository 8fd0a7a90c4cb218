// Flang's descriptors, and its run-time descriptions of derived types.

enum { MAX_RANK = 15, DESCRIPTOR_VERSION = 20240719 };
enum { ATTRIBUTE_POINTER = 1, ATTRIBUTE_ALLOCATABLE = 2 };
enum { HAS_ADDENDUM = 1 };

// The codes of ISO_Fortran_binding.h that matter here.
enum {
  TYPE_INT8 = 7, TYPE_INT64 = 10, TYPE_LOGICAL2 = 13, TYPE_LOGICAL8 = 15, TYPE_REAL4 = 27,
  TYPE_REAL8 = 28, TYPE_COMPLEX4 = 34, TYPE_COMPLEX8 = 35, TYPE_LOGICAL1 = 39, TYPE_CHARACTER = 40,
  TYPE_DERIVED = 42,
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

// A pointer component of a type description, with this many words after its header.
#define POINTER_WITH(words) struct { DESCRIPTOR_HEADER int64_t rest[words]; }

enum { GENRE_DATA = 1, GENRE_POINTER = 2, GENRE_DEVICE_POINTER = 5 };
enum { CATEGORY_COMPLEX = 3, CATEGORY_CHARACTER = 4, CATEGORY_DERIVED = 6 };

typedef struct {
  int64_t genre, value;
} TypeValue;

typedef struct {
  struct { DESCRIPTOR_HEADER } name;
  uint8_t genre, category, kind, rank;
  uint64_t offset;
  TypeValue length;
  POINTER_WITH(2) derived;
  POINTER_WITH(5) length_values;
  POINTER_WITH(8) bounds;
  const char *first_value;
} Component;

typedef struct {
  POINTER_WITH(5) bindings;
  struct { DESCRIPTOR_HEADER } name;
  uint64_t bytes;
  POINTER_WITH(2) uninstantiated;
  POINTER_WITH(3) kinds, length_kinds;
  POINTER_WITH(5) components, procedure_pointers, specials;
  uint32_t special_bits;
  uint8_t has_parent, needs_no_initialisation, needs_no_destruction;
} DerivedType;

static int64_t element_count(const Descriptor *array) {
  int64_t count = 1;
  for (int d = 0; d < array->rank; d++)
    count *= array->dimensions[d].extent;
  return count;
}

// Elements are numbered from 0 in Fortran's order. A scalar is every element.
static char *element_at(const Descriptor *array, int64_t number) {
  char *address = array->base;
  for (int d = 0; d < array->rank; d++) {
    address += number % array->dimensions[d].extent * array->dimensions[d].stride;
    number /= array->dimensions[d].extent;
  }
  return address;
}

static const DerivedType *derived_type(const Descriptor *array) {
  return array->extra & HAS_ADDENDUM ? *(const DerivedType **)(array->dimensions + array->rank) : NULL;
}
