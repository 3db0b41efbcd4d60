name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run

  # The other checks install Debian packages, so here it is Rust's tests, and the C library on the system's own linker.
  other-systems:
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: macos-latest
            archive: libcullis.a
          - os: windows-latest
            archive: cullis.lib
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: cargo test --locked --package cullis
      - run: cargo rustc --locked --package cullis-c --profile engine --no-default-features --crate-type staticlib
      - run: clang -O1 -ffp-contract=off -Iinclude tests/conformance/*.c target/engine/${{ matrix.archive }} -o conformance.exe
      - run: ./conformance.exe
