-- Sets the yard's jobs, says which key to use next, scores each delivery, and works the conveyor line.

-- Each of a job's `first` lessons is a line to show, and the test that it has been done.
local OUTRIGGERS = {
  "Hold X until the outriggers lift the truck",
  function() return get("crane.on_outriggers") and get("outriggers.position") > 0.99 end,
}
local function boom_above(angle)
  return { ("Hold Up to raise the boom to %d°"):format(angle), function() return get("crane.boom_angle") >= angle - 0.5 end }
end

-- `par` is the seconds allowed from latching to delivery. `room` is how far (m) from the cargo's middle the hook may hang.
local JOBS = {
  {
    cargo = "crate", zone = "crate_zone", par = 40, room = 0.5, first = { OUTRIGGERS, boom_above(10) },
    fetch = "Hold Left to slew the hook over the crate",
    carry = "Hold Left to slew it round the back, to the green zone",
  },
  {
    cargo = "barrel", zone = "belt_zone", par = 45, room = 0.4, first = { OUTRIGGERS, boom_above(25) },
    fetch = "Slew toward the red barrel, and reach it with E and Q",
    carry = "Press T for anti-sway, and take it to the conveyor",
  },
  {
    cargo = "pipes", zone = "pipe_zone", par = 50, room = 0.7, bay = "bay", first = { OUTRIGGERS },
    fetch = "Put the hook over the pipes. C changes the camera",
    carry = "Take them round the back, to the green zone",
  },
  {
    cargo = "barrel", zone = "barrel_zone", par = 60, room = 0.4, first = {},
    fetch = "Unload the red barrel from the conveyor",
    carry = "Take it to the green zone",
  },
  {
    cargo = "container", zone = "container_zone", par = 70, room = 0.8, first = {},
    fetch = "Put the hook over the 4 t container. Is it within the load chart?",
    carry = "Take it to the green zone, and watch the load chart",
  },
}
local TRUCK = { "crane", "chassis", "hook", "grab", "outriggers" }

local BELT_SPEED = 0.6
-- A change of velocity (m/s) within one step that counts as a knock. Landing at the winch's own speed is less.
local KNOCK = 1
-- Degrees of sway that cost nothing.
local FREE_SWAY = 5
-- Seconds between looks at the job, and for which a result stays on screen.
local GLANCE, RESULT_TIME = 0.1, 6

-- By trigger, the names of the bodies inside it.
local visitors = {}
-- The job in hand, its place in JOBS, and what has been measured since its cargo was first latched.
local job, number, lift = nil, 0, nil
local total, next_glance, quiet_until, was_skipping, shown = 0, 0, 0, false, nil

local function is_in(trigger, name) return visitors[trigger] ~= nil and visitors[trigger][name] == true end
local function is_occupied(trigger) return next(visitors[trigger] or {}) ~= nil end
local function is_carrying() return job ~= nil and get("grab.held") == job.cargo end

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
  if name and exists(name) and get(name .. "." .. key) ~= value then set(name .. "." .. key, value) end
end

local function is_over(name, zone, margin)
  local at, middle, size = get(name .. ".position"), get(zone .. ".position"), get(zone .. ".shapes.0.size")
  return math.abs(at.x - middle.x) < size.x / 2 - margin and math.abs(at.z - middle.z) < size.z / 2 - margin
end

local function next_job()
  if job then
    change(job.cargo, "label", "")
    change(job.zone, "enabled", false)
    change(job.bay, "enabled", false)
  end
  number, lift = number + 1, nil
  job = JOBS[number]
  if job then
    change(job.cargo, "label", "Lift this")
    change(job.zone, "enabled", true)
    change(job.bay, "enabled", true)
  end
end

local function parking_advice()
  if is_over("chassis", job.bay, 1) then
    if get("chassis.velocity.length") > 0.2 then return "Hold Space to brake" end
    return change(job.bay, "enabled", false)
  end
  if get("outriggers.position") > 0.01 then return "Hold Z to draw the outriggers in" end
  return "Drive to the bay ahead with W, and steer with A and D"
end

local function fetching_advice()
  local parking = job.bay and exists(job.bay) and get(job.bay .. ".enabled") and parking_advice()
  if parking then return parking end
  if get("grab.latched") then return "Press G to let go of that" end
  for index = 1, #job.first do
    local line, is_done = table.unpack(job.first[index])
    if not is_done() then return line end
  end
  local hook, cargo = get("hook.position"), get(job.cargo .. ".position")
  if is_in("hook_reach", job.cargo) then return "Press G to latch it, once it glows green" end
  if (hook.x - cargo.x) ^ 2 + (hook.z - cargo.z) ^ 2 > job.room ^ 2 then return job.fetch end
  return "Hold F to lower the hook onto it"
end

local function carrying_advice()
  if get("crane.blocks") then return "Too heavy this far out. Let go, park closer, and use the outriggers" end
  if is_over(job.cargo, job.zone, 0.3) then
    return is_in(job.zone, job.cargo) and "Set it down, and press G to let go" or "Hold F to lower it into the zone"
  end
  return get(job.cargo .. ".position.y") < lift.height + 0.6 and "Hold R to hoist it clear" or job.carry
end

local function watch_for_knocks()
  local now, before = get(job.cargo .. ".velocity"), lift.velocity
  local jolt = math.sqrt((now.x - before.x) ^ 2 + (now.y - before.y) ^ 2 + (now.z - before.z) ^ 2)
  -- One collision may take several steps to play out.
  if jolt > KNOCK and time() > lift.last_knock + 0.5 then lift.knocks, lift.last_knock = lift.knocks + 1, time() end
  lift.velocity = now
end

local function score()
  local seconds = time() - lift.start
  local lost = math.max(seconds - job.par, 0) / 2 + 4 * math.max(lift.sway - FREE_SWAY, 0) + 15 * lift.knocks
  local points = math.max(math.floor(100.5 - lost), 10)
  total = total + points
  local result = ("Job %d: %d points (%.0f s, sway %.1f°, knocks %d). Total %d")
    :format(number, points, seconds, lift.sway, lift.knocks, total)
  log(result)
  say(result)
  quiet_until = time() + RESULT_TIME
  next_job()
end

local function glance()
  local carrying = is_carrying()
  if carrying and not lift then
    local velocity, height = get(job.cargo .. ".velocity"), get(job.cargo .. ".position.y")
    lift = { start = time(), height = height, velocity = velocity, sway = 0, knocks = 0, last_knock = 0 }
    change(job.cargo, "label", "")
  end
  if carrying and not is_in(job.zone, job.cargo) and get(job.cargo .. ".position.y") > lift.height + 0.05 then
    lift.sway = math.max(lift.sway, get("crane.sway"))
  end
  local is_down = lift and not carrying and is_in(job.zone, job.cargo) and math.abs(lift.velocity.y) < 0.05
  if is_down and is_over(job.cargo, job.zone, 0) then return score() end
  if time() >= quiet_until then
    say(("Job %d of %d: %s"):format(number, #JOBS, carrying and carrying_advice() or fetching_advice()))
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
  for index = 1, #JOBS do change(JOBS[index].zone, "enabled", false) end
  next_job()
end

function on_trigger(trigger, _, visitor, _, entering)
  visitors[trigger.name] = visitors[trigger.name] or {}
  visitors[trigger.name][visitor.name] = entering or nil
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
  next_glance = time() + GLANCE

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
