-- Sets the tower crane's jobs, says which key to use next, and scores each landing.
-- The advice is worked out afresh at each glance from where things are, so it recovers from any mistake.

-- `half` is half the cargo's height, and `par` the seconds allowed from latching to landing.
local JOBS = {
  { cargo = "bricks", words = "the bricks", zone = "brick_zone", half = 0.6, par = 100 },
  { cargo = "shutters", words = "the shutters", zone = "shutter_zone", half = 0.7, par = 120 },
}
local CRANE = { "trolley", "hook", "hoist_rope", "slew", "traverse", "grab", "hook_reach" }

local SLEW_KEYS, TROLLEY_KEYS = { [1] = "Left", [-1] = "Right" }, { [1] = "E", [-1] = "Q" }
local SLEW_SPEED, TROLLEY_SPEED = math.rad(4.5), 0.8
-- In m: the height that clears the building, the radii that the hook can serve, and from the hook's middle to its foot.
local CLEAR, INNERMOST, OUTERMOST, HOOK_HALF = 12.6, 2.7, 27.3, 0.6
-- The wind (m/s) that counts as a gust, the swing (m) that costs nothing, and the jolt (m/s) that counts as a knock.
local GUST, FREE_SWING, KNOCK = 7, 0.5, 1.4
-- In s: between looks at the job, for which a result stays on screen, and that a player takes to react.
local GLANCE, RESULT_TIME, REACTION = 0.1, 6, 0.25

local job, number, lift = nil, 0, nil
local total, next_glance, quiet_until, was_skipping, shown = 0, 0, 0, false, nil
local in_reach = {}

local function say(line)
  if line ~= shown then show(line) end
  shown = line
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

local function apart(a, b) return math.sqrt((a.x - b.x) ^ 2 + (a.z - b.z) ^ 2) end
local function radius_of(point) return math.sqrt(point.x ^ 2 + point.z ^ 2) end

-- Whether the line on screen asks for the key to be held. It takes more to start such advice than to keep it, so the line holds still.
local function is_asked(key) return shown ~= nil and (shown:find("Hold " .. key .. " ") or shown:find(" and " .. key .. " ")) ~= nil end

-- Where the height `y` would end up if the hoist's key were let go now.
local function coasted(y) return y + get("hook.velocity.y") * (REACTION + 0.25) end

-- Whether to hoist toward the height `wanted`.
local function is_below(y, wanted) return coasted(y) < wanted - (is_asked("R") and 0 or 0.6) end
local function is_above(y, wanted) return coasted(y) > wanted + (is_asked("F") and 0 or 0.6) end

-- The pendulum that `body` makes, across the jib and along it. Each axis gives, in m and for the moment at which the crane
-- could stop: the trolley's `miss` of the target, the body's `lean` from where it would hang, and its speed as a `sweep`.
local function pendulum(body, target)
  local top, at, velocity = get("trolley.position"), get(body .. ".position"), get(body .. ".velocity")
  local length, radius = math.max(top.y - at.y, 1), radius_of(top)
  local rate, wind = math.sqrt(9.81 / length), get("world.wind")
  local mass = get("hook.mass") + (body == "hook" and 0 or get(body .. ".mass"))
  local blown = 0.5 * get("world.air_density") * get(body .. ".drag_area") * radius_of(wind) / mass / rate ^ 2
  local function axis(control, keys, x, z, miss, full_speed)
    local ramp, level = get(control .. ".ramp"), get(control .. ".level")
    local input = is_asked(keys[1]) and 1 or is_asked(keys[-1]) and -1 or 0
    local later = level + math.min(math.max(input - level, -REACTION / ramp), REACTION / ramp)
    local coast = full_speed * ((level + later) * REACTION + later * math.abs(later) * ramp) / 2
    local delay, speed = REACTION + ramp / 2, level * full_speed
    local lean = (at.x - top.x - blown * wind.x) * x + (at.z - top.z - blown * wind.z) * z
    local pace = velocity.x * x + velocity.z * z
    return {
      keys = keys, is_moving = math.abs(level) > 0.1, miss = miss + coast,
      swing = math.sqrt(lean ^ 2 + ((pace - speed) / rate) ^ 2),
      lean = lean + pace * delay - coast, sweep = pace / rate - lean * rate * delay,
    }
  end
  local turn = (math.atan(top.x, top.z) - math.atan(target.x, target.z) + math.pi) % (2 * math.pi) - math.pi
  local across = axis("slew", SLEW_KEYS, top.z / radius, -top.x / radius, turn * radius, SLEW_SPEED * radius)
  local goal = math.min(math.max(radius_of(target), 3), 27)
  local along = axis("traverse", TROLLEY_KEYS, top.x / radius, top.z / radius, radius - goal, TROLLEY_SPEED)
  return {
    across, along,
    miss = math.sqrt(across.miss ^ 2 + along.miss ^ 2), swing = math.sqrt(across.swing ^ 2 + along.swing ^ 2),
  }
end

-- A move toward the load takes its own length off the swing, if it is made at the swing's end. So the trolley goes halfway
-- from the target to the load each time that the load turns, which cancels both the miss and the swing in two moves.
local function key_for(axis, least)
  local way = axis.lean > axis.miss and 1 or -1
  local gain = way * (axis.lean - axis.miss)
  if is_asked(axis.keys[way]) then
    if gain > 0.7 * math.max(way * axis.sweep, 0) then return axis.keys[way] end
  elseif gain > least + 1.2 * math.abs(axis.sweep) and not axis.is_moving then
    return axis.keys[way]
  end
end

local function steering_advice(state, least, goal)
  if state.miss > 4 then least = 1.5 end
  local slew, trolley = key_for(state[1], least), key_for(state[2], least)
  if not (slew or trolley) then return nil end
  local keys = slew and trolley and slew .. " and " .. trolley or slew or trolley
  if state.miss < 1.5 and state.swing > 0.3 then return ("Hold %s to follow the swing, which calms it"):format(keys) end
  local verb = slew and (trolley and "slew and run the trolley" or "slew") or "run the trolley"
  return ("Hold %s to %s toward %s"):format(keys, verb, goal)
end

local function nudge(state, goal)
  local axis = math.abs(state[1].miss) > math.abs(state[2].miss) and state[1] or state[2]
  return ("Tap %s to centre the hook over %s"):format(axis.keys[axis.miss < 0 and 1 or -1], goal)
end

local function fetching_advice()
  if get("grab.latched") then
    if get("hoist_rope.tension") > 1500 then return "That is the wrong load. Hold F to set it down" end
    return "That is the wrong load. Press G to let go"
  end
  local cargo, hook = get(job.cargo .. ".position"), get("hook.position")
  if get(job.cargo .. ".velocity.length") > 0.5 then return "Wait for the load to come to rest" end
  if radius_of(cargo) < INNERMOST or radius_of(cargo) > OUTERMOST then
    return "The load is out of the crane's reach. Backspace starts again, and J skips the job"
  end
  local state, foot, top = pendulum("hook", cargo), hook.y - HOOK_HALF, cargo.y + job.half
  if state.miss > 4 and is_below(foot, CLEAR) then return "Hold R to hoist the hook clear of everything" end
  local off = apart(hook, cargo)
  if in_reach[job.cargo] and foot > top - 0.3 and off < 0.5 then
    return ("Press G to latch %s. Aim to land them in %d s"):format(job.words, job.par)
  end
  local is_low = foot < top + 1
  if (off > 0.7 or state.miss > 0.7 or foot < top - 0.3) and is_below(foot, top + 1.4) then
    return "Hold R to lift the hook above " .. job.words
  end
  local is_lowering = is_asked("F")
  local steering = steering_advice(state, is_lowering and 1.2 or 0.6, job.words)
  if steering then return steering end
  if state.miss < (is_lowering and 2 or 1) and is_above(foot, top + 1.5) then return "Hold F to lower the hook toward " .. job.words end
  if state.miss > 1 or state.swing > 0.6 then return "Let the hook swing, and be ready to follow it" end
  if state.miss > (is_lowering and 0.35 or 0.25) then return nudge(state, job.words) end
  if state.swing > (is_lowering and 0.45 or 0.3) or is_low and in_reach[job.cargo] then return "Let the hook's swing die down" end
  return "Hold F to lower the hook onto " .. job.words
end

local function is_in_zone()
  local at, zone, size = get(job.cargo .. ".position"), get(job.zone .. ".position"), get(job.zone .. ".shapes.0.size")
  return math.abs(at.x - zone.x) < size.x / 2 and math.abs(at.z - zone.z) < size.z / 2 and math.abs(at.y - zone.y) < 1.5
end

local function carrying_advice()
  local cargo, zone = get(job.cargo .. ".position"), get(job.zone .. ".position")
  local state, foot, floor = pendulum(job.cargo, zone), cargo.y - job.half, zone.y - 0.15
  local is_touching, is_lowering = get(job.cargo .. ".contact_force.y") > 500, is_asked("F")
  if not is_touching then
    lift.swing, lift.wind = state.swing, get("world.wind.length")
  elseif is_in_zone() then
    return get("hoist_rope.tension") > 1500 and "Hold F until the rope is slack" or "It is down. Press G to let go"
  else
    local plumb = pendulum(job.cargo, cargo)
    for index = 1, 2 do
      local axis = plumb[index]
      local way = axis.miss < 0 and 1 or -1
      if math.abs(axis.miss) > (is_asked(axis.keys[way]) and 0.2 or 0.9) and foot < floor + 0.5 and lift.is_still then
        return ("Hold %s to bring the trolley over the load, or it will swing as it lifts"):format(axis.keys[way])
      end
    end
  end
  if state.miss > 4 and is_below(foot, CLEAR) then
    return "Hold R to hoist it above the building. Knocks and a swinging landing cost points"
  end
  local is_gusting = get("world.wind.length") > GUST
  local is_steady = state.miss < (is_lowering and 1 or 0.7) and state.swing < (is_lowering and FREE_SWING or 0.4)
  is_steady = is_steady and not (state[1].is_moving or state[2].is_moving)
  if is_lowering and foot < floor + 0.7 and is_in_zone() or is_steady and not is_gusting and foot > floor - 0.3 then
    return "It hangs steady, and the wind is low. Hold F to land it"
  end
  if is_below(foot, floor + 1.4) then return "Hold R to keep it clear of the floor until it is steady" end
  if is_gusting and state.miss < 2.5 and state.swing < 1.5 and not is_asked("Left") and not is_asked("Right") then
    return "A gust! Wait for the wind sock to drop. Landing in a gust costs points"
  end
  return steering_advice(state, 0.4, "the green zone") or state.swing < 0.15 and state.miss < 1 and nudge(state, "the zone")
    or "Let it swing out, and be ready to follow it"
end

local function next_job()
  if job then
    change(job.cargo, "label", "")
    change(job.zone, "enabled", false)
  end
  number, lift = number + 1, nil
  job = JOBS[number]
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
  lift.velocity, lift.is_still = now, now.x ^ 2 + now.y ^ 2 + now.z ^ 2 < 0.01
end

local function score()
  local points, reasons = 100, {}
  local function charge(cost, reason)
    cost = math.floor(cost + 0.5)
    if cost > 0 then points, reasons[#reasons + 1] = points - cost, ("%d off for %s"):format(cost, reason) end
  end
  local late = time() - lift.start - job.par
  charge(math.min(30 * (lift.swing - FREE_SWING), 40), ("landing with %.1f m of swing"):format(lift.swing))
  charge(lift.wind > GUST + 2 and 20 or 0, "landing in a gust")
  charge(15 * lift.knocks, lift.knocks == 1 and "a knock" or lift.knocks .. " knocks")
  charge(math.min(late / 4, 25), ("being %.0f s late"):format(late))
  points = math.max(points, 10)
  total = total + points
  local result = ("Job %d: %d points (%s). Total %d")
    :format(number, points, #reasons > 0 and table.concat(reasons, ", ") or "a steady landing, in a lull", total)
  log(result)
  say(result)
  quiet_until = time() + RESULT_TIME
  next_job()
end

local function glance()
  local is_carrying = get("grab.held") == job.cargo
  if is_carrying and not lift then
    lift = { start = time(), velocity = get(job.cargo .. ".velocity"), swing = 0, wind = 0, knocks = 0, last_knock = 0 }
  end
  change(job.cargo, "label", is_carrying and "" or "Lift this")
  if lift and not is_carrying and is_in_zone() then
    if lift.is_still and get(job.cargo .. ".velocity.length") < 0.1 then score() end
    return
  end
  local advice = is_carrying and carrying_advice() or fetching_advice()
  if time() >= quiet_until then say(("Job %d of %d: %s"):format(number, #JOBS, advice)) end
end

function on_begin_play()
  for index = 1, #JOBS do change(JOBS[index].zone, "enabled", false) end
  next_job()
end

function on_trigger(trigger, _, visitor, _, entering)
  if trigger.name == "hook_reach" then in_reach[visitor.name] = entering or nil end
end

function on_step()
  local is_skipping = exists("skip") and get("skip.value") > 0.5
  if is_skipping and not was_skipping and job then
    quiet_until = 0
    next_job()
  end
  was_skipping = is_skipping
  if lift and exists(job.cargo) then watch_for_knocks() end
  if time() < next_glance then return end
  next_glance = time() + GLANCE - 0.001

  if job and not all_exist({ job.cargo, job.zone }) then
    next_job()
  elseif job and all_exist(CRANE) then
    glance()
  elseif time() >= quiet_until then
    say(job and "" or ("That was the last lift. Total %d points. Backspace starts again"):format(total))
  end
end
