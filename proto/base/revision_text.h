/* A revision as a client spells it, in a body or a URL. Safe on any thread. */
#ifndef PROTO_BASE_REVISION_TEXT_H
#define PROTO_BASE_REVISION_TEXT_H

#include "proto/base/problem.h"

/* Refuses a text that is a number as "%.14g" prints it with an exponent, since a revision has more
 * digits than that keeps. The bad_value gives the remedy, and has no pointer. Any other text
 * passes, whether or not it is a number. */
bool revision_text_check_unrounded(aabb_text text, problem *error);

#endif
