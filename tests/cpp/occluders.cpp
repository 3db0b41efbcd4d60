// Fused boxes, meshes, heightfields and the depth buffer.
#include <array>

#include "scene.hpp"

struct Vertex {
    float uv[2], position[3];
};

static const Vertex WALL[] = {{{}, {-5, -5, -10}}, {{}, {5, -5, -10}}, {{}, {5, 5, -10}}, {{}, {-5, 5, -10}}};
static const uint16_t QUAD[] = {0, 1, 2, 0, 2, 3};
static const float UP_AND_RIGHT[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 8, 7, 0, 1};

struct Scene {
    World world = perspective_world();
    Id ahead = ball_at(world, 0, 0, -50), aside = ball_at(world, 40, 35, -50);
};

static void fused_boxes_hide_without_a_culprit() {
    Scene scene;
    World &world = scene.world;
    for (float x : {-2.0f, 2.0f}) MUST(world.add_occluder(cube_at(x, 0, -10, 2)));
    CHECK(sees_only(world, {scene.ahead, scene.aside}));
    ViewConfig view;
    view.flags |= CULLIS_VIEW_FUSE_OCCLUDERS;
    MUST(world.set_view_config(main_view, view));
    CHECK(sees_only(world, {scene.aside}));
    Hidden hidden = value_of(world.why_hidden(main_view, scene.ahead));
    CHECK(hidden.reason == CULLIS_HIDDEN_BY_OCCLUDER && hidden.culprit == 0);
}

static void a_mesh_hides_where_it_is_put(Strided<const float> vertices, Indices indices) {
    Scene scene;
    World &world = scene.world;
    OccluderId wall = value_of(world.add_occluder_mesh(vertices, 4, indices));
    CHECK(sees_only(world, {scene.aside}));
    MUST(world.set_occluder_transform(wall, UP_AND_RIGHT));
    CHECK(sees_only(world, {scene.ahead}));
    MUST(world.remove_occluder(wall));
    CHECK(world.set_occluder_transform(wall, nullptr).code() == CULLIS_ERROR_STALE_ID);

    Result<OccluderId> refused = world.add_occluder_mesh(vertices, 3, indices);
    CHECK(refused.code() == CULLIS_ERROR_INVALID_ARGUMENT && refused.value == OccluderId{});
    MUST(world.add_occluder_mesh(vertices, 4, indices, UP_AND_RIGHT));
    CHECK(sees_only(world, {scene.ahead}));
}

static void a_heightfield_takes_a_vector_or_a_column() {
    struct Sample {
        int material;
        float height;
    };
    const float placed[16] = {40, 0, 0, 0, 0, 1, 0, 0, 0, 0, 10, 0, -20, -2, -40, 1};
    const std::vector<float> heights = {0, 0, 8, 8, 8, 8, 0, 0};
    std::vector<Sample> samples;
    for (float height : heights) samples.push_back({0, height});
    for (Strided<const float> input : {Strided<const float>(heights), {column(samples.data(), &Sample::height)}}) {
        Scene scene;
        CHECK(scene.world.add_occluder_heightfield(input, 1, 8).code() == CULLIS_ERROR_INVALID_ARGUMENT);
        MUST(scene.world.add_occluder_heightfield(input, 2, 4, placed));
        CHECK(sees_only(scene.world, {scene.aside}));
    }
}

static void the_depth_buffer_fills_a_vector() {
    World world = perspective_world();
    MUST(world.add_occluder_mesh(floats(WALL, &Vertex::position), 4, QUAD));
    MUST(world.step(0));
    std::vector<float> room(world.depth_buffer(main_view, {nullptr, 0}).total());
    List<float> depths = world.depth_buffer(main_view, room);
    CHECK(depths && depths.size() == CULLIS_DEPTH_BUFFER_WIDTH * CULLIS_DEPTH_BUFFER_HEIGHT);
    const float middle = depths[depths.size() / 2 + CULLIS_DEPTH_BUFFER_WIDTH / 2];
    CHECK(depths[0] == INFINITY && middle >= 10 && middle < 10.1f);
    CHECK(world.depth_buffer(ViewId{}, room).empty());
}

int main() {
    std::vector<float> packed;
    for (const Vertex &vertex : WALL) packed.insert(packed.end(), vertex.position, vertex.position + 3);
    fused_boxes_hide_without_a_culprit();
    a_mesh_hides_where_it_is_put(floats(WALL, &Vertex::position), QUAD);
    a_mesh_hides_where_it_is_put(packed, {QUAD, 6});
    a_mesh_hides_where_it_is_put(packed, std::vector<uint32_t>(QUAD, QUAD + 6));
    a_mesh_hides_where_it_is_put(packed.data(), std::array<int, 6>{{0, 1, 2, 0, 2, 3}});
    a_heightfield_takes_a_vector_or_a_column();
    the_depth_buffer_fills_a_vector();
}
