//! Damaged arguments, batteries, registries, lockfiles and artifacts are refused, and never crash.

use std::fs;

use cells_cell::Rulebook;
use cells_platform::batteries::{Battery, Listing, SourceFile};
use cells_platform::json::{Json, to_term};
use cells_platform::release::verify_artifact;
use cells_syntax::Syntax;
use fastrand::Rng;
use serde_json::{Value, json};

use crate::mutate::{self, each_case};
use crate::server::Server;
use crate::support::{Home, has_swipl, repository};

/// Changes one place, and leaves it JSON, so that the damage reaches the code behind the parser.
fn damage(rng: &mut Rng, value: &mut Value) {
    let odd =
        json!([null, true, 0, -1, 1.5, 1e300, 4_294_967_295_u32, i64::MAX, u64::MAX, "", "é", [], {}, [[]]]);
    match value {
        Value::Array(items) if !items.is_empty() && rng.u8(..10) > 0 => {
            let at = rng.usize(..items.len());
            damage(rng, &mut items[at]);
        }
        Value::Object(fields) if !fields.is_empty() && rng.u8(..10) > 0 => {
            let key = fields.keys().nth(rng.usize(..fields.len())).unwrap().clone();
            if rng.u8(..10) == 0 { drop(fields.remove(&key)) } else { damage(rng, &mut fields[&key]) }
        }
        Value::String(text) if rng.u8(..4) > 0 => *text = mutate::text(rng, &[&text]),
        _ => *value = rng.choice(odd.as_array().unwrap()).unwrap().clone(),
    }
}

fn damaged(rng: &mut Rng, sample: &Value) -> Value {
    let mut value = sample.clone();
    damage(rng, &mut value);
    value
}

/// Whether a command succeeds. A panic has another status than these.
fn succeeds(home: &Home, arguments: &[&str]) -> bool {
    let outcome = home.cells(arguments);
    assert!(outcome.status <= 2, "{outcome:?}");
    outcome.status == 0
}

#[test]
fn any_json_maps_to_a_term_that_comes_back_the_same() {
    let samples =
        [r#"[1, -0.0, 2.5e-3, 123456789012345678901234567890, "é\u0000", true, null, [[], ["a"]]]"#];
    let syntax = Syntax::default();
    each_case(
        10_000,
        |rng| mutate::text(rng, &samples),
        |text| {
            let Some(term) = serde_json::from_str(text).ok().and_then(|value| to_term(&value).ok()) else {
                return false;
            };
            let back = serde_json::to_string(&Json::new(term.as_ref(), &syntax)).unwrap();
            // The pairs of an object come back as text.
            assert!(
                text.contains('{') || to_term(&serde_json::from_str(&back).unwrap()).unwrap() == term,
                "{back}"
            );
            true
        },
    );
}

#[test]
fn damaged_arguments_are_the_callers_fault() {
    let home = Home::with("p(1). p(2). q(X) :- p(X). attribute(ann, age, 40).");
    home.file("cells.toml", "[limits]\nseconds = 2");
    let server = Server::start(&home);
    let calls = json!([
        ["logic.query", {"prolog": "q(X), Y = Z", "bindings": {"Y": {"a": [1]}}, "limit": 1, "given": ["p(3)"]}],
        ["logic.query", {"patterns": [{"entity": {"var": "E"}, "attribute": "age"}], "as_of": 1}],
        ["logic.assert", {"facts": [{"type": "entity", "name": "a", "attributes": {"b": 1}}], "ttl": 60}],
        ["logic.assert", {"facts": ["k(1, 2)"], "key": [1], "source": "s", "expected_revision": null}],
        ["logic.import", {"data": "a;b\n1,5;\"x\"", "format": "csv", "predicate": "t", "delimiter": ";"}],
        ["logic.explain", {"prolog": "q(1)", "depth": 3, "format": "text"}],
        ["logic.tabulate", {"prolog": "p(X)", "columns": ["X"], "format": "csv", "limit": 5}],
        ["logic.declare", {"predicate": "d/2", "arguments": ["a", "b"], "key": [1]}],
        ["logic.changes", {"since": 0, "limit": 5}],
        ["logic.diff", {"from": 1, "to": "2027-01-01T00:00:00Z", "limit": 5}],
        ["logic.clauses", {"predicate": "p/1", "containing": "1", "limit": 1}],
        ["logic.search", {"text": "ann age", "limit": 3, "wait": 0}],
        ["reactor.expose", {"rule": "q", "modes": "+x:integer", "ration": {"requests": 5, "seconds": 9}}],
        ["schedules.set", {"name": "s", "every": 3600, "then": "true", "times": 1}],
        ["run.start", {"seconds": 9, "credits": 5, "expires_in": 5, "checks": [{"name": "c", "goal": "true"}]}],
        ["account.audit", {"within": 60, "limit": 5}],
    ]);
    let call = |rng: &mut Rng| {
        let call = rng.choice(calls.as_array().unwrap()).unwrap();
        (call[0].as_str().unwrap(), damaged(rng, &call[1]))
    };
    each_case(300, call, |(tool, arguments)| {
        let (status, reply) = server.call_as(&server.key, tool, arguments.clone());
        assert!(status < 500, "{reply}");
        status == 200
    });
    assert!(!server.log().contains("panicked"));
}

#[test]
fn the_host_reads_whatever_term_either_worker_answers_with() {
    let samples = [
        "f('it''s \\x41\\ \\u00e9', \"s\\n\", `c`, {a, b}, - 1, -(-(1)), 1.0Inf, 1r3, [a|_], '[]', '{}'(x, y), 日本)",
        "t{'+': a, -3: -1, {}: a, []: b, !: _{k: \"v\"}}",
    ];
    let home = Home::with("p(1).");
    let server = Server::start(&home);
    let cells = &["default", "full"][..1 + usize::from(has_swipl())];
    if cells.contains(&"full") {
        server.call("logic.fork", json!({"into": "full", "engine": "full"}));
    }
    let term = |rng: &mut Rng| mutate::text(rng, &samples);
    each_case(300, term, |term| {
        let goal = format!("X = ({term}\n)");
        let ask =
            |cell| server.call_as(&server.key, "logic.query", json!({"namespace": cell, "prolog": goal}));
        let replies = Vec::from_iter(cells.iter().map(ask));
        assert!(replies.iter().all(|(_, reply)| reply["error"]["code"] != "worker_failed"), "{replies:?}");
        replies.iter().all(|(status, _)| *status == 200)
    });
}

#[test]
fn a_damaged_battery_is_read_or_refused() {
    let samples = ["%% Title: Tank\n%% Requires: world\n%% Description: one\n%%   two\n\
        battery_module(tank, '1.0', auto).\nbattery_export(tank, 'over/2', 'over(A, B) — too full').\n\
        battery_input(tank, item, attribute(level), number, default(1), 'How much').\n\
        :- dynamic hook/1.\n0.2::a; 0.3::b :- hook(_).\nover(A, B) :- A > B.\n"];
    each_case(
        3000,
        |rng| mutate::text(rng, &samples),
        |text| {
            let files = vec![SourceFile { name: "tank.pl".into(), text: text.clone() }];
            Battery::read(Listing::default(), files, None).is_ok_and(|it| Battery::check_id(&it.id).is_ok())
        },
    );
}

#[test]
fn a_damaged_registry_never_offers_rules_that_nobody_signed() {
    let home = Home::new();
    home.ok(&["battery", "new", "acme/plant/tank"]);
    home.ok(&["battery", "sign", "acme"]);
    let read = |path| serde_json::from_slice::<Value>(&fs::read(home.path().join(path)).unwrap()).unwrap();
    let index = read("acme/registry.json");
    let key = &index["modules"][0]["signature"]["key"];
    home.file("cells.toml", format!("[registry.acme]\nlocation = 'acme'\nkeys = [{key}]"));
    let describe = || home.cells(&["call", "batteries.describe", r#"{"id": "tank"}"#]);
    let signed = describe().with_status(0).json()["signed"].take();
    assert!(signed.is_object());
    each_case(
        40,
        |rng| damaged(rng, &index),
        |index| {
            home.file("acme/registry.json", index.to_string());
            let (outcome, kept) = (describe(), home.path().join("batteries"));
            for copy in
                kept.read_dir().unwrap().flatten().filter(|it| it.path().extension() == Some("json".as_ref()))
            {
                fs::remove_file(copy.path()).unwrap();
            }
            assert!(outcome.status == 2 || outcome.json()["signed"] == signed, "{outcome:?}");
            outcome.status == 0
        },
    );
}

#[test]
fn a_damaged_lockfile_is_read_or_refused() {
    let home = Home::new();
    home.ok(&["battery", "vendor", "world"]);
    let lock = serde_json::from_slice(&fs::read(home.path().join("batteries.lock.json")).unwrap()).unwrap();
    each_case(
        40,
        |rng| damaged(rng, &lock),
        |lock| {
            home.file("batteries.lock.json", lock.to_string());
            succeeds(&home, &["battery", "vendor"])
        },
    );
}

#[test]
fn a_damaged_artifact_does_not_verify_and_its_rules_are_read_or_refused() {
    let home = Home::with("p(1).");
    home.ok(&["fork", "default", "dev"]);
    home.ok(&["load", "dev", repository("examples/discount_rules.pl").to_str().unwrap()]);
    home.ok(&[
        "load",
        "dev",
        home.file("more.pl", ":- op(700, xfx, is_a). :- table t(_, min). t(A, 1) :- p(A)."),
    ]);
    home.ok(&["promote", "dev", "default", "--termination", "datalog,well_founded,generator,unbounded"]);
    let (artifact, keys) = (home.call("release.export", json!({})), home.call("certs.keys", json!({})));
    assert!(verify_artifact(&artifact, &keys).is_ok());
    each_case(
        500,
        |rng| damaged(rng, &artifact),
        |changed| {
            assert!(
                verify_artifact(changed, &keys).ok().is_none_or(|content| *content == artifact["content"])
            );
            // A deployer names the keys, so a signature is no reason to trust the form of the rules.
            serde_json::from_value::<Rulebook>(changed["content"]["rulebook"].clone()).is_ok()
        },
    );
}
