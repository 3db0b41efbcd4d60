# shellcheck shell=bash
# Links shared libraries for other platforms, without their SDKs. Source it after cross.sh.

# shared_name PLATFORM: prints the name under which programs load the library. iOS and the web have none.
shared_name() {
    case $1 in
    *-linux) echo "libcullis.so.${version%%.*}" ;;
    *-osx) echo "libcullis.${version%%.*}.dylib" ;;
    *-android) echo libcullis.so ;;
    *-win32) echo cullis.dll ;;
    esac
}

# need_gcc PLATFORM: sets $gcc to a C compiler for Linux or MinGW.
need_gcc() {
    case $1 in
    "$(host_platform)") gcc=$CC && need_command "$gcc" gcc ;;
    x86_64-linux) gcc=x86_64-linux-gnu-gcc && need_packages gcc-x86-64-linux-gnu libc6-dev-amd64-cross ;;
    arm64-linux) gcc=aarch64-linux-gnu-gcc && need_packages gcc-aarch64-linux-gnu libc6-dev-arm64-cross ;;
    x86_64-win32) gcc=x86_64-w64-mingw32-gcc && need_packages gcc-mingw-w64-x86-64-win32 ;;
    esac
}

# import_library DLL OUTPUT: makes a library in Microsoft's format, which MinGW reads too, of the names on stdin.
import_library() {
    { echo "LIBRARY $1" && echo EXPORTS && cat; } >"$scratch/imports.def"
    "$llvm/rust-lld" -flavor link /lib /machine:x64 "/def:$scratch/imports.def" "/out:$2"
}

# link_shared PLATFORM OUTPUT [LUA_MODULE_OBJECT]: links the archive that is built for speed. It exports the header's
# functions. A Lua module also exports its own, and leaves Lua's to the host.
link_shared() {
    local platform=$1 output=$2 inputs=() name=${2##*/} lua_imports=
    build_archive "${platform/x86_64-win32/x86_64_gnu-win32}" speed
    inputs=("${@:3}" "$archive")
    declared_functions >"$scratch/exports"
    if (($# > 2)); then
        symbols_of "$platform" "$3" --extern-only --defined-only | grep '^luaopen_' >>"$scratch/exports"
        lua_imports=$(symbols_of "$platform" "$3" --undefined-only | grep -E '^luaL?_')
    fi
    "link_for_${platform#*-}"
}

# The functions below read the variables of link_shared.

elf_options() {
    echo "{ global: $(sed 's/$/;/' "$scratch/exports" | xargs) local: *; };" >"$scratch/exports.map"
    options=(-soname "$name" --version-script "$scratch/exports.map" -Bsymbolic --gc-sections -s -z text -z noexecstack
        --whole-archive "${inputs[@]}" --no-whole-archive)
}

link_for_linux() {
    local options
    need_gcc "$platform"
    elf_options
    [[ -n $lua_imports ]] || options+=(-z defs)
    # Without the compiler's own runtime, whose age is that of this machine.
    "$gcc" -shared -nostdlib "${options[@]/#/-Wl,}" -lm -lc -o "$output"
}

link_for_android() {
    local options library
    elf_options
    # Stand-ins give the names of Android's libraries; they take nothing from the archive but its processor.
    # Rust's whole archive has the helpers that the NDK's compiler would add.
    for library in libc.so libm.so; do
        "$llvm/rust-lld" -flavor gnu -shared -soname "$library" "$archive" -o "$scratch/$library"
    done
    "$llvm/rust-lld" -flavor gnu -shared "${options[@]}" "$cross_output/$archive_name" "$scratch"/lib[cm].so \
        -z max-page-size=16384 -z now --hash-style=both -o "$output"
}

link_for_osx() {
    local symbol options=(-arch arm64 -platform_version macos 11.0 11.0)
    [[ $platform == arm64-osx ]] || options=(-arch x86_64 -platform_version macos 10.12 11.0)
    for symbol in $lua_imports; do options+=(-U "_$symbol"); done
    sed 's/^/_/' "$scratch/exports" >"$scratch/exports.list"
    "$llvm/rust-lld" -flavor darwin "${options[@]}" -dylib -install_name "@rpath/$name" -x -dead_strip \
        -exported_symbols_list "$scratch/exports.list" -all_load "${inputs[@]}" "$root/tools/libSystem.tbd" -o "$output"
}

link_for_win32() {
    need_gcc "$platform"
    if [[ -n $lua_imports ]]; then
        import_library lua51.dll "$scratch/lua51.lib" <<<"$lua_imports"
        inputs+=("$scratch/lua51.lib")
    fi
    { echo EXPORTS && cat "$scratch/exports"; } >"$scratch/exports.def"
    "$gcc" -shared -static-libgcc -s -Wl,--gc-sections,--no-insert-timestamp "$scratch/exports.def" "${inputs[@]}" \
        -o "$output"
}
