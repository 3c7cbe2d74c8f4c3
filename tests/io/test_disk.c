/* Files on a disk that fills up or fails, and in a process that dies. */
#include "fuzz/specimens.h"
#include "io/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

static enum { HEALTHY, FULL, DYING, INTERRUPTED, UNFLUSHABLE, LINKLESS } disk;
static size_t room; /* the bytes that a FULL or DYING disk still takes */

__typeof__(write) __real_write;
__typeof__(fsync) __real_fsync;
__typeof__(linkat) __real_linkat;

ssize_t __wrap_write(int file, const void *bytes, size_t size)
{
    static bool was_interrupted;
    if (disk == INTERRUPTED) {
        was_interrupted = !was_interrupted;
        errno = EINTR;
        return was_interrupted ? -1 : __real_write(file, bytes, (size + 1) / 2);
    }
    if (disk != FULL && disk != DYING)
        return __real_write(file, bytes, size);
    if (room == 0 && disk == DYING)
        (void)raise(SIGKILL);
    const size_t taken = size < room ? size : room;
    room -= taken;
    errno = ENOSPC;
    return taken > 0 ? __real_write(file, bytes, taken) : -1;
}

int __wrap_fsync(int file)
{
    errno = EIO;
    return disk == UNFLUSHABLE ? -1 : __real_fsync(file);
}

int __wrap_linkat(int from_folder, const char *from, int to_folder, const char *to, int flags)
{
    errno = EPERM;
    return disk == LINKLESS ? -1 : __real_linkat(from_folder, from, to_folder, to, flags);
}

static const snapshot earlier = {(unsigned char *)"the earlier file", 16};

static nn_status save(const nn_model *model, bool exports)
{
    return exports ? nn_export_c(model, "model", "target") : nn_model_save(model, "target");
}

static void assert_saves_fail(int cause, int condition, size_t bytes_taken)
{
    write_bytes("target", earlier);
    for (const char *const *name = one_of_each_kind; *name; name++) {
        nn_model *model = specimen_model(specimen_named(*name));
        for (int exports = 0; exports < 2; exports++) {
            disk = condition;
            room = bytes_taken;
            const nn_status status = save(model, exports);
            const int found = errno;
            disk = HEALTHY;
            assert_fails(NN_ERROR_IO, strerror(cause), status);
            assert_int_equal(found, cause);
            assert_file_holds("target", earlier);
            assert_int_equal(count_entries("."), 1);
        }
        nn_model_destroy(model);
    }
}

static void a_full_or_failing_disk_leaves_the_earlier_file_and_no_other(void **state)
{
    (void)state;
    assert_saves_fail(ENOSPC, FULL, 0);
    assert_saves_fail(ENOSPC, FULL, 300);
    assert_saves_fail(EIO, UNFLUSHABLE, 0);
}

static void a_limit_on_file_size_leaves_the_earlier_file(void **state)
{
    (void)state;
    nn_model *model = specimen_model(specimen_named("elm"));
    write_bytes("target", earlier);
    struct rlimit before;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &before), 0);
    (void)signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){300, before.rlim_max});
    const nn_status status = nn_model_save(model, "target");
    setrlimit(RLIMIT_FSIZE, &before);
    assert_fails(NN_ERROR_IO, strerror(EFBIG), status);
    assert_file_holds("target", earlier);
    nn_model_destroy(model);
}

static void being_killed_while_saving_leaves_the_earlier_file_and_no_other(void **state)
{
    (void)state;
    for (const char *const *name = one_of_each_kind; *name; name++) {
        nn_model *model = specimen_model(specimen_named(*name));
        write_bytes("target", earlier);
        for (int exports = 0; exports < 2; exports++) {
            const pid_t child = fork();
            if (child == 0) {
                disk = DYING;
                room = 300;
                _exit(save(model, exports));
            }
            int ending = 0;
            assert_int_equal(waitpid(child, &ending, 0), child);
            assert_true(WIFSIGNALED(ending) && WTERMSIG(ending) == SIGKILL);
            assert_file_holds("target", earlier);
        }
        assert_ok(nn_model_save(model, "target"));
        nn_model_destroy(model);
    }
    const int unnamed = open(".", O_WRONLY | O_TMPFILE, 0600);
    if (unnamed < 0)
        skip();
    close(unnamed);
    assert_int_equal(count_entries("."), 1);
}

static void assert_save_works(int condition)
{
    nn_model *model = specimen_model(specimen_named("mlp"));
    const snapshot expected = snapshot_of(model);
    disk = condition;
    const nn_status status = nn_model_save(model, "target");
    disk = HEALTHY;
    assert_ok(status);
    assert_file_holds("target", expected);
    free(expected.bytes);
    nn_model_destroy(model);
}

static void interrupted_and_short_writes_are_resumed(void **state)
{
    (void)state;
    assert_save_works(INTERRUPTED);
}

static void a_disk_with_no_hard_links_takes_a_save(void **state)
{
    (void)state;
    assert_save_works(LINKLESS);
    assert_int_equal(count_entries("."), 1);
}

static void a_save_writes_the_target_of_dangling_links(void **state)
{
    (void)state;
    char absolute[4096];
    assert_true(mkdir("folder", 0700) == 0 && symlink("new", "folder/last") == 0);
    assert_non_null(getcwd(absolute, sizeof absolute - 16));
    memcpy(strchr(absolute, 0), "/folder/last", sizeof "/folder/last");
    assert_true(symlink(absolute, "folder/first") == 0 && symlink("folder/first", "target") == 0);
    assert_save_works(HEALTHY);
    assert_int_equal(unlink("folder/new"), 0);
    assert_int_equal(count_entries("folder"), 2);
    assert_int_equal(access("target", F_OK), -1);
}

enum { OWNER = 1234, COLLEAGUE = 1235, TEAM = 4321, OTHER_TEAM = 4322 };

static void write_owned_target(mode_t mode)
{
    write_bytes("target", earlier);
    if (geteuid() != 0 || chown("target", OWNER, TEAM) != 0)
        skip();
    assert_true(chmod("target", mode) == 0 && chmod(".", 0777) == 0);
}

static void assert_access(uid_t owner, gid_t group, mode_t mode)
{
    struct stat found;
    assert_int_equal(stat("target", &found), 0);
    assert_int_equal(found.st_uid, owner);
    assert_int_equal(found.st_gid, group);
    assert_int_equal(found.st_mode & 0777, mode);
}

/* Saves as a user who is in `group`, besides a group of the user's own number. Returns errno. */
static int save_as(uid_t user, gid_t group)
{
    nn_model *model = specimen_model(specimen_named("perceptron"));
    const pid_t child = fork();
    if (child == 0) {
        if (setgroups(1, &group) != 0 || setgid(user) != 0 || setuid(user) != 0)
            _exit(255);
        _exit(nn_model_save(model, "target") == NN_OK ? 0 : errno);
    }
    int ending = 0;
    assert_true(waitpid(child, &ending, 0) == child && WIFEXITED(ending));
    nn_model_destroy(model);
    return WEXITSTATUS(ending);
}

static void a_save_keeps_the_owner_and_group_that_the_caller_may_set(void **state)
{
    (void)state;
    write_owned_target(0660);
    assert_save_works(HEALTHY);
    assert_access(OWNER, TEAM, 0660);
    assert_int_equal(save_as(COLLEAGUE, TEAM), 0);
    assert_access(COLLEAGUE, TEAM, 0660);
}

static void a_lost_group_neither_locks_readers_out_nor_lets_others_in(void **state)
{
    (void)state;
    write_owned_target(0640);
    assert_int_equal(save_as(OWNER, OTHER_TEAM), EPERM);
    assert_file_holds("target", earlier);
    assert_int_equal(count_entries("."), 1);

    write_owned_target(0664);
    assert_int_equal(save_as(OWNER, OTHER_TEAM), 0);
    assert_access(OWNER, OWNER, 0644);
}

/* In the kernel's form: user::rw-, user:1235:rw-, group::r--, mask::rw-, other::r-- */
static const struct {
    uint32_t version;
    struct {
        uint16_t tag, rights;
        uint32_t id;
    } entries[5];
} acl = {2, {{1, 6, ~0U}, {2, 6, COLLEAGUE}, {4, 4, ~0U}, {16, 6, ~0U}, {32, 4, ~0U}}};

static const char access_acl[] = "system.posix_acl_access";

static void set_acl(const char *path, const char *key)
{
    if (setxattr(path, key, &acl, sizeof acl, 0) != 0)
        skip();
}

static void a_save_keeps_an_acl(void **state)
{
    (void)state;
    char found[2 * sizeof acl];
    write_bytes("target", earlier);
    set_acl("target", access_acl);
    assert_save_works(HEALTHY);
    assert_int_equal(getxattr("target", access_acl, found, sizeof found), sizeof acl);
    assert_memory_equal(found, &acl, sizeof acl);

    write_owned_target(0664);
    set_acl("target", access_acl);
    assert_int_equal(save_as(COLLEAGUE, OTHER_TEAM), EPERM);
}

static void a_default_acl_reaches_only_new_files(void **state)
{
    (void)state;
    write_bytes("target", earlier);
    set_acl(".", "system.posix_acl_default");
    assert_save_works(HEALTHY);
    assert_int_equal(getxattr("target", access_acl, NULL, 0), -1);
    assert_int_equal(unlink("target"), 0);
    assert_save_works(HEALTHY);
    assert_int_equal(getxattr("target", access_acl, NULL, 0), sizeof acl);
}

static void a_save_keeps_links_and_permissions(void **state)
{
    (void)state;
    nn_model *model = specimen_model(specimen_named("perceptron"));
    const snapshot expected = snapshot_of(model);
    struct stat found;
    umask(027);
    assert_int_equal(mkdir("folder", 0700), 0);
    assert_ok(nn_model_save(model, "folder/new"));
    assert_true(stat("folder/new", &found) == 0 && (found.st_mode & 0777) == 0640);

    write_bytes("folder/old", earlier);
    assert_true(chmod("folder/old", 0604) == 0 && symlink("folder/old", "link") == 0);
    assert_ok(nn_model_save(model, "link"));
    assert_true(lstat("link", &found) == 0 && S_ISLNK(found.st_mode));
    assert_true(stat("folder/old", &found) == 0 && (found.st_mode & 0777) == 0604);
    assert_file_holds("folder/old", expected);
    free(expected.bytes);
    nn_model_destroy(model);
}

static void assert_io_error(nn_status status, int cause)
{
    assert_int_equal(errno, cause);
    assert_fails(NN_ERROR_IO, strerror(cause), status);
    assert_in_range(strlen(nn_last_error()), 1, 300);
}

static void bad_paths_give_their_cause_in_a_bounded_message(void **state)
{
    (void)state;
    char long_path[5001] = "";
    for (int i = 0; i < 5000; i++)
        long_path[i] = i % 50 == 49 ? '/' : 'a';
    write_bytes("file", earlier);
    const struct {
        const char *path;
        int cause;
    } cases[] = {{long_path, ENAMETOOLONG}, {long_path + 2000, ENOENT},
                 {"no/folder", ENOENT},     {"", ENOENT},
                 {"file/below", ENOTDIR},   {".", EISDIR}};

    nn_model *model = specimen_model(specimen_named("elm"));
    for (int64_t i = 0; i < COUNT(cases); i++) {
        nn_model *loaded = model;
        assert_io_error(nn_model_load(cases[i].path, &loaded), cases[i].cause);
        assert_null(loaded);
        assert_io_error(nn_model_save(model, cases[i].path), cases[i].cause);
        assert_io_error(nn_export_c(model, "model", cases[i].path), cases[i].cause);
    }
    assert_int_equal(count_entries("."), 1);
    nn_model_destroy(model);
}

static void loading_a_pipe_fails_and_does_not_hang(void **state)
{
    (void)state;
    nn_model *model = NULL;
    assert_int_equal(mkfifo("pipe", 0600), 0);
    assert_io_error(nn_model_load("pipe", &model), ESPIPE);
}

#define IN_EMPTY_FOLDER(test)                                                                      \
    cmocka_unit_test_setup_teardown(test, enter_empty_folder, leave_folder)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_EMPTY_FOLDER(a_full_or_failing_disk_leaves_the_earlier_file_and_no_other),
        IN_EMPTY_FOLDER(a_limit_on_file_size_leaves_the_earlier_file),
        IN_EMPTY_FOLDER(being_killed_while_saving_leaves_the_earlier_file_and_no_other),
        IN_EMPTY_FOLDER(interrupted_and_short_writes_are_resumed),
        IN_EMPTY_FOLDER(a_disk_with_no_hard_links_takes_a_save),
        IN_EMPTY_FOLDER(a_save_writes_the_target_of_dangling_links),
        IN_EMPTY_FOLDER(a_save_keeps_the_owner_and_group_that_the_caller_may_set),
        IN_EMPTY_FOLDER(a_lost_group_neither_locks_readers_out_nor_lets_others_in),
        IN_EMPTY_FOLDER(a_save_keeps_an_acl),
        IN_EMPTY_FOLDER(a_default_acl_reaches_only_new_files),
        IN_EMPTY_FOLDER(a_save_keeps_links_and_permissions),
        IN_EMPTY_FOLDER(bad_paths_give_their_cause_in_a_bounded_message),
        IN_EMPTY_FOLDER(loading_a_pipe_fails_and_does_not_hang),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
