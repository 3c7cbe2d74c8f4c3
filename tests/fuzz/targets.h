/* The fuzz targets. Each takes any bytes, aborts on a fault, and says whether they were accepted.
 */
#pragma once

#include "fuzz/specimens.h"

#include <stdbool.h>
#include <stddef.h>

/* A model file, whose size and checksum it first puts right. */
bool fuzz_model_file(const uint8_t *data, size_t size);

/* Puts a file's size and checksum right. */
void seal_file(uint8_t *file, size_t size);

/* Changes a word to one that is likely to be at the edge of a check. */
void mutate_word(uint8_t *file, size_t size, uint64_t seed);

/* Joins the first sections of one file to the last of another, and returns the size, or 0. */
size_t splice_files(const uint8_t *front, size_t front_size, const uint8_t *back, size_t back_size,
                    uint8_t *file, size_t capacity, uint64_t seed);

/* A byte that picks the kind of model, and then lines of `key=value`. */
bool fuzz_options(const uint8_t *data, size_t size);

/* A specimen's options in that form. Returns the size. */
size_t options_seed(const specimen *s, char *text, size_t capacity);
