#include "train/elm/study.h"

#include "train/learner.h"

/* A layer is tried on this many rows for each unit, which overfit it by under 2%. More
 * would judge a layer for very many rows better, and take longer. */
enum { ROWS_PER_UNIT = 64, ROWS_PER_LEVEL = 32, MOST_ROWS = 32768 };

/* More validation rows give steadier choices, and each costs four rows of the pass. */
enum { FEWEST_VALIDATED = 1024, MOST_VALIDATED = 2048 };

/* The search for neighbours and copies reads this many values, within bounds on its rows. Rows that
 * seem independent in so large a sample are too many for a layer to learn by heart. */
static const double compared_values = 1e6;
enum { FEWEST_COMPARED = 4096 };

/* Under forgetting, only the rows that still have a weight. */
static nn_status keep_recent_rows(nn__job *job, nn__dataset *data)
{
    const double n_recent = data->role == NN__FIT ? INFINITY : 8 / (1 - job->options->forgetting);
    if (n_recent >= (double)data->n_weighted_rows)
        return NN_OK;
    const int64_t count = (int64_t)n_recent;
    int64_t *rows = NN__NEW(&job->scratch, int64_t, count);
    NN__TRY(job->scratch.status);
    for (int64_t row = data->x.rows - 1, k = count; k > 0; row--)
        if (nn__row_weight(data, row) > 0)
            rows[--k] = row;
    *data = nn__dataset_subset(data, rows, count);
    return NN_OK;
}

/* Effects and a linear model need rows in proportion to their own size. */
static int64_t rows_wanted(const nn__job *job, const nn__encoder *encoder)
{
    const nn__sizes *hidden = &job->options->hidden;
    int64_t count = nn__clamp(hidden->count > 0 ? ROWS_PER_UNIT * hidden->units[0] : MOST_ROWS,
                              2 * FEWEST_COMPARED, MOST_ROWS);
    NN__FOR_EACH_TABLE (table, &encoder->tables)
        count = nn__max(count, table->width > 0 ? ROWS_PER_LEVEL * table->n_rows : 0);
    return nn__max(count, 8 * nn__n_values(encoder));
}

/* Puts the validation rows first, and shuffles them and the others. */
static nn_status reorder(nn__arena *arena, const nn__dataset *validated, nn__random *random,
                         nn__study *study)
{
    const nn__rows rows = nn__rows_of(&study->data);
    int64_t *order = NN__NEW(arena, int64_t, rows.count);
    int64_t *places = NN__NEW(arena, int64_t, rows.count);
    const uint8_t *folds = nn__duplicate(arena, study->folds.places, rows.count, 1);
    NN__TRY(arena->status);
    const int64_t n_first = study->n_validated = validated->n_weighted_rows;
    for (int64_t i = 0, n_found = 0; i < rows.count; i++) {
        if (n_found < n_first && rows.index[i] == validated->subset[n_found])
            order[n_found++] = i;
        else
            order[n_first + i - n_found] = i;
    }
    nn__shuffle(random, order, n_first);
    nn__shuffle(random, order + n_first, rows.count - n_first);
    for (int64_t k = 0; k < rows.count; k++) {
        places[order[k]] = k;
        study->folds.places[k] = folds[order[k]];
        order[k] = rows.index[order[k]];
    }
    study->data.subset = order;
    study->out_of_fold = (nn__out_of_fold){rows, .places = places};
    return NN_OK;
}

nn_status nn__study_open(nn__job *job, const nn__fitted *fitted, nn__dataset *data,
                         nn__study *study)
{
    nn__arena *arena = &job->scratch;
    const nn__encoder *encoder = &fitted->predictor.encoder;
    const nn__sizes *hidden = &job->options->hidden;
    nn__random random = {(uint64_t)job->options->seed ^ 1U << 31};
    data->out_of_fold = &study->out_of_fold;
    nn__dataset all = *data;
    NN__TRY(keep_recent_rows(job, &all));
    *study = (nn__study){.weight = all.total_weight};
    NN__TRY(nn__find_strata(arena, &all, &study->strata));
    NN__TRY(nn__sample_strata(arena, &study->strata, &all, rows_wanted(job, encoder),
                              NN__RARE_STRATA / 5, &random, &study->data));

    const int64_t n_compared =
        nn__max((int64_t)(compared_values / data->row_values), FEWEST_COMPARED);
    NN__TRY(nn__make_folds(job, encoder, &study->data, n_compared, &random, &study->folds));

    const bool is_costly = hidden->count > 0 && hidden->units[0] > 512;
    nn__dataset validated;
    NN__TRY(nn__sample_strata(arena, &study->strata, &study->data,
                              is_costly ? FEWEST_VALIDATED : MOST_VALIDATED, NN__RARE_STRATA,
                              &random, &validated));
    study->sampling_weights = nn__sampling_weights(arena, &study->strata, &validated);
    NN__TRY(arena->status);
    study->row_share = 1;
    for (int64_t k = 0; k < study->strata.count; k++)
        if (study->sampling_weights[k] > 0)
            study->row_share =
                fmin(study->row_share, study->sampling_weights[k] / (double)all.n_weighted_rows);
    return reorder(arena, &validated, &random, study);
}

nn__dataset nn__study_rows(const nn__study *study, int64_t n_units)
{
    const int64_t n_rows = study->data.n_weighted_rows;
    const int64_t wanted = nn__max(ROWS_PER_UNIT * n_units, study->n_validated);
    return nn__dataset_subset(&study->data, study->data.subset,
                              3 * wanted > 2 * n_rows ? n_rows : wanted);
}
