// The library takes all its memory from the host's allocator, and survives any of its failures.
#define _POSIX_C_SOURCE 200809L
#include "recording.h"

enum { BALLS = 400, FRAMES = 6, UNRECORDED_FRAMES = 2 };

typedef struct Heap {
    long calls, failing_call, live_blocks;
    size_t skew;
} Heap;

// Kept ahead of each block, to check what the library says when it frees it.
typedef struct Receipt {
    uint64_t size, alignment;
} Receipt;
enum { HEAD = 256 };

static void *allocate(uint64_t size, uint32_t alignment, void *context) {
    Heap *heap = context;
    void *start = NULL;
    CHECK(size > 0 && alignment <= HEAD && (alignment & (alignment - 1)) == 0);
    if (++heap->calls == heap->failing_call) return NULL;
    CHECK(posix_memalign(&start, HEAD, HEAD + size + heap->skew) == 0);
    *(Receipt *)start = (Receipt){size, alignment};
    heap->live_blocks++;
    return (char *)start + HEAD + heap->skew;
}

static void deallocate(void *block, uint64_t size, uint32_t alignment, void *context) {
    Heap *heap = context;
    Receipt *receipt = (void *)((char *)block - HEAD - heap->skew);
    CHECK(receipt->size == size && receipt->alignment == alignment);
    heap->live_blocks--;
    free(receipt);
}

// Only one allocation of a play fails, so a call that changed nothing succeeds the second time.
static int failures_seen;
#define RETRY(call)                                \
    do {                                           \
        CullisStatus first = (call);               \
        if (first == CULLIS_ERROR_OUT_OF_MEMORY) { \
            failures_seen++;                       \
            if (world) after_failure(world);       \
            first = (call);                        \
        }                                          \
        OK(first);                                 \
    } while (0)

static void after_failure(CullisWorld *world) {
    CHECK(strstr(cullis_world_last_error(world), "out of memory") != NULL);
    OK(cullis_world_self_check(world));
}

// Returns a sum over everything that the world reported. With a `tape`, it records from its third frame on.
static uint64_t play(Tape *tape) {
    CullisWorld *world = NULL;
    RETRY(cullis_world_create(NULL, &world));
    remove_budgets(world);
    CullisSphere spheres[BALLS];
    CullisId ids[BALLS], id;
    for (int i = 0; i < BALLS; i++) spheres[i] = (CullisSphere){{i % 20 * 9.0f, i / 20 * 9.0f, 0}, 1};
    RETRY(cullis_objects_add_spheres(world, spheres, 0, NULL, 0, BALLS, NULL, ids, 0));

    CullisBox box = cube_at(40, 40, 30, 12);
    RETRY(cullis_view_add(world, NULL, &id));
    RETRY(cullis_view_set_camera_2d(world, id, 100, 100, 150, 150));
    RETRY(cullis_zone_add(world, &box, 0, &id));
    RETRY(cullis_zone_set_sees(world, id, &id, 0, 1));
    box.center[0] = -500;
    RETRY(cullis_occluder_add(world, &box, &id));

    uint64_t sum = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        if (tape && frame == UNRECORDED_FRAMES) RETRY(cullis_world_start_recording(world, UINT64_MAX));
        box = cube_at(frame * 30.0f, 5, 0, 2);
        RETRY(cullis_object_add_box(world, &box, NULL, &id));
        RETRY(cullis_object_set_box(world, ids[frame], &box));
        OK(cullis_object_move(world, ids[100 + frame], frame * 20.0f, -300, 0));
        OK(cullis_object_remove(world, ids[200 + frame]));
        RETRY(cullis_view_set_camera_2d(world, CULLIS_MAIN_VIEW, frame * 15.0f, 0, frame * 25.0f + 50, 95));
        RETRY(cullis_world_step(world, 0.1));

        const CullisId *visible;
        const CullisEvent *events;
        CullisUpdate updates[32];
        uint32_t count;
        OK(cullis_view_visible(world, CULLIS_MAIN_VIEW, &visible, &count));
        for (uint32_t i = 0; i < count; i++) sum += (uint64_t)shape_of(world, visible[i]).center[0];
        OK(cullis_world_events(world, &events, &count));
        sum += (uint64_t)count << 24;
        do {
            RETRY(cullis_layer_next_updates(world, 0, updates, 32, &count));
            sum += (uint64_t)count << 44;
        } while (count > 0);
        // So many calls make the recording's buffer grow after the snapshot too.
        for (int i = 0; tape && i < 1000; i++) OK(cullis_layer_report_cost(world, 1, 0));
    }
    if (tape) {
        OK(cullis_world_stop_recording(world));
        take_all(world, tape, 1000);
    }
    check_and_destroy(world);
    return sum;
}

// The world goes on as if nothing had failed, and the recording is whole, or says why it ends early.
static void fail_while_recording(Heap *heap, uint64_t expected) {
    int without_steps = 0, with_some_steps = 0;
    for (long failing = 1, calls = 1; failing <= calls + 1; failing++) {
        Tape tape = {NULL, 0};
        *heap = (Heap){0, failing, 0, 0};
        CHECK(play(&tape) == expected && heap->live_blocks == 0);
        calls = heap->calls;

        Outline outline = finish(&tape);
        CHECK(outline.recordings == 1);
        if (outline.ending == STOPPED) {
            CHECK(outline.steps == FRAMES - UNRECORDED_FRAMES);
        } else {
            CHECK(outline.ending == NO_MEMORY && failing <= calls);
            ++*(outline.steps ? &with_some_steps : &without_steps);
        }
    }
    CHECK(without_steps > 0 && with_some_steps > 0);
}

int main(void) {
    uint64_t expected = play(NULL);
    Heap heap = {0, 0, 0, 0};
    GIVES(CULLIS_ERROR_NULL_POINTER, cullis_library_set_allocator(allocate, NULL, &heap));
    OK(cullis_library_set_allocator(allocate, deallocate, &heap));
    CHECK(play(NULL) == expected && heap.calls > 10 && heap.live_blocks == 0);

    for (long calls = heap.calls, failing = 1; failing <= calls; failing++) {
        heap = (Heap){0, failing, 0, 0};
        CHECK(play(NULL) == expected && heap.live_blocks == 0);
    }
    CHECK(failures_seen > 10);
    fail_while_recording(&heap, expected);

    CullisWorld *world = NULL;
    heap = (Heap){0, 0, 0, 1};
    GIVES(CULLIS_ERROR_OUT_OF_MEMORY, cullis_world_create(NULL, &world));
    CHECK(heap.live_blocks == 0);

    heap.skew = 0;
    world = new_world();
    GIVES(CULLIS_ERROR_IN_USE, cullis_library_set_allocator(NULL, NULL, NULL));
    cullis_world_destroy(world);
    OK(cullis_library_set_allocator(NULL, NULL, NULL));
    heap.calls = 0;
    CHECK(play(NULL) == expected && heap.calls == 0);
    return 0;
}
