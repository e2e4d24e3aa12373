-- Takes away what reaches outside, and closes the ways around the instruction count:
-- catching its error, code that no hook counts, and library calls that take long by themselves.

local kernel = ...
local error, rawlen, select, type = error, rawlen, select, type
local raw_pcall, may_catch = pcall, kernel.may_catch

collectgarbage, dofile, load, loadfile, require, warn, string.dump = nil

local function caught(ok, ...)
  if not ok and not may_catch((...) == "not enough memory") then error((...), 0) end
  return ok, ...
end

function pcall(...) return caught(raw_pcall(...)) end

-- Lua would call the handler inside the hook that raised the error, where no hook can stop it.
function xpcall(body, handler, ...)
  local function handled(ok, ...)
    if ok then return true, ... end
    return false, (select(2, caught(raw_pcall(handler, (...)))))
  end
  return handled(caught(raw_pcall(body, ...)))
end

for _, name in ipairs { "resume", "close" } do
  local run = coroutine[name]
  coroutine[name] = function(...) return caught(run(...)) end
end

-- Each coroutine counts its own instructions from zero, so a tree of short ones would never reach the hook.
for _, name in ipairs { "create", "wrap" } do
  local make = coroutine[name]
  coroutine[name] = function(body)
    kernel.pay_for_coroutine()
    return make(body)
  end
end

local LONGEST_LOOP = 1 << 22

local rep = string.rep
function string.rep(text, count, separator)
  if text == "" and (separator or "") == "" then return "" end
  return rep(text, count, separator)
end

local move, tonumber = table.move, tonumber
function table.move(list, first, last, ...)
  if (tonumber(last) or 0) + 0.0 - (tonumber(first) or 0) > LONGEST_LOOP then error("too many elements to move", 2) end
  return move(list, first, last, ...)
end

-- These shift every element up to the length, which a few sparse keys or a __len can make astronomical.
local insert, remove, metamethod = table.insert, table.remove, kernel.metamethod
local function shiftable(list)
  if type(list) ~= "table" then return end
  if metamethod(list, "__len") ~= nil or rawlen(list) > LONGEST_LOOP then error("this table is not a plain list", 3) end
end
function table.insert(list, ...)
  if select("#", ...) > 1 then shiftable(list) end
  return insert(list, ...)
end
function table.remove(list, ...)
  if select("#", ...) > 0 then shiftable(list) end
  return remove(list, ...)
end

-- With a native function as its __index, a list could be read without end and without one Lua instruction.
local concat, unpack = table.concat, table.unpack
function table.concat(list, separator, first, last)
  if type(list) == "table" and metamethod(list, "__index") ~= nil then
    last = last or #list
    if (tonumber(last) or 0) + 0.0 - (tonumber(first) or 1) > LONGEST_LOOP then error("too many elements to join", 2) end
  end
  return (concat(list, separator, first, last))
end
function table.unpack(...) return unpack(...) end

-- A match is paid for in advance. A number may stand for a string, as in Lua's own library.
local pay_for_match, tointeger = kernel.pay_for_match, math.tointeger
for _, name in ipairs { "find", "gmatch", "gsub", "match" } do
  local search, finds_all = string[name], name == "gmatch" or name == "gsub"
  string[name] = function(text, pattern, ...)
    local start, is_plain = ...
    start = name ~= "gsub" and tointeger(tonumber(start) or 1) or 1
    pay_for_match(text, pattern, start, finds_all, name == "find" and is_plain)
    return search(text, pattern, ...)
  end
end
