// How many threads the process can keep busy.
#pragma once

// The CPUs that the process may run on, or fewer if a cgroup's quota allows less. A quota of 2.5 CPUs counts
// as 3. The quota is read once.
unsigned usable_cpus(void);

// The least quota of the process's cgroups and of those above them, rounded up, or UINT_MAX if there is none.
// `root` stands before every path that is read, and is "" except in tests.
unsigned cgroup_cpu_quota(const char *root);
