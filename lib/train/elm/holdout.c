#include "train/elm/holdout.h"

#include "train/elm/pass.h"

/* The few rows that outweigh the next ones this much do not count. They would decide the ridge
 * alone, by leverages that round to 1. */
static const double heavy_ratio = 1e4;
enum { MOST_HEAVY_ROWS = 15 };

/* Beyond this many units fewer folds are tried, so that they take no longer. */
static const double units_for_all_folds = 1500;

static void drop_heavy_rows(double *roots, int64_t n_rows)
{
    const int64_t last = nn__min(MOST_HEAVY_ROWS, n_rows / 4);
    double heaviest[MOST_HEAVY_ROWS + 2] = {0}; /* in decreasing order */
    for (int64_t i = 0; i < n_rows; i++) {
        for (int64_t k = last; k >= 0 && roots[i] > heaviest[k]; k--) {
            heaviest[k + 1] = heaviest[k];
            heaviest[k] = roots[i];
        }
    }
    for (int64_t i = 0; i < n_rows; i++)
        if (heaviest[last] > 0 && roots[i] > sqrt(heavy_ratio) * heaviest[last])
            roots[i] = 0;
}

static nn_status hold_rows(nn__job *job, const nn__predictor *predictor, const nn__study *study,
                           const nn__dataset *held, const nn__basis *basis, nn__held_rows *part)
{
    nn__arena *arena = &job->scratch;
    const nn__rows rows = nn__rows_of(held);
    nn__design design;
    NN__TRY(nn__design_create(job, predictor, held, nn__kernels_for(NN_F64), rows.count, &design));
    const nn__grid values = nn__design_grid(arena, &design, rows.count);

    *part =
        (nn__held_rows){nn__basis_copy_solver(arena, basis), 1,
                        .targets = nn__grid_create(arena, rows.count, nn__n_outputs(predictor))};
    part->root_weights = NN__NEW(arena, double, rows.count);
    part->weights = NN__NEW(arena, double, rows.count);
    NN__TRY(arena->status);

    nn__design_rows(&design, rows, values);
    nn__read_targets(held, rows, predictor->output.targets, design.kernels, part->targets.values,
                     part->targets.stride);
    for (int64_t i = 0; i < rows.count; i++)
        part->root_weights[i] = nn__grid_row(values, i)[0];
    drop_heavy_rows(part->root_weights, rows.count);
    for (int64_t i = 0; i < rows.count; i++)
        part->weights[i] =
            part->root_weights[i] * part->root_weights[i] *
            study->sampling_weights[nn__stratum_of(&study->strata, held, rows.index[i])];
    return nn__basis_project(arena, design.team, basis, values, design.n_unknowns,
                             &part->coordinates);
}

nn_status nn__leave_out_rows(nn__job *job, const nn__fitted *fitted, const nn__study *study,
                             const nn__dataset *data, const nn__basis *basis, nn__holdout *holdout)
{
    /* A fit that was stopped has only its first rows. */
    int64_t *rows = NN__NEW(&job->scratch, int64_t, study->n_validated);
    NN__TRY(job->scratch.status);
    int64_t count = 0;
    for (int64_t i = 0; i < study->n_validated; i++)
        if (study->data.subset[i] < data->x.rows)
            rows[count++] = study->data.subset[i];
    const nn__dataset held = nn__dataset_subset(data, rows, count);
    *holdout = (nn__holdout){.row_share = study->row_share, .n_parts = count > 0};
    return count > 0 ? hold_rows(job, &fitted->predictor, study, &held, basis, holdout->parts)
                     : NN_OK;
}

static nn_status leave_out_fold(nn__job *job, const nn__fitted *fitted, const nn__study *study,
                                const nn__dataset *trained, const nn__dataset *held, double share,
                                bool is_exact, nn__holdout *holdout)
{
    NN__SCRATCH scratch = {0};
    nn__trial trial;
    nn__trial_open(fitted, &trial);
    trial.fitted.report.rows_seen = trained->n_weighted_rows;
    trial.elm.rows =
        nn__factor_create(&scratch, nn__n_unknowns(fitted), nn__n_outputs(&fitted->predictor));
    trial.elm.gram = nn__gram_in(trial.elm.rows);
    NN__TRY(scratch.status);

    nn__basis basis;
    int64_t n_done = 0;
    NN__TRY(is_exact ? nn__elm_fold_rows(job, &trial.fitted, trained, false, &n_done)
                     : nn__elm_sum_gram(job, &trial.fitted, trained, NN__GRAM_FLOAT64, 0, &n_done));
    NN__TRY(
        (is_exact ? nn__basis_from_factor : nn__basis_from_gram)(&scratch, &trial.fitted, &basis));
    const double noise = is_exact ? 0 : nn__gram_noise(&trial.elm.gram, NN__GRAM_FLOAT64, n_done);
    holdout->lowest_ridge =
        fmax(holdout->lowest_ridge, fmax(10 * noise, nn__elm_lowest_ridge(&trial.fitted)) / share);

    nn__held_rows *part = &holdout->parts[holdout->n_parts++];
    NN__TRY(hold_rows(job, &fitted->predictor, study, held, &basis, part));
    part->ridge_share = share;
    return NN_OK;
}

nn_status nn__leave_out_folds(nn__job *job, const nn__fitted *fitted, const nn__study *study,
                              const nn__dataset *data, bool is_exact, nn__holdout *holdout)
{
    const int64_t n_units = fitted->predictor.layers->n_units;
    const nn__dataset all = data->subset ? *data : nn__study_rows(study, n_units);
    const nn__dataset validated = nn__dataset_subset(&all, all.subset, study->n_validated);
    const double most_parts = NN__FOLDS * pow(units_for_all_folds / (double)n_units, 3);
    *holdout = (nn__holdout){.has_folds = true, .row_share = study->row_share};

    /* From the end, since the last rows of a series are most like its future. */
    for (int64_t first = NN__PLACES - NN__FOLD_WIDTH;
         first >= 0 && (double)holdout->n_parts < most_parts; first -= NN__FOLD_WIDTH) {
        nn__split of_all;
        nn__split of_validated;
        NN__TRY(nn__split_rows(&job->scratch, &study->folds, &all, first, NN__FOLD_WIDTH, &of_all));
        NN__TRY(nn__split_rows(&job->scratch, &study->folds, &validated, first, NN__FOLD_WIDTH,
                               &of_validated));
        if (of_validated.n_held == 0)
            continue;
        const nn__dataset trained = nn__dataset_subset(&all, of_all.rows, of_all.n_trained);
        const nn__dataset held = nn__dataset_subset(
            &all, of_validated.rows + of_validated.n_trained, of_validated.n_held);
        const double share = trained.total_weight / fmin(data->total_weight, study->weight);
        NN__TRY(leave_out_fold(job, fitted, study, &trained, &held, share, is_exact, holdout));
    }
    return NN_OK;
}
