#include "io/folder.h"

#include <dirent.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static char temporary[PATH_MAX];

int enter_empty_folder(void **state)
{
    (void)state;
    const char *parent = getenv("TMPDIR");
    (void)snprintf(temporary, sizeof temporary, "%s/shallownn-XXXXXX", parent ? parent : "/tmp");
    return mkdtemp(temporary) ? chdir(temporary) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

int leave_folder(void **state)
{
    (void)state;
    return chdir("..") == 0 ? nftw(temporary, remove_entry, 8, FTW_DEPTH | FTW_PHYS) : -1;
}

int count_entries(const char *folder)
{
    DIR *listing = opendir(folder);
    assert_non_null(listing);
    int count = -2; /* "." and ".." */
    while (listing && readdir(listing))
        count++;
    assert_true(listing && closedir(listing) == 0);
    return count;
}

snapshot read_bytes(const char *path)
{
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    const snapshot contents = {calloc(status.st_size + 1, 1), status.st_size};
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    assert_int_equal(fread(contents.bytes, 1, contents.size, file), contents.size);
    assert_int_equal(fclose(file), 0);
    return contents;
}

void write_bytes(const char *path, snapshot contents)
{
    (void)remove(path); /* some file systems flush a file that is rewritten in place */
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(contents.bytes, 1, contents.size, file), contents.size);
    assert_int_equal(fclose(file), 0);
}

void assert_file_holds(const char *path, snapshot expected)
{
    const snapshot found = read_bytes(path);
    assert_int_equal(found.size, expected.size);
    assert_memory_equal(found.bytes, expected.bytes, expected.size);
    free(found.bytes);
}
