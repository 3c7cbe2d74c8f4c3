# shellcheck shell=bash
# Sourced by each test script, which takes the paths of tabular and of the probe.
set -euo pipefail
export LC_ALL=C OPENBLAS_NUM_THREADS=1 # on fits this small, its threads only spin
tabular=$(realpath "$1")
# shellcheck disable=SC2034 # the test scripts use it
probe=$(realpath "$2")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

fail() {
    printf 'FAILED: %s\n' "$*"
    tail -n 30 out err
    exit 1
}

# Runs tabular, and leaves what it wrote in the files out and err.
run() {
    "$tabular" "$@" >out 2>err || fail "tabular $*"
}

# holds FILE TEXT...
holds() {
    for text in "${@:2}"; do
        grep -qF -- "$text" "$1" || fail "$1 lacks: $text"
    done
}

# refuses MESSAGE ARGUMENT...
refuses() {
    local status=0
    "$tabular" "${@:2}" >out 2>err || status=$?
    [[ $status == 1 && $(grep -c Sanitizer err) == 0 ]] || fail "status $status: tabular ${*:2}"
    holds err "$1"
}

equal() {
    [[ $1 == "$2" ]] || fail "got \"$1\", wanted \"$2\""
}

# The figure that follows a word at the start of a line of the report.
score() {
    awk -v word="$1" '$1 == word { print $2 }' out
}

# is_true '0.9 > 0.5'
is_true() {
    awk "BEGIN { exit !($1) }" || fail "not true: $1"
}

# Runs every function named test_*, each on fresh fixtures.
#   pets.csv   60 rows; a dog is a pet that weighs over 8
#   costs.csv  60 rows; cost = 3 x, plus 10 for "big" and 20 for "huge"
run_tests() {
    for name in $(compgen -A function test_); do
        echo "$name"
        rm -rf ./*
        touch out err
        awk 'BEGIN {
            print "weight,price,colour,pet"
            split("red green blue", colours)
            for (i = 0; i < 60; i++)
                printf "%.2f,%.1f,%s,%s\n", 3 + i % 2 * 9 + i * 7 % 11 / 4, 1000.5 + i * 37 % 61 * 9,
                       colours[i % 3 + 1], i % 2 ? "dog" : "cat"
        }' >pets.csv
        awk 'BEGIN {
            print "x,size,cost"
            split("small big huge", sizes)
            for (i = 0; i < 60; i++)
                print i * 7 % 60 / 4 "," sizes[i % 3 + 1] "," i * 7 % 60 / 4 * 3 + i % 3 * 10
        }' >costs.csv
        "$name"
    done
}
