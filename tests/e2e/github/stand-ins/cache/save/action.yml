name: cache/save
description: Like actions/cache/save, for one file or folder.
inputs:
  key: {description: The entry.}
  path: {description: The file or folder.}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        KEY: ${{ inputs.key }}
        FILE: ${{ inputs.path }}
      run: mkdir -p "$STAND_IN_STORAGE/cache" && cp -rT "$FILE" "$STAND_IN_STORAGE/cache/$KEY"
