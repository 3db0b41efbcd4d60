// Collects a recording's bytes, and reads their framing as docs/recording.md describes it.
#ifndef RECORDING_H
#define RECORDING_H

#include "check.h"

enum { FILE_HEADER_SIZE = 12, CHUNK_HEADER_SIZE = 16, END_TAG = 4, STEP_TAG = 5 };

typedef enum Ending { STOPPED, NO_ROOM, NO_MEMORY, NOT_ENDED } Ending;

typedef struct Tape {
    uint8_t *bytes;
    size_t size;
} Tape;

// `steps` and `ending` are the last recording's.
typedef struct Outline {
    int recordings, steps;
    Ending ending;
} Outline;

// Returns how many bytes there were.
static inline size_t take_all(CullisWorld *world, Tape *tape, uint32_t capacity) {
    const size_t before = tape->size;
    // On the heap and no larger than it is said to be, so that valgrind sees a write past it.
    uint8_t *piece = (uint8_t *)malloc(capacity);
    for (uint32_t count = 1; count > 0; tape->size += count) {
        OK(cullis_world_take_recording(world, piece, capacity, &count));
        tape->bytes = (uint8_t *)realloc(tape->bytes, tape->size + count + 1);
        CHECK(count <= capacity && tape->bytes != NULL);
        memcpy(tape->bytes + tape->size, piece, count);
    }
    free(piece);
    return tape->size - before;
}

// The size of the contents of the chunk at `at`, which must be whole.
static inline size_t chunk_size(const Tape *tape, size_t at) {
    uint64_t size = 0;
    CHECK(tape->size - at >= CHUNK_HEADER_SIZE);
    for (size_t byte = 8; byte-- > 0;) size = size << 8 | tape->bytes[at + byte];
    CHECK(size > 0 && size <= tape->size - at - CHUNK_HEADER_SIZE);
    return (size_t)size;
}

static inline Outline outline_of(const Tape *tape) {
    Outline outline = {0, 0, STOPPED};
    for (size_t at = 0; at < tape->size; at += CHUNK_HEADER_SIZE + chunk_size(tape, at)) {
        if (outline.ending != NOT_ENDED) {
            CHECK(tape->size - at >= FILE_HEADER_SIZE);
            CHECK(memcmp(tape->bytes + at, "\211Cullis\n\1\0\0\0", FILE_HEADER_SIZE) == 0);
            at += FILE_HEADER_SIZE;
            outline.recordings++, outline.steps = 0, outline.ending = NOT_ENDED;
        }
        const size_t size = chunk_size(tape, at);
        const uint8_t *contents = tape->bytes + at + CHUNK_HEADER_SIZE;
        if (size == 2 && contents[0] == END_TAG) outline.ending = (Ending)contents[1];
        // Each step opens a chunk.
        outline.steps += contents[0] == STEP_TAG;
    }
    return outline;
}

// The checks name a file in $CULLIS_RECORDINGS, which they then give to cullis-replay.
static inline void keep_for_replay(const Tape *tape) {
    const char *path = getenv("CULLIS_RECORDINGS");
    if (!path) return;
    FILE *file = fopen(path, "ab");
    CHECK(file && fwrite(tape->bytes, 1, tape->size, file) == tape->size && fclose(file) == 0);
}

// Keeps a tape for the replay, and frees it.
static inline Outline finish(Tape *tape) {
    const Outline outline = outline_of(tape);
    keep_for_replay(tape);
    free(tape->bytes);
    tape->bytes = NULL, tape->size = 0;
    return outline;
}

#endif
