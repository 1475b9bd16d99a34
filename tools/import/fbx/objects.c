/* Version 7 identifies an object by a number. Version 6 does so by its name, and has other names
 * for the records of properties and connections. */
#include "tools/import/fbx/objects.h"

#include "proto/base/buffer.h"
#include "tools/import/report.h"

#include <math.h>

enum {
    VERSION_MIN = 6000,
    VERSION_7 = 7000,
};

static const char *const type_names[FBX_TYPE_COUNT] = {"Model", "Geometry", "Deformer"};

/* A name is written as `Type::name` in a text file, and as `name\0\1Type` in a binary one. */
static aabb_text without_type(aabb_text name) {
    const char *mark = memmem(name.bytes, name.length, "\0\1", 2);
    if (mark) {
        return (aabb_text){name.bytes, (size_t)(mark - name.bytes)};
    }
    mark = memmem(name.bytes, name.length, "::", 2);
    size_t skipped = mark ? (size_t)(mark + 2 - name.bytes) : 0;
    return (aabb_text){name.bytes + skipped, name.length - skipped};
}

static const fbx_record *template_of(const fbx_record *top, const char *type_name) {
    const fbx_record *all = fbx_child(top, "Definitions");
    const fbx_record *found = fbx_child(all, "ObjectType");
    while (found && !fbx_value_is(found, 0, type_name)) {
        found = fbx_next(all, found, "ObjectType");
    }
    return fbx_child(found, "PropertyTemplate");
}

static void add_objects(fbx_document *document, fbx_type type, unsigned name_index) {
    const char *type_name = type_names[type];
    const fbx_record *all = fbx_child(document->records.at, "Objects");
    const fbx_record *defaults = template_of(document->records.at, type_name);
    for (const fbx_record *r = fbx_child(all, type_name); r; r = fbx_next(all, r, type_name)) {
        LIST_ADD(document->objects,
                 (fbx_object){.type = type,
                              .id = fbx_value_at(r, 0).text,
                              .name = without_type(fbx_value_at(r, name_index).text),
                              .kind = fbx_value_at(r, name_index + 1).text,
                              .record = r,
                              .defaults = defaults});
    }
}

static int compare_ids(const void *a, const void *b) {
    return aabb_text_compare((*(fbx_object *const *)a)->id, (*(fbx_object *const *)b)->id);
}

static bool index_objects(fbx_document *document) {
    LIST_RESERVE(document->by_id, 1);
    for (uint32_t i = 0; i < document->objects.count; i++) {
        LIST_ADD(document->by_id, &document->objects.at[i]);
    }
    fbx_object **sorted = document->by_id.at;
    qsort(sorted, document->by_id.count, sizeof *sorted, compare_ids);
    for (uint32_t i = 1; i < document->by_id.count; i++) {
        if (compare_ids(&sorted[i - 1], &sorted[i]) == 0) {
            return fbx_refuse(document, sorted[i],
                              "has another object's id; export the file again");
        }
    }
    return true;
}

static fbx_object *find_object(fbx_document *document, fbx_value id) {
    if (id.number == 0 || aabb_text_equals(id.text, document->root.id)) {
        return &document->root;
    }
    const fbx_object *wanted = &(fbx_object){.id = id.text};
    fbx_object **found =
        bsearch(&wanted, document->by_id.at, document->by_id.count, sizeof wanted, compare_ids);
    bool is_root = aabb_text_equals(without_type(id.text), TEXT("Scene"));
    return found ? *found : is_root ? &document->root : NULL;
}

static bool has_child(const fbx_object *parent, const fbx_object *child) {
    bool found = false;
    for (uint32_t i = 0; !found && i < parent->children.count; i++) {
        found = parent->children.at[i] == child;
    }
    return found;
}

/* A connection that is repeated counts once. */
static bool attach(const fbx_document *document, fbx_object *child, fbx_object *parent) {
    if (child->type == FBX_MODEL && parent->type == FBX_MODEL) {
        if (child->parent) {
            return child->parent == parent ||
                   fbx_refuse(document, child, "has two parents; make each instance an object");
        }
        child->parent = parent;
    } else if (has_child(parent, child)) {
        return true;
    }
    LIST_ADD(parent->children, child);
    return true;
}

static bool connect_objects(fbx_document *document, const char *name) {
    const fbx_record *all = fbx_child(document->records.at, "Connections");
    bool sound = true;
    for (const fbx_record *r = fbx_child(all, name); sound && r; r = fbx_next(all, r, name)) {
        fbx_object *child = find_object(document, fbx_value_at(r, 1));
        fbx_object *parent = find_object(document, fbx_value_at(r, 2));
        if (fbx_value_is(r, 0, "OO") && child && child != &document->root && parent) {
            sound = attach(document, child, parent);
        }
    }
    for (uint32_t i = 0; sound && i < document->objects.count; i++) {
        fbx_object *each = &document->objects.at[i];
        if (each->type == FBX_MODEL && !each->parent) {
            each->is_outside_scene = true;
            sound = attach(document, each, &document->root);
        }
    }
    return sound;
}

bool fbx_document_read(fbx_document *document, const char *path, aabb_text content) {
    document->path = path;
    bool parsed = fbx_parse(content, &document->records);
    const fbx_record *top = document->records.at;
    const fbx_record *header = fbx_child(top, "FBXHeaderExtension");
    double version = fbx_value_at(fbx_child(header, "FBXVersion"), 0).number;
    if (parsed && version < VERSION_MIN) {
        return complain(
            "%s is FBX of version %g, and the oldest that is read is %d; export it as a "
            "newer one, or as glTF",
            path, version, VERSION_MIN);
    }
    const fbx_record *connections = fbx_child(top, "Connections");
    if (!parsed || !connections) {
        return complain("%s is cut short or damaged, or is not FBX; export it again", path);
    }
    bool is_6 = isnan(version) ? fbx_child(connections, "Connect") != NULL : version < VERSION_7;
    document->is_version_6 = is_6;
    document->root.name = TEXT("RootNode");
    const fbx_record *about = fbx_child(fbx_child(top, "Documents"), "Document");
    document->root.id = fbx_value_at(fbx_child(about, "RootNode"), 0).text;
    document->settings.record = fbx_child(is_6 ? fbx_child(top, "Objects") : top, "GlobalSettings");
    for (fbx_type type = 0; type < FBX_TYPE_COUNT; type++) {
        add_objects(document, type, is_6 ? 0 : 1);
    }
    return index_objects(document) && connect_objects(document, is_6 ? "Connect" : "C");
}

void fbx_document_free(fbx_document *document) {
    for (uint32_t i = 0; i < document->objects.count; i++) {
        LIST_FREE(document->objects.at[i].children);
    }
    LIST_FREE(document->root.children);
    LIST_FREE(document->by_id);
    LIST_FREE(document->objects);
    LIST_FREE(document->records);
}

bool fbx_refuse(const fbx_document *document, const fbx_object *object, const char *why) {
    return complain("%s: \"%.*s\" %s", document->path, TEXT_ARGS(object->name), why);
}

bool fbx_kind_is(const fbx_object *object, const char *kind) {
    return aabb_text_equals(object->kind, aabb_text_of(kind));
}

/* Where a property's numbers are: they follow its name, types and flags. */
typedef struct property {
    const fbx_record *record; /* NULL if there is none */
    unsigned first;
} property;

/* Of two with one name, the later counts. */
static property property_in(const fbx_record *owner, aabb_text name) {
    const fbx_record *all_7 = fbx_child(owner, "Properties70");
    const fbx_record *all = all_7 ? all_7 : fbx_child(owner, "Properties60");
    const char *row = all_7 ? "P" : "Property";
    const fbx_record *found = NULL;
    for (const fbx_record *r = fbx_child(all, row); r; r = fbx_next(all, r, row)) {
        found = aabb_text_equals(fbx_value_at(r, 0).text, name) ? r : found;
    }
    return (property){found, all_7 ? 4 : 3};
}

static property property_of(const fbx_object *object, aabb_text name) {
    property own = property_in(object->record, name);
    return own.record ? own : property_in(object->defaults, name);
}

static double component(property of, unsigned index, double otherwise) {
    return of.record ? fbx_value_at(of.record, of.first + index).number : otherwise;
}

double fbx_number_named(const fbx_object *object, aabb_text name, double otherwise) {
    return component(property_of(object, name), 0, otherwise);
}

double fbx_number(const fbx_object *object, const char *name, double otherwise) {
    return fbx_number_named(object, aabb_text_of(name), otherwise);
}

aabb_vec fbx_vector(const fbx_object *object, const char *name, double otherwise) {
    property found = property_of(object, aabb_text_of(name));
    return aabb_vec_of(component(found, 0, otherwise), component(found, 1, otherwise),
                       component(found, 2, otherwise));
}
