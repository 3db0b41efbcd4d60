-- Finds the package's own library for this platform, as a path that the system can load.

local extract = require("cullis.extract")

local folder = debug.getinfo(1, "S").source:match("^@(.*[/\\])") or ""

local PROCESSORS = { x64 = "x86_64" }
local SYSTEMS = { Linux = "linux.so", OSX = "osx.dylib", Windows = "win32.dll" }

---@param path string
---@return string? path As the system's loader wants it, if the file is on a disk.
local function on_disk(path)
  local file = io.open(path, "rb")
  if not file then return nil end
  file:close()
  return jit.os == "Windows" and path:gsub("/", "\\") or path
end

---@return string? path, string? problem
return function()
  if not package.loaded.jit then return nil, "the package's libraries: they need LuaJIT" end
  local love = package.loaded.love
  -- LuaJIT takes phones for Linux and macOS.
  local system = love and (love._os == "Android" or love._os == "iOS") and love._os or jit.os
  local missing = ("the package: it has no library for %s on %s"):format(system, jit.arch)
  if not SYSTEMS[system] then return nil, missing end

  local file = ("%slib/%s-%s"):format(folder, PROCESSORS[jit.arch] or jit.arch, SYSTEMS[system])
  if love and love.filesystem and love.filesystem.getInfo(file) then
    local path = on_disk(love.filesystem.getRealDirectory(file) .. "/" .. file)
    if path then return path end
    return extract(love.filesystem, file)
  end
  local path = on_disk(file)
  if path then return path end
  return nil, ("%s (%s)"):format(missing, file)
end
