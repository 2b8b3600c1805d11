# shellcheck shell=bash
# Sourced from the repository's root, for the tools that Debian and Ubuntu do not package.

# report_missing TOOL CHECKS CURE: an error under CI=true; otherwise says what is skipped.
report_missing() {
  if [[ ${CI:-} == true ]]; then
    echo "error: $1 is missing; $3" >&2
    return 1
  fi
  echo "SKIPPED: $2, since $1 is missing; $3" >&2
}

# provide_tools TOOL...: puts each on PATH, from conda-forge if need be.
provide_tools() {
  local tool
  export PATH="$PATH:$PWD/build/tools/bin" # Last, so that the environment's Python hides nothing.
  for tool in "$@"; do
    if ! command -v "$tool" >/dev/null && command -v micromamba >/dev/null; then
      echo "Installing act, actionlint and ruff from conda-forge into build/tools"
      micromamba create --yes --quiet -p "$PWD/build/tools" -c conda-forge act actionlint ruff
    fi
    command -v "$tool" >/dev/null || report_missing "$tool" "the checks that use it" "put it, or micromamba, on PATH"
  done
}
