// Flang's run-time descriptions of derived types.

#define LENGTH_OF(table) ((table).base ? (table).rest[1] : 0)

enum { GENRE_DATA = 1, GENRE_POINTER = 2, GENRE_DEVICE_POINTER = 5, GENRE_DEVICE_ALLOCATABLE = 6 };
enum { CATEGORY_INTEGER, CATEGORY_UNSIGNED, CATEGORY_REAL, CATEGORY_COMPLEX, CATEGORY_CHARACTER, CATEGORY_LOGICAL, CATEGORY_DERIVED };

typedef struct {
  int64_t genre, value;
} TypeValue;

typedef struct {
  TEXT name;
  uint8_t genre, category, kind, rank;
  uint64_t offset;
  TypeValue length;
  POINTER_WITH(2) derived;
  POINTER_WITH(5) length_values;
  POINTER_WITH(8) bounds;
  const char *first_value;
} Component;

typedef struct {
  TEXT name;
  uint64_t offset;
  void *first_value;
} ProcedureComponent;

// The finaliser for rank `r` is SCALAR_FINAL + r.
enum { SCALAR_ASSIGNMENT = 1, ELEMENTAL_ASSIGNMENT = 2, ELEMENTAL_FINAL = 7, ASSUMED_RANK_FINAL = 8, SCALAR_FINAL = 9 };

// A defined assignment or a finaliser.
typedef struct {
  uint8_t purpose;
  // A bit for each argument that is passed by descriptor.
  uint8_t described;
  uint8_t binding;
  bool wants_contiguous;
  void *procedure;
} Special;

// cuf-target-gpu/src/types.rs defines these two. In descriptions, it has put odd numbers for the addresses of others.
extern const DerivedType *const BUILTIN(types)[];
void BUILTIN(call_special)(void *procedure, const void *first, const void *second);

static const DerivedType *usable(const void *type) { return (uintptr_t)type & 1 ? BUILTIN(types)[(uintptr_t)type / 2] : type; }

// These two are null for an intrinsic type.
static const DerivedType *derived_type(const Descriptor *array) {
  return array->extra & HAS_ADDENDUM && array->type == TYPE_DERIVED ? usable(addendum_of(array)->type) : NULL;
}
static const DerivedType *type_of(const Component *component) { return usable(component->derived.base); }

static const Component *component_at(const DerivedType *type, int64_t number) { return (const Component *)type->components.base + number; }

static bool is_pointer(const Component *component) { return component->genre == GENRE_POINTER || component->genre == GENRE_DEVICE_POINTER; }
static bool is_allocatable(const Component *component) { return component->genre != GENRE_DATA && !is_pointer(component); }

static size_t component_element_bytes(const Component *component) {
  size_t bytes = component->kind == 3 ? 2 : component->kind;
  switch (component->category) {
  case CATEGORY_DERIVED: return type_of(component) ? type_of(component)->bytes : 0;
  case CATEGORY_CHARACTER: return bytes * component->length.value;
  case CATEGORY_COMPLEX: return 2 * bytes;
  default: return bytes;
  }
}

static int64_t component_extent(const Component *component, int d) {
  const TypeValue *bounds = (const TypeValue *)component->bounds.base;
  int64_t extent = bounds[2 * d + 1].value - bounds[2 * d].value + 1;
  return extent > 0 ? extent : 0;
}

static int64_t component_elements(const Component *component) {
  int64_t count = 1;
  for (int d = 0; d < component->rank; d++)
    count *= component_extent(component, d);
  return count;
}

// What it takes up in its record.
OUT_OF_LINE static size_t component_bytes(const Component *component) {
  if (component->genre == GENRE_DATA)
    return component_elements(component) * component_element_bytes(component);
  return bytes_before_addendum(component->rank) + (component->category == CATEGORY_DERIVED ? sizeof(Addendum) : 0);
}

static const Special *special_of(const DerivedType *type, int purpose) {
  const Special *specials = (const Special *)type->specials.base;
  for (int64_t i = 0; i < LENGTH_OF(type->specials); i++)
    if (specials[i].purpose == purpose)
      return &specials[i];
  return NULL;
}
