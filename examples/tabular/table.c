/* Finds the table among the rows: titles above it, its header, totals below it. */
#include "table.h"

#include "cell.h"

#include <string.h>

enum { SAMPLE_ROWS = 1000, MOST_TITLE_ROWS = 30 };

const char *name_by_position(size_t index)
{
    return text_of("column %zu", index + 1);
}

static const char *cell_at(const row *r, size_t j)
{
    return j < r->width ? r->cells[j] : "";
}

static size_t count_filled(const row *r)
{
    size_t filled = 0;
    for (size_t j = 0; j < r->width; j++)
        filled += r->cells[j][0] != '\0';
    return filled;
}

static const char *first_text(const row *r)
{
    for (size_t j = 0; j < r->width; j++)
        if (r->cells[j][0])
            return r->cells[j];
    return "";
}

static bool are_alike(const row *a, const row *b)
{
    for (size_t j = 0; j < a->width; j++)
        if (strcmp(a->cells[j], cell_at(b, j)) != 0)
            return false;
    return true;
}

static size_t at_most(size_t count, size_t limit)
{
    return count < limit ? count : limit;
}

static size_t count_names(const row *r, const words *names)
{
    size_t count = 0;
    for (size_t j = 0; j < r->width; j++)
        count += words_find(names, r->cells[j]) != NOT_FOUND && !is_number(r->cells[j]);
    return count;
}

/* The first row that is too full to be a title. */
static size_t find_first_full_row(const table *t)
{
    size_t fullest = 0;
    for (size_t i = 0; i < at_most(t->n_rows, SAMPLE_ROWS); i++)
        if (t->rows[i].width == t->width && count_filled(&t->rows[i]) > fullest)
            fullest = count_filled(&t->rows[i]);
    for (size_t i = 0; i < at_most(t->n_rows, MOST_TITLE_ROWS); i++) {
        const size_t filled = count_filled(&t->rows[i]);
        if (2 * filled > fullest && (filled > 2 || t->rows[i].width == t->width))
            return i;
    }
    return 0;
}

/* The row with most of the expected names, or NOT_FOUND. One that looks like a title needs them
 * all. No header stands below data, so the search ends at a full row that holds a number. */
static size_t find_named_row(const table *t, const words *names, size_t first_full, size_t end)
{
    size_t best = NOT_FOUND, most = 0;
    for (size_t i = 0; i < at_most(t->n_rows, end); i++) {
        const size_t count = count_names(&t->rows[i], names);
        const bool is_better = count > most || (count == most && best < first_full);
        if (is_better && (i >= first_full || count == names->count)) {
            best = i;
            most = count;
        }
        for (size_t j = 0; i >= first_full && j < t->rows[i].width; j++)
            if (is_number(t->rows[i].cells[j]))
                return best;
    }
    return best;
}

/* Whether the top cell of a column is a name, to judge by the cells below it. */
static answer is_name(const table *t, size_t j, const options *o)
{
    const char *top = cell_at(&t->rows[0], j);
    if (is_missing_number(top, &o->missing_words))
        return UNSAID;
    if (is_quantity(top) || is_date(top))
        return NO;

    words texts = words_create(t->n_rows, true);
    size_t n_numbers = 0, n_texts = 0;
    for (size_t i = 1; i < t->n_rows; i++) {
        const char *cell = cell_at(&t->rows[i], j);
        if (is_quantity(cell) || is_date(cell)) {
            n_numbers++;
        } else if (!is_missing_number(cell, &o->missing_words)) {
            words_add(&texts, cell, 0);
            n_texts++;
        }
    }
    if (n_numbers > n_texts)
        return YES;
    if (words_find(&texts, top) != NOT_FOUND)
        return NO;
    return n_texts > 10 * texts.count ? YES : UNSAID;
}

/* pandas names columns 0, 1, 2... when it has no better names. */
static bool counts_from_zero(const row *r)
{
    const size_t first = !r->cells[0][0];
    double value;
    for (size_t j = first; j < r->width; j++)
        if (!read_number(r->cells[j], '.', &value) || value != (double)(j - first))
            return false;
    return r->width > 2;
}

/* The top row and some below it. Repeats of the top row are left out, as they may be headers. */
static table sample_of(const table *t)
{
    table sample = {.rows = NEW(row, SAMPLE_ROWS)};
    for (size_t i = 0; i < at_most(t->n_rows, SAMPLE_ROWS); i++)
        if (i == 0 || !are_alike(&t->rows[0], &t->rows[i]))
            sample.rows[sample.n_rows++] = t->rows[i];
    return sample;
}

/* The columns must agree. */
static bool starts_with_names(const table *t, const options *o)
{
    const table sample = sample_of(t);
    const row *top = &t->rows[0];
    size_t first[] = {[UNSAID] = NOT_FOUND, [NO] = NOT_FOUND, [YES] = NOT_FOUND};
    for (size_t j = top->width; j-- > 0;)
        first[is_name(&sample, j, o)] = j;
    const bool has_name = first[YES] != NOT_FOUND, has_data = first[NO] != NOT_FOUND;

    const char *mend = "pass --header yes or --header no, or --skip N if the table starts lower";
    if (has_name && has_data)
        stop("line %zu: \"%s\" looks like a column's name, but \"%s\" like data: %s", top->line,
             shown(top->cells[first[YES]]), shown(top->cells[first[NO]]), mend);
    if (has_name == has_data || counts_from_zero(top))
        stop("line %zu, which starts with \"%s\", may be names or data: %s", top->line,
             shown(first_text(top)), mend);
    return has_name;
}

/* With no header below it, only a lone text is surely not a row of the table. */
static void pass_over_title(const row *title, const table *t)
{
    const char *text = first_text(title);
    if (!t->has_header && (count_filled(title) > 1 || is_number(text)))
        stop("line %zu, which starts with \"%s\", has few cells: pass --skip %zu if the table "
             "starts below it, or else --skip %zu",
             title->line, shown(text), t->rows[0].line - 1, title->line - 1);
    note("line %zu is above the table, and is skipped: \"%s\"", title->line, shown(text));
}

static void drop_titles(table *t, const options *o, const words *expected_names)
{
    const size_t first_full = o->has_skip ? 0 : find_first_full_row(t);
    const size_t end = o->has_header == NO ? 0 : o->has_skip ? 1 : first_full + 2;
    const size_t named = find_named_row(t, expected_names, first_full, end);
    const size_t n_titles = named != NOT_FOUND ? named : first_full;

    const row *titles = t->rows;
    t->rows += n_titles;
    t->n_rows -= n_titles;
    t->has_header = o->has_header != UNSAID ? o->has_header == YES
                                            : named != NOT_FOUND || starts_with_names(t, o);
    for (size_t i = 0; i < n_titles; i++)
        pass_over_title(&titles[i], t);
}

/* Files that were joined end to end repeat their header. */
static void drop_headers(table *t, const row *header)
{
    size_t kept = 0;
    for (size_t i = 1; i < t->n_rows; i++) {
        if (are_alike(header, &t->rows[i]))
            note("line %zu repeats the header, and is skipped", t->rows[i].line);
        else
            t->rows[kept++] = t->rows[i];
    }
    t->n_rows = kept;
}

static void drop_totals(table *t)
{
    static const char *const labels[] = {"total", "total:", "totals", "grand total", "sum"};
    const row *last = &t->rows[t->n_rows - 1];
    const char *label = first_text(last);
    if (t->n_rows < 3 || !is_one_of(label, labels, COUNT(labels)))
        return;
    for (size_t i = 0; i < t->n_rows - 1; i++)
        if (is_one_of(first_text(&t->rows[i]), &label, 1))
            return;
    note("line %zu holds totals, and is skipped: \"%s\"", last->line, label);
    t->n_rows--;
}

static _Noreturn void refuse_width(const row *r, const row *usual, char separator)
{
    stop("line %zu, which starts with \"%s\", has %zu cell%s, but line %zu has %zu: mend or delete "
         "the line. A cell that holds the separator (%s) needs quotes; --separator names another",
         r->line, shown(first_text(r)), r->width, r->width == 1 ? "" : "s", usual->line,
         usual->width, separator == '\t' ? "tab" : shown((char[]){separator, '\0'}));
}

/* The header and the data may differ by empty columns at the end, and by nothing else. */
static void check_widths(table *t, const row *top)
{
    const row *usual = t->rows;
    for (size_t i = t->n_rows; i-- > 0;)
        if (t->rows[i].width == t->width)
            usual = &t->rows[i];
    t->width = at_most(usual->width, top->width);

    for (const row *r = t->rows; r < t->rows + t->n_rows; r++) {
        if (r->width != usual->width)
            refuse_width(r, usual, t->separator);
        for (size_t j = t->width; j < r->width; j++)
            if (r->cells[j][0])
                refuse_width(r, top, t->separator);
    }
    for (size_t j = t->width; j < top->width; j++)
        if (top->cells[j][0])
            refuse_width(usual, top, t->separator);
}

/* A separator at the end of each line makes a column with no name and no cell. */
static bool last_column_is_void(const table *t, const row *top)
{
    for (size_t i = 0; i < t->n_rows; i++)
        if (t->rows[i].cells[t->width - 1][0])
            return false;
    return !top->cells[t->width - 1][0];
}

table read_table(const options *o, const words *expected_names)
{
    table t = read_rows(o);
    if (t.n_rows == 0)
        stop("%s has no rows", o->data_path);
    if (t.width < 2 && o->is_training)
        stop("line %zu is one cell, \"%s\", but training needs two columns or more: pass "
             "--separator with the character that parts them",
             t.rows[0].line, shown(first_text(&t.rows[0])));
    drop_titles(&t, o, expected_names);
    const row top = t.rows[0];
    if (t.has_header)
        drop_headers(&t, &top);
    if (t.n_rows == 0)
        stop("%s has no rows below its header on line %zu", o->data_path, top.line);
    drop_totals(&t);
    check_widths(&t, &top);
    for (; last_column_is_void(&t, &top); t.width--)
        t.had_void_column = true;

    t.names = NEW(const char *, t.width);
    for (size_t j = 0; j < t.width; j++)
        t.names[j] = t.has_header && top.cells[j][0] ? top.cells[j] : name_by_position(j);
    return t;
}
