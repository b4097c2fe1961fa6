# Shared by .ci/run and the scripts in .ci/checks. Source it from the repository root.
set -euo pipefail

# Tools that are installed once and kept between runs.
TOOLS=${SPARKREEL_CI_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/sparkreel-ci}
SCRATCH=$(mktemp -d)
trap 'rm -rf "$SCRATCH"' EXIT

# Installs the Debian packages that are missing.
need_apt() {
    local package missing=() sudo=()
    for package; do
        dpkg-query -W -f='${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || sudo=(sudo)
    "${sudo[@]}" apt-get update -qq
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Installs .ci/package.json, for the scripts under .ci.
need_node() {
    command -v npm >/dev/null || need_apt nodejs npm
    [ .ci/node_modules/.package-lock.json -nt .ci/package.json ] ||
        npm install --prefix .ci --no-package-lock --no-audit --no-fund --silent
}

# Installs PyPI packages into a private environment, whose interpreter is $PYTHON.
need_python() {
    PYTHON=$TOOLS/python/bin/python
    if [ ! -x "$TOOLS/python/bin/pip" ]; then
        python3 -c 'import ensurepip' 2>/dev/null || need_apt python3-venv
        python3 -m venv "$TOOLS/python"
    fi
    "$PYTHON" -m pip install -q --disable-pip-version-check "$@"
}

# need_conda NAME SPEC… makes the conda-forge environment $TOOLS/NAME, unless it has those specs.
need_conda() {
    local prefix=$TOOLS/$1
    shift
    [ "$(cat "$prefix/.specs" 2>/dev/null)" != "$*" ] || return 0
    command -v micromamba >/dev/null || {
        echo "install micromamba, which fetches $* from conda-forge" >&2
        exit 1
    }
    rm -rf "$prefix"
    micromamba create -y -q -p "$prefix" --override-channels -c conda-forge "$@" >/dev/null
    echo "$*" >"$prefix/.specs"
}

# Makes cargo build unoptimised from here on, in one folder, so that the dependencies compile once.
UNOPTIMISED=$PWD/target/unoptimised
unoptimised() {
    export CARGO_TARGET_DIR=$UNOPTIMISED CARGO_PROFILE_DEV_OPT_LEVEL=0 CARGO_INCREMENTAL=0
}
