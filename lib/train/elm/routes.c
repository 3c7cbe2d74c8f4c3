/* The exact route, QR and then LAPACK's SVD, defines the answer. The Gram routes are
 * shortcuts: each checks that its rounding does not matter, and otherwise leaves the fit to a wider
 * one. */
#include "train/elm/routes.h"

#include "train/elm/pass.h"
#include "train/elm/refine.h"
#include "train/elm/ridge.h"
#include "train/elm/units.h"

/* The variance of rounding to steps of 1 / 127. */
static const double int8_variance = 1.0 / (12 * 127 * 127);

/* The share of its loss that a fit gives up for a ridge that keeps it on the 8-bit route; and for a
 * larger ridge, where the folds flatter a close fit. */
static const double flatness = 0.01;
static const double flattery = 0.15;

/* Fewer rows than this take no time on any route, and each of them counts in a score. */
enum { NARROW_ROUTE_ROWS = 10000 };

/* With more units than this, and than twice the rows, a fit leaves the damped factor of a
 * regressor, which costs units^2, to whoever asks for intervals. */
enum { EAGER_INTERVAL_UNITS = 1024 };

typedef struct route {
    nn__job *job;
    nn__fitted *fitted;
    const nn__study *study;
    nn__dataset data;
    int64_t solver;
    nn__holdout holdout; /* of folds from the start, or of single rows once there is a basis */
    nn__grid solution;
    double loss;
} route;

/* Drops the rows that a stopped pass did not reach. */
static void keep_rows(route *r, int64_t n_done)
{
    if (n_done < nn__rows_of(&r->data).count)
        r->data = nn__dataset_slice(&r->data, 0, n_done);
    r->fitted->report.rows_seen = n_done;
    nn__elm_of(r->fitted)->rows_at_choice = n_done;
}

/* Unless there are folds, leaves out single rows, and settles the ridge by them. */
static nn_status validate(route *r, const nn__basis *basis, nn__ridge_range range,
                          bool *wants_lower)
{
    if (r->holdout.has_folds)
        return NN_OK;
    NN__TRY(nn__leave_out_rows(r->job, r->fitted, r->study, &r->data, basis, &r->holdout));
    return nn__elm_of(r->fitted)->ridge == NN__AUTO
               ? nn__choose_ridges(r->job, r->fitted, &r->holdout, range, wants_lower)
               : NN_OK;
}

/* A few rows have a short factor, whose SVD is cheaper than any Gram matrix. */
static bool has_few_rows(const route *r)
{
    return 3 * nn__rows_of(&r->data).count < r->fitted->predictor.layers->n_units;
}

static nn_status validate_by_folds(route *r)
{
    nn__elm *elm = nn__elm_of(r->fitted);
    const double ridge = elm->ridge;
    const nn__block *mark = r->job->scratch.newest;
    for (bool is_exact = ridge == 0 || has_few_rows(r);; is_exact = true) {
        elm->ridge = ridge;
        NN__TRY(nn__leave_out_folds(r->job, r->fitted, r->study, &r->data, is_exact, &r->holdout));
        r->holdout.has_folds = r->holdout.n_parts > 0;
        bool wants_lower = ridge < r->holdout.lowest_ridge;
        if (ridge == NN__AUTO && r->holdout.has_folds)
            NN__TRY(nn__choose_ridges(r->job, r->fitted, &r->holdout,
                                      (nn__ridge_range){r->holdout.lowest_ridge, INFINITY,
                                                        r->study->folds.flatter * flattery},
                                      &wants_lower));
        if (is_exact || !wants_lower)
            return NN_OK;
        nn__arena_rewind(&r->job->scratch, mark);
    }
}

static nn_status take_exact_route(route *r)
{
    nn__job *job = r->job;
    nn__fitted *fitted = r->fitted;
    nn__elm *elm = nn__elm_of(fitted);
    elm->rows = nn__factor_create(&fitted->arena, r->solution.cols, r->solution.rows);
    NN__TRY(fitted->arena.status);
    int64_t n_done = 0;
    NN__TRY(nn__elm_fold_rows(job, fitted, &r->data, false, &n_done));
    keep_rows(r, n_done);

    nn__basis basis;
    bool wants_lower = false;
    NN__TRY(nn__basis_from_factor(&job->scratch, fitted, &basis));
    NN__TRY(validate(r, &basis, (nn__ridge_range){.lowest = nn__elm_lowest_ridge(fitted)},
                     &wants_lower));
    NN__TRY(nn__basis_solve(&job->scratch, &basis, elm->ridge, fitted->report.ridge_ratios,
                            r->solution));
    fitted->report.solver = NN__SOLVER_SVD;
    fitted->report.rank = basis.size + nn__first_damped(fitted);

    /* Refinement converges only while rounding leaves the smallest singular value some digits. */
    if (fitted->predictor.layers->activation == NN__IDENTITY && elm->ridge == 0 && basis.size > 0 &&
        basis.diagonal[basis.size - 1] > 1e-22 * basis.diagonal[0])
        NN__TRY(nn__refine_linear_fit(job, &fitted->predictor, &r->data, &basis, r->solution));

    const bool damps = r->data.task == NN__REGRESS &&
                       r->solution.cols - 1 <= nn__max(EAGER_INTERVAL_UNITS, 2 * elm->rows.height);
    if (damps) {
        nn__grid workspace;
        NN__TRY(nn__elm_prepare_damping(&job->scratch, fitted, &workspace));
        nn__elm_damp(fitted, elm->ridge, workspace);
    }
    NN__TRY(nn__assess(job, fitted, &r->data, &r->holdout, r->solution, &r->loss));
    nn__elm_enter(fitted, damps ? NN__ELM_DAMPED : NN__ELM_FACTORED);
    return NN_OK;
}

/* Rounding to 8 bits adds noise to each output, and that is about what it costs in squared error.
 * It also acts as a ridge, and where that is the larger one it can hide part of its cost. */
static bool tolerates_int8(const route *r)
{
    const nn__fitted *fitted = r->fitted;
    const nn__elm *elm = nn__elm_of(fitted);
    const nn__layer *layer = fitted->predictor.layers;
    const double rounding_ridge = int8_variance * elm->weight;
    double cost = 0;
    double error = 0;
    double spread = 0;
    for (int64_t t = 0; t < r->solution.rows; t++) {
        const double *weights = nn__grid_row(r->solution, t) + 1;
        const double ridge = elm->ridge * nn__ridge_ratio(&fitted->report, t);
        const double of_units = nn__sum_of_squares(weights, nn__n_activated(layer));
        const double of_links =
            nn__sum_of_squares(weights + nn__n_activated(layer), layer->n_linear);
        const double target_sum = elm->gram.sums.values[r->solution.cols + t];
        cost += rounding_ridge *
                (layer->activation == NN__SIGN ? 0 : of_units * (rounding_ridge > ridge ? 2.5 : 1));
        cost += rounding_ridge * of_links * r->study->link_bound * r->study->link_bound;
        error += elm->damped[nn__ridge_of(fitted, t)].residuals[t] - ridge * (of_units + of_links);
        spread += elm->gram.target_squares[t] - target_sum * target_sum / elm->weight;
    }
    /* A regressor's score follows from its error, and a classifier's only loosely. */
    return cost <= (fitted->predictor.output.task == NN__REGRESS ? fmin(2e-2 * error, 1e-3 * spread)
                                                                 : 3e-3 * error) ||
           cost == 0;
}

/* Sets *is_solved unless rounding has spoilt the sums for these ridges. */
static nn_status solve_sums(route *r, double lowest, bool *is_solved)
{
    nn__elm *elm = nn__elm_of(r->fitted);
    NN__TRY(nn__elm_allocate_damped(r->fitted));
    for (int64_t k = 0; k < elm->n_ridges; k++)
        if (!nn__factor_from_gram(&elm->damped[k], &elm->gram, elm->ridge * elm->ratios[k],
                                  nn__first_damped(r->fitted)))
            return NN_OK;
    double smallest = elm->ridge;
    if (smallest < lowest)
        NN__TRY(nn__factor_smallest_eigenvalue(&r->job->scratch, elm->damped, &smallest));
    nn__elm_back_substitute(r->fitted, r->solution);
    *is_solved = smallest >= lowest;
    return NN_OK;
}

/* Enters NN__ELM_SUMMED if the route passes its checks. */
static nn_status try_gram_route(route *r, int arithmetic)
{
    nn__job *job = r->job;
    nn__fitted *fitted = r->fitted;
    nn__elm *elm = nn__elm_of(fitted);
    int64_t n_done = 0;
    NN__TRY(nn__elm_sum_gram(job, fitted, &r->data, arithmetic, r->study->link_bound, &n_done));
    keep_rows(r, n_done);
    elm->gram_noise = nn__gram_noise(&elm->gram, arithmetic, n_done);
    if (!(elm->gram_noise > 0 && elm->gram_noise < INFINITY) || isnan(elm->weight))
        return NN_OK;

    /* The noise must be small beside the smallest eigenvalue with the ridge added. */
    const double rounding_ridge = arithmetic == NN__GRAM_INT8 ? int8_variance * elm->weight : 0;
    const nn__ridge_range range = {fmax(elm->gram_noise * (arithmetic == NN__GRAM_FLOAT32 ? 3 : 10),
                                        nn__elm_lowest_ridge(fitted)),
                                   4 * rounding_ridge, flatness};
    const bool chooses = elm->ridge == NN__AUTO;
    nn__basis basis;
    bool is_too_noisy = false;
    bool is_solved = false;
    if (chooses) {
        NN__TRY(nn__basis_from_gram(&job->scratch, fitted, &basis));
        NN__TRY(validate(r, &basis, range, &is_too_noisy));
    }
    if (!is_too_noisy)
        NN__TRY(solve_sums(r, range.lowest, &is_solved));
    if (!is_solved || (arithmetic == NN__GRAM_INT8 && !tolerates_int8(r)))
        return NN_OK;

    if (!chooses) {
        NN__TRY(nn__basis_from_damped(&job->scratch, fitted, &basis));
        NN__TRY(validate(r, &basis, range, &is_too_noisy));
    }
    elm->damped_ridge = elm->ridge;
    fitted->report.solver = arithmetic == NN__GRAM_INT8 ? NN__SOLVER_GRAM8 : NN__SOLVER_GRAM;
    NN__TRY(nn__assess(job, fitted, &r->data, &r->holdout, r->solution, &r->loss));
    elm->least_ridge = fmin(elm->ridge, fmax(range.lowest, rounding_ridge));
    nn__elm_enter(fitted, NN__ELM_SUMMED);
    return NN_OK;
}

/* The arithmetic of the first Gram route to try, or -1 for none. */
static int first_arithmetic(const route *r)
{
    const nn__predictor *predictor = &r->fitted->predictor;
    const double ridge = nn__elm_of(r->fitted)->ridge;
    const int64_t n_rows = nn__rows_of(&r->data).count;
    const bool is_auto = r->solver == NN__SOLVER_AUTO;

    /* A stream's rows are folded exactly, and so are its first ones. */
    if (ridge == 0 || r->solver == NN__SOLVER_SVD || r->data.role != NN__FIT ||
        (is_auto && has_few_rows(r)))
        return -1;
    const bool is_narrow = predictor->kernels->type == NN_F32;
    const int64_t n_units = predictor->layers->n_units;
    /* Many smooth units of few inputs are nearly dependent, so a ridge far below the rounding of
     * the narrow routes would only fail them. */
    const bool is_delicate =
        is_auto && ridge != NN__AUTO && ridge < int8_variance * (double)n_rows / 100 &&
        n_units > 32 * predictor->layers->n_inputs && predictor->layers->activation != NN__SIGN;
    if (nn__is_weighted(&r->data) || is_delicate)
        return NN__GRAM_FLOAT64;

    /* A narrow route is worth the risk of its failing only where the pass is most of the work. A
     * layer of our own size takes float32 products sooner, and in a float64 model too. */
    if (!is_narrow ||
        (is_auto && n_rows < nn__max((ridge == NN__AUTO ? 16 : 4) * n_units, NARROW_ROUTE_ROWS))) {
        const bool is_ours = r->job->options->hidden.count == 0 && !nn__elm_is_plain(r->job);
        return is_auto && is_ours && n_rows >= nn__max(4 * n_units, NARROW_ROUTE_ROWS / 2)
                   ? NN__GRAM_FLOAT32
                   : NN__GRAM_FLOAT64;
    }
    const bool wants_int8 = is_auto ? nn__current_training_isa()->gram8->rows_per_word > 1
                                    : r->solver == NN__SOLVER_GRAM8;
    return wants_int8 && nn__is_bounded(predictor->layers->activation) ? NN__GRAM_INT8
                                                                       : NN__GRAM_FLOAT32;
}

/* Leaves the learner empty if none passes. */
static nn_status try_gram_routes(route *r, int arithmetic)
{
    nn__fitted *fitted = r->fitted;
    nn__elm *elm = nn__elm_of(fitted);
    const nn__elm empty = *elm;
    double *ratios = fitted->report.ridge_ratios;
    const nn__block *mark = fitted->arena.newest;
    const nn__block *scratch_mark = r->job->scratch.newest;

    for (; arithmetic <= NN__GRAM_FLOAT64; arithmetic++) {
        elm->gram =
            nn__gram_in(nn__factor_create(&fitted->arena, r->solution.cols, r->solution.rows));
        NN__TRY(fitted->arena.status);
        NN__TRY(try_gram_route(r, arithmetic));
        nn__arena_rewind(&r->job->scratch, scratch_mark);
        if (elm->state == NN__ELM_SUMMED)
            return NN_OK;

        /* The failed pass shows whether float32 would fail too. */
        if (arithmetic == NN__GRAM_INT8 && elm->ridge > 0 &&
            elm->ridge < 4 * nn__gram_noise(&elm->gram, NN__GRAM_FLOAT32, fitted->report.rows_seen))
            arithmetic++;
        nn__arena_rewind(&fitted->arena, mark);
        *elm = empty;
        fitted->report.ridge_ratios = ratios;
    }
    return NN_OK;
}

nn_status nn__elm_fit_outputs(nn__job *job, nn__fitted *fitted, const nn__study *study,
                              const nn__dataset *data, int64_t solver, double *loss)
{
    const nn__block *mark = job->scratch.newest;
    route r = {job,
               fitted,
               study,
               *data,
               solver,
               .solution = nn__grid_create(&job->scratch, nn__n_outputs(&fitted->predictor),
                                           nn__n_unknowns(fitted))};
    NN__TRY(job->scratch.status);
    if (study->folds.kind != NN__BY_ROWS)
        NN__TRY(validate_by_folds(&r));
    fitted->report.validation = r.holdout.has_folds ? study->folds.kind : NN__BY_ROWS;

    const int arithmetic = first_arithmetic(&r);
    if (arithmetic >= 0)
        NN__TRY(try_gram_routes(&r, arithmetic));
    if (nn__elm_of(fitted)->state == NN__ELM_EMPTY)
        NN__TRY(take_exact_route(&r));
    nn__elm_set_output(fitted, r.solution);
    *loss = r.loss;
    nn__arena_rewind(&job->scratch, mark);
    return nn__elm_check_finite(fitted);
}
