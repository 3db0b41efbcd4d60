// A least size, size bands, sorted draw lists and a shadow view.
#include "oracle.h"

#define FRAMES 12
#define LEAST_SIZE 0.006f
// With a right angle of view, a screen size is the radius over the distance. The whole scene is in view from here.
#define EYE_Z (4 * EXTENT)

static const float SIZES[] = {0.009f, 0.006f, 0.003f};
static const float PROJECTION[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, -1, -1, 0, 0, -2, 0};

static CullisDrawItem items[OBJECTS];

static void look_from(Scene *scene, float z) {
    const float view[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, -z, 1};
    OK(cullis_view_set_camera(scene->world, CULLIS_MAIN_VIEW, view, PROJECTION, CULLIS_DEPTH_MINUS_ONE_TO_ONE));
}

static double distance_from(float z, const Object *object) {
    return length(minus(vector(object->box.center), (Vector){0, 0, z}));
}

// How far an object could move away before it is smaller than `size`.
static double slack_above(double size, float z, const Object *object) {
    return bounding_radius(object) / size - distance_from(z, object);
}

static uint32_t list(const Scene *scene, CullisViewId view, uint32_t order) {
    uint32_t count;
    OK(cullis_view_draw_list(scene->world, view, UINT32_MAX, order, items, OBJECTS, &count));
    for (uint32_t i = 0; i < count; i++) CHECK(items[i].user_data == index_of(scene, items[i].id));
    return count;
}

static void check_visible(const Scene *scene, CullisViewId view, const Verdict *verdicts, Digest *digest) {
    const CullisId *ids;
    uint32_t count;
    OK(cullis_view_visible(scene->world, view, &ids, &count));
    check_set(scene, ids, count, verdicts, digest);
}

static void set_least_size(Scene *scene, float size) {
    CullisLayerConfig config;
    OK(cullis_layer_get_config(scene->world, 1, &config, sizeof config));
    config.min_screen_size = size;
    OK(cullis_layer_set_config(scene->world, 1, &config));
}

static void check_least_size(Scene *scene) {
    Digest digest = {0, 0};
    Verdict verdicts[OBJECTS];
    uint32_t specks = 0;
    set_least_size(scene, LEAST_SIZE);
    for (int frame = 0; frame < FRAMES; frame++) {
        float z = EYE_Z + 3.0f * frame;
        look_from(scene, z);
        edit_scene(scene);
        OK(cullis_world_step(scene->world, FRAME));
        for (uint32_t i = 0; i < OBJECTS; i++) {
            const Object *object = &scene->objects[i];
            bool is_large = object->layer != 1 || slack_above(LEAST_SIZE, z, object) > ROUNDING;
            verdicts[i] = is_large ? YES : slack_above(0.9 * LEAST_SIZE, z, object) < -ROUNDING ? NO : EITHER;
            specks += verdicts[i] == NO;
        }
        check_visible(scene, CULLIS_MAIN_VIEW, verdicts, &digest);
    }
    CHECK(specks > 100 * FRAMES);
    set_least_size(scene, 0);
    print_digest("least size", digest);
}

// The order of user data is that of the scene's objects, which is the same everywhere.
static void check_size_bands(Scene *scene) {
    Digest digest = {0, 0};
    uint32_t in_band[4] = {0};
    for (uint32_t layer = 0; layer < 3; layer++) OK(cullis_layer_set_size_bands(scene->world, layer, SIZES, 0, 3, 0));
    for (int frame = 0; frame < FRAMES; frame++) {
        float z = EYE_Z + 20.0f * frame;
        look_from(scene, z);
        edit_scene(scene);
        OK(cullis_world_step(scene->world, FRAME));
        CHECK(list(scene, CULLIS_MAIN_VIEW, CULLIS_ORDER_USER_DATA) == OBJECTS);
        for (uint32_t i = 0; i < OBJECTS; i++) {
            uint32_t least = 0, most = 0;
            for (int edge = 0; edge < 3; edge++) {
                Verdict is_above = verdict_of(slack_above(SIZES[edge], z, &scene->objects[i]));
                least += is_above == NO;
                most += is_above != YES;
            }
            CHECK(items[i].user_data == i && least <= items[i].band && items[i].band <= most);
            if (least == most) digest_add(&digest, least);
            in_band[least]++;
        }
    }
    for (int band = 0; band < 4; band++) CHECK(in_band[band] > 100);
    print_digest("size bands", digest);
}

// The camera looks along an axis, so a depth is one exactly rounded difference.
static void check_sorted(Scene *scene, const char *name, uint32_t order) {
    Digest digest = {0, 0};
    look_from(scene, EYE_Z);
    OK(cullis_world_step(scene->world, FRAME));
    CHECK(list(scene, CULLIS_MAIN_VIEW, order) == OBJECTS);
    for (uint32_t i = 0; i < OBJECTS; i++) {
        const CullisDrawItem *item = &items[i];
        const Object *object = &scene->objects[item->user_data];
        double distance = distance_from(EYE_Z, object);
        CHECK(item->layer == object->layer && fabs(item->depth - (EYE_Z - object->box.center[2])) < ROUNDING);
        CHECK(fabs(item->distance - distance) < ROUNDING);
        CHECK(fabs(item->screen_size * distance - bounding_radius(object)) < ROUNDING);
        digest_add(&digest, (uint32_t)item->user_data);
        if (i == 0) continue;
        if (item->depth == item[-1].depth)
            CHECK(CULLIS_ID_INDEX(item->id) > CULLIS_ID_INDEX(item[-1].id));
        else
            CHECK((item->depth > item[-1].depth) == (order == CULLIS_ORDER_NEAR_FIRST));
    }
    print_digest(name, digest);
}

// The sun shines straight down on a camera at the origin. Seen from above, the slice is a trapezium.
static void check_receiver(Scene *scene) {
    const float down[16] = {1, 0, 0, 0, 0, 0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1};
    const float wide[16] = {0.002f, 0, 0, 0, 0, 0.002f, 0, 0, 0, 0, -0.002f, 0, 0, 0, 0, 1};
    const double slant = sqrt(0.5), first = 30, last = 150;
    const Vector normals[] = {{slant, 0, -slant}, {-slant, 0, -slant}, {0, slant, -slant}, {0, 0, -1}, {0, 0, 1}};
    const double offsets[] = {0, 0, 0, -first, last};
    CullisViewId sun;
    OK(cullis_view_add(scene->world, NULL, &sun));
    OK(cullis_view_set_camera(scene->world, sun, down, wide, CULLIS_DEPTH_MINUS_ONE_TO_ONE));
    OK(cullis_view_set_receiver(scene->world, sun, CULLIS_MAIN_VIEW, (float)first, (float)last));
    look_from(scene, 0);

    Digest digest = {0, 0};
    Verdict verdicts[OBJECTS];
    for (int frame = 0; frame < FRAMES; frame++) {
        edit_scene(scene);
        OK(cullis_world_step(scene->world, FRAME));
        for (uint32_t i = 0; i < OBJECTS; i++) {
            const Object *object = &scene->objects[i];
            double center_inside = INFINITY, shape_inside = INFINITY;
            for (int face = 0; face < 5; face++) {
                double height = dot(normals[face], vector(object->box.center)) + offsets[face];
                center_inside = fmin(center_inside, height);
                shape_inside = fmin(shape_inside, height + reach(object, normals[face]));
            }
            verdicts[i] = center_inside > ROUNDING ? YES : shape_inside < -ROUNDING ? NO : EITHER;
        }
        check_visible(scene, sun, verdicts, &digest);
        for (uint32_t i = 0, count = list(scene, sun, CULLIS_ORDER_ANY); i < count; i++)
            CHECK(fabs(items[i].distance - distance_from(0, &scene->objects[items[i].user_data])) < ROUNDING);
    }
    print_digest("receiver", digest);
}

void check_rendering(void) {
    Scene *scene = new_scene();
    check_least_size(scene);
    check_size_bands(scene);
    check_sorted(scene, "near first", CULLIS_ORDER_NEAR_FIRST);
    check_sorted(scene, "far first", CULLIS_ORDER_FAR_FIRST);
    check_receiver(scene);
    destroy_scene(scene);
}
