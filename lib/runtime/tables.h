/* Makes, copies and stores an encoder's tables. `size` is the bytes of a learnt value. */
#pragma once

#include "kernels/lookup.h"
#include "runtime/archive.h"

/* The most knots of a number, and its most learnt values. A category may have more.
 */
enum { NN__MAX_KNOTS = 82, NN__CURVES = 2, NN__MAX_TABLE_WIDTH = 8 };

/* Gives a table arrays of its own for this many keys and rows. They start as its present ones, and
 * further rows are zeros with no flag. */
void nn__table_resize(nn__arena *arena, nn__table *table, int64_t n_keys, int64_t n_rows,
                      int64_t row_bytes);

nn__tables nn__tables_copy(nn__arena *arena, const nn__tables *tables, int64_t size);

/* Whether they give the same values. */
bool nn__tables_equal(const nn__tables *a, const nn__tables *b, int64_t size);

/* NULL if the column has none. */
nn__table *nn__find_table(const nn__tables *tables, int64_t column);

/* A reader finds n_shared set. Flags may be the values from `first_flag` on. */
void nn__tables_archive(nn__archive *archive, nn__arena *arena, nn__tables *tables,
                        int64_t n_features, int64_t first_flag, int64_t size);
