/* The one way to allocate. An arena owns its blocks and frees them together.
 *
 * A failure sticks, so a function asks for all that it needs and then checks `status` once. */
#pragma once

#include "base/base.h"

typedef struct nn__block nn__block;

/* Starts as {0}. */
typedef struct nn__arena {
    nn__block *newest;
    nn_status status;
    char *room; /* if set, `room_left` bytes of the caller's, which are used before the heap */
    int64_t room_left;
} nn__arena;

/* Stack memory for a call on one row, of whose time malloc would be a large part. */
typedef struct nn__room {
    _Alignas(64) char bytes[24 * 1024];
} nn__room;

static inline nn__arena nn__arena_in(nn__room *room)
{
    return (nn__arena){.room = room->bytes, .room_left = sizeof room->bytes};
}

/* Zeroed room for rows x cols elements, aligned to a cache line, or NULL. Pages of a large block
 * that are never written cost nothing. */
void *nn__allocate(nn__arena *arena, int64_t rows, int64_t cols, int64_t element_size);

#define NN__NEW(arena, type, count) ((type *)nn__allocate(arena, 1, count, sizeof(type)))

/* A copy of `count` elements. NULL copies to NULL. */
void *nn__duplicate(nn__arena *arena, const void *source, int64_t count, int64_t element_size);

/* Frees the blocks that are newer than `mark`, an earlier value of arena->newest. */
void nn__arena_rewind(nn__arena *arena, const nn__block *mark);

void nn__arena_free(nn__arena *arena);

/* Declares an arena that is freed when it goes out of scope: `NN__SCRATCH arena = {0};` */
#define NN__SCRATCH __attribute__((cleanup(nn__arena_free))) nn__arena
