/* Tells what a client has sent in place of JSON: a 3D model, or a form. Safe on any thread. */
#ifndef PROTO_BASE_WRONG_FORMAT_H
#define PROTO_BASE_WRONG_FORMAT_H

#include "proto/base/problem.h"

enum {
    /* Only so much of a body's start is looked at. */
    WRONG_FORMAT_SAMPLE_BYTES = 4096
};

/* For a body that could not be decoded. If it is in a format that people send by mistake, this
 * replaces the problem's detail with the name of that format and the remedy. */
void wrong_format_explain(aabb_text body, problem *error);

#endif
