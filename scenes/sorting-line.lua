-- Weighs each parcel, turns the diverter toward its bin, and counts what arrives.
-- Open sorting-line.toml from its folder, and this file is read again whenever you save it.

local WAYS = { light = { 0, 0, 1 }, medium = { 1, 0, 0 }, heavy = { 0, 0, -1 } }
-- A bin's oldest parcel is taken away once it holds more than this. More could stack up above its trigger, and block the belt.
local BIN_ROOM = 3

local counts, contents, turning = {}, {}, nil

local function class_of(parcel)
  local mass = get(parcel.name .. ".mass")
  return mass < 4 and "light" or mass <= 12 and "medium" or "heavy", mass
end

local function show_counts()
  show(("Sorted: %d light, %d medium, %d heavy"):format(counts.light, counts.medium, counts.heavy))
end

function on_begin_play()
  for class in pairs(WAYS) do counts[class], contents[class] = 0, {} end
  show_counts()
end

function on_trigger(trigger, _, parcel, _, entering)
  local bin = trigger.name:match("^(%a+)_bin$")
  if trigger.name == "scale" and entering then
    local class, mass = class_of(parcel)
    log(("%s weighs %.1f kg: %s"):format(parcel.name, mass, class))
    set("diverter.direction", WAYS[class])
    turning = parcel
  elseif trigger.name == "turning_zone" and not entering and parcel == turning then
    set("diverter.direction", WAYS.medium)
  elseif bin and entering then
    for _, held in ipairs(contents[bin]) do
      if held == parcel then return end
    end
    counts[bin] = counts[bin] + 1
    table.insert(contents[bin], parcel)
    if #contents[bin] > BIN_ROOM then
      local oldest = table.remove(contents[bin], 1)
      if exists(oldest) then remove(oldest) end
    end
    show_counts()
  end
end
