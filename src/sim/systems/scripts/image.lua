-- Writes all that a script can reach as bytes, and makes another Lua state the same from them.
-- It is loaded first, so it knows every native function by name, and it alone keeps the debug library.

local kernel = ...
local debug, load, collect, next, type = debug, load, collectgarbage, next, type
local pack, unpack, dump, concat, math_type = string.pack, string.unpack, string.dump, table.concat, math.type
_ENV.debug = nil
kernel.real_metatable, kernel.set_real_metatable = debug.getmetatable, debug.setmetatable

local MOST_VALUES = 50000
local roots = { _ENV, kernel, getmetatable("") }
local natives, names = {}, {}
local libraries = { _G = _ENV, kernel = kernel, text = roots[3], coroutine = coroutine, math = math, string = string,
  table = table, utf8 = utf8 }
for prefix, library in next, libraries do
  for key, value in next, library do
    if type(value) == "function" then natives[prefix .. "." .. key], names[value] = value, prefix .. "." .. key end
  end
end

-- Returns nothing if the script holds too much, or a coroutine or a native iterator, whose insides cannot be read.
local function save()
  collect()
  local objects, places, cells, heads, parts, is_whole = {}, {}, {}, {}, {}, true
  local function place_of(object)
    if not places[object] then
      objects[#objects + 1], places[object] = object, #objects + 1
      heads[#objects] = pack("s4", type(object) == "function" and dump(object) or "")
    end
    return places[object]
  end
  local function write(value)
    local kind = math_type(value) or type(value)
    parts[#parts + 1] = value == nil and "-" or value == true and "T" or value == false and "F"
      or kind == "integer" and pack("c1j", "j", value) or kind == "float" and pack("c1n", "n", value)
      or kind == "string" and pack("c1s4", "s", value) or names[value] and pack("c1s4", "N", names[value])
      or (kind == "table" or kind == "function" and debug.getinfo(value, "S").what ~= "C")
        and pack("c1j", "O", place_of(value)) or ""
    is_whole = is_whole and parts[#parts] ~= "" and #parts < MOST_VALUES
  end

  for index = 1, #roots do place_of(roots[index]) end
  local place = 1
  while is_whole and objects[place] do
    local object = objects[place]
    if type(object) == "table" then
      for key, value in next, object do
        write(key)
        write(value)
        if not is_whole then return end
      end
      write(nil)
      write(debug.getmetatable(object))
    else
      -- Closures that share a variable go on sharing it: each names the first that had it.
      for index = 1, debug.getinfo(object, "u").nups do
        local cell = debug.upvalueid(object, index)
        cells[cell] = cells[cell] or { object, index }
        local _, value = debug.getupvalue(object, index)
        write(cells[cell][1])
        write(cells[cell][2])
        write(value)
      end
    end
    place = place + 1
  end
  if is_whole then return pack("j", #objects) .. concat(heads) .. concat(parts) end
end

local function restore(image)
  local objects, count, at = {}, unpack("j", image)
  local function take(format)
    local value
    value, at = unpack(format, image, at)
    return value
  end
  local function read()
    local tag = take("c1")
    if tag == "T" or tag == "F" then return tag == "T" end
    if tag == "j" or tag == "n" then return take(tag) end
    return tag == "s" and take("s4") or tag == "N" and natives[take("s4")] or tag == "O" and objects[take("j")] or nil
  end

  for place = 1, count do
    local code = take("s4")
    objects[place] = roots[place] or code == "" and {} or load(code, "", "b")
  end
  for place = 1, count do
    local object = objects[place]
    if type(object) == "table" then
      for key in next, object do object[key] = nil end
      for key in read do object[key] = read() end
      debug.setmetatable(object, (read()))
    else
      for index = 1, debug.getinfo(object, "u").nups do
        debug.upvaluejoin(object, index, read(), read())
        debug.setupvalue(object, index, (read()))
      end
    end
  end
end

return save, restore
