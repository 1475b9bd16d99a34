#include "proto/run/visible.h"

#include "proto/run/revisions.h"

static const member visible_members[] = {
    {OPTIONAL("from", visible_options, from, position_type),
     .doc = "The eye. By default the query's `point`, or the center of its `sphere`; with neither "
            "it is required."},
    {GROUP(visible_options, blockers, scope_group)},
    {0},
};

static bool visible_rule(members *in, void *value) {
    visible_options *options = value;
    options->is_given = true;
    options->has_from = members_given(in, "from");
    return true;
}

static const value_type visible_type = {
    .bytes = sizeof(visible_options),
    .members = visible_members,
    .rule = visible_rule,
    .name = "Visible",
    .doc = "Keep only boxes of which one of nine points can be seen. The other members choose the "
           "blockers, from this set and from this `also`. The box itself and the query's `self_id` "
           "never block.",
};

static bool eye_rule(members *in, void *value) {
    const visible_options *options = value;
    if (!options->is_given || options->has_from ||
        members_any_given(in, NAMES("point", "sphere"))) {
        return true;
    }
    problem_set(in->error, PROBLEM_MISSING_MEMBER,
                "\"visible\" needs \"from\" in a query that has neither a point nor a sphere");
    in->missing = "from";
    return members_point_at(in, "visible");
}

const value_type visible_group = {
    .bytes = sizeof(visible_options),
    .members = MEMBERS({MAYBE("visible", visible_type), .tags = TAG_CUTS}),
    .rule = eye_rule,
    .is_optional = true,
};

/* A sight fails only when the work says to stop, which the query's own search then hears too. */
static bool is_visible(const void *context, const aabb_entry *entry) {
    visible_filter *self = (visible_filter *)context;
    const aabb_scope *query = &self->query;
    if (!aabb_work_spend(query->work, 0) ||
        (query->filter && !query->filter(query->filter_context, entry))) {
        return false;
    }
    const aabb_box box = aabb_interpolated_box(query->interpolation, entry);
    bool is_seen;
    return aabb_query_visible(&self->sight, box, entry, &is_seen) == AABB_OK && is_seen;
}

bool visible_filter_start(visible_filter *self, runner *run, const visible_options *options,
                          const open_scope *blockers, viewer who, aabb_scope *scope) {
    self->query = *scope;
    self->blockers = scope_vary(run, blockers, &options->blockers, &self->room);
    self->sight = (aabb_sight){.blockers = &self->blockers, .eye = who.point};
    if (who.self_id.length > 0) {
        self->sight.self = aabb_version_find(runner_version(run), who.self_id);
    }
    scope->filter = is_visible;
    scope->filter_context = self;
    return !options->has_from || runner_locate(run, &options->from, &self->sight.eye);
}
