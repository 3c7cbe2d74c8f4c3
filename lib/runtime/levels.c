#include "runtime/levels.h"

#include "base/limits.h"
#include "base/random.h"
#include "runtime/names.h"

#include <string.h>

/* The place of a column's levels, or where they would go. */
static int64_t place_of(const nn__categories *categories, int64_t column)
{
    int64_t low = 0;
    for (int64_t high = categories->count; low < high;) {
        const int64_t middle = (low + high) / 2;
        if (categories->each[middle].column < column)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const nn__levels *nn__find_levels(const nn__categories *categories, int64_t column)
{
    const int64_t place = place_of(categories, column);
    return place < categories->count && categories->each[place].column == column
               ? &categories->each[place]
               : NULL;
}

/* The entry of the index that has this name, or the empty one where it would go. */
static int32_t *entry_of(const nn__levels *levels, const char *name)
{
    nn__random hash = {0xcbf29ce484222325U}; /* FNV-1a, and then a mix of its bits */
    for (const unsigned char *c = (const unsigned char *)name; *c; c++)
        hash.state = (hash.state ^ *c) * 0x100000001b3U;
    for (uint64_t k = nn__random_bits(&hash);; k++) {
        int32_t *entry = &levels->index[k & (levels->index_size - 1)];
        if (*entry == 0 || strcmp(levels->names[*entry - 1], name) == 0)
            return entry;
    }
}

int64_t nn__code_of(const nn__levels *levels, const char *name)
{
    _Static_assert(NN_UNSEEN == -1, "an empty entry gives it");
    return *entry_of(levels, name) - 1;
}

static nn_status fill(nn__levels *levels, const char *const *names)
{
    levels->index_size = INT64_C(1) << (65 - __builtin_clzll(levels->count + 1));
    levels->index = NN__NEW(&levels->arena, int32_t, levels->index_size);
    levels->names = nn__copy_strings(&levels->arena, names, levels->count);
    NN__TRY(levels->arena.status);
    for (int64_t code = 0; code < levels->count; code++) {
        int32_t *entry = entry_of(levels, names[code]);
        if (*entry != 0)
            return nn__fail(NN_ERROR_DATA, "column %lld has the level \"%.100s\" twice",
                            LLD(levels->column), names[code]);
        *entry = (int32_t)code + 1;
    }
    return NN_OK;
}

static nn_status make_room(nn__categories *categories)
{
    if (categories->count < categories->capacity)
        return NN_OK;
    nn__arena arena = {0};
    nn__levels *each = NN__NEW(&arena, nn__levels, 2 * categories->count + 8);
    NN__TRY(arena.status);
    for (int64_t k = 0; k < categories->count; k++)
        each[k] = categories->each[k];
    nn__arena_free(&categories->arena);
    *categories = (nn__categories){arena, categories->count, 2 * categories->count + 8, each};
    return NN_OK;
}

nn_status nn__set_levels(nn__categories *categories, int64_t column, const char *const *names,
                         int64_t count)
{
    NN__TRY(make_room(categories));
    nn__levels added = {.column = column, .count = count};
    const nn_status status = names ? fill(&added, names) : NN_OK;
    if (status != NN_OK) {
        nn__arena_free(&added.arena);
        return status;
    }
    const int64_t place = place_of(categories, column);
    nn__levels *levels = &categories->each[place];
    const int n_removed = nn__find_levels(categories, column) != NULL;
    const int n_added = names != NULL;
    if (n_removed)
        nn__arena_free(&levels->arena);
    memmove(levels + n_added, levels + n_removed,
            (categories->count - place - n_removed) * sizeof *levels);
    categories->count += n_added - n_removed;
    if (n_added)
        *levels = added;
    return NN_OK;
}

static void archive_levels(nn__archive *archive, int64_t first_column, nn__levels *levels)
{
    nn__archive_integer(archive, &levels->column, first_column, NN__MAX_FEATURES - 1,
                        "column of a category");
    nn__archive_strings(archive, &levels->arena, &levels->names, &levels->count, 0, NN__MAX_LEVELS);
}

void nn__categories_archive(nn__archive *archive, nn__categories *categories)
{
    for (int64_t k = 0; k < categories->count; k++)
        archive_levels(archive, 0, &categories->each[k]);
    for (int64_t first = 0;
         archive->is_reading && archive->position < archive->end && nn__archive_ok(archive);) {
        nn__levels read = {0};
        archive_levels(archive, first, &read);
        const nn_status status = nn__archive_ok(archive) ? nn__set_levels(categories, read.column,
                                                                          read.names, read.count)
                                                         : NN_OK;
        if (nn__archive_expect(archive, status != NN_ERROR_DATA, "levels"))
            archive->status = status;
        nn__arena_free(&read.arena);
        first = read.column + 1;
    }
}

void nn__categories_destroy(nn__categories *categories)
{
    for (int64_t k = 0; k < categories->count; k++)
        nn__arena_free(&categories->each[k].arena);
    nn__arena_free(&categories->arena);
}
