// Fused boxes, meshes, heightfields and the depth buffer: strides, null matrices, buffers and statuses.
#include "check.h"

#define PIXELS (CULLIS_DEPTH_BUFFER_WIDTH * CULLIS_DEPTH_BUFFER_HEIGHT)
#define REFUSES(status, words, call) (GIVES(status, call), CHECK(strstr(cullis_world_last_error(world), words) != NULL))

enum { AHEAD = 1, ASIDE = 2 };

static const float WALL[12] = {-5, -5, -10, 5, -5, -10, 5, 5, -10, -5, 5, -10};
static const uint16_t SHORT_QUAD[6] = {0, 1, 2, 0, 2, 3};
static const uint32_t LONG_QUAD[6] = {0, 1, 2, 0, 2, 3};
static const float RIDGE[12] = {0, 0, 0, 8, 8, 8, 8, 8, 8, 0, 0, 0};

static const float UP_AND_RIGHT[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 8, 7, 0, 1};
// Cells of 20 by 10, from x = -20 and z = -40, and 2 below the eye.
static const float ACROSS_THE_VIEW[16] = {20, 0, 0, 0, 0, 1, 0, 0, 0, 0, 10, 0, -20, -2, -40, 1};
static const float FLATTENING[16] = {1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};

static CullisId ahead, aside;

static void look_from(CullisWorld *world, float x, float y, float z) {
    const CullisCameraPose pose = {{x, y, z}, {0, 0, 0, 1}, 1.5707964f, 1, 0.1f, INFINITY};
    OK(cullis_view_set_camera_pose(world, CULLIS_MAIN_VIEW, &pose));
}

static CullisWorld *new_scene(void) {
    CullisWorld *world = new_world();
    look_from(world, 0, 0, 0);
    ahead = add_ball(world, 0, 0, -50);
    aside = add_ball(world, 40, 35, -50);
    return world;
}

// Steps, and gives a mask of AHEAD and ASIDE. No one box hides anything in these scenes.
static int seen(CullisWorld *world) {
    const CullisId ids[2] = {ahead, aside};
    int mask = 0;
    step(world);
    for (int i = 0; i < 2; i++) {
        bool is_visible;
        uint32_t reason, culprit;
        OK(cullis_view_is_visible(world, CULLIS_MAIN_VIEW, ids[i], &is_visible));
        OK(cullis_view_why_hidden(world, CULLIS_MAIN_VIEW, ids[i], &reason, &culprit));
        CHECK(reason == (is_visible ? CULLIS_HIDDEN_BY_NOTHING : CULLIS_HIDDEN_BY_OCCLUDER) && culprit == 0);
        mask |= is_visible << i;
    }
    return mask;
}

static void check_fused_boxes(void) {
    CullisWorld *world = new_scene();
    const CullisBox halves[2] = {cube_at(-2, 0, -10, 2), cube_at(2, 0, -10, 2)};
    CullisOccluderId id;
    for (int i = 0; i < 2; i++) OK(cullis_occluder_add(world, &halves[i], &id));
    CHECK(seen(world) == (AHEAD | ASIDE));
    CullisViewConfig view;
    OK(cullis_view_get_config(world, CULLIS_MAIN_VIEW, &view, sizeof view));
    view.flags |= CULLIS_VIEW_FUSE_OCCLUDERS;
    OK(cullis_view_set_config(world, CULLIS_MAIN_VIEW, &view));
    CHECK(seen(world) == ASIDE);
    check_and_destroy(world);
}

// The NaNs between the vertices must not be read, and none of the input once the call is over.
static void check_mesh(uint32_t floats_apart, const void *indices, uint32_t index_size) {
    CullisWorld *world = new_scene();
    float vertices[4 * 5];
    for (uint32_t i = 0; i < 4 * floats_apart; i++)
        vertices[i] = i % floats_apart < 3 ? WALL[i / floats_apart * 3 + i % floats_apart] : NAN;
    const uint32_t stride = floats_apart == 3 ? 0 : floats_apart * sizeof(float);
    CullisOccluderId id;
    OK(cullis_occluder_add_mesh(world, vertices, stride, 4, indices, index_size, 6, NULL, &id));
    memset(vertices, 0, sizeof vertices);
    CHECK(seen(world) == ASIDE);
    OK(cullis_occluder_set_transform(world, id, UP_AND_RIGHT));
    CHECK(seen(world) == AHEAD);
    OK(cullis_occluder_set_transform(world, id, NULL));
    CHECK(seen(world) == ASIDE);
    OK(cullis_occluder_remove(world, id));
    CHECK(seen(world) == (AHEAD | ASIDE));
    OK(cullis_occluder_add_mesh(world, WALL, 0, 4, indices, index_size, 6, UP_AND_RIGHT, &id));
    CHECK(seen(world) == AHEAD);
    check_and_destroy(world);
}

static void check_heightfield(void) {
    CullisWorld *world = new_scene();
    float samples[12][2];
    for (int i = 0; i < 12; i++) samples[i][0] = RIDGE[i], samples[i][1] = INFINITY;
    CullisOccluderId id;
    OK(cullis_occluder_add_heightfield(world, samples[0], sizeof samples[0], 3, 4, ACROSS_THE_VIEW, &id));
    CHECK(seen(world) == ASIDE);
    OK(cullis_occluder_remove(world, id));

    samples[4][0] = samples[7][0] = NAN;
    OK(cullis_occluder_add_heightfield(world, samples[0], sizeof samples[0], 3, 4, ACROSS_THE_VIEW, &id));
    CHECK(seen(world) == (AHEAD | ASIDE));
    OK(cullis_occluder_remove(world, id));

    // Without a matrix it is 2 wide and 3 deep, from the origin.
    OK(cullis_occluder_add_heightfield(world, RIDGE, 0, 3, 4, NULL, &id));
    look_from(world, 1, 2, 5);
    CHECK(seen(world) == ASIDE);
    check_and_destroy(world);
}

static void check_bad_meshes(CullisWorld *world, CullisOccluderId *id) {
    const CullisStatus invalid = CULLIS_ERROR_INVALID_ARGUMENT, null = CULLIS_ERROR_NULL_POINTER;
    const uint16_t *quad = SHORT_QUAD;
    float spoilt[12];
    memcpy(spoilt, WALL, sizeof spoilt);
    spoilt[7] = NAN;
    REFUSES(invalid, "at index 2", cullis_occluder_add_mesh(world, spoilt, 0, 4, quad, 2, 6, NULL, id));
    REFUSES(invalid, "at index 5", cullis_occluder_add_mesh(world, WALL, 0, 3, quad, 2, 6, NULL, id));
    REFUSES(invalid, "vertex_stride", cullis_occluder_add_mesh(world, WALL, 8, 4, quad, 2, 6, NULL, id));
    REFUSES(invalid, "index_size", cullis_occluder_add_mesh(world, WALL, 0, 4, quad, 1, 6, NULL, id));
    REFUSES(invalid, "index_count", cullis_occluder_add_mesh(world, WALL, 0, 4, quad, 2, 5, NULL, id));
    REFUSES(invalid, "singular", cullis_occluder_add_mesh(world, WALL, 0, 4, quad, 2, 6, FLATTENING, id));
    REFUSES(null, "vertices", cullis_occluder_add_mesh(world, NULL, 0, 4, quad, 2, 6, NULL, id));
    REFUSES(null, "indices", cullis_occluder_add_mesh(world, WALL, 0, 4, NULL, 2, 6, NULL, id));
    REFUSES(null, "id", cullis_occluder_add_mesh(world, WALL, 0, 4, quad, 2, 6, NULL, NULL));
    // A size past a limit is refused before anything is read.
    const uint32_t vertices = CULLIS_MAX_MESH_VERTICES + 1, indices = 3 * (CULLIS_MAX_MESH_TRIANGLES + 1);
    const CullisStatus limit = CULLIS_ERROR_LIMIT;
    REFUSES(limit, "vertex_count", cullis_occluder_add_mesh(world, WALL, 0, vertices, quad, 2, 6, NULL, id));
    REFUSES(limit, "index_count", cullis_occluder_add_mesh(world, WALL, 0, 4, quad, 2, indices, NULL, id));
}

static void check_bad_heightfields(CullisWorld *world, CullisOccluderId *id) {
    const CullisStatus invalid = CULLIS_ERROR_INVALID_ARGUMENT;
    const float spoilt[4] = {0, NAN, 0, INFINITY};
    const uint32_t side = CULLIS_MAX_HEIGHTFIELD_SIDE + 1;
    REFUSES(invalid, "at index 3", cullis_occluder_add_heightfield(world, spoilt, 0, 2, 2, NULL, id));
    REFUSES(invalid, "columns", cullis_occluder_add_heightfield(world, RIDGE, 0, 1, 12, NULL, id));
    REFUSES(CULLIS_ERROR_LIMIT, "rows", cullis_occluder_add_heightfield(world, RIDGE, 0, 3, side, NULL, id));
    REFUSES(invalid, "height_stride", cullis_occluder_add_heightfield(world, RIDGE, 2, 3, 4, NULL, id));
    REFUSES(invalid, "singular", cullis_occluder_add_heightfield(world, RIDGE, 0, 3, 4, FLATTENING, id));
    REFUSES(CULLIS_ERROR_NULL_POINTER, "heights", cullis_occluder_add_heightfield(world, NULL, 0, 3, 4, NULL, id));
}

static void check_bad_input(void) {
    CullisWorld *world = new_scene();
    CullisOccluderId id = 0, solid;
    check_bad_meshes(world, &id);
    check_bad_heightfields(world, &id);
    CHECK(id == 0 && seen(world) == (AHEAD | ASIDE));

    CullisBox box = cube_at(0, 0, 50, 1);
    float spoilt[16];
    memcpy(spoilt, UP_AND_RIGHT, sizeof spoilt);
    spoilt[14] = NAN;
    OK(cullis_occluder_add(world, &box, &solid));
    OK(cullis_occluder_add_mesh(world, NULL, 0, 0, NULL, 4, 0, NULL, &id));
    OK(cullis_occluder_add_mesh(world, WALL, 0, 4, LONG_QUAD, 4, 6, NULL, &id));
    REFUSES(CULLIS_ERROR_INVALID_ARGUMENT, "finite", cullis_occluder_set_transform(world, id, spoilt));
    REFUSES(CULLIS_ERROR_INVALID_ARGUMENT, "singular", cullis_occluder_set_transform(world, id, FLATTENING));
    REFUSES(CULLIS_ERROR_INVALID_ARGUMENT, "is a box", cullis_occluder_set_transform(world, solid, NULL));
    REFUSES(CULLIS_ERROR_INVALID_ARGUMENT, "is a mesh", cullis_occluder_set_box(world, id, &box));
    GIVES(CULLIS_ERROR_INVALID_ARGUMENT, cullis_occluder_get_box(world, id, &box));
    GIVES(CULLIS_ERROR_STALE_ID, cullis_occluder_set_transform(world, 0, NULL));
    CHECK(seen(world) == ASIDE);
    check_and_destroy(world);
}

static void check_depth_buffer(void) {
    static float depths[PIXELS];
    CullisWorld *world = new_scene();
    CullisOccluderId id;
    uint32_t count = 0;
    GIVES(CULLIS_ERROR_BUFFER_TOO_SMALL, cullis_view_depth_buffer(world, CULLIS_MAIN_VIEW, depths, 3, &count));
    CHECK(count == PIXELS && depths[2] == INFINITY && depths[3] == 0);
    GIVES(CULLIS_ERROR_STALE_ID, cullis_view_depth_buffer(world, 0, depths, PIXELS, &count));
    GIVES(CULLIS_ERROR_NULL_POINTER, cullis_view_depth_buffer(world, CULLIS_MAIN_VIEW, NULL, PIXELS, &count));

    // The wall covers the columns from 166.4 and the rows up to 57.6.
    OK(cullis_occluder_add_mesh(world, WALL, 0, 4, SHORT_QUAD, 2, 6, UP_AND_RIGHT, &id));
    step(world);
    OK(cullis_view_depth_buffer(world, CULLIS_MAIN_VIEW, depths, PIXELS, &count));
    for (int pixel = 0; pixel < PIXELS; pixel++) {
        const int column = pixel % CULLIS_DEPTH_BUFFER_WIDTH, row = pixel / CULLIS_DEPTH_BUFFER_WIDTH;
        CHECK(column > 166 && row < 57 ? depths[pixel] >= 10 && depths[pixel] < 10.1f : depths[pixel] == INFINITY);
    }
    check_and_destroy(world);
}

int main(void) {
    check_fused_boxes();
    check_mesh(3, SHORT_QUAD, 2);
    check_mesh(5, LONG_QUAD, 4);
    check_heightfield();
    check_bad_input();
    check_depth_buffer();
    return 0;
}
