/* Writes a file's rows again, each with its prediction, in the file's own style. */
#include "cell.h"
#include "classes.h"
#include "commands.h"
#include "progress.h"
#include "values.h"

#include <csv.h>

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct predictions {
    classes classes;
    double *values;
    double *probabilities; /* for each row and class */
} predictions;

/* A feature of 0 and 1 for each level. All of them are missing for a level that is not known. */
static nn_matrix one_hot(const double *cells, int64_t n_rows, const schema *s)
{
    size_t width = 0;
    for (size_t j = 0; j < s->n_inputs; j++)
        width += s->inputs[j]->kind == TEXT ? s->inputs[j]->values.count : 1;
    double *x = NEW(double, (size_t)n_rows *width), *next = x;
    for (size_t i = 0; i < (size_t)n_rows * s->n_inputs; i++) {
        const column *c = s->inputs[i % s->n_inputs];
        if (c->kind == NUMBER)
            *next++ = cells[i];
        for (size_t k = 0; k < c->values.count; k++)
            *next++ = cells[i] >= 0 ? (double)(cells[i] == (double)k) : NAN;
    }
    return nn_matrix_f64(x, n_rows, (int64_t)width);
}

static predictions predict_rows(const nn_model *model, const reader *in)
{
    const int64_t n_rows = (int64_t)in->table->n_rows;
    const schema *s = in->schema;
    predictions p = {classes_of(model, s), NEW(double, n_rows), NULL};
    const double *cells = read_values(in, s->inputs, s->n_inputs);
    const nn_matrix x = s->is_one_hot ? one_hot(cells, n_rows, s)
                                      : nn_matrix_f64(cells, n_rows, (int64_t)s->n_inputs);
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

static void write_header(writer *w, const reader *in, const classes *c)
{
    if (in->table->has_byte_order_mark) /* by which Excel knows UTF-8 */
        fputs("\uFEFF", w->file);
    for (size_t j = 0; j < in->table->width; j++)
        write_cell(w, in->table->names[j]);
    write_cell(w, text_of("predicted %s", in->schema->columns[in->schema->target].name));
    if (c->count > 0)
        write_cell(w, "probability");
    for (int64_t k = 0; in->options->wants_probabilities && k < c->count; k++)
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

static void write_rows(FILE *file, const reader *in, const predictions *p)
{
    const table *t = in->table;
    writer w = {file, t->separator, in->decimal_mark, false};
    write_header(&w, in, &p->classes);
    for (size_t i = 0; i < t->n_rows; i++) {
        for (size_t j = 0; j < t->width; j++)
            write_cell(&w, t->rows[i].cells[j]);
        if (p->classes.count > 0)
            write_class(&w, p, i, in->options->wants_probabilities);
        else
            write_number(&w, p->values[i], 12);
        end_row(&w);
    }
}

/* A draft takes the file's place once it is whole. A device or a pipe needs none. */
static void write_file(const char *path, const reader *in, const predictions *p)
{
    struct stat old;
    char real[PATH_MAX];
    const bool exists = stat(path, &old) == 0, is_direct = exists && !S_ISREG(old.st_mode);
    const char *place = realpath(path, real) ? real : path;
    const char *draft = is_direct ? path : text_of("%s.%d.tmp", place, (int)getpid());
    defer_interrupt();
    signal(SIGXFSZ, SIG_IGN);
    FILE *file = exists && access(path, W_OK) ? NULL : fopen(draft, is_direct ? "wb" : "wbx");
    if (file && exists && !is_direct)
        fchmod(fileno(file), old.st_mode);
    if (file)
        write_rows(file, in, p);
    if (!file || ferror(file) || fclose(file) != 0 || (!is_direct && rename(draft, place) != 0)) {
        const int cause = errno;
        if (file && !is_direct)
            remove(draft);
        stop("cannot write %s: %s", path, strerror(cause));
    }
}

void predict(const nn_model *model, options *o)
{
    const int64_t n_classes = int_of(model, "n_classes"), n_outputs = int_of(model, "n_outputs");
    if (n_classes == 0 && n_outputs > 1)
        stop("%s predicts %lld columns, and tabular only one", o->model_path, (long long)n_outputs);
    if (n_classes == 0 && o->wants_probabilities)
        stop("%s is no classifier, so it has no --probabilities", o->model_path);

    schema s = load_schema(model, o);
    words expected_names = words_create(s.n_inputs, true);
    for (size_t j = 0; s.has_names && j < s.n_inputs; j++)
        words_add(&expected_names, s.inputs[j]->name, 0);
    const table t = read_table(o, &expected_names);
    match_columns(&s, &t);

    const reader in = reader_for(&t, &s, o);
    const predictions p = predict_rows(model, &in);
    if (o->output_path)
        write_file(o->output_path, &in, &p);
    else
        write_rows(stdout, &in, &p);
}
