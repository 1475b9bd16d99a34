#include "tools/import/options.h"

#include "proto/base/names.h"
#include "tools/import/ids.h"
#include "tools/import/report.h"

#include <ctype.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

static const struct option known[] = {
    {"triangles", no_argument, NULL, 't'},
    {"layers", required_argument, NULL, 'l'},
    {"scale", required_argument, NULL, 's'},
    {"z-up", no_argument, NULL, 'z'},
    {"to-z-up", no_argument, NULL, 'Z'},
    {"prefix", required_argument, NULL, 'p'},
    {"skip-skinned", no_argument, NULL, 'k'},
    {"version", no_argument, NULL, 'v'},
    {"voxel", required_argument, NULL, 'x'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

void import_options_print_help(void) {
    fputs(
        "Usage: aabb-import [FLAG]... FILE\n"
        "Turn a glTF, GLB, OBJ, FBX or other 3D file into boxes for aabbd, as JSON Lines.\n"
        "\n"
        "  --triangles            a box for each triangle, not for each placed mesh\n"
        "  --voxel SIZE           the cells of this size that surfaces or points meet, coalesced\n"
        "  --layers BITS          the layers of every box, such as 5 or 0x10 (default: 1)\n"
        "  --layers PATTERN=BITS  those of matching nodes and their children; repeatable\n"
        "  --scale FACTOR         multiply every coordinate (default: 1)\n"
        "  --z-up                 the file has Z up without saying so: turn it to Y up\n"
        "  --to-z-up              write boxes with Z up, not Y\n"
        "  --prefix TEXT          start every id with this\n"
        "  --skip-skinned         leave out meshes that bones deform\n"
        "  --version              print the version\n"
        "  --help                 print this\n"
        "\n"
        "To load a level into a running daemon:\n"
        "\n"
        "  aabb-import level.glb | curl -T - 127.0.0.1:7411/v1/sets/level/boxes\n",
        stdout);
}

static bool parse_bits(const char *text, uint32_t *bits) {
    char *end;
    unsigned long long value = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    *bits = (uint32_t)value;
    return (isdigit((unsigned char)*text) && !*end && value <= UINT32_MAX) ||
           complain("--layers has \"%s\", not a 32-bit number such as 5 or 0x10", text);
}

static bool parse_layers(import_options *out, char *text) {
    char *equals = strrchr(text, '=');
    if (!equals) {
        return parse_bits(text, &out->layers);
    }
    if (out->rule_count == MAX_LAYER_RULES) {
        return complain("--layers takes at most %d patterns", MAX_LAYER_RULES);
    }
    *equals = '\0';
    layer_rule *rule = &out->rule[out->rule_count++];
    rule->pattern = text;
    return parse_bits(equals + 1, &rule->layers);
}

static bool parse_positive(const char *flag, const char *text, double *number) {
    char *end;
    *number = strtod(text, &end);
    return (!*end && isfinite(*number) && *number > 0) ||
           complain("%s is \"%s\", not a number above zero such as 0.25", flag, text);
}

static bool parse_prefix(import_options *out, const char *text) {
    if (strlen(text) > ID_PREFIX_MAX_BYTES) {
        return complain("--prefix has at most %d bytes", ID_PREFIX_MAX_BYTES);
    }
    out->prefix = text;
    char sample[ID_PREFIX_MAX_BYTES + sizeof "a"];
    snprintf(sample, sizeof sample, "%sa", text);
    problem error;
    return names_check_id(aabb_text_of(sample), &error) || complain("--prefix: %s", error.detail);
}

static bool take_flag(import_options *out, int flag) {
    switch (flag) {
    case 'l':
        return parse_layers(out, optarg);
    case 's':
        return parse_positive("--scale", optarg, &out->scale);
    case 'x':
        return parse_positive("--voxel", optarg, &out->voxel);
    case 'p':
        return parse_prefix(out, optarg);
    case '?': /* getopt has named the mistake */
        return complain("see aabb-import --help");
    default:
        out->triangles |= flag == 't';
        out->z_up |= flag == 'z';
        out->to_z_up |= flag == 'Z';
        out->skip_skinned |= flag == 'k';
        out->version |= flag == 'v';
        out->help |= flag == 'h';
        return true;
    }
}

bool import_options_parse(import_options *out, int argc, char **argv) {
    *out = (import_options){.prefix = "", .scale = 1, .layers = 1};
    for (int flag; (flag = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        if (!take_flag(out, flag)) {
            return false;
        }
    }
    if (out->triangles && out->voxel > 0) {
        return complain("choose one of --triangles and --voxel");
    }
    out->path = argv[optind];
    return out->help || out->version || argc - optind == 1 ||
           complain("name one file; see aabb-import --help");
}
