-- Plays a scene in LÖVE, with no window.

local frame = require("tests.scenes")(function()
  local client = require("logic_cells")
  return client, client.update
end)

function love.update()
  if frame() then
    love.event.quit()
  end
end
