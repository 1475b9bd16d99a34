/* Runs the real importer, which the variable AABB_IMPORT names, on a file that a test writes. */
#ifndef TESTS_IMPORT_IMPORTER_H
#define TESTS_IMPORT_IMPORTER_H

#include "tests/support/kept.h"
#include "tests/support/scratch.h"
#include "tests/support/suite.h"

#define COUNT(array) (int)(sizeof(array) / sizeof *(array))

typedef struct import_run {
    int status;
    const char *out, *err;
} import_run;

/* `command` is for sh, in which "$AABB_IMPORT" is the importer. */
import_run run_shell(const char *command);
import_run run_import(const char *flags, const char *path);

const char *text_file(const char *name, const char *content);
/* glTF, with ' for ". `members` has at least 'scenes' and 'nodes'. Mesh 0 is the triangle (0,0,0),
 * (1,0,0), (0,1,0), and mesh 1 is that twice. */
const char *gltf_text(const char *members);
/* A file of these nodes, of which the first is the scene. */
const char *gltf_file(const char *nodes);

/* It succeeds in silence, with exactly these lines, written with ' for ". */
void expect_boxes(import_run run, const char *lines);
/* Likewise with the one box "a", in layer 1. A corner is written as "0,0,1". */
void expect_box(import_run run, const char *min, const char *max);
/* It fails with no output, and says `cause`. */
void expect_refusal(import_run run, int status, const char *cause);

#endif
