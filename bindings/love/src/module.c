// The C module of the LÖVE package. A game may hold several copies of it, and each must free its own worlds, so
// each names its metatables in the registry after its own address.

#include "cullis_lua.h"

static const char *own_name(lua_State *L, const char *name) {
    static const char copy = 0;
    return lua_pushfstring(L, "%s %p", name, (const void *)&copy);
}

static int new_own_metatable(lua_State *L, const char *name) {
    int is_new = luaL_newmetatable(L, own_name(L, name));
    lua_remove(L, -2);
    return is_new;
}

static void get_own_metatable(lua_State *L, const char *name) {
    own_name(L, name);
    lua_rawget(L, LUA_REGISTRYINDEX);
}

// The index counts from the bottom of the stack.
static void *check_own_userdata(lua_State *L, int index, const char *name) {
    void *data = luaL_checkudata(L, index, own_name(L, name));
    lua_pop(L, 1);
    return data;
}

#undef luaL_getmetatable
#define luaL_getmetatable get_own_metatable
#define luaL_newmetatable new_own_metatable
#define luaL_checkudata check_own_userdata
#include "cullis_lua.c"
