/* Matches the members of a JSON object to the lines of a table. Private to proto/json. Each
 * function fails as in decoder.h. */
#ifndef PROTO_JSON_MATCH_H
#define PROTO_JSON_MATCH_H

#include "proto/json/decoder.h"
#include "proto/schema/members.h"

/* A node of the tree is its own origin. */
static inline const origin *origin_of(const cJSON *node) {
    return (const origin *)node;
}

static inline const cJSON *node_at(const origin *where) {
    return (const cJSON *)where;
}

/* Fills `found`. Refuses what is not an object, and any member that is repeated or in no line.
 * `others` are the `other_members` of the table's type, or NULL. */
bool match_members(decoder *in, const cJSON *object, const member *table, const member *others,
                   members *found);
/* The same for an object of columns, which takes only the lines that may be one. */
bool match_columns(decoder *in, const cJSON *object, const member *table, members *found);
/* Adds one of those to the members of the object around them, unless that gives it too. */
bool match_add_column(decoder *in, members *found, const sent_member *added);
/* The value of the member that says what the object's others may be. */
const cJSON *match_tag(decoder *in, const cJSON *object, const char *tag);

/* Gives the problem that a function of members.h has set its pointer. */
bool match_point_at_fault(decoder *in, const members *found);

#endif
