/* A dense layer on a transposed tile: the product C' = f(B' A' + bias), whose rows are units. */
#include "kernels/activation.h"
#include "kernels/tile.h"

/* It divides a panel, so a tile's weights lie side by side. */
enum { TILE_UNITS = TILE_ROWS < 4 ? 2 : 4 };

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

INLINE void sum_units(const nn__product *layer, int64_t first, int units, bool in_parts,
                      backlog *waiting)
{
    real *z = (real *)layer->c.values + first * TRANSPOSED_ROWS;
    const real *biases = element(layer->b, layer->depth, first);
    const nn__product p = {.depth = layer->depth,
                           .a = element(layer->b, 0, first),
                           .a_row_stride = 1,
                           .a_depth_stride = PANEL,
                           .b = {(void *)layer->a, TRANSPOSED_ROWS, PANEL},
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

INLINE void sum_layer(const nn__product *layer, int activation, bool in_parts)
{
    backlog waiting = {activation, layer->c.values, layer->c.values};
    int64_t unit = 0;
    for (; unit + TILE_UNITS <= layer->cols; unit += TILE_UNITS)
        sum_units(layer, unit, TILE_UNITS, in_parts, &waiting);
    for (; unit + 2 <= layer->cols; unit += 2)
        sum_units(layer, unit, 2, in_parts, &waiting);
    if (unit < layer->cols)
        sum_units(layer, unit, 1, in_parts, &waiting);
    KERNEL(activate)(activation, waiting.next, waiting.next, waiting.end - waiting.next);
}

void KERNEL(multiply_transposed)(const nn__product *product)
{
    if (is_narrow(product->depth, product->cols))
        sum_layer(product, product->activation, true);
    else if (product->activation == NN__TANH) /* the costliest in common use */
        sum_layer(product, NN__TANH, false);
    else
        sum_layer(product, product->activation, false);
}
