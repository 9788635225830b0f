-- Draws the world.

local graphics = love.graphics

local SQUARE, LEFT, TOP, PANEL = 56, 24, 68, 776
local INK, DIM, GOLD = { 0.93, 0.92, 0.88 }, { 0.6, 0.62, 0.68 }, { 1, 0.8, 0.3 }
local BLUE, RED, GREEN = { 0.36, 0.62, 0.95 }, { 0.93, 0.42, 0.38 }, { 0.45, 0.8, 0.45 }
local BANNERS = { connecting = "Connecting…", won = "The arena is yours", lost = "You have fallen" }

local small, normal, large = graphics.newFont(11), graphics.newFont(14), graphics.newFont(22)
local view, places = {}, {}

local function write(text, font, colour, x, y, width, align)
  graphics.setFont(font)
  graphics.setColor(colour)
  graphics.printf(text, math.floor(x), math.floor(y), width, align)
end

local function corner(x, y)
  return LEFT + (x - 1) * SQUARE, TOP + (y - 1) * SQUARE
end

local function name(kind)
  return (kind:gsub("^.*_", ""))
end

local function floor(world)
  for x = 1, world.width or 0 do
    for y = 1, world.height do
      local left, top = corner(x, y)
      local shade = world.pillars[x .. "," .. y] and 0.42 or 0.17 + (x + y) % 2 * 0.025
      graphics.setColor(shade, shade * 1.03, shade * 1.2)
      graphics.rectangle("fill", left + 1, top + 1, SQUARE - 2, SQUARE - 2, 4)
    end
  end
end

local function units(world)
  local glide = math.min(1, love.timer.getDelta() * 18)
  for id, unit in pairs(world.units) do
    local place = places[id] or { x = unit.x, y = unit.y }
    places[id], place.x, place.y = place, place.x + (unit.x - place.x) * glide, place.y + (unit.y - place.y) * glide
    local left, top = corner(place.x, place.y)
    graphics.setColor(id == "hero" and BLUE or RED)
    graphics.circle("fill", left + SQUARE / 2, top + 25, 15, 40)
    write(unit.hp, normal, { 0.08, 0.08, 0.1 }, left, top + 17, SQUARE, "center")
    write(name(unit.kind), small, INK, left - 8, top + 41, SQUARE + 16, "center")
    graphics.setColor(0, 0, 0, 0.6)
    graphics.rectangle("fill", left + 8, top + 3, SQUARE - 16, 4)
    graphics.setColor(GREEN)
    graphics.rectangle("fill", left + 8, top + 3, (SQUARE - 16) * unit.hp / unit.max, 4)
  end
end

local function blows(world)
  write("d20", small, DIM, PANEL, TOP, 26, "right")
  for index, blow in ipairs(world.blows) do
    local missed, y = blow.outcome == "miss", TOP - 8 + index * 30
    local colour = missed and DIM or blow.outcome == "critical" and GOLD or blow.by_hero and BLUE or RED
    local text = missed and "%s misses %s" or "%s hits %s for %d"
    write(blow.d20, normal, colour, PANEL, y, 26, "right")
    write(text:format(name(blow.by), name(blow.at), blow.damage), normal, colour, PANEL + 38, y, 220)
    local age = love.timer.getTime() - blow.time
    if age < 0.5 then
      local left, top = corner(blow.x, blow.y)
      local fading = { colour[1], colour[2], colour[3], 1 - age * 2 }
      write(missed and "miss" or "-" .. blow.damage, normal, fading, left, top - 14 - age * 50, SQUARE, "center")
    end
  end
end

function view.draw(world, title, trouble)
  graphics.clear(0.09, 0.095, 0.12)
  write(world.wave > 0 and "Wave " .. world.wave or "d20 arena", large, INK, LEFT, 22, 300)
  write(title, normal, DIM, LEFT, 29, 13 * SQUARE, "right")
  floor(world)
  units(world)
  blows(world)
  local help = "Arrows or WASD move. Walk into a monster to attack. R starts again."
  write(trouble or help, normal, trouble and RED or DIM, LEFT, 582, 990)
  if BANNERS[world.outcome] then
    graphics.setColor(0, 0, 0, 0.7)
    graphics.rectangle("fill", LEFT, TOP + 4 * SQUARE, 13 * SQUARE, SQUARE)
    write(BANNERS[world.outcome], large, GOLD, LEFT, TOP + 4 * SQUARE + 15, 13 * SQUARE, "center")
  end
end

return view
