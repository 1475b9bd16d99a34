#include "tools/import/source.h"

#include "proto/base/buffer.h"
#include "tools/import/assimp/assimp.h"
#include "tools/import/collada/collada.h"
#include "tools/import/fbx/fbx.h"
#include "tools/import/gltf/gltf.h"
#include "tools/import/obj/obj.h"
#include "tools/import/ply/ply.h"
#include "tools/import/report.h"
#include "tools/import/stl/stl.h"
#include "tools/import/text/words.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <regex.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    HEAD_BYTES = 4096
};

/* The patterns are extended regular expressions, in any letter case. */
typedef struct file_kind {
    const char *head; /* for the start of the content, in which \1 stands for a zero byte */
    const char *path;
    scene_reader *read;
    const char *refusal; /* in place of a reader: what the file is, and what to do */
} file_kind;

#define SPACE "[[:space:]]"

/* The first match decides. Content comes before names, since an extension may be wrong. */
static const file_kind kinds[] = {
    {.head = "^version https://(git-lfs|hawser)",
     .refusal = "a Git LFS pointer, and not the model; fetch that with \"git lfs pull\""},
    {.head =
         "^" SPACE "*(<[?!][^>]*>" SPACE "*)*<(!doctype html|html|head|error>)|^40[0-9]:? [a-z]",
     .refusal =
         "a web page (HTML or an error), and not the model; download that from its raw link"},
    {.head = "^[[:space:][]*\\{" SPACE "*\"(id|min|max|layers|data)\"",
     .refusal = "boxes as JSON already, and not a model; send JSON Lines straight to the daemon"},
    {.head = "^(" SPACE "|#[^\r\n]*[\r\n])*newmtl ",
     .refusal = "a library of materials, which has no shapes; name the .obj file that uses it"},
    {.head = "^\1?([[:print:][:space:]]\1){48}",
     .refusal = "UTF-16 with no byte-order mark; save it as UTF-8"},

    {.head = "^glTF[\1\2]|^" SPACE "*\\{", .read = gltf_read},
    {.head = "^Kaydara FBX|^(" SPACE "|;[^\r\n]*[\r\n])*FBXHeaderExtension:", .read = fbx_read},
    {.head = "^" SPACE "*(<.*)?<COLLADA[[:space:]>]", .read = collada_read},
    {.head = "^" SPACE "*ply" SPACE, .read = ply_read},
    {.head = "^" SPACE "*solid", .read = stl_read},
    {.head = "^(" SPACE "|#[^\r\n]*[\r\n])*(v[nt]?|o|g|mtllib|usemtl)[ \t]+[^[:space:]]",
     .read = obj_read},

    /* Some formats are archives by design. */
    {.path = "\\.(3mf|amf|blend|ifczip|pk3)$", .read = assimp_read},
    {.head = "^PK\3\4.*3dmodel\\.model", .read = assimp_read},
    {.head = "^PK\3\4.*\\.dae", .path = "\\.zae$", .read = collada_read_archive},
    {.head = "^(PK\3\4|7z\xBC\xAF|Rar!\x1A|.{257}ustar[\1 ])",
     .refusal = "an archive (zip, 7z, rar or tar); unpack it, and name the model inside"},
    {.head = "^(\x1F\x8B|BZh[1-9]1AY|\xFD"
             "7zXZ|\\(\xB5/\xFD)",
     .refusal = "compressed (gzip, bzip2, xz or zstd); unpack it first, as with gunzip"},

    {.path = "\\.(gltf|glb)$", .read = gltf_read},
    {.path = "\\.fbx$", .read = fbx_read},
    {.path = "\\.dae$", .read = collada_read},
    {.path = "\\.obj$", .read = obj_read},
    {.path = "\\.ply$", .read = ply_read},
    {.path = "\\.stl$", .read = stl_read},
    /* assimp would take this for OBJ too, and misread it. */
    {.head = "[\r\n][ \t]*v([ \t]+[-+.,0-9e]+){3}", .read = obj_read},
};

static bool matches(const char *pattern, const char *text) {
    regex_t compiled;
    if (!pattern || regcomp(&compiled, pattern, REG_EXTENDED | REG_ICASE | REG_NOSUB) != 0) {
        return false;
    }
    bool found = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return found;
}

static bool read_by_kind(const source_file *file, scene *out) {
    if (file->content.length == 0) {
        return complain("cannot read %s: it is empty; copy or export it again", file->path);
    }
    char head[HEAD_BYTES + 1] = "";
    for (size_t i = 0; i < HEAD_BYTES && i < file->content.length; i++) {
        head[i] = (char)(file->content.bytes[i] ? file->content.bytes[i] : '\1');
    }
    for (const file_kind *kind = kinds; kind < kinds + sizeof kinds / sizeof *kinds; kind++) {
        if (matches(kind->head, head) || matches(kind->path, file->path)) {
            return kind->read ? kind->read(file, out)
                              : complain("%s is %s", file->path, kind->refusal);
        }
    }
    return assimp_read(file, out);
}

static bool read_utf16(source_file file, scene *out) {
    size_t unread = file.content.length;
    size_t room = unread / 2 * 3; /* two bytes become at most three */
    char *converted = malloc(room);
    char *from = (char *)file.content.bytes;
    char *to = converted;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    bool is_open = (intptr_t)converter != -1;
    bool sound = converted && is_open && iconv(converter, &from, &unread, &to, &room) != (size_t)-1;
    if (is_open) {
        iconv_close(converter);
    }
    file.content = (aabb_text){converted, (size_t)(to - converted)};
    sound = sound ? read_by_kind(&file, out)
                  : complain("cannot read %s as the UTF-16 that it starts as; save it as UTF-8",
                             file.path);
    free(converted);
    return sound;
}

static bool read_content(source_file file, scene *out) {
    if (stl_has_binary_size(file.content)) {
        return stl_read(&file, out);
    }
    aabb_text marked = file.content;
    if (take_prefix(&marked, TEXT("\xFF\xFE")) || take_prefix(&marked, TEXT("\xFE\xFF"))) {
        return read_utf16(file, out);
    }
    take_prefix(&file.content, TEXT("\xEF\xBB\xBF"));
    return read_by_kind(&file, out);
}

/* Returns why not, or NULL. */
static const char *map_file(int file, aabb_text *content) {
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0) {
        return strerror(errno);
    }
    if (!S_ISREG(status.st_mode)) {
        return S_ISDIR(status.st_mode)
                   ? "it is a folder, not a regular file; name the model inside"
                   : "it is a pipe or a device, not a regular file; save the model, and name that";
    }
    if (status.st_size == 0) {
        return "it is empty; copy or export it again";
    }
    content->length = (size_t)status.st_size;
    content->bytes = mmap(NULL, content->length, PROT_READ, MAP_PRIVATE, file, 0);
    return content->bytes == MAP_FAILED ? strerror(errno) : NULL;
}

bool source_read(const import_options *chosen, scene *out) {
    const char *path = chosen->path;
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    aabb_text content = {0};
    const char *fault = map_file(file, &content);
    if (file >= 0) {
        close(file);
    }
    if (fault || !content.bytes) {
        return complain("cannot read %s: %s", path, fault);
    }
    source_file source = {.path = path,
                          .content = content,
                          .skip_skinned = chosen->skip_skinned,
                          .needs_surfaces = chosen->triangles || chosen->voxel > 0,
                          .scale = chosen->scale};
    bool sound = read_content(source, out);
    munmap((void *)content.bytes, content.length);
    return sound;
}
