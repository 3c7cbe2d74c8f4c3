/* An ELM's fit. The exact route, QR and then LAPACK's SVD, defines the answer. The Gram routes are
 * shortcuts: each checks that its rounding does not matter, and otherwise leaves the fit to a wider
 * one. */
#include "train/elm/leave_one_out.h"
#include "train/elm/pass.h"
#include "train/elm/refine.h"

#include <float.h>
#include <string.h>

/* The variance of rounding to steps of 1 / 127. */
static const double int8_variance = 1.0 / (12 * 127 * 127);

/* Fewer rows than this take no time on any route, and each of them counts in a score. */
enum { NARROW_ROUTE_ROWS = 10000 };

/* With more units than this, and than twice the rows, a fit leaves the damped factor of a
 * regressor, which costs units^2, to whoever asks for intervals. */
enum { EAGER_INTERVAL_UNITS = 1024 };

/* Drops the rows that a stopped pass did not reach. */
static void keep_rows(nn__fitted *fitted, nn__dataset *data, int64_t n_done)
{
    if (n_done < data->x.rows)
        *data = nn__dataset_slice(data, 0, n_done);
    fitted->report.rows_seen = n_done;
    nn__elm_of(fitted)->rows_at_choice = n_done;
}

static nn_status take_exact_route(nn__job *job, nn__fitted *fitted, nn__dataset *data,
                                  nn__grid solution)
{
    nn__elm *elm = nn__elm_of(fitted);
    elm->rows = nn__factor_create(&fitted->arena, solution.cols, solution.rows);
    NN__TRY(fitted->arena.status);
    int64_t n_done = 0;
    NN__TRY(nn__elm_fold_rows(job, fitted, data, false, &n_done));
    keep_rows(fitted, data, n_done);

    nn__basis basis;
    nn__loo_sample loo;
    bool wants_lower = false;
    NN__TRY(nn__basis_from_factor(&job->scratch, fitted, &basis));
    NN__TRY(nn__loo_sample_create(job, fitted, data, &basis, &loo));
    if (elm->ridge == NN__AUTO)
        NN__TRY(nn__choose_ridge(job, fitted, &loo, nn__elm_lowest_ridge(fitted), &elm->ridge,
                                 &wants_lower));
    NN__TRY(nn__basis_solve(&job->scratch, &basis, elm->ridge, solution));
    fitted->report.solver = NN__SOLVER_SVD;
    fitted->report.rank = basis.size + nn__first_damped(fitted);

    /* Refinement converges only while rounding leaves the smallest singular value some digits. */
    if (fitted->predictor.layers->activation == NN__IDENTITY && elm->ridge == 0 && basis.size > 0 &&
        basis.diagonal[basis.size - 1] > 1e-22 * basis.diagonal[0])
        NN__TRY(nn__refine_linear_fit(job, &fitted->predictor, data, &basis, solution));
    NN__TRY(nn__assess(job, fitted, &loo, solution));

    const bool damps = data->task == NN__REGRESS &&
                       solution.cols - 1 <= nn__max(EAGER_INTERVAL_UNITS, 2 * elm->rows.height);
    if (damps) {
        nn__grid workspace;
        NN__TRY(nn__elm_prepare_damping(&job->scratch, fitted, &workspace));
        nn__elm_damp(fitted, elm->ridge, workspace);
    }
    nn__elm_enter(fitted, damps ? NN__ELM_DAMPED : NN__ELM_FACTORED);
    return NN_OK;
}

/* A bound on how far rounding has moved the eigenvalues of the Gram matrix. */
static double gram_noise(const nn__fitted *fitted, int arithmetic)
{
    const nn__grid gram = nn__elm_of(fitted)->gram.sums;
    double trace = 0;
    for (int64_t i = 0; i < gram.rows; i++)
        trace += nn__grid_row(gram, i)[i];
    if (arithmetic != NN__GRAM_FLOAT32)
        return 16 * DBL_EPSILON * trace;

    /* Errors add like a random walk: along a block, over the blocks, and across the columns. */
    const double n_rows = (double)fitted->report.rows_seen;
    const double block = fmin(NN__GRAM_WORDS, n_rows);
    return FLT_EPSILON * trace * block / (4 * sqrt(n_rows * (double)gram.rows));
}

/* Rounding to 8 bits adds noise to each output, and that is about what it costs in squared error.
 * It also acts as a ridge, and where that is the larger one it can hide part of its cost. */
static bool tolerates_int8(const nn__fitted *fitted, nn__grid solution)
{
    const nn__elm *elm = nn__elm_of(fitted);
    const double rounding_ridge = int8_variance * elm->weight;
    double cost = 0;
    double error = 0;
    double spread = 0;
    for (int64_t t = 0; t < solution.rows; t++) {
        const double size = nn__sum_of_squares(nn__grid_row(solution, t) + 1, solution.cols - 1);
        const double target_sum = elm->gram.sums.values[solution.cols + t];
        cost += rounding_ridge * size * (rounding_ridge > elm->ridge ? 2.5 : 1);
        error += elm->damped.residuals[t] - elm->ridge * size;
        spread += elm->gram.target_squares[t] - target_sum * target_sum / elm->weight;
    }
    /* A regressor's score follows from its error, and a classifier's only loosely. */
    const double budget = fitted->predictor.output.task == NN__REGRESS
                              ? fmin(2e-2 * error, 1e-3 * spread)
                              : 3e-3 * error;
    return fitted->predictor.layers->activation == NN__SIGN || cost <= budget;
}

/* Enters NN__ELM_SUMMED if the route passes its checks. */
static nn_status try_gram_route(nn__job *job, nn__fitted *fitted, nn__dataset *data, int arithmetic,
                                nn__grid solution)
{
    nn__arena *arena = &job->scratch;
    nn__elm *elm = nn__elm_of(fitted);
    int64_t n_done = 0;
    NN__TRY(nn__elm_sum_gram(job, fitted, data, arithmetic, &n_done));
    keep_rows(fitted, data, n_done);
    elm->gram_noise = gram_noise(fitted, arithmetic);
    if (!(elm->gram_noise > 0 && elm->gram_noise < INFINITY))
        return NN_OK;

    /* The noise must be small beside the smallest eigenvalue with the ridge added. */
    const double lowest = fmax(elm->gram_noise * (arithmetic == NN__GRAM_FLOAT32 ? 3 : 10),
                               nn__elm_lowest_ridge(fitted));
    const bool chooses = job->options->ridge == NN__AUTO;
    nn__basis basis;
    nn__loo_sample loo;
    bool is_too_noisy = false;
    if (chooses) {
        NN__TRY(nn__basis_from_gram(arena, fitted, &basis));
        NN__TRY(nn__loo_sample_create(job, fitted, data, &basis, &loo));
        NN__TRY(nn__choose_ridge(job, fitted, &loo, lowest, &elm->ridge, &is_too_noisy));
    }
    if (is_too_noisy ||
        !nn__factor_from_gram(&elm->damped, &elm->gram, elm->ridge, nn__first_damped(fitted)))
        return NN_OK;
    double smallest = elm->ridge;
    if (smallest < lowest)
        NN__TRY(nn__factor_smallest_eigenvalue(arena, &elm->damped, &smallest));
    nn__factor_solve(&elm->damped, solution);
    if (!(smallest >= lowest) || (arithmetic == NN__GRAM_INT8 && !tolerates_int8(fitted, solution)))
        return NN_OK;

    if (!chooses) {
        NN__TRY(nn__basis_from_damped(arena, fitted, &basis));
        NN__TRY(nn__loo_sample_create(job, fitted, data, &basis, &loo));
    }
    elm->damped_ridge = elm->ridge;
    fitted->report.solver = arithmetic == NN__GRAM_INT8 ? NN__SOLVER_GRAM8 : NN__SOLVER_GRAM;
    NN__TRY(nn__assess(job, fitted, &loo, solution));
    elm->least_ridge = fmin(
        elm->ridge, fmax(lowest, arithmetic == NN__GRAM_INT8 ? int8_variance * elm->weight : 0));
    nn__elm_enter(fitted, NN__ELM_SUMMED);
    return NN_OK;
}

/* The arithmetic of the first Gram route to try, or -1 for none. */
static int first_arithmetic(const nn__job *job, const nn__predictor *predictor,
                            const nn__dataset *data)
{
    const nn__options *options = job->options;
    const int64_t n_units = predictor->layers[0].n_units;
    const bool is_auto = options->solver == NN__SOLVER_AUTO;

    /* A stream's rows are folded exactly, and so are its first ones. A few rows are cheap to. */
    if (options->ridge == 0 || options->solver == NN__SOLVER_SVD || data->role != NN__FIT ||
        (is_auto && 3 * data->x.rows < n_units))
        return -1;
    if (predictor->kernels->type != NN_F32 || nn__is_weighted(data))
        return NN__GRAM_FLOAT64;

    /* A narrow route is worth the risk of its failing only where the pass is most of the work. */
    const int64_t rows_for_a_unit = options->ridge == NN__AUTO ? 16 : 4;
    if (is_auto && data->x.rows < nn__max(rows_for_a_unit * n_units, NARROW_ROUTE_ROWS))
        return NN__GRAM_FLOAT64;
    const bool wants_int8 = is_auto ? nn__current_training_isa()->gram8->rows_per_word > 1
                                    : options->solver == NN__SOLVER_GRAM8;
    return wants_int8 && nn__is_bounded(predictor->layers->activation) ? NN__GRAM_INT8
                                                                       : NN__GRAM_FLOAT32;
}

/* Leaves the learner empty if none passes. */
static nn_status try_gram_routes(nn__job *job, nn__fitted *fitted, nn__dataset *data,
                                 int arithmetic, nn__grid solution)
{
    nn__elm *elm = nn__elm_of(fitted);
    const nn__elm empty = *elm;
    const nn__block *mark = fitted->arena.newest;
    const nn__block *scratch_mark = job->scratch.newest;
    elm->gram = nn__gram_in(nn__factor_create(&fitted->arena, solution.cols, solution.rows));
    elm->damped = nn__factor_create(&fitted->arena, solution.cols, solution.rows);
    NN__TRY(fitted->arena.status);

    for (; arithmetic <= NN__GRAM_FLOAT64; arithmetic++) {
        elm->ridge = empty.ridge;
        NN__TRY(try_gram_route(job, fitted, data, arithmetic, solution));
        nn__arena_rewind(&job->scratch, scratch_mark);
        if (elm->state == NN__ELM_SUMMED)
            return NN_OK;

        /* The failed pass shows whether float32 would fail too. */
        if (arithmetic == NN__GRAM_INT8 && elm->ridge < 4 * gram_noise(fitted, NN__GRAM_FLOAT32))
            arithmetic++;
    }
    nn__arena_rewind(&fitted->arena, mark);
    *elm = empty;
    return NN_OK;
}

nn_status nn__elm_fit(nn__job *job, nn__fitted *fitted, const nn__dataset *data)
{
    const nn__grid solution =
        nn__grid_create(&job->scratch, nn__n_outputs(&fitted->predictor), nn__n_unknowns(fitted));
    NN__TRY(job->scratch.status);
    nn__dataset rows = *data;
    const int arithmetic = first_arithmetic(job, &fitted->predictor, data);
    if (arithmetic >= 0)
        NN__TRY(try_gram_routes(job, fitted, &rows, arithmetic, solution));
    if (nn__elm_of(fitted)->state == NN__ELM_EMPTY)
        NN__TRY(take_exact_route(job, fitted, &rows, solution));
    nn__elm_set_output(fitted, solution);
    return nn__elm_check_finite(fitted);
}
