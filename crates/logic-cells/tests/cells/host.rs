//! Hosts that outlive one command: a `cells mcp` process, and the library in this one.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use cells_cell::{Answers, Assert, Caller, Cell, Cells, Query, Settings};
use cells_store::{Options, Store};
use serde_json::{Value, json};

use crate::support::{CELLS, Home};

pub struct Host {
    pub process: Child,
    replies: BufReader<ChildStdout>,
    requests: u64,
}

impl Host {
    pub fn start(home: &Home) -> Self {
        Self::of(home.command(CELLS).arg("mcp"))
    }

    pub fn of(command: &mut Command) -> Self {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut host = Self { process, replies, requests: 0 };
        let client = json!({"name": "test", "version": "0"});
        host.request(
            "initialize",
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}),
        );
        host.reply();
        host.write(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        host
    }

    fn write(&mut self, message: &Value) {
        writeln!(self.process.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    fn request(&mut self, method: &str, params: Value) {
        self.requests += 1;
        self.write(&json!({"jsonrpc": "2.0", "id": self.requests, "method": method, "params": params}));
    }

    fn reply(&mut self) -> Value {
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }

    /// Sends a query, and does not wait for its reply.
    pub fn send(&mut self, namespace: &str, goal: &str) {
        self.request(
            "tools/call",
            json!({"name": "logic_query", "arguments": {"namespace": namespace, "prolog": goal}}),
        );
    }

    /// The next reply of a tool.
    pub fn receive(&mut self) -> Value {
        serde_json::from_str(self.reply()["result"]["content"][0]["text"].as_str().unwrap()).unwrap()
    }

    pub fn query(&mut self, namespace: &str, goal: &str) -> Value {
        self.send(namespace, goal);
        self.receive()
    }

    /// The ids of its live workers.
    pub fn workers(&self) -> Vec<u32> {
        processes().filter(|&(_, parent)| parent == self.process.id()).map(|(id, _)| id).collect()
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

/// Each live process, with its parent.
pub fn processes() -> impl Iterator<Item = (u32, u32)> {
    let listed =
        Command::new("ps").args(["-A", "-o", "pid=", "-o", "ppid=", "-o", "stat="]).output().unwrap();
    let live = |line: &str| {
        let fields: Vec<&str> = line.split_whitespace().collect();
        (!fields[2].starts_with('Z')).then(|| (fields[0].parse().unwrap(), fields[1].parse().unwrap()))
    };
    String::from_utf8(listed.stdout).unwrap().lines().filter_map(live).collect::<Vec<_>>().into_iter()
}

pub fn signal(name: &str, process: u32) {
    assert!(Command::new("kill").args(["-s", name, &process.to_string()]).status().unwrap().success());
}

/// The library, on a home's store.
pub struct Library {
    pub cells: Cells,
    pub caller: Caller,
}

impl Library {
    pub fn open(home: &Home) -> Self {
        let full = cells_cell::FullTier::default().or_environment();
        let settings = Settings { worker_program: Some(CELLS.into()), full, ..Settings::default() };
        Self {
            cells: Cells::new(Store::open(Options::new(home.path())).unwrap(), settings),
            caller: Caller::default(),
        }
    }

    pub fn cell(&self) -> Cell<'_> {
        self.cells.cell(&self.caller, "default").unwrap()
    }

    #[track_caller]
    pub fn assert(&self, text: &str) -> cells_cell::Committed<cells_cell::Added> {
        self.cell().assert(&Assert { clauses: vec![text.into()], ..Assert::default() }).unwrap()
    }

    /// The values of a goal's variables, as text: `1,a 2,b`.
    #[track_caller]
    pub fn values(&self, goal: &str) -> String {
        values(&self.cell().query(&Query::new(goal)).unwrap())
    }
}

pub fn values(answers: &Answers) -> String {
    let row = |row: &cells_syntax::Term| {
        row.as_ref().args().map(|value| value.to_string()).collect::<Vec<_>>().join(",")
    };
    answers.rows.iter().map(row).collect::<Vec<_>>().join(" ")
}
