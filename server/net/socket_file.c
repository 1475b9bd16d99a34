#include "server/net/socket_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define LOCK_SUFFIX ".aabbd-lock"

static bool path_names(const char *path, const struct stat *file) {
    struct stat found;
    return lstat(path, &found) == 0 && found.st_dev == file->st_dev && found.st_ino == file->st_ino;
}

/* 0 if a connection is made, and otherwise the error. */
static int try_connecting(const address *at) {
    int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (probe < 0) {
        return errno;
    }
    int error = connect(probe, &at->any, at->length) == 0 ? 0 : errno;
    close(probe);
    return error;
}

/* Like the functions below, it returns NULL or why it failed. */
static const char *remove_if_stale(const address *at) {
    const char *path = at->local.sun_path;
    struct stat found;
    if (lstat(path, &found) != 0) {
        return errno == ENOENT ? NULL : strerror(errno);
    }
    if (!S_ISSOCK(found.st_mode)) {
        return S_ISLNK(found.st_mode)
                   ? "a symbolic link is there; remove it, or choose another path"
                   : "a file that is not a socket is there; choose another path";
    }
    int error = try_connecting(at);
    if (error == 0 || error == EAGAIN || error == EPROTOTYPE) {
        return "that socket is already in use";
    }
    if (error != ECONNREFUSED && error != ENOENT) {
        return strerror(error);
    }
    return unlink(path) == 0 || errno == ENOENT ? NULL : strerror(errno);
}

static const char *replace(int socket, const address *at, int backlog, struct stat *made) {
    const char *fault = remove_if_stale(at);
    if (fault) {
        return fault;
    }
    bool listens = bind(socket, &at->any, at->length) == 0 && listen(socket, backlog) == 0 &&
                   lstat(at->local.sun_path, made) == 0;
    return listens ? NULL : strerror(errno);
}

/* Its last holder may have removed the file since it was opened, and a lock on that is void. */
static const char *take_lock(int lock, const char *path) {
    struct stat opened;
    bool is_locked = flock(lock, LOCK_EX | LOCK_NB) == 0 && fstat(lock, &opened) == 0;
    if (!is_locked && errno != EWOULDBLOCK) {
        return strerror(errno);
    }
    if (!is_locked || !path_names(path, &opened)) {
        return "another daemon is starting there";
    }
    bool is_ours = S_ISREG(opened.st_mode) && opened.st_size == 0;
    return is_ours ? NULL
                   : "the file beside it that ends in " LOCK_SUFFIX " is not a lock; move it";
}

/* Without the lock, two daemons could both find a file stale, and the second would remove the
 * socket that the first has just made. */
const char *socket_file_listen(int socket, const address *at, int backlog, struct stat *made) {
    char lock_path[sizeof at->local.sun_path + sizeof LOCK_SUFFIX];
    snprintf(lock_path, sizeof lock_path, "%s" LOCK_SUFFIX, at->local.sun_path);
    int lock = open(lock_path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (lock < 0) {
        return errno == ENOENT ? "its folder does not exist" : strerror(errno);
    }
    const char *fault = take_lock(lock, lock_path);
    if (!fault) {
        fault = replace(socket, at, backlog, made);
        unlink(lock_path);
    }
    close(lock);
    return fault;
}

void socket_file_remove(const address *at, const struct stat *made) {
    if (path_names(at->local.sun_path, made)) {
        unlink(at->local.sun_path);
    }
}
