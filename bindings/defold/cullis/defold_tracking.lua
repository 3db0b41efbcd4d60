-- Items that follow game objects, and leave the world with them.

local check = require("cullis.check")
local masks = require("cullis.masks")
local Registry = require("cullis.registry")
local Struct = require("cullis.struct")
local engine = package.loaded["cullis.engine"]

---@class cullis.World
---@field _tracking cullis.Tracking?
local World = require("cullis.api").World

local DEFAULT_BUDGET = 4096
local options = {}

---@class cullis.Tracking
---@field tracker userdata
---@field budget number
---@field ids integer[] Of the items whose game objects were found gone.
---@field deleted any[] The items removed for that reason.
---@field places table<any, integer> Each of them in `deleted`.
---@field layer_bits integer[] The layer that each of them was in.
---@field loops table<integer, function> By mask of layers.
---@field is_reported boolean Whether a step has ended since the last was added.

---@param world cullis.World
---@return cullis.Tracking
local function tracking_of(world)
  check.handle(world)
  world._tracking = world._tracking or {
    tracker = engine.new_tracker(), budget = DEFAULT_BUDGET,
    ids = {}, deleted = {}, places = {}, layer_bits = {}, loops = {},
  }
  return world._tracking
end

---Makes an item of the world follow a game object of the calling script's collection, from now on.
---@param item any
---@param game_object? hash|string|url Default: the item itself.
function World:track(item, game_object)
  local tracking = tracking_of(self)
  if not self:has(item) then
    check.raise("unknown item %s: add it to the world before you track it%s", check.show(item), Registry.advice(item))
  end
  if game_object == nil then game_object = item end
  if type(game_object) ~= "userdata" and type(game_object) ~= "string" then
    check.raise("a game object is named by a hash, a string or a URL (got %s); pass its id after the item, as in "
      .. "world:track(item, go.get_id())", check.show(game_object))
  end
  local found, problem = pcall(engine.track, tracking.tracker, self._handle, self:get_id(item), game_object)
  if found and not problem then return end
  if not pcall(engine.check_script) then
    problem = "this script has no game object; call track from a script or GUI script of the object's collection"
  elseif not found then
    problem = ("found no such game object in this script's collection (%s); pass an id from factory.create or "
      .. "go.get_id, of an object that still exists"):format(tostring(problem))
  end
  check.raise("cannot track %s: %s", check.show(game_object), problem)
end

---Leaves an item where it is, and in the world whatever becomes of its game object.
---@param item any
function World:untrack(item)
  engine.untrack(tracking_of(self).tracker, self:get_id(item))
end

---@param count integer The most game objects that a step reads. The others wait their turn.
function World:set_tracking_budget(count)
  local tracking = tracking_of(self)
  if check.count("the tracking budget", count) == 0 then check.raise("the tracking budget must be at least 1") end
  tracking.budget = count
end

---@return integer
function World:get_tracking_budget()
  return tracking_of(self).budget
end

---@param mask integer
---@return fun(tracking: cullis.Tracking, previous: any): any
local function new_loop(mask)
  return function(tracking, previous)
    local place = previous == nil and 0 or tracking.places[previous]
    if not place then check.raise("the world was stepped inside a loop over its results") end
    for at = place + 1, #tracking.deleted do
      if Struct.has_bit(mask, tracking.layer_bits[at]) then return tracking.deleted[at] end
    end
    return nil
  end
end

---`for item in world:deleted(layers)`: the items that the latest step removed, because their game objects were gone.
---@param layers? cullis.Layers
---@return fun(tracking: cullis.Tracking, previous: any): any
---@return cullis.Tracking
function World:deleted(layers)
  local tracking, mask = tracking_of(self), masks.encode(self, layers)
  tracking.loops[mask] = tracking.loops[mask] or new_loop(mask)
  return tracking.loops[mask], tracking
end

---@param world cullis.World
---@param tracking cullis.Tracking
local function follow(world, tracking)
  local ids, deleted, places = tracking.ids, tracking.deleted, tracking.places
  -- A step that fails keeps its deletions for the next to report.
  if tracking.is_reported then
    for i = #deleted, 1, -1 do
      places[deleted[i]], deleted[i] = nil, nil
    end
    tracking.is_reported = false
  end

  local has_run, problem, refused = pcall(engine.follow, tracking.tracker, world._handle, tracking.budget, ids)
  if not has_run and not pcall(engine.check_script) then
    problem = "this script has no game object; step the world from a script or GUI script of the collection it tracks"
  end
  for i = 1, #ids do
    local item = world:get_item(ids[i])
    tracking.layer_bits[#deleted + 1] = masks.encode(world, world:get_options(item, options).layer)
    world:remove(item)
    deleted[#deleted + 1], places[item], ids[i] = item, #deleted + 1, nil
  end
  if refused then check.raise("the game object of item %s: %s", check.show(world:get_item(refused)), problem) end
  if problem then check.raise("%s", problem) end
end

local step = World.step

---Reads the tracked game objects, and then steps as on every host.
---@param dt number
function World:step(dt)
  check.handle(self)
  local tracking = self._tracking
  if not tracking then return step(self, dt) end
  follow(self, tracking)
  step(self, dt)
  tracking.is_reported = true
end
