// Moves objects to where their game objects are.
// An instance can be deleted and a collection unloaded at any time, so neither is kept: only their names are.
#include "game_objects.h"

#include <new>

using namespace cullis_defold;

namespace {

const char TRACKER_TYPE[] = "cullis.tracker";

struct Link {
    dmhash_t game_object;
    CullisId id;
};

template <typename T> void append(dmArray<T> &array, const T &value) {
    if (array.Full()) array.SetCapacity(2 * array.Capacity() + 64);
    array.Push(value);
}

class Tracker {
public:
    dmMessage::HSocket collection_name = 0;

    uint32_t size() const { return links_.Size(); }

    void link(CullisId id, dmhash_t game_object) {
        unlink(id);
        while (places_.Size() <= CULLIS_ID_INDEX(id)) append(places_, 0u);
        append(links_, Link{game_object, id});
        places_[CULLIS_ID_INDEX(id)] = links_.Size();
    }

    void unlink(CullisId id) {
        const uint32_t index = CULLIS_ID_INDEX(id);
        if (index >= places_.Size() || places_[index] == 0) return;
        uint32_t hole = places_[index] - 1;
        // Those that have had their turn stay in front, so that none loses one.
        if (hole < done_) hole = fill(hole, --done_);
        fill(hole, links_.Size() - 1);
        links_.Pop();
        places_[index] = 0;
    }

    // The link whose turn it is. There must be one.
    Link next() {
        if (done_ == links_.Size()) done_ = 0;
        return links_[done_++];
    }

    // Links outlive their objects' removal until they are met, so this drops some to find out.
    bool has_objects(const CullisWorld *world) {
        while (!links_.Empty() && !cullis_object_is_tracked(world, links_.Back().id)) unlink(links_.Back().id);
        return !links_.Empty();
    }

private:
    uint32_t fill(uint32_t hole, uint32_t from) {
        if (hole == from) return from;
        links_[hole] = links_[from];
        places_[CULLIS_ID_INDEX(links_[hole].id)] = hole + 1;
        return from;
    }

    dmArray<Link> links_;
    // By an id's dense index: the place of its link, counted from 1, or 0.
    dmArray<uint32_t> places_;
    // How many links, at the front, have had their turn in this round.
    uint32_t done_ = 0;
};

Tracker &check_tracker(lua_State *L) { return *static_cast<Tracker *>(luaL_checkudata(L, 1, TRACKER_TYPE)); }

CullisId check_id(lua_State *L, int index) { return static_cast<CullisId>(luaL_checknumber(L, index)); }

CullisStatus move_to(CullisWorld *world, CullisId id, Collection collection, GameObject instance) {
    // The engine works world positions out after the scripts, so they are a frame old. Only a child needs one.
    const dmVMath::Point3 position =
        parent_of(collection, instance) ? world_position_of(collection, instance) : position_of(collection, instance);
    return cullis_object_move(world, id, position.getX(), position.getY(), position.getZ());
}

int push_problem(lua_State *L, const char *problem) {
    lua_pushstring(L, problem);
    return 1;
}

int push_refusal(lua_State *L, const CullisWorld *world) {
    lua_pushfstring(L, "%s; give the game object a position that the world can hold", cullis_world_last_error(world));
    return 1;
}

// check_script(): raises the engine's error in a script that has no game object.
int check_script(lua_State *L) {
    check_collection(L);
    return 0;
}

// track(tracker, handle, id, game_object): gives nothing, or what went wrong.
int track(lua_State *L) {
    Tracker &tracker = check_tracker(L);
    CullisWorld *world = cullis_lua_to_world(L, 2);
    const CullisId id = check_id(L, 3);
    // First, since the call with an index crashes in a script that has no game object.
    const Collection collection = check_collection(L);
    const dmMessage::HSocket collection_name = dmGameObject::GetMessageSocket(collection);
    const GameObject instance = dmScript::CheckGOInstance(L, 4);
    if (collection_name != tracker.collection_name && tracker.has_objects(world))
        return push_problem(L, "the world tracks the game objects of another collection; make a world for each");
    if (move_to(world, id, collection, instance) != CULLIS_OK) return push_refusal(L, world);
    tracker.collection_name = collection_name;
    tracker.link(id, identifier_of(collection, instance));
    return 0;
}

// untrack(tracker, id)
int untrack(lua_State *L) {
    check_tracker(L).unlink(check_id(L, 2));
    return 0;
}

// follow(tracker, handle, budget, deleted): moves up to `budget` objects, and appends to `deleted` the ids of those
// whose game objects are gone. Gives nothing, or what went wrong and the id that it concerns.
int follow(lua_State *L) {
    Tracker &tracker = check_tracker(L);
    CullisWorld *world = cullis_lua_to_world(L, 2);
    const lua_Number budget = luaL_checknumber(L, 3);
    luaL_checktype(L, 4, LUA_TTABLE);
    if (!tracker.has_objects(world)) return 0;
    const Collection collection = check_collection(L);
    if (dmGameObject::GetMessageSocket(collection) != tracker.collection_name)
        return push_problem(L, "the world tracks the game objects of another collection; step it from a script there");

    DM_PROFILE("CullisTracking");
    CullisId refused = 0;
    const uint32_t turns = budget < tracker.size() ? static_cast<uint32_t>(budget) : tracker.size();
    for (uint32_t turn = 0; turn < turns; turn++) {
        const Link link = tracker.next();
        const GameObject instance = dmGameObject::GetInstanceFromIdentifier(collection, link.game_object);
        if (!cullis_object_is_tracked(world, link.id)) {
            tracker.unlink(link.id);
        } else if (!instance) {
            tracker.unlink(link.id);
            lua_pushnumber(L, link.id);
            lua_rawseti(L, 4, static_cast<int>(lua_objlen(L, 4)) + 1);
        } else if (move_to(world, link.id, collection, instance) != CULLIS_OK) {
            refused = link.id;
        }
    }
    if (!refused) return 0;
    push_refusal(L, world);
    lua_pushnumber(L, refused);
    return 2;
}

int new_tracker(lua_State *L) {
    new (lua_newuserdata(L, sizeof(Tracker))) Tracker();
    luaL_getmetatable(L, TRACKER_TYPE);
    lua_setmetatable(L, -2);
    return 1;
}

// A tracker is left empty rather than dead, since another finalizer may still reach it.
int collect_tracker(lua_State *L) {
    Tracker &tracker = check_tracker(L);
    tracker.~Tracker();
    new (&tracker) Tracker();
    return 0;
}

} // namespace

void cullis_defold::add_tracking(lua_State *L) {
    luaL_newmetatable(L, TRACKER_TYPE);
    lua_pushcfunction(L, collect_tracker);
    lua_setfield(L, -2, "__gc");
    lua_pop(L, 1);

    static const luaL_Reg functions[] = {{"new_tracker", new_tracker}, {"check_script", check_script},
                                         {"track", track},             {"untrack", untrack},
                                         {"follow", follow},           {nullptr, nullptr}};
    luaL_register(L, nullptr, functions);
}
