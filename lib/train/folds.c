#include "train/folds.h"

#include "train/data/likeness.h"

#include <stdlib.h>

/* A class is not held out unless this many of its rows stay. */
enum { FEWEST_OF_A_CLASS = 4 };

/* Rows that are held out together. */
typedef struct group {
    int64_t n_rows, class; /* the latter of its first row */
} group;

/* Sets `groups` to the caller's, numbered from 0. */
static nn_status number_groups(nn__arena *arena, const nn_matrix *given, const nn__dataset *data,
                               nn__likeness *groups)
{
    const nn__rows rows = nn__rows_of(data);
    const int64_t n_rows = rows.count;
    if (given->rows != data->x.rows)
        return nn__fail(NN_ERROR_ARGUMENT, "groups has %lld values, but needs %lld",
                        LLD(given->rows), LLD(data->x.rows));
    if (n_rows > INT32_MAX)
        return nn__fail(NN_ERROR_LIMIT, "groups has %lld values; the limit is %d", LLD(n_rows),
                        INT32_MAX);
    nn__entry *entries = NN__NEW(arena, nn__entry, n_rows);
    groups->groups = NN__NEW(arena, int32_t, n_rows);
    NN__TRY(arena->status);
    for (int64_t i = 0; i < n_rows; i++) {
        const int64_t row = nn__row(rows, i);
        entries[i].value = (double)i;
        if (!nn__load_integer(given->values, given->type, nn__offset(given, row, 0),
                              &entries[i].index))
            return nn__fail(NN_ERROR_DATA, "groups has %g at row %lld, but they are whole numbers",
                            nn__value(given, row, 0), LLD(row));
    }
    nn__sort_entries(entries, n_rows);
    for (int64_t i = 0; i < n_rows; i++) {
        groups->n_groups += i == 0 || entries[i].index != entries[i - 1].index;
        groups->groups[(int64_t)entries[i].value] = (int32_t)groups->n_groups - 1;
    }
    return NN_OK;
}

/* Lays each class's groups round the circle: in their order for a series, or else shuffled. */
static nn_status place_groups(nn__arena *arena, const nn__dataset *data,
                              const nn__likeness *likeness, nn__random *random, uint8_t *places)
{
    const int32_t *group_of =
        likeness->n_groups > 0 ? likeness->groups : NULL; /* or each row is one */
    const nn__rows rows = nn__rows_of(data);
    const int64_t n_groups = group_of ? likeness->n_groups : rows.count;
    const int64_t n_classes = nn__max(data->labels.count, 1);
    group *groups = NN__NEW(arena, group, n_groups);
    int64_t *order = NN__NEW(arena, int64_t, n_groups);
    uint8_t *group_places = NN__NEW(arena, uint8_t, n_groups);
    double *totals = NN__NEW(arena, double, 2 * n_classes);
    NN__TRY(arena->status);
    for (int64_t i = 0; i < rows.count; i++) {
        group *g = &groups[group_of ? group_of[i] : i];
        if (rows.count > data->n_weighted_rows && nn__row_weight(data, i) == 0)
            continue;
        g->class = g->n_rows++ == 0 ? nn__class_of(data, nn__row(rows, i)) : g->class;
        totals[g->class]++;
    }
    for (int64_t k = 0; k < n_groups; k++)
        order[k] = k;
    if (!likeness->is_series)
        nn__shuffle(random, order, n_groups);

    /* Each class starts at a place of its own, or small ones would all miss the same folds. */
    double *placed = totals + n_classes;
    for (int64_t k = 0; k < n_groups; k++) {
        const group *g = &groups[order[k]];
        const double share =
            g->n_rows > 0 ? (placed[g->class] + (double)g->n_rows / 2) / totals[g->class] : 0;
        const int64_t start = likeness->is_series ? 0 : g->class * 149;
        group_places[order[k]] = (uint8_t)((start + (int64_t)(share * NN__PLACES)) % NN__PLACES);
        placed[g->class] += (double)g->n_rows;
    }
    for (int64_t i = 0; i < rows.count; i++)
        places[i] = group_places[group_of ? group_of[i] : i];
    return NN_OK;
}

nn_status nn__make_folds(nn__job *job, const nn__encoder *encoder, const nn__dataset *data,
                         int64_t most_compared, nn__random *random, nn__folds *folds)
{
    NN__SCRATCH scratch = {0};
    const int64_t series = job->options->series;
    const bool is_given = job->context->groups.format && data->role == NN__FIT;
    nn__likeness likeness = {.is_series = series == NN__SERIES_YES && !is_given};
    if (is_given)
        NN__TRY(number_groups(&scratch, &job->context->groups, data, &likeness));
    else if (series != NN__SERIES_YES)
        NN__TRY(nn__find_likeness(&scratch, encoder, data, series == NN__SERIES_AUTO, most_compared,
                                  &likeness));

    folds->kind = is_given                ? NN__BY_GROUPS
                  : likeness.is_series    ? NN__BY_BLOCKS
                  : likeness.n_groups > 0 ? NN__BY_COPIES
                                          : NN__BY_ROWS;
    folds->flatter = likeness.are_interpolated;
    folds->places = NN__NEW(&job->scratch, uint8_t, nn__rows_of(data).count);
    NN__TRY(job->scratch.status);
    return place_groups(&scratch, data, &likeness, random, folds->places);
}

static bool is_in_fold(uint8_t place, int64_t first, int64_t width)
{
    return (place + NN__PLACES - first) % NN__PLACES < width;
}

nn_status nn__split_rows(nn__arena *arena, const nn__folds *folds, const nn__dataset *data,
                         int64_t first, int64_t width, nn__split *split)
{
    const int64_t count = data->n_weighted_rows;
    *split = (nn__split){nn__list_rows(arena, data), .n_trained = width > 0 ? 0 : count};
    int64_t *n_left = NN__NEW(arena, int64_t, nn__max(data->labels.count, 1));
    NN__TRY(arena->status);
    for (int pass = 0; pass < 2; pass++) {
        for (int64_t k = split->n_trained; k < count; k++) {
            /* The first pass moves only rows that it has passed, so k is still a subset's place. */
            const int64_t row = split->rows[k];
            if (pass == 0 ? is_in_fold(folds->places[data->subset ? k : row], first, width)
                          : n_left[nn__class_of(data, row)] >= FEWEST_OF_A_CLASS)
                continue;
            if (pass == 0)
                n_left[nn__class_of(data, row)]++;
            split->rows[k] = split->rows[split->n_trained];
            split->rows[split->n_trained++] = row;
        }
    }
    split->n_held = count - split->n_trained;
    return NN_OK;
}
