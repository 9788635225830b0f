//! What a run's contract lets through, and what it keeps out.

use std::time::Duration;

use serde_json::{Value, json};

use super::{Run, asserting, cause, node, posting};
use crate::gateway::peers::Endpoint;
use crate::support::{Home, assert_contains};

#[test]
fn a_change_reaches_the_cell_only_at_admission() {
    let home = Home::with("level(bolt, 40).");
    let node = &mut node(&home);
    let checks = json!([{"name": "in_range", "goal": "forall(level(_, N), between(0, 100, N))"}]);
    let run = Run::start(node, json!({"run": "restock", "effects": ["logic.assert"], "checks": checks}));
    let seen = run.step(node, "read", "look", json!({"prolog": "level(bolt, N)"}));
    assert_eq!((&seen["results"], &seen["saw"]), (&json!([{"N": 40}]), &json!({"default": 1})));
    assert_eq!(cause(&run.step(node, "read", "sly", json!({"prolog": "assertz(level(x, 1))"}))), "forbidden");
    assert_eq!(cause(&run.step(node, "call", "other", json!({"tool": "logic.clear"}))), "not_permitted");
    let elsewhere = json!({"tool": "logic.assert", "arguments": {"namespace": "other", "facts": ["a"]}});
    assert_eq!(cause(&run.step(node, "call", "elsewhere", elsewhere)), "not_permitted");

    let (bad, _) = run.propose(node, "too many", asserting("level(nut, 400)"));
    let refusal = run.step(node, "admit", "first", bad);
    assert_eq!(refusal["error"]["evidence"]["checks"][0]["passed"], false, "{refusal}");
    let (good, _) = run.propose(node, "enough", asserting("level(nut, 90)"));
    assert_eq!(home.rows("level(nut, N)"), json!([]));
    assert_eq!(run.step(node, "admit", "second", good)["revision"], 2);
    assert_eq!(home.rows("level(nut, N)"), json!([{"N": 90}]));
    assert_contains(home.ok(&["runs"]), &["restock", "accepted", "10 of 100", "revision 2 of `default`"]);
    assert_contains(
        home.ok(&["runs", "show", "restock"]),
        &["1 answer", "failed `in_range`", "logic.assert"],
    );
}

#[test]
fn only_an_offered_and_permitted_action_is_chosen_whoever_chooses() {
    let (home, model) =
        (Home::with("may(refund(o17)). may(escalate). may(delete). best(escalate)."), Endpoint::start());
    home.file("cells.toml", format!("[language]\nurl = '{}'\nmodel = 'parrot'\n", model.url));
    let node = &mut node(&home);
    let run = Run::start(node, json!({"effects": ["refund", "escalate", "ignore"]}));
    let choosers = [
        (json!({"choice": "refund(o17)"}), Some("refund(o17)")),
        (json!({"choice": "refund(o18)"}), None),
        (json!({"choice": "delete"}), None),
        (json!({"choice": "ignore"}), None),
        (json!({"rule": "best(Action)"}), Some("escalate")),
        (json!({"rule": "Action = delete"}), None),
        (json!({"model": r#"{"action": "escalate"}"#}), Some("escalate")),
        (json!({"model": r#"{"action": "delete"}"#}), None),
        (json!({"model": "I would rather not"}), None),
    ];
    for _ in ["taken", "replayed"] {
        for (step, (mut chooser, action)) in choosers.clone().into_iter().enumerate() {
            chooser["offered_by"] = "may(Action)".into();
            let decided = run.step(node, "decide", &step.to_string(), chooser);
            assert_eq!(decided["action"].as_str(), action, "{decided}");
            assert_eq!(cause(&decided), action.map_or("not_permitted", |_| "ok"));
        }
    }
    assert_eq!((model.count(), &run.get(node)["spend"]["credits"]), (3, &json!(3)));
    assert_contains(model.last(), &[r#""enum":["refund(o17)","escalate"]"#]);
}

#[test]
fn a_candidate_cannot_alter_or_answer_for_its_checks() {
    let home = Home::with("level(1). safe :- \\+ bad(_). bad(N) :- level(N), N > 9.");
    let node = &mut node(&home);
    let mut passes = |check: Value, ops: Value| {
        let run = Run::start(node, json!({"effects": ["logic.batch"], "checks": [check]}));
        run.propose(node, "try", json!({"tool": "logic.batch", "arguments": {"ops": ops}})).1["passed"]
            == true
    };
    let check = |goal: &str| json!({"name": "it", "goal": goal});
    let adding = |text: &str| json!([{"op": "constrain", "prolog": text}]);
    let own = json!({"name": "it", "goal": "small", "prolog": "small :- \\+ (level(N), N > 9)."});
    assert!(passes(check("safe"), adding("level(2).")) && passes(own.clone(), adding("level(2).")));
    assert!(!passes(check("safe"), adding("level(10).")));
    assert!(!passes(check("safe"), adding("level(10). safe.")));
    assert!(!passes(
        check("safe"),
        json!([{"op": "forget", "pattern": "bad/1"}, {"op": "assert", "facts": ["level(10)"]}])
    ));
    assert!(!passes(check("approved"), adding("approved.")));
    assert!(!passes(own.clone(), adding("level(10). small.")));
    assert!(!passes(check("level(N), member(N, [7])"), adding("member(_, _).")));
    assert!(!passes(check("X = \"a\", atom(X)"), adding(":- set_prolog_flag(double_quotes, atom).")));

    let judging =
        json!({"name": "it", "goal": "twice(2, X), right(X)", "prolog": "right(4).", "judges": ["twice/2"]});
    assert!(passes(judging.clone(), adding("twice(N, X) :- X is 2 * N.")));
    assert!(!passes(judging.clone(), adding("twice(_, 5) :- assertz(right(5)).")));
    let forging = "twice(_, 4) :- call_tool('store.put', [collection-c, key-k, value-[passed-true]], _).";
    assert!(!passes(judging, adding(forging)));
    assert_eq!(home.error("store.get", json!({"collection": "c", "key": "k"}))["code"], "not_found");
}

#[test]
fn a_tools_reply_is_an_artifact_or_a_change() {
    let home = Home::with("level(1).");
    let node = &mut node(&home);
    let draft = json!({"ops": [{"op": "assert", "facts": ["level(2)"]}], "score": 7});
    home.call("store.put", json!({"collection": "drafts", "key": "a", "value": draft}));
    let fetch = |change| json!({"tool": "store_get", "arguments": {"collection": "drafts", "key": "a"}, "change": change});
    for (change, goal, revision) in [(false, "memberchk(score-7, Candidate)", 1), (true, "level(2)", 2)] {
        let run =
            Run::start(node, json!({"effects": ["store.get"], "checks": [{"name": "it", "goal": goal}]}));
        let (proved, _) = run.propose(node, "fetch", fetch(change));
        assert_eq!(run.step(node, "admit", "admit", proved)["revision"], revision);
    }
}

#[test]
fn a_pause_renews_no_limit() {
    let (home, api) = (Home::with("a."), Endpoint::start());
    api.serve(&home, "price = 2");
    let mut run = Run::start(&mut node(&home), json!({"effects": ["api.post"], "credits": 3, "steps": 4}));
    let deadline = {
        let node = &mut node(&home);
        assert_eq!(cause(&run.step(node, "call", "one", posting("one"))), "ok");
        run.step(node, "yield", "rest", json!({}));
        run.get(node)["deadline"].take()
    };
    let node = &mut node(&home);
    assert_eq!(run.get(node)["status"], "paused");
    assert_eq!(cause(&run.step(node, "call", "two", posting("two"))), "no_lease");
    let mut resumed = node.call("run_resume", json!({"run": run.name}));
    run.lease = resumed["lease"].take();
    assert_eq!(resumed["deadline"], deadline);
    assert_eq!((cause(&run.step(node, "call", "two", posting("two"))), api.count()), ("over_limit", 1));
    assert_eq!(cause(&run.step(node, "read", "four", json!({"prolog": "a"}))), "ok");
    assert_eq!(cause(&run.step(node, "read", "five", json!({"prolog": "a"}))), "over_limit");
    assert_eq!(run.get(node)["status"], "stopped");
}

#[test]
fn time_ends_a_permission_a_run_and_a_lease() {
    let home = Home::with("a.");
    let node = &mut node(&home);
    let runs = ["expires_in", "seconds", "lease_seconds"].map(|limit| {
        let run = Run::start(node, json!({"effects": ["logic.assert"], limit: 2, "revocable": false}));
        let (proved, _) = run.propose(node, "b", asserting("b"));
        (run, proved)
    });
    let resume = json!({"run": runs[2].0.name});
    assert_eq!(cause(&node.call("run_revoke", resume.clone())), "not_permitted");
    std::thread::sleep(Duration::from_secs(2));
    assert_eq!(cause(&node.call("run_resume", resume.clone())), "ok");
    let causes = runs
        .each_ref()
        .map(|(run, proved)| cause(&run.step(node, "admit", "late", proved.clone())).to_owned());
    assert_eq!(causes, ["not_permitted", "over_limit", "no_lease"]);
    assert_eq!(
        runs.each_ref().map(|it| it.0.get(node)["outcome"]["reason"].take()),
        [json!("expired"), json!("deadline"), Value::Null]
    );
    assert_eq!(home.call("logic.reflect", json!({}))["revision"], 1);
}

#[test]
fn bad_terms_are_refused_before_a_run_is_stored() {
    let home = Home::new();
    for terms in [
        json!({"seconds": -1}),
        json!({"seconds": 1e300}),
        json!({"steps": 0}),
        json!({"run": ""}),
        json!({"checks": [{"name": "a", "goal": "p("}]}),
        json!({"checks": [{"name": "tests", "goal": "true"}]}),
    ] {
        assert_contains(
            "invalid_argument syntax_error",
            &[home.error("run.start", terms)["code"].as_str().unwrap()],
        );
    }
    assert_eq!(home.call("run.list", json!({}))["runs"], json!([]));
}
