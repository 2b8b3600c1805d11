name: download-artifact
description: Like actions/download-artifact, with a folder for each artifact.
inputs:
  pattern: {description: The artifacts.}
  path: {description: Where to.}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        PATTERN: ${{ inputs.pattern }}
        FOLDER: ${{ inputs.path }}
      run: |
        mkdir -p "$FOLDER" "$STAND_IN_STORAGE/artifacts"
        find "$STAND_IN_STORAGE/artifacts" -mindepth 1 -maxdepth 1 -name "$PATTERN" -exec cp -r -t "$FOLDER" {} +
