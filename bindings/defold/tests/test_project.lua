local cullis = require("cullis.defold")
local engine = require("engine")
local t = require("support")
local test, same = t.test, t.same

-- Runs a script as Defold does, with globals of its own, and calls `inspect` after each frame's update.
local function play(path, frames, inspect)
  local script, self = setmetatable({}, { __index = _G }), {}
  local owner = engine.create("main", "/game", vmath.vector3(0, 0, 0))
  engine.create("main", "/player", vmath.vector3(0, 0, 0))
  setfenv(assert(loadfile(path)), script)()
  engine.run_as(owner, script.init, self)
  -- No result may depend on how fast this machine is.
  self.world:set_config({ search_budget = math.huge, ingest_budget = math.huge })
  self.world:set_layer_config("enemies", { update_budget = math.huge })
  for _ = 1, frames do
    engine.run_as(owner, script.update, self, 1 / 60)
    engine.run_as(owner, inspect, self, owner)
    engine.end_frame()
  end
  if script.final then engine.run_as(owner, script.final, self) end
  engine.unload("main")
  return self
end

test("the sample shows the sprites in view and few others, and replaces what it deletes", function()
  local shown, distances = 0, {}
  local game = play(stand_in.project .. "/main/game.script", 120, function(self, owner)
    same({ self.world:count("enemies"), self.world:count("pickups") }, { 2048, 500 })
    local objects, distance = 0, 0
    shown = 0
    for _, object in pairs(engine.objects("main")) do
      local x, y = math.abs(object.drawn_x - owner.drawn_x), math.abs(object.drawn_y - owner.drawn_y)
      local is_in_view = x < engine.HALF_WIDTH and y < engine.HALF_HEIGHT
      -- One that was made in this frame has not met a step yet.
      assert(object.is_shown or not is_in_view or not object.is_known, "a sprite in view is off")
      object.is_known, objects, shown = true, objects + 1, shown + (object.is_shown and 1 or 0)
      distance = distance + math.sqrt(object.x ^ 2 + object.y ^ 2)
    end
    same(objects, 2048 + 500 + 2)
    distances[#distances + 1] = distance / objects
  end)
  assert(shown > 20 and shown < 400, shown .. " sprites are on")
  assert(game.caught > 0, "nothing was caught")
  assert(distances[#distances] < distances[1] - 20, "the enemies did not close in")
end)

test("the guide's scripts run, and find their objects", function()
  assert(#stand_in.snippets > 0)
  for _, path in ipairs(stand_in.snippets) do
    local handed_out = 0
    play(path, 10, function(self) handed_out = handed_out + self.world:get_stats().handed_out end)
    assert(handed_out > 0, path .. " updated nothing")
  end
end)

test("the .script_api lists every function and no other", function()
  local listed, members, class = {}, {}, nil
  for line in io.lines(stand_in.project .. "/cullis/api/cullis.script_api") do
    local indent, name = line:match("^( +)%- {?name: ([%w_]+)")
    if indent == "  " then class = name end
    if name then listed[indent == "  " and name or class .. "." .. name] = true end
  end
  for name, value in pairs(cullis) do
    members[name] = true
    for method in pairs(type(value) == "table" and value or {}) do
      if method:sub(1, 1) ~= "_" then members[name .. "." .. method] = true end
    end
  end
  for name in pairs(members) do assert(listed[name], name .. " is not listed") end
  for name in pairs(listed) do assert(members[name], name .. " does not exist") end
end)
