#include "tools/import/source.h"

#include "tools/import/assimp/assimp.h"
#include "tools/import/gltf.h"
#include "tools/import/obj.h"
#include "tools/import/ply.h"
#include "tools/import/report.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool read_obj(const source_file *file, scene *out) {
    buffer plain = {0};
    bool sound =
        obj_normalize(file->path, file->content, &plain) &&
        (plain.length <= UINT_MAX || complain("%s has over 4 GiB of geometry", file->path)) &&
        assimp_read_obj(file, buffer_text(&plain), out);
    buffer_free(&plain);
    return sound;
}

static bool read_content(source_file file, scene *out) {
    const aabb_text mark = TEXT("\xEF\xBB\xBF");
    aabb_text content = file.content;
    if (content.length > mark.length && memcmp(content.bytes, mark.bytes, mark.length) == 0) {
        file.content = (aabb_text){content.bytes + mark.length, content.length - mark.length};
    }
    const char *extension = strrchr(file.path, '.');
    if (extension && strcasecmp(extension, ".obj") == 0) {
        return read_obj(&file, out);
    }
    return gltf_check(file.path, file.content) && ply_check(file.path, file.content) &&
           assimp_read(&file, out);
}

/* Returns why not, or NULL. */
static const char *map_file(int file, aabb_text *content) {
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0) {
        return strerror(errno);
    }
    if (!S_ISREG(status.st_mode)) {
        return "it is not a regular file";
    }
    if (status.st_size == 0) {
        return "it is empty";
    }
    content->length = (size_t)status.st_size;
    content->bytes = mmap(NULL, content->length, PROT_READ, MAP_PRIVATE, file, 0);
    return content->bytes == MAP_FAILED ? strerror(errno) : NULL;
}

bool source_read(const char *path, bool skip_skinned, scene *out) {
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    aabb_text content = {0};
    const char *fault = map_file(file, &content);
    if (file >= 0) {
        close(file);
    }
    if (fault || !content.bytes) {
        return complain("cannot read %s: %s", path, fault);
    }
    bool sound = read_content((source_file){path, content, skip_skinned}, out);
    munmap((void *)content.bytes, content.length);
    return sound;
}
