#include "conformance.h"

static uint32_t random_bits(void) {
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(state >> 40);
}

float random_between(float low, float high) { return low + (high - low) * ((float)random_bits() / 16777216); }

void random_point(float point[3], float extent) {
    for (int axis = 0; axis < 3; axis++) point[axis] = random_between(-extent, extent);
}

CullisBox random_box(float largest) {
    CullisBox box;
    random_point(box.center, EXTENT);
    for (int axis = 0; axis < 3; axis++) box.half_extents[axis] = random_between(0.1f, largest);
    random_point(box.rotation, 1);
    box.rotation[3] = random_between(0.1f, 1);
    return box;
}

static void add_object(Scene *scene, uint32_t index) {
    Object *object = &scene->objects[index];
    object->layer = index % 3;
    object->is_box = index % 2;
    object->box = random_box(index % 101 == 0 ? 80 : 5);

    CullisObjectOptions options;
    OK(cullis_object_options_init(&options, sizeof options));
    options.layer = object->layer;
    options.user_data = index;
    if (object->is_box) {
        OK(cullis_object_add_box(scene->world, &object->box, &options, &object->id));
        return;
    }
    const float *center = object->box.center;
    float *half = object->box.half_extents;
    half[1] = half[2] = half[0];
    CullisSphere sphere = {{center[0], center[1], center[2]}, half[0]};
    OK(cullis_object_add_sphere(scene->world, &sphere, &options, &object->id));
}

Scene *new_scene(void) {
    Scene *scene = malloc(sizeof *scene);
    CHECK(scene != NULL);
    scene->world = new_world();
    scene->seconds_ago = 0;
    for (uint32_t i = 0; i < OBJECTS; i++) add_object(scene, i);
    return scene;
}

void edit_scene(Scene *scene) {
    for (int edit = 0; edit < 60; edit++) {
        uint32_t index = random_bits() % OBJECTS;
        Object *object = &scene->objects[index];
        if (edit % 6 == 0) {
            OK(cullis_object_remove(scene->world, object->id));
            add_object(scene, index);
            continue;
        }
        float *center = object->box.center;
        for (int axis = 0; axis < 3; axis++) center[axis] += random_between(-8, 8);
        OK(cullis_object_move(scene->world, object->id, center[0], center[1], center[2]));
    }
}

void destroy_scene(Scene *scene) {
    check_and_destroy(scene->world);
    free(scene);
}

uint32_t index_of(const Scene *scene, CullisId id) {
    CullisObjectOptions options;
    OK(cullis_object_get_options(scene->world, id, &options, sizeof options));
    CHECK(options.user_data < OBJECTS && scene->objects[options.user_data].id == id);
    return (uint32_t)options.user_data;
}

Verdict verdict_of(double slack) { return slack > ROUNDING ? YES : slack < -ROUNDING ? NO : EITHER; }

void digest_add(Digest *digest, uint32_t value) {
    digest->hash = (digest->hash ^ value) * 16777619u + 1;
    digest->results++;
}

void check_set(const Scene *scene, const CullisId *ids, uint32_t count, const Verdict *verdicts, Digest *digest) {
    bool reported[OBJECTS] = {false};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = index_of(scene, ids[i]);
        CHECK(!reported[index]);
        CHECK(verdicts[index] != NO);
        reported[index] = true;
    }
    for (uint32_t i = 0; i < OBJECTS; i++) {
        if (verdicts[i] != YES) continue;
        CHECK(reported[i]);
        digest_add(digest, i);
    }
}

void print_digest(const char *name, Digest digest) {
    CHECK(digest.results > 0);
    printf("%-14s %6u results, digest %08x\n", name, (unsigned)digest.results, (unsigned)digest.hash);
}
