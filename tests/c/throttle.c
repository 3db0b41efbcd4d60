// Every-step objects, update costs, the budget that layers share, elapsed time and restarts.
#include "check.h"

enum { BATCH = 64, ALL_RESTARTS = CULLIS_RESTART_SIGHT | CULLIS_RESTART_TIME | CULLIS_RESTART_HISTORY };

static double now;

static double read_clock(void *context) { return *(double *)context; }

// The user data is the cost too.
static CullisId add(CullisWorld *world, uint32_t layer, uint32_t flags, float radius, uint32_t update_cost) {
    CullisSphere sphere = {{0, 0, 0}, radius};
    CullisObjectOptions options;
    CullisId id;
    OK(cullis_object_options_init(&options, sizeof options));
    options.layer = layer;
    options.flags = flags;
    options.user_data = update_cost;
    options.update_cost = (float)update_cost;
    OK(cullis_object_add_sphere(world, &sphere, &options, &id));
    return id;
}

static double elapsed(const CullisWorld *world, CullisId id) {
    double seconds;
    OK(cullis_object_get_elapsed(world, id, &seconds));
    return seconds;
}

static void an_every_step_object_goes_first_while_it_is_seen(void) {
    CullisWorld *world = new_world();
    CullisLayerConfig config;
    OK(cullis_layer_get_config(world, 0, &config, sizeof config));
    config.max_updates = 3;
    OK(cullis_layer_set_config(world, 0, &config));
    for (int i = 0; i < 50; i++) add(world, 0, 0, 20, 1);
    CullisId hero = add(world, 0, CULLIS_OBJECT_EVERY_STEP, 0.01f, 1);
    for (int frame = 0; frame < 20; frame++) {
        if (frame == 10) OK(cullis_object_move(world, hero, 500, 0, 0));
        step(world);
        CullisUpdate batch[BATCH];
        uint32_t count;
        OK(cullis_layer_next_updates(world, 0, batch, BATCH, &count));
        CHECK(count == 3 && (batch[0].id == hero) == (frame < 10));
    }
    check_and_destroy(world);
}

static void batches_come_by_urgency_with_their_layers(void) {
    CullisWorld *world = new_world();
    const uint32_t layers[3] = {31, 4, 31};
    const CullisId ids[3] = {add(world, 31, 0, 90, 1), add(world, 4, 0, 50, 1), add(world, 31, 0, 10, 1)};
    CullisId masked = add(world, 5, 0, 50, 1);
    OK(cullis_world_step(world, 0.5));
    CullisUpdate batch[BATCH];
    uint32_t count, layer;
    for (int i = 0; i < 3; i++) {
        OK(cullis_world_next_updates(world, ~(1u << 5), batch, BATCH, &count, &layer));
        OK(cullis_layer_return_updates(world, layer, count));
        CHECK(elapsed(world, ids[i]) == 0.5);
        OK(cullis_world_next_updates(world, ~(1u << 5), batch, BATCH, &count, &layer));
        CHECK(count == 1 && layer == layers[i] && batch[0].id == ids[i] && batch[0].dt == 0.5);
        CHECK(elapsed(world, ids[i]) == 0);
    }
    OK(cullis_world_next_updates(world, ~(1u << 5), batch, BATCH, &count, &layer));
    CHECK(count == 0 && layer == 0 && elapsed(world, masked) == 0.5);
    check_and_destroy(world);
}

static void layers_with_mixed_costs_share_a_budget(void) {
    const uint32_t microseconds[3] = {300, 15, 3}, budget = 2000;
    CullisWorld *world = new_world();
    CullisWorldConfig config;
    OK(cullis_world_get_config(world, &config, sizeof config));
    config.update_budget = budget * 1e-6f;
    OK(cullis_world_set_config(world, &config));
    OK(cullis_world_set_clock(world, read_clock, &now));
    CullisId ids[300];
    for (uint32_t i = 0; i < 300; i++) ids[i] = add(world, i % 2, 0, 1, microseconds[i % 3]);
    for (int frame = 0; frame < 120; frame++) {
        step(world);
        CullisUpdate batch[BATCH];
        uint32_t count, layer;
        uint64_t spent = 0;
        do {
            OK(cullis_world_next_updates(world, UINT32_MAX, batch, BATCH, &count, &layer));
            for (uint32_t i = 0; i < count; i++) spent += batch[i].user_data, now += batch[i].user_data * 1e-6;
        } while (count > 0);
        CHECK(frame < 10 || (spent >= 0.8 * budget && spent <= 1.15 * budget + 2 * microseconds[0]));
    }
    for (uint32_t i = 0; i < 300; i++) CHECK(elapsed(world, ids[i]) < 1);
    check_and_destroy(world);
}

static void each_restart_flag_does_its_own_part(uint32_t flags) {
    CullisWorld *world = new_world();
    CullisId id = add_ball(world, 0, 0, 0);
    OK(cullis_world_step(world, 10));
    OK(cullis_object_restart(world, id, flags));
    OK(cullis_world_step(world, 0.5));
    const CullisEvent *events;
    uint32_t count;
    OK(cullis_world_events(world, &events, &count));
    CHECK(count == (flags & CULLIS_RESTART_SIGHT ? 1 : 0) && (count == 0 || events[0].kind == CULLIS_EVENT_ENTERED));
    CHECK(elapsed(world, id) == (flags & CULLIS_RESTART_TIME ? 0.5 : 10.5));
    check_and_destroy(world);
}

int main(void) {
    an_every_step_object_goes_first_while_it_is_seen();
    batches_come_by_urgency_with_their_layers();
    layers_with_mixed_costs_share_a_budget();
    for (uint32_t flags = 0; flags <= ALL_RESTARTS; flags++) each_restart_flag_does_its_own_part(flags);
    return 0;
}
