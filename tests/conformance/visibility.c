// Visible sets under drifting and cutting cameras, with zones and in a shadow.
#include "oracle.h"

#define FRAMES 40

typedef struct Camera {
    float view[16];
    float projection[16];
    uint32_t depth_range;
} Camera;

static const Camera PERSPECTIVE = {
    {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1},
    {1, 0, 0, 0, 0, 1.5f, 0, 0, 0, 0, -1.0078125f, -1, 0, 0, -2, 0},
    CULLIS_DEPTH_MINUS_ONE_TO_ONE,
};
static const Camera ORTHOGRAPHIC = {
    {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1},
    {0.01f, 0, 0, 0, 0, 0.015f, 0, 0, 0, 0, -0.004f, 0, 0.1f, 0, 0.2f, 1},
    CULLIS_DEPTH_ZERO_TO_ONE,
};

static void place(Camera *camera, const CullisBox *pose) {
    for (int row = 0; row < 3; row++) {
        Vector axis = turned_axis(pose->rotation, row);
        double values[4] = {axis.x, axis.y, axis.z, -dot(axis, vector(pose->center))};
        for (int column = 0; column < 4; column++) camera->view[4 * column + row] = (float)values[column];
    }
}

static double clip_matrix(const Camera *camera, int row, int column) {
    double sum = 0;
    for (int i = 0; i < 4; i++) sum += (double)camera->projection[4 * i + row] * camera->view[4 * column + i];
    return sum;
}

static void judge_frustum(const Scene *scene, const Camera *camera, Verdict *verdicts) {
    for (uint32_t i = 0; i < OBJECTS; i++) verdicts[i] = YES;
    for (int side = 0; side < 6; side++) {
        double plane[4], sign = side % 2 ? -1 : 1;
        double w = side == 4 && camera->depth_range == CULLIS_DEPTH_ZERO_TO_ONE ? 0 : 1;
        for (int i = 0; i < 4; i++) plane[i] = w * clip_matrix(camera, 3, i) + sign * clip_matrix(camera, side / 2, i);
        double scale = 1 / length((Vector){plane[0], plane[1], plane[2]});
        Vector normal = scaled((Vector){plane[0], plane[1], plane[2]}, scale);
        for (uint32_t i = 0; i < OBJECTS; i++) {
            const Object *object = &scene->objects[i];
            double height = dot(normal, vector(object->box.center)) + plane[3] * scale;
            Verdict verdict = verdict_of(height + reach(object, normal));
            if (verdict < verdicts[i]) verdicts[i] = verdict;
        }
    }
}

static void check_view(Scene *scene, const Camera *camera, const Verdict *verdicts, Digest *digest) {
    const CullisId *ids;
    uint32_t count;
    OK(cullis_view_set_camera(scene->world, CULLIS_MAIN_VIEW, camera->view, camera->projection, camera->depth_range));
    OK(cullis_world_step(scene->world, FRAME));
    OK(cullis_view_visible(scene->world, CULLIS_MAIN_VIEW, &ids, &count));
    check_set(scene, ids, count, verdicts, digest);
}

static void check_flight(Scene *scene, const char *name, Camera camera) {
    Digest digest = {0, 0};
    Verdict verdicts[OBJECTS];
    CullisBox pose = random_box(1);
    for (int frame = 1; frame <= FRAMES; frame++) {
        if (frame % 10 == 0) pose = random_box(1);
        pose.center[frame % 3] += 0.7f;
        pose.rotation[1] += 0.004f;
        place(&camera, &pose);
        edit_scene(scene);
        judge_frustum(scene, &camera, verdicts);
        check_view(scene, &camera, verdicts, &digest);
    }
    print_digest(name, digest);
}

// The eye is in one zone, from which the other cannot be seen.
static void check_zones(Scene *scene) {
    CullisBox here = cube_at(0, 0, -20, 50), there = {{10, 0, -120}, {90, 60, 70}, {0.1f, 0.2f, 0, 1}};
    CullisZoneId zones[2];
    OK(cullis_zone_add(scene->world, &here, 0, &zones[0]));
    OK(cullis_zone_add(scene->world, &there, 0, &zones[1]));

    Digest digest = {0, 0};
    Verdict verdicts[OBJECTS];
    judge_frustum(scene, &PERSPECTIVE, verdicts);
    for (uint32_t i = 0; i < OBJECTS; i++) {
        Verdict shown = verdict_of(fmax(overlap(&scene->objects[i], here), -overlap(&scene->objects[i], there)));
        if (shown < verdicts[i]) verdicts[i] = shown;
    }
    check_view(scene, &PERSPECTIVE, verdicts, &digest);
    print_digest("zones", digest);
    for (int i = 0; i < 2; i++) OK(cullis_zone_remove(scene->world, zones[i]));
}

// What is clear of the shadow is visible, and what is deep inside it is not.
void check_shadow(Scene *scene, const char *name, ShadowDepth depth_at) {
    Digest digest = {0, 0};
    Verdict in_view[OBJECTS], verdicts[OBJECTS];
    uint32_t shadowed = 0;
    judge_frustum(scene, &PERSPECTIVE, in_view);
    for (uint32_t i = 0; i < OBJECTS; i++) {
        const Vector center = vector(scene->objects[i].box.center);
        const double depth = depth_at(center.x, center.y, -center.z);
        // Of an object whose centre is off the screen, all that is on it may be in the shadow.
        const bool is_on_screen = -center.z > 1 && fmax(fabs(center.x), 1.5 * fabs(center.y)) < -center.z;
        verdicts[i] = in_view[i];
        if ((depth < -ROUNDING && is_on_screen) || verdicts[i] == NO) continue;
        verdicts[i] = depth > 2 * bounding_radius(&scene->objects[i]) + 5 ? NO : EITHER;
        shadowed += verdicts[i] == NO;
    }
    check_view(scene, &PERSPECTIVE, verdicts, &digest);
    CHECK(shadowed > 20 && digest.results > 20);

    // The oracle leaves the shadow's rim open, but every platform must decide it alike.
    for (uint32_t i = 0; i < OBJECTS; i++) {
        bool is_visible;
        OK(cullis_view_is_visible(scene->world, CULLIS_MAIN_VIEW, scene->objects[i].id, &is_visible));
        if (is_visible && in_view[i] == YES && verdicts[i] == EITHER) digest_add(&digest, i);
    }
    print_digest(name, digest);
}

void check_visibility(void) {
    Scene *scene = new_scene();
    check_flight(scene, "perspective", PERSPECTIVE);
    check_flight(scene, "orthographic", ORTHOGRAPHIC);
    check_zones(scene);
    destroy_scene(scene);
}
