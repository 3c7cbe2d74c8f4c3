#!/usr/bin/env bash
# snippets.sh LIBRARY: builds each C block of the manual with $CC and $CFLAGS, and runs it in an
# empty folder.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
library=$(realpath "$1")
source "$root/tests/project/common.sh"

shopt -s nullglob
awk '/^```/ && file { close(file); file = "" }
     file { print > file }
     /^```c$/ { file = ++count ".c"; printf "#line %d \"%s\"\n", FNR + 1, FILENAME > file }' \
    "$root"/README.md "$root"/docs/*.md
snippets=(*.c)
((${#snippets[@]} > 0))

for snippet in "${snippets[@]}"; do
    head -n 1 "$snippet"
    # shellcheck disable=SC2086 # CFLAGS holds words
    "${CC:-cc}" ${CFLAGS:-} -std=c11 -Wall -Wextra -Wshadow -Werror -I"$root/include" "$snippet" \
        "$library" -Wl,-rpath,"${library%/*}" -lm -pthread -o program
    (cd "$(mktemp -d -p .)" && ../program)
done
