//! Statements, questions and rules in words: against a scripted endpoint, and against a real llama-server.

use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::Mock;
use crate::support::{CELLS, Home, Outcome, assert_contains, available};

const PEOPLE: &str =
    "works_at('Dana Ortiz', acme). manages(eli, 'Dana Ortiz'). likes(eli, tea). age(eli, 41).
    relation(eli, lives_in, lyon).";

fn said(content: impl ToString) -> (u16, String) {
    (
        200,
        json!({"choices": [{"message": {"content": content.to_string()}, "finish_reason": "stop"}]})
            .to_string(),
    )
}

fn facts(facts: &[(&str, Value)]) -> (u16, String) {
    let facts =
        facts.iter().map(|(predicate, arguments)| json!({"predicate": predicate, "arguments": arguments}));
    said(json!({"facts": facts.collect::<Vec<_>>()}))
}

fn use_model(home: &Home, url: &str, more: &str) {
    home.file("cells.toml", format!("[language]\nurl = '{url}'\nmodel = 'm'\n{more}"));
}

/// The model gives these replies in turn, and then the last again.
fn scripted(home: &Home, mut replies: Vec<(u16, String)>) -> Mock {
    let mock = Mock::start(move |_| if replies.len() > 1 { replies.remove(0) } else { replies[0].clone() });
    use_model(home, &mock.url, "");
    mock
}

fn last_message(request: &Value) -> &Value {
    request["messages"].as_array().unwrap().last().unwrap()
}

fn revision(home: &Home) -> Value {
    home.call("logic.reflect", json!({}))["revision"].take()
}

#[test]
fn without_a_model_the_reply_hands_back_the_nearest_vocabulary() {
    let home = Home::with(PEOPLE);
    for (tool, parameter) in
        [("logic.remember", "statement"), ("logic.query", "question"), ("logic.constrain", "rule")]
    {
        let error = home.error(tool, json!({parameter: "Dana is working somewhere"}));
        assert_eq!(error["code"], "no_model");
        let nearest = json!({"predicate": "works_at/2", "example": "works_at('Dana Ortiz', acme)"});
        assert_eq!(error["vocabulary"]["predicates"][0], nearest);
        assert_eq!(error["vocabulary"]["entities"], json!(["'Dana Ortiz'"]));
    }
    assert_contains(
        home.cells(&["ask", "default", "Who works?"]).with_status(2).stderr,
        &["no_model", "works_at/2"],
    );
    assert_eq!(
        home.call("logic.constrain", json!({"rule": "boss(X) :- manages(X, _)."}))["asserted_count"],
        1
    );
    assert_eq!(home.error("logic.constrain", json!({"rule": "boss(X :- ."}))["code"], "syntax_error");
    assert_eq!(home.error("logic.constrain", json!({"rule": "Everyone is welcome"}))["code"], "no_model");
}

#[test]
fn storing_and_asking_meet_on_the_cells_names_and_opposites_do_not() {
    let home = Home::with(PEOPLE);
    let statement = facts(&[
        ("employed_by", json!(["Eli", "ACME"])),
        ("residesIn", json!(["dana_ortiz", "Porto"])),
        ("age", json!(["dana_ortiz", "29"])),
        ("dislikes", json!(["eli", "coffee"])),
        ("managed_by", json!(["eli", "x). evil :- true. y("])),
    ]);
    let question =
        said(json!({"prolog": "works_for(P, acme), \\+ lives_in(P, lyon), findall(A, has_age(P, A), As)"}));
    let mock = scripted(&home, vec![statement, question]);
    let stored =
        home.call("logic.remember", json!({"statement": "All about Eli and Dana", "source": "chat"}));
    let expected = [
        "works_at(eli, acme)",
        "relation('Dana Ortiz', lives_in, 'Porto')",
        "age('Dana Ortiz', 29)",
        "dislikes(eli, coffee)",
        "managed_by(eli, 'x). evil :- true. y(')",
    ];
    assert_eq!((&stored["facts"], &stored["asserted_count"]), (&json!(expected), &json!(5)));
    assert_eq!(stored["mapped"]["employed_by/2"], "works_at/2");
    let [(head, request)] = &mock.received()[..] else { panic!("more than one call") };
    assert_contains(head, &["post /v1/chat/completions"]);
    assert_eq!(request["response_format"]["json_schema"]["schema"]["required"], json!(["facts"]));
    assert_contains(last_message(request), &["works_at/2", "All about Eli and Dana"]);

    let answers = home.call("logic.query", json!({"question": "Who at Acme lives outside Lyon?"}));
    assert_eq!(
        (&answers["results"][0]["P"], &answers["results"][0]["As"]),
        (&json!("Dana Ortiz"), &json!([29]))
    );
    assert_eq!(home.rows(answers["prolog"].as_str().unwrap()), answers["results"]);
    assert_contains(home.ok(&["audit"]), &["language.post"]);
    assert_eq!(home.error("language.post", json!({}))["code"], "unknown_tool");
}

#[test]
fn the_goal_in_a_reply_goes_on_with_its_cursor() {
    let home = Home::with("n(1). n(2).");
    let _mock = scripted(&home, vec![said(json!({"prolog": "n(X)"}))]);
    let first = home.call("logic.query", json!({"question": "Which?", "limit": 1}));
    let next = home.call("logic.query", json!({"prolog": first["prolog"], "cursor": first["cursor"]}));
    assert_eq!(next["results"], json!([{"X": 2}]));
}

#[test]
fn a_rule_in_words_is_anchored_admitted_and_shown() {
    let home = Home::with(PEOPLE);
    let _mock = scripted(&home, vec![said(json!({"rules": ["staff(P) :- employed_by(P, acme)."]}))]);
    let stored = home.call("logic.constrain", json!({"rule": "Whoever works for Acme is staff"}));
    assert_contains(&stored["prolog"], &["staff(P)", "works_at(P, acme)."]);
    assert_eq!(stored["rules"][0]["validated"], true);
    assert_eq!(home.rows("staff(P)"), json!([{"P": "Dana Ortiz"}]));
    assert_contains(home.ok(&["remember", "default", "--rule", "Again"]), &["staff(P)", "already known"]);
}

#[test]
fn a_models_output_can_do_no_more_than_was_asked() {
    let home = Home::with(&format!("{PEOPLE} wipe :- retractall(likes(_, _))."));
    let goals = [
        "retract(likes(_, _))",
        "wipe",
        "G = wipe, G",
        "call_tool('store.list', [], R)",
        "other:p(X)",
        "shell(ls)",
    ];
    let questions = goals.map(|goal| ("logic.query", "question", said(json!({"prolog": goal}))));
    let names = [
        (":-", json!(["a", "b"])),
        ("single_valued", json!(["lives_in"])),
        ("member", json!(["a", "b"])),
        ("works_at", json!(["some"])),
        ("likes", json!(["eli", "words"])),
    ];
    let statements = names.map(|fact| ("logic.remember", "statement", facts(&[fact])));
    let rules = [":- dynamic p/1", "p :- shell(ls)", "p :- assertz(q)", "append(_, _, _) :- true"];
    let rules = rules.map(|rule| ("logic.constrain", "rule", said(json!({"rules": [rule]}))));
    for (tool, parameter, reply) in questions.into_iter().chain(statements).chain(rules) {
        let mock = scripted(&home, vec![reply]);
        let error = home.error(tool, json!({parameter: "Some words"}));
        assert!(error["prolog"].is_string() || error["model_reply"].is_string(), "{error}");
        assert!((1..=2).contains(&mock.received().len()));
    }
    assert_eq!(revision(&home), 1);
}

#[test]
fn a_faulty_reply_is_repaired_once_and_no_more() {
    let home = Home::with(PEOPLE);
    for (faulty, fault) in
        [(said("{\"prolog\": "), "not JSON"), (said(json!({"prolog": "fond(eli, X)"})), "fond/2")]
    {
        let mock = scripted(&home, vec![faulty.clone(), said(json!({"prolog": "likes(eli, X)"}))]);
        let answers = home.call("logic.ask", json!({"question": "What does Eli like?"}));
        assert_eq!((&answers["results"], &answers["model_calls"]), (&json!([{"X": "tea"}]), &json!(2)));
        assert_contains(last_message(&mock.received()[1].1), &[fault]);
        let mock = scripted(&home, vec![faulty]);
        assert_contains(home.error("logic.ask", json!({"question": "What?"})), &[fault]);
        assert_eq!(mock.received().len(), 2);
    }
}

#[test]
fn an_endpoints_failure_is_named_and_not_retried() {
    let home = Home::with(PEOPLE);
    let choice = |choice| (200, json!({"choices": [choice]}).to_string());
    for (reply, cause) in [
        ((404, "no model named m".into()), "no model named m"),
        ((400, "too many tokens".into()), "too many tokens"),
        ((200, json!({"error": {"message": "no provider"}}).to_string()), "no provider"),
        ((200, json!({"choices": []}).to_string()), "has no choices"),
        ((200, "<html>".into()), "not JSON"),
        (choice(json!({"message": {"content": null, "refusal": "I cannot"}})), "refused: I cannot"),
        (choice(json!({"message": {"content": "{"}, "finish_reason": "length"})), "cut off"),
    ] {
        let mock = scripted(&home, vec![reply]);
        assert_contains(home.error("logic.remember", json!({"statement": "Hello"})), &["tool_failed", cause]);
        assert_eq!(mock.received().len(), 1);
    }
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    use_model(&home, &format!("http://{}", silent.local_addr().unwrap()), "seconds = 0.5");
    assert_eq!(home.error("logic.remember", json!({"statement": "Hello"}))["code"], "timeout");
    assert_eq!(revision(&home), 1);
}

#[test]
fn a_busy_endpoint_is_tried_again_unless_it_asks_for_too_long_a_pause() {
    let (home, busy) = (Home::with(PEOPLE), |status| (status, "slow down".to_owned()));
    let hello = || json!({"statement": "Eli likes jam"});
    let mock = scripted(&home, vec![busy(429), busy(503), facts(&[("likes", json!(["eli", "jam"]))])]);
    home.call("logic.remember", hello());
    assert_eq!((mock.received().len(), home.rows("likes(eli, jam)")), (3, json!([{}])));
    for (header, tries, hint) in [
        ("X-Nothing: 0", 3, "try later"),
        ("retry-after-ms: 1\r\nRetry-After: 90", 3, "try in 1 s"),
        ("Retry-After: 90", 1, "try in 90 s"),
        ("Retry-After: Fri, 01 Jan 2100 00:00:00 GMT", 1, "try in"),
    ] {
        let mock = Mock::with_header(header, move |_| busy(429));
        use_model(&home, &mock.url, "");
        assert_contains(home.error("logic.remember", hello()), &["tool_failed", "rate limited", hint]);
        assert_eq!(mock.received().len(), tries, "{header}");
    }
}

#[test]
fn the_key_goes_to_the_endpoint_and_is_hidden_in_what_comes_back() {
    let (home, mock) = (Home::new(), Mock::start(|_| (401, "bad key sesame-77".into())));
    use_model(&home, &mock.url, "key = '${MODEL_KEY}'");
    let outcome =
        Outcome::of(home.command(CELLS).env("MODEL_KEY", "sesame-77").args(["remember", "a", "Hi"]), "");
    assert_contains(outcome.with_status(2).stderr, &["401", "bad key [secret]"]);
    assert_contains(&mock.received()[0].0, &["authorization: bearer sesame-77"]);
}

struct Stopped(Child);

impl Drop for Stopped {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[test]
fn a_real_model_stores_a_statement_and_answers_a_question_about_it() {
    let model = std::env::var("CELLS_TEST_LANGUAGE_MODEL").unwrap_or_default();
    if !available("the file CELLS_TEST_LANGUAGE_MODEL", Command::new("test").args(["-f", &model]))
        || !available("llama-server", Command::new("llama-server").arg("--version"))
    {
        return;
    }
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let mut server = Command::new("llama-server");
    server.args([
        "-m",
        &model,
        "--port",
        &port.to_string(),
        "-t",
        "1",
        "-np",
        "1",
        "-c",
        "2048",
        "-n",
        "200",
    ]);
    let _server = Stopped(server.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    let (home, began) = (Home::with("works_at(dana, acme). lives_in(dana, lyon)."), Instant::now());
    use_model(&home, &format!("http://127.0.0.1:{port}/v1"), "seconds = 300\noptions = { temperature = 0 }");
    // The server refuses until it has loaded the model.
    let remember = || home.cells(&["remember", "default", "Eli is employed by Globex."]);
    let is_loading =
        |outcome: &Outcome| ["cannot reach", "503"].iter().any(|sign| outcome.stderr.contains(sign));
    let mut stored = remember();
    while is_loading(&stored) && began.elapsed() < Duration::from_secs(120) {
        std::thread::sleep(Duration::from_millis(500));
        stored = remember();
    }
    assert_contains(stored.with_status(0).stdout.to_lowercase(), &["works_at(", "globex"]);
    let answers = home.call("logic.query", json!({"question": "Who works at Globex?"}));
    assert_contains(answers["results"].to_string().to_lowercase(), &["eli"]);
}

#[test]
fn a_battery_does_not_crowd_the_users_names_out_of_the_vocabulary() {
    let home = Home::with(&format!(":- require(rostering).\n0.5::rain. {PEOPLE}"));
    let error = home.error("logic.remember", json!({"statement": "Zzz"}));
    assert_contains(&error["vocabulary"], &["works_at/2", "manages/2", "likes/2", "age/2"]);
}

#[test]
fn a_rule_cannot_reach_an_effect_through_another_predicate() {
    let home = Home::with(&format!(
        "{PEOPLE} wipe :- retractall(age(_, _)). tidy :- wipe. note(R) :- call_tool('store.put', [], R)."
    ));
    for rule in [
        "k :- core_forall(true, retract(age(_, _)))",
        "k :- G =.. [retract, age(_, _)], core_forall(true, G)",
        "k :- tidy",
        "k(L) :- findall(R, note(R), L)",
    ] {
        let _mock = scripted(&home, vec![said(json!({"rules": [rule]}))]);
        assert_contains(
            home.error("logic.constrain", json!({"rule": "Some words here"})),
            &["is not allowed"],
        );
    }
}
