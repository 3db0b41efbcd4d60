// The scene of main.rs, through cullis.hpp.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>

#include "cullis.hpp"

namespace {

constexpr uint64_t objects = 3000;
uint64_t seed = 1, hash = 0;

template <class Result> Result must(Result result) {
    if (!result) std::abort();
    return result;
}

float quarters(uint64_t limit) {
    seed = seed * 48271 % 2147483647;
    return float(seed % (limit * 4)) / 4;
}

struct Point {
    float x = quarters(400) - 200, y = quarters(20) - 10, z = quarters(400) - 200;
};

void mix(std::initializer_list<double> values) {
    for (double value : values) hash = (hash * 31 + uint64_t(value * 1024)) % 1000000007;
}

cullis::Id add(cullis::World &world, uint64_t number) {
    cullis::ObjectOptions options;
    options.layer = uint32_t(number % 2);
    options.user_data = number;
    Point at;
    float size = quarters(4);
    if (number % 3 != 0) return must(world.add_sphere({{at.x, at.y, at.z}, size}, options)).value;
    return must(world.add_box({{at.x, at.y, at.z}, {size, 1, 2}, {1, 2, 3, 4}}, options)).value;
}

double number(const cullis::World &world, cullis::Id id) {
    return double(must(world.object_options(id)).value.user_data);
}

void step(cullis::World &world, cullis::Id *ids, uint64_t frame) {
    uint64_t replaced = frame * 37 % objects;
    must(world.remove_object(ids[replaced]));
    ids[replaced] = add(world, replaced);
    float time = float(frame);
    must(world.set_camera_pose(cullis::main_view, {{time / 2, 0, 0}, {0, time / 64, 0, 1}, 1, 1.5f, 0.5f, 180}));
    must(world.step(1.0 / 64));

    for (cullis::Id id : world.visible()) mix({number(world, id)});
    for (bool bands : {false, true})
        for (const cullis::Event &event : world.events())
            if ((event.kind == cullis::EventKind::band) == bands)
                mix({double(event.user_data), double(uint32_t(event.kind)), double(event.band)});
    for (const cullis::Update &update : world.updates(0))
        mix({double(update.user_data), update.dt, update.distance, update.screen_size});
    for (uint64_t i = 0; i < 20; i++) {
        Point to;
        must(world.move_object(ids[(frame * 20 + i) % objects], to.x, to.y, to.z));
    }
}

void query(const cullis::World &world) {
    Point at;
    cullis::Id ids[512];
    cullis::Hit hits[512];
    cullis::Pair pairs[2048];
    for (cullis::Id id : must(world.query_sphere({{at.x, at.y, at.z}, 25}, 1 << 1, ids))) mix({number(world, id)});
    for (cullis::Hit hit : must(world.query_ray_all({{at.x, at.y, at.z}, {1, 0, 2}, INFINITY}, cullis::all_layers, hits)))
        mix({number(world, hit.id), hit.distance});
    for (cullis::Pair pair : must(world.query_pairs(1, 1 << 1, 0.25f, pairs)))
        mix({number(world, pair.first), number(world, pair.second)});
}

} // namespace

int main() {
    cullis::WorldConfig config;
    config.search_budget = config.ingest_budget = INFINITY;
    cullis::World world(config);
    cullis::LayerConfig layer;
    layer.update_budget = INFINITY;
    layer.max_updates = 150;
    layer.hidden_rate = 2;
    must(world.set_layer_config(0, layer));
    const float edges[] = {40, 90};
    must(world.set_bands(0, edges, 2, 2));
    must(world.add_occluder({{0, 0, -40}, {20, 20, 1}, {0, 0, 0, 1}}));
    cullis::Id ids[objects];
    for (uint64_t i = 0; i < objects; i++) ids[i] = add(world, i);
    for (uint64_t frame = 0; frame < 100; frame++) {
        step(world, ids, frame);
        query(world);
    }
    std::printf("hash %u\n", unsigned(hash));
}
