/* The soak's requests. Over time they leave the amount of data the same, so any growth is the
 * daemon's own. Any failure is fatal. */
#ifndef TESTS_SOAK_TRAFFIC_H
#define TESTS_SOAK_TRAFFIC_H

#include "tests/bench/common/http_client.h"
#include "tests/support/random.h"

typedef struct user {
    http_client *client;
    int number;
    bool owns_set; /* which its next request drops */
} user;

/* Makes the sets that the requests need. */
void traffic_prepare(int port, rng *random);
/* Sends the user's next request. */
void traffic_send(user *from, rng *random);
/* Prints how many of each kind were sent. */
void traffic_report(void);

#endif
