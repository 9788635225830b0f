//! What the tests put on either side of `cells`: an endpoint on a loopback port, and a client of `cells mcp`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, ChildStdout, Stdio};
use std::sync::{Arc, Mutex, RwLock};

use serde_json::{Value, json};

use crate::support::{CELLS, Home};

/// Echoes each request as JSON. A word in the request makes it misbehave.
#[derive(Clone)]
pub struct Endpoint {
    pub url: String,
    requests: Arc<Mutex<Vec<Value>>>,
    /// A request with the word `hold` is not answered while this is locked for writing.
    pub gate: Arc<RwLock<()>>,
}

impl Endpoint {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/api", listener.local_addr().unwrap());
        let endpoint = Self { url, requests: Arc::default(), gate: Arc::default() };
        let served = endpoint.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming() {
                let served = served.clone();
                std::thread::spawn(move || served.answer(&stream?));
            }
        });
        endpoint
    }

    /// Makes it the upstream `api` of a home. `more` follows its settings.
    pub fn serve(&self, home: &Home, more: &str) {
        home.file("cells.toml", format!("[upstream.api]\nurl = '{}'\nallow = ['*']\n{more}", self.url));
    }

    pub fn count(&self) -> usize {
        self.requests.lock().unwrap().len()
    }

    /// How many requests had the word.
    pub fn count_of(&self, word: &str) -> usize {
        self.requests.lock().unwrap().iter().filter(|request| request.to_string().contains(word)).count()
    }

    pub fn last(&self) -> Value {
        self.requests.lock().unwrap().last().unwrap().clone()
    }

    fn answer(&self, mut stream: &TcpStream) -> std::io::Result<()> {
        let mut input = BufReader::new(stream);
        let head: Vec<_> =
            input.by_ref().lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
        // A caller that is killed may have sent nothing.
        let Some(line) = head.first() else { return Ok(()) };
        let header = |name| head.iter().find_map(|line| line.strip_prefix(name));
        let mut body = vec![0; header("content-length: ").map_or(0, |length| length.parse().unwrap())];
        input.read_exact(&mut body)?;
        let body: Value = serde_json::from_slice(&body).unwrap_or_default();
        let echo = json!({"line": line, "authorization": header("authorization: "), "body": body});
        self.requests.lock().unwrap().push(echo.clone());
        // As a language model, it says what it was last told.
        let said = body["messages"].as_array().and_then(|messages| messages.last());
        let echo = said.map_or(echo, |message| json!({"choices": [{"message": message}]})).to_string();
        let _held = echo.contains("hold").then(|| self.gate.read());
        let (status, text) =
            match ["missing", "broken", "moved", "huge", "hangup"].map(|word| echo.contains(word)) {
                [true, ..] => (404, echo),
                [_, true, ..] => (500, echo),
                [_, _, true, ..] => (302, echo),
                [.., true, _] => (200, json!("x".repeat(5000)).to_string()),
                [.., true] => return Ok(()),
                _ => (200, echo),
            };
        let headers =
            format!("Location: {}\r\nConnection: close\r\nContent-Length: {}", self.url, text.len());
        write!(stream, "HTTP/1.1 {status} X\r\n{headers}\r\n\r\n{text}")
    }
}

/// One `cells mcp`, whose cells stay awake between requests.
pub struct Client {
    child: Child,
    output: BufReader<ChildStdout>,
    requests: u64,
}

impl Client {
    pub fn start(home: &Home, options: &[&str]) -> Self {
        let mut command = home.command(CELLS);
        let mut child =
            command.arg("mcp").args(options).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        let mut client = Self { child, output, requests: 0 };
        let about = json!({"name": "test", "version": "0"});
        let greeting = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": about});
        client.write(json!({"id": 0, "method": "initialize", "params": greeting}));
        client.next();
        client.write(json!({"method": "notifications/initialized"}));
        client
    }

    pub fn write(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        writeln!(self.child.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    /// Gives the request's id, and does not wait.
    pub fn send(&mut self, tool: &str, arguments: Value) -> u64 {
        self.requests += 1;
        let parameters = json!({"name": tool, "arguments": arguments});
        self.write(json!({"id": self.requests, "method": "tools/call", "params": parameters}));
        self.requests
    }

    /// The reply that comes next.
    pub fn next(&mut self) -> Value {
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        serde_json::from_str::<Value>(&line).unwrap()["result"]["structuredContent"].take()
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.send(tool, arguments);
        self.next()
    }

    pub fn query(&mut self, goal: &str) -> Value {
        self.call("logic_query", json!({"prolog": goal}))
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}
