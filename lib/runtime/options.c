#include "runtime/options.h"

#include "base/element.h"
#include "platform/locale.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const nn__task_names[] = {"classify", "regress", "multilabel", NULL};
const char *const nn__precision_names[] = {"auto", "float32", "float64", NULL};
const char *const nn__missing_names[] = {"error", "mean", "auto", NULL};
const char *const nn__activation_names[] = {"identity", "sign", "tanh", "sigmoid",
                                            "relu",     "sine", "rbf",  NULL};
const char *const nn__solver_names[] = {"auto", "svd", "gram", "gram8", NULL};
static const char *const classify_only[] = {"classify", NULL};
static const char *const mlp_activations[] = {"identity", "sign", "tanh", "sigmoid", "relu", NULL};
static const char *const scales[] = {"standard", "none", NULL};
static const char *const class_weights[] = {"none", "balanced", NULL};
static const char *const inits[] = {"data", "normal", "uniform", NULL};
static const char *const optimizers[] = {"adam", "sgd", NULL};
static const char *const answers[] = {"auto", "yes", "no", NULL};
static const char *const losses[] = {"squared_error", NULL};
static const char *const schedules[] = {"cosine", "constant", NULL};

/* A number may be "auto" if it starts so. */
typedef struct option {
    nn__key key;
    size_t offset;
    const char *initial;
    enum { INTEGER, REAL, CHOICE, SIZES } type;
    double low, high;
    const char *const *choices;
    int64_t most_sizes;
} option;

enum { ALL = NN__FOR_ALL, PERCEPTRON = NN__FOR_PERCEPTRON, MLP = NN__FOR_MLP, ELM = NN__FOR_ELM };

#define KEY(name, kinds, help) {#name, kinds, help}, offsetof(nn__options, name)
#define AMONG(names) CHOICE, .choices = (names)
#define FROM(type, lowest, highest) type, .low = (lowest), .high = (highest)

// clang-format off
static const option table[] = {
    {KEY(task, MLP | ELM, "what y holds"), "classify", AMONG(nn__task_names)},
    {KEY(task, PERCEPTRON, "what y holds"), "classify", AMONG(classify_only)},
    {KEY(scale, ALL, "scale features and targets inside the model"), "standard", AMONG(scales)},
    {KEY(precision, ALL, "the type of the weights"), "auto", AMONG(nn__precision_names)},
    {KEY(missing, ALL, "what a NaN feature means"), "auto", AMONG(nn__missing_names)},
    {KEY(class_weight, ALL, "give the classes equal weight"), "none", AMONG(class_weights)},
    {KEY(seed, ALL, "the seed of all random draws"), "0", FROM(INTEGER, 0, 0x1p63)},
    {KEY(threads, ALL, "the most threads of the library's own"), "auto", FROM(INTEGER, 1, 1024)},
    {KEY(series, ALL, "whether the rows are in the order of time"), "auto", AMONG(answers)},
    {KEY(warmup_rows, ALL, "the first rows that a stream keeps"), "4096", FROM(INTEGER, 0, 1 << 20)},

    {KEY(hidden, ELM, "hidden units"), "auto", FROM(SIZES, 1, NN__MAX_ELM_UNITS), .most_sizes = 1},
    {KEY(activation, ELM, "the hidden units' function"), "tanh", AMONG(nn__activation_names)},
    {KEY(keep, ELM, "how many of the best units stay"), "auto", FROM(INTEGER, 1, NN__MAX_ELM_UNITS)},
    {KEY(init, ELM, "how hidden weights are drawn"), "data", AMONG(inits)},
    {KEY(ridge, ELM, "the penalty on squared output weights"), "auto", FROM(REAL, 0, 1e100)},
    {KEY(solver, ELM, "the route to the output weights"), "auto", AMONG(nn__solver_names)},
    {KEY(forgetting, ELM, "what each streamed row leaves of the rest"), "1", FROM(REAL, 0.5, 1)},
    {KEY(defer_solve, ELM, "leave a stream's solve to nn_solve"), "0", FROM(INTEGER, 0, 1)},

    {KEY(hidden, MLP, "the units of each hidden layer"), "auto", FROM(SIZES, 1, NN__MAX_MLP_UNITS),
     .most_sizes = NN__MAX_HIDDEN_LAYERS},
    {KEY(activation, MLP, "the hidden units' function"), "relu", AMONG(mlp_activations)},
    {KEY(batch_size, MLP, "rows in a step"), "auto", FROM(INTEGER, 1, INT32_MAX)},
    {KEY(optimizer, MLP, "the update rule"), "adam", AMONG(optimizers)},
    {KEY(learning_rate, MLP, "the size of a step"), "auto", FROM(REAL, 1e-100, 1e100)},
    {KEY(schedule, MLP, "how the learning rate changes"), "cosine", AMONG(schedules)},
    {KEY(momentum, MLP, "SGD's momentum, and Adam's beta 1"), "0.9", FROM(REAL, 0, 0.9999)},
    {KEY(weight_decay, MLP, "the penalty on squared weights"), "auto", FROM(REAL, 0, 1e100)},
    {KEY(validation_fraction, MLP, "the share of rows held out"), "auto", FROM(REAL, 0, 0.9)},
    {KEY(members, MLP, "networks to average"), "auto", FROM(INTEGER, 1, NN__MAX_MEMBERS)},
    {KEY(tolerance, MLP, "the least gain that patience counts"), "0", FROM(REAL, 0, 1e100)},
    {KEY(loss, MLP, "what a regressor minimises"), "squared_error", AMONG(losses)},

    {KEY(learning_rate, PERCEPTRON, "the size of an update"), "1", FROM(REAL, 1e-100, 1e100)},
    {KEY(average, PERCEPTRON, "predict with the mean weights"), "1", FROM(INTEGER, 0, 1)},

    {KEY(epochs, MLP | PERCEPTRON, "passes over the rows"), "auto", FROM(INTEGER, 1, 1e9)},
    {KEY(shuffle, MLP | PERCEPTRON, "reorder the rows each epoch"), "1", FROM(INTEGER, 0, 1)},
    {KEY(patience, MLP | PERCEPTRON, "epochs to wait for a gain"), "auto", FROM(INTEGER, 0, 1e9)},
    {KEY(warm_start, MLP | PERCEPTRON, "a fit goes on from the model"), "0", FROM(INTEGER, 0, 1)},
};
// clang-format on

const nn__key *nn__option_key(int64_t index)
{
    return index < NN__COUNT(table) ? &table[index].key : NULL;
}

int64_t nn__find_option(int32_t kind, const char *name)
{
    for (int64_t i = 0; i < NN__COUNT(table); i++)
        if ((table[i].key.kinds & 1 << kind) && strcmp(table[i].key.name, name) == 0)
            return i;
    return -1;
}

nn__options nn__default_options(int32_t kind)
{
    nn__options options = {0};
    for (int64_t i = 0; i < NN__COUNT(table); i++)
        if (table[i].key.kinds & 1 << kind)
            nn__set_option(&options, i, (nn__setting){NN__TEXT, .text = table[i].initial});
    return options;
}

/* ---- From text ------------------------------------------------------------------------------ */

static bool allows_auto(const option *o)
{
    return o->type != CHOICE && strcmp(o->initial, "auto") == 0;
}

/* Reads a whole number in range, and moves *text past it and any spaces. */
static bool parse_integer(const option *o, const char **text, int64_t *value)
{
    char *end = NULL;
    errno = 0;
    *value = strtoll(*text, &end, 10);
    const bool is_number = end != *text && errno == 0;
    *text = end + strspn(end, " ");
    return is_number && (double)*value >= o->low && (double)*value <= o->high;
}

static bool parse_sizes(const option *o, const char *text, nn__sizes *sizes)
{
    *sizes = (nn__sizes){0};
    while (sizes->count < o->most_sizes && parse_integer(o, &text, &sizes->units[sizes->count++])) {
        if (*text != ',')
            return *text == '\0';
        text++;
    }
    return false;
}

static bool parse_choice(const option *o, const char *text, int64_t *choice)
{
    for (*choice = 0; o->choices[*choice]; ++*choice)
        if (strcmp(o->choices[*choice], text) == 0)
            return true;
    return false;
}

/* May leave `field` changed when it fails. */
static bool parse(const option *o, const char *text, void *field)
{
    const bool is_auto = allows_auto(o) && strcmp(text, "auto") == 0;
    int64_t *integer = field;
    double *real = field;
    switch (o->type) {
    case INTEGER:
        *integer = NN__AUTO;
        return is_auto || (parse_integer(o, &text, integer) && *text == '\0');
    case REAL:
        *real = NN__AUTO;
        return is_auto || (nn__parse_real(text, real) && *real >= o->low && *real <= o->high);
    case CHOICE: return parse_choice(o, text, integer);
    default: *(nn__sizes *)field = (nn__sizes){0}; return is_auto || parse_sizes(o, text, field);
    }
}

static nn_status refuse(const option *o, const char *text)
{
    char wanted[200] = "one of";
    if (o->type == CHOICE) {
        for (int k = 0; o->choices[k]; k++) {
            const size_t used = strlen(wanted);
            (void)snprintf(wanted + used, sizeof wanted - used, "%s %s", k ? "," : "",
                           o->choices[k]);
        }
    } else {
        char low[NN__REAL_TEXT];
        char high[NN__REAL_TEXT];
        nn__format_real(o->low, low);
        nn__format_real(o->high, high);
        const char *what = o->type == REAL ? "a number" : "a whole number";
        (void)snprintf(
            wanted, sizeof wanted, "%s%s from %s to %s", allows_auto(o) ? "auto or " : "",
            o->most_sizes > 1 ? "up to 64 counts, with commas between, each" : what, low, high);
    }
    return nn__fail(NN_ERROR_OPTION, "%s must be %s, not \"%.100s\"", o->key.name, wanted, text);
}

nn_status nn__set_option(nn__options *options, int64_t index, nn__setting value)
{
    char buffer[NN__TEXT_SIZE];
    const char *text = nn__setting_text(value, buffer);
    nn__options changed = *options;
    if (!parse(&table[index], text, (char *)&changed + table[index].offset))
        return refuse(&table[index], text);
    *options = changed;
    return NN_OK;
}

/* ---- To text -------------------------------------------------------------------------------- */

static nn__setting sizes_setting(const nn__sizes *sizes, char buffer[NN__TEXT_SIZE])
{
    if (sizes->count == 1)
        return (nn__setting){NN__INTEGER, .integer = sizes->units[0]};
    int used = 0;
    for (int64_t i = 0; i < sizes->count; i++)
        used += snprintf(buffer + used, NN__TEXT_SIZE - used, "%s%lld", i ? "," : "",
                         LLD(sizes->units[i]));
    return (nn__setting){NN__TEXT, .text = used > 0 ? buffer : "auto"};
}

nn__setting nn__get_option(const nn__options *options, int64_t index, char buffer[NN__TEXT_SIZE])
{
    const option *o = &table[index];
    const void *field = (const char *)options + o->offset;
    if (o->type == SIZES)
        return sizes_setting(field, buffer);
    if (o->type == CHOICE)
        return (nn__setting){NN__TEXT, .text = o->choices[*(const int64_t *)field]};
    if (nn__load(field, o->type == REAL ? NN_F64 : NN_I64, 0) == NN__AUTO)
        return (nn__setting){NN__TEXT, .text = "auto"};
    return o->type == REAL ? (nn__setting){NN__REAL, .real = *(const double *)field}
                           : (nn__setting){NN__INTEGER, .integer = *(const int64_t *)field};
}

const char *nn__setting_text(nn__setting value, char buffer[NN__TEXT_SIZE])
{
    if (value.type == NN__TEXT)
        return value.text;
    if (value.type == NN__REAL)
        nn__format_real(value.real, buffer);
    else
        (void)snprintf(buffer, NN__TEXT_SIZE, "%lld", LLD(value.integer));
    return buffer;
}
