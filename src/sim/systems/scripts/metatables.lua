-- Keeps __gc, __mode and __close out of every metatable. Lua runs a finalizer with hooks off, and likewise a closing
-- method once the hook has ended a coroutine. What a weak table holds depends on when the collector last ran.
--
-- Lua looks these keys up whenever it needs them, so a check in setmetatable is not enough. Each table that serves as
-- a metatable therefore gets a hidden metatable itself, a guard, whose __newindex refuses them.

local kernel = ...
local error, ipairs, rawget, rawlen, type = error, ipairs, rawget, rawlen, type
local plain_getmetatable, plain_setmetatable, plain_rawset = getmetatable, setmetatable, rawset
local real_metatable, set_real_metatable = kernel.real_metatable, kernel.set_real_metatable
kernel.plain_rawset = plain_rawset

function kernel.weak(mode) return plain_setmetatable({}, { __mode = mode or "k" }) end

local UNREPEATABLE = " is not available, since its timing is not repeatable"
local refusals = {
  __gc = "__gc" .. UNREPEATABLE,
  __mode = "__mode" .. UNREPEATABLE,
  __close = "__close is not available, since no budget could stop what it runs",
}

local function check(key, value)
  if refusals[key] and value ~= nil then error(refusals[key], 3) end
end

-- The guard of a metatable that the script has given no metatable.
local plain_guard = {}
function plain_guard.__newindex(meta, key, value)
  check(key, value)
  plain_rawset(meta, key, value)
end

-- The guard of a metatable that has one, as a derived class does. It passes each event on to that one, in `hidden`.
local forwarding_guard, hidden = {}, kernel.weak()

-- A look-up, since == would call the __eq of a metatable's own metatable.
local is_guard = { [plain_guard] = true, [forwarding_guard] = true }
local function is_guarded(value) return is_guard[real_metatable(value)] end

-- The metatable that the script gave a value.
local function own_metatable(value)
  if is_guarded(value) then return hidden[value] end
  return real_metatable(value)
end

local function metamethod(value, event)
  local meta = own_metatable(value)
  return meta and rawget(meta, event)
end
kernel.metamethod = metamethod

function forwarding_guard.__index(meta, key)
  local handler = rawget(hidden[meta], "__index")
  if type(handler) == "function" then return (handler(meta, key)) end
  if handler ~= nil then return handler[key] end
end

function forwarding_guard.__newindex(meta, key, value)
  check(key, value)
  local handler = rawget(hidden[meta], "__newindex")
  if handler == nil then
    plain_rawset(meta, key, value)
  elseif type(handler) == "function" then
    handler(meta, key, value)
  else
    handler[key] = value
  end
end

function forwarding_guard.__call(meta, ...)
  return (metamethod(meta, "__call") or error("attempt to call a table value", 2))(meta, ...)
end

function forwarding_guard.__len(meta) return (metamethod(meta, "__len") or rawlen)(meta) end

function forwarding_guard.__tostring(meta)
  local handler = metamethod(meta, "__tostring")
  return handler and handler(meta) or "table: 0"
end

for _, name in ipairs { "add", "sub", "mul", "div", "mod", "pow", "unm", "idiv", "band", "bor", "bxor", "shl", "shr",
  "bnot", "concat", "eq", "lt", "le" } do
  local event = "__" .. name
  forwarding_guard[event] = function(a, b)
    local handler = metamethod(a, event) or metamethod(b, event)
    if handler then return handler(a, b) end
    -- Lua itself takes a <= b as not (b < a) where only __lt is given.
    if event == "__le" and (metamethod(b, "__lt") or metamethod(a, "__lt")) then return not (b < a) end
    if event ~= "__eq" then error("attempt to use a table that has no " .. event, 2) end
  end
end

local function put_guard_on(meta, its_metatable)
  hidden[meta] = its_metatable
  set_real_metatable(meta, its_metatable and forwarding_guard or plain_guard)
end

-- Makes a table fit to be a metatable.
local function guard(meta)
  if is_guarded(meta) then return end
  for _, key in ipairs { "__gc", "__mode", "__close" } do check(key, rawget(meta, key)) end
  put_guard_on(meta, real_metatable(meta))
end
kernel.guard = guard
guard(real_metatable(""))

-- api.lua defines kernel.before_change, to learn when one of the scene's objects may no longer be as it was made.

function getmetatable(value)
  kernel.before_change(value)
  if not is_guarded(value) then return plain_getmetatable(value) end
  local stand_in = metamethod(value, "__metatable")
  if stand_in ~= nil then return stand_in end
  return hidden[value]
end

function setmetatable(object, meta)
  kernel.before_change(object)
  if type(meta) == "table" and not is_guarded(meta) then
    kernel.before_change(meta)
    guard(meta)
  end
  if not is_guarded(object) then return (plain_setmetatable(object, meta)) end
  if meta ~= nil and type(meta) ~= "table" then error("a metatable must be a table or nil", 2) end
  if metamethod(object, "__metatable") ~= nil then error("cannot change a protected metatable", 2) end
  put_guard_on(object, meta)
  return object
end

function rawset(object, key, value)
  kernel.before_change(object)
  if refusals[key] and is_guarded(object) then check(key, value) end
  return (plain_rawset(object, key, value))
end
