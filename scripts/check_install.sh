#!/usr/bin/env bash
# Installs Greenroom outside the checkout, from a wheel and from its git URL, and rehearses the packaged example.
# It needs a package index, so it is no part of the tests. The git URL gives the last commit, not the working tree.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
uv=$checkout/.venv/bin/uv
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset GREENROOM_HOME

rehearse_from() {
    local name=$1 source=$2
    echo "== Installed from $name"
    mkdir "$scratch/$name"
    cd "$scratch/$name"
    "$uv" venv --quiet --python "$checkout/.venv/bin/python" venv
    "$uv" pip install --quiet --python venv/bin/python --compile-bytecode \
        --constraint "$checkout/constraints.txt" "greenroom[examples] @ $source"
    venv/bin/greenroom init demo --example acme
    venv/bin/greenroom run demo --out receipt | tail -n 4
    venv/bin/greenroom verify receipt
}

"$uv" build --quiet --wheel --out-dir "$scratch/dist" "$checkout"
rehearse_from wheel "file://$(echo "$scratch"/dist/*.whl)"
rehearse_from git "git+file://$checkout"
