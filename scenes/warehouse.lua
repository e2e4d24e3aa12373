-- Sets the forklift's jobs, says which keys to use next, and scores each delivery.
-- The advice is worked out afresh at each glance from where things are, so it recovers from any mistake.

-- `par` is the seconds allowed from lifting the pallet to leaving it.
local JOBS = {
  { pallet = "first_pallet", cartons = "first_carton_", zone = "bay_zone", words = "the green bay", par = 60 },
  { pallet = "second_pallet", cartons = "second_carton_", zone = "rack_zone", words = "the green shelf", par = 75 },
}
local TRUCK = { "chassis", "carriage", "lift_chain", "throttle", "steer", "lift", "tilt" }
local CARTONS = 8

-- The truck: its top speed (m/s), its controls' ramps (s), and the curve of its path (rad/m) at each quarter of the lock.
local TOP_SPEED, THROTTLE_RAMP, STEER_RAMP, CURVES = 1.5, 1, 0.6, { [0] = 0, 0.11, 0.28, 0.55, 1, 1 }
-- In m: from the front axle to the forks' heel, their length, a pallet's half length, and the forks' height in a pallet.
local HEEL, FORK, HALF, POCKET = 0.55, 1.1, 0.6, 0.04
-- The half sizes (m) of the open floor, inside the yellow line.
local FLOOR_X, FLOOR_Z = 10, 7.4
-- In s: between looks at the job, for which a result stays on screen, that a player takes to react, and a forecast's step.
local GLANCE, RESULT_TIME, REACTION, STEP = 0.1, 5, 0.25, 0.05

local job, number, started = nil, 0, nil
local total, next_glance, quiet_until, was_skipping = 0, 0, 0, false
local shown, shown_at = "", 0

local function say(line)
  if line == shown then return end
  show(line)
  shown, shown_at = line, time()
end

-- Whether the line on screen says this. It takes more to start a piece of advice than to keep it, so the line holds still.
local function says(words) return shown:find(words, 1, true) ~= nil end
local function asked(plus, minus)
  local function is_held(key) return says("Hold " .. key .. " ") or says("Hold " .. key .. ",") or says(" and " .. key .. " ") end
  return is_held(plus) and 1 or is_held(minus) and -1 or 0
end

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

local function clamp(value, most) return math.min(math.max(value, -most), most) end
local function wrapped(angle) return (angle + math.pi) % (2 * math.pi) - math.pi end

-- A place on the floor plan, with its height, its heading from +Z toward +X, and the cosine of its lean.
local function pose_of(name)
  local at = get(name .. ".position")
  local x, y, z, w = table.unpack(get(name .. ".rotation"))
  local heading = math.atan(2 * (x * z + w * y), 1 - 2 * (x * x + y * y))
  return { x = at.x, y = at.y, z = at.z, heading = heading, upright = 1 - 2 * (x * x + z * z) }
end

-- How far `pose` is to the left of `frame` and ahead of it, and how far it is turned to the left.
local function seen_from(frame, pose)
  local x, z, sin, cos = pose.x - frame.x, pose.z - frame.z, math.sin(frame.heading), math.cos(frame.heading)
  return x * cos - z * sin, x * sin + z * cos, wrapped((pose.heading or 0) - frame.heading)
end

local function moved(pose, left, ahead)
  local sin, cos = math.sin(pose.heading), math.cos(pose.heading)
  return { x = pose.x + left * cos + ahead * sin, y = pose.y, z = pose.z - left * sin + ahead * cos, heading = pose.heading }
end

-- Moves a forecast of the truck on by one step, with these inputs.
local function roll(state, drive_input, steer_input)
  state.throttle = state.throttle + clamp(drive_input - state.throttle, STEP / THROTTLE_RAMP)
  state.steer = state.steer + clamp(steer_input - state.steer, STEP / STEER_RAMP)
  local quarter, share = math.modf(4 * math.abs(state.steer))
  local curve = CURVES[quarter] + share * (CURVES[quarter + 1] - CURVES[quarter])
  local distance = TOP_SPEED * state.throttle * (1 - 0.65 * math.abs(state.steer)) * STEP
  state.heading = state.heading + distance * (state.steer < 0 and -curve or curve)
  state.x, state.z = state.x + distance * math.sin(state.heading), state.z + distance * math.cos(state.heading)
end

-- The truck at the moment when the player could act on a new line.
local function reacted(truck)
  local state = { x = truck.x, z = truck.z, heading = truck.heading, throttle = get("throttle.level"), steer = get("steer.level") }
  local drive_now, steer_now, drive_next, steer_next = get("throttle.value"), get("steer.value"), asked("W", "S"), asked("A", "D")
  for count = 1, REACTION / STEP + 0.5 do
    local has_read = time() - shown_at + count * STEP > REACTION
    roll(state, has_read and drive_next or drive_now, has_read and steer_next or steer_now)
  end
  return state
end

-- Where it would be with its wheels straight again, driving one `way` (1 or -1), or at rest if that is 0.
local function settled(from, way)
  local state = { x = from.x, z = from.z, heading = from.heading, throttle = from.throttle, steer = from.steer }
  while (way == 0 and state.throttle or state.steer) ~= 0 do roll(state, way, 0) end
  return state
end

-- How far to the left of the dock's line the truck would end, if it now turned to run along it.
local function side_after_turning(from, dock)
  local state = { x = from.x, z = from.z, heading = from.heading, throttle = from.throttle, steer = from.steer }
  local side = wrapped(dock.heading - from.heading) > 0 and 1 or -1
  for _ = 1, 60 do
    local left, _, angle = seen_from(dock, settled(state, 1))
    if angle * side >= 0 then return left end
    roll(state, 1, side)
  end
  return (seen_from(dock, state))
end

-- The keys that drive one `way` and bring the heading round by `turn`, give or take `slack` degrees.
local function driving_keys(way, turn, slack)
  local pedal, steering, degrees = way > 0 and "W" or "S", asked("A", "D"), math.deg(math.abs(turn))
  local side = degrees > 150 and steering ~= 0 and steering or turn * way > 0 and 1 or -1
  local key, is_unwinding = side > 0 and "A" or "D", math.abs(get("steer.level")) > 0.35
  if steering == side and degrees > 2 or degrees > (is_unwinding and 25 or slack + 5) then return ("Hold %s and %s"):format(pedal, key) end
  if not is_unwinding and degrees > (says("tap " .. key) and slack / 2 or slack) then return ("Hold %s, and tap %s,"):format(pedal, key) end
  return "Hold " .. pedal
end

-- Brings a control's travel to within `room` of `wanted`. `reached` is the present value, and `scale` its size for a unit of travel.
local function adjusting(control, plus, minus, reached, wanted, room, scale)
  local input, speed = asked(plus, minus), scale * get(control .. ".travel.speed")
  local miss = wanted - reached - speed * (input * REACTION + get(control .. ".level") * 0.1)
  local key = miss > 0 and plus or minus
  if input * miss > 0 or math.abs(miss) > math.max(room, 0.3 * speed) then return "Hold " .. key end
  if math.abs(miss) > room then return "Tap " .. key end
end

local function lifting(wanted, room) return adjusting("lift", "R", "F", POCKET + 2 * get("lift.position"), wanted, room, 2) end
local function tilting(wanted, room) return adjusting("tilt", "Up", "Down", get("tilt.position"), wanted, room, 1) end

-- How far (m) a point is outside the open floor.
local function outside(point) return math.max(math.abs(point.x) - FLOOR_X, math.abs(point.z) - FLOOR_Z) end

-- Steers the front axle to `dock`, along its heading. The last `mouth` metres must be driven straight, to within `room`.
-- `prepare` is given the distance that is left, and may have the forks set first.
local function approach(truck, dock, mouth, room, words, prepare)
  local soon = reacted(truck)
  local stop = settled(soon, 0)
  local left, ahead, angle = seen_from(dock, stop)
  local gap, gap_now = -ahead, -select(2, seen_from(dock, truck))
  -- The heading that aims the middle of the forks at their place, and whether it is square enough to go in by.
  local function aim(side, distance) return -math.atan(side, distance + HEEL + HALF) end
  local function is_in_lane(side, distance) return math.abs(aim(side, distance)) < math.rad(5) end
  local is_inside, is_at_mouth = gap_now < mouth, gap < mouth + (says("swing the forks") and 0.6 or 0.35)
  local miss = left + math.sin(angle) * (gap + HEEL + HALF)
  local leeway = is_inside and 1.7 or says("straight in") and 1.3 or says("swing the forks") and 0.5 or 1
  local is_square = math.abs(miss) < room * leeway and math.abs(angle) < math.rad(is_inside and 10 or 7)
  local can_swing = gap > mouth - 0.1 and not is_inside and math.abs(miss) < 0.5 and math.abs(aim(left, gap)) < math.rad(6)
  local is_facing, has_room_behind = math.abs(angle) < math.pi / 2, outside(moved(stop, 0, -2.2)) < 0.5

  local is_hopeless = is_at_mouth and not (is_square or can_swing) or gap < mouth + 1.2 and (math.abs(left) > 0.8 or math.abs(angle) > 0.8)
  if is_facing and has_room_behind and (is_hopeless or says("try again") and gap < mouth + 3.5 + math.min(math.abs(left), 1.5)) then
    local turn = gap_now > mouth + 0.3 and -select(3, seen_from(dock, settled(soon, -1))) or 0
    return driving_keys(-1, math.abs(turn) > 0.25 and turn or 0, 5) .. " to back off and try again. It must go in straight"
  end
  local nose = outside(moved(stop, 0, 1.9))
  local is_arriving = is_facing and gap < mouth + 2.5 or math.abs(left) < 0.8 and math.abs(angle) < 0.5
  if not is_arriving and nose > outside(stop) and nose > (says("room to turn") and -1.3 or get("throttle.level") < 0.1 and -0.9 or 0) then
    return "Hold S to back out, until there is room to turn"
  end
  local preparation = prepare(gap, gap_now)
  if preparation then return preparation end
  if is_at_mouth and is_square then
    if math.abs(get("steer.level")) > 0.3 then return "Let the wheels straighten, to go straight in" end
    if gap > (asked("W", "S") > 0 and 0.1 or 0.4) then return "Hold W to drive straight in" end
    if math.abs(get("throttle.level")) > 0.2 then return "Let it roll straight in" end
    return gap > 0.06 and "Tap W to creep straight in" or "Tap S, as that is too far"
  elseif is_at_mouth and can_swing then
    if math.abs(get("throttle.level")) > 0.2 then return "Let it stop. You need to swing the forks across a little" end
    return ("Hold %s, and tap W, to swing the forks across"):format(miss < 0 and "A" or "D")
  end

  -- It heads for a point on the line, turns on to the line there, and then aims at the place itself.
  left, ahead, angle = seen_from(dock, settled(soon, 1))
  local is_closing = left * angle < 0 and math.abs(angle) < 1.9
  if is_in_lane(left, -ahead) and math.abs(angle) < (says("line up") and 0.4 or 0.15) or is_closing and math.abs(left) < 2.5
    and side_after_turning(soon, dock) * (left > 0 and 1 or -1) < (says("line up") and 0.35 or 0.15) then
    return driving_keys(1, aim(left, -ahead) - angle, 1.5) .. " to line up with " .. words
  end
  local bearing = math.min(math.max(math.atan(math.abs(left), -ahead - mouth - 3), 0.3), 1.5)
  if is_closing and math.abs(left) < 1.5 and math.abs(angle) > 0.25 and asked("A", "D") == 0 then bearing = math.abs(angle) end
  return driving_keys(1, wrapped((left > 0 and -bearing or bearing) - angle), 6) .. " to head for the white line to " .. words
end

local function fetching_advice(truck, pallet)
  -- Either end will do, unless it faces a wall.
  local is_behind = select(2, seen_from(pallet, truck)) < 0
  if outside(moved(pallet, 0, is_behind and -4 or 4)) > 0 then is_behind = not is_behind end
  local entry = { x = pallet.x, z = pallet.z, heading = pallet.heading + (is_behind and 0 or math.pi) }
  local dock = moved(entry, 0, -HEEL - HALF - 0.03)
  if outside(moved(dock, 0, -2.5)) > 0 then return "The pallet is boxed in. Backspace starts again, and J skips the job" end
  return approach(truck, dock, FORK, 0.09, "the pallet", function(gap, gap_now)
    local level, height = tilting(0, 1), lifting(POCKET + math.max(pallet.y, 0), 0.035)
    if not (level or height) then return nil end
    if gap_now < FORK + 0.1 and math.abs(get("carriage.position.y") - pallet.y - POCKET) > 0.12 then
      return "Hold S to back off and try again. The forks must go under the pallet"
    end
    return level and level .. " to level the forks" or height .. " to bring the forks to the pallet's gaps"
  end)
end

local function carrying_advice(truck, pallet, zone)
  local left, ahead = seen_from(truck, pallet)
  local dock, is_raised = moved(zone, -left, -ahead), zone.y > 0.5
  local aside, beyond, angle = seen_from(dock, settled(reacted(truck), 0))
  local room = (says("set it down") or says("roll")) and 0.1 or 0
  if math.abs(aside) < 0.35 + room and beyond > -0.1 - room and beyond < 0.25 + room and math.abs(angle) < 0.2 and pallet.y > zone.y - 0.05 then
    if get("chassis.velocity.length") > 0.3 then return "Let it roll straight in" end
    local level, height = tilting(0, 1), lifting(zone.y + POCKET, 0.035)
    return level and level .. " to level the forks, and then set it down" or height and height .. " to set it down"
      or "Let the forks set it down"
  end
  local is_rising = get("lift.position") > 0.4 or says("above the shelf")
  local is_near = math.abs(aside) < 1.5 and beyond > (is_rising and -4.5 or -2.4) and math.abs(angle) < 0.6
  local is_under = is_raised and is_near and pallet.y < zone.y - 0.05 and select(2, seen_from(dock, truck)) > -2 * HALF - 0.1
  if is_under then return "Hold S to back off and try again. The load must be above the shelf" end
  local height = lifting(is_near and is_raised and zone.y + 0.3 or 0.3, 0.1)
  if height and is_near and is_raised then return height .. " to bring the pallet just above the shelf" end
  if height and (height:find("R") or outside(pallet) < 0) then
    return ("%s to carry the pallet just clear of the floor. Aim to deliver it in %d s"):format(height, job.par)
  end
  local words = job.words .. ". Square and central scores best"
  return approach(truck, dock, is_raised and 2 * HALF + 0.1 or 0.6, 0.22, words, function()
    local tilt = not is_near and tilting(4, 2.5)
    return tilt and tilt .. " to tilt the mast a little back. Each dropped carton costs points"
  end)
end

-- The label stands over the last carton, which is on top. Over the pallet it would cover the load.
local function label_load(words) change(job.cartons .. CARTONS, "label", words) end

local function next_job()
  if job then
    label_load("")
    change(job.zone, "enabled", false)
  end
  number, started = number + 1, nil
  job = JOBS[number]
  if job then change(job.zone, "enabled", true) end
end

local function dropped_cartons(pallet)
  local count = 0
  for index = 1, CARTONS do
    if exists(job.cartons .. index) then
      local at = get(job.cartons .. index .. ".position")
      local left, ahead = seen_from(pallet, { x = at.x, z = at.z })
      if math.max(math.abs(left), math.abs(ahead)) > HALF + 0.1 or at.y < pallet.y + 0.3 then count = count + 1 end
    end
  end
  return count
end

local function score(pallet, zone)
  local points, reasons = 100, {}
  local function charge(cost, reason)
    cost = math.floor(cost + 0.5)
    if cost > 0 then points, reasons[#reasons + 1] = points - cost, ("%d off for %s"):format(cost, reason) end
  end
  local left, _, angle = seen_from(zone, pallet)
  local skew, late = math.deg(math.abs(wrapped(2 * angle))) / 2, time() - (started or time()) - job.par
  local dropped = dropped_cartons(pallet)
  charge(10 * dropped, dropped == 1 and "a dropped carton" or dropped .. " dropped cartons")
  charge(math.min(2 * (skew - 6), 20), ("standing %.0f° crooked"):format(skew))
  charge(50 * (math.abs(left) - 0.25), ("standing %.1f m off centre"):format(math.abs(left)))
  charge(math.min(late / 3, 25), ("being %.0f s late"):format(late))
  points = math.max(points, 10)
  total = total + points
  local result = ("Job %d: %d points (%s). Total %d")
    :format(number, points, #reasons > 0 and table.concat(reasons, ", ") or "square, with every carton", total)
  log(result)
  say(result)
  quiet_until = time() + RESULT_TIME
  next_job()
end

-- If the forks are in or against the pallet, to within `width` of its middle, how much further in they could go.
local function entry_into(truck, pallet, width)
  local left, ahead = seen_from(truck, pallet)
  local slack, rise = ahead - HEEL - HALF, get("carriage.position.y") - pallet.y
  return math.abs(left) < width and slack > -0.3 and slack < FORK + 0.15 and math.abs(rise) < 0.25 and slack
end

-- Returns nothing once the job is done.
local function advice()
  local truck, pallet, zone = pose_of("chassis"), pose_of(job.pallet), pose_of(job.zone)
  if truck.upright < 0.7 then return "The forklift has tipped over. Backspace starts again" end
  if pallet.upright < 0.7 then return "The pallet has turned over. Backspace starts again, and J skips the job" end
  for index = 1, #JOBS do
    local other = index ~= number and exists(JOBS[index].pallet) and pose_of(JOBS[index].pallet)
    if other and entry_into(truck, other, 0.9) then
      local is_lifted = get("lift.position") > 0.01 and get("lift_chain.tension") > 9.81 * (get("carriage.mass") + 15)
      local level = tilting(0, 1.5)
      return "That is the wrong pallet. " .. (is_lifted and "Hold F to put it down" or level and level .. " to level the forks" or "Hold S to leave it")
    end
  end
  local slack = entry_into(truck, pallet, 0.3)
  local is_entered = slack and math.abs(math.sin(pallet.heading - truck.heading)) < 0.3
  label_load(is_entered and "" or "Pick this up")
  change(job.zone, "label", is_entered and "" or "Set it down here")

  local aside, beyond = seen_from(zone, pallet)
  if math.abs(aside) < 0.6 and math.abs(beyond) < 0.4 and math.abs(pallet.y - zone.y) < 0.02 then
    if not is_entered then return score(pallet, zone) end
    local level, height = tilting(0, 1), lifting(zone.y + POCKET, 0.035)
    if level then return level .. " to level the forks" end
    return height and height .. " to free the forks from the pallet" or "Hold S to draw the forks straight out"
  end
  local is_aloft = is_entered and pallet.y > 0.02 and get("carriage.position.y") > pallet.y + 0.03
  if is_entered and slack < (is_aloft and 0.3 or says("clear of the floor") and 0.2 or 0.14) then
    started = started or time()
    return carrying_advice(truck, pallet, zone)
  end
  if is_aloft then return "Hold F to put it down. The forks must go right in, or it will topple" end
  return fetching_advice(truck, pallet)
end

function on_begin_play()
  for index = 1, #JOBS do change(JOBS[index].zone, "enabled", false) end
  next_job()
end

function on_step()
  local is_skipping = exists("skip") and get("skip.value") > 0.5
  if is_skipping and not was_skipping and job then
    quiet_until = 0
    next_job()
  end
  was_skipping = is_skipping
  if time() < next_glance then return end
  next_glance = time() + GLANCE - 0.001

  if job and not all_exist({ job.pallet, job.zone }) then
    next_job()
  elseif time() < quiet_until then
    return
  elseif job and all_exist(TRUCK) then
    local line = advice()
    if line then say(("Job %d of %d: %s"):format(number, #JOBS, line)) end
  else
    say(job and "" or ("That was the last pallet. Total %d points. Backspace starts again"):format(total))
  end
end
