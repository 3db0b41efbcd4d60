name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  package:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: tools/test-platforms
      - run: mkdir packaged && cp target/cullis-defold.zip target/cross/conformance/x86_64-linux.txt packaged
      - uses: actions/upload-artifact@v4
        with:
          name: packaged
          path: packaged

  # The zip's own archives, on the real systems, must give the digests that Linux gave.
  run-archives:
    needs: package
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: macos-latest
            archive: arm64-osx/libcullis.a
          - os: windows-latest
            archive: x86_64-win32/cullis.lib
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: packaged
      - run: unzip -q cullis-defold.zip
      - run: >
          clang -O1 -ffp-contract=off -Iinclude tests/conformance/*.c
          cullis-defold/cullis/lib/${{ matrix.archive }} -o conformance.exe
      - run: ./conformance.exe | tr -d '\r' | diff x86_64-linux.txt -

  publish:
    if: github.ref_type == 'tag'
    needs: run-archives
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: packaged
      - run: gh release create "$GITHUB_REF_NAME" cullis-defold.zip --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
