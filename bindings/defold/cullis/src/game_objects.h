// The dmGameObject calls whose signatures differ between versions of Defold. Today most take a game object alone.
// A coming SDK puts its collection first, and may have no way from a game object to its collection.
#ifndef CULLIS_DEFOLD_GAME_OBJECTS_H
#define CULLIS_DEFOLD_GAME_OBJECTS_H

#include "glue.h"

#include <dmsdk/gameobject/gameobject.h>
#include <dmsdk/gamesys/script.h>

namespace cullis_defold {

using Collection = dmGameObject::HCollection;
using GameObject = decltype(dmScript::CheckGOInstance(nullptr));

// A template may call a function that does not fit, but not one that has no declaration. These never fit.
namespace absent {
void CheckCollection();
void GetCollection();
} // namespace absent

namespace sdk {
using namespace absent;
using namespace dmGameObject;
using namespace dmScript;
} // namespace sdk

// Of each pair below, a last argument of 0 picks the first if the SDK has its call.

template <typename State> auto check_collection(State *L, int) -> decltype(sdk::CheckCollection(L)) {
    return sdk::CheckCollection(L);
}
template <typename State> Collection check_collection(State *L, long) {
    return sdk::GetCollection(dmScript::CheckGOInstance(L));
}

// The calling script's. It raises a Lua error in a script that has no game object.
inline Collection check_collection(lua_State *L) { return check_collection(L, 0); }

#define CULLIS_EITHER_FORM(Result, name, Call)                                                                   \
    template <typename Object>                                                                                   \
    auto name(Collection collection, Object object, int)->decltype(Result(sdk::Call(collection, object))) {      \
        return sdk::Call(collection, object);                                                                    \
    }                                                                                                            \
    template <typename Object> Result name(Collection, Object object, long) { return sdk::Call(object); }        \
    inline Result name(Collection collection, GameObject object) { return name(collection, object, 0); }

CULLIS_EITHER_FORM(dmhash_t, identifier_of, GetIdentifier)
CULLIS_EITHER_FORM(GameObject, parent_of, GetParent)
CULLIS_EITHER_FORM(dmVMath::Point3, position_of, GetPosition)
CULLIS_EITHER_FORM(dmVMath::Point3, world_position_of, GetWorldPosition)

#undef CULLIS_EITHER_FORM

} // namespace cullis_defold

#endif
