// One wall as a box, as fused panels and as a mesh, and then a ridge of terrain.
#include "conformance.h"

// The wall is this many squares across.
#define SQUARES 5
// The terrain is this many samples across, 8 apart, with the eye above the middle one.
#define SAMPLES 65
#define CREST_AHEAD 56
#define CREST_HEIGHT 12

// Its face is 50 ahead, and 50 across.
static double behind_wall(double x, double y, double ahead) {
    return fmin(ahead - 50, ahead / 2 - fmax(fabs(x), fabs(y)));
}

static double behind_crest(double x, double y, double ahead) {
    (void)x;
    return fmin(fmax(ahead - CREST_AHEAD, 0), ahead * CREST_HEIGHT / CREST_AHEAD - y);
}

static void check_box(Scene *scene) {
    const CullisBox wall = {{0, 0, -51}, {25, 25, 1}, {0, 0, 0, 1}};
    CullisOccluderId id;
    OK(cullis_occluder_add(scene->world, &wall, &id));
    check_shadow(scene, "occluder", behind_wall);
    OK(cullis_occluder_remove(scene->world, id));
}

// Its inner vertices are moved at random, but not towards the eye.
static void check_mesh(Scene *scene) {
    const float matrix[16] = {10, 0, 0, 0, 0, 10, 0, 0, 0, 0, 1, 0, -25, -25, -50, 1};
    float vertices[(SQUARES + 1) * (SQUARES + 1)][3];
    uint16_t indices[6 * SQUARES * SQUARES];
    uint32_t vertex_count = 0, index_count = 0;
    for (int y = 0; y <= SQUARES; y++) {
        for (int x = 0; x <= SQUARES; x++, vertex_count++) {
            float *vertex = vertices[vertex_count];
            random_point(vertex, x % SQUARES && y % SQUARES ? 0.2f : 0);
            vertex[0] += (float)x, vertex[1] += (float)y, vertex[2] = -10 * fabsf(vertex[2]);
            const uint32_t corners[6] = {0, 1, SQUARES + 2, 0, SQUARES + 2, SQUARES + 1};
            for (int i = 0; i < 6 && x < SQUARES && y < SQUARES; i++)
                indices[index_count++] = (uint16_t)(vertex_count + corners[i]);
        }
    }
    CullisOccluderId id;
    OK(cullis_occluder_add_mesh(scene->world, vertices[0], 0, vertex_count, indices, 2, index_count, matrix, &id));
    check_shadow(scene, "mesh", behind_wall);
    OK(cullis_occluder_remove(scene->world, id));
}

// The ground is rough, and all of it but the crest is below the sightlines that graze the crest.
static void check_heightfield(Scene *scene) {
    const float matrix[16] = {8, 0, 0, 0, 0, 1, 0, 0, 0, 0, -8, 0, -256, 0, 256, 1};
    static float heights[SAMPLES * SAMPLES];
    for (int i = 0; i < SAMPLES * SAMPLES; i++) {
        const int ahead = i / SAMPLES * 8 - 256;
        heights[i] = ahead == CREST_AHEAD ? CREST_HEIGHT : random_between(-9, ahead < CREST_AHEAD ? -3 : CREST_HEIGHT);
    }
    CullisOccluderId id;
    OK(cullis_occluder_add_heightfield(scene->world, heights, 0, SAMPLES, SAMPLES, matrix, &id));
    check_shadow(scene, "heightfield", behind_crest);
    OK(cullis_occluder_remove(scene->world, id));
}

static void check_fused_boxes(Scene *scene) {
    CullisViewConfig view;
    OK(cullis_view_get_config(scene->world, CULLIS_MAIN_VIEW, &view, sizeof view));
    view.flags |= CULLIS_VIEW_FUSE_OCCLUDERS;
    OK(cullis_view_set_config(scene->world, CULLIS_MAIN_VIEW, &view));
    for (int i = 0; i < SQUARES * SQUARES; i++) {
        const CullisBox panel = {{i % SQUARES * 10 - 20, i / SQUARES * 10 - 20, -51}, {5, 5, 1}, {0, 0, 0, 1}};
        CullisOccluderId id;
        OK(cullis_occluder_add(scene->world, &panel, &id));
    }
    check_shadow(scene, "fused boxes", behind_wall);
}

void check_occluders(void) {
    Scene *scene = new_scene();
    check_box(scene);
    check_mesh(scene);
    check_heightfield(scene);
    check_fused_boxes(scene);
    destroy_scene(scene);
}
