/* Adam, and SGD with momentum, on packed weights, and the gradient for sparse rows. */
#include "kernels/training/declare.h"

/* Adam's epsilon, squared: it goes inside the root, where it also keeps v from becoming denormal.
 * `trickle` does that for the first moment, and for the weights of dead units under decay. */
static const real epsilon_squared = (real)1e-16;
static const real trickle = (real)1e-18;

/* Steps `count` weights from `offset`:  g += decay w,  and then
 *   Adam  m = b1 m + (1 - b1) g;  v = b2 v + (1 - b2) g^2;  w -= rate m / sqrt(v)
 *   SGD   m = b1 m + g;                                     w -= rate m            */
INLINE void step_run(const nn__step *step, bool is_adam, int64_t offset, int64_t count, real decay)
{
    real *weights = step->weights;
    real *first = step->first_moment;
    real *second = step->second_moment;
    const real *gradient = step->gradient;
    const vreal scale = v_set((real)step->gradient_scale);
    const vreal descent = v_set((real)-step->rate);
    const vreal beta1 = v_set((real)step->beta1);
    const vreal beta2 = v_set((real)step->beta2);
    const vreal gain1 = v_set(is_adam ? (real)(1 - step->beta1) : 1);
    const vreal gain2 = v_set((real)(1 - step->beta2));

    for (int64_t i = offset; i < offset + count; i += LANES) {
        const vreal w = v_load(weights + i);
        const vreal g = v_fma(v_load(gradient + i), scale, v_fma(w, v_set(decay), v_set(trickle)));
        vreal m = v_fma(v_load(first + i), beta1, g * gain1);
        v_store(first + i, m);
        if (is_adam) {
            const vreal square = v_fma(g, g, v_set(epsilon_squared));
            const vreal v = v_fma(v_load(second + i), beta2, square * gain2);
            v_store(second + i, v);
            m *= v_rsqrt(v);
        }
        v_store(weights + i, v_fma(m, descent, w));
    }
}

INLINE void step_panels(nn__step step, bool is_adam)
{
    const int64_t n_weights = step.n_inputs * PANEL;
    for (int64_t panel = 0; panel < step.n_panels; panel++) {
        const int64_t start = panel * (n_weights + PANEL);
        if (!step.touched)
            step_run(&step, is_adam, start, n_weights, (real)step.decay);
        for (int64_t k = 0; step.touched && k < step.n_touched; k++) {
            const int64_t offset = start + step.touched[k] * PANEL;
            step_run(&step, is_adam, offset, PANEL, (real)step.decay);
            memset((real *)step.gradient + offset, 0, NN__PANEL_BYTES);
        }
        step_run(&step, is_adam, start + n_weights, PANEL, 0); /* biases do not decay */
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
