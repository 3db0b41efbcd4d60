// Every query against brute force, between edits.
#include "oracle.h"

#define ROUNDS 30
#define NEAREST 8
#define MAX_PAIRS 8192

// A query, as the library and as the oracle answer it. Its results are added to the digest.
typedef void Query(const Scene *scene, uint32_t layers, Digest *digest);

static bool is_in(const Object *object, uint32_t layers) { return layers >> object->layer & 1; }

void query_sphere(const Scene *scene, uint32_t layers, Digest *digest) {
    CullisSphere sphere;
    random_point(sphere.center, EXTENT);
    sphere.radius = random_between(1, 90);
    Verdict verdicts[OBJECTS];
    for (uint32_t i = 0; i < OBJECTS; i++) {
        const Object *object = &scene->objects[i];
        double slack = sphere.radius - distance_to(object, vector(sphere.center));
        verdicts[i] = is_in(object, layers) ? verdict_of(slack) : NO;
    }
    CullisId ids[OBJECTS];
    uint32_t count;
    OK(scene->seconds_ago > 0
           ? cullis_query_sphere_at(scene->world, &sphere, layers, scene->seconds_ago, ids, OBJECTS, &count)
           : cullis_query_sphere(scene->world, &sphere, layers, ids, OBJECTS, &count));
    check_set(scene, ids, count, verdicts, digest);
}

static void query_box(const Scene *scene, uint32_t layers, Digest *digest) {
    CullisBox box = random_box(90);
    float min[3], max[3];
    for (int axis = 0; axis < 3; axis++) {
        box.rotation[axis] = 0;
        min[axis] = box.center[axis] - box.half_extents[axis];
        max[axis] = box.center[axis] + box.half_extents[axis];
    }
    Verdict verdicts[OBJECTS];
    for (uint32_t i = 0; i < OBJECTS; i++)
        verdicts[i] = is_in(&scene->objects[i], layers) ? verdict_of(overlap(&scene->objects[i], box)) : NO;
    CullisId ids[OBJECTS];
    uint32_t count;
    OK(cullis_query_box(scene->world, min, max, layers, ids, OBJECTS, &count));
    check_set(scene, ids, count, verdicts, digest);
}

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void query_nearest(const Scene *scene, uint32_t layers, Digest *digest) {
    float point[3];
    random_point(point, EXTENT);
    double distances[OBJECTS], sorted[OBJECTS];
    for (uint32_t i = 0; i < OBJECTS; i++) {
        const Object *object = &scene->objects[i];
        sorted[i] = distances[i] = is_in(object, layers) ? distance_to(object, vector(point)) : INFINITY;
    }
    qsort(sorted, OBJECTS, sizeof *sorted, compare_doubles);

    CullisHit hits[NEAREST];
    CullisId ids[NEAREST];
    uint32_t count;
    OK(cullis_query_nearest(scene->world, point, INFINITY, layers, hits, NEAREST, &count));
    CHECK(count == NEAREST);
    for (uint32_t i = 0; i < count; i++) {
        ids[i] = hits[i].id;
        CHECK(fabs(hits[i].distance - sorted[i]) < ROUNDING);
    }
    Verdict verdicts[OBJECTS];
    for (uint32_t i = 0; i < OBJECTS; i++)
        verdicts[i] = verdict_of((sorted[NEAREST - 1] + sorted[NEAREST]) / 2 - distances[i]);
    check_set(scene, ids, count, verdicts, digest);
}

void query_ray(const Scene *scene, uint32_t layers, Digest *digest) {
    CullisRay ray;
    random_point(ray.origin, EXTENT);
    const float *target = scene->objects[(uint32_t)random_between(0, OBJECTS - 1)].box.center;
    for (int axis = 0; axis < 3; axis++) ray.direction[axis] = target[axis] - ray.origin[axis];
    ray.max_distance = random_between(100, 600);

    Vector origin = vector(ray.origin), direction = scaled(vector(ray.direction), 1 / length(vector(ray.direction)));
    double earliest[OBJECTS], latest[OBJECTS];
    Verdict verdicts[OBJECTS];
    for (uint32_t i = 0; i < OBJECTS; i++) {
        earliest[i] = ray_distance(&scene->objects[i], ROUNDING, origin, direction);
        latest[i] = ray_distance(&scene->objects[i], -ROUNDING, origin, direction);
        bool may_hit = is_in(&scene->objects[i], layers) && earliest[i] <= ray.max_distance;
        verdicts[i] = !may_hit ? NO : latest[i] <= ray.max_distance ? YES : EITHER;
    }

    CullisHit hits[OBJECTS], first;
    CullisId ids[OBJECTS];
    uint32_t count;
    if (scene->seconds_ago > 0) {
        OK(cullis_query_ray_all_at(scene->world, &ray, layers, scene->seconds_ago, hits, OBJECTS, &count));
        OK(cullis_query_ray_at(scene->world, &ray, layers, scene->seconds_ago, &first));
    } else {
        OK(cullis_query_ray_all(scene->world, &ray, layers, hits, OBJECTS, &count));
        OK(cullis_query_ray(scene->world, &ray, layers, &first));
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = index_of(scene, ids[i] = hits[i].id);
        CHECK(earliest[index] <= hits[i].distance && hits[i].distance <= latest[index]);
        CHECK(i == 0 || hits[i - 1].distance <= hits[i].distance);
    }
    check_set(scene, ids, count, verdicts, digest);
    CHECK(count == 0 ? first.id == 0 : first.distance == hits[0].distance);
}

// How far two objects are past being a pair, and below 0 if they are none.
typedef double PairSlack(const Object *first, const Object *second, double gap);

// Pairs between layer 0 and layer 1, checked as the set of partners of each object of layer 0.
static void check_pairs(const Scene *scene, const CullisPair *pairs, uint32_t count, PairSlack *slack, double gap,
                        Digest *digest) {
    uint32_t matched = 0;
    for (const Object *first = scene->objects; first < scene->objects + OBJECTS; first++) {
        if (first->layer != 0) continue;
        Verdict verdicts[OBJECTS];
        for (uint32_t i = 0; i < OBJECTS; i++)
            verdicts[i] = scene->objects[i].layer == 1 ? verdict_of(slack(first, &scene->objects[i], gap)) : NO;
        CullisId partners[MAX_PAIRS];
        uint32_t found = 0;
        for (uint32_t i = 0; i < count; i++)
            if (pairs[i].first == first->id) partners[found++] = pairs[i].second;
        check_set(scene, partners, found, verdicts, digest);
        matched += found;
    }
    CHECK(matched == count);
}

static double slack_of_spheres(const Object *first, const Object *second, double gap) {
    double apart = length(minus(vector(first->box.center), vector(second->box.center)));
    return gap + bounding_radius(first) + bounding_radius(second) - apart;
}

static double slack_of_shapes(const Object *first, const Object *second, double gap) {
    double of_spheres = slack_of_spheres(first, second, gap);
    if (of_spheres < -1 || (!first->is_box && !second->is_box)) return of_spheres;
    return second->is_box ? overlap(first, second->box) : overlap(second, first->box);
}

static CullisPair found_pairs[MAX_PAIRS];

static void query_pairs(const Scene *scene, uint32_t layers, Digest *digest) {
    uint32_t count;
    OK(cullis_query_pairs(scene->world, 1, 2, (float)layers, found_pairs, MAX_PAIRS, &count));
    check_pairs(scene, found_pairs, count, slack_of_spheres, layers, digest);
}

static void query_overlaps(const Scene *scene, uint32_t layers, Digest *digest) {
    uint32_t count;
    (void)layers;
    OK(cullis_query_overlaps(scene->world, 1, 2, found_pairs, MAX_PAIRS, &count));
    check_pairs(scene, found_pairs, count, slack_of_shapes, 0, digest);
}

static void check_query(Scene *scene, const char *name, Query *query, uint32_t rounds) {
    Digest digest = {0, 0};
    for (uint32_t round = 0; round < rounds; round++) {
        edit_scene(scene);
        query(scene, 1 + round % 7, &digest);
    }
    print_digest(name, digest);
}

void check_queries(void) {
    Scene *scene = new_scene();
    check_query(scene, "sphere", query_sphere, ROUNDS);
    check_query(scene, "box", query_box, ROUNDS);
    check_query(scene, "nearest", query_nearest, ROUNDS);
    check_query(scene, "ray", query_ray, ROUNDS);
    check_query(scene, "pairs", query_pairs, 2);
    check_query(scene, "overlaps", query_overlaps, 2);
    destroy_scene(scene);
}
