// Cullis for C++11: header only, with no exceptions, RTTI or allocations of its own. MIT OR Apache-2.0.
// Its methods make the calls of cullis.h, which gives their units, lifetimes and errors. The guide is
// docs/cpp.md.
#ifndef CULLIS_HPP
#define CULLIS_HPP

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "cullis.h"

// From C++17 on, dropping a status draws a warning. Define this as nothing to do without.
#ifndef CULLIS_NODISCARD
#if __cplusplus >= 201703L || (defined(_MSVC_LANG) && _MSVC_LANG >= 201703L)
#define CULLIS_NODISCARD [[nodiscard]]
#else
#define CULLIS_NODISCARD
#endif
#endif

namespace cullis {

// Ids of different kinds do not convert. Id{} names nothing.
enum class Id : uint32_t {};
enum class ViewId : uint32_t {};
enum class OccluderId : uint32_t {};
enum class ZoneId : uint32_t {};

constexpr ViewId main_view = static_cast<ViewId>(CULLIS_MAIN_VIEW);
constexpr uint32_t all_layers = UINT32_MAX;

// An id as the number that C sees.
template <class AnyId> constexpr uint32_t to_bits(AnyId id) { return static_cast<uint32_t>(id); }
// A dense index for the host's own arrays. It starts at 1 and never changes.
template <class AnyId> constexpr uint32_t index_of(AnyId id) { return CULLIS_ID_INDEX(to_bits(id)); }

// True if the call succeeded. After a non-const call, World::last_error has the details.
class CULLIS_NODISCARD Status {
public:
    Status(CullisStatus code = CULLIS_OK) : code_(code) {}
    CullisStatus code() const { return code_; }
    const char *message() const { return cullis_status_message(code_); }
    explicit operator bool() const { return code_ == CULLIS_OK; }

private:
    CullisStatus code_;
};

// A status with a value, which after a failure is zero or the defaults.
template <class T> struct CULLIS_NODISCARD Result : Status {
    Result(Status status, const T &result) : Status(status), value(result) {}
    T value;
};

// A status with the place in a batch of the object that was refused. It is 0 if no one object was.
struct CULLIS_NODISCARD BatchStatus : Status {
    BatchStatus(Status status, uint32_t at) : Status(status), index(at) {}
    uint32_t index;
};

// A status with an array that the list does not own, which after a failure is empty. The exception is
// CULLIS_ERROR_BUFFER_TOO_SMALL, when it has what fitted and total() says how many there are.
template <class T> class CULLIS_NODISCARD List : public Status {
public:
    List(Status status, const T *first, uint32_t size, uint32_t total)
        : Status(status), first_(first), size_(size), total_(total) {}
    const T *begin() const { return first_; }
    const T *end() const { return first_ + size_; }
    const T *data() const { return first_; }
    const T &operator[](size_t index) const { return first_[index]; }
    uint32_t size() const { return size_; }
    uint32_t total() const { return total_; }
    bool empty() const { return size_ == 0; }

private:
    const T *first_;
    uint32_t size_, total_;
};

// The host's room for results: an array, a container with data() and size(), or a pointer and a capacity.
template <class T> struct Buffer {
    Buffer(T *start, size_t room) : first(start), capacity(room < UINT32_MAX ? uint32_t(room) : UINT32_MAX) {}
    template <size_t N> Buffer(T (&array)[N]) : Buffer(array, N) {}
    template <class Container, class = decltype(static_cast<T *>(std::declval<Container &>().data()))>
    Buffer(Container &container) : Buffer(container.data(), container.size()) {}
    T *first;
    uint32_t capacity;
};

// Elements that are `stride` bytes apart. A plain pointer converts to one that is packed, and so does a container
// with data(), such as a vector or a span. It must hold as many elements as the call is told to use.
template <class T> struct Strided {
    Strided(T *start = nullptr, uint32_t bytes = 0) : first(start), stride(bytes) {}
    template <class Mutable> Strided(Strided<Mutable> other) : first(other.first), stride(other.stride) {}
    // The elements may be of a larger type that derives from T.
    template <class Container, class Pointer = decltype(std::declval<Container &>().data()),
              class = typename std::enable_if<std::is_convertible<Pointer, T *>::value>::type>
    Strided(Container &&container)
        : first(container.data()), stride(sizeof *container.data() == sizeof(T) ? 0 : sizeof *container.data()) {}
    T *first;
    uint32_t stride;
};

// A mesh's indices, of 16 or 32 bits: an array, a container with data() and size(), or a pointer and a count.
struct Indices {
    template <class Index>
    Indices(const Index *start, size_t length)
        : first(start), index_size(sizeof(Index)), count(length < UINT32_MAX ? uint32_t(length) : UINT32_MAX) {
        static_assert(std::is_integral<Index>::value && (sizeof(Index) == 2 || sizeof(Index) == 4),
                      "an index is an integer of 16 or 32 bits");
    }
    template <class Index, size_t N> Indices(const Index (&array)[N]) : Indices(array, N) {}
    template <class Container, class = decltype(std::declval<const Container &>().data())>
    Indices(const Container &container) : Indices(container.data(), container.size()) {}
    const void *first;
    uint32_t index_size, count;
};

// One member of each element of an array, as in column(bodies.data(), &Body::bounds).
template <class Row, class T, class Owner> Strided<T> column(Row *rows, T Owner::*member) {
    return {rows ? &(rows->*member) : nullptr, sizeof(Row)};
}
template <class Row, class T, class Owner> Strided<const T> column(const Row *rows, T Owner::*member) {
    return {rows ? &(rows->*member) : nullptr, sizeof(Row)};
}
// The same for a member such as float position[3].
template <class Row, size_t N, class Owner> Strided<const float> floats(const Row *rows, float (Owner::*member)[N]) {
    return {rows ? rows->*member : nullptr, sizeof(Row)};
}

namespace detail {
template <class Plain, CullisStatus (*Init)(Plain *, uint32_t)> struct Defaulted : Plain {
    Defaulted() : Plain() { Init(this, sizeof(Plain)); }
};
} // namespace detail

// These are the C structs, and start with their defaults.
using WorldConfig = detail::Defaulted<CullisWorldConfig, cullis_world_config_init>;
using ObjectOptions = detail::Defaulted<CullisObjectOptions, cullis_object_options_init>;
using ViewConfig = detail::Defaulted<CullisViewConfig, cullis_view_config_init>;
using LayerConfig = detail::Defaulted<CullisLayerConfig, cullis_layer_config_init>;

using Sphere = CullisSphere;
using Box = CullisBox;
using Shape = CullisShape;
using CameraPose = CullisCameraPose;
using Ray = CullisRay;
using Line = CullisLine;
using Stats = CullisStats;
using ViewStats = CullisViewStats;
using LayerStats = CullisLayerStats;

// These are the C structs, whose layout never changes, with typed ids.

enum class EventKind : uint32_t {
    entered = CULLIS_EVENT_ENTERED,
    exited = CULLIS_EVENT_EXITED,
    band = CULLIS_EVENT_BAND,
    zone_shown = CULLIS_EVENT_ZONE_SHOWN,
    zone_hidden = CULLIS_EVENT_ZONE_HIDDEN,
};

struct Event {
    uint64_t user_data;
    Id id;
    EventKind kind;
    ViewId view;
    uint32_t band, previous_band, reserved;
};

struct ZoneEvent {
    uint64_t user_data;
    ZoneId zone;
    EventKind kind;
    ViewId view;
    uint32_t reserved;
};

struct Update {
    uint64_t user_data;
    double dt;
    Id id;
    uint32_t flags;
    float distance, screen_size;
    uint32_t band, reserved;
};

// An update from a loop over several layers.
struct UpdateInLayer : Update {
    uint32_t layer;
};

// A batch of updates, all of one layer, which is 0 if the batch is empty.
struct CULLIS_NODISCARD LayerBatch : List<Update> {
    LayerBatch(const List<Update> &updates, uint32_t of_layer) : List<Update>(updates), layer(of_layer) {}
    uint32_t layer;
};

struct Hit {
    Id id;
    float distance;
};

// True if a ray met something. It is no Status, since a miss is a success; `status` tells one from a failure.
struct CULLIS_NODISCARD FirstHit : Hit {
    FirstHit(const Result<Hit> &result) : Hit(result.value), status(result) {}
    explicit operator bool() const { return id != Id{}; }
    Status status;
};

struct Pair {
    Id first, second;
};

enum class DrawOrder : uint32_t {
    any = CULLIS_ORDER_ANY,
    near_first = CULLIS_ORDER_NEAR_FIRST,
    far_first = CULLIS_ORDER_FAR_FIRST,
    user_data = CULLIS_ORDER_USER_DATA,
    rising_y = CULLIS_ORDER_RISING_Y,
    falling_y = CULLIS_ORDER_FALLING_Y,
    near_then_user_data = CULLIS_ORDER_NEAR_THEN_USER_DATA,
    far_then_user_data = CULLIS_ORDER_FAR_THEN_USER_DATA,
};

struct DrawItem {
    uint64_t user_data;
    Id id;
    uint32_t layer, band;
    float distance, screen_size, depth;
};

// `reason` is a CULLIS_HIDDEN_BY_ value, which says what `culprit` is.
struct Hidden {
    uint32_t reason, culprit;
};

struct Bands {
    float edges[CULLIS_MAX_BAND_EDGES];
    uint32_t count;
    float hysteresis;
};

namespace detail {
// A pointer to a typed id, or to a struct with some, as the pointer that a C call takes.
template <class T> struct AsC {
    template <class Plain> operator Plain *() const {
        static_assert(sizeof(Plain) == sizeof(T) && alignof(Plain) == alignof(T), "the layouts must match");
        return reinterpret_cast<Plain *>(pointer);
    }
    T *pointer;
};
template <class T> AsC<T> as_c(T *pointer) { return {pointer}; }

// Null stays null, for the C call to judge.
template <class T> T *element(Strided<T> array, size_t index) {
    using Byte = typename std::conditional<std::is_const<T>::value, const char, char>::type;
    const size_t offset = index * (array.stride ? array.stride : sizeof(T));
    return array.first ? reinterpret_cast<T *>(reinterpret_cast<Byte *>(array.first) + offset) : nullptr;
}

// Goes through what a source pulls. Without a source it is the end.
template <class Source, class Value> class PullIterator {
public:
    explicit PullIterator(Source *source) : source_(source) {}
    const Value &operator*() const { return source_->current(); }
    const Value *operator->() const { return &**this; }
    bool operator==(const PullIterator &other) const { return source_ == other.source_; }
    bool operator!=(const PullIterator &other) const { return source_ != other.source_; }
    PullIterator &operator++() {
        if (!source_->take()) source_ = nullptr;
        return *this;
    }

private:
    Source *source_;
};
} // namespace detail

// One pass over a layer's updates, for a range-for. It pulls a batch at a time, leaves out objects that
// were removed meanwhile, and gives back the rest of the batch when a break, return or exception ends the
// loop. While it lives, do not step or destroy the world, or pull from the same layer.
class CULLIS_NODISCARD Updates {
public:
    using Iterator = detail::PullIterator<Updates, Update>;

    Updates(CullisWorld *world, uint32_t layer) : world_(world), layer_(layer) {}
    Updates(Updates &&other) noexcept
        : world_(other.world_), layer_(other.layer_), mask_(other.mask_), has_mask_(other.has_mask_),
          status_(other.status_) {
        other.give_back();
    }
    ~Updates() { give_back(); }

    Iterator begin() { return ++Iterator(this); }
    Iterator end() { return Iterator(nullptr); }
    // A failed pull ends the loop, and shows here.
    Status status() const { return status_; }

private:
    friend Iterator;
    friend class MostUrgentUpdates;
    enum : uint32_t { capacity = 64 };

    const Update &current() const { return batch_[taken_ - 1]; }

    CullisStatus pull() {
        if (!has_mask_) return cullis_layer_next_updates(world_, layer_, detail::as_c(batch_), capacity, &count_);
        return cullis_world_next_updates(world_, mask_, detail::as_c(batch_), capacity, &count_, &layer_);
    }

    bool take() {
        do {
            if (taken_ == count_) {
                taken_ = count_ = 0;
                status_ = pull();
                if (count_ == 0) return false;
            }
        } while (!cullis_object_is_tracked(world_, to_bits(batch_[taken_++].id)));
        return true;
    }

    void give_back() {
        if (taken_ < count_) cullis_layer_return_updates(world_, layer_, count_ - taken_);
        count_ = taken_;
    }

    CullisWorld *world_;
    uint32_t layer_, mask_ = 0, taken_ = 0, count_ = 0;
    bool has_mask_ = false;
    Status status_;
    Update batch_[capacity];
};

// As Updates, for the most urgent objects of a mask of layers. While it lives, do not pull from any of them.
class CULLIS_NODISCARD MostUrgentUpdates {
public:
    using Iterator = detail::PullIterator<MostUrgentUpdates, UpdateInLayer>;

    MostUrgentUpdates(CullisWorld *world, uint32_t layers) : source_(world, 0), current_() {
        source_.mask_ = layers;
        source_.has_mask_ = true;
    }

    Iterator begin() { return ++Iterator(this); }
    Iterator end() { return Iterator(nullptr); }
    // A failed pull ends the loop, and shows here.
    Status status() const { return source_.status(); }

private:
    friend Iterator;

    const UpdateInLayer &current() const { return current_; }

    bool take() {
        if (!source_.take()) return false;
        static_cast<Update &>(current_) = source_.current();
        current_.layer = source_.layer_;
        return true;
    }

    Updates source_;
    UpdateInLayer current_;
};

inline uint32_t library_version() { return cullis_library_version(); }

inline Status set_allocator(CullisAllocateFn allocate, CullisFreeFn deallocate, void *context) {
    return cullis_library_set_allocator(allocate, deallocate, context);
}

// Owns a world. Const methods may run on several threads at once. If creation failed, or the world was
// moved from, every call gives CULLIS_ERROR_NULL_POINTER.
class World {
public:
    World() : World(WorldConfig()) {}
    explicit World(const CullisWorldConfig &config) { status_ = cullis_world_create(&config, &world_); }
    World(World &&other) noexcept : status_(CULLIS_ERROR_NULL_POINTER) { swap(other); }
    World &operator=(World &&other) noexcept {
        World(std::move(other)).swap(*this);
        return *this;
    }
    ~World() { cullis_world_destroy(world_); }

    // How creation went.
    Status status() const { return status_; }
    const char *last_error() const { return cullis_world_last_error(world_); }
    // For calls of the C interface. The world stays this object's.
    CullisWorld *handle() { return world_; }
    const CullisWorld *handle() const { return world_; }

    // The world

    Result<WorldConfig> config() const { return sized<WorldConfig>(cullis_world_get_config); }
    Status set_config(const CullisWorldConfig &config) { return cullis_world_set_config(world_, &config); }
    Status step(double dt) { return cullis_world_step(world_, dt); }
    Status shift_origin(float x, float y, float z) { return cullis_world_shift_origin(world_, x, y, z); }
    Result<Stats> stats() const { return sized<Stats>(cullis_world_get_stats); }
    Status self_check() { return cullis_world_self_check(world_); }

    // `clock()` returns seconds. The world keeps a reference to it.
    template <class Clock> Status set_clock(Clock &clock) {
        auto seconds = [](void *context) -> double { return (*static_cast<Clock *>(context))(); };
        return cullis_world_set_clock(world_, seconds, const_cast<void *>(static_cast<const void *>(&clock)));
    }
    Status set_clock(double (&clock)()) {
        auto seconds = [](void *context) -> double { return reinterpret_cast<double (*)()>(context)(); };
        return cullis_world_set_clock(world_, seconds, reinterpret_cast<void *>(&clock));
    }
    Status reset_clock() { return cullis_world_set_clock(world_, nullptr, nullptr); }

    // `jobs` has `void *enqueue(CullisTask, void *task_context, uint32_t count)` and `void finish(void *)`,
    // which do as CullisEnqueueFn and CullisFinishFn. The world keeps a reference to it.
    template <class Jobs> Status set_job_system(Jobs &jobs, uint32_t workers) {
        auto enqueue = [](CullisTask task, void *task_context, uint32_t count, void *context) -> void * {
            return static_cast<Jobs *>(context)->enqueue(task, task_context, count);
        };
        auto finish = [](void *job, void *context) { static_cast<Jobs *>(context)->finish(job); };
        return cullis_world_set_job_system(world_, enqueue, finish, &jobs, workers);
    }
    Status reset_job_system() { return cullis_world_set_job_system(world_, nullptr, nullptr, nullptr, 0); }

    // Objects

    Result<Id> add_sphere(const Sphere &sphere, const CullisObjectOptions &options = ObjectOptions()) {
        return add<Id>(cullis_object_add_sphere, &sphere, &options);
    }
    Result<Id> add_box(const Box &box, const CullisObjectOptions &options = ObjectOptions()) {
        return add<Id>(cullis_object_add_box, &box, &options);
    }
    Status move_object(Id id, float x, float y, float z) { return cullis_object_move(world_, to_bits(id), x, y, z); }
    Status move_object_2d(Id id, float x, float y) { return cullis_object_move_2d(world_, to_bits(id), x, y); }
    Status set_sphere(Id id, const Sphere &sphere) { return cullis_object_set_sphere(world_, to_bits(id), &sphere); }
    Status set_box(Id id, const Box &box) { return cullis_object_set_box(world_, to_bits(id), &box); }
    Result<Shape> shape(Id id) const { return get<Shape>(cullis_object_get_shape, to_bits(id)); }
    Result<ObjectOptions> object_options(Id id) const {
        return sized<ObjectOptions>(cullis_object_get_options, to_bits(id));
    }
    Status set_object_options(Id id, const CullisObjectOptions &options) {
        return cullis_object_set_options(world_, to_bits(id), &options);
    }
    Result<double> elapsed(Id id) const { return get<double>(cullis_object_get_elapsed, to_bits(id)); }
    Status restart_object(Id id, uint32_t flags = CULLIS_RESTART_SIGHT | CULLIS_RESTART_TIME | CULLIS_RESTART_HISTORY) {
        return cullis_object_restart(world_, to_bits(id), flags);
    }
    bool is_tracked(Id id) const { return cullis_object_is_tracked(world_, to_bits(id)); }
    Status remove_object(Id id) { return cullis_object_remove(world_, to_bits(id)); }

    // Batches, which change all of their objects or none

    Status add_spheres(Strided<const Sphere> spheres, Strided<const uint64_t> user_data, uint32_t count,
                       const CullisObjectOptions &options, Strided<Id> ids) {
        return cullis_objects_add_spheres(world_, spheres.first, spheres.stride, user_data.first, user_data.stride,
                                          count, &options, detail::as_c(ids.first), ids.stride);
    }
    Status add_boxes(Strided<const Box> boxes, Strided<const uint64_t> user_data, uint32_t count,
                     const CullisObjectOptions &options, Strided<Id> ids) {
        return cullis_objects_add_boxes(world_, boxes.first, boxes.stride, user_data.first, user_data.stride, count,
                                        &options, detail::as_c(ids.first), ids.stride);
    }
    // The same two with options for each object, or null for the defaults. They add one object at a time, and
    // after a refusal remove the earlier ones again and set their ids to Id{}.
    BatchStatus add_spheres(Strided<const Sphere> spheres, Strided<const CullisObjectOptions> options, uint32_t count,
                            Strided<Id> ids) {
        return add_each(cullis_objects_add_spheres, cullis_object_add_sphere, spheres, options, count, ids);
    }
    BatchStatus add_boxes(Strided<const Box> boxes, Strided<const CullisObjectOptions> options, uint32_t count,
                          Strided<Id> ids) {
        return add_each(cullis_objects_add_boxes, cullis_object_add_box, boxes, options, count, ids);
    }
    Status move_objects(Strided<const Id> ids, Strided<const float> centers, uint32_t count) {
        return change(cullis_objects_move, ids, centers, count);
    }
    Status set_spheres(Strided<const Id> ids, Strided<const Sphere> spheres, uint32_t count) {
        return change(cullis_objects_set_spheres, ids, spheres, count);
    }
    Status set_boxes(Strided<const Id> ids, Strided<const Box> boxes, uint32_t count) {
        return change(cullis_objects_set_boxes, ids, boxes, count);
    }
    // Local bounds are six floats, min and then max, and a matrix is sixteen.
    Status set_transforms(Strided<const Id> ids, Strided<const float> bounds, Strided<const float> matrices,
                          uint32_t count) {
        return cullis_objects_set_transforms(world_, detail::as_c(ids.first), ids.stride, bounds.first, bounds.stride,
                                             matrices.first, matrices.stride, count);
    }
    Status remove_objects(Strided<const Id> ids, uint32_t count) {
        return cullis_objects_remove(world_, detail::as_c(ids.first), ids.stride, count);
    }
    Result<uint32_t> count_objects(uint32_t layers) const { return get<uint32_t>(cullis_objects_count, layers); }
    List<Id> list_objects(uint32_t layers, Buffer<Id> ids) const { return copy(ids, cullis_objects_list, layers); }
    Status clear_objects(uint32_t layers) { return cullis_objects_clear(world_, layers); }

    // Views

    Result<ViewId> add_view(const CullisViewConfig &config = ViewConfig()) {
        return add<ViewId>(cullis_view_add, &config);
    }
    Status remove_view(ViewId view) { return cullis_view_remove(world_, to_bits(view)); }
    Result<ViewConfig> view_config(ViewId view) const {
        return sized<ViewConfig>(cullis_view_get_config, to_bits(view));
    }
    Status set_view_config(ViewId view, const CullisViewConfig &config) {
        return cullis_view_set_config(world_, to_bits(view), &config);
    }
    Status set_camera(ViewId view, const float *view_matrix, const float *projection, uint32_t depth_range) {
        return cullis_view_set_camera(world_, to_bits(view), view_matrix, projection, depth_range);
    }
    Status set_camera_pose(ViewId view, const CameraPose &pose) {
        return cullis_view_set_camera_pose(world_, to_bits(view), &pose);
    }
    Status set_camera_2d(ViewId view, float min_x, float min_y, float max_x, float max_y) {
        return cullis_view_set_camera_2d(world_, to_bits(view), min_x, min_y, max_x, max_y);
    }
    Status set_camera_2d_turned(ViewId view, float min_x, float min_y, float max_x, float max_y, float angle) {
        return cullis_view_set_camera_2d_turned(world_, to_bits(view), min_x, min_y, max_x, max_y, angle);
    }
    Status set_focus(ViewId view, float x, float y, float z) {
        return cullis_view_set_focus(world_, to_bits(view), x, y, z);
    }
    Status reset_focus(ViewId view) { return cullis_view_reset_focus(world_, to_bits(view)); }
    Status set_clip_planes(ViewId view, Strided<const float> planes, uint32_t count) {
        return cullis_view_set_clip_planes(world_, to_bits(view), planes.first, planes.stride, count);
    }
    Result<ViewStats> view_stats(ViewId view) const { return sized<ViewStats>(cullis_view_get_stats, to_bits(view)); }

    // What the latest step found. The lists stay valid and unchanged until the next.

    List<Id> visible(ViewId view = main_view) const { return borrow<Id, CullisId>(cullis_view_visible, to_bits(view)); }
    List<Event> events() const { return borrow<Event, CullisEvent>(cullis_world_events); }
    List<ZoneEvent> zone_events() const { return borrow<ZoneEvent, CullisZoneEvent>(cullis_world_zone_events); }
    List<Id> combined_visible() const { return borrow<Id, CullisId>(cullis_world_combined_visible); }
    List<Event> combined_events() const { return borrow<Event, CullisEvent>(cullis_world_combined_events); }
    // False after a failure too.
    bool is_visible(ViewId view, Id id) const {
        return get<bool>(cullis_view_is_visible, to_bits(view), to_bits(id)).value;
    }
    bool is_zone_shown(ViewId view, ZoneId zone) const {
        return get<bool>(cullis_view_is_zone_shown, to_bits(view), to_bits(zone)).value;
    }

    // Layers and their update queues

    Result<LayerConfig> layer_config(uint32_t layer) const {
        return sized<LayerConfig>(cullis_layer_get_config, layer);
    }
    Status set_layer_config(uint32_t layer, const CullisLayerConfig &config) {
        return cullis_layer_set_config(world_, layer, &config);
    }
    Status set_bands(uint32_t layer, Strided<const float> edges, uint32_t count, float hysteresis) {
        return cullis_layer_set_bands(world_, layer, edges.first, edges.stride, count, hysteresis);
    }
    Result<Bands> bands(uint32_t layer) const {
        Bands found = Bands();
        Status status =
            cullis_layer_get_bands(world_, layer, found.edges, CULLIS_MAX_BAND_EDGES, &found.count, &found.hysteresis);
        return {status, found};
    }
    Updates updates(uint32_t layer = 0) { return Updates(world_, layer); }
    // One batch, for a host that spreads updates over its own threads.
    List<Update> next_updates(uint32_t layer, Buffer<Update> batch) {
        return copy(batch, cullis_layer_next_updates, layer);
    }
    // The same two for a mask of layers, which share the world's `update_budget`.
    MostUrgentUpdates most_urgent_updates(uint32_t layers = all_layers) { return MostUrgentUpdates(world_, layers); }
    LayerBatch next_most_urgent(uint32_t layers, Buffer<Update> batch) {
        uint32_t count = 0, layer = 0;
        Status status =
            cullis_world_next_updates(world_, layers, detail::as_c(batch.first), batch.capacity, &count, &layer);
        return {{status, batch.first, count, count}, layer};
    }
    Status return_updates(uint32_t layer, uint32_t count) { return cullis_layer_return_updates(world_, layer, count); }
    Status report_cost(uint32_t layer, double seconds) { return cullis_layer_report_cost(world_, layer, seconds); }
    Result<LayerStats> layer_stats(uint32_t layer) const { return sized<LayerStats>(cullis_layer_get_stats, layer); }

    // Rendering

    Status set_size_bands(uint32_t layer, Strided<const float> sizes, uint32_t count, float hysteresis) {
        return cullis_layer_set_size_bands(world_, layer, sizes.first, sizes.stride, count, hysteresis);
    }
    Result<Bands> size_bands(uint32_t layer) const {
        Bands found = Bands();
        Status status = cullis_layer_get_size_bands(world_, layer, found.edges, CULLIS_MAX_BAND_EDGES, &found.count,
                                                    &found.hysteresis);
        return {status, found};
    }
    List<DrawItem> draw_list(ViewId view, uint32_t layers, DrawOrder order, Buffer<DrawItem> items) const {
        return copy(items, cullis_view_draw_list, to_bits(view), layers, static_cast<uint32_t>(order));
    }
    Status set_receiver(ViewId light, ViewId camera, float near_depth, float far_depth) {
        return cullis_view_set_receiver(world_, to_bits(light), to_bits(camera), near_depth, far_depth);
    }
    Status reset_receiver(ViewId light) { return set_receiver(light, ViewId{}, 0, 0); }

    // Occluders and zones

    Result<OccluderId> add_occluder(const Box &box) { return add<OccluderId>(cullis_occluder_add, &box); }
    Status set_occluder_box(OccluderId id, const Box &box) {
        return cullis_occluder_set_box(world_, to_bits(id), &box);
    }
    Result<Box> occluder_box(OccluderId id) const { return get<Box>(cullis_occluder_get_box, to_bits(id)); }
    // A vertex is three floats. A matrix is sixteen, or null for the identity.
    Result<OccluderId> add_occluder_mesh(Strided<const float> vertices, uint32_t vertex_count, Indices indices,
                                         const float *matrix = nullptr) {
        return add<OccluderId>(cullis_occluder_add_mesh, vertices.first, vertices.stride, vertex_count, indices.first,
                               indices.index_size, indices.count, matrix);
    }
    Result<OccluderId> add_occluder_heightfield(Strided<const float> heights, uint32_t columns, uint32_t rows,
                                                const float *matrix = nullptr) {
        return add<OccluderId>(cullis_occluder_add_heightfield, heights.first, heights.stride, columns, rows, matrix);
    }
    Status set_occluder_transform(OccluderId id, const float *matrix) {
        return cullis_occluder_set_transform(world_, to_bits(id), matrix);
    }
    Status remove_occluder(OccluderId id) { return cullis_occluder_remove(world_, to_bits(id)); }

    Result<ZoneId> add_zone(const Box &box, uint64_t user_data = 0) {
        return add<ZoneId>(cullis_zone_add, &box, user_data);
    }
    Status set_zone_box(ZoneId id, const Box &box) { return cullis_zone_set_box(world_, to_bits(id), &box); }
    Result<Box> zone_box(ZoneId id) const { return get<Box>(cullis_zone_get_box, to_bits(id)); }
    Status set_zone_sees(ZoneId id, Strided<const ZoneId> seen, uint32_t count) {
        return cullis_zone_set_sees(world_, to_bits(id), detail::as_c(seen.first), seen.stride, count);
    }
    List<ZoneId> zone_sees(ZoneId id, Buffer<ZoneId> seen) const {
        return copy(seen, cullis_zone_get_sees, to_bits(id));
    }
    Status remove_zone(ZoneId id) { return cullis_zone_remove(world_, to_bits(id)); }

    // Queries, which see every earlier edit without a step. A point or a corner is three floats.

    List<Id> query_sphere(const Sphere &sphere, uint32_t layers, Buffer<Id> ids) const {
        return copy(ids, cullis_query_sphere, &sphere, layers);
    }
    List<Id> query_box(const float *low, const float *high, uint32_t layers, Buffer<Id> ids) const {
        return copy(ids, cullis_query_box, low, high, layers);
    }
    List<Id> query_planes(Strided<const float> planes, uint32_t count, uint32_t layers, Buffer<Id> ids) const {
        return copy(ids, cullis_query_planes, planes.first, planes.stride, count, layers);
    }
    List<Hit> query_nearest(const float *point, float max_distance, uint32_t layers, Buffer<Hit> hits) const {
        return copy(hits, cullis_query_nearest, point, max_distance, layers);
    }
    // A miss succeeds, with the id Id{}.
    Result<Hit> query_ray(const Ray &ray, uint32_t layers) const { return get_hit(cullis_query_ray, &ray, layers); }
    // The same query, with a result that is false on a miss.
    FirstHit first_hit(const Ray &ray, uint32_t layers) const { return query_ray(ray, layers); }
    List<Hit> query_ray_all(const Ray &ray, uint32_t layers, Buffer<Hit> hits) const {
        return copy(hits, cullis_query_ray_all, &ray, layers);
    }
    List<Pair> query_pairs(uint32_t first_layers, uint32_t second_layers, float distance, Buffer<Pair> pairs) const {
        return copy(pairs, cullis_query_pairs, first_layers, second_layers, distance);
    }
    List<Pair> query_overlaps(uint32_t first_layers, uint32_t second_layers, Buffer<Pair> pairs) const {
        return copy(pairs, cullis_query_overlaps, first_layers, second_layers);
    }
    // These three match at any z.
    List<Pair> query_overlaps_2d(uint32_t first_layers, uint32_t second_layers, Buffer<Pair> pairs) const {
        return copy(pairs, cullis_query_overlaps_2d, first_layers, second_layers);
    }
    List<Id> query_circle(const float *center, float radius, uint32_t layers, Buffer<Id> ids) const {
        return copy(ids, cullis_query_circle, center, radius, layers);
    }
    List<Hit> query_segment_2d(const float *from, const float *to, uint32_t layers, Buffer<Hit> hits) const {
        return copy(hits, cullis_query_segment_2d, from, to, layers);
    }

    // The same for the moment `seconds_ago` before the latest step, in the layers whose config has a `history`

    Result<Shape> shape_at(Id id, double seconds_ago) const {
        return get<Shape>(cullis_object_get_shape_at, to_bits(id), seconds_ago);
    }
    Result<Hit> query_ray_at(const Ray &ray, uint32_t layers, double seconds_ago) const {
        return get_hit(cullis_query_ray_at, &ray, layers, seconds_ago);
    }
    FirstHit first_hit_at(const Ray &ray, uint32_t layers, double seconds_ago) const {
        return query_ray_at(ray, layers, seconds_ago);
    }
    List<Hit> query_ray_all_at(const Ray &ray, uint32_t layers, double seconds_ago, Buffer<Hit> hits) const {
        return copy(hits, cullis_query_ray_all_at, &ray, layers, seconds_ago);
    }
    List<Id> query_sphere_at(const Sphere &sphere, uint32_t layers, double seconds_ago, Buffer<Id> ids) const {
        return copy(ids, cullis_query_sphere_at, &sphere, layers, seconds_ago);
    }

    // Debugging

    Result<Hidden> why_hidden(ViewId view, Id id) const {
        Hidden found = Hidden();
        Status status = cullis_view_why_hidden(world_, to_bits(view), to_bits(id), &found.reason, &found.culprit);
        return {status, found};
    }
    List<Line> debug_lines(ViewId view, uint32_t flags, float max_distance, Buffer<Line> lines) const {
        return copy(lines, cullis_view_debug_lines, to_bits(view), flags, max_distance);
    }
    List<float> depth_buffer(ViewId view, Buffer<float> depths) const {
        return copy(depths, cullis_view_depth_buffer, to_bits(view));
    }

    // Recording, for the program cullis-replay

    Status start_recording(uint64_t max_bytes) { return cullis_world_start_recording(world_, max_bytes); }
    Status stop_recording() { return cullis_world_stop_recording(world_); }
    bool is_recording() const { return cullis_world_is_recording(world_); }
    // Moves out the oldest bytes; a short buffer is no error. Call it until the list is empty.
    List<uint8_t> take_recording(Buffer<uint8_t> bytes) { return copy(bytes, cullis_world_take_recording); }

private:
    void swap(World &other) noexcept {
        std::swap(world_, other.world_);
        std::swap(status_, other.status_);
    }

    // Each of these makes a C call of one shape: the world, then `inputs`, then the outputs.

    template <class AnyId, class Call, class... Inputs> Result<AnyId> add(Call call, Inputs... inputs) {
        Result<uint32_t> bits = get<uint32_t>(call, inputs...);
        return {bits, static_cast<AnyId>(bits.value)};
    }

    template <class T, class Call, class... Inputs> Result<T> get(Call call, Inputs... inputs) const {
        T value = T();
        Status status = call(world_, inputs..., &value);
        return {status, value};
    }

    template <class Call, class... Inputs> Result<Hit> get_hit(Call call, Inputs... inputs) const {
        Result<CullisHit> hit = get<CullisHit>(call, inputs...);
        return {hit, {static_cast<Id>(hit.value.id), hit.value.distance}};
    }

    template <class T, class Call, class... Inputs> Result<T> sized(Call call, Inputs... inputs) const {
        T value = T();
        Status status = call(world_, inputs..., &value, sizeof value);
        return {status, value};
    }

    template <class T, class Plain, class Call, class... Inputs> List<T> borrow(Call call, Inputs... inputs) const {
        const Plain *first = nullptr;
        uint32_t count = 0;
        Status status = call(world_, inputs..., &first, &count);
        return {status, detail::as_c(first), count, count};
    }

    template <class T, class Call, class... Inputs> List<T> copy(Buffer<T> room, Call call, Inputs... inputs) const {
        uint32_t count = 0;
        Status status = call(world_, inputs..., detail::as_c(room.first), room.capacity, &count);
        return {status, room.first, count < room.capacity ? count : room.capacity, count};
    }

    template <class Call, class T> Status change(Call call, Strided<const Id> ids, Strided<T> values, uint32_t count) {
        return call(world_, detail::as_c(ids.first), ids.stride, values.first, values.stride, count);
    }

    template <class AddBatch, class AddOne, class T>
    BatchStatus add_each(AddBatch add_batch, AddOne add_one, Strided<T> shapes,
                         Strided<const CullisObjectOptions> options, uint32_t count, Strided<Id> ids) {
        // An empty batch has the library check the world and the strides.
        Status status = add_batch(world_, nullptr, shapes.stride, nullptr, 0, 0, nullptr, nullptr, ids.stride);
        if (status && options.stride != 0 && (options.stride < sizeof *options.first || options.stride > INT32_MAX))
            status = CULLIS_ERROR_INVALID_ARGUMENT;
        if (!status) return {status, 0};

        for (uint32_t added = 0; added < count; added++) {
            status = add_one(world_, detail::element(shapes, added), detail::element(options, added),
                             detail::as_c(detail::element(ids, added)));
            if (status) continue;
            // Removing needs no memory, and a call that succeeds leaves the last error alone.
            cullis_objects_remove(world_, detail::as_c(ids.first), ids.stride, added);
            for (uint32_t i = 0; i < added; i++) std::memset(detail::element(ids, i), 0, sizeof(Id));
            return {status, added};
        }
        return {status, 0};
    }

    CullisWorld *world_ = nullptr;
    Status status_;
};

} // namespace cullis

#endif // CULLIS_HPP
