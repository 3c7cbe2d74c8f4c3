/* Backfitting: each term in turn is fitted to what the others leave. A row lies between two rows of
 * a table, so a term's normal equations are tridiagonal, and a category's diagonal. */
#include "train/elm/effects.h"

enum { SWEEPS = 3, ALL_FOLDS = NN__FOLDS };

/* A curve's squared steps cost this many rows, times its knots. More gives smoother curves. */
static const double roughness_rows = 2.5;

/* A curve keeps its bends if they gain the squared error of this many rows. */
static const double least_gain = 3;

/* Levels with fewer rows than this on average would give away their targets. */
enum { ROWS_PER_LEVEL = 30 };

/* The effects share one scale, which brings the largest to 1 unless it is below the first of these.
 * With only the second's rows for each term, curves are mostly chance and count for half. */
static const double least_deviation = 0.1;
static const double faded_rows = 20;

typedef struct equation {
    double diagonal, above, side;
} equation;

typedef struct term {
    const nn__table *table;
    int64_t lane;               /* which of its learnt values */
    float *positions, *effects; /* of each row */
    double *fits;               /* the table without each fold, and then with all */
} term;

typedef struct additive {
    const nn__study *study;
    int64_t n_rows;
    nn__grid residuals; /* a row for each lane */
    double *weights;    /* with a mean of 1 */
    equation *sums;     /* for each row of the table: of each fold, and then of all */
} additive;

static equation *sums_of(const additive *a, int64_t row)
{
    return a->sums + row * (NN__FOLDS + 1);
}

/* Puts the term's effects back into the residuals, and returns their mean square. */
static double sum_equations(const additive *a, const term *t)
{
    double *residuals = nn__grid_row(a->residuals, t->lane);
    double squares = 0;
    memset(a->sums, 0, (t->table->n_rows + 1) * (NN__FOLDS + 1) * sizeof(equation));
    for (int64_t i = 0; i < a->n_rows; i++) {
        const int64_t row = (int64_t)t->positions[i];
        const double share = t->positions[i] - (double)row;
        const double high = a->weights[i] * share;
        const double low = a->weights[i] - high;
        const double r = residuals[i] += t->effects[i];
        equation *e = sums_of(a, row) + nn__fold_at(a->study, i);
        e->diagonal += low * (1 - share);
        e->above += low * share;
        e->side += low * r;
        e[NN__FOLDS + 1].diagonal += high * share;
        e[NN__FOLDS + 1].side += high * r;
        squares += a->weights[i] * r * r;
    }
    for (int64_t row = 0; row < t->table->n_rows; row++) {
        equation *e = sums_of(a, row);
        for (int k = 0; k < NN__FOLDS; k++)
            e[ALL_FOLDS] =
                (equation){e[ALL_FOLDS].diagonal + e[k].diagonal, e[ALL_FOLDS].above + e[k].above,
                           e[ALL_FOLDS].side + e[k].side};
    }
    return squares / (double)a->n_rows + 1e-30;
}

/* The variance within levels over that between them, by the method of moments. */
static double ridge_of_levels(const additive *a, const term *t, double variance)
{
    double between = 0;
    for (int64_t row = 0; row < t->table->n_rows; row++) {
        const equation all = sums_of(a, row)[ALL_FOLDS];
        between += all.diagonal > 0 ? all.side * all.side / all.diagonal - variance : 0;
    }
    between = fmax(between / (double)a->n_rows, variance / 300);
    return fmax(variance - between, variance / 20) / between;
}

/* Thomas's algorithm. The rows before `n_knots` are tied to their neighbours by the penalty, and
 * the others to 0. */
static void solve_without(const additive *a, const term *t, int fold, double penalty,
                          double *ratios)
{
    const int64_t n = t->table->n_rows;
    const int64_t n_knots = t->table->kind == NN__NUMBER_TABLE ? n - 1 : 0;
    double *x = t->fits + fold * (n + 1);
    double before = 0; /* the element left of the diagonal */
    for (int64_t k = 0; k < n; k++) {
        const equation all = sums_of(a, k)[ALL_FOLDS];
        const equation out = fold == ALL_FOLDS ? (equation){0} : sums_of(a, k)[fold];
        const double ties = k < n_knots ? (k > 0) + (k + 1 < n_knots) + 1e-3 : 1;
        const double pivot =
            all.diagonal - out.diagonal + ties * penalty - (k > 0 ? before * ratios[k - 1] : 0);
        x[k] = (all.side - out.side - (k > 0 ? before * x[k - 1] : 0)) / pivot;
        before = all.above - out.above - (k + 1 < n_knots ? penalty : 0);
        ratios[k] = before / pivot;
    }
    for (int64_t k = n - 2; k >= 0; k--)
        x[k] -= ratios[k] * x[k + 1];
}

static double value_at(const term *t, int64_t fold, int64_t i)
{
    const int64_t row = (int64_t)t->positions[i];
    const double *fit = t->fits + fold * (t->table->n_rows + 1) + row;
    return fit[0] + (t->positions[i] - (double)row) * (fit[1] - fit[0]);
}

/* Makes the curve a straight line in the column's value, unless its bends gain on held-out rows.
 * Chance bends of many columns would add up to a fit that flatters the training rows. */
static void straighten(const additive *a, const term *t, double variance)
{
    const double *residuals = nn__grid_row(a->residuals, t->lane);
    double sums[4] = {0};
    double curve_gain = 0;
    for (int64_t i = 0; i < a->n_rows; i++) {
        const double x = nn__table_value(t->table, t->positions[i]);
        const double held_out = value_at(t, nn__fold_at(a->study, i), i);
        const double terms[] = {x, x * x, residuals[i], x * residuals[i]};
        for (int k = 0; k < 4; k++)
            sums[k] += a->weights[i] * terms[k];
        curve_gain += a->weights[i] * held_out * (2 * residuals[i] - held_out);
    }
    const double mean = sums[0] / (double)a->n_rows;
    const double covariance = sums[3] - mean * sums[2];
    const double slope = covariance / (sums[1] - mean * sums[0] + 1);
    if (curve_gain - slope * covariance > least_gain * variance)
        return;
    for (int64_t row = 0; row < t->table->n_rows; row++)
        t->fits[ALL_FOLDS * (t->table->n_rows + 1) + row] = slope * (t->table->values[row] - mean);
}

static void refit(const additive *a, const term *t, double *workspace)
{
    const bool is_curve = t->table->kind == NN__NUMBER_TABLE;
    const double variance = sum_equations(a, t);
    const double penalty =
        is_curve ? roughness_rows * (double)t->table->n_keys : ridge_of_levels(a, t, variance);
    for (int fold = 0; fold <= ALL_FOLDS; fold++)
        solve_without(a, t, fold, penalty, workspace);
    if (is_curve)
        straighten(a, t, variance);

    /* Values out of fold are noisy, so only a category of many small levels uses them. */
    const bool is_held_out = !is_curve && t->table->n_rows * ROWS_PER_LEVEL > a->n_rows;
    for (int64_t i = 0; i < a->n_rows; i++) {
        t->effects[i] = (float)value_at(t, is_held_out ? nn__fold_at(a->study, i) : ALL_FOLDS, i);
        nn__grid_row(a->residuals, t->lane)[i] -= t->effects[i];
    }
}

/* No row lies at the first and last knots. There the curve goes on by its overall slope, so that a
 * trend continues however the link shares it between the column and its effect. */
static void extend_curve(const nn__table *table, double *fit)
{
    const int64_t last = table->n_keys - 1;
    const double *x = table->values;
    const double slope = (fit[last - 1] - fit[1]) / fmax(x[last - 1] - x[1], 1e-3);
    fit[0] = fit[1] + slope * (x[0] - x[1]);
    fit[last] = fit[last - 1] + slope * (x[last] - x[last - 1]);
}

static void store_terms(const nn__kernels *kernels, const term *terms, nn__grid effects)
{
    double deviation = least_deviation;
    for (const term *t = terms; t < terms + effects.cols; t++) {
        double squares = 0;
        for (int64_t i = 0; i < effects.rows; i++)
            squares += (double)t->effects[i] * t->effects[i];
        deviation = fmax(deviation, sqrt(squares / (double)effects.rows));
    }

    const double rows_each = (double)effects.rows / (double)effects.cols;
    const double fade = rows_each / (rows_each + faded_rows);
    for (int64_t j = 0; j < effects.cols; j++) {
        const nn__table *table = terms[j].table;
        const double gain = (table->kind == NN__NUMBER_TABLE ? fade : 1) / deviation;
        double *fit = terms[j].fits + ALL_FOLDS * (table->n_rows + 1);
        if (table->kind == NN__NUMBER_TABLE)
            extend_curve(table, fit);
        for (int64_t row = 0; row < table->n_rows; row++)
            nn__put(kernels, table->learnt, row * table->width + terms[j].lane,
                    fmax(fmin(fit[row] * gain, 8), -8));
        for (int64_t i = 0; i < effects.rows; i++)
            nn__grid_row(effects, i)[j] = fmax(fmin(terms[j].effects[i] * gain, 8), -8);
    }
}

/* Where there are more outputs than lanes, each lane is the sum of several. */
static nn_status read_targets(nn__arena *arena, const nn__predictor *predictor, const additive *a)
{
    const nn__dataset *data = &a->study->data;
    const int64_t n_outputs = nn__dataset_outputs(data);
    double *y = NN__NEW(arena, double, n_outputs);
    NN__TRY(arena->status);
    nn__read_classes(data, nn__rows_of(data), NULL, a->weights);
    for (int64_t i = 0; i < a->n_rows; i++) {
        a->weights[i] *= (double)a->n_rows / data->total_weight;
        nn__read_targets(data, (nn__rows){data->subset, i, 1}, predictor->output.targets,
                         nn__kernels_for(NN_F64), y, 0);
        for (int64_t t = 0; t < n_outputs; t++)
            nn__grid_row(a->residuals, t % a->residuals.rows)[i] += y[t];
    }
    for (int64_t lane = 0; lane < a->residuals.rows; lane++) {
        double *residuals = nn__grid_row(a->residuals, lane);
        const double mean = nn__dot(residuals, a->weights, a->n_rows) / (double)a->n_rows;
        for (int64_t i = 0; i < a->n_rows; i++)
            residuals[i] -= mean;
    }
    return NN_OK;
}

nn_status nn__fit_effects(nn__job *job, const nn__predictor *predictor, nn__study *study)
{
    const nn__tables *tables = &predictor->encoder.tables;
    const nn__dataset *data = &study->data;
    if (tables->n_learnt == 0)
        return NN_OK;
    NN__SCRATCH scratch = {0};
    additive a = {study, .n_rows = data->n_weighted_rows};
    term *terms = NN__NEW(&scratch, term, tables->n_learnt);
    study->out_of_fold.effects = nn__grid_create(&job->scratch, a.n_rows, tables->n_learnt);
    NN__TRY(job->scratch.status);

    int64_t n_terms = 0;
    int64_t n_lanes = 1;
    int64_t most_rows = 0;
    NN__FOR_EACH_TABLE (table, tables) {
        if (table->width == 0)
            continue;
        float *positions = NN__NEW(&scratch, float, a.n_rows);
        NN__TRY(scratch.status);
        for (int64_t i = 0; i < a.n_rows; i++)
            positions[i] =
                (float)nn__locate(table, nn__cell_at(&data->x, data->subset[i], table->column));
        for (int64_t lane = 0; lane < table->width; lane++)
            terms[n_terms++] =
                (term){table, lane, positions, NN__NEW(&scratch, float, a.n_rows),
                       nn__allocate(&scratch, NN__FOLDS + 1, table->n_rows + 1, sizeof(double))};
        n_lanes = nn__max(n_lanes, table->width);
        most_rows = nn__max(most_rows, table->n_rows);
    }
    a.residuals = nn__grid_create(&scratch, n_lanes, a.n_rows);
    a.weights = NN__NEW(&scratch, double, a.n_rows);
    a.sums = nn__allocate(&scratch, most_rows + 1, NN__FOLDS + 1, sizeof(equation));
    double *workspace = NN__NEW(&scratch, double, most_rows);
    NN__TRY(read_targets(&scratch, predictor, &a));

    for (int sweep = 0; sweep < SWEEPS; sweep++)
        for (int64_t j = 0; j < n_terms; j++)
            refit(&a, &terms[j], workspace);
    store_terms(predictor->kernels, terms, study->out_of_fold.effects);
    return NN_OK;
}
