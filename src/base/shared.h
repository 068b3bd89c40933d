#pragma once

// For functions that both the CPU and the GPU run.
#ifdef __CUDACC__
#define SHARED_INLINE static inline __host__ __device__
#else
#define SHARED_INLINE static inline
#endif

// For a function whose constant arguments must shape its loops.
#define SPECIALISED static inline __attribute__((always_inline))
