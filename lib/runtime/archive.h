/* The bytes of a model file. One function for each part of a model both writes and reads it, so the
 * two cannot drift apart: each call below stores a value, or checks and fetches it.
 *
 * A failure sticks, and makes the later calls do nothing. Writing never changes the model. */
#pragma once

#include "base/arena.h"

typedef enum {
    NN__OPTIONS_SECTION,
    NN__NAMES_SECTION,
    NN__LEVELS_SECTION,
    NN__ENCODER_SECTION,
    NN__TABLES_SECTION,
    NN__LAYERS_SECTION,
    NN__OUTPUT_SECTION,
    NN__INTERVALS_SECTION,
    NN__REPORT_SECTION,
    NN__GIVEN_SECTION,
    NN__LEARNER_SECTION,
    NN__WARMUP_SECTION,
    NN__N_SECTIONS
} nn__section;

typedef struct nn__archive {
    bool is_reading;
    unsigned char *bytes;  /* NULL when writing only measures */
    int64_t position, end; /* when reading, the end of the open section */
    nn_status status;
    int64_t section_start;
    int64_t found[NN__N_SECTIONS]; /* when reading, where each section starts, or 0 */
} nn__archive;

static inline bool nn__archive_ok(const nn__archive *archive)
{
    return archive->status == NN_OK;
}

/* When reading, fails unless `holds`. Returns whether all is still well. */
bool nn__archive_expect(nn__archive *archive, bool holds, const char *what);

/* Whether there is room for rows x cols elements. Ask before allocating for them. */
bool nn__archive_has(nn__archive *archive, int64_t rows, int64_t cols, int64_t size,
                     const char *what);

/* Takes on an arena's failure, and returns whether all is still well. */
bool nn__archive_allocated(nn__archive *archive, const nn__arena *arena);

/* Finds the sections from the position to the end. It passes over optional ones that it does not
 * know, and fails with NN_ERROR_VERSION at a required one. */
void nn__archive_index(nn__archive *archive);

/* Opens a section if the writer has one, or if the reader has found it. */
bool nn__archive_open(nn__archive *archive, nn__section section, bool is_present);

/* Opens a section that must be there. */
bool nn__archive_require(nn__archive *archive, nn__section section);
void nn__archive_close(nn__archive *archive);

void nn__archive_bytes(nn__archive *archive, void *bytes, int64_t size);

/* Zeros, up to a multiple of 8 bytes. */
void nn__archive_pad(nn__archive *archive);

void nn__archive_integer(nn__archive *archive, int64_t *value, int64_t low, int64_t high,
                         const char *what);
void nn__archive_flag(nn__archive *archive, bool *value, const char *what);

/* Stores whether an array or the like follows, and returns that. */
bool nn__archive_presence(nn__archive *archive, bool is_present, const char *what);

/* Finite, and at least `low`. */
void nn__archive_reals(nn__archive *archive, double *values, int64_t count, double low,
                       const char *what);

/* A reader allocates these two from `arena`. */
void nn__archive_new_reals(nn__archive *archive, nn__arena *arena, double **values, int64_t count,
                           double low, const char *what);
void nn__archive_new_integers(nn__archive *archive, nn__arena *arena, int64_t **values,
                              int64_t count, const char *what);

/* Each is -1, or from `low` to `high`. */
void nn__archive_indices(nn__archive *archive, int32_t *indices, int64_t count, int64_t low,
                         int64_t high, const char *what);

/* A reader's text points into the archive's bytes. */
void nn__archive_text(nn__archive *archive, const char **text);

/* From `fewest` to `most` of them, and padding. A reader allocates the array from `arena`. */
void nn__archive_strings(nn__archive *archive, nn__arena *arena, const char ***strings,
                         int64_t *count, int64_t fewest, int64_t most);
