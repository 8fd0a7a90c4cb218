// The twin of statements.cuf. Where CUDA's own copy or fill would be slow, it has a kernel.
#include <numeric>

#include "rows.h"

constexpr int few = 256, edge = 320, n = edge * edge * edge;

__global__ void add(int count, const double *a, double *b) {
  if (threadIdx.x < count) b[threadIdx.x] += a[threadIdx.x];
}

__global__ void sum_by_warps(int count, const double *a, double *sums) {
  int thread = blockIdx.x * blockDim.x + threadIdx.x;
  double sum = 0;
  for (int i = thread; i < count; i += gridDim.x * blockDim.x) sum += a[i];
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
  if (thread % 32 == 0) sums[thread / 32] = sum;
}

__global__ void fill(double *a, double value) { a[blockIdx.x * blockDim.x + threadIdx.x] = value; }

__global__ void copy_interior(const double *from, double *to) {
  int at = ((blockIdx.y + 1) * edge + blockIdx.x + 1) * edge + threadIdx.x + 1;
  to[at] = from[at];
}

__global__ void pack_face(const double *field, double *face) {
  int at = blockIdx.x * edge + threadIdx.x;
  face[at] = field[at * edge + 1];
}

void time_sum(const char *name, int batch, int blocks, int count, const double *a) {
  std::vector<double> sums(blocks * few / 32);
  double *sums_d = upload(sums), total = 0;
  while (repeating(batch)) {
    sum_by_warps<<<blocks, few>>>(count, a, sums_d);
    require(cudaMemcpy(sums.data(), sums_d, sums.size() * sizeof(double), cudaMemcpyDefault));
    total = std::accumulate(sums.begin(), sums.end(), 0.0);
  }
  report(name, &total, 1);
}

int main() {
  constexpr size_t bytes = sizeof(double), row = edge * bytes;
  double *a = pattern<double>(few), *b = pattern<double>(few), *face = pattern<double>(edge * edge);
  double *field = pattern<double>(n), *other = pattern<double>(n), *whole, *plane, *scratch, value = 1;
  require(cudaMallocHost(&whole, n * bytes));
  require(cudaMallocHost(&plane, edge * row));
  require(cudaMemcpy(whole, field, n * bytes, cudaMemcpyDefault));

  for (const char *name : {"launch", "launch_shapes", "small_loop"}) {
    while (repeating(1000)) add<<<1, few>>>(few, a, b);
    report(name, b, few);
  }
  time_sum("small_sum", 200, 1, few, a);
  time_sum("large_sum", 10, 1024, n, field);
  while (repeating(200)) require(cudaMemcpy(&value, a + 6, bytes, cudaMemcpyDefault));
  report("element", &value, 1);
  while (repeating(200)) require(cudaMemcpy(b, a, few * bytes, cudaMemcpyDefault));
  report("small_copy", b, few);
  while (repeating(20)) require(cudaMalloc(&scratch, edge * row)), require(cudaFree(scratch));
  report("allocate", &(value = 1), 1);

  while (repeating(10)) require(cudaMemset(other, 0, n * bytes));
  report("zero", other, n);
  while (repeating(10)) fill<<<n / 1024, 1024>>>(other, 1.5);
  report("fill", other, n);
  while (repeating(10)) copy_interior<<<dim3(edge - 2, edge - 2), edge - 2>>>(field, other);
  report("interior", other, n);
  while (repeating(10)) require(cudaMemcpy(other, field, n * bytes, cudaMemcpyDefault));
  report("copy", other, n);
  while (repeating(2)) require(cudaMemcpy(other, whole, n * bytes, cudaMemcpyDefault));
  report("upload", other, n);
  while (repeating(10)) pack_face<<<edge, edge>>>(field, face);
  report("face", face, edge * edge);
  while (repeating(10)) require(cudaMemcpy2D(plane, row, field + edge, edge * row, row, edge, cudaMemcpyDefault));
  report("face_to_host", plane, edge * edge);
}
