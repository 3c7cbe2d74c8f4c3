/* The two ways in which an ELM takes in rows. If the callback stops them, both set *n_done to the
 * first rows, which are the ones taken in. */
#pragma once

#include "train/elm/design.h"

#include <math.h>

/* Folds the rows into state.elm.rows by QR, and into the damped factor too or else sets that
 * aside. It allocates before it changes anything. */
nn_status nn__elm_fold_rows(nn__job *job, nn__fitted *fitted, const nn__dataset *data,
                            bool keeps_damped, int64_t *n_done);

/* How the products of a Gram matrix are computed. Their sums are float64. */
enum { NN__GRAM_INT8, NN__GRAM_FLOAT32, NN__GRAM_FLOAT64 };

/* Sets state.elm.rows to the normal equations of the rows. Only NN__GRAM_FLOAT64 takes weights and
 * float64 networks, and NN__GRAM_INT8 needs a bounded activation. */
nn_status nn__elm_sum_gram(nn__job *job, nn__fitted *fitted, const nn__dataset *data,
                           int arithmetic, int64_t *n_done);

/* Each part of a pass has a square of its own. They take up to 512 MB, unless they are only two. */
static inline int64_t nn__elm_most_parts(const nn__design *design)
{
    const int64_t bytes = design->n_unknowns * design->n_cols * (int64_t)sizeof(double);
    return nn__min(design->n_workers, nn__max(512000000 / bytes, 2));
}

/* The rows that a part takes between two reports: whole blocks. */
static inline int64_t nn__elm_rows_between_reports(const nn__design *design, int64_t block_rows)
{
    return nn__round_up((int64_t)(NN__WORK_BETWEEN_REPORTS / design->row_work) + 1, block_rows);
}

/* Reports a pass that has taken in `n_done` rows, and says whether it should go on. A fit that
 * `was_stopped` before the pass needs all of it, over the rows that it had. */
static inline nn_status nn__elm_report_rows(nn__job *job, const nn__dataset *data, bool was_stopped,
                                            int64_t n_done, bool *goes_on)
{
    NN__TRY(nn__report_progress(job, 0.9 * (double)n_done / (double)data->x.rows, 0, NAN));
    const bool stops =
        job->is_stopped && !was_stopped && nn__dataset_slice(data, 0, n_done).total_weight > 0;
    *goes_on = n_done < data->x.rows && !stops;
    return NN_OK;
}
