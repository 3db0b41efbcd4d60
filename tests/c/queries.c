// Queries and the debugging calls: their answers, their buffers and their statuses.
#include "check.h"

#define ALL UINT32_MAX
enum { ROW = 200, GUARD = 0xa5 };

// Buffers start at an odd address, and every byte outside their capacity must stay as it was.
static unsigned char room[1 + (ROW + 16) * sizeof(CullisLine)];

static void *fresh_room(void) {
    memset(room, GUARD, sizeof room);
    return room + 1;
}

static void check_room(CullisStatus status, uint32_t count, uint32_t capacity, size_t element) {
    GIVES(count > capacity ? CULLIS_ERROR_BUFFER_TOO_SMALL : CULLIS_OK, status);
    CHECK(room[0] == GUARD);
    for (size_t i = 1 + capacity * element; i < sizeof room; i++) CHECK(room[i] == GUARD);
}

static void check_buffers(const CullisWorld *world, uint32_t capacity) {
    const CullisSphere sphere = {{0, 0, 0}, 1000};
    const CullisRay ray = {{-5, 0, 0}, {1, 0, 0}, INFINITY};
    const float min[3] = {-1, -1, -1}, max[3] = {1000, 1, 1};
    uint32_t count = 0;
    CullisStatus status = cullis_query_sphere(world, &sphere, ALL, fresh_room(), capacity, &count);
    check_room(status, count, capacity, sizeof(CullisId));
    CHECK(count == ROW);
    status = cullis_query_box(world, min, max, ALL, fresh_room(), capacity, &count);
    check_room(status, count, capacity, sizeof(CullisId));
    CHECK(count == ROW);
    status = cullis_query_ray_all(world, &ray, ALL, fresh_room(), capacity, &count);
    check_room(status, count, capacity, sizeof(CullisHit));
    CHECK(count == ROW);
    status = cullis_query_nearest(world, min, INFINITY, ALL, fresh_room(), capacity, &count);
    check_room(status, count, capacity, sizeof(CullisHit));
    CHECK(count == (capacity < ROW ? capacity : ROW));
    status = cullis_query_pairs(world, ALL, ALL, 1, fresh_room(), capacity, &count);
    check_room(status, count, capacity, sizeof(CullisPair));
    CHECK(count == ROW - 1);
    status = cullis_query_circle(world, min, 1000, ALL, fresh_room(), capacity, &count);
    check_room(status, count, capacity, sizeof(CullisId));
    CHECK(count == ROW);
    status = cullis_query_segment_2d(world, ray.origin, max, ALL, fresh_room(), capacity, &count);
    check_room(status, count, capacity, sizeof(CullisHit));
    CHECK(count == ROW);
    status = cullis_view_debug_lines(world, CULLIS_MAIN_VIEW, CULLIS_LINES_FRUSTUM, 9, fresh_room(), capacity, &count);
    check_room(status, count, capacity, sizeof(CullisLine));
    CHECK(count == 12);
}

static void check_refusals(const CullisWorld *world) {
    const CullisSphere not_a_number = {{NAN, 0, 0}, 1}, negative = {{0, 0, 0}, -1}, good = {{0, 0, 0}, 1};
    const CullisRay aimless = {{0, 0, 0}, {0, 0, 0}, 1};
    const float endless[3] = {INFINITY, 0, 0};
    CullisHit hit;
    uint32_t count = 77;
    GIVES(CULLIS_ERROR_NOT_FINITE, cullis_query_sphere(world, &not_a_number, ALL, NULL, 0, &count));
    GIVES(CULLIS_ERROR_NEGATIVE, cullis_query_sphere(world, &negative, ALL, NULL, 0, &count));
    GIVES(CULLIS_ERROR_NULL_POINTER, cullis_query_sphere(world, NULL, ALL, NULL, 0, &count));
    GIVES(CULLIS_ERROR_NULL_POINTER, cullis_query_sphere(world, &good, ALL, NULL, 1, &count));
    GIVES(CULLIS_ERROR_NULL_POINTER, cullis_query_sphere(world, &good, ALL, NULL, 0, NULL));
    GIVES(CULLIS_ERROR_NOT_FINITE, cullis_query_box(world, good.center, endless, ALL, NULL, 0, &count));
    GIVES(CULLIS_ERROR_NOT_FINITE, cullis_query_nearest(world, endless, 1, ALL, &hit, 1, &count));
    GIVES(CULLIS_ERROR_ZERO_LENGTH, cullis_query_ray(world, &aimless, ALL, &hit));
    GIVES(CULLIS_ERROR_NOT_FINITE, cullis_query_pairs(world, ALL, ALL, NAN, NULL, 0, &count));
    GIVES(CULLIS_ERROR_UNKNOWN_FLAG, cullis_view_debug_lines(world, CULLIS_MAIN_VIEW, ALL, 1, NULL, 0, &count));
    GIVES(CULLIS_ERROR_STALE_ID, cullis_view_why_hidden(world, CULLIS_MAIN_VIEW, 0, &count, &count));
    CHECK(count == 77);
}

int main(void) {
    CullisWorld *world = new_world();
    CullisId ids[ROW];
    for (int i = 0; i < ROW; i++) ids[i] = add_ball(world, 3.0f * (float)i, 0, 0);
    step(world);
    for (uint32_t capacity = 0; capacity <= ROW + 8; capacity++) check_buffers(world, capacity);
    check_refusals(world);

    const CullisRay across = {{6, 10, 0}, {0, -3, 0}, 9}, away = {{6, 10, 0}, {0, 1, 0}, INFINITY};
    CullisHit hit;
    OK(cullis_query_ray(world, &across, ALL, &hit));
    CHECK(hit.id == ids[2] && hit.distance == 9);
    OK(cullis_query_ray(world, &away, ALL, &hit));
    CHECK(hit.id == 0 && isinf(hit.distance));

    uint32_t reason, culprit;
    OK(cullis_view_why_hidden(world, CULLIS_MAIN_VIEW, ids[0], &reason, &culprit));
    CHECK(reason == CULLIS_HIDDEN_BY_NOTHING && culprit == 0);
    OK(cullis_view_why_hidden(world, CULLIS_MAIN_VIEW, ids[ROW - 1], &reason, &culprit));
    CHECK(reason == CULLIS_HIDDEN_BY_PLANE && culprit == CULLIS_PLANE_RIGHT);
    check_and_destroy(world);
    return 0;
}
