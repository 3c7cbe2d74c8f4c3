#include "base/arena.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { ALIGNMENT = 64, HUGE_PAGE = 2 << 20 };

/* One tebibyte: no real job asks for more in one piece, and below it no size can overflow. */
static const double largest_block = 0x1p40;

struct nn__block {
    nn__block *older;
};

/* Faulting in small pages took a sixth of a large ELM's fit. A refusal does no harm. */
static void ask_for_huge_pages(char *start, size_t bytes)
{
    const size_t skipped = -(uintptr_t)start % HUGE_PAGE;
    (void)madvise(start + skipped, (bytes - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
}

void *nn__allocate(nn__arena *arena, int64_t rows, int64_t cols, int64_t element_size)
{
    if (arena->status != NN_OK)
        return NULL;

    const double bytes = (double)rows * (double)cols * (double)element_size;
    if (arena->room && bytes >= 0 && bytes <= (double)arena->room_left) {
        const int64_t size = nn__round_up((int64_t)bytes, ALIGNMENT);
        arena->room += size;
        arena->room_left -= size;
        return memset(arena->room - size, 0, size);
    }
    nn__block *block = NULL;
    if (bytes >= 0 && bytes <= largest_block)
        block = calloc(1, (size_t)bytes + sizeof *block + ALIGNMENT);
    if (!block) {
        arena->status = nn__fail(NN_ERROR_MEMORY, "out of memory: cannot get %.0f bytes", bytes);
        return NULL;
    }
    if (bytes >= 2 * HUGE_PAGE)
        ask_for_huge_pages((char *)block, (size_t)bytes);
    block->older = arena->newest;
    arena->newest = block;

    char *start = (char *)(block + 1);
    return start + -(uintptr_t)start % ALIGNMENT;
}

void *nn__duplicate(nn__arena *arena, const void *source, int64_t count, int64_t element_size)
{
    void *copy = source ? nn__allocate(arena, 1, count, element_size) : NULL;
    return copy ? memcpy(copy, source, count * element_size) : NULL;
}

void nn__arena_rewind(nn__arena *arena, const nn__block *mark)
{
    for (nn__block *block = arena->newest; block != mark; block = arena->newest) {
        arena->newest = block->older;
        free(block);
    }
}

void nn__arena_free(nn__arena *arena)
{
    nn__arena_rewind(arena, NULL);
    arena->status = NN_OK;
}
