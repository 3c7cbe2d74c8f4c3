/* Reads rows of any type and strides. Scaling is done in double, so a value is centred before it
 * is narrowed, and every type gives the same tile. */
#include "kernels/vector.h"

typedef float vnarrow __attribute__((vector_size(VECTOR_BYTES / 2)));

/* Strided rows are read this many columns at a time, so that a column-major matrix uses each of
 * its cache lines whole. */
enum { STRIDED_COLS = 8 * LANES };

/* A shuffled read asks for memory this many bytes ahead, within these bounds in rows. */
enum { PREFETCH_BYTES = 4096, FEWEST_AHEAD = 2, MOST_AHEAD = 24 };

typedef struct conversion {
    const nn_matrix *source;
    nn__rows rows;
    const nn__scaling *scaling;
    int32_t target_type;
    void *target;
    int64_t stride;
} conversion;

/* `count` values; any lanes after them repeat the first. */
INLINE vreal load(const char *source, int32_t type, int64_t step, int count)
{
    vreal v = v_set(0);
    UNROLL
    for (int i = 0; i < LANES; i++)
        v[i] = nn__load(source, type, i < count ? i * step : 0);
    return v;
}

INLINE void store(void *target, int32_t type, int64_t offset, vreal v, int count)
{
    const vnarrow narrow = __builtin_convertvector(v, vnarrow);
    if (type == NN_F32)
        memcpy((float *)target + offset, &narrow, count * sizeof(float));
    else
        memcpy((double *)target + offset, &v, count * sizeof(double));
}

/* Converts `count` values from column j. Returns 0 in the lanes that were finite, or else NaN. */
INLINE vreal convert_values(const conversion *c, const nn__scaling *scaling, const char *row,
                            int32_t type, int64_t step, int64_t i, int64_t j, int count)
{
    vreal x = load(row + j * step * nn__type_size(type), type, step, count);
    if (c->scaling && scaling->fills)
        x = v_select(x == x, x, v_load(scaling->mean + j)); // NOLINT(misc-redundant-expression)
    const vreal check = x * 0;
    if (c->scaling) {
        const vreal limit = v_load(scaling->limit + j);
        x = (x - v_load(scaling->center + j)) * v_load(scaling->gain + j);
        x = v_max(-limit, v_min(limit, x));
    }
    store(c->target, c->target_type, i * c->stride + j, x, count);
    return check;
}

INLINE vint convert_columns(conversion c, int32_t type, int64_t step, int64_t col, int64_t end)
{
    const nn__scaling scaling = c.scaling ? *c.scaling : (nn__scaling){0};
    const char *values = c.source->values;
    const int64_t size = nn__type_size(type);
    const int64_t row_bytes = c.source->row_stride * size;
    const bool prefetches = c.rows.index && step == 1;
    const int64_t n_ahead =
        prefetches ? nn__clamp(PREFETCH_BYTES / (end * size), FEWEST_AHEAD, MOST_AHEAD) : 0;
    vint checks = {0};

    for (int64_t i = 0; i < nn__min(n_ahead, c.rows.count); i++)
        for (int64_t k = 0; k < nn__min(end * size, PREFETCH_BYTES); k += NN__PANEL_BYTES)
            __builtin_prefetch(values + nn__row(c.rows, i) * row_bytes + k);
    for (int64_t i = 0; i < c.rows.count; i++) {
        const char *row = values + nn__row(c.rows, i) * row_bytes;
        const char *ahead = row;
        if (prefetches && i + n_ahead < c.rows.count) {
            ahead = values + nn__row(c.rows, i + n_ahead) * row_bytes;
            __builtin_prefetch(ahead + end * size - 1);
        }
        int64_t j = col;
        for (; j + LANES <= end; j += LANES) {
            if (step == 1)
                __builtin_prefetch(ahead + j * size);
            checks |= (vint)convert_values(&c, &scaling, row, type, step, i, j, LANES);
        }
        if (j < end && end >= LANES) /* the last vector overlaps the one before */
            checks |= (vint)convert_values(&c, &scaling, row, type, step, i, end - LANES, LANES);
        else
            for (; j < end; j++)
                checks |= (vint)convert_values(&c, &scaling, row, type, step, i, j, 1);
    }
    return checks;
}

INLINE bool convert_from(const conversion *c, int32_t type)
{
    const int64_t cols = c->source->cols;
    vint checks = {0};
    if (c->source->col_stride == 1)
        checks = convert_columns(*c, type, 1, 0, cols);
    else
        for (int64_t col = 0; col < cols; col += STRIDED_COLS)
            checks |= convert_columns(*c, type, c->source->col_stride, col,
                                      nn__min(col + STRIDED_COLS, cols));
    return v_bits((vreal)checks != 0) == 0;
}

INLINE bool convert(const conversion *c)
{
    switch (c->source->type) {
    case NN_F32: return convert_from(c, NN_F32);
    case NN_F64: return convert_from(c, NN_F64);
    case NN_I32: return convert_from(c, NN_I32);
    case NN_I64: return convert_from(c, NN_I64);
    default: return convert_from(c, NN_U8);
    }
}

/* This file is compiled in float64 alone, and serves the tables of both precisions. */
DECLARE_FOR(nn__kernels, convert, 32);

bool KERNEL_FOR(convert, ISA, 32)(const nn_matrix *source, nn__rows rows,
                                  const nn__scaling *scaling, void *target, int64_t stride)
{
    return convert(&(conversion){source, rows, scaling, NN_F32, target, stride});
}

bool KERNEL_FOR(convert, ISA, 64)(const nn_matrix *source, nn__rows rows,
                                  const nn__scaling *scaling, void *target, int64_t stride)
{
    return convert(&(conversion){source, rows, scaling, NN_F64, target, stride});
}
