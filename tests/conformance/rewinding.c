// Queries of the past against brute force, on a blend of the scene's own copies.
#include "conformance.h"
#include "../c/history.h"

#define ROUNDS 40
// Longer than a sample's period, so that the library keeps every step.
#define TICK 0.125
#define KEPT_STEPS 8

enum { LAYER_WITHOUT_HISTORY = 2, LAYER_NEVER_ASKED = 31 };

// Turns a copy of the present into the moment that is `share` of the way from one step to the next.
static void rewind_scene(Scene *scene, const Scene *earlier, const Scene *later, float share) {
    for (uint32_t i = 0; i < OBJECTS; i++) {
        Object *object = &scene->objects[i];
        if (object->layer == LAYER_WITHOUT_HISTORY) continue;
        CullisShape shape;
        CullisStatus status = cullis_object_get_shape_at(scene->world, object->id, scene->seconds_ago, &shape);
        if (earlier->objects[i].id != object->id) {
            GIVES(CULLIS_ERROR_NOT_THERE, status);
            object->layer = LAYER_NEVER_ASKED;
            continue;
        }
        OK(status);
        const float *from = earlier->objects[i].box.center, *to = later->objects[i].box.center;
        for (int axis = 0; axis < 3; axis++) {
            object->box.center[axis] = from[axis] + share * (to[axis] - from[axis]);
            CHECK(fabs(shape.center[axis] - object->box.center[axis]) < ROUNDING);
        }
    }
}

void check_rewinding(void) {
    static Scene steps[KEPT_STEPS], past;
    Scene *scene = new_scene();
    for (uint32_t layer = 0; layer < LAYER_WITHOUT_HISTORY; layer++)
        keep_history(scene->world, layer, (float)(KEPT_STEPS * TICK));

    Digest digest = {0, 0};
    for (uint32_t round = 0; round < ROUNDS; round++) {
        OK(cullis_world_step(scene->world, TICK));
        steps[round % KEPT_STEPS] = *scene;
        // The past must not show these moves until the next step.
        for (int edits = 0; edits < 4; edits++) edit_scene(scene);
        if (round < KEPT_STEPS) continue;

        uint32_t steps_back = 1 + round % (KEPT_STEPS - 1), earlier = round - steps_back;
        float share = random_between(0.05f, 0.95f);
        past = *scene;
        past.seconds_ago = (steps_back - (double)share) * TICK;
        rewind_scene(&past, &steps[earlier % KEPT_STEPS], &steps[(earlier + 1) % KEPT_STEPS], share);
        for (uint32_t layers = 1; layers < 8; layers += 2) {
            query_sphere(&past, layers, &digest);
            query_ray(&past, layers, &digest);
        }
    }
    print_digest("rewinding", digest);
    destroy_scene(scene);
}
