/* How long the daemon takes from exec to listening, with the same boxes in a JSON file or in its
 * store. All files are in the page cache. */
#include "proto/bulk/bulk_writer.h"
#include "tests/bench/common/http_client.h"
#include "tests/bench/common/scene.h"
#include "tests/bench/common/timing.h"
#include "tests/bench/store/measures.h"
#include "tests/support/daemon.h"
#include "tests/support/fatal.h"
#include "tests/support/random.h"

#include <stdio.h>

#define BULK_FILE "boxes.jsonl"
/* A set is compacted when its log passes half of its snapshot, and a move is logged in as many
 * bytes as its box takes there. */
#define LONGEST_LOG_SHARE 0.495

enum {
    MOVES_IN_WRITE = 1000,
    PIECE_BYTES = 1 << 20,
};

static const char load_flag[] = "--load=s=" BULK_FILE;

typedef enum log_kind {
    NO_LOG,
    SMALL_MOVES,
    FAR_MOVES,
} log_kind;

typedef struct source {
    const char *title;
    const char *folder; /* NULL for the JSON file */
    log_kind log;
    double seconds[MAX_ROUNDS];
} source;

static void write_bulk_file(const scene *boxes) {
    aabb_set *set = scene_to_set(boxes);
    bulk_writer writer = {.version = aabb_set_pin(set)};
    FILE *file = fopen(BULK_FILE, "w");
    buffer piece = {0};
    for (bool more = file != NULL; more; piece.length = 0) {
        more = bulk_writer_next(&writer, &piece, PIECE_BYTES);
        fwrite(piece.bytes, 1, piece.length, file);
    }
    if (!file || piece.failed || ferror(file) || fclose(file) != 0) {
        fatal("cannot write " BULK_FILE);
    }
    buffer_free(&piece);
    aabb_version_unpin(writer.version);
    aabb_set_free(set);
}

static void write_move(buffer *out, const scene *boxes, log_kind log, rng *random) {
    aabb_text id = boxes->ids[rng_below(random, (uint32_t)boxes->count)];
    buffer_printf(out, "{\"id\":\"%.*s\",", TEXT_ARGS(id));
    if (log == SMALL_MOVES) {
        buffer_printf(out, "\"by\":[%g,0,0]}", boxes->box_size * rng_between(random, -0.1, 0.1));
    } else {
        aabb_box other = boxes->boxes[rng_below(random, (uint32_t)boxes->count)];
        buffer_printf(out, "\"center\":[%g,%g,%g]}", other.max.x, other.max.y, other.max.z);
    }
}

static void lengthen_log(http_client *client, const scene *boxes, log_kind log) {
    rng random = {1};
    size_t writes = (size_t)((double)boxes->count * LONGEST_LOG_SHARE) / MOVES_IN_WRITE;
    for (size_t i = 0; i < writes; i++) {
        buffer body = {0};
        for (size_t move = 0; move < MOVES_IN_WRITE; move++) {
            buffer_printf(&body, move == 0 ? "{\"moves\":[" : ",");
            write_move(&body, boxes, log, &random);
        }
        buffer_printf(&body, "]}");
        http_client_call(client, "POST /v1/sets/s/move", buffer_text(&body));
        buffer_free(&body);
    }
}

static void make_store(const source *from, const scene *boxes) {
    test_daemon *daemon = daemon_start(
        LIST("--data", from->folder, "--log-level", "debug", load_flag), DEFAULT_THREADS);
    if (from->log != NO_LOG) {
        http_client *client = http_client_new(daemon->port);
        lengthen_log(client, boxes, from->log);
        http_client_free(client);
    }
    daemon_stop(daemon);
    if (strstr(daemon_log(daemon), "compact")) {
        fatal("the log was compacted, so it is no longer the longest");
    }
}

static double seconds_to_start(const source *from, size_t box_count) {
    const char *const restoring[] = {"--data", from->folder, NULL};
    const char *const loading[] = {"--memory", load_flag, NULL};
    double began = timing_wall_seconds();
    test_daemon *daemon = daemon_start(from->folder ? restoring : loading, DEFAULT_THREADS);
    double seconds = timing_wall_seconds() - began;

    char count[32];
    snprintf(count, sizeof count, "\"count\":%zu,", box_count);
    http_client *client = http_client_new(daemon->port);
    if (!strstr(http_client_call(client, "GET /v1/sets/s", (aabb_text){0}), count)) {
        fatal("boxes are missing after a start from %s", from->title);
    }
    http_client_free(client);
    daemon_stop(daemon);
    return seconds;
}

void measure_restarts(size_t rounds, size_t box_count) {
    source sources[] = {
        {.title = "JSON Lines, into memory"},
        {.title = "a snapshot", .folder = "snapshot"},
        {.title = "the longest log, of small moves", .folder = "small", .log = SMALL_MOVES},
        {.title = "the longest log, of far moves", .folder = "far", .log = FAR_MOVES},
    };
    source *end = sources + sizeof sources / sizeof *sources;
    scene *boxes = scene_new("uniform", box_count);
    write_bulk_file(boxes);
    for (const source *each = sources + 1; each < end; each++) {
        make_store(each, boxes);
    }
    scene_free(boxes);

    for (size_t round = 0; round < rounds; round++) {
        for (source *each = sources; each < end; each++) {
            each->seconds[round] = seconds_to_start(each, box_count);
        }
    }
    printf("| starting with %zu boxes from | ms | times JSON's time |\n|---|---|---|\n", box_count);
    double json_seconds = timing_median(sources[0].seconds, rounds);
    for (source *each = sources; each < end; each++) {
        double seconds = timing_median(each->seconds, rounds);
        printf("| %s | %.0f | %.2f |\n", each->title, seconds * 1000, seconds / json_seconds);
    }
}
