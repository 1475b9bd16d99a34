/* The importer's command line. */
#ifndef TOOLS_IMPORT_OPTIONS_H
#define TOOLS_IMPORT_OPTIONS_H

#include <aabb/base.h>

enum {
    MAX_LAYER_RULES = 256
};

typedef struct layer_rule {
    const char *pattern; /* for fnmatch, on a node's name */
    uint32_t layers;
} layer_rule;

/* The strings are borrowed from the arguments. */
typedef struct import_options {
    const char *path;
    const char *prefix;
    double scale;
    double voxel;    /* the size of a cell, or 0 */
    uint32_t layers; /* where no rule applies */
    layer_rule rule[MAX_LAYER_RULES];
    size_t rule_count;
    bool triangles, z_up, to_z_up, skip_skinned;
    bool help, version;
} import_options;

/* Returns false after complaining. It writes to the arguments. */
bool import_options_parse(import_options *out, int argc, char **argv);
void import_options_print_help(void);

#endif
