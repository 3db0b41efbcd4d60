// A recording's bytes are the same on every platform, if the results are: here they need no rounding.
#include "../c/recording.h"
#include "conformance.h"

#define SIDE 30
#define ROUNDS 150
#define PAUSE_START 10
#define PAUSE_END 130

static double count_readings(void *readings) { return ++*(uint32_t *)readings / 1048576.0; }

void check_recording(void) {
    CullisWorld *world = new_world();
    uint32_t readings = 0, count;
    OK(cullis_world_set_clock(world, count_readings, &readings));
    CullisLayerConfig layer;
    OK(cullis_layer_get_config(world, 0, &layer, sizeof layer));
    layer.max_updates = 64;
    OK(cullis_layer_set_config(world, 0, &layer));
    CullisId ids[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++) ids[i] = add_ball(world, i % SIDE * 8, i / SIDE * 8, 0);
    step(world);

    Tape tape = {NULL, 0};
    OK(cullis_world_start_recording(world, UINT64_MAX));
    for (int round = 0; round < ROUNDS; round++) {
        CullisUpdate updates[16];
        OK(cullis_view_set_camera_2d(world, CULLIS_MAIN_VIEW, round - 4, -4, round + 156, 156));
        step(world);
        // A pause in the updates brings many objects to their deadline at once, which every build must order alike.
        if (round < PAUSE_START || round >= PAUSE_END) OK(cullis_layer_next_updates(world, 0, updates, 16, &count));
        OK(cullis_object_move(world, ids[round], 64, round, 0));
        OK(cullis_object_remove(world, ids[ROUNDS + round]));
        take_all(world, &tape, 1000);
    }
    OK(cullis_world_stop_recording(world));
    take_all(world, &tape, 1000);

    // The first chunk tells of the processor, and so do the hashes in the later ones' headers, which it seeds.
    Digest digest = {0, 0};
    size_t at = FILE_HEADER_SIZE + CHUNK_HEADER_SIZE + chunk_size(&tape, FILE_HEADER_SIZE);
    while (at < tape.size) {
        const size_t end = at + CHUNK_HEADER_SIZE + chunk_size(&tape, at);
        for (at += CHUNK_HEADER_SIZE; at < end; at++) digest_add(&digest, tape.bytes[at]);
    }
    print_digest("recording", digest);
    Outline outline = finish(&tape);
    CHECK(outline.steps == ROUNDS && outline.ending == STOPPED);
    check_and_destroy(world);
}
