#include "train/calibrate.h"

#include <math.h>
#include <string.h>

/* Two parameters need no more rows, or scores in all, than this. */
enum { MOST_ROWS = 2048, MOST_SCORES = 1 << 17, MOST_STEPS = 50 };

/* A stream's calibration follows about this many recent rows: more are steadier, and slower to
 * adapt. */
static const double memory_rows = 2000;

/* A choice among `scores.cols` classes for each row. A yes-or-no score s is the pair (0, s). */
typedef struct choices {
    nn__grid scores, probabilities;
    int64_t *chosen;
    double *weights;
    double smoothing; /* the share of each target that is spread over all classes */
} choices;

/* A loss, with its gradient and its Hessian (aa, ab, bb). */
typedef struct quadratic {
    double loss, gradient[2], hessian[3];
} quadratic;

nn__calibration nn__calibration_of(const nn__fitted *fitted)
{
    nn__calibration calibration = {0};
    memcpy(calibration.parameters, fitted->predictor.output.calibration,
           sizeof calibration.parameters);
    memcpy(calibration.information, fitted->learner->calibration_information,
           sizeof calibration.information);
    return calibration;
}

void nn__set_calibration(nn__fitted *fitted, const nn__calibration *calibration)
{
    memcpy(fitted->predictor.output.calibration, calibration->parameters,
           sizeof calibration->parameters);
    memcpy(fitted->learner->calibration_information, calibration->information,
           sizeof calibration->information);
}

static void add_choice(const choices *c, int64_t i, const double parameters[2], quadratic *total)
{
    /* The features of a score s are u = s and v = s |s|, taken relative to the chosen class's. */
    const double *scores = nn__grid_row(c->scores, i);
    const double *p = nn__grid_row(c->probabilities, i);
    const double chosen = scores[c->chosen[i]];
    double mean[2] = {0};
    double spread[2] = {0};
    double square[3] = {0};
    for (int64_t k = 0; k < c->scores.cols; k++) {
        const double u = scores[k] - chosen;
        const double v = scores[k] * fabs(scores[k]) - chosen * fabs(chosen);
        spread[0] += u;
        spread[1] += v;
        mean[0] += p[k] * u;
        mean[1] += p[k] * v;
        square[0] += p[k] * u * u;
        square[1] += p[k] * u * v;
        square[2] += p[k] * v * v;
    }
    const double w = c->weights[i];
    const double share = c->smoothing / (double)c->scores.cols;
    total->loss -= w * (log(p[c->chosen[i]]) +
                        share * (parameters[0] * spread[0] + parameters[1] * spread[1]));
    total->gradient[0] += w * (mean[0] - share * spread[0]);
    total->gradient[1] += w * (mean[1] - share * spread[1]);
    total->hessian[0] += w * (square[0] - mean[0] * mean[0]);
    total->hessian[1] += w * (square[1] - mean[0] * mean[1]);
    total->hessian[2] += w * (square[2] - mean[1] * mean[1]);
}

/* The cross-entropy of the choices, plus the prior's pull. */
static quadratic evaluate(const choices *c, const nn__calibration *prior,
                          const double parameters[2])
{
    const double *h = prior->information;
    const double da = parameters[0] - prior->parameters[0];
    const double db = parameters[1] - prior->parameters[1];
    quadratic total = {0, {h[0] * da + h[1] * db, h[1] * da + h[2] * db}, {h[0], h[1], h[2]}};
    total.loss = (da * total.gradient[0] + db * total.gradient[1]) / 2;

    const nn__grid p = c->probabilities;
    memcpy(p.values, c->scores.values, p.rows * p.stride * sizeof(double));
    nn__kernels_for(NN_F64)->probabilities(p.values, p.stride, p.rows, p.cols, parameters, true);
    for (int64_t i = 0; i < p.rows; i++)
        add_choice(c, i, parameters, &total);
    return total;
}

/* Newton's step, bent so that b stays at or above 0 and a falls at most tenfold. */
static void newton_step(const quadratic *q, const double parameters[2], double step[2])
{
    const double *g = q->gradient;
    const double *h = q->hessian;
    const double determinant = h[0] * h[2] - h[1] * h[1];
    step[1] = determinant > 1e-9 * h[0] * h[2] ? (h[1] * g[0] - h[0] * g[1]) / determinant : 0;
    step[1] = fmax(step[1], -parameters[1]);
    step[0] = -(g[0] + h[1] * step[1]) / h[0];
    if (step[0] < -0.9 * parameters[0]) {
        step[0] = -0.9 * parameters[0];
        step[1] = fmax(-(g[1] + h[1] * step[0]) / h[2], -parameters[1]);
    }
}

static quadratic minimize(const choices *c, const nn__calibration *prior, double parameters[2])
{
    quadratic best = evaluate(c, prior, parameters);
    double length = 1;
    for (int i = 0; i < MOST_STEPS; i++) {
        double step[2];
        newton_step(&best, parameters, step);
        const double promise = -length * (best.gradient[0] * step[0] + best.gradient[1] * step[1]);
        if (!(promise > 1e-5 * (double)c->scores.rows))
            break;
        const double tried[2] = {parameters[0] + length * step[0],
                                 parameters[1] + length * step[1]};
        const quadratic result = evaluate(c, prior, tried);
        length = result.loss < best.loss ? 1 : length / 4;
        if (result.loss < best.loss) {
            best = result;
            memcpy(parameters, tried, sizeof tried);
        }
    }
    return best;
}

/* Leaves out the rows with no weight or no finite scores, and gives the rest a mean weight of 1. */
static choices list_choices(nn__arena *arena, bool is_softmax, nn__grid scores, nn__grid targets,
                            const double *weights)
{
    const int64_t per_row = is_softmax ? 1 : scores.cols;
    const int64_t skip = nn__ceil_div(scores.rows * scores.cols, MOST_SCORES);
    const int64_t most = nn__ceil_div(scores.rows, skip) * per_row;
    choices c = {.scores = nn__grid_create(arena, most, is_softmax ? scores.cols : 2)};
    c.probabilities = nn__grid_create(arena, most, c.scores.cols);
    c.chosen = NN__NEW(arena, int64_t, most);
    c.weights = NN__NEW(arena, double, most);

    int64_t n = 0;
    double total_weight = 0;
    for (int64_t i = 0; arena->status == NN_OK && i < scores.rows; i += skip) {
        if (weights[i] == 0 || !(nn__sum_of_squares(nn__grid_row(scores, i), scores.cols) < 1e60))
            continue;
        for (int64_t j = 0; j < scores.cols; j++) {
            const int64_t row = is_softmax ? n : n + j;
            const int64_t col = is_softmax ? j : 1;
            nn__grid_row(c.scores, row)[col] = nn__grid_row(scores, i)[j];
            c.chosen[row] = nn__grid_row(targets, i)[j] > 0 ? col : c.chosen[row];
            c.weights[row] = weights[i];
        }
        n += per_row;
        total_weight += weights[i] * (double)per_row;
    }
    for (int64_t i = 0; i < n; i++)
        c.weights[i] *= (double)n / total_weight;
    c.scores.rows = c.probabilities.rows = n;
    return c;
}

/* The mean loss of always answering with the classes' shares, for which `shares` is zeros. */
static double blind_loss(const choices *c, double *shares)
{
    for (int64_t i = 0; i < c->scores.rows; i++)
        shares[c->chosen[i]] += c->weights[i] / (double)c->scores.rows;
    double loss = 0;
    for (int64_t k = 0; k < c->scores.cols; k++)
        loss -= shares[k] > 0 ? shares[k] * log(shares[k]) : 0;
    return loss;
}

nn_status nn__calibrate(nn__job *job, const nn__dataset *data, const nn__scored *scored,
                        nn__calibration *calibration)
{
    choices c = list_choices(&job->scratch, data->task == NN__CLASSIFY && scored->scores.cols > 1,
                             scored->scores, scored->targets, scored->weights);
    double *shares = NN__NEW(&job->scratch, double, c.scores.cols);
    NN__TRY(job->scratch.status);
    const double n = (double)c.scores.rows;
    const double mean_square =
        nn__sum_of_squares(c.scores.values, c.scores.rows * c.scores.stride) / n /
        (double)c.scores.cols;
    if (!(mean_square > 1e-60))
        return NN_OK;

    nn__calibration prior = {.parameters = {1 / sqrt(mean_square), 0}};
    double added[3] = {0};
    if (data->role == NN__UPDATE) {
        /* Besides what earlier rows say, a few rows may not move the calibration far. */
        prior = *calibration;
        added[0] = 10 / (prior.parameters[0] * prior.parameters[0]);
        added[2] = added[0] * mean_square;
        for (int k = 0; k < 3; k++)
            prior.information[k] =
                prior.information[k] * memory_rows / (memory_rows + n) + added[k];
    }
    /* As in Platt's scaling, softened targets keep the calibration finite on rows with no mistake.
     */
    c.smoothing = 1 / (n + (data->role == NN__UPDATE ? memory_rows : 2));

    memcpy(calibration->parameters, prior.parameters, sizeof calibration->parameters);
    const quadratic best = minimize(&c, &prior, calibration->parameters);
    for (int k = 0; k < 3; k++)
        calibration->information[k] = best.hessian[k] - added[k];
    calibration->gain = blind_loss(&c, shares) - best.loss / n;
    return NN_OK;
}

static int64_t useful_rows(int64_t n_outputs)
{
    return nn__clamp(MOST_SCORES / n_outputs, 16, MOST_ROWS);
}

nn__scored nn__scored_create(nn__arena *arena, int64_t n_outputs, int64_t most_rows)
{
    const int64_t n = nn__min(most_rows, useful_rows(n_outputs));
    nn__scored scored = {nn__grid_create(arena, n, n_outputs), nn__grid_create(arena, n, n_outputs),
                         NN__NEW(arena, double, n)};
    scored.scores.rows = scored.targets.rows = 0;
    return scored;
}

nn_status nn__add_scores(nn__job *job, const nn__predictor *predictor, const nn__dataset *data,
                         double share, double gain, nn__scored *scored)
{
    nn__arena *arena = &job->scratch;
    const nn__kernels *doubles = nn__kernels_for(NN_F64);
    const int64_t n_outputs = nn__n_outputs(predictor);
    const int64_t n =
        nn__min(data->n_weighted_rows, (int64_t)(share * (double)useful_rows(n_outputs)));
    const int64_t tile_rows = nn__min(n, nn__tile_rows(predictor));
    int64_t *sample = NN__NEW(arena, int64_t, n);
    nn__reader reader = nn__reader_create(arena, &data->x, predictor->kernels, &predictor->encoder,
                                          tile_rows, data->tiles);
    const nn__workspace workspace = nn__workspace_create(arena, predictor, tile_rows, data->tiles);
    NN__TRY(arena->status);

    const nn__rows rows = nn__sample_rows(data, &(nn__random){0}, sample, n);
    const int64_t start = scored->scores.rows;
    const nn__grid scores = nn__grid_part(scored->scores, start, 0, n, n_outputs);
    for (int64_t first = 0; first < n; first += tile_rows) {
        nn__read(&reader, (nn__rows){sample, first, nn__min(tile_rows, n - first)});
        const nn__tile tile = nn__forward(predictor, predictor->n_layers, &reader.tile, &workspace);
        nn__copy_tile(predictor->kernels, &tile, n_outputs, doubles, nn__grid_row(scores, first),
                      scores.stride);
    }
    for (int64_t i = 0; gain != 1 && i < n * scores.stride; i++)
        scores.values[i] *= gain;
    nn__read_classes(data, rows, NULL, scored->weights + start);
    nn__read_targets(data, rows, predictor->output.targets, doubles,
                     nn__grid_row(scored->targets, start), scored->targets.stride);
    scored->scores.rows = scored->targets.rows = start + n;
    return NN_OK;
}

nn_status nn__calibrate_on_rows(nn__job *job, const nn__predictor *predictor,
                                const nn__dataset *data, nn__calibration *calibration)
{
    if (predictor->output.labels.count == 1)
        return NN_OK;
    nn__scored scored =
        nn__scored_create(&job->scratch, nn__n_outputs(predictor), data->n_weighted_rows);
    NN__TRY(nn__add_scores(job, predictor, data, 1, 1, &scored));
    return nn__calibrate(job, data, &scored, calibration);
}
