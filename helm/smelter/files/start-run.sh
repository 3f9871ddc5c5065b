#!/bin/sh
# Starts a run and waits for its end. Each request carries the Job's key, so asking again, from this pod or the next,
# starts nothing. Exits 0 if the run succeeded, 1 if it failed, 2 if it was refused, and 3 if its end is unknown.
set -u
trap 'exit 143' TERM INT

answer=$(mktemp -d) || exit 4
trap 'rm -rf "$answer"' EXIT
bearer=$(printf %s "$TOKEN" | tr -d '\r\n')
run=
heard=$(date +%s)

header() {
  tr -d '\r' <"$answer/headers" | sed -n "s|^$1: *\($2\)\$|\1|Ip"
}

finish() {
  cat "$answer/body"
  printf '\n%s\n' "$2"
  exit "$1"
}

while :; do
  : >"$answer/headers"
  : >"$answer/body"
  # The token goes through a pipe, since arguments show in the process list. The wait is below proxies' timeouts.
  status=$(printf 'Authorization: Bearer %s\n' "$bearer" |
    curl --silent --show-error --noproxy '*' --connect-timeout 10 --max-time 60 \
      --header @- --header "Idempotency-Key: job-$JOB_UID" --header 'Content-Type: application/json' \
      --data-raw "$RUN_OPTIONS" --dump-header "$answer/headers" --output "$answer/body" --write-out '%{http_code}' \
      "$SERVICE_URL/api/runs?wait=20s")

  # Only an answer that names a run speaks of the load. Any other may be a proxy's.
  named=$(header location '.*/api/runs/[0-9][0-9]*')
  if [ -n "$named" ]; then
    [ -n "$run" ] || echo "Waiting for $named"
    run=$named
    heard=$(date +%s)
    case $status in
      200) finish 0 "$run succeeded." ;;
      424) finish 1 "$run failed or was cancelled." ;;
    esac
    sleep 1
    continue
  fi

  case $status in
    408 | 429) ;;
    4??) [ -n "$run" ] || finish 2 "The service refused the run ($status)." ;;
  esac
  if [ $(($(date +%s) - heard)) -ge "$GIVE_UP_AFTER_SECONDS" ]; then
    finish 3 "The service has said nothing of ${run:-a run} for $GIVE_UP_AFTER_SECONDS seconds. The load may still end."
  fi
  echo "No word of the run (HTTP $status). Asking again."
  pause=$(header retry-after '[0-9]\{1,2\}')
  sleep "${pause:-2}"
done
