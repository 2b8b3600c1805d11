# Gates profgate's own speed with its own action.
name: speed
on:
  pull_request:
    paths: [CMakeLists.txt, "action/**", "include/**", "src/**"]

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: speed-${{ github.ref }}
  cancel-in-progress: true

jobs:
  speed:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: ci/install-deps build
      # Outside the checkout, so that both commits read the same files.
      - run: ci/speed-inputs "$RUNNER_TEMP/speed"
      - uses: ./action
        env:
          PROFGATE_THREADS: 1 # keeps the counts exact
        with:
          build: |
            CXXFLAGS=-g cmake -S . -B build/speed -G Ninja -DBUILD_TESTING=OFF -DCMAKE_UNITY_BUILD=ON
            cmake --build build/speed
          # The inputs hold a regression, so that matching, blame and the reports all do their work.
          run: |
            status=0
            build/speed/bin/profgate compare --each "$RUNNER_TEMP"/speed/{base,new} --rules default \
              --report json=build/result.json --report markdown=build/result.md || status=$?
            ((status == 1))
