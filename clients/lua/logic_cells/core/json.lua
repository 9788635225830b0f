-- JSON, the same in every engine: theirs differ on empty tables, null and the digits of a number.

local json = {}

json.null = setmetatable({}, { __tostring = function() return "null" end })

local OBJECT = {}
local MAX_DEPTH = 128
local EXACT = 2 ^ 53

--- Marks a table as an object, for when it is empty. An unmarked empty table is a list.
function json.object(fields)
  return setmetatable(fields or {}, OBJECT)
end

local function quote(text)
  return '"' .. text:gsub('[%c"\\]', function(byte)
    return byte:byte() < 128 and ("\\u%04x"):format(byte:byte()) or byte
  end) .. '"'
end

local function number(value)
  if value ~= value or math.abs(value) == math.huge then
    error("a cell cannot hold the number " .. tostring(value), 0)
  end
  -- A whole number is an integer, since only Lua 5.3 and later can tell 3 from 3.0.
  if value % 1 == 0 and math.abs(value) <= EXACT then
    return ("%.0f"):format(value + 0)
  end
  local short = tostring(value)
  return ((tonumber(short) == value and short or ("%.17g"):format(value)):gsub(",", "."))
end

local function encode(value, depth)
  local kind = type(value)
  if kind == "string" then
    return quote(value)
  elseif kind == "number" then
    return number(value)
  elseif kind == "boolean" or value == json.null then
    return tostring(value)
  elseif kind ~= "table" then
    error("a " .. kind .. " cannot be sent to a cell", 0)
  elseif depth > MAX_DEPTH then
    error("a table holds itself, or nests over " .. MAX_DEPTH .. " deep", 0)
  end
  local parts, count = {}, 0
  for key, item in pairs(value) do
    count = count + 1
    if type(key) == "string" then
      -- Bindings are an object even when there are none.
      local empty = key == "bindings" and type(item) == "table" and next(item) == nil
      parts[#parts + 1] = quote(key) .. ":" .. (empty and "{}" or encode(item, depth + 1))
    end
  end
  if #parts == count and (count > 0 or getmetatable(value) == OBJECT) then
    -- Sorted, so that equal rows have equal text.
    table.sort(parts)
    return "{" .. table.concat(parts, ",") .. "}"
  end
  for index = 1, count do
    if value[index] == nil then
      error("a table must be a list with no gaps, or have only strings as keys", 0)
    end
    parts[index] = encode(value[index], depth + 1)
  end
  return "[" .. table.concat(parts, ",") .. "]"
end

function json.encode(value)
  return encode(value, 1)
end

local ESCAPES = { b = "\b", f = "\f", n = "\n", r = "\r", t = "\t", ['"'] = '"', ["\\"] = "\\", ["/"] = "/" }
local WORDS = { ["true"] = true, ["false"] = false, null = json.null }

local function utf8_of(code)
  if code < 0x80 then
    return string.char(code)
  end
  local tail, room = "", 0x40
  repeat
    tail, code, room = string.char(0x80 + code % 0x40) .. tail, math.floor(code / 0x40), room / 2
  until code < room
  return string.char(0x100 - 2 * room + code) .. tail
end

local function read_string(text, at)
  local parts = {}
  while true do
    local stop = assert(text:find('["\\]', at))
    parts[#parts + 1] = text:sub(at, stop - 1)
    if text:sub(stop, stop) == '"' then
      return table.concat(parts), stop + 1
    end
    local digits = text:match("^u(%x%x%x%x)", stop + 1)
    if digits then
      local code, low = tonumber(digits, 16), text:match("^\\u([dD][c-fC-F]%x%x)", stop + 6)
      at = stop + 6
      if low and code >= 0xD800 and code < 0xDC00 then
        code, at = 0x10000 + (code - 0xD800) * 0x400 + tonumber(low, 16) - 0xDC00, at + 6
      end
      parts[#parts + 1] = utf8_of(code)
    else
      parts[#parts + 1], at = assert(ESCAPES[text:sub(stop + 1, stop + 1)]), stop + 2
    end
  end
end

-- The next character that is not a space, and the position after it.
local function token(text, at)
  return text:match("^%s*(.?)()", at)
end

local function read(text, from)
  local first, at = token(text, from)
  if first == '"' then
    return read_string(text, at)
  elseif first ~= "[" and first ~= "{" then
    local word, after = text:match("^([%w.+-]+)()", at - 1)
    if WORDS[word] ~= nil then
      return WORDS[word], after
    end
    return assert(tonumber(word)), after
  end
  local items, close = {}, first == "[" and "]" or "}"
  local mark, after = token(text, at)
  while mark ~= close do
    local item, key
    item, at = read(text, at)
    if first == "[" then
      items[#items + 1] = item
    else
      key, mark, at = item, token(text, at)
      assert(mark == ":")
      item, at = read(text, at)
      if item ~= json.null then
        items[key] = item
      end
    end
    mark, after = token(text, at)
    assert(mark == "," or mark == close)
    at = after
  end
  return items, after
end

--- The object in a text, or nil if it holds anything else. A field that is null is left out.
function json.decode(text)
  if type(text) == "string" and token(text, 1) == "{" then
    local ok, value, at = pcall(read, text, 1)
    return ok and token(text, at) == "" and value or nil
  end
  return nil
end

return json
