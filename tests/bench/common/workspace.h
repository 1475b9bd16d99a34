/* Where a benchmark that drives the daemon does its work. */
#ifndef TESTS_BENCH_COMMON_WORKSPACE_H
#define TESTS_BENCH_COMMON_WORKSPACE_H

/* Has daemon_start run this binary, and moves this process into the scratch folder. The folder lies
 * beside the binary, because the system's temporary folder may be in memory, where a sync costs
 * nothing. Call it first, while there is one thread. Any failure is fatal. */
void workspace_enter(const char *binary_path);

#endif
