//! No tenant can read, count, change or detect what another has, through any tool of the table.
//!
//! A stranger calls every tool with an owner's names and ids, beside that owner and again in a store that never had
//! one. The two must give the same replies.

use serde_json::{Map, Value, json};

use super::Server;
use crate::support::Home;

const SECRET: &str = "hush";
const PROGRAM: &str = "p(hush). entity(ada). attribute(ada, word, hush). q(X) :- p(X).";

/// Arguments for the tools that need more than their schema tells. `$query` and the like stand for the owner's ids.
fn examples() -> Value {
    let goal = json!({"prolog": "q(X)"});
    let ids = json!([{"id": "$query"}, {"id": "$rule"}, {"id": "$receipt"}]);
    json!({
        "logic.ask": [goal, {"prolog": "vault:p(X)"}, {"prolog": "q(X)", "cursor": "$cursor"}],
        "logic.query": [goal, {"prolog": "call_ns(vault, p(_), S)"}, {"prolog": "q(X)", "as_of": 1}],
        "logic.explain": [goal],
        "logic.assert": [{"facts": ["p(mine)"]}, {"facts": ["p(kept)"], "idempotency_key": "once"}],
        "logic.constrain": [{"prolog": "q(X) :- p(X)."}],
        "logic.forget": [{"pattern": "p(X)"}, {"handles": ["$handle"]}, {"entity": "ada", "erase": true}],
        "logic.batch": [{"ops": [{"op": "query", "prolog": "q(X)"}]}],
        "logic.import": [{"prolog": "p(imported)."}],
        "logic.update": [{"handle": "$handle", "new": "p(new)"}],
        "logic.declare": [{"predicate": "p/1", "description": "a thing"}],
        "logic.ground": [{"claims": ["p(mine)", "entity(ada)"]}],
        "logic.tabulate": [goal],
        "logic.diff": [{"from": 1}, {"from": "thing"}],
        "logic.references": [{"entity": "ada"}],
        "logic.rename": [{"predicate": "p/1", "to": "r"}],
        "logic.hydrate": [goal, {"question": "the word of ada"}],
        "logic.remember": [{"statement": "the word of ada"}],
        "logic.search": [{"text": "ada word"}],
        "logic.watch": [goal, {"since": 0}],
        "reactor.expose": [{"rule": "q", "modes": "-word:atom", "slug": "thing"}],
        "triggers.set": [{"name": "thing", "when": "never(X)", "then": "true"}],
        "schedules.set": [{"name": "thing", "every": 100000, "then": "true"}],
        "logic.clauses": [{"predicate": "p/1"}],
        "logic.configure": [{"engine": "iso"}],
        "smart_panel.publish": [{"id": "thing", "kind": "table"}],
        "logic.watch": [goal, {"since": 0}],
        "batteries.install_many": [{"ids": ["inventory"]}],
        "batteries.remove": [{"id": "inventory"}],
        "batteries.validate": [{"id": "inventory"}],
        "reactor.expose": [{"rule": "q", "modes": "-x:atom", "slug": "thing"}],
        "release.promote": [{"namespace": "trial", "into": "vault"}, {"artifact": {"jws": "a.b.c", "content": {}}, "into": "vault"}],
        "certs.get": ids, "certs.verify": ids, "certs.revoke": [{"id": "$rule"}], "certs.replay": [{"id": "$query"}],
    })
}

/// Gives the owner something of every kind, and says what its ids are.
fn furnish(server: &Server) -> Value {
    let call = |tool, arguments| server.call(tool, arguments);
    call("logic.constrain", json!({"namespace": "vault", "prolog": PROGRAM}));
    call("logic.constrain", json!({"namespace": SECRET, "prolog": PROGRAM}));
    let rule = call("logic.constrain", json!({"prolog": PROGRAM}));
    let fact = call("logic.assert", json!({"facts": ["p(hush_too)"]}));
    call("logic.assert", json!({"facts": ["p(kept)"], "idempotency_key": "once"}));
    call("batteries.install_many", json!({"ids": ["inventory"]}));
    call("reactor.expose", json!({"rule": "q", "modes": "-hush:atom", "slug": "thing"}));
    call("triggers.set", json!({"name": "thing", "when": "p(never)", "then": "p(hush)"}));
    call("schedules.set", json!({"name": "thing", "every": 86400, "then": "p(hush)"}));
    call("smart_panel.publish", json!({"id": "thing", "kind": "table", "props": {"title": SECRET}}));
    call("logic.constrain", json!({"namespace": "trial", "prolog": PROGRAM}));
    call("release.promote", json!({"namespace": "trial", "into": "vault"}));
    let run = call("run.start", json!({"run": "thing", "namespace": SECRET, "effects": ["store.get"]}));
    call("store.put", json!({"collection": "thing", "key": "thing", "value": {"word": SECRET}}));
    call("reactor.expose", json!({"rule": "q", "modes": "-hush:atom", "slug": "thing"}));
    call("triggers.set", json!({"name": "thing", "when": "never(hush)", "then": "true"}));
    call("schedules.set", json!({"name": "thing", "every": 100000, "then": "p(hush)"}));
    call("logic.snapshot", json!({"name": "thing"}));
    let fetch = "call_tool('store.get', [collection-thing, key-thing], _, _M), member(ctc-R, _M)";
    let page = call("logic.ask", json!({"prolog": "q(X)", "limit": 1}));
    json!({
        "$rule": rule["rules"][0]["certificate"]["id"],
        "$query": page["certificate"]["id"],
        "$lease": run["lease"],
        "$cursor": page["cursor"],
        "$handle": fact["handles"][0],
        "$receipt": call("logic.query", json!({"prolog": fetch}))["results"][0]["R"],
    })
}

fn least_arguments(schema: &Value, ids: &Value) -> Value {
    let required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let example = |name: &str| match schema["properties"][name]["type"].as_str() {
        _ if !ids[format!("${name}")].is_null() => ids[format!("${name}")].clone(),
        Some("integer" | "number") => json!(1),
        Some("object") => json!({}),
        Some("array") => json!(["thing"]),
        _ => json!("thing"),
    };
    required.map(|name| (name.to_owned(), example(name))).collect::<Map<_, _>>().into()
}

/// Every tool's calls, with the tool's effect.
fn script(server: &Server, ids: &Value) -> Vec<(String, String, Value)> {
    let mut examples = examples().to_string();
    for (name, id) in ids.as_object().unwrap() {
        examples = examples.replace(&format!("\"{name}\""), &id.to_string());
    }
    let (examples, mut calls) = (examples.parse::<Value>().unwrap(), Vec::new());
    for tool in server.request("GET", "/v1/tools", &server.key, Value::Null).1["tools"].as_array().unwrap() {
        let [name, effect] = ["name", "effect"].map(|field| tool[field].as_str().unwrap());
        let given = examples[name]
            .as_array()
            .cloned()
            .unwrap_or_else(|| vec![least_arguments(&tool["input_schema"], ids)]);
        calls.extend(given.into_iter().map(|arguments| (name.to_owned(), effect.to_owned(), arguments)));
    }
    // Reads come first, while the stranger has nothing, and removals last, when it has something to remove.
    calls.sort_by_key(|(_, effect, _)| (effect != "reads", effect == "removes"));
    calls
}

/// A reply without what differs in any two runs: times, durations, random ids and signatures.
fn steady(value: &Value, url: &str) -> Value {
    let is_part = |it: char| it.is_ascii_alphanumeric() || "-_:.".contains(it);
    let is_random =
        |word: &str| word.len() >= 32 || (word.len() >= 12 && word.contains(|it: char| it.is_ascii_digit()));
    let is_clock = |name: &str| ["time", "micros", "iat", "exp", "seed", "seconds"].contains(&name);
    match value {
        Value::String(text) => text
            .replace(url, "")
            .split_inclusive(|it| !is_part(it))
            .filter(|word| !is_random(word))
            .collect::<String>()
            .into(),
        Value::Array(items) => items.iter().map(|item| steady(item, url)).collect(),
        Value::Object(fields) => {
            let kept = fields.iter().filter(|(name, _)| !is_clock(name));
            kept.map(|(name, field)| (name.clone(), steady(field, url))).collect::<Map<_, _>>().into()
        }
        _ => value.clone(),
    }
}

#[test]
fn a_tenant_cannot_tell_from_any_tool_that_another_exists() {
    let (shared, empty) = (Home::new(), Home::new());
    let (beside, alone) = (Server::start(&shared), Server::start(&empty));
    let script = script(&beside, &furnish(&beside));
    let ask = |server: &Server, key: &str, tool: &str, arguments: &Value| {
        steady(&json!(server.call_as(key, tool, arguments.clone())), &server.url)
    };
    // The owner's own reads are on record, so what tells of that record is not expected to stay the same.
    let reads = script.iter().filter(|(tool, effect, _)| effect == "reads" && !tool.starts_with("account."));
    let holdings =
        || reads.clone().map(|(tool, _, it)| ask(&beside, &beside.key, tool, it)).collect::<Vec<_>>();
    // Once to wake the cells, since replies say which are awake.
    holdings();
    let before = holdings();
    assert!(before.iter().filter(|reply| reply.to_string().contains(SECRET)).count() > 10);

    for stranger in ["--user", "--gateway"] {
        let [near, far] = [&shared, &empty].map(|home| home.key(&[stranger, "stranger", "--agent", "same"]));
        for (tool, _, arguments) in &script {
            let reply = ask(&beside, &near, tool, arguments);
            assert!(!reply.to_string().contains(SECRET), "{tool} gave {reply}");
            assert_eq!(reply, ask(&alone, &far, tool, arguments), "{tool} {arguments}");
        }
    }
    // The owner's own narrower keys: one sees nothing outside its namespace, and neither changes anything.
    let (narrow, reader) = (shared.key(&["--namespace", "thing_*"]), shared.key(&["--read-only"]));
    let mut leaks = Vec::new();
    for (tool, _, arguments) in &script {
        ask(&beside, &reader, tool, arguments);
        let reply = ask(&beside, &narrow, tool, arguments).to_string();
        leaks.extend(reply.contains(SECRET).then(|| format!("{tool} gave {reply}")));
    }
    assert_eq!(leaks, [""; 0]);
    for (before, after) in before.iter().zip(holdings()) {
        assert_eq!(*before, after);
    }

    // A call that never got past its arguments would have shown nothing.
    let is_refused = |(tool, _, arguments): &&(String, String, Value)| {
        let (status, reply) = beside.call_as(&beside.key, tool, arguments.clone());
        (status == 400).then(|| println!("{tool} {arguments}: {reply}")).is_some()
    };
    let refused: Vec<_> = script.iter().filter(is_refused).map(|(tool, ..)| tool).collect();
    assert!(refused.is_empty(), "these tools need arguments in `examples`: {refused:?}");
}

#[test]
fn no_tool_reads_or_writes_a_file_of_the_server() {
    let home = Home::new();
    let server = Server::start(&home);
    let script = script(&server, &furnish(&server));
    let [present, absent] = ["private.pl", "absent.pl"].map(|name| home.path().join(name));
    std::fs::write(&present, "p(on_disk).").unwrap();
    let tools = server.request("GET", "/v1/tools", &server.key, Value::Null).1;
    for tool in tools["tools"].as_array().unwrap() {
        let (name, _, usual) = script.iter().find(|(name, ..)| tool["name"] == *name).unwrap();
        let parameters = tool["input_schema"]["properties"].as_object().into_iter().flatten();
        for (parameter, schema) in parameters.filter(|(name, _)| *name != "idempotency_key") {
            for path in [&present, &absent] {
                let mut arguments = usual.clone();
                arguments[parameter] = match schema["type"].as_str() {
                    Some("string") | None => json!(path),
                    Some("array") => json!([path]),
                    _ => continue,
                };
                let (_, reply) = server.call_as(&server.key, name, arguments);
                let cell = server.call_as(&server.key, "logic.ask", json!({"prolog": "p(X)"})).1;
                assert!(!format!("{reply}{cell}").contains("on_disk"), "{name} read its `{parameter}`");
            }
        }
    }
    for directive in ["include", "consult", "ensure_loaded", "use_module"] {
        let text = format!(":- {directive}('{}').", present.display());
        server.call_as(&server.key, "logic.import", json!({"prolog": text}));
    }
    assert!(!server.call("logic.export", json!({})).to_string().contains("on_disk"));
    assert!(!absent.exists() && std::fs::read_to_string(present).unwrap() == "p(on_disk).");
    for operators in ["logic.load", "certs.rotate", "credits.grant", "keys.create"] {
        assert_eq!(server.call_as(&server.key, operators, json!({})).1["error"]["code"], "unknown_tool");
    }
}
