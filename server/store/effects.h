/* What a record holds: the items that a revision put, the ids that it deleted and the time that it
 * set. These are effects rather than operations, so that replaying them depends on no geometry.
 * Safe on any thread.
 *
 * An effect is, with numbers little-endian:
 *
 *     1 byte    its kind in the low 4 bits (1 put, 2 move, 3 delete), and for a put its extras
 *     1 byte    the id's length less one, and then the id
 *     48 bytes  for a put or a move: min x, y, z and max x, y, z, as IEEE doubles
 *     4 bytes   with extra 0x10: layers, which are otherwise 1
 *     8 bytes   with extra 0x20: the deadline, in milliseconds of the set's clock
 *     2 bytes   with extra 0x40: the data's length, and then the data
 *
 * The time of a manual clock comes first in its record:
 *
 *     1 byte    its kind, 4, and its extra
 *     8 bytes   the time, as an IEEE double
 *     8 bytes   with extra 0x10: how many restores the clock has been through, otherwise 0. The
 *               time falls only where this rises
 *
 * A record is cut into pieces between effects only. After any time, a whole record has only puts,
 * by id. */
#ifndef SERVER_STORE_EFFECTS_H
#define SERVER_STORE_EFFECTS_H

#include "proto/base/buffer.h"

#include <aabb/version.h>

typedef enum effect_kind {
    EFFECT_PUT = 1,
    EFFECT_MOVE = 2,
    EFFECT_DELETE = 3,
    EFFECT_TIME = 4,
} effect_kind;

enum {
    EFFECT_TIME_MAX_BYTES = 17 /* less than any put */
};

typedef struct effect {
    effect_kind kind;
    aabb_item item;        /* of a move only the id and box count, and of a delete the id */
    double time_ms;        /* of a time, which has no item */
    uint64_t rewind_count; /* likewise */
} effect;

/* What turns `before` into `after`; either may be NULL. */
effect effect_between(const aabb_entry *before, const aabb_entry *after);
size_t effect_size(const effect *change);
/* What the entry takes in a whole record; 0 for NULL. */
size_t effect_size_of_entry(const aabb_entry *entry);

/* Returns effect_size. */
size_t effect_write(buffer *out, const effect *change);
/* Takes one from the front of `in`, borrowing its text. False if the bytes are no effect. */
bool effect_read(aabb_text *in, effect *change);

#endif
