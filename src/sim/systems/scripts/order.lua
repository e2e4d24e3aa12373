-- Makes repeatable what Lua leaves to addresses and the clock: the order of keys, sorting, and the names of tables.

local kernel = ...
local error, getmetatable, ipairs, select, type = error, getmetatable, ipairs, select, type
local rawequal, rawget = rawequal, rawget
local raw_next, raw_sort, raw_tostring = next, table.sort, tostring
local concat, pack, unpack = table.concat, table.pack, table.unpack
local find, format, gsub = string.find, string.format, string.gsub
local weak, metamethod = kernel.weak, kernel.metamethod

-- Tables, functions and coroutines are numbered as they are first met. The scene's objects have names instead.
local numbers, count = weak(), 0
kernel.numbers = numbers
local function number_of(object)
  if not numbers[object] then
    count = count + 1
    numbers[object] = count
  end
  return numbers[object]
end

for _, name in ipairs { "create", "wrap" } do
  local make = coroutine[name]
  coroutine[name] = function(body)
    local made = make(body)
    number_of(made)
    return made
  end
end

local is_plain = { ["nil"] = true, boolean = true, number = true, string = true }

local function name_of(value)
  if is_plain[type(value)] then return raw_tostring(value) end
  if metamethod(value, "__tostring") and type(value) == "table" then return raw_tostring(value) end
  return type(value) .. ": " .. number_of(value)
end
tostring = name_of

function string.format(pattern, ...)
  if type(pattern) == "string" and find(gsub(pattern, "%%%%", ""), "%%%-?%d?%d?p") then
    error("%p is not available, since addresses are not repeatable", 2)
  end
  local arguments = pack(...)
  for index = 1, arguments.n do
    if not is_plain[type(arguments[index])] then arguments[index] = name_of(arguments[index]) end
  end
  return format(pattern, unpack(arguments, 1, arguments.n))
end

local function outline(value, depth)
  local kind = type(value)
  if is_plain[kind] then return kind .. raw_tostring(value) end
  if numbers[value] then return "#" .. numbers[value] end
  if kind == "function" then return kind .. kernel.code_of(value) end
  local parts = {}
  for key, inner in raw_next, kind == "table" and depth > 0 and value or {} do
    parts[#parts + 1] = outline(key, 0) .. "=" .. outline(inner, depth - 1)
  end
  raw_sort(parts)
  return kind .. "{" .. concat(parts, ",") .. "}"
end

-- Keys that have no number yet get theirs in the order of what they hold and what they map to.
local function number_strangers(map, keys)
  local outlines, strangers = {}, {}
  for _, key in ipairs(keys) do
    if not numbers[key] then
      local text = outline(key, 2) .. outline(rawget(map, key), 2)
      if strangers[text] then error("two keys of this table are alike, so they have no repeatable order", 0) end
      outlines[#outlines + 1], strangers[text] = text, key
    end
  end
  raw_sort(outlines)
  for _, text in ipairs(outlines) do number_of(strangers[text]) end
end

local function by_number(a, b)
  a, b = numbers[a], numbers[b]
  if type(a) == type(b) then return a < b end
  return type(a) == "string"
end

-- Numbers, then strings, then false and true, then the rest. Returns a map from each key to the next.
local function chain(map)
  local groups = { number = {}, string = {}, boolean = {}, other = {} }
  for key in raw_next, map do
    local group = groups[type(key)] or groups.other
    group[#group + 1] = key
  end
  raw_sort(groups.number)
  raw_sort(groups.string)
  if #groups.boolean == 2 then groups.boolean = { false, true } end
  number_strangers(map, groups.other)
  raw_sort(groups.other, by_number)
  local links = {}
  local last = links
  for _, kind in ipairs { "number", "string", "boolean", "other" } do
    for _, key in ipairs(groups[kind]) do links[last], last = key, key end
  end
  links[last] = links
  return links
end

-- The chain is a ring through itself. Keys whose values have been cleared meanwhile are passed over.
local function follow(links, map, key)
  if key == nil then key = links end
  repeat
    key = links[key]
    if key == nil then error("invalid key to 'next'", 3) end
    if rawequal(key, links) then return nil end
  until rawget(map, key) ~= nil
  return key, rawget(map, key)
end

local chains = weak()
function next(map, key)
  if type(map) ~= "table" then error("next needs a table, not " .. type(map), 2) end
  if key == nil or not chains[map] or chains[map][key] == nil then chains[map] = chain(map) end
  return follow(chains[map], map, key)
end

function pairs(map)
  local meta = getmetatable(map)
  if type(meta) == "table" and rawget(meta, "__pairs") then return meta.__pairs(map) end
  if type(map) ~= "table" then error("pairs needs a table, not " .. type(map), 2) end
  local links = chain(map)
  return function(_, key) return follow(links, map, key) end, map, nil
end

-- Lua's own sort picks pivots by the clock, which shows in the order of equal elements. This one is a stable merge.
local function is_less(a, b) return a < b end
function table.sort(list, before)
  before = before or is_less
  local size, from, to, width = #list, {}, {}, 1
  for index = 1, size do from[index] = list[index] end
  while width < size do
    for start = 1, size, 2 * width do
      local left, right = start, start + width
      local middle, stop = right, right + width > size and size + 1 or right + width
      for index = start, stop - 1 do
        if right < stop and (left >= middle or before(from[right], from[left])) then
          to[index], right = from[right], right + 1
        else
          to[index], left = from[left], left + 1
        end
      end
    end
    from, to, width = to, from, 2 * width
  end
  for index = 1, size do list[index] = from[index] end
end

-- SplitMix64 stands in for Lua's own generator, whose state cannot be saved.
local state, tointeger, tonumber, floor, is_below = kernel.seed, math.tointeger, tonumber, math.floor, math.ult
local function draw()
  state = state + 0x9e3779b97f4a7c15
  local bits = (state ~ state >> 30) * 0xbf58476d1ce4e5b9
  bits = (bits ~ bits >> 27) * 0x94d049bb133111eb
  return bits ~ bits >> 31
end

function math.randomseed(seed, more)
  state = (tointeger(floor(seed or kernel.seed)) or 0) + (tointeger(more or 0) or 0) * 0x2545f4914f6cdd1d
end

function math.random(...)
  local count, low, high = select("#", ...), ...
  if count == 0 then return (draw() >> 11) * 0x1p-53 end
  if count == 1 and low == 0 then return draw() end
  if count == 1 then low, high = 1, low end
  low, high = tointeger(tonumber(low)), tointeger(tonumber(high))
  if not (low and high) or low > high then error("math.random needs a range of whole numbers that is not empty", 2) end
  local span, mask, pick = high - low, high - low, nil
  for shift = 0, 5 do mask = mask | mask >> (1 << shift) end
  repeat pick = draw() & mask until not is_below(span, pick)
  return low + pick
end
