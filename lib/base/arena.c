#include "base/arena.h"

#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 64 };

/* One tebibyte: no real job asks for more in one piece, and below it no size can overflow. */
static const double largest_block = 0x1p40;

struct nn__block {
    nn__block *older;
};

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
