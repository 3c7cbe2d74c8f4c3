/* Reads rows of any type and strides. Scaling is done in double, so a value is centred before it
 * is narrowed, and every type gives the same tile. */
#include "kernels/vector.h"

typedef float vnarrow __attribute__((vector_size(VECTOR_BYTES / 2)));

/* A read in order asks for the next tile, which then arrives while the layers work on this one. A
 * shuffled read asks for memory this many bytes ahead, within these bounds in rows. */
enum { PREFETCH_BYTES = 4096, FEWEST_AHEAD = 2, MOST_AHEAD = 24 };

typedef struct conversion {
    const nn_matrix *source;
    nn__rows rows;
    const nn__scaling *scaling;
    int32_t target_type;
    void *target;
    int64_t stride;
} conversion;

/* The scaling of a vector of columns. */
typedef struct scales {
    vreal center, gain, limit, mean;
    bool is_set, fills;
} scales;

INLINE scales scales_at(const nn__scaling *scaling, int64_t col)
{
    if (!scaling->center)
        return (scales){0};
    return (scales){v_load(scaling->center + col),
                    v_load(scaling->gain + col),
                    v_load(scaling->limit + col),
                    v_load(scaling->mean + col),
                    .is_set = true,
                    .fills = scaling->fills};
}

/* `count` values. Any lanes after them are 0, or repeat the first. */
INLINE vreal load(const char *source, int32_t type, int64_t step, int count)
{
#ifdef v_load_doubles
    if (count < LANES && step == 1 && nn__is_real_type(type))
        return type == NN_F32 ? v_load_floats(source, count) : v_load_doubles(source, count);
#endif
    vreal v = v_set(0);
    UNROLL
    for (int i = 0; i < LANES; i++)
        v[i] = nn__load(source, type, i < count ? i * step : 0);
    return v;
}

INLINE void write_lanes(void *target, int32_t type, vreal v, int count)
{
    const vnarrow narrow = __builtin_convertvector(v, vnarrow);
    if (count == LANES)
        memcpy(target, type == NN_F32 ? (const void *)&narrow : &v, LANES * nn__type_size(type));
#ifdef v_load_doubles
    else if (type == NN_F32)
        v_store_floats(target, v, count);
    else
        v_store_doubles(target, v, count);
#else
    for (int i = 0; count < LANES && i < count; i++)
        nn__store(target, type, i, v[i]);
#endif
}

/* Lanes of x that are not finite turn those of `checks` from 0 to NaN. */
INLINE vreal scale(const scales *s, vreal x, vint *checks)
{
    if (s->fills)
        x = v_select(x == x, x, s->mean); // NOLINT(misc-redundant-expression)
    *checks |= (vint)(x * 0);
    return s->is_set ? (vreal)v_max(-s->limit, v_min(s->limit, (x - s->center) * s->gain)) : x;
}

INLINE void store(const conversion *c, int64_t offset, vreal x, int count)
{
    write_lanes((char *)c->target + offset * nn__type_size(c->target_type), c->target_type, x,
                count);
}

INLINE vint convert_vector(const conversion *c, const nn__scaling *scaling, const char *row,
                           int32_t type, int64_t i, int64_t j)
{
    const scales s = scales_at(scaling, j);
    const vreal x = load(row + j * nn__type_size(type), type, 1, LANES);
    vint checks = {0};
    store(c, i * c->stride + j, scale(&s, x, &checks), LANES);
    return checks;
}

/* Row after row, for rows that are contiguous and fill a vector. */
INLINE vint convert_rows(conversion c, nn__scaling scaling, int32_t type)
{
    const char *values = c.source->values;
    const int64_t cols = c.source->cols;
    const int64_t size = nn__type_size(type);
    const int64_t row_bytes = c.source->row_stride * size;
    const int64_t last_row = c.source->rows - 1;
    const int64_t n_ahead =
        c.rows.index ? nn__clamp(PREFETCH_BYTES / (cols * size), FEWEST_AHEAD, MOST_AHEAD) : 0;
    vint checks = {0};

    for (int64_t i = 0; i < nn__min(n_ahead, c.rows.count); i++)
        for (int64_t k = 0; k < nn__min(cols * size, PREFETCH_BYTES); k += NN__PANEL_BYTES)
            __builtin_prefetch(values + nn__row(c.rows, i) * row_bytes + k);
    for (int64_t i = 0; i < c.rows.count; i++) {
        const char *row = values + nn__row(c.rows, i) * row_bytes;
        const int64_t next = c.rows.index ? nn__row(c.rows, nn__min(i + n_ahead, c.rows.count - 1))
                                          : nn__min(c.rows.first + i + c.rows.count, last_row);
        const char *ahead = values + next * row_bytes;
        __builtin_prefetch(ahead + cols * size - 1);
        int64_t j = 0;
        for (; j + LANES <= cols; j += LANES) {
            __builtin_prefetch(ahead + j * size);
            checks |= convert_vector(&c, &scaling, row, type, i, j);
        }
        if (j < cols) /* the last vector overlaps the one before */
            checks |= convert_vector(&c, &scaling, row, type, i, cols - LANES);
    }
    return checks;
}

/* Down `count` columns from `col`. Contiguous columns are read a square at a time. */
INLINE vint convert_band(conversion c, scales s, int32_t type, int64_t step, int64_t col, int count)
{
    const int64_t size = nn__type_size(type);
    const int64_t row_bytes = c.source->row_stride * size;
    const char *band = (const char *)c.source->values + col * step * size;
    const bool has_squares = nn__is_real_type(type) && row_bytes == size && !c.rows.index;
    vint checks = {0};

    int64_t i = 0;
    for (; step != 1 && has_squares && i + LANES <= c.rows.count; i += LANES) {
        vreal square[LANES];
        UNROLL
        for (int k = 0; k < LANES; k++) {
            const char *column = band + (c.rows.first + i + (k < count ? k * step : 0)) * size;
            __builtin_prefetch(column + c.rows.count * size);
            square[k] = load(column, type, 1, LANES);
        }
        v_transpose(square);
        UNROLL
        for (int k = 0; k < LANES; k++)
            store(&c, (i + k) * c.stride + col, scale(&s, square[k], &checks), count);
    }
    for (; i < c.rows.count; i++) {
        const vreal x = load(band + nn__row(c.rows, i) * row_bytes, type, step, count);
        store(&c, i * c.stride + col, scale(&s, x, &checks), count);
    }
    return checks;
}

INLINE bool convert_from(const conversion *c, int32_t type)
{
    const nn__scaling scaling = c->scaling ? *c->scaling : (nn__scaling){0};
    const int64_t cols = c->source->cols;
    const int64_t step = cols > 1 ? c->source->col_stride : 1;
    vint checks = {0};

    /* The first two are the same, but the usual case gets a loop with no tests in it. */
    if (step == 1 && cols >= LANES && scaling.center && !scaling.fills)
        checks = convert_rows(*c, scaling, type); // NOLINT(bugprone-branch-clone)
    else if (step == 1 && cols >= LANES)
        checks = convert_rows(*c, scaling, type);
    else if (step == 1)
        checks =
            convert_band(*c, scales_at(&scaling, 0), type, 1, 0, (int)nn__min(cols, LANES - 1));
    else
        for (int64_t col = 0; col < cols; col += LANES)
            checks |= convert_band(*c, scales_at(&scaling, col), type, step, col,
                                   (int)nn__min(LANES, cols - col));
    return were_finite(checks);
}

/* Into a transposed tile: `count` columns from `col` of contiguous rows, a square at a time. */
INLINE vint transpose_band(conversion c, scales s, int32_t type, int64_t col, int count)
{
    const int64_t size = nn__type_size(type);
    const int64_t row_bytes = c.source->row_stride * size;
    const char *row = (const char *)c.source->values + c.rows.first * row_bytes + col * size;
    vint checks = {0};
    for (int64_t i = 0; i < c.rows.count; i += LANES) {
        vreal square[LANES];
        UNROLL
        for (int k = 0; k < LANES; k++, row += row_bytes) {
            __builtin_prefetch(row + c.rows.count * row_bytes);
            square[k] = scale(&s, load(row, type, 1, count), &checks);
        }
        v_transpose(square);
        UNROLL
        for (int k = 0; k < LANES; k++)
            if (k < count)
                store(&c, (col + k) * c.stride + i, square[k], LANES);
    }
    return checks;
}

/* Into a transposed tile: column after column, whose values are `step` apart. */
INLINE vint copy_columns(conversion c, nn__scaling scaling, int32_t type, int64_t step)
{
    const int64_t size = nn__type_size(type);
    vint checks = {0};
    for (int64_t col = 0; col < c.source->cols; col++) {
        const char *column = (const char *)c.source->values + col * c.source->col_stride * size;
        const scales s = {
            v_set(scaling.center[col]), v_set(scaling.gain[col]), v_set(scaling.limit[col]),
            v_set(scaling.mean[col]),   .is_set = true,           .fills = scaling.fills};
        for (int64_t i = 0; i < c.rows.count; i += LANES) {
            const char *values = column + (c.rows.first + i) * step * size;
            __builtin_prefetch(values + c.rows.count * step * size);
            store(&c, col * c.stride + i, scale(&s, load(values, type, step, LANES), &checks),
                  LANES);
        }
    }
    return checks;
}

INLINE vint transpose_rows(conversion c, nn__scaling scaling, int32_t type)
{
    const int64_t cols = c.source->cols;
    if (cols < LANES)
        return transpose_band(c, scales_at(&scaling, 0), type, 0, (int)cols);
    vint checks = {0};
    for (int64_t j = 0; j < cols; j += LANES) {
        const int64_t col = nn__min(j, cols - LANES); /* the last band overlaps the one before */
        checks |= transpose_band(c, scales_at(&scaling, col), type, col, LANES);
    }
    return checks;
}

INLINE bool transpose_from(const conversion *c, int32_t type)
{
    const nn__scaling scaling = *c->scaling;
    const int64_t step = c->source->row_stride;
    vint checks = {0};

    /* In each pair of branches, the first is the usual case with a loop of its own. */
    if (step == 1)
        checks = copy_columns(*c, scaling, type, 1);
    else if (c->source->col_stride != 1)
        checks = copy_columns(*c, scaling, type, step);
    else if (scaling.center && !scaling.fills)
        checks = transpose_rows(*c, scaling, type); // NOLINT(bugprone-branch-clone)
    else
        checks = transpose_rows(*c, scaling, type);
    return were_finite(checks);
}

INLINE bool convert_type(const conversion *c, bool transposes, int32_t type)
{
    return transposes ? transpose_from(c, type) : convert_from(c, type);
}

INLINE bool convert(const conversion *c, bool transposes)
{
    switch (c->source->type) {
    case NN_F32: return convert_type(c, transposes, NN_F32);
    case NN_F64: return convert_type(c, transposes, NN_F64);
    case NN_I32: return convert_type(c, transposes, NN_I32);
    case NN_I64: return convert_type(c, transposes, NN_I64);
    default: return convert_type(c, transposes, NN_U8);
    }
}

/* This file is compiled in float64 alone, and serves the tables of both precisions. */
DECLARE_FOR(nn__kernels, convert, 32);
DECLARE_FOR(nn__kernels, convert_transposed, 32);

bool KERNEL_FOR(convert, ISA, 32)(const nn_matrix *source, nn__rows rows,
                                  const nn__scaling *scaling, void *target, int64_t stride)
{
    return convert(&(conversion){source, rows, scaling, NN_F32, target, stride}, false);
}

bool KERNEL_FOR(convert, ISA, 64)(const nn_matrix *source, nn__rows rows,
                                  const nn__scaling *scaling, void *target, int64_t stride)
{
    return convert(&(conversion){source, rows, scaling, NN_F64, target, stride}, false);
}

bool KERNEL_FOR(convert_transposed, ISA, 32)(const nn_matrix *source, int64_t first,
                                             const nn__scaling *scaling, void *target)
{
    const nn__rows rows = {NULL, first, NN__TRANSPOSED_PANELS * (NN__PANEL_BYTES / sizeof(float))};
    return convert(&(conversion){source, rows, scaling, NN_F32, target, rows.count}, true);
}

bool KERNEL_FOR(convert_transposed, ISA, 64)(const nn_matrix *source, int64_t first,
                                             const nn__scaling *scaling, void *target)
{
    const nn__rows rows = {NULL, first, TRANSPOSED_ROWS};
    return convert(&(conversion){source, rows, scaling, NN_F64, target, rows.count}, true);
}
