// Each method reaches its C call, with its arguments in their places.
#include <type_traits>

#include "scene.hpp"

static_assert(!std::is_convertible<Id, ViewId>::value && !std::is_convertible<int, Id>::value, "ids are typed");
static_assert(!std::is_copy_constructible<World>::value && std::is_nothrow_move_assignable<World>::value,
              "a world has one owner");

static void a_world_has_one_owner() {
    WorldConfig config;
    config.search_budget = -1;
    World world(config);
    GIVES(CULLIS_ERROR_NEGATIVE, world.status().code());
    CHECK(!world.step(0) && !world.visible() && world.visible().empty());

    world = flat_world();
    Id ball = ball_at(world, 0, 0, 0);
    World heir(std::move(world));
    CHECK(heir.status() && heir.is_tracked(ball) && !world.status() && !world.is_tracked(ball));
    GIVES(CULLIS_ERROR_IN_USE, set_allocator(nullptr, nullptr, nullptr).code());

    Result<Id> refused = heir.add_sphere({{0, 0, 0}, -1});
    CHECK(!refused && refused.value == Id{} && strstr(heir.last_error(), "sphere.radius") != nullptr);
}

static void objects() {
    World world = flat_world();
    ObjectOptions options;
    options.layer = 2;
    options.user_data = 7;
    Id ball = ball_at(world, 0, 0, 0), crate = value_of(world.add_box(cube_at(500, 0, 0, 2), options));
    CHECK(sees_only(world, {ball}) && world.is_visible(main_view, ball) && !world.is_visible(main_view, crate));

    MUST(world.move_object(crate, 1, 2, 3));
    MUST(world.set_box(ball, cube_at(0, 500, 0, 1)));
    CHECK(sees_only(world, {crate}) && value_of(world.shape(crate)).center[2] == 3);
    List<Event> events = world.events();
    CHECK(events.size() == 2 && events[0].id == crate && events[0].user_data == 7 && events[0].view == main_view);
    CHECK(events[0].kind == EventKind::entered && events[1].kind == EventKind::exited);

    MUST(world.set_sphere(ball, {{0, 0, 0}, 4}));
    options = value_of(world.object_options(crate));
    options.flags = CULLIS_OBJECT_DISABLED;
    MUST(world.set_object_options(crate, options));
    MUST(world.shift_origin(1, 2, 3));
    CHECK(sees_only(world, {ball}) && value_of(world.shape(ball)).center[1] == 2);

    std::vector<Id> room(1);
    List<Id> some = world.list_objects(all_layers, room);
    CHECK(!some && some.size() == 1 && some.total() == 2 && has_only(world.list_objects(4, room), {crate}));
    MUST(world.clear_objects(4));
    CHECK(value_of(world.count_objects(all_layers)) == 1 && value_of(world.stats()).objects == 1);
    MUST(world.self_check());
}

static void batches() {
    struct Body {
        Id id;
        float position[3];
        Sphere sphere;
        Box box;
        uint64_t entity;
    } bodies[2] = {{Id{}, {500, 0, 0}, {{0, 0, 0}, 1}, cube_at(900, 0, 0, 1), 11},
                   {Id{}, {0, 0, 0}, {{500, 0, 0}, 1}, cube_at(5, 0, 0, 1), 12}};
    World world = flat_world();
    const Body *fixed = bodies;
    Strided<Id> ids = column(bodies, &Body::id);
    MUST(world.add_spheres(column(fixed, &Body::sphere), column(fixed, &Body::entity), 2, ObjectOptions(), ids));
    CHECK(sees_only(world, {bodies[0].id}) && value_of(world.object_options(bodies[1].id)).user_data == 12);
    MUST(world.move_objects(ids, floats(bodies, &Body::position), 2));
    CHECK(sees_only(world, {bodies[1].id}));
    MUST(world.set_spheres(ids, column(bodies, &Body::sphere), 2));
    CHECK(sees_only(world, {bodies[0].id}));
    MUST(world.set_boxes(ids, column(bodies, &Body::box), 2));
    CHECK(sees_only(world, {bodies[1].id}));
    MUST(world.remove_objects(ids, 2));

    Id packed[2];
    MUST(world.add_boxes(column(bodies, &Body::box), nullptr, 2, ObjectOptions(), packed));
    CHECK(sees_only(world, {packed[1]}));
}

static void views() {
    World world = flat_world();
    WorldConfig config = value_of(world.config());
    config.flags |= CULLIS_WORLD_COMBINE_VIEWS;
    MUST(world.set_config(config));
    Id ahead = ball_at(world, 0, 0, -10), high = ball_at(world, 0, 5, -10), aside = ball_at(world, 500, 0, 0);
    const float identity[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
    const float lens[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, -1, 0, 0, 0.1f, 0}, above_three[4] = {0, 1, 0, -3};
    MUST(world.set_camera(main_view, identity, lens, CULLIS_DEPTH_ZERO_TO_ONE));
    MUST(world.set_clip_planes(main_view, above_three, 1));
    ViewId second = value_of(world.add_view());
    MUST(world.set_camera_pose(second, {{500, 0, 20}, {0, 0, 0, 1}, 1, 1, 0.1f, 100}));
    CHECK(sees_only(world, {high}) && has_only(world.visible(second), {aside}));
    CHECK(has_only(world.combined_visible(), {high, aside}) && world.combined_events().size() == 2);
    CHECK(value_of(world.view_stats(second)).visible == 1);
    MUST(world.remove_view(second));
    GIVES(CULLIS_ERROR_STALE_ID, world.visible(second).code());

    ViewConfig view = value_of(world.view_config(main_view));
    view.min_render_distance = view.max_render_distance = 2;
    MUST(world.set_view_config(main_view, view));
    MUST(world.set_clip_planes(main_view, nullptr, 0));
    MUST(world.set_focus(main_view, 0, 0, -9));
    CHECK(sees_only(world, {ahead}));
    MUST(world.reset_focus(main_view));
    CHECK(sees_only(world, {}));
}

static void layers() {
    World world = flat_world();
    LayerConfig config = value_of(world.layer_config(0));
    config.max_distance = 50;
    MUST(world.set_layer_config(0, config));
    const float edges[2] = {10, 20};
    MUST(world.set_bands(0, edges, 2, 1));
    Bands bands = value_of(world.bands(0));
    CHECK(bands.count == 2 && bands.edges[1] == 20 && bands.hysteresis == 1);

    Id ball = ball_at(world, 15, 0, 0);
    ball_at(world, 70, 0, 0);
    CHECK(sees_only(world, {ball}));
    MUST(world.move_object(ball, 30, 0, 0));
    CHECK(sees_only(world, {ball}) && world.events().size() == 1);
    const Event &event = world.events()[0];
    CHECK(event.kind == EventKind::band && event.previous_band == 1 && event.band == 2);
    for (const Update &update : world.updates()) CHECK(update.band == 2 && std::fabs(update.distance - 30) < 0.1f);
}

static void scenery() {
    World world = flat_world();
    MUST(world.set_camera_pose(main_view, {{0, 0, 0}, {0, 0, 0, 1}, 1.5f, 1, 0.1f, 1000}));
    Id ball = ball_at(world, 0, 0, -50);
    OccluderId wall = value_of(world.add_occluder(cube_at(0, 0, -20, 5)));
    CHECK(sees_only(world, {}));
    MUST(world.set_occluder_box(wall, cube_at(15, 0, -20, 5)));
    CHECK(sees_only(world, {ball}) && value_of(world.occluder_box(wall)).center[0] == 15);
    MUST(world.remove_occluder(wall));

    ZoneId here = value_of(world.add_zone(cube_at(0, 0, 0, 10), 9));
    ZoneId there = value_of(world.add_zone(cube_at(0, 900, 0, 10))), seen[2];
    MUST(world.set_zone_box(there, cube_at(0, 0, -50, 10)));
    CHECK(sees_only(world, {}) && !world.is_zone_shown(main_view, there) && world.zone_events().size() == 1);
    const ZoneEvent &event = world.zone_events()[0];
    CHECK(event.zone == here && event.kind == EventKind::zone_shown && event.user_data == 9 && event.view == main_view);
    MUST(world.set_zone_sees(here, &there, 1));
    CHECK(sees_only(world, {ball}) && world.is_zone_shown(main_view, there) && world.zone_sees(here, seen)[0] == there);
    CHECK(value_of(world.zone_box(there)).center[2] == -50);
    MUST(world.remove_zone(there));
    CHECK(world.zone_sees(here, seen).empty());
}

static void queries() {
    World world = flat_world();
    ObjectOptions second_layer;
    second_layer.layer = 1;
    Id close = ball_at(world, 5, 0, 0), remote = ball_at(world, 50, 0, 0);
    Id other = value_of(world.add_sphere({{8, 0, 0}, 1}, second_layer)), ids[2];
    const float origin[3] = {0, 0, 0}, corner[3] = {10, 1, 1};
    CHECK(has_only(world.query_sphere({{0, 0, 0}, 10}, 1, ids), {close}));
    CHECK(has_only(world.query_box(origin, corner, all_layers, ids), {close, other}));
    List<Id> crowded = world.query_sphere({{0, 0, 0}, 100}, all_layers, ids);
    CHECK(crowded.code() == CULLIS_ERROR_BUFFER_TOO_SMALL && crowded.size() == 2 && crowded.total() == 3);
    GIVES(CULLIS_ERROR_NOT_FINITE, world.query_sphere({{NAN, 0, 0}, 1}, 1, ids).code());

    Hit hits[3];
    Ray ray = {{0, 0, 0}, {1, 0, 0}, INFINITY};
    CHECK(world.query_nearest(origin, 20, all_layers, hits).size() == 2 && hits[1].id == other);
    CHECK(world.query_ray_all(ray, 1, hits).size() == 2 && hits[1].id == remote && hits[1].distance == 49);
    Hit first = value_of(world.query_ray(ray, 2));
    CHECK(first.id == other && first.distance == 7 && value_of(world.query_ray(ray, 4)).id == Id{});

    Pair pairs[2];
    CHECK(world.query_pairs(2, 1, 1.5f, pairs).size() == 1 && pairs[0].first == other && pairs[0].second == close);

    MUST(world.move_object(other, 0, 0, 900));
    MUST(world.move_object_2d(other, 50, 1));
    const float end[2] = {50, 0};
    CHECK(world.query_overlaps(2, 1, pairs).size() == 0);
    CHECK(world.query_overlaps_2d(2, 1, pairs).size() == 1 && pairs[0].first == other && pairs[0].second == remote);
    CHECK(has_only(world.query_circle(end, 0.5f, all_layers, ids), {other, remote}));
    CHECK(world.query_segment_2d(origin, end, 1, hits).size() == 2 && hits[1].distance == 49);

    DrawItem items[3];
    MUST(world.set_camera_2d_turned(main_view, 45, -30, 55, 30, 3.1416f));
    MUST(world.step(0.1));
    CHECK(world.draw_list(main_view, all_layers, DrawOrder::rising_y, items).size() == 2 && items[1].id == other);
}

static void debugging() {
    World world = flat_world();
    Id aside = ball_at(world, 500, 0, 0);
    CHECK(sees_only(world, {}));
    Hidden hidden = value_of(world.why_hidden(main_view, aside));
    CHECK(hidden.reason == CULLIS_HIDDEN_BY_PLANE && hidden.culprit == CULLIS_PLANE_RIGHT);

    MUST(world.add_zone(cube_at(0, 0, 0, 5)));
    MUST(world.step(0));
    std::vector<Line> room(100);
    List<Line> lines = world.debug_lines(main_view, CULLIS_LINES_ZONES, 100, room);
    CHECK(lines.size() == 12 && lines[11].kind == CULLIS_LINES_ZONES);
}

static int plain_reads = 0;
static double plain_clock() { return ++plain_reads * 1e-9; }

static void clocks() {
    World world = flat_world();
    int reads = 0;
    const auto seconds = [&reads] { return ++reads * 1e-9; };
    MUST(world.set_clock(seconds));
    Id first = ball_at(world, 0, 0, 0);
    CHECK(sees_only(world, {first}) && reads > 0);
    MUST(world.reset_clock());
    MUST(world.reset_job_system());
    reads = 0;
    Id second = ball_at(world, 1, 0, 0);
    CHECK(sees_only(world, {first, second}) && reads == 0);
    MUST(world.set_clock(plain_clock));
    Id third = ball_at(world, 2, 0, 0);
    CHECK(sees_only(world, {first, second, third}) && plain_reads > 0);
}

int main() {
    CHECK(library_version() == CULLIS_VERSION);
    a_world_has_one_owner();
    objects();
    batches();
    views();
    layers();
    scenery();
    queries();
    debugging();
    clocks();
}
