name: checkout
description: Like actions/checkout, fetches one commit and leaves the token in a file that .git/config includes.
inputs:
  ref: {description: What to fetch.}
  persist-credentials: {description: Whether the token stays., default: "true"}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        REF: ${{ inputs.ref || github.ref }}
        PERSIST: ${{ inputs.persist-credentials }}
        TOKEN: ${{ github.token }}
      run: |
        credentials=$RUNNER_TEMP/git-credentials-1.config
        git init --quiet --initial-branch=none
        git remote add origin "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
        git config --file "$credentials" "http.$GITHUB_SERVER_URL/.extraheader" \
          "AUTHORIZATION: basic $(printf 'x-access-token:%s' "$TOKEN" | base64 -w0)"
        git config "includeIf.gitdir:$PWD/.git.path" "$credentials"
        git fetch --quiet --depth=1 origin "$REF"
        git checkout --quiet --detach FETCH_HEAD
        [[ $PERSIST == true ]] || rm "$credentials"
