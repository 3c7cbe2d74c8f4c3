/* The public metrics. */
#include "runtime/labels.h"
#include "runtime/view.h"

#include <float.h>
#include <math.h>

static nn_status check_pair(const nn_matrix *truth, const nn_matrix *predicted)
{
    NN__TRY(nn__check_dense("truth", truth));
    NN__TRY(nn__check_dense("predicted", predicted));
    if (truth->rows != predicted->rows || truth->cols != predicted->cols)
        return nn__fail(NN_ERROR_ARGUMENT, "truth is %lld x %lld, but predicted is %lld x %lld",
                        LLD(truth->rows), LLD(truth->cols), LLD(predicted->rows),
                        LLD(predicted->cols));
    if (truth->rows == 0 || truth->cols == 0)
        return nn__fail(NN_ERROR_DATA, "truth is empty: a metric needs at least one value");
    NN__TRY(nn__check_values("truth", truth, DBL_MAX, NN__NAN_REFUSED));
    return nn__check_values("predicted", predicted, DBL_MAX, NN__NAN_REFUSED);
}

nn_status nn_accuracy(const nn_matrix *truth, const nn_matrix *predicted, double *accuracy)
{
    NN__REQUIRE(accuracy);
    NN__TRY(check_pair(truth, predicted));
    int64_t n_right = 0;
    for (int64_t i = 0; i < truth->rows; i++) {
        bool is_right = true;
        for (int64_t j = 0; j < truth->cols; j++) {
            int64_t expected = 0;
            int64_t found = 0;
            NN__TRY(nn__read_label("truth", truth, i, j, &expected));
            NN__TRY(nn__read_label("predicted", predicted, i, j, &found));
            is_right &= expected == found;
        }
        n_right += is_right;
    }
    *accuracy = (double)n_right / (double)truth->rows;
    return NN_OK;
}

static nn_status read_class(const char *name, const nn_matrix *view, int64_t row, nn__labels labels,
                            int64_t *class)
{
    int64_t label = 0;
    NN__TRY(nn__read_label(name, view, row, 0, &label));
    *class = nn__find_class(labels, label);
    return *class >= 0 ? NN_OK
                       : nn__fail(NN_ERROR_DATA, "%s has %lld at row %lld, which labels lacks",
                                  name, LLD(label), LLD(row));
}

nn_status nn_confusion_matrix(const nn_matrix *truth, const nn_matrix *predicted,
                              const nn_matrix *labels, const nn_output *counts)
{
    NN__TRY(check_pair(truth, predicted));
    if (truth->cols != 1)
        return nn__fail(NN_ERROR_ARGUMENT, "truth has %lld columns, but needs 1", LLD(truth->cols));
    NN__SCRATCH arena = {0};
    nn__labels known;
    NN__TRY(nn__labels_read(&arena, labels, &known));
    const int64_t n = known.count;
    NN__TRY(nn__check_output("counts", counts, n, n, false));
    int64_t *sums = nn__allocate(&arena, n, n, sizeof *sums);
    NN__TRY(arena.status);

    for (int64_t i = 0; i < truth->rows; i++) {
        int64_t expected = 0;
        int64_t found = 0;
        NN__TRY(read_class("truth", truth, i, known, &expected));
        NN__TRY(read_class("predicted", predicted, i, known, &found));
        sums[expected * n + found]++;
    }
    return nn__write_vector("counts", sums, NN_I64, n * n,
                            &(nn_output){counts->type, n * n, 1, counts->values});
}

/* The length of a column of errors. Squaring them as they are could overflow or underflow. */
static double error_norm(const nn_matrix *truth, const nn_matrix *predicted, int64_t col)
{
    double largest = 0;
    double sum = 0; /* of (error / largest)^2 */
    for (int64_t i = 0; i < truth->rows; i++) {
        const double error = fabs(nn__value(truth, i, col) - nn__value(predicted, i, col));
        if (error > largest) {
            sum = 1 + sum * pow(largest / error, 2);
            largest = error;
        } else if (error > 0) {
            sum += pow(error / largest, 2);
        }
    }
    return largest * sqrt(sum);
}

nn_status nn_rmse(const nn_matrix *truth, const nn_matrix *predicted, double *rmse)
{
    NN__REQUIRE(rmse);
    NN__TRY(check_pair(truth, predicted));
    double norm = 0;
    for (int64_t j = 0; j < truth->cols; j++)
        norm = hypot(norm, error_norm(truth, predicted, j));
    *rmse = norm / sqrt(nn__stored_values(truth));
    return NN_OK;
}

nn_status nn_r2(const nn_matrix *truth, const nn_matrix *predicted, double *r2)
{
    NN__REQUIRE(r2);
    NN__TRY(check_pair(truth, predicted));
    double sum = 0;
    for (int64_t j = 0; j < truth->cols; j++) {
        /* Summing about the first value gives a constant column its exact mean. */
        const double first = nn__value(truth, 0, j);
        double offset = 0;
        for (int64_t i = 0; i < truth->rows; i++)
            offset += nn__value(truth, i, j) - first;
        const double mean = first + offset / (double)truth->rows;
        const nn_matrix means = nn_matrix_strided(NN_F64, &mean, truth->rows, truth->cols, 0, 0);

        const double variation = error_norm(truth, &means, j);
        const double error = error_norm(truth, predicted, j);
        sum += variation > 0 ? 1 - pow(error / variation, 2) : error == 0;
    }
    *r2 = sum / (double)truth->cols;
    return NN_OK;
}
