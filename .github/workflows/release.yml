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
      - run: cp -R target/dist packaged && cp target/cross/conformance/x86_64-linux.txt packaged
      - uses: actions/upload-artifact@v4
        with:
          name: packaged
          path: packaged

  # The packages' own libraries, on the real systems, must give the digests that Linux gave.
  run-archives:
    needs: package
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: macos-latest
            platform: arm64-osx
            archive: libcullis.a
          - os: windows-latest
            platform: x86_64-win32
            archive: cullis.lib
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: packaged
      - run: unzip -q cullis-defold.zip && unzip -q cullis-sdk-${{ matrix.platform }}.zip
      - name: Conformance
        run: |
          for folder in cullis-defold/cullis/lib/${{ matrix.platform }} cullis-sdk/lib; do
            clang -O1 -ffp-contract=off -Iinclude tests/conformance/*.c "$folder/${{ matrix.archive }}" -o conformance.exe
            ./conformance.exe | tr -d '\r' | diff x86_64-linux.txt -
          done
      - name: The SDK with the system's compiler, on /MD, on /MT, and shared
        run: |
          export PATH=$PWD/cullis-sdk/bin:$PATH
          for option in CULLIS_SHARED=OFF CMAKE_MSVC_RUNTIME_LIBRARY=MultiThreaded CULLIS_SHARED=ON; do
            rm -rf build
            cmake -S cullis-sdk/examples -B build "-D$option" -DCMAKE_RUNTIME_OUTPUT_DIRECTORY_RELEASE="$PWD/build" \
              -DCMAKE_BUILD_TYPE=Release
            cmake --build build --config Release
            build/engine
          done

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
      - run: sha256sum --check SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" cullis-*.zip SHA256SUMS --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
