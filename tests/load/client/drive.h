/* The ways to send a script. Each prints its findings on standard output. */
#ifndef TESTS_LOAD_CLIENT_DRIVE_H
#define TESTS_LOAD_CLIENT_DRIVE_H

#include "tests/load/client/channel.h"
#include "tests/load/client/script.h"

typedef struct drive {
    script requests;
    channel *channels; /* with no reply outstanding */
    size_t channel_count;
    double seconds;
} drive;

/* Sends the first `count` requests one by one, and prints the replies in the format of a script,
 * each after a double that holds the seconds that it took. */
void drive_once(drive *self, size_t count);

/* Each channel sends `depth` requests as soon as its last are answered. Prints the replies a second
 * that come after a warm-up. */
void drive_flat_out(drive *self, size_t depth);

/* Sends `rate` requests a second, whether or not the earlier ones are answered, and ends early if
 * standard input does. Prints a line as it starts, and then the seconds waited at p50, at p99 and
 * at most. A wait runs from when the request was due, so a stall counts for all that it delays. */
void drive_at_rate(drive *self, size_t rate);

#endif
