#!/usr/bin/env bash
# abi.sh check|record LIBRARY: compares the ABI with the one in abi/, or records it there.
# Only additions pass. The library needs debug information.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
recorded=$root/tests/project/abi
library=$(realpath "$2")
source "$root/tests/project/common.sh"

abidw --headers-dir "$root/include" --drop-private-types --exported-interfaces-only \
    --drop-undefined-syms --no-architecture --no-corpus-path --no-comp-dir-path --no-elf-needed \
    --no-show-locs --no-parameter-names --short-locs --type-id-style hash "$library" >libshallownn.abi
# With no debug information, only the names of the symbols would be compared.
grep -q "class-decl name='nn_matrix'" libshallownn.abi

# No symbol's type leads to the constants or to the inline functions, so libabigail misses them.
{
    printf '#include <shallownn/nn.h>\n#include <stdio.h>\nint main(void) {\n'
    constants | sed 's/.*/printf("& = %d\\n", &);/'
    printf '}\n'
} | "${CC:-cc}" -I"$root/include" -x c - -o print_constants
{ ./print_constants && inline_functions; } >header.txt

if [[ $1 == record ]]; then
    cp libshallownn.abi header.txt "$recorded"
    exit
fi
abidiff --no-added-syms --harmless "$recorded/libshallownn.abi" libshallownn.abi
if grep -vxFf header.txt "$recorded/header.txt"; then
    echo "The header no longer has the above."
    exit 1
fi
