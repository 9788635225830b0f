//! Whole jobs that a demanding user brings, from files to answers.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::support::{CELLS, Home};

/// An editor's own `cells mcp`.
pub struct Agent {
    process: Child,
    replies: BufReader<ChildStdout>,
    calls: u64,
}

impl Agent {
    pub fn start(home: &Home) -> Self {
        Self::with(home, &["--token-budget", "25000"])
    }

    pub fn with(home: &Home, options: &[&str]) -> Self {
        let mut command = home.command(CELLS);
        command.arg("mcp").args(options).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn().unwrap();
        let mut agent = Self { replies: BufReader::new(process.stdout.take().unwrap()), process, calls: 0 };
        let client = json!({"name": "test", "version": "1"});
        agent.send(
            "initialize",
            json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}),
        );
        agent.receive();
        let initialized = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
        writeln!(agent.process.stdin.as_mut().unwrap(), "{initialized}").unwrap();
        agent
    }

    fn send(&mut self, method: &str, params: Value) {
        self.calls += 1;
        let request = json!({"jsonrpc": "2.0", "id": self.calls, "method": method, "params": params});
        writeln!(self.process.stdin.as_mut().unwrap(), "{request}").unwrap();
    }

    fn receive(&mut self) -> Value {
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        serde_json::from_str::<Value>(&line).unwrap()["result"].take()
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.send("tools/call", json!({"name": tool, "arguments": arguments}));
        serde_json::from_str(self.receive()["content"][0]["text"].as_str().unwrap()).unwrap()
    }
}

impl Drop for Agent {
    fn drop(&mut self) {
        drop(self.process.kill().and_then(|()| self.process.wait()));
    }
}

fn module(number: usize) -> String {
    if number == 0 { "auth".into() } else { format!("m{number}") }
}

/// Forty thousand imports, with cycles. Only the first 1,200 modules can reach `auth`.
fn imports() -> Vec<(usize, usize)> {
    let import = |from: usize, n: usize| match from {
        ..1200 => (from, (from * 7 + n * 61 + 1) % 1200),
        _ => (from, 1200 + (from * 3 + n * 37) % 800),
    };
    (0..2000).flat_map(|from| (0..20).map(move |n| import(from, n))).collect()
}

fn load_imports(home: &Home, imports: &[(usize, usize)]) -> Value {
    let rows: String =
        imports.iter().map(|&(from, to)| format!("{},{}\n", module(from), module(to))).collect();
    home.cells(&["load", "default", home.file("depends_on.csv", format!("from,to\n{rows}")), "--json"]).json()
}

/// The teams that a change to `auth` touches, by a search that shares nothing with the product.
fn touched(imports: &[(usize, usize)]) -> Value {
    let (mut reached, mut size) = (BTreeSet::new(), usize::MAX);
    while std::mem::replace(&mut size, reached.len()) != reached.len() {
        let more: Vec<_> =
            imports.iter().filter(|(_, to)| *to == 0 || reached.contains(to)).map(|it| it.0).collect();
        reached.extend(more);
    }
    let teams: BTreeSet<String> = reached.iter().map(|module| format!("team{}", module / 100)).collect();
    teams.iter().map(|team| json!({"Team": team})).collect()
}

#[test]
fn coding_agents_share_a_project_memory() {
    let home = Home::new();
    let entity =
        |n| json!({"type": "entity", "name": module(n), "entityType": "module", "observations": ["in Rust"]});
    let memory: Vec<String> = (0..2000).map(|n| entity(n).to_string()).collect();
    let owners: String = (0..2000).map(|n| format!("{},team{}\n", module(n), n / 100)).collect();
    let files = [
        home.file("memory.jsonl", memory.join("\n")),
        home.file("owner.csv", format!("module,team\n{owners}")),
    ];
    home.ok(&["load", "default", files[0], files[1]]);
    assert_eq!(load_imports(&home, &imports())["asserted_count"], 40_000);

    let (mut first, mut second) = (Agent::start(&home), Agent::start(&home));
    let rules = "affects(A, C) :- affects(A, B), depends_on(C, B). affects(A, B) :- depends_on(B, A).";
    first.call("logic_constrain", json!({"prolog": rules}));
    let teams = json!({"prolog": "setof(_T, _M^(affects(auth, _M), owner(_M, _T)), _Ts), member(Team, _Ts)"});
    let reply = second.call("logic_ask", teams.clone());
    assert_eq!((&reply["results"], &reply["complete"]), (&touched(&imports()), &json!(true)));
    let path = home.call("logic.explain", json!({"prolog": "affects(auth, M), owner(M, team11)"}));
    assert!(path["facts"][0]["fact"].as_str().unwrap().ends_with(", auth)"), "{path}");
    let typo = second.call("logic_ask", json!({"prolog": "depend_on(X, auth)"}));
    assert_eq!(typo["error"]["suggestions"], json!(["depends_on/2"]));

    let write = |agent: &mut Agent, name: &str, count: u32| {
        for n in 0..count {
            assert_eq!(
                agent.call("logic_assert", json!({"facts": [format!("seen({name}, {n})")]}))["asserted_count"],
                1
            );
        }
    };
    std::thread::scope(|scope| {
        scope.spawn(|| write(&mut first, "first", 500));
        scope
            .spawn(|| (0..10).for_each(|n| drop(home.ok(&["assert", "default", &format!("seen(ci, {n})")]))));
        write(&mut second, "second", 250);
        for n in 250..500 {
            second.send(
                "tools/call",
                json!({"name": "logic_assert", "arguments": {"facts": [format!("seen(second, {n})")]}}),
            );
        }
        drop(second);
    });
    let all = "forall((member(_A-_N, [first-499, second-249, ci-9]), between(0, _N, _I)), seen(_A, _I))";
    assert_eq!(home.rows(all), json!([{}]));

    let mut refactored = imports();
    refactored.retain(|&(from, to)| !(600..1200).contains(&from) || to >= 600);
    assert_eq!(load_imports(&home, &refactored)["retracted"], 40_000 - refactored.len());
    assert_ne!(touched(&refactored), touched(&imports()));
    assert_eq!(first.call("logic_ask", teams)["results"], touched(&refactored));
}

/// Three thousand chains of four companies hang from the listed parties: each link is two holdings that only
/// together pass a half. The other holdings are too small to count.
#[test]
fn a_tenant_pages_through_ownership_and_withdraws_a_forged_filing() {
    let holdings = if std::env::var_os("CELLS_TEST_REQUIRE_ALL").is_some() { 1_000_000 } else { 100_000 };
    let home = Home::new();
    home.ok(&["assert", "sanctions", "listed(p0)", "listed(p1)"]);
    let mut filings = [String::new(), String::new()];
    for (chain, link) in (0..3000).flat_map(|chain| (0..4).map(move |link| (chain, link))) {
        let owner = if link == 0 { "p0".into() } else { format!("c{chain}_{}", link - 1) };
        let filing = usize::from(chain < 10 && link == 2);
        filings[0] += &format!("p1,c{chain}_{link},20,doc0,{chain}\n");
        filings[filing] += &format!("{owner},c{chain}_{link},30,doc{filing},{link}\n");
    }
    filings[0].extend((24_000..holdings).map(|n| format!("x{},x{n},7,doc0,{n}\n", n / 3)));
    let table = |rows: &str| format!("owner,company,percent,document,passage\n{rows}");
    let files = [home.file("filings.csv", table(&filings[0])), home.file("forged.csv", table(&filings[1]))];
    home.ok(&["load", "default", "--predicate", "owns", files[0], files[1]]);
    let rules = "
        blocked(C, Citations) :-
            findall(P, sanctions:listed(P), Listed), empty_assoc(None), spread(Listed, None, Stakes),
            gen_assoc(C, Stakes, Sum-Cited), Sum >= 50, msort(Cited, Citations).
        spread([], Stakes, Stakes).
        spread([Owner|Rest], Stakes0, Stakes) :-
            findall(C-P-[Document, Passage], owns(Owner, C, P, Document, Passage), Holdings),
            foldl(add_stake, Holdings, Stakes0-Rest, Stakes1-Next), spread(Next, Stakes1, Stakes).
        add_stake(C-P-Citation, Stakes0-Queue0, Stakes-Queue) :-
            ( get_assoc(C, Stakes0, Old-Cited) -> true ; Old = 0, Cited = [] ),
            New is Old + P, put_assoc(C, Stakes0, New-[Citation|Cited], Stakes),
            ( Old < 50, New >= 50 -> Queue = [C|Queue0] ; Queue = Queue0 ).";
    home.call("logic.constrain", json!({"prolog": rules}));

    let goal = "blocked(C, Citations)";
    let (mut agent, mut rows, mut cursor) = (Agent::start(&home), Vec::new(), Value::Null);
    loop {
        let mut page = agent.call("logic_ask", json!({"prolog": goal, "cursor": cursor}));
        rows.append(page["results"].as_array_mut().unwrap());
        if page["complete"] == true {
            break;
        }
        cursor = page["cursor"].take();
        agent.call("logic_assert", json!({"facts": [format!("owns(p0, a{}, 30, doc2, 0)", rows.len()), format!("owns(p1, a{}, 30, doc2, 0)", rows.len())]}));
    }
    assert_eq!(rows[0], json!({"C": "c0_0", "Citations": [["doc0", 0], ["doc0", 0]]}));
    assert_eq!((rows.len(), BTreeSet::from_iter(rows.iter().map(Value::to_string)).len()), (12_000, 12_000));

    let withdrawn =
        home.cells(&["forget", "default", "--file", files[1], "--goal", "blocked(C, _)", "--json"]).json();
    let fallen = (0..10).flat_map(|chain| [2, 3].map(|link| json!({"C": format!("c{chain}_{link}")})));
    assert_eq!((&withdrawn["retracted"], &withdrawn["diff"]["lost"]), (&json!(10), &fallen.collect()));
}
