// List-directed PRINT, and STOP. A statement is gathered and printed at once, so that the lines of
// different threads do not mix.

enum { FORMAT_BYTES = 384, MAX_ARGUMENTS = 24 };

typedef struct {
  char format[FORMAT_BYTES];
  uint64_t arguments[MAX_ARGUMENTS];
  int length, count;
  bool follows_text;
} Statement;

static void flush(Statement *statement) {
  statement->format[statement->length] = 0;
  print_formatted(statement->format, statement->length + 1, statement->arguments, statement->count);
  statement->length = statement->count = 0;
}

// `format` is short, and has at most one conversion.
__attribute__((noinline)) static void append(Statement *statement, const char *format, const uint64_t *argument) {
  if (statement->length > FORMAT_BYTES - 16 || statement->count == MAX_ARGUMENTS)
    flush(statement);
  while (*format)
    statement->format[statement->length++] = *format++;
  if (argument)
    statement->arguments[statement->count++] = *argument;
  statement->follows_text = false;
}

static void append_text(Statement *statement, const char *text, size_t length) {
  for (size_t i = 0; i < length; i++)
    append(statement, (char[]){text[i], text[i] == '%' ? '%' : 0, 0}, NULL);
}

static void append_real(Statement *statement, const char *format, double value) {
  union { double real; uint64_t bits; } argument = {value};
  append(statement, format, &argument.bits);
}

#define PRINT_LITERAL(text) print_formatted(text, sizeof text, NULL, 0)

static void *allocate_or_stop(size_t bytes) {
  void *address = malloc(bytes ? bytes : 1);
  if (!address) {
    PRINT_LITERAL("the device's heap is exhausted\n");
    __builtin_trap();
  }
  return address;
}

Statement *_FortranAioBeginExternalListOutput(int unit __attribute__((unused)), SOURCE) {
  Statement *statement = allocate_or_stop(sizeof *statement);
  statement->length = statement->count = statement->follows_text = 0;
  return statement;
}

int _FortranAioEndIoStatement(Statement *statement) {
  append(statement, "\n", NULL);
  flush(statement);
  free(statement);
  return 0;
}

#define OUTPUT_INTEGER(bits)                                                                       \
  bool _FortranAioOutputInteger##bits(Statement *statement, int##bits##_t value) {                 \
    return append(statement, " %lld", &(uint64_t){(int64_t)value}), true;                          \
  }
OUTPUT_INTEGER(8) OUTPUT_INTEGER(16) OUTPUT_INTEGER(32) OUTPUT_INTEGER(64)

// With enough digits to tell any two values apart.
#define OUTPUT_REAL(bits, type, digits)                                                            \
  bool _FortranAioOutputReal##bits(Statement *statement, type value) {                             \
    return append_real(statement, " %#." digits "G", value), true;                                 \
  }                                                                                                \
  bool _FortranAioOutputComplex##bits(Statement *statement, type real, type imaginary) {           \
    append_real(statement, " (%#." digits "G,", real);                                             \
    return append_real(statement, "%#." digits "G)", imaginary), true;                             \
  }
OUTPUT_REAL(32, float, "9") OUTPUT_REAL(64, double, "17")

bool _FortranAioOutputLogical(Statement *statement, bool value) {
  return append(statement, value ? " T" : " F", NULL), true;
}

bool _FortranAioOutputAscii(Statement *statement, const char *text, size_t length) {
  append(statement, statement->follows_text ? "" : " ", NULL);
  append_text(statement, text, length);
  return statement->follows_text = true;
}

static int64_t integer_at(const void *address, size_t bytes) {
  return bytes == 1 ? *(int8_t *)address : bytes == 2 ? *(int16_t *)address
       : bytes == 4 ? *(int32_t *)address : *(int64_t *)address;
}

static void stop_with(const char *heading, const char *text, size_t length, const uint64_t *code) {
  Statement *statement = _FortranAioBeginExternalListOutput(0, NULL, 0);
  append(statement, heading, code);
  append_text(statement, text, length);
  _FortranAioEndIoStatement(statement);
  __builtin_trap();
}

#define FAIL(text) (PRINT_LITERAL(text "\n"), __builtin_trap())

bool _FortranAioOutputDescriptor(Statement *statement, const Descriptor *array) {
  for (int64_t i = 0, count = element_count(array); i < count; i++) {
    const void *at = element_at(array, i);
    const float *singles = at;
    const double *doubles = at;
    int type = array->type;
    if (type >= TYPE_INT8 && type <= TYPE_INT64)
      _FortranAioOutputInteger64(statement, integer_at(at, array->element_bytes));
    else if (type == TYPE_LOGICAL1 || (type >= TYPE_LOGICAL2 && type <= TYPE_LOGICAL8))
      _FortranAioOutputLogical(statement, integer_at(at, array->element_bytes));
    else if (type == TYPE_REAL4)
      _FortranAioOutputReal32(statement, *singles);
    else if (type == TYPE_REAL8)
      _FortranAioOutputReal64(statement, *doubles);
    else if (type == TYPE_COMPLEX4)
      _FortranAioOutputComplex32(statement, singles[0], singles[1]);
    else if (type == TYPE_COMPLEX8)
      _FortranAioOutputComplex64(statement, doubles[0], doubles[1]);
    else if (type == TYPE_CHARACTER)
      _FortranAioOutputAscii(statement, at, array->element_bytes);
    else
      FAIL("a kernel cannot print a value of this type");
  }
  return true;
}

// A kernel cannot end the program itself. It traps, and the host's next call fails.
void _FortranAStopStatement(int code, bool is_error, bool is_quiet) {
  if (is_quiet)
    __builtin_trap();
  stop_with(is_error ? "ERROR STOP in a kernel: %lld" : "STOP in a kernel: %lld", NULL, 0, &(uint64_t){(int64_t)code});
}

void _FortranAStopStatementText(const char *text, size_t length, bool is_error, bool is_quiet) {
  if (is_quiet)
    __builtin_trap();
  stop_with(is_error ? "ERROR STOP in a kernel: " : "STOP in a kernel: ", text, length, NULL);
}

void _FortranAReportFatalUserError(const char *message, const char *file __attribute__((unused)), int line) {
  size_t length = 0;
  while (message[length])
    length++;
  stop_with("fatal error in a kernel, line %lld: ", message, length, &(uint64_t){line});
}
