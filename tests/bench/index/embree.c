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

enum {
    PACKET_MAX = 16,
    STREAM_RAYS = 64,
};

typedef struct embree_index {
    const scene *boxes;
    float_frame frame;
    RTCDevice device;
    RTCScene world;
    first_hit first[STREAM_RAYS]; /* of the rays under way, by their ids */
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

/* A packet has the members of a lone ray, each as an array of `width`. */
#define IN_LANE(type, packet, width, lane, member)                                                 \
    (((type *)(packet))[offsetof(struct RTCRayHit, member) / sizeof(type) * (width) + (lane)])

static inline void intersect_lane(const struct RTCIntersectFunctionNArguments *call, size_t width,
                                  size_t lane) {
    embree_index *embree = call->geometryUserPtr;
    const scene *boxes = embree->boxes;
    first_hit *first = &embree->first[IN_LANE(unsigned, call->rayhit, width, lane, ray.id)];
    if (first_hit_offer(first, &boxes->boxes[call->primID], &boxes->ids[call->primID])) {
        IN_LANE(float, call->rayhit, width, lane, ray.tfar) = (float)first->t;
    }
}

static void intersect_box(const struct RTCIntersectFunctionNArguments *call) {
    if (call->N == 1) {
        intersect_lane(call, 1, 0);
        return;
    }
    for (size_t lane = 0; lane < call->N; lane++) {
        if (call->valid[lane]) {
            intersect_lane(call, call->N, lane);
        }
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
    const aabb_vec *min, *max;
    size_t probe_number;
    tally *found;
} region_search;

static bool offer_to_region(struct RTCPointQueryFunctionArguments *call) {
    const region_search *search = call->userPtr;
    const aabb_box *box = &search->boxes->boxes[call->primID];
    if (kernel_all_at_most(&box->min, search->max) && kernel_all_at_most(search->min, &box->max)) {
        tally_id(search->found, search->probe_number, &search->boxes->ids[call->primID]);
    }
    return false;
}

static void point(void *index, const probe *probes, size_t count, tally *found) {
    const embree_index *embree = index;
    for (size_t i = 0; i < count; i++) {
        const aabb_vec *at = &probes[i].point;
        region_search search = {embree->boxes, at, at, i, found};
        search_sphere(embree, at, 0, offer_to_region, &search);
    }
}

static aabb_sphere sphere_around(const aabb_box *box) {
    aabb_vec center = aabb_vec_of((box->min.x + box->max.x) / 2, (box->min.y + box->max.y) / 2,
                                  (box->min.z + box->max.z) / 2);
    return (aabb_sphere){center, kernel_furthest_distance(box, &center)};
}

static void overlap(void *index, const probe *probes, size_t count, tally *found) {
    const embree_index *embree = index;
    for (size_t i = 0; i < count; i++) {
        aabb_sphere sphere = sphere_around(&probes[i].box);
        region_search search = {embree->boxes, &probes[i].box.min, &probes[i].box.max, i, found};
        search_sphere(embree, &sphere.center, sphere.radius, offer_to_region, &search);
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

static void tally_nearest(const nearest_search *search, size_t probe_number, tally *found) {
    for (size_t rank = 0; rank < search->count; rank++) {
        tally_distance(found, probe_number, sqrt(search->distance_sq[rank]));
    }
}

static void nearest(void *index, const probe *probes, size_t count, tally *found) {
    const embree_index *embree = index;
    nearest_search search = {.boxes = embree->boxes->boxes};
    for (size_t i = 0; i < count; i++) {
        search.wanted = &probes[i];
        search.count = 0;
        search_sphere(embree, &probes[i].point, INFINITY, offer_to_nearest, &search);
        tally_nearest(&search, i, found);
    }
}

/* Packets of spheres */

typedef struct sphere_packet {
    struct RTCPointQuery16 spheres;
    _Alignas(64) int valid[PACKET_MAX];
    void *contexts[PACKET_MAX];
} sphere_packet;

static size_t at_most(size_t count, size_t limit) {
    return count < limit ? count : limit;
}

static void pack_sphere(const embree_index *embree, sphere_packet *packet, size_t lane,
                        aabb_sphere sphere, void *context) {
    packet->spheres.x[lane] = float_at(&embree->frame, &sphere.center, 0);
    packet->spheres.y[lane] = float_at(&embree->frame, &sphere.center, 1);
    packet->spheres.z[lane] = float_at(&embree->frame, &sphere.center, 2);
    packet->spheres.radius[lane] = (float)sphere.radius;
    packet->valid[lane] = -1;
    packet->contexts[lane] = context;
}

/* Leaves the packet empty. */
static void search_packet(const embree_index *embree, sphere_packet *packet,
                          RTCPointQueryFunction offer) {
    struct RTCPointQueryContext instances;
    rtcInitPointQueryContext(&instances);
    rtcPointQuery16(packet->valid, embree->world, &packet->spheres, &instances, offer,
                    packet->contexts);
    memset(packet->valid, 0, sizeof packet->valid);
}

static void region_packets(const embree_index *embree, bool of_points, const probe *probes,
                           size_t count, tally *found) {
    sphere_packet packet = {0};
    region_search searches[PACKET_MAX];
    for (size_t first = 0; first < count; first += PACKET_MAX) {
        for (size_t lane = 0; lane < at_most(count - first, PACKET_MAX); lane++) {
            const probe *asked = &probes[first + lane];
            region_search *search = &searches[lane];
            search->boxes = embree->boxes;
            search->min = of_points ? &asked->point : &asked->box.min;
            search->max = of_points ? &asked->point : &asked->box.max;
            search->probe_number = first + lane;
            search->found = found;
            pack_sphere(embree, &packet, lane,
                        of_points ? (aabb_sphere){asked->point, 0} : sphere_around(&asked->box),
                        search);
        }
        search_packet(embree, &packet, offer_to_region);
    }
}

static void point_packets(void *index, const probe *probes, size_t count, tally *found) {
    region_packets(index, true, probes, count, found);
}

static void overlap_packets(void *index, const probe *probes, size_t count, tally *found) {
    region_packets(index, false, probes, count, found);
}

static void nearest_packets(void *index, const probe *probes, size_t count, tally *found) {
    const embree_index *embree = index;
    sphere_packet packet = {0};
    nearest_search searches[PACKET_MAX];
    for (size_t first = 0; first < count; first += PACKET_MAX) {
        size_t lanes = at_most(count - first, PACKET_MAX);
        for (size_t lane = 0; lane < lanes; lane++) {
            nearest_search *search = &searches[lane];
            search->boxes = embree->boxes->boxes;
            search->wanted = &probes[first + lane];
            search->count = 0;
            pack_sphere(embree, &packet, lane, (aabb_sphere){search->wanted->point, INFINITY},
                        search);
        }
        search_packet(embree, &packet, offer_to_nearest);
        for (size_t lane = 0; lane < lanes; lane++) {
            tally_nearest(&searches[lane], first + lane, found);
        }
    }
}

/* Rays */

/* Calls one of the rtcIntersect functions, whose arguments up to the scene are `...`. */
#if RTC_VERSION_MAJOR >= 4
#define INTERSECT(function, rays, ...) function(__VA_ARGS__, rays, NULL)
#else
#define INTERSECT(function, rays, ...)                                                             \
    function(__VA_ARGS__, fresh_context(&(struct RTCIntersectContext){0}), rays)

static inline struct RTCIntersectContext *fresh_context(struct RTCIntersectContext *context) {
    rtcInitIntersectContext(context);
    return context;
}
#endif

/* Writes each member in place, since a copy of a struct that was just written stalls the processor.
 * The others must be zero. */
static inline void start_ray(embree_index *embree, unsigned id, const probe *path, void *packet,
                             size_t width) {
    size_t lane = id % width;
    first_hit *first = &embree->first[id];
    first->t = INFINITY;
    first->id = NULL;
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        double delta = path->to.axis[axis] - path->point.axis[axis];
        first->from.axis[axis] = path->point.axis[axis];
        first->delta.axis[axis] = delta;
        IN_LANE(float, packet, width, axis *width + lane, ray.org_x) =
            float_at(&embree->frame, &path->point, axis);
        IN_LANE(float, packet, width, axis *width + lane, ray.dir_x) = (float)delta;
    }
    IN_LANE(float, packet, width, lane, ray.tfar) = 1;
    IN_LANE(unsigned, packet, width, lane, ray.mask) = UINT32_MAX;
    IN_LANE(unsigned, packet, width, lane, ray.id) = id;
    IN_LANE(unsigned, packet, width, lane, hit.geomID) = RTC_INVALID_GEOMETRY_ID;
}

static void tally_rays(const embree_index *embree, size_t first, size_t count, tally *found) {
    for (size_t id = 0; id < count; id++) {
        first_hit_tally(&embree->first[id], first + id, found);
    }
}

static void segment(void *index, const probe *probes, size_t count, tally *found) {
    embree_index *embree = index;
    struct RTCRayHit ray = {0};
    for (size_t i = 0; i < count; i++) {
        start_ray(embree, 0, &probes[i], &ray, 1);
        INTERSECT(rtcIntersect1, &ray, embree->world);
        tally_rays(embree, i, 1, found);
    }
}

static inline void segment_packets(embree_index *embree, unsigned width, const probe *probes,
                                   size_t count, tally *found) {
    union {
        struct RTCRayHit16 of_16;
        struct RTCRayHit8 of_8;
        struct RTCRayHit4 of_4;
    } packet = {0};
    for (size_t first = 0; first < count; first += width) {
        _Alignas(64) int valid[PACKET_MAX] = {0};
        size_t lanes = at_most(count - first, width);
        for (unsigned lane = 0; lane < lanes; lane++) {
            start_ray(embree, lane, &probes[first + lane], &packet, width);
            valid[lane] = -1;
        }
        if (width == 4) {
            INTERSECT(rtcIntersect4, &packet.of_4, valid, embree->world);
        } else if (width == 8) {
            INTERSECT(rtcIntersect8, &packet.of_8, valid, embree->world);
        } else {
            INTERSECT(rtcIntersect16, &packet.of_16, valid, embree->world);
        }
        tally_rays(embree, first, lanes, found);
    }
}

static void segments_by_4(void *index, const probe *probes, size_t count, tally *found) {
    segment_packets(index, 4, probes, count, found);
}

static void segments_by_8(void *index, const probe *probes, size_t count, tally *found) {
    segment_packets(index, 8, probes, count, found);
}

static void segments_by_16(void *index, const probe *probes, size_t count, tally *found) {
    segment_packets(index, 16, probes, count, found);
}

/* Embree 4 has no streams. */
#if RTC_VERSION_MAJOR < 4
static void segment_streams(void *index, const probe *probes, size_t count, tally *found) {
    embree_index *embree = index;
    struct RTCRayHit rays[STREAM_RAYS] = {0};
    for (size_t first = 0; first < count; first += STREAM_RAYS) {
        unsigned length = (unsigned)at_most(count - first, STREAM_RAYS);
        for (unsigned id = 0; id < length; id++) {
            start_ray(embree, id, &probes[first + id], &rays[id], 1);
        }
        struct RTCIntersectContext context;
        rtcIntersect1M(embree->world, fresh_context(&context), rays, length, sizeof *rays);
        tally_rays(embree, first, length, found);
    }
}
#endif

const contender contender_embree = {
    .name = "embree",
    .build = build,
    .destroy = destroy,
    .query = {point, overlap, nearest, segment},
    .many[QUERY_POINT] = {{"packets of 16", point_packets}},
    .many[QUERY_OVERLAP] = {{"packets of 16", overlap_packets}},
    .many[QUERY_NEAREST] = {{"packets of 16", nearest_packets}},
    .many[QUERY_SEGMENT] =
        {
            {"packets of 4", segments_by_4},
            {"packets of 8", segments_by_8},
            {"packets of 16", segments_by_16},
#if RTC_VERSION_MAJOR < 4
            {"streams", segment_streams},
#endif
        },
};
