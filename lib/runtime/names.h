/* The caller's named lists of strings. */
#pragma once

#include "base/arena.h"

typedef struct nn__names {
    nn__arena arena; /* owns this one list */
    struct nn__names *next;
    const char *key;
    const char **strings;
    int64_t count;
} nn__names;

const char **nn__copy_strings(nn__arena *arena, const char *const *strings, int64_t count);

/* NULL if there is no such list. */
const nn__names *nn__names_find(const nn__names *lists, const char *key);

/* Adds, replaces or, with a count of 0, removes a list. They stay in order of key. */
nn_status nn__names_set(nn__names **lists, const char *key, const char *const *strings,
                        int64_t count);

void nn__names_destroy(nn__names *lists);
