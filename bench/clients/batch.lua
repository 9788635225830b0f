-- Times a game's batch of twenty operations, from the call to its callback, and prints the seconds that each took.
-- Arguments: how many of the twenty are writes, and how many batches to send.

local LogicCells = require("logic_cells")
local now = require("socket").gettime

local writes, batches = tonumber(arg[1]), tonumber(arg[2])
local cells = LogicCells.connect({ on_error = function(failure) error(tostring(failure)) end })

cells:batteries().install("d20-combat", "arena")
for unit = 1, 20 do
  cells:assert("arena", { { type = "entity", name = "orc" .. unit, attributes = { ac = 13, damage_bonus = 3 } } })
end
LogicCells.run()

for tick = 1, batches do
  local ops = {}
  for unit = 1, 20 do
    local orc = "orc" .. unit
    ops[unit] = unit <= writes
      and { op = "assert", replace = true, facts = { { entity = orc, attribute = "hp", value = tick } } }
      or { op = "query", prolog = "hits_ac(A, T, 17), d20_damage(A, T, 5, D)", bindings = { A = orc, T = "orc1" } }
  end
  local start = now()
  cells:batch("arena", ops, function(results)
    print(now() - start)
    assert(results[20].asserted_count == 1 or results[20].results[1].D == 8)
  end)
  LogicCells.run()
end
