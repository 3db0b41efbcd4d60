# shellcheck shell=bash
# What can be checked of an archive without running it. Source it after cross.sh.

# Prints patterns for what the C library and the compiler's runtime give every program on a platform.
system_symbols() {
    printf '%s\n' abort 'mem(cpy|move|set|cmp)' 'f(min|max)f?'
    [[ $1 == *-win32 ]] || printf '%s\n' malloc realloc free posix_memalign
    case $1 in
    *-linux) printf '%s\n' clock_gettime bcmp '__aarch64_ldadd8_relax' ;;
    *-android) printf '%s\n' clock_gettime '__aeabi_[a-z0-9_]+' '__aarch64_ldadd8_relax' ;;
    *-osx | *-ios) printf '%s\n' clock_gettime '(__)?bzero' memset_pattern16 ;;
    *-win32) printf '%s\n' '_aligned_(malloc|free)' '(__imp_)?QueryPerformance(Counter|Frequency)' __chkstk ___chkstk_ms _fltused ;;
    *-web) printf '%s\n' emscripten_get_now __multi3 '__(stack_pointer|memory_base|table_base|indirect_function_table)' ;;
    esac
}

# link_library PLATFORM OUTPUT ARCHIVE...: links a shared library that keeps each function in $roots. There is
# no platform SDK here, so the C library's functions, which are checked by name, stay unresolved.
link_library() {
    local platform=$1 output=$2 options architecture=${1%-*}
    architecture=${architecture%_sim}
    shift 2
    case $platform in
    *-linux | *-android) options=(gnu -shared -s -z text --whole-archive -o "$output") ;;
    *-win32) options=(link /dll /noentry /machine:x64 /nodefaultlib /force:unresolved "/out:$output" "${roots[@]/#//export:}") ;;
    *-web) options=(wasm --no-entry -s --allow-undefined -o "$output" "${roots[@]/#/--export=}") ;;
    *-osx) options=(darwin -platform_version macos 11.0 11.0) ;;
    *_sim-ios) options=(darwin -platform_version ios-simulator 14.0 14.0) ;;
    *-ios) options=(darwin -platform_version ios 11.0 11.0) ;;
    esac
    [[ $platform != wasm_pthread-web ]] || options+=(--shared-memory --import-memory)
    [[ ${options[0]} != darwin ]] ||
        options+=(-arch "$architecture" -dylib -x -undefined dynamic_lookup -all_load -o "$output")
    "$llvm/rust-lld" -flavor "${options[@]}" "$@" 2>"$scratch/link.log" ||
        fail "$platform does not link: $(cat "$scratch/link.log")"
}

# check_symbols PLATFORM ARCHIVE: it exports the header's functions alone, and needs only what every program has.
check_symbols() {
    local foreign
    # Constants of COFF, which the linker merges by name, are no exports.
    diff <(declared_functions) <(symbols_of "$@" --extern-only --defined-only | grep -Ev '^__(real|xmm|ymm)@') ||
        fail "$1: the header (<) and the archive's exports (>) differ"
    foreign=$(symbols_of "$@" --undefined-only | { grep -Evx -f <(system_symbols "$1") || true; })
    [[ -z $foreign ]] || fail "$1 needs what a game may not link:" $foreign
}

# check_glibc FILE: a Linux library or program must load with glibc 2.28, and need no other library's versions.
check_glibc() {
    local needs newer
    needs=$("$llvm/llvm-readobj" --version-info "$1" | sed -n '/^VersionRequirements/,$s/^ *Name: //p')
    [[ -n $needs ]] || fail "${1##*/} names no version of glibc"
    newer=$(grep -Evx 'GLIBC_2\.([0-9]|1[0-9]|2[0-8])(\.[0-9]+)?' <<<"$needs" || true)
    [[ -z $newer ]] || fail "${1##*/} needs more than glibc 2.28:" $newer
}

# check_shared PLATFORM FILE [EXPORT]: it exports the header's functions and that one, and has only system libraries
# and LÖVE's Lua to load.
check_shared() {
    local exports needed foreign
    case $1 in
    *-win32) exports=$("$llvm/llvm-readobj" --coff-exports "$2" | sed -n 's/^ *Name: //p') ;;
    *-osx) exports=$(symbols_of "$1" "$2" --extern-only --defined-only) ;;
    *) exports=$(symbols_of "$1" "$2" --dynamic --defined-only) ;;
    esac
    diff <({ declared_functions && echo "${3:-}"; } | grep . | sort) <(sort <<<"$exports") ||
        fail "$1: the header (<) and the exports of ${2##*/} (>) differ"
    needed=$("$llvm/llvm-readobj" --needed-libs "$2" | sed -n '/^NeededLibraries/,/^]/s/^  *//p')
    [[ -n $needed ]] || fail "$1: ${2##*/} does not load the C library"
    foreign=$(grep -Eivx -e 'lib[cm]\.so(\.6)?|(kernel32|msvcrt|lua51)\.dll|/usr/lib/libSystem\.B\.dylib' \
        -e "@rpath/${2##*/}" <<<"$needed" || true)
    [[ -z $foreign ]] || fail "$1: ${2##*/} needs" $foreign
    [[ $1 != *-linux ]] || check_glibc "$2"
    if [[ $1 == *-android ]]; then
        # It was linked without Android's C library, so nothing else has checked these.
        foreign=$(symbols_of "$1" "$2" --dynamic --undefined-only | grep -Evx -f <(system_symbols "$1" | grep -v ^__) || true)
        [[ -z $foreign ]] || fail "$1: ${2##*/} needs what Android may not have:" $foreign
    fi
}
