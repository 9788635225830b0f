function love.conf(t)
  t.identity = "logic-cells-tests"
  for _, module in ipairs({ "window", "graphics", "audio", "sound", "joystick" }) do
    t.modules[module] = false
  end
end
