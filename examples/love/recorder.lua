-- Records the world into a file in LÖVE's save folder, for cullis-replay, and says where that is.

local recorder = {}

---@type love.File?
local file
local path, size = "", 0
---@type string?
local notice

---@param world cullis.World
---@param problem? string
local function close(world, problem)
  world:stop_recording()
  -- What could not be written must not open the next file.
  world:take_recording()
  if file then file:close() end
  file = nil
  notice = problem or ('Recorded %.1f MB. To see it: cullis-replay "%s" --report page.html'):format(size / 1e6, path)
  print(notice)
end

---@param world cullis.World
local function start(world)
  local number, name, problem = 0
  repeat
    number = number + 1
    name = ("fish-%d.cullis"):format(number)
  until not love.filesystem.getInfo(name)
  path, size = love.filesystem.getSaveDirectory() .. "/" .. name, 0
  file, problem = love.filesystem.newFile(name, "w")
  if file then world:start_recording() else close(world, ("Cannot create %s: %s"):format(path, problem)) end
end

---Call it once a frame, so that a crash loses one frame at most.
---@param world cullis.World
function recorder.save(world)
  if not file then return end
  local bytes = world:take_recording()
  local is_written, problem = file:write(bytes)
  if not is_written then return close(world, ("Cannot write to %s: %s"):format(path, problem)) end
  size = size + #bytes
  notice = ("Recording: %.1f MB in %s"):format(size / 1e6, path)
  if not world:is_recording() then close(world) end
end

---@param world cullis.World
function recorder.stop(world)
  world:stop_recording()
  recorder.save(world)
end

---@param world cullis.World
function recorder.toggle(world)
  if file then recorder.stop(world) else start(world) end
end

function recorder.dismiss_notice()
  notice = nil
end

---@return string? notice
---@return boolean is_recording
function recorder.status()
  return notice, file ~= nil
end

return recorder
