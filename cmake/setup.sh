# What ./bootstrap and the CI scripts share.
# shellcheck shell=bash

step() { printf '\n==> %s\n' "$*"; }

fail() {
  echo "$0: $*" >&2
  exit 2
}

# Prints those of the Debian packages that are not installed.
apt_missing() {
  local package
  for package; do
    dpkg-query --show --showformat '${db:Status-Status}\n' "$package" 2>/dev/null |
      grep -x installed >/dev/null || echo "$package"
  done
}

# Whether the packages are installed, or this user may install them.
apt_can_provide() {
  command -v apt-get >/dev/null || return
  [[ $EUID == 0 || -z $(apt_missing "$@") ]] && return
  command -v sudo >/dev/null || return
  sudo --non-interactive true 2>/dev/null || [[ " $(id --name --groups) " =~ \ (sudo|admin)\  ]]
}

apt_install() {
  local missing as_root=(env DEBIAN_FRONTEND=noninteractive)
  mapfile -t missing < <(apt_missing "$@")
  ((${#missing[@]} > 0)) || return 0
  if [[ $EUID != 0 ]]; then as_root=(sudo "${as_root[@]}"); fi
  step "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update --quiet
  "${as_root[@]}" apt-get install --quiet --yes --no-install-recommends "${missing[@]}"
}
