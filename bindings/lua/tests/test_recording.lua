local t = require("support")
local test, same, raises = t.test, t.same, t.raises

local OPENING, CHUNK_HEADER_SIZE = "\137Cullis\n\1\0\0\0", 16
local ENDINGS = { ["\4\0"] = "stopped", ["\4\1"] = "no room" }

-- Walks the chunks by their lengths, which fails if a byte was lost or added, and gives how the recording ends.
local function ending_of(bytes)
  same(bytes:sub(1, #OPENING), OPENING)
  local at, contents = #OPENING + 1, nil
  while at <= #bytes do
    local a, b, c, d = bytes:byte(at, at + 3)
    local start = at + CHUNK_HEADER_SIZE
    at = start + a + 256 * (b + 256 * (c + 256 * d))
    contents = bytes:sub(start, at - 1)
  end
  same(at, #bytes + 1)
  return ENDINGS[contents] or "open"
end

test("a recording comes as strings, frame by frame", function()
  local world, strings = t.crowd(10), {}
  same({ world:is_recording(), world:take_recording() }, { false, "" })
  world:stop_recording()
  world:start_recording()
  for frame = 1, 3 do
    world:step(0.25)
    strings[frame] = world:take_recording()
    same({ world:is_recording(), #strings[frame] > 0, world:take_recording() }, { true, true, "" })
    same(ending_of(table.concat(strings)), "open")
  end
  world:stop_recording()
  same({ world:is_recording(), ending_of(table.concat(strings) .. world:take_recording()) }, { false, "stopped" })
  same(world:take_recording(), "")
end)

test("one call takes all of a large recording", function()
  local world = t.crowd(10000)
  world:start_recording()
  world:step(0.25)
  world:stop_recording()
  local bytes = world:take_recording()
  same({ #bytes > 200000, ending_of(bytes), world:take_recording() }, { true, "stopped", "" })
end)

test("a recording that is not taken ends at its limit, and the world goes on", function()
  local world = t.crowd(10)
  world:start_recording(20000)
  for _ = 1, 1000 do world:step(0.25) end
  local bytes = world:take_recording()
  same({ world:is_recording(), ending_of(bytes), #bytes > 19000, #bytes <= 20000 }, { false, "no room", true, true })
  same(t.items(world:updates("a")), t.range(1, 10))
end)

test("a limit may pass 32 bits, or be 0", function()
  local world = t.crowd(10)
  for limit, ending in pairs({ [0] = "no room", [2 ^ 32] = "stopped", [1e30] = "stopped", [math.huge] = "stopped" }) do
    world:start_recording(limit)
    world:step(0.25)
    world:stop_recording()
    same({ limit, ending_of(world:take_recording()) }, { limit, ending })
  end
end)

test("a bad limit is named, and the recording under way goes on", function()
  local world = t.crowd(1)
  world:start_recording()
  for shown, limit in pairs({ ["-1"] = -1, ["0.5"] = 0.5, ["-inf"] = -math.huge, NaN = 0 / 0, ['"9"'] = "9",
    ["false"] = false }) do
    raises("max_bytes must be a whole number from 0, or math.huge (got " .. shown .. ")", world.start_recording, world,
      limit)
  end
  raises("call methods with a colon", world.start_recording, 1000)
  same({ world:is_recording(), ending_of(world:take_recording()) }, { true, "open" })
end)

test("a recording's end tells of the updates that a loop did not reach", function()
  local NINE_GIVEN_BACK_TO_LAYER_0 = "\7\0\0\0\0\9\0\0\0"
  for _, finish in ipairs({ "stop_recording", "start_recording" }) do
    local world = t.crowd(10)
    world:start_recording()
    world:step(0.25)
    world:take_recording()
    local next_update, step = world:updates("a")
    next_update(step)
    world[finish](world)
    assert(world:take_recording():find(NINE_GIVEN_BACK_TO_LAYER_0, 1, true), finish .. " lost them")
  end
end)

test("the calls leave the loops that they are in whole", function()
  local world, updated, seen = t.crowd(300), {}, 0
  local calls = { world.start_recording, world.take_recording, world.stop_recording }
  for item in world:updates("a") do
    updated[#updated + 1] = item
    calls[#updated % 3 + 1](world)
  end
  for item in world:visible() do
    seen = seen + item
    calls[item % 3 + 1](world)
  end
  same({ t.sorted(updated), seen }, { t.range(1, 300), 300 * 301 / 2 })
end)
