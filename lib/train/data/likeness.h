/* Finds out which rows are so alike that one gives away another: neighbours in a series, and
 * copies.
 */
#pragma once

#include "runtime/encoder.h"
#include "train/data/dataset.h"

typedef struct nn__likeness {
    bool is_series, are_interpolated;
    int64_t n_groups; /* of copies, or 0 if the rows have none to speak of */
    int32_t *groups;  /* of each of nn__rows_of */
} nn__likeness;

/* With `may_be_series` false, it looks for copies alone. It compares up to `most_rows`, and so
 * finds only the copies that are among those. */
nn_status nn__find_likeness(nn__arena *arena, const nn__encoder *encoder, const nn__dataset *data,
                            bool may_be_series, int64_t most_rows, nn__likeness *likeness);
