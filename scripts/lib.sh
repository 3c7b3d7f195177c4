# Set-up shared by the scripts, which source it from the repository's root. Each step does nothing once done.

TARGET="${CARGO_TARGET_DIR:-$PWD/target}"
# A flag for rustc. Paths in panic messages would otherwise tell where a download was built.
HIDE_BUILD_PATHS="--remap-path-prefix=${CARGO_HOME:-$HOME/.cargo}/registry/src="

fail() {
  echo "error: $*" >&2
  exit 1
}

# side_by_side LANE...: each lane names one or more functions, which run in turn. The lanes are one pipeline, so that Ctrl-C
# reaches them all, and it fails if any of them does.
side_by_side() {
  if [ $# -gt 0 ]; then
    { for job in $1; do timed "$job"; done >&3 | side_by_side "${@:2}"; } 3>&1
  fi
}

# Runs a function with its name before each line of its output, and notes its time.
timed() (
  job=$1
  began=$SECONDS
  outcome=FAILED
  trap 'printf "%-14s %5d s  %s\n" "$job" $((SECONDS - began)) $outcome >>"$TIMES"' EXIT
  "$job" </dev/null 2>&1 3>&- | while IFS= read -r line || [ -n "$line" ]; do echo "[$job] $line"; done
  outcome=passed
)

# Prints the time of each job when the script ends.
report_times() {
  TIMES=$(mktemp)
  trap 'cat "$TIMES"; printf "%-14s %5d s\n" "in all" $SECONDS; rm "$TIMES"' EXIT
}

# need_program PROGRAM DEBIAN_PACKAGE...
need_program() {
  command -v "$1" >/dev/null || install_packages "$1 is" "${@:2}"
}

# install_packages "WHAT is" DEBIAN_PACKAGE...
install_packages() {
  local what=$1 as_root=
  shift
  command -v apt-get >/dev/null || fail "$what missing; on Debian, install: $*"
  [ "$(id -u)" = 0 ] || as_root=sudo
  [ -n "${has_package_lists:-}" ] || $as_root apt-get update -qq
  has_package_lists=yes
  $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@" >/dev/null
}

need_rust() {
  command -v cargo >/dev/null || fail "cargo is missing; install Rust 1.95 or later from https://rustup.rs"
  need_program cc build-essential
}

# need_target TRIPLE. It may put another Rust toolchain on the PATH, so call it in a subshell.
need_target() {
  local target=$1 tools="$TARGET/toolchain" version=1.96
  [ -d "$(rustc --print sysroot)/lib/rustlib/$target" ] && return
  if [ ! -d "$tools" ]; then
    rustup target add "$target" && return
    command -v micromamba >/dev/null || fail "Rust's $target target is missing; add it with rustup, or install micromamba"
    micromamba create -y -q -p "$tools" -c conda-forge rust=$version rust-src=$version
  fi
  export PATH="$tools/bin:$PATH"
  [ -d "$tools/lib/rustlib/$target" ] && return
  micromamba install -y -q -p "$tools" -c conda-forge "rust-std-$target=$version" 2>/dev/null && return
  # conda-forge lacks the standard library of some targets, and cargo then builds it from its source.
  export RUSTC_BOOTSTRAP=1 CARGO_UNSTABLE_BUILD_STD=std
}

# need_python VERSION FOLDER: an environment with that Python and pip. Call it with .venv active.
need_python() {
  [ -x "$2/bin/python" ] && return
  if command -v micromamba >/dev/null; then
    micromamba create -y -q -p "$2" -c conda-forge "python=$1" pip
  else
    pip install --quiet uv
    uv venv --quiet --seed --python "$1" "$2"
  fi
}

need_node_packages() {
  need_program npm nodejs npm
  cmp -s web/package-lock.json web/node_modules/.installed && return
  (cd web && npm ci --no-audit --no-fund && cp package-lock.json node_modules/.installed)
}

# need_python_packages REQUIREMENTS [FOLDER]: activates .venv, or that environment, with those packages in it.
need_python_packages() {
  local folder=${2:-.venv}
  local installed="$folder/.installed-${1##*/}"
  need_program python3 python3 python3-venv
  if [ ! -f "$folder/bin/activate" ]; then
    python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
      fail "the tests and tools need Python 3.11 or later, and python3 is $(python3 --version)"
    python3 -m venv "$folder"
  fi
  . "$folder/bin/activate"
  cmp -s "$1" "$installed" && return
  # Compiling every module now would take longer than the rest, and few are ever imported.
  pip install --quiet --no-compile --requirement "$1"
  cp "$1" "$installed"
}

# OpenSpiel, LUDOpy and glParchis, in the active .venv.
need_peers() {
  need_python_packages python/requirements-dev.txt
  # Its rules need neither Qt nor OpenGL.
  pip install --quiet --no-compile --no-deps glparchis==20260214
  # LUDOpy imports OpenCV, which needs two system libraries.
  python -c 'import cv2' 2>/dev/null || install_packages "OpenCV's libraries are" libgl1 libglib2.0-0
}
