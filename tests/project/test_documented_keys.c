/* The tables of docs/options.md against nn_describe_key. */
#include "support/check.h"

#include <stdio.h>
#include <string.h>

enum { MOST_ROWS = 200, ALL_KINDS = 1 << NN_PERCEPTRON | 1 << NN_MLP | 1 << NN_ELM };

typedef struct row {
    char key[64];
    char initial[64]; /* an option's default */
    int32_t is_option;
    int kinds;
} row;

static int kinds_in(const char *text)
{
    if (strstr(text, "every model") || strcmp(text, "all ") == 0)
        return ALL_KINDS;
    return (strstr(text, "erceptron") ? 1 << NN_PERCEPTRON : 0) |
           (strstr(text, "MLP") ? 1 << NN_MLP : 0) | (strstr(text, "ELM") ? 1 << NN_ELM : 0);
}

/* An option's kinds are in the heading above it, and a result's in its third cell. */
static int read_rows(int32_t kind, row rows[MOST_ROWS])
{
    FILE *page = fopen(TESTS_FOLDER "/../docs/options.md", "r");
    assert_non_null(page);
    int count = 0;
    int heading = 0;
    for (char line[2048]; count < MOST_ROWS && fgets(line, sizeof line, page);) {
        char models[64];
        row r = {.kinds = heading};
        if (strncmp(line, "## ", 3) == 0)
            heading = kinds_in(line);
        else if (sscanf(line, "| `%63[^`]` | `%63[^`]", r.key, r.initial) == 2)
            r.is_option = 1;
        else if (sscanf(line, "| `%63[^`]` | %*s | %63[^|]", r.key, models) == 2)
            r.kinds = kinds_in(models);
        if (r.key[0] && (r.kinds & 1 << kind))
            rows[count++] = r;
    }
    fclose(page);
    return count;
}

/* Takes the key's row out of the list. */
static row take_row(row *rows, int *count, const char *key, int32_t kind)
{
    for (int i = 0; i < *count; i++) {
        const row found = rows[i];
        if (strcmp(found.key, key) == 0) {
            rows[i] = rows[--*count];
            return found;
        }
    }
    fail_msg("the page lacks %s for kind %d", key, kind);
    return (row){0};
}

static void check_kind(int32_t kind)
{
    row rows[MOST_ROWS];
    int count = read_rows(kind, rows);
    nn_model *model = model_with(kind, "");
    for (int64_t index = 0;; index++) {
        const char *key = NULL;
        int32_t is_option = 0;
        assert_ok(nn_describe_key(kind, index, &key, NULL, &is_option));
        if (!key)
            break;
        const row documented = take_row(rows, &count, key, kind);
        char initial[1024] = "";
        if (is_option)
            assert_ok(nn_get_text(model, key, initial, sizeof initial));
        if (is_option != documented.is_option || strcmp(initial, documented.initial) != 0)
            fail_msg("%s starts as \"%s\", not \"%s\"", key, initial, documented.initial);
    }
    nn_model_destroy(model);
    if (count > 0)
        fail_msg("the page has %s, which kind %d lacks", rows[0].key, kind);
}

static void the_page_lists_each_key_of_each_kind_with_its_default(void **state)
{
    (void)state;
    for (int32_t kind = NN_PERCEPTRON; kind <= NN_ELM; kind++)
        check_kind(kind);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_page_lists_each_key_of_each_kind_with_its_default),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
