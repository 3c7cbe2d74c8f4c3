#include "harness.h"

enum { ROWS = 50, WIDTH = 32, FIRST = 1000 };

/* On a grid of eighths, so that every squared distance is exact. */
static void check_neighbours(int n_dimensions)
{
    begin_case("%d dimensions", n_dimensions);
    nn__neighbours *n = NEW(nn__neighbours, 1);
    float *rows = NEW(float, ROWS *WIDTH);
    for (int k = 0; k < ROWS * WIDTH; k++)
        rows[k] = (float)below(32) / 8;
    n->n_dimensions = n_dimensions;
    for (int p = 0; p < NN__POINTS; p++) {
        for (int d = 0; d < n_dimensions; d++)
            n->points[d][p] = rows[p % ROWS * WIDTH + d];
        n->own_row[p] = p < ROWS ? FIRST + p : -1;
        for (int k = 0; k < NN__NEAREST; k++)
            n->nearest[k][p] = INFINITY;
    }
    training->meet_rows(n, rows, 7, FIRST);
    training->meet_rows(n, &rows[(int64_t)7 * WIDTH], ROWS - 7, FIRST + 7);

    for (int p = 0; p < NN__POINTS; p++) {
        double squares[ROWS];
        uint32_t octaves = 0;
        for (int i = 0; i < ROWS; i++) {
            squares[i] = i == p ? INFINITY : 0;
            for (int d = 0; d < n_dimensions; d++)
                squares[i] += pow(n->points[d][p] - rows[i * WIDTH + d], 2);
            octaves |= 1U << (int)fmin(fmax(floor(log2(squares[i])) + 24, 0), 31);
        }
        expect_equal(n->nearest_rows[0][p] != n->nearest_rows[1][p], true);
        for (int k = 0; k < 2; k++)
            expect_equal(squares[n->nearest_rows[k][p] - FIRST], n->nearest[k][p]);
        for (int k = 0; k < NN__NEAREST; k++) {
            int least = 0;
            for (int i = 1; i < ROWS; i++)
                least = squares[i] < squares[least] ? i : least;
            expect_equal(n->nearest[k][p], squares[least]);
            squares[least] = INFINITY;
        }
        expect_equal(n->octaves[p], octaves);
    }
}

static void each_point_finds_its_nearest_rows_and_the_octaves_of_all(void)
{
    for (int n_dimensions = 1; n_dimensions <= WIDTH; n_dimensions = next_length(n_dimensions))
        check_neighbours(n_dimensions);
}

int main(void)
{
    const kernel_test tests[] = {
        TEST_IN(NN_F32, each_point_finds_its_nearest_rows_and_the_octaves_of_all)};
    return run_tests(tests, NN__COUNT(tests));
}
