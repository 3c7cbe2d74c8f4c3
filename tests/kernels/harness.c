#include "harness.h"

#include "base/random.h"

#include <float.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

const nn__isa *isa;
const nn__training_kernels *training;
const nn__gram_kernel *gram8;
const nn__kernels *kernels;

static char current_case[256];
static int64_t n_checks, n_failures;
static nn__random generator;

/* ---- Guarded memory ------------------------------------------------------------------------- */

/* Each buffer of a case has a slot of its own, between two guards. */
enum { N_SLOTS = 32, SLOT_BYTES = 32 << 20, GUARD_BYTES = 1 << 20 };

static char *slots[N_SLOTS];
static int n_used;

static char *next_slot(int64_t size)
{
    if (n_used == N_SLOTS || size > SLOT_BYTES)
        abort();
    if (!slots[n_used]) {
        char *pages =
            mmap(NULL, SLOT_BYTES + 2 * GUARD_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (pages == MAP_FAILED ||
            mprotect(pages + GUARD_BYTES, SLOT_BYTES, PROT_READ | PROT_WRITE))
            abort();
        slots[n_used] = pages + GUARD_BYTES;
    }
    return slots[n_used++];
}

void *new_bytes(int64_t size)
{
    return memset(next_slot(size) + SLOT_BYTES - size, 0, size);
}

void *new_bytes_after_guard(int64_t size)
{
    return memset(next_slot(size), 0, size);
}

/* ---- Running and checking ------------------------------------------------------------------- */

static void report_fault(int signal_number)
{
    static const char words[] = ": touched memory outside its buffers\n";
    const bool failed = write(STDOUT_FILENO, current_case, strlen(current_case)) < 0 ||
                        write(STDOUT_FILENO, words, sizeof words - 1) < 0;
    _exit(failed ? EXIT_FAILURE : 128 + signal_number);
}

static bool passes(kernel_test test)
{
    printf("%s, %s, float%d\n", test.name, isa->name, 8 * (int)kernels->size);
    fflush(stdout);
    generator = (nn__random){1};
    n_checks = n_failures = 0;
    test.run();
    if (n_failures > 0)
        printf("  FAILED %lld of %lld checks\n", LLD(n_failures), LLD(n_checks));
    return n_checks > 0 && n_failures == 0;
}

int run_tests(const kernel_test *tests, int64_t count)
{
    int n_passed = 0;
    int n_failed = 0;
    signal(SIGSEGV, report_fault);
    for (isa = nn__isas; isa->name; isa++) {
        if (!isa->is_supported()) {
            printf("this CPU has no %s\n", isa->name);
            continue;
        }
        for (int32_t type = NN_F32; type <= NN_F64; type++) {
            kernels = type == NN_F32 ? isa->f32 : isa->f64;
            const nn__training_isa *of_training = &nn__training_isas[isa - nn__isas];
            training = type == NN_F32 ? of_training->f32 : of_training->f64;
            gram8 = of_training->gram8;
            for (int64_t i = 0; i < count; i++)
                if (!tests[i].only_type || tests[i].only_type == type)
                    ++*(passes(tests[i]) ? &n_passed : &n_failed);
        }
    }
    printf("%d passed, %d failed\n", n_passed, n_failed);
    return n_passed == 0 || n_failed > 0;
}

void begin_case(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(current_case, sizeof current_case, format, arguments);
    va_end(arguments);
    n_used = 0;
}

void check_near(double value, long double expected, double tolerance, const char *name, int line)
{
    n_checks++;
    if (!(fabsl(value - expected) <= tolerance) && n_failures++ < 3)
        printf("  line %d, %s: %s is %.17g, not %.17Lg within %.3g\n", line, current_case, name,
               value, expected, tolerance);
}

double epsilon(void)
{
    return kernels->type == NN_F32 ? FLT_EPSILON : DBL_EPSILON;
}

double ulp(long double value)
{
    return value == 0 ? 0 : ldexp(epsilon(), ilogbl(value));
}

int next_length(int length)
{
    return length > 18 && length % 8 == 1 ? length + 6 : length == 18 ? 23 : length + 1;
}

/* ---- Inputs --------------------------------------------------------------------------------- */

double uniform(double low, double high)
{
    return low + (high - low) * nn__random_uniform(&generator);
}

int64_t below(int64_t bound)
{
    return nn__random_below(&generator, bound);
}

double *random_doubles(int64_t count, double low, double high)
{
    double *values = NEW(double, count);
    for (int64_t i = 0; i < count; i++)
        values[i] = uniform(low, high);
    return values;
}

double *random_weights(int64_t count)
{
    double *weights = random_doubles(count, 0, 2);
    for (int64_t i = 4; i < count; i += 5)
        weights[i] = 0;
    return weights;
}

static int64_t offset_of(matrix m, int64_t i, int64_t j)
{
    return i * m.stride + j / kernels->panel * m.panels.panel_stride + j % kernels->panel;
}

double get(matrix m, int64_t i, int64_t j)
{
    return nn__get(kernels, m.values, offset_of(m, i, j));
}

void put(matrix m, int64_t i, int64_t j, double value)
{
    nn__put(kernels, m.values, offset_of(m, i, j), value);
}

static int64_t n_reals(matrix m)
{
    return m.rows * nn__round_up(m.cols, kernels->panel);
}

matrix filled_matrix(int layout, int64_t rows, int64_t cols, double value)
{
    const int64_t panel = kernels->panel;
    matrix m = {rows, cols, .stride = layout == PACKED ? panel : nn__round_up(cols, panel)};
    m.values = new_bytes(n_reals(m) * kernels->size);
    m.panels = (nn__panels){m.values, m.stride, layout == PACKED ? rows * panel : panel};
    for (int64_t k = 0; k < n_reals(m); k++)
        nn__put(kernels, m.values, k, value);
    return m;
}

static matrix scatter(matrix m, double density)
{
    for (int64_t i = 0; i < m.rows; i++)
        for (int64_t j = 0; j < m.cols; j++)
            if (uniform(0, 1) < density)
                put(m, i, j, uniform(-1, 1));
    return m;
}

matrix random_matrix(int layout, int64_t rows, int64_t cols)
{
    return scatter(filled_matrix(layout, rows, cols, NAN), 1);
}

matrix sparse_matrix(int64_t rows, int64_t cols, double density)
{
    return scatter(filled_matrix(ROW_MAJOR, rows, cols, 0), density);
}

matrix copy_of(matrix m)
{
    const int64_t size = n_reals(m) * kernels->size;
    m.values = m.panels.values = memcpy(new_bytes(size), m.values, size);
    return m;
}

matrix transposed(matrix m)
{
    const matrix t = filled_matrix(ROW_MAJOR, m.cols, m.rows, NAN);
    for (int64_t i = 0; i < m.rows; i++)
        for (int64_t j = 0; j < m.cols; j++)
            put(t, j, i, get(m, i, j));
    return t;
}

nn__sparse lists_of(matrix m)
{
    const nn__sparse lists = {NEW(int64_t, m.rows + 1), NEW(nn__entry, m.rows * m.cols)};
    int64_t count = 0;
    for (int64_t i = 0; i < m.rows; i++) {
        for (int64_t j = 0; j < m.cols; j++)
            if (get(m, i, j) != 0)
                lists.entries[count++] = (nn__entry){j, get(m, i, j)};
        lists.starts[i + 1] = count;
    }
    return lists;
}

nn__tile dense_tile(matrix m)
{
    return (nn__tile){m.rows, m.values, .stride = m.stride};
}

nn__tile sparse_tile(matrix m)
{
    return (nn__tile){m.rows, .sparse = lists_of(m)};
}

nn__product product_of(matrix a, matrix b, matrix c)
{
    return (nn__product){a.rows, a.cols, c.cols, a.values, a.stride, 1, b.panels, .c = c.panels};
}

/* ---- References that several tests share ---------------------------------------------------- */

bounded product_at(double start, matrix a, matrix b, int64_t i, int64_t j)
{
    double sum = start;
    double size = fabs(start);
    for (int64_t k = 0; k < a.cols; k++) {
        const double term = get(a, i, k) * get(b, k, j);
        sum += term;
        size += fabs(term);
    }
    return (bounded){sum, (double)(a.cols + 1) * epsilon() * size};
}

long double activated(int activation, long double z)
{
    switch (activation) {
    case NN__SIGN: return (z > 0) - (z < 0);
    case NN__TANH: return tanhl(z);
    case NN__SIGMOID: return 1 / (1 + expl(-z));
    case NN__RELU: return z > 0 ? z : 0;
    default: return z;
    }
}
