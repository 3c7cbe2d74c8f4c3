#include "train/elm/leave_one_out.h"

#include "train/calibrate.h"
#include "train/elm/design.h"

#include <math.h>

/* More rows, ridges and targets give a steadier choice, and take longer. */
enum { FEWEST_ROWS = 1024, MOST_ROWS = 4096, N_CANDIDATES = 24, MOST_TARGETS = 32, TASK_ROWS = 96 };

/* Between those bounds, the sample costs this many multiply-adds. */
static const double sample_work = 4e9;

/* Below this, 1 - leverage is rounding error. */
static const double least_freedom = 1e-11;

/* The sample drops the few rows that outweigh the next ones this much. They would decide the ridge
 * alone, by leverages that round to 1. */
static const double heavy_ratio = 1e4;
enum { MOST_HEAVY_ROWS = 15 };

/* Every sampled row's fitted values and leverage, for some ridges and some targets. */
typedef struct ridge_trial {
    const nn__loo_sample *loo;
    int64_t n_ridges, n_targets, target_step;
    nn__grid multipliers, inverses; /* T + ridge = L D L', with a column for each ridge */
    nn__grid solutions;             /* a column for each ridge and target */
    nn__grid fitted, leverages;
} ridge_trial;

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

nn_status nn__loo_sample_create(nn__job *job, nn__fitted *fitted, const nn__dataset *data,
                                const nn__basis *basis, nn__loo_sample *loo)
{
    nn__arena *arena = &job->scratch;
    const nn__predictor *predictor = &fitted->predictor;
    const double n_units = (double)predictor->layers[0].n_units;
    int64_t affordable = (int64_t)(sample_work / (n_units * n_units));
    if (job->options->ridge !=
        NN__AUTO) /* then the sample only serves the report and the calibration */
        affordable = nn__min(affordable, data->n_weighted_rows / 16);

    /* Under forgetting, only the rows that still have a weight. */
    const double forgetting = data->role == NN__FIT ? 1 : job->options->forgetting;
    const int64_t n_recent = (int64_t)fmin((double)data->n_weighted_rows, 8 / (1 - forgetting));
    const int64_t n_rows = nn__min(n_recent, nn__clamp(affordable, FEWEST_ROWS, MOST_ROWS));

    nn__design design;
    NN__TRY(nn__design_create(job, predictor, data, nn__kernels_for(NN_F64), n_rows, &design));
    int64_t *sample = NN__NEW(arena, int64_t, n_rows);
    const nn__grid rows = nn__design_grid(arena, &design, n_rows);
    *loo = (nn__loo_sample){data, basis, .root_weights = NN__NEW(arena, double, n_rows)};
    loo->targets = nn__grid_create(arena, n_rows, nn__n_outputs(predictor));
    NN__TRY(arena->status);

    const nn__rows chosen = nn__sample_rows(data, &(nn__random){job->options->seed},
                                            data->n_weighted_rows - n_recent, sample, n_rows);
    nn__design_rows(&design, chosen, rows);
    nn__read_targets(data, chosen, predictor->output.targets, design.kernels, loo->targets.values,
                     loo->targets.stride);
    for (int64_t i = 0; i < n_rows; i++)
        loo->root_weights[i] = nn__grid_row(rows, i)[0];
    drop_heavy_rows(loo->root_weights, n_rows);
    return nn__basis_project(arena, design.team, basis, rows, design.n_unknowns, &loo->coordinates);
}

/* Factors T + ridge into column `index` of the tables, and solves it for each target. */
static void solve_for_ridge(const ridge_trial *trial, int64_t index, double ridge,
                            nn__grid solutions)
{
    const nn__basis *basis = trial->loo->basis;
    const int64_t stride = trial->inverses.stride;
    double *multipliers = trial->multipliers.values + index;
    double *inverses = trial->inverses.values + index;
    for (int64_t k = 0; k < basis->size; k++) {
        const double off = k > 0 && basis->off_diagonal ? basis->off_diagonal[k - 1] : 0;
        multipliers[k * stride] = off != 0 ? off * inverses[(k - 1) * stride] : 0;
        const double pivot = basis->diagonal[k] + ridge - multipliers[k * stride] * off;
        inverses[k * stride] = pivot > 0 ? 1 / pivot : NAN;
    }
    for (int64_t t = 0; t < trial->n_targets; t++) {
        const double *r = nn__grid_row(basis->right_sides, t * trial->target_step);
        double *c = nn__grid_row(solutions, index * trial->n_targets + t);
        for (int64_t k = 0; k < basis->size; k++)
            c[k] = r[k] - (k > 0 ? multipliers[k * stride] * c[k - 1] : 0);
        for (int64_t k = basis->size - 1; k >= 0; k--)
            c[k] = c[k] * inverses[k * stride] -
                   (k + 1 < basis->size ? multipliers[(k + 1) * stride] * c[k + 1] : 0);
    }
}

static void try_rows(void *context, int64_t task, int worker)
{
    (void)worker;
    const ridge_trial *trial = context;
    const nn__grid coordinates = trial->loo->coordinates;
    const int64_t first = task * TASK_ROWS;
    const int64_t n_rows = nn__min(TASK_ROWS, coordinates.rows - first);
    nn__grid_multiply(NULL, nn__grid_part(coordinates, first, 0, n_rows, coordinates.cols),
                      trial->solutions,
                      nn__grid_part(trial->fitted, first, 0, n_rows, trial->fitted.cols));

    for (int64_t i = first; i < first + n_rows; i++) {
        const double *p = nn__grid_row(coordinates, i);
        double *leverages = nn__grid_row(trial->leverages, i);
        if (trial->loo->basis->kind == NN__DAMPED_BASIS)
            *leverages = nn__sum_of_squares(p, coordinates.cols);
        else
            nn__training_for(NN_F64)->leverages(p, coordinates.cols, trial->multipliers.values,
                                                trial->inverses.values, trial->inverses.stride,
                                                leverages);
    }
}

static nn_status run_trial(nn__job *job, const nn__loo_sample *loo, const double *ridges,
                           int64_t n_ridges, int64_t most_targets, ridge_trial *trial)
{
    nn__arena *arena = &job->scratch;
    const nn__grid coordinates = loo->coordinates;
    const int64_t step = nn__ceil_div(loo->targets.cols, most_targets);
    *trial = (ridge_trial){.loo = loo,
                           .n_ridges = n_ridges,
                           .n_targets = nn__ceil_div(loo->targets.cols, step),
                           .target_step = step};
    trial->multipliers = nn__grid_create(arena, coordinates.cols, n_ridges);
    trial->inverses = nn__grid_create(arena, coordinates.cols, n_ridges);
    trial->fitted = nn__grid_create(arena, coordinates.rows, n_ridges * trial->n_targets);
    trial->leverages = nn__grid_create(arena, coordinates.rows, n_ridges);
    const nn__grid solutions = nn__grid_create(arena, trial->fitted.cols, coordinates.cols);
    trial->solutions = nn__grid_create(arena, solutions.cols, solutions.rows);
    NN__TRY(arena->status);

    for (int64_t r = 0; r < n_ridges; r++)
        solve_for_ridge(trial, r, loo->basis->kind == NN__DAMPED_BASIS ? 0 : ridges[r], solutions);
    nn__grid_transpose(solutions, trial->solutions);
    const double work = (double)(coordinates.rows * coordinates.cols) *
                        (double)(8 * trial->inverses.stride + 2 * trial->fitted.stride);
    nn__team_run(nn__job_workers(job, work) > 1 ? job->team : NULL,
                 nn__ceil_div(coordinates.rows, TASK_ROWS), try_rows, trial);
    return NN_OK;
}

/* 1 - leverage, or NaN. */
static double freedom_of(const ridge_trial *trial, int64_t row, int64_t ridge)
{
    const nn__basis *basis = trial->loo->basis;
    const double root = trial->loo->root_weights[row];
    const double of_mean = basis->means ? root * root / basis->weight : 0;
    const double freedom = 1 - of_mean - nn__grid_row(trial->leverages, row)[ridge];
    return freedom > least_freedom ? freedom : NAN;
}

/* The target less the fitted value. */
static double residual_of(const ridge_trial *trial, int64_t row, int64_t ridge, int64_t t)
{
    const nn__loo_sample *loo = trial->loo;
    const nn__basis *basis = loo->basis;
    const int64_t target = t * trial->target_step;
    const double mean = basis->means ? basis->target_means[target] : 0;
    return nn__grid_row(loo->targets, row)[target] - mean -
           nn__grid_row(trial->fitted, row)[ridge * trial->n_targets + t] / loo->root_weights[row];
}

/* The weighted mean squared error. A score beyond -1 or +1 counts as that, since it only says
 * "no" or "yes" more firmly. */
static double mean_error(const ridge_trial *trial, int64_t task, int64_t ridge)
{
    const nn__loo_sample *loo = trial->loo;
    double sum = 0;
    double total_weight = 0;
    for (int64_t i = 0; i < loo->targets.rows; i++) {
        const double weight = loo->root_weights[i] * loo->root_weights[i];
        const double inflation = 1 / freedom_of(trial, i, ridge);
        for (int64_t t = 0; weight > 0 && t < trial->n_targets; t++) {
            double error = residual_of(trial, i, ridge, t) * inflation;
            if (task != NN__REGRESS) {
                error *= nn__grid_row(loo->targets, i)[t * trial->target_step];
                error = error < 0 ? 0 : error > 2 ? 2 : error;
            }
            sum += weight * error * error;
        }
        total_weight += weight;
    }
    return sum / total_weight / (double)trial->n_targets;
}

nn_status nn__choose_ridge(nn__job *job, const nn__fitted *fitted, const nn__loo_sample *loo,
                           double lowest, double *ridge, bool *wants_lower)
{
    const nn__block *mark = job->scratch.newest;
    const nn__basis *basis = loo->basis;
    double highest = 1e3 * lowest;
    for (int64_t k = 0; k < basis->size; k++)
        highest += basis->diagonal[k];
    const double ratio = pow(highest / lowest, 1.0 / (N_CANDIDATES - 1));
    double ridges[N_CANDIDATES];
    for (int r = 0; r < N_CANDIDATES; r++)
        ridges[r] = lowest * pow(ratio, r);

    ridge_trial trial;
    NN__TRY(run_trial(job, loo, ridges, N_CANDIDATES, MOST_TARGETS, &trial));

    /* Down from the largest ridge, a smaller one must be clearly better, and NaN never is. Once
     * the error has turned upwards, a second dip must be deeper than the sample's own noise. */
    const int64_t task = fitted->predictor.output.task;
    const double slack = task == NN__REGRESS ? 0 : 1e-5;
    const double sampling_noise = sqrt(8 / (double)loo->targets.rows);
    double errors[N_CANDIDATES];
    int best = N_CANDIDATES - 1;
    double least = INFINITY;
    bool has_turned = false;
    for (int r = N_CANDIDATES - 1; r >= 0; r--) {
        errors[r] = mean_error(&trial, task, r);
        if (errors[r] < (has_turned ? 1 / (1 + sampling_noise) : 0.9995) * least - slack) {
            least = errors[r];
            best = r;
            has_turned = false;
        }
        has_turned |= errors[r] > 1.02 * least;
    }
    *wants_lower = best == 0 && errors[0] < 0.997 * errors[1] - 10 * slack;
    *ridge = least < INFINITY ? ridges[best] : fmax(lowest, 1e-3 * basis->weight);

    /* The foot of the parabola through the best and its neighbours. */
    if (best > 0 && best < N_CANDIDATES - 1 && errors[best - 1] > least &&
        errors[best + 1] > least) {
        const double bend = errors[best - 1] - 2 * least + errors[best + 1];
        *ridge *= pow(ratio, (errors[best - 1] - errors[best + 1]) / (2 * bend));
    }

    /* A few bits say all that is known of it, and come out the same on every machine. */
    const double unit = exp2(floor(log2(*ridge)) - 2);
    *ridge = ceil(*ridge / unit) * unit;
    nn__arena_rewind(&job->scratch, mark);
    return NN_OK;
}

/* The damped factor's residual is sum r^2 + ridge |B|^2, where the intervals need
 * sum r^2 / (1 - leverage). With no leave-one-out error, the target's whole variance stands in. */
static void assess_regressor(nn__fitted *fitted, const ridge_trial *trial, nn__grid solution)
{
    nn__elm *elm = nn__elm_of(fitted);
    const nn__loo_sample *loo = trial->loo;
    const int64_t first = nn__first_damped(fitted);
    const double weight = nn__sum_of_squares(loo->root_weights, loo->targets.rows);
    double total = 0;

    for (int64_t t = 0; t < trial->n_targets; t++) {
        double left_out = 0;
        double unseen = 0;
        for (int64_t i = 0; i < loo->targets.rows; i++) {
            if (loo->root_weights[i] == 0)
                continue;
            const double freedom = freedom_of(trial, i, 0);
            const double r = loo->root_weights[i] * residual_of(trial, i, 0, t);
            left_out += r * r / (freedom * freedom);
            unseen += r * r * (1 / freedom - 1);
        }
        const double penalty = elm->ridge * nn__sum_of_squares(nn__grid_row(solution, t) + first,
                                                               solution.cols - first);
        unseen = unseen * elm->weight / weight - penalty;
        elm->unseen_error[t] = isfinite(unseen) ? fmax(unseen, 0) : elm->weight;
        total += left_out * pow(fitted->predictor.output.targets.scale[t], 2);
    }
    fitted->report.validation_error = sqrt(total / weight / (double)trial->n_targets);
}

static nn_status assess_classifier(nn__job *job, nn__fitted *fitted, const ridge_trial *trial)
{
    const nn__loo_sample *loo = trial->loo;
    const nn__grid targets = loo->targets;
    const nn__grid scores = nn__grid_create(&job->scratch, targets.rows, targets.cols);
    double *weights = NN__NEW(&job->scratch, double, targets.rows);
    NN__TRY(job->scratch.status);

    double sum = 0;
    for (int64_t i = 0; i < targets.rows; i++) {
        weights[i] = loo->root_weights[i] * loo->root_weights[i];
        for (int64_t t = 0; weights[i] > 0 && t < targets.cols; t++) {
            const double error = residual_of(trial, i, 0, t) / freedom_of(trial, i, 0);
            nn__grid_row(scores, i)[t] = nn__grid_row(targets, i)[t] - error;
            sum += weights[i] * error * error;
        }
    }
    const double weight = nn__sum_of_squares(loo->root_weights, targets.rows);
    fitted->report.validation_error = sqrt(sum / weight / (double)targets.cols);

    /* A score s estimates 2 p - 1, which gives the calibration to start from. */
    nn__calibration calibration = {.parameters = {2, 0}};
    if (fitted->predictor.output.labels.count != 1)
        NN__TRY(nn__calibrate(job, loo->data, scores, targets, weights, &calibration));
    nn__set_calibration(fitted, &calibration);
    return NN_OK;
}

nn_status nn__assess(nn__job *job, nn__fitted *fitted, const nn__loo_sample *loo, nn__grid solution)
{
    ridge_trial trial;
    NN__TRY(run_trial(job, loo, &nn__elm_of(fitted)->ridge, 1, NN__MAX_OUTPUTS, &trial));
    if (fitted->predictor.output.task != NN__REGRESS)
        return assess_classifier(job, fitted, &trial);
    assess_regressor(fitted, &trial, solution);
    return NN_OK;
}
