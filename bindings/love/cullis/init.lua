-- Cullis for LÖVE and LuaJIT. This folder works under any name and path: its modules ask for each other as
-- `cullis.NAME`, and the `require` that they get from here answers with the file beside this one.

if not setfenv then error("cullis: this package is for LÖVE and LuaJIT; " .. _VERSION .. " needs the rock", 0) end

local source = debug.getinfo(1, "S").source
local folder = source:match("^@(.*[/\\])") or ""
local love = package.loaded.love
local is_in_game = love and love.filesystem and love.filesystem.getInfo(folder .. "init.lua")
-- Errors name the first caller outside the binding, which check.lua tells by a chunk name that has `cullis` in it.
local chunk_prefix = "@" .. folder .. (folder:find("cullis[/\\]$") and "" or "cullis.")
local own_name = tostring(... or "cullis"):gsub("[/.]init$", "")

---@param path string
---@return string?
local function read(path)
  if is_in_game then return (love.filesystem.read(path)) end
  local file = io.open(path, "rb")
  if not file then return nil end
  local text = file:read("*a")
  file:close()
  return text
end

-- Each global is copied at its first use, as the interpreter would be slow to follow __index every time.
local environment = setmetatable({}, {
  __index = function(globals, name)
    globals[name] = _G[name]
    return _G[name]
  end,
})
local modules = {}

---@param name string
---@return any
function environment.require(name)
  local module = name:match("^cullis%.(.+)")
  -- The C module of that name is the host's, or one that is installed apart from this folder.
  if not module or module == "native" then return require(name) end
  if modules[module] == nil then
    local file = module:gsub("%.", "/") .. ".lua"
    local text = read(folder .. file)
    if not text then error(("cullis: %s is missing; copy the package's whole folder"):format(folder .. file), 0) end
    local chunk = assert(loadstring(text, chunk_prefix .. file))
    modules[module] = setfenv(chunk, environment)(name) or true
    package.loaded[own_name .. "." .. module] = modules[module]
  end
  return modules[module]
end

return (environment.require("cullis.api"))
