#include "proto/ops/watchable.h"

#include "proto/ops/list.h"
#include "proto/run/revisions.h"

static const char *watchable_name(size_t index) {
    return op_list[index]->watch ? op_list[index]->name : NULL;
}

static bool options_rule(members *in, void *value) {
    (void)value;
    return members_forbid_tagged(in, TAG_CUTS, "a watch, whose lists are always whole") &&
           members_forbid_tagged(in, TAG_UNWATCHED, "a watch, which follows one set") &&
           members_forbid_tagged(in, TAG_PAST, "a watch; resume one with the header Last-Event-ID");
}

static const value_type *options_of(size_t index) {
    static const member none[] = {{0}};
    static const value_type options = {.members = none, .rule = options_rule};
    (void)index;
    return &options;
}

/* A watch's problems come as events, which point nowhere, so it keeps no origin. */
static void *start_watch(size_t index, const origin *where, arena *memory) {
    (void)where;
    return op_new(op_list[index], NULL, memory);
}

static const variant watch_cases = {
    .tag = "op",
    .body = op_list_request,
    .options = options_of,
    .start = start_watch,
    .case_suffix = "Watch",
    .refused_tags = TAG_CUTS | TAG_PAST | TAG_UNWATCHED,
};

const value_type watch_request_type = {
    .kind = VALUE_VARIANT,
    .words = {.count = OP_COUNT, .at = watchable_name},
    .variant = &watch_cases,
    .name = "WatchRequest",
};
