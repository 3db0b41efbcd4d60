// Turns vmath's values into the plain numbers that the Lua layer takes.
#include "glue.h"

namespace {

// The SDK's types claim an alignment of 16 that Lua's userdata lack, so they are read as the floats that they are.
static_assert(sizeof(dmVMath::Matrix4) == 16 * sizeof(float), "a matrix is four columns of four floats");

lua_Number element(const void *value, int index) { return static_cast<const float *>(value)[index]; }

int push_elements(lua_State *L, const void *vector, int count) {
    if (!vector) return 0;
    for (int i = 0; i < count; i++) lua_pushnumber(L, element(vector, i));
    return count;
}

// spread(pattern, ...): gives its arguments back, with vectors as numbers. The pattern has a letter for each
// result: at "v" a vector3 may stand for three, at "p" for two, and at "q" a quaternion for four.
int spread(lua_State *L) {
    size_t length;
    const char *pattern = luaL_checklstring(L, 1, &length);
    const int last = lua_gettop(L);
    luaL_checkstack(L, last + static_cast<int>(length), "too many arguments");
    size_t results = 0;
    for (int argument = 2; argument <= last; argument++) {
        const char letter = results < length && lua_type(L, argument) == LUA_TUSERDATA ? pattern[results] : '-';
        int pushed = 0;
        if (letter == 'q') pushed = push_elements(L, dmScript::ToQuat(L, argument), 4);
        if (letter == 'v') pushed = push_elements(L, dmScript::ToVector3(L, argument), 3);
        if (letter == 'p') pushed = push_elements(L, dmScript::ToVector3(L, argument), 2);
        if (!pushed) lua_pushvalue(L, argument);
        results += pushed ? pushed : 1;
    }
    return static_cast<int>(results);
}

// flatten(value, list): gives a matrix4 as `list`, filled column by column, and any other value as it is.
int flatten(lua_State *L) {
    luaL_checktype(L, 2, LUA_TTABLE);
    const void *matrix = dmScript::ToMatrix4(L, 1);
    for (int i = 0; matrix && i < 16; i++) {
        lua_pushnumber(L, element(matrix, i));
        lua_rawseti(L, 2, i + 1);
    }
    lua_pushvalue(L, matrix ? 2 : 1);
    return 1;
}

} // namespace

void cullis_defold::add_vectors(lua_State *L) {
    static const luaL_Reg functions[] = {{"spread", spread}, {"flatten", flatten}, {nullptr, nullptr}};
    luaL_register(L, nullptr, functions);
}
