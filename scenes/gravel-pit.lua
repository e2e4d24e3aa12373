-- Heaps the gravel pit's stones, coaches the digging cycle, and scores the load.

local STONES, LARGEST_RADIUS = 1300, 0.15
local ORIGINALS = { "stone_a", "stone_b", "stone_c", "stone_d", "stone_e", "stone_f" }
local COLORS = { "#8d8a84", "#a39d92", "#77756f", "#b5a78f", "#9a8872", "#686a6d", "#c2baa9" }
-- The heap's top, how far the bay's walls and its open end are from that, and the slope of the heap's sides.
local HEAP, SIDE, BACK, FRONT, SLOPE = { x = 0, z = 5.9 }, 2.1, 2.2, 3, 0.55
-- The middle of the painted square, from which both the heap and the skip are in reach.
local STAND = { x = 0, z = 0 }

-- The kg to load, the kg in the bucket at which curling it will fill it, and the least that is worth carrying.
local ORDER, A_BITE, WORTH_CARRYING = 2500, 600, 200
-- The seconds and the spilled stones that cost nothing.
local PAR, FREE_SPILL = 90, 5
-- Seconds between looks at the job, for which a motion may labour before it counts as stalled, and for which the result stays.
local GLANCE, PATIENCE, RESULT_TIME = 0.1, 0.6, 12

-- The pins' angles in the cycle. At `DIGGING` the teeth pass just above the ground, and at `CLEAR` above every wall.
local BOOM = { DIGGING = 27, CLEAR = 45 }
local STICK = { OUT = -64, TIPPING = -101, IN = -110 }
local BUCKET = { TIPPED = 15, OPEN = -10, SHUT = -132 }

-- Each motion's joint, its control, and its keys for more and for less. `slack` is the error (degrees) that is let pass,
-- and `lead` the seconds for which it runs on after the line has changed: the player's delay, and half of the ramp.
local slew = { joint = "slew_ring", control = "slew", more = "Left", less = "Right", slack = 4, lead = 0.55 }
local boom = { joint = "boom_pin", control = "lift", more = "Up", less = "Down", slack = 3, lead = 0.4 }
local stick = { joint = "stick_pin", control = "crowd", more = "E", less = "Q", slack = 7, lead = 0.4 }
local bucket = { joint = "bucket_pin", control = "curl", more = "F", less = "R", slack = 15, lead = 0.4 }
local MOTIONS = { slew, boom, stick, bucket }
local NEEDED = {
  "undercarriage", "house", "bucket", "skip", "in_bucket", "in_skip",
  "slew_ring", "boom_pin", "stick_pin", "bucket_pin", "slew", "lift", "crowd", "curl",
}

-- The stones' names in order, and by name their masses.
local stones, masses = {}, {}
-- The stones that have been in the bucket. Only those can be spilled.
local scooped = {}
-- By trigger, the kg of stones inside it, and their names.
local loads, inside = { in_bucket = 0, in_skip = 0 }, { in_bucket = {}, in_skip = {} }
-- The line on screen, the key that it says to hold or to tap, and the place in the heap that is best to dig, if any is left.
local shown, asked, tapped, face = nil, nil, nil, HEAP
local has_dug = false
local start, finish, knocks, last_knock, next_glance = nil, nil, 0, -math.huge, 0

-- The editor can remove anything, so nothing is taken to be there.
local function all_exist(names)
  for index = 1, #names do
    if not exists(names[index]) then return false end
  end
  return true
end

local function wrap(angle) return (angle + 180) % 360 - 180 end
local function bearing(from, to) return math.deg(math.atan(to.x - from.x, to.z - from.z)) end

-- A body's heading in degrees, and the cosine of its tilt.
local function attitude(body)
  local x, y, z, w = table.unpack(get(body .. ".rotation"))
  return math.deg(math.atan(2 * (x * z + w * y), 1 - 2 * (x * x + y * y))), 1 - 2 * (x * x + z * z)
end

local function is_over_bay(at, margin)
  return math.abs(at.x - HEAP.x) < SIDE - margin and at.z > HEAP.z - BACK + margin and at.z < HEAP.z + FRONT + 1
end

-- The heap. Each stone is let down into a hollow among the earlier ones, so that the heap starts nearly at rest.

local CELL, TRIES, random = 0.15, 26, math.random
-- By cell of the ground, the stones that one let down there could land on.
local below = {}
-- The stones that have a place, and are not yet spawned.
local plan = {}

-- Gives up as soon as the height is known to be above `ceiling`.
local function landing_height(x, z, radius, ceiling)
  local y, near = radius, below[x // CELL * 1000 + z // CELL] or {}
  for index = #near, math.max(#near - 20, 1), -1 do
    local other = near[index]
    local rise = (radius + other.radius) ^ 2 - (x - other.x) ^ 2 - (z - other.z) ^ 2
    if rise > 0 and other.y + rise ^ 0.5 > y then y = other.y + rise ^ 0.5 end
    if y > ceiling then break end
  end
  return y
end

-- Tries places all over the bay, and then ever nearer to the best, for the one that is lowest under the heap's slopes.
local function find_hollow(radius)
  local best, lowest = { x = 0, z = 0, radius = radius }, math.huge
  for try = 1, TRIES do
    local x, z = SIDE * (2 * random() - 1), (BACK + FRONT) * random() - BACK
    if try > TRIES // 2 then
      local scale = 0.25 / (try - TRIES // 2 + 4)
      x, z = best.x + scale * x, best.z + scale * z
    end
    if math.abs(x) < SIDE - radius and z > radius - BACK then
      local fall = SLOPE * (0.15 * x * x + z * z + 0.3) ^ 0.5
      local y = landing_height(x, z, radius, lowest - fall)
      if y + fall < lowest then lowest, best.x, best.y, best.z = y + fall, x, y, z end
    end
  end
  return best
end

local function plan_stone(original)
  local stone = find_hollow(get(original .. ".shapes.0.radius"))
  local reach = stone.radius + LARGEST_RADIUS
  for column = (stone.x - reach) // CELL, (stone.x + reach) // CELL do
    for key = column * 1000 + (stone.z - reach) // CELL, column * 1000 + (stone.z + reach) // CELL do
      below[key] = below[key] or {}
      table.insert(below[key], stone)
    end
  end
  stone.original, plan[#plan + 1] = original, stone
end

local function enrol(name)
  stones[#stones + 1], masses[name] = name, math.floor(get(name .. ".mass") + 0.5)
end

local function spawn_stone(stone)
  enrol(spawn(stone.original, {
    position = { HEAP.x + stone.x, stone.y, HEAP.z + stone.z },
    rotation = { 360 * random(), 360 * random(), 0 },
    color = COLORS[random(#COLORS)],
  }))
end

-- The strip of the heap, a bucket wide, in which the stones lie deepest above the teeth's path. It is nil once all are shallow.
local function best_face()
  local STRIP, counts, most, best = 0.3, {}, 2, nil
  for _, name in ipairs(stones) do
    local at = exists(name) and get(name .. ".position")
    if at and at.y > 0.25 and math.abs(at.z - HEAP.z + 0.3) < 1.2 then
      local middle = math.floor((at.x - HEAP.x) / STRIP + 0.5)
      for strip = middle - 2, middle + 2 do counts[strip] = (counts[strip] or 0) + at.y - 0.25 end
    end
  end
  for strip = -2, 2 do
    if (counts[strip] or 0) > most then most, best = counts[strip], { x = HEAP.x + STRIP * strip, z = HEAP.z } end
  end
  return best
end

-- The coach

-- The key that takes a motion to `target`, or nil if it is near enough. A key that is asked for is kept until the motion
-- would coast to the target, and a motion that is still coasting is left alone, so that the line does not flicker.
local function key_for(motion, target, slack)
  local gap, coast = target - motion.angle, motion.lead * motion.speed
  local key = gap > 0 and motion.more or motion.less
  -- The slew is still gathering speed at the end of a short swing.
  if key == asked and motion == slew and math.abs(motion.speed) < 22 then coast = coast + (gap > 0 and 3.5 or -3.5) end
  if key == asked then return (gap - coast) * gap > 0 and key or nil end
  return math.abs(gap) > (slack or motion.slack) + math.abs(coast) and key or nil
end

local function hold(key, purpose) return key and ("Hold %s to %s"):format(key, purpose) end

-- A short slew is over before the line could change, so it is made in taps.
local function slewing_advice(target, purpose)
  local gap = target - slew.angle
  local key = gap > 0 and slew.more or slew.less
  if tapped == key and math.abs(gap) > slew.slack - 1 and math.abs(gap) < 15 then return ("Tap %s to %s"):format(key, purpose) end
  if not key_for(slew, target) then return end
  return ("%s %s to %s"):format((asked == key or math.abs(gap) > 11) and "Hold" or "Tap", key, purpose)
end

local function driving_advice(at)
  local way = math.sqrt((STAND.x - at.x) ^ 2 + (STAND.z - at.z) ^ 2)
  local is_turning, is_rolling = asked == "A" or asked == "D", asked == "W" or asked == "S"
  local room = is_rolling and 0.1 or is_turning and 0.3 or 0.6
  if way < room + 0.45 * get("undercarriage.velocity.length") then return end
  local turn = wrap(bearing(at, STAND) - attitude("undercarriage"))
  local is_behind = math.abs(turn) > 90
  if is_behind then turn = wrap(turn + 180) end
  local miss = way * math.abs(math.sin(math.rad(turn)))
  if miss > (is_turning and 0.15 or 0.35) and math.abs(turn) > (is_turning and 6 or 12) then
    return hold(turn > 0 and "A" or "D", "line the tracks up with the painted square")
  end
  return is_behind and hold("S", "back into the painted square") or hold("W", "drive into the painted square")
end

-- With the bucket down in the bay: draw it in, and then curl it. A motion that stalls hands over to the next.
local function digging_advice()
  local is_deep = key_for(boom, BOOM.DIGGING) ~= "Down" and boom.angle < BOOM.CLEAR - 6
  local is_open = bucket.angle > BUCKET.OPEN - 35 and asked ~= "R"
  local is_drawn = loads.in_bucket > A_BITE or key_for(stick, STICK.IN) ~= "Q" or stick.is_stalled
  if is_deep and is_open and not is_drawn and boom.angle > BOOM.DIGGING - 6 then
    return hold("Q", "draw the bucket through the heap")
  end
  local is_filling = is_drawn or asked == "R" or loads.in_bucket > WORTH_CARRYING
  if is_deep and is_filling and key_for(bucket, BUCKET.SHUT) == "R" and not bucket.is_stalled then
    return hold("R", "curl the bucket and scoop the stones up")
  end
end

local function advice()
  local at, heading = get("undercarriage.position"), attitude("house")
  local function slew_to(place) return slew.angle + wrap(bearing(at, place) - heading) end
  local to_heap, to_skip = slew_to(face or HEAP), slew_to(get("skip.position"))
  local is_loaded, is_low = loads.in_bucket > WORTH_CARRYING, key_for(boom, BOOM.CLEAR) == "Up"
  local driving = driving_advice(at)

  -- Hard digging may drag the machine off its square, but the stroke is finished first.
  local may_dig = not (asked == "Up" and is_low) and (not driving or asked == "Q" or asked == "R")
  if may_dig and is_over_bay(get("bucket.position"), 0.6) then
    local digging = digging_advice()
    if digging then return digging end
  end
  local aiming = slewing_advice(to_heap, "slew to the deepest part of the heap")
    or hold(key_for(stick, STICK.OUT), "reach out past the top of the heap")
    or hold(key_for(bucket, BUCKET.OPEN), "point the teeth at the heap")
  if may_dig and not aiming and key_for(boom, BOOM.DIGGING) == "Down" then
    return hold("Down", "set the teeth into the far side of the heap")
  end

  if is_low then
    return hold("Up", is_loaded and "lift it clear. A knock on the skip costs points" or "raise the bucket clear")
  end
  local carrying = slewing_advice(to_skip, "slew to the skip. Spilled stones cost points")
  local is_at_skip = not driving and not carrying
  if is_at_skip and (is_loaded or asked == "F" and loads.in_bucket > 0) and bucket.angle < BUCKET.TIPPED then
    return hold(key_for(stick, STICK.TIPPING, 15), "bring the bucket over the skip")
      or hold("F", "tip the stones into the skip")
  end
  if is_loaded and not is_at_skip then
    local is_spilling = key_for(bucket, BUCKET.SHUT) == "R" and not bucket.is_stalled and math.abs(to_skip - slew.angle) > 15
    return is_spilling and hold("R", "curl the bucket and keep the stones in") or driving or carrying
  end
  return driving or aiming or "Let the arm come to rest"
end

local function say(line)
  if line ~= shown then show(line) end
  shown, asked, tapped = line, line:match("Hold (%a+)"), line:match("Tap (%a+)")
end

local function count_spilled()
  local count = 0
  for _, name in ipairs(stones) do
    local is_loose = scooped[name] and exists(name) and not inside.in_skip[name] and not inside.in_bucket[name]
    if is_loose and not is_over_bay(get(name .. ".position"), -0.6) then count = count + 1 end
  end
  return count
end

local function score()
  local seconds, spilled = time() - (start or 0), count_spilled()
  local losses = {
    { "time", math.floor(math.max(seconds - PAR, 0) / 3) },
    { "spilling", math.max(spilled - FREE_SPILL, 0) },
    { "knocks", 10 * knocks },
  }
  local points, reasons = 100, {}
  for _, loss in ipairs(losses) do
    points = points - loss[2]
    if loss[2] > 0 then reasons[#reasons + 1] = ("%d for %s"):format(loss[2], loss[1]) end
  end
  local result = ("Job 1: %d points (%.1f t in %.0f s, spilled %d, knocks %d)%s"):format(
    math.max(points, 10), loads.in_skip / 1000, seconds, spilled, knocks,
    #reasons > 0 and ". Lost " .. table.concat(reasons, ", ") or "")
  log(result)
  say(result)
end

local function measure(motion)
  motion.angle, motion.speed = get(motion.joint .. ".angles.x"), get(motion.joint .. ".angular_velocity.x")
  local is_pushed = math.abs(get(motion.control .. ".level")) > 0.9
  if is_pushed then start = start or time() end
  if not is_pushed or math.abs(motion.speed) > 3 then motion.last_free = time() end
  motion.is_stalled = time() > (motion.last_free or 0) + PATIENCE
end

local function glance()
  local tally = ("%.1f of %.1f t"):format(loads.in_skip // 100 / 10, ORDER / 1000)
  if get("skip.label") ~= tally then set("skip.label", tally) end
  if loads.in_skip >= ORDER and (loads.in_bucket == 0 or asked ~= "F") then
    say("The skip has its load")
    finish = time() + 1.5 -- The last stones are still falling.
    return
  end
  if select(2, attitude("undercarriage")) < 0.5 then return say("The excavator has tipped over. Backspace starts again") end
  if not face and loads.in_bucket == 0 then return say("Too few stones are left in reach. Backspace starts again") end
  for _, motion in ipairs(MOTIONS) do measure(motion) end
  local was_raising = asked == "Up"
  say(("Load %.1f t of stones in %d s: %s"):format(ORDER / 1000, PAR, advice()))
  -- Looking at every stone is costly, so it is done only when the bucket has left the heap.
  local has_risen = was_raising and asked ~= "Up"
  if has_risen and has_dug then face = best_face() end
  has_dug = boom.angle < BOOM.DIGGING + 5 or has_dug and not has_risen
end

function on_begin_play()
  if not all_exist(ORIGINALS) then return end
  -- An edit of the script starts it afresh, with the heap already there.
  for _, original in ipairs(exists("stone_a_1") and ORIGINALS or {}) do
    for number = 1, STONES do
      if exists(original .. "_" .. number) then enrol(original .. "_" .. number) end
    end
  end
  for _ = 1, #stones == 0 and STONES or 0 do plan_stone(ORIGINALS[random(#ORIGINALS)]) end
  below = nil
end

function on_trigger(trigger, _, visitor, _, entering)
  local place, name = trigger.name, visitor.name
  if place == "skip_guard" and entering then
    -- A scrape along the skip is one knock.
    if time() > last_knock + 2 then knocks = knocks + 1 end
    last_knock = time()
  elseif inside[place] and masses[name] and entering ~= (inside[place][name] == true) then
    inside[place][name], scooped[name] = entering or nil, true
    loads[place] = loads[place] + (entering and masses[name] or -masses[name])
  end
end

function on_step()
  -- Planning and spawning the heap in one call would pass that call's budget.
  if plan then
    for _, stone in ipairs(plan) do spawn_stone(stone) end
    plan = nil
  end
  if time() < next_glance then return end
  next_glance = time() + GLANCE - 0.001
  if not finish then
    if all_exist(NEEDED) then glance() else say("") end
  elseif time() > finish + RESULT_TIME then
    say("Dig on as you like. Backspace starts the job again")
  elseif time() > finish then
    score()
    next_glance = finish + RESULT_TIME
  end
end
