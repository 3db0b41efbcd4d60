// Collections and instances. Their memory is freed with them, so that valgrind sees any pointer that the glue keeps.
#include "engine.h"

#include <cstdlib>
#include <map>

namespace dmGameObject {

struct Instance {
    HCollection collection;
    dmhash_t identifier;
    HInstance parent;
    dmVMath::Point3 position, world_position;
};

struct CollectionHandle {
    dmMessage::HSocket socket;
    std::map<dmhash_t, Instance> instances;
};

HCollection GetCollection(HInstance instance) { return instance->collection; }
dmMessage::HSocket GetMessageSocket(HCollection collection) { return collection->socket; }
dmhash_t GetIdentifier(HInstance instance) { return instance->identifier; }
HInstance GetParent(HInstance instance) { return instance->parent; }
dmVMath::Point3 GetPosition(HInstance instance) { return instance->position; }
dmVMath::Point3 GetWorldPosition(HInstance instance) { return instance->world_position; }

HInstance GetInstanceFromIdentifier(HCollection collection, dmhash_t identifier) {
    const auto found = collection->instances.find(identifier);
    return found == collection->instances.end() ? nullptr : &found->second;
}

} // namespace dmGameObject

using namespace dmGameObject;

static std::map<dmMessage::HSocket, CollectionHandle> collections;
// Of the script that is running. A render script has none.
static HInstance running;

// The instance that a socket and an identifier on the stack name.
static HInstance find(lua_State *L, int index) {
    const auto found = collections.find(lua_tointeger(L, index));
    return found == collections.end() ? nullptr
                                      : GetInstanceFromIdentifier(&found->second, lua_tointeger(L, index + 1));
}

static HInstance check_instance(lua_State *L, int index) {
    HInstance instance = find(L, index);
    if (!instance) luaL_error(L, "no such instance");
    return instance;
}

HInstance dmScript::CheckGOInstance(lua_State *L) {
    if (!running) luaL_error(L, "the script has no game object");
    return running;
}

HInstance dmScript::CheckGOInstance(lua_State *L, int index) {
    // The engine follows a null pointer here.
    if (!running) abort();
    lua_getglobal(L, "stand_in");
    lua_getfield(L, -1, "resolve");
    lua_pushvalue(L, index);
    lua_call(L, 1, 2);
    HInstance instance = check_instance(L, -2);
    if (instance->collection != running->collection) luaL_error(L, "the instance is in another collection");
    lua_pop(L, 3);
    return instance;
}

static dmVMath::Point3 to_point(lua_State *L, int index) {
    const float *floats = static_cast<const float *>(lua_touserdata(L, index));
    return dmVMath::Point3(floats[0], floats[1], floats[2]);
}

// create(socket, identifier, position, [parent's identifier])
static int create(lua_State *L) {
    const dmMessage::HSocket socket = luaL_checkinteger(L, 1);
    const dmhash_t identifier = luaL_checkinteger(L, 2);
    CollectionHandle &collection = collections[socket];
    collection.socket = socket;
    HInstance parent = GetInstanceFromIdentifier(&collection, lua_tointeger(L, 4));
    const dmVMath::Point3 position = to_point(L, 3);
    collection.instances[identifier] = Instance{&collection, identifier, parent, position, position};
    return 0;
}

// set_position(socket, identifier, position)
static int set_position(lua_State *L) {
    check_instance(L, 1)->position = to_point(L, 3);
    return 0;
}

// delete(socket, identifier), for an instance without children.
static int delete_instance(lua_State *L) {
    HInstance instance = check_instance(L, 1);
    instance->collection->instances.erase(dmhash_t{instance->identifier});
    return 0;
}

// unload(socket)
static int unload(lua_State *L) {
    collections.erase(luaL_checkinteger(L, 1));
    return 0;
}

// run_as([socket, identifier])
static int run_as(lua_State *L) {
    running = find(L, 1);
    return 0;
}

static int update_transforms(lua_State *) {
    for (auto &collection : collections) {
        for (auto &entry : collection.second.instances) {
            Instance &instance = entry.second;
            instance.world_position = instance.position;
            for (HInstance above = instance.parent; above; above = above->parent)
                instance.world_position += dmVMath::Vector3(above->position);
        }
    }
    return 0;
}

void add_game_objects(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"create", create}, {"set_position", set_position},           {"delete", delete_instance}, {"unload", unload},
        {"run_as", run_as}, {"update_transforms", update_transforms}, {nullptr, nullptr}};
    luaL_register(L, nullptr, functions);
}
