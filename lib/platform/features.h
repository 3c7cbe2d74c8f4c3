/* Whether the CPU runs each instruction set. */
#pragma once

#include <stdbool.h>

static inline bool nn__has_portable(void)
{
    return true;
}

#if defined(__x86_64__)
#include <cpuid.h>

static inline bool nn__has_avx2(void)
{
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

static inline bool nn__has_avxvnni(void)
{
    unsigned eax = 0;
    unsigned unused = 0;
    return nn__has_avx2() && __get_cpuid_count(7, 1, &eax, &unused, &unused, &unused) &&
           (eax & bit_AVXVNNI);
}

static inline bool nn__has_avx512(void)
{
    return nn__has_avx2() && __builtin_cpu_supports("avx512f") &&
           __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
           __builtin_cpu_supports("avx512vl");
}

static inline bool nn__has_avx512vnni(void)
{
    return nn__has_avx512() && __builtin_cpu_supports("avx512vnni");
}
#elif defined(__aarch64__)
#include <sys/auxv.h>

#define nn__has_neon nn__has_portable

static inline bool nn__has_neondot(void)
{
    return getauxval(AT_HWCAP) & HWCAP_ASIMDDP;
}
#endif
