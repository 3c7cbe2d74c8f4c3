/* Reads rows of any type and strides. Scaling is done in double, so a value is centred before it
 * is narrowed, and every type gives the same tile. */
#include "kernels/vector.h"

typedef float vnarrow __attribute__((vector_size(VECTOR_BYTES / 2)));

/* Strided rows are read this many columns at a time, so that a column-major matrix uses each of
 * its cache lines whole. */
enum { STRIDED_COLS = 8 * LANES };

/* How many rows ahead a shuffled read asks for memory, and how much of each row. */
enum { PREFETCH_ROWS = 12, PREFETCH_BYTES = 256 };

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
    const int64_t row_bytes = c.source->row_stride * nn__type_size(type);
    const int64_t ahead_bytes = nn__min(end * nn__type_size(type), PREFETCH_BYTES);
    vint checks = {0};

    for (int64_t i = 0; i < c.rows.count; i++) {
        if (c.rows.index && step == 1 && i + PREFETCH_ROWS < c.rows.count) {
            const char *ahead = values + nn__row(c.rows, i + PREFETCH_ROWS) * row_bytes;
            for (int64_t k = 0; k < ahead_bytes; k += NN__PANEL_BYTES)
                __builtin_prefetch(ahead + k);
            __builtin_prefetch(ahead + ahead_bytes - 1);
        }
        const char *row = values + nn__row(c.rows, i) * row_bytes;
        int64_t j = col;
        for (; j + LANES <= end; j += LANES)
            checks |= (vint)convert_values(&c, &scaling, row, type, step, i, j, LANES);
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
    return v_sum_lanes((vreal)checks)[0] == 0;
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
