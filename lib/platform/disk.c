#include "platform/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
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

/* Unlike mkstemp, this leaves the permissions to the umask. */
static int create_beside(const char *folder, char temporary[PATH_MAX + 64])
{
    static atomic_uint counter;
    int file = -1;
    do {
        (void)snprintf(temporary, PATH_MAX + 64, "%s.shallownn-%d-%u.tmp", folder, getpid(),
                       counter++);
        file = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    } while (file < 0 && errno == EEXIST);
    return file;
}

static bool replace(const char *path, const struct stat *old, const void *bytes, int64_t size)
{
    char folder[PATH_MAX] = "./";
    char temporary[PATH_MAX + 64];
    const char *slash = strrchr(path, '/');
    if (slash)
        (void)snprintf(folder, sizeof folder, "%.*s", (int)(slash + 1 - path), path);

    const int file = create_beside(folder, temporary);
    if (file < 0)
        return false;
    if (old)
        (void)fchmod(file, old->st_mode & 0777); /* some file systems have no permissions */
    if (!finish(file, write_all(file, bytes, size) && fsync(file) == 0) ||
        rename(temporary, path) != 0) {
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

nn_status nn__write_file(const char *path, const void *bytes, int64_t size)
{
    struct stat old;
    char target[PATH_MAX];
    bool is_written = false;
    if (stat(path, &old) != 0) {
        is_written = errno == ENOENT && replace(path, NULL, bytes, size);
    } else if (S_ISREG(old.st_mode)) {
        /* A link stays a link, and a file that may not be written is not replaced either. */
        is_written =
            access(path, W_OK) == 0 && realpath(path, target) && replace(target, &old, bytes, size);
    } else {
        /* A device or a pipe is written to, never replaced. */
        const int file = open(path, O_WRONLY | O_CLOEXEC);
        is_written = file >= 0 && finish(file, write_all(file, bytes, size));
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
