// The host's clock and the host's threads.
#include <pthread.h>

#include "check.h"

enum { SIDE = 400, MOST_THREADS = 3 };

static double read_clock(void *context) { return *(double *)context; }

// Steps, and then spends a tenth of a millisecond of `now` on each update.
static uint32_t count_updates(CullisWorld *world, double *now) {
    uint32_t total = 0, count;
    step(world);
    do {
        CullisUpdate updates[64];
        OK(cullis_layer_next_updates(world, 0, updates, 64, &count));
        *now += count * 1e-4;
        total += count;
    } while (count > 0);
    return total;
}

static void budgets_follow_the_clock(void) {
    CullisWorld *world = new_world();
    CullisLayerConfig layer;
    OK(cullis_layer_get_config(world, 0, &layer, sizeof layer));
    layer.update_budget = 0.01f;
    OK(cullis_layer_set_config(world, 0, &layer));
    for (int i = 0; i < 1000; i++) add_ball(world, i * 0.1f, 0, 0);

    double now = 0;
    CullisStats stats;
    OK(cullis_world_set_clock(world, read_clock, &now));
    for (int frame = 0; frame < 10; frame++) count_updates(world, &now);
    uint32_t updates = count_updates(world, &now);
    OK(cullis_world_get_stats(world, &stats, sizeof stats));
    CHECK(updates >= 80 && updates <= 120 && stats.handed_out == updates && stats.search_time == 0);

    // The system's clock does move during a search.
    OK(cullis_world_set_clock(world, NULL, NULL));
    float searched = 0;
    for (int frame = 0; frame < 100000 && searched == 0; frame++) {
        OK(cullis_view_set_camera_2d(world, CULLIS_MAIN_VIEW, 0, -1, 50.0f + frame % 2, 1));
        step(world);
        OK(cullis_world_get_stats(world, &stats, sizeof stats));
        searched = stats.search_time;
    }
    CHECK(searched > 0);
    check_and_destroy(world);
}

// A thread for each call. With `limit` 0 it stands for an engine that is too busy to help.
typedef struct Crew {
    uint32_t limit, running, jobs;
    pthread_t threads[MOST_THREADS];
    CullisTask task;
    void *task_context;
} Crew;

static void *work(void *context) {
    Crew *crew = context;
#ifdef TRAPS_H
    fenv_t mode = begin_trapping();
    crew->task(crew->task_context);
    end_trapping(&mode);
#else
    crew->task(crew->task_context);
#endif
    return NULL;
}

static void *enqueue(CullisTask task, void *task_context, uint32_t count, void *context) {
    Crew *crew = context;
    CHECK(crew->running == 0 && count >= 1 && count <= MOST_THREADS);
    crew->jobs++;
    crew->task = task;
    crew->task_context = task_context;
    for (; crew->running < count && crew->running < crew->limit; crew->running++)
        CHECK(pthread_create(&crew->threads[crew->running], NULL, work, crew) == 0);
    return crew->running > 0 ? crew->threads : NULL;
}

static void finish(void *handle, void *context) {
    Crew *crew = context;
    CHECK(handle == crew->threads);
    while (crew->running > 0) CHECK(pthread_join(crew->threads[--crew->running], NULL) == 0);
}

// A hash of the visible lists and the updates, in their order.
static uint64_t play(Crew *crew, uint32_t workers) {
    CullisWorld *world = new_world();
    if (crew) OK(cullis_world_set_job_system(world, enqueue, finish, crew, workers));
    for (int i = 0; i < SIDE * SIDE; i++) add_ball(world, (float)(i % SIDE), (float)(i / SIDE), 0);
    uint64_t hash = 0;
    for (int frame = 0; frame < 3; frame++) {
        const CullisId *ids;
        CullisUpdate updates[256];
        uint32_t count;
        OK(cullis_view_set_camera_2d(world, CULLIS_MAIN_VIEW, frame * 20.5f, 10.5f, 390, 390));
        CHECK(step(world) > SIDE * SIDE / 2);
        OK(cullis_view_visible(world, CULLIS_MAIN_VIEW, &ids, &count));
        for (uint32_t i = 0; i < count; i++) hash = hash * 31 + ids[i];
        OK(cullis_layer_next_updates(world, 0, updates, 256, &count));
        for (uint32_t i = 0; i < count; i++) hash = hash * 31 + updates[i].id;
    }
    check_and_destroy(world);
    return hash;
}

static void results_are_the_same_for_any_crew(void) {
    Crew full = {.limit = MOST_THREADS}, busy = {.limit = 0};
    uint64_t alone = play(NULL, 1);
    CHECK(play(&full, MOST_THREADS + 1) == alone && full.jobs > 0 && full.running == 0);
    CHECK(play(&busy, 2) == alone && busy.jobs > 0);
}

static void a_small_world_wakes_no_thread(void) {
    CullisWorld *world = new_world();
    Crew crew = {.limit = MOST_THREADS};
    GIVES(CULLIS_ERROR_NULL_POINTER, cullis_world_set_job_system(world, enqueue, NULL, &crew, 2));
    GIVES(CULLIS_ERROR_INVALID_ARGUMENT, cullis_world_set_job_system(world, enqueue, finish, &crew, 0));
    GIVES(CULLIS_ERROR_LIMIT, cullis_world_set_job_system(world, enqueue, finish, &crew, CULLIS_MAX_WORKERS + 1));
    OK(cullis_world_set_job_system(world, enqueue, finish, &crew, 2));
    add_ball(world, 0, 0, 0);
    CHECK(step(world) == 1 && crew.jobs == 0);
    OK(cullis_world_set_job_system(world, NULL, NULL, NULL, 0));
    check_and_destroy(world);
}

int main(void) {
    budgets_follow_the_clock();
    results_are_the_same_for_any_crew();
    a_small_world_wakes_no_thread();
    return 0;
}
