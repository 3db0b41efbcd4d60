// A stand-in for the Defold engine: the few dmsdk functions that the glue calls, and a Lua table, `stand_in`,
// on which engine.lua builds the engine's scripting.
#ifndef STAND_IN_ENGINE_H
#define STAND_IN_ENGINE_H

#include <dmsdk/dlib/profile.h>
#include <dmsdk/sdk.h>

// Each adds its functions to the table on top of the stack.
void add_game_objects(lua_State *L);
void add_values(lua_State *L);

#endif
