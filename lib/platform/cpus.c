#include "platform/cpus.h"

#include "base/base.h"
#include "platform/once.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int64_t quota_cpus = INT_MAX;

/* The first line of the file that starts with `prefix`, or "". */
static void read_line(const char *path, const char *prefix, char line[PATH_MAX])
{
    FILE *file = fopen(path, "re");
    bool found = false;
    while (file && !found && fgets(line, PATH_MAX, file))
        found = strncmp(line, prefix, strlen(prefix)) == 0;
    line[found ? strcspn(line, "\n") : 0] = '\0';
    if (file)
        (void)fclose(file);
}

/* No quota reads as "max" or -1. */
static void apply_quota(int64_t quota, int64_t period)
{
    if (quota > 0 && period > 0)
        quota_cpus = nn__min(quota_cpus, nn__ceil_div(quota, period));
}

static void read_quota(void)
{
    char line[PATH_MAX];
    char group[PATH_MAX];

    /* Version 2: the quota of any group above ours binds too. */
    read_line("/proc/self/cgroup", "0::/", group);
    for (char *end = strchr(group, '\0'); end && *group; end = strrchr(group, '/')) {
        char path[PATH_MAX + 32];
        char *period = NULL;
        *end = '\0';
        (void)snprintf(path, sizeof path, "/sys/fs/cgroup%s/cpu.max", group + strlen("0::"));
        read_line(path, "", line);
        const int64_t quota = strtoll(line, &period, 10);
        apply_quota(quota, strtoll(period, NULL, 10));
    }

    /* Version 1, as a container sees it. */
    read_line("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "", line);
    const int64_t quota = strtoll(line, NULL, 10);
    read_line("/sys/fs/cgroup/cpu/cpu.cfs_period_us", "", line);
    apply_quota(quota, strtoll(line, NULL, 10));
}

int nn__available_cpus(void)
{
    NN__ONCE(read_quota);

    cpu_set_t allowed;
    const bool known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
    return (int)nn__clamp(known ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN), 1,
                          quota_cpus);
}
