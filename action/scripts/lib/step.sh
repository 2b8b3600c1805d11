# shellcheck shell=bash
# What every step needs: outputs, log messages, and a way to fail that reaches the summary.
#
# The steps share the folder $GATE_STATE:
#   reports/   every report, or error.txt; this is what users upload
#   status     profgate's exit status, once it has reached a verdict
set -euo pipefail
# macOS's bash lacks this option, and must get far enough to be told that it is not Linux.
shopt -s inherit_errexit 2>/dev/null || true
# The token stays in the shell; git and profgate are handed it only where they need it.
export -n GATE_TOKEN

set_output() { # NAME VALUE
  local delimiter
  delimiter=$(random_word)
  printf '%s<<%s\n%s\n%s\n' "$1" "$delimiter" "$2" "$delimiter" >>"$GITHUB_OUTPUT"
}

random_word() {
  od -An -N16 -tx1 /dev/urandom | tr -d ' \n'
}

annotate() { # LEVEL MESSAGE
  local message=${2//%/%25}
  message=${message//$'\r'/%0D}
  printf '::%s title=profgate::%s\n' "$1" "${message//$'\n'/%0A}" >&2
}

# Ends the step with no verdict. The message becomes the summary and the comment.
fail() { # MESSAGE
  printf '%s\n' "$1" >>"$GATE_STATE/reports/error.txt"
  exit 2
}

# Makes an output of each line NAME=VALUE.
set_outputs() {
  local name value
  while IFS='=' read -r name value; do set_output "$name" "$value"; done
}

# Runs a command whose output must not be taken for workflow commands.
muted() { # COMMAND...
  local resume status=0
  resume=$(random_word)
  echo "::stop-commands::$resume"
  "$@" 2>&1 || status=$?
  printf '\n::%s::\n' "$resume"
  return "$status"
}
