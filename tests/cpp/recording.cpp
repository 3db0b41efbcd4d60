// Recording through the wrapper.
#include "../c/recording.h"
#include "scene.hpp"

static Outline take_rest(World &world, std::vector<uint8_t> taken) {
    uint8_t room[100];
    for (List<uint8_t> bytes = world.take_recording(room); !bytes.empty(); bytes = world.take_recording(room))
        taken.insert(taken.end(), bytes.begin(), bytes.end());
    Tape tape = {taken.data(), taken.size()};
    keep_for_replay(&tape);
    return outline_of(&tape);
}

static void a_short_buffer_is_no_error() {
    World world = flat_world();
    for (int i = 0; i < 100; i++) ball_at(world, float(i), 0, 0);
    MUST(world.start_recording(UINT64_MAX));
    for (int frame = 0; frame < 3; frame++) {
        MUST(world.step(0.25));
        for (const Update &update : world.updates()) {
            MUST(world.move_object(update.id, 0, float(frame), 0));
            if (index_of(update.id) % 40 == 0) break;
        }
    }
    CHECK(static_cast<const World &>(world).is_recording());
    MUST(world.stop_recording());
    CHECK(!world.is_recording());

    std::vector<uint8_t> first(5);
    List<uint8_t> bytes = world.take_recording(first);
    CHECK(bytes && bytes.data() == first.data() && bytes.size() == 5 && bytes.total() == 5);
    Outline outline = take_rest(world, first);
    CHECK(outline.steps == 3 && outline.ending == STOPPED);
    bytes = world.take_recording(first);
    CHECK(bytes && bytes.empty());
}

static void a_recording_moves_with_its_world() {
    World first = flat_world();
    MUST(first.start_recording(20000));
    World second = std::move(first);
    CHECK(second.is_recording() && !first.is_recording());
    uint8_t room[8];
    List<uint8_t> none = first.take_recording(room);
    CHECK(none.code() == CULLIS_ERROR_NULL_POINTER && none.empty());

    for (int frame = 0; frame < 1000; frame++) MUST(second.step(0.25));
    Outline outline = take_rest(second, {});
    CHECK(!second.is_recording() && outline.steps > 0 && outline.ending == NO_ROOM);
}

int main() {
    a_short_buffer_is_no_error();
    a_recording_moves_with_its_world();
}
