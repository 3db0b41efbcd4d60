-- Items that follow game objects, and leave the world with them.

local check = require("cullis.check")
local engine = package.loaded["cullis.engine"]

---@class cullis.World
---@field _tracking cullis.Tracking?
local World = require("cullis.api").World

local DEFAULT_BUDGET = 4096

---@class cullis.Tracking
---@field tracker userdata
---@field budget number
---@field ids integer[] Of the items whose game objects were found gone.
---@field deleted any[] The items removed for that reason.
---@field places table<any, integer> Each of them in `deleted`.
---@field is_reported boolean Whether a step has ended since the last was added.

---@param world cullis.World
---@return cullis.Tracking
local function tracking_of(world)
  check.handle(world)
  world._tracking = world._tracking
    or { tracker = engine.new_tracker(), budget = DEFAULT_BUDGET, ids = {}, deleted = {}, places = {} }
  return world._tracking
end

---Makes an item of the world follow a game object of the calling script's collection, from now on.
---@param item any
---@param game_object? hash|string|url Default: the item itself.
function World:track(item, game_object)
  local tracking, id = tracking_of(self), self:get_id(item)
  if game_object == nil then game_object = item end
  if type(game_object) ~= "userdata" and type(game_object) ~= "string" then
    check.raise("a game object is named by a hash, a string or a URL (got %s)", check.show(game_object))
  end
  local found, problem = pcall(engine.track, tracking.tracker, self._handle, id, game_object)
  if problem or not found then check.raise("cannot track %s: %s", check.show(game_object), tostring(problem)) end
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

---@param tracking cullis.Tracking
---@param previous any
---@return any
local function next_deleted(tracking, previous)
  local place = previous == nil and 0 or tracking.places[previous]
  if not place then check.raise("the world was stepped inside a loop over its results") end
  return tracking.deleted[place + 1]
end

---`for item in world:deleted()`: the items that the latest step removed, because their game objects were gone.
---@return fun(tracking: cullis.Tracking, previous: any): any
---@return cullis.Tracking
function World:deleted()
  return next_deleted, tracking_of(self)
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

  local problem, refused = engine.follow(tracking.tracker, world._handle, tracking.budget, ids)
  for i = 1, #ids do
    local item = world:get_item(ids[i])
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
