// Overlaps, and the calls for 2D games.
#include "check.h"

#define ALL UINT32_MAX

static CullisId add_rect(CullisWorld *world, float x, float y, float half_x, float half_y) {
    const CullisBox box = {{x, y, 0}, {half_x, half_y, 0}, {0, 0, 0, 1}};
    CullisId id;
    OK(cullis_object_add_box(world, &box, NULL, &id));
    return id;
}

static void check_refusals(CullisWorld *world, CullisId id) {
    const float origin[2] = {0, 0}, not_a_number[2] = {0, NAN}, remote[2] = {2e12f, 0};
    uint32_t count = 77;
    GIVES(CULLIS_ERROR_NULL_POINTER, cullis_query_overlaps(NULL, ALL, ALL, NULL, 0, &count));
    GIVES(CULLIS_ERROR_NULL_POINTER, cullis_query_overlaps_2d(world, ALL, ALL, NULL, 1, &count));
    GIVES(CULLIS_ERROR_NULL_POINTER, cullis_query_circle(world, NULL, 1, ALL, NULL, 0, &count));
    GIVES(CULLIS_ERROR_NOT_FINITE, cullis_query_circle(world, not_a_number, 1, ALL, NULL, 0, &count));
    GIVES(CULLIS_ERROR_NEGATIVE, cullis_query_circle(world, origin, -1, ALL, NULL, 0, &count));
    GIVES(CULLIS_ERROR_NOT_FINITE, cullis_query_segment_2d(world, origin, not_a_number, ALL, NULL, 0, &count));
    GIVES(CULLIS_ERROR_LIMIT, cullis_query_segment_2d(world, remote, origin, ALL, NULL, 0, &count));
    CHECK(count == 77);
    GIVES(CULLIS_ERROR_NULL_POINTER, cullis_object_move_2d(NULL, id, 0, 0));
    GIVES(CULLIS_ERROR_STALE_ID, cullis_object_move_2d(world, 0, 0, 0));
    GIVES(CULLIS_ERROR_INVALID_ARGUMENT, cullis_object_move_2d(world, id, NAN, 0));
    GIVES(CULLIS_ERROR_INVALID_ARGUMENT, cullis_view_set_camera_2d_turned(world, CULLIS_MAIN_VIEW, 0, 0, 1, 1, NAN));
    CHECK(strstr(cullis_world_last_error(world), "angle") != NULL);
}

int main(void) {
    CullisWorld *world = new_world();
    const CullisId ground = add_rect(world, 0, 10, 2000, 10), hero = add_rect(world, 0, -16, 8, 16);
    const CullisId bird = add_rect(world, 0, -1836, 8, 8);
    CullisPair pair;
    uint32_t count;
    GIVES(CULLIS_ERROR_BUFFER_TOO_SMALL, cullis_query_pairs(world, ALL, ALL, 0, &pair, 1, &count));
    GIVES(CULLIS_ERROR_BUFFER_TOO_SMALL, cullis_query_overlaps(world, ALL, ALL, NULL, 0, &count));
    OK(cullis_query_overlaps(world, ALL, ALL, &pair, 1, &count));
    CHECK(count == 1 && pair.first + pair.second == ground + hero);

    OK(cullis_object_move(world, hero, 0, 0, 500));
    OK(cullis_object_move_2d(world, hero, 4, -16));
    check_refusals(world, hero);
    OK(cullis_query_overlaps(world, ALL, ALL, &pair, 1, &count));
    CHECK(count == 0);
    OK(cullis_query_overlaps_2d(world, ALL, ALL, &pair, 1, &count));
    CHECK(count == 1 && pair.first + pair.second == ground + hero);

    const float beside[2] = {15, -36}, sky[2] = {0, -2000}, soil[2] = {0, 0};
    CullisId id;
    CullisHit hits[3];
    OK(cullis_query_circle(world, beside, 5, ALL, &id, 1, &count));
    CHECK(count == 1 && id == hero);
    OK(cullis_query_segment_2d(world, sky, soil, ALL, hits, 3, &count));
    CHECK(count == 3 && hits[0].id == bird && hits[1].distance == 1968 && hits[2].id == ground);

    // A wide and low view, stood on end.
    CullisDrawItem items[3];
    OK(cullis_view_set_camera_2d_turned(world, CULLIS_MAIN_VIEW, -2000, -20, 2000, 20, 1.5707964f));
    OK(cullis_world_step(world, 0.1));
    OK(cullis_view_draw_list(world, CULLIS_MAIN_VIEW, ALL, CULLIS_ORDER_RISING_Y, items, 3, &count));
    CHECK(count == 3 && items[0].id == bird && items[1].id == hero && items[1].depth == -500);
    OK(cullis_view_draw_list(world, CULLIS_MAIN_VIEW, ALL, CULLIS_ORDER_FALLING_Y, items, 3, &count));
    CHECK(count == 3 && items[0].id == ground && items[1].id == hero);
    check_and_destroy(world);
    return 0;
}
