# Records the default branch each night, keeps the runs on the branch profgate-history, and publishes the
# trends. In the repository's settings, set the source of Pages to "GitHub Actions".
name: profgate nightly
on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions: {}

jobs:
  record:
    runs-on: ubuntu-latest
    permissions:
      contents: write
    outputs:
      site: ${{ steps.profgate.outputs.site }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: profgate/profgate/action@v0
        id: profgate
        with:
          mode: nightly
          build: make bench # your release build; with -g, reports also give lines
          run: ./bench
      # A regression fails the job, and that is when the charts matter most.
      - uses: actions/upload-pages-artifact@v4
        if: ${{ !cancelled() && steps.profgate.outputs.site }}
        with:
          path: ${{ steps.profgate.outputs.site }}

  pages:
    needs: record
    if: ${{ !cancelled() && needs.record.outputs.site }}
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/deploy-pages@v4
        id: deploy
