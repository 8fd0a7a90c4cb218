// The twin of kernels.cuf.
#include <numeric>

#include "../gpu_code/assumed_shape.cu"
#include "../gpu_code/complex.cu"
#include "../gpu_code/derived_type.cu"
#include "../gpu_code/loop_nest.cu"
#include "../gpu_code/matmul.cu"
#include "../gpu_code/reduction.cu"
#include "../gpu_code/saxpy.cu"
#include "../gpu_code/sparse.cu"
#include "../gpu_code/transpose.cu"
#include "../gpu_code/weno.cu"
#include "rows.h"

constexpr int batch = 10, side = 5760, edge = 320, n = side * side;

template <class Real> void report_and_restore(const char *name, Real *results, const Real *first, size_t count) {
  report(name, results, count);
  require(cudaMemcpy(results, first, count * sizeof(Real), cudaMemcpyDefault));
}

// The grid just fills the device.
void time_reduction(const double *x, const double *y) {
  int processors, each;
  require(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0));
  require(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, dot, THREADS, 0));
  std::vector<double> sums(processors * each);
  double *sums_d = upload(sums), total = 0;
  while (repeating(batch)) {
    dot<<<sums.size(), THREADS>>>(n, x, y, sums_d);
    require(cudaMemcpy(sums.data(), sums_d, sums.size() * sizeof(double), cudaMemcpyDefault));
    total = std::accumulate(sums.begin(), sums.end(), 0.0);
  }
  report("reduction", &total, 1);
}

void time_sparse(int count, const double *x, double *y) {
  std::vector<int> starts(count + 1), columns(n);
  for (int i = 0; i <= count; i++) starts[i] = 64 * i;
  for (int i = 0; i < n; i++) columns[i] = (i / 64 + 3 * (i % 64)) % count;
  int *starts_d = upload(starts), *columns_d = upload(columns);
  while (repeating(batch)) sparse_product<<<count / 8, dim3(32, 8)>>>(count, starts_d, columns_d, x, x, y);
  report_and_restore("sparse", y, x, 2 * n);
}

void time_complex(int count) {
  auto numbers = [&] { return (cuDoubleComplex *)pattern<double>(2 * count); };
  cuDoubleComplex *phase = numbers(), *other = numbers(), *wave = numbers(), *overlap = numbers();
  while (repeating(batch)) propagate<<<count / 256, 256>>>(count, {0.5, 0.25}, phase, other, wave, overlap);
  report("complex", (double *)overlap, 2 * count);
}

void time_derived_type(int count) {
  float *records = pattern<float>(8 * count);
  while (repeating(batch)) push<<<count / 256, 256>>>(count, (Particle *)records, {{1, 2, 3}, 0.5}, 0.01);
  report("derived_type", records, 8 * count);
}

int main() {
  float *a = pattern<float>(n), *b = pattern<float>(n), *c = pattern<float>(n);
  double *x = pattern<double>(2 * n), *y = pattern<double>(2 * n);

  while (repeating(batch)) saxpy<<<n / 256, 256>>>(n, 0.01, a, b);
  report_and_restore("saxpy", b, a, n);
  while (repeating(batch)) transposed<<<dim3(side / 32, side / 32), dim3(32, 8)>>>(side, a, b);
  report_and_restore("transpose", b, a, n);
  while (repeating(batch)) multiply<<<dim3(120, 120), dim3(16, 16)>>>(1920, a, c, b);
  report_and_restore("matmul", b, a, n);
  time_reduction(x, y);
  while (repeating(batch)) smooth<<<dim3(side / 32, side / 8), dim3(32, 8)>>>(x, side, y, side, side, side);
  report_and_restore("assumed_shape", y, x, 2 * n);
  while (repeating(batch)) diffuse<<<dim3(edge / 64, edge / 4, edge), dim3(64, 4)>>>(edge, edge, edge, 0.1, x, y);
  report_and_restore("loop_nest", y, x, 2 * n);
  while (repeating(batch)) faces<<<dim3(edge / 32, edge / 4, edge), dim3(32, 4)>>>(edge, edge, edge, x, y);
  report_and_restore("weno", y, x, 2 * n);
  time_sparse(n / 64, x, y);
  time_complex(n / 4);
  time_derived_type(n / 4);
}
