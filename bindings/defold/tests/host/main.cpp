// `host SCRIPT ARGUMENT...` starts the extension as the engine does, and runs a Lua script.
#include "engine.h"

#include <algorithm>
#include <map>
#include <string>

extern "C" void luaL_openlibs(lua_State *L);
extern "C" void CullisExtension();

static dmExtension::Result (*initialize_extension)(dmExtension::Params *);
static std::map<std::string, int> scopes_started;
static int open_scopes;

dmExtension::Params::Params() : m_ConfigFile(nullptr), m_L(nullptr) {}

void dmExtension::Register(Desc *, uint32_t, const char *, Result (*)(AppParams *), Result (*)(AppParams *),
                           Result (*initialize)(Params *), Result (*)(Params *), Result (*)(Params *),
                           void (*)(Params *, const Event *)) {
    initialize_extension = initialize;
}

void dmProfile::ProfileScope::StartScope(const char *name, uint64_t *) {
    scopes_started[name]++;
    open_scopes++;
}

void dmProfile::ProfileScope::EndScope() { open_scopes--; }

void dmArrayUtil::SetCapacity(uint32_t capacity, uint32_t type_size, uintptr_t *first, uintptr_t *last,
                              uintptr_t *end) {
    const size_t bytes = size_t{capacity} * type_size, used = std::min<size_t>(*end - *first, bytes);
    uint8_t *old_block = reinterpret_cast<uint8_t *>(*first), *block = bytes ? new uint8_t[bytes] : nullptr;
    std::copy_n(old_block, used, block);
    delete[] old_block;
    *first = reinterpret_cast<uintptr_t>(block);
    *last = *first + bytes;
    *end = *first + used;
}

// scopes(name): how often a profiler scope was started, and how many scopes are open.
static int scopes(lua_State *L) {
    const char *name = luaL_checkstring(L, 1);
    lua_pushinteger(L, scopes_started[name]);
    lua_pushinteger(L, open_scopes);
    return 2;
}

int main(int count, char **arguments) {
    dmExtension::Params params;
    lua_State *L = params.m_L = luaL_newstate();
    luaL_openlibs(L);
    CullisExtension();
    if (count < 2 || initialize_extension(&params) != dmExtension::RESULT_OK || lua_gettop(L) != 0) {
        fputs("no script was given, or the extension failed or left values on the stack\n", stderr);
        return 1;
    }

    lua_newtable(L);
    add_game_objects(L);
    add_values(L);
    lua_pushcfunction(L, scopes);
    lua_setfield(L, -2, "scopes");
    lua_setglobal(L, "stand_in");

    int status = luaL_loadfile(L, arguments[1]);
    if (status == 0) {
        for (int i = 2; i < count; i++) lua_pushstring(L, arguments[i]);
        status = lua_pcall(L, count - 2, 0, 0);
    }
    if (status != 0) fprintf(stderr, "%s\n", lua_tostring(L, -1));
    lua_close(L);
    return status != 0;
}
