// What Clang needs of the vendors' headers in order to compile host code.

struct dim3 { unsigned x, y, z; };

extern "C" {
int __cudaPushCallConfiguration(dim3, dim3, unsigned long = 0, void * = 0);
int __hipPushCallConfiguration(dim3, dim3, unsigned long = 0, void * = 0);
int cudaLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);
int cudaLaunchKernel_ptsz(const void *, dim3, dim3, void **, unsigned long, void *);
int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);
int hipLaunchKernel_spt(const void *, dim3, dim3, void **, unsigned long, void *);
}
