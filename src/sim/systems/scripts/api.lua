-- The calls that a script can make, and the calls that are made to it.

local kernel = ...
local error, rawget, select, type, tostring, concat = error, rawget, select, type, tostring, table.concat

-- A vector's parts also answer to their letters.
local parts = { x = 1, y = 2, z = 3, w = 4 }
local raw_set = rawset
kernel.list = {
  __index = function(list, key) return parts[key] and rawget(list, parts[key]) end,
  __newindex = function(list, key, value) raw_set(list, parts[key] or key, value) end,
  __tostring = function(list)
    local texts = {}
    for index = 1, #list do texts[index] = tostring(list[index]) end
    return "[" .. concat(texts, ", ") .. "]"
  end,
}

local function request(...)
  local ok, reply = kernel.request(...)
  if not ok then error(reply, 0) end
  return reply
end

-- A name has one object for as long as the script holds on to it, so objects can be compared and used as keys.
-- Once the script changes any object, all are kept for good: else the change would last until the next collection.
local objects = kernel.weak("v")
local object_meta = { __tostring = function(object) return object.name end, __newindex = raw_set }
local rawequal, real_metatable, set_real_metatable = rawequal, kernel.real_metatable, kernel.set_real_metatable
function kernel.before_change(value)
  if rawequal(real_metatable(value), object_meta) then set_real_metatable(objects, nil) end
end
kernel.guard(kernel.list)
kernel.guard(object_meta)

local function object_named(name)
  local object = objects[name] or set_real_metatable({}, object_meta)
  kernel.plain_rawset(object, "name", name)
  objects[name], kernel.numbers[object] = object, name
  return object
end

local function name_of(object) return type(object) == "table" and object.name or object end

local function line(...)
  local words = {}
  for index = 1, select("#", ...) do words[index] = tostring((select(index, ...))) end
  return concat(words, "\t")
end

function log(...) request("log", line(...)) end
print = log
function show(...) request("show", line(...)) end
function time() return (request("time")) end
function get(path) return (request("get", path)) end
function set(path, value) request("set", path, value) end
function exists(object) return (request("exists", name_of(object))) end
function remove(object) request("remove", name_of(object)) end
function spawn(object, changes) return (request("spawn", name_of(object), changes)) end
function impulse(object, vector, point) request("impulse", name_of(object), vector, point) end
function raycast(from, to, channel) return (request("raycast", from, to, channel)) end

local component = { name = kernel.name, GameObjectOwner = object_named(kernel.owner) }
local handlers = {}

function nx_current() return component end

-- A script is bound to its owner from the start.
function nx_bind_script() end

function nx_callback(object, event, handler)
  if event ~= "on_trigger" then error('the only event that nx_callback knows is "on_trigger"', 2) end
  request("listen", name_of(object))
  handlers[name_of(object)] = handler
end

-- Each of these returns whether any of the script's own code ran.

function kernel.begin()
  kernel.main()
  local handler = rawget(_ENV, "on_begin_play")
  if handler then handler(component) end
  return true
end

function kernel.step(duration)
  local handler = rawget(_ENV, "on_step")
  if handler then handler(duration) end
  return handler and true
end

function kernel.trigger(trigger, own_type, own_index, body, other_type, other_index, carrier, is_entry)
  local chosen = handlers[trigger] or handlers[body] or handlers[carrier or trigger] or handlers[kernel.owner]
  local handler = type(chosen) == "function" and chosen or rawget(_ENV, chosen or "on_trigger")
  if chosen and not handler then error("nx_callback names the function " .. chosen .. ", but there is none", 0) end
  if handler then
    local own, other = { type = own_type, index = own_index }, { type = other_type, index = other_index }
    handler(object_named(trigger), own, object_named(body), other, is_entry)
  end
  return handler and true
end
