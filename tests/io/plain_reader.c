#include "io/plain_reader.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { HEADER = 32, CHECKSUM = 32 };

typedef struct cursor {
    const unsigned char *file;
    int64_t at, end;
} cursor;

static uint64_t next_bits(cursor *c, int size)
{
    assert_true(c->at + size <= c->end);
    uint64_t bits = 0;
    for (int i = 0; i < size; i++)
        bits |= (uint64_t)c->file[c->at++] << 8 * i;
    return bits;
}

static int64_t next_int(cursor *c)
{
    return (int64_t)next_bits(c, 8);
}

static double next_real(cursor *c, int size)
{
    const uint64_t bits = next_bits(c, size);
    const union {
        uint64_t bits;
        double value;
    } wide = {bits};
    const union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)bits};
    return size == 8 ? wide.value : narrow.value;
}

static const char *next_text(cursor *c)
{
    const char *text = (const char *)c->file + c->at;
    c->at += (int64_t)strlen(text) + 1;
    return text;
}

static void skip_pad(cursor *c)
{
    while (c->at % 8)
        assert_int_equal(next_bits(c, 1), 0);
}

/* Returns a cursor on `count` values and moves past them, and past the padding. */
static cursor next_array(cursor *c, int64_t count, int size)
{
    const cursor array = {c->file, c->at, c->at + count * size};
    c->at = array.end;
    skip_pad(c);
    return array;
}

static double real_at(cursor array, int64_t index, int size)
{
    array.at += index * size;
    return next_real(&array, size);
}

static int32_t index_at(cursor array, int64_t index)
{
    array.at += index * 4;
    return (int32_t)next_bits(&array, 4);
}

/* Returns a cursor on the body, and moves past it. */
static cursor next_section(cursor *c, const char **tag)
{
    *tag = (const char *)c->file + c->at;
    assert_in_range(next_bits(c, 8) >> 32, 0, 1);
    const int64_t length = next_int(c);
    assert_int_equal(length % 8, 0);
    c->at += length;
    return (cursor){c->file, c->at - length, c->at};
}

/* Empty if there is none. */
static cursor find_section(snapshot file, const char *wanted)
{
    cursor c = {file.bytes, HEADER, file.size - CHECKSUM};
    for (const char *tag = NULL; c.at < c.end;) {
        const cursor body = next_section(&c, &tag);
        if (strncmp(tag, wanted, 4) == 0)
            return body;
    }
    return c;
}

void plain_list_sections(snapshot file, char tags[128])
{
    cursor c = {file.bytes, 0, file.size};
    uint64_t sums[4] = {0};
    while (c.at < file.size - CHECKSUM) {
        sums[0] += next_bits(&c, 4);
        for (int k = 1; k < 4; k++)
            sums[k] += sums[k - 1];
    }
    for (int k = 0; k < 4; k++)
        assert_int_equal(next_bits(&c, 8), sums[k]);

    assert_memory_equal(file.bytes, "\x89\x53\x4e\x4e\x0d\x0a\x1a\x0a", 8);
    c = (cursor){file.bytes, 8, file.size - CHECKSUM};
    assert_int_equal(next_int(&c), 2);
    int used = snprintf(tags, 128, "%d", (int)next_int(&c));
    assert_int_equal(next_int(&c), file.size);
    for (const char *tag = NULL; c.at < c.end;
         used += snprintf(tags + used, 128 - used, " %.4s%s", tag, tag[4] ? "" : "?"))
        next_section(&c, &tag);
    assert_int_equal(c.at, c.end);
}

const char *plain_option(snapshot file, const char *key)
{
    cursor c = find_section(file, "OPTS");
    for (const char *name = next_text(&c); *name; name = next_text(&c)) {
        const char *value = next_text(&c);
        if (strcmp(name, key) == 0)
            return value;
    }
    return NULL;
}

int64_t plain_code(snapshot file, int64_t column, const char *level)
{
    for (cursor c = find_section(file, "LEVL"); c.at < c.end; skip_pad(&c)) {
        const int is_wanted = next_int(&c) == column;
        for (int64_t code = 0, count = next_int(&c); code < count; code++)
            if (strcmp(next_text(&c), level) == 0 && is_wanted)
                return code;
    }
    return -1;
}

/* ---- The network ---------------------------------------------------------------------------- */

typedef struct vector {
    int64_t count;
    double values[PLAIN_MOST_VALUES];
} vector;

static vector next_vector(cursor *c, int64_t count)
{
    assert_in_range(count, 1, PLAIN_MOST_VALUES);
    vector v = {count, {0}};
    for (int64_t i = 0; i < count; i++)
        v.values[i] = next_real(c, 8);
    return v;
}

static double activate(int64_t activation, double z)
{
    const double results[] = {z,      (z > 0) - (z < 0), tanh(z), 1 / (1 + exp(-z)), fmax(z, 0),
                              sin(z), exp(fmin(z, 0))};
    return results[activation];
}

static void add_sparse_weights(cursor *c, const vector *x, vector *z)
{
    cursor starts = next_array(c, z->count + 1, 8);
    for (int64_t j = 0, entry = next_int(&starts); j < z->count; j++) {
        for (const int64_t end = next_int(&starts); entry < end; entry++) {
            const int64_t input = next_int(c);
            z->values[j] += x->values[input] * next_real(c, 8);
        }
    }
}

static void add_weights(cursor *c, int size, int is_grouped, const vector *x, vector *z)
{
    const int64_t n_groups = is_grouped ? next_int(c) : 1;
    const int64_t n_shared = is_grouped ? next_int(c) : 0;
    const int64_t n_own = (x->count - n_shared) / n_groups;
    for (int64_t i = 0; i < n_shared + n_own; i++) {
        for (int64_t j = 0; j < z->count; j++) {
            const int64_t group = j / (z->count / n_groups);
            const int64_t input = i < n_shared   ? i
                                  : n_shared > 0 ? n_shared + (i - n_shared) * n_groups + group
                                                 : group * n_own + i;
            z->values[j] += x->values[input] * next_real(c, size);
        }
    }
}

static vector next_layer(cursor *c, int size, const vector *x)
{
    const int64_t activation = next_int(c);
    const int64_t n_links = next_int(c);
    vector z = {next_int(c), {0}};
    assert_in_range(z.count, 1, PLAIN_MOST_VALUES);
    const int64_t kind = next_int(c);
    if (kind == 1)
        add_sparse_weights(c, x, &z);
    else
        add_weights(c, size, kind == 2, x, &z);
    for (int64_t j = 0; j < z.count; j++)
        z.values[j] += next_real(c, size);
    skip_pad(c);
    for (int64_t j = 0; j < z.count - n_links; j++) {
        const double sharpness = activation == 6 ? next_real(c, 8) : 0;
        for (int64_t i = 0; i < x->count; i++)
            z.values[j] -= sharpness * x->values[i] * x->values[i];
        z.values[j] = activate(activation, z.values[j]);
    }
    return z;
}

static vector next_encoder(cursor *c, const double *row)
{
    const int64_t n_features = next_int(c);
    const int64_t fills = next_int(c);
    const vector center = next_vector(c, n_features);
    const vector gain = next_vector(c, n_features);
    const vector limit = next_vector(c, n_features);
    vector x = next_vector(c, n_features);
    for (int64_t j = 0; j < n_features; j++) {
        const double value = fills && isnan(row[j]) ? x.values[j] : row[j];
        x.values[j] = fmax(-limit.values[j],
                           fmin((value - center.values[j]) * gain.values[j], limit.values[j]));
    }
    return x;
}

enum { GAP, NUMBER, CATEGORY };

static double position_of(double cell, int64_t kind, cursor keys, int64_t n_keys)
{
    if (kind == CATEGORY && cell >= 0 && cell < (double)n_keys)
        return fmax(index_at(keys, (int64_t)cell), 0);
    double position = 0;
    for (int64_t k = 1; kind == NUMBER && k < n_keys; k++) {
        const double low = real_at(keys, k - 1, 8);
        position += fmin(fmax((cell - low) / (real_at(keys, k, 8) - low), 0), 1);
    }
    return position;
}

static double interpolate(cursor rows, int size, int64_t width, double position, int64_t k)
{
    const double low = real_at(rows, (int64_t)floor(position) * width + k, size);
    const double high = real_at(rows, (int64_t)ceil(position) * width + k, size);
    return low + (position - floor(position)) * (high - low);
}

/* Replaces its column's own value, and sets its flag and appends its learnt values in `x`. */
static void next_table(cursor *c, int size, int64_t n_members, const double *row, vector *own,
                       vector *x)
{
    const int64_t column = next_int(c);
    const int64_t kind = next_int(c);
    const int64_t n_keys = next_int(c);
    const int64_t n_rows = next_int(c);
    const int64_t width = next_int(c) * n_members;
    const double missing = next_real(c, 8);
    const cursor keys = next_array(c, n_keys, kind == CATEGORY ? 4 : 8);
    const cursor values = next_array(c, n_rows, 8);
    const cursor flags = next_array(c, n_rows, 4);
    const cursor learnt = next_array(c, n_rows * width, size);

    const double position =
        isnan(row[column]) ? missing : position_of(row[column], kind, keys, n_keys);
    if (kind != GAP)
        own->values[column] = interpolate(values, 8, 1, position, 0);
    if (index_at(flags, (int64_t)position) >= 0)
        x->values[index_at(flags, (int64_t)position)] = 1;
    assert_in_range(x->count + width, 1, PLAIN_MOST_VALUES);
    for (int64_t k = 0; k < width; k++)
        x->values[x->count++] = interpolate(learnt, size, width, position, k);
}

static vector next_tables(cursor *c, int size, const double *row, vector own)
{
    const int64_t has_slots = next_int(c);
    vector x = {next_int(c), {0}};
    const cursor slots = next_array(c, has_slots * own.count, 4);
    const int64_t n_members = next_int(c);
    for (int64_t n_tables = next_int(c); n_tables > 0; n_tables--)
        next_table(c, size, n_members, row, &own, &x);
    for (int64_t j = 0; j < own.count; j++) {
        const int64_t slot = has_slots ? index_at(slots, j) : j;
        if (slot >= 0)
            x.values[slot] = own.values[j];
    }
    return x;
}

static void find_probabilities(plain_answer *answer, const vector *link, int64_t n_labels)
{
    double total = 0;
    for (int64_t j = 0; j < answer->n_outputs; j++) {
        const double s = answer->scores[j];
        const double logit = link->values[0] * s + link->values[1] * s * fabs(s);
        total += answer->probabilities[j] = n_labels > 2 ? exp(logit) : 1 / (1 + exp(-logit));
    }
    for (int64_t j = 0; n_labels > 2 && j < n_labels; j++)
        answer->probabilities[j] /= total;
    if (n_labels == 2) {
        answer->probabilities[1] = total;
        answer->probabilities[0] = 1 - total;
    }
    answer->n_probabilities = n_labels ? n_labels : answer->n_outputs;
}

static plain_answer next_outputs(cursor *c, vector z)
{
    const int64_t task = next_int(c);
    plain_answer answer = {.n_outputs = z.count};
    memcpy(answer.scores, z.values, sizeof answer.scores);
    const vector link = next_vector(c, 2);
    if (task == 1) {
        const vector center = next_vector(c, z.count);
        const vector scale = next_vector(c, z.count);
        for (int64_t j = 0; j < z.count; j++)
            answer.scores[j] = z.values[j] * scale.values[j] + center.values[j];
        return answer;
    }
    const int64_t n_labels = task == 0 ? next_int(c) : 0;
    int64_t best = n_labels == 2 && z.values[0] > 0;
    for (int64_t k = 1; k < z.count; k++)
        best = z.values[k] > z.values[best] ? k : best;
    for (int64_t k = 0; k < n_labels; k++) {
        const int64_t label = next_int(c);
        answer.label = k == best ? label : answer.label;
    }
    find_probabilities(&answer, &link, n_labels);
    return answer;
}

plain_answer plain_predict(snapshot file, const double *row)
{
    cursor c = find_section(file, "ENCD");
    const int size = next_int(&c) == 1 ? 4 : 8;
    vector values = next_encoder(&c, row);
    assert_int_equal(c.at, c.end);

    c = find_section(file, "TABL");
    if (c.at < c.end)
        values = next_tables(&c, size, row, values);
    assert_int_equal(c.at, c.end);

    c = find_section(file, "LAYR");
    assert_int_equal(next_int(&c), 0); /* it is ready */
    for (int64_t n_layers = next_int(&c); n_layers > 0; n_layers--)
        values = next_layer(&c, size, &values);
    assert_int_equal(c.at, c.end);

    c = find_section(file, "OUTP");
    const plain_answer answer = next_outputs(&c, values);
    assert_int_equal(c.at, c.end);
    return answer;
}
