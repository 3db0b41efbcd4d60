# shellcheck shell=bash
# LuaJIT's sources: the headers for the module, and an interpreter for platforms that are emulated here.
# Source it after tools/link.sh.

luajit_version=210.7.5+63c8f1a

luajit_sources() {
    echo "$(crate_source luajit-src "$luajit_version")/luajit2"
}

# need_luajit PLATFORM: sets the array $luajit to a command that runs that platform's LuaJIT.
need_luajit() {
    local folder=$cache/luajit-$luajit_version-$1 program=luajit options=()
    if [[ $1 == "$(host_platform)" ]]; then
        need_command luajit
        luajit=("$(command -v luajit)")
        return
    fi
    need_emulator "$1"
    [[ $1 != *-win32 ]] || program=luajit.exe options=(TARGET_SYS=Windows)
    if [[ ! -f $folder/src/$program ]]; then
        need_gcc "$1"
        need_command make
        rm -rf "$folder"
        cp -R "$(luajit_sources)" "$folder"
        quietly make -C "$folder/src" HOST_CC="$CC" CROSS="${gcc%gcc}" CCOPT=-O1 "${options[@]}"
    fi
    luajit=("${emulator[@]}" "$folder/src/$program")
}
