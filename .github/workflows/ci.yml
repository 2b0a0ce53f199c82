name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  # Together these are .ci/run. Each script installs what it needs.
  script:
    name: ${{ matrix.script }}
    runs-on: ubuntu-latest
    container:
      image: debian:12
      options: --cap-add SYS_ADMIN --cap-add NET_ADMIN  # for the network namespace of ci/slurm
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        script:
          - ci/lint
          - ci/test
          - ci/report
          - ci/slurm
          - ci/viewer
          - ci/package
          - ci/games
          - ci/matrix sanitize
          - ci/matrix arm64
          - ci/matrix swiftshader
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory '*'
      - uses: actions/cache@v4
        with:
          path: ~/.cache
          key: ${{ matrix.script }} ${{ github.sha }}
          restore-keys: ${{ matrix.script }}
      - run: ${{ matrix.script }}
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: frames-${{ strategy.job-index }}
          path: retick-out
          if-no-files-found: ignore
