# shellcheck shell=bash
# What the scripts share. Source it; it changes to the project's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Whether a Debian package's programs are here, however they were installed.
provided() {
  case $1 in
    openjdk-17-jdk-headless) command -v "${JAVA_HOME:+$JAVA_HOME/bin/}javac" ;;
    maven) command -v mvn ;;
    postgresql) compgen -G '/usr/lib/postgresql/*/bin/initdb' ;;
    mariadb-server) command -v /usr/sbin/mariadbd ;;
    pgbouncer) command -v /usr/sbin/pgbouncer ;;
    openssh-server) command -v /usr/sbin/sshd ;;
    openssh-client) command -v ssh ;;
    iproute2) PATH=$PATH:/usr/sbin command -v ip ;;
    binutils) command -v objcopy ;;
    systemd) command -v systemd-analyze ;;
    *) command -v "$1" ;;
  esac >/dev/null
}

# Installs those of the packages that are missing, or else prints the line that does.
need() {
  local package missing=() sudo=()
  for package in "$@"; do
    provided "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || sudo=(sudo)
  # With no terminal to ask for a password on, sudo must not wait for one.
  ((EUID == 0)) || [[ -t 0 ]] || sudo+=(-n)
  if command -v apt-get >/dev/null && "${sudo[@]}" true 2>/dev/null; then
    echo "Installing ${missing[*]}" >&2
    "${sudo[@]}" apt-get update -qq >&2 &&
      "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        "${missing[@]}" >&2 && return 0
  fi
  printf 'Some packages are missing. Install them, then run this again:\n\n  %s\n' \
    "sudo apt-get update && sudo apt-get install -y ${missing[*]}" >&2
  exit 1
}

# shellcheck disable=SC2034 # For the scripts that source this one.
build_tools=(openjdk-17-jdk-headless maven binutils)
