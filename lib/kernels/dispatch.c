/* Chooses the instruction set, once. */
#include "kernels/kernels.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static bool always(void)
{
    return true;
}

extern const nn__kernels nn__kernels_portable_f32, nn__kernels_portable_f64;
extern const nn__gram_kernel nn__gram8_portable_f32;

#if defined(__x86_64__)
#include <cpuid.h>

extern const nn__kernels nn__kernels_avx2_f32, nn__kernels_avx2_f64;
extern const nn__kernels nn__kernels_avx512_f32, nn__kernels_avx512_f64;
extern const nn__gram_kernel nn__gram8_avx2_f32, nn__gram8_avxvnni_f32;
extern const nn__gram_kernel nn__gram8_avx512_f32, nn__gram8_avx512vnni_f32;

static bool has_avx2(void)
{
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

static bool has_avxvnni(void)
{
    unsigned eax = 0;
    unsigned unused = 0;
    return has_avx2() && __get_cpuid_count(7, 1, &eax, &unused, &unused, &unused) &&
           (eax & bit_AVXVNNI);
}

static bool has_avx512(void)
{
    return has_avx2() && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
}

static bool has_avx512vnni(void)
{
    return has_avx512() && __builtin_cpu_supports("avx512vnni");
}
#elif defined(__aarch64__)
#include <sys/auxv.h>

extern const nn__kernels nn__kernels_neon_f32, nn__kernels_neon_f64;
extern const nn__gram_kernel nn__gram8_neon_f32, nn__gram8_neondot_f32;

static bool has_neondot(void)
{
    return getauxval(AT_HWCAP) & HWCAP_ASIMDDP;
}
#endif

const nn__isa nn__isas[] = {
    {"portable", always, &nn__kernels_portable_f32, &nn__kernels_portable_f64,
     &nn__gram8_portable_f32},
#if defined(__x86_64__)
    {"avx2", has_avx2, &nn__kernels_avx2_f32, &nn__kernels_avx2_f64, &nn__gram8_avx2_f32},
    {"avxvnni", has_avxvnni, &nn__kernels_avx2_f32, &nn__kernels_avx2_f64, &nn__gram8_avxvnni_f32},
    {"avx512", has_avx512, &nn__kernels_avx512_f32, &nn__kernels_avx512_f64, &nn__gram8_avx512_f32},
    {"avx512vnni", has_avx512vnni, &nn__kernels_avx512_f32, &nn__kernels_avx512_f64,
     &nn__gram8_avx512vnni_f32},
#elif defined(__aarch64__)
    {"neon", always, &nn__kernels_neon_f32, &nn__kernels_neon_f64, &nn__gram8_neon_f32},
    {"neondot", has_neondot, &nn__kernels_neon_f32, &nn__kernels_neon_f64, &nn__gram8_neondot_f32},
#endif
    {0},
};

static const nn__isa *choose(void)
{
    const char *ceiling = getenv("NN_ISA");
    const nn__isa *best = nn__isas;
    for (const nn__isa *isa = nn__isas; isa->name; isa++) {
        if (isa->is_supported())
            best = isa;
        if (ceiling && strcmp(ceiling, isa->name) == 0)
            break;
    }
    return best;
}

/* Threads that race here all make the same choice. */
const nn__isa *nn__current_isa(void)
{
    static const nn__isa *_Atomic current;
    const nn__isa *isa = atomic_load_explicit(&current, memory_order_relaxed);
    if (!isa)
        current = isa = choose();
    return isa;
}
