-- Coaches and scores the tandem lift. The shared keys aim the rear crane, and the trim keys bring the front one into step.

local PARTS = { "girder", "seat", "slew", "luff", "telescope", "hoist", "trim_hoist", "trim_slew", "trim_telescope" }
local CRANE_PARTS = { "crane", "chassis", "turret", "boom", "hook", "hoist_rope", "grab", "outriggers" }
-- In m: from the girder's middle to each lifting point, and half its depth.
local LUG, HALF_DEPTH = 7.5, 0.45
-- Seconds allowed from latching to delivery, and degrees of tilt that cost nothing.
local PAR, FREE_TILT = 50, 2
-- A speed (m/s) that only a dropped girder reaches.
local FALLING = 1
-- A crane with less than this on its hook (kg) is not carrying its end.
local SLACK = 1000
-- In seconds: how late a player lets go, and the time between looks.
local DELAY, GLANCE = 0.3, 0.1

-- What has been measured since the girder was first latched.
local lift = nil
local is_done, next_glance, shown = false, 0, ""

local function is_saying(words) return shown:find(words, 1, true) ~= nil end
local function apart(a, b) return math.sqrt((a.x - b.x) ^ 2 + (a.z - b.z) ^ 2) end

-- The editor can remove anything, so nothing is taken to be there.
local function all_exist(prefix, names)
  for index = 1, #names do
    if not exists(prefix .. names[index]) then return false end
  end
  return true
end

-- A body's +Z in the world, and how upright the body is, from 1 to −1.
local function axis_of(name)
  local x, y, z, w = table.unpack(get(name .. ".rotation"))
  return { x = 2 * (x * z + w * y), y = 2 * (y * z - w * x), z = 1 - 2 * (x * x + y * y) }, 1 - 2 * (x * x + z * z)
end

-- One crane with its end of the girder. `side` is 1 for the front, and −1 for the rear.
local function look_at(prefix, side)
  local function read(path) return get(prefix .. path) end
  local middle, along, seat, boom = get("girder.position"), axis_of("girder"), get("seat.position"), axis_of(prefix .. "turret")
  local hook, way = read("hook.position"), side * LUG
  local lug = { x = middle.x + way * along.x, y = middle.y + way * along.y + HALF_DEPTH, z = middle.z + way * along.z }
  return {
    axis = read("turret.position"), bearing = math.atan(boom.x, boom.z), radius = read("crane.radius"),
    angle = math.rad(read("crane.boom_angle")), length = read("crane.boom_length"), load = read("crane.load"),
    hook = hook, lug = lug, gap = hook.y - 0.36 - lug.y, seat = { x = seat.x, y = seat.y - 0.1, z = seat.z + way },
    is_latched = read("grab.held") == "girder", is_tipped = read("crane.tilt") > 35,
    is_propped = read("crane.on_outriggers") and read("outriggers.position") > 0.99,
    is_overloaded = read("crane.blocks") and read("crane.rated_load") < 0.58 * get("girder.mass"),
  }
end

-- The line that closes a gap (m) with a control of that top speed (m/s), or nil if it will stop within `room`.
local function close(control, gap, speed, room, forward, backward)
  local level = get(control .. ".level")
  local left = gap - speed * level * (DELAY + math.abs(level) * get(control .. ".ramp") / 2)
  local line = gap > 0 and forward or backward
  return line and left * gap > 0 and math.abs(left) > (is_saying(line) and 0.02 or room) and line or nil
end

-- How far the hook has to go to be over a point: to the left, and outward.
local function way_to(crane, point)
  local turn = math.atan(point.x - crane.axis.x, point.z - crane.axis.z) - crane.bearing
  local radius = apart(point, crane.axis)
  return ((turn + math.pi) % (2 * math.pi) - math.pi) * radius, radius - crane.radius
end

-- Brings each boom's tip over that crane's `target`, which is "lug", "hook" or "seat".
local function aiming_advice(front, rear, target, name, room)
  local left, out = way_to(rear, rear[target])
  local front_left, front_out = way_to(front, front[target])
  local radius, flat = apart(rear[target], rear.axis), math.cos(rear.angle)
  local slewing = close("slew", left, math.rad(4.5) * radius, room,
    "Hold Left to slew both cranes toward " .. name, "Hold Right to slew both cranes toward " .. name)
  local reaching
  if out < 0 and rear.length < 6.2 or out > 0 and rear.angle > math.rad(is_saying("Hold Down") and 32 or 42) then
    reaching = close("luff", -out, math.rad(2.8) * rear.length * math.sin(rear.angle), room,
      "Hold Up to bring both hooks in to " .. name, "Hold Down to bring both hooks out to " .. name)
  else
    reaching = close("telescope", out, 0.24 * flat, room,
      "Hold E to telescope both booms out to " .. name, "Hold Q to telescope both booms in to " .. name)
  end
  -- Cranes that are far out of step pull against each other, so that is put right first.
  local slack = (slewing or reaching) and 0.8 or room
  local step = ", into step with the rear one"
  local trimming = close("trim_slew", front_left - left, math.rad(2.25) * radius, slack,
    "Hold A to slew the front crane" .. step, "Hold D to slew the front crane" .. step)
    or close("trim_telescope", front_out - out, 0.16 * flat, slack,
      "Hold 1 to lengthen the front boom" .. step, front.length > 6.1 and "Hold 2 to shorten the front boom" .. step)
  local is_moving = math.abs(get("slew.level")) + math.abs(get("telescope.level")) + math.abs(get("luff.level")) > 0.1
  return trimming or slewing or reaching or is_moving and "Let both cranes come to a gentle stop" or nil
end

local function raising_advice(rear)
  return rear.angle < math.rad(is_saying("room to hoist") and 25 or 20) and "Hold Up to raise both booms, for room to hoist" or nil
end

local function fetching_advice(front, rear)
  local is_far = math.max(apart(front.hook, front.lug), apart(rear.hook, rear.lug)) > 1.5
  local lowest = math.min(front.gap, rear.gap)
  local aiming = raising_advice(rear) or aiming_advice(front, rear, "lug", "the girder's stripes", lowest < 0.4 and 0.25 or 0.15)
  if aiming then
    local needed = (is_far and 1.5 or 0) + (is_saying("Hold R ") and 0.4 or 0)
    return lowest < needed and not raising_advice(rear) and "Hold R to hoist both hooks clear" or aiming
  end
  if lowest < -0.2 then return "Hold R to hoist both hooks clear" end
  if rear.gap > 0.27 then
    if front.gap < (is_saying("Hold W") and rear.gap or 0.1) then return "Hold W to raise the front hook to match" end
    return "Hold F to lower both hooks onto the girder"
  end
  if front.gap > 0.24 then return "Hold S to lower the front hook too. Its winch is the slower" end
  if math.max(apart(front.hook, front.lug), apart(rear.hook, rear.lug)) > 0.45 then return "Let the swing die down" end
  return ("Press G to latch both hooks. You then have %d s, and a tilt over %d° loses points"):format(PAR, FREE_TILT)
end

local function is_seated(crane)
  local height = crane.lug.y - 2 * HALF_DEPTH - crane.seat.y
  return math.abs(crane.lug.x - crane.seat.x) < 0.65 and math.abs(crane.lug.z - crane.seat.z) < 1 and math.abs(height) < 0.05
end

local function carrying_advice(front, rear)
  local is_down = math.max(front.load, rear.load) < SLACK
  if (is_down or is_saying("It is down")) and is_seated(front) and is_seated(rear) then return "It is down. Press G to let go" end
  if front.is_overloaded or rear.is_overloaded then
    return "Overload: the farther out, the less a crane may lift. Hold Q to bring the girder in"
  end
  if is_down then
    return aiming_advice(front, rear, "hook", "the hooks, for a straight lift", 0.4) or raising_advice(rear)
      or "Hold R to take the weight. Neither crane could lift it alone"
  end
  local levelling = close("trim_hoist", rear.lug.y - front.lug.y, 0.18, 0.28,
    "The front end is low. Hold W to level the girder",
    front.load > SLACK and "The front end is high. Hold S to level the girder" or "The rear end is low. Hold R to lift it")
  if levelling then return levelling end
  local aiming = aiming_advice(front, rear, "seat", "the abutments", is_saying("Hold F") and 0.35 or 0.2)
  if not aiming then return "Hold F to set it down on the abutments. Dropping it costs points" end
  -- Drawing the booms in lowers the girder, so it first goes up by that much more.
  local _, out = way_to(rear, rear.seat)
  local needed = rear.seat.y + 0.2 + (is_saying("Hold R ") and 0.3 + math.min(math.max(-out, 0) / 2, 1.2) or 0)
  if math.min(front.lug.y, rear.lug.y) - 2 * HALF_DEPTH > needed then return aiming end
  return raising_advice(rear) or "Hold R to hoist it above the abutments"
end

local function advice(front, rear)
  if front.is_tipped or rear.is_tipped then return "A truck has tipped over. Backspace starts again" end
  if select(2, axis_of("girder")) < 0.5 then return "The girder has fallen over. Backspace starts again" end
  if not (front.is_propped and rear.is_propped) then return "Hold X until the outriggers lift both trucks" end
  if not (front.is_latched or rear.is_latched) then return fetching_advice(front, rear) end
  if front.is_latched and rear.is_latched and math.max(apart(front.hook, front.lug), apart(rear.hook, rear.lug)) < 1 then
    local line, share = carrying_advice(front, rear), 100 * front.load / math.max(front.load + rear.load, 1)
    -- In steps of 5 %, so that the line holds still.
    share = 5 * math.floor(share / 5 + 0.5)
    if math.min(front.load, rear.load) < SLACK then return line end
    return ("%s. Shares: front %d %%, rear %d %%"):format(line, share, 100 - share)
  end
  local reason = "Each crane must have its own striped end. "
  if math.max(front.load, rear.load) > SLACK then return reason .. "Hold F to set the girder down" end
  return reason .. (rear.is_latched and "Press G to let go" or "Press H to let go of the front hook")
end

local function score()
  local seconds, points, reasons = time() - lift.start, 100, ""
  local function lose(amount, reason)
    amount = math.floor(amount + 0.5)
    if amount > 0 then points, reasons = points - amount, ("%s. Lost %d %s"):format(reasons, amount, reason) end
  end
  lose((seconds - PAR) / 2, ("for taking over %d s"):format(PAR))
  lose(10 * (lift.tilt - FREE_TILT), ("for a tilt over %d°: level it with W and S as it goes"):format(FREE_TILT))
  lose(lift.was_dropped and 30 or 0, "for dropping it: set it down before you let go")
  local result = ("Job 1: %d points (%.0f s, tilt %.1f°)%s"):format(math.max(points, 10), seconds, lift.tilt, reasons)
  log(result)
  is_done = true
  set("seat.enabled", false)
  return result
end

local function glance()
  local front, rear = look_at("front/", 1), look_at("rear/", -1)
  local is_held = front.is_latched or rear.is_latched
  lift = lift or front.is_latched and rear.is_latched and { start = time(), tilt = 0, was_dropped = false } or nil
  if not lift then return advice(front, rear) end
  lift.tilt = math.max(lift.tilt, math.deg(math.abs(math.asin((front.lug.y - rear.lug.y) / (2 * LUG + 0.001)))))
  lift.was_dropped = lift.was_dropped or get("girder.velocity.y") < -FALLING
  return not is_held and is_seated(front) and is_seated(rear) and score() or advice(front, rear)
end

function on_step()
  if is_done or time() < next_glance then return end
  next_glance = time() + GLANCE
  local is_whole = all_exist("", PARTS) and all_exist("front/", CRANE_PARTS) and all_exist("rear/", CRANE_PARTS)
  local line = is_whole and glance() or ""
  if line ~= shown then show(line) end
  shown = line
end
