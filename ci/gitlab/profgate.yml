# Gates merge requests on GitLab. Copy this file into your repository, `include:` it, and set the two commands.
# The image needs git, curl, and whatever your build needs.
#
# The job has no `rules`, so it joins the pipelines that the project has and never makes one of its own. GitLab
# would look only at such a pipeline, and let a merge request through whose tests had failed.
profgate:
  stage: test
  image: gcc:14
  variables:
    BUILD_COMMAND: make bench # your release build; with -g, reports also give lines
    RUN_COMMAND: ./bench
    PROFGATE_RELEASE: https://github.com/profgate/profgate/releases/download/v0.1.0
    PROFGATE_PACKAGE: profgate-0.1.0-linux-x86_64 # or aarch64
    PROFGATE_CACHE: $CI_PROJECT_DIR/.profgate-cache
  cache: # The baseline's build.
    key: profgate-$CI_COMMIT_REF_SLUG
    paths: [.profgate-cache]
    when: always
  script:
    - |
      work=$(mktemp -d)
      curl -fsSL --retry 3 --output-dir "$work" -O "$PROFGATE_RELEASE/SHA256SUMS" -O "$PROFGATE_RELEASE/$PROFGATE_PACKAGE.tar.gz"
      (cd "$work" && sha256sum --check --ignore-missing SHA256SUMS)
      tar -xzf "$work/$PROFGATE_PACKAGE.tar.gz" -C "$work"
      profgate=$work/$PROFGATE_PACKAGE/bin/profgate
    # The default branch has no change to judge. It needs an empty report, or the Code Quality widget shows nothing.
    - |
      mkdir -p profgate-reports
      baseline=$("$profgate" ci baseline)
      if [ -z "$baseline" ]; then
        echo '[]' >profgate-reports/code-quality.json
        exit 0
      fi
    # The baseline's rules gate, so a merge request cannot loosen them unseen.
    - |
      "$profgate" run --against "$baseline" --exact-base --build "$BUILD_COMMAND" --cache-size 500 \
        --source-url "$CI_PROJECT_URL/-/blob/$CI_COMMIT_SHA/" \
        --report junit=profgate-reports/junit.xml --report gitlab=profgate-reports/code-quality.json \
        --report html=profgate-reports/report.html -- sh -c "$RUN_COMMAND"
  artifacts:
    when: always
    expose_as: profgate report
    paths: [profgate-reports/report.html]
    reports:
      junit: profgate-reports/junit.xml
      codequality: profgate-reports/code-quality.json
