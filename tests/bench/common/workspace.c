#include "tests/bench/common/workspace.h"

#include "tests/support/fatal.h"
#include "tests/support/scratch.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

void workspace_enter(const char *binary_path) {
    char *binary = realpath(binary_path, NULL);
    if (!binary || setenv("AABBD", binary, true) != 0 ||
        setenv("TMPDIR", dirname(binary), true) != 0 || chdir(scratch_path("")) != 0) {
        fatal("cannot work beside %s: %s", binary_path, strerror(errno));
    }
    free(binary);
}
