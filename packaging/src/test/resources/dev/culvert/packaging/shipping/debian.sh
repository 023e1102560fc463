# shellcheck shell=sh
# The life of both packages, for private-system.sh. $DIST holds them.

dpkg_() { dpkg --no-triggers --force-unsafe-io "$@"; }

# As systemd would: the unit's command, as its user, with its environment file and state directory.
run_unit() {
  unit=/usr/lib/systemd/system/$1.service
  setting() { sed -n "s/^$1=-\{0,1\}//p" "$unit"; }
  user=$(setting User)
  [ -z "$(setting StateDirectory)" ] || install -d -m 700 -o "$user" "/var/lib/$(setting StateDirectory)"
  for file in $(setting EnvironmentFile); do
    while IFS= read -r line; do
      case $line in [A-Z]*=*) export "${line?}" ;; esac
    done <"$file"
  done
  HOME=/var/lib/$user exec as_user "$user" sh -c "exec $(setting ExecStart)"
}
run_platform() { run_unit culvert; }
run_agent() { run_unit culvert-agent; }
enroll() { culvert-agent enroll "$@"; }

echo "== install"
mkdir /opt/culvert-agent && touch /opt/culvert-agent/install
dpkg_ --install "$DIST"/culvert-agent_*.deb && exit 1
rm -r /opt/culvert-agent
dpkg_ --install "$DIST"/*.deb
dpkg --verify culvert culvert-agent | sed 's/^/damaged: /'
stat -c '%n %a' /etc/culvert/serve.env /var/lib/culvert-agent
ls /usr/share/bash-completion/completions/culvert* /usr/share/zsh/vendor-completions/_culvert* /usr/share/man/man1/culvert*
for unit in /usr/lib/systemd/system/culvert*.service; do
  systemd-analyze verify --recursive-errors=no --man=no "$unit"
  systemd-analyze security --offline=true --threshold=22 "$unit" >security.log
done
tar -xzf "$DIST"/culvert-agent-*.tar.gz --wildcards '*/install'
sh ./culvert-agent-*/install uninstall && exit 1

echo "== run"
echo "SERVE_FLAGS=--listen 127.0.0.1:$API_PORT --relay-listen 127.0.0.1:$RELAY_PORT" >>/etc/culvert/serve.env
start_platform /var/lib/culvert
main_job
stop_all

echo "== upgrade"
dpkg_ --install "$DIST"/*.deb

echo "== remove"
dpkg_ --remove culvert culvert-agent
echo "left: [$(find /usr/bin /usr/lib /opt /var/cache -maxdepth 1 -name 'culvert*')]"

echo "== install again"
dpkg_ --install "$DIST"/*.deb
start_platform /var/lib/culvert
start_agent
culvert connectivity execute erp part --wait
echo "kept: $(culvert objects get Part 7 --json | field name)"
stop_all

echo "== purge"
dpkg_ --purge culvert culvert-agent
echo "left: [$(find /usr/bin /usr/lib /opt /etc /var/cache /var/lib -maxdepth 1 -name 'culvert*')] [$(grep -o '^culvert[^:]*' /etc/passwd)]"
ls /var/lib/culvert/admin.token
