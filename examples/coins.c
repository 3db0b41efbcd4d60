// A 2D camera pans over 10,000 coins. Cullis says which come into view, and which to spin this frame.
#include <stdio.h>
#include <stdlib.h>

#include "cullis.h"

enum { COINS = 10000, FRAMES = 120, BATCH = 64 };
static double angles[COINS];
static CullisWorld *world;

static void check(CullisStatus status) {
    if (status == CULLIS_OK) return;
    fprintf(stderr, "%s: %s\n", cullis_status_message(status), cullis_world_last_error(world));
    exit(1);
}

int main(void) {
    check(cullis_world_create(NULL, &world));

    CullisObjectOptions options;
    check(cullis_object_options_init(&options, sizeof options));
    for (int coin = 0; coin < COINS; coin++) {
        CullisSphere bounds = {{coin % 100 * 4.0f, coin / 100 * 4.0f, 0.0f}, 0.5f};
        CullisId id;
        options.user_data = coin;
        check(cullis_object_add_sphere(world, &bounds, &options, &id));
    }

    uint32_t entered = 0, spun = 0, count;
    for (int frame = 0; frame < FRAMES; frame++) {
        check(cullis_view_set_camera_2d(world, CULLIS_MAIN_VIEW, frame, 0.0f, frame + 64.0f, 36.0f));
        check(cullis_world_step(world, 1.0 / 60.0));

        const CullisEvent *events;
        check(cullis_world_events(world, &events, &count));
        for (uint32_t i = 0; i < count; i++) entered += events[i].kind == CULLIS_EVENT_ENTERED;

        // The most urgent coins come first, until the layer's time budget is spent.
        do {
            CullisUpdate batch[BATCH];
            check(cullis_layer_next_updates(world, 0, batch, BATCH, &count));
            for (uint32_t i = 0; i < count; i++) angles[batch[i].user_data] += 3.0 * batch[i].dt;
            spun += count;
        } while (count > 0);
    }

    const CullisId *visible;
    check(cullis_view_visible(world, CULLIS_MAIN_VIEW, &visible, &count));
    printf("%u of %d coins visible, %u came into view, %u spun a frame\n", count, COINS, entered, spun / FRAMES);
    cullis_world_destroy(world);
    return count > 0 && spun > 0 ? 0 : 1;
}
