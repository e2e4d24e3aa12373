-- Sets the crane truck's jobs, coaches them, scores each delivery, and works the conveyor line.
-- Each hint comes from where the hook and the truck are against where they should be, so it recovers from any mistake.

-- `size` is the cargo's box and `reach` the greatest radius at which the crane may lift it, in m. `par` is the seconds
-- allowed from latching to delivery. A `heavy` load is kept away from the cab, where the crane is weakest. A job with a
-- `rig` says `why`, and by how much the load then `hang`s below the hook.
local YARD_JOBS = {
  { cargo = "crate", name = "the crate", size = { 1.1, 1.1, 1.1 }, zone = "crate_zone", bay = "home_bay", reach = 12, par = 45 },
  {
    cargo = "barrel", name = "the red barrel", size = { 0.64, 0.96, 0.64 }, zone = "belt_zone", place = "the conveyor",
    bay = "home_bay", reach = 14, par = 45,
  },
  { cargo = "pipes", name = "the pipes", size = { 1.5, 0.6, 4 }, zone = "pipe_zone", bay = "bay", reach = 11, par = 50 },
  {
    cargo = "barrel", name = "the red barrel", size = { 0.64, 0.96, 0.64 }, zone = "barrel_zone",
    bay = "bay", reach = 14, par = 60,
  },
  {
    cargo = "container", name = "the container", size = { 2.44, 2.59, 2.99 }, zone = "container_zone", bay = "container_bay",
    reach = 7.5, heavy = true, par = 70,
  },
}
local SLUNG_JOBS = {
  {
    cargo = "generator", name = "the generator", size = { 1.5, 1.6, 3 }, zone = "generator_zone", bay = "home_bay", reach = 10,
    heavy = true, par = 60, rig = "four_slings", hang = 2.3, why = "Four legs steady a load with one heavy end",
  },
  {
    cargo = "truss", name = "the truss", size = { 0.9, 0.9, 4 }, zone = "truss_zone", bay = "home_bay", reach = 11,
    par = 70, rig = "spreader_bar", hang = 3.7, why = "The bar stops the legs squeezing a slender load",
  },
}
local RIGS = { direct = "the bare hook", two_slings = "two slings", four_slings = "four slings", spreader_bar = "the spreader bar" }
local TRUCK = {
  "crane", "chassis", "turret", "boom", "hook", "hoist_rope",
  "throttle", "steer", "slew", "luff", "telescope", "grab", "outriggers",
}
-- The motions that anti-sway delays: their keys for +1 and −1, and their ramps in seconds.
local MOTIONS = {
  slew = { "Left", "Right", ramp = 0.8 },
  luff = { "Up", "Down", ramp = 0.6 },
  telescope = { "E", "Q", ramp = 0.5 },
}
-- Top speeds, in rad/s and m/s.
local SLEW_SPEED, LUFF_SPEED, TELESCOPE_SPEED = math.rad(15), math.rad(4), 0.4
-- In m: the boom's least and greatest length, its pivot's height, and the least drop from its tip to the hook's bottom.
local SHORTEST, LONGEST, PIVOT, LEAST_DROP = 6.07, 16.07, 3.1, 1
-- In m: how far the slewing axis and the rear axle lie behind the truck's middle, and its tightest turn.
local AXIS, AXLE, TURN = 1.1, 2.1, 7.6
-- The height (m) at which a load clears the cab, and the mass (kg) of the hook with its rope.
local CLEAR, HOOK_MASS = 3.1, 100
-- In seconds: how late a player lets go, and how long a tap lasts.
local DELAY, TAP = 0.3, 0.15

local BELT_SPEED = 0.6
-- A change of velocity (m/s) within one step that counts as a knock. Landing at the winch's own speed is less.
local KNOCK = 1
-- Degrees of sway that cost nothing. A full-speed slew far out flings even a steady load by 6°.
local FREE_SWAY = 7
-- Seconds between looks at the job, and for which a result stays on screen.
local GLANCE, RESULT_TIME = 0.1, 6
-- How many glances are remembered: enough for one swing on the longest rope.
local MEMORY = 90

-- By trigger, the names of the bodies inside it.
local visitors = {}
-- The scene's jobs, the one in hand, its number, and what has been measured since its cargo was first latched.
local jobs, job, number, lift = nil, nil, 0, nil
-- While the truck has to move: its direction, when it last made headway, and how often something has stopped it.
local trip = nil
-- The crane as it is at this glance, and the glances before, oldest first.
local crane, past = nil, {}
-- For each motion, the level that its keys ask for, and that level summed over time.
local levels, sums = { slew = 0, luff = 0, telescope = 0 }, { slew = 0, luff = 0, telescope = 0 }
local total, next_glance, quiet_until, was_skipping, shown = 0, 0, 0, false, ""

local function is_in(trigger, name) return visitors[trigger] ~= nil and visitors[trigger][name] == true end
local function is_occupied(trigger) return next(visitors[trigger] or {}) ~= nil end

local function say(line)
  if line ~= shown then show(line) end
  shown = line
end

-- A hint that is on screen lasts to a stricter mark than the one that brings it up, so that lines do not flicker.
local function is_saying(words) return shown:find(words, 1, true) ~= nil end

-- The editor can remove anything, so nothing is taken to be there.
local function all_exist(names)
  for index = 1, #names do
    if not exists(names[index]) then return false end
  end
  return true
end

local function change(name, key, value)
  if exists(name) and get(name .. "." .. key) ~= value then set(name .. "." .. key, value) end
end

-- Geometry. A bearing is in radians from +Z, and grows to the left.

local function hypot(x, z) return math.sqrt(x * x + z * z) end
local function apart(a, b) return hypot(a.x - b.x, a.z - b.z) end
local function wrapped(angle) return (angle + math.pi) % (2 * math.pi) - math.pi end
local function ahead(from, bearing, distance)
  return { x = from.x + distance * math.sin(bearing), z = from.z + distance * math.cos(bearing) }
end

-- How far a point lies to the left of an origin that faces along a bearing, and how far ahead.
local function seen_from(origin, bearing, point)
  local x, z, sin, cos = point.x - origin.x, point.z - origin.z, math.sin(bearing), math.cos(bearing)
  return x * cos - z * sin, x * sin + z * cos
end

local function heading_of(name)
  local x, y, z, w = table.unpack(get(name .. ".rotation"))
  return math.atan(2 * (x * z + w * y), 1 - 2 * (x * x + y * y))
end

local function is_over(at, zone, margin)
  local middle, size = get(zone .. ".position"), get(zone .. ".shapes.0.size")
  return math.abs(at.x - middle.x) < size.x / 2 - margin and math.abs(at.z - middle.z) < size.z / 2 - margin
end

-- Looking

local function follow_keys(dt)
  for name, motion in pairs(MOTIONS) do
    if exists(name) then
      local most = dt / motion.ramp
      levels[name] = levels[name] + math.max(-most, math.min(get(name .. ".value") - levels[name], most))
      sums[name] = sums[name] + levels[name] * dt
    end
  end
end

local function glance_before(seconds) return past[math.max(#past - math.floor(seconds / GLANCE + 0.5), 1)] end

-- How far a motion would run on if its key were let go now, in seconds at top speed. Anti-sway still owes half of what
-- was asked in the last half swing, and a quarter of what was asked in the last whole one.
local function run_on(name)
  local ramp = levels[name] * math.abs(levels[name]) * MOTIONS[name].ramp / 2
  if not crane.is_smoothed then return ramp end
  return ramp + (sums[name] - glance_before(crane.period / 2)[name]) / 2 + (sums[name] - glance_before(crane.period)[name]) / 4
end

-- How far the hook swings to each side, in m, from its greatest speed under the tip in the last half swing.
local function swing()
  local most = 0
  for index = math.max(#past - math.ceil(crane.period / 2 / GLANCE), 2), #past do
    most = math.max(most, apart(past[index], past[index - 1]) / GLANCE)
  end
  return most * crane.period / (2 * math.pi)
end

local function look_at_crane()
  local axis, hook, bearing, radius = get("turret.position"), get("hook.position"), heading_of("turret"), get("crane.radius")
  local tip, angle, length = ahead(axis, bearing, radius), math.rad(get("crane.boom_angle")), get("crane.boom_length")
  table.insert(past, { x = hook.x - tip.x, z = hook.z - tip.z, slew = sums.slew, luff = sums.luff, telescope = sums.telescope })
  if #past > MEMORY then table.remove(past, 1) end
  crane = {
    axis = axis, hook = hook, tip = tip, radius = radius, front = heading_of("chassis"), period = get("crane.period"),
    hook_bottom = hook.y - 0.36, held = get("grab.held"), has_anti_sway = exists("anti_sway") and get("anti_sway.enabled"),
  }
  crane.is_smoothed = crane.has_anti_sway and get("anti_sway.value") > 0.5
  crane.drop = axis.y + 1.4 + length * math.sin(angle) - crane.hook_bottom
  -- The rest is where the boom will come to rest, and not where it is.
  crane.bearing = bearing + SLEW_SPEED * run_on("slew")
  crane.angle = math.max(0, math.min(angle + LUFF_SPEED * run_on("luff"), math.rad(78)))
  crane.length = math.max(SHORTEST, math.min(length + TELESCOPE_SPEED * run_on("telescope"), LONGEST))
  crane.reach = radius + crane.length * math.cos(crane.angle) - length * math.cos(angle)
  crane.height = PIVOT + crane.length * math.sin(crane.angle)
  crane.is_settling = apart(tip, ahead(axis, crane.bearing, crane.reach)) > (is_saying("gentle stop") and 0.06 or 0.2)
end

local function look_at_cargo()
  local at, x, y, z, w = get(job.cargo .. ".position"), table.unpack(get(job.cargo .. ".rotation"))
  local ups, half = { 2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x) }, 0
  for index = 1, 3 do half = half + math.abs(ups[index]) * job.size[index] / 2 end
  return { x = at.x, z = at.z, top = at.y + half, bottom = at.y - half, mass = get(job.cargo .. ".mass") }
end

local function is_resting(mass) return get("crane.load") < HOOK_MASS + mass / 2 end

-- Working the crane

-- "Hold KEY" or "Tap KEY" to close a gap (m) with a motion of that top speed (m/s), or nil if the gap is within `room`.
local function stroke(name, gap, speed, room)
  local motion = MOTIONS[name]
  local key, distance = motion[gap > 0 and 1 or 2], math.abs(gap)
  if is_saying("Hold " .. key) then
    local is_down = get(name .. ".value") * gap > 0
    return distance > (is_down and speed * DELAY * math.abs(levels[name]) or room / 2) and "Hold " .. key or nil
  end
  -- The key of the last hint may still be down.
  if distance <= room + speed * DELAY * math.abs(levels[name]) then return nil end
  return (distance - room < 5 * speed * TAP ^ 2 / motion.ramp and "Tap " or "Hold ") .. key
end

local function worded(keys, purpose)
  return keys and keys .. purpose .. (keys:find("^Tap") and ". Gentle taps start no swing" or "")
end

-- The height of the boom's tip from which the cargo can be carried clear, on enough rope to swing slowly.
local function working_height() return CLEAR + job.size[2] + (job.hang or 0) + LEAST_DROP + 1.5 end

local function slewing_advice(target, name, room)
  local wanted = math.atan(target.x - crane.axis.x, target.z - crane.axis.z)
  local turn = wrapped(wanted - crane.bearing)
  local round_the_back = (wanted - crane.front) % (2 * math.pi) - (crane.bearing - crane.front) % (2 * math.pi)
  if math.abs(turn) > (crane.held ~= "" and job.heavy and 0.8 or 2.6) then turn = round_the_back end
  local radius = apart(target, crane.axis)
  return worded(stroke("slew", turn * radius, SLEW_SPEED * radius, room), " to slew toward " .. name)
end

-- Either luffing or telescoping changes the radius. This prefers the one that raises a load, or that lowers a high boom.
local function reaching_advice(target, name, room)
  local gap = apart(target, crane.axis) - crane.reach
  local is_lowering = is_saying(gap > 0 and "Hold Down" or "Hold Q")
  local is_raising = is_saying(gap > 0 and "Hold E" or "Hold Up")
  local spare = crane.height - working_height() - (crane.held == "" and 0 or 3)
  local is_high = not is_raising and spare > (is_lowering and 0.5 or 2)
  local luffs
  if gap > 0 then
    luffs = is_high or crane.length > LONGEST - 0.1
  else
    luffs = crane.length < SHORTEST + 0.1 or not (is_high or crane.angle > math.rad(72))
  end
  local way = (gap > 0 and "out to " or "in to ") .. name
  if luffs then
    local speed = LUFF_SPEED * crane.length * math.sin(crane.angle)
    local purpose = (" to %s the boom, which brings the hook %s"):format(gap > 0 and "lower" or "raise", way)
    return worded(stroke("luff", -gap, speed, room), purpose)
  end
  return worded(stroke("telescope", gap, TELESCOPE_SPEED * math.cos(crane.angle), room), " to telescope " .. way)
end

-- Brings the boom's tip over the target. It comes in before it slews and goes out after, which sweeps the least ground.
local function aiming_advice(target, name, room)
  local reaching, slewing = reaching_advice(target, name, room), slewing_advice(target, name, room)
  if slewing and is_saying(" to slew ") then return slewing end
  if reaching and (apart(target, crane.axis) < crane.reach - 1 or is_saying(reaching)) then return reaching end
  return slewing or reaching
end

local function hoisting_line()
  return crane.held == "" and "Hold R to hoist the hook clear" or "Hold R to hoist it clear. Knocks cost points"
end

-- Lifts the boom's tip to a height, at an angle that suits the radius where it is wanted.
local function raising_advice(height, radius)
  if crane.height > height + (is_saying("room to hoist") and 0.2 or -0.6) then return nil end
  local is_steep = crane.angle > math.atan(height + 0.5 - PIVOT, radius + 0.7) and crane.length < LONGEST - 0.1
  return (is_steep and "Hold E to lengthen" or "Hold Up to raise") .. " the boom, for room to hoist"
end

-- Takes what hangs, with its underside at `bottom`, over a target whose top is at `floor`. Nil once no key is needed.
local function travelling_advice(target, name, room, bottom, floor)
  local aiming, is_hoisting = aiming_advice(target, name, room), is_saying("Hold R ")
  local is_far = apart(target, crane.hook) > 1.5 and apart(target, crane.tip) > 1
  local raising = (is_far or crane.held == "" or bottom < floor + 0.25) and raising_advice(working_height(), apart(target, crane.axis))
  if not (aiming or raising) then return nil end
  local height = math.max(is_far and CLEAR or 0, floor + 0.25)
  if is_hoisting then height = height + (crane.held == "" and is_far and 1.5 or 0.3) end
  if bottom < height and crane.drop > LEAST_DROP + (is_hoisting and 0.2 or 0.5) then return hoisting_line() end
  return raising or aiming
end

local function steadying_advice(room)
  if crane.is_settling then
    return crane.is_smoothed and "Hands off: anti-sway runs on a little, to a gentle stop" or "Let it come to a gentle stop"
  end
  if swing() > room * (is_saying("die down") and 0.7 or is_saying("Hold F") and 2 or 1) then
    return "Let the swing die down. Sway grows when you hoist, and costs points"
  end
end

local function letting_go_advice(reason)
  if is_resting(get(crane.held .. ".mass") * (is_saying("Press G") and 1.6 or 1)) then return reason .. ". Press G to let go" end
  return reason .. ". Hold F to set it down"
end

-- A load that only wobbles on the spot can be taken as it is.
local last_spot
local function is_getting_away()
  local at = get(job.cargo .. ".position")
  if not last_spot or apart(at, last_spot.at) > 0.4 then last_spot = { at = at, since = time() } end
  return get(job.cargo .. ".velocity.length") > 0.3 and time() < last_spot.since + 10
end

local function fetching_advice(cargo)
  local rig, wanted = get("grab.rig"), job.rig or "direct"
  if rig ~= wanted then
    return ("Press H until you have %s, not %s. %s"):format(RIGS[wanted], RIGS[rig], job.why or "This load needs no slings")
  end
  if is_getting_away() then return ("Wait for %s to come to rest"):format(job.name) end
  local gap = crane.hook_bottom - cargo.top
  local is_in_reach = job.rig and gap < 2.85 or is_in("hook_reach", job.cargo)
  local room = (is_in_reach or is_saying("Hold F")) and 0.25 or 0.14
  local advice = travelling_advice(cargo, job.name, room, crane.hook_bottom, cargo.top)
    or steadying_advice(job.rig and 0.4 or 0.15)
  if advice then return advice end
  if is_in_reach and apart(crane.hook, cargo) < 0.6 then
    local clock = lift and "" or (". You then have %d s to deliver it"):format(job.par)
    return ("Press G to %s %s%s"):format(job.rig and "sling" or "latch", job.name, clock)
  end
  if gap < -0.2 then return hoisting_line() end
  return ("Hold F to lower the hook %s %s"):format(job.rig and "to within 3 m of" or "onto", job.name)
end

-- Why the rated load is as low as it is, and the way to raise it.
local function rating_lesson()
  local side = wrapped(crane.bearing - crane.front)
  local rated = ("%.1f t"):format(get("crane.rated_load") / 1000)
  if not get("crane.on_outriggers") then
    return "On the wheels' narrow base the limit is " .. rated, "Hold X to put the outriggers down"
  elseif math.abs(side) < math.rad(40) then
    return "Over the cab the feet give least support, so the limit is " .. rated,
      (side > 0 and "Hold Left" or "Hold Right") .. " to slew to the side"
  end
  local remedy = crane.reach > 3.5 and "Hold Up to bring it in" or "Hold F to set it down"
  return "Farther out a load has more leverage, so the limit is " .. rated,
    crane.length > SHORTEST + 0.1 and "Hold Q to bring it in" or remedy
end

local function carrying_advice(cargo)
  local zone, place = get(job.zone .. ".position"), job.place or "the green zone"
  local is_down = is_resting(cargo.mass)
  if (is_down or is_saying("It is down")) and is_in(job.zone, job.cargo) and is_over(cargo, job.zone, 0.1) then
    return "It is down. Press G to let go"
  elseif is_down then
    local plumbing = aiming_advice(cargo, job.name, is_saying("Hold R ") and 0.5 or 0.3)
    if plumbing then return plumbing .. ". A slanting rope would set it swinging" end
    if crane.is_settling then return steadying_advice(1) end
    if crane.drop < LEAST_DROP + 0.2 then return "Hold Up to raise the boom, for room to hoist" end
    return job.rig and "Hold R to take up the slack. The display shows each leg's pull" or hoisting_line()
  end
  local room = job.place and 0.2 or 0.4
  if is_saying("Hold F") then room = room + 0.15 end
  -- A heavy load would swing for minutes, so the ground has to stop it.
  return travelling_advice(zone, place, room, cargo.bottom, zone.y)
    or steadying_advice(cargo.mass < 300 and 0.5 or math.huge)
    or ("Hold F to set it down on %s. Dropping it costs points"):format(place)
end

-- Driving

local function is_too_far_ahead(axis, front, point)
  return job.heavy and select(2, seen_from(axis, front, point)) > 0.75 * job.reach
end

-- Whether the job can be done with the slewing axis there and the truck facing that way, with `spare` m of reach left.
local function can_work_from(axis, front, cargo, spare)
  local zone = get(job.zone .. ".position")
  local left, forward = seen_from(axis, front, zone)
  local is_on_zone = math.abs(left) < 3.5 and forward > -4 and forward < 6
  if is_on_zone or is_too_far_ahead(axis, front, cargo) or is_too_far_ahead(axis, front, zone) then return false end
  return apart(axis, cargo) > 1.5 and math.max(apart(axis, cargo), apart(axis, zone)) < job.reach - spare
end

-- Slides the bay along its own length if the cargo has strayed from it. False if no place on that line will do.
local function place_bay(cargo)
  local middle, bearing = get(job.bay .. ".position"), heading_of(job.bay)
  for try = 0, 60 do
    local at = ahead(middle, bearing, (try + 1) // 2 * (try % 2 * 2 - 1))
    if can_work_from(ahead(at, bearing, -AXIS), bearing, cargo, 0.4) then
      if try > 0 then set(job.bay .. ".position", { at.x, middle.y, at.z }) end
      return true
    end
  end
  return false
end

local function stowing_advice(cargo)
  local is_stowed = get("outriggers.position") < 0.01
  if not is_stowed and crane.drop > LEAST_DROP + (is_saying("Hold R ") and 0.6 or 1.2) or crane.drop > 3 then
    return "Hold R to hoist the hook for the road"
  elseif crane.length > SHORTEST + (is_saying("Hold Q") and 0.3 or 1.5) then
    return "Hold Q to draw the boom in for the road"
  elseif not is_stowed then
    return raising_advice(CLEAR + 2, 0) or "Hold Z to draw the outriggers in, and drive closer"
  end
end

-- Steers the rear axle onto the bay's centre line, forward or backward. `askew` is the truck's angle to that line.
local function steering_key(left, askew, speed)
  local coming = speed / TURN * get("steer.level") * (DELAY + 0.3)
  local turn = trip.way * wrapped(-trip.way * math.atan(left / 4.5) - askew - coming)
  local key = turn > 0 and "A" or "D"
  local is_steering = is_saying(" " .. key .. " to ")
  return math.abs(turn) > (is_steering and 0.02 or 0.14) and key or nil
end

-- Nil once the truck stands where it can do the job.
local function driving_advice(can_work)
  local bay, bearing, at = get(job.bay .. ".position"), heading_of(job.bay), get("chassis.position")
  if math.abs(wrapped(crane.front - bearing)) > 2.2 then bearing = bearing + math.pi end
  local askew, velocity = wrapped(crane.front - bearing), get("chassis.velocity")
  local left, past_bay = seen_from(bay, bearing, ahead(at, crane.front, -AXLE))
  local _, speed = seen_from({ x = 0, z = 0 }, crane.front, velocity)
  past_bay = past_bay + AXLE
  local stop = past_bay + speed * (DELAY + 0.1 + math.abs(speed) / 8)
  local is_braking, is_lined_up = is_saying("Hold Space"), math.abs(left) < 1 and math.abs(askew) < 0.3
  if is_braking and math.abs(speed) > 0.1 then return "Hold Space to brake" end
  if can_work and math.abs(stop) < (is_braking and 1.5 or 0.4) then
    return math.abs(speed) > 0.1 and "Hold Space to brake" or nil
  end

  if math.abs(speed) > 0.2 or get("throttle.value") == 0 then trip.moved = time() end
  if time() > trip.moved + 2 then
    trip.way, trip.moved, trip.backing_until, trip.stalls = -trip.way, time(), time() + 3.5, trip.stalls + 1
  elseif time() > trip.backing_until then
    -- Out of line, it backs well away, for room to straighten up.
    if stop > 0.4 then trip.way = -1 end
    if stop < (is_lined_up and -0.4 or -8) then trip.way = 1 end
  end
  speed = speed * trip.way
  if speed < -0.4 or speed > 4.5 then return "Hold Space to brake" end
  local pedal, key = trip.way > 0 and "W" or "S", steering_key(left, askew, speed * trip.way)
  local pace = math.abs(stop) < 4 and 0.6 or 1.4
  local is_pushing = speed < pace + (is_saying("Hold " .. pedal) and 1 or 0)
  local way = trip.way > 0 and "drive" or "reverse"
  if is_pushing and key then return ("Hold %s and %s to %s and steer toward the green bay"):format(pedal, key, way) end
  if is_pushing then return ("Hold %s to %s toward the green bay"):format(pedal, way) end
  return key and ("Hold %s to steer as it rolls"):format(key) or "Let it roll toward the green bay"
end

-- Nil if the truck can stay where it is.
local function parking_advice(cargo)
  local can_work = can_work_from(crane.axis, crane.front, cargo, 0)
  if crane.held == job.cargo and not is_resting(cargo.mass) and get("crane.on_outriggers") then return nil end
  if can_work and (not trip or get("crane.on_outriggers")) then
    trip = nil
    return nil
  end
  if not (exists(job.bay) and place_bay(cargo)) then
    return ("One lift cannot take %s that far. J skips this job, and Backspace starts again"):format(job.name)
  end
  trip = trip or { way = 1, moved = time(), backing_until = 0, stalls = 0 }
  local distance, reason = apart(crane.axis, cargo), "The job is out of reach from here"
  if distance > job.reach and distance < LONGEST then
    reason = ("The rated load falls with the radius, and %.1f t is too much this far out"):format(cargo.mass / 1000)
  elseif distance < job.reach and is_too_far_ahead(crane.axis, crane.front, cargo) then
    reason = "The rated load is lowest over the cab, where the feet give least support"
  end
  if crane.held ~= "" then return letting_go_advice(reason) end
  local stowing = stowing_advice(cargo)
  if stowing then return get("chassis.velocity.length") > 0.5 and "Hold Space to brake" or reason .. ". " .. stowing end
  local driving = driving_advice(can_work)
  if not driving then trip = nil end
  return driving and driving .. (trip.stalls > 2 and ". If it is wedged in, Backspace starts again" or "")
end

local function advice()
  if get("crane.tilt") > 35 then return "The truck has tipped over. Backspace starts again" end
  local cargo, is_rigged = look_at_cargo(), get("grab.rig") == (job.rig or "direct")
  local is_carrying = crane.held == job.cargo
  local share = is_carrying and (cargo.mass + HOOK_MASS) / get("crane.rated_load") or 0
  local parking = parking_advice(cargo)
  change(job.bay, "enabled", trip ~= nil)
  if parking then return parking end
  if share > 0.96 and (get("crane.blocks") or is_saying("Overload")) then
    local lesson, remedy = rating_lesson()
    if is_resting(cargo.mass) and get("crane.on_outriggers") then return letting_go_advice("Overload. " .. lesson) end
    return ("Overload. %s. %s"):format(lesson, remedy)
  end
  if not get("crane.on_outriggers") or get("outriggers.position") < 0.99 then
    if get("chassis.velocity.length") > (is_saying("Hold Space") and 0.06 or 0.2) then return "Hold Space to brake" end
    return "Hold X until the outriggers lift the truck. On their wide base it can lift far more"
  end
  if crane.has_anti_sway and not crane.is_smoothed then
    return ("Press T for anti-sway, which smooths your moves. A load that sways over %d° loses points"):format(FREE_SWAY)
  end
  if crane.held == "" then return fetching_advice(cargo) end
  if not is_carrying then return letting_go_advice("That is not " .. job.name) end
  if not is_rigged then return letting_go_advice("This job is for " .. RIGS[job.rig or "direct"]) end
  local line = carrying_advice(cargo)
  return share > 0.9 and ("%s. Near the limit. %s"):format(line, (rating_lesson())) or line
end

-- The jobs and their scores

local function next_job()
  if job then
    change(job.cargo, "label", "")
    change(job.zone, "enabled", false)
    change(job.bay, "enabled", false)
  end
  number, lift, trip = number + 1, nil, nil
  job = jobs[number]
  if job then
    change(job.cargo, "label", "Lift this")
    change(job.zone, "enabled", true)
  end
end

local function watch_for_knocks()
  local now, before = get(job.cargo .. ".velocity"), lift.velocity
  local jolt = math.sqrt((now.x - before.x) ^ 2 + (now.y - before.y) ^ 2 + (now.z - before.z) ^ 2)
  -- One collision may take several steps to play out.
  if jolt > KNOCK and time() > lift.last_knock + 0.5 then lift.knocks, lift.last_knock = lift.knocks + 1, time() end
  lift.velocity = now
end

local function score()
  local seconds, points, reasons = time() - lift.start, 100, ""
  local function lose(amount, reason)
    amount = math.floor(amount + 0.5)
    if amount > 0 then points, reasons = points - amount, ("%s. Lost %d %s"):format(reasons, amount, reason) end
  end
  lose((seconds - job.par) / 2, ("for taking over %d s"):format(job.par))
  lose(4 * (lift.sway - FREE_SWAY), ("for sway over %d°: lift straight, with anti-sway on"):format(FREE_SWAY))
  lose(15 * lift.knocks, "for knocks: carry it high, and set it down before you let go")
  points = math.max(points, 10)
  total = total + points
  local result = ("Job %d: %d points (%.0f s, sway %.1f°, knocks %d). Total %d%s")
    :format(number, points, seconds, lift.sway, lift.knocks, total, reasons)
  log(result)
  say(result)
  quiet_until = time() + RESULT_TIME
  next_job()
end

local function glance()
  look_at_crane()
  local carrying, at = crane.held == job.cargo, get(job.cargo .. ".position")
  if carrying and not lift then
    lift = { start = time(), height = at.y, velocity = get(job.cargo .. ".velocity"), sway = 0, knocks = 0, last_knock = 0 }
    change(job.cargo, "label", "")
  end
  if carrying and not is_in(job.zone, job.cargo) and at.y > lift.height + 0.05 then
    lift.sway = math.max(lift.sway, get("crane.sway"))
  end
  if lift and not carrying and is_in(job.zone, job.cargo) and is_over(at, job.zone, 0) then
    if math.abs(lift.velocity.y) < 0.05 then score() end
  elseif time() >= quiet_until then
    say(("Job %d of %d: %s"):format(number, #jobs, advice()))
  end
end

-- The infeed waits while the crane sets something on it. The outfeed runs only to take a piece over, so cargo rests.
local function belt_speeds()
  local is_loading = is_occupied("belt_zone") and exists("grab") and get("grab.latched")
  local is_handing_over, is_full = is_occupied("handover"), is_occupied("line_end")
  if is_handing_over and is_full then return 0, 0 end
  return is_loading and 0 or BELT_SPEED, is_handing_over and BELT_SPEED or 0
end

function on_begin_play()
  jobs = (exists("generator_zone") or exists("truss_zone")) and SLUNG_JOBS or YARD_JOBS
  for index = 1, #jobs do
    change(jobs[index].zone, "enabled", false)
    change(jobs[index].bay, "enabled", false)
  end
  next_job()
end

function on_trigger(trigger, _, visitor, _, entering)
  visitors[trigger.name] = visitors[trigger.name] or {}
  visitors[trigger.name][visitor.name] = entering or nil
end

function on_step(dt)
  local is_skipping = exists("skip") and get("skip.value") > 0.5
  if is_skipping and not was_skipping and job then
    quiet_until = 0
    next_job()
  end
  was_skipping = is_skipping
  if job then follow_keys(dt) end
  if lift and exists(job.cargo) then watch_for_knocks() end
  if time() < next_glance then return end
  next_glance = time() + GLANCE - dt / 2

  local infeed, outfeed = belt_speeds()
  change("infeed", "speed", infeed)
  change("outfeed", "speed", outfeed)
  if job and not all_exist({ job.cargo, job.zone }) then
    next_job()
  elseif job and all_exist(TRUCK) then
    glance()
  elseif time() >= quiet_until then
    say("")
  end
end
