/* A temporary working folder, and whole files. */
#pragma once

#include "support/check.h"

/* A setup and a teardown for cmocka. */
int enter_empty_folder(void **state);
int leave_folder(void **state);

/* Of any folder, hidden entries included. */
int count_entries(const char *folder);

/* The caller frees the bytes, which end in an uncounted zero. */
snapshot read_bytes(const char *path);
void write_bytes(const char *path, snapshot contents);
void assert_file_holds(const char *path, snapshot expected);
