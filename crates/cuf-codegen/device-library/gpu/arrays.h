// Array assignment, contiguous copies of arguments, TRANSFER, and default initialisation.

static void copy_bytes(char *to, const char *from, size_t count) {
  while (count--)
    *to++ = *from++;
}

// Gives `array` new contiguous storage with the bounds of `mold`.
static void allocate_like(Descriptor *array, const Descriptor *mold) {
  int64_t bytes = array->element_bytes;
  for (int d = 0; d < array->rank; d++) {
    array->dimensions[d] = (Dimension){mold->dimensions[d].lower, mold->dimensions[d].extent, bytes};
    bytes *= mold->dimensions[d].extent;
  }
  array->base = allocate_or_stop(bytes);
}

static void byte_range(const Descriptor *array, char **first, char **end) {
  *first = array->base, *end = array->base + array->element_bytes;
  for (int d = 0; d < array->rank; d++) {
    int64_t span = (array->dimensions[d].extent - 1) * array->dimensions[d].stride;
    *(span < 0 ? first : end) += span;
  }
}

static bool overlap(const Descriptor *a, const Descriptor *b) {
  char *a_first, *a_end, *b_first, *b_end;
  byte_range(a, &a_first, &a_end);
  byte_range(b, &b_first, &b_end);
  return a_first < b_end && b_first < a_end;
}

static bool conform(const Descriptor *a, const Descriptor *b) {
  for (int d = 0; d < b->rank; d++)
    if (a->dimensions[d].extent != b->dimensions[d].extent)
      return false;
  return true;
}

// Copies from `staged`, if that is not null, in place of the source's own storage.
static void copy_elements(Descriptor *to, const Descriptor *from, const char *staged) {
  size_t kept = to->element_bytes < from->element_bytes ? to->element_bytes : from->element_bytes;
  for (int64_t i = 0, count = element_count(to); i < count; i++) {
    char *element = element_at(to, i);
    copy_bytes(element, staged ? staged + (from->rank ? i : 0) * from->element_bytes : element_at(from, i), kept);
    for (size_t byte = kept; byte < to->element_bytes; byte++)
      element[byte] = ' ';
  }
}

__attribute__((noinline)) void _FortranAAssign(Descriptor *to, const Descriptor *from, SOURCE) {
  const DerivedType *type = derived_type(to);
  if (type && !type->needs_no_destruction)
    FAIL("a kernel cannot assign a record that has allocatable components or a finaliser");
  if (to->element_bytes != from->element_bytes && to->type != TYPE_CHARACTER)
    FAIL("a kernel cannot assign between elements of different sizes");
  char *staged = NULL, *replaced = NULL;
  if (to->attribute == ATTRIBUTE_ALLOCATABLE && to->rank == from->rank && (!to->base || !conform(to, from))) {
    replaced = to->base;
    allocate_like(to, from);
  } else if (!to->base || !conform(to, from)) {
    FAIL("the two sides of an assignment in a kernel do not conform");
  } else if (element_count(to) > 0 && overlap(to, from)) {
    int64_t count = element_count(from);
    staged = allocate_or_stop(count * from->element_bytes);
    for (int64_t i = 0; i < count; i++)
      copy_bytes(staged + i * from->element_bytes, element_at(from, i), from->element_bytes);
  }
  copy_elements(to, from, staged);
  free(staged ? staged : replaced);
}

void _FortranAAssignTemporary(Descriptor *to, const Descriptor *from, const char *file, int line) {
  _FortranAAssign(to, from, file, line);
}

void _FortranACopyInAssign(Descriptor *copy, const Descriptor *array, SOURCE) {
  size_t addendum = array->extra & HAS_ADDENDUM ? 2 * sizeof(void *) : 0;
  copy_bytes((char *)copy, (const char *)array, sizeof *array + array->rank * sizeof(Dimension) + addendum);
  copy->attribute = ATTRIBUTE_ALLOCATABLE;
  allocate_like(copy, array);
  copy_elements(copy, array, NULL);
}

// `array` is null if the callee cannot have changed the copy.
void _FortranACopyOutAssign(Descriptor *array, Descriptor *copy, SOURCE) {
  if (array)
    copy_elements(array, copy, NULL);
  free(copy->base);
}

// `size` is negative if the result is a scalar.
static void transfer(Descriptor *result, const Descriptor *source, const Descriptor *mold, int64_t size) {
  size_t bytes = mold->element_bytes * (size < 0 ? 1 : size), copied = 0;
  *result = (Descriptor){.base = allocate_or_stop(bytes), .element_bytes = mold->element_bytes,
                         .version = DESCRIPTOR_VERSION, .rank = size >= 0, .type = mold->type,
                         .attribute = ATTRIBUTE_ALLOCATABLE};
  if (size >= 0)
    result->dimensions[0] = (Dimension){1, size, mold->element_bytes};
  for (int64_t i = 0, count = element_count(source); i < count && copied < bytes; i++) {
    size_t part = bytes - copied < source->element_bytes ? bytes - copied : source->element_bytes;
    copy_bytes(result->base + copied, element_at(source, i), part);
    copied += part;
  }
}

void _FortranATransfer(Descriptor *result, const Descriptor *source, const Descriptor *mold, SOURCE) {
  size_t bytes = element_count(source) * source->element_bytes, each = mold->element_bytes;
  transfer(result, source, mold, mold->rank == 0 ? -1 : each ? (int64_t)((bytes + each - 1) / each) : 0);
}

void _FortranATransferSize(Descriptor *result, const Descriptor *source, const Descriptor *mold, SOURCE, int64_t size) {
  transfer(result, source, mold, size < 0 ? 0 : size);
}

bool _FortranAIsContiguous(const Descriptor *array) {
  int64_t bytes = array->element_bytes;
  bool has_no_gap = true;
  for (int d = 0; d < array->rank; d++) {
    has_no_gap &= array->dimensions[d].stride == bytes || array->dimensions[d].extent == 1;
    bytes *= array->dimensions[d].extent;
  }
  return has_no_gap || bytes == 0;
}

int _FortranACharacterCompareScalar1(const unsigned char *a, const unsigned char *b, size_t a_length, size_t b_length) {
  for (size_t i = 0; i < a_length || i < b_length; i++) {
    int left = i < a_length ? a[i] : ' ', right = i < b_length ? b[i] : ' ';
    if (left != right)
      return left < right ? -1 : 1;
  }
  return 0;
}

static size_t component_element_bytes(const Component *component) {
  switch (component->category) {
  case CATEGORY_DERIVED: return component->derived.base ? ((const DerivedType *)component->derived.base)->bytes : 0;
  case CATEGORY_CHARACTER: return component->kind * component->length.value;
  case CATEGORY_COMPLEX: return 2 * component->kind;
  default: return component->kind;
  }
}

static int64_t component_elements(const Component *component) {
  const TypeValue *bounds = (const TypeValue *)component->bounds.base;
  int64_t count = 1;
  for (int d = 0; d < component->rank; d++) {
    int64_t extent = bounds[2 * d + 1].value - bounds[2 * d].value + 1;
    count *= extent > 0 ? extent : 0;
  }
  return count;
}

static void initialise_descriptor(Descriptor *descriptor, const Component *component) {
  bool is_pointer = component->genre == GENRE_POINTER || component->genre == GENRE_DEVICE_POINTER;
  *descriptor = (Descriptor){
      .element_bytes = component_element_bytes(component), .version = DESCRIPTOR_VERSION,
      .rank = component->rank, .attribute = is_pointer ? ATTRIBUTE_POINTER : ATTRIBUTE_ALLOCATABLE};
}

// With a stack of its own, since a GPU must know how deep calls go.
static void initialise_record(char *record, const DerivedType *type) {
  enum { MAX_DEPTH = 8 };
  struct Level { char *record; const DerivedType *type; int64_t records_left, component; } levels[MAX_DEPTH];
  levels[0] = (struct Level){record, type, 1, 0};
  for (int depth = 0; depth >= 0;) {
    struct Level *level = &levels[depth];
    if (level->records_left == 0) {
      depth--;
    } else if (level->component == level->type->components.rest[1]) {
      *level = (struct Level){level->record + level->type->bytes, level->type, level->records_left - 1, 0};
    } else {
      const Component *component = (const Component *)level->type->components.base + level->component++;
      const DerivedType *inner = (const DerivedType *)component->derived.base;
      char *at = level->record + component->offset;
      if (component->genre != GENRE_DATA && component->first_value)
        copy_bytes(at, component->first_value, sizeof(Descriptor) + component->rank * sizeof(Dimension));
      else if (component->genre != GENRE_DATA)
        initialise_descriptor((Descriptor *)at, component);
      else if (component->first_value)
        copy_bytes(at, component->first_value, component_elements(component) * component_element_bytes(component));
      else if (inner && !inner->needs_no_initialisation && depth + 1 == MAX_DEPTH)
        FAIL("a kernel cannot initialise records that are nested this deeply");
      else if (inner && !inner->needs_no_initialisation)
        levels[++depth] = (struct Level){at, inner, component_elements(component), 0};
    }
  }
}

__attribute__((noinline)) void _FortranAInitialize(const Descriptor *array, SOURCE) {
  const DerivedType *type = derived_type(array);
  for (int64_t i = 0, count = type ? element_count(array) : 0; i < count; i++)
    initialise_record(element_at(array, i), type);
}
