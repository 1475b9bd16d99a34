#include "tools/import/collada/document.h"

#include "proto/base/digits.h"
#include "tools/import/report.h"

#include <math.h>

enum {
    NUMBER_MAX_BYTES = 64
};

/* The parts of a mesh that have ids, or refer to them, are at most three levels inside it. */
static const xml_element *mesh_around(const xml_element *element) {
    for (int level = 0; level < 3 && !xml_is(element, "mesh"); level++) {
        element = xml_parent(element);
    }
    return xml_is(element, "mesh") ? element : NULL;
}

/* Ids should be unique, but exporters give one to a node and its geometry, or use the same ones
 * inside every mesh. */
static int compare_names(const collada_entry *a, const collada_entry *b) {
    int order = strcmp(a->id, b->id);
    return order != 0 ? order : strcmp(a->tag, b->tag);
}

static int compare_entries(const void *a, const void *b) {
    const collada_entry *p = a;
    const collada_entry *q = b;
    int order = compare_names(p, q);
    if (order == 0 && p->mesh != q->mesh) {
        return (uintptr_t)p->mesh < (uintptr_t)q->mesh ? -1 : 1;
    }
    return order != 0 ? order : (p->position > q->position) - (p->position < q->position);
}

static const xml_element *next_in_file(const xml_element *element) {
    const xml_element *next = xml_child(element, NULL);
    for (; !next && element; element = xml_parent(element)) {
        next = xml_next(element, NULL);
    }
    return next;
}

bool collada_document_read(collada_document *document, const char *path, aabb_text content) {
    const char *fault = "its outermost element is not COLLADA";
    document->path = path;
    document->xml = xml_parse(content, &fault);
    document->root = document->xml ? xml_root(document->xml) : NULL;
    if (!xml_is(document->root, "COLLADA")) {
        return complain("%s is cut short or damaged, or is not Collada (%s); export it again", path,
                        fault);
    }
    LIST_RESERVE(document->entries, 1);
    for (const xml_element *each = document->root; each; each = next_in_file(each)) {
        const char *id = xml_attribute(each, "id");
        if (*id) {
            LIST_ADD(document->entries, (collada_entry){.id = id,
                                                        .tag = xml_name(each),
                                                        .mesh = mesh_around(each),
                                                        .element = each,
                                                        .position = document->entries.count});
        }
    }
    qsort(document->entries.at, document->entries.count, sizeof(collada_entry), compare_entries);
    return true;
}

void collada_document_free(collada_document *document) {
    LIST_FREE(document->entries);
    xml_free(document->xml);
}

bool collada_refuse(const collada_document *document, const xml_element *element, const char *why) {
    const char *name = "";
    for (const xml_element *up = element; up && !*name; up = xml_parent(up)) {
        name = *xml_attribute(up, "name") ? xml_attribute(up, "name") : xml_attribute(up, "id");
    }
    return complain("%s: <%s> of \"%s\" %s", document->path, xml_name(element),
                    *name ? name : "the file", why);
}

/* The first that is not before `wanted`, if that has its id and tag. */
static collada_entry *find_entry(const collada_document *document, const collada_entry *wanted) {
    collada_entry *all = document->entries.at;
    uint32_t low = 0;
    for (uint32_t high = document->entries.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (compare_entries(&all[middle], wanted) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < document->entries.count && compare_names(&all[low], wanted) == 0 ? &all[low]
                                                                                  : NULL;
}

collada_entry *collada_follow(const collada_document *document, const xml_element *from,
                              const char *attribute, const char *tag) {
    const char *url = xml_attribute(from, attribute);
    url += strspn(url, " ");
    collada_entry wanted = {.id = url + (*url == '#'), .tag = tag, .mesh = mesh_around(from)};
    collada_entry *found = find_entry(document, &wanted);
    if (!found) {
        wanted.mesh = NULL;
        found = find_entry(document, &wanted);
    }
    if (!found) {
        complain("%s: <%s> refers to \"%s\", and the file has no such <%s>; export the whole scene "
                 "as one file",
                 document->path, xml_name(from), url, tag);
    }
    return found;
}

const xml_element *collada_input(const xml_element *parent, const char *semantic) {
    const xml_element *input = xml_child(parent, "input");
    while (input && strcmp(xml_attribute(input, "semantic"), semantic) != 0) {
        input = xml_next(input, "input");
    }
    return input;
}

/* Exporters write a decimal comma in some locales. Only blanks divide numbers, so it is clear. */
static double number_of(const char *word, size_t length) {
    double number;
    if (digits_read(word + (*word == '+'), word + length, &number) == word + length) {
        return number;
    }
    const char *comma = memchr(word, ',', length);
    if (!comma || comma == word + length - 1 || length > NUMBER_MAX_BYTES) {
        return NAN;
    }
    char copy[NUMBER_MAX_BYTES];
    memcpy(copy, word, length);
    copy[comma - word] = '.';
    return digits_read(copy, copy + length, &number) == copy + length ? number : NAN;
}

/* False if there is no more. */
static bool take_number(const char **rest, double *number) {
    const char *word = *rest;
    while (*word && (unsigned char)*word <= ' ') {
        word++;
    }
    const char *end = word;
    while ((unsigned char)*end > ' ') {
        end++;
    }
    *rest = end;
    if (end > word) {
        *number = number_of(word, (size_t)(end - word));
    }
    return end > word;
}

double collada_attribute(const xml_element *element, const char *name, double otherwise) {
    const char *text = xml_attribute(element, name);
    double number;
    return take_number(&text, &number) ? number : otherwise;
}

void collada_numbers(const xml_element *element, number_list *out) {
    out->count = 0;
    for (const xml_run *run = xml_first_run(element); run; run = xml_next_run(run)) {
        double number;
        for (const char *rest = xml_text(run); take_number(&rest, &number);) {
            LIST_ADD(*out, number);
        }
    }
}
