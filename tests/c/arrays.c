// Strided input, copied results and borrowed results.
#include "check.h"

enum { COUNT = 300 };

// A stride of 65 bytes puts its fields at every alignment.
enum { SPHERE = 1, BOX = 1, USER_DATA = 45, ID = 57, STRIDE = 65 };
static unsigned char components[COUNT * STRIDE];

static void *field(int offset, int index) { return components + index * STRIDE + offset; }

static CullisId id_of(int index) {
    CullisId id;
    return *(CullisId *)memcpy(&id, field(ID, index), sizeof id);
}

static void write_spheres(float y, float radius) {
    for (int i = 0; i < COUNT; i++) {
        CullisSphere sphere = {{(float)i, y, 0}, radius};
        uint64_t user_data = (uint64_t)i << 40;
        memcpy(field(SPHERE, i), &sphere, sizeof sphere);
        memcpy(field(USER_DATA, i), &user_data, sizeof user_data);
    }
}

static void check_objects(const CullisWorld *world, uint32_t kind, float y, float half) {
    for (int i = 0; i < COUNT; i++) {
        CullisShape shape = shape_of(world, id_of(i));
        CullisObjectOptions options;
        OK(cullis_object_get_options(world, id_of(i), &options, sizeof options));
        CHECK(shape.kind == kind && shape.center[0] == i && shape.center[1] == y && shape.half_extents[2] == half);
        CHECK(options.user_data == (uint64_t)i << 40 && CULLIS_ID_INDEX(id_of(i)) >= 1);
    }
}

static void batches_read_any_stride_and_alignment(void) {
    CullisWorld *world = new_world();
    void *ids = field(ID, 0), *shapes = field(SPHERE, 0), *user_data = field(USER_DATA, 0);
    write_spheres(0, 0.25f);
    OK(cullis_objects_add_spheres(world, shapes, STRIDE, user_data, STRIDE, COUNT, NULL, ids, STRIDE));
    check_objects(world, CULLIS_SHAPE_SPHERE, 0, 0.25f);
    CHECK(step(world) == 101);

    write_spheres(500, 2);
    OK(cullis_objects_move(world, ids, STRIDE, shapes, STRIDE, COUNT));
    check_objects(world, CULLIS_SHAPE_SPHERE, 500, 0.25f);
    CHECK(step(world) == 0);
    OK(cullis_objects_set_spheres(world, ids, STRIDE, shapes, STRIDE, COUNT));
    check_objects(world, CULLIS_SHAPE_SPHERE, 500, 2);

    for (int i = 0; i < COUNT; i++) {
        CullisBox box = cube_at((float)i, 7, 0, 3);
        memcpy(field(BOX, i), &box, sizeof box);
    }
    OK(cullis_objects_set_boxes(world, ids, STRIDE, shapes, STRIDE, COUNT));
    check_objects(world, CULLIS_SHAPE_BOX, 7, 3);
    OK(cullis_objects_remove(world, ids, STRIDE, COUNT));
    CHECK(object_count(world) == 0 && !cullis_object_is_tracked(world, id_of(0)));
    OK(cullis_objects_add_boxes(world, shapes, STRIDE, user_data, STRIDE, COUNT, NULL, ids, STRIDE));
    check_objects(world, CULLIS_SHAPE_BOX, 7, 3);

    OK(cullis_objects_add_spheres(world, NULL, 0, NULL, 0, 0, NULL, NULL, 0));
    OK(cullis_objects_move(world, NULL, 0, NULL, 0, 0));
    OK(cullis_objects_remove(world, NULL, 0, 0));
    CHECK(object_count(world) == COUNT);
    check_and_destroy(world);
}

static void a_small_buffer_is_filled_and_told_its_size(void) {
    CullisWorld *world = new_world();
    for (int i = 0; i < 5; i++) add_ball(world, (float)i, 0, 0);
    CullisId ids[5] = {0};
    uint32_t count = 0;
    GIVES(CULLIS_ERROR_BUFFER_TOO_SMALL, cullis_objects_list(world, 1, NULL, 0, &count));
    CHECK(count == 5);
    GIVES(CULLIS_ERROR_BUFFER_TOO_SMALL, cullis_objects_list(world, 1, ids, 3, &count));
    CHECK(count == 5 && cullis_object_is_tracked(world, ids[2]) && ids[3] == 0);
    OK(cullis_objects_list(world, 1, ids, 5, &count));
    CHECK(count == 5 && cullis_object_is_tracked(world, ids[4]));
    OK(cullis_objects_list(world, 2, NULL, 0, &count));
    CHECK(count == 0);
    check_and_destroy(world);
}

typedef struct Loan {
    const void *start;
    size_t size;
    unsigned char copy[2 * COUNT * sizeof(CullisEvent)];
} Loan;

static void remember(Loan *loan, const void *start, size_t size) {
    CHECK(size > 0 && size <= sizeof loan->copy);
    loan->start = start;
    loan->size = size;
    memcpy(loan->copy, start, size);
}

static void borrowed_arrays_outlast_every_call_but_step(void) {
    CullisWorld *world = new_world();
    CullisWorldConfig config;
    OK(cullis_world_get_config(world, &config, sizeof config));
    config.flags = CULLIS_WORLD_COMBINE_VIEWS;
    OK(cullis_world_set_config(world, &config));
    CullisViewId second;
    CullisZoneId zone;
    CullisBox box = cube_at(0, 0, 0, 5);
    OK(cullis_view_add(world, NULL, &second));
    OK(cullis_view_set_camera_2d(world, second, -10, -10, 10, 10));
    OK(cullis_zone_add(world, &box, 0, &zone));
    for (int i = 0; i < COUNT; i++) add_ball(world, i * 0.25f, 0, 0);
    step(world);

    static Loan loans[6];
    const CullisId *ids;
    const CullisEvent *events;
    const CullisZoneEvent *zone_events;
    uint32_t count;
    OK(cullis_world_events(world, &events, &count));
    remember(&loans[0], events, count * sizeof *events);
    OK(cullis_world_combined_events(world, &events, &count));
    remember(&loans[1], events, count * sizeof *events);
    OK(cullis_world_zone_events(world, &zone_events, &count));
    remember(&loans[2], zone_events, count * sizeof *zone_events);
    OK(cullis_world_combined_visible(world, &ids, &count));
    remember(&loans[3], ids, count * sizeof *ids);
    OK(cullis_view_visible(world, second, &ids, &count));
    remember(&loans[4], ids, count * sizeof *ids);
    OK(cullis_view_visible(world, CULLIS_MAIN_VIEW, &ids, &count));
    remember(&loans[5], ids, count * sizeof *ids);

    for (uint32_t i = 0; i < count; i++) {
        OK(i % 2 ? cullis_object_remove(world, ids[i]) : cullis_object_move(world, ids[i], 0, 900, 0));
        for (int more = 0; more < 20; more++) add_ball(world, (float)more, (float)i, 0);
    }
    CullisUpdate updates[64];
    do OK(cullis_layer_next_updates(world, 0, updates, 64, &count));
    while (count > 0);
    OK(cullis_view_remove(world, second));
    for (int i = 1; i < CULLIS_MAX_VIEWS; i++) OK(cullis_view_add(world, NULL, &second));
    OK(cullis_zone_remove(world, zone));
    OK(cullis_world_shift_origin(world, 64, 0, 0));
    config.flags = 0;
    config.capacity = 20000;
    config.voxel_size = 2;
    OK(cullis_world_set_config(world, &config));
    OK(cullis_objects_clear(world, UINT32_MAX));

    for (int i = 0; i < 6; i++) CHECK(memcmp(loans[i].start, loans[i].copy, loans[i].size) == 0);
    CHECK(step(world) == 0);
    check_and_destroy(world);
}

int main(void) {
    batches_read_any_stride_and_alignment();
    a_small_buffer_is_filled_and_told_its_size();
    borrowed_arrays_outlast_every_call_but_step();
    return 0;
}
