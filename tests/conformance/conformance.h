// A seeded scene, and what the parts of the conformance program share. The scene is made with exactly
// rounded arithmetic alone, so it is the same on every platform.
#ifndef CONFORMANCE_H
#define CONFORMANCE_H

#include "../c/check.h"

#define OBJECTS 3000
#define EXTENT 200.0f
// Objects this close to an edge may fall either way.
#define ROUNDING 0.01
#define FRAME (1.0 / 60)

typedef struct Object {
    CullisId id;
    uint32_t layer;
    bool is_box;
    // A sphere's radius is in each half extent.
    CullisBox box;
} Object;

typedef struct Scene {
    CullisWorld *world;
    Object objects[OBJECTS];
    // Above 0 if `objects` are as they were that long before the latest step.
    double seconds_ago;
} Scene;

typedef enum Verdict { NO, EITHER, YES } Verdict;

// A running hash of the results that are clear of rounding.
typedef struct Digest {
    uint32_t hash;
    uint32_t results;
} Digest;

float random_between(float low, float high);
void random_point(float point[3], float extent);
CullisBox random_box(float largest);

Scene *new_scene(void);
void edit_scene(Scene *scene);
void destroy_scene(Scene *scene);
uint32_t index_of(const Scene *scene, CullisId id);

// `slack` is how far inside its edge an object is.
Verdict verdict_of(double slack);
void digest_add(Digest *digest, uint32_t value);
// Checks that `ids` has each object of YES once and none of NO, and adds those of YES to the digest.
void check_set(const Scene *scene, const CullisId *ids, uint32_t count, const Verdict *verdicts, Digest *digest);
void print_digest(const char *name, Digest digest);

// How far a point is inside a shadow, or at most 0 if it is outside. Below 0 it must be in sight.
typedef double (*ShadowDepth)(double x, double y, double ahead);
// Looks down -Z from the origin.
void check_shadow(Scene *scene, const char *name, ShadowDepth depth_at);

// Each checks one random query, of the scene's own moment.
void query_sphere(const Scene *scene, uint32_t layers, Digest *digest);
void query_ray(const Scene *scene, uint32_t layers, Digest *digest);

void check_visibility(void);
void check_occluders(void);
void check_queries(void);
void check_schedule(void);
void check_sharing(void);
void check_rendering(void);
void check_rewinding(void);
void check_recording(void);

#endif
