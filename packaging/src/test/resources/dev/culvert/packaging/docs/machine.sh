#!/usr/bin/env bash
# Turns new namespaces into a reader's machine, and runs standard input there as an ordinary user.
# The arguments are host names, which all lead to its own loopback.
set -euo pipefail
if (($$ != 1)); then
  echo "This needs namespaces of its own." >&2
  exit 1
fi
ip link set lo up

cp -R /etc etc 2>/dev/null || true # Without root, some files cannot be read, and none of them matters.
rm -f etc/hosts
echo "127.0.0.1 localhost $HOSTNAME $*" >etc/hosts
sed -i '/^[^:]*:[^:]*:1000:/d' etc/passwd
echo "ada:x:1000:1000::$HOME:/bin/bash" >>etc/passwd
mount --bind etc /etc

# The checkout or Java may be below one of the places that are emptied.
mkdir checkout java
mount --rbind "$CHECKOUT" checkout
mount --rbind "$JAVA_HOME" java
for place in /mnt /opt /run /srv /usr/local/bin /var/backups /var/lib /var/log /var/tmp; do
  [[ ! -d $place ]] || mount -t tmpfs -o mode=755 tmpfs $place
done
mkdir -p "$CHECKOUT" "$JAVA_HOME"
mount --move checkout "$CHECKOUT"
mount --move java "$JAVA_HOME"

unset "${!XDG_@}" "${!AWS_@}" "${!PG@}"
export AWS_EC2_METADATA_DISABLED=true CURL_CA_BUNDLE=$TLS/ca.crt USER=ada
export PATH=$CHECKOUT/packaging/target/culvert/bin:$CHECKOUT/packaging/target/culvert-agent/bin:$PATH
exec unshare --map-user=1000 --map-group=1000 bash
