# Fails a merge request that makes your benchmark slower than its base.
#
# Add it to .gitlab-ci.yml, and replace `make` and `benchmark` with your own. Set the variable
# CUBEPROBE_RELEASE, unprotected, to the address under which a release's files lie, such as
# https://github.com/OWNER/cubeprobe/releases/download/v0.3.0
speed:
  stage: test
  image: buildpack-deps:bookworm
  timeout: 30 minutes
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  before_script:
    - work=$(mktemp -d)
    - tarball=cubeprobe-0.3.0-linux-$(uname -m).tar.gz
    - cd "$work"
    - curl -fsSL -O "$CUBEPROBE_RELEASE/$tarball" -O "$CUBEPROBE_RELEASE/SHA256SUMS"
    - grep -F "$tarball" SHA256SUMS | sha256sum --check
    - tar -xzf "$tarball" --strip-components=1
    - export PATH="$work/bin:$PATH"
    - cd "$CI_PROJECT_DIR"
  script:
    # The first variable is set only where the pipeline runs on the result of the merge.
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    - git fetch origin "$base"
    - git worktree add --detach "$work/old" "$base"
    - git worktree add --detach "$work/new" HEAD
    - make -C "$work/old"
    - make -C "$work/new"
    - >-
      cubeprobe check --against "$work/old/benchmark"
      --output verdict.xml --output verdict.json --output verdict.html
      -- "$work/new/benchmark"
  # An inconclusive check shows as a warning, and the pipeline goes on.
  allow_failure:
    exit_codes: [3]
  # The figures are in the merge request's test summary, and behind its link "Speed".
  artifacts:
    when: always
    expose_as: Speed
    paths: [verdict.html, verdict.json]
    reports:
      junit: verdict.xml
