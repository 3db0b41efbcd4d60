// Least sizes, size bands, draw lists and shadow views.
#include "scene.hpp"

static bool is_near(float value, float wanted) { return fabsf(value - wanted) <= 1e-5f * wanted; }

static std::vector<Id> listed(const World &world, ViewId view, DrawOrder order) {
    std::vector<DrawItem> room(world.draw_list(view, all_layers, order, {nullptr, 0}).total());
    List<DrawItem> items = world.draw_list(view, all_layers, order, room);
    MUST(items);
    std::vector<Id> ids;
    for (const DrawItem &item : items) ids.push_back(item.id);
    return ids;
}

static void a_least_size_hides_specks_by_the_detail_scale() {
    World world = perspective_world();
    Id speck = ball_at(world, 0, 0, -200);
    LayerConfig layer;
    ViewConfig view;
    CHECK(layer.min_screen_size == 0 && view.detail_scale == 1);
    layer.min_screen_size = 0.01f;
    MUST(world.set_layer_config(0, layer));
    CHECK(sees_only(world, {}) && value_of(world.why_hidden(main_view, speck)).reason == CULLIS_HIDDEN_BY_SIZE);
    view.detail_scale = 3;
    MUST(world.set_view_config(main_view, view));
    CHECK(sees_only(world, {speck}));
}

static void size_bands_are_read_back_by_their_own_getter() {
    struct Level {
        int mesh;
        float least_size;
    };
    const Level levels[] = {{7, 0.1f}, {8, 0.01f}};
    World world = perspective_world();
    MUST(world.set_size_bands(2, column(levels, &Level::least_size), 2, 0.25f));
    CHECK(world.set_size_bands(2, &levels[0].least_size, 1, 1).code() == CULLIS_ERROR_INVALID_ARGUMENT);
    Bands bands = value_of(world.size_bands(2));
    CHECK(bands.count == 2 && bands.edges[0] == 0.1f && bands.edges[1] == 0.01f && bands.hysteresis == 0.25f);
    CHECK(value_of(world.bands(2)).count == 0 && world.size_bands(32).code() == CULLIS_ERROR_UNKNOWN_LAYER);
}

static void a_draw_list_has_each_order_and_field() {
    World world = perspective_world();
    const float size = 0.5f;
    ObjectOptions options;
    options.layer = 3;
    options.user_data = 9;
    Id middle = ball_at(world, 0, 0, -20), last = value_of(world.add_sphere({{0, 30, -40}, 5}, options));
    Id first = ball_at(world, 0, 0, -10);
    MUST(world.set_size_bands(3, &size, 1, 0));
    CHECK(sees_only(world, {first, middle, last}));
    CHECK((listed(world, main_view, DrawOrder::near_first) == std::vector<Id>{first, middle, last}));
    CHECK((listed(world, main_view, DrawOrder::far_first) == std::vector<Id>{last, middle, first}));
    CHECK((listed(world, main_view, DrawOrder::user_data) == std::vector<Id>{middle, first, last}));

    DrawItem room[2];
    CHECK(world.draw_list(main_view, 1 << 3, DrawOrder::any, room).size() == 1);
    CHECK(room[0].user_data == 9 && room[0].id == last && room[0].layer == 3 && room[0].band == 1);
    CHECK(is_near(room[0].distance, 50) && is_near(room[0].screen_size, 0.1f) && is_near(room[0].depth, 40));
    List<DrawItem> some = world.draw_list(main_view, all_layers, DrawOrder::any, room);
    CHECK(some.code() == CULLIS_ERROR_BUFFER_TOO_SMALL && some.size() == 2 && some.total() == 3);
    List<DrawItem> none = world.draw_list(ViewId{}, all_layers, DrawOrder::any, room);
    CHECK(none.code() == CULLIS_ERROR_STALE_ID && none.empty());
}

static void a_shadow_view_keeps_casters_until_it_is_reset() {
    const float down[16] = {1, 0, 0, 0, 0, 0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1};
    const float wide[16] = {0.002f, 0, 0, 0, 0, 0.002f, 0, 0, 0, 0, -0.002f, 0, 0, 0, 0, 1};
    World world = perspective_world();
    Id above = ball_at(world, 0, 40, -30), behind = ball_at(world, 0, 0, 50);
    ViewId sun = value_of(world.add_view());
    MUST(world.set_camera(sun, down, wide, CULLIS_DEPTH_MINUS_ONE_TO_ONE));
    MUST(world.set_receiver(sun, main_view, 0, 100));
    CHECK(world.set_receiver(sun, sun, 0, 100).code() == CULLIS_ERROR_INVALID_ARGUMENT);
    CHECK(sees_only(world, {}) && has_only(world.visible(sun), {above}));
    CHECK(value_of(world.why_hidden(sun, behind)).reason == CULLIS_HIDDEN_BY_RECEIVER);
    MUST(world.reset_receiver(sun));
    CHECK(sees_only(world, {}) && has_only(world.visible(sun), {above, behind}));
}

int main() {
    a_least_size_hides_specks_by_the_detail_scale();
    size_bands_are_read_back_by_their_own_getter();
    a_draw_list_has_each_order_and_field();
    a_shadow_view_keeps_casters_until_it_is_reset();
}
