// A shipped game: built against the header beside it, and run on today's library.
#include "../c/check.h"

enum { ENEMIES = 3, GUARD = 0x5AFE };

// Reads a struct, and checks that the library stopped where this program's copy ends.
#define READ(Type, name, call) \
    struct {                   \
        Type value;            \
        uint32_t guard;        \
    } name = {.guard = GUARD}; \
    OK(call);                  \
    CHECK(name.guard == GUARD && name.value.struct_size == sizeof(Type))

int main(void) {
    CHECK(cullis_library_version() / 1000000 == CULLIS_VERSION_MAJOR);
    CHECK(cullis_library_version() / 1000 % 1000 >= CULLIS_VERSION_MINOR);

    CullisWorld *world;
    READ(CullisWorldConfig, config, cullis_world_config_init(&config.value, sizeof config.value));
    CHECK(config.value.search_budget == 0.0008f && config.value.ingest_budget == 0.0012f);
    OK(cullis_world_create(&config.value, &world));
    READ(CullisViewConfig, view, cullis_view_get_config(world, CULLIS_MAIN_VIEW, &view.value, sizeof view.value));
    CHECK(view.value.exit_delay == 0.2f && view.value.layers == UINT32_MAX);
    remove_budgets(world);

    READ(CullisLayerConfig, layer, cullis_layer_get_config(world, ENEMIES, &layer.value, sizeof layer.value));
    CHECK(layer.value.best_rate == 60 && layer.value.worst_rate == 15 && layer.value.hidden_rate == 0);
    layer.value.max_updates = 1;
    OK(cullis_layer_set_config(world, ENEMIES, &layer.value));

    READ(CullisObjectOptions, options, cullis_object_options_init(&options.value, sizeof options.value));
    CullisSphere sphere = {{0, 0, -10}, 2}, inside_out = {{0, 0, 0}, -1};
    CullisBox box = cube_at(0, 0, -100, 1), wall = cube_at(0, 0, -50, 10);
    CullisId boss, minion;
    options.value.layer = ENEMIES;
    OK(cullis_object_add_box(world, &box, &options.value, &minion));
    options.value.user_data = UINT64_MAX;
    OK(cullis_object_add_sphere(world, &sphere, &options.value, &boss));
    GIVES(CULLIS_ERROR_INVALID_ARGUMENT, cullis_object_add_sphere(world, &inside_out, NULL, &boss));

    const float eye[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
    const float lens[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, -1, 0, 0, 0.1f, 0};
    OK(cullis_view_set_camera(world, CULLIS_MAIN_VIEW, eye, lens, CULLIS_DEPTH_ZERO_TO_ONE));
    CHECK(step(world) == 2);

    CullisUpdate updates[4];
    uint32_t count;
    OK(cullis_layer_next_updates(world, ENEMIES, updates, 4, &count));
    CHECK(count == 1 && updates[0].id == boss && updates[0].user_data == UINT64_MAX);
    CHECK(updates[0].dt > 0.016 && updates[0].dt < 0.017 && updates[0].distance > 9.9f && updates[0].distance < 10.1f);
    READ(CullisStats, stats, cullis_world_get_stats(world, &stats.value, sizeof stats.value));
    CHECK(stats.value.objects == 2 && stats.value.visible == 2 && stats.value.handed_out == 1);

    const CullisEvent *events;
    CullisOccluderId occluder;
    OK(cullis_occluder_add(world, &wall, &occluder));
    CHECK(step(world) == 1);
    OK(cullis_world_events(world, &events, &count));
    CHECK(count == 1 && events[0].id == minion && events[0].kind == CULLIS_EVENT_EXITED);

    const float behind[3] = {0, 0, 10};
    OK(cullis_objects_move(world, &boss, 0, behind, 0, 1));
    OK(cullis_object_remove(world, minion));
    GIVES(CULLIS_ERROR_STALE_ID, cullis_object_move(world, minion, 0, 0, 0));
    CHECK(step(world) == 0);
    cullis_world_destroy(world);
    return 0;
}
