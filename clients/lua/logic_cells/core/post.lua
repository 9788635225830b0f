-- One request, sent again and again until it is answered or its time is up.

local json = script and require(script.Parent.json) or require("logic_cells.core.json")

-- The server ran nothing, and may soon.
local PASSING = { rate_limited = true, unavailable = true, cancelled = true, store_unavailable = true }

local FAILURE = { __tostring = function(failure) return "[" .. failure.code .. "] " .. failure.message end }

local post = {}

function post.failure(code, message)
  return setmetatable({ code = code, message = message }, FAILURE)
end

-- The reply; or else the failure, and whether to try again.
local function judge(url, status, body, unsent)
  local reply = status and json.decode(body)
  local failure = reply and reply.error
  if reply and status == 200 then
    return reply
  elseif type(failure) == "table" and type(failure.code) == "string" and type(failure.message) == "string" then
    return nil, setmetatable(failure, FAILURE), PASSING[failure.code]
  elseif status and status ~= 200 and status ~= 408 and status ~= 429 and status < 500 then
    return nil, post.failure("bad_address", url .. " gave status " .. status .. ", and is not Logic Cells"), false
  end
  local cause = status and "status " .. status or tostring(body)
  local code = unsent and "unavailable" or "outcome_unknown"
  return nil, post.failure(code, "no reply from " .. url .. ": " .. cause), true
end

--- Calls `done(reply, failure)` once, and never before returning. Gives a function that cancels the request.
-- `request` has `url`, `body`, `timeout` and `deadline`, and may have `token` and `idempotency_key`.
function post.send(engine, request, done)
  request.headers = {
    ["Content-Type"] = "application/json",
    Authorization = request.token and "Bearer " .. request.token,
    ["Idempotency-Key"] = request.idempotency_key,
  }
  local pause, lost, cancelled, abort = 0.05, nil, false, nil

  local function attempt()
    if cancelled then
      return
    end
    abort = engine.post(request, function(status, body, unsent)
      if cancelled then
        return
      end
      local reply, failure, again = judge(request.url, status, body, unsent)
      if failure and failure.code == "outcome_unknown" then
        lost = failure
      end
      local wait = failure and tonumber(failure.retry_after) or pause
      if again and engine.now() + wait < request.deadline then
        pause = math.min(pause * 2, 4)
        engine.after(wait, attempt)
      else
        -- Being turned away now does not show that an earlier attempt was.
        done(reply, again and lost or failure)
      end
    end)
  end

  attempt()
  return function()
    cancelled = true
    if abort then
      abort()
    end
  end
end

return post
