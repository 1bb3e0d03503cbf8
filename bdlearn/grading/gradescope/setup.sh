#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the autograder.
set -euo pipefail
umask 022
root=${AUTOGRADER_ROOT:-/autograder}
runtime=$root/runtime  # the only folder here that student code may read
cd "$root/source"

python3 -m pip --version || { apt-get update && apt-get install -y python3-pip; }
python3 -m pip install --quiet --target "$runtime/tools" "uv>=0.14"  # the latest knows the latest Pythons
uv=("$runtime/tools/bin/uv" --no-cache --system-certs)

# Ubuntu 22.04's own Python is too old. uv fetches the one that python.txt asks for, unless it is installed.
UV_PYTHON_INSTALL_DIR=$runtime/python "${uv[@]}" venv --python "$(cat python.txt)" "$runtime/env"
python=$runtime/env/bin/python
"${uv[@]}" pip install --python "$python" --compile-bytecode --torch-backend cpu -r requirements.txt -c versions.txt

# bdlearn itself comes from this zip. The package of that name on PyPI is somebody else's.
libraries=$("$python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
cp -r package/. "$libraries"
"$python" -m compileall -q "$libraries/bdlearn"
chmod -R u=rwX,go=rX "$runtime"

"$python" -I -m bdlearn.grading.gradescope.autograder "$root" --trial
