# shellcheck shell=bash
# Set-up shared by the scripts beside this file.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/walld
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$cache/target}
cd "$root" || exit 1

die() {
  echo "$*" >&2
  exit 1
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

has_library() {
  PATH=$PATH:/sbin:/usr/sbin ldconfig -p | grep -F "$1" >/dev/null
}

# Each need is "what to look for=Debian package": a library, its headers, a GStreamer plugin, a Vulkan driver, a font
# or a program.
is_present() {
  case $1 in
    font:*) fc-list -q "${1#font:}" 2>/dev/null ;;
    headers:*) pkg-config --exists "${1#headers:}" 2>/dev/null ;;
    plugin:*) [[ -e $(pkg-config --variable=pluginsdir gstreamer-1.0 2>/dev/null)/libgst${1#plugin:}.so ]] ;;
    lib*) has_library "$1" ;;
    *_icd) compgen -G "/usr/share/vulkan/icd.d/${1/any/*}*.json" >/dev/null ;;
    *) PATH=$PATH:/sbin:/usr/sbin command -v "$1" >/dev/null ;;
  esac
}

install_missing() {
  local need missing=() packages=()
  for need in "$@"; do
    if ! is_present "${need%=*}"; then
      missing+=("${need%=*}")
      packages+=("${need##*=}")
    fi
  done
  ((${#missing[@]})) || return 0
  command -v apt-get >/dev/null ||
    die "Install these with your package manager, then run this again: ${missing[*]} (Debian calls them: ${packages[*]})"
  echo "Installing with apt-get: ${packages[*]}"
  # One unreachable third-party source fails the update, though the lists that matter are fresh.
  as_root apt-get update -qq || true
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${packages[@]}" >/dev/null
}

set_up_build() {
  install_missing cc=build-essential libwayland-client.so.0=libwayland-client0 libvulkan.so.1=libvulkan1 \
    any_icd=mesa-vulkan-drivers pkg-config=pkg-config headers:gstreamer-video-1.0=libgstreamer-plugins-base1.0-dev \
    headers:libpulse-simple=libpulse-dev plugin:playback=gstreamer1.0-plugins-base \
    plugin:isomp4=gstreamer1.0-plugins-good plugin:libav=gstreamer1.0-libav
  PATH=$PATH:$HOME/.cargo/bin
  if ! command -v cargo >/dev/null; then
    apt-cache show rustup >/dev/null 2>&1 || die "Install Rust with rustup, then run this again."
    install_missing rustup=rustup
  fi
  if command -v rustup >/dev/null && ! cargo --version >/dev/null 2>&1; then
    echo "Installing with rustup: the stable Rust toolchain"
    rustup default stable
  fi
}

# Before 1.10, sway cannot unplug a headless output or scale by a fraction.
sway_is_recent() {
  local version
  version=$(sway --version 2>/dev/null | grep -oE '[0-9]+\.[0-9]+' | head -n 1) || return 1
  [[ $(printf '%s\n' 1.10 "$version" | sort -V | head -n 1) == 1.10 ]]
}

# Unpacks Debian 13's sway into the cache, where it runs on its own libraries.
unpack_sway() {
  local tree=$cache/sway-trixie mirror libraries loader
  command -v debootstrap >/dev/null || install_missing debootstrap=debootstrap
  # shellcheck disable=SC2016 # apt-get expands these fields itself.
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)
  [[ -n $mirror ]] || die "Install sway 1.10 or later, then run this again."
  echo "Unpacking sway 1.10 from Debian 13 into $tree"
  mkdir -p "$cache/bin"
  as_root rm -rf "$tree"
  as_root debootstrap --variant=minbase --include=sway trixie "$tree" "$mirror" >"$cache/debootstrap.log" ||
    die "debootstrap failed; see $cache/debootstrap.log"
  libraries=$tree/usr/lib/$(cc -dumpmachine)
  loader=$(compgen -G "$libraries/ld-linux*")
  printf '#!/bin/bash\nexec %q --library-path %q %q "$@"\n' "$loader" "$libraries" "$tree/usr/bin/sway" >"$cache/bin/sway"
  chmod +x "$cache/bin/sway"
}

set_up_headless_desktop() {
  install_missing swaymsg=sway grim=grim dbus-daemon=dbus
  sway_is_recent && return
  PATH=$cache/bin:$PATH
  sway_is_recent || unpack_sway
  hash -r
}
