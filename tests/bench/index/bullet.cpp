/* Bullet's btDbvt, driven as its own broadphase drives it: stacks that are kept between queries,
 * and a margin around moved boxes so that the smallest moves leave the tree alone. It moves by
 * handle, where we first look up an id. It has no nearest query and no slide. */
#include "tests/bench/common/timing.h"
#include "tests/bench/index/peer.h"

#include <BulletCollision/BroadphaseCollision/btDbvt.h>

#include <vector>

namespace {

/* The broadphase's margin is 0.05, for boxes about 1 across. */
constexpr double margin_per_box_size = 0.05;

struct body {
    aabb_box box;
    btDbvtNode *leaf;
};

struct bullet_index {
    const scene *boxes;
    float_frame frame;
    std::vector<body> bodies;
    btDbvt tree;
    btNodeStack stack;
};

btVector3 to_bullet(const float_frame *frame, const aabb_vec *point) {
    return {float_at(frame, point, 0), float_at(frame, point, 1), float_at(frame, point, 2)};
}

btDbvtVolume volume_around(const float_frame *frame, const aabb_box *box) {
    return btDbvtVolume::FromMM(
        {float_min(frame, box, 0), float_min(frame, box, 1), float_min(frame, box, 2)},
        {float_max(frame, box, 0), float_max(frame, box, 1), float_max(frame, box, 2)});
}

void *build(const scene *boxes, double *index_seconds) {
    auto *peer = new bullet_index{boxes, float_frame_of(boxes), {}, {}, {}};
    peer->bodies.resize(boxes->count);
    double start = timing_cpu_seconds();
    for (size_t i = 0; i < boxes->count; i++) {
        body &each = peer->bodies[i];
        each.box = boxes->boxes[i];
        each.leaf = peer->tree.insert(volume_around(&peer->frame, &each.box), &each);
    }
    if (index_seconds) {
        *index_seconds = timing_cpu_seconds() - start;
    }
    return peer;
}

void tune(void *index) {
    static_cast<bullet_index *>(index)->tree.optimizeTopDown();
}

void destroy(void *index) {
    delete static_cast<bullet_index *>(index);
}

void move(void *index, const box_move *moves, size_t count) {
    auto *peer = static_cast<bullet_index *>(index);
    auto margin = static_cast<btScalar>(peer->boxes->box_size * margin_per_box_size);
    for (size_t i = 0; i < count; i++) {
        body &moved = peer->bodies[moves[i].index];
        moved.box = moves[i].to;
        btDbvtVolume volume = volume_around(&peer->frame, &moved.box);
        peer->tree.update(moved.leaf, volume, margin);
    }
}

const aabb_text *id_of(const bullet_index *peer, const body *each) {
    return &peer->boxes->ids[each - peer->bodies.data()];
}

/* Hands each leaf's box and id to a function. */
template <typename Visitor> struct leaf_visitor final : btDbvt::ICollide {
    const bullet_index *peer;
    Visitor visit;

    leaf_visitor(const bullet_index *index, Visitor visitor) : peer(index), visit(visitor) {
    }

    using ICollide::Process;
    void Process(const btDbvtNode *leaf) override {
        const auto *hit = static_cast<const body *>(leaf->data);
        visit(&hit->box, id_of(peer, hit));
    }
};

void tally_meeting(bullet_index *peer, const aabb_box &region, size_t probe_number, tally *found) {
    leaf_visitor visitor(peer, [&](const aabb_box *box, const aabb_text *id) {
        if (kernel_intersects(box, &region)) {
            tally_id(found, probe_number, id);
        }
    });
    btDbvtVolume volume = btDbvtVolume::FromMM(to_bullet(&peer->frame, &region.min),
                                               to_bullet(&peer->frame, &region.max));
    peer->tree.collideTVNoStackAlloc(peer->tree.m_root, volume, peer->stack, visitor);
}

void point(void *index, const probe *probes, size_t count, tally *found) {
    for (size_t i = 0; i < count; i++) {
        aabb_box region;
        region.min = probes[i].point;
        region.max = probes[i].point;
        tally_meeting(static_cast<bullet_index *>(index), region, i, found);
    }
}

void overlap(void *index, const probe *probes, size_t count, tally *found) {
    for (size_t i = 0; i < count; i++) {
        tally_meeting(static_cast<bullet_index *>(index), probes[i].box, i, found);
    }
}

/* Visits the leaves that a box meets as its center goes from `from` by `by`. */
template <typename Visitor>
void cast(bullet_index *peer, const aabb_vec &from, const aabb_vec &by, const aabb_vec &half_extent,
          Visitor visit) {
    btVector3 inverse(0, 0, 0);
    btVector3 extent(0, 0, 0);
    unsigned signs[KERNEL_AXES];
    for (int axis = 0; axis < KERNEL_AXES; axis++) {
        double speed = by.axis[axis];
        inverse[axis] = speed == 0 ? BT_LARGE_FLOAT : static_cast<btScalar>(1 / speed);
        extent[axis] = static_cast<btScalar>(half_extent.axis[axis]);
        signs[axis] = speed < 0;
    }
    leaf_visitor visitor(peer, visit);
    btVector3 start = to_bullet(&peer->frame, &from);
    peer->tree.rayTestInternal(peer->tree.m_root, start, /* the end is not read */ start, inverse,
                               signs, 1, -extent, extent, peer->stack, visitor);
}

void segment(void *index, const probe *probes, size_t count, tally *found) {
    for (size_t i = 0; i < count; i++) {
        first_hit first = first_hit_along(&probes[i]);
        cast(static_cast<bullet_index *>(index), first.from, first.delta, aabb_vec_of(0, 0, 0),
             [&](const aabb_box *box, const aabb_text *id) { first_hit_offer(&first, box, id); });
        first_hit_tally(&first, i, found);
    }
}

void sweep(void *index, const probe *probes, size_t count, tally *found) {
    for (size_t i = 0; i < count; i++) {
        const aabb_mover *mover = &probes[i].mover;
        first_blocker first = {};
        cast(static_cast<bullet_index *>(index), aabb_box_center(mover->box), mover->by,
             aabb_box_half_extent(mover->box), [&](const aabb_box *box, const aabb_text *id) {
                 first_blocker_offer(&first, mover, box, id);
             });
        if (first.id) {
            tally_id(found, i, first.id);
        }
    }
}

struct pair_visitor final : btDbvt::ICollide {
    const bullet_index *peer;
    tally *found;

    pair_visitor(const bullet_index *index, tally *sum) : peer(index), found(sum) {
    }

    using ICollide::Process;
    void Process(const btDbvtNode *leaf, const btDbvtNode *other_leaf) override {
        const auto *one = static_cast<const body *>(leaf->data);
        const auto *other = static_cast<const body *>(other_leaf->data);
        if (kernel_intersects(&one->box, &other->box)) {
            tally_pair(found, id_of(peer, one), id_of(peer, other));
        }
    }
};

void pairs(void *index, const probe *, size_t, tally *found) {
    auto *peer = static_cast<bullet_index *>(index);
    pair_visitor visitor(peer, found);
    peer->tree.collideTTpersistentStack(peer->tree.m_root, peer->tree.m_root, visitor);
}

} // namespace

const contender contender_bullet = {
    "bullet", build, destroy, tune, move, {point, overlap, nullptr, segment, sweep, nullptr, pairs},
    {}};
