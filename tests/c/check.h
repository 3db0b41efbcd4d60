// What the C and C++ tests share. Each test file is a program that stops at its first failure.
#ifndef CHECK_H
#define CHECK_H

#include <math.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cullis.h"

#define CHECK(condition) check_at(__FILE__, __LINE__, (condition), #condition, "is false")
#define GIVES(status, call) gives_at(__FILE__, __LINE__, (status), (call), #call)
#define OK(call) GIVES(CULLIS_OK, call)

static inline void check_at(const char *file, int line, bool holds, const char *what, const char *detail) {
    if (holds) return;
    fprintf(stderr, "%s:%d: %s: %s\n", file, line, what, detail);
    exit(1);
}

static inline void gives_at(const char *file, int line, CullisStatus wanted, CullisStatus got, const char *call) {
    check_at(file, line, got == wanted, call, cullis_status_message(got));
}

// A world in which no result depends on a clock, and nothing lingers before it exits.
static inline void remove_budgets(CullisWorld *world) {
    CullisWorldConfig config;
    OK(cullis_world_get_config(world, &config, sizeof config));
    config.search_budget = config.ingest_budget = INFINITY;
    OK(cullis_world_set_config(world, &config));

    CullisViewConfig view;
    OK(cullis_view_get_config(world, CULLIS_MAIN_VIEW, &view, sizeof view));
    view.exit_delay = 0;
    OK(cullis_view_set_config(world, CULLIS_MAIN_VIEW, &view));

    CullisLayerConfig layer;
    OK(cullis_layer_config_init(&layer, sizeof layer));
    layer.update_budget = INFINITY;
    for (uint32_t i = 0; i < CULLIS_MAX_LAYERS; i++) OK(cullis_layer_set_config(world, i, &layer));
}

// Without budgets, and looking at x and y from -100 to 100.
static inline CullisWorld *new_world(void) {
    CullisWorld *world = NULL;
    OK(cullis_world_create(NULL, &world));
    remove_budgets(world);
    OK(cullis_view_set_camera_2d(world, CULLIS_MAIN_VIEW, -100, -100, 100, 100));
    return world;
}

static inline void check_and_destroy(CullisWorld *world) {
    OK(cullis_world_self_check(world));
    cullis_world_destroy(world);
}

static inline CullisId add_ball(CullisWorld *world, float x, float y, float z) {
    CullisSphere sphere = {{x, y, z}, 1};
    CullisId id = 0;
    OK(cullis_object_add_sphere(world, &sphere, NULL, &id));
    return id;
}

static inline CullisBox cube_at(float x, float y, float z, float half) {
    CullisBox box = {{x, y, z}, {half, half, half}, {0, 0, 0, 1}};
    return box;
}

static inline CullisShape shape_of(const CullisWorld *world, CullisId id) {
    CullisShape shape;
    OK(cullis_object_get_shape(world, id, &shape));
    return shape;
}

static inline uint32_t object_count(const CullisWorld *world) {
    uint32_t count = 0;
    OK(cullis_objects_count(world, UINT32_MAX, &count));
    return count;
}

// Steps, and counts what the main view sees.
static inline uint32_t step(CullisWorld *world) {
    const CullisId *ids;
    uint32_t count = 0;
    OK(cullis_world_step(world, 1.0 / 60));
    OK(cullis_view_visible(world, CULLIS_MAIN_VIEW, &ids, &count));
    return count;
}

#endif
