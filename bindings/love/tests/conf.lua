function love.conf(config)
  config.identity = "cullis-test"
  for module in pairs(config.modules) do config.modules[module] = module == "event" or module == "thread" end
end

-- The usual error screen would wait for a key for ever.
function love.errorhandler(message)
  io.stderr:write(debug.traceback(tostring(message)), "\n")
  os.exit(1)
end
