# Spreads workloads over several runners, and gives one verdict and one comment.
# Make `verdict` the required check.
name: profgate
on: [pull_request, merge_group]

permissions:
  contents: read

concurrency:
  group: profgate-${{ github.ref }}
  cancel-in-progress: true

jobs:
  measure:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        workload: [ingest, query]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: profgate/profgate/action@v0
        id: profgate
        with:
          name: ${{ matrix.workload }}
          build: make bench # your release build; with -g, reports also give lines
          run: ./bench ${{ matrix.workload }}
          comment: never
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: profgate-${{ matrix.workload }}
          path: ${{ steps.profgate.outputs.reports }}

  verdict:
    needs: measure
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    permissions:
      pull-requests: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: profgate-*
          path: results
      - uses: profgate/profgate/action@v0
        with:
          mode: report
          results: results
          expected-results: 2
