// Queries of the past: their answers, their buffers and their statuses.
#include "history.h"

#define ALL UINT32_MAX
enum { PLAYERS, WALLS };

static const CullisRay ACROSS = {{10, 10, 0}, {0, -1, 0}, INFINITY};
static const CullisSphere BLAST = {{10, 0, 0}, 2};

typedef struct Range {
    CullisWorld *world;
    CullisId runner, wall;
} Range;

// The runner passed x = 10 half a second ago, at 8 a second. The wall has only just come behind that place.
static Range new_range(void) {
    Range range = {new_world(), 0, 0};
    keep_history(range.world, PLAYERS, 1);
    range.runner = add_ball(range.world, 0, 0, 0);
    CullisObjectOptions options;
    OK(cullis_object_options_init(&options, sizeof options));
    options.layer = WALLS;
    const CullisBox wall = cube_at(50, -5, 0, 1);
    OK(cullis_object_add_box(range.world, &wall, &options, &range.wall));
    for (int x = 0; x <= 14; x++) {
        OK(cullis_object_move(range.world, range.runner, (float)x, 0, 0));
        OK(cullis_world_step(range.world, 0.125));
    }
    OK(cullis_object_move(range.world, range.wall, 10, -5, 0));
    return range;
}

static CullisShape shape_at(const CullisWorld *world, CullisId id, double seconds_ago) {
    CullisShape shape;
    OK(cullis_object_get_shape_at(world, id, seconds_ago, &shape));
    return shape;
}

static void players_are_rewound_and_walls_are_not(Range range) {
    CHECK(shape_at(range.world, range.runner, 0.3125).center[0] == 11.5f);
    CHECK(shape_at(range.world, range.runner, 1).center[0] == 6);
    CHECK(shape_at(range.world, range.wall, 100).center[0] == 10);

    CullisHit hit, hits[2];
    OK(cullis_query_ray_at(range.world, &ACROSS, ALL, 0.5, &hit));
    CHECK(hit.id == range.runner && hit.distance == 9);
    OK(cullis_query_ray_at(range.world, &ACROSS, 1u << PLAYERS, 0, &hit));
    CHECK(hit.id == 0 && isinf(hit.distance));

    uint32_t count;
    OK(cullis_query_ray_all_at(range.world, &ACROSS, ALL, 0.5, hits, 2, &count));
    CHECK(count == 2 && hits[0].id == range.runner && hits[1].id == range.wall && hits[1].distance == 14);
    GIVES(CULLIS_ERROR_BUFFER_TOO_SMALL, cullis_query_ray_all_at(range.world, &ACROSS, ALL, 0.5, &hit, 1, &count));
    CHECK(count == 2 && hit.id == range.runner);

    CullisId id;
    OK(cullis_query_sphere_at(range.world, &BLAST, ALL, 0.5, &id, 1, &count));
    CHECK(count == 1 && id == range.runner);
    OK(cullis_query_sphere_at(range.world, &BLAST, ALL, 0, NULL, 0, &count));
    CHECK(count == 0);
    GIVES(CULLIS_ERROR_BUFFER_TOO_SMALL, cullis_query_sphere_at(range.world, &BLAST, ALL, 0.5, NULL, 0, &count));
    CHECK(count == 1);
}

static void a_box_turns_along_the_shorter_arc(Range range) {
    const CullisBox box = cube_at(0, 0, 0, 1);
    const CullisBox quarter_turn = {{0, 0, 0}, {3, 1, 1}, {0, 0, -1, -1}};
    OK(cullis_object_set_box(range.world, range.runner, &box));
    OK(cullis_world_step(range.world, 0.5));
    OK(cullis_object_set_box(range.world, range.runner, &quarter_turn));
    OK(cullis_world_step(range.world, 0.5));
    CullisShape shape = shape_at(range.world, range.runner, 0.25);
    CHECK(shape.kind == CULLIS_SHAPE_BOX && shape.half_extents[0] == 2);
    CHECK(fabs(shape.rotation[2] / shape.rotation[3] - (sqrt(2) - 1)) < 1e-5);
}

// Each call gives the status, and writes nothing.
static void all_refuse(CullisStatus status, const CullisWorld *world, CullisId id, double seconds_ago) {
    CullisShape shape = {77, {0}, 0, {0}, {0}};
    CullisHit hit = {77, 0};
    uint32_t count = 77;
    GIVES(status, cullis_object_get_shape_at(world, id, seconds_ago, &shape));
    GIVES(status, cullis_query_ray_at(world, &ACROSS, ALL, seconds_ago, &hit));
    GIVES(status, cullis_query_ray_all_at(world, &ACROSS, ALL, seconds_ago, &hit, 1, &count));
    GIVES(status, cullis_query_sphere_at(world, &BLAST, ALL, seconds_ago, &hit.id, 1, &count));
    CHECK(shape.kind == 77 && hit.id == 77 && count == 77);
}

static void bad_times_are_refused(Range range) {
    all_refuse(CULLIS_ERROR_BEYOND_HISTORY, range.world, range.runner, 1.01);
    all_refuse(CULLIS_ERROR_BEYOND_HISTORY, range.world, range.runner, 1e30);
    all_refuse(CULLIS_ERROR_NEGATIVE, range.world, range.runner, -0.01);
    all_refuse(CULLIS_ERROR_NOT_FINITE, range.world, range.runner, NAN);
    all_refuse(CULLIS_ERROR_NOT_FINITE, range.world, range.runner, INFINITY);
    // A longer history does not bring back what was forgotten.
    keep_history(range.world, PLAYERS, 5);
    all_refuse(CULLIS_ERROR_BEYOND_HISTORY, range.world, range.runner, 1.5);
}

static void null_pointers_are_refused(Range range) {
    CullisHit hit;
    uint32_t count;
    all_refuse(CULLIS_ERROR_NULL_POINTER, NULL, range.runner, 0);
    GIVES(CULLIS_ERROR_NULL_POINTER, cullis_object_get_shape_at(range.world, range.runner, 0, NULL));
    GIVES(CULLIS_ERROR_NULL_POINTER, cullis_query_ray_at(range.world, NULL, ALL, 0, &hit));
    GIVES(CULLIS_ERROR_NULL_POINTER, cullis_query_ray_at(range.world, &ACROSS, ALL, 0, NULL));
    GIVES(CULLIS_ERROR_NULL_POINTER, cullis_query_ray_all_at(range.world, NULL, ALL, 0, &hit, 1, &count));
    GIVES(CULLIS_ERROR_NULL_POINTER, cullis_query_ray_all_at(range.world, &ACROSS, ALL, 0, NULL, 1, &count));
    GIVES(CULLIS_ERROR_NULL_POINTER, cullis_query_ray_all_at(range.world, &ACROSS, ALL, 0, &hit, 1, NULL));
    GIVES(CULLIS_ERROR_NULL_POINTER, cullis_query_sphere_at(range.world, NULL, ALL, 0, &hit.id, 1, &count));
    GIVES(CULLIS_ERROR_NULL_POINTER, cullis_query_sphere_at(range.world, &BLAST, ALL, 0, NULL, 1, &count));
    GIVES(CULLIS_ERROR_NULL_POINTER, cullis_query_sphere_at(range.world, &BLAST, ALL, 0, &hit.id, 1, NULL));
}

static void a_respawn_leaves_no_streak(Range range) {
    CullisShape shape;
    CullisHit hit;
    OK(cullis_object_move(range.world, range.runner, 6, 0, 0));
    OK(cullis_object_restart(range.world, range.runner, CULLIS_RESTART_HISTORY));
    OK(cullis_world_step(range.world, 0.5));
    CHECK(shape_at(range.world, range.runner, 0).center[0] == 6);
    GIVES(CULLIS_ERROR_NOT_THERE, cullis_object_get_shape_at(range.world, range.runner, 0.25, &shape));
    OK(cullis_query_ray_at(range.world, &ACROSS, ALL, 0.25, &hit));
    CHECK(hit.id == range.wall);
    OK(cullis_object_remove(range.world, range.runner));
    GIVES(CULLIS_ERROR_STALE_ID, cullis_object_get_shape_at(range.world, range.runner, 0, &shape));
}

static void refuses_settings(Range range, float history, float rate, const char *field) {
    CullisLayerConfig config;
    OK(cullis_layer_config_init(&config, sizeof config));
    config.history = history;
    config.history_rate = rate;
    GIVES(CULLIS_ERROR_INVALID_ARGUMENT, cullis_layer_set_config(range.world, PLAYERS, &config));
    CHECK(strstr(cullis_world_last_error(range.world), field) != NULL);
    CHECK(shape_at(range.world, range.runner, 1).center[0] == 6);
}

static void bad_settings_change_nothing(Range range) {
    refuses_settings(range, -1, 20, "config.history ");
    refuses_settings(range, NAN, 20, "config.history ");
    refuses_settings(range, INFINITY, 20, "config.history ");
    refuses_settings(range, 1, 0, "config.history_rate ");
    refuses_settings(range, 1, NAN, "config.history_rate ");
}

static void run(void (*test)(Range)) {
    Range range = new_range();
    test(range);
    check_and_destroy(range.world);
}

int main(void) {
    run(players_are_rewound_and_walls_are_not);
    run(a_box_turns_along_the_shorter_arc);
    run(bad_times_are_refused);
    run(null_pointers_are_refused);
    run(a_respawn_leaves_no_streak);
    run(bad_settings_change_nothing);
    return 0;
}
