// The C library's maths, and LLVM's intrinsics that a GPU has no instruction for. An intrinsic
// llvm.NAME.TYPE is replaced by __cufkit_llvm_NAME_TYPE if that exists.

#define REAL_TYPES(define, name) define(name, float, f, f32) define(name, double, , f64)

#define UNARY(name, type, suffix, bits)                                                            \
  type VENDOR_MATHS(name, suffix, bits)(type);                                                     \
  type name##suffix(type x) { return VENDOR_MATHS(name, suffix, bits)(x); }                        \
  type BUILTIN(llvm_##name##_##bits)(type x) { return name##suffix(x); }

#define BINARY(name, type, suffix, bits)                                                           \
  type VENDOR_MATHS(name, suffix, bits)(type, type);                                               \
  type name##suffix(type x, type y) { return VENDOR_MATHS(name, suffix, bits)(x, y); }             \
  type BUILTIN(llvm_##name##_##bits)(type x, type y) { return name##suffix(x, y); }

REAL_TYPES(UNARY, sin) REAL_TYPES(UNARY, cos) REAL_TYPES(UNARY, tan)
REAL_TYPES(UNARY, asin) REAL_TYPES(UNARY, acos) REAL_TYPES(UNARY, atan)
REAL_TYPES(UNARY, sinh) REAL_TYPES(UNARY, cosh) REAL_TYPES(UNARY, tanh)
REAL_TYPES(UNARY, asinh) REAL_TYPES(UNARY, acosh) REAL_TYPES(UNARY, atanh)
REAL_TYPES(UNARY, exp) REAL_TYPES(UNARY, exp2) REAL_TYPES(UNARY, expm1)
REAL_TYPES(UNARY, log) REAL_TYPES(UNARY, log2) REAL_TYPES(UNARY, log10) REAL_TYPES(UNARY, log1p)
REAL_TYPES(UNARY, erf) REAL_TYPES(UNARY, erfc) REAL_TYPES(UNARY, tgamma) REAL_TYPES(UNARY, lgamma)
REAL_TYPES(UNARY, j0) REAL_TYPES(UNARY, j1) REAL_TYPES(UNARY, y0) REAL_TYPES(UNARY, y1)
REAL_TYPES(UNARY, cbrt)
REAL_TYPES(BINARY, pow) REAL_TYPES(BINARY, atan2) REAL_TYPES(BINARY, hypot) REAL_TYPES(BINARY, fmod)

// By squaring. A negative exponent gives the reciprocal.
#define INTEGER_POWER(function, type, exponent_type)                                               \
  type function(type base, exponent_type exponent) {                                               \
    type power = 1;                                                                                \
    for (uint64_t n = exponent < 0 ? -(uint64_t)exponent : (uint64_t)exponent; n; n >>= 1) {       \
      if (n & 1)                                                                                   \
        power *= base;                                                                             \
      base *= base;                                                                                \
    }                                                                                              \
    return exponent < 0 ? 1 / power : power;                                                       \
  }

#define REAL_FUNCTIONS(kind, type, suffix, bits)                                                   \
  INTEGER_POWER(BUILTIN(llvm_powi_##bits##_i32), type, int32_t)                                    \
  int32_t BUILTIN(llvm_lround_i32_##bits)(type x) { return __builtin_round##suffix(x); }           \
  int64_t BUILTIN(llvm_lround_i64_##bits)(type x) { return __builtin_round##suffix(x); }           \
  int64_t BUILTIN(llvm_llround_i64_##bits)(type x) { return __builtin_round##suffix(x); }          \
  type _FortranAModReal##kind(type a, type p, SOURCE) { return fmod##suffix(a, p); }               \
  type _FortranAModuloReal##kind(type a, type p, SOURCE) {                                         \
    type rest = fmod##suffix(a, p);                                                                \
    return rest != 0 && (rest < 0) != (p < 0) ? rest + p : rest;                                   \
  }

// The file and the line that Flang passes for its messages.
#define SOURCE const char *file __attribute__((unused)), int line __attribute__((unused))

REAL_FUNCTIONS(4, float, f, f32)
REAL_FUNCTIONS(8, double, , f64)

#define COMPLEX_FUNCTIONS(letter, type, suffix, divide)                                            \
  /* Smith's method, which does not overflow before the result does. */                            \
  _Complex type divide(type a, type b, type c, type d) {                                           \
    if (__builtin_fabs##suffix(c) >= __builtin_fabs##suffix(d)) {                                  \
      type ratio = d / c, scale = c + d * ratio;                                                   \
      return __builtin_complex((a + b * ratio) / scale, (b - a * ratio) / scale);                  \
    }                                                                                              \
    type ratio = c / d, scale = d + c * ratio;                                                     \
    return __builtin_complex((a * ratio + b) / scale, (b * ratio - a) / scale);                    \
  }                                                                                                \
  type cabs##suffix(_Complex type z) { return hypot##suffix(__real__ z, __imag__ z); }             \
  _Complex type cexp##suffix(_Complex type z) {                                                    \
    type radius = exp##suffix(__real__ z), angle = __imag__ z;                                     \
    return __builtin_complex(radius * cos##suffix(angle), radius * sin##suffix(angle));            \
  }                                                                                                \
  _Complex type clog##suffix(_Complex type z) {                                                    \
    return __builtin_complex(log##suffix(cabs##suffix(z)), atan2##suffix(__imag__ z, __real__ z)); \
  }                                                                                                \
  _Complex type csqrt##suffix(_Complex type z) {                                                   \
    type x = __real__ z, y = __imag__ z;                                                           \
    type large = __builtin_sqrt##suffix((cabs##suffix(z) + __builtin_fabs##suffix(x)) / 2);        \
    type small = large == 0 ? 0 : __builtin_fabs##suffix(y) / (2 * large);                         \
    return __builtin_complex(x >= 0 ? large : small,                                               \
                             __builtin_copysign##suffix(x >= 0 ? small : large, y));               \
  }                                                                                                \
  _Complex type csin##suffix(_Complex type z) {                                                    \
    type x = __real__ z, y = __imag__ z;                                                           \
    return __builtin_complex(sin##suffix(x) * cosh##suffix(y), cos##suffix(x) * sinh##suffix(y));  \
  }                                                                                                \
  _Complex type ccos##suffix(_Complex type z) {                                                    \
    type x = __real__ z, y = __imag__ z;                                                           \
    return __builtin_complex(cos##suffix(x) * cosh##suffix(y), -sin##suffix(x) * sinh##suffix(y)); \
  }                                                                                                \
  _Complex type cpow##suffix(_Complex type z, _Complex type w) {                                   \
    return z == 0 ? w == 0 : cexp##suffix(w * clog##suffix(z));                                    \
  }                                                                                                \
  INTEGER_POWER(_FortranA##letter##powi, _Complex type, int32_t)                                   \
  INTEGER_POWER(_FortranA##letter##powk, _Complex type, int64_t)

COMPLEX_FUNCTIONS(c, float, f, __divsc3)
COMPLEX_FUNCTIONS(z, double, , __divdc3)
