name: cache/restore
description: Like actions/cache/restore, for one file.
inputs:
  key: {description: The entry.}
  path: {description: The file.}
outputs:
  cache-hit: {description: Whether it was there., value: "${{ steps.restore.outputs.hit }}"}
runs:
  using: composite
  steps:
    - id: restore
      shell: bash
      env:
        KEY: ${{ inputs.key }}
        FILE: ${{ inputs.path }}
      run: if install -D "$STAND_IN_STORAGE/cache/$KEY" "$FILE"; then echo hit=true >>"$GITHUB_OUTPUT"; fi
