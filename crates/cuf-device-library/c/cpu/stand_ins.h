// For calls of Flang's runtime that are common in a kernel's inner loop. Inlined, they leave only a move.

void *malloc(size_t bytes);
void _FortranATransfer(Descriptor *result, const Descriptor *source, const Descriptor *mold, SOURCE);
void _FortranAInitialize(const Descriptor *array, SOURCE);

void BUILTIN(transfer)(Descriptor *result, const Descriptor *source, const Descriptor *mold, const char *file, int line) {
  size_t bytes = mold->element_bytes;
  bool is_plain = !source->rank && !mold->rank && !(mold->extra & HAS_ADDENDUM) && bytes && bytes <= source->element_bytes;
  if (!is_plain)
    return _FortranATransfer(result, source, mold, file, line);
  char *value = malloc(bytes);
  __builtin_memcpy(value, source->base, bytes);
  *result = (Descriptor){value, bytes, DESCRIPTOR_VERSION, 0, mold->type, ATTRIBUTE_ALLOCATABLE, 0};
}

// Comes before each structure constructor, whether or not the type has default values.
void BUILTIN(initialise)(const Descriptor *array, const char *file, int line) {
  if (array->extra & HAS_ADDENDUM && addendum_of(array)->type && !addendum_of(array)->type->needs_no_initialisation)
    _FortranAInitialize(array, file, line);
}

// Comes before each use of a Cray pointee.
void BUILTIN(point_at)(Descriptor *pointer, void *target) { pointer->base = target; }
