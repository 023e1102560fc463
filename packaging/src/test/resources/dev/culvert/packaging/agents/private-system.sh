#!/bin/sh
# Runs standard input as root on what looks like a box with systemd. Start it with `unshare --mount`:
# all that an installer or dpkg changes is then a copy, and systemctl only prints its arguments.
set -eu
if [ "$(readlink /proc/self/ns/mnt)" = "$(readlink "/proc/$PPID/ns/mnt")" ]; then
  echo "This needs a mount namespace of its own." >&2
  exit 1
fi
really_root() { grep -q 4294967295 /proc/self/uid_map; }
mkdir bin changes
cp -R /etc etc 2>/dev/null || true # Without root, some files cannot be read, and none of them matters.
mount --bind etc /etc

# An overlay needs extended attributes, which tmpfs gives to real root alone. Nor could another user
# copy up the folders that packages write to, so they are made here.
if really_root; then mount -t tmpfs tmpfs changes; else attributes=,userxattr; fi
mkdir -p changes/work changes/usr/bin changes/usr/lib/systemd/system changes/dpkg
for folder in doc man/man1 lintian/overrides bash-completion/completions zsh/vendor-completions; do
  mkdir -p changes/usr/share/$folder
done
mount -t overlay -o "lowerdir=/usr,upperdir=changes/usr,workdir=changes/work${attributes-}" overlay /usr
cp -R /var/lib/dpkg/status /var/lib/dpkg/info changes/dpkg
echo /opt >>changes/dpkg/info/base-files.list # Else dpkg tries to remove this mount point.
for place in /opt /run /usr/local/bin /var/cache /var/lib /var/log; do mount -t tmpfs -o mode=755 tmpfs $place; done
mkdir -p /run/systemd/system /etc/systemd/system changes/dpkg/updates
ln -s "$PWD/changes/dpkg" /var/lib/dpkg

stand_in() {
  printf '#!/bin/sh\n%s\n' "$2" >"bin/$1"
  chmod +x "bin/$1"
}
stand_in systemctl 'echo systemctl "$@"'
stand_in deb-systemd-invoke 'echo systemctl "$@"'
# shellcheck disable=SC2016 # The stand-ins expand these.
if really_root; then
  stand_in as_user 'user=$1; shift; exec setpriv --reuid "$user" --regid "$user" --clear-groups "$@"'
else
  # A user namespace has one user id, so a service's user can only be another name for it.
  stand_in as_user 'shift; exec unshare --map-user=nobody "$@"'
  stand_in useradd 'for name; do :; done; echo "$name:x:0:0::/:/usr/sbin/nologin" >>/etc/passwd'
  stand_in userdel 'sed -i "/^$1:/d" /etc/passwd'
fi
HOME=$PWD PATH=$PWD/bin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin exec sh -e
