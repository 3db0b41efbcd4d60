function love.conf(config)
  config.identity = "cullis-demo"
  config.window.title = "Cullis"
  config.window.width, config.window.height, config.window.resizable = 1200, 675, true
  config.modules.audio, config.modules.sound, config.modules.joystick = false, false, false
end

-- The usual error screen would wait for a key for ever.
if arg[2] == "--tour" then
  function love.errorhandler(message)
    io.stderr:write(debug.traceback(tostring(message)), "\n")
    os.exit(1)
  end
end
