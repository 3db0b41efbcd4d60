// Queries of the past.
#include "scene.hpp"

static const Ray SHOT = {{10, 10, 0}, {0, -1, 0}, INFINITY};

// Two runners side by side, who crossed the shot half a second ago.
struct Race {
    World world;
    Id nearer = ball_at(world, 0, 0, 0), farther = ball_at(world, 0, -4, 0);

    Race() {
        LayerConfig config;
        config.history = 1;
        config.history_rate = 10;
        MUST(world.set_layer_config(0, config));
        MUST(world.step(1));
        MUST(world.move_object(nearer, 20, 0, 0));
        MUST(world.move_object(farther, 20, -4, 0));
        MUST(world.step(1));
    }
};

static void the_past_is_read_through_a_const_world() {
    const Race race;
    const World &world = race.world;
    CHECK(value_of(world.layer_config(0)).history_rate == 10);
    CHECK(value_of(world.shape_at(race.nearer, 0.25)).center[0] == 15);
    CHECK(value_of(world.query_ray_at(SHOT, all_layers, 0.5)).id == race.nearer);

    std::vector<Hit> room(4);
    List<Hit> hits = world.query_ray_all_at(SHOT, all_layers, 0.5, room);
    CHECK(hits && hits.size() == 2 && hits[1].id == race.farther && hits[1].distance == 13);
    hits = world.query_ray_all_at(SHOT, all_layers, 0.5, {room.data(), 1});
    CHECK(!hits && hits.total() == 2 && hits.size() == 1 && hits[0].id == race.nearer);

    Id ids[2];
    CHECK(has_only(world.query_sphere_at({{5, -4, 0}, 1}, all_layers, 0.75, ids), {race.farther}));
    CHECK(has_only(world.query_sphere_at({{5, -4, 0}, 1}, 2, 0.75, ids), {}));
}

static void a_first_hit_is_false_for_a_miss_and_for_a_failure() {
    const Race race;
    FirstHit hit = race.world.first_hit_at(SHOT, all_layers, 0.5);
    CHECK(hit && hit.id == race.nearer && hit.distance == 9);
    FirstHit miss = race.world.first_hit_at(SHOT, all_layers, 0);
    CHECK(!miss && miss.status);
    CHECK(value_of(race.world.query_ray_at(SHOT, all_layers, 0)).id == Id{});
    FirstHit failure = race.world.first_hit_at(SHOT, all_layers, 1.5);
    CHECK(!failure && failure.status.code() == CULLIS_ERROR_BEYOND_HISTORY);
}

static void a_restart_ends_the_past() {
    Race race;
    MUST(race.world.restart_object(race.nearer));
    GIVES(CULLIS_ERROR_NOT_THERE, race.world.shape_at(race.nearer, 0.5).code());
    CHECK(race.world.first_hit_at(SHOT, all_layers, 0.5).id == race.farther);
}

int main() {
    the_past_is_read_through_a_const_world();
    a_first_hit_is_false_for_a_miss_and_for_a_failure();
    a_restart_ends_the_past();
}
