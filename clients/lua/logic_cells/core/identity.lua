-- The installation's identity on one server: read from the save location, or got from the onramp and saved there.

local json = script and require(script.Parent.json) or require("logic_cells.core.json")
local post = script and require(script.Parent.post) or require("logic_cells.core.post")

local Identity = {}
Identity.__index = Identity

-- Short, since Roblox takes a name of 50 characters at most. The address itself is in the file.
local function file_name(url)
  local hash = 0
  for index = 1, #url do
    hash = (hash * 131 + url:byte(index)) % 35184372088777
  end
  return ("logic-cells-%.0f.json"):format(hash)
end

function Identity.new(engine, url)
  return setmetatable({ engine = engine, url = url, file = file_name(url), waiting = {} }, Identity)
end

-- A key is only ever sent to the server that made it.
function Identity:_key_in(text)
  local saved = json.decode(text)
  return saved and saved.url == self.url and type(saved.key) == "string" and saved.key or nil
end

function Identity:_settle(key, failure)
  local waiting = self.waiting
  self.key, self.waiting = key, {}
  for _, done in ipairs(waiting) do
    done(key, failure)
  end
end

function Identity:_unsaved(cause)
  self:_settle(nil, post.failure("io", "the installation's identity cannot be kept: " .. tostring(cause)))
end

function Identity:_onramp(options)
  local deadline = self.engine.now() + options.patience
  local function step(path, token, fields, wanted, done)
    local request = { url = self.url .. path, token = token, body = json.encode(fields) }
    request.timeout, request.deadline = options.timeout, deadline
    post.send(self.engine, request, function(reply, failure)
      if reply and type(reply[wanted]) == "string" then
        return done(reply)
      elseif failure and failure.code == "outcome_unknown" then
        failure.code = "unavailable" -- None of the game's calls has been sent.
      end
      self:_settle(nil, failure or post.failure("bad_address", self.url .. " is not Logic Cells"))
    end)
  end

  step("/onramp", nil, { agent_name = options.agent_name }, "session_token", function(session)
    step("/onramp/complete", session.session_token, json.object(), "client_secret", function(identity)
      local text = json.encode({ url = self.url, id = identity.client_id, key = identity.client_secret })
      self.engine.save(self.file, text, function(cause)
        -- Playing on would put the player's progress where no later run can find it.
        if cause then
          return self:_unsaved(cause)
        end
        self.renewing = false
        self:_settle(identity.client_secret)
      end)
    end)
  end)
end

--- Calls `done(key, failure)`. Connections that ask at once share one onramp.
function Identity:get(options, done)
  if self.key then
    return done(self.key)
  end
  table.insert(self.waiting, done)
  if #self.waiting > 1 then
    return
  elseif self.renewing then
    return self:_onramp(options)
  end
  self.engine.load(self.file, function(text, cause)
    local key = self:_key_in(text)
    if key then
      self:_settle(key)
    elseif cause then
      self:_unsaved(cause)
    else
      self:_onramp(options)
    end
  end)
end

function Identity:renew()
  self.key, self.renewing = nil, true
end

return Identity
