# shellcheck shell=bash
# Set-up shared by the scripts beside this file.

started_in=$PWD
profile=release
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

# Each need is "what to look for=Debian package": a library, its headers, a plugin of GStreamer or libheif,
# a module of QML, a Vulkan or GL driver, a font or a program.
is_present() {
  case $1 in
    font:*) fc-list -q "${1#font:}" 2>/dev/null ;;
    headers:*) pkg-config --exists "${1#headers:}" 2>/dev/null ;;
    plugin:*) [[ -e $(pkg-config --variable=pluginsdir gstreamer-1.0 2>/dev/null)/libgst${1#plugin:}.so ]] ;;
    heif:*) [[ -n $(find /usr/lib* -maxdepth 4 -name "libheif-${1#heif:}.so" -print -quit) ]] ;;
    qml:*) [[ -n $(find /usr/lib* -maxdepth 5 -path "*/qt6/qml/${1#qml:}" -print -quit) ]] ;;
    driver:*) [[ -n $(find /usr/lib* -maxdepth 3 -name "${1#driver:}_dri.so" -print -quit) ]] ;;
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
  install_missing cc=build-essential cmake=cmake libwayland-client.so.0=libwayland-client0 libvulkan.so.1=libvulkan1 \
    any_icd=mesa-vulkan-drivers pkg-config=pkg-config headers:gstreamer-video-1.0=libgstreamer-plugins-base1.0-dev \
    headers:libpulse-simple=libpulse-dev plugin:playback=gstreamer1.0-plugins-base \
    plugin:isomp4=gstreamer1.0-plugins-good plugin:libav=gstreamer1.0-libav
  set_up_picture_libraries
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

# walld loads these when a file needs them. Their packages have other names in each release.
set_up_picture_libraries() {
  command -v apt-get >/dev/null || return 0
  install_missing libheif.so.1=libheif1
  has_library libavif.so.16 || has_library libavif.so.15 ||
    install_missing libavif.so="$(apt-cache pkgnames libavif1 | sort | tail -n 1)"
}

# Before 1.10, sway cannot unplug a headless output or scale by a fraction.
sway_is_recent() {
  local version
  version=$(sway --version 2>/dev/null | grep -oE '[0-9]+\.[0-9]+' | head -n 1) || return 1
  [[ $(printf '%s\n' 1.10 "$version" | sort -V | head -n 1) == 1.10 ]]
}

# Takes a release of Debian, a folder, and packages with commas between them. Replaces the folder with a small system.
unpack_debian() {
  local mirror
  install_missing debootstrap=debootstrap
  # shellcheck disable=SC2016 # apt-get expands these fields itself.
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)
  [[ -n $mirror ]] || die "apt knows no mirror of Debian, from which to unpack: $3"
  mkdir -p "$cache"
  as_root rm -rf "$2"
  as_root debootstrap --variant=minbase --include="$3" "$1" "$2" "$mirror" >"$cache/debootstrap.log" ||
    die "debootstrap failed; see $cache/debootstrap.log"
}

# Unpacks Debian 13's sway and labwc into the cache, where they run on their own libraries.
unpack_compositors() {
  local tree=$cache/sway-trixie libraries loader name
  echo "Unpacking sway 1.10 and labwc from Debian 13 into $tree"
  unpack_debian trixie "$tree" sway,labwc
  mkdir -p "$cache/bin"
  libraries=$tree/usr/lib/$(cc -dumpmachine)
  loader=$(compgen -G "$libraries/ld-linux*")
  for name in sway labwc; do
    printf '#!/bin/bash\nexec %q --library-path %q %q "$@"\n' "$loader" "$libraries" "$tree/usr/bin/$name" >"$cache/bin/$name"
    chmod +x "$cache/bin/$name"
  done
  hash -r
}

set_up_headless_desktop() {
  install_missing swaymsg=sway grim=grim dbus-daemon=dbus
  sway_is_recent && return
  PATH=$cache/bin:$PATH
  sway_is_recent || unpack_compositors
}

set_up_labwc() {
  command -v labwc >/dev/null && return
  if [[ $PATH == "$cache/bin:"* ]]; then unpack_compositors; else install_missing labwc=labwc; fi
}

# Takes the folder with the built programs, and the folders for programs and for data. Leaves out the files
# that name a program by its path.
install_files() {
  local name
  install -Dm755 -t "$2" "$1/walld" "$1/wallctl" "$1/walld-media" "$1/walld-picture" "$1/walld-web"
  install -Dm644 -t "$3/man/man1" packaging/man/*.1
  install -Dm644 -t "$3/dbus-1/interfaces" packaging/org.walld.Daemon1.xml
  install -Dm644 -t "$3/icons/hicolor/scalable/apps" packaging/org.walld.Wallpapers.svg
  install -Dm644 -t "$3/walld/schemas" schemas/*.json
  install -Dm644 packaging/completions/walld.zsh "$3/zsh/vendor-completions/_walld"
  mkdir -p "$3/gnome-shell/extensions" "$3/plasma/wallpapers"
  cp -r packaging/desktops/gnome/walld@walld.org "$3/gnome-shell/extensions"
  cp -r packaging/desktops/plasma/org.walld.wallpaper "$3/plasma/wallpapers"
  for name in walld wallctl; do
    install -Dm644 packaging/completions/walld.bash "$3/bash-completion/completions/$name"
    install -Dm644 packaging/completions/walld.fish "$3/fish/vendor_completions.d/$name.fish"
  done
}

# Takes the arguments of a script, which may be --from FOLDER. Sets `built` to the folder with the programs.
# It builds the cargo profile that `profile` names.
build_unless_given() {
  if [[ $# == 2 && $1 == --from ]]; then
    built=$(cd "$started_in" && realpath "$2")
  elif (($#)); then
    echo "Usage: $0 [--from FOLDER]" >&2
    exit 2
  else
    set_up_build
    cargo build --profile "$profile" --locked
    # shellcheck disable=SC2034 # The caller reads it.
    built=$CARGO_TARGET_DIR/$profile
  fi
}

wait_until() {
  for _ in {1..300}; do
    "$@" >/dev/null 2>&1 && return
    sleep 0.1
  done
  cat "$desktop/log" >&2
  die "Gave up waiting for: $*"
}

# Takes a size. Starts sway and a bus in the folder `desktop`, which holds the config and the state from then on.
# Whatever is in `started` ends with the script.
start_headless_desktop() {
  desktop=$(mktemp -d)
  started=()
  trap 'kill "${started[@]}" 2>/dev/null || true; wait; rm -rf "$desktop"' EXIT
  # A log in a folder that walld watches would wake it with each line.
  mkdir -p "$desktop/config/walld"
  export XDG_RUNTIME_DIR=$desktop XDG_CONFIG_HOME=$desktop/config XDG_STATE_HOME=$desktop XDG_CACHE_HOME=$desktop
  export DBUS_SESSION_BUS_ADDRESS=unix:path=$desktop/bus DBUS_SYSTEM_BUS_ADDRESS=unix:path=$desktop/bus
  export SWAYSOCK=$desktop/sway.sock
  unset WAYLAND_DISPLAY DISPLAY HYPRLAND_INSTANCE_SIGNATURE
  printf '%s\n' 'xwayland disable' 'swaybg_command -' "output * mode $1" >"$desktop/sway.conf"
  dbus-daemon --session --nofork --address="$DBUS_SESSION_BUS_ADDRESS" 2>>"$desktop/log" &
  started+=($!)
  WLR_BACKENDS=headless WLR_RENDERER=pixman WLR_LIBINPUT_NO_DEVICES=1 sway -c "$desktop/sway.conf" 2>>"$desktop/log" &
  started+=($!)
  export WAYLAND_DISPLAY=wayland-1
  wait_until test -S "$desktop/$WAYLAND_DISPLAY" -a -S "$desktop/bus"
}

# Takes the folder with the programs, and a scene.
play_on_it() {
  "$1/walld" 2>>"$desktop/log" &
  started+=($!)
  wait_until "$1/wallctl" status
  "$1/wallctl" set "$2" --transition none
  sleep 2
}
