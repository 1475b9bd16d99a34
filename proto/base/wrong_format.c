#include "proto/base/wrong_format.h"

#include "proto/base/gzip.h"

#include <ctype.h>

#define IMPORT "; turn it into boxes with aabb-import FILE > boxes.jsonl, and send those"
#define CONVERT "; export it as glTF, and turn that into boxes with aabb-import"

enum {
    STL_HEADER_BYTES = 84, /* which end with the count of triangles */
    STL_TRIANGLE_BYTES = 50,
};

/* `text` is `bytes` as a string, less a byte order mark and white space at its start. */
typedef struct sample {
    char bytes[WRONG_FORMAT_SAMPLE_BYTES + 1];
    size_t length;
    const char *text;
} sample;

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static const char *skip_spaces(const char *text) {
    return text + strspn(text, " \t\r\n");
}

static bool has(const sample *start, const char *part) {
    return strstr(start->text, part) != NULL;
}

static bool is_not_json(const sample *start) {
    return start->text[0] != '{' && start->text[0] != '[';
}

static bool has_gltf_asset(const sample *start) {
    const char *name = strstr(start->text, "\"asset\"");
    const char *colon = name ? skip_spaces(name + strlen("\"asset\"")) : "";
    return *colon == ':' && *skip_spaces(colon + 1) == '{' && strstr(colon, "\"version\"");
}

/* Exporters order the members as they like, so `asset` may lie beyond the sample. A game's own
 * level file may have a `scene`, `nodes` and a `version` too, so those prove nothing. */
static bool is_gltf(const sample *start) {
    static const char *const first_names[] = {"\"asset\"",    "\"accessors\"", "\"buffer",
                                              "\"scene",      "\"nodes\"",     "\"meshes\"",
                                              "\"extensions", "\"materials\"", "\"animations\""};
    bool has_first = false;
    for (size_t i = 0; i < sizeof first_names / sizeof *first_names; i++) {
        has_first |= starts_with(skip_spaces(start->text + 1), first_names[i]);
    }
    return has_first && !has(start, "\"id\"") &&
           (has_gltf_asset(start) || has(start, "\"componentType\"") ||
            has(start, "\"byteLength\"") || has(start, "\"POSITION\"") ||
            has(start, "\"sampler\"") || (has(start, "\"scenes\"") && has(start, "\"nodes\"")));
}

/* It has no signature, but a line that gives a vertex or the materials comes early. The second is
 * looked for anywhere, since curl -d joins the lines. */
static bool is_obj(const sample *start) {
    bool found = has(start, "mtllib ");
    for (const char *line = start->text; *line; line = skip_spaces(line + strcspn(line, "\r\n"))) {
        found |= line[0] == 'v' && isblank((uint8_t)line[1]) &&
                 strspn(skip_spaces(line + 1), "+-.0123456789") > 0;
    }
    return found && is_not_json(start);
}

static bool is_ply(const sample *start) {
    return strncasecmp(start->text, "ply", strlen("ply")) == 0 &&
           strcasestr(start->text, "format ");
}

static bool is_text_stl(const sample *start) {
    return strncasecmp(start->text, "solid", strlen("solid")) == 0 &&
           strcasestr(start->text, "facet ");
}

/* Its header may hold anything. So this asks for a likely count of triangles, and that those in the
 * sample all end in the same two bytes, which are unused. */
static bool is_binary_stl(const sample *start) {
    const uint8_t *count = (const uint8_t *)start->bytes + STL_HEADER_BYTES - sizeof(uint32_t);
    size_t triangles = count[3] == 0 ? count[0] | count[1] << 8 | count[2] << 16 : 0;
    size_t length = STL_HEADER_BYTES + triangles * STL_TRIANGLE_BYTES;
    const size_t first_end = STL_HEADER_BYTES + STL_TRIANGLE_BYTES;
    for (size_t end = first_end; end <= length && end <= start->length; end += STL_TRIANGLE_BYTES) {
        if (memcmp(start->bytes + end - 2, start->bytes + first_end - 2, 2) != 0) {
            return false;
        }
    }
    return triangles > 0 && (length <= start->length || start->length == WRONG_FORMAT_SAMPLE_BYTES);
}

static bool starts_with_field(const char *text) {
    const char *end = text;
    while (*end && (isalnum((uint8_t)*end) || strchr("_-.%[]", *end))) {
        end++;
    }
    return isalnum((uint8_t)text[0]) && end[0] == '=' && end[1] != '=' && end[1] > ' ';
}

/* One word, which starts with a field or has an escaped bracket. */
static bool is_url_encoded(const sample *start) {
    const char *text = start->text;
    bool is_one_word = skip_spaces(text + strcspn(text, " \r\n")) == start->bytes + start->length;
    return is_one_word && is_not_json(start) &&
           (starts_with_field(text) || strcasestr(text, "%7B") || strcasestr(text, "%5B"));
}

/* A body is in the first format of which it meets every condition. */
static const struct format {
    const char *description;
    const char *prefix;                   /* optional */
    const char *part;                     /* optional */
    bool (*matches)(const sample *start); /* optional */
} formats[] = {
    {"a multipart form; send the content alone, as with curl --data-binary @FILE in "
     "place of -F",
     .prefix = "--", .part = "form-data"},
    {"a Git LFS pointer, not the file that it stands for; fetch that with git lfs pull",
     .prefix = "version https://git-lfs"},
    {"a GLB (binary glTF) model" IMPORT, .prefix = "glTF"},
    {"a glTF model" IMPORT, .prefix = "{", .matches = is_gltf},
    {"an FBX model" IMPORT, .prefix = "Kaydara FBX"},
    {"an FBX model" IMPORT, .part = "FBXHeaderExtension:", .matches = is_not_json},
    {"a Collada model" IMPORT, .prefix = "<", .part = "<COLLADA"},
    {"a PLY model" IMPORT, .matches = is_ply},
    {"an STL model" IMPORT, .matches = is_text_stl},
    {"a Blender file" CONVERT, .prefix = "BLENDER"},
    {"a USD scene" CONVERT, .prefix = "#usda"},
    {"a USD scene" CONVERT, .prefix = "PXR-USDC"},
    {"an OBJ model" IMPORT, .matches = is_obj},
    {"a binary STL model" IMPORT, .matches = is_binary_stl},
    {"a URL-encoded form; send the JSON text itself, as with UnityWebRequest.Post(url, json, "
     "\"application/json\"), Python's json= or curl --data-binary",
     .matches = is_url_encoded},
};

/* A gzip_sink that stops once the sample is full. */
static bool add_to_sample(void *context, aabb_text bytes, problem *error) {
    (void)error;
    sample *start = context;
    size_t room = WRONG_FORMAT_SAMPLE_BYTES - start->length;
    size_t taken = bytes.length < room ? bytes.length : room;
    memcpy(start->bytes + start->length, bytes.bytes, taken);
    start->length += taken;
    return taken < room;
}

static bool is_gzip(aabb_text body) {
    return body.bytes[0] == GZIP_FIRST_BYTE;
}

/* It looks inside gzip, since a Content-Encoding would be no remedy for a compressed model. */
static void take_sample(aabb_text body, sample *start) {
    problem ignored;
    body.length = body.length < WRONG_FORMAT_SAMPLE_BYTES ? body.length : WRONG_FORMAT_SAMPLE_BYTES;
    gzip_reader *gzip = is_gzip(body) ? gzip_reader_new(add_to_sample, start) : NULL;
    if (gzip) {
        gzip_reader_feed(gzip, body, &ignored);
        gzip_reader_free(gzip);
    } else {
        add_to_sample(start, body, &ignored);
    }
    start->text = skip_spaces(start->bytes + (starts_with(start->bytes, "\xEF\xBB\xBF") ? 3 : 0));
}

void wrong_format_explain(aabb_text body, problem *error) {
    if (body.length == 0 || error->kind == PROBLEM_OUT_OF_MEMORY) {
        return;
    }
    sample start = {0};
    take_sample(body, &start);
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        const struct format *each = &formats[i];
        if ((!each->prefix || starts_with(start.text, each->prefix)) &&
            (!each->part || has(&start, each->part)) && (!each->matches || each->matches(&start))) {
            problem_reword(error, "the body is %s%s", is_gzip(body) ? "the gzip of " : "",
                           each->description);
            return;
        }
    }
}
