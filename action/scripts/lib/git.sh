# shellcheck shell=bash
# Talks to the repository's remote, whether or not the checkout kept its credentials.

# git, with $GATE_TOKEN in its environment but not on its command line or on disk.
remote_git() { # ARGUMENT...
  local key="http.$GITHUB_SERVER_URL/.extraheader" basic
  # The server refuses a second Authorization header.
  if [[ -z $GATE_TOKEN ]] || git config --get "$key" >/dev/null; then
    GIT_TERMINAL_PROMPT=0 git "$@"
    return
  fi
  basic=$(printf 'x-access-token:%s' "$GATE_TOKEN" | base64 -w0)
  GIT_TERMINAL_PROMPT=0 GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=$key GIT_CONFIG_VALUE_0="Authorization: basic $basic" \
    git "$@"
}

is_shallow() {
  [[ $(git rev-parse --is-shallow-repository) == true ]]
}

# Prints the commit that a name on the remote stands for. A full clone is not made shallow.
fetch_commit() { # SHA_OR_REF
  local depth=()
  if is_shallow; then depth=(--depth=1); fi
  remote_git fetch --quiet --no-tags --no-recurse-submodules "${depth[@]}" -- origin "$1" &&
    git rev-parse --verify 'FETCH_HEAD^{commit}'
}

# Prints the commit, after fetching it if the clone lacks it.
ensure_commit() { # SHA_OR_REF
  git rev-parse --quiet --verify --end-of-options "$1^{commit}" || fetch_commit "$1"
}
