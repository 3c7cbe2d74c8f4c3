#!/usr/bin/env bash
# Each part of lib/ includes only itself and what this table, from docs/architecture.md, gives it.
set -euo pipefail
cd "$(dirname "$0")/../../lib"

predictor="base platform kernels runtime"
declare -A may_use=(
    [base]=""
    [platform]="base SYSTEM"
    [kernels]="base platform"
    [kernels/training]="base platform kernels"
    [runtime]="$predictor"
    [export]="$predictor"
    [train]="$predictor kernels/training train/linalg"
    [train/linalg]="$predictor kernels/training BLAS"
    [train/elm]="$predictor kernels/training train train/linalg"
    [train/mlp]="$predictor kernels/training train"
    [train/perceptron]="$predictor kernels/training train"
    [api]="$predictor export"
    [api/train.c]="$predictor train"
    [bindings]="SYSTEM"
)

# The longest start of a path that the table has.
part_of() {
    local path=$1
    while [[ $path == */* && ! -v "may_use[$path]" ]]; do
        path=${path%/*}
    done
    echo "$path"
}

status=0
includes=$(grep -rE --include='*.[ch]' --exclude-dir=target '^ *# *include *["<]' -- */)
while IFS='"<>' read -r place header _; do
    part=$(part_of "${place%%:*}")
    case $header in
    cblas.h | lapack*.h) used=BLAS ;;
    sys/* | pthread.h | sched.h | signal.h | unistd.h | fcntl.h | locale.h | cpuid.h) used=SYSTEM ;;
    */*) used=$(part_of "$header") ;;
    *) continue ;; # the C library, or a neighbour in the bindings
    esac
    if [[ $used != shallownn && " $part ${may_use[$part]} " != *" $used "* ]]; then
        echo "lib/${place%%:*} may not include $header"
        status=1
    fi
done <<<"$includes"
exit $status
