/* An ELM that goes on learning.
 *
 * New rows are folded into two factors. The one of the rows alone is the truth. The damped one also
 * holds the ridge, so the output weights are one back-substitution away. Forgetting wears that
 * ridge down: a step or two of refinement make up for it, and past a point the factor is made anew.
 */
#include "train/elm/basis.h"
#include "train/elm/pass.h"

#include <string.h>

/* While the damped factor's ridge is off by no more than this share, refinement is right to 2e-5.
 * Under forgetting, a new factor starts that much too high, and so lasts twice as long. */
static const double ridge_slack = 0.07;

/* Beside more rows than this, a copy of the state costs little. */
enum { MOST_ROWS_IN_PLACE = 64 };

/* All that solving by the damped factor needs. */
typedef struct solver {
    nn__grid workspace, solution, correction;
} solver;

/* ---- The ridge ------------------------------------------------------------------------------ */

static double wanted_ridge(const nn__job *job, const nn__fitted *fitted)
{
    return job->options->ridge == NN__AUTO ? nn__elm_of(fitted)->ridge : job->options->ridge;
}

static bool has_wanted_ridge(const nn__job *job, const nn__fitted *fitted)
{
    const nn__elm *elm = nn__elm_of(fitted);
    return job->options->ridge == NN__AUTO ||
           (job->options->ridge == elm->ridge && elm->n_ridges == 1);
}

/* When the rows have doubled or, under forgetting, have been replaced. Waiting for many rows for
 * each unit keeps the SVD's share of an update at O(units^2). */
static bool is_choice_due(const nn__job *job, const nn__fitted *fitted, int64_t n_new_rows)
{
    const int64_t then = nn__elm_of(fitted)->rows_at_choice;
    const int64_t since = fitted->report.rows_seen + n_new_rows - then;
    const bool are_replaced = (double)since * (1 - job->options->forgetting) >= 4 &&
                              since >= 32 * fitted->predictor.layers[0].n_units;
    return job->options->ridge == NN__AUTO && !nn__elm_of(fitted)->is_fixed &&
           (since >= then || are_replaced);
}

/* Generalised cross-validation, which needs no rows, over the targets of the smallest ridge. */
static double cross_validation_error(const nn__report *report, const nn__basis *basis, double ridge,
                                     double n_rows)
{
    double error = 0;
    double freedom = n_rows - 1;
    for (int64_t t = 0; t < basis->right_sides.rows; t++)
        error += nn__ridge_ratio(report, t) == 1 ? basis->unexplained[t] : 0;
    for (int64_t k = 0; k < basis->size; k++) {
        const double damping = ridge / (basis->diagonal[k] + ridge);
        freedom -= 1 - damping;
        for (int64_t t = 0; t < basis->right_sides.rows; t++)
            if (nn__ridge_ratio(report, t) == 1)
                error +=
                    pow(damping * nn__grid_row(basis->right_sides, t)[k], 2) / basis->diagonal[k];
    }
    return freedom > n_rows / 2 ? error / (freedom * freedom) : NAN;
}

/* While the inputs stand still, the earlier rows fade and would take the best ridge with them. */
static bool inputs_are_constant(const nn__basis *basis)
{
    double spread = 0;
    for (int64_t k = basis->means ? 0 : 1; k < basis->size; k++)
        spread += basis->diagonal[k];
    return spread < 1e-3 * basis->weight;
}

/* That criterion can run to a vanishing ridge on heavy tails, so it only nudges the one that
 * validation chose: by up to a factor of 3 for each doubling, and for a clear gain. */
static void choose_ridge_again(const nn__job *job, nn__fitted *fitted, const nn__basis *basis)
{
    nn__elm *elm = nn__elm_of(fitted);
    const double n_rows =
        fmin((double)fitted->report.rows_seen, 2 / (1 - job->options->forgetting));
    const double growth =
        (double)fitted->report.rows_seen / (double)nn__max(elm->rows_at_choice, 1);
    const int doublings = (int)log2(fmax(growth, 2));
    const double lowest = nn__elm_lowest_ridge(fitted);
    const double start = fmax(elm->ridge, lowest);
    double least = cross_validation_error(&fitted->report, basis, start, n_rows);
    elm->ridge = start;
    elm->rows_at_choice = fitted->report.rows_seen;
    if (inputs_are_constant(basis))
        return;
    for (int k = 2 * doublings; k >= -doublings; k--) {
        const double ridge = fmax(start * pow(3, k), lowest);
        const double error = cross_validation_error(&fitted->report, basis, ridge, n_rows);
        if (error < 0.9995 * least) {
            least = error;
            elm->ridge = ridge;
        }
    }
}

/* ---- Solving -------------------------------------------------------------------------------- */

static nn_status open_solver(nn__job *job, nn__fitted *fitted, bool damps_anew, solver *s)
{
    s->solution =
        nn__grid_create(&job->scratch, nn__n_outputs(&fitted->predictor), nn__n_unknowns(fitted));
    s->correction = nn__grid_create(&job->scratch, 1, s->solution.cols);
    return damps_anew ? nn__elm_prepare_damping(&job->scratch, fitted, &s->workspace)
                      : job->scratch.status;
}

/* With d the ridge less that in S'S, B = (1 + M)^-1 S^-1 Z, where M = d (S'S)^-1 over the damped
 * unknowns. M's eigenvalues lie between 0 and m, of either sign. In place of the inverse stands
 * 1 - c1 M + c2 M^2, which equals it at 0, u and v. These are the roots of a Chebyshev polynomial
 * that is stretched to have one at 0, and so give the least error: 0.05 m^3. With u alone it is
 * 0.17 m^2, which will do for a small m. */
static void refine(const nn__fitted *fitted, const solver *s, int64_t target)
{
    const nn__elm *elm = nn__elm_of(fitted);
    const nn__factor *damped = &elm->damped[nn__ridge_of(fitted, target)];
    const double missing =
        (elm->ridge - elm->damped_ridge) * nn__ridge_ratio(&fitted->report, target);
    const double m = (elm->ridge - elm->damped_ridge) / elm->damped_ridge;
    const int degree = fabs(m) < 0.011 ? 1 : 2;
    const double u = m * (degree == 1 ? 0.828 : 0.464);
    const double v = m * 0.928;
    const double c2 = 1 / ((1 + u) * (1 + v));
    const double coefficients[] = {degree == 1 ? 1 / (1 + u) : c2 * (1 + u + v), c2};
    const int64_t n = s->solution.cols;
    double *weights = nn__grid_row(s->solution, target);
    double *term = s->correction.values;

    memcpy(term, weights, n * sizeof *weights);
    for (int k = 0; k < degree; k++) {
        memset(term, 0, nn__first_damped(fitted) * sizeof *term);
        nn__factor_whiten(damped, s->correction);
        nn__factor_back_substitute(damped, term);
        for (int64_t i = 0; i < n; i++) {
            term[i] *= missing;
            weights[i] += coefficients[k] * term[i];
        }
    }
}

/* Ends in NN__ELM_DAMPED, from that state or from NN__ELM_UNSOLVED. It cannot fail. */
static void solve_damped(const nn__job *job, nn__fitted *fitted, const solver *s)
{
    const nn__elm *elm = nn__elm_of(fitted);
    if (elm->state == NN__ELM_UNSOLVED)
        nn__elm_damp(fitted, elm->ridge * (job->options->forgetting < 1 ? 1 + ridge_slack : 1),
                     s->workspace);
    const bool is_off =
        elm->damped_ridge != elm->ridge && elm->damped_ridge < (1 + 2 * ridge_slack) * elm->ridge;
    nn__elm_back_substitute(fitted, s->solution);
    for (int64_t t = 0; is_off && t < s->solution.rows; t++)
        refine(fitted, s, t);
    nn__elm_set_output(fitted, s->solution);
    nn__elm_enter(fitted, NN__ELM_DAMPED);
}

nn_status nn__elm_solve(nn__job *job, nn__fitted *fitted)
{
    nn__arena *arena = &job->scratch;
    nn__elm *elm = nn__elm_of(fitted);
    const double ridge = wanted_ridge(job, fitted);
    const bool chooses = is_choice_due(job, fitted, 0);
    if (fmax(ridge, 1e-30 * elm->weight) < elm->least_ridge && !chooses)
        return nn__fail(NN_ERROR_STATE,
                        "the fit summed its rows too roughly for ridge = %g: set at least %.3g, or "
                        "fit with solver = svd",
                        ridge, 1.01 * elm->least_ridge);
    if (!has_wanted_ridge(job, fitted) || chooses)
        nn__elm_enter(fitted, NN__ELM_UNSOLVED);
    if (job->options->ridge != NN__AUTO) {
        fitted->report.ridge_ratios = NULL;
        nn__elm_list_ridges(fitted);
    }
    elm->ridge = chooses ? fmax(ridge, nn__elm_lowest_ridge(fitted)) : ridge;

    nn__basis basis;
    if (chooses || ridge == 0) {
        NN__TRY(nn__basis_from_factor(arena, fitted, &basis));
        fitted->report.rank = basis.size + nn__first_damped(fitted);
    }
    if (chooses)
        choose_ridge_again(job, fitted, &basis);

    /* With no ridge the SVD gives the weights, and only intervals need a damped factor. */
    const bool damps = elm->ridge > 0 || fitted->predictor.output.task == NN__REGRESS;
    solver s = {0};
    NN__TRY(open_solver(job, fitted, damps && elm->state == NN__ELM_UNSOLVED, &s));
    if (damps)
        solve_damped(job, fitted, &s);
    else
        nn__elm_enter(fitted, NN__ELM_FACTORED);
    if (elm->ridge == 0) {
        NN__TRY(nn__basis_solve(arena, &basis, 0, NULL, s.solution));
        nn__elm_set_output(fitted, s.solution);
    }
    return nn__elm_check_finite(fitted);
}

/* ---- Updating ------------------------------------------------------------------------------- */

bool nn__elm_updates_in_place(const nn__job *job, const nn__fitted *fitted, const nn__dataset *data)
{
    const nn__elm *elm = nn__elm_of(fitted);
    const nn__predictor *predictor = &fitted->predictor;
    bool is_safe = data->x.rows <= MOST_ROWS_IN_PLACE && !job->context->progress &&
                   !job->options->defer_solve &&
                   data->labels.count == predictor->output.labels.count &&
                   elm->state == NN__ELM_DAMPED && elm->ridge > 0 &&
                   has_wanted_ridge(job, fitted) && !is_choice_due(job, fitted, data->x.rows);

    /* Nothing can overflow if the hidden values, the weights and the targets are all modest. */
    const double modest = 1e9;
    is_safe = is_safe && nn__is_bounded(predictor->layers->activation) &&
              data->total_weight < modest && data->total_weight > 1e-100;
    for (int64_t i = 0; is_safe && data->task == NN__REGRESS && i < data->y.rows; i++)
        for (int64_t t = 0; t < data->y.cols; t++)
            is_safe &= fabs(nn__value(&data->y, i, t) - predictor->output.targets.center[t]) <
                       modest * predictor->output.targets.scale[t];
    return is_safe;
}

/* Folding the rows twice beats making the damped factor anew only while they are few. */
static bool keeps_damped(const nn__job *job, const nn__elm *elm, int64_t n_rows)
{
    const double forgetting = job->options->forgetting;
    const double keep = n_rows > 1 ? pow(forgetting, (double)n_rows) : forgetting;
    return elm->state == NN__ELM_DAMPED && !job->options->defer_solve &&
           n_rows <= nn__max(elm->rows.grid.rows / 3, 8) &&
           elm->damped_ridge * keep > (1 - ridge_slack) * fmax(elm->ridge, 1e-31 * elm->weight);
}

nn_status nn__elm_update(nn__job *job, nn__fitted *fitted, const nn__dataset *data)
{
    NN__TRY(nn__elm_factorize(fitted));
    const bool is_in_place = fitted == job->model->fitted;
    const bool keeps = keeps_damped(job, nn__elm_of(fitted), data->x.rows);
    solver s = {0};
    if (is_in_place)
        NN__TRY(open_solver(job, fitted, !keeps, &s));

    int64_t n_done = 0;
    NN__TRY(nn__elm_fold_rows(job, fitted, data, keeps, &n_done));
    fitted->report.rows_seen += n_done;
    fitted->report.rank = -1;
    if (!keeps)
        nn__elm_enter(fitted, NN__ELM_UNSOLVED);
    if (is_in_place) {
        solve_damped(job, fitted, &s);
        return NN_OK;
    }
    return job->options->defer_solve ? nn__elm_check_finite(fitted) : nn__elm_solve(job, fitted);
}
