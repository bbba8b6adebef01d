#!/bin/sh
# Installs requirements.txt into .venv, unless that is done already. It uses uv where there is one.
set -eu
cmp -s requirements.txt .venv/requirements.txt && exit 0
python=${GREENROOM_PYTHON:-python3}
if command -v uv >/dev/null; then
    uv venv --quiet --clear --python "$python" .venv
    uv pip sync --quiet --compile-bytecode --python .venv/bin/python requirements.txt
else
    "$python" -m venv --clear .venv
    .venv/bin/python -m pip install --quiet --disable-pip-version-check --requirement requirements.txt
fi
cp requirements.txt .venv/requirements.txt
