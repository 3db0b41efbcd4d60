// A program built against an older header passes shorter structs.
#include "check.h"

enum { ROOM = 128, PAINT = 0xAB };
static CullisWorld *world;
static CullisId ball;

typedef CullisStatus Writer(void *target, uint32_t size);
#define WRITER(name, call) \
    static CullisStatus name(void *target, uint32_t size) { return call; }
WRITER(world_init, cullis_world_config_init(target, size))
WRITER(world_config, cullis_world_get_config(world, target, size))
WRITER(world_stats, cullis_world_get_stats(world, target, size))
WRITER(options_init, cullis_object_options_init(target, size))
WRITER(options, cullis_object_get_options(world, ball, target, size))
WRITER(view_init, cullis_view_config_init(target, size))
WRITER(view_config, cullis_view_get_config(world, CULLIS_MAIN_VIEW, target, size))
WRITER(view_stats, cullis_view_get_stats(world, CULLIS_MAIN_VIEW, target, size))
WRITER(layer_init, cullis_layer_config_init(target, size))
WRITER(layer_config, cullis_layer_get_config(world, 0, target, size))
WRITER(layer_stats, cullis_layer_get_stats(world, 0, target, size))

// `splits` has bit n set if a size of n ends inside an 8-byte field.
static void writes_only_the_callers_size(Writer *write, uint32_t full_size, uint32_t splits) {
    unsigned char full[ROOM], part[ROOM];
    OK(write(full, full_size));
    for (uint32_t size = 0; size < ROOM; size++) {
        bool is_valid = size >= 8 && size <= full_size && size % 4 == 0 && !(size < 32 && splits >> size & 1);
        memset(part, PAINT, ROOM);
        GIVES(is_valid ? CULLIS_OK : CULLIS_ERROR_STRUCT_SIZE, write(part, size));
        if (is_valid) CHECK(memcmp(part, &size, 4) == 0 && memcmp(part + 4, full + 4, size - 4) == 0);
        for (uint32_t i = is_valid ? size : 0; i < ROOM; i++) CHECK(part[i] == PAINT);
    }
}

// On the heap and no longer than its size, so that a memory checker sees a read past it.
static void *shortened(const void *full, uint32_t size) {
    void *part = memcpy(malloc(size), full, size);
    return memcpy(part, &size, sizeof size);
}

static void missing_fields_take_defaults(void) {
    CullisObjectOptions full = {0, 3, 0, 2, 77, 0, 0, 0, 0};
    void *old = shortened(&full, offsetof(CullisObjectOptions, cost));
    CullisSphere sphere = {{0, 0, 0}, 1};
    CullisId id;
    OK(cullis_object_add_sphere(world, &sphere, old, &id));
    OK(cullis_object_get_options(world, id, &full, sizeof full));
    CHECK(full.struct_size == sizeof full && full.layer == 3 && full.user_data == 77 && full.cost == 1);
    free(old);

    CullisWorldConfig config = {0, CULLIS_WORLD_NO_PROOF_CACHE, 0, 0, 0, 0, 0};
    CullisWorld *other;
    old = shortened(&config, offsetof(CullisWorldConfig, search_budget));
    OK(cullis_world_create(old, &other));
    OK(cullis_world_get_config(other, &config, sizeof config));
    CHECK(config.flags == CULLIS_WORLD_NO_PROOF_CACHE && config.search_budget == 0.0008f);
    cullis_world_destroy(other);
    free(old);
}

static void a_set_call_keeps_missing_fields(void) {
    CullisViewConfig view;
    OK(view_config(&view, sizeof view));
    view.margin = 5;
    OK(cullis_view_set_config(world, CULLIS_MAIN_VIEW, &view));
    view.exit_delay = 3;
    void *old = shortened(&view, offsetof(CullisViewConfig, margin));
    OK(cullis_view_set_config(world, CULLIS_MAIN_VIEW, old));
    OK(view_config(&view, sizeof view));
    CHECK(view.exit_delay == 3 && view.margin == 5);
    free(old);

    CullisLayerConfig layer;
    OK(layer_config(&layer, sizeof layer));
    layer.max_dt = 2;
    OK(cullis_layer_set_config(world, 0, &layer));
    layer.max_updates = 9;
    old = shortened(&layer, offsetof(CullisLayerConfig, max_dt));
    OK(cullis_layer_set_config(world, 0, old));
    OK(layer_config(&layer, sizeof layer));
    CHECK(layer.max_updates == 9 && layer.max_dt == 2);
    free(old);
}

// The sizes that the first release had.
static void programs_from_before_update_costs_and_the_shared_budget(void) {
    CullisObjectOptions full;
    OK(options_init(&full, sizeof full));
    full.update_cost = 7;
    void *old = shortened(&full, 32);
    CullisSphere sphere = {{0, 0, 0}, 1};
    CullisId id;
    OK(cullis_object_set_options(world, ball, &full));
    OK(cullis_object_set_options(world, ball, old));
    OK(options(&full, sizeof full));
    CHECK(full.update_cost == 7);
    OK(cullis_object_add_sphere(world, &sphere, old, &id));
    OK(cullis_object_get_options(world, id, &full, sizeof full));
    CHECK(full.update_cost == 1);
    free(old);

    CullisWorldConfig config;
    CullisWorld *other;
    OK(world_config(&config, sizeof config));
    config.update_budget = 0.5f;
    old = shortened(&config, 24);
    OK(cullis_world_set_config(world, &config));
    OK(cullis_world_set_config(world, old));
    OK(world_config(&config, sizeof config));
    CHECK(config.update_budget == 0.5f);
    OK(cullis_world_create(old, &other));
    OK(cullis_world_get_config(other, &config, sizeof config));
    CHECK(config.update_budget == INFINITY);
    cullis_world_destroy(other);
    free(old);
}

static void programs_from_before_history(void) {
    CullisLayerConfig layer;
    CullisShape shape;
    OK(layer_config(&layer, sizeof layer));
    CHECK(layer.history == 0 && layer.history_rate == 20);
    void *old = shortened(&layer, offsetof(CullisLayerConfig, history));
    layer.history = 2;
    layer.history_rate = 30;
    OK(cullis_layer_set_config(world, 0, &layer));
    OK(cullis_world_step(world, 1));
    OK(cullis_object_move(world, ball, 8, 0, 0));
    OK(cullis_world_step(world, 1));

    OK(cullis_layer_set_config(world, 0, old));
    OK(layer_config(&layer, sizeof layer));
    CHECK(layer.history == 2 && layer.history_rate == 30);
    OK(cullis_object_get_shape_at(world, ball, 0.5, &shape));
    CHECK(shape.center[0] == 4);
    free(old);
}

int main(void) {
    world = new_world();
    ball = add_ball(world, 0, 0, 0);
    step(world);
    writes_only_the_callers_size(world_init, sizeof(CullisWorldConfig), 0);
    writes_only_the_callers_size(world_config, sizeof(CullisWorldConfig), 0);
    writes_only_the_callers_size(world_stats, sizeof(CullisStats), 1u << 12 | 1u << 20);
    writes_only_the_callers_size(options_init, sizeof(CullisObjectOptions), 1u << 20);
    writes_only_the_callers_size(options, sizeof(CullisObjectOptions), 1u << 20);
    writes_only_the_callers_size(view_init, sizeof(CullisViewConfig), 0);
    writes_only_the_callers_size(view_config, sizeof(CullisViewConfig), 0);
    writes_only_the_callers_size(view_stats, sizeof(CullisViewStats), 1u << 12);
    writes_only_the_callers_size(layer_init, sizeof(CullisLayerConfig), 0);
    writes_only_the_callers_size(layer_config, sizeof(CullisLayerConfig), 0);
    writes_only_the_callers_size(layer_stats, sizeof(CullisLayerStats), 0);
    missing_fields_take_defaults();
    a_set_call_keeps_missing_fields();
    programs_from_before_update_costs_and_the_shared_budget();
    programs_from_before_history();
    CHECK(cullis_library_version() == CULLIS_VERSION);
    check_and_destroy(world);
    return 0;
}
