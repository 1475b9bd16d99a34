/* The JSON of a glTF file, with checked access to its members. One thread at a time.
 *
 * The first fault is complained of and sets `failed`. A function that meets a fault gives what it
 * would for an absent member, so a caller reads several members and then checks once. */
#ifndef TOOLS_IMPORT_GLTF_DOCUMENT_H
#define TOOLS_IMPORT_GLTF_DOCUMENT_H

#include "tools/import/reader.h"

#include <cJSON.h>

/* The lists whose objects refer to each other by index. */
typedef enum gltf_list {
    GLTF_ACCESSORS,
    GLTF_BUFFERS,
    GLTF_MESHES,
    GLTF_NODES,
    GLTF_SCENES,
    GLTF_SKINS,
    GLTF_VIEWS,
    GLTF_LIST_COUNT,
} gltf_list;

typedef struct gltf_document {
    const char *path;
    cJSON *root;
    aabb_text binary_chunk; /* of a GLB; lent by the file */
    LIST(const cJSON *) lists[GLTF_LIST_COUNT];
    bool failed;
} gltf_document;

/* An element of a list, or a part of one. It is lent by the document. */
typedef struct gltf_object {
    gltf_document *document;
    const cJSON *json;     /* NULL if it is absent */
    const char *list_name; /* NULL outside the lists */
    uint32_t index;
} gltf_object;

/* From a GLB or from plain JSON. The caller frees it, also after a failure. */
bool gltf_document_parse(gltf_document *out, const source_file *file);
void gltf_document_free(gltf_document *document);

gltf_object gltf_root(gltf_document *document);
uint32_t gltf_count(const gltf_document *document, gltf_list list);
/* The index must be below the count. */
gltf_object gltf_element(gltf_document *document, gltf_list list, uint32_t index);

/* A member that is null counts as absent. */
bool gltf_has(gltf_object in, const char *name);
gltf_object gltf_member(gltf_object in, const char *name);
gltf_object gltf_extension(gltf_object in, const char *name);

/* The first item of an array, and the one after an item. Absent at the end. */
gltf_object gltf_first(gltf_object in, const char *name);
gltf_object gltf_next(gltf_object item);
#define GLTF_FOR_EACH(item, in, name)                                                              \
    for (gltf_object item = gltf_first(in, name); (item).json && !(item).document->failed;         \
         (item) = gltf_next(item))

/* The element that a member names by its index. Its absence is a fault. */
gltf_object gltf_follow(gltf_object in, const char *name, gltf_list list);
/* Likewise for an item of an array. */
gltf_object gltf_resolve(gltf_object item, gltf_list list);

/* A whole number that is not negative. Its absence is a fault. */
uint64_t gltf_size(gltf_object in, const char *name);
uint64_t gltf_size_or(gltf_object in, const char *name, uint64_t otherwise);
/* Also gives `otherwise` for a member that is no string. */
const char *gltf_string_or(gltf_object in, const char *name, const char *otherwise);
/* An array of exactly `count` numbers. If it is absent, `out` stays as it is. */
void gltf_numbers(gltf_object in, const char *name, double *out, int count);

/* These return false. The sentence goes on from the file's name, or from the object's. */
__attribute__((format(printf, 2, 3))) bool gltf_refuse(gltf_document *document, const char *format,
                                                       ...);
__attribute__((format(printf, 2, 3))) bool gltf_damaged(gltf_object where, const char *format, ...);

/* Zeroed, for free(). It never fails, in the way of list.h. */
__attribute__((returns_nonnull)) void *gltf_allocate(uint64_t count, size_t element_bytes);

#endif
