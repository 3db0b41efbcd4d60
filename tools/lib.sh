# shellcheck shell=bash
# What the project's scripts share. Sourcing it stops the script at any error and moves to the project's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

root=$PWD
target_dir=${CARGO_TARGET_DIR:-$root/target}
CC=${CC:-cc}
CXX=${CXX:-c++}
warnings=(-Wall -Wextra -Wpedantic -Werror)

# The checks share one build of the C libraries. CULLIS_PROFILE=dev makes it quicker while editing.
profile=${CULLIS_PROFILE:-release}
lib_dir=$target_dir/${profile/#dev/debug}
# What a program needs besides the archive that has Rust's standard library in it.
if [[ $(uname) == Linux ]]; then system_libs=(-lpthread -ldl -lm); else system_libs=(-lpthread -lm); fi

fail() {
    echo "error: $*" >&2
    exit 1
}

# skip PART REASON: says that a part of a check cannot run here, also in the summary of tools/test.
# The part `everything` ends the script.
skip() {
    echo "SKIPPED $1: $2" >&2
    [[ -z ${CULLIS_SKIP_LOG:-} ]] || echo "$1: $2" >>"$CULLIS_SKIP_LOG"
    [[ $1 != everything ]] || exit 0
}

# need_packages PACKAGE...: installs the Debian packages that are missing, or fails and names them.
need_packages() {
    local package missing=() as_root=()
    if ! command -v apt-get >/dev/null; then
        echo "note: no apt-get here; if the next step fails, install your system's equivalent of: $*" >&2
        return
    fi
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if ((EUID != 0)); then
        as_root=(sudo)
        [[ -t 0 ]] || as_root+=(--non-interactive)
    fi
    echo "installing ${missing[*]}" >&2
    # Checks run side by side, and an update does not wait for another's lock.
    local apt=("${as_root[@]}" flock /var/lib/apt env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
    # One unreachable source fails the update, yet the others may have the packages.
    "${apt[@]}" update || true
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null ||
        fail "could not install what the tests need; run: sudo apt-get install ${missing[*]}"
}

# need_command COMMAND [PACKAGE]: installs the Debian package of a command that is not on the PATH.
need_command() {
    command -v "$1" >/dev/null || need_packages "${2:-$1}"
    command -v "$1" >/dev/null || fail "$1 is missing; install it (on Debian, the package ${2:-$1})"
}

# Leaves libcullis.a and the shared library in $lib_dir.
build_libraries() {
    cargo build --quiet --locked --profile "$profile"
}

# Leaves the no_std archive for engines at $engine_archive.
engine_archive=$target_dir/engine/libcullis.a
build_engine_archive() {
    cargo rustc --quiet --locked --package cullis-c --profile engine --no-default-features --crate-type staticlib
}

# replay FILE: the recording must have steps, and give its results again. Sets $replayed_steps.
replay() {
    local verdict
    verdict=$(cargo run --quiet --locked --manifest-path "$root/replay/Cargo.toml" -- "$1") ||
        fail "${1##*/} does not replay: $verdict"
    replayed_steps=$(grep -oE '[1-9][0-9,]* steps' <<<"$verdict" | tr -dc 0-9) || fail "${1##*/} has no steps: $verdict"
    echo "ok the replay of ${1##*/}: $replayed_steps steps"
}

# Sets $scratch to an empty folder outside the checkout, which is removed when the script ends.
make_scratch() {
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
}

# quietly COMMAND...: shows its output only if it fails. It needs $scratch.
quietly() {
    "$@" >"$scratch/log" 2>&1 || { cat "$scratch/log" && fail "failed: $*"; }
}

# refused WORDS COMMAND...: it must fail, and say these words, on however many lines. It needs $scratch.
refused() {
    ! "${@:2}" >"$scratch/log" 2>&1 || fail "${*:2} worked, and should have said: $1"
    [[ $(tr -s ' \r\n' ' ' <"$scratch/log") == *"$1"* ]] || { cat "$scratch/log" && fail "${*:2} should have said: $1"; }
}

# Takes Rust off the PATH, as on the machine of a package's user.
hide_rust() {
    local folder folders kept=
    IFS=: read -ra folders <<<"$PATH"
    for folder in "${folders[@]}"; do
        [[ -x $folder/cargo && ! -x $folder/env ]] || kept+=${kept:+:}$folder
    done
    PATH=$kept
    ! command -v cargo >/dev/null || skip "hiding cargo" "it is among the system's own programs"
}

# Prints the name of each function in the header, sorted.
declared_functions() {
    grep -v '^ *//' "$root/include/cullis.h" | grep -o 'cullis_[a-z0-9_]*(' | tr -d '(' | sort
}

# memcheck PROGRAM: runs it under valgrind, and fails on any bad access or leak.
memcheck() {
    if [[ $(uname) != Linux ]]; then
        skip valgrind "it needs Linux"
        return
    fi
    need_command valgrind
    valgrind --quiet --error-exitcode=1 --leak-check=full "$@" >/dev/null || fail "${1##*/} failed under valgrind"
}

# extract_snippets FILE LANGUAGE FOLDER: writes each fenced block of a Markdown file to
# FOLDER/<file>-<line>.<language>.
extract_snippets() {
    awk -v language="$2" -v prefix="$3/$(basename "$1" .md)-" '
        /^```/ { close(out); out = $0 == "```" language ? prefix FNR "." language : ""; next }
        out { print > out }' "$1"
}
