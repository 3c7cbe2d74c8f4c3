#include "train/data/strata.h"

int64_t nn__stratum_of(const nn__strata *strata, const nn__dataset *data, int64_t row)
{
    if (data->task != NN__MULTILABEL)
        return nn__class_of(data, row);
    int64_t rarest = data->y.cols; /* for a row with no label */
    for (int64_t t = 0; t < data->y.cols; t++)
        if (nn__value(&data->y, row, t) > 0 &&
            strata->label_counts[t] < strata->label_counts[rarest])
            rarest = t;
    return rarest;
}

/* -1 for a row of no weight. */
static int64_t stratum_at(const nn__strata *strata, const nn__dataset *data, int64_t place)
{
    const nn__rows rows = nn__rows_of(data);
    const bool counts = rows.count == data->n_weighted_rows || nn__row_weight(data, place) > 0;
    return counts ? nn__stratum_of(strata, data, nn__row(rows, place)) : -1;
}

static double *count_rows(nn__arena *arena, const nn__strata *strata, const nn__dataset *data)
{
    double *sizes = NN__NEW(arena, double, strata->count);
    if (sizes && strata->count == 1)
        *sizes = (double)data->n_weighted_rows;
    for (int64_t i = 0; sizes && strata->count > 1 && i < nn__rows_of(data).count; i++) {
        const int64_t k = stratum_at(strata, data, i);
        sizes[nn__max(k, 0)] += k >= 0;
    }
    return sizes;
}

nn_status nn__find_strata(nn__arena *arena, const nn__dataset *data, nn__strata *strata)
{
    *strata = (nn__strata){.count = nn__max(data->labels.count, 1)};
    if (data->task == NN__MULTILABEL) {
        const nn__rows rows = nn__rows_of(data);
        strata->count = data->y.cols + 1;
        strata->label_counts = NN__NEW(arena, double, strata->count);
        NN__TRY(arena->status);
        for (int64_t i = 0; i < rows.count; i++)
            for (int64_t t = 0; t < data->y.cols; t++)
                strata->label_counts[t] += nn__value(&data->y, nn__row(rows, i), t);
        strata->label_counts[data->y.cols] = INFINITY;
    }
    strata->sizes = count_rows(arena, strata, data);
    return arena->status;
}

nn_status nn__sample_strata(nn__arena *arena, const nn__strata *strata, const nn__dataset *data,
                            int64_t count, double least_share, nn__random *random,
                            nn__dataset *sample)
{
    count = nn__min(count, data->n_weighted_rows);
    int64_t *rows = NN__NEW(arena, int64_t, 2 * (count + strata->count));
    double *n_left = count_rows(arena, strata, data);
    double *n_wanted = NN__NEW(arena, double, strata->count);
    NN__TRY(arena->status);
    if (strata->count == 1 || count == data->n_weighted_rows) {
        *sample = nn__dataset_sample(data, random, rows, count);
        return NN_OK;
    }

    const double share = (double)count / (double)data->n_weighted_rows;
    for (int64_t k = 0; k < strata->count; k++)
        n_wanted[k] =
            ceil(fmax(share * n_left[k], least_share * (double)count / (double)strata->count));
    int64_t n_taken = 0;
    for (int64_t i = 0; i < nn__rows_of(data).count; i++) {
        const int64_t k = stratum_at(strata, data, i);
        if (k >= 0 && nn__random_uniform(random) * n_left[k]-- < n_wanted[k]) {
            n_wanted[k]--;
            rows[n_taken++] = nn__row(nn__rows_of(data), i);
        }
    }
    *sample = nn__dataset_subset(data, rows, n_taken);
    return NN_OK;
}

double *nn__sampling_weights(nn__arena *arena, const nn__strata *strata, const nn__dataset *sample)
{
    double *weights = count_rows(arena, strata, sample);
    for (int64_t k = 0; weights && k < strata->count; k++)
        weights[k] = strata->sizes[k] / fmax(weights[k], 1);
    return weights;
}
