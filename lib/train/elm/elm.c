/* The ELM's learner: how its state is made, copied and stored. */
#include "train/elm/basis.h"
#include "train/elm/units.h"
#include "train/training.h"

#include <float.h>

static nn__needs needs(const nn__job *job, const nn__dataset *data, int32_t precision)
{
    /* With no ridge, output weights reach 1e8 and would magnify float32's rounding as much. A given
     * layer is used as it is, and only float32 needs the offsets taken out of it. Effects are fixed
     * by the first rows, so a stream has flags alone. */
    const bool is_drawn = job->model->training->given.n_layers == 0;
    const bool is_plain = nn__elm_is_plain(job);
    const int64_t n_outputs = is_plain || data->role != NN__FIT ? 0 : nn__dataset_outputs(data);
    return (nn__needs){
        .float64 = job->options->ridge == 0,
        .encoding = {.centers = is_drawn || precision == NN_F32,
                     .scales = is_drawn,
                     .holds = !is_plain,
                     .is_plain = is_plain,
                     .n_effects = nn__min(n_outputs, NN__MAX_TABLE_WIDTH),
                     .all_effects = n_outputs == 1 && job->options->hidden.count == 0},
        .warmup = true};
}

static nn_status start_empty(double ridge, nn__fitted *fitted)
{
    const int64_t n_outputs = nn__n_outputs(&fitted->predictor);
    *nn__elm_of(fitted) = (nn__elm){NN__ELM_EMPTY, .ridge = ridge, .n_ridges = 1, .ratios = {1},
                                    .unseen_error = NN__NEW(&fitted->arena, double, n_outputs)};
    if (fitted->predictor.output.task == NN__REGRESS &&
        !fitted->predictor.output.intervals.variances)
        fitted->predictor.output.intervals.variances = NN__NEW(&fitted->arena, double, n_outputs);
    return fitted->arena.status;
}

static nn_status start(const nn__job *job, nn__fitted *fitted)
{
    return start_empty(job->options->ridge, fitted);
}

/* All rows so far have the target -1 for a new class: minus the bias column. */
static void remap_factor(nn__arena *arena, nn__factor *factor, const nn__output_source *sources,
                         int64_t n_outputs)
{
    const nn__factor old = *factor;
    const int64_t n = old.grid.rows;
    *factor = nn__factor_create(arena, n, n_outputs);
    if (arena->status != NN_OK)
        return;
    factor->height = old.height;
    for (int64_t i = 0; i < old.height; i++) {
        const double *from = nn__grid_row(old.grid, i);
        double *to = nn__grid_row(factor->grid, i);
        for (int64_t j = i; j < n; j++)
            to[j] = from[j];
        for (int64_t j = 0; j < n_outputs; j++)
            to[n + j] = sources[j].sign ? sources[j].sign * from[n + sources[j].output] : -from[0];
    }
    for (int64_t j = 0; j < n_outputs; j++)
        factor->residuals[j] = fabs(sources[j].sign) * old.residuals[sources[j].output];
}

static nn_status add_classes(nn__fitted *fitted, const nn__output_source *sources)
{
    nn__elm *elm = nn__elm_of(fitted);
    const int64_t n_outputs = nn__n_outputs(&fitted->predictor);
    NN__TRY(nn__elm_factorize(fitted));
    remap_factor(&fitted->arena, &elm->rows, sources, n_outputs);
    elm->unseen_error = NN__NEW(&fitted->arena, double, n_outputs);
    nn__elm_enter(fitted, elm->state == NN__ELM_EMPTY ? NN__ELM_EMPTY : NN__ELM_UNSOLVED);
    return fitted->arena.status;
}

/* An ELM with no rows has no classes either. */
static nn_status forget_rows(nn__fitted *copy)
{
    nn__predictor *predictor = &copy->predictor;
    const int64_t n_outputs = predictor->output.task == NN__CLASSIFY ? 1 : nn__n_outputs(predictor);
    predictor->output.labels.count = 0;
    *nn__output_layer(predictor) =
        nn__layer_create(&copy->arena, predictor->kernels, predictor->layers[0].n_units, n_outputs);
    NN__TRY(start_empty(copy->report.ridge, copy));
    copy->report = (nn__report){copy->report.scale,
                                copy->report.is_sparse,
                                .missing = copy->report.missing,
                                .ridge_ratios = copy->report.ridge_ratios,
                                .solver = NN__SOLVER_SVD,
                                .validation_error = NAN};
    nn__elm_list_ridges(copy);
    nn__elm_of(copy)->is_fixed = true;
    nn__elm_of(copy)->rows = nn__factor_create(&copy->arena, nn__n_unknowns(copy), n_outputs);
    nn__elm_enter(copy, NN__ELM_EMPTY);
    return copy->arena.status;
}

/* Works out the intervals, by a learner that borrows the source's rows and is then dropped. */
static nn_status add_intervals(const nn__fitted *source, nn__fitted *copy)
{
    nn__elm elm = *nn__elm_of(source);
    memset(elm.damped, 0, sizeof elm.damped);
    copy->learner = &(nn__learner){.state = &elm};
    NN__SCRATCH scratch = {0};
    nn__grid workspace;
    const nn_status status = nn__elm_prepare_damping(&scratch, copy, &workspace);
    if (status == NN_OK) {
        nn__elm_damp(copy, elm.ridge, workspace);
        nn__elm_enter(copy, NN__ELM_DAMPED);
    }
    copy->learner = NULL;
    return status;
}

static void copy_state(nn__fitted *copy)
{
    nn__elm *elm = nn__elm_of(copy);
    const nn__factor sums = nn__gram_storage(&elm->gram);
    elm->unseen_error = nn__duplicate(&copy->arena, elm->unseen_error,
                                      nn__n_outputs(&copy->predictor), sizeof(double));
    if (elm->state == NN__ELM_SUMMED)
        elm->gram = nn__gram_in(nn__factor_copy(&copy->arena, &sums));
    else
        elm->rows = nn__factor_copy(&copy->arena, &elm->rows);
    for (int64_t k = 0; k < NN__MAX_RIDGES; k++) {
        if (!nn__elm_has_damped(elm) || k >= elm->n_ridges)
            elm->damped[k] = (nn__factor){0};
        else if (k == 0 && copy->predictor.output.task == NN__REGRESS)
            elm->damped[k] = copy->predictor.output.intervals.factor;
        else
            elm->damped[k] = nn__factor_copy(&copy->arena, &elm->damped[k]);
    }
}

static void archive_factors(nn__archive *archive, nn__fitted *fitted, nn__elm *elm)
{
    const nn__output_stage *output = &fitted->predictor.output;
    const int64_t n = nn__n_unknowns(fitted);
    const int64_t n_targets = nn__n_outputs(&fitted->predictor);
    const bool is_summed = elm->state == NN__ELM_SUMMED;
    nn__factor rows = is_summed ? nn__gram_storage(&elm->gram) : elm->rows;
    nn__factor_archive(archive, &fitted->arena, n, n_targets,
                       is_summed ? n : elm->state != NN__ELM_EMPTY, &rows);
    if (output->task == NN__REGRESS)
        nn__archive_reals(archive, elm->unseen_error, n_targets, 0, "error");
    for (int64_t k = output->task == NN__REGRESS; nn__elm_has_damped(elm) && k < elm->n_ridges; k++)
        nn__factor_archive(archive, &fitted->arena, n, n_targets, n, &elm->damped[k]);
    if (!archive->is_reading)
        return;

    if (is_summed)
        elm->gram = nn__gram_in(rows);
    else
        elm->rows = rows;
    if (output->task == NN__REGRESS &&
        nn__archive_expect(
            archive, nn__elm_has_damped(elm) == (output->intervals.state == NN__INTERVALS_READY),
            "intervals"))
        elm->damped[0] = output->intervals.factor;
}

static void archive_state(nn__archive *archive, nn__fitted *fitted)
{
    if (archive->is_reading && nn__archive_ok(archive))
        archive->status = start_empty(fitted->report.ridge, fitted);
    if (!nn__archive_ok(archive))
        return;
    nn__elm *elm = nn__elm_of(fitted);
    int64_t state = elm->state;
    nn__archive_integer(archive, &state, 0, NN__N_ELM_STATES - 1, "state");
    nn__archive_expect(archive,
                       (state == NN__ELM_EMPTY) == (fitted->report.rows_seen == 0) &&
                           fitted->report.scale != NN__SCALE_GIVEN &&
                           (state == NN__ELM_EMPTY) ==
                               (fitted->predictor.readiness == NN__AWAITS_ROWS),
                       "state");
    if (archive->is_reading) {
        elm->state = (nn__elm_state)state;
        nn__archive_expect(
            archive,
            nn__elm_list_ridges(fitted) &&
                (!fitted->report.ridge_ratios || fitted->predictor.output.task != NN__CLASSIFY),
            "ridge");
    }
    nn__archive_reals(archive, &elm->damped_ridge, 1, 0, "ridge");
    nn__archive_reals(archive, &elm->least_ridge, 1, 0, "ridge");
    nn__archive_reals(archive, &elm->gram_noise, 1, 0, "noise");
    nn__archive_reals(archive, &elm->weight, 1, 0, "weight");
    nn__archive_flag(archive, &elm->is_fixed, "state");
    nn__archive_integer(archive, &elm->rows_at_choice, 0, fitted->report.rows_seen,
                        "number of rows");
    archive_factors(archive, fitted, elm);
    if (archive->is_reading && nn__archive_ok(archive))
        nn__elm_enter(fitted, elm->state);
}

static bool is_fixed(const nn__fitted *fitted)
{
    return nn__elm_of(fitted)->is_fixed;
}

static nn_status count_rank(nn__arena *arena, const nn__fitted *fitted, int64_t *rank)
{
    const nn__elm *elm = nn__elm_of(fitted);
    *rank = 0;
    if (elm->state == NN__ELM_EMPTY)
        return NN_OK;
    const bool is_summed = elm->state == NN__ELM_SUMMED;
    nn__basis basis;
    NN__TRY((is_summed ? nn__basis_from_gram : nn__basis_from_factor)(arena, fitted, &basis));
    if (is_summed)
        NN__TRY(nn__tridiagonal_eigenvalues(&basis.reflections));
    *rank = nn__first_damped(fitted);
    for (int64_t k = 0; k < basis.size; k++)
        *rank += !is_summed || basis.diagonal[k] >= elm->gram_noise;
    return NN_OK;
}

const nn__learner_type nn__elm_learner = {.state_size = sizeof(nn__elm),
                                          .is_calibrated = true,
                                          .needs = needs,
                                          .create_layers = nn__elm_create_layers,
                                          .start = start,
                                          .fit = nn__elm_fit,
                                          .update = nn__elm_update,
                                          .add_classes = add_classes,
                                          .add_inputs = nn__elm_add_inputs,
                                          .copy = copy_state,
                                          .archive = archive_state,
                                          .forget_rows = forget_rows,
                                          .add_intervals = add_intervals,
                                          .is_fixed = is_fixed,
                                          .updates_in_place = nn__elm_updates_in_place,
                                          .merge = nn__elm_merge,
                                          .solve = nn__elm_solve,
                                          .rank = count_rank};
