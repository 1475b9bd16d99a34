#include "core/set/staging.h"
#include "core/set/version_internal.h"

uint64_t aabb_version_revision(const aabb_version *version) {
    return version->revision;
}

bool aabb_version_has_clock(const aabb_version *version) {
    return version->has_clock;
}

double aabb_version_time_ms(const aabb_version *version) {
    return version->time_ms;
}

uint64_t aabb_version_rewind_count(const aabb_version *version) {
    return version->rewind_count;
}

size_t aabb_version_count(const aabb_version *version) {
    return version->ids.count;
}

const aabb_entry *aabb_version_find(const aabb_version *version, aabb_text id) {
    aabb_id_path path;
    return aabb_id_map_find(&version->ids, id, &path);
}

bool aabb_version_scan(const aabb_version *version, aabb_text first, aabb_entry_visitor *visit,
                       void *context) {
    return aabb_id_map_scan(&version->ids, first, visit, context);
}

typedef struct change_filter {
    aabb_change_visitor *visit;
    void *context;
} change_filter;

static bool visit_if_written(void *context, const aabb_entry *before, const aabb_entry *after) {
    const change_filter *filter = context;
    return aabb_entries_are_same(before, after) || filter->visit(filter->context, before, after);
}

bool aabb_version_diff(const aabb_version *before, const aabb_version *after,
                       aabb_change_visitor *visit, void *context) {
    return aabb_id_map_diff(&before->ids, &after->ids, visit_if_written,
                            &(change_filter){visit, context});
}
