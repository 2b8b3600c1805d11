# shellcheck shell=bash
# Keeps the checkout's credentials and the runner's command files from the build and the measured program.
declare -A hidden_configs=()
command_files=()

# actions/checkout leaves its token in .git/config or, from v6, in a file that this includes.
git_configs() {
  find "$GITHUB_WORKSPACE" -type f -name config -path '*/.git/*' -print0 2>/dev/null || true
  find "$RUNNER_TEMP" -maxdepth 1 -type f -name 'git-credentials-*' -print0
}

# Until this shell exits, the credentials exist only in its memory.
isolate() {
  local file text stripped name
  trap end_isolation EXIT
  while IFS= read -r -d '' file; do
    text=$(<"$file")
    stripped=$(sed -E '/^\s*extraheader\s*=\s*"?authorization:/Id; s#(https?://)[^/@[:space:]]+@#\1#g' "$file")
    if [[ $stripped != "$text" ]]; then
      hidden_configs[$file]=$text
      printf '%s\n' "$stripped" >"$file"
    fi
  done < <(git_configs)

  for name in GITHUB_ENV GITHUB_PATH GITHUB_OUTPUT GITHUB_STATE GITHUB_STEP_SUMMARY; do
    if [[ -n ${!name:-} ]]; then command_files+=("${!name}"); fi
    export "$name=/dev/null"
  done
  export -n "${!GATE_@}"
}

end_isolation() {
  local file
  # Each step has its own, and this one writes none: whatever is there came from the build.
  for file in "${command_files[@]}"; do : >"$file"; done
  for file in "${!hidden_configs[@]}"; do printf '%s\n' "${hidden_configs[$file]}" >"$file"; done
}
