/* A drawing is a list of groups, each a line with a code and a line with a value. */
#include "tools/import/assimp/dxf.h"

#include "tools/import/text/lines.h"

enum {
    CODE_TYPE = 0, /* starts an entity, or starts or ends a section */
    CODE_SCALE_X = 41,
    CODE_SCALE_Y = 42,
    CODE_SCALE_Z = 43,
    CODE_ROTATION = 50,
    CODE_COLUMNS = 70,
    CODE_ROWS = 71,
    CODE_SUBCLASS = 100,
    CODE_NORMAL_Z = 230,
};

typedef struct group {
    double code;
    aabb_text value;
} group;

static bool take_group(line_reader *in, group *taken) {
    if (!lines_next(in) || !word_to_number(text_trim(in->line), &taken->code)) {
        return false;
    }
    lines_advance(in);
    taken->value = text_trim(in->line);
    return true;
}

/* Whether a group of an INSERT does more to its block than move it. */
static bool transforms_block(group of) {
    double number;
    bool is_one_if_plain = of.code == CODE_SCALE_X || of.code == CODE_SCALE_Y ||
                           of.code == CODE_SCALE_Z || of.code == CODE_NORMAL_Z;
    bool is_count = of.code == CODE_COLUMNS || of.code == CODE_ROWS;
    return word_to_number(of.value, &number) &&
           ((is_one_if_plain && number != 1) || (is_count && number > 1) ||
            (of.code == CODE_ROTATION && number != 0));
}

static bool is_solid(group of) {
    return of.code == CODE_SUBCLASS &&
           (word_is(of.value, "AcDbModelerGeometry") || word_is(of.value, "AcDbSubDMesh"));
}

bool dxf_check(const source_file *file) {
    line_reader in = {.path = file->path, .rest = file->content};
    bool in_section = false;
    bool in_insert = false;
    for (group each; take_group(&in, &each);) {
        if (each.code == CODE_TYPE) {
            in_insert = word_is(each.value, "INSERT");
            in_section =
                word_is(each.value, "SECTION") || (in_section && !word_is(each.value, "ENDSEC"));
        } else if (is_solid(each)) {
            return lines_complain(&in, "CAD solids, surfaces and smooth meshes are not read; "
                                       "export the drawing as STL, OBJ or FBX");
        } else if (in_insert && transforms_block(each)) {
            return lines_complain(&in, "a block that is turned, scaled, mirrored or repeated is "
                                       "not read; explode it, or export the drawing as FBX");
        }
    }
    return !in_section || lines_complain(&in, "the drawing is cut short or damaged; save it again");
}
