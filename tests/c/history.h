// Apart from check.h, which the frozen client compiles against the released header.
#include "check.h"

static inline void keep_history(CullisWorld *world, uint32_t layer, float seconds) {
    CullisLayerConfig config;
    OK(cullis_layer_get_config(world, layer, &config, sizeof config));
    config.history = seconds;
    OK(cullis_layer_set_config(world, layer, &config));
}
