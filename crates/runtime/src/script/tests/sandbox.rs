//! Lua's sandbox: its limits, what it removes, and what it replaces.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;
use walld_fixtures::solid;

use super::support::{TestScene, lua};

/// Runs `body` on line 2 of an `update`, beside a script that counts the ticks.
/// Asserts that only the first script is stopped, and returns the message.
#[track_caller]
fn stop_message(body: &str) -> String {
    let objects = json!([solid(json!({"alpha": {"value": 0, "lua": "good.lua"}})), {"alpha": lua(json!(1))}]);
    let scripts = [
        ("a.lua", &format!("function update()\n{body}\nend")[..]),
        ("good.lua", "function update(n) return #{{}, {}} / 2 + n end"),
    ];
    let mut test = TestScene::new(objects, &scripts);
    assert_eq!(test.ticks(40).alpha(), 40.0, "{body}");
    let problems = test.instance.problems();
    assert!(matches!(&problems[..], [one] if one.ends_with("(the script is stopped)")), "{body}: {problems:?}");
    problems[0].clone()
}

#[test]
fn every_kind_of_endless_loop_stops_only_its_script() {
    for body in [
        "while true do end",
        "while true do pcall(function() while true do end end) end",
        "xpcall(function() while true do end end, function() while true do end end)",
        "xpcall(error, function() while true do end end)",
        "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
        "coroutine.wrap(function() local _ <close> = setmetatable({}, {__close = function() while true do end end}) while true do end end)()",
        "local function again() local _ <close> = setmetatable({}, {__close = again}) while true do end end again()",
        "setmetatable({}, {__gc = function() while true do end end}) collectgarbage()",
        "string.rep('a', 3000):match('(.-)a*a*a*a*a*b')",
        "string.rep('a', 3000):gsub('a*a*a*a*a*b', '')",
        "string.rep('a', 1e7):find(string.rep('a', 5e6) .. 'b', 1, true)",
        "table.move({}, 1, 1 << 60, 2)",
        "table.insert(setmetatable({}, {__len = function() return 1 << 60 end}), 1, 0)",
        "while true do string.rep('', 1 << 60) end",
        "local long = string.rep(string.rep('a', 1000), 10000) while true do utf8.len(long) end",
        "load('while true do end')()",
    ] {
        assert_eq!(stop_message(body), "a.lua:2: it ran past the limit of 100 ms (the script is stopped)", "{body}");
    }
}

#[test]
fn runaway_memory_stops_only_its_script() {
    for body in ["local _ = string.rep('a', 1 << 30)", "shared[#shared + 1] = string.rep(string.rep('a', 1000), 5000)"]
    {
        let problem = stop_message(body);
        assert!(problem.starts_with("a.lua:") && problem.contains("over the limit of 128 MiB"), "{problem}");
    }
}

#[test]
fn nothing_reaches_outside_the_package() {
    let source = r#"assert(not (io or package or debug or dofile or loadfile or string.dump or ('').dump))
        assert(not (os.execute or os.getenv or os.remove or os.exit) and os.time() > 0 and os.date('%Y'))
        assert(select(2, load('\27Lua')):find('binary') and load('return thisLayer')() == thisLayer)
        for _, name in ipairs({'../a', '/etc/passwd', 'os'}) do assert(not pcall(require, name)) end
        assert(select(2, pcall(os.date, string.rep('%c', 1e6))):find('over the limit'))
        assert(getmetatable(thisLayer) == false)
        note(require('lib.half')(8), require('twice')(8), tostring(require('twice') == require('twice')))"#;
    let files = [
        ("a.lua", source),
        ("lib/half.lua", "return function(n) return n // 2 end"),
        ("scripts/twice.lua", "return function(n) return n * 2 end"),
    ];
    assert_eq!(TestScene::new(json!([{"alpha": lua(json!(1))}]), &files).notes(), "4 16 true;");
}

#[test]
fn what_the_sandbox_replaces_still_works() {
    let source = "local list = {3, 1} table.insert(list, 2) table.insert(list, 1, 4) table.sort(list)
        note(table.remove(list), table.remove(list, 1), table.concat(table.move(list, 1, 2, 2), ''), tostring(table.remove({})))
        local step = coroutine.wrap(function(n) note(pcall(coroutine.yield, n + 1) and 'back') end) note(step(1)) step()
        note(select(2, xpcall(error, string.upper, 'x', 0)), ('a.b'):find('.', 1, true))
        setmetatable({}, {__gc = function() note('collected') end}) collectgarbage()";
    assert_eq!(TestScene::lua(source).ticks(1).notes(), "4 1 223 nil;2;back;X 2 2;collected;");
}

/// Defines `trial`, which shows what each pattern function gives for a text and a pattern.
const TRIAL_FUNCTION: &str = r#"local function show(ok, ...)
          local results = table.pack(...)
          for index = 1, results.n do results[index] = tostring(results[index]) end
          return ok and table.concat(results, ",") or "error"
        end
        local function all(text, pattern) local found = {} for a in text:gmatch(pattern) do found[#found + 1] = a end return table.concat(found, "|") end
        local function trial(text, pattern)
          return table.concat({show(pcall(string.find, text, pattern)), show(pcall(string.match, text, pattern, -3)), show(pcall(all, text, pattern)),
            show(pcall(string.gsub, text, pattern, "<%1%%%0>")), show(pcall(string.gsub, text, pattern, {a = false, b = 7}, 2))}, " ")
        end "#;

proptest! {
    #![proptest_config(ProptestConfig { cases: 20, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Default::default() })]

    #[test]
    fn patterns_match_as_luas_own_do(cases in prop::collection::vec((
        r"[ab1 ()\]-]{0,8}",
        r"\^?(\(\)|%b\(\)|%f\[%w\]|\([ab.][*+]\)(%1)?|(a|b|\.|%a|%D|%s|%\(|\[a-b\]|\[\^\]1\]|\[%d-\])[*+?-]?){0,4}\$?",
    ), 40)) {
        let calls: Vec<_> = cases.iter().map(|(text, pattern)| format!("trial({text:?}, {pattern:?})")).collect();
        let joined = format!("table.concat({{{}}}, '\\n')", calls.join(", "));
        let expected: String = mlua::Lua::new().load(format!("{TRIAL_FUNCTION} return {joined}")).eval().unwrap();
        let test = TestScene::lua(&format!("{TRIAL_FUNCTION} note({joined})"));
        for ((ours, theirs), case) in test.notes().trim_end_matches(';').lines().zip(expected.lines()).zip(&cases) {
            prop_assert_eq!(ours, theirs, "{:?}", case);
        }
    }
}
