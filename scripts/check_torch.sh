#!/usr/bin/env bash
# Runs the tests of gsmax.torch on other releases of PyTorch, such as `scripts/check_torch.sh 2.5.0`.
# The package's native module must have been built and put beside its sources, as .ci/run does.
set -euo pipefail
cd "$(dirname "$0")/.."

environment=$(mktemp --directory)
trap 'rm -rf "$environment"' EXIT
for release in "$@"; do
    echo "== PyTorch $release"
    python3 -m venv --clear "$environment"
    "$environment/bin/pip" install --quiet --no-compile "torch==$release" \
        numpy onnxruntime onnxscript pandas pytest scikit-learn
    PYTHONPATH=crates/python/python "$environment/bin/pytest" --quiet \
        crates/python/tests/test_{family,torch,transforms}.py
done
