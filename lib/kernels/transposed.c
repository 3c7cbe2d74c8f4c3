/* A dense layer on a transposed tile: Z' = f(W' X' + bias), a product whose rows are units. */
#include "kernels/activation.h"
#include "kernels/tile.h"

/* It divides a panel, so a tile's weights lie side by side. */
enum { TILE_UNITS = TILE_ROWS < 4 ? 2 : 4 };

typedef struct dense_layer {
    const real *x, *weights;
    int64_t n_inputs, n_units;
    real *z;
} dense_layer;

/* Sums that wait for their activation. They get it between the steps of later units, where its
 * long chain of operations runs beside the multiply-adds. */
typedef struct backlog {
    int activation;
    real *next, *end;
} backlog;

INLINE void add_in_order(tile sums, int units, const nn__product *p, int64_t col, backlog *waiting)
{
    const int64_t n_shared = nn__min(p->depth, (waiting->end - waiting->next) / LANES);
    for (int64_t k = 0; k < n_shared; k++, waiting->next += LANES) {
        add_step(sums, units, TILE_VECTORS, p, 0, col, k);
        v_store(waiting->next, activated(waiting->activation, v_load(waiting->next)));
    }
    UNROLL_TWICE
    for (int64_t k = n_shared; k < p->depth; k++)
        add_step(sums, units, TILE_VECTORS, p, 0, col, k);
}

INLINE void sum_units(dense_layer layer, int64_t first, int units, bool in_parts, backlog *waiting)
{
    const nn__panels packed = {(real *)layer.weights, PANEL, (layer.n_inputs + 1) * PANEL};
    const real *biases = element(packed, layer.n_inputs, first);
    real *z = layer.z + first * TRANSPOSED_ROWS;
    const nn__product p = {.depth = layer.n_inputs,
                           .a = element(packed, 0, first),
                           .a_row_stride = 1,
                           .a_depth_stride = PANEL,
                           .b = {(real *)layer.x, TRANSPOSED_ROWS, PANEL},
                           .c = {z, TRANSPOSED_ROWS, PANEL}};

    for (int64_t col = 0; col < TRANSPOSED_ROWS; col += TILE_VECTORS * LANES) {
        tile sums;
        UNROLL
        for (int u = 0; u < units; u++) {
            UNROLL
            for (int v = 0; v < TILE_VECTORS; v++)
                sums[u][v] = v_set(biases[u]);
        }
        if (in_parts)
            add_in_parts(sums, units, TILE_VECTORS, &p, 0, col);
        else
            add_in_order(sums, units, &p, col, waiting);
        store_tile(sums, units, TILE_VECTORS, p.c, 0, col);
    }
    if (waiting->activation != NN__IDENTITY)
        waiting->end = z + units * TRANSPOSED_ROWS;
}

INLINE void sum_layer(dense_layer layer, int activation, bool in_parts)
{
    backlog waiting = {activation, layer.z, layer.z};
    int64_t unit = 0;
    for (; unit + TILE_UNITS <= layer.n_units; unit += TILE_UNITS)
        sum_units(layer, unit, TILE_UNITS, in_parts, &waiting);
    for (; unit + 2 <= layer.n_units; unit += 2)
        sum_units(layer, unit, 2, in_parts, &waiting);
    if (unit < layer.n_units)
        sum_units(layer, unit, 1, in_parts, &waiting);
    KERNEL(activate)(activation, waiting.next, waiting.next, waiting.end - waiting.next);
}

void KERNEL(dense_transposed)(const void *x, const void *weights, int64_t n_inputs, int64_t n_units,
                              int activation, void *z)
{
    const dense_layer layer = {x, weights, n_inputs, n_units, z};
    if (is_narrow(n_inputs, n_units))
        sum_layer(layer, activation, true);
    else if (activation == NN__TANH) /* the costliest in common use gets a loop of its own */
        sum_layer(layer, NN__TANH, false);
    else
        sum_layer(layer, activation, false);
}
