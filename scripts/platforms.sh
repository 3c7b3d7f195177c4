# Building for each platform, and running what was built. Source it after lib.sh, and call each `use_` in a subshell.

LINUX=x86_64-unknown-linux-gnu
ARM=aarch64-unknown-linux-gnu
WINDOWS=x86_64-pc-windows-gnu
# Tools and builds for other platforms. They stay apart from the everyday build, which their flags would outdate.
PLATFORMS="$TARGET/platforms"

# use_target TRIPLE: cargo builds for it from now on, into $BUILT.
use_target() {
  need_target "$1"
  export CARGO_BUILD_TARGET=$1
  export CARGO_TARGET_DIR="$PLATFORMS/cargo"
  # The host's own linker changes here, and that would outdate the build scripts of every other target.
  [ "$1" != $LINUX ] || CARGO_TARGET_DIR="$PLATFORMS/cargo-manylinux"
  export CARGO_PROFILE_RELEASE_STRIP=true
  export CARGO_ENCODED_RUSTFLAGS="$HIDE_BUILD_PATHS"$'\x1f'"--remap-path-prefix=$TARGET=target"
  BUILT="$CARGO_TARGET_DIR/$1/release"
}

# Puts maturin and Zig on the PATH.
need_release_tools() {
  need_python_packages scripts/requirements-release.txt "$PLATFORMS/tools"
}

# use_manylinux TRIPLE. Zig links against glibc 2.17, which every Linux since 2014 has or exceeds.
use_manylinux() {
  local compiler="$PLATFORMS/cc-$1" name=${1//-/_}
  use_target "$1"
  need_release_tools
  printf '#!/bin/sh\nexec cargo-zigbuild zig cc -- -target %s "$@"\n' "${1%%-*}-linux-gnu.2.17" >"$compiler"
  chmod +x "$compiler"
  export "CC_$name=$compiler" "CARGO_TARGET_${name^^}_LINKER=$compiler"
}

use_arm() {
  use_manylinux $ARM
  need_qemu
  export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER=qemu-aarch64
}

need_qemu() {
  need_program qemu-aarch64 qemu-user
  export QEMU_LD_PREFIX=/usr/aarch64-linux-gnu
  [ -f $QEMU_LD_PREFIX/lib/libstdc++.so.6 ] || install_packages "Arm's system libraries are" libstdc++6-arm64-cross
}

need_mingw() {
  need_program x86_64-w64-mingw32-gcc gcc-mingw-w64-x86-64-win32
}

use_windows() {
  need_mingw
  use_target $WINDOWS
  export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=wine
}

# need_foreign NAME CONDA_PLATFORM PACKAGE: installs another platform's program in $PLATFORMS/NAME.
need_foreign() {
  [ -d "$PLATFORMS/$1" ] && return
  command -v micromamba >/dev/null || fail "micromamba is missing, which fetches $3 for $2; see https://mamba.readthedocs.io"
  CONDA_OVERRIDE_GLIBC=2.17 micromamba create -y -q -p "$PLATFORMS/$1" -c conda-forge --platform "$2" --no-pyc "$3"
}

# A Windows of our own under Wine, with Python on its PATH.
need_wine() {
  local python="$PLATFORMS/python-win-64"
  need_program wine wine wine64
  need_mingw
  need_foreign python-win-64 win-64 python=3.11
  export WINEPREFIX="$PLATFORMS/wine" WINEDEBUG=-all WINEPATH="Z:$python;Z:$python/Library/bin"
  local random="$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll"
  [ -f "$random" ] && return
  WINEDLLOVERRIDES="mscoree,mshtml=" wineboot --init
  wine winecfg -v win10
  [ -f "$random" ] || x86_64-w64-mingw32-gcc -shared scripts/wine/bcryptprimitives.c -ladvapi32 -o "$random"
}
