#include "runtime/labels.h"

#include "base/limits.h"
#include "runtime/view.h"

#include <float.h>
#include <string.h>

int64_t nn__label_position(nn__labels labels, int64_t label)
{
    int64_t low = 0;
    for (int64_t high = labels.count; low < high;) {
        const int64_t middle = (low + high) / 2;
        if (labels.values[middle] < label)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

nn_status nn__read_label(const char *name, const nn_matrix *view, int64_t row, int64_t col,
                         int64_t *label)
{
    if (nn__load_integer(view->values, view->type, nn__offset(view, row, col), label))
        return NN_OK;
    NN__TRY(nn__check_values(name, view, DBL_MAX, NN__NAN_REFUSED));
    return nn__fail(NN_ERROR_DATA,
                    "%s has %g at row %lld, column %lld, but labels are whole numbers of 64 bits; "
                    "for continuous targets, set task = regress",
                    name, nn__value(view, row, col), LLD(row), LLD(col));
}

nn_status nn__labels_read(nn__arena *arena, const nn_matrix *view, nn__labels *labels)
{
    nn_matrix column;
    NN__TRY(nn__check_vector("labels", view, &column));
    *labels = (nn__labels){column.rows, NN__NEW(arena, int64_t, column.rows)};
    NN__TRY(arena->status);
    for (int64_t i = 0; i < column.rows; i++) {
        NN__TRY(nn__read_label("labels", &column, i, 0, &labels->values[i]));
        if (i > 0 && labels->values[i] <= labels->values[i - 1])
            return nn__fail(NN_ERROR_DATA, "labels must increase, but %lld follows %lld",
                            LLD(labels->values[i]), LLD(labels->values[i - 1]));
    }
    return NN_OK;
}

nn_status nn__labels_extend(nn__arena *arena, const nn_matrix *y, nn__labels *labels)
{
    bool is_ours = false;
    for (int64_t i = 0; i < y->rows; i++) {
        int64_t label = 0;
        NN__TRY(nn__read_label("y", y, i, 0, &label));
        if (nn__find_class(*labels, label) >= 0)
            continue;
        if (labels->count == NN__MAX_OUTPUTS)
            return nn__fail(NN_ERROR_LIMIT,
                            "y has more than %d labels, the limit; for quantities, set "
                            "task = regress",
                            NN__MAX_OUTPUTS);
        if (!is_ours) {
            int64_t *room =
                NN__NEW(arena, int64_t, nn__min(labels->count + y->rows, NN__MAX_OUTPUTS));
            NN__TRY(arena->status);
            for (int64_t k = 0; k < labels->count; k++)
                room[k] = labels->values[k];
            labels->values = room;
            is_ours = true;
        }
        const int64_t position = nn__label_position(*labels, label);
        int64_t *place = labels->values + position;
        memmove(place + 1, place, (labels->count++ - position) * sizeof *place);
        *place = label;
    }
    return NN_OK;
}

nn__labels nn__labels_copy(nn__arena *arena, nn__labels labels)
{
    return (nn__labels){labels.count,
                        nn__duplicate(arena, labels.values, labels.count, sizeof(int64_t))};
}
