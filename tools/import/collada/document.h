/* A Collada file's elements by their ids, and the numbers that they hold. */
#ifndef TOOLS_IMPORT_COLLADA_DOCUMENT_H
#define TOOLS_IMPORT_COLLADA_DOCUMENT_H

#include "tools/import/collada/xml.h"
#include "tools/import/numbers.h"

/* An element that has an id. */
typedef struct collada_entry {
    const char *id, *tag;
    const xml_element *mesh; /* that it is a part of, or NULL */
    const xml_element *element;
    uint32_t position; /* in the file's order */

    /* The reader fills these in. */
    bool is_read;
    uint32_t first, count; /* a geometry's meshes, a source's vertices, or a tree's nodes */
    uint32_t height;       /* of a node's tree */
} collada_entry;

typedef struct collada_document {
    const char *path;
    xml_document *xml;
    const xml_element *root;
    LIST(collada_entry) entries;
} collada_document;

/* `document` is zeroed, and borrows the path. False after complaining. The caller frees it either
 * way. */
bool collada_document_read(collada_document *document, const char *path, aabb_text content);
void collada_document_free(collada_document *document);

/* Complains of an element, naming the nearest that has a name or an id, and returns false. */
bool collada_refuse(const collada_document *document, const xml_element *element, const char *why);

/* The element named `tag` to which an attribute of `from` refers. NULL after complaining. */
collada_entry *collada_follow(const collada_document *document, const xml_element *from,
                              const char *attribute, const char *tag);

/* The child `input` of that semantic, or NULL. */
const xml_element *collada_input(const xml_element *parent, const char *semantic);

/* What is written but is no number is NaN. */
double collada_attribute(const xml_element *element, const char *name, double otherwise);
/* Replaces `out` with the element's text. */
void collada_numbers(const xml_element *element, number_list *out);

#endif
