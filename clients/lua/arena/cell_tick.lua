-- The cell owns the tick. The world, the dice and the loop are in engine.pl; this sends the player's wish, and draws
-- what it is told.

local CELL = "living_arena"

-- The schedule runs out soon after the player leaves, so it is set again now and then.
local STEPS, RENEW_TICKS = 300, 3

return function(cells, world)
  local match = { cell = CELL, files = { "rules.pl", "engine.pl" }, title = "The cell owns the tick" }
  local ticks, watch = 0, nil

  local function show(rows, failure, update)
    if failure then
      return
    end
    -- Blows first, while those whom they felled are still on the floor.
    for _, row in ipairs(update.reset and {} or update.gained) do
      if row.Thing[1] == "blow" then
        world:blow(unpack(row.Thing, 3))
      end
    end
    world.units = {}
    for _, row in ipairs(rows) do
      local thing = row.Thing
      if thing[1] == "match" then
        world.wave, world.outcome = thing[2], thing[3]
      elseif thing[1] == "unit" then
        world.units[thing[2]] = { kind = thing[3], x = thing[4], y = thing[5], hp = thing[6], max = thing[7] }
      end
    end
  end

  local function set(tool, name, arguments)
    arguments.namespace, arguments.name = CELL, name
    cells:call(tool, arguments)
  end

  function match.start()
    cells:query(CELL, "start")
    set("triggers.set", "bury", { when = "fallen(Id)", ["then"] = "bury(Id)" })
    set("triggers.set", "next_wave", { when = "cleared(Wave)", ["then"] = "next_wave(Wave)" })
    if watch then
      watch.stop()
    end
    watch = cells:watch(CELL, "drawn(Thing)", show)
  end

  function match.tick(heading)
    if world.outcome ~= "playing" or cells:pending() > 0 then
      return
    elseif heading then
      cells:query(CELL, "steer(DX, DY)", { DX = heading[1], DY = heading[2] })
    end
    if ticks % RENEW_TICKS == 0 then
      set("schedules.set", "step", { every = world.tick_seconds, times = STEPS, ["then"] = "step" })
    end
    ticks = ticks + 1
  end

  return match
end
