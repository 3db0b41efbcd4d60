// The scheduler's promises, in counts and on a made-up clock.
#include "conformance.h"

#ifdef __EMSCRIPTEN__
#include <emscripten.h>
#endif

#define CROWD 1200
#define PROMINENT 100
#define FRAMES 300

// Every object is in view, and the first few are far larger than the rest.
static CullisWorld *new_crowd(float update_budget, uint32_t max_updates) {
    CullisWorld *world = new_world();
    CullisObjectOptions options;
    OK(cullis_object_options_init(&options, sizeof options));
    for (uint32_t i = 0; i < CROWD; i++) {
        CullisSphere sphere = {{0, 0, 0}, i < PROMINENT ? 30 : 0.1f};
        CullisId id;
        random_point(sphere.center, 90);
        options.user_data = i;
        OK(cullis_object_add_sphere(world, &sphere, &options, &id));
    }
    CullisLayerConfig layer;
    OK(cullis_layer_config_init(&layer, sizeof layer));
    layer.update_budget = update_budget;
    layer.max_updates = max_updates;
    OK(cullis_layer_set_config(world, 0, &layer));
    return world;
}

static uint32_t pull(CullisWorld *world, CullisUpdate batch[64]) {
    uint32_t count;
    OK(cullis_layer_next_updates(world, 0, batch, 64, &count));
    return count;
}

static void check_overload(void) {
    const uint32_t room = 100;
    // The bound on any wait, for the longest period at the default rates.
    const double longest_wait = 4 + (4 + 1) * ((double)CROWD / room + 2);
    CullisWorld *world = new_crowd(INFINITY, room);
    uint32_t last_frame[CROWD] = {0}, prominent = 0, specks = 0, count;
    double age[CROWD] = {0};
    CullisUpdate batch[64];
    for (uint32_t frame = 1; frame <= FRAMES; frame++) {
        CHECK(step(world) == CROWD);
        while ((count = pull(world, batch)) > 0) {
            for (uint32_t i = 0; i < count; i++) {
                uint64_t object = batch[i].user_data;
                CHECK(object < CROWD && last_frame[object] < frame);
                last_frame[object] = frame;
                age[object] += batch[i].dt;
                CHECK(fabs(age[object] - frame * FRAME) < 1e-4);
                *(object < PROMINENT ? &prominent : &specks) += 1;
            }
        }
        CHECK(prominent + specks == frame * room);
        for (uint32_t i = 0; i < CROWD; i++) CHECK(frame - last_frame[i] <= longest_wait);
    }
    CHECK((double)prominent / PROMINENT >= 2.0 * specks / (CROWD - PROMINENT));
    check_and_destroy(world);
    puts("overload       no starvation, exact dt, prominent objects first");
}

static double true_seconds, tick;

static double read_clock(void *context) {
    (void)context;
    return floor(true_seconds / tick) * tick;
}

static void pass_time(double seconds) {
    true_seconds += seconds;
#ifdef __EMSCRIPTEN__
    // The web build keeps its own clock, and the browser's is replaced under it.
    char script[64];
    snprintf(script, sizeof script, "performance.now = () => %.17g", 1000 * read_clock(NULL));
    emscripten_run_script(script);
#endif
}

static void check_budget(double clock_tick, double update_cost) {
    const float budget = 0.0004f;
    const int warm_up = 100;
    CullisWorld *world = new_crowd(budget, UINT32_MAX);
#ifndef __EMSCRIPTEN__
    OK(cullis_world_set_clock(world, read_clock, NULL));
#endif
    tick = clock_tick;
    double spent = 0;
    CullisUpdate batch[64];
    for (int frame = 0; frame < warm_up + FRAMES; frame++) {
        pass_time(random_between(0.016f, 0.017f));
        step(world);
        for (uint32_t count; (count = pull(world, batch)) > 0;) {
            pass_time(count * update_cost);
            if (frame >= warm_up) spent += count * update_cost;
        }
    }
    double share = spent / FRAMES / budget;
    fprintf(stderr, "a clock of %g ms, updates of %g us: %.0f%% of the budget\n", tick * 1e3, update_cost * 1e6,
            share * 100);
    CHECK(share >= 0.75 && share <= 1.25);
    check_and_destroy(world);
}

// A platform's clock that stood still would let every budget run on without end.
static void check_system_clock(void) {
    CullisWorld *world = new_crowd(INFINITY, UINT32_MAX);
    CullisStats stats = {0};
    for (int i = 0; i < 100000 && stats.search_time + stats.report_time == 0; i++) {
        OK(cullis_view_set_camera_2d(world, CULLIS_MAIN_VIEW, -100, -100, (float)(i % 100), 100));
        step(world);
        OK(cullis_world_get_stats(world, &stats, sizeof stats));
    }
    CHECK(stats.search_time + stats.report_time > 0);
    check_and_destroy(world);
}

void check_schedule(void) {
    check_system_clock();
    check_overload();
    check_budget(1e-7, 2e-6);
    check_budget(1e-3, 2e-6);
    check_budget(1e-3, 20e-6);
    puts("budget         within 25% on average, with a clock of 1 ms too");
}
