// Bulk input from containers, options for each object, transforms, and the queries by planes and for a first hit.
#include <array>
#if __cplusplus >= 202002L
#include <span>
#endif
#include <type_traits>

#include "scene.hpp"

static_assert(!std::is_convertible<std::vector<Box> &, Strided<const Sphere>>::value, "the elements must match");
static_assert(!std::is_convertible<const std::vector<Id> &, Strided<Id>>::value, "an output must be writable");
static_assert(!std::is_convertible<FirstHit, Status>::value, "as a status, a miss would be true");

#if __cplusplus >= 202002L
template <class T> using Span = std::span<T>;
#else
template <class T> struct Span {
    T *data() const { return first; }
    size_t size() const { return count; }
    T *first;
    size_t count;
};
#endif

struct Tagged : Sphere {
    Tagged(float x) : Sphere{{x, 0, 0}, 1}, tag(-1) {}
    double tag;
};

static void containers_are_bulk_input() {
    World world = flat_world();
    const std::vector<Tagged> spheres = {0.0f, 500.0f, 20.0f};
    std::vector<Id> ids(3);
    MUST(world.add_spheres(spheres, std::array<uint64_t, 3>{{7, 8, 9}}, 3, ObjectOptions(), ids));
    CHECK(sees_only(world, {ids[0], ids[2]}) && value_of(world.object_options(ids[2])).user_data == 9);
    MUST(world.move_objects(Span<const Id>{ids.data() + 1, 2}, std::vector<float>{5, 0, 0, 500, 0, 0}, 2));
    CHECK(sees_only(world, {ids[0], ids[1]}));
    MUST(world.remove_objects(world.visible(), 2));
    CHECK(value_of(world.count_objects(all_layers)) == 1);
}

static void each_object_has_its_own_options() {
    struct Prop {
        Box bounds;
        ObjectOptions options;
        Id id;
    };
    World world = flat_world();
    std::vector<Prop> props(3);
    for (uint32_t i = 0; i < 3; i++) {
        props[i].bounds = cube_at(10.0f * i, 0, 0, 1);
        props[i].options.layer = i;
        props[i].options.user_data = 40 + i;
    }
    auto add = [&] {
        return world.add_boxes(column(props.data(), &Prop::bounds), column(props.data(), &Prop::options), 3,
                               column(props.data(), &Prop::id));
    };
    props[2].options.layer = 32;
    BatchStatus refused = add();
    CHECK(refused.code() == CULLIS_ERROR_INVALID_ARGUMENT && refused.index == 2 && strstr(world.last_error(), "layer"));
    CHECK(sees_only(world, {}) && world.events().empty() && props[0].id == Id{} && props[1].id == Id{});
    props[2].options.layer = 2;
    MUST(add());
    for (uint32_t i = 0; i < 3; i++) {
        ObjectOptions options = value_of(world.object_options(props[i].id));
        CHECK(options.layer == i && options.user_data == 40 + i);
        CHECK(value_of(world.shape(props[i].id)).center[0] == 10.0f * i);
    }

    std::vector<Sphere> spheres = {{{0, 0, 0}, 1}, {{0, 0, 0}, 2}};
    std::vector<ObjectOptions> options(2);
    std::vector<Id> ids(2);
    options[1].importance = 5;
    GIVES(CULLIS_ERROR_NULL_POINTER, world.add_spheres(nullptr, options, 2, ids).code());
    GIVES(CULLIS_ERROR_NULL_POINTER, world.add_spheres(spheres, options, 2, nullptr).code());
    GIVES(CULLIS_ERROR_INVALID_ARGUMENT, world.add_spheres({spheres.data(), 4}, options, 2, ids).code());
    GIVES(CULLIS_ERROR_INVALID_ARGUMENT, world.add_spheres(spheres, {options.data(), 4}, 2, ids).code());
    CHECK(value_of(world.count_objects(all_layers)) == 3);
    MUST(world.add_spheres(spheres, options, 2, ids));
    CHECK(value_of(world.object_options(ids[1])).importance == 5 && value_of(world.shape(ids[1])).radius == 2);
    MUST(world.add_spheres(spheres, nullptr, 2, ids));
    CHECK(value_of(world.object_options(ids[1])).importance == 1);
    MUST(world.self_check());
}

static void planes_find_what_a_transform_placed() {
    struct Node {
        float bounds[6], matrix[16];
        Id id;
    };
    World world = flat_world();
    const Id other = ball_at(world, 0, 0, 0);
    const Node node = {{0, 0, 0, 1, 1, 1}, {-8, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 50, 0, 0, 1}, ball_at(world, 0, 0, 0)};
    MUST(world.set_transforms(&node.id, floats(&node, &Node::bounds), floats(&node, &Node::matrix), 1));
    Id room[2];
    CHECK(has_only(world.query_planes(std::vector<float>{1, 0, 0, -5, -1, 0, 0, 42}, 2, all_layers, room), {node.id}));
    CHECK(has_only(world.query_planes(std::vector<float>{-1, 0, 0, 41.9f}, 1, all_layers, room), {other}));
}

static void a_first_hit_is_false_on_a_miss() {
    World world = flat_world();
    const Id ball = ball_at(world, 10, 0, 0);
    const Ray towards = {{0, 0, 0}, {1, 0, 0}, INFINITY}, away = {{0, 0, 0}, {-1, 0, 0}, INFINITY};
    const FirstHit hit = world.first_hit(towards, all_layers), miss = world.first_hit(away, all_layers);
    CHECK(hit && hit.status && hit.id == ball && hit.distance == 9);
    CHECK(!miss && miss.status && world.query_ray(away, all_layers));
    const FirstHit refused = world.first_hit({{0, 0, 0}, {0, 0, 0}, 1}, all_layers);
    CHECK(!refused && refused.status.code() == CULLIS_ERROR_ZERO_LENGTH);
}

int main() {
    containers_are_bulk_input();
    each_object_has_its_own_options();
    planes_find_what_a_transform_placed();
    a_first_hit_is_false_on_a_miss();
}
