#pragma once

// For functions that both the CPU and the GPU run.
#ifdef __CUDACC__
#define SHARED_INLINE static inline __host__ __device__
#else
#define SHARED_INLINE static inline
#endif

// For a function whose constant arguments must shape its loops.
#define SPECIALISED static inline __attribute__((always_inline))

// For a short loop whose values are to stay in registers. Under a sanitizer no value does, and unrolling
// would only triple the time to compile.
#ifdef __CUDACC__
#define UNROLLED _Pragma("unroll")
#elif defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define UNROLLED
#else
#define UNROLLED _Pragma("GCC unroll 32")
#endif
