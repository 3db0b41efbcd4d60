// Geometry in double precision, one object at a time.
#ifndef ORACLE_H
#define ORACLE_H

#include "conformance.h"

typedef struct Vector {
    double x, y, z;
} Vector;

static inline Vector vector(const float *v) { return (Vector){v[0], v[1], v[2]}; }
static inline Vector minus(Vector a, Vector b) { return (Vector){a.x - b.x, a.y - b.y, a.z - b.z}; }
static inline Vector scaled(Vector a, double by) { return (Vector){a.x * by, a.y * by, a.z * by}; }
static inline double dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline double length(Vector a) { return sqrt(dot(a, a)); }

static inline Vector cross(Vector a, Vector b) {
    return (Vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// Where a quaternion of any length turns the x, y or z axis.
static inline Vector turned_axis(const float rotation[4], int axis) {
    Vector unit = {axis == 0, axis == 1, axis == 2}, imaginary = vector(rotation);
    double w = rotation[3], twice = 2 / (dot(imaginary, imaginary) + w * w);
    Vector side = cross(imaginary, unit);
    return minus(minus(unit, scaled(side, -twice * w)), scaled(cross(imaginary, side), -twice));
}

static inline double bounding_radius(const Object *object) {
    return object->is_box ? length(vector(object->box.half_extents)) : object->box.half_extents[0];
}

// How far an object reaches from its centre along a unit vector.
static inline double reach(const Object *object, Vector direction) {
    if (!object->is_box) return bounding_radius(object);
    double sum = 0;
    for (int axis = 0; axis < 3; axis++)
        sum += object->box.half_extents[axis] * fabs(dot(direction, turned_axis(object->box.rotation, axis)));
    return sum;
}

// From a point to an object's surface, and 0 inside it.
static inline double distance_to(const Object *object, Vector point) {
    Vector offset = minus(point, vector(object->box.center));
    if (!object->is_box) return fmax(length(offset) - bounding_radius(object), 0);
    double squared = 0;
    for (int axis = 0; axis < 3; axis++) {
        double outside = fabs(dot(offset, turned_axis(object->box.rotation, axis))) - object->box.half_extents[axis];
        if (outside > 0) squared += outside * outside;
    }
    return sqrt(squared);
}

// Above 0 if an object overlaps a box, and below 0 if they are apart.
static inline double overlap(const Object *object, CullisBox box) {
    Object other = {0, 0, true, box};
    if (!object->is_box) return bounding_radius(object) - distance_to(&other, vector(object->box.center));

    Vector axes[15], offset = minus(vector(object->box.center), vector(box.center));
    for (int i = 0; i < 3; i++) {
        axes[i] = turned_axis(box.rotation, i);
        axes[3 + i] = turned_axis(object->box.rotation, i);
    }
    for (int i = 0; i < 9; i++) axes[6 + i] = cross(axes[i / 3], axes[3 + i % 3]);
    double least = INFINITY;
    for (int i = 0; i < 15; i++) {
        if (length(axes[i]) < 1e-6) continue;
        Vector axis = scaled(axes[i], 1 / length(axes[i]));
        least = fmin(least, reach(object, axis) + reach(&other, axis) - fabs(dot(offset, axis)));
    }
    return least;
}

// How far a ray with a unit direction runs before it meets an object grown by `pad`; infinity if it never does.
static inline double ray_distance(const Object *object, double pad, Vector origin, Vector direction) {
    Vector offset = minus(vector(object->box.center), origin);
    double enters = 0, leaves = INFINITY;
    if (!object->is_box) {
        double radius = bounding_radius(object) + pad, along = dot(offset, direction);
        double half_chord_squared = radius * radius - dot(offset, offset) + along * along;
        if (half_chord_squared < 0) return INFINITY;
        enters = fmax(along - sqrt(half_chord_squared), 0);
        leaves = along + sqrt(half_chord_squared);
    }
    for (int i = 0; object->is_box && i < 3; i++) {
        Vector axis = turned_axis(object->box.rotation, i);
        double middle = dot(offset, axis), half = object->box.half_extents[i] + pad, speed = dot(direction, axis);
        enters = fmax(enters, fmin((middle - half) / speed, (middle + half) / speed));
        leaves = fmin(leaves, fmax((middle - half) / speed, (middle + half) / speed));
    }
    return enters <= leaves ? enters : INFINITY;
}

#endif
