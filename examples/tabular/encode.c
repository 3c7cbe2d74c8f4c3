#include "encode.h"

#include "cell.h"

#include <math.h>
#include <string.h>

static const double largest_number = 1e90; /* that the library trains on */

static _Noreturn void refuse_two_readings(const row *r, const column *c)
{
    stop("line %zu: the mark in \"%s\" in \"%s\" may start decimals or group thousands: name the "
         "decimal mark with --decimal point or --decimal comma",
         r->line, shown(r->cells[c->place]), shown(c->name));
}

/* The mark with which more cells read. Without such evidence, only a file that commas separate is
 * sure to mean "1.234" as it is in English. */
static char find_decimal_mark(const table *t, const schema *s)
{
    int64_t lead_of_point = 0;
    const row *doubtful_row = NULL;
    const column *doubtful_column = NULL;
    for (const row *r = t->rows; r < t->rows + t->n_rows; r++) {
        for (const column *c = s->columns; c < s->columns + s->n_columns; c++) {
            if (c->kind != NUMBER || !strpbrk(r->cells[c->place], ".,"))
                continue;
            double value;
            const bool with_point = read_number(r->cells[c->place], '.', &value);
            const bool with_comma = read_number(r->cells[c->place], ',', &value);
            lead_of_point += with_point - with_comma;
            if (with_point && with_comma && !doubtful_row) {
                doubtful_row = r;
                doubtful_column = c;
            }
        }
    }
    if (lead_of_point == 0 && doubtful_row && t->separator != ',')
        refuse_two_readings(doubtful_row, doubtful_column);
    return lead_of_point < 0 ? ',' : '.';
}

encoder encoder_for(const table *t, const schema *s, const options *o)
{
    encoder e = {t, s, o, o->decimal_mark};
    if (!e.decimal_mark)
        e.decimal_mark = find_decimal_mark(t, s);
    return e;
}

static _Noreturn void refuse_number(const encoder *e, const row *r, const column *c)
{
    const char *cell = r->cells[c->place];
    if (is_number(cell))
        stop("line %zu: \"%s\" in \"%s\" does not read with a decimal %s, which is the file's: "
             "write all its numbers one way",
             r->line, shown(cell), shown(c->name), e->decimal_mark == '.' ? "point" : "comma");
    const char *mend = is_quantity(cell)
                           ? text_of("write it as in -12%c5, with no unit", e->decimal_mark)
                           : "mend it, or name it with --na if it means a missing value";
    if (e->options->is_training)
        mend = text_of("%s. Or pass --text %zu if the column holds categories, or --ignore %zu",
                       mend, c->place + 1, c->place + 1);
    stop("line %zu: \"%s\" in \"%s\" is not a number: %s", r->line, shown(cell), shown(c->name),
         mend);
}

static double encode_number(const encoder *e, const row *r, const column *c)
{
    const char *cell = r->cells[c->place];
    if (is_missing_number(cell, &e->schema->missing_words))
        return NAN;
    double value;
    if (!read_number(cell, e->decimal_mark, &value))
        refuse_number(e, r, c);
    /* Among decimal commas, "1.234" is as likely a slip as a thousand. */
    const char other_mark = e->decimal_mark == '.' ? ',' : '.';
    if (!e->options->decimal_mark && strchr(cell, other_mark) && has_two_readings(cell))
        refuse_two_readings(r, c);
    if (fabs(value) > largest_number)
        stop("line %zu: \"%s\" in \"%s\" is beyond %g: mend it, or name it with --na", r->line,
             shown(cell), shown(c->name), largest_number);
    return value;
}

double *encode_target(const encoder *e)
{
    const table *t = e->table;
    const column *c = &e->schema->columns[e->schema->target];
    const words classes = words_from(c->values.list, c->values.count);
    double *y = NEW(double, t->n_rows);
    for (size_t i = 0; i < t->n_rows; i++)
        y[i] = c->kind == TEXT ? (double)words_find(&classes, t->rows[i].cells[c->place])
                               : encode_number(e, &t->rows[i], c);
    return y;
}

/* Cells of one sort, counted for a note. */
typedef struct tally {
    size_t count;
    const row *first;
} tally;

static void count(tally *cells, const row *r)
{
    if (cells->count++ == 0)
        cells->first = r;
}

/* An input column while it is read. */
typedef struct input {
    const column *column;
    words values;
    tally missing, unknown;
} input;

/* Writes the features of one cell, and returns their end. */
static double *encode_cell(const encoder *e, const row *r, input *in, double *features)
{
    const column *c = in->column;
    if (c->kind == NUMBER) {
        *features = encode_number(e, r, c);
        if (isnan(*features))
            count(&in->missing, r);
        return features + 1;
    }
    const char *cell = r->cells[c->place];
    const size_t value = words_find(&in->values, cell);
    if (value == NOT_FOUND)
        count(is_blank(cell, &e->schema->missing_words) ? &in->missing : &in->unknown, r);
    for (size_t k = 0; k < c->values.count; k++)
        *features++ = value == NOT_FOUND ? NAN : (double)(k == value);
    return features;
}

static void note_gaps(const encoder *e, const input *in)
{
    const column *c = in->column;
    if (in->missing.count)
        note("missing cells in \"%s\": %zu, the first on line %zu", shown(c->name),
             in->missing.count, in->missing.first->line);
    if (in->unknown.count)
        note("values of \"%s\" %s count as missing: %zu, the first \"%s\" on line %zu",
             shown(c->name),
             e->options->is_training ? text_of("beyond its %zu most frequent", c->values.count)
                                     : "that the model does not know",
             in->unknown.count, shown(in->unknown.first->cells[c->place]), in->unknown.first->line);
}

double *encode_features(const encoder *e, const size_t *places)
{
    const table *t = e->table;
    const schema *s = e->schema;
    input *inputs = NEW(input, s->n_columns), *end = inputs;
    for (size_t j = 0; j < s->n_columns; j++) {
        const column *c = &s->columns[j];
        if (is_input(s, j))
            *end++ = (input){.column = c, .values = words_from(c->values.list, c->values.count)};
    }

    const size_t n_features = count_features(s);
    double *x = NEW(double, t->n_rows *n_features);
    for (size_t i = 0; i < t->n_rows; i++) {
        double *features = x + (places ? places[i] : i) * n_features;
        for (input *in = inputs; in < end; in++)
            features = encode_cell(e, &t->rows[i], in, features);
    }
    for (const input *in = inputs; in < end; in++)
        note_gaps(e, in);
    return x;
}
