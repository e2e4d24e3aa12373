use derrick::{Scene, Sim};

use crate::{GATE, PROBE, Run};

/// Its text starts on line 16 of the scene's file.
fn with_script(source: &str) -> Run {
    Run::of(&[GATE, PROBE, &format!("[[script]]\nname = 'logic'\nowner = 'gate'\nsource = '''\n{source}'''")])
}

fn logs(source: &str) -> Vec<String> {
    let run = with_script(source);
    assert_eq!(run.status, 0, "{}", run.errors);
    run.texts(&["log"], "text")
}

/// The one error of a script that fails, in a world that goes on.
fn error_of(source: &str) -> String {
    let run = with_script(source);
    let errors = run.texts(&["script_error"], "text");
    assert_eq!((run.status, errors.len(), run.crossings()), (1, 1, "enter exit".into()), "{source}");
    assert!(run.errors.contains(&errors[0]));
    errors[0].clone()
}

#[test]
fn handlers_hear_each_event_once() {
    let named = "function on_begin_play(component)
          nx_bind_script(component.GameObjectOwner, nx_current())
          nx_callback(component.GameObjectOwner, 'on_trigger', 'crossed')
          log('watching ' .. component.GameObjectOwner.name)
        end
        function on_trigger() log('replaced') end
        function crossed(gate, own, visitor, other, entering) print(gate.name, own.type, visitor.name, other.index, entering) end";
    assert_eq!(logs(named), ["watching gate", "gate\tbox\tprobe\t0\ttrue", "gate\tbox\tprobe\t0\tfalse"]);
    assert_eq!(
        logs("nx_callback('gate', 'on_trigger', 'on_trigger') function on_trigger(_, _, _, _, is) print(is) end"),
        ["true", "false"]
    );
}

#[test]
fn removing_a_visitor_in_its_handler_brings_its_exit() {
    let source =
        "function on_trigger(_, _, it, _, entering) log(entering, exists(it)) if entering then remove(it.name) end end";
    assert_eq!(logs(source), ["true\ttrue", "false\tfalse"]);
}

#[test]
fn a_script_reads_sets_spawns_pushes_and_casts_rays() {
    let source = "local copy = spawn('probe', { position = { x = 0, y = 9, z = 0 }, mass = 2, velocity = { 0, 0, 0 } })
        impulse(copy, { 0, 0, 6 }, { 0.1, 9, 0 })
        log(copy, get(copy .. '.velocity'), ('%.1f'):format(math.rad(get(copy .. '.angular_velocity').y)))
        log(raycast({ 0, 19, 0 }, { 0, 0, 0 }).distance)
        set(copy .. '.collision.responses.visibility', 'overlap')
        log(raycast({ 0, 19, 0 }, { 0, 0, 0 }), raycast({ 0, 19, 0 }, { 0, 0, 0 }, 'camera').name)
        function on_step(dt) if time() == 0 then log(1 / dt) end end";
    assert_eq!(logs(source), ["probe_1\t[0.0, 0.0, 3.0]\t-12.0", "9.75", "nil\tprobe_1", "60.0"]);
}

#[test]
fn an_error_names_its_file_line_and_cause() {
    for (source, wanted) in [
        ("\nlocal x = = 1", "scene.toml:17: unexpected symbol"),
        ("function on_step()\n\n  error('broken')\nend", "scene.toml:18: broken"),
        ("\nget('probe.positon')", "scene.toml:17: unknown key `positon`; did you mean `position`?"),
        ("\nimpulse('probe', 3)", "scene.toml:17: argument 2 of `impulse` must be three numbers"),
        ("\n\nwhile true do end", "scene.toml:18: one call took more than 10 million instructions"),
        ("\nerror({})", "scene.toml:17: the script raised a table as its error"),
        ("\nerror(print)", "scene.toml:17: the script raised a function as its error"),
        ("set('logic.file', '/etc/passwd')", "cannot be changed"),
    ] {
        let error = error_of(source);
        assert!(error.contains(wanted), "{error}");
    }
}

#[test]
fn no_trick_outlasts_the_budgets() {
    const FOREVER: &str = "function() while true do end end";
    for source in [
        "while true do pcall(F) end",
        "xpcall(F, F)",
        "while true do coroutine.resume(coroutine.create(F)) end",
        "coroutine.wrap(function() local x <close> = setmetatable({}, { __close = F }); (F)() end)()",
        "local x < --[[ ]] close > = setmetatable({}, { __close = F }); (F)()",
        "while true do spawn('probe') end",
        "setmetatable({}, { __gc = F })",
        "coroutine.wrap(function() for _ in F, nil, nil, setmetatable({}, { __close = F }) do end end)()",
        "local m = {} local v = setmetatable({}, m) m.__close = F coroutine.wrap(function() for _ in F, 0, 0, v do end end)()",
        "getmetatable('').__close = F coroutine.wrap(function() for _ in F, nil, nil, '' do end end)()",
        "local function f(n) if n > 0 then coroutine.wrap(f)(n - 1) coroutine.wrap(f)(n - 1) end end f(60)",
        "table.concat(setmetatable({}, { __index = table.concat }), '', 1, 1e18)",
        "error(setmetatable({}, { __tostring = F }))",
        "local function f() return 1 + f() end f()",
        "local t = {} for i = 1, 1e9 do t[i] = ('x'):rep(1e6) .. i end",
        "while true do pcall(string.rep, 'x', 1e9) end",
        "while true do string.rep('', 1e18) end",
        "('a'):rep(1e4):find('.-.-.-.-b')",
        "table.move({}, 1, 1e18, 2)",
        "table.insert(setmetatable({}, { __len = function() return 1 << 60 end }), 1, 0)",
        "local t = {} t[1] = t set('probe.position', t)",
        "while true do log(('x'):rep(1e5)) end",
        "for i = 1, 1e9 do remove(spawn('probe', { 0, 9, 0 })) end",
    ] {
        assert!(error_of(&format!("do end; {}", source.replace('F', FOREVER))).contains("scene.toml:"));
    }
}

#[test]
fn no_metatable_can_gain_a_key_that_the_collector_or_a_loop_would_act_on() {
    let metatables = [
        "local m = {} setmetatable({}, m)",
        "local m = setmetatable({}, { __index = {} }) setmetatable({}, m)",
        "local m = {} setmetatable({}, m) setmetatable(m, { __newindex = rawset })",
        "local m = setmetatable({}, {}) setmetatable({}, m) setmetatable(m, nil)",
        "local m = setmetatable({}, { __metatable = 0 }) setmetatable({}, m)",
        "local m = {} setmetatable(m, m)",
        "local m = getmetatable('')",
        "local m = getmetatable(get('probe.position'))",
        "local m = getmetatable(nx_current().GameObjectOwner)",
    ];
    let ways = [
        "m.KEY = print",
        "rawset(m, 'KEY', print)",
        "setmetatable({}, { __newindex = m }).KEY = print",
        "getmetatable(get('probe.position')).__newindex(m, 'KEY', print)",
    ];
    let mut source = String::new();
    for (metatable, way) in metatables.iter().flat_map(|metatable| ways.map(|way| (metatable, way))) {
        for key in ["__close", "__mode", "__gc"] {
            let attempt = format!("select(2, pcall(function() {} end))", way.replace("KEY", key));
            source += &format!("do {metatable} log({attempt}:match('not available'), rawget(m, '{key}')) end\n");
        }
    }
    assert_eq!(logs(&source), vec!["not available\tnil"; metatables.len() * ways.len() * 3]);
    assert!(error_of("local m = {} setmetatable({}, m)\nm.__mode = 'k'").contains("scene.toml:17: __mode is not"));
}

/// Classes with inheritance, whose metatables gain and lose methods after their instances are made.
const CLASSES: &str = "local Base = {}
    local early = setmetatable({ size = 2 }, Base)
    Base.__index = Base
    function Base:area() return self.size * self.size end
    function Base.__add(a, b) return a.size + b.size end
    local Maker = { __index = Base, __call = function(class, size) return setmetatable({ size = size }, class) end }
    local Cube = setmetatable({}, Maker)
    Cube.__index = Cube
    local cube = Cube(3)
    function Cube:volume() return self:area() * self.size end
    function Maker.__tostring() return 'Cube' end
    function Maker.__len() return 6 end
    function report()
      local keys = {}
      for key in pairs(Cube) do keys[#keys + 1] = key end
      return table.concat({ early:area(), early + cube, cube:volume(), Cube(1):volume(), tostring(Cube), #Cube,
        tostring(getmetatable(Cube) == Maker and getmetatable(cube) == Cube and getmetatable(Base) == nil),
        tostring(Cube == Base or cube.missing), table.concat(keys, ',') }, ' ')
    end
    function forget() Maker.__index, Maker.__len = nil return cube.area, #Cube, (pcall(function() return -Cube end)) end\n";

#[test]
fn classes_work_as_in_plain_lua() {
    let plain: String = mlua::Lua::new().load(format!("{CLASSES} return report()")).eval().unwrap();
    let logged = logs(&format!("{CLASSES} log(report()) log(forget())"));
    // Plain Lua gives the keys in any order.
    assert_eq!(logged[0], format!("{} __index,volume", plain.rsplit_once(' ').unwrap().0));
    assert_eq!(logged[1], "nil\t0\tfalse");
}

#[test]
fn classes_and_their_guards_survive_a_rewind() {
    let source = format!(
        "{CLASSES} local first = report()
        function on_step()
          assert(report() == first and not pcall(function() Cube.__mode = 'k' end) and not pcall(rawset, Base, '__gc', 0))
          set('probe.friction', time())
        end"
    );
    let mut sim = Sim::new(&Scene::parse(&format!("{PROBE}[[script]]\nname = 's'\nsource = '''{source}'''")).unwrap());
    // The script's variables are saved after 1,024 calls.
    sim.run_until(20.0);
    let mut copy = sim.clone();
    copy.run_until(21.0);
    assert!(copy.get("probe.friction").unwrap().number().unwrap() > 20.9);
}

#[test]
fn what_a_script_stores_in_an_object_outlasts_a_collection() {
    for store in ["it.mark = 7", "rawset(it, 'mark', 7)", "setmetatable(it, { __index = { mark = 7 } })"] {
        let source = format!(
            "function on_step() local garbage = ('x'):rep(1e6) end
            function on_trigger(_, _, it, _, entering) if entering then {store} else log(it.mark) end end"
        );
        assert_eq!(logs(&source), ["7"], "{store}");
    }
}

#[test]
fn everyday_patterns_and_sets_work() {
    let source =
        "log(('1,2,3,4,5,6,7'):match('^(.-),(.-),(.-),(.-),(.-),(.-),(.-)$'), #(' x'):rep(2000):match('^%s*(.-)%s*$'))
        local count, set = 0, { [function() return 1 end] = true, [function() return 2 end] = true }
        for _ in ('line\\n'):rep(9000):gmatch('(.-)\\n') do count = count + 1 end
        for _ = 1, 3 do set[coroutine.create(print)] = true end
        for _ in pairs(set) do count = count + 1 end
        log(count)";
    assert_eq!(logs(source), ["1\t3999", "9005"]);
}

#[test]
fn nothing_reaches_the_computer() {
    assert_eq!(
        logs(
            "log(io or os or require or dofile or load or loadfile or package or debug or string.dump or collectgarbage)"
        ),
        ["nil"]
    );
}

#[test]
fn order_and_chance_are_the_same_in_every_run() {
    let source = "local t, seen, list = { 5, b = 1, a = 2, [true] = 3, [0.5] = 4 }, {}, {}
        for i = 1, 9 do t[{ id = i }] = 9 end
        for key in pairs(t) do seen[#seen + 1] = type(key) == 'table' and key.id or tostring(key) end
        log(table.concat(seen, ' '), next(t), next(t, 'a'))
        for i = 1, 500 do list[i] = { rank = math.random(3), place = i } end
        table.sort(list, function(a, b) return a.rank < b.rank end)
        for i = 2, 500 do assert(list[i - 1].rank * 1000 + list[i - 1].place < list[i].rank * 1000 + list[i].place) end
        math.randomseed()
        log(math.random(), list[250].place, {}, ('%s'):format(print))";
    let first = logs(source);
    assert_eq!(first[0], "0.5 1 a b true 1 2 3 4 5 6 7 8 9\t0.5\tb\t1");
    assert_eq!(first, logs(source));
}

#[test]
fn a_scripts_file_must_lie_within_the_scenes_folder() {
    let outer = tempfile::tempdir().unwrap();
    let (folder, secret) = (outer.path().join("scenes"), outer.path().join("secret.lua"));
    std::fs::create_dir_all(folder.join("lua")).unwrap();
    std::fs::write(&secret, "log('outside')").unwrap();
    std::fs::write(folder.join("lua/a.lua"), "\u{feff}log('inside')\r\nerror('late')").unwrap();
    #[cfg(unix)]
    std::os::unix::fs::symlink(&secret, folder.join("link.lua")).unwrap();
    let run = |file: &str| {
        std::fs::write(folder.join("scene.toml"), format!("[[script]]\nname = 'logic'\nfile = '{file}'")).unwrap();
        Run::of_file(&folder.join("scene.toml"), 0.1)
    };
    let inside = run("lua/../lua/a.lua");
    assert!(
        inside.texts(&["log"], "text") == ["inside"] && inside.errors.contains("a.lua:2: late"),
        "{}",
        inside.errors
    );
    for file in ["../secret.lua", secret.to_str().unwrap(), "link.lua", "missing.lua", "lua"] {
        let refused = run(file);
        assert!(
            refused.status == 1 && refused.lines.is_empty() && refused.errors.contains("scene.toml:3:"),
            "{}",
            refused.errors
        );
    }
}

#[test]
fn a_clone_has_the_scripts_variables_coroutines_and_chance() {
    let source = "local gust = coroutine.wrap(function()
          for count = 1, 1e9 do coroutine.yield(math.sin(count) * math.random() - get('probe.position.y')) end
        end)
        function on_step() impulse('probe', { 0, gust(), 0 }) end";
    let scenes =
        [format!("{PROBE}[[script]]\nname = 'wind'\nsource = '''{source}'''"), "include = ['sorting-line']".into()];
    for scene in scenes {
        let mut sim = Sim::new(&Scene::parse(&scene).unwrap());
        for time in [0.0, 10.0, 20.0] {
            sim.run_until(time);
            let mut copy = sim.clone();
            [&mut sim, &mut copy].into_iter().for_each(|sim| sim.run_until(time + 9.0));
            assert_eq!(copy.hash(), sim.hash());
        }
    }
}
