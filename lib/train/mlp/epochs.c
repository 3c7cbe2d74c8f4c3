/* The members of an MLP go through each epoch side by side, and are then judged together. */
#include "train/mlp/epochs.h"

#include "train/layers.h"
#include "train/mlp/descent.h"

enum { SCORED_ROWS = 96, LEAST_PATIENCE = 10 };

/* Members that still gain this far through their epochs train on their held-out rows too. */
static const double trusted_share = 0.7;

/* Of our own validation, a later epoch is kept unless it is worse by the loss of this many rows.
 * With less, chance decides among few held-out rows; with more, some overfitting gets through. */
static const double slack_rows = 8;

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

    /* The round in hand. */
    double from, to;
    atomic_bool *is_half_done;

    int64_t end_epoch;
    double least_loss; /* of an epoch so far: on the scored rows, if there are any */
    bool is_cooling;   /* on the last, short schedule */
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
        NN__TRY(
            nn__make_folds(job, &predictor->encoder, data, NN__MAX_ROWS, &learner->random, &folds));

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
        d->is_given = is_given;
        d->recipe = &t->recipe;
        d->end_epoch = t->end_epoch = t->recipe.epochs;
        d->slack_rows = is_given || job->options->validation_fraction > 0 ? 0 : slack_rows;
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
        NN__TRY(nn__backprop_create(arena, cells, batch_rows,
                                    t->n_members == 1 ? nn__clamp(n_parts, 1, n_workers) : 1,
                                    &d->backprop));
        if (is_given)
            NN__TRY(
                open_scorer(t, &t->given, given_cells, (nn__rows){NULL, 0, t->given.x.rows}, d));
        else if (width > 0)
            NN__TRY(open_scorer(t, data, cells,
                                (nn__rows){d->split.rows, d->split.n_trained, d->split.n_held}, d));
        /* The past of a series may say nothing of its future, and then the start is best. */
        if (folds.kind == NN__BY_BLOCKS && d->scored.count > 0)
            nn__descent_score(d);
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
                            share < 1 ? t->from + share * (t->to - t->from) : t->to);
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

/* The mean loss that the scored rows' own mean target would have: R^2 is measured against it. */
static double loss_of_the_mean(const trainer *t)
{
    const nn__target_scaler scaler = t->fitted->predictor.output.targets;
    double loss = 0;
    for (int64_t j = 0; j < t->data->y.cols; j++) {
        double sums[3] = {0};
        for (const nn__descent *d = t->descents; d < t->descents + t->n_members; d++) {
            for (int64_t i = 0; i < d->scored.count; i++) {
                const int64_t row = nn__row(d->scored, i);
                const double weight = nn__row_weight(d->scorer.data, row);
                const double y =
                    (nn__cell_at(&d->scorer.data->y, row, j) - scaler.center[j]) / scaler.scale[j];
                sums[0] += weight;
                sums[1] += weight * y;
                sums[2] += weight * y * y;
            }
        }
        loss += (sums[2] - sums[1] * sums[1] / sums[0]) / sums[0] / 2;
    }
    return loss;
}

/* Sets *loss to the mean on the scored rows, and reports on them. */
static nn_status judge(const trainer *t, double *loss)
{
    nn__report *report = &t->fitted->report;
    double sums[3] = {0};
    double n_rows = 0;
    for (const nn__descent *d = t->descents; d < t->descents + t->n_members; d++) {
        sums[0] += d->scored_loss;
        sums[1] += d->n_right;
        sums[2] += d->scored.count > 0 ? d->best_loss : 0;
        n_rows += (double)d->scored.count;
    }
    *loss = t->to < 1 ? NAN : sums[0] / n_rows;
    report->validation_error = sums[2] < INFINITY ? sums[2] / n_rows : NAN;
    if (t->validation != CALLERS_VALIDATION)
        return NN_OK;
    const double accuracy = t->to < 1 ? NAN : sums[1] / n_rows;
    NN__TRY(nn__extend_curve(t->fitted, &report->validation_losses, *loss));
    return nn__extend_curve(t->fitted, &report->validation_scores,
                            t->data->task == NN__REGRESS ? 1 - *loss / loss_of_the_mean(t)
                                                         : accuracy);
}

/* Under a schedule the loss falls most at the end, so the default is slow to give up. */
static int64_t patience_of(const trainer *t)
{
    const nn__options *options = t->job->options;
    if (t->data->role != NN__FIT || options->patience != NN__AUTO)
        return t->data->role == NN__FIT ? options->patience : 0;
    const bool may_stop = t->validation == CALLERS_VALIDATION ||
                          (t->validation == OUR_VALIDATION && options->epochs == NN__AUTO);
    return may_stop ? nn__max(LEAST_PATIENCE, t->recipe.has_schedule * t->recipe.epochs / 3) : 0;
}

/* Once the last gain is `n_idle` epochs back, members that our own validation would stop go back to
 * their best, which they reached at a high rate, and settle from there in a short schedule. Those
 * that are still gaining late have no more need of held-out rows. */
static void steer(trainer *t, int64_t n_idle)
{
    const int64_t n_done = t->fitted->report.n_epochs;
    if (t->validation != OUR_VALIDATION || t->is_cooling)
        return;
    if (t->recipe.has_schedule && n_idle > 0 && n_idle == patience_of(t)) {
        const int64_t n_epochs = nn__min(t->end_epoch - n_done, 2 + (n_done - n_idle) * 3 / 10);
        for (int64_t m = 0; m < t->n_members; m++)
            nn__descent_cool(&t->descents[m], n_epochs);
        t->end_epoch = n_done + n_epochs;
        t->is_cooling = true;
    } else if (n_done == (int64_t)(trusted_share * (double)t->end_epoch) && n_idle <= n_done / 8) {
        for (int64_t m = 0; m < t->n_members; m++)
            nn__descent_take_held_rows(&t->descents[m]);
        t->validation = NO_VALIDATION;
        t->least_loss = INFINITY;
    }
}

static nn_status train(trainer *t)
{
    nn__job *job = t->job;
    nn__report *report = &t->fitted->report;
    int64_t n_idle = 0; /* epochs since the last gain */
    while (report->n_epochs < t->end_epoch && !job->is_stopped &&
           (t->is_cooling || patience_of(t) == 0 || n_idle < patience_of(t))) {
        NN__TRY(run_epoch(t));
        double loss = training_loss(t);
        NN__TRY(nn__extend_curve(t->fitted, &report->losses, loss));
        if (t->validation != NO_VALIDATION)
            NN__TRY(judge(t, &loss));
        n_idle = loss < t->least_loss - job->options->tolerance ? 0 : n_idle + 1;
        t->least_loss = fmin(t->least_loss, loss);

        const int64_t n_reached = t->to < 1 ? t->descents->n_rows_done : t->data->x.rows;
        for (int64_t m = 0; m < t->n_members; m++)
            nn__descent_next_epoch(&t->descents[m]);
        NN__TRY(nn__finish_epoch(job, t->data, report, n_reached, t->end_epoch));
        steer(t, n_idle);
    }
    for (int64_t m = 0; m < t->n_members; m++)
        nn__descent_finish(&t->descents[m]);
    return NN_OK;
}

nn_status nn__mlp_run_epochs(nn__job *job, nn__fitted *fitted, const nn__dataset *data)
{
    trainer t = {job, fitted, .data = data, .least_loss = INFINITY};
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
