-- Appends to the file that its argument names a recording for cullis-replay to check. It starts in the middle of play,
-- under time budgets that bind, with loops that are left early and nested.
local cullis = require("cullis.api")
local dice = require("support").dice()

local ITEMS, FRAMES, UNRECORDED_FRAMES = 2000, 60, 10

local world = cullis.new({
  search_budget = 0.00002,
  update_budget = 0.0005,
  layers = { near = { update_budget = 0.0001, history = 0.5 }, far = { hidden_rate = 5 } },
})
local map = world:add_view()

local function point()
  return dice(400) - 200, dice(20) - 10, dice(400) - 200
end

local function add(item)
  local x, y, z = point()
  if item % 2 == 0 then world:add_sphere(item, "near", x, y, z, 1) else world:add_box(item, "far", x, y, z, 1, 2, 3) end
end

for item = 1, ITEMS do add(item) end
world:set_bands("near", { 40, 90 }, 2)
world:add_occluder("wall", 0, 0, -40, 20, 20, 1)

local file, hits = assert(io.open(arg[1], "ab")), {}
for frame = 1, FRAMES do
  world:set_camera_pose(frame, 0, 0, 0, frame / 64, 0, 1, 1, 1.5, 0.5, 180)
  map:set_camera_2d(frame - 50, -50, frame + 50, 50)
  world:step(1 / 60)
  for item in world:updates("near") do
    if frame == UNRECORDED_FRAMES and not world:is_recording() then world:start_recording() end
    world:move(item, point())
    if dice(50) == 0 then break end
  end
  for item in world:most_urgent_updates() do
    if dice(20) == 0 then world:restart(item) end
    if dice(100) == 0 then assert(file:write(world:take_recording())) end
    if dice(300) == 0 then break end
    for _ in world:updates("far") do
      if dice(2) == 0 then break end
    end
  end
  local x, y, z = point()
  for i = 1, world:query_sphere(hits, x, y, z, 20) do
    world:remove(hits[i])
    add(hits[i])
  end
  assert(file:write(world:take_recording()))
end
assert(world:is_recording(), "the recording did not start, or ended early")
world:stop_recording()
assert(file:write(world:take_recording()))
assert(file:close())
