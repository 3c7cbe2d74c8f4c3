#include "train/elm/pass.h"

int64_t nn__most_parts(const nn__design *design)
{
    const int64_t bytes = design->n_unknowns * design->n_cols * (int64_t)sizeof(double);
    return nn__min(design->n_workers, nn__max(512000000 / bytes, 2));
}

static void take_part(void *context, int64_t part, int worker)
{
    const nn__pass *pass = context;
    const int64_t start =
        pass->round.first + nn__part_start(pass->round.count, part, pass->n_parts);
    const int64_t end =
        pass->round.first + nn__part_start(pass->round.count, part + 1, pass->n_parts);
    /* The rows of a round come with their ages, so only its first block fades what was there. */
    for (int64_t first = start; first < end; first += pass->block_rows)
        pass->take(pass, part, worker,
                   (nn__rows){pass->round.index, first, nn__min(pass->block_rows, end - first)},
                   first == start ? pass->round_keep : 1);
}

nn_status nn__run_pass(nn__job *job, nn__pass *pass)
{
    nn__design *design = &pass->design;
    const nn__dataset *data = design->data;
    const int64_t round_rows =
        pass->n_parts *
        nn__round_up((int64_t)(NN__WORK_BETWEEN_REPORTS / design->row_work) + 1, pass->block_rows);
    /* Once a pass has been cut short, later ones need all of its rows. A subset is a trial: it is
     * never cut short, and counts as no progress. */
    const nn__rows all = nn__rows_of(data);
    const bool may_stop = !job->has_cut_rows && !data->subset;
    pass->keep = pass->round_keep = 1;
    do {
        /* The last round takes what is left over, so that every part has rows in each. */
        const int64_t n_left = all.count - pass->n_done;
        pass->round = (nn__rows){all.index, pass->n_done,
                                 n_left < round_rows + pass->n_parts ? n_left : round_rows};
        pass->n_done += pass->round.count;
        if (!data->subset) {
            design->end_row = pass->n_done;
            pass->round_keep = nn__design_fading(design, pass->round.first);
            pass->keep *= pass->round_keep;
        }
        nn__team_run(design->team, pass->n_parts, take_part, pass);
        const double done = data->subset ? 0 : (double)pass->n_done / (double)all.count;
        NN__TRY(nn__report_progress(job, data, 0.9 * done, &(const nn__report){0}));
    } while (pass->n_done < all.count &&
             !(may_stop && job->is_stopped &&
               nn__dataset_slice(data, 0, pass->n_done).total_weight > 0));
    job->has_cut_rows |= pass->n_done < all.count;
    return NN_OK;
}
