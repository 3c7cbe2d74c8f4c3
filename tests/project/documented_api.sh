#!/usr/bin/env bash
# The prose of docs/c-api.md names every function and status of the header, and no other function.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
source "$root/tests/project/common.sh"

{ exported_functions && inline_functions && constants | grep ^NN_ERROR_; } | sort >declared
header_code | grep -oE '\bnn_\w+' | sort -u | grep -vxFf declared >types
grep -oP '(?<=`)(nn_|NN_ERROR_)\w+' "$root/docs/c-api.md" | grep -vxFf types | sort -u >documented
diff declared documented
