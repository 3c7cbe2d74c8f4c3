/* QR of a triangle R stacked on a block of rows A, by Householder reflections.
 *
 * The reflection that clears column k of A is I - tau u u', where u is `head` in row k of R and
 * that column in A. With s = u'a, it takes each other column [r; a] to [c r + g s; a - u w], where
 * w = tau (head r + s). The first equals r - head w, with less rounding. A panel's reflections are
 * found together, on a copy in the L1 cache, and then meet the columns to its right as two matrix
 * products. */
#include "kernels/training/declare.h"

/* The columns of A that stay in the L1 cache from the first product to the second. */
enum { CHUNK = 4 * PANEL };

/* The rows of a panel that are taken at once, to keep four sums in flight. */
enum { WAYS = PANEL_VECTORS < 4 ? 4 / PANEL_VECTORS : 1 };

/* A column whose squared length is below this counts as cleared. */
static const double negligible = 1e-280;

typedef struct reflection {
    double head, tau, c, g;
} reflection;

typedef struct panel {
    _Alignas(NN__PANEL_BYTES) double u[NN__FOLD_ROWS][PANEL];
    double overlaps[PANEL][PANEL]; /* of the columns of u */
    reflection reflections[PANEL];
    int64_t rows, count;
} panel;

/* Reflects a vector of R, and returns -w. */
INLINE vreal reflect(reflection h, double *r, vreal s)
{
    const vreal before = v_load(r);
    v_store(r, v_fma(before, v_set(h.c), s * h.g));
    return v_fma(before, v_set(h.head), s) * -h.tau;
}

/* Adds column `last` times `minus_w` to the panel, and takes the overlaps of column k. */
INLINE void reflect_and_measure(panel *p, int64_t last, const double *minus_w, int64_t k)
{
    vreal sums[WAYS][PANEL_VECTORS] = {0};
    for (int64_t first = 0; first < p->rows; first += WAYS) {
        UNROLL
        for (int i = 0; i < WAYS; i++) {
            double *row = p->u[first + i];
            const vreal u = v_set(row[last]);
            const vreal next = v_fma(u, v_set(minus_w[k]), v_set(row[k]));
            UNROLL
            for (int v = 0; v < PANEL_VECTORS; v++) {
                const vreal a = v_fma(u, v_load(minus_w + v * LANES), v_load(row + v * LANES));
                v_store(row + v * LANES, a);
                sums[i][v] = v_fma(next, a, sums[i][v]);
            }
        }
    }
    for (int v = 0; v < PANEL_VECTORS; v++) {
        for (int i = 1; i < WAYS; i++)
            sums[0][v] += sums[i][v];
        v_store(p->overlaps[k] + v * LANES, sums[0][v]);
    }
}

/* `corner` is the panel's part of R. Columns past `count` are targets, and are only reflected. */
static void find_reflections(panel *p, double *corner, int64_t stride)
{
    _Alignas(NN__PANEL_BYTES) double minus_w[PANEL] = {0};
    for (int64_t k = 0; k < p->count; k++) {
        reflect_and_measure(p, nn__max(k - 1, 0), minus_w, k);
        double *r = corner + k * stride;
        const double length = copysign(sqrt(r[k] * r[k] + p->overlaps[k][k]), r[k]);
        const double head = r[k] + length;
        p->reflections[k] = (reflection){.c = 1};
        if (p->overlaps[k][k] >= negligible)
            p->reflections[k] =
                (reflection){head, 1 / (length * head), -r[k] / length, -1 / length};

        for (int j = 0; j < PANEL; j += LANES) {
            const vreal s = v_select(v_lanes() + j >= k, v_load(p->overlaps[k] + j), v_set(0));
            const vreal w = reflect(p->reflections[k], r + j, s);
            v_store(minus_w + j, v_select(v_lanes() + j > k, w, v_set(0)));
        }
    }
    if (p->count < PANEL)
        reflect_and_measure(p, p->count - 1, minus_w, p->count);
}

/* Reflects up to CHUNK columns. Each w allows for the reflections before it by their overlaps. */
static void reflect_chunk(const panel *p, double *r, int64_t stride, nn__panels a, int64_t cols)
{
    _Alignas(NN__PANEL_BYTES) double minus_w[PANEL][CHUNK];
    const nn__panels w = {minus_w, CHUNK, PANEL};
    nn__product product = {p->count, p->rows, cols, p->u, 1, PANEL, .b = a, .c = w};
    KERNEL(multiply)(&product);

    for (int64_t k = 0; k < p->count; k++, r += stride) {
        for (int64_t j = 0; j < cols; j += LANES) {
            vreal s = v_load(minus_w[k] + j);
            for (int64_t i = 0; i < k; i++)
                s = v_fma(v_set(p->overlaps[k][i]), v_load(minus_w[i] + j), s);
            v_store(minus_w[k] + j, reflect(p->reflections[k], r + j, s));
        }
    }
    product =
        (nn__product){p->rows, p->count, cols, p->u, PANEL, 1, .b = w, .c = a, .accumulate = true};
    KERNEL(multiply)(&product);
}

void KERNEL(reflect_in)(double *triangle, int64_t stride, int64_t size, int64_t cols,
                        const nn__tile *block, bool is_triangular)
{
    panel p;
    for (int64_t first = 0; first < size; first += PANEL) {
        double *corner = triangle + first * stride + first;
        double *a = (double *)block->values + first;
        p.count = nn__min(PANEL, size - first);
        p.rows = is_triangular ? nn__min(block->rows, first + PANEL) : block->rows;
        for (int64_t i = 0; i < p.rows; i++)
            memcpy(p.u[i], a + i * block->stride, NN__PANEL_BYTES);
        for (int64_t i = p.rows; i % WAYS != 0; i++)
            memset(p.u[i], 0, NN__PANEL_BYTES);

        find_reflections(&p, corner, stride);
        for (int64_t j = PANEL; first + j < cols; j += CHUNK)
            reflect_chunk(&p, corner + j, stride, (nn__panels){a + j, block->stride, PANEL},
                          nn__min(CHUNK, cols - first - j));
        for (int64_t i = 0; p.count < PANEL && i < p.rows; i++)
            memcpy(a + i * block->stride, p.u[i], NN__PANEL_BYTES);
    }
}
