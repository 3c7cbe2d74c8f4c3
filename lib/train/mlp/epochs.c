/* The members of an MLP go through each epoch side by side, and are then judged together. */
#include "train/mlp/epochs.h"

#include "train/layers.h"
#include "train/mlp/descent.h"

enum { SCORED_ROWS = 96, LEAST_PATIENCE = 10 };

/* A step is split among threads only in parts of this many multiply-adds and rows: smaller ones
 * spend more on meeting than they save. */
static const double part_work = 1e6;
enum { PART_ROWS = 12 };

typedef struct trainer {
    nn__job *job;
    nn__fitted *fitted;
    const nn__dataset *data;
    nn__recipe recipe;
    int64_t n_members;
    nn__descent *descents;
    double epoch_work;
    int64_t n_workers; /* that take members */

    enum { NO_VALIDATION, OUR_VALIDATION, CALLERS_VALIDATION } validation;
    nn__dataset given; /* the caller's validation set */
    double spread; /* of a regressor's scored targets: half their summed squares about the mean */

    /* The round in hand. */
    double from, to;
    atomic_bool *is_half_done;
} trainer;

static nn_status open_given_set(trainer *t, nn__cells *cells)
{
    const nn__dataset *training = t->data;
    const nn__encoder *encoder = &t->fitted->predictor.encoder;
    const nn_matrix *x = &t->job->context->validation_x;
    const nn_matrix *y = &t->job->context->validation_y;
    if (x->cols != training->x.cols || y->cols != training->y.cols)
        return nn__fail(
            NN_ERROR_ARGUMENT,
            "the validation set has %lld and %lld columns, but x and y have %lld and %lld",
            LLD(x->cols), LLD(y->cols), LLD(training->x.cols), LLD(training->y.cols));
    NN__TRY(nn__check_cells(encoder, "validation x", x, NN__MAX_MAGNITUDE));
    NN__TRY(nn__check_values("validation y", y, NN__MAX_MAGNITUDE, NN__NAN_REFUSED));
    NN__TRY(nn__dataset_open(&t->job->scratch, x, y, training->task, training->labels, NULL,
                             &t->given));
    if (t->given.labels.count != training->labels.count)
        return nn__fail(NN_ERROR_DATA, "the validation set has a label that y lacks");
    t->given.tiles = training->tiles;
    t->given.class_weights = training->class_weights;
    return nn__cells_create(&t->job->scratch, &t->fitted->predictor, &t->given, cells);
}

static nn_status open_scorer(trainer *t, const nn__dataset *data, nn__cells cells, nn__rows rows,
                             nn__descent *d)
{
    nn__arena *arena = &t->job->scratch;
    d->scored = rows;
    d->best_loss = INFINITY;
    d->best = nn__layers_like(arena, d->member.blocks, d->member.n_blocks);
    d->average = nn__layers_like(arena, d->member.blocks, d->member.n_blocks);
    d->spare = nn__layers_like(arena, d->member.blocks, d->member.n_blocks);
    d->scorer = (nn__backprop){&t->fitted->predictor, &d->member, .data = data};
    return nn__backprop_create(arena, cells, nn__clamp(rows.count, 1, SCORED_ROWS), 1, &d->scorer);
}

static nn_status open_trainer(trainer *t)
{
    nn__job *job = t->job;
    nn__arena *arena = &job->scratch;
    const nn__dataset *data = t->data;
    const nn__predictor *predictor = &t->fitted->predictor;
    nn__learner *learner = t->fitted->learner;
    const nn__mlp *state = learner->state;
    t->n_members = predictor->encoder.tables.n_members;
    t->descents = NN__NEW(arena, nn__descent, t->n_members);
    t->is_half_done = NN__NEW(arena, atomic_bool, t->n_members);
    NN__TRY(arena->status);
    for (int64_t m = 0; m < t->n_members; m++)
        NN__TRY(nn__member_open(arena, t->fitted, m, &t->descents[m].member));
    NN__TRY(nn__mlp_recipe(job, t->fitted, &t->descents->member, data, &t->recipe));

    nn__cells cells;
    nn__cells given_cells = {0};
    nn__folds folds = {.kind = NN__NO_VALIDATION};
    const bool is_given = data->role == NN__FIT && job->context->validation_x.format;
    NN__TRY(nn__cells_create(arena, predictor, data, &cells));
    if (is_given)
        NN__TRY(open_given_set(t, &given_cells));
    else if (t->recipe.held_share > 0)
        NN__TRY(nn__make_folds(job, &predictor->encoder, data, &learner->random, &folds));

    const double row_work = 3 * nn__predictor_work(predictor, data->row_values);
    const int64_t batch_rows = nn__min(t->recipe.batch_size, data->n_weighted_rows);
    t->epoch_work = row_work * (double)data->n_weighted_rows;
    const int n_workers = nn__job_workers(job, t->epoch_work * (double)t->recipe.epochs);
    const int64_t n_parts =
        (int64_t)fmin(row_work * (double)batch_rows / part_work, (double)batch_rows / PART_ROWS);
    t->n_workers = nn__min(n_workers, t->n_members);

    int64_t n_scored = 0;
    for (int64_t m = 0; m < t->n_members; m++) {
        nn__descent *d = &t->descents[m];
        const int64_t first_block = m * d->member.n_blocks;
        d->options = job->options;
        d->noise = 0.3;
        d->place = t->n_members > 1 ? 2.0 * (double)m / (double)(t->n_members - 1) - 1 : 0;
        d->recipe = &t->recipe;
        d->random = m == 0 ? learner->random : (nn__random){nn__random_bits(&t->descents->random)};
        d->n_steps_before = state->n_steps;
        /* The last member holds out the last rows of a series. */
        const int64_t width = (int64_t)ceil(t->recipe.held_share * NN__PLACES);
        NN__TRY(
            nn__split_rows(arena, &folds, data,
                           ((m + 1) * NN__PLACES / t->n_members + NN__PLACES - width) % NN__PLACES,
                           width, &d->split));
        d->backprop =
            (nn__backprop){predictor,
                           &d->member,
                           data,
                           state->first_moments + first_block,
                           state->second_moments ? state->second_moments + first_block : NULL,
                           .team = t->n_members == 1 ? job->team : NULL};
        NN__TRY(nn__backprop_create(
            arena, cells, batch_rows,
            t->n_members == 1 && t->recipe.dropout == 0 ? nn__clamp(n_parts, 1, n_workers) : 1,
            &d->backprop));
        if (is_given)
            NN__TRY(
                open_scorer(t, &t->given, given_cells, (nn__rows){NULL, 0, t->given.x.rows}, d));
        else if (width > 0)
            NN__TRY(open_scorer(t, data, cells,
                                (nn__rows){d->split.rows, d->split.n_trained, d->split.n_held}, d));
        n_scored += d->scored.count;
    }
    if (n_scored == 0 && data->role == NN__FIT && job->options->validation_fraction > 0)
        return nn__fail(
            NN_ERROR_DATA,
            "validation_fraction leaves none of %lld rows to validate on, or too few to train on",
            LLD(data->n_weighted_rows));
    t->validation = n_scored == 0                                       ? NO_VALIDATION
                    : is_given || job->options->validation_fraction > 0 ? CALLERS_VALIDATION
                                                                        : OUR_VALIDATION;
    if (data->role == NN__FIT)
        t->fitted->report.validation = n_scored == 0 ? NN__NO_VALIDATION
                                       : is_given    ? NN__BY_GIVEN_SET
                                                     : folds.kind;
    return NN_OK;
}

/* The members' work is laid end to end, and cut evenly. A worker starts with the first part of the
 * member that it shares with the next worker, and so has finished that long before it is needed. */
static void run_members(void *context, int64_t task, int worker)
{
    (void)worker;
    const trainer *t = context;
    const int64_t start = task * t->n_members; /* a member is n_workers of these units */
    const int64_t end = start + t->n_members;
    for (int64_t m = (end - 1) / t->n_workers; m >= start / t->n_workers; m--) {
        const double share = fmin((double)(end - m * t->n_workers) / (double)t->n_workers, 1);
        if (m * t->n_workers < start)
            nn__wait_for(&t->is_half_done[m]);
        nn__descent_advance(&t->descents[m],
                            share < 1 ? t->from + share * (t->to - t->from) : t->to,
                            t->validation != NO_VALIDATION);
        t->is_half_done[m] = true;
    }
}

/* The mean loss of the epoch so far. */
static double training_loss(const trainer *t)
{
    double sum = 0;
    for (const nn__descent *d = t->descents; d < t->descents + t->n_members; d++) {
        const double loss = d->loss / (double)d->n_rows_done;
        sum += loss < 1e9 * fmax(d->first_loss, 1) ? loss : INFINITY;
    }
    return sum / (double)t->n_members;
}

/* Leaves t->to below 1 if the callback stops it. */
static nn_status run_epoch(trainer *t)
{
    const nn__report *report = &t->fitted->report;
    const int64_t n_rounds = (int64_t)(t->epoch_work / NN__WORK_BETWEEN_REPORTS) + 1;
    for (int64_t round = 1; round <= n_rounds && (round == 1 || !t->job->is_stopped); round++) {
        t->from = (double)(round - 1) / (double)n_rounds;
        t->to = (double)round / (double)n_rounds;
        for (int64_t m = 0; m < t->n_members; m++)
            t->is_half_done[m] = false;
        nn__team_run(t->n_workers > 1 ? t->job->team : NULL, t->n_workers, run_members, t);
        if (training_loss(t) == INFINITY)
            return nn__fail_diverged(t->recipe.learning_rate);
        if (round < n_rounds)
            NN__TRY(nn__report_progress(
                t->job, t->data, ((double)report->n_epochs + t->to) / (double)t->recipe.epochs,
                report));
    }
    return NN_OK;
}

/* Returns the mean loss on the scored rows, and sets the accuracy. */
static double validation_loss(const trainer *t, double *accuracy)
{
    double loss = 0;
    double n_rows = 0;
    *accuracy = 0;
    for (const nn__descent *d = t->descents; d < t->descents + t->n_members; d++) {
        loss += d->scored_loss;
        *accuracy += d->n_right;
        n_rows += (double)d->scored.count;
    }
    *accuracy /= n_rows;
    return loss / n_rows;
}

static nn_status train(trainer *t)
{
    nn__job *job = t->job;
    nn__fitted *fitted = t->fitted;
    nn__report *report = &fitted->report;
    const int64_t epochs = t->recipe.epochs;

    /* Under a schedule the loss falls most at the end, so the default is slow to give up. */
    int64_t patience = t->data->role == NN__FIT ? job->options->patience : 0;
    if (patience == NN__AUTO)
        patience = t->validation == CALLERS_VALIDATION ||
                           (t->validation == OUR_VALIDATION && job->options->epochs == NN__AUTO)
                       ? nn__max(LEAST_PATIENCE,
                                 t->recipe.has_schedule ? epochs * TUNE(patience, 0.34) : 0)
                       : 0;

    double least = INFINITY;
    double least_seen = INFINITY, at_least = 0;
    int64_t gain_epoch = 0;
    int64_t kept_epoch = -1;
    bool has_kept = false;
    while (report->n_epochs < epochs && !job->is_stopped &&
           (patience == 0 || report->n_epochs - gain_epoch <= patience)) {
        NN__TRY(run_epoch(t));
        double watched = training_loss(t);
        NN__TRY(nn__extend_curve(fitted, &report->losses, watched));
        double accuracy = NAN;
        if (t->validation != NO_VALIDATION)
            watched = t->to < 1 ? NAN : validation_loss(t, &accuracy);
        if (t->validation == CALLERS_VALIDATION) {
            NN__TRY(nn__extend_curve(fitted, &report->validation_losses, watched));
            NN__TRY(nn__extend_curve(fitted, &report->validation_scores,
                                     t->data->task == NN__REGRESS
                                         ? 1 - 2 * watched / (double)t->data->y.cols
                                         : accuracy));
        }
        const double slack = t->validation == OUR_VALIDATION ? TUNE(slack, 0) : 0;
        if (watched < least * (1 + slack) - job->options->tolerance)
            gain_epoch = report->n_epochs;
        if (t->validation == OUR_VALIDATION) {
            if (watched < least)
                at_least = report->losses[report->n_epochs];
            const bool over = watched > least && report->losses[report->n_epochs] < at_least;
            for (nn__descent *d = t->descents; d < t->descents + t->n_members; d++)
                d->strain = fmin(
                    fmax(d->strain + (over ? TUNE(up, 0) : -TUNE(down, 0)) / (double)epochs, 0),
                    TUNE(most_strain, 3));
        }
        least = fmin(least, watched);
        least_seen = fmin(least_seen, watched);
        if (t->validation != NO_VALIDATION && watched <= least_seen * (1 + slack)) {
            report->validation_error = watched;
            kept_epoch = report->n_epochs;
        }
        for (nn__descent *d = t->descents; d < t->descents + t->n_members; d++) {
            const bool is_own_best = d->scored_loss <= d->best_loss * (1 + slack);
            d->best_loss = fmin(d->best_loss, d->scored_loss);
            if (t->validation != NO_VALIDATION && t->to == 1 &&
                (TUNE(own, 0) ? is_own_best : kept_epoch == report->n_epochs)) {
                nn__copy_blocks(TUNE(ema, 0) > 0 && d->scored.count > 0 ? d->average
                                                                        : d->member.blocks,
                                d->best, d->member.n_blocks);
                has_kept = true;
            }
        }
        const int64_t n_reached = t->to < 1 ? t->descents->n_rows_done : t->data->x.rows;
        for (int64_t m = 0; m < t->n_members; m++)
            nn__descent_next_epoch(&t->descents[m]);
        NN__TRY(nn__finish_epoch(job, t->data, report, n_reached, epochs));

        if (t->validation == OUR_VALIDATION &&
            report->n_epochs == (int64_t)(TUNE(rejoin, 2) * (double)epochs) &&
            (double)kept_epoch >= TUNE(recent, 0.8) * (double)(report->n_epochs - 1)) {
            t->validation = NO_VALIDATION;
            has_kept = false;
            least = INFINITY;
            patience = job->options->patience == NN__AUTO ? 0 : patience;
            for (nn__descent *d = t->descents; d < t->descents + t->n_members; d++)
                d->split.n_trained += d->split.n_held;
        }
    }
    for (const nn__descent *d = t->descents; has_kept && d < t->descents + t->n_members; d++)
        nn__copy_blocks(d->best, d->member.blocks, d->member.n_blocks);
    return NN_OK;
}

nn_status nn__mlp_run_epochs(nn__job *job, nn__fitted *fitted, const nn__dataset *data)
{
    trainer t = {job, fitted, .data = data};
    NN__TRY(open_trainer(&t));
    nn__clear_curves(fitted);
    fitted->report.weight_decay = t.recipe.weight_decay;
    NN__TRY(train(&t));

    nn__member *members = NN__NEW(&job->scratch, nn__member, t.n_members);
    NN__TRY(job->scratch.status);
    for (int64_t m = 0; m < t.n_members; m++)
        members[m] = t.descents[m].member;
    fitted->learner->random = t.descents->random;
    ((nn__mlp *)fitted->learner->state)->n_steps += t.descents->n_steps;
    NN__TRY(nn__members_close(&job->scratch, members, fitted));
    return nn__check_weights_sane(&fitted->predictor, t.recipe.learning_rate);
}
