// A recording's life, its limit, and buffers of every size. allocator.c records while memory runs out.
#include "recording.h"

enum { BALLS = 50, UNTOUCHED = 12345 };

static double stopped_clock(void *context) { return (void)context, 0; }

// Under a clock that stands still, equal plays give equal bytes.
static CullisWorld *world_in_play(void) {
    CullisWorld *world = new_world();
    OK(cullis_world_set_clock(world, stopped_clock, NULL));
    for (int i = 0; i < BALLS; i++) add_ball(world, i, 0, 0);
    step(world);
    return world;
}

static void frame(CullisWorld *world) {
    CullisUpdate updates[BALLS];
    uint32_t count;
    CHECK(step(world) == BALLS);
    OK(cullis_layer_next_updates(world, 0, updates, BALLS, &count));
    CHECK(count == BALLS);
    OK(cullis_object_move(world, updates[0].id, 0, 7, 0));
}

static Tape record_frames(uint32_t capacity, int frames_a_take) {
    CullisWorld *world = world_in_play();
    Tape tape = {NULL, 0};
    OK(cullis_world_start_recording(world, UINT64_MAX));
    for (int done = 1; done <= 6; done++) {
        frame(world);
        if (done % frames_a_take == 0) CHECK(take_all(world, &tape, capacity) > 0 && outline_of(&tape).steps == done);
        CHECK(cullis_world_is_recording(world));
    }
    OK(cullis_world_stop_recording(world));
    CHECK(!cullis_world_is_recording(world) && take_all(world, &tape, capacity) > 0);
    frame(world);
    CHECK(take_all(world, &tape, capacity) == 0);
    check_and_destroy(world);
    return tape;
}

static void any_buffer_gives_the_same_bytes(void) {
    Tape whole = record_frames(1 << 20, 100);
    const uint32_t capacities[] = {1, 7, 4096};
    for (int i = 0; i < 3; i++) {
        Tape pieces = record_frames(capacities[i], i + 1);
        CHECK(pieces.size == whole.size && memcmp(pieces.bytes, whole.bytes, whole.size) == 0);
        free(pieces.bytes);
    }
    Outline outline = finish(&whole);
    CHECK(outline.recordings == 1 && outline.steps == 6 && outline.ending == STOPPED);
}

static void the_limit_is_on_what_waits(void) {
    enum { LIMIT = 20000, FRAMES = 500 };
    CullisWorld *world = world_in_play();
    Tape tape = {NULL, 0};
    OK(cullis_world_start_recording(world, LIMIT));
    for (int i = 0; i < FRAMES; i++) frame(world), take_all(world, &tape, 256);
    CHECK(cullis_world_is_recording(world) && tape.size > LIMIT);

    int whole_steps = FRAMES - 1;
    for (int i = 0; i < FRAMES; i++) frame(world), whole_steps += cullis_world_is_recording(world);
    CHECK(!cullis_world_is_recording(world) && take_all(world, &tape, 256) <= LIMIT);
    Outline outline = finish(&tape);
    CHECK(outline.ending == NO_ROOM && outline.steps >= whole_steps && outline.steps <= whole_steps + 1);
    check_and_destroy(world);
}

static void too_little_room_for_the_world_gives_no_step(void) {
    for (uint64_t limit = 0; limit <= 500; limit += 50) {
        CullisWorld *world = world_in_play();
        Tape tape = {NULL, 0};
        OK(cullis_world_start_recording(world, limit));
        frame(world);
        CHECK(!cullis_world_is_recording(world) && take_all(world, &tape, 64) > 0);
        Outline outline = finish(&tape);
        CHECK(outline.steps == 0 && outline.ending == NO_ROOM);
        check_and_destroy(world);
    }
}

static void a_second_start_ends_the_first(void) {
    CullisWorld *world = world_in_play();
    Tape tape = {NULL, 0};
    for (int recording = 1; recording <= 2; recording++) {
        OK(cullis_world_start_recording(world, UINT64_MAX));
        for (int i = 0; i < recording; i++) frame(world);
    }
    take_all(world, &tape, 100);
    Outline outline = finish(&tape);
    CHECK(outline.recordings == 2 && outline.steps == 2 && outline.ending == NOT_ENDED);
    // Destroying it frees the bytes that wait.
    frame(world);
    check_and_destroy(world);
}

static void bad_and_empty_buffers_take_nothing(void) {
    CullisWorld *world = world_in_play();
    Tape tape = {NULL, 0};
    uint8_t byte = 0;
    uint32_t count = UNTOUCHED;
    OK(cullis_world_stop_recording(world));
    CHECK(!cullis_world_is_recording(world) && take_all(world, &tape, 8) == 0);
    OK(cullis_world_start_recording(world, UINT64_MAX));
    frame(world);

    GIVES(CULLIS_ERROR_NULL_POINTER, cullis_world_take_recording(world, NULL, 1, &count));
    CHECK(strstr(cullis_world_last_error(world), "bytes must not be null") != NULL);
    GIVES(CULLIS_ERROR_NULL_POINTER, cullis_world_take_recording(world, &byte, 1, NULL));
    CHECK(strstr(cullis_world_last_error(world), "count must not be null") != NULL);
    GIVES(CULLIS_ERROR_NULL_POINTER, cullis_world_take_recording(NULL, &byte, 1, &count));
    GIVES(CULLIS_ERROR_NULL_POINTER, cullis_world_start_recording(NULL, 1));
    GIVES(CULLIS_ERROR_NULL_POINTER, cullis_world_stop_recording(NULL));
    CHECK(!cullis_world_is_recording(NULL) && count == UNTOUCHED);
    OK(cullis_world_take_recording(world, NULL, 0, &count));
    CHECK(count == 0);
    OK(cullis_world_take_recording(world, &byte, 0, &count));
    CHECK(count == 0 && byte == 0);

    CHECK(cullis_world_is_recording(world) && take_all(world, &tape, 8) > 0 && finish(&tape).steps == 1);
    check_and_destroy(world);
}

int main(void) {
    any_buffer_gives_the_same_bytes();
    the_limit_is_on_what_waits();
    too_little_room_for_the_world_gives_no_step();
    a_second_start_ends_the_first();
    bad_and_empty_buffers_take_nothing();
    return 0;
}
