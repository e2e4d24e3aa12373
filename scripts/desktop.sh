# Sourced by the other scripts. On Linux, gives them a display of their own and a scratch folder, both gone at exit.

packages=(
  xvfb xdotool weston zenity fonts-droid-fallback mesa-vulkan-drivers libvulkan1 libegl1 libgl1-mesa-dri
  libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1
)

# What sound and gamepads need in order to build.
device_packages=(pkg-config libasound2-dev libudev-dev)

install_missing_packages() {
  local missing=() package as_root=()
  for package; do
    [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *"ok installed"* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}"
  [[ $(id -u) == 0 ]] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

start_display() {
  scratch=$(mktemp -d)
  mkfifo "$scratch/display"
  Xvfb -displayfd 3 -screen 0 1280x720x24 -nolisten tcp -noreset 3>"$scratch/display" 2>"$scratch/log" &
  server=$!
  trap 'kill "$server" 2>/dev/null; rm -rf "$scratch"' EXIT
  read -r number <"$scratch/display" || { cat "$scratch/log" >&2; exit 1; }
  export DISPLAY=":$number" XDG_RUNTIME_DIR="$scratch"
  unset WAYLAND_DISPLAY
}

# Fails if they are missing and cannot be installed.
provide_devices() {
  pkg-config --exists alsa libudev 2>/dev/null && return
  command -v apt-get >/dev/null && install_missing_packages "${device_packages[@]}" && return
  echo "Sound and gamepads need your system's equivalents of these Debian packages: ${device_packages[*]}" >&2
  return 1
}

provide_desktop() {
  if command -v apt-get >/dev/null; then
    install_missing_packages "${packages[@]}"
  elif ! command -v Xvfb >/dev/null || ! command -v xdotool >/dev/null; then
    echo "The window tests need your system's equivalents of these Debian packages: ${packages[*]}" >&2
    exit 1
  fi
  start_display
}
