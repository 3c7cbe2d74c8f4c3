#include "support/harness.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct owned {
    void *object;
    void (*release)(void *);
    struct owned *next;
} owned;

static owned *newest;
static char case_note[256];
static char model_note[256];
static uint64_t random_state;

static void run_body(void **state)
{
    random_state = 0;
    ((const test_body *)*state)->run();
    case_note[0] = model_note[0] = 0; /* a failure jumps past this */
}

static int end_test(void **state)
{
    (void)state;
    if (case_note[0] || model_note[0])
        print_message("Latest case: %s\nLatest model: %s\n", case_note, model_note);
    case_note[0] = model_note[0] = 0;
    while (newest) {
        owned *item = newest;
        newest = item->next;
        item->release(item->object);
        free(item);
    }
    return 0;
}

struct CMUnitTest harness_test(const char *name, test_body *body)
{
    return (struct CMUnitTest){name, run_body, NULL, end_test, body};
}

void *release_at_end(void *object, void (*release)(void *))
{
    owned *item = malloc(sizeof *item);
    if (!object || !item)
        abort();
    *item = (owned){object, release, newest};
    newest = item;
    return object;
}

void *temporary(int64_t count, int64_t size)
{
    return release_at_end(calloc(count > 0 ? count : 1, size), free);
}

void note_case(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(case_note, sizeof case_note, format, arguments);
    va_end(arguments);
}

void note_model(int32_t kind, const char *options)
{
    static const char *const kinds[] = {
        [NN_PERCEPTRON] = "perceptron", [NN_MLP] = "mlp", [NN_ELM] = "elm"};
    (void)snprintf(model_note, sizeof model_note, "%s %s", kinds[kind], options);
}

/* The top 53 bits of Knuth's MMIX generator. */
double draw_uniform(double low, double high)
{
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return low + (high - low) * 0x1p-53 * (double)(random_state >> 11);
}

double draw_normal(void)
{
    const double radius = sqrt(-2 * log(1 - draw_uniform(0, 1)));
    return radius * cos(draw_uniform(0, 2 * M_PI));
}

int64_t draw_index(int64_t count)
{
    return (int64_t)draw_uniform(0, (double)count);
}
