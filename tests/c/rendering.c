// Least sizes, bands by size and from the surface, draw lists and shadow views.
#include "check.h"

enum { ROOM = 8, PAINT = 0xAB, MAIN = CULLIS_MAIN_VIEW };

#define NAMES(world, status, words, call) \
    (GIVES(status, call), CHECK(strstr(cullis_world_last_error(world), words) != NULL))

static bool is_near(float value, float wanted) { return fabsf(value - wanted) <= 1e-5f * wanted; }

// With a right angle of view, a screen size is the radius over the distance.
static void look_from(CullisWorld *world, float z) {
    CullisCameraPose pose = {{0, 0, z}, {0, 0, 0, 1}, 1.5707964f, 1, 0.1f, INFINITY};
    OK(cullis_view_set_camera_pose(world, MAIN, &pose));
}

static CullisWorld *perspective_world(void) {
    CullisWorld *world = new_world();
    look_from(world, 0);
    return world;
}

static CullisId add(CullisWorld *world, CullisSphere sphere, uint32_t layer, uint64_t user_data) {
    CullisObjectOptions options;
    CullisId id;
    OK(cullis_object_options_init(&options, sizeof options));
    options.layer = layer;
    options.user_data = user_data;
    OK(cullis_object_add_sphere(world, &sphere, &options, &id));
    return id;
}

static CullisLayerConfig layer_config(const CullisWorld *world) {
    CullisLayerConfig config;
    OK(cullis_layer_get_config(world, 0, &config, sizeof config));
    return config;
}

static CullisViewConfig view_config(const CullisWorld *world) {
    CullisViewConfig config;
    OK(cullis_view_get_config(world, MAIN, &config, sizeof config));
    return config;
}

static uint32_t reason_for(const CullisWorld *world, CullisViewId view, CullisId id) {
    uint32_t reason, culprit;
    OK(cullis_view_why_hidden(world, view, id, &reason, &culprit));
    CHECK(culprit == 0);
    return reason;
}

// Steps, and gives the one item that a view then has.
static CullisDrawItem only_item(CullisWorld *world, CullisViewId view) {
    CullisDrawItem item;
    uint32_t count;
    step(world);
    OK(cullis_view_draw_list(world, view, UINT32_MAX, CULLIS_ORDER_ANY, &item, 1, &count));
    CHECK(count == 1);
    return item;
}

static void a_least_size_hides_specks_by_the_detail_scale(void) {
    CullisWorld *world = perspective_world();
    CullisId speck = add_ball(world, 0, 0, -200);
    CullisLayerConfig layer = layer_config(world);
    CullisViewConfig view = view_config(world);
    CHECK(layer.min_screen_size == 0 && view.detail_scale == 1 && step(world) == 1);
    layer.min_screen_size = 0.01f;
    OK(cullis_layer_set_config(world, 0, &layer));
    CHECK(step(world) == 0 && reason_for(world, MAIN, speck) == CULLIS_HIDDEN_BY_SIZE);
    view.detail_scale = 3;
    OK(cullis_view_set_config(world, MAIN, &view));
    CHECK(is_near(only_item(world, MAIN).screen_size, 0.005f));

    layer.min_screen_size = -1;
    NAMES(world, CULLIS_ERROR_INVALID_ARGUMENT, "min_screen_size", cullis_layer_set_config(world, 0, &layer));
    layer.min_screen_size = NAN;
    NAMES(world, CULLIS_ERROR_INVALID_ARGUMENT, "min_screen_size", cullis_layer_set_config(world, 0, &layer));
    view.detail_scale = 0;
    NAMES(world, CULLIS_ERROR_INVALID_ARGUMENT, "detail_scale", cullis_view_set_config(world, MAIN, &view));
    view.detail_scale = INFINITY;
    NAMES(world, CULLIS_ERROR_INVALID_ARGUMENT, "detail_scale", cullis_view_set_config(world, MAIN, &view));
    CHECK(layer_config(world).min_screen_size == 0.01f && view_config(world).detail_scale == 3);
    check_and_destroy(world);
}

// On the heap and no longer than its size, so that a memory checker sees a read past it.
static void *shortened(const void *full, uint32_t size) {
    return memcpy(memcpy(malloc(size), full, size), &size, sizeof size);
}

static void older_configs_keep_the_new_settings_or_take_their_defaults(void) {
    CullisWorld *world = new_world();
    CullisLayerConfig layer = layer_config(world);
    CullisViewConfig view = view_config(world);
    layer.min_screen_size = 0.5f;
    view.detail_scale = 2;
    OK(cullis_layer_set_config(world, 0, &layer));
    OK(cullis_view_set_config(world, MAIN, &view));
    layer.max_dt = 7;
    view.max_occluders = 3;
    void *old_layer = shortened(&layer, offsetof(CullisLayerConfig, min_screen_size));
    void *old_view = shortened(&view, offsetof(CullisViewConfig, detail_scale));
    OK(cullis_layer_set_config(world, 0, old_layer));
    OK(cullis_view_set_config(world, MAIN, old_view));
    CHECK(layer_config(world).max_dt == 7 && layer_config(world).min_screen_size == 0.5f);
    CHECK(view_config(world).max_occluders == 3 && view_config(world).detail_scale == 2);

    CullisViewId added;
    OK(cullis_view_add(world, old_view, &added));
    OK(cullis_view_get_config(world, added, &view, sizeof view));
    CHECK(view.max_occluders == 3 && view.detail_scale == 1);
    free(old_layer);
    free(old_view);
    check_and_destroy(world);
}

static void size_bands_replace_distance_bands(void) {
    CullisWorld *world = perspective_world();
    const float edge = 1000, every_other[] = {0.1f, NAN, 0.01f}, rising[] = {0.01f, 0.1f};
    const float distances[] = {9, 12, 13, 500};
    const uint32_t bands[] = {0, 0, 1, 2};
    float sizes[CULLIS_MAX_BAND_EDGES + 1], hysteresis;
    uint32_t count;
    add_ball(world, 0, 0, 0);
    OK(cullis_layer_set_bands(world, 0, &edge, 0, 1, 2));
    OK(cullis_layer_get_size_bands(world, 0, NULL, 0, &count, &hysteresis));
    CHECK(count == 0 && hysteresis == 0);
    OK(cullis_layer_set_size_bands(world, 0, every_other, 2 * sizeof(float), 2, 0.2f));
    OK(cullis_layer_get_bands(world, 0, NULL, 0, &count, &hysteresis));
    CHECK(count == 0);
    for (int i = 0; i < 4; i++) {
        look_from(world, distances[i]);
        CHECK(only_item(world, MAIN).band == bands[i]);
    }

    for (int i = 0; i <= CULLIS_MAX_BAND_EDGES; i++) sizes[i] = 1.0f / (1 + i);
    NAMES(world, CULLIS_ERROR_INVALID_ARGUMENT, "must fall", cullis_layer_set_size_bands(world, 0, rising, 0, 2, 0));
    NAMES(world, CULLIS_ERROR_INVALID_ARGUMENT, "sizes", cullis_layer_set_size_bands(world, 0, every_other, 0, 3, 0));
    NAMES(world, CULLIS_ERROR_INVALID_ARGUMENT, "hysteresis", cullis_layer_set_size_bands(world, 0, sizes, 0, 2, 1));
    NAMES(world, CULLIS_ERROR_NULL_POINTER, "sizes", cullis_layer_set_size_bands(world, 0, NULL, 0, 1, 0));
    GIVES(CULLIS_ERROR_LIMIT, cullis_layer_set_size_bands(world, 0, sizes, 0, CULLIS_MAX_BAND_EDGES + 1, 0));
    NAMES(world, CULLIS_ERROR_INVALID_ARGUMENT, "layer", cullis_layer_set_size_bands(world, 32, sizes, 0, 1, 0));
    GIVES(CULLIS_ERROR_UNKNOWN_LAYER, cullis_layer_get_size_bands(world, 32, sizes, 2, &count, &hysteresis));
    GIVES(CULLIS_ERROR_NULL_POINTER, cullis_layer_set_size_bands(NULL, 0, sizes, 0, 1, 0));
    GIVES(CULLIS_ERROR_NULL_POINTER, cullis_layer_get_size_bands(NULL, 0, sizes, 2, &count, &hysteresis));
    GIVES(CULLIS_ERROR_NULL_POINTER, cullis_layer_get_size_bands(world, 0, NULL, 2, &count, &hysteresis));
    GIVES(CULLIS_ERROR_NULL_POINTER, cullis_layer_get_size_bands(world, 0, sizes, 2, NULL, &hysteresis));
    GIVES(CULLIS_ERROR_NULL_POINTER, cullis_layer_get_size_bands(world, 0, sizes, 2, &count, NULL));
    GIVES(CULLIS_ERROR_BUFFER_TOO_SMALL, cullis_layer_get_size_bands(world, 0, sizes, 1, &count, &hysteresis));
    CHECK(count == 2 && sizes[0] == 0.1f && sizes[1] == 0.5f);
    OK(cullis_layer_get_size_bands(world, 0, sizes, 2, &count, &hysteresis));
    CHECK(count == 2 && sizes[1] == 0.01f && hysteresis == 0.2f);

    OK(cullis_layer_set_size_bands(world, 0, NULL, 0, 0, 0));
    CHECK(only_item(world, MAIN).band == 0);
    check_and_destroy(world);
}

static void distance_bands_can_measure_to_the_surface(void) {
    CullisWorld *world = perspective_world();
    CullisBox bridge = {{0, -2, -300}, {3, 1, 295}, {0, 0, 0, 1}};
    CullisLayerConfig layer = layer_config(world);
    CullisId id;
    const float edge = 50;
    OK(cullis_object_add_box(world, &bridge, NULL, &id));
    OK(cullis_layer_set_bands(world, 0, &edge, 0, 1, 0));
    CHECK(only_item(world, MAIN).band == 1);
    layer.flags |= CULLIS_LAYER_BANDS_FROM_SURFACE;
    OK(cullis_layer_set_config(world, 0, &layer));
    CHECK(only_item(world, MAIN).band == 0);
    check_and_destroy(world);
}

// The user data of each item is one decimal digit.
static uint64_t listed(const CullisWorld *world, uint32_t layers, uint32_t order) {
    CullisDrawItem items[ROOM];
    uint32_t count;
    uint64_t digits = 0;
    OK(cullis_view_draw_list(world, MAIN, layers, order, items, ROOM, &count));
    for (uint32_t i = 0; i < count; i++) digits = 10 * digits + items[i].user_data;
    return digits;
}

static void a_draw_list_has_each_order_and_field(void) {
    CullisWorld *world = perspective_world();
    const float edge = 25;
    CullisId slanted = add(world, (CullisSphere){{0, 30, -40}, 5}, 3, 2);
    CullisId nearest = add(world, (CullisSphere){{0, 0, -10}, 1}, 0, 3);
    add(world, (CullisSphere){{0, 0, -20}, 1}, 0, 1);
    OK(cullis_layer_set_bands(world, 3, &edge, 0, 1, 0));
    CHECK(step(world) == 3);
    CHECK(listed(world, UINT32_MAX, CULLIS_ORDER_NEAR_FIRST) == 312);
    CHECK(listed(world, UINT32_MAX, CULLIS_ORDER_FAR_FIRST) == 213);
    CHECK(listed(world, UINT32_MAX, CULLIS_ORDER_USER_DATA) == 123);
    CHECK(listed(world, 1, CULLIS_ORDER_FAR_FIRST) == 13 && listed(world, 0, CULLIS_ORDER_ANY) == 0);

    CullisDrawItem item;
    uint32_t count;
    OK(cullis_view_draw_list(world, MAIN, 1 << 3, CULLIS_ORDER_ANY, &item, 1, &count));
    CHECK(sizeof item == 32 && count == 1 && item.id == slanted && item.layer == 3 && item.band == 1);
    CHECK(is_near(item.distance, 50) && is_near(item.screen_size, 0.1f) && is_near(item.depth, 40));
    OK(cullis_object_remove(world, nearest));
    CHECK(listed(world, UINT32_MAX, CULLIS_ORDER_NEAR_FIRST) == 12);
    check_and_destroy(world);
}

static void a_draw_list_stays_inside_a_buffer_of_any_length_and_alignment(void) {
    enum { CROWD = 300 };
    CullisWorld *world = perspective_world();
    for (uint32_t i = 0; i < CROWD; i++) add(world, (CullisSphere){{0, 0, -10.0f - i}, 1}, 0, i);
    CHECK(step(world) == CROWD);
    const uint32_t capacities[] = {1, 7, CROWD - 1, CROWD, CROWD + 1};
    for (uint32_t trial = 0; trial < 4 * 5 * 8; trial++) {
        uint32_t order = trial % 4, capacity = capacities[trial / 4 % 5], offset = trial / 20, count;
        size_t size = offset + (capacity + 1) * sizeof(CullisDrawItem);
        unsigned char *block = memset(malloc(size), PAINT, size), *start = block + offset;
        GIVES(capacity < CROWD ? CULLIS_ERROR_BUFFER_TOO_SMALL : CULLIS_OK,
              cullis_view_draw_list(world, MAIN, 1, order, (void *)start, capacity, &count));
        CHECK(count == CROWD);

        bool is_listed[CROWD] = {false};
        uint32_t written = capacity < count ? capacity : count;
        for (uint32_t i = 0; i < written; i++) {
            CullisDrawItem item;
            memcpy(&item, start + i * sizeof item, sizeof item);
            CHECK(item.user_data < CROWD && !is_listed[item.user_data] && is_near(item.depth, 10.0f + item.user_data));
            is_listed[item.user_data] = true;
            if (order != CULLIS_ORDER_ANY && written == CROWD)
                CHECK(item.user_data == (order == CULLIS_ORDER_FAR_FIRST ? CROWD - 1 - i : i));
        }
        for (size_t i = 0; i < size; i++)
            CHECK(block[i] == PAINT || (i >= offset && i < offset + written * sizeof(CullisDrawItem)));
        free(block);
    }
    check_and_destroy(world);
}

static void a_refused_draw_list_writes_nothing(void) {
    CullisWorld *world = new_world();
    CullisDrawItem item = {77, 0, 0, 0, 0, 0, 0};
    uint32_t count = 77;
    add_ball(world, 0, 0, 0);
    step(world);
    GIVES(CULLIS_ERROR_NULL_POINTER, cullis_view_draw_list(NULL, MAIN, 1, CULLIS_ORDER_ANY, &item, 1, &count));
    GIVES(CULLIS_ERROR_NULL_POINTER, cullis_view_draw_list(world, MAIN, 1, CULLIS_ORDER_ANY, NULL, 1, &count));
    GIVES(CULLIS_ERROR_NULL_POINTER, cullis_view_draw_list(world, MAIN, 1, CULLIS_ORDER_ANY, &item, 1, NULL));
    GIVES(CULLIS_ERROR_STALE_ID, cullis_view_draw_list(world, MAIN + 1, 1, CULLIS_ORDER_ANY, &item, 1, &count));
    GIVES(CULLIS_ERROR_INVALID_ARGUMENT, cullis_view_draw_list(world, MAIN, 1, 8, &item, 1, &count));
    CHECK(item.user_data == 77 && item.id == 0 && count == 77);
    GIVES(CULLIS_ERROR_BUFFER_TOO_SMALL,
          cullis_view_draw_list(world, MAIN, 1, CULLIS_ORDER_NEAR_FIRST, NULL, 0, &count));
    CHECK(count == 1);
    check_and_destroy(world);
}

static void a_shadow_view_keeps_casters_and_measures_from_its_camera(void) {
    const float down[16] = {1, 0, 0, 0, 0, 0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1};
    const float wide[16] = {0.002f, 0, 0, 0, 0, 0.002f, 0, 0, 0, 0, -0.002f, 0, 0, 0, 0, 1};
    CullisWorld *world = perspective_world();
    CullisId above = add_ball(world, 0, 40, -30), behind = add_ball(world, 0, 0, 50);
    CullisViewId sun, gone;
    OK(cullis_view_add(world, NULL, &sun));
    OK(cullis_view_add(world, NULL, &gone));
    OK(cullis_view_remove(world, gone));
    OK(cullis_view_set_camera(world, sun, down, wide, CULLIS_DEPTH_MINUS_ONE_TO_ONE));
    OK(cullis_view_set_receiver(world, sun, MAIN, 0, INFINITY));

    GIVES(CULLIS_ERROR_NULL_POINTER, cullis_view_set_receiver(NULL, sun, MAIN, 0, 1));
    GIVES(CULLIS_ERROR_STALE_ID, cullis_view_set_receiver(world, gone, MAIN, 0, 1));
    GIVES(CULLIS_ERROR_STALE_ID, cullis_view_set_receiver(world, gone, 0, 0, 0));
    NAMES(world, CULLIS_ERROR_STALE_ID, "camera", cullis_view_set_receiver(world, sun, gone, 0, 1));
    NAMES(world, CULLIS_ERROR_INVALID_ARGUMENT, "camera", cullis_view_set_receiver(world, sun, sun, 0, 1));
    NAMES(world, CULLIS_ERROR_INVALID_ARGUMENT, "camera", cullis_view_set_receiver(world, MAIN, sun, 0, 1));
    NAMES(world, CULLIS_ERROR_INVALID_ARGUMENT, "near_depth", cullis_view_set_receiver(world, sun, MAIN, NAN, 1));
    NAMES(world, CULLIS_ERROR_INVALID_ARGUMENT, "far_depth", cullis_view_set_receiver(world, sun, MAIN, 1, 1));

    CullisDrawItem caster = only_item(world, sun);
    CHECK(caster.id == above && is_near(caster.distance, 50) && is_near(caster.screen_size, 0.02f));
    CHECK(reason_for(world, sun, behind) == CULLIS_HIDDEN_BY_RECEIVER);
    OK(cullis_view_set_receiver(world, sun, 0, 0, 0));
    step(world);
    CHECK(reason_for(world, sun, behind) == CULLIS_HIDDEN_BY_NOTHING);
    check_and_destroy(world);
}

int main(void) {
    a_least_size_hides_specks_by_the_detail_scale();
    older_configs_keep_the_new_settings_or_take_their_defaults();
    size_bands_replace_distance_bands();
    distance_bands_can_measure_to_the_surface();
    a_draw_list_has_each_order_and_field();
    a_draw_list_stays_inside_a_buffer_of_any_length_and_alignment();
    a_refused_draw_list_writes_nothing();
    a_shadow_view_keeps_casters_and_measures_from_its_camera();
    return 0;
}
