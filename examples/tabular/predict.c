/* Writes a file's rows again, each with its prediction, in the file's own style. */
#include "cell.h"
#include "classes.h"
#include "commands.h"
#include "encode.h"
#include "progress.h"

#include <csv.h>

#include <errno.h>
#include <string.h>

typedef struct predictions {
    classes classes;
    double *values;
    double *probabilities; /* for each row and class */
} predictions;

static predictions predict_rows(const nn_model *model, const encoder *e)
{
    const int64_t n_rows = (int64_t)e->table->n_rows;
    predictions p = {classes_of(model, e->schema), NEW(double, n_rows), NULL};
    const nn_matrix x =
        nn_matrix_f64(encode_features(e, NULL), n_rows, (int64_t)count_features(e->schema));
    const nn_output values = nn_output_f64(p.values, n_rows, 1);
    check(nn_predict(model, &x, &values));
    if (p.classes.count > 0) {
        p.probabilities = NEW(double, n_rows *p.classes.count);
        const nn_output probabilities = nn_output_f64(p.probabilities, n_rows, p.classes.count);
        check(nn_predict_proba(model, &x, &probabilities));
    }
    return p;
}

typedef struct writer {
    FILE *file;
    char separator;
    char decimal_mark;
    bool is_in_row;
} writer;

/* A spreadsheet runs a cell that starts like a formula, in quotes or not. An apostrophe before it
 * keeps it text. Any usual separator earns quotes, as the reader may split on another than ours. */
static void write_cell(writer *w, const char *text)
{
    if (w->is_in_row)
        fputc(w->separator, w->file);
    w->is_in_row = true;
    const bool is_plain_number = is_number(text);
    if (*text && strchr("=+-@\t\r", *text) && !is_plain_number)
        text = text_of("'%s", text);
    if (strchr(text, w->separator) || (!is_plain_number && strpbrk(text, ",;\t\"\r\n")))
        csv_fwrite(w->file, text, strlen(text));
    else
        fputs(text, w->file);
}

static void write_number(writer *w, double value, int digits)
{
    char text[32];
    snprintf(text, sizeof text, "%.*g", digits, value);
    char *point = strchr(text, '.');
    if (point)
        *point = w->decimal_mark;
    write_cell(w, text);
}

static void end_row(writer *w)
{
    fputc('\n', w->file);
    w->is_in_row = false;
}

static void write_header(writer *w, const encoder *e, const classes *c)
{
    if (e->table->has_byte_order_mark) /* by which Excel knows UTF-8 */
        fputs("\uFEFF", w->file);
    for (size_t j = 0; j < e->table->width; j++)
        write_cell(w, e->table->names[j]);
    write_cell(w, text_of("predicted %s", e->schema->columns[e->schema->target].name));
    if (c->count > 0)
        write_cell(w, "probability");
    for (int64_t k = 0; e->options->wants_probabilities && k < c->count; k++)
        write_cell(w, text_of("probability of %s", c->names[k]));
    end_row(w);
}

static void write_class(writer *w, const predictions *p, size_t i, bool wants_probabilities)
{
    const size_t count = (size_t)p->classes.count;
    const size_t chosen = place_of_label(p->values[i], p->classes.labels, count);
    const double *probabilities = p->probabilities + i * count;
    write_cell(w, p->classes.names[chosen]);
    write_number(w, probabilities[chosen], 4);
    for (size_t k = 0; wants_probabilities && k < count; k++)
        write_number(w, probabilities[k], 4);
}

static void write_rows(FILE *file, const encoder *e, const predictions *p)
{
    const table *t = e->table;
    writer w = {file, t->separator, e->decimal_mark, false};
    write_header(&w, e, &p->classes);
    for (size_t i = 0; i < t->n_rows; i++) {
        for (size_t j = 0; j < t->width; j++)
            write_cell(&w, t->rows[i].cells[j]);
        if (p->classes.count > 0)
            write_class(&w, p, i, e->options->wants_probabilities);
        else
            write_number(&w, p->values[i], 12);
        end_row(&w);
    }
}

/* The file is opened only when nothing but the disk can fail, and Ctrl-C does not cut it short. */
static void write_file(const char *path, const encoder *e, const predictions *p)
{
    defer_interrupt();
    FILE *file = fopen(path, "wb");
    if (file)
        write_rows(file, e, p);
    if (!file || ferror(file) || fclose(file) != 0)
        stop("cannot write %s: %s", path, strerror(errno));
}

static void check_model(const nn_model *model, const options *o)
{
    int64_t n_classes, n_outputs;
    check(nn_get_int(model, "n_classes", &n_classes));
    check(nn_get_int(model, "n_outputs", &n_outputs));
    if (n_classes == 0 && n_outputs > 1)
        stop("%s predicts %lld columns, and tabular only one", o->model_path, (long long)n_outputs);
    if (n_classes == 0 && o->wants_probabilities)
        stop("%s is no classifier, so it has no --probabilities", o->model_path);
}

static words input_names(const schema *s)
{
    words names = words_create(s->n_columns, true);
    for (size_t j = 0; s->has_names && j < s->n_columns; j++)
        if (is_input(s, j))
            words_add(&names, s->columns[j].name, 0);
    return names;
}

void predict(const nn_model *model, const options *o)
{
    check_model(model, o);
    schema s = load_schema(model, o);
    options reading = *o;
    reading.missing_words = s.missing_words;
    const words expected_names = input_names(&s);
    const table t = read_table(&reading, &expected_names);
    match_columns(&s, &t);

    const encoder e = encoder_for(&t, &s, o);
    const predictions p = predict_rows(model, &e);
    if (o->output_path)
        write_file(o->output_path, &e, &p);
    else
        write_rows(stdout, &e, &p);
}
