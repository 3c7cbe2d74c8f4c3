/* The choice is made once in a process, so each is tried in a child. */
#include "harness.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static bool chooses(const char *ceiling, const nn__isa *expected)
{
    begin_case("NN_ISA is %s", ceiling ? ceiling : "unset");
    const pid_t child = fork();
    if (child == 0) {
        const int failed = ceiling ? setenv("NN_ISA", ceiling, 1) : unsetenv("NN_ISA");
        _exit(failed || nn__current_isa() != expected);
    }
    int status = -1;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static void the_choice_is_the_best_up_to_nn_isa(void)
{
    const nn__isa *best = nn__isas;
    for (const nn__isa *ceiling = nn__isas; ceiling->name; ceiling++) {
        best = ceiling->is_supported() ? ceiling : best;
        expect(chooses(ceiling->name, best));
    }
    expect(chooses(NULL, best));
    expect(chooses("unknown", best));
}

int main(void)
{
    const kernel_test tests[] = {TEST_IN(NN_F32, the_choice_is_the_best_up_to_nn_isa)};
    return run_tests(tests, NN__COUNT(tests));
}
