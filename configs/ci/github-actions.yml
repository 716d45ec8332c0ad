# Fails a pull request that makes your benchmark slower than its base.
#
# Save it as .github/workflows/speed.yml, and replace `make` and `benchmark` with your own. Set the
# repository variable CUBEPROBE_RELEASE to the address under which a release's files lie, such as
# https://github.com/OWNER/cubeprobe/releases/download/v0.3.0
name: Speed

on: pull_request

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      # It checks out the pull request merged into its base, so the first parent is the base.
      - uses: actions/checkout@v4
        with:
          path: new
          fetch-depth: 2

      - name: Install cubeprobe
        env:
          RELEASE: ${{ vars.CUBEPROBE_RELEASE }}
        run: |
          cd "$RUNNER_TEMP"
          tarball=cubeprobe-0.3.0-linux-$(uname -m).tar.gz
          curl -fsSL -O "$RELEASE/$tarball" -O "$RELEASE/SHA256SUMS"
          grep -F "$tarball" SHA256SUMS | sha256sum --check
          tar -xzf "$tarball" --strip-components=1
          echo "$PWD/bin" >>"$GITHUB_PATH"

      - name: Build both versions
        run: |
          git -C new worktree add --detach ../old HEAD^1
          make -C old
          make -C new

      - name: Compare them
        run: >-
          cubeprobe check --against old/benchmark --allow inconclusive
          --output "markdown:$GITHUB_STEP_SUMMARY" --output verdict.json
          -- new/benchmark

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: speed
          path: verdict.json
