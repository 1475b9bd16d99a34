#include "tools/import/gltf/document.h"

#include "tools/import/report.h"

#include <endian.h>
#include <stdarg.h>
#include <stdio.h>

enum {
    GLB_HEADER_BYTES = 12,
    CHUNK_HEADER_BYTES = 8, /* its length, and then its type */
    CHUNK_ALIGNMENT = 4,
    MESSAGE_MAX_BYTES = 1024,
};

/* Sums of a few sizes cannot overflow, and a double holds each exactly. */
static const double size_max = 0x1p52;

static const char *const list_names[GLTF_LIST_COUNT] = {
    [GLTF_ACCESSORS] = "accessors", [GLTF_BUFFERS] = "buffers", [GLTF_MESHES] = "meshes",
    [GLTF_NODES] = "nodes",         [GLTF_SCENES] = "scenes",   [GLTF_SKINS] = "skins",
    [GLTF_VIEWS] = "bufferViews",
};

bool gltf_refuse(gltf_document *document, const char *format, ...) {
    if (document->failed) {
        return false;
    }
    document->failed = true;
    char cause[MESSAGE_MAX_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return complain("%s %s", document->path, cause);
}

bool gltf_damaged(gltf_object where, const char *format, ...) {
    char cause[MESSAGE_MAX_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return where.list_name
               ? gltf_refuse(where.document, "is damaged: %s[%u] %s; export it again",
                             where.list_name, where.index, cause)
               : gltf_refuse(where.document, "is damaged: it %s; export it again", cause);
}

void *gltf_allocate(uint64_t count, size_t element_bytes) {
    uint32_t capacity = 0;
    return memset(list_grow(NULL, &capacity, count, element_bytes), 0, count * element_bytes);
}

static bool has_at(aabb_text content, size_t at, const char tag[4]) {
    return at + 4 <= content.length && memcmp(content.bytes + at, tag, 4) == 0;
}

static bool read_chunk(gltf_document *document, aabb_text content, size_t at, aabb_text *chunk) {
    uint32_t stated;
    size_t start = at + CHUNK_HEADER_BYTES;
    if (start <= content.length) {
        memcpy(&stated, content.bytes + at, sizeof stated);
        if (le32toh(stated) <= content.length - start) {
            *chunk = (aabb_text){content.bytes + start, le32toh(stated)};
            return true;
        }
    }
    return gltf_refuse(document, "is cut short: it ends inside a chunk; copy or export it again");
}

static bool split_glb(gltf_document *document, aabb_text content, aabb_text *json) {
    if (!read_chunk(document, content, GLB_HEADER_BYTES, json)) {
        return false;
    }
    /* Some writers leave the padding of the JSON out of its length, and some write none. */
    size_t end = GLB_HEADER_BYTES + CHUNK_HEADER_BYTES + json->length;
    for (size_t at = end; at < end + CHUNK_ALIGNMENT; at++) {
        if (has_at(content, at + sizeof(uint32_t), "BIN")) {
            return read_chunk(document, content, at, &document->binary_chunk);
        }
    }
    return true;
}

/* cJSON takes linear time to find an item by its index. */
static void index_lists(gltf_document *document) {
    for (int list = 0; list < GLTF_LIST_COUNT; list++) {
        const cJSON *items = gltf_member(gltf_root(document), list_names[list]).json;
        const cJSON *each;
        cJSON_ArrayForEach(each, items) {
            LIST_ADD(document->lists[list], each);
        }
    }
}

bool gltf_document_parse(gltf_document *out, const source_file *file) {
    *out = (gltf_document){.path = file->path};
    aabb_text json = file->content;
    if (has_at(file->content, 0, "glTF") && !split_glb(out, file->content, &json)) {
        return false;
    }
    const char *end = json.bytes;
    out->root = cJSON_ParseWithLengthOpts(json.bytes, json.length, &end, false);
    if (!out->root) {
        return gltf_refuse(
            out, "is cut short or damaged: its JSON breaks at byte %td; copy or export it again",
            end - file->content.bytes);
    }
    index_lists(out);
    return !out->failed;
}

void gltf_document_free(gltf_document *document) {
    for (int list = 0; list < GLTF_LIST_COUNT; list++) {
        LIST_FREE(document->lists[list]);
    }
    cJSON_Delete(document->root);
}

gltf_object gltf_root(gltf_document *document) {
    return (gltf_object){.document = document, .json = document->root};
}

uint32_t gltf_count(const gltf_document *document, gltf_list list) {
    return document->lists[list].count;
}

gltf_object gltf_element(gltf_document *document, gltf_list list, uint32_t index) {
    return (gltf_object){document, document->lists[list].at[index], list_names[list], index};
}

static gltf_object part_of(gltf_object whole, const cJSON *part) {
    whole.json = part;
    return whole;
}

gltf_object gltf_member(gltf_object in, const char *name) {
    if (in.json && !cJSON_IsObject(in.json)) {
        gltf_damaged(in, "has no object where \"%s\" belongs", name);
        return part_of(in, NULL);
    }
    const cJSON *found = cJSON_GetObjectItemCaseSensitive(in.json, name);
    return part_of(in, cJSON_IsNull(found) ? NULL : found);
}

bool gltf_has(gltf_object in, const char *name) {
    return gltf_member(in, name).json;
}

gltf_object gltf_extension(gltf_object in, const char *name) {
    gltf_object all = gltf_member(in, "extensions");
    /* PHP and Lua write an empty object as []. */
    return all.json && all.json->child ? gltf_member(all, name) : part_of(in, NULL);
}

gltf_object gltf_first(gltf_object in, const char *name) {
    const cJSON *array = gltf_member(in, name).json;
    if (array && !cJSON_IsArray(array)) {
        gltf_damaged(in, "needs an array as \"%s\"", name);
        array = NULL;
    }
    return part_of(in, array ? array->child : NULL);
}

gltf_object gltf_next(gltf_object item) {
    return part_of(item, item.json->next);
}

static bool is_size(const cJSON *json) {
    return json && cJSON_IsNumber(json) && json->valuedouble >= 0 &&
           json->valuedouble <= size_max && json->valuedouble == floor(json->valuedouble);
}

gltf_object gltf_resolve(gltf_object item, gltf_list list) {
    if (is_size(item.json) && item.json->valuedouble < gltf_count(item.document, list)) {
        return gltf_element(item.document, list, (uint32_t)item.json->valuedouble);
    }
    gltf_damaged(item, "refers to one of the %s that does not exist", list_names[list]);
    return part_of(item, NULL);
}

gltf_object gltf_follow(gltf_object in, const char *name, gltf_list list) {
    if (!gltf_has(in, name)) {
        gltf_damaged(in, "lacks \"%s\"", name);
    }
    return gltf_resolve(gltf_member(in, name), list);
}

uint64_t gltf_size(gltf_object in, const char *name) {
    const cJSON *number = gltf_member(in, name).json;
    if (!is_size(number)) {
        gltf_damaged(in, "needs a whole number as \"%s\"", name);
        return 0;
    }
    return (uint64_t)number->valuedouble;
}

uint64_t gltf_size_or(gltf_object in, const char *name, uint64_t otherwise) {
    return gltf_has(in, name) ? gltf_size(in, name) : otherwise;
}

const char *gltf_string_or(gltf_object in, const char *name, const char *otherwise) {
    const char *text = cJSON_GetStringValue(gltf_member(in, name).json);
    return text ? text : otherwise;
}

void gltf_numbers(gltf_object in, const char *name, double *out, int count) {
    const cJSON *each = gltf_first(in, name).json;
    int found = 0;
    for (; each && found < count && cJSON_IsNumber(each); each = each->next) {
        out[found++] = each->valuedouble;
    }
    if (each || (found > 0 && found < count)) {
        gltf_damaged(in, "needs %d numbers as \"%s\"", count, name);
    }
}
