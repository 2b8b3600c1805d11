# Publishes a release for a tag vX.Y.Z, and moves the tag vX that workflows refer to.
name: release
on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  package:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Check that the tag is the project's version
        run: grep -F "project(profgate VERSION ${GITHUB_REF_NAME#v} " CMakeLists.txt
      - name: Install the libraries, in the versions whose source apt offers
        run: |
          sudo sed -i 's/^Types: deb$/Types: deb deb-src/' /etc/apt/sources.list.d/ubuntu.sources
          sudo apt-get update
          sudo apt-get install --yes libc6-dev libdw-dev libelf-dev libiberty-dev
          ci/install-deps build
      - run: ci/packaging/verify dist
      - name: Add the libraries' sources, whose versions may differ between the machines
        run: |
          name=profgate-${GITHUB_REF_NAME#v}-linux-$(uname -m)
          ci/packaging/lgpl-source dist/THIRD-PARTY-NOTICES "dist/$name-lgpl-source.tar"
          mv dist/THIRD-PARTY-NOTICES "dist/$name-THIRD-PARTY-NOTICES"
      - uses: actions/upload-artifact@v7
        with:
          name: dist-${{ matrix.runner }}
          path: dist

  publish:
    needs: [test, package]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          pattern: dist-*
          merge-multiple: true
          path: dist
      - name: Add the source and the sums
        run: |
          name=profgate-${GITHUB_REF_NAME#v}
          git archive --prefix="$name/" --output="dist/$name-source.tar.gz" HEAD
          git rev-parse HEAD >dist/COMMIT
          (cd dist && sha256sum -- *) >SHA256SUMS
          mv SHA256SUMS dist
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/*
      - name: Move the major version's tag
        run: |
          major=${GITHUB_REF_NAME%%.*}
          commit=$(cat dist/COMMIT)
          gh api --method PATCH "repos/$GH_REPO/git/refs/tags/$major" -f sha="$commit" -F force=true ||
            gh api "repos/$GH_REPO/git/refs" -f ref="refs/tags/$major" -f sha="$commit"
