# Comments on pull requests from forks and Dependabot, whose own jobs have a read-only token.
# It goes with pull-request.yml or matrix.yml, and runs once it is on the default branch.
# It has a write token, so never check out or run the pull request's code here.
name: profgate comment
on:
  workflow_run:
    workflows: [profgate]
    types: [completed]

permissions:
  actions: read
  pull-requests: write

jobs:
  comment:
    if: >-
      github.event.workflow_run.event == 'pull_request' &&
      contains(fromJSON('["success", "failure"]'), github.event.workflow_run.conclusion) &&
      (github.event.workflow_run.head_repository.full_name != github.repository ||
      github.event.workflow_run.actor.login == 'dependabot[bot]')
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: profgate-*
          path: results
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
      - uses: profgate/profgate/action@v0
        continue-on-error: true # the pull request's own job carries the verdict
        with:
          mode: report
          results: results
          expected-results: 1 # with matrix.yml, the number of its jobs
