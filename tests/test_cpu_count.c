// A cgroup's quota, read from a copy of the kernel's files in the test's folder.
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/cpu_count.h"
#include "scene.h"

static const char *const FOLDERS[] = {"proc",
                                      "proc/self",
                                      "sys",
                                      "sys/fs",
                                      "sys/fs/cgroup",
                                      "sys/fs/cgroup/jobs",
                                      "sys/fs/cgroup/jobs/7",
                                      "sys/fs/cgroup/cpu"};

typedef struct Case {
    unsigned cpus;
    const char *files[4][2];
} Case;

#define MEMBERSHIP "proc/self/cgroup"

static const Case CASES[] = {
    {UINT_MAX, {{NULL}}},
    {UINT_MAX, {{MEMBERSHIP, "0::/\n"}, {"sys/fs/cgroup/cpu.max", "max 100000\n"}}},
    {3, {{MEMBERSHIP, "0::/\n"}, {"sys/fs/cgroup/cpu.max", "250000 100000\n"}}},
    {1, {{MEMBERSHIP, "0::/jobs/7\n"}, {"sys/fs/cgroup/jobs/7/cpu.max", "1000 100000\n"}}},
    {2,
     {{MEMBERSHIP, "0::/jobs/7\n"},
      {"sys/fs/cgroup/jobs/7/cpu.max", "800000 100000\n"},
      {"sys/fs/cgroup/jobs/cpu.max", "100000 50000\n"}}},
    {4,
     {{MEMBERSHIP, "5:cpuset:/\n4:cpu,cpuacct:/docker/abc\n0::/\n"},
      {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "400000\n"},
      {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"}}},
    {UINT_MAX,
     {{MEMBERSHIP, "4:cpu:/\nnonsense\n"},
      {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n"},
      {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"}}},
};

static void the_least_quota_counts(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(FOLDERS); i++)
        assert_int_equal(mkdir(FOLDERS[i], 0700), 0);
    for (const Case *one = CASES; one < CASES + COUNT_OF(CASES); one++) {
        for (size_t i = 0; one->files[i][0]; i++)
            write_file(one->files[i][0], text_of(one->files[i][1]));
        assert_int_equal(cgroup_cpu_quota("."), one->cpus);
        for (size_t i = 0; one->files[i][0]; i++)
            assert_int_equal(unlink(one->files[i][0]), 0);
    }
    for (size_t i = COUNT_OF(FOLDERS); i-- > 0;)
        assert_int_equal(rmdir(FOLDERS[i]), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {IN_SCENE(the_least_quota_counts)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
