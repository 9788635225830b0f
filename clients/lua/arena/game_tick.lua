-- The game owns the tick. It keeps the world and rolls the dice; each tick, one batch tells the cell what changed and
-- asks for its rulings.

local CELL = "arena"

local UNITS = "begin_wave(Wave) -> standing(Id, Kind, Turn, X, Y, HP, Max), dice(Id, Count, Sides)"

local function roll(count, sides)
  local sum = 0
  for _ = 1, count do
    sum = sum + love.math.random(sides)
  end
  return sum
end

return function(cells, world)
  local match = { cell = CELL, files = { "rules.pl" }, title = "The game owns the tick" }
  local changed, ticks, waiting = {}, 0, false

  local function begin_wave(wave)
    waiting = true
    cells:query(CELL, UNITS, { Wave = wave }, function(rows, failure)
      waiting = false
      if failure then
        return
      elseif #rows == 0 then
        world.outcome = "won"
        return
      end
      world.wave, world.outcome, world.units, changed = wave, "playing", {}, {}
      for _, row in ipairs(rows) do
        world.units[row.Id] = {
          kind = row.Kind, turn = row.Turn, x = row.X, y = row.Y, hp = row.HP, max = row.Max,
          dice = { row.Count, row.Sides },
        }
      end
    end)
  end

  local function is_taken(x, y)
    for _, unit in pairs(world.units) do
      if unit.x == x and unit.y == y then
        return true
      end
    end
    return false
  end

  -- A tick's rulings are all made on the world as it was, so an earlier one may have overtaken this one.
  local function carry_out(id, d20, ruling)
    local unit, outcome = world.units[id], ruling[1]
    if not unit then
      return
    elseif outcome == "move" then
      if not is_taken(ruling[2], ruling[3]) then
        unit.x, unit.y, changed[id] = ruling[2], ruling[3], true
      end
      return
    end
    local target_id, damage = ruling[2], ruling[3]
    local target = world.units[target_id]
    world:blow(id, target_id, d20, outcome, damage)
    target.hp, changed[target_id] = math.max(0, target.hp - damage), true
    if target.hp == 0 and target_id == "hero" then
      world.outcome = "lost"
    elseif target.hp == 0 then
      world.units[target_id] = nil
    end
  end

  local function changes()
    local ops = {}
    for id in pairs(changed) do
      local unit = world.units[id]
      if unit then
        local place = { Id = id, X = unit.x, Y = unit.y }
        local hp = { type = "attribute", entity = id, attribute = "hp", value = unit.hp }
        table.insert(ops, { op = "query", prolog = "assertz(grid_pos(Id, X, Y))", bindings = place })
        table.insert(ops, { op = "assert", facts = { hp }, replace = true })
      else
        table.insert(ops, { op = "query", prolog = "leave(Id)", bindings = { Id = id } })
      end
    end
    return ops
  end

  function match.start()
    begin_wave(1)
  end

  function match.tick(heading)
    if waiting or world.outcome ~= "playing" then
      return
    end
    ticks = ticks + 1
    local actors, monsters = { heading and "hero" or nil }, 0
    for id, unit in pairs(world.units) do
      monsters = monsters + (id == "hero" and 0 or 1)
      actors[#actors + 1] = unit.turn == ticks % 3 and id or nil
    end
    if monsters == 0 then
      return begin_wave(world.wave + 1)
    elseif #actors == 0 then
      return
    end
    local ops = changes()
    local first_ruling = #ops + 1
    for _, id in ipairs(actors) do
      local dice = { Id = id, Heading = heading or { 0, 0 }, D20 = roll(1, 20) }
      dice.Rolled = roll(unpack(world.units[id].dice))
      table.insert(ops, { op = "query", prolog = "ruling(Id, Heading, D20, Rolled, Ruling)", bindings = dice })
    end
    waiting = true
    cells:batch(CELL, ops, function(results, failure)
      waiting = false
      -- After a failure the changes are still to be told.
      changed = failure and changed or {}
      for index = first_ruling, #results do
        local answer, asked = results[index].results[1], ops[index].bindings
        if answer then
          carry_out(asked.Id, asked.D20, answer.Ruling)
        end
      end
    end)
  end

  return match
end
