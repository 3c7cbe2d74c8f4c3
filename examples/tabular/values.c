#include "values.h"

#include "cell.h"

#include <math.h>
#include <string.h>
#include <strings.h>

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

reader reader_for(const table *t, const schema *s, const options *o)
{
    return (reader){t, s, o, (char)(o->decimal_mark ? o->decimal_mark : find_decimal_mark(t, s))};
}

static _Noreturn void refuse_number(const reader *in, const row *r, const column *c)
{
    const char *cell = r->cells[c->place];
    if (is_number(cell))
        stop("line %zu: \"%s\" in \"%s\" does not read with a decimal %s, which is the file's: "
             "write all its numbers one way",
             r->line, shown(cell), shown(c->name), in->decimal_mark == '.' ? "point" : "comma");
    const char *mend = is_quantity(cell)
                           ? text_of("write it as in -12%c5, with no unit", in->decimal_mark)
                           : "mend it, or name it with --na if it means a missing value";
    if (in->options->is_training)
        mend = text_of("%s. Or pass --text %zu if the column holds categories, or --ignore %zu",
                       mend, c->place + 1, c->place + 1);
    stop("line %zu: \"%s\" in \"%s\" is not a number: %s", r->line, shown(cell), shown(c->name),
         mend);
}

static double number_of(const reader *in, const row *r, const column *c)
{
    const char *cell = r->cells[c->place];
    if (is_missing_number(cell, &in->options->missing_words)) {
        if (in->schema->refuses_gaps)
            stop("line %zu: \"%s\" is missing, but the model has learnt no gaps: fill it in, or "
                 "train with missing = mean",
                 r->line, shown(c->name));
        return NAN;
    }
    double value;
    if (!read_number(cell, in->decimal_mark, &value)) {
        /* A column of booleans is one of numbers to Python. */
        if (in->options->is_training || !is_one_of(cell, (const char *[]){"true", "false"}, 2))
            refuse_number(in, r, c);
        return strcasecmp(cell, "true") == 0;
    }
    /* Among decimal commas, "1.234" is as likely a slip as a thousand. */
    const char other_mark = in->decimal_mark == '.' ? ',' : '.';
    if (!in->options->decimal_mark && strchr(cell, other_mark) && has_two_readings(cell))
        refuse_two_readings(r, c);
    if (fabs(value) > largest_number)
        stop("line %zu: \"%s\" in \"%s\" is beyond %g: mend it, or name it with --na", r->line,
             shown(cell), shown(c->name), largest_number);
    return value;
}

static double code_of(const reader *in, const char *cell, const words *levels)
{
    size_t found = words_find(levels, cell);
    if (found == NOT_FOUND && is_blank(cell, &in->options->missing_words))
        return NAN;
    if (found == NOT_FOUND && !in->schema->is_one_hot)
        found = words_find(levels, as_whole_number(cell));
    return found == NOT_FOUND ? NN_UNSEEN : (double)levels->list[found].line;
}

double *read_values(const reader *in, column *const *columns, size_t count)
{
    const table *t = in->table;
    double *x = NEW(double, t->n_rows *count);
    for (size_t j = 0; j < count; j++) {
        const column *c = columns[j];
        const words levels = words_from(c->values.list, c->values.count);
        const row *missing = NULL, *unseen = NULL;
        size_t n_missing = 0, n_unseen = 0;
        for (size_t i = 0; i < t->n_rows; i++) {
            const row *r = &t->rows[i];
            const double value =
                c->kind == TEXT ? code_of(in, r->cells[c->place], &levels) : number_of(in, r, c);
            x[i * count + j] = value;
            if (isnan(value) && n_missing++ == 0)
                missing = r;
            if (c->kind == TEXT && value == NN_UNSEEN && n_unseen++ == 0)
                unseen = r;
        }
        if (missing)
            note("missing cells in \"%s\": %zu, the first on line %zu", shown(c->name), n_missing,
                 missing->line);
        if (unseen)
            note("values of \"%s\" that the model has not seen: %zu, the first \"%s\" on line %zu",
                 shown(c->name), n_unseen, shown(unseen->cells[c->place]), unseen->line);
    }
    return x;
}
