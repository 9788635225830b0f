-- A goal's answers, or a cell's commits, followed by long poll from one revision to the next.

local json = script and require(script.Parent.json) or require("logic_cells.core.json")

local WAIT_SECONDS = 20
local PASSING = {
  insufficient_credits = true, outcome_unknown = true, unavailable = true, rate_limited = true, queue_full = true,
  cancelled = true, store_unavailable = true,
}

-- The rows after an update. They are counted, since two rows that differ in the cell, as 1 and 1.0, may not here.
local function updated(rows, update)
  local lost, kept = {}, {}
  for _, row in ipairs(update.lost or {}) do
    local text = json.encode(row)
    lost[text] = (lost[text] or 0) + 1
  end
  for _, row in ipairs(update.reset and {} or rows) do
    if (lost[row.text] or 0) > 0 then
      lost[row.text] = lost[row.text] - 1
    else
      kept[#kept + 1] = row
    end
  end
  for _, row in ipairs(update.gained or {}) do
    kept[#kept + 1] = { text = json.encode(row), value = row }
  end
  return kept
end

local function values(rows)
  local list = {}
  for index, row in ipairs(rows) do
    list[index] = row.value
  end
  return list
end

local function has_news(update)
  return update.reset or next(update.gained or update.changes or {}) or next(update.lost or {})
end

--- Starts a watch, and gives its handle, which has `stop` and the `revision` reached.
return function(connection, arguments, interval, callback)
  local handle, rows, cancel = {}, {}, nil
  local poll

  function handle.stop()
    connection._watches[handle] = nil
    if cancel then
      cancel()
    end
  end

  local function take(update, failure)
    if not connection._watches[handle] then
      return
    elseif failure then
      if PASSING[failure.code] then
        connection._engine.after(math.max(1, connection:_held_for()), poll)
      else
        handle.stop()
      end
      return callback(values(rows), failure)
    end
    rows, handle.revision = updated(rows, update), update.revision
    arguments.since, arguments.epoch, arguments.wait = update.revision, update.epoch, WAIT_SECONDS
    connection._engine.after(interval, poll)
    if has_news(update) then
      callback(values(rows), nil, update)
    end
  end

  function poll()
    if not connection._watches[handle] then
      return
    elseif arguments.wait then
      cancel = connection:_aside("logic.watch", arguments, take)
    else
      -- The first look takes its turn, so that it sees the calls made before it.
      connection:call("logic.watch", arguments, take)
    end
  end

  connection._watches[handle] = true
  poll()
  return handle
end
