#include "tests/support/scratch.h"

#include "tests/support/fatal.h"
#include "tests/support/kept.h"

#include <errno.h>
#include <ftw.h>
#include <stdlib.h>
#include <sys/stat.h>

static char *folder;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_folder(void) {
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name) {
    if (!folder) {
        const char *parent = getenv("TMPDIR");
        folder = mkdtemp(kept_printf("%s/aabbd-test-XXXXXX", parent ? parent : "/tmp"));
        if (!folder) {
            fatal("cannot make a scratch folder: %s", strerror(errno));
        }
        atexit(remove_folder);
    }
    return kept_printf("%s/%s", folder, name);
}

const char *scratch_file(const char *name, aabb_text content) {
    for (const char *slash = name; (slash = strchr(slash, '/')); slash++) {
        mkdir(scratch_path(kept_copy((aabb_text){name, (size_t)(slash - name)})), S_IRWXU);
    }
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(content.bytes, 1, content.length, file) != content.length ||
        fclose(file) != 0) {
        fatal("cannot write %s: %s", path, strerror(errno));
    }
    return path;
}

const char *file_content(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file) {
        fatal("cannot read %s: %s", path, strerror(errno));
    }
    aabb_text content = kept_read(file);
    fclose(file);
    return content.bytes;
}
