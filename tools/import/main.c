/* aabb-import: a 3D file to boxes for the daemon. docs/import.md is its manual. */
#include "tools/import/boxes.h"
#include "tools/import/prepare.h"
#include "tools/import/report.h"
#include "tools/import/source.h"

#include <signal.h>
#include <stdio.h>

enum {
    EXIT_USAGE = 2
};

static bool write_scene(const scene *in, const import_options *chosen) {
    output out = {0};
    bool written = boxes_write(in, chosen, &out) &&
                   (out.count > 0 || complain("%s has no %s to box", chosen->path,
                                              chosen->triangles ? "triangles" : "meshes")) &&
                   output_finish(&out);
    output_free(&out);
    return written;
}

static bool convert(const import_options *chosen) {
    report_progress("reading the file");
    scene read = {0};
    bool converted = source_read(chosen->path, chosen->skip_skinned, &read) &&
                     prepare_scene(&read, chosen) && write_scene(&read, chosen);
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
