-- Races Cullis against plain Lua. The contenders take turns, and each figure is the median of the rounds.
-- It fails if they do not do the same work, to within a tenth.

local cullis = require("cullis")

local WARM_UP, ROUNDS, FRAMES = 240, 11, 60

local host = jit and (jit.status() and "LuaJIT" or "LuaJIT -joff") or _VERSION

local function race(scene)
  local runners = {}
  for i, contender in ipairs(scene.contenders) do
    local game, frame = contender[2]()
    runners[i] = { name = contender[1], game = game, frame = frame, times = {} }
    for _ = 1, WARM_UP do frame() end
  end
  collectgarbage()
  for round = 1, ROUNDS do
    for _, runner in ipairs(runners) do
      local start = os.clock()
      for _ = 1, FRAMES do runner.frame() end
      runner.times[round] = (os.clock() - start) / FRAMES
    end
  end
  return runners
end

for _, scene in ipairs({ require("survivors"), require("landscape"), (require("sorting")) }) do
  local runners, line = race(scene), ("%-13s %-4s %-14s"):format(host, cullis.transport, scene.name)
  for _, runner in ipairs(runners) do
    table.sort(runner.times)
    runner.median = runner.times[(ROUNDS + 1) / 2]
    line = line .. ("  %s %.0f us"):format(runner.name, runner.median * 1e6)
    if runner ~= runners[1] then line = line .. (" (%.2fx)"):format(runner.median / runners[1].median) end
  end
  line = line .. "; a frame has"
  for _, counter in ipairs(scene.counters) do
    local ours = runners[1].game[counter]
    line = line .. (" %.0f %s"):format(ours / (WARM_UP + ROUNDS * FRAMES), counter)
    for _, runner in ipairs(runners) do
      local theirs = runner.game[counter]
      assert(math.abs(theirs / ours - 1) < 0.1, ("%s has %d %s, not %d"):format(runner.name, theirs, counter, ours))
    end
  end
  print(line)
end
