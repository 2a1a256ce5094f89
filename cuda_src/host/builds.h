// Which builds of the vector code this processor can run.
#pragma once

inline bool runs_avx2() {
#ifdef HAS_AVX2_BUILD
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#else
    return false;
#endif
}

inline bool runs_avx512() {
#ifdef HAS_AVX2_BUILD
    return runs_avx2() && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl");
#else
    return false;
#endif
}
