# shellcheck shell=sh
# The main job, with the culvert and culvert-agent that are in PATH, in the current directory.
# The caller defines run_platform and run_agent, which exec them, and enroll.

until_true() {
  tries=0
  until "$@" >/dev/null 2>&1; do
    tries=$((tries + 1))
    # shellcheck disable=SC2086 # One or two processes.
    if [ $tries -gt 600 ] || ! kill -0 $running; then
      cat ./*.log >&2
      exit 1
    fi
    sleep 0.3
  done
}

field() { sed -n "s/^ *\"$1\" *: *\"\([^\"]*\)\".*/\1/p"; }

is_online() { culvert connectivity agent show box --json | grep -q ONLINE; }

# start_platform DATA_DIRECTORY
start_platform() {
  run_platform >platform.log 2>&1 &
  running=$!
  trap stop_all EXIT
  trap 'exit 1' TERM
  until_true curl -fs "http://127.0.0.1:$API_PORT/readyz"
  CULVERT_TOKEN=$(cat "$1/admin.token")
  export CULVERT_URL="http://127.0.0.1:$API_PORT" CULVERT_ONTOLOGY=plant CULVERT_TOKEN
}

start_agent() {
  run_agent >agent.log 2>&1 &
  running="$running $!"
  until_true is_online
}

stop_all() {
  for process in $running; do
    kill "$process" || true
    wait "$process" || true
  done
  running=
}

main_job() {
  culvert ontologies create plant
  culvert connectivity agent register --api-name box --json | field token | enroll --allow "127.0.0.1:$SOURCE_PORT"
  start_agent
  culvert connectivity egress create --file - <<END
{"apiName": "route", "host": "127.0.0.1", "port": $SOURCE_PORT, "agents": ["box"]}
END
  culvert connectivity connection --file - <<END
{"apiName": "erp", "url": "$SOURCE_URL", "username": "$SOURCE_USER", "egress": "route", "tls": "off"}
END
  echo "$SOURCE_PASSWORD" | culvert connectivity secret erp Password
  culvert connectivity explore erp --create-imports public.part
  culvert connectivity execute erp part --wait
  culvert object-types put --wait --file - <<END
apiName: Part
primaryKey: id
properties: {id: {type: long}, name: {type: string}}
datasources: [{type: dataset, dataset: part, propertyMapping: {id: id, name: name}}]
END
  echo "object: $(culvert objects get Part 7 --json | field name)"
  echo "query: $(culvert sql 'SELECT sum(id)::text AS total FROM Part' --json | field total)"
  echo "offered: $(culvert connectivity agent package --json | field sha256)"
  JAVA_OPTS=-Xlog:class+load culvert objects get Part 7 | grep -o 'ObjectsCommand source: .*'
  for process in $running; do echo "running as $(awk '/^Uid:/ { print $2 }' "/proc/$process/status")"; done
}
