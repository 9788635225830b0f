function love.conf(t)
  t.identity = "logic-cells-arena"
  t.window.title = "d20 arena"
  t.window.width, t.window.height = 1040, 620
  t.modules.audio, t.modules.sound, t.modules.joystick, t.modules.physics = false, false, false, false
end
