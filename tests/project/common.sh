# shellcheck shell=bash disable=SC2154
# For scripts that have set $root to the checkout. It moves them to an empty temporary folder.
export LC_ALL=C
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit

header_code() {
    "${CC:-cc}" -E -P "$root/include/shallownn/nn.h"
}

exported_functions() {
    header_code | sed -nE '/^(static|typedef)/d; s/^[a-z].*[ *](nn_[a-z0-9_]+)\(.*/\1/p' | sort
}

inline_functions() {
    header_code | sed -nE 's/^static inline .* (nn_[a-z0-9_]+)\(.*/\1/p' | sort
}

constants() {
    header_code | grep -oE '\bNN_[A-Z0-9_]+' | sort -u
}
