/* An ELM's fit: it settles the hidden layer on a sample of the rows, and then learns them all.
 *
 * Layers are tried in doubling sizes. Each is the pilot of the next, whose units follow its slopes,
 * and with hidden = auto the doubling ends when it no longer pays. */
#include "train/elm/draw.h"
#include "train/elm/effects.h"
#include "train/elm/link.h"
#include "train/elm/routes.h"
#include "train/elm/select.h"
#include "train/training.h"

/* A named layer has pilots up to a quarter of its size, within these bounds. Larger ones would give
 * it better units, and take longer than a fit on very many rows does. */
enum { FIRST_UNITS = 32, PILOT_UNITS = 64, MOST_PILOT_UNITS = 256, MOST_UNITS = 2048 };

/* Layers up to ALWAYS_TRIED cost little, and some targets show nothing to smaller ones. */
enum { ALWAYS_TRIED = 256, UNITS_PER_INPUT = 9 };

/* A doubling is tried if it promises to take off this share of the loss for each of its units. */
static const double gain_per_unit = 8e-5;

/* It is kept if it takes off the loss of this many validation rows. */
static const double margin_rows = 6;

/* A regressor's loss below the first is a close fit, and below the second as close as need be. */
static const double close_loss = 0.05;
static const double exact_loss = 1e-9;

typedef struct search {
    nn__job *job;
    nn__fitted *fitted;
    nn__dataset data;
    nn__study study;
    nn__pool pool;
    nn__units links;
    bool needs_exact; /* the last trial did, and so will a larger one */

    /* The model before any layer was tried. */
    const nn__block *mark;
    nn__elm empty;
    nn__report report;
} search;

/* Where validation cannot choose, more units never hurt beside a ridge, so only time bounds them.
 */
static int64_t units_by_rule(const nn__job *job, const nn__dataset *data)
{
    const int64_t n_rows = data->n_weighted_rows;
    const int64_t most = n_rows >= 32768 && data->x.cols >= 64 ? 2048 : 1024;
    return nn__max(nn__clamp(nn__round_up(8 * n_rows, 64), 64, most),
                   nn__min(4 * job->options->keep, NN__MAX_ELM_UNITS));
}

/* 0 if validation is to choose. A stream's first rows do not tell what its later ones will need. */
static int64_t settled_units(const nn__job *job, const nn__dataset *data)
{
    const nn__layer *given = job->model->training->given.layers;
    if (job->options->hidden.count > 0 || given)
        return job->options->hidden.count > 0 ? job->options->hidden.units[0] : given->n_units;
    return nn__elm_is_plain(job) || data->role != NN__FIT || job->options->keep > 0
               ? units_by_rule(job, data)
               : 0;
}

static bool draws_from_data(const nn__job *job)
{
    return job->options->init == NN__INIT_DATA && job->model->training->given.n_layers == 0;
}

/* Units that are drawn from the data wait for the fit. */
nn_status nn__elm_create_layers(nn__job *job, nn__fitted *fitted, const nn__dataset *data)
{
    const nn__options *options = job->options;
    const nn__layer *given = job->model->training->given.layers;
    const int64_t n_units = settled_units(job, data);
    nn__predictor *predictor = &fitted->predictor;
    if (options->keep > n_units)
        return nn__fail(NN_ERROR_OPTION, "keep = %lld, but there are only %lld hidden units",
                        LLD(options->keep), LLD(n_units));
    if (given && options->activation == NN__RBF)
        return nn__fail_radial_given();
    predictor->n_layers = 2;
    predictor->layers = NN__NEW(&fitted->arena, nn__layer, 2);
    NN__TRY(fitted->arena.status);
    predictor->layers[1] =
        nn__layer_create(&fitted->arena, predictor->kernels, draws_from_data(job) ? 0 : n_units,
                         nn__dataset_outputs(data));
    predictor->layers[0].activation = options->activation;
    if (!given)
        return draws_from_data(job) ? fitted->arena.status : nn__draw_blindly(job, fitted, n_units);

    NN__TRY(nn__check_layer_size(nn__n_values(&predictor->encoder), n_units));
    predictor->layers[0] = nn__layer_create(&fitted->arena, predictor->kernels,
                                            nn__n_values(&predictor->encoder), n_units);
    predictor->layers[0].activation = options->activation;
    NN__TRY(fitted->arena.status);
    return nn__predictor_adopt_layer(&job->scratch, predictor, 0, given);
}

/* Drops what the last layer learnt, and makes these units the layer. */
static nn_status start_with(search *s, const nn__units *units)
{
    nn__arena_rewind(&s->fitted->arena, s->mark);
    *nn__elm_of(s->fitted) = s->empty;
    s->fitted->report = s->report;
    if (s->study.out_of_fold.scores.cols == 0 && units->n_linear > 0)
        s->study.link_bound =
            1.001 * s->data.reach *
            units->inputs.entries[units->inputs.starts[units->count - units->n_linear]].value;
    return nn__replace_layers(s->fitted, units);
}

static nn_status draw(search *s, int64_t n_units, nn__units *units)
{
    const double gain = nn__link_gain(&s->study, &s->links, s->data.n_weighted_rows, n_units);
    NN__TRY(nn__draw_units(&s->job->scratch, &s->pool, n_units, &s->links, gain, units));
    return start_with(s, units);
}

static bool follows_slopes(const search *s)
{
    return s->pool.is_narrow && s->job->options->activation != NN__RBF;
}

/* A trial does not depend on the caller's ridge, solver or forgetting, so nor does the layer. */
static nn_status try_layer(search *s, int64_t n_units, nn__units *units, double *loss)
{
    if (s->fitted->predictor.layers->n_units > 0 && follows_slopes(s))
        NN__TRY(nn__pool_follow(&s->pool));
    NN__TRY(draw(s, n_units, units));
    nn__dataset rows = nn__study_rows(&s->study, n_units);
    rows.role = NN__FIT;
    nn__elm_of(s->fitted)->ridge = NN__AUTO;
    NN__TRY(nn__elm_fit_outputs(s->job, s->fitted, &s->study, &rows,
                                s->needs_exact ? NN__SOLVER_SVD : NN__SOLVER_AUTO, loss));
    s->needs_exact = s->fitted->report.solver == NN__SOLVER_SVD;
    if (s->data.task == NN__REGRESS)
        s->pool.effect_share = fmin(s->pool.effect_share, *loss / close_loss);
    return NN_OK;
}

static nn_status draw_after_pilots(search *s, int64_t n_units)
{
    nn__units units;
    double loss = 0;
    const int64_t most = nn__clamp(n_units / 4, PILOT_UNITS, MOST_PILOT_UNITS);
    for (int64_t size = nn__min(FIRST_UNITS, nn__round_up(n_units, 8));
         follows_slopes(s) && size <= nn__min(most, n_units + 8); size *= 2)
        NN__TRY(try_layer(s, size, &units, &loss));
    if (follows_slopes(s))
        NN__TRY(nn__pool_follow(&s->pool));
    return draw(s, n_units, &units);
}

/* With many inputs, a small layer sees too little of them for validation to judge it by. */
static int64_t fewest_units(const search *s)
{
    const int64_t cheap = nn__clamp(300000 / s->data.n_weighted_rows, 512, 1024);
    return nn__min(UNITS_PER_INPUT * nn__n_values(&s->fitted->predictor.encoder), cheap);
}

/* Leaves the best layer in place, and solved if it was the last. */
static nn_status choose_layer(search *s)
{
    const int64_t n_rows = s->data.n_weighted_rows;
    const int64_t fewest = fewest_units(s);
    const int64_t surely_tried = nn__max(fewest, nn__min(n_rows, ALWAYS_TRIED));
    const double margin = margin_rows * fmin(s->study.row_share, 0.02);
    const double row_loss = 1 / sqrt((double)nn__n_outputs(&s->fitted->predictor));
    nn__units best = {0};
    double least = INFINITY;
    double earlier[2] = {INFINITY, INFINITY}; /* the last losses, from the latest back */
    for (int64_t n_units = FIRST_UNITS;; n_units *= 2) {
        nn__units units;
        double loss = 0;
        NN__TRY(try_layer(s, n_units, &units, &loss));
        const bool is_best =
            n_units <= nn__max(fewest, FIRST_UNITS) ||
            loss < least - log2((double)n_units / (double)(best.count - best.n_linear)) * margin *
                               (s->data.task == NN__REGRESS ? least : row_loss);
        if (is_best) {
            best = units;
            least = loss;
        }
        /* The next doubling should gain about as much as the last two did. */
        const double gain = log(earlier[1] / loss) / 2;
        const bool pays = gain > gain_per_unit * 2 * (double)n_units && n_units < 2 * n_rows;
        if ((!pays && 2 * n_units > surely_tried) || loss < exact_loss ||
            n_units >= MOST_UNITS >> s->needs_exact || s->job->is_stopped)
            return is_best ? NN_OK : start_with(s, &best);
        earlier[1] = earlier[0] < INFINITY ? earlier[0] : loss;
        earlier[0] = loss;
    }
}

/* Whether the last trial is the fit that the caller asked for. */
static bool is_finished(const search *s)
{
    return nn__elm_of(s->fitted)->state != NN__ELM_EMPTY &&
           s->fitted->report.rows_seen == s->data.x.rows && s->job->options->ridge == NN__AUTO &&
           s->job->options->solver == NN__SOLVER_AUTO;
}

nn_status nn__elm_fit(nn__job *job, nn__fitted *fitted, const nn__dataset *data)
{
    const nn__predictor *predictor = &fitted->predictor;
    search s = {job,
                fitted,
                *data,
                .mark = fitted->arena.newest,
                .empty = *nn__elm_of(fitted),
                .report = fitted->report};
    NN__TRY(nn__study_open(job, fitted, &s.data, &s.study));
    if (draws_from_data(job)) {
        NN__TRY(nn__fit_effects(job, predictor, &s.study));
        NN__TRY(nn__pool_open(&job->scratch, fitted, &s.study, data->n_weighted_rows, &s.pool));
        /* Where inputs are many, a layer has no pilots and gains from each doubling for long. */
        const int64_t settled = settled_units(job, data);
        const int64_t n_units =
            settled > 0 || s.pool.is_narrow ? settled : units_by_rule(job, data);
        NN__TRY(nn__choose_links(job, predictor, n_units, &s.study, &s.links));
        NN__TRY(n_units > 0 ? draw_after_pilots(&s, n_units) : choose_layer(&s));
    }
    if (is_finished(&s))
        return NN_OK;

    nn__units units = {0};
    if (job->options->keep > 0)
        NN__TRY(nn__select_units(job, fitted, &s.study, job->options->keep, &units));
    else if (nn__elm_of(fitted)->state != NN__ELM_EMPTY)
        units = nn__units_of(&job->scratch, predictor->layers);
    NN__TRY(job->scratch.status);
    if (units.count > 0)
        NN__TRY(start_with(&s, &units));
    double loss = 0;
    return nn__elm_fit_outputs(job, fitted, &s.study, &s.data, job->options->solver, &loss);
}
