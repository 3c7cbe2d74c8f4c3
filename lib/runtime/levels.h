/* The names of the levels of each category column. A level's code is its place among them. */
#pragma once

#include "runtime/archive.h"

typedef struct nn__levels {
    nn__arena arena; /* owns the arrays */
    int64_t column, count;
    const char **names;
    int32_t *index; /* a hash table of codes plus 1 */
    int64_t index_size;
} nn__levels;

/* By increasing column. Starts as {0}. */
typedef struct nn__categories {
    nn__arena arena;
    int64_t count, capacity;
    nn__levels *each;
} nn__categories;

/* NULL if the column is no category. */
const nn__levels *nn__find_levels(const nn__categories *categories, int64_t column);

/* NN_UNSEEN if there is no such level. */
int64_t nn__code_of(const nn__levels *levels, const char *name);

/* Adds or replaces a column's levels or, if `names` is NULL, removes them. */
nn_status nn__set_levels(nn__categories *categories, int64_t column, const char *const *names,
                         int64_t count);

void nn__categories_archive(nn__archive *archive, nn__categories *categories);
void nn__categories_destroy(nn__categories *categories);
