# shellcheck shell=bash
# Installs the environments of environments/ into the toolchain folder. Sourced by ./dev, which sets `root`.

toolchain=${MILLRACE_TOOLCHAIN:-${root:?}/.toolchain}
micromamba_release=https://github.com/mamba-org/micromamba-releases/releases/download/2.3.3-0

say() { printf 'dev: %s\n' "$*" >&2; }
die() {
  say "$@"
  exit 2
}

# Runs a command while holding a lock, so that several ./dev commands can start at once.
locked() {
  mkdir -p "$(dirname "$1")"
  (
    flock 9
    "${@:2}" 9>&-
  ) 9>"$1"
}

# Runs a command, showing its output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1 </dev/null) || {
    printf '%s\n' "$output" >&2
    return 1
  }
}

download_micromamba() {
  local platform url target=$toolchain/micromamba
  case $(uname -sm) in
    "Linux x86_64") platform=linux-64 ;;
    "Linux aarch64") platform=linux-aarch64 ;;
    *) die "the pinned toolchain is for Linux; docs/building.md shows how to build with CMake alone" ;;
  esac
  url=${MILLRACE_MICROMAMBA_RELEASE:-$micromamba_release}/micromamba-$platform
  say "no micromamba, mamba or conda is on PATH; getting $url"
  curl -fsSL -o "$target.part" "$url" || die "the download failed; install micromamba and try again"
  [[ $(sha256sum <"$target.part" | cut -c1-64) == "$(curl -fsSL "$url.sha256" | cut -c1-64)" ]] ||
    die "the download does not match its checksum"
  chmod +x "$target.part"
  mv "$target.part" "$target"
}

create_environment() {
  local name=$1 prefix=$toolchain/$1 installer
  cmp -s "$root/environments/$name.yml" "$prefix/installed.yml" && return
  installer=$(type -P micromamba || type -P mamba || type -P conda) || {
    installer=$toolchain/micromamba
    [[ -x $installer ]] || download_micromamba
    export MAMBA_ROOT_PREFIX=$toolchain/cache
  }
  say "installing the $name environment from conda-forge into $prefix (first use only)"
  rm -rf "$prefix"
  local -a packages
  mapfile -t packages < <(sed -n 's/^  - //p' "$root/environments/$name.yml")
  quietly "$installer" create --yes --prefix "$prefix" --override-channels --channel conda-forge "${packages[@]}" ||
    die "could not install the $name environment"
  cp "$root/environments/$name.yml" "$prefix/installed.yml"
}

# Installs the named environments if need be.
need() {
  local name
  for name; do locked "$toolchain/lock" create_environment "$name" || exit; done
}

# Puts the compiler and the libraries where CMake and the shell find them.
enter_toolchain() {
  need build
  export PATH=$toolchain/build/bin:$toolchain/clang/bin:$PATH
  export CMAKE_PREFIX_PATH=$toolchain/build${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
  export CXX=$toolchain/build/bin/g++ CC=$toolchain/build/bin/gcc
  export CMAKE_CXX_COMPILER_LAUNCHER=$toolchain/build/bin/ccache
  export CCACHE_DIR=${CCACHE_DIR:-$toolchain/ccache}
  export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
  export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
  export CTEST_PARALLEL_LEVEL=${CTEST_PARALLEL_LEVEL:-$(nproc)}
}
