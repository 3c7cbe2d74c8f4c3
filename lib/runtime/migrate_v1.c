/* Rewrites the sections of a version 1 file (docs/file-format.md) as those of the present version.
 *
 * It works on bytes, and checks only what it needs to find its way: the usual reader then checks
 * the result. Most runs of values are the same in both versions, and are copied as they lie. */
#include "runtime/file.h"

#include <math.h>
#include <string.h>

enum { WORD = 8, SECTION_HEADER = 16 };

/* The states of an ELM's learner, as the present version numbers them. */
enum { ELM_EMPTY, ELM_SUMMED, ELM_FACTORED, ELM_DAMPED, ELM_UNSOLVED };

/* Bytes of the old file. */
typedef struct span {
    const unsigned char *start;
    int64_t size;
} span;

typedef struct old_layers {
    int64_t count, n_features, n_hidden, n_outputs;
    span of_each[NN__MAX_HIDDEN_LAYERS + 1];
} old_layers;

typedef struct old_elm {
    double ridge, damped_ridge, gram_noise, weight;
    int64_t rows_at_choice, is_solve_due;
    span rows, damped, unseen_error;
} old_elm;

typedef struct old_model {
    int32_t kind;
    span options, names; /* the latter with the header of each list's section */
    old_layers given, layers;
    int64_t precision, task, activation, is_scaled, is_sparse, fills;
    span encoder, output, report, held;
    int64_t rows_seen, solver;
    span random, steps, optimizer, calibration_and_variation, stacks;
    old_elm elm;
} old_model;

/* ---- Reading version 1 ---------------------------------------------------------------------- */

static span since(const nn__archive *old, int64_t start)
{
    return (span){old->bytes + start, old->position - start};
}

static span take(nn__archive *old, int64_t rows, int64_t cols, int64_t size)
{
    const int64_t start = old->position;
    if (nn__archive_has(old, rows, cols, size, "length"))
        old->position += rows * cols * size;
    return since(old, start);
}

static int64_t take_count(nn__archive *old, int64_t most)
{
    int64_t count = 0;
    nn__archive_integer(old, &count, 0, most, "count");
    return count;
}

/* Narrows `body` to the next section and moves `old` past it, if that has this tag. */
static bool enter(nn__archive *old, const char tag[4], nn__archive *body)
{
    const char padded[WORD] = {tag[0], tag[1], tag[2], tag[3]};
    if (!nn__archive_ok(old) || old->end - old->position < SECTION_HEADER ||
        memcmp(old->bytes + old->position, padded, WORD) != 0)
        return false;
    old->position += WORD;
    const span whole = take(old, 1, take_count(old, NN__MAX_COUNT), 1);
    nn__archive_expect(old, whole.size % WORD == 0, "section length");
    *body = *old;
    body->end = old->position;
    body->position -= whole.size;
    return nn__archive_ok(old);
}

static span rest_of(nn__archive *body)
{
    return take(body, 1, body->end - body->position, 1);
}

static void leave(nn__archive *old, nn__archive *body)
{
    nn__archive_expect(body, body->position == body->end, "section length");
    old->status = body->status;
}

static void read_layers(nn__archive *body, int64_t real_size, old_layers *layers)
{
    layers->count = take_count(body, NN__MAX_HIDDEN_LAYERS + 1);
    layers->n_features = layers->n_outputs = take_count(body, NN__MAX_FEATURES);
    nn__archive_expect(body, layers->count > 0, "number of layers");
    for (int64_t i = 0; i < layers->count; i++) {
        const int64_t start = body->position;
        layers->n_hidden = layers->n_outputs;
        layers->n_outputs = take_count(body, NN__MAX_MLP_UNITS);
        if (take_count(body, 1)) {
            take(body, 1, layers->n_outputs, WORD);
            take(body, take_count(body, NN__MAX_COUNT), 2, WORD);
            take(body, 1, layers->n_outputs, real_size);
        } else {
            take(body, layers->n_hidden + 1, layers->n_outputs, real_size);
        }
        nn__archive_pad(body);
        layers->of_each[i] = since(body, start);
    }
}

static void read_network(nn__archive *body, old_model *m)
{
    m->precision = take_count(body, NN_F64);
    m->task = take_count(body, NN__N_TASKS - 1);
    m->activation = take_count(body, NN__RELU);
    m->is_scaled = take_count(body, 1);
    m->is_sparse = take_count(body, 1);
    read_layers(body, m->precision == NN_F32 ? 4 : 8, &m->layers);
    m->fills = take_count(body, 1);
    m->encoder = take(body, 4, m->layers.n_features, WORD);
    m->output = rest_of(body);
}

static span take_factor(nn__archive *body, const old_layers *layers)
{
    const int64_t start = body->position;
    const int64_t height = take_count(body, layers->n_hidden + 1);
    const int64_t cols = layers->n_hidden + 1 + layers->n_outputs;
    take(body, 1, height * cols - height * (height - 1) / 2 + layers->n_outputs, WORD);
    return since(body, start);
}

static void read_elm(nn__archive *body, const old_layers *layers, old_elm *elm)
{
    nn__archive_reals(body, &elm->ridge, 1, 0, "ridge");
    nn__archive_reals(body, &elm->damped_ridge, 1, 0, "ridge");
    nn__archive_reals(body, &elm->gram_noise, 1, 0, "noise");
    nn__archive_reals(body, &elm->weight, 1, 0, "weight");
    elm->rows_at_choice = take_count(body, NN__MAX_COUNT);
    elm->is_solve_due = take_count(body, 1);
    if (take_count(body, 1))
        elm->rows = take_factor(body, layers);
    if (elm->damped_ridge > 0)
        elm->damped = take_factor(body, layers);
    elm->unseen_error = rest_of(body);
}

static void read_state(nn__archive *body, old_model *m)
{
    m->random = take(body, 1, 1, WORD);
    m->steps = take(body, 1, 1, WORD);
    m->optimizer = take(body, 1, 1, WORD);
    const int64_t start = body->position;
    take(body, 1, 3, WORD);
    take(body, take_count(body, 1), 2 * m->layers.n_features, WORD);
    m->calibration_and_variation = since(body, start);

    if (m->kind == NN_ELM) {
        read_elm(body, &m->layers, &m->elm);
        const bool has_errors = m->task == NN__REGRESS && m->elm.rows.size + m->elm.damped.size > 0;
        nn__archive_expect(body,
                           m->elm.unseen_error.size == has_errors * m->layers.n_outputs * WORD,
                           "section length");
    } else if (take_count(body, 1)) {
        m->stacks = rest_of(body);
    }
}

static void read_model(nn__archive *old, old_model *m)
{
    nn__archive body = {0};
    if (nn__archive_expect(old, enter(old, "OPTS", &body), "options"))
        m->options = rest_of(&body);
    for (const int64_t start = old->position; enter(old, "NAME", &body);)
        m->names = since(old, start);
    if (enter(old, "GIVN", &body)) {
        read_layers(&body, sizeof(double), &m->given);
        leave(old, &body);
    }
    if (!enter(old, "NETW", &body))
        return;
    read_network(&body, m);
    leave(old, &body);
    if (nn__archive_expect(old, enter(old, "RPRT", &body), "report")) {
        const int64_t start = body.position;
        m->rows_seen = take_count(&body, NN__MAX_COUNT);
        m->solver = take_count(&body, NN__N_SOLVERS - 1);
        rest_of(&body);
        m->report = since(&body, start);
        leave(old, &body);
    }
    if (nn__archive_expect(old, enter(old, "STAT", &body), "state")) {
        read_state(&body, m);
        leave(old, &body);
    }
    if (enter(old, "HELD", &body))
        m->held = rest_of(&body);
}

/* ---- Writing the present version ------------------------------------------------------------ */

static void put(nn__archive *out, span bytes)
{
    nn__archive_bytes(out, (void *)bytes.start, bytes.size);
}

static void put_int(nn__archive *out, int64_t value)
{
    nn__archive_bytes(out, &value, sizeof value);
}

static void put_real(nn__archive *out, double value)
{
    nn__archive_bytes(out, &value, sizeof value);
}

/* Real `index` of the last `count` in a span. */
static double real_near_end(span bytes, int64_t count, int64_t index)
{
    double value = 0;
    // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): the span holds those reals
    memcpy(&value, bytes.start + bytes.size - (count - index) * WORD, WORD);
    return value;
}

static void put_section(nn__archive *out, nn__section section, span body)
{
    if (nn__archive_open(out, section, body.size > 0)) {
        put(out, body);
        nn__archive_close(out);
    }
}

static void put_names(nn__archive *out, span names)
{
    for (int64_t at = 0, length = 0; at < names.size; at += SECTION_HEADER + length) {
        memcpy(&length, names.start + at + WORD, WORD);
        put(out, (span){names.start + at + SECTION_HEADER, length});
    }
    nn__archive_close(out);
}

static void put_layers(nn__archive *out, const old_layers *layers, int64_t activation)
{
    put_int(out, layers->count);
    for (int64_t i = 0; i < layers->count; i++) {
        put_int(out, i + 1 < layers->count ? activation : NN__IDENTITY);
        put_int(out, 0); /* links */
        put(out, layers->of_each[i]);
    }
    nn__archive_close(out);
}

static void put_intervals(nn__archive *out, const old_model *m)
{
    const int64_t n = m->layers.n_outputs;
    put_real(out, fmax((double)m->rows_seen - 1, 1));
    for (int64_t t = 0; t < n; t++)
        put_real(out,
                 (real_near_end(m->elm.damped, n, t) + real_near_end(m->elm.unseen_error, n, t)) /
                     m->elm.weight);
    put(out, m->elm.damped);
    nn__archive_close(out);
}

static int64_t scale_of(const old_model *m)
{
    if (m->is_scaled)
        return NN__SCALE_STANDARD;
    const bool was_given = m->kind == NN_ELM
                               ? m->solver == NN__SOLVER_AUTO
                               : m->rows_seen == 0 || m->given.count == m->layers.count;
    return was_given ? NN__SCALE_GIVEN : NN__SCALE_NONE;
}

static void put_predictor(nn__archive *out, const old_model *m)
{
    put_int(out, m->precision);
    put_int(out, m->layers.n_features);
    put_int(out, m->fills);
    put(out, m->encoder);
    nn__archive_close(out);

    nn__archive_require(out, NN__LAYERS_SECTION);
    put_int(out, !m->elm.is_solve_due ? NN__READY
                 : m->rows_seen > 0   ? NN__SOLVE_DUE
                                      : NN__AWAITS_ROWS);
    put_layers(out, &m->layers, m->activation);

    nn__archive_require(out, NN__OUTPUT_SECTION);
    put_int(out, m->task);
    put(out, m->output);
    nn__archive_close(out);

    if (nn__archive_open(out, NN__INTERVALS_SECTION,
                         m->task == NN__REGRESS && m->elm.damped.size > 0))
        put_intervals(out, m);

    nn__archive_require(out, NN__REPORT_SECTION);
    put_int(out, scale_of(m));
    put_int(out, m->fills ? NN__MISSING_MEAN : NN__MISSING_ERROR);
    put_int(out, m->solver != NN__SOLVER_AUTO ? NN__BY_ROWS : NN__NO_VALIDATION);
    put_int(out, m->is_sparse);
    put_real(out, m->elm.ridge);
    put(out, m->report);
    put_int(out, false); /* it had no validation scores */
    put_int(out, false); /* and one ridge for all targets */
    nn__archive_close(out);
}

static int64_t state_of(const old_model *m)
{
    if (m->elm.is_solve_due)
        return m->rows_seen > 0 ? ELM_UNSOLVED : ELM_EMPTY;
    return m->elm.gram_noise > 0 ? ELM_SUMMED : m->elm.damped.size > 0 ? ELM_DAMPED : ELM_FACTORED;
}

static void put_elm(nn__archive *out, const old_model *m)
{
    const old_elm *elm = &m->elm;
    /* Version 1 forgot the noise of Gram sums once it had factored them. That of float64 stands in.
     */
    const double least_ridge = fmax(10 * elm->gram_noise, 1e-13 * elm->weight);
    put_int(out, state_of(m));
    put_real(out, elm->damped_ridge);
    put_real(out, m->solver > NN__SOLVER_SVD ? fmin(elm->ridge, least_ridge) : 0);
    put_real(out, elm->gram_noise);
    put_real(out, elm->weight);
    put_int(out, elm->rows_at_choice == 0);
    put_int(out, elm->rows_at_choice);
    put(out, elm->rows);
    put(out, m->task == NN__REGRESS ? elm->unseen_error : elm->damped);
}

static void put_model(nn__archive *out, const old_model *m)
{
    put_section(out, NN__OPTIONS_SECTION, m->options);
    if (nn__archive_open(out, NN__NAMES_SECTION, m->names.size > 0))
        put_names(out, m->names);
    if (nn__archive_open(out, NN__ENCODER_SECTION, m->layers.count > 0))
        put_predictor(out, m);
    if (nn__archive_open(out, NN__GIVEN_SECTION, m->given.count > 0)) {
        put_int(out, m->given.n_features);
        put_layers(out, &m->given, NN__IDENTITY);
    }
    if (nn__archive_open(out, NN__LEARNER_SECTION, m->stacks.size + m->elm.rows.size > 0)) {
        put(out, m->random);
        put(out, m->calibration_and_variation);
        if (m->kind == NN_ELM) {
            put_elm(out, m);
        } else {
            put(out, m->steps);
            put(out, m->kind == NN_MLP ? m->optimizer : (span){0});
            put(out, m->stacks);
        }
        nn__archive_close(out);
    }
    put_section(out, NN__WARMUP_SECTION, m->held);
}

void nn__migrate_version_1(nn__arena *arena, int32_t kind, nn__archive *reader)
{
    old_model model = {.kind = kind};
    read_model(reader, &model);
    if (!nn__archive_expect(reader, reader->position == reader->end, "section"))
        return;

    nn__archive measure = {.position = NN__FILE_HEADER};
    put_model(&measure, &model);
    nn__archive out = {.bytes = NN__NEW(arena, unsigned char, measure.position),
                       .position = NN__FILE_HEADER};
    if (!nn__archive_allocated(reader, arena))
        return;
    put_model(&out, &model);
    *reader = (nn__archive){true, out.bytes, NN__FILE_HEADER, .end = out.position};
}
