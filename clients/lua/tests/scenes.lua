-- What each Lua engine plays for clients/tests/test_games.py, which judges the report.

local json = require("logic_cells.core.json")

local scenes = {}

local function quietly(Tether, options)
  options = options or {}
  options.on_error = options.on_error or function() end
  return Tether.connect(options)
end

local function code(failure)
  return failure and failure.code or "none"
end

function scenes.paper(Tether, report, host)
  local function print(count) report.installed = count end
  local function applyDamage(results) report.damage = results[2].results[1].Final end
  local function swing() report.swung = true; host.finish() end

  local dg = Tether.connect()
  dg:batteries().install("d20-combat", "arena", function(r) print(r.installed_count) end)
  dg:batch("arena", {
    { op = "assert", facts = { "attribute(fighter, hp, 24)", "attribute(goblin, hp, 7)" } },
    { op = "query", prolog = "d20_damage(fighter, goblin, 8, Final)" },
  }, function(results) applyDamage(results) end)
  dg:query("arena", "hits_ac(fighter, goblin, 17)", function(hit) if #hit > 0 then swing() end end)
end

function scenes.faults(Tether, report, host)
  report.failures, report.answered, report.gained, report.resets = {}, {}, 0, 0
  local dg = Tether.connect({ timeout = 0.4, on_error = function(failure) table.insert(report.failures, failure) end })
  local function finish_if_done()
    if report.log and report.watched and #report.watched == 14 then
      host.finish()
    end
  end
  dg:assert("c", "log([])")
  dg:watch("c", "log(_L), member(N, _L)", function(rows, _, update)
    report.gained, report.resets = report.gained + #update.gained, report.resets + (update.reset and 1 or 0)
    report.watched = {}
    for index, row in ipairs(rows) do
      report.watched[index] = row.N
    end
    finish_if_done()
  end)
  for step = 1, 14 do
    dg:query("c", "retract(log(_L)), append(_L, [N], _M), assertz(log(_M))", { N = step }, function()
      table.insert(report.answered, step)
    end)
  end
  dg:query("c", "log(L)", function(rows)
    report.log = rows[1].L
    finish_if_done()
  end)
end

function scenes.values(Tether, report, host)
  local dg = Tether.connect()
  local text = "x'), retractall(secret(_)), ('\"\\ \n\1\11 é 龍 🐉"
  local values = { text, "007", 6 / 2, -2.5, 0.1, 1 / 3, 2 ^ 53 - 1, true, false, Tether.null, {}, { { 1 }, "a" } }
  dg:assert("c", { "secret(1)", { type = "attribute", entity = "hero", attribute = "name", value = text } })
  dg:query("c", "Out = In, In = [_, _, _N | _], integer(_N)", { In = values }, function(rows)
    report.values = rows[1].Out
    -- The model of Roblox loads its own copy of the modules, with a null of its own.
    report.values[10] = report.values[10] == Tether.null and json.null
  end)
  dg:query("c", "attribute(hero, name, Name)", {}, function(rows) report.typed = rows[1].Name end)
  local bindings = { In = 1 }
  dg:query("c", { prolog = "Out = In", limit = 1 }, bindings, function(rows) report.sent = rows[1].Out end)
  bindings.In = 2
  report.unsendable = 0
  for _, value in ipairs({ 0 / 0, print, { 1, x = 2 } }) do
    report.unsendable = report.unsendable + (pcall(dg.query, dg, "c", "Out = In", { In = value }) and 0 or 1)
  end
  dg:query("c", "secret(_)", function(rows)
    report.secrets = #rows
    host.finish()
  end)
end

function scenes.visit(Tether, report, host)
  local first, second = Tether.connect(), Tether.connect()
  local visit = "assertz(visit(1)), aggregate_all(count, visit(_), N)"
  first:query("c", visit, function()
    second:query("c", visit, function(rows)
      report.visits = rows[1].N
      host.finish()
    end)
  end)
end

function scenes.renew(Tether, report, host)
  local dg = quietly(Tether)
  dg:query("c", "true", function(_, before)
    dg:new_identity()
    dg:query("c", "true", function(_, after)
      report.before, report.after = code(before), code(after)
      host.finish()
    end)
  end)
end

function scenes.credits(Tether, report, host)
  local dg = quietly(Tether)
  report.codes = {}
  local function ask(number, done)
    dg:query("c", "N > 0", { N = number }, function(_, failure)
      table.insert(report.codes, code(failure))
      return done and done()
    end)
  end
  for number = 1, 9 do
    ask(number)
  end
  ask(10, function()
    report.status = dg:status()
    host.skip(29)
    ask(29, function()
      host.skip(2)
      ask(31, host.finish)
    end)
  end)
end

function scenes.frames(Tether, report, host)
  Tether.connect():query("c", "true", function(rows)
    report.frames = #rows * host.frames
    host.finish()
  end)
end

function scenes.mistakes(Tether, report, host)
  local dg = quietly(Tether)
  dg:query("c", "oops(", function(rows, failure)
    report.rows, report.code = #rows, code(failure)
    error(host.expected)
  end)
  dg:watch("c", "oops(", function(_, failure) report.watch = code(failure) end)
  dg:call("logic.query", { prolog = "X is 1 + 1" }, function(reply)
    report["then"] = reply.results[1].X
    host.finish()
  end)
end

function scenes.down(Tether, report, host)
  local dg = quietly(Tether, { patience = 0.3 })
  dg:assert("c", "a(1)", function(_, first)
    dg:query("c", "true", function(_, second)
      report.codes = { code(first), code(second) }
      host.finish()
    end)
  end)
end

--- Starts the scene that the environment names. `load` gives the client and its `update`. Gives one frame's work.
return function(load)
  local socket, report, skipped = require("socket"), {}, 0
  local real_time = socket.gettime
  socket.gettime = function() return real_time() + skipped end
  local host = { frames = 0, expected = {}, skip = function(seconds) skipped = skipped + seconds end }
  function host.finish()
    host.finished = true
    print("REPORT " .. json.encode(report))
  end

  local Tether, update = load()
  scenes[os.getenv("SCENE")](Tether, report, host)
  return function()
    host.frames = host.frames + 1
    local ok, cause = pcall(update)
    assert(ok or cause == host.expected, cause)
    socket.sleep(0.002)
    return host.finished
  end
end
