// The kernels of simple.cuf, as a CUDA C programmer would write them.
constexpr int tile = 32;

extern "C" __global__ void saxpy(int n, float a, const float *__restrict__ x, float *y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    y[i] = a * x[i] + y[i];
}

extern "C" __global__ void stencil(int nx, int ny, const float *__restrict__ old, float *next) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y * blockDim.y + threadIdx.y;
  int at = j * nx + i;
  if (i > 0 && i < nx - 1 && j > 0 && j < ny - 1)
    next[at] = 0.25f * (old[at - 1] + old[at + 1] + old[at - nx] + old[at + nx]);
}

extern "C" __global__ void transposed(int n, const float *__restrict__ from, float *to) {
  __shared__ float staged[tile][tile + 1];
  int x = blockIdx.x * tile + threadIdx.x, y = blockIdx.y * tile + threadIdx.y;
  for (int row = 0; row < tile; row += 8)
    staged[threadIdx.y + row][threadIdx.x] = from[(y + row) * n + x];
  __syncthreads();
  x = blockIdx.y * tile + threadIdx.x, y = blockIdx.x * tile + threadIdx.y;
  for (int row = 0; row < tile; row += 8)
    to[(y + row) * n + x] = staged[threadIdx.x][threadIdx.y + row];
}
