// The same program as unit.cuf with launch.c.

#include "prelude.h"

extern "C" {
__attribute__((device)) int counts[3];
__attribute__((constant)) double factor;
__attribute__((global)) void fill(int *a, int n, double x) {}
__attribute__((global)) void idle() {}
extern const int argument_sizes[] = {8, 4, 8, 0};
}

int main() { fill<<<dim3{2, 3, 4}, dim3{5, 6, 7}, 64, (void *)9>>>((int *)0x1122334455, 42, 1.5); }
