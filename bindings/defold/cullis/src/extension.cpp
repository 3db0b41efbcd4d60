// Gives each of the engine's Lua states the native modules that require("cullis.defold") builds on.
#include "glue.h"

// The C file of every Lua host. It is included, since Defold keeps Lua's headers in another place.
#include "cullis_lua.c"

namespace {

// These calls raise no Lua error, which would jump past the end of the scope.
#define PROFILE_CALL(name, scope)                           \
    do {                                                    \
        lua_pushcfunction(L, ([](lua_State *state) -> int { \
                              DM_PROFILE(scope);            \
                              return call_##name(state);    \
                          }));                              \
        lua_setfield(L, -2, #name);                         \
    } while (false)

void add_profiler_scopes(lua_State *L) {
    PROFILE_CALL(world_step, "CullisStep");
    PROFILE_CALL(layer_next_updates, "CullisUpdates");
    PROFILE_CALL(world_next_updates, "CullisUpdates");
    PROFILE_CALL(query_sphere, "CullisQuery");
    PROFILE_CALL(query_box, "CullisQuery");
    PROFILE_CALL(query_nearest, "CullisQuery");
    PROFILE_CALL(query_ray, "CullisQuery");
    PROFILE_CALL(query_ray_all, "CullisQuery");
    PROFILE_CALL(query_circle, "CullisQuery");
    PROFILE_CALL(query_segment_2d, "CullisQuery");
    PROFILE_CALL(query_pairs, "CullisPairs");
    PROFILE_CALL(query_overlaps, "CullisPairs");
    PROFILE_CALL(query_overlaps_2d, "CullisPairs");
}

// Defold's `require` ignores package.preload, so the modules are stored as already loaded.
dmExtension::Result initialize(dmExtension::Params *params) {
    lua_State *L = params->m_L;
    lua_getglobal(L, "package");
    lua_getfield(L, -1, "loaded");

    luaopen_cullis_native(L);
    add_profiler_scopes(L);
    lua_setfield(L, -2, "cullis.native");

    lua_newtable(L);
    cullis_defold::add_tracking(L);
    cullis_defold::add_vectors(L);
    lua_setfield(L, -2, "cullis.engine");

    lua_pop(L, 2);
    return dmExtension::RESULT_OK;
}

} // namespace

DM_DECLARE_EXTENSION(CullisExtension, "Cullis", nullptr, nullptr, initialize, nullptr, nullptr, nullptr)
