-- A d20 arena whose rules are in a cell.
--
--   love clients/lua/arena [game|cell] [--demo] [--screenshot FILE]
--
-- `game` or `cell` says who owns the tick. `--demo` plays by itself. With `--screenshot` it plays into the second
-- wave, writes a picture and ends.

-- The client is in the folder above. A game of your own holds a copy, and needs no such line.
package.path = ("%s/../?.lua;%s/../?/init.lua;"):format(love.filesystem.getSource(), love.filesystem.getSource())
  .. package.path

local LogicCells = require("logic_cells")
local view = require("view")

local KEYS = {
  left = { -1, 0 }, right = { 1, 0 }, up = { 0, -1 }, down = { 0, 1 },
  a = { -1, 0 }, d = { 1, 0 }, w = { 0, -1 }, s = { 0, 1 },
}

local world = require("world").new(0.2)
local options, tapped, clock = {}, {}, 0
local cells, match, trouble

-- Calls take effect in order, so none needs to wait for the one before.
local function start()
  if trouble and trouble.code == "unauthorized" then
    cells:new_identity()
  end
  trouble, world.blows, world.outcome = nil, {}, "connecting"
  cells:batteries().install({ "d20-combat", "d20-grid", "d20-monsters" }, match.cell)
  for _, file in ipairs(match.files) do
    cells:call("logic.import", { namespace = match.cell, source = file, prolog = love.filesystem.read(file) })
  end
  cells:query(match.cell, "arena_size(Width, Height), grid_blocked(X, Y)", function(rows)
    for _, row in ipairs(rows) do
      world.width, world.height, world.pillars[row.X .. "," .. row.Y] = row.Width, row.Height, true
    end
  end)
  match.start()
end

-- A tap between two ticks counts as much as a key that is held.
local function heading()
  local dx, dy = 0, 0
  for key, way in pairs(KEYS) do
    if tapped[key] or love.keyboard.isScancodeDown(key) then
      dx, dy = dx + way[1], dy + way[2]
    end
  end
  tapped = {}
  return (dx ~= 0 or dy ~= 0) and { dx, dy } or nil
end

local function take_screenshot(path)
  love.graphics.captureScreenshot(function(image)
    local file = assert(io.open(path, "wb"))
    file:write(image:encode("png"):getString())
    file:close()
    love.event.quit(trouble and 1 or 0)
  end)
end

function love.load(arguments)
  for index, argument in ipairs(arguments) do
    options[argument] = arguments[index + 1] or true
  end
  cells = LogicCells.connect({ agent_name = "arena", on_error = function(failure)
    trouble = trouble or failure
    print(failure)
  end })
  match = require(options.cell and "cell_tick" or "game_tick")(cells, world)
  start()
end

function love.keypressed(_, key)
  tapped[key] = true
  if key == "r" then
    start()
  elseif key == "escape" then
    love.event.quit()
  end
end

function love.update(seconds)
  LogicCells.update()
  clock = clock + seconds
  local screenshot = options["--screenshot"]
  if clock >= world.tick_seconds then
    clock = clock % world.tick_seconds
    match.tick((options["--demo"] or screenshot) and world:towards_a_monster() or heading())
  end
  if screenshot and (trouble or world.outcome == "lost" or world.blows[1] and world.blows[1].wave > 1) then
    take_screenshot(screenshot)
  end
end

function love.draw()
  view.draw(world, match.title, trouble and tostring(trouble))
end
