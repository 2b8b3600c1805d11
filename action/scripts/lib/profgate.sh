# shellcheck shell=bash
# Runs profgate, and keeps its verdict or its error for the summary.
reports=$GATE_STATE/reports
options=()

# Adds to $options, unless the input was left empty.
option() { # --NAME VALUE
  if [[ -n $2 ]]; then options+=("$1" "$2"); fi
}

report_options() { # FORMAT=FILE_NAME...
  local report
  for report; do options+=(--report "${report%%=*}=$reports/${report#*=}"); done
}

comparison_options() { # COMMIT that source links point into
  report_options json=result.json markdown=report.md html=report.html junit=junit.xml sarif=result.sarif \
    github=annotations.txt bencher=bencher.json benchmark-action=benchmark-action.json
  option --source-url "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/blob/$1/"
}

# The command writes to a file, so that nothing it leaves running holds the runner's log, and in a process
# group of its own, which ends with it.
run_in_group() { # COMMAND...
  local log=$GATE_STATE/log leader status=0
  rm -f "$log"
  : >"$log"
  set -m
  "$@" >>"$log" 2>&1 </dev/null &
  leader=$!
  set +m
  trap 'kill -TERM -- "-$leader" 2>/dev/null' INT TERM
  tail --lines=+1 --follow --sleep-interval=0.05 --pid="$leader" "$log" &
  wait "$leader" || status=$?
  wait "$!"
  trap - INT TERM
  kill -KILL -- "-$leader" 2>/dev/null || true
  return "$status"
}

logged() { # COMMAND...
  muted run_in_group "$@"
}

# Quotes profgate's own message only: the rest of the log may hold secrets, which a comment does not mask.
fail_with_log() { # STATUS
  local message
  message=$(grep -a -A1 '^profgate: error: ' "$GATE_STATE/log" | grep -aE '^(profgate: error|  hint): ' | tail -n 2) ||
    message="profgate ended with status $1"
  fail "${message//"$GATE_STATE/"/}"
}

profgate() { # ARGUMENT...
  logged "$GATE_BINARY" "$@" || fail_with_log $?
}

profgate_into() { # FILE for its standard output, then ARGUMENT...
  # shellcheck disable=SC2016 # for the inner shell
  logged sh -c 'exec "$@" >"$0"' "$1" "$GATE_BINARY" "${@:2}" || fail_with_log $?
}

# For the command whose exit status is the verdict.
judge() { # ARGUMENT...
  local status=0
  logged "$GATE_BINARY" "$@" || status=$?
  ((status <= 1)) || fail_with_log "$status"
  echo "$status" >"$GATE_STATE/status"
}
