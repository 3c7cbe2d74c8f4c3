/* A model file: a header, sections, and a checksum. */
#pragma once

#include "runtime/model.h"

enum { NN__FILE_HEADER = 32, NN__FILE_CHECKSUM = 32 };

/* Returns the file's size and, unless `bytes` is NULL, writes it. */
int64_t nn__encode(const nn_model *model, void *bytes);

/* Looks at the header alone, of a file of `size` bytes. */
nn_status nn__check_header(const void *bytes, int64_t size);

/* Leaves *model for the caller to destroy, also on failure. */
nn_status nn__decode(const void *bytes, int64_t size, nn_model **model);

/* Of the whole 32-bit words in `size` bytes. */
void nn__checksum(const void *bytes, int64_t size, unsigned char checksum[NN__FILE_CHECKSUM]);

/* All sections. A reader fills a new model. */
void nn__archive_model(nn__archive *archive, nn_model *model);

/* Points a reader of a version 1 file at the same model's sections in the present version. */
void nn__migrate_version_1(nn__arena *arena, int32_t kind, nn__archive *reader);
