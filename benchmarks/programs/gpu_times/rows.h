// The twin of rows.inc.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

inline void require(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  std::exit(1);
}

inline int done = 0;
inline double best = HUGE_VAL;

inline bool repeating(int batch) {
  constexpr int rounds = 10;
  static std::chrono::steady_clock::time_point started;
  if (done % batch == 0) {
    require(cudaGetLastError());
    require(cudaDeviceSynchronize());
    auto now = std::chrono::steady_clock::now();
    if (done > 0) best = std::min(best, std::chrono::duration<double>(now - started).count() / batch);
    started = now;
  }
  return done++ < batch * rounds;
}

// The results may be the host's or the device's.
template <class Real> void report(const char *name, const Real *results, size_t n) {
  std::vector<Real> values(n);
  require(cudaMemcpy(values.data(), results, n * sizeof(Real), cudaMemcpyDefault));
  double checksum = 0;
  for (size_t i = 1; i <= n; i++) checksum += i % 13 * double(values[i - 1]);
  std::printf("%s %.10E %.10E\n", name, best, checksum);
  done = 0, best = HUGE_VAL;
}

template <class Element> Element *upload(const std::vector<Element> &values) {
  Element *on_device;
  require(cudaMalloc(&on_device, values.size() * sizeof(Element)));
  require(cudaMemcpy(on_device, values.data(), values.size() * sizeof(Element), cudaMemcpyDefault));
  return on_device;
}

template <class Real> Real *pattern(size_t n) {
  std::vector<Real> values(n);
  for (size_t i = 1; i <= n; i++) values[i - 1] = 0.25 + i * i % 1021 / 2048.0;
  return upload(values);
}
