-- An adapter's `load` and `save`, for the engines that have Lua's own files.

local NO_SUCH_FILE = 2

return function(engine, path_of)
  function engine.load(name, done)
    local file, cause, number = io.open(path_of(name), "rb")
    if not file then
      return done(nil, number ~= NO_SUCH_FILE and cause or nil)
    end
    local text, unread = file:read("*a")
    file:close()
    done(text, unread)
  end

  function engine.save(name, text, done)
    local file, cause = io.open(path_of(name), "wb")
    if not file then
      return done(cause)
    end
    local _, unwritten = file:write(text)
    local _, unclosed = file:close()
    done(unwritten or unclosed)
  end

  return engine
end
