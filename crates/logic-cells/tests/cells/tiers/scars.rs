//! Faults that systems of this kind have had, each on both tiers.

use cells_platform::{Budget, Caller, Platform, Settings};
use serde_json::json;

use super::{engines, home_on};
use crate::host::{Host, processes, signal};
use crate::support::{CELLS, Home, eventually};

const SPIN: &str = "n(1). spin :- repeat, fail.";

/// A host's workers, and the processes that they have started.
fn family(host: &Host) -> Vec<u32> {
    let workers = host.workers();
    processes()
        .filter(|(id, parent)| workers.contains(id) || workers.contains(parent))
        .map(|(id, _)| id)
        .collect()
}

#[test]
fn many_solutions_each_suspend_once() {
    for engine in engines() {
        let home = home_on(engine, "");
        home.call("store.put", json!({"collection": "rates", "key": "north", "value": {"rate": 3}}));
        let goal = "between(1, 40, N), call_tool('store.get', [collection-rates, key-north], _)";
        let reply = home.call("logic.query", json!({"prolog": goal, "limit": 100}));
        assert_eq!(reply["results"], json!(Vec::from_iter((1..=40).map(|n| json!({"N": n})))), "{engine}");
        assert_eq!(reply["tool_calls"]["count"], 40, "{reply}");
    }
}

#[test]
fn a_killed_host_leaves_no_orphan() {
    for engine in engines() {
        let home = home_on(engine, SPIN);
        home.file("cells.toml", "[limits]\nseconds = 600\nsteps = 1_000_000_000_000");
        let mut host = Host::start(&home);
        host.query("default", "n(X)");
        host.query("default", "clause(spin, _), once(repeat)");
        host.send("default", "spin");
        std::thread::sleep(std::time::Duration::from_millis(200));
        let family = family(&host);
        host.process.kill().unwrap();
        eventually(|| processes().all(|(id, _)| !family.contains(&id)));
    }
}

#[test]
fn a_worker_that_will_not_exit_is_killed_with_all_that_it_started() {
    for engine in engines() {
        let home = home_on(engine, SPIN);
        home.file("cells.toml", "[limits]\nseconds = 1");
        let mut host = Host::start(&home);
        host.query("default", "n(X)");
        let family = family(&host);
        family.iter().for_each(|&id| signal("STOP", id));
        assert_eq!(host.query("default", "n(X)")["error"]["limit"], "time");
        eventually(|| processes().all(|(id, _)| !family.contains(&id)));
        assert_eq!(host.query("default", "n(X)")["results"], json!([{"X": 1}]));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_host_that_inherits_orphans_as_in_a_container_keeps_no_zombie() {
    let Some(python) = crate::support::python_with("ctypes") else { return };
    // 36 is PR_SET_CHILD_SUBREAPER.
    let adopting =
        "import ctypes, os, sys; ctypes.CDLL(None).prctl(36, 1); os.execv(sys.argv[1], sys.argv[1:])";
    for engine in engines() {
        let home = home_on(engine, SPIN);
        home.file("cells.toml", "[limits]\nseconds = 1");
        let mut host = Host::of(home.command(&python).args(["-c", adopting, CELLS, "mcp"]));
        host.query("default", "n(X)");
        let family = family(&host);
        family.iter().for_each(|&id| signal("STOP", id));
        assert_eq!(host.query("default", "n(X)")["error"]["limit"], "time");
        eventually(|| family.iter().all(|id| std::fs::metadata(format!("/proc/{id}")).is_err()));
    }
}

#[test]
fn nothing_leaks_between_cells_or_requests() {
    for engine in engines() {
        let home = home_on(engine, "secret(1). append(own, own, own).");
        home.call("logic.configure", json!({"namespace": "other", "engine": engine}));
        let mut host = Host::start(&home);
        host.query(
            "default",
            "secret(_), nb_setval(left, 1), op(700, xfx, ===>), assertz(undone(1)), throw(stop)",
        );
        assert_eq!(host.query("other", "secret(X)")["error"]["code"], "unknown_predicate");
        assert_eq!(host.query("other", "append([a], [], X)")["results"], json!([{"X": ["a"]}]));
        assert_eq!(host.query("default", "undone(X)")["error"]["code"], "unknown_predicate");
        assert_eq!(
            host.query("default", "nb_current(left, _) ; current_op(_, _, ===>)")["results"],
            json!([])
        );
    }
}

#[test]
fn every_dispatch_path_keeps_the_callers_scope() {
    for engine in engines() {
        let (home, mut settings) = (Home::new(), Settings::default());
        (settings.workers.program, settings.full.by_default) = (Some(CELLS.into()), engine == "full");
        let platform = Platform::open(home.path(), &settings).unwrap();
        let call = |user: &str, tool, arguments| {
            let caller = Caller { user: user.into(), ..Caller::default() };
            platform.call(&caller, Budget::UNLIMITED, tool, arguments).unwrap()
        };
        for user in ["ann", "bob"] {
            call(user, "logic.assert", json!({"facts": [format!("who({user})")]}));
            call(user, "logic.assert", json!({"namespace": "there", "facts": [format!("who({user})")]}));
            call(user, "store.put", json!({"collection": "c", "key": "k", "value": {"who": user}}));
        }
        for goal in [
            "there:who(Who)",
            "call_ns(there, who(_), [[Who]])",
            "call_tool('store.get', [collection-c, key-k], _R), memberchk(who-Who, _R)",
            "call_tool_cached('store.get', [collection-c, key-k], _R), memberchk(who-Who, _R)",
            "call_tool('logic.query', [prolog-'who(W)'], _R), memberchk(results-[[_-Who]], _R)",
            "call_tool('logic.query', [namespace-there, prolog-'who(W)'], _R), memberchk(results-[[_-Who]], _R)",
            "call_tool_into('store.list', [collection-c], copied, _), copied:attribute(_, who, Who)",
        ] {
            for user in ["ann", "bob"] {
                let reply = call(user, "logic.query", json!({"prolog": goal}));
                assert_eq!(reply["results"], json!([{"Who": user}]), "{engine}: {goal}");
            }
        }
    }
}

#[test]
fn a_rule_can_take_a_tools_result_and_its_failure_apart() {
    for engine in engines() {
        let home = home_on(engine, "");
        home.call(
            "store.put",
            json!({"collection": "c", "key": "k", "value": {"zone": {"rates": [1, 2.5]}}}),
        );
        let goal = "call_tool('store.get', [collection-c, key-k], _Record), memberchk(zone-_Zone, _Record), \
                    memberchk(rates-Rates, _Zone), call_tool('no.such', [], error(Kind, _))";
        assert_eq!(home.rows(goal), json!([{"Rates": [1, 2.5], "Kind": "unknown_tool"}]), "{engine}");
    }
}
