#!/usr/bin/env bash
# check.sh CHECK BUILD LIBDIR: installs BUILD outside the checkout, moves the install, and uses it.
set -euxo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
consumer=$root/tests/install/consumer
source "$root/tests/project/common.sh"

cmake --install "$2" --prefix first >/dev/null
mv first prefix
lib=$PWD/prefix/$3
export PKG_CONFIG_PATH=$lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}

run_both_languages() {
    local strict=(-Wall -Wextra -Wpedantic -Werror)
    "${CC:-cc}" -std=c99 "${strict[@]}" "$consumer/main.c" "$@" -o from_c
    "${CXX:-c++}" -std=c++11 "${strict[@]}" "$consumer/main.cpp" "$@" -o from_cpp
    ./from_c
    ./from_cpp
}

run_consumer() {
    cmake -S "$consumer" -B build -G Ninja "$@"
    cmake --build build
    ctest --test-dir build --output-on-failure --no-tests=error
}

needs_shared_library() {
    [[ $(readelf -d "$1") == *'Shared library: [libshallownn.so.1]'* ]]
}

# shellcheck disable=SC2046 # pkg-config prints words
case $1 in
pkg_config_shared)
    run_both_languages $(pkg-config --cflags --libs shallownn) -Wl,-rpath,"$lib"
    needs_shared_library from_c
    ;;
pkg_config_static)
    run_both_languages -static $(pkg-config --static --cflags --libs shallownn)
    [[ $(readelf -d from_c) != *NEEDED* ]]
    ;;
find_package)
    run_consumer -DCMAKE_PREFIX_PATH="$PWD/prefix"
    needs_shared_library build/c_shallownn
    [[ $(readelf -d build/c_shallownn_static) != *libshallownn* ]]
    ;;
add_subdirectory)
    run_consumer -DSHALLOWNN_SOURCE="$root" -DCMAKE_BUILD_TYPE=Debug
    cmake --install build --prefix unwanted
    [[ ! -e unwanted ]]
    ;;
shared_library)
    dynamic=$(readelf -d "$lib/libshallownn.so")
    [[ $dynamic == *'soname: [libshallownn.so.1]'* ]]
    [[ $dynamic == *NODELETE* ]]
    [[ $dynamic != *RUNPATH* && $dynamic != *RPATH* ]]
    nm -D --defined-only --format=just-symbols "$lib/libshallownn.so" | sort >exported
    exported_functions | diff - exported
    ;;
static_library)
    nm --extern-only --defined-only --format=just-symbols "$lib/libshallownn.a" |
        grep -v '^nn__' | sort >public
    exported_functions | diff - public
    ;;
*) exit 2 ;;
esac
