# Pushing a tag such as v0.3.0 builds and tests the tarballs, and publishes them with their checksums.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4

      # conda-forge's compilers build against glibc 2.28, so the tarballs run on most clusters.
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: ${{ runner.temp }}/bin/micromamba

      - name: Check the tag
        run: |
          grep -F "project(cubeprobe VERSION ${GITHUB_REF_NAME#v} " CMakeLists.txt
          grep -Fx "## ${GITHUB_REF_NAME#v}" CHANGELOG.md

      # With CUDA's compiler in place, the tests run on the same back ends as the tarball has.
      - name: Test
        run: scripts/setup cuda && scripts/test

      - name: Package
        run: scripts/package dist

      - name: Run the tarball
        run: |
          tar -xzf dist/*.tar.gz -C "$RUNNER_TEMP"
          program=$RUNNER_TEMP/cubeprobe-${GITHUB_REF_NAME#v}-linux-$(uname -m)/bin/cubeprobe
          test "$(env -i "$program" --version)" = "cubeprobe ${GITHUB_REF_NAME#v}"
          env -i "$program" sweep --config quick --no-cache

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: dist/*.tar.gz

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4

      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true

      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          awk -v version="${GITHUB_REF_NAME#v}" '/^## / { own = ($2 == version); next } own' CHANGELOG.md >notes.md
          (cd dist && sha256sum -- *.tar.gz >SHA256SUMS)
          gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file notes.md dist/*
