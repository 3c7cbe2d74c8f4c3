/* Single elements of the public types NN_F32 to NN_U8. */
#pragma once

#include "base/base.h"

static inline int64_t nn__type_size(int32_t type)
{
    if (type == NN_U8)
        return 1;
    return type == NN_F32 || type == NN_I32 ? 4 : 8;
}

static inline bool nn__is_real_type(int32_t type)
{
    return type == NN_F32 || type == NN_F64;
}

static inline double nn__load(const void *values, int32_t type, int64_t offset)
{
    switch (type) {
    case NN_F32: return ((const float *)values)[offset];
    case NN_F64: return ((const double *)values)[offset];
    case NN_I32: return ((const int32_t *)values)[offset];
    case NN_I64: return (double)((const int64_t *)values)[offset];
    default: return ((const uint8_t *)values)[offset];
    }
}

/* `type` is real. */
static inline void nn__store(void *values, int32_t type, int64_t offset, double value)
{
    if (type == NN_F32)
        ((float *)values)[offset] = (float)value;
    else
        ((double *)values)[offset] = value;
}

/* False if the element is not a whole number that an int64_t holds. */
static inline bool nn__load_integer(const void *values, int32_t type, int64_t offset,
                                    int64_t *value)
{
    if (type == NN_I64 || type == NN_I32) {
        *value =
            type == NN_I64 ? ((const int64_t *)values)[offset] : ((const int32_t *)values)[offset];
        return true;
    }
    const double x = nn__load(values, type, offset);
    *value = x >= -0x1p63 && x < 0x1p63 ? (int64_t)x : 0;
    return (double)*value == x;
}

/* False if the type cannot hold the value exactly. */
static inline bool nn__store_integer(void *values, int32_t type, int64_t offset, int64_t value)
{
    switch (type) {
    case NN_F32: ((float *)values)[offset] = (float)value; break;
    case NN_F64: ((double *)values)[offset] = (double)value; break;
    case NN_I32: ((int32_t *)values)[offset] = (int32_t)value; break;
    case NN_I64: ((int64_t *)values)[offset] = value; break;
    default: ((uint8_t *)values)[offset] = (uint8_t)value; break;
    }
    int64_t stored = 0;
    return nn__load_integer(values, type, offset, &stored) && stored == value;
}
