-- The side panel: live graphs, the heat map's scale and the keys. Also the notice beside it.

local panel = { WIDTH = 280 }

local MARGIN, SAMPLES = 20, 120
local INNER = panel.WIDTH - 2 * MARGIN
local ON, OFF, TEXT, DIM = { 0.3, 0.85, 0.65 }, { 0.95, 0.42, 0.38 }, { 0.92, 0.94, 0.98 }, { 0.58, 0.62, 0.72 }
local HEAT = { { 0.2, 0.25, 0.8 }, { 0.6, 0.25, 0.8 }, { 0.98, 0.35, 0.4 }, { 1, 0.68, 0.2 }, { 1, 1, 0.75 } }
local SLOWEST, FASTEST = 7.5, 60
local GRAPHS = {
  { field = "seconds", title = "update time", format = "%.2f ms", scale = 1000 },
  { field = "updated", title = "fish updated", format = "%d", scale = 1 },
  { field = "drawn", title = "fish drawn", format = "%d", scale = 1 },
}
local KEYS = {
  { "C", "Cullis on or off" },
  { "M", "smooth motion on or off" },
  { "Q  E", "less or more budget" },
  { "H  V", "heat map, voxels" },
  { "R", "record, for cullis-replay" },
  { "WASD", "or drag; wheel zooms" },
}

local history, newest = {}, 0
local small, large

function panel.load()
  small, large = love.graphics.newFont(14), love.graphics.newFont(26)
end

---@param rate number In hertz.
---@return number red, number green, number blue
function panel.heat(rate)
  local place = math.min(math.max(math.log(rate / SLOWEST) / math.log(FASTEST / SLOWEST), 0), 0.999) * (#HEAT - 1)
  local from, to, share = HEAT[math.floor(place) + 1], HEAT[math.floor(place) + 2], place % 1
  return from[1] + (to[1] - from[1]) * share, from[2] + (to[2] - from[2]) * share, from[3] + (to[3] - from[3]) * share
end

---@param demo Demo
function panel.record(demo)
  newest = newest % SAMPLES + 1
  local sample = history[newest] or {}
  sample.color, sample.seconds = demo.uses_cullis and ON or OFF, demo.seconds
  sample.updated, sample.drawn = demo.updated, demo.drawn
  history[newest] = sample
  if newest % 30 == 0 then love.window.setTitle(("Cullis: %d frames a second"):format(love.timer.getFPS())) end
end

---@param y number
---@param left string
---@param right string
local function row(y, left, right)
  love.graphics.setColor(DIM)
  love.graphics.print(left, MARGIN, y)
  love.graphics.setColor(TEXT)
  love.graphics.printf(right, MARGIN, y, INNER, "right")
end

---@param y number
---@param graph table
local function draw_graph(y, graph)
  local height, width, peak = 62, INNER / SAMPLES, 1e-9
  for _, sample in ipairs(history) do
    peak = math.max(peak, sample[graph.field])
  end
  row(y, graph.title, graph.format:format(history[newest][graph.field] * graph.scale))
  love.graphics.setColor(1, 1, 1, 0.05)
  love.graphics.rectangle("fill", MARGIN, y + 22, INNER, height)
  for i, sample in ipairs(history) do
    local bar, age = math.max(sample[graph.field] / peak * height, 1), (newest - i) % SAMPLES
    love.graphics.setColor(sample.color)
    love.graphics.rectangle("fill", MARGIN + INNER - (age + 1) * width, y + 22 + height - bar, width, bar)
  end
end

---@param y number
local function draw_scale(y)
  row(y, "refresh rate", "")
  for x = 0, INNER - 1 do
    love.graphics.setColor(panel.heat(SLOWEST * (FASTEST / SLOWEST) ^ (x / INNER)))
    love.graphics.rectangle("fill", MARGIN + x, y + 22, 1, 12)
  end
  row(y + 38, SLOWEST .. " Hz", FASTEST .. " Hz")
end

---@param demo Demo
---@param total integer
function panel.draw(demo, total)
  love.graphics.setColor(0.06, 0.07, 0.12)
  love.graphics.rectangle("fill", 0, 0, panel.WIDTH, love.graphics.getHeight())
  love.graphics.setFont(large)
  love.graphics.setColor(demo.uses_cullis and ON or OFF)
  love.graphics.print(demo.uses_cullis and "Cullis on" or "Cullis off", MARGIN, 18)
  love.graphics.setFont(small)
  row(62, "fish in the sea", tostring(total))
  row(82, "budget for updates", ("%g ms"):format(demo.budget * 1000))
  row(102, "smooth motion", demo.is_smooth and "on" or "off")
  row(122, "in the net (a query)", demo.uses_cullis and tostring(#demo.net.fishes) or "")
  for i, graph in ipairs(GRAPHS) do
    draw_graph(58 + 100 * i, graph)
  end
  draw_scale(460)
  for i, key in ipairs(KEYS) do
    row(512 + 22 * i, key[1], key[2])
  end
end

---Along the top of the sea.
---@param text? string
---@param is_recording boolean
function panel.draw_notice(text, is_recording)
  if not text then return end
  local width = love.graphics.getWidth() - panel.WIDTH
  local _, lines = small:getWrap(text, width - 2 * MARGIN)
  love.graphics.setColor(0.06, 0.07, 0.12, 0.9)
  love.graphics.rectangle("fill", panel.WIDTH, 0, width, #lines * small:getHeight() + MARGIN)
  love.graphics.setColor(is_recording and OFF or TEXT)
  love.graphics.printf(text, panel.WIDTH + MARGIN, MARGIN / 2, width - 2 * MARGIN)
end

return panel
