/* Stands in for the compiler's header: the kernels' AVX-512 and VNNI intrinsics, on AVX2. */
#pragma once
#pragma GCC system_header

#include_next <immintrin.h>

#include <simde/x86/avx512/cmp.h>
#include <simde/x86/avx512/dpbusd.h>
#include <simde/x86/avx512/fmadd.h>
#include <simde/x86/avx512/madd.h>
#include <simde/x86/avx512/max.h>
#include <simde/x86/avx512/min.h>

#define __m512i simde__m512i
#define _mm512_fmadd_ps simde_mm512_fmadd_ps
#define _mm512_fmadd_pd simde_mm512_fmadd_pd
#define _mm512_min_ps simde_mm512_min_ps
#define _mm512_min_pd simde_mm512_min_pd
#define _mm512_max_ps simde_mm512_max_ps
#define _mm512_max_pd simde_mm512_max_pd
#undef _mm512_cmp_ps_mask
#undef _mm512_cmp_pd_mask
#define _mm512_cmp_ps_mask simde_mm512_cmp_ps_mask
#define _mm512_cmp_pd_mask simde_mm512_cmp_pd_mask
#define _mm512_madd_epi16 simde_mm512_madd_epi16
#define _mm512_dpbusd_epi32 simde_mm512_dpbusd_epi32
#define _mm256_dpbusd_avx_epi32 simde_mm256_dpbusd_epi32

/* SIMDe has no rsqrt14. This one is off by as much as the instruction may be. */
static inline vreal emulated_rsqrt14(vreal a)
{
    for (int i = 0; i < LANES; i++)
        a[i] = (1 - 0x1p-14) / __builtin_sqrt(a[i]);
    return a;
}

#define _mm512_rsqrt14_ps emulated_rsqrt14
#define _mm512_rsqrt14_pd emulated_rsqrt14

/* Nor has it masked loads and stores. The kernels' masks are the first lanes. */
typedef double doubles8 __attribute__((vector_size(64)));

static inline void *copy_lanes(void *target, const void *source, unsigned mask, int size)
{
    return __builtin_memcpy(target, source, size * __builtin_popcount(mask));
}

#define _mm512_cvtps_pd(v) __builtin_convertvector(v, doubles8)
#define _mm512_cvtpd_ps(v) __builtin_convertvector(v, __m256)
#define _mm256_maskz_loadu_ps(mask, p) (*(__m256 *)copy_lanes((__m256[1]){0}, p, mask, 4))
#define _mm512_maskz_loadu_pd(mask, p) (*(doubles8 *)copy_lanes((doubles8[1]){0}, p, mask, 8))
#define _mm256_mask_storeu_ps(p, mask, v) copy_lanes(p, (__m256[]){v}, mask, 4)
#define _mm512_mask_storeu_pd(p, mask, v) copy_lanes(p, (doubles8[]){v}, mask, 8)

/* Only now, or SIMDe would use the real instructions. */
#ifdef EMULATE_VNNI
#define __AVXVNNI__ 1
#define __AVX512VNNI__ 1
#endif
