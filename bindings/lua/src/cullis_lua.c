// The transport over the Lua C API, for Lua 5.1 to 5.4 and LuaJIT, as C99 or C++11.
// It only copies: cullis/transport.lua says what each function does. Like an FFI, it trusts the Lua layer, its
// one caller, to pass a call buffers that are large enough.

#include "cullis_lua.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

#if LUA_VERSION_NUM >= 502
#define raw_length lua_rawlen
#else
#define raw_length lua_objlen
#endif

#if LUA_VERSION_NUM >= 503
#define push_unsigned(L, value) lua_pushinteger(L, (lua_Integer)(value))
#define to_u32(L, index) ((uint32_t)lua_tointeger(L, index))
#else
// Here a lua_Integer may have only 31 bits and a sign.
#define push_unsigned(L, value) lua_pushnumber(L, (lua_Number)(value))
#define to_u32(L, index) ((uint32_t)(int64_t)lua_tonumber(L, index))
#endif

#define HANDLE_TYPE "cullis.handle"
#define WORD 4

// The library refuses NaN, and the Lua layer then names the value, so good calls pay for no other check.
static lua_Number to_real(lua_State *L, int index) {
    return lua_type(L, index) == LUA_TNUMBER ? lua_tonumber(L, index) : (lua_Number)NAN;
}

static CullisWorld *unchecked_world(lua_State *L, int index) {
    CullisWorld **handle = (CullisWorld **)lua_touserdata(L, index);
    return handle ? *handle : NULL;
}

CullisWorld *cullis_lua_to_world(lua_State *L, int index) {
    if (lua_type(L, index) != LUA_TUSERDATA || !lua_getmetatable(L, index)) return NULL;
    luaL_getmetatable(L, HANDLE_TYPE);
    int is_handle = lua_rawequal(L, -1, -2);
    lua_pop(L, 2);
    return is_handle ? unchecked_world(L, index) : NULL;
}

static int create(lua_State *L) {
    const CullisWorldConfig *config = (const CullisWorldConfig *)lua_touserdata(L, 1);
    // The handle comes first, so that Lua running out of memory leaks no world.
    CullisWorld **handle = (CullisWorld **)lua_newuserdata(L, sizeof *handle);
    *handle = NULL;
    luaL_getmetatable(L, HANDLE_TYPE);
    lua_setmetatable(L, -2);
    lua_pushinteger(L, cullis_world_create(config, handle));
    return 2;
}

static int destroy(lua_State *L) {
    CullisWorld **handle = (CullisWorld **)luaL_checkudata(L, 1, HANDLE_TYPE);
    cullis_world_destroy(*handle);
    *handle = NULL;
    return 0;
}

static int last_error(lua_State *L) {
    lua_pushstring(L, cullis_world_last_error(unchecked_world(L, 1)));
    return 1;
}

static int status_message(lua_State *L) {
    lua_pushstring(L, cullis_status_message((CullisStatus)luaL_checkinteger(L, 1)));
    return 1;
}

static int is_recording(lua_State *L) {
    lua_pushboolean(L, cullis_world_is_recording(unchecked_world(L, 1)));
    return 1;
}

static int buffer(lua_State *L) {
    size_t words = to_u32(L, 1);
    luaL_argcheck(L, words <= (size_t)-1 / WORD, 1, "too large");
    memset(lua_newuserdata(L, words * WORD), 0, words * WORD);
    return 1;
}

// The buffer that is the first argument, which must hold this many bytes.
static char *check_buffer(lua_State *L, uint64_t bytes) {
    char *data = (char *)lua_touserdata(L, 1);
    luaL_argcheck(L, data && bytes <= raw_length(L, 1), 1, "not a buffer of that size");
    return data;
}

static int first_u32(lua_State *L) {
    uint32_t value;
    memcpy(&value, check_buffer(L, sizeof value), sizeof value);
    push_unsigned(L, value);
    return 1;
}

static int read_string(lua_State *L) {
    uint32_t bytes = to_u32(L, 2);
    lua_pushlstring(L, check_buffer(L, bytes), bytes);
    return 1;
}

static int put_floats(lua_State *L) {
    int count = lua_gettop(L) - 1;
    float *floats = (float *)(void *)check_buffer(L, (uint64_t)count * WORD);
    for (int i = 0; i < count; i++) floats[i] = (float)to_real(L, i + 2);
    return 0;
}

static int copy_borrowed(lua_State *L) {
    size_t bytes = (size_t)to_u32(L, 3) * WORD;
    const void **source = (const void **)lua_touserdata(L, 2);
    luaL_argcheck(L, source, 2, "not a buffer");
    if (bytes) memcpy(check_buffer(L, bytes), *source, bytes);
    return 0;
}

// The arguments (buffer, first, stride, count, list) of the functions that copy a column.
typedef struct Column {
    char *at;
    size_t stride;
    int count;
} Column;

enum { LIST = 5, ITEMS = 6 };

static Column check_column(lua_State *L, size_t element_size) {
    uint64_t first = to_u32(L, 2), stride = to_u32(L, 3), count = to_u32(L, 4);
    luaL_checktype(L, LIST, LUA_TTABLE);
    char *data = check_buffer(L, count ? (first + stride * (count - 1)) * WORD + element_size : 0);
    Column column = {count ? data + first * WORD : data, (size_t)stride * WORD, (int)count};
    return column;
}

#define READER(name, type, push)                                                 \
    static int name(lua_State *L) {                                              \
        Column column = check_column(L, sizeof(type));                           \
        for (int i = 0; i < column.count; i++) {                                 \
            type value;                                                          \
            memcpy(&value, column.at + (size_t)i * column.stride, sizeof value); \
            push(L, value);                                                      \
            lua_rawseti(L, LIST, i + 1);                                         \
        }                                                                        \
        return 0;                                                                \
    }

#define WRITER(name, type, convert)                                              \
    static int name(lua_State *L) {                                              \
        Column column = check_column(L, sizeof(type));                           \
        for (int i = 0; i < column.count; i++) {                                 \
            lua_rawgeti(L, LIST, i + 1);                                         \
            type value = (type)convert(L, -1);                                   \
            lua_pop(L, 1);                                                       \
            memcpy(column.at + (size_t)i * column.stride, &value, sizeof value); \
        }                                                                        \
        return 0;                                                                \
    }

#define push_item(L, id) lua_rawgeti(L, ITEMS, (int)CULLIS_ID_INDEX(id))

READER(read_u32, uint32_t, push_unsigned)
READER(read_u64, uint64_t, push_unsigned)
READER(read_f32, float, lua_pushnumber)
READER(read_f64, double, lua_pushnumber)
READER(copy_items, CullisId, push_item)
WRITER(write_u32, uint32_t, to_u32)
WRITER(write_u64, uint64_t, lua_tonumber)
WRITER(write_f32, float, to_real)

static int read_items(lua_State *L) {
    luaL_checktype(L, ITEMS, LUA_TTABLE);
    return copy_items(L);
}

typedef struct UpdateReader {
    CullisWorld **handle;
    const char *batch;
    uint32_t position, count;
} UpdateReader;

// The upvalues of next_update: the arguments of update_reader, which keep the pointers above alive, and then that.
enum { UP_HANDLE = 1, UP_BATCH, UP_ITEMS, UP_STATES, UP_PULL, UP_READER };

// A large world's items are not in the cache. Asked for together they arrive together, not one for each turn.
static void prefetch_items(lua_State *L, const UpdateReader *reader) {
#ifdef __GNUC__
    for (uint32_t i = 0; i < reader->count; i++) {
        CullisId id;
        memcpy(&id, reader->batch + i * sizeof(CullisUpdate) + offsetof(CullisUpdate, id), sizeof id);
        lua_rawgeti(L, lua_upvalueindex(UP_ITEMS), (int)CULLIS_ID_INDEX(id));
        __builtin_prefetch(lua_topointer(L, -1));
        lua_pop(L, 1);
    }
#else
    (void)L, (void)reader;
#endif
}

// Written in Lua, this loop would take most of a frame under an interpreter.
static int next_update(lua_State *L) {
    UpdateReader *reader = (UpdateReader *)lua_touserdata(L, lua_upvalueindex(UP_READER));
    CullisUpdate update;
    do {
        if (reader->position == reader->count) {
            lua_settop(L, 1);
            lua_pushvalue(L, lua_upvalueindex(UP_PULL));
            lua_pushvalue(L, 1);
            lua_call(L, 1, 1);
            reader->position = 0;
            reader->count = to_u32(L, -1);
            if (reader->count == 0) return 0;
            prefetch_items(L, reader);
        }
        memcpy(&update, reader->batch + reader->position++ * sizeof update, sizeof update);
    } while (!cullis_object_is_tracked(*reader->handle, update.id));
    const uint32_t known_flags = CULLIS_UPDATE_ENTERED | CULLIS_UPDATE_OVERDUE | CULLIS_UPDATE_HIDDEN;
    lua_rawgeti(L, lua_upvalueindex(UP_ITEMS), (int)CULLIS_ID_INDEX(update.id));
    lua_pushnumber(L, update.dt);
    lua_pushnumber(L, update.distance);
    lua_pushnumber(L, update.screen_size);
    push_unsigned(L, update.band);
    lua_rawgeti(L, lua_upvalueindex(UP_STATES), (int)(update.flags & known_flags) + 1);
    return 6;
}

static int drop_rest(lua_State *L) {
    UpdateReader *reader = (UpdateReader *)lua_touserdata(L, lua_upvalueindex(1));
    push_unsigned(L, reader->count - reader->position);
    reader->count = reader->position;
    return 1;
}

static int update_reader(lua_State *L) {
    UpdateReader fresh = {(CullisWorld **)luaL_checkudata(L, UP_HANDLE, HANDLE_TYPE), NULL, 0, 0};
    fresh.batch = (const char *)lua_touserdata(L, UP_BATCH);
    luaL_checktype(L, UP_ITEMS, LUA_TTABLE);
    luaL_checktype(L, UP_STATES, LUA_TTABLE);
    lua_settop(L, UP_PULL);
    *(UpdateReader *)lua_newuserdata(L, sizeof fresh) = fresh;
    for (int i = 1; i <= UP_READER; i++) lua_pushvalue(L, i);
    lua_pushcclosure(L, next_update, UP_READER);
    lua_pushvalue(L, UP_READER);
    lua_pushcclosure(L, drop_rest, 1);
    return 2;
}

#define WORLD(index) unchecked_world(L, index)
#define BUFFER(index, type) ((type)lua_touserdata(L, index))
#define U32(index) to_u32(L, index)
#define U64(index) ((uint64_t)lua_tonumber(L, index))
#define F32(index) ((float)to_real(L, index))
#define F64(index) ((double)to_real(L, index))
#define CALL(name, arguments)                        \
    static int call_##name(lua_State *L) {           \
        lua_pushinteger(L, cullis_##name arguments); \
        return 1;                                    \
    }
#include "cullis_lua_calls.h"
#undef CALL

#define OWN(name) {#name, name},
#define CALL(name, arguments) {#name, call_##name},
static const luaL_Reg functions[] = {
    OWN(create) OWN(destroy) OWN(last_error) OWN(status_message) OWN(is_recording)
    OWN(buffer) OWN(first_u32) OWN(read_string) OWN(put_floats) OWN(copy_borrowed) OWN(update_reader)
    OWN(read_u32) OWN(read_u64) OWN(read_f32) OWN(read_f64) OWN(read_items)
    OWN(write_u32) OWN(write_u64) OWN(write_f32)
#include "cullis_lua_calls.h"
    {NULL, NULL}};

// A host may include this file in one of its own.
#undef WORD
#undef WORLD
#undef BUFFER
#undef U32
#undef U64
#undef F32
#undef F64
#undef CALL
#undef OWN

int luaopen_cullis_native(lua_State *L) {
    luaL_newmetatable(L, HANDLE_TYPE);
    lua_pushcfunction(L, destroy);
    lua_setfield(L, -2, "__gc");
    lua_pop(L, 1);

    lua_newtable(L);
    for (const luaL_Reg *entry = functions; entry->name; entry++) {
        lua_pushcfunction(L, entry->func);
        lua_setfield(L, -2, entry->name);
    }
    lua_pushstring(L, "c");
    lua_setfield(L, -2, "name");
    // The module offers no more than the older of its header and its library.
    uint32_t library = cullis_library_version();
    int is_served = library / 1000000 == CULLIS_VERSION_MAJOR && library > CULLIS_VERSION;
    push_unsigned(L, is_served ? CULLIS_VERSION : library);
    lua_setfield(L, -2, "version");
    return 1;
}
