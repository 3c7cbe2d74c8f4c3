#include "words.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

words words_create(size_t capacity, bool ignores_case)
{
    const size_t n_slots = 2 * capacity + 1;
    return (words){NEW(word, capacity), 0, NEW(size_t, n_slots), n_slots, ignores_case};
}

/* The slot that holds the text, or else the empty one where it belongs. */
static size_t *slot_of(const words *set, const char *text)
{
    uint64_t hash = UINT64_C(14695981039346656037); /* FNV-1a */
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        hash = (hash ^ (uint64_t)(set->ignores_case ? tolower(*c) : *c)) * UINT64_C(1099511628211);

    int (*compare)(const char *, const char *) = set->ignores_case ? strcasecmp : strcmp;
    size_t i = hash % set->n_slots;
    while (set->slots[i] && compare(set->list[set->slots[i] - 1].text, text) != 0)
        i = (i + 1) % set->n_slots;
    return &set->slots[i];
}

word *words_add(words *set, const char *text, size_t line)
{
    size_t *slot = slot_of(set, text);
    if (!*slot) {
        set->list[set->count] = (word){text, 0, line};
        *slot = ++set->count;
    }
    word *found = &set->list[*slot - 1];
    found->uses++;
    return found;
}

size_t words_find(const words *set, const char *text)
{
    const size_t place = *slot_of(set, text);
    return place ? place - 1 : NOT_FOUND;
}

static words gather(const char *const *texts, size_t count, bool ignores_case)
{
    words set = words_create(count, ignores_case);
    for (size_t i = 0; i < count; i++)
        words_add(&set, trimmed(texts[i]), i);
    return set;
}

words words_from(const char *const *texts, size_t count)
{
    const words set = gather(texts, count, true);
    return set.count == count ? set : gather(texts, count, false);
}
