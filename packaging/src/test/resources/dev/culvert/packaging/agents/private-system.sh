#!/bin/sh
# Runs standard input as root on what looks like a box with systemd. Start it with `unshare --mount`:
# all that an installer changes is then a copy, and systemctl only prints its arguments.
set -eu
if [ "$(readlink /proc/self/ns/mnt)" = "$(readlink "/proc/$PPID/ns/mnt")" ]; then
  echo "This needs a mount namespace of its own." >&2
  exit 1
fi
mkdir bin
cp -R /etc etc 2>/dev/null || true # Without root, some files cannot be read, and none of them matters.
mount --bind etc /etc
for place in /opt /run /usr/local/bin /var/lib /var/log; do mount -t tmpfs -o mode=755 tmpfs $place; done
mkdir -p /run/systemd/system /etc/systemd/system

stand_in() {
  printf '#!/bin/sh\n%s\n' "$2" >"bin/$1"
  chmod +x "bin/$1"
}
stand_in systemctl 'echo systemctl "$@"'
if grep -q 4294967295 /proc/self/uid_map; then
  stand_in as_service_user 'exec setpriv --reuid culvert-agent --regid culvert-agent --clear-groups "$@"'
else
  # A user namespace has one user id, so the service's user can only be another name for it.
  stand_in as_service_user 'exec "$@"'
  stand_in useradd 'echo culvert-agent:x:0:0::/:/usr/sbin/nologin >>/etc/passwd'
  stand_in userdel 'sed -i /^culvert-agent:/d /etc/passwd'
fi
HOME=$PWD PATH=$PWD/bin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin exec sh -e
