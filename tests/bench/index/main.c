/* The index beside Embree, Boost's R-tree and Bullet's btDbvt, on one thread. */
#include "tests/bench/index/rows.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    options chosen = options_parse(argc, argv);
    printf(
        "Thousands of operations a second of processor time, and ours as a multiple of each.\n"
        "Medians of %zu interleaved rounds of %zu. All in a row gave the hits and checksum.\n"
        "Pairs and builds count boxes: \"build\" is the index alone, and \"load\" adds our id "
        "map.\n"
        "In \"-rows\" we take many queries to a call, and the quickest of a peer's ways counts.\n",
        chosen.rounds, chosen.operations);
    for (size_t i = 0; i < chosen.scene_count; i++) {
        scene *boxes = scene_new(chosen.scenes[i], chosen.boxes);
        printf("\n%s, %zu boxes\n", chosen.scenes[i], boxes->count);
        rows_run(boxes, &chosen);
        scene_free(boxes);
    }
    return EXIT_SUCCESS;
}
