/* A fit by brute force, which shares no code with the library's. It tries every combination of the
 * shifts that line the box up with a face, so it is exact only where sums do not round. */
#ifndef TESTS_CORE_PLAIN_FIT_H
#define TESTS_CORE_PLAIN_FIT_H

#include <aabb/fit.h>

enum {
    PLAIN_FIT_MAX_BOXES = 16
};

typedef struct fit_question {
    aabb_box box;
    double skin, max_distance;
    aabb_vec down;
    /* The skin then excuses only what it excuses at the start, which makes a difference only among
     * faces that are within a skin of lining up. */
    bool is_strict;
    size_t count;
    aabb_box others[PLAIN_FIT_MAX_BOXES];
} fit_question;

aabb_fit plain_fit(const fit_question *question);
bool plain_fit_needs_support(const fit_question *question);
/* Whether the box suits there. */
bool plain_fit_suits(const fit_question *question, aabb_box at);

#endif
