#!/bin/sh
# Builds the fuzzers with clang, and runs one after the other. The input of a fault is left in the
# build folder, and the fuzzer repeats it when given that file.
#
# usage: tests/fuzz/run.sh BUILD_FOLDER [SECONDS_EACH]
set -eu
build=$1
seconds=${2:-600}

cmake -S "$(dirname "$0")/../.." -B "$build" -G Ninja -DSHALLOWNN_TESTS=ON \
    -DCMAKE_C_COMPILER=clang -DCMAKE_BUILD_TYPE=None \
    -DCMAKE_C_FLAGS="-O1 -g -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all"
cmake --build "$build" --target write_seeds fuzz_model_file fuzz_options

cd "$build/tests/fuzz"
export OPENBLAS_NUM_THREADS=1
mkdir -p model_files options
./write_seeds model_files options
./fuzz_model_file -max_total_time="$seconds" -timeout=20 -max_len=262144 -len_control=0 model_files
./fuzz_options -max_total_time="$seconds" -timeout=20 -max_len=1024 options
