#include "tests/import/importer.h"

#include <stdlib.h>
#include <sys/wait.h>

import_run run_shell(const char *command) {
    ck_assert_msg(getenv("AABB_IMPORT"), "AABB_IMPORT must name the importer");
    const char *out = scratch_path("stdout");
    const char *err = scratch_path("stderr");
    int status = system(kept_printf("(%s) >'%s' 2>'%s'", command, out, err));
    ck_assert(WIFEXITED(status));
    return (import_run){WEXITSTATUS(status), file_content(out), file_content(err)};
}

import_run run_import(const char *flags, const char *path) {
    return run_shell(kept_printf("\"$AABB_IMPORT\" %s '%s'", flags, path));
}

const char *text_file(const char *name, const char *content) {
    return scratch_file(name, aabb_text_of(content));
}

const char *gltf_text(const char *members) {
    return kept_json(
        kept_printf("{'asset':{'version':'2.0'},%s,"
                    "'meshes':[{'primitives':[{'attributes':{'POSITION':0}}]},"
                    "{'primitives':[{'attributes':{'POSITION':0}},{'attributes':{'POSITION':0}}]}],"
                    "'accessors':[{'bufferView':0,'componentType':5126,'count':3,'type':'VEC3'}],"
                    "'bufferViews':[{'buffer':0,'byteLength':36}],"
                    "'buffers':[{'byteLength':36,'uri':'data:application/octet-stream;base64,"
                    "AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA'}]}",
                    members));
}

const char *gltf_file(const char *nodes) {
    return text_file("level.gltf",
                     gltf_text(kept_printf("'scenes':[{'nodes':[0]}],'nodes':[%s]", nodes)));
}

void expect_boxes(import_run run, const char *lines) {
    ck_assert_str_eq(run.err, "");
    ck_assert_str_eq(run.out, kept_json(lines));
    ck_assert_int_eq(run.status, 0);
}

void expect_box(import_run run, const char *min, const char *max) {
    expect_boxes(run, kept_printf("{'id':'a','min':[%s],'max':[%s],'layers':1}\n", min, max));
}

void expect_refusal(import_run run, int status, const char *cause) {
    ck_assert_msg(strstr(run.err, cause), "expected \"%s\" in: %s", cause, run.err);
    ck_assert_str_eq(run.out, "");
    ck_assert_int_eq(run.status, status);
}
