// Collections and instances. Their memory is freed with them, so that valgrind sees any pointer that the glue keeps.
#include "engine.h"

#include <cstdlib>
#include <map>

struct Collection;

struct Instance {
    Collection *collection;
    dmhash_t identifier;
    Instance *parent;
    dmVMath::Point3 position, world_position;
};

struct Collection {
    dmMessage::HSocket socket;
    std::map<dmhash_t, Instance> instances;

    Instance *find(dmhash_t identifier) {
        const auto found = instances.find(identifier);
        return found == instances.end() ? nullptr : &found->second;
    }
};

static std::map<dmMessage::HSocket, Collection> collections;
// Of the script that is running. A render script has none.
static Instance *running;

using dmGameObject::HCollection;
using dmGameObject::HInstance;

#ifdef STAND_IN_COMING_SDK
// Handles are numbers, and a game object's only means something in its collection.
static HCollection handle_of(Collection *collection) { return static_cast<HCollection>(collection->socket); }
static HInstance handle_of(Instance *instance) { return instance ? instance->identifier : 0; }
static Collection &resolve(HCollection collection) { return collections.find(collection)->second; }
#define GAME_OBJECT HCollection collection, HInstance instance
#define INSTANCE resolve(collection).find(instance)
#else
static HCollection handle_of(Collection *collection) { return reinterpret_cast<HCollection>(collection); }
static HInstance handle_of(Instance *instance) { return reinterpret_cast<HInstance>(instance); }
static Collection &resolve(HCollection collection) { return *reinterpret_cast<Collection *>(collection); }
#define GAME_OBJECT HInstance instance
#define INSTANCE reinterpret_cast<::Instance *>(instance)
HCollection dmGameObject::GetCollection(GAME_OBJECT) { return handle_of(INSTANCE->collection); }
#endif

dmMessage::HSocket dmGameObject::GetMessageSocket(HCollection collection) { return resolve(collection).socket; }
dmhash_t dmGameObject::GetIdentifier(GAME_OBJECT) { return INSTANCE->identifier; }
HInstance dmGameObject::GetParent(GAME_OBJECT) { return handle_of(INSTANCE->parent); }
dmVMath::Point3 dmGameObject::GetPosition(GAME_OBJECT) { return INSTANCE->position; }
dmVMath::Point3 dmGameObject::GetWorldPosition(GAME_OBJECT) { return INSTANCE->world_position; }

HInstance dmGameObject::GetInstanceFromIdentifier(HCollection collection, dmhash_t identifier) {
    return handle_of(resolve(collection).find(identifier));
}

// The instance that a socket and an identifier on the stack name.
static Instance *find(lua_State *L, int index) {
    const auto found = collections.find(lua_tointeger(L, index));
    return found == collections.end() ? nullptr : found->second.find(lua_tointeger(L, index + 1));
}

static Instance *check_instance(lua_State *L, int index) {
    Instance *instance = find(L, index);
    if (!instance) luaL_error(L, "no such instance");
    return instance;
}

HInstance dmScript::CheckGOInstance(lua_State *L) {
    if (!running) luaL_error(L, "no instance in the script's environment");
    return handle_of(running);
}

// The headers of 2022 lack it, and the glue then does without.
namespace dmScript {
HCollection CheckCollection(lua_State *L) {
    CheckGOInstance(L);
    return handle_of(running->collection);
}
} // namespace dmScript

HInstance dmScript::CheckGOInstance(lua_State *L, int index) {
    // The engine follows a null pointer here.
    if (!running) abort();
    lua_getglobal(L, "stand_in");
    lua_getfield(L, -1, "resolve");
    lua_pushvalue(L, index);
    lua_call(L, 1, 2);
    Instance *instance = check_instance(L, -2);
    if (instance->collection != running->collection) luaL_error(L, "the instance is in another collection");
    lua_pop(L, 3);
    return handle_of(instance);
}

static dmVMath::Point3 to_point(lua_State *L, int index) {
    const float *floats = static_cast<const float *>(lua_touserdata(L, index));
    return dmVMath::Point3(floats[0], floats[1], floats[2]);
}

// create(socket, identifier, position, [parent's identifier])
static int create(lua_State *L) {
    const dmMessage::HSocket socket = luaL_checkinteger(L, 1);
    const dmhash_t identifier = luaL_checkinteger(L, 2);
    Collection &collection = collections[socket];
    collection.socket = socket;
    Instance *parent = collection.find(lua_tointeger(L, 4));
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
    Instance *instance = check_instance(L, 1);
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
            for (Instance *above = instance.parent; above; above = above->parent)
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
