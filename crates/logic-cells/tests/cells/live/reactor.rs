use serde_json::{Value, json};

use crate::server::Server;
use crate::support::{Home, assert_contains};

const SHOP: &str = "
    price(bolt, 4). price(nut, 1). :- dynamic sold/1.
    quote(Item, N, Total) :- price(Item, P), Total is N * P, noted(Item).
    noted(_).
    basket(Total) :- aggregate_all(sum(P * N), (cart(Item, N), price(Item, P)), Total).
    buy(Total) :- basket(Total), assertz(sold(Total)).
    echo(A, B, C, D, A, B, C, D).
";
const QUOTE: &str = "+item:atom, +count:integer, -total:number";

fn shop() -> (Home, Server) {
    let home = Home::with(SHOP);
    assert_eq!(home.ok(&["reactor", "expose", "default", "quote", "--modes", QUOTE]), "/r/quote\n");
    let server = Server::start(&home);
    (home, server)
}

impl Server {
    fn get(&self, path: &str) -> (u16, Value) {
        self.request("GET", path, &self.key, Value::Null)
    }

    fn post(&self, path: &str, body: Value) -> (u16, Value) {
        self.request("POST", path, &self.key, body)
    }
}

#[test]
fn a_rule_answers_typed_inputs_with_named_outputs_and_a_certificate() {
    let (home, server) = shop();
    let (_, reply) = server.get("/r/quote?item=bolt&count=3");
    assert_eq!(reply["results"], json!([{"total": 12}]));
    assert_eq!(server.call("certs.verify", json!({"id": reply["certificate"]["id"]}))["valid"], true);
    assert_eq!(
        server.post("/r/quote", json!({"item": "nut", "count": 2})).1["results"],
        json!([{"total": 2}])
    );
    assert_eq!(
        server.post("/r/quote", json!({"item": "X), fail; price(Y", "count": 2})).1["results"],
        json!([])
    );
    let headers = [
        ("authorization", &*format!("Bearer {}", server.key)),
        ("content-type", "application/x-www-form-urlencoded"),
    ];
    for body in ["item=bolt&count=5", r#"{"item": "bolt", "count": 5}"#] {
        assert_contains(server.send("POST", "/r/quote", &headers, body).body(), &[r#"{"total":20}"#]);
    }

    let modes = "+a:atom, +b:boolean, +c:list, +d:object, -w:atom, -x:boolean, -y:list, -z:object";
    server.call("reactor.expose", json!({"rule": "echo", "modes": modes}));
    let echoed = server.get("/r/echo?a=true&b=true&c=%5B1,%22a%22%5D&d=%7B%22k%22:2%7D").1;
    assert_eq!(echoed["results"], json!([{"w": "true", "x": true, "y": [1, "a"], "z": {"k": 2}}]));
    let unticked = server.send("POST", "/r/echo", &headers, "a=x&c=%5B%5D&d=%7B%7D");
    assert_contains(unticked.body(), &[r#""x":false"#]);
    assert_eq!(server.get("/r/echo?a=x&c=%5B%5D&d=%7B%7D").1["error"]["field"], "b");
    assert_eq!(server.post("/r/echo", json!({"a": "x", "c": [], "d": {}})).1["error"]["field"], "b");

    assert_eq!(server.request("GET", "/r/quote?item=bolt&count=3", "", Value::Null).0, 401);
    for stranger in [["--user", "eve"], ["--namespace", "elsewhere"]] {
        let key = home.key(&stranger);
        for path in ["/r/quote?item=bolt&count=3", "/r/quote/openapi.json"] {
            assert_eq!(server.request("GET", path, &key, Value::Null), server.get("/r/never"));
        }
    }
    assert_eq!(home.ok(&["reactor", "remove", "quote"]), "removed\n");
    assert_eq!(server.get("/r/quote?item=bolt&count=3").0, 404);
}

#[test]
fn bad_input_is_a_400_that_names_the_field() {
    let (_home, server) = shop();
    let replies = [
        (server.get("/r/quote?item=bolt"), "count"),
        (server.get("/r/quote?item=bolt&count=many"), "count"),
        (server.get("/r/quote?item=bolt&count=1&count=2"), "count"),
        (server.post("/r/quote", json!({"item": "bolt", "count": 1.5})), "count"),
        (server.post("/r/quote", json!({"item": "bolt", "count": "1"})), "count"),
        (server.post("/r/quote", json!({"item": 7, "count": 1})), "item"),
        (server.post("/r/quote", json!({"item": "bolt", "count": 1, "total": 4})), "total"),
        (
            server.post("/r/quote", json!({"item": "bolt", "count": 1, "facts": ["price(bolt, 0)"]})),
            "facts[0]",
        ),
    ];
    for ((status, reply), field) in replies {
        assert_eq!((status, reply["error"]["field"].as_str()), (400, Some(field)), "{reply}");
    }
}

#[test]
fn a_bad_contract_is_refused_and_a_broken_one_says_so() {
    let (home, server) = shop();
    let refusal =
        |rule: &str, modes: &str| home.error("reactor.expose", json!({"rule": rule, "modes": modes}));
    assert_contains(refusal("quote", "+item:atom"), &["unknown_predicate", "quote/3"]);
    assert_contains(refusal("assertz", "+clause:any"), &["unknown_predicate"]);
    for modes in ["item, +n, -t", "+item:word, +n, -t", "+a, +a, -t", "+a,, -t"] {
        assert_eq!(refusal("quote", modes)["parameter"], "modes");
    }
    for listed in ["cart", ":-/2", "-->/2"] {
        let exposure = json!({"rule": "quote", "modes": QUOTE, "facts": [listed]});
        assert_eq!(home.error("reactor.expose", exposure)["parameter"], "facts");
    }
    home.ok(&["assert", "other", "quote(a, 1, 1)"]);
    let taken = json!({"namespace": "other", "rule": "quote", "modes": QUOTE});
    assert_eq!(home.error("reactor.expose", taken)["code"], "conflict");

    server.call("logic.assert", json!({"facts": ["quote(gift, 1, free)"]}));
    let (status, reply) = server.get("/r/quote?item=gift&count=1");
    assert_eq!((status, &reply["error"]["code"]), (500, &json!("contract_broken")));
    server.call("logic.clear", json!({}));
    assert_eq!(server.get("/r/quote?item=bolt&count=1").1["error"]["code"], "contract_broken");
    server.call("logic.drop", json!({}));
    assert_eq!(server.call("reactor.list", json!({}))["exposures"], json!([]));
}

#[test]
fn a_request_s_facts_are_its_own_even_when_the_rule_writes() {
    let (_home, server) = shop();
    for rule in ["basket", "buy"] {
        server.call("reactor.expose", json!({"rule": rule, "modes": "-total:integer", "facts": ["cart/2"]}));
    }
    std::thread::scope(|threads| {
        for count in 1..=24 {
            let (server, path) = (&server, if count % 3 == 0 { "/r/buy" } else { "/r/basket" });
            threads.spawn(move || {
                let facts = json!([format!("cart(bolt, {count})"), "cart(nut, 1)", "cart(nut, 1)"]);
                assert_eq!(
                    server.post(path, json!({"facts": facts})).1["results"],
                    json!([{"total": count * 4 + 2}])
                );
            });
        }
    });
    assert_eq!(server.get("/r/basket").1["results"], json!([{"total": 0}]));
    assert_eq!([server.count("cart(_, _)"), server.count("sold(_)")], [0, 8]);
    let (_, reply) = server.post("/r/basket", json!({"facts": ["cart(nut, 7)"]}));
    assert_eq!(server.call("certs.replay", json!({"id": reply["certificate"]["id"]}))["identical"], true);
    for fact in ["cart(X, 1)", "cart(a, 1) :- true", "cart(a, 1). price(a, 0)", "cart(a"] {
        assert_eq!(server.post("/r/basket", json!({"facts": [fact]})).1["error"]["field"], "facts[0]");
    }

    let headers = [("authorization", &*format!("Bearer {}", server.key)), ("idempotency-key", "order 1")];
    let replies = [(); 2].map(|()| server.send("POST", "/r/buy", &headers, "{}").into_body());
    assert_eq!((&replies[0], server.count("sold(_)")), (&replies[1], json!(9)));
}

#[test]
fn a_rule_that_comes_to_reach_an_effect_loses_get() {
    let (_home, server) = shop();
    let verbs = || {
        let document = server.get("/r/quote/openapi.json").1;
        Vec::from_iter(document["paths"]["/r/quote"].as_object().unwrap().keys().cloned())
    };
    let operation = server.get("/r/quote/openapi.json").1["paths"]["/r/quote"]["get"].take();
    assert_eq!(
        operation["parameters"][1],
        json!({"name": "count", "in": "query", "required": true, "schema": {"type": "integer"}})
    );
    assert_eq!(verbs(), ["get", "post"]);

    server.call("logic.constrain", json!({"prolog": "noted(Item) :- assertz(sold(Item)), fail."}));
    let refused = server.send(
        "GET",
        "/r/quote?item=bolt&count=1",
        &[("authorization", &format!("Bearer {}", server.key))],
        "",
    );
    assert_eq!((refused.status().as_u16(), refused.headers()["allow"].to_str().unwrap()), (405, "POST, PUT"));
    assert_eq!((verbs(), server.count("sold(_)")), (vec!["post".to_owned()], json!(0)));
    assert_eq!(server.post("/r/quote", json!({"item": "bolt", "count": 1})).0, 200);
    assert_eq!(server.count("sold(_)"), 1);

    server.call("logic.forget", json!({"pattern": "noted(_) :- assertz(_), _"}));
    assert_eq!(server.get("/r/quote?item=bolt&count=1").0, 200);
}

#[test]
fn a_public_rule_needs_a_pin_and_has_one_ration_on_all_servers() {
    for home in super::on_each_database(SHOP) {
        let (servers, key) = ([Server::start(&home), Server::start(&home)], home.key(&[]));
        let expose = |requests: u32, seconds: u32| {
            let ration = json!({"requests": requests, "seconds": seconds});
            let arguments = json!({"rule": "quote", "modes": QUOTE, "public": true, "ration": ration});
            servers[0].call_as(&key, "reactor.expose", arguments).1
        };
        assert_contains(expose(10, 1), &["must be pinned"]);
        home.call("logic.pin", json!({}));
        let path = expose(10, 1_000_000_000)["path"].as_str().unwrap().to_owned();
        let ask =
            |server: usize, query: &str| servers[server % 2].send("GET", &format!("{path}{query}"), &[], "");
        assert_eq!(ask(0, "?item=bolt").status(), 400);
        assert_contains(ask(1, "/openapi.json").body(), &[&path, r#""security":[]"#]);
        let served = std::thread::scope(|threads| {
            let asking: Vec<_> =
                (0..24).map(|n| threads.spawn(move || ask(n, "?item=bolt&count=2").status())).collect();
            asking
                .into_iter()
                .map(|it| it.join().unwrap())
                .filter(|status| *status != 429)
                .collect::<Vec<_>>()
        });
        assert_eq!(served, [200; 10]);
        assert!(ask(0, "?item=bolt&count=2").headers().contains_key("retry-after"));

        assert_eq!(expose(1, 1)["path"], path);
        for _window in 0..2 {
            super::eventually(200, || ask(0, "?item=bolt&count=2").status().as_u16().into());
        }
        expose(100, 60);
        home.rows("assertz(price(gem, hush))");
        let failed = ask(0, "?item=gem&count=2");
        assert!(failed.status() == 422 && !failed.body().contains("hush"), "{failed:?}");
        home.ok(&["keys", "revoke", &key]);
        assert_eq!(ask(1, "?item=bolt&count=2").status(), 403);
        home.call("reactor.expose", json!({"rule": "quote", "modes": QUOTE}));
        assert_eq!(ask(1, "?item=bolt&count=2").status(), 404);
    }
}

#[test]
fn a_rule_that_breaks_its_contract_writes_nothing() {
    let (_home, server) = shop();
    server.call("reactor.expose", json!({"rule": "buy", "modes": "-total:boolean", "facts": ["cart/2"]}));
    let (status, reply) = server.post("/r/buy", json!({"facts": ["cart(nut, 1)"]}));
    assert_eq!((status, &reply["error"]["code"]), (500, &json!("contract_broken")));
    assert_eq!(server.count("sold(_)"), 0);
}

#[test]
fn objects_within_lists_and_objects_come_back_as_objects() {
    let (_home, server) = shop();
    let modes = "+a:atom, +b:atom, +c:list, +d:object, -w:atom, -x:atom, -y:list, -z:object";
    server.call("reactor.expose", json!({"rule": "echo", "modes": modes}));
    let (list, object) = (json!([{"item": "nut", "n": 2}, [1]]), json!({"to": {"lines": [{"k": 1}]}}));
    let (_, reply) = server.post("/r/echo", json!({"a": "a", "b": "b", "c": list, "d": object}));
    assert_eq!(reply["results"], json!([{"w": "a", "x": "b", "y": list, "z": object}]));
}

#[test]
fn a_kept_reply_is_not_given_to_a_key_with_other_namespaces() {
    let (home, server) = shop();
    let (wide, narrow) = (home.key(&["--agent", "app"]), home.key(&["--agent", "app", "--namespace", "x"]));
    let inputs = json!({"slug": "quote", "inputs": {"item": "nut", "count": 1}, "idempotency_key": "1"});
    let query = json!({"prolog": "price(nut, P)", "idempotency_key": "2"});
    for (tool, arguments, refusal) in [("reactor.call", inputs, 404), ("logic.query", query, 403)] {
        assert_eq!(server.call_as(&wide, tool, arguments.clone()).0, 200);
        assert_eq!(server.call_as(&narrow, tool, arguments).0, refusal);
    }
}

#[test]
fn a_kept_reply_ends_with_the_cell_that_served_it() {
    let (_home, server) = shop();
    let arguments = json!({"slug": "quote", "inputs": {"item": "nut", "count": 1}, "idempotency_key": "1"});
    server.call("reactor.call", arguments.clone());
    server.call("logic.drop", json!({}));
    assert_eq!(server.call_as(&server.key, "reactor.call", arguments).0, 404);
}
