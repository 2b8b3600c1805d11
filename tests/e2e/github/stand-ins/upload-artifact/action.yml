name: upload-artifact
description: Like actions/upload-artifact, for one folder.
inputs:
  name: {description: The artifact., default: artifact}
  path: {description: The folder.}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        NAME: ${{ inputs.name }}
        FOLDER: ${{ inputs.path }}
      run: mkdir -p "$STAND_IN_STORAGE/artifacts" && cp -rT "$FOLDER" "$STAND_IN_STORAGE/artifacts/$NAME"
