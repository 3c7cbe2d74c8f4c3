/* tabular: trains a model on a CSV file, and predicts for another. README.md is its manual. */
#include "commands.h"
#include "progress.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Files are compared, and not their paths, which links and "./" would disguise. */
static void refuse_to_overwrite(const char *input_path, const char *output_path)
{
    struct stat input, output;
    if (strcmp(input_path, "-") == 0 ? fstat(STDIN_FILENO, &input) : stat(input_path, &input))
        return;
    if (output_path ? stat(output_path, &output) : fstat(STDOUT_FILENO, &output))
        return;
    if (S_ISREG(input.st_mode) && input.st_dev == output.st_dev && input.st_ino == output.st_ino)
        stop("the output would overwrite the input %s: name another file with -o", input_path);
}

/* A mistyped path should fail before a long fit, and not after it. */
static void check_output(const options *o)
{
    refuse_to_overwrite(o->data_path, o->output_path);
    if (o->model_path)
        refuse_to_overwrite(o->model_path, o->output_path);
    if (!o->is_training || !o->output_path)
        return;
    struct stat output;
    if (stat(o->output_path, &output) == 0 && !S_ISREG(output.st_mode))
        stop("cannot write %s: it is not a plain file", o->output_path);
    if (access(dirname(text_of("%s", o->output_path)), W_OK) != 0)
        stop("cannot write %s: %s", o->output_path, strerror(errno));
}

int main(int argc, char **argv)
{
    static nn_model *model; /* static, so that leak checkers still see it after stop() */
    options o = parse_options(argc, argv);
    check_output(&o);
    if (o.is_training)
        check(nn_model_create(o.model_kind, &model));
    else if (nn_model_load(o.model_path, &model) != NN_OK)
        stop("cannot load the model %s: %s", o.model_path, nn_last_error());
    set_library_options(&o, model);

    if (o.is_training)
        train(model, &o);
    else
        predict(model, &o);
    nn_model_destroy(model);
    if (fflush(stdout) != 0 || ferror(stdout))
        stop("cannot write the output: %s", strerror(errno));
    end_if_interrupted("the output is complete");
    return 0;
}
