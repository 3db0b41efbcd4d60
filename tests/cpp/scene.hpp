// What the C++ tests share.
#pragma once

#include <set>
#include <vector>

#include "../c/check.h"
#include "cullis.hpp"

using namespace cullis;

#define MUST(result) OK((result).code())

template <class T> T value_of(const Result<T> &result) {
    MUST(result);
    return result.value;
}

// Without budgets, and looking at x and y from -100 to 100.
inline World flat_world() {
    World world;
    MUST(world.status());
    remove_budgets(world.handle());
    MUST(world.set_camera_2d(main_view, -100, -100, 100, 100));
    return world;
}

// With a right angle of view, a screen size is the radius over the distance.
inline World perspective_world() {
    World world = flat_world();
    MUST(world.set_camera_pose(main_view, {{0, 0, 0}, {0, 0, 0, 1}, 1.5707964f, 1, 0.1f, INFINITY}));
    return world;
}

inline Id ball_at(World &world, float x, float y, float z) { return value_of(world.add_sphere({{x, y, z}, 1})); }

inline bool has_only(const List<Id> &list, const std::set<Id> &ids) {
    return list && list.size() == ids.size() && std::set<Id>(list.begin(), list.end()) == ids;
}

// Steps, and compares what the main view sees.
inline bool sees_only(World &world, const std::set<Id> &ids) {
    MUST(world.step(1.0 / 60));
    return has_only(world.visible(), ids);
}
