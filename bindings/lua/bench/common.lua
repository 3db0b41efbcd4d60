-- What the scenes share.

local cullis = require("cullis")

local common = {}

-- The same numbers from 0 to `limit` on every Lua.
function common.new_random()
  local seed = 1
  return function(limit)
    seed = seed * 48271 % 2147483647
    return seed / 2147483647 * limit
  end
end

-- No time budget may spare Cullis work that its rivals do.
function common.new_world(layers)
  for _, layer in pairs(layers) do layer.update_budget = math.huge end
  local options = { search_budget = math.huge, ingest_budget = math.huge, view = { exit_delay = 0 }, layers = layers }
  return cullis.new(options)
end

function common.add_show(game)
  function game.show(thing, shown)
    game.events = game.events + 1
    thing.shown = shown
  end
  return game
end

return common
