name: cache/restore
description: Like actions/cache/restore, for one file or folder. A key also matches the newest that starts with it.
inputs:
  key: {description: The entry.}
  restore-keys: {description: Taken to be the same as the key.}
  path: {description: The file or folder.}
outputs:
  cache-hit: {description: Whether that very key was there., value: "${{ steps.restore.outputs.hit }}"}
  cache-matched-key: {description: The entry that was restored., value: "${{ steps.restore.outputs.key }}"}
runs:
  using: composite
  steps:
    - id: restore
      shell: bash
      env:
        KEY: ${{ inputs.key }}
        FILE: ${{ inputs.path }}
      run: |
        entry=$(ls -dt "$STAND_IN_STORAGE/cache/$KEY"* 2>/dev/null | head -n 1) || exit 0
        mkdir -p "${FILE%/*}"
        cp -rT "$entry" "$FILE"
        echo "key=${entry##*/}" >>"$GITHUB_OUTPUT"
        if [[ ${entry##*/} == "$KEY" ]]; then echo hit=true >>"$GITHUB_OUTPUT"; fi
