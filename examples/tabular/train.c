/* Scores a model on held-out rows, then fits it to all the rows and saves it. */
#include "classes.h"
#include "commands.h"
#include "progress.h"
#include "report.h"
#include "values.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Whole numbers are classes if they are few, and recur. */
enum { MOST_GUESSED_CLASSES = 20, FEWEST_ROWS_A_CLASS = 5 };

typedef struct target {
    const column *column;
    double *values;
    double *labels; /* increasing: the first MOST_CLASSES + 1 different values */
    size_t n_labels;
    const row *first_fraction; /* the first row whose value is no label, or NULL */
} target;

static void add_label(target *y, double label)
{
    if (y->n_labels > MOST_CLASSES ||
        bsearch(&label, y->labels, y->n_labels, sizeof label, by_value))
        return;
    size_t k = y->n_labels++;
    for (; k > 0 && y->labels[k - 1] > label; k--)
        y->labels[k] = y->labels[k - 1];
    y->labels[k] = label;
}

static target read_target(const reader *in)
{
    column *c = &in->schema->columns[in->schema->target];
    target y = {
        .column = c, .values = read_values(in, &c, 1), .labels = NEW(double, MOST_CLASSES + 1)};
    for (size_t i = 0; i < in->table->n_rows; i++) {
        add_label(&y, y.values[i]);
        if (!y.first_fraction && (y.values[i] != floor(y.values[i]) || fabs(y.values[i]) > 0x1p53))
            y.first_fraction = &in->table->rows[i];
    }
    return y;
}

static bool looks_like_classes(const target *y, size_t n_rows)
{
    return !y->first_fraction && y->n_labels <= MOST_GUESSED_CLASSES &&
           (y->n_labels == 2 || n_rows >= FEWEST_ROWS_A_CLASS * y->n_labels);
}

static void check_task(const target *y, const table *t, bool classifies)
{
    const size_t j = y->column->place;
    const char *name = shown(y->column->name), *first = shown(t->rows[0].cells[j]);
    if (y->n_labels < 2)
        stop("the target \"%s\" is \"%s\" in every row, so there is nothing to learn", name, first);
    if (!classifies && y->column->kind == TEXT)
        stop("line %zu: \"%s\" in \"%s\" is text, but --task regress needs numbers",
             t->rows[0].line, first, name);
    if (classifies && y->first_fraction)
        stop(
            "line %zu: \"%s\" in \"%s\" is not a whole number, as a class must be: pass --text %zu "
            "to take each value as a class, or regress with an ELM or an MLP",
            y->first_fraction->line, shown(y->first_fraction->cells[j]), name, j + 1);
    if (classifies && y->n_labels > MOST_CLASSES)
        stop("the target \"%s\" has over %d classes: regress with an ELM or an MLP", name,
             MOST_CLASSES);
}

/* Quantities take many values and thin out at their ends, where classes recur. */
static bool looks_like_quantities(const target *y, size_t n_rows)
{
    if (y->column->kind != NUMBER || y->n_labels <= MOST_GUESSED_CLASSES)
        return false;
    size_t *counts = NEW(size_t, y->n_labels);
    size_t n_rare = y->n_labels;
    for (size_t i = 0; i < n_rows; i++)
        if (++counts[place_of_label(y->values[i], y->labels, y->n_labels)] == FEWEST_ROWS_A_CLASS)
            n_rare--;
    return 10 * n_rare >= y->n_labels;
}

/* Returns whether the task is to classify. */
static bool choose_task(const target *y, const table *t, const options *o)
{
    const char *asked = library_option(o, "task");
    const bool has_choice = !asked && y->column->kind == NUMBER && o->model_kind != NN_PERCEPTRON;
    const bool classifies =
        asked ? strcmp(asked, "classify") == 0 : !has_choice || looks_like_classes(y, t->n_rows);
    check_task(y, t, classifies);
    if (classifies && looks_like_quantities(y, t->n_rows))
        note("\"%s\" looks like quantities, but each of its %zu values becomes a class: regress "
             "with an ELM or an MLP, or pass --text %zu if they are classes",
             shown(y->column->name), y->n_labels, y->column->place + 1);

    const bool has_doubt = has_choice && !y->first_fraction && y->n_labels > 2;
    printf("target    \"%s\": ", shown(y->column->name));
    if (classifies)
        printf("%zu classes%s\n", y->n_labels, has_doubt ? " (or pass --task regress)" : "");
    else
        printf("regression%s\n", has_doubt ? " (or pass --task classify)" : "");
    return classifies;
}

static size_t *shuffled(size_t count, uint64_t seed)
{
    unsigned short state[3] = {0x330E, (unsigned short)seed, (unsigned short)(seed >> 16)};
    size_t *order = NEW(size_t, count);
    for (size_t i = 0; i < count; i++) {
        const size_t other = (size_t)(erand48(state) * (double)(i + 1));
        order[i] = order[other];
        order[other] = i;
    }
    return order;
}

/* The library notices a series in any fit, so the smallest will do. */
static bool is_series(const nn_model *model, nn_matrix x, nn_matrix y, bool classifies)
{
    char text[16];
    nn_model *probe;
    check(nn_get_text(model, "series", text, sizeof text));
    check(nn_model_create(NN_ELM, &probe));
    const bool has_failed = nn_set_text(probe, "series", text) ||
                            nn_set_text(probe, "task", classifies ? "classify" : "regress") ||
                            nn_set_text(probe, "hidden", "1") ||
                            nn_set_text(probe, "init", "normal") || nn_fit(probe, &x, &y, NULL) ||
                            nn_get_text(probe, "fitted_validation", text, sizeof text);
    nn_model_destroy(probe);
    return !has_failed && strcmp(text, "blocks") == 0; /* the real fit reports any failure */
}

/* The rows to fit, and then those that are held out, each in the order of the file. */
typedef struct split {
    size_t *rows;
    size_t n_fitted;
} split;

/* Holds out the same share of each class, and never its only row: at random, or its last rows. */
static split split_rows(const target *y, size_t n_rows, bool classifies, double share,
                        bool takes_last, int64_t seed)
{
    const size_t *order = shuffled(n_rows, (uint64_t)seed);
    size_t *class_of = NEW(size_t, n_rows);
    double *n_left = NEW(double, y->n_labels);
    for (size_t r = 0; r < n_rows; r++) {
        class_of[r] = classifies ? place_of_label(y->values[r], y->labels, y->n_labels) : 0;
        n_left[class_of[r]]++;
    }
    for (size_t k = 0; k < (classifies ? y->n_labels : 1); k++)
        n_left[k] = fmin(round(n_left[k] * share), n_left[k] - 1);
    bool *is_held = NEW(bool, n_rows);
    for (size_t i = 0; i < n_rows; i++) {
        const size_t r = takes_last ? n_rows - 1 - i : order[i];
        is_held[r] = n_left[class_of[r]]-- > 0;
    }

    split s = {NEW(size_t, n_rows), 0};
    for (size_t r = 0; r < n_rows; r++)
        if (!is_held[r])
            s.rows[s.n_fitted++] = r;
    for (size_t r = 0, next = s.n_fitted; r < n_rows; r++)
        if (is_held[r])
            s.rows[next++] = r;
    return s;
}

static double *in_order(const double *values, const size_t *rows, size_t n_rows, size_t cols)
{
    double *ordered = NEW(double, n_rows *cols);
    for (size_t i = 0; i < n_rows; i++)
        memcpy(ordered + i * cols, values + rows[i] * cols, cols * sizeof *values);
    return ordered;
}

static nn_matrix rows_of(const double *values, size_t first, size_t count, size_t cols)
{
    return nn_matrix_f64(values + first * cols, (int64_t)count, (int64_t)cols);
}

/* Gaps among numbers are learnt. Rows that have none give a model that takes one for the mean. */
static void fit(nn_model *model, const reader *in, const double *x, const double *y, size_t n_rows,
                const char *title)
{
    const schema *s = in->schema;
    bool has_gaps = false;
    for (size_t i = 0; i < n_rows * s->n_inputs; i++)
        has_gaps |= isnan(x[i]) && s->inputs[i % s->n_inputs]->kind == NUMBER;
    if (!library_option(in->options, "missing"))
        check(nn_set_text(model, "missing", has_gaps ? "auto" : "mean"));
    fit_with_progress(model, rows_of(x, 0, n_rows, s->n_inputs), rows_of(y, 0, n_rows, 1), title);
}

/* The training state is left out: it is large, and predict has no use for it. */
static void save(const nn_model *model, const char *path)
{
    nn_model *serving;
    check(nn_model_clone(model, NN_CLONE_SERVING, &serving));
    const nn_status status = nn_model_save(serving, path);
    nn_model_destroy(serving);
    check(status);
}

static void score(nn_model *model, const reader *in, const double *all_x, const target *labelled,
                  size_t n_rows, bool classifies)
{
    const size_t cols = in->schema->n_inputs;
    const bool takes_last = is_series(model, rows_of(all_x, 0, n_rows, cols),
                                      rows_of(labelled->values, 0, n_rows, 1), classifies);
    const split parts = split_rows(labelled, n_rows, classifies, in->options->holdout, takes_last,
                                   int_of(model, "seed"));
    const size_t n_held = n_rows - parts.n_fitted;
    if (n_held == 0) {
        note("the rows are too few to hold any out, so there are no scores");
        return;
    }
    const double *x = in_order(all_x, parts.rows, n_rows, cols);
    const double *y = in_order(labelled->values, parts.rows, n_rows, 1);
    fit(model, in, x, y, parts.n_fitted, "fitting to score");
    printf("held out  %zu rows%s\n", n_held,
           takes_last ? ": the last ones, as they are a series (or pass --series no)" : "");
    report_scores(model, in->schema, rows_of(x, parts.n_fitted, n_held, cols),
                  rows_of(y, parts.n_fitted, n_held, 1));
}

void train(nn_model *model, const options *o)
{
    const words expected_names = words_from(&o->target, o->target != NULL);
    table t = read_table(o, &expected_names);
    const schema s = infer_schema(&t, o);
    const reader in = reader_for(&t, &s, o);
    const target labelled = read_target(&in);
    report_inputs(&t, &s, in.decimal_mark);
    const bool classifies = choose_task(&labelled, &t, o);
    check(nn_set_text(model, "task", classifies ? "classify" : "regress"));
    store_schema(&s, o, model);

    const double *x = read_values(&in, s.inputs, s.n_inputs);
    defer_interrupt();
    if (o->holdout > 0)
        score(model, &in, x, &labelled, t.n_rows, classifies);
    if (!o->output_path) {
        note("no model is saved without -o MODEL.snn");
        return;
    }
    fit(model, &in, x, labelled.values, t.n_rows, "fitting all rows");
    save(model, o->output_path);
    printf("saved     %s, fitted to all %zu rows\n", o->output_path, t.n_rows);
}
