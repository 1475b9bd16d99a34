/* What any read may add to its own members: the revisions that it is about. */
#include "proto/ops/op.h"

#include "proto/base/limits.h"

#include <inttypes.h>

static bool decode_moment(decoder *in, const members *found, member name, moment *decoded) {
    decoded->source = members_get(found, name);
    return decode_whole(in, decoded->source, 0, LIMIT_WHOLE, &decoded->revision);
}

static bool decode_moments(decoder *in, const members *found, op *decoded) {
    const moment *at = &decoded->at;
    const moment *since = &decoded->since;
    if (!decode_moment(in, found, MEMBER_AT, &decoded->at) ||
        !decode_moment(in, found, MEMBER_SINCE, &decoded->since)) {
        return false;
    }
    if (at->source && since->source && since->revision > at->revision) {
        return decoder_expected(in, since->source, "no later than \"at\"");
    }
    return decode_whole(in, members_get(found, MEMBER_MIN_REVISION), 0, LIMIT_WHOLE,
                        &decoded->min_revision) &&
           (!since->source ||
            members_forbid(in, found, CUTTING_OPTIONS, "since, whose lists are always whole"));
}

bool op_decode(decoder *in, const op_kind *kind, const members *found, op *decoded) {
    *decoded = (op){.kind = kind, .source = found->object, .effects = kind->effect};
    return (!(found->given & (WITH(AT) | WITH(SINCE) | WITH(MIN_REVISION))) ||
            decode_moments(in, found, decoded)) &&
           kind->decode(in, found, decoded);
}

/* Leaves `version` NULL if no revision is named. */
static bool open_moment(runner *run, const moment *named, const aabb_version **version) {
    const call_world *world = run->world;
    uint64_t revision = (uint64_t)named->revision;
    uint64_t latest = aabb_version_revision(world->base);
    if (!named->source) {
        return true;
    }
    if (revision > latest) {
        problem_set(run->error, PROBLEM_BAD_VALUE,
                    "revision %" PRIu64 " is in the future: the set is at %" PRIu64, revision,
                    latest);
    } else {
        *version = revision == latest ? world->base
                                      : world->open_revision(world->context, revision, run->error);
    }
    return *version || runner_blame(run, named->source);
}

bool op_open_moments(runner *run, const op *decoded) {
    return (!decoded->at.source && !decoded->since.source) ||
           (open_moment(run, &decoded->at, &run->at) &&
            open_moment(run, &decoded->since, &run->since));
}

void op_close_moments(runner *run) {
    run->at = run->since = NULL;
}

bool op_run(runner *run, const op *decoded) {
    bool answered = op_open_moments(run, decoded) && decoded->kind->run(run, decoded->arguments);
    op_close_moments(run);
    return answered;
}
