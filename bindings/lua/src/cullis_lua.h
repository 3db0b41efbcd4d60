// For a host that compiles cullis_lua.c into itself. The guide is docs/lua.md.
// Define CULLIS_LUA_HAS_HEADERS if the host has already included its own lua.h and lauxlib.h.

#ifndef CULLIS_LUA_H
#define CULLIS_LUA_H

#include "cullis.h"

#ifdef __cplusplus
extern "C" {
#endif

#ifndef CULLIS_LUA_HAS_HEADERS
#include <lauxlib.h>
#include <lua.h>
#endif

// Pushes the C module, which belongs in package.loaded["cullis.native"]. It sets no global.
int luaopen_cullis_native(lua_State *L);

// The world behind a value that world:get_handle() gave. Null if it was destroyed, or for any other value.
CullisWorld *cullis_lua_to_world(lua_State *L, int index);

#ifdef __cplusplus
}
#endif

#endif
