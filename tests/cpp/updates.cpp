// However a loop over updates ends, each object comes once a step with all of its dt.
#include "scene.hpp"

static const uint32_t crowd = 150;

static World crowded_world() {
    World world = flat_world();
    for (uint32_t i = 0; i < crowd; i++) ball_at(world, i * 0.5f, 0, 0);
    MUST(world.step(0.5));
    return world;
}

static void a_break_loses_nothing(uint32_t every) {
    World world = crowded_world();
    std::set<Id> updated;
    for (uint32_t pass = 0; pass < crowd; pass++) {
        for (const Update &update : world.updates()) {
            CHECK(updated.insert(update.id).second && std::fabs(update.dt - 0.5) < 1e-3);
            if (updated.size() % every == 0) break;
        }
    }
    CHECK(updated.size() == crowd && value_of(world.layer_stats(0)).handed_out == crowd);
}

static Id first_update(World &world) {
    for (const Update &update : world.updates()) return update.id;
    return Id{};
}

static void what_a_return_leaves_keeps_its_time() {
    World world = crowded_world();
    Id first = first_update(world);
    MUST(world.step(0.5));
    uint32_t count = 0;
    for (const Update &update : world.updates()) {
        CHECK(std::fabs(update.dt - (update.id == first ? 0.5 : 1.0)) < 1e-3);
        count++;
    }
    CHECK(count == crowd);
}

static void removed_objects_are_left_out(bool breaks) {
    World world = crowded_world();
    uint32_t count = 0;
    for (const Update &update : world.updates()) {
        CHECK(world.is_tracked(update.id));
        if (count++ > 0) continue;
        std::set<Id> doomed(world.visible().begin(), world.visible().end());
        doomed.erase(update.id);
        for (Id id : doomed)
            if (index_of(id) % 2 == index_of(update.id) % 2) MUST(world.remove_object(id));
        if (breaks) break;
    }
    for (const Update &update : world.updates()) count += world.is_tracked(update.id) ? 1 : crowd;
    CHECK(count == crowd / 2 + 1);
}

static void a_moved_range_goes_on() {
    World world = crowded_world();
    Updates started = world.updates();
    std::set<Id> updated = {started.begin()->id};
    for (const Update &update : Updates(std::move(started))) CHECK(updated.insert(update.id).second);
    CHECK(updated.size() == crowd);
}

static void a_failed_pull_ends_the_loop() {
    World world = crowded_world();
    Updates updates = world.updates(CULLIS_MAX_LAYERS);
    CHECK(updates.begin() == updates.end() && updates.status().code() == CULLIS_ERROR_INVALID_ARGUMENT);
}

static void batches_can_be_pulled_by_hand() {
    World world = crowded_world();
    Update room[10];
    List<Update> batch = world.next_updates(0, room);
    CHECK(batch.size() == 10 && (batch[9].flags & CULLIS_UPDATE_ENTERED) && batch[9].screen_size > 0);
    Id last = batch[9].id;
    MUST(world.return_updates(0, 1));
    CHECK(first_update(world) == last);
    MUST(world.report_cost(0, 0.25));
    CHECK(value_of(world.stats()).update_time == 0.25f);
}

int main() {
    for (uint32_t every : {1, 7, 63, 64, 65}) a_break_loses_nothing(every);
    what_a_return_leaves_keeps_its_time();
    removed_objects_are_left_out(false);
    removed_objects_are_left_out(true);
    a_moved_range_goes_on();
    a_failed_pull_ends_the_loop();
    batches_can_be_pulled_by_hand();
}
