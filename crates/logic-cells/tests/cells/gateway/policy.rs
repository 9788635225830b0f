//! Rights and policy.

use serde_json::json;

use super::peers::{Client, Endpoint};
use crate::support::{Home, assert_contains, repository};

#[test]
fn whoever_may_only_read_changes_nothing_by_any_route() {
    let (home, endpoint) = (Home::with("n(1)."), Endpoint::start());
    endpoint.serve(&home, "");
    home.teach("other", "n(1).");
    let put = "call_tool('store.put', [collection-c, key-k, value-[]], error(forbidden, _))";
    let routes = [
        put,
        "call_tool('api.post', [], error(forbidden, _))",
        "call_tool('logic.assert', [namespace-other, facts-[a]], error(forbidden, _))",
        "call_tool_into('api.get', [], other, error(forbidden, _))",
        "call_ns(other, assertz(a), error(forbidden, _))",
        &format!("call_ns(other, {put}, [_])"),
    ];
    let (mut reader, mut writer) = (Client::start(&home, &["--read-only"]), Client::start(&home, &[]));
    for goal in routes {
        let replies = [
            reader.query(goal),
            writer.call("logic_ask", json!({"prolog": goal})),
            writer.call("logic_query", json!({"prolog": goal, "given": ["n(2)"]})),
            writer.call("logic_query", json!({"prolog": goal, "as_of": 1})),
        ];
        replies.iter().for_each(|reply| assert_eq!(reply["results"], json!([{}]), "{goal}: {reply}"));
    }
    assert_eq!(writer.query(&format!("other:{put}"))["results"], json!([{}]));
    assert_eq!(reader.call("api.post", json!({}))["error"]["code"], "forbidden");
    assert_eq!(endpoint.count(), 0);
    assert_eq!(home.call("store.list", json!({"collection": "c"}))["keys"], json!([]));
    assert_eq!(home.call("logic.reflect", json!({"namespace": "other"}))["revision"], 1);
}

#[test]
fn an_agent_can_be_allowed_facts_and_not_rules() {
    let home = Home::new();
    home.file(
        "policy.cedar",
        r#"forbid (principal == Agent::"clerk", action == Action::"write_rules", resource);"#,
    );
    for options in [&["--facts-only"][..], &["--agent", "clerk"]] {
        let mut client = Client::start(&home, options);
        assert!(client.call("logic_assert", json!({"facts": ["n(1)"]}))["revision"].is_u64());
        assert_eq!(
            client.call("logic_constrain", json!({"prolog": "p :- n(1)."}))["error"]["code"],
            "forbidden"
        );
        assert_eq!(client.query("assertz((p :- n(1)))")["error"]["code"], "forbidden");
        let nested = "call_tool('logic.constrain', [namespace-b, prolog-'p :- q.'], error(K, _))";
        assert_eq!(client.query(nested)["results"], json!([{"K": "forbidden"}]));
    }
    home.call("logic.constrain", json!({"prolog": "p :- n(1)."}));
}

#[test]
fn a_cell_that_policy_closes_is_closed_by_every_route() {
    let home = Home::with("n(1).");
    home.teach("payroll", "salary(ada, 9).");
    let asked = json!({"namespace": "payroll", "prolog": "salary(_, S)", "idempotency_key": "k"});
    let certificate = json!({"id": home.call("logic.query", asked.clone())["certificate"]["id"]});
    home.file("policy.cedar", r#"forbid (principal == Agent::"bot", action, resource == Cell::"payroll");"#);
    let mut bot = Client::start(&home, &["--agent", "bot"]);
    assert_eq!(bot.call("logic_query", asked)["error"]["code"], "forbidden");
    assert_eq!(bot.query("payroll:salary(_, S)")["error"]["code"], "forbidden");
    assert_eq!(
        bot.query("call_ns(payroll, salary(_, _), error(K, _))")["results"],
        json!([{"K": "forbidden"}])
    );
    assert_eq!(bot.call("certs_get", certificate)["error"]["code"], "not_found");
    assert!(!bot.call("logic_worlds", json!({})).to_string().contains("payroll"));
    assert_eq!(home.operate(&["audit", "--agent", "bot", "--outcome", "forbidden"])["matching"], 3);
}

#[test]
fn revoking_a_rule_shows_no_goal_of_a_closed_cell() {
    let home = Home::new();
    let rule =
        home.call("logic.constrain", json!({"prolog": "p :- 1 < 2."}))["rules"][0]["certificate"].take();
    home.call("logic.query", json!({"namespace": "payroll", "prolog": "default:p"}));
    let open = home.reply("p")["certificate"]["id"].take();
    home.file("policy.cedar", r#"forbid (principal, action, resource == Cell::"payroll");"#);
    assert_eq!(home.call("certs.revoke", json!({"id": rule["id"]}))["affected"], json!([open]));
}

#[test]
fn policy_tells_a_proof_from_its_caller() {
    let home = Home::new();
    let text = r#"forbid (principal, action == Action::"call", resource) when { context.from_proof && context.effect != "reads" };
        forbid (principal, action == Action::"write", resource == Collection::"fixed");"#;
    home.file("policy.cedar", text);
    home.put("c", "k", json!({"n": 1}));
    assert_eq!(home.rows("call_tool('store.get', [collection-c, key-k], [n-N])"), json!([{"N": 1}]));
    assert_eq!(
        home.rows("call_tool('store.delete', [collection-c, key-k], error(K, _))"),
        json!([{"K": "forbidden"}])
    );
    assert_eq!(
        home.error("store.put", json!({"collection": "fixed", "key": "k", "value": {}}))["code"],
        "forbidden"
    );
}

#[test]
fn an_upstream_tool_is_callable_only_once_it_is_allowed() {
    let (home, endpoint) = (Home::new(), Endpoint::start());
    home.file("cells.toml", format!("[upstream.api]\nurl = '{}'", endpoint.url));
    assert_eq!(home.error("api.get", json!({}))["code"], "forbidden");
    assert_contains(home.ok(&["tools"]), &["api.get", "(not allowed)"]);
    home.file("policy.cedar", r#"permit (principal, action, resource == Tool::"api.get");"#);
    home.call("api.get", json!({}));
    assert_eq!(home.error("api.post", json!({}))["code"], "forbidden");
    assert_eq!(endpoint.count(), 1);
}

#[test]
fn a_policy_with_a_slip_lets_nothing_through_and_names_the_place() {
    let home = Home::new();
    for slip in [
        "forbid (principal, action, resource) when { context.from_prof };",
        "forbid (principal action);",
        "forbid (principal == ?principal, action, resource);",
    ] {
        home.file("policy.cedar", format!("// Ours.\n{slip}"));
        let error = home.error("logic.query", json!({"prolog": "true"}));
        assert_eq!((&error["code"], &error["line"]), (&json!("invalid_settings"), &json!(2)), "{error}");
    }
}

#[test]
fn the_documented_policy_and_upstreams_are_accepted() {
    let (home, page) = (Home::new(), std::fs::read_to_string(repository("docs/gateway.md")).unwrap());
    let blocks =
        |fence| page.split(fence).skip(1).map(|rest| rest.split_once("```").unwrap().0).collect::<String>();
    home.file("policy.cedar", blocks("```cedar"));
    home.file("cells.toml", blocks("```toml"));
    home.ok(&["credits", "grant", "1"]);
    assert_eq!(home.rows("true"), json!([{}]));
}

#[test]
fn a_ban_holds_for_a_qualified_goal_a_batch_and_a_receipt() {
    let home = Home::with("n(1).");
    home.teach("pay", "salary(ann, 77).");
    home.teach("hidden", "n(2).");
    home.file(
        "policy.cedar",
        r#"forbid (principal, action, resource == Cell::"hidden") when { context.from_proof };
           forbid (principal, action == Action::"call", resource == Tool::"logic.forget");
           forbid (principal == Agent::"clerk", action, resource == Cell::"pay");"#,
    );
    assert_eq!(home.error("logic.query", json!({"prolog": "hidden:n(X)"}))["code"], "forbidden");
    let batch = json!({"ops": [{"op": "forget", "pattern": "n(_)"}]});
    assert_eq!(home.error("logic.batch", batch)["code"], "forbidden");

    let asked = home.call("logic.query", json!({"prolog": "call_ns(pay, salary(_, _), _)"}));
    let certificate = home.call("certs.get", json!({"id": asked["certificate"]["id"]})).to_string();
    let receipt = certificate.split('"').find(|word| word.starts_with("call_0")).unwrap();
    assert_contains(home.call("certs.get", json!({"id": receipt})), &["77"]);
    let mut clerk = Client::start(&home, &["--agent", "clerk"]);
    assert_eq!(clerk.call("certs_get", json!({"id": receipt}))["error"]["code"], "not_found");
}

#[test]
fn a_failed_call_gives_no_verdict_and_no_table() {
    let home = Home::with(
        ":- dynamic user/1.\nbanned(X) :- call_tool('none.get', [], Names), member(X, Names).\n\
         fine(a) :- \\+ banned(a).\nintegrity_violation(X) :- user(X), banned(X).\n",
    );
    for (tool, arguments) in [
        ("logic.assert", json!({"facts": ["user(a)"]})),
        ("logic.ground", json!({"claims": ["fine(a)"]})),
        ("logic.tabulate", json!({"prolog": "fine(X)"})),
    ] {
        assert_eq!(home.error(tool, arguments)["code"], "tool_failed", "{tool}");
    }
}
