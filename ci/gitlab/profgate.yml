# Gates merge requests on GitLab. Copy this file into your repository, `include:` it, and set the two commands.
# The image needs git, curl, and whatever your build needs.
profgate:
  stage: test
  image: gcc:14
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    BUILD_COMMAND: make bench # your release build; with -g, reports also give lines
    RUN_COMMAND: ./bench
    PROFGATE_RELEASE: https://github.com/profgate/profgate/releases/download/v0.1.0
    PROFGATE_PACKAGE: profgate-0.1.0-linux-x86_64
  script:
    - |
      work=$(mktemp -d)
      curl -fsSL --retry 3 --output-dir "$work" -O "$PROFGATE_RELEASE/SHA256SUMS" -O "$PROFGATE_RELEASE/$PROFGATE_PACKAGE.tar.gz"
      (cd "$work" && sha256sum --check --ignore-missing SHA256SUMS)
      tar -xzf "$work/$PROFGATE_PACKAGE.tar.gz" -C "$work"
    # A merged results pipeline runs on a merge into the target's tip; any other, on the branch as it is.
    - |
      baseline=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
      git cat-file -e "$baseline" || git fetch --depth=1 origin "$baseline"
    # The baseline's rules gate, so a merge request cannot loosen them unseen.
    - |
      mkdir -p profgate-reports
      "$work/$PROFGATE_PACKAGE/bin/profgate" run --against "$baseline" --exact-base \
        --build "$BUILD_COMMAND" \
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
