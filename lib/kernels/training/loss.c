/* Losses and their gradients. */
#include "kernels/softmax.h"
#include "kernels/training/declare.h"

/* A loss treats smaller exponents as this one, which keeps denormal numbers out of the gradients.
 */
static const real lowest_exponent = BY_PRECISION(-30, -100);

/* loss = log(sum e^s) - s[class], and its gradient is softmax(s) less 1 at the class. */
static double softmax_loss(const nn__loss *loss)
{
    const real doubt = (real)loss->doubt;
    double total = 0;
    for (int64_t first = 0; first < loss->rows; first += LANES) {
        const int64_t rows = nn__min(LANES, loss->rows - first);
        const int64_t *classes = loss->classes + first;
        real *scores = (real *)loss->scores + first * loss->stride;
        real chosen[LANES] = {0};
        real weights[LANES] = {0};
        for (int64_t i = 0; i < rows; i++) {
            chosen[i] = scores[i * loss->stride + classes[i]];
            weights[i] = (real)loss->weights[first + i];
        }
        vreal largest;
        const vreal sums = softmax(scores, loss->stride, rows, loss->cols, lowest_exponent,
                                   v_load(weights), &largest);
        for (int64_t i = 0; i < rows; i++) {
            real *row = scores + i * loss->stride;
            for (int64_t j = 0; doubt > 0 && j < loss->cols; j += LANES)
                v_store(row + j,
                        v_load(row + j) - v_first(v_set(weights[i] * doubt / (real)loss->cols),
                                                  loss->cols - j, 0));
            row[classes[i]] -= weights[i] * (1 - doubt);
        }
        total += v_sum_lanes(v_load(weights) * (v_log(sums) + (largest - v_load(chosen))))[0];
    }
    return total;
}

/* Returns the losses of the scores s against the targets y, and sets their gradient. */
INLINE vreal elementwise_loss(int kind, vreal s, vreal y, vreal *gradient)
{
    if (kind == NN__SQUARED) {
        *gradient = s - y;
        return *gradient * *gradient / 2;
    }
    /* log(1 + e^-m) for the margin m = y s, in the form that cannot overflow. */
    const vreal margin = y * s;
    const vreal e = v_exp(v_max(v_set(lowest_exponent), -v_abs(margin)));
    *gradient = -y * v_select(margin > 0, e, v_set(1)) / (1 + e);
    return v_log(1 + e) + v_max(v_set(0), -margin);
}

/* With one output, the lanes hold rows. */
static double single_output_loss(const nn__loss *loss)
{
    real *scores = loss->scores;
    const real *targets = loss->targets;
    double total = 0;
    for (int64_t first = 0; first < loss->rows; first += LANES) {
        const int64_t rows = nn__min(LANES, loss->rows - first);
        real s[LANES] = {0};
        real y[LANES] = {0};
        real weights[LANES] = {0};
        for (int64_t i = 0; i < rows; i++) {
            s[i] = scores[(first + i) * loss->stride];
            y[i] = targets[(first + i) * loss->stride];
            weights[i] = (real)loss->weights[first + i];
        }
        vreal gradient;
        const vreal losses = elementwise_loss(loss->kind, v_load(s), v_load(y), &gradient);
        total += v_sum_lanes(losses * v_load(weights))[0];
        v_store(s, gradient * v_load(weights));
        for (int64_t i = 0; i < rows; i++)
            v_store(scores + (first + i) * loss->stride, v_first(v_set(s[i]), 1, 0));
    }
    return total;
}

static double many_output_loss(const nn__loss *loss)
{
    double total = 0;
    for (int64_t i = 0; i < loss->rows; i++) {
        real *scores = (real *)loss->scores + i * loss->stride;
        const real *targets = (const real *)loss->targets + i * loss->stride;
        const real weight = (real)loss->weights[i];
        vreal sum = v_set(0);
        for (int64_t j = 0; j < loss->cols; j += LANES) {
            vreal gradient;
            const vreal losses =
                elementwise_loss(loss->kind, v_load(scores + j), v_load(targets + j), &gradient);
            sum += v_first(losses, loss->cols - j, 0);
            v_store(scores + j, v_first(gradient * weight, loss->cols - j, 0));
        }
        total += weight * v_sum_lanes(sum)[0];
    }
    return total;
}

double KERNEL(loss)(const nn__loss *loss)
{
    if (loss->kind == NN__SOFTMAX)
        return softmax_loss(loss);
    return loss->cols == 1 ? single_output_loss(loss) : many_output_loss(loss);
}
