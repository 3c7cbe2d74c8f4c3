/* Whole files. After NN_ERROR_IO, errno holds the cause. */
#pragma once

#include "base/arena.h"

/* Replaces the file in one step, and only once the new bytes are on the disk. */
nn_status nn__write_file(const char *path, const void *bytes, int64_t size);

/* Judges a file of `size` bytes by its first ones. */
typedef nn_status nn__header_check(const void *first_bytes, int64_t size);

/* Reads a regular file, unless `check` refuses its first `header_size` bytes. */
nn_status nn__read_file(nn__arena *arena, const char *path, int64_t header_size,
                        nn__header_check *check, void **bytes, int64_t *size);
