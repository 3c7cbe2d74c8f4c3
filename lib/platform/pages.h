#pragma once

#include <stdint.h>
#include <sys/mman.h>

/* Asks for huge pages under a large array that will be written all over, and returns it. Faulting
 * in small ones takes a sixth of a large ELM's fit. A refusal, as for NULL, does no harm. */
static inline void *nn__prefer_huge_pages(void *array, int64_t bytes)
{
    enum { HUGE_PAGE = 2 << 20 };
    const int64_t skipped = (int64_t)(-(uintptr_t)array % HUGE_PAGE);
    if (bytes >= 2 * HUGE_PAGE)
        (void)madvise((char *)array + skipped, (bytes - skipped) & -HUGE_PAGE, MADV_HUGEPAGE);
    return array;
}
