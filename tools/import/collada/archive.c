#include "tools/import/collada/collada.h"
#include "tools/import/report.h"

#include <limits.h>
#include <minizip/unzip.h>
#include <strings.h>

enum {
    CHUNK_BYTES = 1 << 16
};

typedef LIST(char) byte_list;

/* The archiver of macOS adds a file of attributes for each, in a folder of its own. */
static bool is_at_model(unzFile archive) {
    char name[PATH_MAX] = "";
    unzGetCurrentFileInfo64(archive, NULL, name, sizeof name - 1, NULL, 0, NULL, 0);
    const char *extension = strrchr(name, '.');
    return extension && strcasecmp(extension, ".dae") == 0 && !strstr(name, "__MACOSX/");
}

static bool inflate_current(unzFile archive, byte_list *content) {
    int got = unzOpenCurrentFile(archive) == UNZ_OK ? 1 : -1;
    while (got > 0) {
        LIST_RESERVE(*content, CHUNK_BYTES);
        got = unzReadCurrentFile(archive, content->at + content->count, CHUNK_BYTES);
        content->count += got > 0 ? (uint32_t)got : 0;
    }
    return unzCloseCurrentFile(archive) == UNZ_OK && got == 0;
}

bool collada_read_archive(const source_file *file, scene *out) {
    unzFile archive = unzOpen64(file->path);
    byte_list content = {0};
    unsigned models = 0;
    int status = archive ? unzGoToFirstFile(archive) : UNZ_BADZIPFILE;
    while (status == UNZ_OK) {
        bool failed = is_at_model(archive) && models++ == 0 && !inflate_current(archive, &content);
        status = failed ? UNZ_BADZIPFILE : unzGoToNextFile(archive);
    }
    unzClose(archive);
    source_file inner = *file;
    inner.content = (aabb_text){content.at, content.count};
    bool sound = status != UNZ_END_OF_LIST_OF_FILE
                     ? complain("%s is cut short or damaged; export it again", file->path)
                 : models != 1 ? complain("%s has %u .dae files; unzip it, and import one",
                                          file->path, models)
                               : collada_read(&inner, out);
    LIST_FREE(content);
    return sound;
}
