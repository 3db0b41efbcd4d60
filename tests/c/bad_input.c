// Bad input of every kind gets its status and a message that names it, and changes nothing.
#include "check.h"

enum { UNTOUCHED = 12345 };
static const float IDENTITY[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
static const CullisSphere BALL = {{0, 0, 0}, 1};

static CullisWorld *world;
static CullisId ball, stale;
static CullisOccluderId wall;
static CullisZoneId room;
// Where every refused call is told to write.
static uint32_t out = UNTOUCHED;

typedef struct State {
    CullisWorldConfig config;
    CullisViewConfig view;
    CullisLayerConfig layer;
    CullisObjectOptions options;
    CullisShape shape;
    CullisBox wall, room;
    uint32_t objects, visible, edge_count, seen_count;
    float edges[2], hysteresis;
} State;
static State before;

static void read_state(State *state) {
    memset(state, 0, sizeof *state);
    OK(cullis_world_get_config(world, &state->config, sizeof state->config));
    OK(cullis_view_get_config(world, CULLIS_MAIN_VIEW, &state->view, sizeof state->view));
    OK(cullis_layer_get_config(world, 0, &state->layer, sizeof state->layer));
    OK(cullis_layer_get_bands(world, 0, state->edges, 2, &state->edge_count, &state->hysteresis));
    OK(cullis_object_get_options(world, ball, &state->options, sizeof state->options));
    OK(cullis_occluder_get_box(world, wall, &state->wall));
    OK(cullis_zone_get_box(world, room, &state->room));
    OK(cullis_zone_get_sees(world, room, NULL, 0, &state->seen_count));
    state->shape = shape_of(world, ball);
    state->objects = object_count(world);
    state->visible = step(world);
}

#define REFUSED(status, words, call) (GIVES(CULLIS_ERROR_##status, call), refused_at(__LINE__, words))
#define INVALID(words, call) REFUSED(INVALID_ARGUMENT, words, call)
#define NEEDS(name, call) REFUSED(NULL_POINTER, name " must not be null", call)

static void refused_at(int line, const char *words) {
    const char *message = cullis_world_last_error(world);
    check_at(__FILE__, line, strstr(message, words) != NULL, words, message);
    State after;
    read_state(&after);
    check_at(__FILE__, line, memcmp(&before, &after, sizeof after) == 0, "the world", "changed");
    check_at(__FILE__, line, out == UNTOUCHED, "an output", "was written");
}

static void null_pointers(void) {
    CullisBox box = cube_at(0, 0, 0, 1);
    CullisUpdate update;
    NEEDS("config", cullis_world_set_config(world, NULL));
    NEEDS("sphere", cullis_object_add_sphere(world, NULL, NULL, &out));
    NEEDS("id", cullis_object_add_sphere(world, &BALL, NULL, NULL));
    NEEDS("box", cullis_object_add_box(world, NULL, NULL, &out));
    NEEDS("sphere", cullis_object_set_sphere(world, ball, NULL));
    NEEDS("box", cullis_object_set_box(world, ball, NULL));
    NEEDS("options", cullis_object_set_options(world, ball, NULL));
    NEEDS("spheres", cullis_objects_add_spheres(world, NULL, 0, NULL, 0, 1, NULL, &out, 0));
    NEEDS("ids", cullis_objects_add_boxes(world, &box, 0, NULL, 0, 1, NULL, NULL, 0));
    NEEDS("ids", cullis_objects_move(world, NULL, 0, BALL.center, 0, 1));
    NEEDS("centers", cullis_objects_move(world, &ball, 0, NULL, 0, 1));
    NEEDS("boxes", cullis_objects_set_boxes(world, &ball, 0, NULL, 0, 1));
    NEEDS("ids", cullis_objects_remove(world, NULL, 0, 1));
    NEEDS("view", cullis_view_add(world, NULL, NULL));
    NEEDS("config", cullis_view_set_config(world, CULLIS_MAIN_VIEW, NULL));
    NEEDS("view_matrix", cullis_view_set_camera(world, CULLIS_MAIN_VIEW, NULL, IDENTITY, 0));
    NEEDS("projection", cullis_view_set_camera(world, CULLIS_MAIN_VIEW, IDENTITY, NULL, 0));
    NEEDS("pose", cullis_view_set_camera_pose(world, CULLIS_MAIN_VIEW, NULL));
    NEEDS("planes", cullis_view_set_clip_planes(world, CULLIS_MAIN_VIEW, NULL, 0, 1));
    NEEDS("config", cullis_layer_set_config(world, 0, NULL));
    NEEDS("edges", cullis_layer_set_bands(world, 0, NULL, 0, 1, 0));
    NEEDS("updates", cullis_layer_next_updates(world, 0, NULL, 1, &out));
    NEEDS("count", cullis_layer_next_updates(world, 0, &update, 1, NULL));
    NEEDS("updates", cullis_world_next_updates(world, 1, NULL, 1, &out, &out));
    NEEDS("count", cullis_world_next_updates(world, 1, &update, 1, NULL, &out));
    NEEDS("layer", cullis_world_next_updates(world, 1, &update, 1, &out, NULL));
    NEEDS("id", cullis_occluder_add(world, &box, NULL));
    NEEDS("box", cullis_occluder_set_box(world, wall, NULL));
    NEEDS("box", cullis_zone_add(world, NULL, 0, &out));
    NEEDS("seen", cullis_zone_set_sees(world, room, NULL, 0, 1));
}

static void numbers(void) {
    CullisSphere inside_out = {{0, 0, 0}, -13}, nowhere = {{0, NAN, 0}, 1}, remote = {{2e12f, 0, 0}, 1};
    INVALID("sphere.radius must not be negative (got -13)", cullis_object_add_sphere(world, &inside_out, NULL, &out));
    INVALID("sphere.center must be finite (got NaN)", cullis_object_set_sphere(world, ball, &nowhere));
    REFUSED(LIMIT, "sphere.center", cullis_object_add_sphere(world, &remote, NULL, &out));
    INVALID("center", cullis_object_move(world, ball, 1, 2, INFINITY));
    INVALID("dt", cullis_world_step(world, -1));
    INVALID("dt", cullis_world_step(world, NAN));
    INVALID("offset", cullis_world_shift_origin(world, 1000, NAN, 0));
    INVALID("focus", cullis_view_set_focus(world, CULLIS_MAIN_VIEW, NAN, 0, 0));
    INVALID("seconds", cullis_layer_report_cost(world, 0, -1));

    CullisBox unturned = {{0, 0, 0}, {1, 1, 1}, {0, 0, 0, 0}};
    INVALID("box.rotation", cullis_object_add_box(world, &unturned, NULL, &out));
    INVALID("box.rotation", cullis_occluder_set_box(world, wall, &unturned));
    INVALID("box.rotation", cullis_zone_set_box(world, room, &unturned));

    float falling[2] = {20, 10};
    INVALID("edges", cullis_layer_set_bands(world, 0, falling, 0, 2, 0));
}

static void cameras(void) {
    float singular[16] = {0}, planes[4 * (CULLIS_MAX_CLIP_PLANES + 1)] = {0};
    CullisCameraPose pose = {{0, 0, 0}, {0, 0, 0, 1}, 4, 1, 0.1f, 100};
    INVALID("projection", cullis_view_set_camera(world, CULLIS_MAIN_VIEW, IDENTITY, singular, 0));
    INVALID("view_matrix", cullis_view_set_camera(world, CULLIS_MAIN_VIEW, singular, IDENTITY, 0));
    INVALID("depth_range", cullis_view_set_camera(world, CULLIS_MAIN_VIEW, IDENTITY, IDENTITY, 4));
    INVALID("vertical_fov", cullis_view_set_camera_pose(world, CULLIS_MAIN_VIEW, &pose));
    INVALID("max", cullis_view_set_camera_2d(world, CULLIS_MAIN_VIEW, 500, 500, 400, 600));
    INVALID("normal", cullis_view_set_clip_planes(world, CULLIS_MAIN_VIEW, planes, 0, 1));
    REFUSED(LIMIT, "planes",
            cullis_view_set_clip_planes(world, CULLIS_MAIN_VIEW, planes, 0, CULLIS_MAX_CLIP_PLANES + 1));
    INVALID("main view", cullis_view_remove(world, CULLIS_MAIN_VIEW));
}

static void settings(void) {
    State bad = before;
    bad.config.flags = bad.view.flags = bad.layer.flags = bad.options.flags = 256;
    INVALID("config.flags has an unknown flag (got 256)", cullis_world_set_config(world, &bad.config));
    INVALID("config.flags", cullis_view_add(world, &bad.view, &out));
    INVALID("config.flags", cullis_layer_set_config(world, 0, &bad.layer));
    INVALID("options.flags", cullis_object_add_sphere(world, &BALL, &bad.options, &out));

    bad = before;
    bad.config.struct_size = bad.view.struct_size = bad.layer.struct_size = bad.options.struct_size = 3;
    INVALID("config.struct_size", cullis_world_set_config(world, &bad.config));
    INVALID("config.struct_size", cullis_view_set_config(world, CULLIS_MAIN_VIEW, &bad.view));
    INVALID("config.struct_size", cullis_layer_set_config(world, 0, &bad.layer));
    INVALID("options.struct_size", cullis_object_set_options(world, ball, &bad.options));

    bad = before;
    bad.config.capacity = CULLIS_MAX_OBJECTS + 1;
    bad.view.max_render_distance = 100;
    bad.layer.worst_rate = 100;
    bad.options.layer = CULLIS_MAX_LAYERS;
    REFUSED(LIMIT, "config.capacity", cullis_world_set_config(world, &bad.config));
    INVALID("render_distance", cullis_view_set_config(world, CULLIS_MAIN_VIEW, &bad.view));
    INVALID("config.worst_rate", cullis_layer_set_config(world, 0, &bad.layer));
    INVALID("options.layer must be from 0 to 31 (got 32)", cullis_object_set_options(world, ball, &bad.options));
}

static void queues(void) {
    CullisUpdate updates[2];
    INVALID("layer", cullis_layer_next_updates(world, 32, updates, 2, &out));
    INVALID("capacity", cullis_layer_next_updates(world, 0, updates, 0, &out));
    INVALID("aligned", cullis_layer_next_updates(world, 0, (CullisUpdate *)((uintptr_t)updates + 1), 1, &out));
    INVALID("count", cullis_layer_return_updates(world, 0, 5));
    INVALID("capacity", cullis_world_next_updates(world, 1, updates, 0, &out, &out));
    INVALID("aligned", cullis_world_next_updates(world, 1, (CullisUpdate *)((uintptr_t)updates + 1), 1, &out, &out));
}

static void throttle(void) {
    const float bad_numbers[2] = {-1, NAN};
    State bad = before;
    for (int i = 0; i < 2; i++) {
        bad.config.update_budget = bad.options.update_cost = bad_numbers[i];
        INVALID("config.update_budget", cullis_world_set_config(world, &bad.config));
        INVALID("options.update_cost", cullis_object_set_options(world, ball, &bad.options));
    }
    bad.options.update_cost = INFINITY;
    INVALID("options.update_cost", cullis_object_add_sphere(world, &BALL, &bad.options, &out));
    bad.options.update_cost = 2e12f;
    REFUSED(LIMIT, "options.update_cost", cullis_object_set_options(world, ball, &bad.options));
    bad = before;
    bad.options.reserved2 = 1;
    INVALID("options.reserved2 must be 0", cullis_object_set_options(world, ball, &bad.options));

    double earlier, later;
    OK(cullis_object_get_elapsed(world, ball, &earlier));
    INVALID("flags has an unknown flag", cullis_object_restart(world, ball, CULLIS_RESTART_TIME | 8));
    OK(cullis_object_get_elapsed(world, ball, &later));
    CHECK(later > earlier);
}

static void stale_ids(void) {
    REFUSED(STALE_ID, "id is stale", cullis_object_move(world, stale, 0, 0, 0));
    REFUSED(STALE_ID, "id is stale", cullis_object_restart(world, stale, CULLIS_RESTART_TIME));
    REFUSED(STALE_ID, "(got 0)", cullis_object_remove(world, 0));
    REFUSED(STALE_ID, "id", cullis_object_remove(world, ball | 1u << 31));
    REFUSED(STALE_ID, "view", cullis_view_set_camera_2d(world, 7, 0, 0, 1, 1));
    REFUSED(STALE_ID, "view", cullis_view_reset_focus(world, 0));
    REFUSED(STALE_ID, "occluder", cullis_occluder_remove(world, wall + 1));
    REFUSED(STALE_ID, "zone", cullis_zone_remove(world, room + 1));
}

static void batches(void) {
    CullisSphere spheres[2] = {{{5, 5, 5}, 2}, {{0, 0, 0}, -1}};
    CullisId twice[2] = {ball, ball}, ids[2] = {ball, stale}, zones[2] = {room, room + 1};
    CullisId added[2] = {UNTOUCHED, UNTOUCHED};
    float centers[6] = {500, 0, 0, 0, NAN, 0};
    INVALID("(got -1) at index 1", cullis_objects_add_spheres(world, spheres, 0, NULL, 0, 2, NULL, added, 0));
    CHECK(added[0] == UNTOUCHED && added[1] == UNTOUCHED);
    INVALID("at index 1", cullis_objects_set_spheres(world, twice, 0, spheres, 0, 2));
    INVALID("at index 1", cullis_objects_move(world, twice, 0, centers, 0, 2));
    REFUSED(STALE_ID, "at index 1", cullis_objects_move(world, ids, 0, spheres[0].center, sizeof *spheres, 2));
    REFUSED(STALE_ID, "at index 1", cullis_objects_remove(world, ids, 0, 2));
    REFUSED(STALE_ID, "twice", cullis_objects_remove(world, twice, 0, 2));
    REFUSED(STALE_ID, "at index 1", cullis_zone_set_sees(world, room, zones, 0, 2));

    INVALID("center_stride", cullis_objects_move(world, twice, 0, centers, 3, 2));
    INVALID("id_stride", cullis_objects_remove(world, ids, (uint32_t)-4, 2));
    INVALID("id_stride", cullis_objects_add_spheres(world, &BALL, 0, NULL, 0, 1, NULL, &out, 2));
    REFUSED(LIMIT, "objects", cullis_objects_add_spheres(world, &BALL, 0, NULL, 0, CULLIS_MAX_OBJECTS, NULL, &out, 0));
}

// These may overlap each other, so each cause has a status, and the message stays as it was.
static void const_calls(void) {
    INVALID("dt", cullis_world_step(world, -1));
    const CullisId *ids = NULL;
    CullisLayerConfig layer;
    bool visible;
    double seconds = UNTOUCHED;
    REFUSED(STALE_ID, "dt", cullis_view_visible(world, 7, &ids, &out));
    REFUSED(STALE_ID, "dt", cullis_view_is_visible(world, CULLIS_MAIN_VIEW, stale, &visible));
    REFUSED(NULL_POINTER, "dt", cullis_view_visible(world, CULLIS_MAIN_VIEW, &ids, NULL));
    REFUSED(NULL_POINTER, "dt", cullis_world_events(world, NULL, &out));
    REFUSED(NULL_POINTER, "dt", cullis_objects_list(world, 1, NULL, 1, &out));
    REFUSED(NULL_POINTER, "dt", cullis_layer_get_bands(world, 0, NULL, 0, &out, NULL));
    REFUSED(NULL_POINTER, "dt", cullis_object_get_shape(world, ball, NULL));
    REFUSED(NULL_POINTER, "dt", cullis_world_get_stats(world, NULL, sizeof(CullisStats)));
    REFUSED(UNKNOWN_LAYER, "dt", cullis_layer_get_config(world, 32, &layer, sizeof layer));
    REFUSED(STRUCT_SIZE, "dt", cullis_layer_get_config(world, 0, &layer, 0));
    REFUSED(NOT_ENABLED, "dt", cullis_world_combined_visible(world, &ids, &out));
    REFUSED(STALE_ID, "dt", cullis_object_get_elapsed(world, stale, &seconds));
    REFUSED(NULL_POINTER, "dt", cullis_object_get_elapsed(world, ball, NULL));
    CHECK(ids == NULL && seconds == UNTOUCHED);
}

static void no_world(void) {
    CullisWorld *made = NULL, *misaligned = (CullisWorld *)((uintptr_t)world + 1);
    CullisWorldConfig config = before.config;
    GIVES(CULLIS_ERROR_NULL_POINTER, cullis_world_create(NULL, NULL));
    config.search_budget = -1;
    GIVES(CULLIS_ERROR_NEGATIVE, cullis_world_create(&config, &made));
    config.voxel_size = NAN;
    GIVES(CULLIS_ERROR_NOT_FINITE, cullis_world_create(&config, &made));
    config.flags = 256;
    GIVES(CULLIS_ERROR_UNKNOWN_FLAG, cullis_world_create(&config, &made));
    config.struct_size = 0;
    GIVES(CULLIS_ERROR_STRUCT_SIZE, cullis_world_create(&config, &made));
    CHECK(made == NULL);

    CullisUpdate update;
    GIVES(CULLIS_ERROR_NULL_POINTER, cullis_world_step(NULL, 0));
    GIVES(CULLIS_ERROR_NULL_POINTER, cullis_world_next_updates(NULL, 1, &update, 1, &out, &out));
    GIVES(CULLIS_ERROR_NULL_POINTER, cullis_object_get_elapsed(NULL, ball, &update.dt));
    GIVES(CULLIS_ERROR_NULL_POINTER, cullis_object_restart(NULL, ball, 0));
    GIVES(CULLIS_ERROR_NULL_POINTER, cullis_objects_count(NULL, 1, &out));
    GIVES(CULLIS_ERROR_INVALID_ARGUMENT, cullis_world_step(misaligned, 0));
    GIVES(CULLIS_ERROR_INVALID_ARGUMENT, cullis_objects_count(misaligned, 1, &out));
    CHECK(!cullis_object_is_tracked(NULL, ball));
    CHECK(strstr(cullis_world_last_error(NULL), "null") != NULL);
    cullis_world_destroy(NULL);
}

static void each_status_has_its_own_message(void) {
    CHECK(strcmp(cullis_status_message(-1), "unknown status") == 0);
    for (CullisStatus status = CULLIS_OK; status <= CULLIS_ERROR_INTERNAL; status++)
        for (CullisStatus other = -1; other < status; other++)
            CHECK(strcmp(cullis_status_message(status), cullis_status_message(other)) != 0);
}

int main(void) {
    CullisBox box = cube_at(50, 50, 0, 1);
    float edges[2] = {10, 20};
    world = new_world();
    ball = add_ball(world, 1, 2, 3);
    stale = add_ball(world, 0, 0, 0);
    OK(cullis_object_remove(world, stale));
    OK(cullis_occluder_add(world, &box, &wall));
    OK(cullis_zone_add(world, &box, 0, &room));
    OK(cullis_layer_set_bands(world, 0, edges, 0, 2, 1));
    read_state(&before);
    CHECK(before.visible == 1 && *cullis_world_last_error(world) == 0);

    null_pointers();
    numbers();
    cameras();
    settings();
    queues();
    throttle();
    stale_ids();
    batches();
    const_calls();
    no_world();
    each_status_has_its_own_message();
    check_and_destroy(world);
    return 0;
}
