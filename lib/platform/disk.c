#include "platform/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

static nn_status fail_on(const char *action, const char *path)
{
    const int cause = errno;
    const char *reason = strerror(cause); /* a constant, for any code that the system sets */
    errno = cause;
    return nn__fail(NN_ERROR_IO, "cannot %s \"%.200s%s\": %s", action, path,
                    strlen(path) > 200 ? "..." : "", reason);
}

/* Closes the file. Says whether all went well, and keeps the errno of the first thing that did not.
 */
static bool finish(int file, bool is_ok)
{
    const int cause = errno;
    const bool is_closed = close(file) == 0;
    errno = is_ok ? errno : cause;
    return is_ok && is_closed;
}

static bool write_all(int file, const char *bytes, int64_t size)
{
    for (int64_t done = 0; done < size;) {
        const ssize_t count = write(file, bytes + done, size - done);
        if (count < 0 && errno != EINTR)
            return false;
        done += nn__max(count, 0);
    }
    return true;
}

/* Gives the file the access rules of the old one. Where the caller may not set the group, the
 * caller's own gets no more than everyone has, and that must not change who may read. */
static bool copy_access(int file, const char *path, const struct stat *old)
{
    const char *key = "system.posix_acl_access";
    char acl[4096];
    const ssize_t size = getxattr(path, key, acl, sizeof acl);
    if (size < 0 && errno != ENODATA && errno != ENOTSUP)
        return false;
    mode_t mode = old->st_mode & 0777;
    struct stat made;
    if (fstat(file, &made) != 0 || (made.st_gid != old->st_gid && fchown(file, -1, old->st_gid))) {
        if (size > 0 || !(mode & S_IRGRP) != !(mode & S_IROTH))
            return false;
        mode &= ~S_IRWXG | mode << 3;
    }
    (void)fremovexattr(file, key); /* what the folder's default ACL has added */
    if (size > 0 && fsetxattr(file, key, acl, size, 0) != 0)
        return false;
    (void)fchmod(file, mode);             /* some file systems have no permissions */
    (void)!fchown(file, old->st_uid, -1); /* only a privileged caller can give a file away */
    return true;
}

/* Links the file `unnamed` into the folder under a free name or, for -1, creates a file there. */
static int name_in(const char *folder, int unnamed, mode_t mode, char temporary[PATH_MAX + 64])
{
    static atomic_uint counter;
    char source[64];
    (void)snprintf(source, sizeof source, "/proc/thread-self/fd/%d", unnamed);
    int result = -1;
    do {
        (void)snprintf(temporary, PATH_MAX + 64, "%s.shallownn-%d-%u.tmp", folder, getpid(),
                       counter++);
        result = unnamed < 0 ? open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode)
                             : linkat(AT_FDCWD, source, AT_FDCWD, temporary, AT_SYMLINK_FOLLOW);
    } while (result < 0 && errno == EEXIST);
    return result;
}

static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

/* An unnamed file vanishes with a process that is killed, so it gets a name only when whole. */
static bool replace(const char *path, const struct stat *old, const void *bytes, int64_t size,
                    bool is_unnamed)
{
    char folder[PATH_MAX] = "./";
    char temporary[PATH_MAX + 64] = "";
    if (folder_length(path) > 0)
        (void)snprintf(folder, sizeof folder, "%.*s", folder_length(path), path);

    const mode_t mode = old ? 0600 : 0666;
    const int file = is_unnamed ? open(folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, mode)
                                : name_in(folder, -1, mode, temporary);
    if (file < 0)
        return false;
    const bool is_whole = (!old || copy_access(file, path, old)) && write_all(file, bytes, size) &&
                          fsync(file) == 0 && (!is_unnamed || !name_in(folder, file, 0, temporary));
    if (!finish(file, is_whole) || rename(temporary, path) != 0) {
        const int cause = errno;
        unlink(temporary);
        errno = cause;
        return false;
    }
    /* The rename itself reaches the disk with its folder. The new file is in place either way. */
    const int directory = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory >= 0)
        finish(directory, fsync(directory) == 0);
    return true;
}

/* Like realpath, for a file that does not exist yet, to which links may already lead. */
static bool follow_links(const char *path, char target[PATH_MAX])
{
    char next[PATH_MAX];
    ssize_t size = snprintf(next, sizeof next, "%s", path);
    for (int n_links = 0; size >= 0; size = readlink(target, next, sizeof next)) {
        const int kept = n_links == 0 || next[0] == '/' ? 0 : folder_length(target);
        errno = ENAMETOOLONG;
        if (kept + size >= PATH_MAX || n_links++ > 40) /* the kernel's limit */
            return false;
        (void)snprintf(target + kept, PATH_MAX - kept, "%.*s", (int)size, next);
    }
    return true;
}

nn_status nn__write_file(const char *path, const void *bytes, int64_t size)
{
    struct stat found;
    const struct stat *old = stat(path, &found) == 0 ? &found : NULL;
    char target[PATH_MAX];
    bool is_written = false;
    if (old && !S_ISREG(old->st_mode)) {
        /* A device or a pipe is written to, never replaced. */
        const int file = open(path, O_WRONLY | O_CLOEXEC);
        is_written = file >= 0 && finish(file, write_all(file, bytes, size));
    } else if (old ? access(path, W_OK) == 0 && realpath(path, target)
                   : errno == ENOENT && follow_links(path, target)) {
        /* A link stays a link, and a file that may not be written is not replaced either. The
         * second try is for systems that cannot make an unnamed file, or cannot link one. */
        is_written =
            replace(target, old, bytes, size, true) || replace(target, old, bytes, size, false);
    }
    return is_written ? NN_OK : fail_on("write", path);
}

/* A file that shrinks meanwhile leaves zeros, which no checksum accepts. */
static nn_status read_start(nn__arena *arena, int file, const char *path, int64_t size,
                            void **bytes)
{
    *bytes = NN__NEW(arena, char, size);
    NN__TRY(arena->status);
    for (int64_t done = 0, count = 1; done < size && count != 0; done += nn__max(count, 0)) {
        count = pread(file, (char *)*bytes + done, size - done, done);
        if (count < 0 && errno != EINTR)
            return fail_on("read", path);
    }
    return NN_OK;
}

nn_status nn__read_file(nn__arena *arena, const char *path, int64_t header_size,
                        nn__header_check *check, void **bytes, int64_t *size)
{
    /* A folder or a pipe fails at the first read, and without O_NONBLOCK a pipe would hang here. */
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return fail_on("read", path);
    nn_status status = read_start(arena, file, path, header_size, bytes);
    *size = status == NN_OK ? lseek(file, 0, SEEK_END) : 0;
    if (status == NN_OK)
        status = check(*bytes, *size);
    if (status == NN_OK)
        status = read_start(arena, file, path, *size, bytes);
    finish(file, false);
    return status;
}
