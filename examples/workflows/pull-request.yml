# Gates each pull request: builds and measures both commits in one job.
# Save as .github/workflows/profgate.yml, and put in your own `build` and `run`.
name: profgate
on: [pull_request, merge_group]

permissions:
  contents: read
  pull-requests: write

# An older run must not overwrite a newer run's comment.
concurrency:
  group: profgate-${{ github.ref }}
  cancel-in-progress: true

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: profgate/profgate/action@v0
        id: profgate
        with:
          build: make bench # your release build; with -g, reports also give lines
          run: ./bench
      # The HTML, JUnit and SARIF reports; fork-comment.yml also reads this artifact.
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: profgate-reports
          path: ${{ steps.profgate.outputs.reports }}
