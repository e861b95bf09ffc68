#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the autograder's image.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)

apt-get update
apt-get install -y --no-install-recommends libseccomp2 python3-pip
python3 -m pip install --target /opt/uv uv
export UV_PYTHON_INSTALL_DIR=/opt/python
/opt/uv/bin/uv venv --python "$(cat "$here/python-version")" "$here/../venv"
/opt/uv/bin/uv pip install --python "$here/../venv" --compile-bytecode "$here/engine" -r "$here/requirements.txt"
