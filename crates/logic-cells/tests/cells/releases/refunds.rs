//! A refund policy in front of an agent: 60 rules, 200 test cases and 10,000 past decisions.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};

use crate::runs::node;
use crate::support::{Home, Outcome, assert_contains, has_swipl, repository};

fn with_examples() -> Home {
    let home = Home::new();
    for name in ["policy.pl", "tests.pl", "history.pl"] {
        home.file(name, fs::read(repository("examples/refunds").join(name)).unwrap());
    }
    home
}

#[test]
fn an_agent_proposes_a_longer_window_and_the_flipped_orders_are_known_first() {
    let home = with_examples();
    home.file("past.pl", home.ok(&["run", "history.pl", "-g", "history(10000)"]));
    home.ok(&["load", "default", "policy.pl", "tests.pl", "past.pl"]);
    home.ok(&["release", "protect", "default"]);
    let (agent, goal) = (&mut node(&home), "may_refund(Order, Amount)");
    let request = |days: u32| {
        let order = format!("order(o17, member, us, books, unwanted, sealed, {days}, 3, 19.99)");
        json!({"prolog": goal, "bindings": {"Order": "o17"}, "given": [order]})
    };
    assert_eq!(agent.call("logic_ask", request(30))["results"], json!([{"Amount": 59.97}]));
    assert_eq!(agent.call("logic_ask", request(34))["results"], json!([]));
    assert_contains(agent.call("logic_explain", request(34)), &["Days is 34", "Window is 30"]);

    let longer = |cell| json!({"namespace": cell, "facts": ["window_days(45)"]});
    assert_eq!(agent.call("logic_assert", longer("default"))["error"]["code"], "forbidden");
    agent.call("logic_fork", json!({"into": "dev"}));
    agent
        .call("logic_update", json!({"namespace": "dev", "old": "window_days(_)", "new": "window_days(45)"}));
    let tests = agent.call("release_test", json!({"namespace": "dev"}));
    assert_eq!(
        [&tests["passed"], &tests["failed"], &tests["coverage"]["rules"], &tests["coverage"]["covered"]],
        [199, 1, 60, 60]
    );
    let refused = agent
        .call("release_promote", json!({"namespace": "dev", "into": "default", "goals": [goal]}))["error"]
        .take();
    assert_contains(&refused["message"], &["day_31_is_too_late"]);

    let orders = |rows: &Value| {
        BTreeSet::from_iter(
            rows.as_array().unwrap().iter().map(|row| row["Order"].as_str().unwrap().to_owned()),
        )
    };
    let (before, flipped) = (orders(&home.rows(goal)), orders(&refused["flips"][0]["gained"]));
    assert!(flipped.len() > 100 && refused["flips"][0]["lost"] == json!([]));
    if has_swipl() {
        home.file(
            "longer.pl",
            fs::read_to_string(home.path().join("policy.pl"))
                .unwrap()
                .replace("window_days(30)", "window_days(45)"),
        );
        let all = "forall(may_refund(O, _), writeln(O))";
        let theirs = Outcome::of(
            home.command("swipl").args(["-q", "-g", all, "-t", "halt", "longer.pl", "past.pl"]),
            "",
        )
        .stdout;
        assert_eq!(&before | &flipped, theirs.lines().map(String::from).collect());
    }

    home.ok(&["forget", "dev", "test(day_31_is_too_late, _) :- _"]);
    home.ok(&["promote", "dev", "default", "--retire", "day_31_is_too_late"]);
    assert_eq!(orders(&home.rows(goal)), &before | &flipped);
    let decision = agent.call("logic_ask", request(34));
    assert_eq!(decision["results"], json!([{"Amount": 59.97}]));
    agent.call("release_rollback", json!({}));
    assert_eq!(orders(&home.rows(goal)), before);

    let (auditor, certificate) =
        (Home::new(), home.call("certs.get", json!({"id": decision["certificate"]["id"]})).to_string());
    auditor.file("keys.json", home.ok(&["certs", "keys"]));
    let verify =
        |text: &str| auditor.cells(&["verify", auditor.file("decision.json", text), "--keys", "keys.json"]);
    assert_contains(verify(&certificate).with_status(0).stdout, &["valid", "may_refund(o17"]);
    verify(&certificate.replace("o17", "o18")).with_status(2);
}
