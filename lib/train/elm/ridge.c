#include "train/elm/ridge.h"

#include "train/calibrate.h"

/* More ridges and targets give a steadier choice, and take longer. */
enum { N_CANDIDATES = 24, MOST_TARGETS = 32, TASK_ROWS = 96 };

/* Below this, 1 - leverage is rounding error. */
static const double least_freedom = 1e-11;

/* A target gets a ridge of its own if the others' would add this share to its squared error. */
static const double own_ridge_gain = 0.03;

/* The fitted value and the leverage of each row of one part, for some ridges and some targets. */
typedef struct ridge_trial {
    const nn__held_rows *part;
    bool has_leverages;
    int64_t n_ridges, n_targets, target_step;
    nn__grid multipliers, inverses; /* T + ridge = L D L', with a column for each ridge */
    nn__grid solutions;             /* a column for each ridge and target */
    nn__grid fitted, leverages;
} ridge_trial;

/* Factors T + ridge into column `index` of the tables, and solves it for each target. */
static void solve_for_ridge(const ridge_trial *trial, int64_t index, double ridge,
                            nn__grid solutions)
{
    const nn__basis *basis = &trial->part->basis;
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
    const nn__grid coordinates = trial->part->coordinates;
    const int64_t first = task * TASK_ROWS;
    const int64_t n_rows = nn__min(TASK_ROWS, coordinates.rows - first);
    nn__grid_multiply(NULL, nn__grid_part(coordinates, first, 0, n_rows, coordinates.cols),
                      trial->solutions,
                      nn__grid_part(trial->fitted, first, 0, n_rows, trial->fitted.cols));

    for (int64_t i = first; trial->has_leverages && i < first + n_rows; i++) {
        const double *p = nn__grid_row(coordinates, i);
        double *leverages = nn__grid_row(trial->leverages, i);
        if (trial->part->basis.kind == NN__DAMPED_BASIS)
            *leverages = nn__sum_of_squares(p, coordinates.cols);
        else
            nn__training_for(NN_F64)->leverages(p, coordinates.cols, trial->multipliers.values,
                                                trial->inverses.values, trial->inverses.stride,
                                                leverages);
    }
}

static nn_status run_trial(nn__job *job, const nn__holdout *holdout, int64_t index,
                           const double *ridges, int64_t n_ridges, int64_t most_targets,
                           ridge_trial *trial)
{
    nn__arena *arena = &job->scratch;
    const nn__held_rows *part = &holdout->parts[index];
    const nn__grid coordinates = part->coordinates;
    const int64_t step = nn__ceil_div(part->targets.cols, most_targets);
    *trial = (ridge_trial){.part = part,
                           .has_leverages = !holdout->has_folds,
                           .n_ridges = n_ridges,
                           .n_targets = nn__ceil_div(part->targets.cols, step),
                           .target_step = step};
    trial->multipliers = nn__grid_create(arena, coordinates.cols, n_ridges);
    trial->inverses = nn__grid_create(arena, coordinates.cols, n_ridges);
    trial->fitted = nn__grid_create(arena, coordinates.rows, n_ridges * trial->n_targets);
    trial->leverages = nn__grid_create(arena, coordinates.rows, n_ridges);
    const nn__grid solutions = nn__grid_create(arena, trial->fitted.cols, coordinates.cols);
    trial->solutions = nn__grid_create(arena, solutions.cols, solutions.rows);
    NN__TRY(arena->status);

    for (int64_t r = 0; r < n_ridges; r++)
        solve_for_ridge(trial, r,
                        part->basis.kind == NN__DAMPED_BASIS ? 0 : part->ridge_share * ridges[r],
                        solutions);
    nn__grid_transpose(solutions, trial->solutions);
    const double work = (double)(coordinates.rows * coordinates.cols) *
                        (double)(8 * trial->inverses.stride + 2 * trial->fitted.stride);
    nn__team_run(nn__job_workers(job, work) > 1 ? job->team : NULL,
                 nn__ceil_div(coordinates.rows, TASK_ROWS), try_rows, trial);
    return NN_OK;
}

/* 1 - leverage, or NaN. It is 1 for a row that the fit did not have. */
static double freedom_of(const ridge_trial *trial, int64_t row, int64_t ridge)
{
    const nn__basis *basis = &trial->part->basis;
    const double root = trial->part->root_weights[row];
    const double of_mean =
        basis->target_means && trial->has_leverages ? root * root / basis->weight : 0;
    const double freedom = 1 - of_mean - nn__grid_row(trial->leverages, row)[ridge];
    return freedom > least_freedom ? freedom : NAN;
}

/* The target less the fitted value. */
static double residual_of(const ridge_trial *trial, int64_t row, int64_t ridge, int64_t t)
{
    const nn__held_rows *part = trial->part;
    const int64_t target = t * trial->target_step;
    const double mean = part->basis.target_means ? part->basis.target_means[target] : 0;
    return nn__grid_row(part->targets, row)[target] - mean -
           nn__grid_row(trial->fitted, row)[ridge * trial->n_targets + t] / part->root_weights[row];
}

/* A score beyond -1 or +1 counts as that, since it only says "no" or "yes" more firmly. */
static double loss_of(int64_t task, double error, double target)
{
    if (task != NN__REGRESS)
        error = error * target < 0 ? 0 : error * target > 2 ? 2 : error;
    return error * error;
}

/* Sets `losses` to the weighted mean for each target that is tried, in a row, and each ridge. */
static nn_status find_losses(nn__job *job, const nn__fitted *fitted, const nn__holdout *holdout,
                             const double *ridges, int64_t n_ridges, int64_t most_targets,
                             nn__grid *losses)
{
    const int64_t task = fitted->predictor.output.task;
    const int64_t n_outputs = nn__n_outputs(&fitted->predictor);
    *losses = nn__grid_create(
        &job->scratch, nn__ceil_div(n_outputs, nn__ceil_div(n_outputs, most_targets)), n_ridges);
    double total_weight = 0;
    for (int64_t k = 0; k < holdout->n_parts; k++) {
        const nn__block *mark = job->scratch.newest;
        const nn__held_rows *part = &holdout->parts[k];
        ridge_trial trial;
        NN__TRY(run_trial(job, holdout, k, ridges, n_ridges, most_targets, &trial));
        for (int64_t i = 0; i < part->targets.rows; i++) {
            total_weight += part->weights[i];
            for (int64_t r = 0; part->weights[i] > 0 && r < n_ridges; r++) {
                const double inflation = 1 / freedom_of(&trial, i, r);
                for (int64_t t = 0; t < trial.n_targets; t++)
                    nn__grid_row(*losses, t)[r] +=
                        part->weights[i] *
                        loss_of(task, residual_of(&trial, i, r, t) * inflation,
                                nn__grid_row(part->targets, i)[t * trial.target_step]);
            }
        }
        nn__arena_rewind(&job->scratch, mark);
    }
    NN__TRY(job->scratch.status);
    for (int64_t i = 0; i < losses->rows * losses->stride; i++)
        losses->values[i] /= total_weight;
    return NN_OK;
}

/* ---- Choosing ------------------------------------------------------------------------------- */

typedef struct candidates {
    double ridges[N_CANDIDATES], ratio;
    nn__ridge_range range;
    double slack, sampling_noise; /* of a loss: absolute, and relative */
    double doubtful_row; /* what one adds to a classifier's loss, and is given up for smoothness */
    double fallback;     /* for when no loss is a number */
} candidates;

typedef struct choice {
    int index;
    double ridge;
    bool wants_lower;
} choice;

/* The largest ridge above the best whose loss is worse by no more than `margin`, or 0. */
static double largest_within(const candidates *c, const double *losses, int best, double margin)
{
    const double most = losses[best] + margin;
    int r = best;
    while (r + 1 < N_CANDIDATES && losses[r + 1] < most)
        r++;
    const double share =
        r + 1 < N_CANDIDATES ? (most - losses[r]) / (losses[r + 1] - losses[r]) : 0;
    return margin > 0 && share >= 0 ? c->ridges[r] * pow(c->ratio, share) : 0;
}

/* Down from the largest ridge, a smaller one must be clearly better, and NaN never is. Once the
 * loss has turned upwards, a second dip must be deeper than the sample's own noise. */
static choice choose(const candidates *c, const double *losses)
{
    int best = N_CANDIDATES - 1;
    double least = INFINITY;
    bool has_turned = false;
    for (int r = N_CANDIDATES - 1; r >= 0; r--) {
        if (losses[r] < (has_turned ? 1 / (1 + c->sampling_noise) : 0.9995) * least - c->slack) {
            least = losses[r];
            best = r;
            has_turned = false;
        }
        has_turned |= losses[r] > 1.02 * least;
    }
    double ridge = least < INFINITY ? c->ridges[best] : c->fallback;

    /* The foot of the parabola through the best and its neighbours. */
    if (best > 0 && best < N_CANDIDATES - 1 && losses[best - 1] > least &&
        losses[best + 1] > least) {
        const double bend = losses[best - 1] - 2 * least + losses[best + 1];
        ridge *= pow(c->ratio, (losses[best - 1] - losses[best + 1]) / (2 * bend));
    }
    ridge = fmax(ridge, largest_within(c, losses, best, c->doubtful_row));
    ridge = fmax(ridge, fmin(largest_within(c, losses, best, c->range.sacrifice * least),
                             c->range.preferred));

    /* A few bits say all that is known of it, and come out the same on every machine. */
    const double unit = exp2(floor(log2(ridge)) - 2);
    return (choice){best, ceil(ridge / unit) * unit,
                    best == 0 && losses[0] < 0.997 * losses[1] - 10 * c->slack};
}

static candidates list_candidates(const nn__fitted *fitted, const nn__holdout *holdout,
                                  nn__ridge_range range)
{
    double highest = 1e3 * range.lowest;
    double n_rows = 0;
    for (const nn__held_rows *part = holdout->parts; part < holdout->parts + holdout->n_parts;
         part++) {
        n_rows += (double)part->targets.rows;
        for (int64_t k = 0; k < part->basis.size; k++)
            highest += part->basis.diagonal[k] / part->ridge_share / (double)holdout->n_parts;
    }
    candidates c = {.ratio = pow(highest / range.lowest, 1.0 / (N_CANDIDATES - 1)),
                    .range = range,
                    .slack = fitted->predictor.output.task == NN__REGRESS ? 0 : 1e-5,
                    .doubtful_row =
                        fitted->predictor.output.task == NN__REGRESS
                            ? 0
                            : holdout->row_share / sqrt((double)nn__n_outputs(&fitted->predictor)),
                    .sampling_noise = sqrt(8 / n_rows),
                    .fallback = fmax(range.lowest, 1e-3 * holdout->parts->basis.weight)};
    for (int r = 0; r < N_CANDIDATES; r++)
        c.ridges[r] = range.lowest * pow(c.ratio, r);
    return c;
}

/* The first choice is for all targets together, and each further one for the target that the
 * earlier ones serve worst. Targets that are separate count by their relative losses. */
static int choose_several(const candidates *c, nn__grid losses, bool are_separate,
                          choice chosen[NN__MAX_RIDGES])
{
    double pooled[N_CANDIDATES] = {0};
    const double tiny = c->doubtful_row + 1e-300;
    choice own[MOST_TARGETS];
    for (int64_t t = 0; t < losses.rows; t++) {
        const double *row = nn__grid_row(losses, t);
        own[t] = choose(c, row);
        for (int r = 0; r < N_CANDIDATES; r++)
            pooled[r] += are_separate ? (row[r] + tiny) / (row[own[t].index] + tiny)
                                      : row[r] / (double)losses.rows;
    }
    chosen[0] = choose(c, pooled);
    for (int count = 1;; count++) {
        double worst = 1 + own_ridge_gain;
        bool adds = false;
        for (int64_t t = 0; are_separate && count < NN__MAX_RIDGES && t < losses.rows; t++) {
            const double *row = nn__grid_row(losses, t);
            double least = INFINITY;
            for (int k = 0; k < count; k++)
                least = fmin(least, row[chosen[k].index]);
            if (least > worst * row[own[t].index]) {
                worst = least / row[own[t].index];
                chosen[count] = own[t];
                adds = true;
            }
        }
        if (!adds)
            return count;
    }
}

/* Gives each target the best of these ridges, as a ratio to the smallest in use. */
static nn_status assign_ridges(nn__job *job, nn__fitted *fitted, const nn__holdout *holdout,
                               const double *ridges, int count)
{
    nn__elm *elm = nn__elm_of(fitted);
    nn__grid losses;
    NN__TRY(find_losses(job, fitted, holdout, ridges, count, NN__MAX_OUTPUTS, &losses));
    double *ratios = fitted->report.ridge_ratios = NN__NEW(&fitted->arena, double, losses.rows);
    NN__TRY(fitted->arena.status);
    elm->ridge = INFINITY;
    for (int64_t t = 0; t < losses.rows; t++) {
        int best = 0;
        for (int k = 1; k < count; k++)
            best = nn__grid_row(losses, t)[k] < nn__grid_row(losses, t)[best] ? k : best;
        ratios[t] = ridges[best];
        elm->ridge = fmin(elm->ridge, ridges[best]);
    }
    for (int64_t t = 0; t < losses.rows; t++)
        ratios[t] /= elm->ridge;
    return NN_OK;
}

nn_status nn__choose_ridges(nn__job *job, nn__fitted *fitted, const nn__holdout *holdout,
                            nn__ridge_range range, bool *wants_lower)
{
    const nn__block *mark = job->scratch.newest;
    const candidates c = list_candidates(fitted, holdout, range);
    nn__grid losses;
    NN__TRY(find_losses(job, fitted, holdout, c.ridges, N_CANDIDATES, MOST_TARGETS, &losses));
    choice chosen[NN__MAX_RIDGES];
    double ridges[NN__MAX_RIDGES] = {0};
    const int count =
        choose_several(&c, losses, fitted->predictor.output.task != NN__CLASSIFY, chosen);
    *wants_lower = false;
    for (int k = 0; k < count; k++) {
        ridges[k] = chosen[k].ridge;
        *wants_lower |= chosen[k].wants_lower;
    }
    nn__elm_of(fitted)->ridge = ridges[0];
    fitted->report.ridge_ratios = NULL;
    if (count > 1)
        NN__TRY(assign_ridges(job, fitted, holdout, ridges, count));
    nn__elm_list_ridges(fitted);
    nn__arena_rewind(&job->scratch, mark);
    return NN_OK;
}

/* ---- Assessing ------------------------------------------------------------------------------ */

/* All the held-out rows. The sums are weighted means, for each target. */
typedef struct verdict {
    nn__grid scores, targets;
    double *weights;
    double *squares, *losses;
    double *hidden_by_leverage; /* of r^2 (1 / (1 - leverage) - 1), for the residual r */
} verdict;

static nn_status judge_rows(nn__job *job, const nn__fitted *fitted, const nn__holdout *holdout,
                            verdict *v)
{
    nn__arena *arena = &job->scratch;
    const nn__elm *elm = nn__elm_of(fitted);
    const int64_t n_outputs = nn__n_outputs(&fitted->predictor);
    int64_t n_rows = 0;
    double total_weight = 0;
    for (const nn__held_rows *part = holdout->parts; part < holdout->parts + holdout->n_parts;
         part++)
        for (int64_t i = 0; i < part->targets.rows; i++, n_rows++)
            total_weight += part->weights[i];
    *v = (verdict){nn__grid_create(arena, n_rows, n_outputs),
                   nn__grid_create(arena, n_rows, n_outputs),
                   NN__NEW(arena, double, n_rows),
                   NN__NEW(arena, double, n_outputs),
                   NN__NEW(arena, double, n_outputs),
                   NN__NEW(arena, double, n_outputs)};
    NN__TRY(arena->status);
    double ridges[NN__MAX_RIDGES];
    for (int64_t k = 0; k < elm->n_ridges; k++)
        ridges[k] = elm->ridge * elm->ratios[k];

    for (int64_t k = 0, row = 0; k < holdout->n_parts; k++) {
        const nn__held_rows *part = &holdout->parts[k];
        ridge_trial trial;
        NN__TRY(run_trial(job, holdout, k, ridges, elm->n_ridges, NN__MAX_OUTPUTS, &trial));
        for (int64_t i = 0; i < part->targets.rows; i++, row++) {
            const double weight = v->weights[row] = part->weights[i] / total_weight;
            for (int64_t t = 0; weight > 0 && t < n_outputs; t++) {
                const double target = nn__grid_row(v->targets, row)[t] =
                    nn__grid_row(part->targets, i)[t];
                const double r = residual_of(&trial, i, nn__ridge_of(fitted, t), t);
                const double error = r / freedom_of(&trial, i, nn__ridge_of(fitted, t));
                nn__grid_row(v->scores, row)[t] = target - error;
                v->squares[t] += weight * error * error;
                v->losses[t] += weight * loss_of(fitted->predictor.output.task, error, target);
                v->hidden_by_leverage[t] += weight * r * (error - r);
            }
        }
    }
    return NN_OK;
}

/* The damped factor's residual is sum r^2 + ridge |B|^2, where the intervals need
 * sum r^2 / (1 - leverage), or the folds' error. With neither, the target's whole variance stands
 * in. */
static void set_unseen_error(const nn__fitted *fitted, const nn__holdout *holdout, const verdict *v,
                             nn__grid solution)
{
    const nn__elm *elm = nn__elm_of(fitted);
    const int64_t first = nn__first_damped(fitted);
    for (int64_t t = 0; t < solution.rows; t++) {
        const double *residuals = elm->damped[nn__ridge_of(fitted, t)].residuals;
        const double penalty =
            elm->ridge * nn__ridge_ratio(&fitted->report, t) *
            nn__sum_of_squares(nn__grid_row(solution, t) + first, solution.cols - first);
        const double unseen = holdout->has_folds
                                  ? v->squares[t] * elm->weight - (residuals ? residuals[t] : 0)
                                  : v->hidden_by_leverage[t] * elm->weight - penalty;
        elm->unseen_error[t] =
            isfinite(unseen) && v->scores.rows > 0 ? fmax(unseen, 0) : elm->weight;
    }
}

nn_status nn__assess(nn__job *job, nn__fitted *fitted, const nn__dataset *data,
                     const nn__holdout *holdout, nn__grid solution, double *loss)
{
    const nn__output_stage *output = &fitted->predictor.output;
    const bool is_regression = output->task == NN__REGRESS;
    verdict v;
    NN__TRY(judge_rows(job, fitted, holdout, &v));
    double squares = 0;
    *loss = 0;
    for (int64_t t = 0; t < solution.rows; t++) {
        squares += v.squares[t] * (is_regression ? pow(output->targets.scale[t], 2) : 1) /
                   (double)solution.rows;
        *loss += (is_regression                    ? log(v.losses[t] + 1e-300) / 2
                  : output->task == NN__MULTILABEL ? log(v.losses[t] + holdout->row_share)
                                                   : v.losses[t]) /
                 (double)solution.rows;
    }
    *loss = output->task != NN__CLASSIFY ? exp(*loss) : *loss;
    fitted->report.validation_error = v.scores.rows > 0 ? sqrt(squares) : NAN;
    if (is_regression) {
        set_unseen_error(fitted, holdout, &v, solution);
        return NN_OK;
    }

    /* A score s estimates 2 p - 1, which gives the calibration to start from. */
    nn__calibration calibration = {.parameters = {2, 0}};
    if (output->labels.count != 1 && v.scores.rows > 0)
        NN__TRY(
            nn__calibrate(job, data, &(nn__scored){v.scores, v.targets, v.weights}, &calibration));
    nn__set_calibration(fitted, &calibration);
    return NN_OK;
}
