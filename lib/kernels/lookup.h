/* A table maps the cells of one column to a few values. A cell has a position among its rows: the
 * whole part is a row, and the rest says how far to go towards the next. */
#pragma once

#include "base/base.h"

#include <math.h>

enum {
    NN__GAP_TABLE,      /* row 0 for any number, which keeps its scaled value */
    NN__NUMBER_TABLE,   /* a row for each knot */
    NN__CATEGORY_TABLE, /* row 0 for rare and unseen levels, and a row for each other one */
    NN__N_TABLE_KINDS
};

typedef struct nn__table {
    int64_t column, kind;
    int64_t n_keys;
    double *knots;        /* a number's keys, increasing; beyond them it is held */
    int32_t *row_of_code; /* a category's; -1 is row 0 too, for a level that was seen once */
    double missing;       /* the position of NaN */

    /* Each array has one more row, of zeros, for the last to interpolate with. */
    int64_t n_rows;
    double *values; /* replaces the column's scaled value */
    int32_t *flags; /* which encoded value is 1 for this row, or -1 */
    int64_t width;  /* learnt values for each member */
    void *learnt;   /* in a row, value k of member m is at k * members + m */
} nn__table;

/* -1 for a code that is no whole number. */
static inline double nn__locate(const nn__table *table, double cell)
{
    if (isnan(cell))
        return table->missing;
    if (table->kind == NN__CATEGORY_TABLE) {
        if (!(cell >= 0 && cell < (double)table->n_keys))
            return cell == floor(cell) ? 0 : -1;
        const int64_t code = (int64_t)cell;
        return (double)code == cell ? (double)nn__max(table->row_of_code[code], 0) : -1;
    }
    if (table->kind == NN__GAP_TABLE)
        return 0;

    /* A search with no branch, since each would be a toss-up. */
    int64_t low = 0;
    for (int64_t count = table->n_keys - 1; count > 1; count -= count / 2)
        low += -(int64_t)(table->knots[low + count / 2] <= cell) & count / 2;
    const double share = (cell - table->knots[low]) / (table->knots[low + 1] - table->knots[low]);
    const double above = share > 0 ? share : 0;
    return (double)low + (above < 1 ? above : 1);
}

static inline double nn__table_value(const nn__table *table, double position)
{
    const double *value = table->values + (int64_t)position;
    return value[0] + (position - (double)(int64_t)position) * (value[1] - value[0]);
}

/* All of an encoder's tables, by increasing column. They write their flags and then their learnt
 * values after the scaled columns. */
typedef struct nn__tables {
    int64_t count;
    nn__table *each;
    int64_t n_shared;  /* the columns' values and the flags, which every member reads */
    int64_t n_members; /* 1 unless the model is an average */
    int64_t n_learnt;  /* for each member */
} nn__tables;

// NOLINTBEGIN(bugprone-macro-parentheses): `table` is declared here
#define NN__FOR_EACH_TABLE(table, tables)                                                          \
    for (const nn__table *table = (tables)->each,                                                  \
                         *end_of_##table = table ? table + (tables)->count : NULL;                 \
         table != end_of_##table; table++)
// NOLINTEND(bugprone-macro-parentheses)
