#!/usr/bin/env bash
# Each folder of lib/ includes only itself and what this table gives it.
set -euo pipefail
cd "$(dirname "$0")/../../lib"

declare -A may_use=(
    [base]=""
    [kernels]="base"
    [linalg]="base kernels BLAS"
    [data]="base kernels linalg"
    [model]="base kernels linalg data"
    [train]="base kernels linalg data model"
    [io]="base kernels linalg data model"
    [api]="base kernels linalg data model train io"
    [bindings]=""
)

status=0
includes=$(grep -rE --include='*.[ch]' --exclude-dir=target '^ *# *include *["<]' -- */)
while IFS='"<>' read -r place header _; do
    folder=${place%%/*}
    case $header in
    *blas*.h | lapack*.h) used=BLAS ;;
    */*) used=${header%%/*} ;;
    *) used=$folder ;;
    esac
    [[ $used == BLAS || -d $used ]] || continue # a header of the system, or the public one
    if [[ " $folder ${may_use[$folder]} " != *" $used "* ]]; then
        echo "lib/${place%%:*} may not include $header"
        status=1
    fi
done <<<"$includes"
exit $status
