// The part of Fortran's runtime that works on any GPU. Each file uses those before it.

#include "maths.h"

#include "descriptor.h"

#include "output.h"

#include "arrays.h"
