// Cullis: culling, budgeted updates and spatial queries for games. MIT OR Apache-2.0.
// Made by tools/generate-header from the Rust source; do not edit. The guide is docs/c.md.
//
// These rules hold for every call, and the comments below do not repeat them.
//
// Units     The host's own length unit; seconds; hertz; radians. Quaternions are x, y, z, w. Matrices are
//           column-major, for column vectors. A mask has bit n set for layer n. A budget or a greatest
//           distance may be INFINITY, for no limit, unless its comment says that it is finite.
// Errors    A failed call changes nothing and writes no output, batches included. Besides the errors that
//           it lists, any call may give CULLIS_ERROR_NULL_POINTER or CULLIS_ERROR_POISONED. A call that
//           takes a non-const world explains its failure in cullis_world_last_error; for the others, see
//           cullis_status_message. A spent budget is no error.
// Pointers  None may be null, and none is kept, unless its comment says so. Data may have any alignment.
// Strides   An array with a stride has `count` elements that many bytes apart, or packed if it is 0. With
//           a count of 0 it may be null.
// Buffers   A call that copies results writes at most `capacity`, and sets `count` to how many there are.
//           If that is more, it gives CULLIS_ERROR_BUFFER_TOO_SMALL, the one failure that writes its
//           outputs. With a capacity of 0 the buffer may be null.
// Borrowed  A borrowed array belongs to the world. It stays valid and unchanged until the next
//           cullis_world_step or cullis_world_destroy, whatever else is called.
// Sizes     Fill a struct that starts with struct_size by its _init or _get_ call, passing its sizeof. An
//           older, shorter struct works: the fields that it lacks take their defaults, or in a _set_ call
//           keep their values.
// Threads   The library starts none. Calls that take a const world may overlap each other; any other
//           needs the world alone. Worlds are independent. A callback must not call the library, throw or
//           longjmp.
// Floats    A call or a task masks floating-point exceptions and rounds to nearest while it runs, its
//           callbacks included, and leaves the thread's mode as it was.

#ifndef CULLIS_H
#define CULLIS_H

#include <stdbool.h>
#include <stdint.h>

// The dense index of any id, for the host's own arrays. It starts at 1 and never changes.
#define CULLIS_ID_INDEX(id) ((id) & CULLIS_ID_INDEX_MASK)

// The version of this header. The major number is that of the shared library's soname.
#define CULLIS_VERSION_MAJOR 0

// Rises when something is added.
#define CULLIS_VERSION_MINOR 1

// Rises with a release that only mends.
#define CULLIS_VERSION_PATCH 0

// The three as one number: major * 1000000 + minor * 1000 + patch.
#define CULLIS_VERSION 1000

// Shape kind: a sphere.
#define CULLIS_SHAPE_SPHERE 1

// Shape kind: an oriented box.
#define CULLIS_SHAPE_BOX 2

// Reason: nothing hides the object.
#define CULLIS_HIDDEN_BY_NOTHING 0

// Reason: the view has not been stepped with a camera.
#define CULLIS_HIDDEN_BY_NO_CAMERA 1

// Reason: the object is disabled.
#define CULLIS_HIDDEN_BY_DISABLED 2

// Reason: its layer is not in the view's mask.
#define CULLIS_HIDDEN_BY_LAYER 3

// Reason: it is wholly outside a plane. The culprit is that plane's CULLIS_PLANE_ number.
#define CULLIS_HIDDEN_BY_PLANE 4

// Reason: it is beyond the render distance or its layer's `max_distance`.
#define CULLIS_HIDDEN_BY_DISTANCE 5

// Reason: it is behind occluders. The culprit is the id of a box whose own shadow holds it, or else 0: then it is
// behind a mesh, a heightfield, or occluders that hide it together.
#define CULLIS_HIDDEN_BY_OCCLUDER 6

// Reason: all the zones that it touches are hidden. The culprit is the id of one of them.
#define CULLIS_HIDDEN_BY_ZONE 7

// Reason: it is smaller on screen than its layer's `min_screen_size`.
#define CULLIS_HIDDEN_BY_SIZE 8

// Reason: the view is a shadow view, and the object can cast no shadow on its receiver.
#define CULLIS_HIDDEN_BY_RECEIVER 9

// The bits of an id that hold its dense index, which starts at 1 and never changes.
#define CULLIS_ID_INDEX_MASK 4194303

// The most objects in a world.
#define CULLIS_MAX_OBJECTS 4190000

// The largest size of a coordinate, radius or half extent.
#define CULLIS_MAX_COORDINATE 1e12

// The number of layers.
#define CULLIS_MAX_LAYERS 32

// The most views in a world, the main view among them.
#define CULLIS_MAX_VIEWS 48

// The most clip planes of a view.
#define CULLIS_MAX_CLIP_PLANES 8

// The most planes of a query.
#define CULLIS_MAX_QUERY_PLANES 32

// The most occluders in a world.
#define CULLIS_MAX_OCCLUDERS 65536

// The most occluders that cast a shadow in one view at once.
#define CULLIS_MAX_VIEW_OCCLUDERS 32

// The most vertices of a mesh.
#define CULLIS_MAX_MESH_VERTICES 12000000

// The most triangles of a mesh.
#define CULLIS_MAX_MESH_TRIANGLES 4000000

// The most columns of a heightfield, and the most rows.
#define CULLIS_MAX_HEIGHTFIELD_SIDE 16385

// The most zones in a world.
#define CULLIS_MAX_ZONES 16384

// The most band edges of a layer, which then has one band more.
#define CULLIS_MAX_BAND_EDGES 15

// The most workers of a job system.
#define CULLIS_MAX_WORKERS 64

// Clip depth runs from -1 to 1, as in OpenGL.
#define CULLIS_DEPTH_MINUS_ONE_TO_ONE 0

// Clip depth runs from 0 to 1, as in Direct3D, Metal and Vulkan.
#define CULLIS_DEPTH_ZERO_TO_ONE 1

// Or-ed into a depth range: depth falls with distance. An orthographic matrix does not tell which
// way it looks; a perspective one does, and there the flag is not needed.
#define CULLIS_DEPTH_REVERSED 2

// World flag: the same answers without motion proofs or reuse of a frame, for tests and benchmarks.
#define CULLIS_WORLD_NO_PROOF_CACHE 1

// World flag: also keep the visible set and the events of all views that drive updates, taken together.
#define CULLIS_WORLD_COMBINE_VIEWS 2

// Object flag: kept, but in no result. It exits as if it had left the view.
#define CULLIS_OBJECT_DISABLED 1

// Object flag: scheduled as if visible, wherever it is.
#define CULLIS_OBJECT_ALWAYS_ACTIVE 2

// Object flag: while it is visible or always active, it goes first in every step, whatever the layer's rates.
// It counts towards the time budgets and `max_updates`, and only such objects can pass them. Unseen, it is
// like any other.
#define CULLIS_OBJECT_EVERY_STEP 4

// Restart flag: views forget the object without an event, as on removal. It will enter anew.
#define CULLIS_RESTART_SIGHT 1

// Restart flag: its next `dt` counts from now.
#define CULLIS_RESTART_TIME 2

// Restart flag: it has no past to rewind into.
#define CULLIS_RESTART_HISTORY 4

// View flag, on by default: report entries, exits, band changes and zones.
#define CULLIS_VIEW_EVENTS 1

// View flag, on by default: what the view sees is queued for updates. Turn it off for a shadow view.
#define CULLIS_VIEW_DRIVES_UPDATES 2

// View flag, on by default: occluders hide what is behind them.
#define CULLIS_VIEW_OCCLUSION 4

// View flag, on by default: zones hide what cannot be seen from the zones around the eye.
#define CULLIS_VIEW_ZONES 8

// View flag, off by default: boxes hide together what none hides alone. It needs CULLIS_VIEW_OCCLUSION.
#define CULLIS_VIEW_FUSE_OCCLUDERS 16

// Layer flag: overdue objects are handed out however far they overrun `update_budget`.
#define CULLIS_LAYER_STRICT 1

// Layer flag: no object is updated more often than `best_rate`, even with budget to spare.
#define CULLIS_LAYER_CAP_RATE 2

// Layer flag: distance bands measure to the shape's nearest point, and not to its centre.
#define CULLIS_LAYER_BANDS_FROM_SURFACE 4

// Event kind: the view sees the object, and did not before.
#define CULLIS_EVENT_ENTERED 1

// Event kind: the view has not seen the object for its `exit_delay`.
#define CULLIS_EVENT_EXITED 2

// Event kind: a visible object is in another band.
#define CULLIS_EVENT_BAND 3

// Zone event kind: the view can see into the zone, and could not before.
#define CULLIS_EVENT_ZONE_SHOWN 4

// Zone event kind: the view can no longer see into the zone.
#define CULLIS_EVENT_ZONE_HIDDEN 5

// Update flag: the object's first update since it came into view.
#define CULLIS_UPDATE_ENTERED 1

// Update flag: the object has waited `1 / worst_rate` in view, or has just come into view.
#define CULLIS_UPDATE_OVERDUE 2

// Update flag: no view sees the object, and it is updated at `hidden_rate`.
#define CULLIS_UPDATE_HIDDEN 4

// Order: whichever is quickest.
#define CULLIS_ORDER_ANY 0

// Order: by rising depth. In every order but CULLIS_ORDER_ANY, equals go by the id's index.
#define CULLIS_ORDER_NEAR_FIRST 1

// Order: by falling depth.
#define CULLIS_ORDER_FAR_FIRST 2

// Order: by rising user data, such as a material key or the order of creation.
#define CULLIS_ORDER_USER_DATA 3

// Order: by the shapes' greatest y, rising, and then by user data. It draws a scene whose y points down.
#define CULLIS_ORDER_RISING_Y 4

// Order: by the shapes' least y, falling, and then by user data. It draws a scene whose y points up.
#define CULLIS_ORDER_FALLING_Y 5

// Order: by rising depth, and then by user data.
#define CULLIS_ORDER_NEAR_THEN_USER_DATA 6

// Order: by falling depth, and then by rising user data.
#define CULLIS_ORDER_FAR_THEN_USER_DATA 7

// Plane number: the camera's left side.
#define CULLIS_PLANE_LEFT 0

// Plane number: the camera's right side.
#define CULLIS_PLANE_RIGHT 1

// Plane number: the camera's bottom.
#define CULLIS_PLANE_BOTTOM 2

// Plane number: the camera's top.
#define CULLIS_PLANE_TOP 3

// Plane number: the camera's near plane.
#define CULLIS_PLANE_NEAR 4

// Plane number: the camera's far plane.
#define CULLIS_PLANE_FAR 5

// Plane number: the view's first clip plane. The others follow it.
#define CULLIS_PLANE_FIRST_CLIP 6

// Lines flag: the bounds of voxels with a visible object; green if all are visible, else yellow.
#define CULLIS_LINES_VOXELS 1

// Lines flag: the bounds of the other voxels in the view's layers, in grey.
#define CULLIS_LINES_HIDDEN_VOXELS 2

// Lines flag: what the camera's planes and the clip planes keep, in white.
#define CULLIS_LINES_FRUSTUM 4

// Lines flag: the occluders; orange if they cast a shadow in the view, else brown.
#define CULLIS_LINES_OCCLUDERS 8

// Lines flag: the parts of their shadow volumes that lie in the frustum, in red.
#define CULLIS_LINES_SHADOWS 16

// Lines flag: the zones; cyan if shown, else purple.
#define CULLIS_LINES_ZONES 32

// All the lines flags of this version. A later one may add to it.
#define CULLIS_LINES_ALL 63

// The pixels in each row of a view's depth buffer.
#define CULLIS_DEPTH_BUFFER_WIDTH 256

// Its rows.
#define CULLIS_DEPTH_BUFFER_HEIGHT 144

// Objects, the views that see them and the queues that update them.
typedef struct CullisWorld CullisWorld;

// What a call that can fail returns: CULLIS_OK or one of the CULLIS_ERROR_ values. Later versions may add more.
typedef int32_t CullisStatus;

// The settings of a world.
typedef struct CullisWorldConfig {
    // The size of this struct as the caller knows it, in bytes.
    uint32_t struct_size;
    // CULLIS_WORLD_ flags. Default: none.
    uint32_t flags;
    // Objects to reserve room for; the world grows past it. Default: 0.
    uint32_t capacity;
    // The longest edge of a voxel, rounded down to a power of two; crowded voxels still divide.
    // Default: 0, which fits each voxel to the objects around it.
    float voxel_size;
    // Seconds a step may search. What is left unresolved counts as visible. Default: 0.0008.
    float search_budget;
    // Seconds a step's queues may take to score. The rest get a coarse priority. Default: 0.0012.
    float ingest_budget;
    // Seconds the host may spend in a step on the updates of all layers together. Default: infinity.
    float update_budget;
} CullisWorldConfig;

// Names an object. Below 2^31, and 0 for none.
typedef uint32_t CullisId;

// An object that the host should update now.
typedef struct CullisUpdate {
    // The object's user data.
    uint64_t user_data;
    // Seconds of game time since the object was last handed out, or added.
    double dt;
    // The object.
    CullisId id;
    // CULLIS_UPDATE_ flags.
    uint32_t flags;
    // From the focus to the centre, in the view where the object is largest; 0 without a camera.
    float distance;
    // The bounding radius over half that view's height at the object's distance, in perspective at most 1e6;
    // 0 without a camera.
    float screen_size;
    // The object's band in that view.
    uint32_t band;
    // Always 0.
    uint32_t reserved;
} CullisUpdate;

// A share of the library's work, for a thread of the host's to call with its `task_context`.
typedef void (*CullisTask)(void *task_context);

// Starts `count` calls of `task(task_context)` on other threads, and returns a handle for the finish
// callback. Each call takes work until none is left, so fewer calls, or none, are only slower. Return
// null if no call is running or still to come.
typedef void *(*CullisEnqueueFn)(CullisTask task, void *task_context, uint32_t count, void *context);

// Returns once every call of `handle` has returned or been cancelled. It may make them itself.
typedef void (*CullisFinishFn)(void *handle, void *context);

// Names a view. Below 2^31, and 0 for none.
typedef uint32_t CullisViewId;

// A change in what a view sees of an object.
typedef struct CullisEvent {
    // The object's user data.
    uint64_t user_data;
    // The object.
    CullisId id;
    // CULLIS_EVENT_ENTERED, CULLIS_EVENT_EXITED or CULLIS_EVENT_BAND.
    uint32_t kind;
    // The view, or 0 in the list of all views together.
    CullisViewId view;
    // The object's band; for an exit, the last that it had. In the list of all views
    // together, the lowest among them for an entry, and 0 for an exit.
    uint32_t band;
    // The band before a band change; otherwise the same as `band`.
    uint32_t previous_band;
    // Always 0.
    uint32_t reserved;
} CullisEvent;

// Names a zone. Below 2^31, and 0 for none.
typedef uint32_t CullisZoneId;

// A change in whether a view can see into a zone.
typedef struct CullisZoneEvent {
    // The zone's user data.
    uint64_t user_data;
    // The zone.
    CullisZoneId zone;
    // CULLIS_EVENT_ZONE_SHOWN or CULLIS_EVENT_ZONE_HIDDEN.
    uint32_t kind;
    // The view.
    CullisViewId view;
    // Always 0.
    uint32_t reserved;
} CullisZoneEvent;

// The latest step of a whole world. Counts are sums over its views and layers.
typedef struct CullisStats {
    // The size of this struct as the caller knows it, in bytes.
    uint32_t struct_size;
    // Objects in the world, disabled ones too.
    uint32_t objects;
    // Bytes of memory that the world holds.
    uint64_t bytes_held;
    // Seconds of game time since the world was made.
    double time;
    // Occupied voxels.
    uint32_t voxels;
    // The edge of a typical voxel.
    float voxel_size;
    // Visible objects, once for each view that sees them.
    uint32_t visible;
    // Voxels and buckets whose bounds were tested.
    uint32_t regions_tested;
    // Voxels and buckets whose verdict a proof settled.
    uint32_t regions_proven;
    // Voxels counted as visible because `search_budget` had ended.
    uint32_t regions_fallback;
    // Updates handed out.
    uint32_t handed_out;
    // Queued objects that were overdue before any was handed out.
    uint32_t overdue;
    // The mean of the seconds that queued objects had waited in view.
    float mean_wait;
    // The longest of those waits.
    float longest_wait;
    // Seconds spent on upkeep of the index and on the search.
    float search_time;
    // Seconds spent on visible lists, events and bands.
    float report_time;
    // Seconds spent scoring and ordering queues.
    float ingest_time;
    // Seconds the host spent on updates, in layers with a finite budget or a reported cost.
    float update_time;
} CullisStats;

// All that an object has besides its shape.
typedef struct CullisObjectOptions {
    // The size of this struct as the caller knows it, in bytes.
    uint32_t struct_size;
    // From 0 to 31. Default: 0.
    uint32_t layer;
    // CULLIS_OBJECT_ flags. Default: none.
    uint32_t flags;
    // Multiplies screen size to give the prominence that its update rate follows. Default: 1.
    float importance;
    // The host's own value, which comes back in events and updates. Default: 0.
    uint64_t user_data;
    // What showing the object costs, in whatever the host counts, such as triangles. Default: 1.
    float cost;
    // Must be 0.
    uint32_t reserved;
    // The work of one update of it, beside the layer's other objects, from 0 to 1e12. Default: 1.
    float update_cost;
    // Must be 0.
    uint32_t reserved2;
} CullisObjectOptions;

// A sphere. With radius 0 it is a point.
typedef struct CullisSphere {
    // Its centre.
    float center[3];
    // Its radius, 0 or more.
    float radius;
} CullisSphere;

// An oriented box.
typedef struct CullisBox {
    // Its centre.
    float center[3];
    // Half its size along its own axes. A negative one mirrors the box, which leaves it the same.
    float half_extents[3];
    // A quaternion, x, y, z, w, of any length but 0.
    float rotation[4];
} CullisBox;

// An object's shape as it is read back. Both the sphere and the box of these fields hold the object.
typedef struct CullisShape {
    // CULLIS_SHAPE_SPHERE or CULLIS_SHAPE_BOX.
    uint32_t kind;
    // Its centre.
    float center[3];
    // A sphere's radius, or that of the smallest sphere around a box.
    float radius;
    // A box's half extents, never negative; a sphere's radius three times.
    float half_extents[3];
    // A box's rotation, of length 1; for a sphere 0, 0, 0, 1.
    float rotation[4];
} CullisShape;

// The settings of a view.
typedef struct CullisViewConfig {
    // The size of this struct as the caller knows it, in bytes.
    uint32_t struct_size;
    // CULLIS_VIEW_ flags. Default: all but CULLIS_VIEW_FUSE_OCCLUDERS.
    uint32_t flags;
    // A bit for each layer that the view sees. Default: all.
    uint32_t layers;
    // The render distance floats with the load between this and `max_render_distance`, so both are
    // finite or neither is. Default: infinity.
    float min_render_distance;
    // Equal to `min_render_distance` for a fixed distance. Default: infinity.
    float max_render_distance;
    // Seconds of game time that an object stays unseen before it exits: 0 to 1e12. Default: 0.2.
    float exit_delay;
    // How far the camera's planes are pushed out, and occluders' shadows drawn in: 0 to 1e12. Default: 0.
    float margin;
    // The total cost of visible objects above which a floating render distance shrinks.
    // Default: infinity.
    float cost_budget;
    // How many of the most prominent occluders cast a shadow, up to 32. Default: 8.
    uint32_t max_occluders;
    // A quality setting, from 1e-6 to 1e6. It multiplies screen sizes and divides distances, for bands and
    // `min_screen_size` only. Default: 1.
    float detail_scale;
} CullisViewConfig;

// A perspective camera as a position and a rotation. Unrotated, it looks down -Z with +Y up.
typedef struct CullisCameraPose {
    // Where the eye is.
    float position[3];
    // A quaternion, x, y, z, w, of any length but 0.
    float rotation[4];
    // The angle from the bottom of the view to its top, in radians, between 0 and pi.
    float vertical_fov;
    // Width over height.
    float aspect;
    // The distance to the near plane, above 0.
    float near_distance;
    // The distance to the far plane, or infinity for none.
    float far_distance;
} CullisCameraPose;

// The latest step of one view.
typedef struct CullisViewStats {
    // The size of this struct as the caller knows it, in bytes.
    uint32_t struct_size;
    // Visible objects.
    uint32_t visible;
    // The sum of their costs.
    double visible_cost;
    // Voxels and buckets whose bounds were tested.
    uint32_t regions_tested;
    // Voxels and buckets whose verdict a proof settled.
    uint32_t regions_proven;
    // Voxels counted as visible because `search_budget` had ended, and 1 more if it left occluders undrawn.
    uint32_t regions_fallback;
    // Boxes that cast a shadow of their own.
    uint32_t occluders;
    // 1 if nothing had changed and the step kept the result before, else 0.
    uint32_t reused;
    // The render distance that the step used.
    float render_distance;
    // The load that set it: it shrinks above 1 and grows below 0.6. 0 for a fixed distance.
    float load;
    // Always 0.
    uint32_t reserved;
} CullisViewStats;

// A visible object, with what a renderer needs to draw it. Its layout never changes.
typedef struct CullisDrawItem {
    // The object's user data.
    uint64_t user_data;
    // The object.
    CullisId id;
    // Its layer.
    uint32_t layer;
    // Its band in this view.
    uint32_t band;
    // As in an update, for this view.
    float distance;
    // As in an update, for this view.
    float screen_size;
    // Of its centre, along the way that the view looks.
    float depth;
} CullisDrawItem;

// The settings of a layer and its update queue.
typedef struct CullisLayerConfig {
    // The size of this struct as the caller knows it, in bytes.
    uint32_t struct_size;
    // CULLIS_LAYER_ flags. Default: none.
    uint32_t flags;
    // The rate at which an object is due. Sooner than that, it only gets room that is left over. Rates are
    // from 1/3600 to 1000000 hertz. Default: 60.
    float best_rate;
    // The rate that every object keeps if there is room for that, at most `best_rate`. An object that has
    // waited this period is overdue. Default: 15.
    float worst_rate;
    // The rate of objects that no view sees. Default: 0, for no updates.
    float hidden_rate;
    // Seconds the host may spend on this layer's updates in a step. Default: 0.0004.
    float update_budget;
    // The most updates in a step. Default: no limit (the largest 32-bit value).
    uint32_t max_updates;
    // No view sees this layer's objects beyond this distance from its focus. Default: infinity.
    float max_distance;
    // The largest `dt` that an update carries, in seconds. Default: infinity.
    float max_dt;
    // A view hides objects whose screen size is less, though one that it sees stays down to nine tenths of it.
    // Default: 0.
    float min_screen_size;
    // The seconds for which its objects' shapes are kept, for queries of the past. Default: 0.
    float history;
    // The most samples that are kept of each second, besides the latest step. Default: 20.
    float history_rate;
} CullisLayerConfig;

// The latest step of one layer. All but `objects` are 0 until the layer's first pull of the step.
typedef struct CullisLayerStats {
    // The size of this struct as the caller knows it, in bytes.
    uint32_t struct_size;
    // Objects in the layer, disabled ones too.
    uint32_t objects;
    // Objects queued as visible or always active.
    uint32_t queued;
    // Objects queued at `hidden_rate`.
    uint32_t queued_hidden;
    // Queued objects that got a coarse priority because `ingest_budget` had ended.
    uint32_t coarse;
    // Updates handed out.
    uint32_t handed_out;
    // Queued objects that were overdue before any was handed out.
    uint32_t overdue;
    // The mean of the seconds that queued objects had waited in view.
    float mean_wait;
    // The longest of those waits.
    float longest_wait;
    // Seconds spent scoring and ordering the queue.
    float ingest_time;
    // Seconds the host spent on updates, if the budget is finite or the host reported a cost.
    float update_time;
} CullisLayerStats;

// An object that a ray or a search for the nearest found.
typedef struct CullisHit {
    // The object.
    CullisId id;
    // From the query's point to the object's surface; 0 from inside it.
    float distance;
} CullisHit;

// A ray, or with a finite `max_distance` a segment.
typedef struct CullisRay {
    // Where it starts.
    float origin[3];
    // The way it runs. Its length does not matter, but may be 0 only if `max_distance` is.
    float direction[3];
    // How far it runs, in the world's unit, or infinity.
    float max_distance;
} CullisRay;

// Two objects that are close to each other.
typedef struct CullisPair {
    // An object in the first mask of layers.
    CullisId first;
    // Another, in the second mask.
    CullisId second;
} CullisPair;

// Names an occluder. Below 2^31, and 0 for none.
typedef uint32_t CullisOccluderId;

// A line for the host to draw, in world space. Its layout never changes.
typedef struct CullisLine {
    // One end.
    float start[3];
    // The other.
    float finish[3];
    // Red, green, blue and alpha, as 0xRRGGBBAA.
    uint32_t color;
    // The CULLIS_LINES_ flag that asked for it.
    uint32_t kind;
} CullisLine;

// Returns `size` bytes, never 0, at a multiple of `alignment`, a power of two; or null if there are none.
typedef void *(*CullisAllocateFn)(uint64_t size, uint32_t alignment, void *context);

// Frees a block, never null, that was allocated with this `size` and `alignment`.
typedef void (*CullisFreeFn)(void *block, uint64_t size, uint32_t alignment, void *context);

// The call succeeded.
#define CULLIS_OK 0

// A pointer is null that must not be.
#define CULLIS_ERROR_NULL_POINTER 1

// An argument or field has a value that the call cannot use.
#define CULLIS_ERROR_INVALID_ARGUMENT 2

// An id names nothing, or something that was removed.
#define CULLIS_ERROR_STALE_ID 3

// One of the CULLIS_MAX_ limits would be passed, other than CULLIS_MAX_LAYERS.
#define CULLIS_ERROR_LIMIT 4

// An allocation failed. The world is whole and usable.
#define CULLIS_ERROR_OUT_OF_MEMORY 5

// There are more results than `capacity`. The buffer is full, and the count says how many there are.
#define CULLIS_ERROR_BUFFER_TOO_SMALL 6

// A fault of the library stopped a call half way. The world can only be destroyed.
#define CULLIS_ERROR_POISONED 7

// A number is NaN, or infinite where it must be finite. This status and the next five come only from
// calls that cannot write the last error; the others give CULLIS_ERROR_INVALID_ARGUMENT and a message.
#define CULLIS_ERROR_NOT_FINITE 8

// A radius, distance, time, budget or rate is negative.
#define CULLIS_ERROR_NEGATIVE 9

// A quaternion or a direction has no length.
#define CULLIS_ERROR_ZERO_LENGTH 10

// A flag is set that this version does not know.
#define CULLIS_ERROR_UNKNOWN_FLAG 11

// A layer is not in 0 to 31.
#define CULLIS_ERROR_UNKNOWN_LAYER 12

// A `size` or `struct_size` is below 8, ends inside a field, or is larger than this library's struct.
#define CULLIS_ERROR_STRUCT_SIZE 13

// The result is only kept when a flag asks for it.
#define CULLIS_ERROR_NOT_ENABLED 14

// The allocator cannot change while a world exists.
#define CULLIS_ERROR_IN_USE 15

// The self-check found a fault of the library.
#define CULLIS_ERROR_INTERNAL 16

// `seconds_ago` is more than a layer's `history`, or is from before the layer kept that much.
#define CULLIS_ERROR_BEYOND_HISTORY 17

// At that time the object was not yet added or was disabled, or its history has been restarted since.
#define CULLIS_ERROR_NOT_THERE 18

// The view that exists from the start. It sees nothing until it has a camera.
#define CULLIS_MAIN_VIEW 1

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Spells a status out in English, an unknown one too. The text is static and never null.
const char *cullis_status_message(CullisStatus status);

// The CULLIS_VERSION of the library that is running. It serves a program whose header has the same major
// number and a minor number that is no higher.
uint32_t cullis_library_version(void);

// Fills the first `size` bytes of `config` with the defaults. Errors: CULLIS_ERROR_STRUCT_SIZE.
CullisStatus cullis_world_config_init(CullisWorldConfig *config, uint32_t size);

// Makes an empty world with its main view, which lives until cullis_world_destroy. `config` may be null
// for the defaults. Errors: CULLIS_ERROR_STRUCT_SIZE, CULLIS_ERROR_UNKNOWN_FLAG,
// CULLIS_ERROR_NOT_FINITE, CULLIS_ERROR_NEGATIVE, CULLIS_ERROR_LIMIT, CULLIS_ERROR_OUT_OF_MEMORY.
CullisStatus cullis_world_create(const CullisWorldConfig *config, CullisWorld **world);

// Frees a world, poisoned or not, with every array borrowed from it. `world` may be null.
void cullis_world_destroy(CullisWorld *world);

// Reads the world's settings into the first `size` bytes of `config`. Errors: CULLIS_ERROR_STRUCT_SIZE.
CullisStatus cullis_world_get_config(const CullisWorld *world,
                                     CullisWorldConfig *config,
                                     uint32_t size);

// Replaces the world's settings. A new voxel size takes hold over the following steps.
// Errors: CULLIS_ERROR_INVALID_ARGUMENT, CULLIS_ERROR_LIMIT, CULLIS_ERROR_OUT_OF_MEMORY.
CullisStatus cullis_world_set_config(CullisWorld *world, const CullisWorldConfig *config);

// Advances game time by `dt` seconds, 0 for a pause, finds what each view sees, makes the events and opens
// the update queues. It ends the life of every borrowed array, even if it runs out of memory.
// Errors: CULLIS_ERROR_INVALID_ARGUMENT, CULLIS_ERROR_OUT_OF_MEMORY.
CullisStatus cullis_world_step(CullisWorld *world, double dt);

// As cullis_layer_next_updates, for the most urgent of a mask of layers. A batch is of one layer, which is
// written to `layer`, or 0 with a count of 0; give updates back to that layer. Each layer's own limits hold
// too, and its budget counts its own batches only: to let layers share the world's `update_budget`, raise
// theirs. Errors: CULLIS_ERROR_INVALID_ARGUMENT, CULLIS_ERROR_OUT_OF_MEMORY.
CullisStatus cullis_world_next_updates(CullisWorld *world,
                                       uint32_t layers,
                                       CullisUpdate *updates,
                                       uint32_t capacity,
                                       uint32_t *count,
                                       uint32_t *layer);

// Replaces the clock that measures budgets. `seconds` counts from any fixed moment, and is called only by
// the thread that steps or pulls; null goes back to the system's clock. `context` may be null, and is
// kept until the clock is replaced.
CullisStatus cullis_world_set_clock(CullisWorld *world,
                                    double (*seconds)(void *context),
                                    void *context);

// Lets up to `workers` threads, the calling one among them, share large searches and queues. Results are
// the same for any number. The callbacks are called in pairs by the thread that steps or pulls; with both
// null that thread does all the work again, and `workers` is ignored. `context` may be null, and is kept
// until they are replaced. Errors: CULLIS_ERROR_INVALID_ARGUMENT, CULLIS_ERROR_LIMIT.
CullisStatus cullis_world_set_job_system(CullisWorld *world,
                                         CullisEnqueueFn enqueue,
                                         CullisFinishFn finish,
                                         void *context,
                                         uint32_t workers);

// Why the latest failed call that took a non-const world failed: the argument or field, its value and its
// index in a batch. Empty before any has. Never null, even for a null `world`. The text lasts until the
// next such failure or cullis_world_destroy.
const char *cullis_world_last_error(const CullisWorld *world);

// Adds an offset to every object, camera, focus, clip plane, occluder and zone, to keep a large world near
// its origin. It causes no event and loses no wait. Errors: CULLIS_ERROR_INVALID_ARGUMENT, CULLIS_ERROR_LIMIT.
CullisStatus cullis_world_shift_origin(CullisWorld *world, float x, float y, float z);

// Borrows the latest step's events of objects, for every view: entries, then band changes, then exits.
CullisStatus cullis_world_events(const CullisWorld *world,
                                 const CullisEvent **events,
                                 uint32_t *count);

// Borrows the latest step's events of zones, for every view: shown, then hidden. Zones start as hidden.
CullisStatus cullis_world_zone_events(const CullisWorld *world,
                                      const CullisZoneEvent **events,
                                      uint32_t *count);

// Borrows the objects that any view that drives updates saw in the latest step, each once.
// Errors: CULLIS_ERROR_NOT_ENABLED without CULLIS_WORLD_COMBINE_VIEWS.
CullisStatus cullis_world_combined_visible(const CullisWorld *world,
                                           const CullisId **ids,
                                           uint32_t *count);

// Borrows the entries into that set and then the exits from it, which come after the longest `exit_delay`
// of those views. Errors: CULLIS_ERROR_NOT_ENABLED without CULLIS_WORLD_COMBINE_VIEWS.
CullisStatus cullis_world_combined_events(const CullisWorld *world,
                                          const CullisEvent **events,
                                          uint32_t *count);

// Reads what the latest step did into the first `size` bytes of `stats`. Queues are scored at a layer's
// first pull, so call it after the updates. Errors: CULLIS_ERROR_STRUCT_SIZE.
CullisStatus cullis_world_get_stats(const CullisWorld *world,
                                    CullisStats *stats,
                                    uint32_t size);

// Checks the world's own structures, in time proportional to its size, for tests and bug reports. It
// changes only the last error, which names the broken rule. Errors: CULLIS_ERROR_INTERNAL.
CullisStatus cullis_world_self_check(CullisWorld *world);

// Fills the first `size` bytes of `options` with the defaults. Errors: CULLIS_ERROR_STRUCT_SIZE.
CullisStatus cullis_object_options_init(CullisObjectOptions *options, uint32_t size);

// Adds a sphere. Queries see it at once, and views from the next step. `options` may be null for the
// defaults. Errors: CULLIS_ERROR_INVALID_ARGUMENT, CULLIS_ERROR_LIMIT, CULLIS_ERROR_OUT_OF_MEMORY.
CullisStatus cullis_object_add_sphere(CullisWorld *world,
                                      const CullisSphere *sphere,
                                      const CullisObjectOptions *options,
                                      CullisId *id);

// As cullis_object_add_sphere, for an oriented box.
CullisStatus cullis_object_add_box(CullisWorld *world,
                                   const CullisBox *box,
                                   const CullisObjectOptions *options,
                                   CullisId *id);

// Moves an object's centre. Errors: CULLIS_ERROR_STALE_ID, CULLIS_ERROR_INVALID_ARGUMENT, CULLIS_ERROR_LIMIT, and only in a layer that
// keeps history CULLIS_ERROR_OUT_OF_MEMORY.
CullisStatus cullis_object_move(CullisWorld *world,
                                CullisId id,
                                float x,
                                float y,
                                float z);

// As cullis_object_move, in x and y. The object's z stays.
CullisStatus cullis_object_move_2d(CullisWorld *world, CullisId id, float x, float y);

// Makes an object this sphere, whatever it was. Errors: CULLIS_ERROR_STALE_ID,
// CULLIS_ERROR_INVALID_ARGUMENT, CULLIS_ERROR_LIMIT, CULLIS_ERROR_OUT_OF_MEMORY.
CullisStatus cullis_object_set_sphere(CullisWorld *world,
                                      CullisId id,
                                      const CullisSphere *sphere);

// As cullis_object_set_sphere, for an oriented box.
CullisStatus cullis_object_set_box(CullisWorld *world, CullisId id, const CullisBox *box);

// Reads an object's shape. Errors: CULLIS_ERROR_STALE_ID.
CullisStatus cullis_object_get_shape(const CullisWorld *world, CullisId id, CullisShape *shape);

// Reads an object's options into the first `size` bytes of `options`.
// Errors: CULLIS_ERROR_STALE_ID, CULLIS_ERROR_STRUCT_SIZE.
CullisStatus cullis_object_get_options(const CullisWorld *world,
                                       CullisId id,
                                       CullisObjectOptions *options,
                                       uint32_t size);

// Replaces an object's layer, flags, importance, user data and costs. Errors: CULLIS_ERROR_STALE_ID,
// CULLIS_ERROR_INVALID_ARGUMENT, CULLIS_ERROR_LIMIT, CULLIS_ERROR_OUT_OF_MEMORY.
CullisStatus cullis_object_set_options(CullisWorld *world,
                                       CullisId id,
                                       const CullisObjectOptions *options);

// Reads the `dt` that an update of the object would carry now, so that a host can draw it ahead of its last
// update. Errors: CULLIS_ERROR_STALE_ID.
CullisStatus cullis_object_get_elapsed(const CullisWorld *world, CullisId id, double *seconds);

// Makes an object new in the respects that the CULLIS_RESTART_ flags name, under the same id. A pool wants all of
// them, and a teleport CULLIS_RESTART_HISTORY alone. Borrowed arrays keep its id.
// Errors: CULLIS_ERROR_STALE_ID, CULLIS_ERROR_INVALID_ARGUMENT, CULLIS_ERROR_OUT_OF_MEMORY.
CullisStatus cullis_object_restart(CullisWorld *world, CullisId id, uint32_t flags);

// Whether the id names an object of this world. False for a null or poisoned `world`.
bool cullis_object_is_tracked(const CullisWorld *world, CullisId id);

// Removes an object, without an event. Borrowed arrays keep its id. Errors: CULLIS_ERROR_STALE_ID.
CullisStatus cullis_object_remove(CullisWorld *world, CullisId id);

// Adds `count` spheres, all or none, and writes their `ids`. `user_data` has a value for each, or is null
// for the one in `options`, which may be null for the defaults.
// Errors: CULLIS_ERROR_INVALID_ARGUMENT, CULLIS_ERROR_LIMIT, CULLIS_ERROR_OUT_OF_MEMORY.
CullisStatus cullis_objects_add_spheres(CullisWorld *world,
                                        const CullisSphere *spheres,
                                        uint32_t sphere_stride,
                                        const uint64_t *user_data,
                                        uint32_t user_data_stride,
                                        uint32_t count,
                                        const CullisObjectOptions *options,
                                        CullisId *ids,
                                        uint32_t id_stride);

// As cullis_objects_add_spheres, for oriented boxes.
CullisStatus cullis_objects_add_boxes(CullisWorld *world,
                                      const CullisBox *boxes,
                                      uint32_t box_stride,
                                      const uint64_t *user_data,
                                      uint32_t user_data_stride,
                                      uint32_t count,
                                      const CullisObjectOptions *options,
                                      CullisId *ids,
                                      uint32_t id_stride);

// Moves `count` objects, all or none. A centre is three floats. If an id comes twice, its last centre
// counts. Errors: as `cullis_object_move`.
CullisStatus cullis_objects_move(CullisWorld *world,
                                 const CullisId *ids,
                                 uint32_t id_stride,
                                 const float *centers,
                                 uint32_t center_stride,
                                 uint32_t count);

// Makes `count` objects these spheres, all or none. Errors: CULLIS_ERROR_STALE_ID,
// CULLIS_ERROR_INVALID_ARGUMENT, CULLIS_ERROR_LIMIT, CULLIS_ERROR_OUT_OF_MEMORY.
CullisStatus cullis_objects_set_spheres(CullisWorld *world,
                                        const CullisId *ids,
                                        uint32_t id_stride,
                                        const CullisSphere *spheres,
                                        uint32_t sphere_stride,
                                        uint32_t count);

// As cullis_objects_set_spheres, for oriented boxes.
CullisStatus cullis_objects_set_boxes(CullisWorld *world,
                                      const CullisId *ids,
                                      uint32_t id_stride,
                                      const CullisBox *boxes,
                                      uint32_t box_stride,
                                      uint32_t count);

// Gives each of `count` objects the box of its local `bounds` (six floats: min, then max) under its affine
// matrix (sixteen), all or none. Scale and mirroring are exact, up to rounding; under shear the box covers
// the bounds. Errors: CULLIS_ERROR_STALE_ID, CULLIS_ERROR_INVALID_ARGUMENT, CULLIS_ERROR_LIMIT, CULLIS_ERROR_OUT_OF_MEMORY.
CullisStatus cullis_objects_set_transforms(CullisWorld *world,
                                           const CullisId *ids,
                                           uint32_t id_stride,
                                           const float *bounds,
                                           uint32_t bounds_stride,
                                           const float *matrices,
                                           uint32_t matrix_stride,
                                           uint32_t count);

// Removes `count` objects, all or none, without events.
// Errors: CULLIS_ERROR_STALE_ID, also for an id that comes twice; CULLIS_ERROR_INVALID_ARGUMENT.
CullisStatus cullis_objects_remove(CullisWorld *world,
                                   const CullisId *ids,
                                   uint32_t id_stride,
                                   uint32_t count);

// Counts the objects in a mask of `layers`, disabled ones too.
CullisStatus cullis_objects_count(const CullisWorld *world, uint32_t layers, uint32_t *count);

// Copies the ids of the objects in a mask of `layers`, disabled ones too, in no set order.
// Errors: CULLIS_ERROR_BUFFER_TOO_SMALL.
CullisStatus cullis_objects_list(const CullisWorld *world,
                                 uint32_t layers,
                                 CullisId *ids,
                                 uint32_t capacity,
                                 uint32_t *count);

// Removes every object in a mask of `layers`, without events.
CullisStatus cullis_objects_clear(CullisWorld *world, uint32_t layers);

// Fills the first `size` bytes of `config` with the defaults. Errors: CULLIS_ERROR_STRUCT_SIZE.
CullisStatus cullis_view_config_init(CullisViewConfig *config, uint32_t size);

// Adds a view, which sees nothing until it has a camera. `config` may be null for the defaults.
// Errors: CULLIS_ERROR_INVALID_ARGUMENT, CULLIS_ERROR_LIMIT, CULLIS_ERROR_OUT_OF_MEMORY.
CullisStatus cullis_view_add(CullisWorld *world,
                             const CullisViewConfig *config,
                             CullisViewId *view);

// Removes a view, without events of its own. Its borrowed arrays last until the next step.
// Errors: CULLIS_ERROR_STALE_ID; CULLIS_ERROR_INVALID_ARGUMENT for the main view.
CullisStatus cullis_view_remove(CullisWorld *world, CullisViewId view);

// Reads a view's settings into the first `size` bytes of `config`.
// Errors: CULLIS_ERROR_STALE_ID, CULLIS_ERROR_STRUCT_SIZE.
CullisStatus cullis_view_get_config(const CullisWorld *world,
                                    CullisViewId view,
                                    CullisViewConfig *config,
                                    uint32_t size);

// Replaces a view's settings, from the next step on.
// Errors: CULLIS_ERROR_STALE_ID, CULLIS_ERROR_INVALID_ARGUMENT, CULLIS_ERROR_LIMIT.
CullisStatus cullis_view_set_config(CullisWorld *world,
                                    CullisViewId view,
                                    const CullisViewConfig *config);

// Sets a view's camera from the host's own matrices, of 16 floats each: perspective or orthographic,
// off-axis, mirrored, with or without a far plane. `depth_range` is made of the CULLIS_DEPTH_ values.
// Their product may be passed as either, with the identity as the other. The far plane is the farthest
// that they could have been rounded from. A matrix that looks transposed is refused.
// Errors: CULLIS_ERROR_STALE_ID, CULLIS_ERROR_INVALID_ARGUMENT, CULLIS_ERROR_LIMIT.
CullisStatus cullis_view_set_camera(CullisWorld *world,
                                    CullisViewId view,
                                    const float *view_matrix,
                                    const float *projection,
                                    uint32_t depth_range);

// Sets a view's camera from a position, a rotation and a lens.
// Errors: CULLIS_ERROR_STALE_ID, CULLIS_ERROR_INVALID_ARGUMENT, CULLIS_ERROR_LIMIT.
CullisStatus cullis_view_set_camera_pose(CullisWorld *world,
                                         CullisViewId view,
                                         const CullisCameraPose *pose);

// Makes a view see a rectangle of x and y, at any z. It looks down -Z. Each max must be above its min.
// Errors: CULLIS_ERROR_STALE_ID, CULLIS_ERROR_INVALID_ARGUMENT, CULLIS_ERROR_LIMIT.
CullisStatus cullis_view_set_camera_2d(CullisWorld *world,
                                       CullisViewId view,
                                       float min_x,
                                       float min_y,
                                       float max_x,
                                       float max_y);

// As cullis_view_set_camera_2d, with the rectangle turned about its centre by a finite `angle` in radians, from +x
// towards +y.
CullisStatus cullis_view_set_camera_2d_turned(CullisWorld *world,
                                              CullisViewId view,
                                              float min_x,
                                              float min_y,
                                              float max_x,
                                              float max_y,
                                              float angle);

// Sets the point from which a view measures distances and looks into zones. In perspective, while the
// focus is in a zone, the zones around the eye count too.
// Errors: CULLIS_ERROR_STALE_ID, CULLIS_ERROR_INVALID_ARGUMENT, CULLIS_ERROR_LIMIT.
CullisStatus cullis_view_set_focus(CullisWorld *world, CullisViewId view, float x, float y, float z);

// Goes back to measuring from the eye, or in an orthographic view from the nearest point of its centre
// line. Errors: CULLIS_ERROR_STALE_ID.
CullisStatus cullis_view_reset_focus(CullisWorld *world, CullisViewId view);

// Replaces a view's clip planes. Each is four floats a, b, c, d, and keeps the points where
// ax + by + cz + d >= 0. Errors: CULLIS_ERROR_STALE_ID, CULLIS_ERROR_INVALID_ARGUMENT, CULLIS_ERROR_LIMIT.
CullisStatus cullis_view_set_clip_planes(CullisWorld *world,
                                         CullisViewId view,
                                         const float *planes,
                                         uint32_t plane_stride,
                                         uint32_t count);

// Borrows the objects that a view saw in the latest step, in no set order. Errors: CULLIS_ERROR_STALE_ID.
CullisStatus cullis_view_visible(const CullisWorld *world,
                                 CullisViewId view,
                                 const CullisId **ids,
                                 uint32_t *count);

// Whether a view saw an object in the latest step. Errors: CULLIS_ERROR_STALE_ID.
CullisStatus cullis_view_is_visible(const CullisWorld *world,
                                    CullisViewId view,
                                    CullisId id,
                                    bool *visible);

// Whether a view could see into a zone in the latest step. From outside every zone, all are shown.
// Errors: CULLIS_ERROR_STALE_ID.
CullisStatus cullis_view_is_zone_shown(const CullisWorld *world,
                                       CullisViewId view,
                                       CullisZoneId zone,
                                       bool *shown);

// Reads what the latest step did for one view into the first `size` bytes of `stats`.
// Errors: CULLIS_ERROR_STALE_ID, CULLIS_ERROR_STRUCT_SIZE.
CullisStatus cullis_view_get_stats(const CullisWorld *world,
                                   CullisViewId view,
                                   CullisViewStats *stats,
                                   uint32_t size);

// Copies what a view saw in the latest step, in a mask of `layers`, less what was removed since. `order` is a
// CULLIS_ORDER_ value. Bands and the camera are that step's; shapes and user data are the present ones. A short buffer
// holds any of them. It sorts within `items` and allocates nothing, so several threads may list views at once.
// Errors: CULLIS_ERROR_STALE_ID, CULLIS_ERROR_INVALID_ARGUMENT, CULLIS_ERROR_BUFFER_TOO_SMALL.
CullisStatus cullis_view_draw_list(const CullisWorld *world,
                                   CullisViewId view,
                                   uint32_t layers,
                                   uint32_t order,
                                   CullisDrawItem *items,
                                   uint32_t capacity,
                                   uint32_t *count);

// Makes `light` a shadow view for the part of `camera`'s frustum between two depths, which may be infinite. Of what
// is in its own frustum it keeps only what can cast a shadow there, and it takes distances, screen sizes and bands
// from `camera`. A `camera` of 0 ends that, and so does its removal. A shadow view cannot be a `camera`.
// Errors: CULLIS_ERROR_STALE_ID, CULLIS_ERROR_INVALID_ARGUMENT.
CullisStatus cullis_view_set_receiver(CullisWorld *world,
                                      CullisViewId light,
                                      CullisViewId camera,
                                      float near_depth,
                                      float far_depth);

// Fills the first `size` bytes of `config` with the defaults. Errors: CULLIS_ERROR_STRUCT_SIZE.
CullisStatus cullis_layer_config_init(CullisLayerConfig *config, uint32_t size);

// Reads a layer's settings into the first `size` bytes of `config`.
// Errors: CULLIS_ERROR_UNKNOWN_LAYER, CULLIS_ERROR_STRUCT_SIZE.
CullisStatus cullis_layer_get_config(const CullisWorld *world,
                                     uint32_t layer,
                                     CullisLayerConfig *config,
                                     uint32_t size);

// Replaces a layer's settings. Rates count from the next step if its queue is already being read.
// Errors: CULLIS_ERROR_INVALID_ARGUMENT, CULLIS_ERROR_LIMIT, and only if it starts a history CULLIS_ERROR_OUT_OF_MEMORY.
CullisStatus cullis_layer_set_config(CullisWorld *world,
                                     uint32_t layer,
                                     const CullisLayerConfig *config);

// Gives a layer distance bands: band 0 lies inside the first edge, band 1 from there to the second, and so
// on. An object changes band once it is more than `hysteresis` past an edge. The edges must rise;
// none turns bands off. They replace any size bands. Errors: CULLIS_ERROR_INVALID_ARGUMENT, CULLIS_ERROR_LIMIT.
CullisStatus cullis_layer_set_bands(CullisWorld *world,
                                    uint32_t layer,
                                    const float *edges,
                                    uint32_t edge_stride,
                                    uint32_t count,
                                    float hysteresis);

// Copies a layer's edges of distance, at most CULLIS_MAX_BAND_EDGES, and their hysteresis. There are none while it has
// size bands.
// Errors: CULLIS_ERROR_UNKNOWN_LAYER, CULLIS_ERROR_BUFFER_TOO_SMALL.
CullisStatus cullis_layer_get_bands(const CullisWorld *world,
                                    uint32_t layer,
                                    float *edges,
                                    uint32_t capacity,
                                    uint32_t *count,
                                    float *hysteresis);

// Gives a layer bands by screen size, in place of any by distance: band 0 lies above the first size, and so on. An
// object changes band once it is past an edge by the fraction `hysteresis`, which is below 1. The sizes must fall;
// none turns bands off. Errors: CULLIS_ERROR_INVALID_ARGUMENT, CULLIS_ERROR_LIMIT.
CullisStatus cullis_layer_set_size_bands(CullisWorld *world,
                                         uint32_t layer,
                                         const float *sizes,
                                         uint32_t size_stride,
                                         uint32_t count,
                                         float hysteresis);

// As cullis_layer_get_bands, for edges of screen size. There are none while the layer has distance bands.
CullisStatus cullis_layer_get_size_bands(const CullisWorld *world,
                                         uint32_t layer,
                                         float *sizes,
                                         uint32_t capacity,
                                         uint32_t *count,
                                         float *hysteresis);

// Writes the layer's most urgent objects to the front of `updates`, which must be aligned, with a
// `capacity` of 1 or more. Call it until `count` is 0, doing each batch's work in between: that work is
// what the budget measures. It may give fewer than `capacity` to keep within the budget.
// Errors: CULLIS_ERROR_INVALID_ARGUMENT, CULLIS_ERROR_OUT_OF_MEMORY.
CullisStatus cullis_layer_next_updates(CullisWorld *world,
                                       uint32_t layer,
                                       CullisUpdate *updates,
                                       uint32_t capacity,
                                       uint32_t *count);

// Undoes the last `count` updates of the layer's latest pull, for a loop that ends early. They keep their
// place and their `dt`. Errors: CULLIS_ERROR_INVALID_ARGUMENT.
CullisStatus cullis_layer_return_updates(CullisWorld *world, uint32_t layer, uint32_t count);

// For a host that works elsewhere, such as on other threads: what this step's updates of the layer really
// cost. Later steps size their batches from it. Errors: CULLIS_ERROR_INVALID_ARGUMENT.
CullisStatus cullis_layer_report_cost(CullisWorld *world, uint32_t layer, double seconds);

// Reads what the latest step did for one layer into the first `size` bytes of `stats`.
// Errors: CULLIS_ERROR_UNKNOWN_LAYER, CULLIS_ERROR_STRUCT_SIZE.
CullisStatus cullis_layer_get_stats(const CullisWorld *world,
                                    uint32_t layer,
                                    CullisLayerStats *stats,
                                    uint32_t size);

// Copies the ids of the objects in a mask of `layers` that touch a finite sphere, in no set order. Every
// query sees all earlier edits without a step, skips disabled objects, counts touching as a match,
// allocates nothing, and may overwrite the unused part of its buffer.
// Errors: CULLIS_ERROR_NOT_FINITE, CULLIS_ERROR_NEGATIVE, CULLIS_ERROR_BUFFER_TOO_SMALL.
CullisStatus cullis_query_sphere(const CullisWorld *world,
                                 const CullisSphere *sphere,
                                 uint32_t layers,
                                 CullisId *ids,
                                 uint32_t capacity,
                                 uint32_t *count);

// Copies the ids of the objects in a mask of `layers` that touch an axis-aligned box, in no set order.
// `min` and `max` are its corners, three floats each.
// Errors: CULLIS_ERROR_NOT_FINITE, CULLIS_ERROR_INVALID_ARGUMENT if `max` is below `min`, CULLIS_ERROR_BUFFER_TOO_SMALL.
CullisStatus cullis_query_box(const CullisWorld *world,
                              const float *min,
                              const float *max,
                              uint32_t layers,
                              CullisId *ids,
                              uint32_t capacity,
                              uint32_t *count);

// Copies the ids of the objects in a mask of `layers` that no plane has wholly outside, in no set order. A
// plane is four floats a, b, c, d, and keeps the points where ax + by + cz + d >= 0. There may be from 0 to
// CULLIS_MAX_QUERY_PLANES. Errors: CULLIS_ERROR_NOT_FINITE, CULLIS_ERROR_ZERO_LENGTH, CULLIS_ERROR_LIMIT,
// CULLIS_ERROR_INVALID_ARGUMENT for a bad stride, CULLIS_ERROR_BUFFER_TOO_SMALL.
CullisStatus cullis_query_planes(const CullisWorld *world,
                                 const float *planes,
                                 uint32_t plane_stride,
                                 uint32_t plane_count,
                                 uint32_t layers,
                                 CullisId *ids,
                                 uint32_t capacity,
                                 uint32_t *count);

// Copies the `capacity` objects in a mask of `layers` whose surfaces are nearest to `point` (three
// floats), or fewer if fewer are within `max_distance`, which may be INFINITY. The nearest comes first,
// and of equals the lowest id. Errors: CULLIS_ERROR_NOT_FINITE, CULLIS_ERROR_NEGATIVE, CULLIS_ERROR_LIMIT.
CullisStatus cullis_query_nearest(const CullisWorld *world,
                                  const float *point,
                                  float max_distance,
                                  uint32_t layers,
                                  CullisHit *hits,
                                  uint32_t capacity,
                                  uint32_t *count);

// Finds the first object in a mask of `layers` that a ray meets; one around its origin is met at
// distance 0. For a miss, the hit's id is 0 and its distance INFINITY.
// Errors: CULLIS_ERROR_NOT_FINITE, CULLIS_ERROR_NEGATIVE, CULLIS_ERROR_ZERO_LENGTH, CULLIS_ERROR_LIMIT.
CullisStatus cullis_query_ray(const CullisWorld *world,
                              const CullisRay *ray,
                              uint32_t layers,
                              CullisHit *hit);

// Copies every object in a mask of `layers` that a ray meets, the nearest first. A short buffer gets the
// nearest. Errors: as `cullis_query_ray`, and CULLIS_ERROR_BUFFER_TOO_SMALL.
CullisStatus cullis_query_ray_all(const CullisWorld *world,
                                  const CullisRay *ray,
                                  uint32_t layers,
                                  CullisHit *hits,
                                  uint32_t capacity,
                                  uint32_t *count);

// Copies the pairs of an object in `first_layers` and another in `second_layers` whose bounding spheres
// have a gap of at most a finite `distance`, in no set order. Each pair comes once, even if the masks overlap.
// `count` stops at UINT32_MAX. Errors: CULLIS_ERROR_NOT_FINITE, CULLIS_ERROR_NEGATIVE, CULLIS_ERROR_BUFFER_TOO_SMALL.
CullisStatus cullis_query_pairs(const CullisWorld *world,
                                uint32_t first_layers,
                                uint32_t second_layers,
                                float distance,
                                CullisPair *pairs,
                                uint32_t capacity,
                                uint32_t *count);

// As cullis_query_pairs, for the pairs whose shapes themselves touch. Errors: CULLIS_ERROR_BUFFER_TOO_SMALL.
CullisStatus cullis_query_overlaps(const CullisWorld *world,
                                   uint32_t first_layers,
                                   uint32_t second_layers,
                                   CullisPair *pairs,
                                   uint32_t capacity,
                                   uint32_t *count);

// As cullis_query_overlaps, at any z: for the pairs whose outlines in the xy plane touch.
CullisStatus cullis_query_overlaps_2d(const CullisWorld *world,
                                      uint32_t first_layers,
                                      uint32_t second_layers,
                                      CullisPair *pairs,
                                      uint32_t capacity,
                                      uint32_t *count);

// Copies the ids of the objects in a mask of `layers` whose outlines in the xy plane touch a finite circle, in no
// set order. `center` is two floats. For a rectangle or a point, give cullis_query_box every z, up to FLT_MAX.
// Errors: CULLIS_ERROR_NOT_FINITE, CULLIS_ERROR_NEGATIVE, CULLIS_ERROR_BUFFER_TOO_SMALL.
CullisStatus cullis_query_circle(const CullisWorld *world,
                                 const float *center,
                                 float radius,
                                 uint32_t layers,
                                 CullisId *ids,
                                 uint32_t capacity,
                                 uint32_t *count);

// Copies every object in a mask of `layers` whose outline in the xy plane a segment meets, in order from `from`,
// with distances in that plane. The ends are two floats each, and may be the same point. A short buffer gets the
// nearest. Errors: CULLIS_ERROR_NOT_FINITE, CULLIS_ERROR_LIMIT, CULLIS_ERROR_BUFFER_TOO_SMALL.
CullisStatus cullis_query_segment_2d(const CullisWorld *world,
                                     const float *from,
                                     const float *to,
                                     uint32_t layers,
                                     CullisHit *hits,
                                     uint32_t capacity,
                                     uint32_t *count);

// Reads an object's shape as it was `seconds_ago` before the latest step. Centres and sizes are blended linearly
// between samples, and rotations along the shorter arc. In a layer whose `history` is 0, it is the present shape.
// Errors: CULLIS_ERROR_STALE_ID, CULLIS_ERROR_NOT_FINITE, CULLIS_ERROR_NEGATIVE, CULLIS_ERROR_BEYOND_HISTORY, CULLIS_ERROR_NOT_THERE.
CullisStatus cullis_object_get_shape_at(const CullisWorld *world,
                                        CullisId id,
                                        double seconds_ago,
                                        CullisShape *shape);

// As `cullis_query_ray`, for the shapes as they were `seconds_ago` before the latest step. Layers whose `history` is 0
// answer from the present. Errors: those, and CULLIS_ERROR_BEYOND_HISTORY if any layer in the mask keeps too little.
CullisStatus cullis_query_ray_at(const CullisWorld *world,
                                 const CullisRay *ray,
                                 uint32_t layers,
                                 double seconds_ago,
                                 CullisHit *hit);

// As `cullis_query_ray_all`, for that moment: every hit, the nearest first, so that a host can skip the shooter's own
// boxes. Errors: as `cullis_query_ray_at`, and CULLIS_ERROR_BUFFER_TOO_SMALL.
CullisStatus cullis_query_ray_all_at(const CullisWorld *world,
                                     const CullisRay *ray,
                                     uint32_t layers,
                                     double seconds_ago,
                                     CullisHit *hits,
                                     uint32_t capacity,
                                     uint32_t *count);

// As `cullis_query_sphere`, for that moment. Errors: those, and CULLIS_ERROR_BEYOND_HISTORY.
CullisStatus cullis_query_sphere_at(const CullisWorld *world,
                                    const CullisSphere *sphere,
                                    uint32_t layers,
                                    double seconds_ago,
                                    CullisId *ids,
                                    uint32_t capacity,
                                    uint32_t *count);

// Marks a box as solid, so that from the next step it hides what is wholly behind it. What lies on
// a face that is turned to the eye, up to rounding, is in front of it.
// Errors: CULLIS_ERROR_INVALID_ARGUMENT, CULLIS_ERROR_LIMIT, CULLIS_ERROR_OUT_OF_MEMORY.
CullisStatus cullis_occluder_add(CullisWorld *world,
                                 const CullisBox *box,
                                 CullisOccluderId *id);

// Copies an indexed list of triangles, each opaque from both sides. `index_size` is 2 or 4 bytes, and `matrix` is 16
// floats, or null for the identity. It need not be closed or welded: equal vertices count as one, and triangles of no
// area are skipped. A mesh hides in every view that has CULLIS_VIEW_OCCLUSION.
// Errors: CULLIS_ERROR_INVALID_ARGUMENT, CULLIS_ERROR_LIMIT, CULLIS_ERROR_OUT_OF_MEMORY.
CullisStatus cullis_occluder_add_mesh(CullisWorld *world,
                                      const float *vertices,
                                      uint32_t vertex_stride,
                                      uint32_t vertex_count,
                                      const void *indices,
                                      uint32_t index_size,
                                      uint32_t index_count,
                                      const float *matrix,
                                      CullisOccluderId *id);

// Copies a terrain. Before `matrix`, which may be null for the identity, sample number `row * columns + column` lies at
// (column, height, row). The ground is solid below it, whichever way the host splits its cells, and a NaN makes a hole.
// It hides as a mesh does, but nothing from an eye below its surface.
// Errors: CULLIS_ERROR_INVALID_ARGUMENT, CULLIS_ERROR_LIMIT, CULLIS_ERROR_OUT_OF_MEMORY.
CullisStatus cullis_occluder_add_heightfield(CullisWorld *world,
                                             const float *heights,
                                             uint32_t height_stride,
                                             uint32_t columns,
                                             uint32_t rows,
                                             const float *matrix,
                                             CullisOccluderId *id);

// Replaces the matrix of a mesh or a heightfield. Null is the identity.
// Errors: CULLIS_ERROR_STALE_ID, CULLIS_ERROR_INVALID_ARGUMENT, CULLIS_ERROR_LIMIT.
CullisStatus cullis_occluder_set_transform(CullisWorld *world,
                                           CullisOccluderId id,
                                           const float *matrix);

// Moves or reshapes an occluder that is a box. Errors: CULLIS_ERROR_STALE_ID, CULLIS_ERROR_INVALID_ARGUMENT, CULLIS_ERROR_LIMIT.
CullisStatus cullis_occluder_set_box(CullisWorld *world,
                                     CullisOccluderId id,
                                     const CullisBox *box);

// Reads the box of an occluder that is one, with a unit rotation and no negative extent.
// Errors: CULLIS_ERROR_STALE_ID, CULLIS_ERROR_INVALID_ARGUMENT.
CullisStatus cullis_occluder_get_box(const CullisWorld *world,
                                     CullisOccluderId id,
                                     CullisBox *box);

// Removes an occluder of any kind. Errors: CULLIS_ERROR_STALE_ID.
CullisStatus cullis_occluder_remove(CullisWorld *world, CullisOccluderId id);

// Adds a zone, from which only itself can be seen until it has a list. `user_data` comes back in its
// events. An object that touches it, up to rounding, is in it.
// Errors: CULLIS_ERROR_INVALID_ARGUMENT, CULLIS_ERROR_LIMIT, CULLIS_ERROR_OUT_OF_MEMORY.
CullisStatus cullis_zone_add(CullisWorld *world,
                             const CullisBox *box,
                             uint64_t user_data,
                             CullisZoneId *id);

// Moves or reshapes a zone. Errors: CULLIS_ERROR_STALE_ID, CULLIS_ERROR_INVALID_ARGUMENT, CULLIS_ERROR_LIMIT.
CullisStatus cullis_zone_set_box(CullisWorld *world, CullisZoneId id, const CullisBox *box);

// Reads a zone's box, with a unit rotation and no negative extent. Errors: CULLIS_ERROR_STALE_ID.
CullisStatus cullis_zone_get_box(const CullisWorld *world, CullisZoneId id, CullisBox *box);

// Replaces the list of the zones that can be seen from a zone, besides itself. Sight is one-way.
// Errors: CULLIS_ERROR_STALE_ID, CULLIS_ERROR_INVALID_ARGUMENT, CULLIS_ERROR_LIMIT, CULLIS_ERROR_OUT_OF_MEMORY.
CullisStatus cullis_zone_set_sees(CullisWorld *world,
                                  CullisZoneId id,
                                  const CullisZoneId *seen,
                                  uint32_t seen_stride,
                                  uint32_t count);

// Copies the list that was set for a zone, without the zones that were removed since. A removal may
// change its order.
// Errors: CULLIS_ERROR_STALE_ID, CULLIS_ERROR_BUFFER_TOO_SMALL.
CullisStatus cullis_zone_get_sees(const CullisWorld *world,
                                  CullisZoneId id,
                                  CullisZoneId *seen,
                                  uint32_t capacity,
                                  uint32_t *count);

// Removes a zone, without an event, and takes it off every list. Errors: CULLIS_ERROR_STALE_ID.
CullisStatus cullis_zone_remove(CullisWorld *world, CullisZoneId id);

// Gives the lowest CULLIS_HIDDEN_BY_ reason that holds for an object as it is now, under the camera,
// distances, shadows and zones that the view had in the latest step. `culprit` is 0 for a reason that
// has none. Errors: CULLIS_ERROR_STALE_ID.
CullisStatus cullis_view_why_hidden(const CullisWorld *world,
                                    CullisViewId view,
                                    CullisId id,
                                    uint32_t *reason,
                                    uint32_t *culprit);

// Copies coloured outlines of the CULLIS_LINES_ kinds in `flags`, as the view had them in the latest step.
// The frustum and shadows are cut off `max_distance` ahead of the eye, which must be finite.
// Errors: CULLIS_ERROR_STALE_ID, CULLIS_ERROR_UNKNOWN_FLAG, CULLIS_ERROR_NOT_FINITE, CULLIS_ERROR_NEGATIVE, CULLIS_ERROR_LIMIT,
// CULLIS_ERROR_BUFFER_TOO_SMALL.
CullisStatus cullis_view_debug_lines(const CullisWorld *world,
                                     CullisViewId view,
                                     uint32_t flags,
                                     float max_distance,
                                     CullisLine *lines,
                                     uint32_t capacity,
                                     uint32_t *count);

// Copies the depth buffer that the view drew in the latest step: CULLIS_DEPTH_BUFFER_HEIGHT rows from the top, each of
// CULLIS_DEPTH_BUFFER_WIDTH pixels from the left. A pixel has the depth, as in a draw item, behind which all of it is hidden,
// or infinity. Errors: CULLIS_ERROR_STALE_ID, CULLIS_ERROR_BUFFER_TOO_SMALL.
CullisStatus cullis_view_depth_buffer(const CullisWorld *world,
                                      CullisViewId view,
                                      float *depths,
                                      uint32_t capacity,
                                      uint32_t *count);

// Records the world as the next step finds it, and from then on every call that changes it, the clock's readings and a
// digest of the results, for the program cullis-replay. That step files the objects anew and drops the proofs, so it is a
// long one. If more than `max_bytes` would wait to be taken, the recording ends at the last whole step, and the world
// goes on. A recording that is under way is stopped first, and its bytes still wait. Errors: CULLIS_ERROR_OUT_OF_MEMORY.
CullisStatus cullis_world_start_recording(CullisWorld *world,
                                          uint64_t max_bytes);

// Ends the recording, if there is one. Its bytes still wait to be taken.
CullisStatus cullis_world_stop_recording(CullisWorld *world);

// False after a stop, once a recording has ended for want of room or memory, and for a null or poisoned `world`.
bool cullis_world_is_recording(const CullisWorld *world);

// Moves up to `capacity` of the recording's oldest bytes to `bytes`, and sets `count` to how many; a short buffer is no
// error. Call it until `count` is 0, and append them all to one file. With no capacity, `bytes` may be null.
CullisStatus cullis_world_take_recording(CullisWorld *world,
                                         uint8_t *bytes,
                                         uint32_t capacity,
                                         uint32_t *count);

// Makes the whole library take its memory from the host; with both callbacks null, from malloc again. Call
// it while no world exists and no other call runs. The callbacks are called by any thread that calls the
// library or runs its tasks, maybe at once. Any allocation may fail, and a misaligned one counts as
// failed. `context` may be null, and is kept until they are replaced. Errors: CULLIS_ERROR_IN_USE.
CullisStatus cullis_library_set_allocator(CullisAllocateFn allocate, CullisFreeFn deallocate, void *context);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* CULLIS_H */
