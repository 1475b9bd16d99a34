/* The little of pugixml that Collada needs. It takes the stray ampersands and bytes that exporters
 * leave in names, and never expands an entity or opens a file.
 *
 * Elements and strings are lent from the document. A NULL element has no name, attributes, text or
 * children, and a string that is not there is empty. */
#ifndef TOOLS_IMPORT_COLLADA_XML_H
#define TOOLS_IMPORT_COLLADA_XML_H

#include <aabb/base.h>

AABB_BEGIN_DECLS

typedef struct xml_document xml_document;
typedef struct xml_element xml_element;
typedef struct xml_element xml_run;

/* Copies the content. NULL if it is not XML, and then `fault` is a static string that says why. */
xml_document *xml_parse(aabb_text content, const char **fault);
void xml_free(xml_document *document);

const xml_element *xml_root(const xml_document *document);
const xml_element *xml_parent(const xml_element *element);
/* The first child and the next sibling of that name, or of any if `name` is NULL. */
const xml_element *xml_child(const xml_element *element, const char *name);
const xml_element *xml_next(const xml_element *element, const char *name);

const char *xml_name(const xml_element *element);
const char *xml_attribute(const xml_element *element, const char *name);

/* Comments divide an element's text into runs, which have no blanks around them. NULL past the
 * last. */
const xml_run *xml_first_run(const xml_element *element);
const xml_run *xml_next_run(const xml_run *run);
const char *xml_text(const xml_run *run);

static inline bool xml_is(const xml_element *element, const char *name) {
    return strcmp(xml_name(element), name) == 0;
}

AABB_END_DECLS

#endif
