# shellcheck shell=bash
# What the Lua checks and the Lua benchmark share. Source it after lib.sh.

# Each is: the transport that `require` should pick, the version of the C API, and the command.
lua_hosts=("ffi 5.1 luajit" "c 5.1 luajit -joff" "c 5.1 lua5.1" "c 5.4 lua5.4")
rocks=$target_dir/rocks

# Installs the rock from the working tree into $rocks, as a user would.
install_rocks() {
    local version log
    need_packages luajit lua5.1 liblua5.1-0-dev lua5.4 liblua5.4-dev luarocks
    rm -rf "$rocks"
    for version in 5.1 5.4; do
        log=$(luarocks --lua-version "$version" make --tree "$rocks" cullis-*.rockspec 2>&1) ||
            fail "luarocks failed for Lua $version: $log"
    done
}

# with_rock VERSION COMMAND...: runs it where `require` finds only that rock, and the modules in the current folder.
with_rock() {
    LUA_PATH="$rocks/share/lua/$1/?.lua;./?.lua" LUA_CPATH="$rocks/lib/lua/$1/?.so" "${@:2}"
}
