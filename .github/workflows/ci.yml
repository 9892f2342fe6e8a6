name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    container:
      image: debian:12
      # The desktop tests leave orphans to be reaped, and Chromium needs more than 64 MB of /dev/shm.
      options: --init --shm-size=1g
    steps:
      - name: Install what a checkout and make need
        run: apt-get -qq update && apt-get -qq install -y --no-install-recommends ca-certificates git make procps
      - uses: actions/checkout@v5
      - name: Let Go read the checkout, which another user owns
        run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: .ci/run

  macos:
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Vet the build with cgo, which `make app` would only fall back from
        run: CGO_ENABLED=1 go vet ./...
      - run: make test
      - name: Sign twice, and expect one certificate
        if: ${{ !cancelled() }}
        run: |
          for round in 1 2; do
            dist/sign dist/Leap.app
            codesign --display --requirements - dist/Leap.app | tee "$RUNNER_TEMP/requirement-$round"
          done
          grep certificate "$RUNNER_TEMP/requirement-1"
          cmp "$RUNNER_TEMP/requirement-1" "$RUNNER_TEMP/requirement-2"
          dist/Leap.app/Contents/MacOS/leap --help
