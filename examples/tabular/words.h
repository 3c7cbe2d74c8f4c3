/* A set of strings, numbered in the order of their arrival. It borrows the strings. */
#pragma once

#include "support.h"

#define NOT_FOUND SIZE_MAX

typedef struct word {
    const char *text;
    size_t uses;
    size_t line; /* of its first use */
} word;

typedef struct words {
    word *list;
    size_t count;
    size_t *slots; /* a hash table of places in `list`, counted from 1 */
    size_t n_slots;
    bool ignores_case; /* of A to Z */
} words;

/* An empty set, with room for `capacity` different words. */
words words_create(size_t capacity, bool ignores_case);

/* The set of `texts`, trimmed as cells are, each with its index for a `line`. It ignores case
 * unless that would make two of them one. */
words words_from(const char *const *texts, size_t count);

/* Counts a use of the text. */
word *words_add(words *set, const char *text, size_t line);

/* The text's place in the list, or NOT_FOUND. */
size_t words_find(const words *set, const char *text);
