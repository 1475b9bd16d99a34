/* A folder of the test's own, made under TMPDIR on first use and removed when the test passes.
 * Any failure is fatal. */
#ifndef TESTS_SUPPORT_SCRATCH_H
#define TESTS_SUPPORT_SCRATCH_H

#include <aabb/base.h>

/* The path of `name` in it. */
const char *scratch_path(const char *name);
/* Writes a file there, making any folders in its name, and returns its path. */
const char *scratch_file(const char *name, aabb_text content);

/* The content of any file, terminated, and kept until the test ends. */
const char *file_content(const char *path);

#endif
