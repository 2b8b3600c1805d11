# shellcheck shell=bash
# Sourced from the repository's root, for the tools that Debian and Ubuntu do not package.

# provide_tools TOOL...: puts each on PATH, from conda-forge if need be. One that cannot be had is an error
# under CI=true; otherwise it is named, and the checks that need it are skipped.
provide_tools() {
  local tool
  export PATH="$PATH:$PWD/build/tools/bin" # Last, so that the environment's Python hides nothing.
  for tool in "$@"; do
    if ! command -v "$tool" >/dev/null && command -v micromamba >/dev/null; then
      echo "Installing act, actionlint and ruff from conda-forge into build/tools"
      micromamba create --yes --quiet -p "$PWD/build/tools" -c conda-forge act actionlint ruff
    fi
    if command -v "$tool" >/dev/null; then
      continue
    fi
    if [[ ${CI:-} == true ]]; then
      echo "error: $tool is missing; put it, or micromamba, on PATH" >&2
      return 1
    fi
    echo "SKIPPED: the checks that need $tool; put it, or micromamba, on PATH to run them" >&2
  done
}
