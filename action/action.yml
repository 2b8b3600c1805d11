name: profgate
description: Fails a pull request when a hot path gets slower, and names the function and the line.
branding: {icon: activity, color: orange}

inputs:
  mode:
    description: "`gate` compares with the baseline commit, `report` publishes saved results, `nightly` adds to the history."
    default: gate
  build:
    description: Shell commands that build the program.
  run:
    description: The shell command to measure.
  tool:
    description: The profiler for `run`, as for `profgate run --tool`.
  only:
    description: Judges only the processes of this executable, such as a server that `run` drives.
  shard:
    description: Measures one part of a suite's benchmarks or tests, such as `2/8`. `report` then gives the verdict.
  budget:
    description: The longest time to spend on measuring both commits, such as `60s`, or on `backfill`.
  cache:
    description: "`false` builds the baseline in every job, instead of keeping its build in the runner's cache."
    default: "true"
  runs:
    description: How many runs to record for the history, or against a stored baseline.
  base:
    description: The baseline's profile, a file or a folder.
  new:
    description: The candidate's profile, a file or a folder. Use it instead of `run`.
  exe:
    description: The executable that wrote the gmon.out files.
  each:
    description: "`true` if each subfolder of `base` and `new` is a workload."
    default: "false"
  store:
    description: A history folder that holds the baseline commit's profile.
  history-branch:
    description: The branch that holds the history. A gate reads its baseline there; `nightly` defaults to `profgate-history`.
  machine:
    description: The name that the history gives this kind of runner.
  since:
    description: The commit or date from which `nightly` measures creep.
  backfill:
    description: Past commits for `nightly` to measure as well, such as `v1.0..HEAD` or `2026-01-01..HEAD`.
  backfill-step:
    description: Measures only every Nth commit of `backfill`.
  against:
    description: A commit, branch or tag to use instead of the baseline that the event implies.
  rules:
    description: The rules file or a preset. By default, the nearest .profgate.yml.
  new-waivers:
    description: "`false` ignores the `accept` entries that the change adds."
    default: "true"
  confidence:
    description: Overrides the rules' confidence, such as `99%` or `none`.
  results:
    description: For `report`, a folder of downloaded `reports` folders.
  expected-results:
    description: For `report`, how many results there must be.
  name:
    description: Names the workload and its comment. Give each gate of a repository its own.
  comment:
    description: "`auto` comments once there is something to say; or `always`, or `never`."
    default: auto
  working-directory:
    description: Where commands run and relative paths start.
    default: .
  binary:
    description: A profgate executable to use instead of the release.
  token:
    description: Fetches commits, comments, and pushes the history. The build and the measured program do not get it.
    default: ${{ github.token }}

outputs:
  verdict:
    description: "`pass`, `inconclusive`, `fail` or `error`."
    value: ${{ steps.summary.outputs.verdict }}
  baseline:
    description: The baseline commit.
    value: ${{ steps.baseline.outputs.commit }}
  reports:
    description: The folder that holds every report, or error.txt.
    value: ${{ steps.start.outputs.reports }}
  json:
    description: The JSON report's path.
    value: ${{ steps.summary.outputs.json }}
  junit:
    description: The JUnit report's path.
    value: ${{ steps.summary.outputs.junit }}
  sarif:
    description: The SARIF report's path.
    value: ${{ steps.summary.outputs.sarif }}
  site:
    description: For `nightly`, a folder to publish on Pages.
    value: ${{ steps.summary.outputs.site }}
  binary:
    description: The profgate executable, for later steps.
    value: ${{ steps.binary.outputs.path }}

runs:
  using: composite
  steps:
    - id: start
      name: Check the inputs
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/scripts/start"
      env:
        GATE_MODE: ${{ inputs.mode }}
        GATE_BUILD: ${{ inputs.build }}
        GATE_RUN: ${{ inputs.run }}
        GATE_ONLY: ${{ inputs.only }}
        GATE_BASE: ${{ inputs.base }}
        GATE_NEW: ${{ inputs.new }}
        GATE_EACH: ${{ inputs.each }}
        GATE_STORE: ${{ inputs.store }}
        GATE_HISTORY_BRANCH: ${{ inputs.history-branch }}
        GATE_NEW_WAIVERS: ${{ inputs.new-waivers }}
        GATE_RESULTS: ${{ inputs.results }}
        GATE_EXPECTED_RESULTS: ${{ inputs.expected-results }}
        GATE_COMMENT: ${{ inputs.comment }}
        GATE_CACHE: ${{ inputs.cache }}
        GATE_SHARD: ${{ inputs.shard }}
        GATE_BACKFILL: ${{ inputs.backfill }}
        GATE_UPSTREAM_EVENT: ${{ github.event.workflow_run.event }}
        GATE_DIRECTORY: ${{ inputs.working-directory }}
        GATE_TOKEN: ${{ inputs.token }}

    # Also after a wrong input, which the comment then reports.
    - id: binary
      name: Get profgate
      if: ${{ !cancelled() && steps.start.outputs.supported == 'true' }}
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/scripts/get-binary"
      env:
        GATE_STATE: ${{ steps.start.outputs.state }}
        GATE_BINARY: ${{ inputs.binary }}
        GATE_ACTION_REPOSITORY: ${{ github.action_repository }}
        GATE_ACTION_REF: ${{ github.action_ref }}

    - id: cache
      name: Restore a build of profgate
      if: steps.binary.outputs.cache-key != ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.binary.outputs.path }}
        key: ${{ steps.binary.outputs.cache-key }}

    - name: Build profgate
      if: steps.binary.outputs.cache-key != '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/scripts/build-binary"
      env:
        GATE_STATE: ${{ steps.start.outputs.state }}
        GATE_BINARY: ${{ steps.binary.outputs.path }}

    - name: Save the build of profgate
      if: steps.binary.outputs.cache-key != '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.binary.outputs.path }}
        key: ${{ steps.binary.outputs.cache-key }}

    - id: history
      name: Fetch the stored baselines
      if: inputs.mode == 'gate' && inputs.history-branch != ''
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/scripts/fetch-history"
      env:
        GATE_STATE: ${{ steps.start.outputs.state }}
        GATE_HISTORY_BRANCH: ${{ inputs.history-branch }}
        GATE_TOKEN: ${{ inputs.token }}

    # Given profiles need a commit only for its rules, which matters only for a change under review.
    - id: baseline
      name: Find and fetch the baseline commit
      if: >-
        inputs.mode == 'gate' && (inputs.base == '' || inputs.against != '' ||
        github.event_name == 'pull_request' || github.event_name == 'merge_group')
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/scripts/find-baseline"
      env:
        GATE_STATE: ${{ steps.start.outputs.state }}
        GATE_DIRECTORY: ${{ steps.start.outputs.directory }}
        GATE_BINARY: ${{ steps.binary.outputs.path }}
        GATE_AGAINST: ${{ inputs.against }}
        GATE_STORE: ${{ steps.history.outputs.store || inputs.store }}
        GATE_TOKEN: ${{ inputs.token }}

    - id: wanted
      name: Name the baseline's build
      if: >-
        inputs.mode == 'gate' && inputs.cache == 'true' && inputs.build != '' &&
        inputs.store == '' && inputs.history-branch == ''
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/scripts/cache-key"
      env:
        GATE_BASELINE: ${{ steps.baseline.outputs.commit }}
        GATE_BUILD: ${{ inputs.build }}
        GATE_WORKING_DIRECTORY: ${{ inputs.working-directory }}

    - id: restored
      name: Restore the baseline's build
      if: steps.wanted.outputs.prefix != ''
      continue-on-error: true
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.wanted.outputs.folder }}
        key: ${{ steps.wanted.outputs.prefix }}
        restore-keys: ${{ steps.wanted.outputs.prefix }}

    - id: past
      name: Fetch the past commits
      if: inputs.backfill != ''
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/scripts/fetch-past"
      env:
        GATE_STATE: ${{ steps.start.outputs.state }}
        GATE_DIRECTORY: ${{ steps.start.outputs.directory }}
        GATE_HISTORY_BRANCH: ${{ inputs.history-branch || 'profgate-history' }}
        GATE_TOKEN: ${{ inputs.token }}

    - name: Measure
      if: inputs.mode != 'report'
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/scripts/without-token" "$GITHUB_ACTION_PATH/scripts/measure"
      env:
        GATE_STATE: ${{ steps.start.outputs.state }}
        GATE_DIRECTORY: ${{ steps.start.outputs.directory }}
        GATE_WITHHELD: ${{ steps.start.outputs.withheld }}
        GATE_BINARY: ${{ steps.binary.outputs.path }}
        GATE_BASELINE: ${{ steps.baseline.outputs.commit }}
        GATE_STORED_COMMIT: ${{ steps.baseline.outputs.stored }}
        GATE_CACHE_FOLDER: ${{ steps.wanted.outputs.folder }}
        GATE_RULES: ${{ inputs.rules }}
        GATE_STORE: ${{ steps.history.outputs.store || steps.past.outputs.store || inputs.store }}
        GATE_MODE: ${{ inputs.mode }}
        GATE_BUILD: ${{ inputs.build }}
        GATE_RUN: ${{ inputs.run }}
        GATE_TOOL: ${{ inputs.tool }}
        GATE_ONLY: ${{ inputs.only }}
        GATE_BUDGET: ${{ inputs.budget }}
        GATE_RUNS: ${{ inputs.runs }}
        GATE_BASE: ${{ inputs.base }}
        GATE_NEW: ${{ inputs.new }}
        GATE_EXE: ${{ inputs.exe }}
        GATE_EACH: ${{ inputs.each }}
        GATE_NEW_WAIVERS: ${{ inputs.new-waivers }}
        GATE_CONFIDENCE: ${{ inputs.confidence }}
        GATE_NAME: ${{ inputs.name }}
        GATE_SHARD: ${{ inputs.shard }}
        GATE_MACHINE: ${{ inputs.machine }}
        GATE_BACKFILL: ${{ inputs.backfill }}
        GATE_BACKFILL_STEP: ${{ inputs.backfill-step }}

    - id: built
      name: Name what the cache now holds
      if: ${{ !cancelled() && steps.wanted.outputs.prefix != '' }}
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/scripts/cache-key"
      env:
        GATE_BASELINE: ${{ steps.baseline.outputs.commit }}
        GATE_BUILD: ${{ inputs.build }}
        GATE_WORKING_DIRECTORY: ${{ inputs.working-directory }}

    - name: Save the baseline's build
      if: ${{ !cancelled() && steps.built.outputs.key != '' && steps.built.outputs.key != steps.restored.outputs.cache-matched-key }}
      continue-on-error: true
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.built.outputs.folder }}
        key: ${{ steps.built.outputs.key }}

    - name: Merge the saved results
      if: inputs.mode == 'report'
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/scripts/merge-results"
      env:
        GATE_STATE: ${{ steps.start.outputs.state }}
        GATE_DIRECTORY: ${{ steps.start.outputs.directory }}
        GATE_BINARY: ${{ steps.binary.outputs.path }}
        GATE_RESULTS: ${{ inputs.results }}
        GATE_EXPECTED_RESULTS: ${{ inputs.expected-results }}
        GATE_UPSTREAM_COMMIT: ${{ github.event.workflow_run.head_sha }}

    - id: add
      name: Add to the history
      if: inputs.mode == 'nightly'
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/scripts/add-history"
      env:
        GATE_STATE: ${{ steps.start.outputs.state }}
        GATE_DIRECTORY: ${{ steps.start.outputs.directory }}
        GATE_BINARY: ${{ steps.binary.outputs.path }}
        GATE_HISTORY_BRANCH: ${{ inputs.history-branch || 'profgate-history' }}
        GATE_BUILD: ${{ inputs.build }}
        GATE_NEW: ${{ inputs.new }}
        GATE_EXE: ${{ inputs.exe }}
        GATE_NAME: ${{ inputs.name }}
        GATE_MACHINE: ${{ inputs.machine }}
        GATE_TOKEN: ${{ inputs.token }}

    - name: Look for trends
      if: inputs.mode == 'nightly'
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/scripts/trend"
      env:
        GATE_STATE: ${{ steps.start.outputs.state }}
        GATE_DIRECTORY: ${{ steps.start.outputs.directory }}
        GATE_BINARY: ${{ steps.binary.outputs.path }}
        GATE_STORE: ${{ steps.add.outputs.store }}
        GATE_RULES: ${{ inputs.rules }}
        GATE_SINCE: ${{ inputs.since }}

    - id: summary
      name: Write the summary and the annotations
      if: ${{ !cancelled() }}
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/scripts/summarise"
      env:
        GATE_STATE: ${{ steps.start.outputs.state }}
        GATE_BASELINE: ${{ steps.baseline.outputs.commit }}
        GATE_BINARY: ${{ steps.binary.outputs.path }}
        GATE_UPSTREAM_RUN: ${{ github.event.workflow_run.id }}
        GATE_BASELINE_REASON: ${{ steps.baseline.outputs.reason }}
        GATE_NAME: ${{ inputs.name }}

    - name: Comment on the pull request
      if: ${{ !cancelled() && inputs.comment != 'never' && inputs.mode != 'nightly' && inputs.shard == '' }}
      continue-on-error: true
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/scripts/comment"
      env:
        GATE_STATE: ${{ steps.start.outputs.state }}
        GATE_NAME: ${{ inputs.name }}
        GATE_BINARY: ${{ steps.binary.outputs.path }}
        GATE_CREATE: ${{ inputs.comment == 'always' || steps.summary.outputs.clean != 'true' }}
        GATE_TOKEN: ${{ inputs.token }}
        GATE_IS_JOB_TOKEN: ${{ inputs.token == github.token }}

    - name: Give the verdict
      if: ${{ !cancelled() }}
      shell: bash
      run: exit "${GATE_STATUS:-2}"
      env:
        GATE_STATUS: ${{ steps.summary.outputs.status }}
