name: cache/save
description: Like actions/cache/save, for one file.
inputs:
  key: {description: The entry.}
  path: {description: The file.}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        KEY: ${{ inputs.key }}
        FILE: ${{ inputs.path }}
      run: install -D "$FILE" "$STAND_IN_STORAGE/cache/$KEY"
