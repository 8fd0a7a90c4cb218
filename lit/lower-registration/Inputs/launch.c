// Launches the kernel of unit.cuf. PUSH is the vendor's function that takes the configuration.

typedef struct { unsigned x, y, z; } dim3;
int PUSH(dim3 grid, dim3 block, unsigned long shared, void *stream);
void fill(int *a, int n, double x);

const int argument_sizes[] = {8, 4, 8, 0};

int main(void) {
  if (!PUSH((dim3){2, 3, 4}, (dim3){5, 6, 7}, 64, (void *)9)) fill((int *)0x1122334455, 42, 1.5);
}
