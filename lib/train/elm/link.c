#include "train/elm/link.h"

#include "train/elm/linear.h"

/* A linear model has a column for each fold and output, so it is fitted for only this many. */
enum { MOST_SCORES = 64, CHEAP_SCORES = 3 };

/* A few scores should be all but free of the ridge, beside any number of units. */
static const double score_gain = 16;

/* With this many rows for each, the links together are as free as the units together. Freer ones
 * carry trends better, and overfit sooner and round worse. */
static const double rows_per_link = 25;
static const double most_trust = 10;

nn_status nn__choose_links(nn__job *job, const nn__predictor *predictor, int64_t n_units,
                           nn__study *study, nn__units *links)
{
    const int64_t n_inputs = nn__n_values(&predictor->encoder);
    const bool is_wanted = !nn__elm_is_plain(job) && job->options->activation != NN__IDENTITY;
    /* For many outputs that model costs a good part of the fit, which twice as many units as inputs
     * can spare: they span the linear functions nearly as well. */
    const int64_t most_scores = n_units < 2 * n_inputs ? MOST_SCORES : CHEAP_SCORES;
    if (is_wanted && n_inputs > NN__MAX_LINKS && nn__n_outputs(predictor) <= most_scores)
        return nn__fit_linear_model(job, predictor, score_gain, study, links);

    const int64_t count = is_wanted && n_inputs <= NN__MAX_LINKS ? n_inputs : 0;
    *links = nn__units_create(&job->scratch, count, count);
    NN__TRY(job->scratch.status);
    for (int64_t j = 0; j < count; j++) {
        *nn__next_inputs(links) = (nn__entry){j, 1};
        nn__units_add(links, 1, 0, 0);
    }
    links->n_linear = count;
    return NN_OK;
}

double nn__link_gain(const nn__study *study, const nn__units *links, int64_t n_rows,
                     int64_t n_units)
{
    if (links->count == 0 || study->out_of_fold.scores.cols > 0)
        return 1;
    const double n_links = (double)links->count;
    const double known = (double)n_rows / n_links / rows_per_link;
    const double trust = fmin(known * known + 0.02, most_trust);
    return sqrt(trust * (double)n_units / n_links);
}
