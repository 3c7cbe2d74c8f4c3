/* An ELM's states, and the steps between them. */
#include "train/elm/elm.h"

void nn__elm_enter(nn__fitted *fitted, nn__elm_state state)
{
    nn__elm *elm = nn__elm_of(fitted);
    nn__predictor *predictor = &fitted->predictor;
    elm->state = state;
    fitted->report.ridge = elm->ridge;
    predictor->readiness = state == NN__ELM_EMPTY      ? NN__AWAITS_ROWS
                           : state == NN__ELM_UNSOLVED ? NN__SOLVE_DUE
                                                       : NN__READY;
    if (predictor->output.task != NN__REGRESS)
        return;

    nn__intervals *intervals = &predictor->output.intervals;
    intervals->state = nn__elm_has_damped(elm) ? NN__INTERVALS_READY : NN__INTERVALS_ON_REQUEST;
    if (!nn__elm_has_damped(elm))
        return;
    /* The damped residual is the sum of each row's squared error before it was learnt, divided by
     * 1 + its leverage then. So the intervals match the errors that the model has made. */
    intervals->factor = elm->damped[0];
    intervals->freedom = fmax((double)fitted->report.rows_seen - 1, 1);
    for (int64_t t = 0; t < nn__factor_targets(elm->damped); t++)
        intervals->variances[t] =
            fmin((elm->damped[nn__ridge_of(fitted, t)].residuals[t] + elm->unseen_error[t]) /
                     elm->weight,
                 1e300);
}

bool nn__elm_list_ridges(const nn__fitted *fitted)
{
    nn__elm *elm = nn__elm_of(fitted);
    elm->n_ridges = 1;
    elm->ratios[0] = 1;
    for (int64_t t = 0; fitted->report.ridge_ratios && t < nn__n_outputs(&fitted->predictor); t++) {
        if (elm->ratios[nn__ridge_of(fitted, t)] == fitted->report.ridge_ratios[t])
            continue;
        if (elm->n_ridges == NN__MAX_RIDGES)
            return false;
        elm->ratios[elm->n_ridges++] = fitted->report.ridge_ratios[t];
    }
    return true;
}

nn_status nn__elm_allocate_damped(nn__fitted *fitted)
{
    nn__elm *elm = nn__elm_of(fitted);
    const int64_t n_outputs = nn__n_outputs(&fitted->predictor);
    for (int64_t k = 0; k < elm->n_ridges; k++)
        if (nn__factor_targets(&elm->damped[k]) != n_outputs)
            elm->damped[k] = nn__factor_create(&fitted->arena, nn__n_unknowns(fitted), n_outputs);
    return fitted->arena.status;
}

nn_status nn__elm_prepare_damping(nn__arena *scratch, nn__fitted *fitted, nn__grid *workspace)
{
    NN__TRY(nn__elm_allocate_damped(fitted));
    *workspace = nn__factor_workspace(scratch, &nn__elm_of(fitted)->rows);
    return scratch->status;
}

void nn__elm_damp(const nn__fitted *fitted, double ridge, nn__grid workspace)
{
    nn__elm *elm = nn__elm_of(fitted);
    elm->damped_ridge = fmax(ridge, fmax(1e-30 * elm->weight, 1e-250));
    for (int64_t k = 0; k < elm->n_ridges; k++)
        nn__factor_damp(&elm->damped[k], workspace, &elm->rows, elm->ratios[k] * elm->damped_ridge,
                        nn__first_damped(fitted));
}

void nn__elm_back_substitute(const nn__fitted *fitted, nn__grid solution)
{
    for (int64_t t = 0; t < solution.rows; t++)
        nn__factor_solve(&nn__elm_of(fitted)->damped[nn__ridge_of(fitted, t)], t,
                         nn__grid_row(solution, t));
}

nn_status nn__elm_factorize(nn__fitted *fitted)
{
    nn__elm *elm = nn__elm_of(fitted);
    if (elm->state != NN__ELM_SUMMED)
        return NN_OK;
    elm->rows =
        nn__factor_create(&fitted->arena, elm->damped->grid.rows, nn__factor_targets(elm->damped));
    NN__TRY(fitted->arena.status);

    /* Rounding can leave the matrix just short of positive. The route checked that a shift as
     * large as its noise does not matter, and a far smaller one usually does. */
    for (int power = -4; power <= 0; power++) {
        if (nn__factor_from_gram(&elm->rows, &elm->gram, 3 * pow(10, power) * elm->gram_noise, 1)) {
            nn__elm_enter(fitted, NN__ELM_DAMPED);
            return NN_OK;
        }
    }
    return nn__fail(NN_ERROR_NUMERIC, "the training state is not positive definite");
}

void nn__elm_set_output(const nn__fitted *fitted, nn__grid solution)
{
    const nn__layer *layer = nn__output_layer(&fitted->predictor);
    for (int64_t t = 0; t < solution.rows; t++) {
        const double *weights = nn__grid_row(solution, t);
        for (int64_t i = 0; i < layer->n_inputs; i++)
            nn__layer_put(layer, i, t, weights[i + 1]);
        nn__layer_put(layer, layer->n_inputs, t, weights[0]);
    }
}

nn_status nn__elm_check_finite(const nn__fitted *fitted)
{
    /* Whatever overflows in a factor reaches the end of its row, or the residuals. */
    const nn__elm *elm = nn__elm_of(fitted);
    const nn__factor rows = elm->state == NN__ELM_SUMMED ? nn__gram_storage(&elm->gram) : elm->rows;
    const int64_t n_targets = nn__factor_targets(&rows);
    NN__TRY(
        nn__grid_check_finite(nn__grid_part(rows.grid, 0, rows.grid.rows, rows.height, n_targets)));
    NN__TRY(nn__grid_check_finite((nn__grid){rows.residuals, 1, n_targets, n_targets}));
    if (!nn__layer_is_within(nn__output_layer(&fitted->predictor), INFINITY))
        return nn__fail(NN_ERROR_NUMERIC, "the output weights overflowed: set scale = standard");
    return NN_OK;
}
