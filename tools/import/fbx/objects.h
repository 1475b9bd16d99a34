/* The models, geometries and deformers of an FBX file, with their properties and connections. */
#ifndef TOOLS_IMPORT_FBX_OBJECTS_H
#define TOOLS_IMPORT_FBX_OBJECTS_H

#include "tools/import/fbx/records.h"
#include "tools/import/placement.h"

typedef enum fbx_type {
    FBX_MODEL,
    FBX_GEOMETRY,
    FBX_DEFORMER,
    FBX_TYPE_COUNT
} fbx_type;

/* A model's own space is `frame` after a scaling by `scale`. The two are kept apart because a child
 * may inherit one without the other. */
typedef struct fbx_pose {
    placement frame;
    aabb_vec scale;
    aabb_vec inherited_scale; /* the factor of `scale` that is not the model's own */
} fbx_pose;

typedef struct fbx_object {
    fbx_type type;
    aabb_text id, name;
    aabb_text kind; /* such as Mesh, LimbNode or Skin */
    const fbx_record *record;
    const fbx_record *defaults;         /* of its properties, or NULL */
    LIST(struct fbx_object *) children; /* what is connected to it, in the file's order */
    struct fbx_object *parent;          /* the model that a model is connected to, or NULL */
    bool is_outside_scene; /* the file gives it no parent, so it counts only as a bone */

    /* The reader fills these in. */
    fbx_pose pose;
    uint32_t node;                   /* a model's, in the scene */
    uint32_t first_mesh, mesh_count; /* a geometry's, among those read */
} fbx_object;

typedef struct fbx_document {
    const char *path;
    bool is_version_6;
    fbx_records records;
    fbx_object root;     /* the ancestor of every model, unless some are their own ancestors */
    fbx_object settings; /* only for its properties */
    LIST(fbx_object) objects;
    LIST(fbx_object *) by_id;
} fbx_document;

/* `document` is zeroed, and borrows the path and the content. False after complaining. The caller
 * frees it either way. */
bool fbx_document_read(fbx_document *document, const char *path, aabb_text content);
void fbx_document_free(fbx_document *document);

/* Complains of an object, and returns false. */
bool fbx_refuse(const fbx_document *document, const fbx_object *object, const char *why);

bool fbx_kind_is(const fbx_object *object, const char *kind);

/* A property's value, or else the file's default for it, or else `otherwise`. */
double fbx_number(const fbx_object *object, const char *name, double otherwise);
double fbx_number_named(const fbx_object *object, aabb_text name, double otherwise);
aabb_vec fbx_vector(const fbx_object *object, const char *name, double otherwise);

#endif
