#include "progress.h"

#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

static atomic_bool is_interrupted; /* any thread may take the signal */

static void on_interrupt(int signal_number)
{
    (void)signal_number;
    is_interrupted = true;
}

void defer_interrupt(void)
{
    struct sigaction action;
    sigaction(SIGINT, NULL, &action);
    if (action.sa_handler == SIG_IGN) /* a shell's background job */
        return;
    action.sa_handler = on_interrupt;
    action.sa_flags = (int)(SA_RESETHAND | SA_RESTART);
    sigaction(SIGINT, &action, NULL);
}

void end_if_interrupted(const char *message)
{
    if (!is_interrupted)
        return;
    note("interrupted: %s", message);
    raise(SIGINT);
}

typedef struct bar {
    const char *title; /* NULL hides it */
    int percent;       /* as last drawn */
} bar;

static int32_t on_progress(void *user, double fraction, int64_t epochs, double loss)
{
    bar *b = user;
    const int percent = (int)(100 * fraction);
    if (b->title && percent != b->percent) {
        b->percent = percent;
        fprintf(stderr, "\r%s [%-20.*s] %3d%%", b->title, percent / 5, "####################",
                percent);
        if (!isnan(loss))
            fprintf(stderr, "  epoch %lld, loss %.4g", (long long)epochs, loss);
        fputs("\033[K", stderr);
    }
    return is_interrupted ? NN_CANCEL : NN_CONTINUE;
}

void fit_with_progress(nn_model *model, nn_matrix x, nn_matrix y, const char *title)
{
    bar b = {isatty(STDERR_FILENO) ? title : NULL, -1};
    nn_fit_context *context;
    check(nn_fit_context_create(&context));
    check(nn_fit_context_set_progress(context, on_progress, &b));
    fflush(stdout);
    on_progress(&b, 0, 0, NAN);
    const nn_status status = nn_fit(model, &x, &y, context);
    nn_fit_context_destroy(context);
    if (b.title)
        fputs("\r\033[K", stderr);
    end_if_interrupted("no model was saved");
    check(status);
}
