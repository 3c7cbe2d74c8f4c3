#!/usr/bin/env bash
# check_installs.sh WHEEL
# Installs the repaired wheel, and then the last commit from source, in fresh environments.
set -euo pipefail
wheel=$(realpath "$1")
repository=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# try REQUIREMENT MAPS_SYSTEM_BLAS
try() {
    python3 -m venv --clear env
    env/bin/pip install -q "$1"
    # Importing the package starts with NumPy, so only the bare extension can really come first.
    local first extension='__import__("ctypes").CDLL(*glob.glob("env/lib/*/*/shallownn/_core*.so"))'
    for first in "import numpy" "import shallownn" "$extension"; do
        env/bin/python - <<END
import glob, re, sys
$first
import numpy as np, shallownn

X = np.random.default_rng(0).normal(size=(2000, 3))
y = X[:, 0] * X[:, 1]
assert shallownn.ELMRegressor(200, solver="svd").fit(X, y).score(X, y) > 0.99
assert np.allclose(np.linalg.pinv(X) @ X, np.eye(3))
mapped = set(re.findall(r"/\S*/lib[^/\s]*(?:blas|lapack|gfortran)\S*", open("/proc/self/maps").read()))
assert any(not path.startswith(sys.prefix) for path in mapped) is $2, mapped
END
    done
    echo "$1: ok"
}

try "$wheel" False
try "git+file://$repository" True
