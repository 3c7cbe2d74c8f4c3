/* Decides, from a training file, what each column is. */
#include "cell.h"
#include "schema.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The column that an option names, by its name or else by its number. */
static size_t find_column(const table *t, const char *option, const char *wanted)
{
    for (size_t j = 0; j < t->width; j++)
        if (strcmp(t->names[j], wanted) == 0)
            return j;
    for (size_t j = 0; j < t->width; j++)
        if (strcasecmp(t->names[j], wanted) == 0)
            return j;
    char *end;
    const size_t number = strtoul(wanted, &end, 10);
    if (!*end && number >= 1 && number <= t->width)
        return number - 1;

    const char *names = t->has_header ? "The header (--skip N finds it lower down) has"
                                      : "The file seems to have no header";
    for (size_t j = 0; t->has_header && j < t->width && j <= 30; j++)
        names = j < 30 ? text_of("%s%s \"%s\"", names, j ? "," : "", shown(t->names[j]))
                       : text_of("%s and more", names);
    stop("--%s \"%s\" is no column's name, and no number from 1 to %zu. %s", option, shown(wanted),
         t->width, names);
}

/* What the cells of a column look like. */
typedef struct survey {
    size_t n_present;
    size_t n_quantities; /* numbers included */
    size_t n_dates;
    words distinct; /* left empty if all the cells are numbers */
} survey;

static words distinct_cells(const table *t, size_t j, const options *o, bool ignores_case)
{
    words distinct = words_create(t->n_rows, ignores_case);
    for (const row *r = t->rows; r < t->rows + t->n_rows; r++)
        if (!is_blank(r->cells[j], &o->missing_words))
            words_add(&distinct, r->cells[j], r->line);
    return distinct;
}

static survey survey_column(const table *t, size_t j, const options *o)
{
    survey v = {0};
    for (const row *r = t->rows; r < t->rows + t->n_rows; r++) {
        if (is_missing_number(r->cells[j], &o->missing_words))
            continue;
        v.n_present++;
        if (is_quantity(r->cells[j]))
            v.n_quantities++;
        else
            v.n_dates += is_date(r->cells[j]);
    }
    if (v.n_quantities < v.n_present)
        v.distinct = distinct_cells(t, j, o, true);
    return v;
}

/* A mix counts as numbers if they are half of its cells or of its different values. Reading it
 * then stops at the first cell that is none. */
static bool holds_numbers(const survey *v)
{
    size_t distinct_quantities = 0;
    for (size_t k = 0; k < v->distinct.count; k++)
        distinct_quantities += is_quantity(v->distinct.list[k].text);
    return 2 * v->n_quantities >= v->n_present || 2 * distinct_quantities >= v->distinct.count;
}

static bool mostly_differ(size_t n_distinct, size_t n_cells)
{
    return n_distinct == n_cells || (n_distinct > 20 && 2 * n_distinct > n_cells);
}

/* "id", "Sample ID", "user_id" or "PassengerId", but not "acid". */
static bool is_named_as_id(const char *name)
{
    const size_t length = strlen(name);
    if (length < 2 || strcasecmp(name + length - 2, "id") != 0)
        return false;
    const unsigned char before = length > 2 ? (unsigned char)name[length - 3] : ' ';
    return strchr(" _-.", before) || (islower(before) && name[length - 2] == 'I');
}

static bool counts_the_rows(const table *t, size_t j)
{
    double first, value;
    if (t->n_rows < 4 || !read_number(t->rows[0].cells[j], '.', &first) || first < 0 || first > 1)
        return false;
    for (size_t i = 0; i < t->n_rows; i++)
        if (!read_number(t->rows[i].cells[j], '.', &value) || value != floor(first) + (double)i)
            return false;
    return true;
}

static bool holds_whole_numbers(const table *t, size_t j, double smallest)
{
    double value;
    for (const row *r = t->rows; r < t->rows + t->n_rows; r++)
        if (!read_number(r->cells[j], '.', &value) || value != floor(value) || value < smallest)
            return false;
    return true;
}

/* By its name, or in a file with no names by its place and its long numbers. */
static bool may_be_id(const table *t, size_t j)
{
    static const char *const row_numbers[] = {"#", "no", "no.", "nr", "row", "index", "Unnamed: 0"};
    if (is_one_of(t->names[j], row_numbers, COUNT(row_numbers)))
        return holds_whole_numbers(t, j, 0);
    if (strcmp(t->names[j], name_by_position(0)) == 0)
        return holds_whole_numbers(t, j, t->has_header ? 0 : 10000);
    return is_named_as_id(t->names[j]);
}

/* A model would learn the rows by heart from their ids, or from the order they were sorted in. */
static bool identifies_rows(const table *t, size_t j, const options *o)
{
    return t->width > 2 &&
           (counts_the_rows(t, j) ||
            (may_be_id(t, j) && mostly_differ(distinct_cells(t, j, o, false).count, t->n_rows)));
}

static bool varies(const table *t, size_t j, const options *o)
{
    const char *seen = NULL;
    for (const row *r = t->rows; r < t->rows + t->n_rows; r++) {
        if (is_blank(r->cells[j], &o->missing_words))
            continue;
        if (seen && strcmp(seen, r->cells[j]) != 0)
            return true;
        seen = r->cells[j];
    }
    return false;
}

static column_kind leave_out(const table *t, size_t j, const char *reason, const char *option)
{
    note("\"%s\" is left out, as it %s%s", shown(t->names[j]), reason,
         option ? text_of(" (--%s %zu uses it)", option, j + 1) : "");
    return UNUSED;
}

static column_kind infer_input(const table *t, size_t j, const options *o)
{
    const survey v = survey_column(t, j, o);
    if (v.n_present == 0)
        return leave_out(t, j, "is empty", NULL);
    if (identifies_rows(t, j, o))
        return leave_out(t, j, "looks like an id", holds_numbers(&v) ? "number" : "text");
    if (holds_numbers(&v)) /* store 7 is no more than store 3 */
        return is_named_as_id(t->names[j]) && t->width > 2 ? TEXT : NUMBER;
    if (2 * v.n_dates > v.n_present)
        return leave_out(t, j, "holds dates", "text");
    if (!varies(t, j, o))
        return leave_out(t, j, "has only one value", NULL);
    if (mostly_differ(v.distinct.count, v.n_present))
        return leave_out(t, j, "has another text in most rows", "text");
    return TEXT;
}

static column_kind infer_target(const table *t, size_t j, const options *o)
{
    const survey v = survey_column(t, j, o);
    if (holds_numbers(&v))
        return NUMBER;
    for (const word *w = v.distinct.list; w < v.distinct.list + v.distinct.count; w++)
        if (is_missing_number(w->text, &o->missing_words))
            stop("line %zu: \"%s\" in \"%s\" may be a class or a missing one: pass --text %zu if "
                 "it is a class, or else --na '%s'",
                 w->line, w->text, shown(t->names[j]), j + 1, w->text);
    if (v.distinct.count > 20 && mostly_differ(v.distinct.count, v.n_present))
        stop("the target \"%s\" has another text in most rows, such as \"%s\" on line %zu: name "
             "a column of classes or of numbers with --target",
             shown(t->names[j]), shown(v.distinct.list[0].text), v.distinct.list[0].line);
    return TEXT;
}

static void drop_rows_without_target(table *t, const column *target, const options *o)
{
    size_t kept = 0, first_line = 0;
    for (size_t i = 0; i < t->n_rows; i++) {
        const char *cell = t->rows[i].cells[target->place];
        if (!(target->kind == NUMBER ? is_missing_number : is_blank)(cell, &o->missing_words))
            t->rows[kept++] = t->rows[i];
        else if (!first_line)
            first_line = t->rows[i].line;
    }
    if (kept == 0)
        stop("the target \"%s\" is empty: name another with --target", shown(target->name));
    if (first_line)
        note("rows with no \"%s\" are left out: %zu, the first on line %zu", shown(target->name),
             t->n_rows - kept, first_line);
    t->n_rows = kept;
}

static void refuse_mixed_case(const table *t, size_t j, const words *values)
{
    for (const row *r = t->rows; r < t->rows + t->n_rows; r++) {
        const size_t k = words_find(values, r->cells[j]);
        if (k != NOT_FOUND && strcmp(values->list[k].text, r->cells[j]) != 0)
            stop("line %zu: \"%s\" in \"%s\" differs only in case from \"%s\" on line %zu: pass "
                 "--case ignore if they are one value, or else --case keep",
                 r->line, shown(r->cells[j]), shown(t->names[j]), shown(values->list[k].text),
                 values->list[k].line);
    }
}

static int by_text(const void *a, const void *b)
{
    return strcmp(((const word *)a)->text, ((const word *)b)->text);
}

/* Where the other values all recur, a lone one is likely to be a slip. */
static void note_lone_value(const column *c, const words *values)
{
    const word *rare = NULL;
    size_t n_rare = 0;
    for (const word *w = values->list; w < values->list + values->count; w++)
        if (w->uses < 5 && n_rare++ == 0)
            rare = w;
    if (values->count > 1 && n_rare == 1 && rare->uses == 1)
        note("line %zu: \"%s\" occurs nowhere else in \"%s\": check its spelling", rare->line,
             shown(rare->text), shown(c->name));
}

static void collect_values(column *c, bool is_target, table *t, const options *o)
{
    const survey v = survey_column(t, c->place, o);
    for (size_t i = 0; !is_target && v.n_quantities == v.n_present && i < t->n_rows; i++)
        t->rows[i].cells[c->place] = as_whole_number(t->rows[i].cells[c->place]);
    const words values = distinct_cells(t, c->place, o, o->keeps_case != YES);
    if (values.count == 0)
        stop("\"%s\" is empty: pass --ignore %zu", shown(c->name), c->place + 1);
    if (is_target && values.count > MOST_CLASSES)
        stop("the target \"%s\" has %zu classes, and the limit is %d", shown(c->name), values.count,
             MOST_CLASSES);
    if (o->keeps_case == UNSAID)
        refuse_mixed_case(t, c->place, &values);

    note_lone_value(c, &values);
    qsort(values.list, values.count, sizeof(word), by_text);
    c->values = (strings){NEW(const char *, values.count), values.count};
    for (size_t k = 0; k < values.count; k++)
        c->values.list[k] = values.list[k].text;
}

/* Gives a kind to the columns that an option names. */
static void declare(schema *s, bool *is_declared, const table *t, const char *option,
                    strings wanted, column_kind kind)
{
    for (size_t i = 0; i < wanted.count; i++) {
        const size_t j = find_column(t, option, wanted.list[i]);
        if ((is_declared[j] && s->columns[j].kind != kind) || (j == s->target && kind == UNUSED))
            stop("--%s \"%s\" conflicts with the target or with another option", option,
                 shown(wanted.list[i]));
        s->columns[j].kind = kind;
        is_declared[j] = true;
    }
}

static void refuse_twin_names(const schema *s)
{
    words names = words_create(s->n_columns, false);
    for (size_t j = 0; j < s->n_columns; j++)
        if (s->columns[j].kind != UNUSED && words_add(&names, s->columns[j].name, 0)->uses > 1)
            stop("the header has two columns \"%s\": rename one, or pass --ignore %zu",
                 shown(s->columns[j].name), j + 1);
}

schema infer_schema(table *t, const options *o)
{
    schema s = {.columns = NEW(column, t->width),
                .n_columns = t->width,
                .target = o->target ? find_column(t, "target", o->target) : t->width - 1,
                .has_names = t->has_header};
    for (size_t j = 0; j < t->width; j++)
        s.columns[j] = (column){.name = t->names[j], .place = j};
    bool *is_declared = NEW(bool, t->width);
    declare(&s, is_declared, t, "ignore", o->ignored, UNUSED);
    declare(&s, is_declared, t, "text", o->texts, TEXT);
    declare(&s, is_declared, t, "number", o->numbers, NUMBER);

    /* Rows with no target still show what the columns are: without them, ids would have gaps. */
    for (size_t j = 0; j < t->width; j++)
        if (!is_declared[j])
            s.columns[j].kind = (j == s.target ? infer_target : infer_input)(t, j, o);
    drop_rows_without_target(t, &s.columns[s.target], o);
    for (size_t j = 0; j < t->width; j++)
        if (s.columns[j].kind == TEXT)
            collect_values(&s.columns[j], j == s.target, t, o);

    refuse_twin_names(&s);
    list_inputs(&s);
    if (s.n_inputs == 0)
        stop("no column is left to learn \"%s\" from", shown(t->names[s.target]));
    return s;
}
