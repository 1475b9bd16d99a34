/* aabb-import: a 3D file to boxes for the daemon. docs/import.md is its manual. */
#include "tools/import/boxes.h"
#include "tools/import/prepare.h"
#include "tools/import/report.h"
#include "tools/import/source.h"
#include "tools/import/voxel/voxel.h"

#include <signal.h>
#include <stdio.h>

enum {
    EXIT_USAGE = 2
};

static bool complain_of_no_boxes(const import_options *chosen) {
    const char *wanted = chosen->voxel > 0   ? "surfaces or points"
                         : chosen->triangles ? "triangles"
                                             : "meshes";
    return complain("%s has no %s to box", chosen->path, wanted);
}

static bool write_scene(const scene *in, const import_options *chosen) {
    output out = {0};
    bool written = (chosen->voxel > 0 ? voxel_write : boxes_write)(in, chosen, &out) &&
                   (out.count > 0 ? output_finish(&out) : complain_of_no_boxes(chosen));
    output_free(&out);
    return written;
}

static bool convert(const import_options *chosen) {
    report_progress("reading the file");
    scene read = {0};
    bool converted =
        source_read(chosen, &read) && prepare_scene(&read, chosen) && write_scene(&read, chosen);
    scene_free(&read);
    return converted;
}

int main(int argc, char **argv) {
    signal(SIGXFSZ, SIG_IGN); /* a limit on file size is then a full disk */
    import_options chosen;
    if (!import_options_parse(&chosen, argc, argv)) {
        return EXIT_USAGE;
    }
    if (chosen.help) {
        import_options_print_help();
        return EXIT_SUCCESS;
    }
    if (chosen.version) {
        puts("aabb-import " AABB_VERSION);
        return EXIT_SUCCESS;
    }
    return convert(&chosen) ? EXIT_SUCCESS : EXIT_FAILURE;
}
