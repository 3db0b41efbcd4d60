// The parts of the extension's own Lua module, "cullis.engine".
#ifndef CULLIS_DEFOLD_GLUE_H
#define CULLIS_DEFOLD_GLUE_H

// The profiler comes first, since X11, which the SDK includes, defines one of its names as a macro.
#include <dmsdk/dlib/profile.h>
#include <dmsdk/sdk.h>

#define CULLIS_LUA_HAS_HEADERS
#include "cullis_lua.h"

namespace cullis_defold {

// Each adds its functions to the table on top of the stack.
void add_tracking(lua_State *L);
void add_vectors(lua_State *L);

} // namespace cullis_defold

#endif
