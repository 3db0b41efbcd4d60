// The query by planes, and boxes from bounds and matrices: strides, buffers and statuses.
#include "check.h"

#define ALL UINT32_MAX

typedef struct Node {
    float matrix[16];
    CullisId id;
    float bounds[6];
} Node;

static CullisStatus place(CullisWorld *world, const Node *nodes, uint32_t count) {
    return cullis_objects_set_transforms(world, &nodes->id, sizeof(Node), nodes->bounds, sizeof(Node), nodes->matrix,
                                         sizeof(Node), count);
}

static void check_transforms(void) {
    CullisWorld *world = new_world();
    Node nodes[2] = {{{2, 0, 0, 0, 0, 3, 0, 0, 0, 0, 4, 0, 10, 20, 30, 1}, 0, {0, 0, 0, 2, 2, 2}},
                     {{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, -1, 0, 500, 0, 0, 1}, 0, {-1, -1, 5, 1, 1, 5}}};
    for (int i = 0; i < 2; i++) nodes[i].id = add_ball(world, 0, 0, 0);

    nodes[1].matrix[7] = 3;
    GIVES(CULLIS_ERROR_INVALID_ARGUMENT, place(world, nodes, 2));
    CHECK(strstr(cullis_world_last_error(world), "affine") && strstr(cullis_world_last_error(world), "at index 1"));
    nodes[1].matrix[7] = 0;
    const CullisId *id = &nodes->id;
    GIVES(CULLIS_ERROR_NULL_POINTER, cullis_objects_set_transforms(world, id, 0, NULL, 0, nodes->matrix, 0, 1));
    GIVES(CULLIS_ERROR_NULL_POINTER, cullis_objects_set_transforms(world, id, 0, nodes->bounds, 0, NULL, 0, 1));
    GIVES(CULLIS_ERROR_INVALID_ARGUMENT,
          cullis_objects_set_transforms(world, id, 0, nodes->bounds, 0, nodes->matrix, 48, 1));
    CHECK(strstr(cullis_world_last_error(world), "matrix_stride"));
    OK(cullis_objects_set_transforms(world, NULL, 0, NULL, 0, NULL, 0, 0));
    CHECK(shape_of(world, *id).kind == CULLIS_SHAPE_SPHERE && step(world) == 2);

    OK(place(world, nodes, 2));
    const CullisShape scaled = shape_of(world, nodes[0].id), mirrored = shape_of(world, nodes[1].id);
    CHECK(scaled.kind == CULLIS_SHAPE_BOX && scaled.center[1] == 23 && scaled.half_extents[2] == 4);
    CHECK(mirrored.center[2] == -5 && mirrored.half_extents[2] == 0 && step(world) == 1);
    check_and_destroy(world);
}

static void check_planes(void) {
    CullisWorld *world = new_world();
    for (int i = 0; i < 100; i++) add_ball(world, 10.0f * i, 0, 0);
    // From x = 101 to 199, with a float between the planes that must not be read.
    float planes[2][5] = {{1, 0, 0, -101, NAN}, {-2, 0, 0, 398, NAN}};
    const uint32_t stride = sizeof planes[0];
    CullisId ids[12] = {0};
    uint32_t count = 0;
    GIVES(CULLIS_ERROR_BUFFER_TOO_SMALL, cullis_query_planes(world, planes[0], stride, 2, ALL, ids, 3, &count));
    CHECK(count == 11 && ids[2] != 0 && ids[3] == 0);
    OK(cullis_query_planes(world, planes[0], stride, 2, ALL, ids, 11, &count));
    for (int i = 0; i < 11; i++) CHECK(fabsf(shape_of(world, ids[i]).center[0] - 150) <= 50);
    GIVES(CULLIS_ERROR_BUFFER_TOO_SMALL, cullis_query_planes(world, NULL, 0, 0, ALL, NULL, 0, &count));
    CHECK(count == 100);

    const float zeros[4 * (CULLIS_MAX_QUERY_PLANES + 1)] = {0};
    GIVES(CULLIS_ERROR_LIMIT, cullis_query_planes(world, zeros, 0, CULLIS_MAX_QUERY_PLANES + 1, ALL, ids, 12, &count));
    GIVES(CULLIS_ERROR_ZERO_LENGTH, cullis_query_planes(world, zeros, 0, 1, ALL, ids, 12, &count));
    GIVES(CULLIS_ERROR_NOT_FINITE, cullis_query_planes(world, planes[0] + 1, 0, 1, ALL, ids, 12, &count));
    GIVES(CULLIS_ERROR_INVALID_ARGUMENT, cullis_query_planes(world, planes[0], 12, 2, ALL, ids, 12, &count));
    GIVES(CULLIS_ERROR_NULL_POINTER, cullis_query_planes(world, NULL, 0, 1, ALL, ids, 12, &count));
    CHECK(count == 100);
    check_and_destroy(world);
}

int main(void) {
    check_transforms();
    check_planes();
    return 0;
}
