/* Adam, and SGD with momentum, on packed weights, and the gradient for sparse rows. */
#include "kernels/training/declare.h"

/* Adam's epsilon, squared: it goes inside the root, where it also keeps v from becoming denormal.
 * `trickle` does that for the first moment, and for the weights of dead units under decay. It
 * spares a weight of 0, or Adam would blow it up where there is nothing to learn. */
static const real epsilon_squared = (real)1e-16;
static const real trickle = (real)1e-18;

/* An infinite second moment would freeze its weight for ever, and no file could hold it. */
static const real largest_square = (real)BY_PRECISION(1e38, 1e308);

/* Steps `count` weights from `offset`:  g += decay w;  w -= shrink w;  and then
 *   Adam  m = b1 m + (1 - b1) g;  v = b2 v + (1 - b2) g^2;  w -= rate m / sqrt(v)
 *   SGD   m = b1 m + g;                                     w -= rate m            */
INLINE void step_run(const nn__step *step, bool is_adam, int64_t offset, int64_t count,
                     bool are_biases)
{
    real *weights = step->weights;
    real *first = step->first_moment;
    real *second = step->second_moment;
    real *gradient = step->gradient;
    const real decay = are_biases ? 0 : (real)step->decay;
    const vreal kept = v_set(are_biases ? 1 : (real)(1 - step->shrink));
    const vreal scale = v_set((real)step->gradient_scale);
    const vreal descent = v_set((real) - (are_biases ? step->bias_rate : step->rate));
    const vreal beta1 = v_set((real)step->beta1);
    const vreal beta2 = v_set((real)step->beta2);
    const vreal gain1 = v_set(is_adam ? (real)(1 - step->beta1) : 1);
    const vreal gain2 = v_set((real)(1 - step->beta2));

    for (int64_t i = offset; i < offset + count; i += LANES) {
        const vreal w = v_load(weights + i);
        const vreal least = v_select(w != 0, v_set(trickle), v_set(0));
        const vreal g = v_fma(v_load(gradient + i), scale, v_fma(w, v_set(decay), least));
        vreal m = v_fma(v_load(first + i), beta1, g * gain1);
        v_store(first + i, m);
        if (is_adam) {
            const vreal square = v_min(v_fma(g, g, v_set(epsilon_squared)), v_set(largest_square));
            const vreal v = v_fma(v_load(second + i), beta2, square * gain2);
            v_store(second + i, v);
            m *= v_rsqrt(v);
        }
        v_store(weights + i, v_fma(m, descent, w * kept));
    }
    if (step->clears_gradient || (step->touched && !are_biases))
        memset(gradient + offset, 0, count * sizeof(real));
}

INLINE void step_panels(nn__step step, bool is_adam)
{
    const int64_t n_weights = step.n_inputs * PANEL;
    for (int64_t panel = 0; panel < step.n_panels; panel++) {
        const int64_t start = panel * (n_weights + PANEL);
        if (!step.touched)
            step_run(&step, is_adam, start, n_weights, false);
        for (int64_t k = 0; step.touched && k < step.n_touched; k++)
            step_run(&step, is_adam, start + step.touched[k] * PANEL, PANEL, false);
        step_run(&step, is_adam, start + n_weights, PANEL, true);
    }
}

void KERNEL(step)(const nn__step *step)
{
    if (step->second_moment)
        step_panels(*step, true);
    else
        step_panels(*step, false);
}

void KERNEL(sparse_gradient)(const nn__tile *x, nn__panels deltas, int64_t n_units,
                             nn__panels gradient)
{
    for (int64_t i = 0; i < x->rows; i++) {
        for (int64_t e = x->sparse.starts[i]; e < x->sparse.starts[i + 1]; e++) {
            const nn__entry entry = x->sparse.entries[e];
            for (int64_t j = 0; j < n_units; j += LANES) {
                real *g = element(gradient, entry.index, j);
                const vreal delta = v_load(element(deltas, i, j));
                v_store(g, v_fma(v_set((real)entry.value), delta, v_load(g)));
            }
        }
    }
}
