# shellcheck shell=bash
# Shared by the build commands: the folders, the version, and fetching tools.
set -euo pipefail
umask 022
export LC_ALL=C.UTF-8

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cd "$ROOT"
BUILD=$ROOT/build/packaging
DIST=$ROOT/dist
VERSION=$(sed -n 's/^__version__ = "\(.*\)"$/\1/p' neurosim/__init__.py)
export VERSION
# --quick makes only the installer, lightly compressed, to be tried and thrown away.
if [ "${1:-}" = --quick ]; then QUICK=true; else QUICK=false; fi
mkdir -p "$BUILD" "$DIST"

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# A download may fail once.
twice() {
    "$@" || { sleep 5; "$@"; }
}

debian_tools() {
    [ "$(dpkg-query -Wf '${db:Status-Status}\n' "$@" 2>&1 | sort -u)" = installed ] && return
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o Acquire::Retries=3
        -o DPkg::Lock::Timeout=120)
    # A source that we do not need may be out of reach; the install says if ours is.
    as_root "${apt[@]}" update || true
    twice as_root "${apt[@]}" install -y --no-install-recommends "$@" >/dev/null
}

# conda_env FOLDER ARGUMENTS…
conda_env() {
    command -v micromamba >/dev/null || { echo "Install micromamba first." >&2; exit 1; }
    rm -rf "$1"
    twice micromamba create -qy -c conda-forge --override-channels -p "$@"
}

# stage SYSTEM CONDA_PLATFORM FOLDER: the program with its own Python, but no launcher yet.
stage() {
    local work=$BUILD/$1
    rm -rf "$work"
    conda_env "$work/tools" python=3.11 pip
    CONDA_OVERRIDE_GLIBC=2.28 CONDA_OVERRIDE_OSX=12.0 \
        conda_env "$work/python" --platform "$2" --no-deps -f "packaging/$1/conda.txt"
    twice "$work/tools/bin/python" packaging/stage.py "$2" "$work" "$3"
}

# The downloads must suit a school's slow line.
announce() {
    local file bytes most
    for file; do
        bytes=$(($(wc -c <"$file")))
        echo "${file#"$ROOT"/}: $((bytes / 1000000)) MB"
        case $file in *.zip | *.tar.xz) most=70 ;; *) most=60 ;; esac
        $QUICK || [ "$bytes" -le $((most * 1000000)) ] || { echo "That is over $most MB." >&2; exit 1; }
    done
}
