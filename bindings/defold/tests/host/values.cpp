// vmath's values: userdata that hold the SDK's own types, each with the metatable that engine.lua fills.
#include "engine.h"

#include <algorithm>

static void *to_value(lua_State *L, int index, const char *type) {
    if (lua_type(L, index) != LUA_TUSERDATA || !lua_getmetatable(L, index)) return nullptr;
    luaL_getmetatable(L, type);
    const bool is_of_type = lua_rawequal(L, -1, -2);
    lua_pop(L, 2);
    return is_of_type ? lua_touserdata(L, index) : nullptr;
}

dmVMath::Vector3 *dmScript::ToVector3(lua_State *L, int index) {
    return static_cast<dmVMath::Vector3 *>(to_value(L, index, "vector3"));
}

dmVMath::Quat *dmScript::ToQuat(lua_State *L, int index) {
    return static_cast<dmVMath::Quat *>(to_value(L, index, "quat"));
}

dmVMath::Matrix4 *dmScript::ToMatrix4(lua_State *L, int index) {
    return static_cast<dmVMath::Matrix4 *>(to_value(L, index, "matrix4"));
}

// metatable(type)
static int metatable(lua_State *L) {
    luaL_newmetatable(L, luaL_checkstring(L, 1));
    return 1;
}

// new_value(type, ...): the numbers are its floats, in the order of memory.
static int new_value(lua_State *L) {
    const int count = lua_gettop(L) - 1;
    float *floats = static_cast<float *>(lua_newuserdata(L, std::max(count, 4) * sizeof(float)));
    for (int i = 0; i < count; i++) floats[i] = static_cast<float>(luaL_checknumber(L, i + 2));
    luaL_getmetatable(L, luaL_checkstring(L, 1));
    lua_setmetatable(L, -2);
    return 1;
}

// element(value, index, [number]): gives a float, after setting it if there is a number.
static int element(lua_State *L) {
    float &found = static_cast<float *>(lua_touserdata(L, 1))[luaL_checkinteger(L, 2)];
    if (lua_gettop(L) == 3) found = static_cast<float>(luaL_checknumber(L, 3));
    lua_pushnumber(L, found);
    return 1;
}

void add_values(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"metatable", metatable}, {"new_value", new_value}, {"element", element}, {nullptr, nullptr}};
    luaL_register(L, nullptr, functions);
}
