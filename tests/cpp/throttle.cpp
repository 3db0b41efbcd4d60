// Loops over several layers, elapsed time and restarts.
#include "scene.hpp"

static const uint32_t crowd = 150;

// Each object's user data is its layer: 0, 1 or 2.
static World layered_world() {
    World world = flat_world();
    ObjectOptions options;
    for (uint32_t i = 0; i < crowd; i++) {
        options.user_data = options.layer = i % 3;
        MUST(world.add_sphere({{i * 0.5f, 0, 0}, 1.0f + i % 7}, options));
    }
    MUST(world.step(0.5));
    return world;
}

static void a_break_loses_nothing(uint32_t every) {
    World world = layered_world();
    std::set<Id> updated;
    for (uint32_t pass = 0; pass < crowd; pass++) {
        for (const UpdateInLayer &update : world.most_urgent_updates()) {
            CHECK(updated.insert(update.id).second && update.layer == update.user_data && update.dt == 0.5);
            if (updated.size() % every == 0) break;
        }
        for (Id id : world.visible()) CHECK(value_of(world.elapsed(id)) == (updated.count(id) ? 0 : 0.5));
    }
    CHECK(updated.size() == crowd && value_of(world.stats()).handed_out == crowd);
}

static void a_moved_range_keeps_its_mask() {
    World world = layered_world();
    MostUrgentUpdates started = world.most_urgent_updates(6);
    std::set<Id> updated = {started.begin()->id};
    for (auto &update : MostUrgentUpdates(std::move(started)))
        CHECK(updated.insert(update.id).second && update.layer != 0);
    CHECK(updated.size() == crowd / 3 * 2);
}

static void removed_objects_are_left_out() {
    World world = layered_world();
    uint32_t count = 0;
    for (const UpdateInLayer &update : world.most_urgent_updates()) {
        count += world.is_tracked(update.id) ? 1 : crowd;
        MUST(world.clear_objects(all_layers));
    }
    CHECK(count == 1);
}

static void a_failed_pull_ends_the_loop() {
    MostUrgentUpdates updates(nullptr, all_layers);
    CHECK(updates.begin() == updates.end() && updates.status().code() == CULLIS_ERROR_NULL_POINTER);
}

static void batches_can_be_pulled_by_hand() {
    World world = layered_world();
    Update room[10];
    LayerBatch batch = world.next_most_urgent(4, room);
    CHECK(batch && batch.size() == 10 && batch.layer == 2 && batch[9].user_data == 2);
    Id last = batch[9].id;
    MUST(world.return_updates(batch.layer, 1));
    CHECK(world.next_most_urgent(4, room)[0].id == last);
    batch = world.next_most_urgent(8, room);
    CHECK(batch && batch.empty() && batch.layer == 0);
    batch = world.next_most_urgent(4, {room, 0});
    CHECK(batch.code() == CULLIS_ERROR_INVALID_ARGUMENT && batch.empty());
}

static void only_an_every_step_object_passes_the_worlds_budget() {
    World world = layered_world();
    WorldConfig config = value_of(world.config());
    config.update_budget = 0;
    MUST(world.set_config(config));
    ObjectOptions options;
    options.flags = CULLIS_OBJECT_EVERY_STEP;
    options.update_cost = 20;
    Id hero = value_of(world.add_sphere({{0, 0, 0}, 0.1f}, options));
    MUST(world.step(0.5));
    std::vector<Id> updated;
    for (const UpdateInLayer &update : world.most_urgent_updates()) updated.push_back(update.id);
    CHECK(updated == std::vector<Id>{hero} && value_of(world.object_options(hero)).update_cost == 20);
}

static void a_restart_is_whole_unless_flags_say_otherwise() {
    World world = flat_world();
    Id whole = ball_at(world, 0, 0, 0), timed = ball_at(world, 0, 0, 0);
    MUST(world.step(10));
    MUST(world.restart_object(whole));
    MUST(world.restart_object(timed, CULLIS_RESTART_TIME));
    MUST(world.step(0.5));
    CHECK(value_of(world.elapsed(whole)) == 0.5 && value_of(world.elapsed(timed)) == 0.5);
    CHECK(world.events().size() == 1 && world.events()[0].id == whole);
    CHECK(world.elapsed(Id{}).code() == CULLIS_ERROR_STALE_ID && !world.restart_object(whole, 8));
}

int main() {
    for (uint32_t every : {1, 7, 64, 65}) a_break_loses_nothing(every);
    a_moved_range_keeps_its_mask();
    removed_objects_are_left_out();
    a_failed_pull_ends_the_loop();
    batches_can_be_pulled_by_hand();
    only_an_every_step_object_passes_the_worlds_budget();
    a_restart_is_whole_unless_flags_say_otherwise();
}
