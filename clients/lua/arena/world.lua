-- What is drawn. Either arrangement fills it in.

local World = {}
World.__index = World

local KEPT_BLOWS = 14

function World.new(tick_seconds)
  return setmetatable({
    tick_seconds = tick_seconds,
    outcome = "connecting", -- and then "playing", "won" or "lost"
    wave = 0,
    pillars = {},
    units = {}, -- by id: kind, x, y, hp and max
    blows = {}, -- the newest first
  }, World)
end

function World:blow(id, target_id, d20, outcome, damage)
  local unit, target = self.units[id], self.units[target_id]
  if unit and target then
    table.insert(self.blows, 1, {
      by = unit.kind, at = target.kind, x = target.x, y = target.y, by_hero = id == "hero", wave = self.wave,
      d20 = d20, outcome = outcome, damage = damage, time = love.timer.getTime(),
    })
    self.blows[KEPT_BLOWS + 1] = nil
  end
end

--- A heading towards the nearest monster, for the demonstration.
function World:towards_a_monster()
  local hero, heading, least = self.units.hero, nil, math.huge
  for dx = -1, 1 do
    for dy = -1, 1 do
      for id, unit in pairs(hero and self.units or {}) do
        local x, y = hero.x + dx, hero.y + dy
        local far = (unit.x - x) ^ 2 + (unit.y - y) ^ 2
        if id ~= "hero" and far < least and not self.pillars[x .. "," .. y] then
          heading, least = { dx, dy }, far
        end
      end
    end
  end
  return heading
end

return World
