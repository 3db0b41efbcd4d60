// A small engine lends Cullis its own component arrays, by stride, and its own threads.
#include <cmath>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <thread>
#include <vector>

#include "cullis.hpp"

// A plain pool. One world has one job at a time, so the pool itself is the job's handle.
class ThreadPool {
public:
    explicit ThreadPool(unsigned size) {
        for (unsigned i = 0; i < size; i++) threads_.emplace_back([this] { work(); });
    }

    ~ThreadPool() {
        std::unique_lock<std::mutex> lock(mutex_);
        stopping_ = true;
        lock.unlock();
        wake_.notify_all();
        for (std::thread &thread : threads_) thread.join();
    }

    void *enqueue(CullisTask task, void *task_context, uint32_t count) {
        std::lock_guard<std::mutex> lock(mutex_);
        task_ = task;
        task_context_ = task_context;
        waiting_ = count;
        jobs_++;
        wake_.notify_all();
        return this;
    }

    void finish(void *) {
        std::unique_lock<std::mutex> lock(mutex_);
        waiting_ = 0; // No work is left by now for a call that has not started.
        idle_.wait(lock, [this] { return running_ == 0; });
    }

    unsigned jobs() const { return jobs_; }

private:
    void work() {
        std::unique_lock<std::mutex> lock(mutex_);
        for (;;) {
            wake_.wait(lock, [this] { return stopping_ || waiting_ > 0; });
            if (stopping_) return;
            waiting_--;
            running_++;
            lock.unlock();
            task_(task_context_);
            lock.lock();
            if (--running_ == 0) idle_.notify_one();
        }
    }

    std::mutex mutex_;
    std::condition_variable wake_, idle_;
    CullisTask task_ = nullptr;
    void *task_context_ = nullptr;
    unsigned waiting_ = 0, running_ = 0, jobs_ = 0;
    bool stopping_ = false;
    std::vector<std::thread> threads_;
};

// The engine's components. An entity is an index into each array.
struct Transform {
    float position[3];
    float heading;
};

struct Renderable {
    uint64_t entity;
    cullis::Sphere spawn_bounds;
    cullis::Id culling;
    bool shown;
};

struct Animation {
    double time;
};

static void check(const cullis::World &world, cullis::Status status) {
    if (status) return;
    std::fprintf(stderr, "%s: %s\n", status.message(), world.last_error());
    std::exit(1);
}

int main() {
    const uint32_t side = 400, entities = side * side, walkers = 2000, frames = 60, workers = 2;
    std::vector<Transform> transforms(entities);
    std::vector<Renderable> renderables(entities);
    std::vector<Animation> animations(entities);
    for (uint32_t entity = 0; entity < entities; entity++) {
        float x = entity / side * 3.0f - 600, z = entity % side * -3.0f;
        transforms[entity] = {{x, 0, z}, entity * 0.1f};
        renderables[entity] = {entity, {{x, 0, z}, 1}, cullis::Id{}, false};
    }

    ThreadPool pool(workers - 1);
    cullis::World world;
    check(world, world.status());
    check(world, world.set_job_system(pool, workers));

    auto ids = cullis::column(renderables.data(), &Renderable::culling);
    check(world, world.add_spheres(cullis::column(renderables.data(), &Renderable::spawn_bounds),
                                   cullis::column(renderables.data(), &Renderable::entity), entities,
                                   cullis::ObjectOptions(), ids));

    uint32_t animated = 0;
    for (uint32_t frame = 0; frame < frames; frame++) {
        for (uint32_t entity = 0; entity < walkers; entity++) {
            transforms[entity].position[0] += 0.05f * std::cos(transforms[entity].heading);
            transforms[entity].position[2] += 0.05f * std::sin(transforms[entity].heading);
        }
        check(world, world.move_objects(ids, cullis::floats(transforms.data(), &Transform::position), walkers));

        float half_turn = frame * 0.002f;
        cullis::CameraPose camera = {
            {0, 20, frame * -0.5f}, {0, std::sin(half_turn), 0, std::cos(half_turn)}, 1.0f, 16.0f / 9, 0.1f, 2000};
        check(world, world.set_camera_pose(cullis::main_view, camera));
        check(world, world.step(1.0 / 60));

        for (const cullis::Event &event : world.events())
            renderables[event.user_data].shown = event.kind != cullis::EventKind::exited;
        for (const cullis::Update &update : world.updates()) {
            animations[update.user_data].time += update.dt;
            animated++;
        }
    }

    uint32_t shown = 0, visible = world.visible().size();
    for (const Renderable &renderable : renderables) shown += renderable.shown;
    std::printf("%u entities: %u visible, %u shown with the exit delay, %u animated a frame, %u shared jobs\n",
                entities, visible, shown, animated / frames, pool.jobs());
    return visible > 0 && shown >= visible && animated > 0 && pool.jobs() > 0 ? 0 : 1;
}
