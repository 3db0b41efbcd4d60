// Layers under one budget, with costs that differ, an every-step object and a pool, on a made-up clock.
#include "conformance.h"

#define CROWD 600
#define LAYERS 3
#define FRAMES 240
#define BUDGET 0.002
#define LARGEST_COST 100e-6

static double now, last_update[CROWD];
static CullisId ids[CROWD];

static double read_clock(void *context) {
    (void)context;
    return now;
}

static double cost_of(uint64_t object) { return object % 10 == 5 ? LARGEST_COST : 4e-6; }

// Object 0 goes in every step.
static CullisWorld *new_layered_crowd(void) {
    CullisWorld *world = new_world();
    CullisWorldConfig config;
    OK(cullis_world_get_config(world, &config, sizeof config));
    config.update_budget = (float)BUDGET;
    OK(cullis_world_set_config(world, &config));
    OK(cullis_world_set_clock(world, read_clock, NULL));
    CullisObjectOptions options;
    OK(cullis_object_options_init(&options, sizeof options));
    for (uint32_t i = 0; i < CROWD; i++) {
        CullisSphere sphere = {{0, 0, 0}, random_between(0.5f, 4)};
        random_point(sphere.center, 90);
        options.layer = i % LAYERS;
        options.flags = i == 0 ? CULLIS_OBJECT_EVERY_STEP : 0;
        options.user_data = i;
        options.update_cost = (float)(cost_of(i) * 1e6);
        OK(cullis_object_add_sphere(world, &sphere, &options, &ids[i]));
    }
    return world;
}

// Gives the seconds that the updates took.
static double run_updates(CullisWorld *world, double time) {
    double start = now;
    CullisUpdate batch[64];
    uint32_t count, layer;
    do {
        OK(cullis_world_next_updates(world, UINT32_MAX, batch, 64, &count, &layer));
        for (uint32_t i = 0; i < count; i++) {
            uint64_t object = batch[i].user_data;
            CHECK(object < CROWD && object % LAYERS == layer && (object == 0) == (now == start));
            CHECK(fabs(batch[i].dt - (time - last_update[object])) < 1e-6);
            last_update[object] = time;
            now += cost_of(object);
        }
    } while (count > 0);
    return now - start;
}

void check_sharing(void) {
    CullisWorld *world = new_layered_crowd();
    for (uint32_t frame = 1; frame <= FRAMES; frame++) {
        CHECK(step(world) == CROWD);
        const CullisEvent *events;
        uint32_t count;
        OK(cullis_world_events(world, &events, &count));
        CHECK(frame == 1 || (count == 1 && events[0].id == ids[frame - 1] && events[0].kind == CULLIS_EVENT_ENTERED));

        double time = frame * FRAME, spent = run_updates(world, time);
        CHECK(frame < 10 || (spent >= 0.8 * BUDGET && spent <= 1.15 * BUDGET + 2 * LARGEST_COST));

        OK(cullis_object_restart(world, ids[frame], CULLIS_RESTART_SIGHT | CULLIS_RESTART_TIME));
        last_update[frame] = time;
        for (uint32_t i = 0; i < CROWD; i++) {
            double elapsed;
            OK(cullis_object_get_elapsed(world, ids[i], &elapsed));
            CHECK(fabs(elapsed - (time - last_update[i])) < 1e-6 && elapsed < 1);
        }
    }
    check_and_destroy(world);
    puts("sharing        one budget for three layers, with mixed costs, exact elapsed times and restarts");
}
