// Every use of threads that the header allows, for ThreadSanitizer. tools/tsan runs it as `threads FRAMES`,
// and as `threads race` to show that a race inside the library would be seen.
#define _POSIX_C_SOURCE 200809L
#include <pthread.h>
#include <time.h>

#include "check.h"

enum { THREADS = 4, SMALL_SIDE = 40, LARGE_SIDE = 300, ROOM = 256 };

static int frames = 2;

typedef struct Player {
    CullisWorld *world;
    uint64_t hash;
} Player;

static void mix(Player *player, uint64_t value) { player->hash = player->hash * 31 + value; }

static void mix_ids(Player *player, const CullisId *ids, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) mix(player, ids[i]);
}

// Runs a function alone and then on several threads at once, and expects the same hash from all.
static void side_by_side(void *(*run)(void *), CullisWorld *world) {
    Player alone = {world, 0}, players[THREADS];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        players[i] = alone;
        CHECK(pthread_create(&threads[i], NULL, run, &players[i]) == 0);
    }
    for (int i = 0; i < THREADS; i++) CHECK(pthread_join(threads[i], NULL) == 0);
    run(&alone);
    for (int i = 0; i < THREADS; i++) CHECK(players[i].hash == alone.hash);
}

// A square of objects with a wall, a hidden zone, bands, a second view, and updates out of sight.
static CullisWorld *new_town(int side) {
    CullisWorld *world = new_world();
    uint32_t id;
    for (int i = 0; i < side * side; i++) {
        CullisBox box = cube_at((float)(i % side), (float)(i / side), 0, 0.4f);
        if (i % 8 == 0) OK(cullis_object_add_box(world, &box, NULL, &id));
        else add_ball(world, box.center[0], box.center[1], 0);
    }
    CullisBox wall = cube_at(20, 20, 10, 5), cellar = cube_at(30, 10, 0, 4), hall = cube_at(10, 30, 0, 4);
    OK(cullis_occluder_add(world, &wall, &id));
    OK(cullis_zone_add(world, &cellar, 0, &id));
    OK(cullis_zone_add(world, &hall, 0, &id));
    OK(cullis_view_set_focus(world, CULLIS_MAIN_VIEW, 10, 30, 0));
    OK(cullis_view_add(world, NULL, &id));
    OK(cullis_view_set_camera_2d(world, id, 0, 0, side / 2.0f, side / 2.0f));

    const float edges[] = {15, 100};
    CullisLayerConfig layer;
    OK(cullis_layer_set_bands(world, 0, edges, 0, 2, 1));
    OK(cullis_layer_get_config(world, 0, &layer, sizeof layer));
    layer.hidden_rate = 30;
    OK(cullis_layer_set_config(world, 0, &layer));
    return world;
}

// Returns the fewest updates that a frame gave.
static uint32_t play(Player *player, int side) {
    uint32_t fewest = UINT32_MAX;
    for (int frame = 0; frame < frames; frame++) {
        const CullisId *ids;
        CullisUpdate updates[ROOM];
        uint32_t count, total = 0;
        float left = frame % 4 * side / 32.0f;
        OK(cullis_view_set_camera_2d(player->world, CULLIS_MAIN_VIEW, left, 2.5f, side - 2.5f, side - 2.5f));
        step(player->world);
        OK(cullis_view_visible(player->world, CULLIS_MAIN_VIEW, &ids, &count));
        mix_ids(player, ids, count);
        for (uint32_t i = 0; i < count; i += 97) OK(cullis_object_move(player->world, ids[i], left, i % side, 0));
        do {
            OK(cullis_layer_next_updates(player->world, 0, updates, ROOM, &count));
            for (uint32_t i = 0; i < count; i++) mix(player, updates[i].id);
            total += count;
        } while (count > 0);
        if (total < fewest) fewest = total;
    }
    return fewest;
}

static void *play_own_world(void *context) {
    Player *player = context;
    player->world = new_town(SMALL_SIDE);
    CHECK(play(player, SMALL_SIDE) > 0);
    check_and_destroy(player->world);
    return NULL;
}

static void *read_shared_world(void *context) {
    Player *player = context;
    const CullisWorld *world = player->world;
    for (int round = 0; round < 5 * frames; round++) {
        float place = (float)(round % SMALL_SIDE), max[3] = {place + 3, place + 3, 1};
        CullisSphere sphere = {{place, place, 0}, 3};
        CullisRay ray = {{-5, place, 0}, {1, 0, 0}, 30};
        CullisId ids[ROOM];
        CullisHit hits[ROOM];
        CullisStats stats;
        uint32_t count, reason, culprit;
        bool is_visible;
        OK(cullis_query_sphere(world, &sphere, 1, ids, ROOM, &count));
        mix_ids(player, ids, count);
        OK(cullis_query_box(world, sphere.center, max, 1, ids, ROOM, &count));
        mix_ids(player, ids, count);
        OK(cullis_query_ray_all(world, &ray, 1, hits, ROOM, &count));
        OK(cullis_query_ray(world, &ray, 1, hits));
        mix(player, hits[0].id + count);
        OK(cullis_query_nearest(world, sphere.center, INFINITY, 1, hits, 8, &count));
        OK(cullis_view_why_hidden(world, CULLIS_MAIN_VIEW, hits[7].id, &reason, &culprit));
        OK(cullis_view_is_visible(world, CULLIS_MAIN_VIEW, hits[7].id, &is_visible));
        OK(cullis_world_get_stats(world, &stats, sizeof stats));
        mix(player, hits[7].id + reason + is_visible + stats.overdue + shape_of(world, hits[7].id).kind);

        // A const call that fails must write nothing to the world either.
        GIVES(CULLIS_ERROR_BUFFER_TOO_SMALL, cullis_query_pairs(world, 1, 1, 0, NULL, 0, &count));
        mix(player, count);
        GIVES(CULLIS_ERROR_BUFFER_TOO_SMALL,
              cullis_view_debug_lines(world, CULLIS_MAIN_VIEW, CULLIS_LINES_ALL, 100, NULL, 0, &count));
        mix(player, count);
        GIVES(CULLIS_ERROR_STALE_ID, cullis_view_is_visible(world, CULLIS_MAIN_VIEW, 0, &is_visible));
    }
    return NULL;
}

static CullisWorld *played_town(void) {
    Player owner = {new_town(SMALL_SIDE), 0};
    play(&owner, SMALL_SIDE);
    return owner.world;
}

// Threads that start each job together with the caller, and note the processor time that they give it.
typedef struct Crew {
    pthread_t threads[THREADS];
    pthread_barrier_t start;
    CullisTask task;
    void *task_context;
    double spent[THREADS], caller_start;
    uint32_t running, jobs, shared_jobs;
} Crew;

static Crew crew;

static double thread_time(void) {
    struct timespec now;
    CHECK(clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now) == 0);
    return now.tv_sec + now.tv_nsec * 1e-9;
}

static void *work(void *spent) {
    pthread_barrier_wait(&crew.start);
    double start = thread_time();
    crew.task(crew.task_context);
    *(double *)spent = thread_time() - start;
    return NULL;
}

static void *enqueue(CullisTask task, void *task_context, uint32_t count, void *context) {
    CHECK(count < THREADS && pthread_barrier_init(&crew.start, NULL, count + 1) == 0);
    crew.task = task;
    crew.task_context = task_context;
    for (crew.running = 0; crew.running < count; crew.running++)
        CHECK(pthread_create(&crew.threads[crew.running], NULL, work, &crew.spent[crew.running]) == 0);
    pthread_barrier_wait(&crew.start);
    crew.caller_start = thread_time();
    return context;
}

static void finish(void *handle, void *context) {
    double total = thread_time() - crew.caller_start, most = total;
    CHECK(handle == context);
    for (uint32_t i = 0; i < crew.running; i++) {
        CHECK(pthread_join(crew.threads[i], NULL) == 0);
        total += crew.spent[i];
        if (crew.spent[i] > most) most = crew.spent[i];
    }
    CHECK(pthread_barrier_destroy(&crew.start) == 0);
    crew.jobs++;
    crew.shared_jobs += most < 0.8 * total;
}

static double stopped_clock(void *context) { return *(const double *)context; }

// Under a finite budget the work comes in waves, with a reading of the clock between them.
static uint64_t play_large_world(bool has_workers, float budget) {
    Player player = {new_town(LARGE_SIDE), 0};
    CullisWorldConfig config;
    double now = 0;
    OK(cullis_world_get_config(player.world, &config, sizeof config));
    config.search_budget = config.ingest_budget = budget;
    OK(cullis_world_set_config(player.world, &config));
    OK(cullis_world_set_clock(player.world, stopped_clock, &now));
    if (has_workers) OK(cullis_world_set_job_system(player.world, enqueue, finish, &crew, THREADS));
    CHECK(play(&player, LARGE_SIDE) > LARGE_SIDE * LARGE_SIDE * 3 / 4);
    check_and_destroy(player.world);
    return player.hash;
}

static void *edit_shared_world(void *context) {
    OK(cullis_view_set_focus(((Player *)context)->world, CULLIS_MAIN_VIEW, 1, 2, 3));
    return NULL;
}

int main(int count, char **arguments) {
    bool races = count > 1 && strcmp(arguments[1], "race") == 0;
    if (count > 1 && !races) frames = atoi(arguments[1]);
    CullisWorld *world = played_town();
    side_by_side(races ? edit_shared_world : read_shared_world, world);
    check_and_destroy(world);
    if (races) return 0;

    side_by_side(play_own_world, NULL);
    CHECK(play_large_world(true, INFINITY) == play_large_world(false, INFINITY));
    CHECK(play_large_world(true, 1) == play_large_world(false, 1));
    CHECK(crew.jobs >= 6 * (uint32_t)frames);
    printf("%u of %u jobs were shared: no thread did four fifths of the work\n", crew.shared_jobs, crew.jobs);
    return 0;
}
