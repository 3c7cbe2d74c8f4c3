#include "train/elm/draw.h"

/* Each of these buys better units with a slower draw, or a slower layer. */
enum { POOL_ROWS = 1024, POOL_VALUES = 1 << 22, NARROW_INPUTS = 256 };

/* With this many rows, each input of a unit is as much at random as its whole slope is long. */
static const double doubted_rows = 25;

/* Lists the rows' values, by way of `x` where the inputs are few. */
static nn_status read_rows(nn__arena *arena, const nn__dataset *sample, nn__pool *pool)
{
    const nn__kernels *doubles = nn__kernels_for(NN_F64);
    const nn__encoder *encoder = &pool->predictor->encoder;
    nn__rows rows = nn__rows_of(sample);
    nn_matrix view = sample->x;
    if (pool->is_narrow) {
        const int64_t cols = nn__n_values(encoder);
        nn__reader reader = nn__reader_create(arena, &view, pool->predictor->kernels, encoder,
                                              rows.count, NN__DENSE_TILES);
        pool->x = nn__grid_create(arena, rows.count, cols + 1);
        pool->slopes = nn__grid_create(arena, rows.count, cols);
        NN__TRY(arena->status);
        nn__read(&reader, rows);
        nn__copy_tile(reader.kernels, &reader.tile, cols, doubles, pool->x.values, pool->x.stride);
        for (int64_t i = 0; i < rows.count; i++)
            nn__grid_row(pool->x, i)[cols] = 1;
        view = nn_matrix_strided(NN_F64, pool->x.values, rows.count, cols, pool->x.stride, 1);
        rows.index = NULL;
    }
    nn__reader reader = nn__reader_create(arena, &view, doubles, pool->is_narrow ? NULL : encoder,
                                          rows.count, NN__SPARSE_TILES);
    NN__TRY(arena->status);
    nn__read(&reader, rows);
    pool->rows = reader.tile.sparse;
    return NN_OK;
}

nn_status nn__pool_open(nn__arena *arena, const nn__fitted *fitted, const nn__study *study,
                        int64_t n_all_rows, nn__pool *pool)
{
    const nn__encoder *encoder = &fitted->predictor.encoder;
    const int64_t n_inputs = nn__n_values(encoder);
    const bool is_dense = study->data.tiles == NN__DENSE_TILES;
    *pool = (nn__pool){&fitted->predictor, &fitted->learner->random, .effect_share = 0.6,
                       .doubt = sqrt(doubted_rows / (double)n_all_rows),
                       .is_narrow = n_inputs <= (is_dense ? NARROW_INPUTS : NARROW_INPUTS / 2) ||
                                    encoder->tables.n_learnt > 0};
    nn__dataset sample;
    NN__TRY(
        nn__sample_strata(arena, &study->strata, &study->data,
                          is_dense ? nn__clamp(POOL_VALUES / n_inputs, 16, POOL_ROWS) : POOL_ROWS,
                          NN__RARE_STRATA, pool->random, &sample));
    const int64_t n_rows = sample.n_weighted_rows;
    pool->targets = nn__grid_create(arena, n_rows, nn__dataset_outputs(&sample));
    pool->inputs = NN__NEW(arena, int64_t, n_inputs);
    pool->difference = NN__NEW(arena, nn__entry, n_inputs);
    NN__TRY(read_rows(arena, &sample, pool));

    nn__read_targets(&sample, nn__rows_of(&sample), fitted->predictor.output.targets,
                     nn__kernels_for(NN_F64), pool->targets.values, pool->targets.stride);
    for (int64_t j = 0; j < n_inputs; j++) {
        pool->inputs[j] = j;
        pool->n_varying += nn__value_varies(encoder, j);
    }
    pool->density =
        fmax((double)pool->rows.starts[n_rows], 1) / (double)(n_rows * nn__max(pool->n_varying, 1));
    return NN_OK;
}

/* Turns sums into the activation's slopes. A sign's are those of tanh. */
static void differentiate(int64_t activation, double *z, int64_t count)
{
    const bool is_saturating = activation == NN__TANH || activation == NN__SIGN;
    for (int64_t j = 0; activation == NN__SINE && j < count; j++)
        z[j] += M_PI_2;
    nn__kernels_for(NN_F64)->activate(is_saturating ? NN__TANH : (int)activation, z, z, count);
    for (int64_t j = 0; j < count; j++)
        z[j] = is_saturating               ? 1 - z[j] * z[j]
               : activation == NN__SIGMOID ? z[j] * (1 - z[j])
               : activation == NN__SINE    ? z[j]
                                           : z[j] > 0 || activation == NN__IDENTITY;
}

static void set_length_to_1(nn__grid slopes)
{
    const int64_t size = slopes.rows * slopes.stride;
    const double length = sqrt(nn__sum_of_squares(slopes.values, size) / (double)slopes.rows);
    for (int64_t i = 0; length > 0 && i < size; i++)
        slopes.values[i] /= length;
}

/* Lengths are evened out a little, so that a few steep places do not decide all. */
static void normalize(nn__grid slopes, bool centers, double *mean)
{
    for (int64_t i = 0; centers && i < slopes.rows; i++)
        for (int64_t j = 0; j < slopes.cols; j++)
            mean[j] += nn__grid_row(slopes, i)[j] / (double)slopes.rows;
    for (int64_t i = 0; i < slopes.rows; i++) {
        double *slope = nn__grid_row(slopes, i);
        for (int64_t j = 0; j < slopes.cols; j++)
            slope[j] -= i % 4 > 0 ? mean[j] : 0;
        const double square = nn__sum_of_squares(slope, slopes.cols);
        const double evening = square > 0 && square < INFINITY ? pow(square, -0.125) : 0;
        for (int64_t j = 0; j < slopes.cols; j++)
            slope[j] = evening > 0 ? slope[j] * evening : 0;
    }
    set_length_to_1(slopes);
}

/* A small pilot cannot see one interaction among many inputs, but its residuals r can. Each product
 * of two inputs that clearly goes with them adds its slopes. Its coefficient is taken
 * four times over, for the errors that grow with the product itself. */
static nn_status add_interactions(nn__arena *arena, const nn__pool *pool, const double *r)
{
    const int64_t n = pool->predictor->encoder.tables.n_shared;
    const nn__grid x = nn__grid_part(pool->x, 0, 0, pool->x.rows, n);
    const nn__grid weighted = nn__grid_create(arena, n, x.rows);
    const nn__grid squares = nn__grid_create(arena, x.rows, n);
    const nn__grid sums = nn__grid_create(arena, n, n);
    const nn__grid variances = nn__grid_create(arena, n, n);
    NN__TRY(arena->status);
    for (int64_t i = 0; i < x.rows; i++) {
        for (int64_t j = 0; j < n; j++) {
            nn__grid_row(weighted, j)[i] = r[i] * nn__grid_row(x, i)[j];
            nn__grid_row(squares, i)[j] = nn__grid_row(x, i)[j] * nn__grid_row(x, i)[j];
        }
    }
    nn__grid_multiply(NULL, weighted, x, sums);
    for (int64_t i = 0; i < n * weighted.stride; i++)
        weighted.values[i] *= weighted.values[i];
    nn__grid_multiply(NULL, weighted, squares, variances);

    /* Chance takes none of the n^2 / 2 squared z-scores this far. */
    const double threshold = 4 * log((double)n) + 6;
    const double mean_square = nn__sum_of_squares(r, x.rows) / (double)x.rows;
    for (int64_t j = 0; j < n; j++) {
        for (int64_t k = 0; k < n; k++) {
            const double sum = nn__grid_row(sums, j)[k];
            const double variance = nn__grid_row(variances, j)[k];
            for (int64_t i = 0; sum * sum > threshold * variance && i < x.rows; i++)
                nn__grid_row(pool->slopes, i)[j] +=
                    4 * sum * mean_square / variance * nn__grid_row(x, i)[k];
        }
    }
    return NN_OK;
}

/* A row's slope is that of the output of its largest target. At most rows, what all slopes have in
 * common is left to the link, if there is one. The earlier slopes keep a share, which
 * steadies those of a pilot with hardly any ridge. */
nn_status nn__pool_follow(const nn__pool *pool)
{
    NN__SCRATCH scratch = {0};
    const nn__layer *hidden = pool->predictor->layers;
    const nn__layer *output = nn__output_layer(pool->predictor);
    const int64_t n_hidden = nn__n_activated(hidden);
    const nn__grid units = nn__grid_create(&scratch, hidden->n_units, pool->x.cols);
    const nn__grid outputs = nn__grid_create(&scratch, output->n_units, hidden->n_units + 1);
    const nn__grid z = nn__grid_create(&scratch, pool->x.rows, hidden->n_units);
    double *mean = NN__NEW(&scratch, double, pool->x.cols);
    double *residuals = NN__NEW(&scratch, double, z.rows);
    const nn__grid values = nn__grid_create(&scratch, 1, z.cols);
    const int64_t size = pool->slopes.rows * pool->slopes.stride;
    const double *earlier = nn__duplicate(&scratch, pool->slopes.values, size, sizeof(double));
    NN__TRY(scratch.status);
    for (int64_t j = 0; j < units.rows; j++)
        nn__layer_get_unit(hidden, j, nn__grid_row(units, j));
    for (int64_t t = 0; t < outputs.rows; t++)
        nn__layer_get_unit(output, t, nn__grid_row(outputs, t));
    const nn__grid by_input = nn__grid_transposed(&scratch, units);
    NN__TRY(scratch.status);
    nn__grid_multiply(NULL, pool->x, by_input, z);
    for (int64_t j = 0; j < units.rows; j++)
        nn__grid_row(units, j)[units.cols - 1] = 0; /* the bias would land in the slopes' padding */

    for (int64_t i = 0; i < z.rows; i++) {
        const double *y = nn__grid_row(pool->targets, i);
        double *row = nn__grid_row(z, i);
        int64_t largest = 0;
        for (int64_t t = 1; t < outputs.rows; t++)
            largest = y[t] > y[largest] ? t : largest;
        const double *v = nn__grid_row(outputs, largest);
        nn__kernels_for(NN_F64)->activate((int)hidden->activation, row, values.values, n_hidden);
        residuals[i] = y[largest] - v[z.cols] - nn__dot(v, values.values, n_hidden) -
                       nn__dot(v + n_hidden, row + n_hidden, hidden->n_linear);
        differentiate(hidden->activation, row, n_hidden);
        for (int64_t j = 0; j < z.cols; j++)
            row[j] = v[j] * (j < n_hidden ? row[j] : 1);
    }
    nn__grid_multiply(NULL, z, units, pool->slopes);
    if (outputs.rows == 1 && pool->slopes.cols <= 2 * NARROW_INPUTS &&
        pool->slopes.cols > n_hidden / 4)
        NN__TRY(add_interactions(&scratch, pool, residuals));
    normalize(pool->slopes, hidden->n_linear > 0, mean);
    for (int64_t i = 0; i < size; i++)
        pool->slopes.values[i] += earlier[i] / 2;
    set_length_to_1(pool->slopes);
    return NN_OK;
}
