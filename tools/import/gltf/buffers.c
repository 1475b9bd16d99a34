#include "tools/import/gltf/buffers.h"

#include "tools/import/gltf/meshopt.h"

#include <glib.h>
#include <inttypes.h>
#include <limits.h>

struct gltf_buffers {
    gltf_document *document;
    GBytes **loaded;       /* for each buffer, or NULL */
    GBytes **decompressed; /* for each view, or NULL */
};

gltf_buffers *gltf_buffers_new(gltf_document *document) {
    gltf_buffers *buffers = gltf_allocate(1, sizeof *buffers);
    *buffers = (gltf_buffers){
        .document = document,
        .loaded = gltf_allocate(gltf_count(document, GLTF_BUFFERS), sizeof(GBytes *)),
        .decompressed = gltf_allocate(gltf_count(document, GLTF_VIEWS), sizeof(GBytes *)),
    };
    return buffers;
}

static void free_all(GBytes **all, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        g_bytes_unref(all[i]);
    }
    free(all);
}

void gltf_buffers_free(gltf_buffers *buffers) {
    free_all(buffers->loaded, gltf_count(buffers->document, GLTF_BUFFERS));
    free_all(buffers->decompressed, gltf_count(buffers->document, GLTF_VIEWS));
    free(buffers);
}

static aabb_text text_of(GBytes *bytes) {
    size_t length = g_bytes_get_size(bytes);
    return (aabb_text){length > 0 ? g_bytes_get_data(bytes, NULL) : "", length};
}

static GBytes *decode_data_uri(gltf_object buffer, const char *uri) {
    const char *const marker = ";base64,";
    const char *found = strstr(uri, marker);
    if (!found) {
        gltf_damaged(buffer, "has a data URI that is not in base64");
        return NULL;
    }
    gsize length;
    guchar *bytes = g_base64_decode(found + strlen(marker), &length);
    return g_bytes_new_take(bytes, length);
}

/* For g_free, or NULL. A name may start with folders of the machine that exported it, so ever
 * shorter ends of it are tried in the document's folder. */
static char *find_file(const char *document_path, const char *name) {
    if (g_path_is_absolute(name) && g_file_test(name, G_FILE_TEST_IS_REGULAR)) {
        return g_strdup(name);
    }
    g_autofree char *folder = g_path_get_dirname(document_path);
    g_autofree char *slashed = g_strdelimit(g_strndup(name, PATH_MAX), "\\", '/');
    for (const char *end = slashed; end && *end; end = strchr(end + 1, '/')) {
        char *path = g_build_filename(folder, end, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
            return path;
        }
        g_free(path);
    }
    return NULL;
}

/* A URI should be percent-encoded, but many exporters write the file's name as it is. */
static GBytes *map_file(gltf_document *document, const char *uri) {
    g_autofree char *decoded = g_strcmp0(g_uri_peek_scheme(uri), "file") == 0
                                   ? g_filename_from_uri(uri, NULL, NULL)
                                   : g_uri_unescape_string(uri, NULL);
    g_autofree char *path = decoded ? find_file(document->path, decoded) : NULL;
    if (!path && !(path = find_file(document->path, uri))) {
        gltf_refuse(document,
                    "keeps its geometry in \"%.512s\", which is not a file here; put that file "
                    "beside it, or export a GLB",
                    decoded ? decoded : uri);
        return NULL;
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, &error);
    if (!file) {
        gltf_refuse(document, "keeps its geometry in a file that cannot be read: %s",
                    error->message);
        return NULL;
    }
    return g_mapped_file_get_bytes(file);
}

/* NULL after a fault. */
static GBytes *load(gltf_object buffer) {
    const char *uri = gltf_string_or(buffer, "uri", "");
    if (*uri) {
        return g_strcmp0(g_uri_peek_scheme(uri), "data") == 0 ? decode_data_uri(buffer, uri)
                                                              : map_file(buffer.document, uri);
    }
    aabb_text chunk = buffer.document->binary_chunk;
    if (buffer.index > 0 || !chunk.bytes) {
        gltf_damaged(buffer, "has neither a URI nor a binary chunk");
        return NULL;
    }
    return g_bytes_new_static(chunk.bytes, chunk.length);
}

static bool buffer_bytes(gltf_buffers *buffers, gltf_object buffer, aabb_text *out) {
    GBytes **kept = &buffers->loaded[buffer.index];
    if (!*kept && !(*kept = load(buffer))) {
        return false;
    }
    *out = text_of(*kept);
    uint64_t stated = gltf_size_or(buffer, "byteLength", 0);
    return out->length >= stated || gltf_refuse(buffer.document,
                                                "is cut short: buffers[%u] has %zu of its %" PRIu64
                                                " bytes; copy or export it again",
                                                buffer.index, out->length, stated);
}

/* A view and its compressed form name a part of a buffer by the same members. */
static bool range_bytes(gltf_buffers *buffers, gltf_object range, aabb_text *out) {
    gltf_object buffer = gltf_follow(range, "buffer", GLTF_BUFFERS);
    uint64_t offset = gltf_size_or(range, "byteOffset", 0);
    uint64_t length = gltf_size(range, "byteLength");
    aabb_text whole;
    if (buffers->document->failed || !buffer_bytes(buffers, buffer, &whole)) {
        return false;
    }
    if (offset + length > whole.length) {
        return gltf_damaged(range, "goes past the end of its buffer");
    }
    *out = (aabb_text){whole.bytes + offset, length};
    return !buffers->document->failed;
}

bool gltf_view_bytes(gltf_buffers *buffers, gltf_object view, aabb_text *out) {
    gltf_object compression = gltf_extension(view, "KHR_meshopt_compression");
    if (!compression.json) {
        compression = gltf_extension(view, "EXT_meshopt_compression");
    }
    if (!compression.json) {
        return range_bytes(buffers, view, out);
    }
    GBytes **kept = &buffers->decompressed[view.index];
    if (!*kept) {
        aabb_text compressed = {0};
        size_t length;
        void *bytes = range_bytes(buffers, compression, &compressed)
                          ? gltf_meshopt_decode(compression, compressed, &length)
                          : NULL;
        if (!bytes) {
            return false;
        }
        *kept = g_bytes_new_with_free_func(bytes, length, free, bytes);
    }
    *out = text_of(*kept);
    return !buffers->document->failed;
}
