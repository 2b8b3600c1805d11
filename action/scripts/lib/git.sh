# shellcheck shell=bash
# Talks to the repository's remote, whether or not the checkout kept its credentials.

# Runs a command, with credentials for git in its environment but not on its command line or on disk.
with_credentials() ( # COMMAND...
  local key="http.$GITHUB_SERVER_URL/.extraheader" header count=0
  configure() { # KEY VALUE
    export "GIT_CONFIG_KEY_$count=$1" "GIT_CONFIG_VALUE_$count=$2" GIT_CONFIG_COUNT=$((++count))
  }
  # Those that the checkout kept may reach submodules that the job's token does not.
  header=$(git config --get "$key") ||
    header=${GATE_TOKEN:+Authorization: basic $(printf 'x-access-token:%s' "$GATE_TOKEN" | base64 -w0)}
  if [[ -n $header ]]; then
    configure "$key" '' # Empties the list, since the server refuses a second Authorization header.
    configure "$key" "$header"
    # As actions/checkout does for submodules, unless it was given an SSH key.
    git config --get core.sshCommand >/dev/null ||
      configure "url.$GITHUB_SERVER_URL/.insteadOf" "git@$(sed -E 's#^\w+://([^:/]+).*#\1#' <<<"$GITHUB_SERVER_URL"):"
  fi
  GIT_TERMINAL_PROMPT=0 "$@"
)
