#include "runtime/names.h"

#include <string.h>

const nn__names *nn__names_find(const nn__names *lists, const char *key)
{
    while (lists && strcmp(lists->key, key) != 0)
        lists = lists->next;
    return lists;
}

static void destroy_one(const nn__names *list)
{
    nn__arena arena = list->arena;
    nn__arena_free(&arena);
}

const char **nn__copy_strings(nn__arena *arena, const char *const *strings, int64_t count)
{
    int64_t size = 0;
    for (int64_t i = 0; i < count; i++)
        size += (int64_t)strlen(strings[i]) + 1;
    const char **copies = NN__NEW(arena, const char *, count);
    char *text = NN__NEW(arena, char, size);
    for (int64_t i = 0; text && i < count; i++) {
        copies[i] = text;
        text = stpcpy(text, strings[i]) + 1;
    }
    return copies;
}

static nn_status create(const char *key, const char *const *strings, int64_t count,
                        nn__names **list)
{
    nn__arena arena = {0};
    *list = NN__NEW(&arena, nn__names, 1);
    const char *own_key = nn__duplicate(&arena, key, (int64_t)strlen(key) + 1, 1);
    const char **copies = nn__copy_strings(&arena, strings, count);
    const nn_status status = arena.status;
    if (status == NN_OK)
        **list = (nn__names){arena, NULL, own_key, copies, count};
    else
        nn__arena_free(&arena);
    return status;
}

nn_status nn__names_set(nn__names **lists, const char *key, const char *const *strings,
                        int64_t count)
{
    nn__names *added = NULL;
    if (count > 0)
        NN__TRY(create(key, strings, count, &added));

    while (*lists && strcmp((*lists)->key, key) < 0)
        lists = &(*lists)->next;
    const nn__names *replaced = *lists && strcmp((*lists)->key, key) == 0 ? *lists : NULL;
    if (replaced) {
        *lists = replaced->next;
        destroy_one(replaced);
    }
    if (added) {
        added->next = *lists;
        *lists = added;
    }
    return NN_OK;
}

void nn__names_destroy(nn__names *lists)
{
    while (lists) {
        const nn__names *list = lists;
        lists = list->next;
        destroy_one(list);
    }
}
