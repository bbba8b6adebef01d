#!/usr/bin/env bash
# Installs Greenroom outside the checkout, from a wheel and from its git URL, and rehearses the packaged examples.
# Then it performs the image's install steps and runs the compose file's services, with every scenario.
# It needs a package index, so it is no part of the tests. The git URL gives the last commit, not the working tree.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
uv=$checkout/.venv/bin/uv
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset GREENROOM_HOME

rehearse_from() {
    local name=$1 source=$2 example
    shift 2
    echo "== Installed from $name"
    mkdir "$scratch/$name"
    cd "$scratch/$name"
    "$uv" venv --quiet --python "$checkout/.venv/bin/python" venv
    "$uv" pip install --quiet --python venv/bin/python --compile-bytecode \
        --constraint "$checkout/constraints.txt" "greenroom[examples] @ $source"
    for example in "$@"; do
        venv/bin/greenroom init "$example" --example "$example"
        venv/bin/greenroom run "$example" --out "$example-receipt" | tail -n 4
        venv/bin/greenroom verify "$example-receipt"
    done
}

"$uv" build --quiet --wheel --out-dir "$scratch/dist" "$checkout"
rehearse_from wheel "file://$(echo "$scratch"/dist/*.whl)" acme billing-agent
rehearse_from git "git+file://$checkout" acme

echo "== Installed by the Dockerfile's steps"
cd "$checkout"
.venv/bin/python -m tests.deploy.whole
