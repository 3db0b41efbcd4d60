-- A stand-in for love.filesystem, for systems whose LÖVE does not run here. It offers the current folder as if that
-- were inside a .love file. `../saves` leads to the save directory, whose file `where` has its real path.

local SAVES = "../saves/"

local function read(path)
  local file = io.open(SAVES .. path, "rb") or io.open(path, "rb")
  if not file then return nil, "no such file" end
  local bytes = file:read("*a")
  file:close()
  return bytes
end

local function write(path, bytes)
  local file = assert(io.open(SAVES .. path, "wb"))
  file:write(bytes)
  return file:close()
end

package.loaded.love = {
  filesystem = {
    read = read,
    write = write,
    getInfo = read,
    remove = function(path) return os.remove(SAVES .. path) end,
    createDirectory = function() end,
    getRealDirectory = function() return "game.love" end,
    getSource = function() return "game.love" end,
    getSourceBaseDirectory = function() return "." end,
    getSaveDirectory = function() return (assert(read("where")):gsub("\n", "")) end,
  },
}
