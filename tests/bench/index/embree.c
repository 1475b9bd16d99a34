/* Embree 3 or 4, with boxes as user geometry. It picks the widest instructions that the machine
 * has. The frame's slack does the work of its slower robust mode. It searches only by ray and by
 * sphere, so a box query asks for the enclosing sphere. It cannot move one box without a rebuild.
 */
#include "tests/bench/common/timing.h"
#include "tests/bench/index/peer.h"
#include "tests/support/fatal.h"

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

#include <stdlib.h>

typedef struct embree_index {
    const scene *boxes;
    float_frame frame;
    RTCDevice device;
    RTCScene world;
    first_hit first; /* of the ray under way */
} embree_index;

static void bound_box(const struct RTCBoundsFunctionArguments *call) {
    const embree_index *embree = call->geometryUserPtr;
    const aabb_box *box = &embree->boxes->boxes[call->primID];
    *call->bounds_o = (struct RTCBounds){
        .lower_x = float_min(&embree->frame, box, 0),
        .lower_y = float_min(&embree->frame, box, 1),
        .lower_z = float_min(&embree->frame, box, 2),
        .upper_x = float_max(&embree->frame, box, 0),
        .upper_y = float_max(&embree->frame, box, 1),
        .upper_z = float_max(&embree->frame, box, 2),
    };
}

static void intersect_box(const struct RTCIntersectFunctionNArguments *call) {
    embree_index *embree = call->geometryUserPtr;
    const scene *boxes = embree->boxes;
    if (first_hit_offer(&embree->first, &boxes->boxes[call->primID], &boxes->ids[call->primID])) {
        ((struct RTCRayHit *)call->rayhit)->ray.tfar = (float)embree->first.t;
    }
}

static void report_error(void *context, enum RTCError code, const char *message) {
    (void)context;
    fatal("Embree error %d: %s", (int)code, message);
}

static void *build(const scene *boxes, double *index_seconds) {
    embree_index *embree = fatal_if_null(calloc(1, sizeof *embree));
    embree->boxes = boxes;
    embree->frame = float_frame_of(boxes);
    embree->device = fatal_if_null(rtcNewDevice("threads=1"));
    rtcSetDeviceErrorFunction(embree->device, report_error, NULL);
    embree->world = rtcNewScene(embree->device);
    rtcSetSceneBuildQuality(embree->world, RTC_BUILD_QUALITY_HIGH);

    RTCGeometry geometry = rtcNewGeometry(embree->device, RTC_GEOMETRY_TYPE_USER);
    rtcSetGeometryUserPrimitiveCount(geometry, (unsigned)boxes->count);
    rtcSetGeometryUserData(geometry, embree);
    rtcSetGeometryBoundsFunction(geometry, bound_box, NULL);
    rtcSetGeometryIntersectFunction(geometry, intersect_box);
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(embree->world, geometry);
    rtcReleaseGeometry(geometry);

    double start = timing_cpu_seconds();
    rtcCommitScene(embree->world);
    if (index_seconds) {
        *index_seconds = timing_cpu_seconds() - start;
    }
    return embree;
}

static void destroy(void *index) {
    embree_index *embree = index;
    rtcReleaseScene(embree->world);
    rtcReleaseDevice(embree->device);
    free(embree);
}

static void search_sphere(const embree_index *embree, const aabb_vec *center, double radius,
                          RTCPointQueryFunction offer, void *context) {
    struct RTCPointQuery query = {
        .x = float_at(&embree->frame, center, 0),
        .y = float_at(&embree->frame, center, 1),
        .z = float_at(&embree->frame, center, 2),
        .radius = (float)radius,
    };
    struct RTCPointQueryContext instances;
    rtcInitPointQueryContext(&instances);
    rtcPointQuery(embree->world, &query, &instances, offer, context);
}

typedef struct region_search {
    const scene *boxes;
    aabb_box region;
    size_t probe_number;
    tally *found;
} region_search;

static bool offer_to_region(struct RTCPointQueryFunctionArguments *call) {
    const region_search *search = call->userPtr;
    if (kernel_intersects(&search->boxes->boxes[call->primID], &search->region)) {
        tally_id(search->found, search->probe_number, &search->boxes->ids[call->primID]);
    }
    return false;
}

static void point(void *index, const probe *probes, size_t count, tally *found) {
    const embree_index *embree = index;
    for (size_t i = 0; i < count; i++) {
        const aabb_vec *at = &probes[i].point;
        region_search search = {embree->boxes, aabb_box_of(*at, *at), i, found};
        search_sphere(embree, at, 0, offer_to_region, &search);
    }
}

static void overlap(void *index, const probe *probes, size_t count, tally *found) {
    const embree_index *embree = index;
    for (size_t i = 0; i < count; i++) {
        const aabb_box *box = &probes[i].box;
        aabb_vec center = aabb_vec_of((box->min.x + box->max.x) / 2, (box->min.y + box->max.y) / 2,
                                      (box->min.z + box->max.z) / 2);
        region_search search = {embree->boxes, *box, i, found};
        search_sphere(embree, &center, kernel_furthest_distance(box, &center), offer_to_region,
                      &search);
    }
}

typedef struct nearest_search {
    const aabb_box *boxes;
    const probe *wanted;
    size_t count;
    double distance_sq[NEAREST_MAX]; /* rising */
} nearest_search;

/* Returns whether the sphere shrank. */
static bool offer_to_nearest(struct RTCPointQueryFunctionArguments *call) {
    nearest_search *search = call->userPtr;
    double *kept = search->distance_sq;
    size_t last = search->wanted->limit - 1;
    double distance_sq = kernel_distance_sq(&search->boxes[call->primID], &search->wanted->point);
    if (search->count > last && distance_sq >= kept[last]) {
        return false;
    }
    size_t place = search->count > last ? last : search->count++;
    for (; place > 0 && kept[place - 1] > distance_sq; place--) {
        kept[place] = kept[place - 1];
    }
    kept[place] = distance_sq;
    if (search->count <= last) {
        return false;
    }
    call->query->radius = (float)sqrt(kept[last]);
    return true;
}

static void nearest(void *index, const probe *probes, size_t count, tally *found) {
    const embree_index *embree = index;
    nearest_search search = {.boxes = embree->boxes->boxes};
    for (size_t i = 0; i < count; i++) {
        search.wanted = &probes[i];
        search.count = 0;
        search_sphere(embree, &probes[i].point, INFINITY, offer_to_nearest, &search);
        for (size_t rank = 0; rank < search.count; rank++) {
            tally_distance(found, i, sqrt(search.distance_sq[rank]));
        }
    }
}

static void cast(RTCScene world, struct RTCRayHit *ray) {
#if RTC_VERSION_MAJOR >= 4
    rtcIntersect1(world, ray, NULL);
#else
    struct RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    rtcIntersect1(world, &context, ray);
#endif
}

static void segment(void *index, const probe *probes, size_t count, tally *found) {
    embree_index *embree = index;
    first_hit *first = &embree->first;
    for (size_t i = 0; i < count; i++) {
        *first = first_hit_along(&probes[i]);
        struct RTCRayHit ray = {
            .ray.org_x = float_at(&embree->frame, &first->from, 0),
            .ray.org_y = float_at(&embree->frame, &first->from, 1),
            .ray.org_z = float_at(&embree->frame, &first->from, 2),
            .ray.dir_x = (float)first->delta.x,
            .ray.dir_y = (float)first->delta.y,
            .ray.dir_z = (float)first->delta.z,
            .ray.tfar = 1,
            .ray.mask = UINT32_MAX,
            .hit.geomID = RTC_INVALID_GEOMETRY_ID,
        };
        cast(embree->world, &ray);
        first_hit_tally(first, i, found);
    }
}

const contender contender_embree = {"embree", build, destroy,
                                    NULL,     NULL,  {point, overlap, nearest, segment}};
