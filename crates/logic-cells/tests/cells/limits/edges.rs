//! Input at a limit is taken. Input just over it, or far over, gets a short refusal that names the cause.

use std::process::Command;

use serde_json::{Value, json};

use super::limit;
use crate::support::{CELLS, Home, Outcome, assert_contains};

/// A call that the system ends if it takes 20 seconds of the processor or 4 GiB.
fn capped(home: &Home, tool: &str, arguments: &str) -> Outcome {
    let mut shell: Command = home.command("sh");
    shell.args(["-c", "ulimit -t 20; ulimit -d 4194304; exec \"$@\"", "sh", CELLS, "call", tool, "-"]);
    Outcome::of(&mut shell, arguments)
}

#[track_caller]
fn refuses(home: &Home, tool: &str, arguments: impl ToString, cause: &str) {
    let reply = capped(home, tool, &arguments.to_string()).with_status(2).json();
    let message = reply["error"]["message"].as_str().unwrap();
    assert!(message.len() <= limit("cell/error LONGEST_MESSAGE"), "{tool}: {} bytes", message.len());
    assert_contains(message, &[cause]);
}

/// `#` in the cause stands for the limit.
#[track_caller]
fn holds(home: &Home, constant: &str, tool: &str, cause: &str, sized: impl Fn(usize) -> Value) {
    let most = limit(constant);
    capped(home, tool, &sized(most).to_string()).with_status(0);
    for size in [most + 1, most * 20] {
        refuses(home, tool, sized(size), &cause.replace('#', &most.to_string()));
    }
}

fn joined(count: usize, item: impl Fn(usize) -> String) -> String {
    Vec::from_iter((0..count).map(item)).join(",")
}

fn nested(depth: usize) -> String {
    format!("{}{}", "[".repeat(depth), "]".repeat(depth))
}

#[test]
fn names_have_their_lengths() {
    let home = Home::with("p(1).");
    for (constant, tool, parameter, others) in [
        ("cell/cell LONGEST_NAMESPACE", "logic.query", "namespace", json!({"prolog": "true"})),
        ("cell/write/reading LONGEST_SOURCE", "logic.assert", "source", json!({"facts": ["p(2)"]})),
        ("cell/write/reading LONGEST_SOURCE", "logic.import", "source", json!({"prolog": "p(2)."})),
        ("cell/memory/history LONGEST_NAME", "logic.snapshot", "name", json!({})),
        ("gateway/idempotency LONGEST_KEY", "logic.assert", "idempotency_key", json!({"facts": ["p(3)"]})),
        ("platform/live/tools LONGEST_NAME", "schedules.set", "name", json!({"every": 9, "then": "true"})),
        ("platform/runs/contract LONGEST_NAME", "run.start", "run", json!({})),
        (
            "platform/reactor/tools LONGEST_SLUG",
            "reactor.expose",
            "slug",
            json!({"rule": "p", "modes": "-x"}),
        ),
        ("platform/tools/store LONGEST_NAME", "store.put", "key", json!({"collection": "c", "value": {}})),
    ] {
        holds(&home, constant, tool, "#", |size| {
            let mut arguments = others.clone();
            arguments[parameter] = "n".repeat(size).into();
            arguments
        });
    }
}

#[test]
fn arguments_have_their_sizes() {
    let home = Home::with("p(1). tag(a, b).");
    let holds =
        |constant, tool, cause, sized: &dyn Fn(usize) -> Value| holds(&home, constant, tool, cause, sized);
    holds(
        "cell/request BATCH_LIMIT",
        "logic.batch",
        "#",
        &|n| json!({"ops": vec![json!({"op": "query", "prolog": "true"}); n]}),
    );
    holds(
        "platform/typed MOST_PATTERNS",
        "logic.query",
        "#",
        &|n| json!({"patterns": vec![json!({"entity": {"var": "E"}, "tag": "b"}); n]}),
    );
    holds(
        "platform/tools/logic/evidence MOST_CLAIMS",
        "logic.ground",
        "#",
        &|n| json!({"claims": vec!["p(1)"; n]}),
    );
    holds("platform/tools/logic/reflect MOST_SAMPLES", "logic.reflect", "#", &|n| json!({"samples": n}));
    holds(
        "platform/tools/logic/search LONGEST_TEXT",
        "logic.search",
        "KiB",
        &|n| json!({"text": "a".repeat(n)}),
    );
    holds(
        "platform/tools/logic/search MOST_RESULTS",
        "logic.search",
        "#",
        &|n| json!({"text": "a", "limit": n}),
    );
    holds(
        "platform/tools/logic/hydrate LARGEST_BUDGET",
        "logic.hydrate",
        "#",
        &|n| json!({"prolog": "p(X)", "budget": n}),
    );
    holds("platform/live/watch LONGEST_WAIT", "logic.watch", "#", &|n| json!({"prolog": "p(X)", "wait": n}));
    holds("platform/runs/contract MOST_STEPS", "run.start", "#", &|n| json!({"steps": n}));
    holds(
        "platform/live/tools LONGEST_GOAL",
        "schedules.set",
        "KiB",
        &|n| json!({"name": "s", "every": 9, "then": format!("p({})", "a".repeat(n - 3))}),
    );
    holds("platform/tools/store LARGEST_VALUE", "store.put", "MiB", &|n| {
        // The key is stored with the value.
        let size = if n == limit("platform/tools/store LARGEST_VALUE") { n - 100 } else { n.min(4 << 20) };
        json!({"collection": "c", "key": "k", "value": {"a": "a".repeat(size)}})
    });
    let wide = |n| format!("w({})", joined(n, |_| "a".into()));
    home.ok(&["assert", "default", &wide(limit("platform/reactor/contract MOST_ARGUMENTS"))]);
    holds(
        "platform/reactor/contract MOST_ARGUMENTS",
        "reactor.expose",
        "#",
        &|n| json!({"rule": "w", "modes": joined(n, |at| format!("-a{at}"))}),
    );
}

#[test]
fn whatever_is_stored_can_be_called() {
    let (home, most) = (Home::with("p(1)."), "engine/compile/mod MAX_ARITY");
    let wide = |name: &str, n| format!("{name}({})", joined(n, |_| "1".into()));
    let table = |n| format!("{}\n{}", joined(n, |at| format!("c{at}")), joined(n, |_| "1".into()));
    holds(&home, most, "logic.assert", "# arguments", |n| json!({"facts": [wide("w", n)]}));
    holds(
        &home,
        most,
        "logic.import",
        "at most",
        |n| json!({"data": table(n), "format": "csv", "predicate": "t"}),
    );
    for name in ["w", "t"] {
        assert_eq!(home.rows(&wide(name, limit(most))), json!([{}]));
    }
    holds(
        &home,
        "formats/data WIDEST",
        "logic.import",
        "# columns",
        |n| json!({"data": table(n), "format": "csv", "entity": "c0"}),
    );
}

#[test]
fn clauses_and_numbers_have_their_sizes() {
    let home = Home::with("p(1).");
    let rule = |body: String| json!({"prolog": format!("q :- {body}.")});
    let goals = |n| rule(joined(n, |_| "p(1)".into()));
    let negations = |n| rule(format!("{}p(1)", "\\+ ".repeat(n)));
    let (most, deepest) =
        (limit("engine/compile/goals MOST_GOALS"), limit("engine/compile/goals DEEPEST_CONTROL"));
    for (under, over) in
        [(goals(most - 1), goals(most * 2)), (negations(deepest - 1), negations(deepest * 100))]
    {
        capped(&home, "logic.constrain", &under.to_string()).with_status(0);
        refuses(&home, "logic.constrain", over, "clause size");
    }
    holds(
        &home,
        "engine/builtins/text/format/mod MOST_DIGITS",
        "logic.query",
        "too many digits",
        |n| json!({"prolog": format!("format(atom(_), '~{n}f', [0.0])")}),
    );
    let bound = |value: String| format!(r#"{{"prolog": "X = X", "bindings": {{"X": {value}}}}}"#);
    let digits = "7".repeat(limit("syntax/read/number MOST_DIGITS") + 1);
    refuses(&home, "logic.query", json!({"prolog": format!("X = {digits}")}), "digits");
    refuses(&home, "logic.query", bound(digits), "digits");
    capped(&home, "logic.query", &bound(nested(125))).with_status(0);
    refuses(&home, "logic.query", bound(nested(126)), "recursion limit");
}

#[test]
fn a_huge_mistake_gets_a_short_message() {
    let (home, huge) = (Home::with("p(1)."), "a".repeat(1 << 20));
    refuses(&home, "logic.query", json!({"prolog": "true", &huge: 1}), "has no parameter");
    refuses(&home, "logic.query", json!({"prolog": "true", "limit": huge}), "a whole number");
    refuses(&home, "logic.query", json!({"prolog": "true", "as_of": huge}), "no snapshot");
    refuses(&home, "batteries.describe", json!({"id": huge}), "no battery");
}

#[test]
fn a_number_out_of_range_is_refused_in_plain_words() {
    let home = Home::new();
    for (value, cause) in [(json!(0), "1 or more"), (json!(-1), "negative"), (json!(1.5), "not whole")] {
        refuses(&home, "logic.query", json!({"prolog": "true", "limit": value}), cause);
    }
    let said = home.cells(&["query", "default", "true", "--limit", "0"]).with_status(2).stderr;
    assert_contains(said, &["--limit", "1 or more"]);
}

#[test]
fn a_file_past_its_size_is_refused_unread() {
    let home = Home::new();
    let file = std::fs::File::create(home.path().join("big.pl")).unwrap();
    file.set_len(((limit("platform/files LARGEST_GIB") as u64) << 30) + 1).unwrap();
    assert_contains(home.cells(&["load", "default", "big.pl"]).with_status(2).stderr, &["larger than"]);
}

#[test]
fn a_policy_nests_only_so_deep() {
    let (home, deepest) = (Home::new(), limit("policy/lib DEEPEST"));
    let permit_within = |depth: usize| {
        let condition = format!("{}true{}", "(".repeat(depth - 1), ")".repeat(depth - 1));
        home.file("policy.cedar", format!("permit (principal, action, resource) when {{ {condition} }};"));
    };
    permit_within(deepest);
    assert_eq!(home.rows("true"), json!([{}]));
    permit_within(deepest * 100);
    refuses(&home, "logic.query", json!({"prolog": "true"}), "brackets nest");
}

#[test]
fn a_database_that_never_answers_the_login_is_given_up() {
    let (home, silent) = (Home::new(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    let url = format!("postgres://cells@{}/cells?connect_timeout=1", silent.local_addr().unwrap());
    let mut worlds = home.command(CELLS);
    worlds.arg("worlds").env("CELLS_DATABASE_URL", url).env("CELLS_MASTER_KEY", "0".repeat(64));
    assert_contains(Outcome::of(&mut worlds, "").with_status(2).stderr, &["timed out"]);
}
