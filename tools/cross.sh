# shellcheck shell=bash
# Toolchains for other platforms, and the no_std archive for each. Source it after lib.sh.

cache=${CULLIS_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/cullis}
cross_dir=$target_dir/cross
dist=${CULLIS_DIST:-$target_dir/dist}
version=$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
# The archives rebuild `core` with unstable options, so the compiler is pinned.
cross_rust_version=1.95.0
emscripten_version=4.0.9

defold_platforms=(x86_64-linux arm64-linux x86_64-osx arm64-osx x86_64-win32 arm64-ios arm64_sim-ios
    armv7-android arm64-android x86_64-android wasm-web wasm_pthread-web)
sdk_platforms=("${defold_platforms[@]}" wasm_simd-web)
love_platforms=(x86_64-linux arm64-linux x86_64-osx arm64-osx x86_64-win32)

# select_platform NAME [GOAL]: sets $rust_target, $rust_flags, $archive_name and $archive. Names are Defold's;
# wasm_simd-web is for other web hosts, and x86_64_gnu-win32 for MinGW. The goal is `size`, or else `speed`.
select_platform() {
    goal=${2:-size}
    rust_flags="-Zunstable-options -Cpanic=immediate-abort"
    archive_name=libcullis.a
    case $1 in
    x86_64-linux) rust_target=x86_64-unknown-linux-gnu ;;
    arm64-linux) rust_target=aarch64-unknown-linux-gnu ;;
    x86_64-osx) rust_target=x86_64-apple-darwin ;;
    arm64-osx) rust_target=aarch64-apple-darwin ;;
    x86_64-win32) rust_target=x86_64-pc-windows-msvc archive_name=cullis.lib ;;
    x86_64_gnu-win32) rust_target=x86_64-pc-windows-gnu rust_flags+=" -Zfunction-sections=yes" ;;
    arm64-ios) rust_target=aarch64-apple-ios ;;
    arm64_sim-ios) rust_target=aarch64-apple-ios-sim ;;
    armv7-android) rust_target=armv7-linux-androideabi ;;
    arm64-android) rust_target=aarch64-linux-android ;;
    x86_64-android) rust_target=x86_64-linux-android ;;
    # Defold serves old browsers, so the archives ask for no more of WebAssembly than they must.
    wasm-web) rust_flags+=" -Ctarget-cpu=mvp -Ctarget-feature=+mutable-globals" ;;
    wasm_pthread-web) rust_flags+=" -Ctarget-cpu=mvp -Ctarget-feature=+mutable-globals,+atomics,+bulk-memory" ;;
    wasm_simd-web) rust_flags+=" -Ctarget-feature=+simd128" ;;
    *) fail "unknown platform $1; choose from: ${sdk_platforms[*]}" ;;
    esac
    [[ $1 != *-web ]] || rust_target=wasm32-unknown-emscripten
    # Nothing unwinds through the library, so the tables would only serve stack traces, as frame pointers do for
    # far fewer bytes. Windows insists on them.
    [[ $1 == *-win32 || $1 == *-web ]] || rust_flags+=" -Cforce-unwind-tables=no -Cforce-frame-pointers=yes"
    # Otherwise a build for size still inlines whatever is marked as worth it for speed, and has each kernel twice.
    [[ $goal != size ]] || rust_flags+=" -Cllvm-args=-inlinehint-threshold=40"
    [[ $goal-$1 != size-x86_64* ]] || rust_flags+=" --cfg=cullis_small"
    # The helpers for atomics are missing from the compilers of older Linux systems.
    [[ $1-$goal != arm64-linux-speed ]] || rust_flags+=" -Ctarget-feature=-outline-atomics"
    archive=$cross_dir/$goal/$1/$archive_name
}

# conda_environment NAME PACKAGE...: installs packages of conda-forge into $cache/NAME, once.
conda_environment() {
    local prefix=$cache/$1
    shift
    [[ ! -f $prefix/.complete ]] || return 0
    echo "installing $* into $prefix" >&2
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >/dev/null ||
        fail "micromamba could not install $*"
    touch "$prefix/.complete"
}

# Sets $cross_rust to the pinned Rust, with its sources, and $llvm to its binary tools, which read every format.
need_cross_rust() {
    if command -v micromamba >/dev/null; then
        conda_environment "rust-$cross_rust_version" "rust=$cross_rust_version" "rust-src=$cross_rust_version"
        cross_rust=$cache/rust-$cross_rust_version
    elif command -v rustup >/dev/null; then
        rustup toolchain install "$cross_rust_version" --no-self-update --profile minimal \
            --component rust-src --component llvm-tools
        cross_rust=$(rustc "+$cross_rust_version" --print sysroot)
    else
        fail "building for other platforms needs rustup or micromamba, to install Rust $cross_rust_version"
    fi
    llvm=$(dirname "$("$cross_rust/bin/rustc" --print target-libdir)")/bin
}

# need_rust_target NAME TARGET: puts a Rust with that target's standard library on the PATH, or returns 1.
need_rust_target() {
    local oldest
    [[ ! -d $(rustc --print target-libdir --target "$2") ]] || return 0
    if command -v micromamba >/dev/null; then
        # conda-forge's targets only fit its own compiler. The oldest that the crate supports gets a test this way.
        oldest=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "$root/Cargo.toml")
        conda_environment "rust-$oldest-$1" "rust=$oldest" "rust-std-$2=$oldest"
        PATH=$cache/rust-$oldest-$1/bin:$PATH
    else
        command -v rustup >/dev/null && rustup target add "$2"
    fi
}

# Defines `emscripten COMMAND...`, which runs emcc, em++ or node. An emcc on the PATH is used as it is.
need_emscripten() {
    emscripten_path=$PATH
    if ! command -v emcc >/dev/null; then
        command -v micromamba >/dev/null || fail "the web tests need emcc on the PATH, or micromamba to install it"
        conda_environment "emscripten-$emscripten_version" "emscripten=$emscripten_version"
        emscripten_path=$cache/emscripten-$emscripten_version/bin:$PATH
    fi
    emscripten() { PATH=$emscripten_path "$@"; }
}

# Sets $wasm_opt to the optimiser that comes with Emscripten.
need_wasm_opt() {
    need_emscripten
    wasm_opt=$(emscripten em-config BINARYEN_ROOT)/bin/wasm-opt
}

# cross_staticlib CARGO_ARGUMENT...: builds a static library for the selected platform, into $cross_output.
cross_staticlib() {
    local tuning=(-Zbuild-std-features=optimize_for_size --config 'profile.engine.opt-level="s"')
    [[ $goal == size ]] || tuning=(-Zbuild-std-features=)
    cross_output=$cross_dir/$rust_target/engine
    PATH=$cross_rust/bin:$PATH RUSTC_BOOTSTRAP=1 RUSTFLAGS=$rust_flags cargo rustc --quiet --locked \
        -Zbuild-std=core,alloc "${tuning[@]}" --profile engine --crate-type staticlib \
        --target "$rust_target" --target-dir "$cross_dir" "$@"
}

# build_archive PLATFORM [GOAL]: selects the platform, and builds its $archive.
build_archive() {
    select_platform "$@"
    cross_staticlib --package cullis-c --no-default-features
    # Only the library's own object ships. Rust's copies of memcpy and fmod would replace the engine's.
    local built=$cross_output/$archive_name folder=${archive%/*} member format=gnu
    [[ $rust_target != *-apple-* ]] || format=darwin
    member=$("$llvm/llvm-ar" t "$built" | grep '^cullis-')
    rm -rf "$folder"
    mkdir -p "$folder"
    "$llvm/llvm-ar" p "$built" "$member" >"$folder/cullis.o"
    "$llvm/llvm-ar" rcsD --format="$format" "$archive" "$folder/cullis.o"
    rm "$folder/cullis.o"
}

# Prints the name of this machine's platform.
host_platform() {
    uname -ms | sed -E -e 's/^Darwin (.*)/\1-osx/' -e 's/^Linux (.*)/\1-linux/' -e s/aarch64/arm64/
}

# symbols_of PLATFORM FILE NM_OPTION...: prints the file's symbols as C names them.
symbols_of() {
    local prefix=
    [[ $1 != *-osx && $1 != *-ios ]] || prefix=_
    "$llvm/llvm-nm" --just-symbol-name "${@:3}" "$2" | sed -e '/^$/d' -e '/:$/d' -e "s/^$prefix//" | sort
}

# crate_source NAME VERSION: prints the folder of a crate that carries C sources, after Cargo has fetched it.
crate_source() {
    local folder=$cache/$1-$2
    if [[ ! -d $folder ]]; then
        # Outside a workspace this fetches the one crate, without its dependencies.
        (cd / && cargo info --quiet "$1@$2" >/dev/null)
        local downloads=("${CARGO_HOME:-$HOME/.cargo}"/registry/cache/*/"$1-$2.crate")
        mkdir -p "$cache"
        tar -xzf "${downloads[0]}" -C "$cache"
    fi
    echo "$folder"
}

# is_among WORD CHOICE...
is_among() {
    [[ " ${*:2} " == *" $1 "* ]]
}

# unpack_package ZIP FOLDER: unpacks a zip, which must hold that one folder, and sets $package to it.
unpack_package() {
    [[ $1 == /* && -f $1 ]] || fail "the first argument must be the absolute path of a package's zip (got '$1')"
    need_command unzip
    make_scratch
    unzip -q "$1" -d "$scratch/unpacked"
    [[ $(ls -A "$scratch/unpacked") == "$2" ]] || fail "${1##*/} must hold the one folder $2"
    package=$scratch/unpacked/$2
}

# unpack_extension ZIP: unpacks a zip of bindings/defold/package into $project, whose library is $extension.
unpack_extension() {
    local zip=$1
    [[ $zip == /* ]] || zip=$OLDPWD/$zip
    [[ -f $zip ]] || fail "the first argument must be a zip that bindings/defold/package made (got '$1')"
    need_command unzip
    make_scratch
    unzip -q "$zip" -d "$scratch"
    project=$scratch/cullis-defold
    extension=$project/cullis
}

# need_emulator PLATFORM: sets the array $emulator to what runs that platform's programs on x86-64 Linux.
need_emulator() {
    case $1 in
    x86_64-linux) emulator=(env) ;;
    arm64-linux)
        need_packages qemu-user libc6-dev-arm64-cross
        emulator=(qemu-aarch64 -L /usr/aarch64-linux-gnu)
        ;;
    x86_64-win32)
        need_packages wine wine64
        emulator=(env "WINEPREFIX=$cache/wine" WINEDEBUG=-all LC_ALL=C.UTF-8 wine)
        ;;
    *) fail "nothing here runs programs for $1" ;;
    esac
}
