# shellcheck shell=bash
# The history branch, in a repository of its own so that the user's checkout is left alone.
history_clone=$GATE_STATE/history
history_ref=refs/heads/$GATE_HISTORY_BRANCH

in_history() { # GIT_ARGUMENT...
  (cd "$history_clone" && with_credentials git -c core.hooksPath=/dev/null "$@")
}

# Brings the clone up to the branch and prints its tip; prints nothing if there is no such branch yet. The files
# that only the clone has stay, since the union of two stores is a store.
sync_history() {
  local remote=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY tip
  git init --quiet --initial-branch=history "$history_clone"
  in_history config remote.origin.url "$remote"
  tip=$(in_history ls-remote origin "$history_ref") || fail "cannot reach $remote to read the history"
  [[ -n $tip ]] || return 0
  in_history fetch --quiet --depth=1 origin "$history_ref" || fail "cannot fetch the branch $GATE_HISTORY_BRANCH"
  in_history reset --quiet FETCH_HEAD
  in_history checkout-index --all --force
  in_history rev-parse HEAD
}
