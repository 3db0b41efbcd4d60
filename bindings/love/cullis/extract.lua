-- No system loads a library from inside a .love file or a fused game, so this copies it to the save directory.

local FOLDER = "cullis-cache"

---Only keeps versions apart: whether a copy is sound is decided by comparing all of it.
---@param bytes string
---@return string
local function digest(bytes)
  local hash = 0
  for i = 1, #bytes, 4 do
    local a, b, c, d = bytes:byte(i, i + 3)
    hash = (hash * 65599 + a + (b or 0) * 2 ^ 8 + (c or 0) * 2 ^ 16 + (d or 0) * 2 ^ 24) % 2147483647
  end
  return ("%08x"):format(hash)
end

---@class cullis.SystemFiles
---@field rename fun(from: string, to: string): any, string?
---@field loadable fun(path: string): string?, string?

---LÖVE's paths are UTF-8, but Lua gives them to Windows as a code page, which breaks on a user named Zoë.
---@return cullis.SystemFiles
local function windows_files()
  local ffi = require("ffi")
  ffi.cdef([[
    int cullis_widen(unsigned, uint32_t, const char *, int, uint16_t *, int) __asm__("MultiByteToWideChar");
    int cullis_move_file(const uint16_t *, const uint16_t *, uint32_t) __asm__("MoveFileExW");
    void *cullis_load_library(const uint16_t *) __asm__("LoadLibraryW");
  ]])
  local UTF8, REPLACE_EXISTING = 65001, 1
  local function wide(path)
    local units = ffi.new("uint16_t[?]", #path + 1)
    ffi.C.cullis_widen(UTF8, 0, (path:gsub("/", "\\")), -1, units, #path + 1)
    return units
  end
  return {
    rename = function(from, to)
      return ffi.C.cullis_move_file(wide(from), wide(to), REPLACE_EXISTING) ~= 0, "Windows would not rename it"
    end,
    -- Once it is loaded, its bare name finds it.
    loadable = function(path)
      if ffi.C.cullis_load_library(wide(path)) ~= nil then return path:match("[^/]*$") end
      return nil, path .. ": Windows would not load it"
    end,
  }
end

---@param filesystem table love.filesystem
---@param file string
---@return string? path, string? problem
return function(filesystem, file)
  local system = jit.os == "Windows" and windows_files() or { rename = os.rename, loadable = tostring }
  local bytes, problem = filesystem.read(file)
  if not bytes then return nil, ("%s: %s"):format(file, problem) end
  local copy = ("%s/cullis-%s.%s"):format(FOLDER, digest(bytes), file:match("%w+$"))
  local saves = filesystem.getSaveDirectory() .. "/"

  if filesystem.read(copy) ~= bytes then
    -- Another thread or run of the game may be loading the copy, so it appears whole or not at all.
    local draft = ("%s.%s"):format(copy, digest(tostring({}) .. os.time() .. os.clock()))
    filesystem.createDirectory(FOLDER)
    local is_done
    is_done, problem = filesystem.write(draft, bytes)
    if is_done then problem = select(2, system.rename(saves .. draft, saves .. copy)) end
    filesystem.remove(draft)
    if filesystem.read(copy) ~= bytes then
      return nil, ("%s: could not copy it to %s: %s"):format(file, saves .. FOLDER, tostring(problem))
    end
  end
  return system.loadable(saves .. copy)
end
