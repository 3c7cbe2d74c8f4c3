/* Column statistics, for the scaler. */
#include "kernels/training/declare.h"

void KERNEL(add_moments)(const double *x, int64_t stride, int64_t rows, int64_t cols,
                         const double *weights, const nn__moments *moments)
{
    for (int64_t j = 0; j < cols; j += LANES) {
        const vreal low = v_load(moments->low + j);
        const vreal high = v_load(moments->high + j);
        const vreal shift = v_load(moments->shift + j);
        vreal weight = v_load(moments->weight + j);
        vreal zero_weight = v_load(moments->zero_weight + j);
        vreal sum = v_load(moments->sum + j);
        vreal squares = v_load(moments->squares + j);
        vreal smallest = v_load(moments->smallest + j);
        vreal largest = v_load(moments->largest + j);

        for (int64_t i = 0; i < rows; i++) {
            if (weights[i] == 0)
                continue;
            /* A value that does not count, such as NaN, becomes the shift with no weight. */
            const vreal raw = v_load(x + i * stride + j);
            const vint counts = (raw >= low) & (raw <= high);
            const vreal value = v_select(counts, raw, shift);
            const vreal w = v_select(counts, v_set(weights[i]), v_set(0));
            const vreal weighted = w * (value - shift);
            weight += w;
            zero_weight += v_select(value == 0, w, v_set(0));
            sum += weighted;
            squares = v_fma(weighted, value - shift, squares);
            smallest = v_select(counts & (raw < smallest), raw, smallest);
            largest = v_select(counts & (raw > largest), raw, largest);
        }
        v_store(moments->weight + j, weight);
        v_store(moments->zero_weight + j, zero_weight);
        v_store(moments->sum + j, sum);
        v_store(moments->squares + j, squares);
        v_store(moments->smallest + j, smallest);
        v_store(moments->largest + j, largest);
    }
}
