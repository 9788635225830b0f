//! `cells serve`, as its clients meet it. [`Server`] starts one on a free port.

mod access;
mod edges;
mod isolation;
mod limits;
mod protocols;
mod together;

use std::io::{BufRead, BufReader};
use std::net::TcpStream;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::NamedTempFile;
use tungstenite::client::IntoClientRequest;
use ureq::http;

use crate::support::{CELLS, Home, eventually};

const PATIENCE: Duration = Duration::from_mins(1);

/// A running server, which is killed when this is dropped.
pub struct Server {
    pub url: String,
    /// A key of the local user, with all rights.
    pub key: String,
    /// The console's link, on the first start in a home.
    pub link: Option<String>,
    process: Child,
    log: NamedTempFile,
    agent: ureq::Agent,
}

impl Home {
    /// A new key, by the options of `cells keys create`.
    pub fn key(&self, options: &[&str]) -> String {
        self.ok(&[&["keys", "create"], options].concat()).trim().into()
    }
}

impl Server {
    pub fn start(home: &Home) -> Self {
        Self::start_with(home, &[])
    }

    pub fn start_with(home: &Home, options: &[&str]) -> Self {
        let (key, log) = (home.key(&[]), NamedTempFile::new().unwrap());
        let mut command = home.command(CELLS);
        command.args(["serve", "--listen", "127.0.0.1:0"]).args(options).stdin(Stdio::null());
        let mut process = command.stdout(Stdio::piped()).stderr(log.reopen().unwrap()).spawn().unwrap();
        let mut lines = BufReader::new(process.stdout.take().unwrap()).lines().map(Result::unwrap);
        let first = lines.next().unwrap_or_else(|| std::fs::read_to_string(&log).unwrap());
        let url = first.strip_prefix("listening on ").expect(&first).into();
        let link = lines.next().filter(|line| line.ends_with(':')).and_then(|_| lines.next());
        let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
        Self { url, key, link, process, log, agent: config.timeout_global(Some(PATIENCE)).build().into() }
    }

    /// Any request. Only the headers that are given go with it.
    #[track_caller]
    pub fn send(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: &str,
    ) -> http::Response<String> {
        let request = http::Request::builder().method(method).uri(format!("{}{path}", self.url));
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let response = match body {
            "" => self.agent.run(request.body(()).unwrap()),
            _ => self.agent.run(request.body(body).unwrap()),
        };
        response.unwrap().map(|mut body| body.read_to_string().unwrap())
    }

    /// Posts JSON with the server's own key, as an MCP client would, and gives the body of the reply.
    #[track_caller]
    pub fn post_rpc(&self, path: &str, body: &Value) -> String {
        let bearer = format!("Bearer {}", self.key);
        let headers = [
            ("authorization", bearer.as_str()),
            ("content-type", "application/json"),
            ("accept", "application/json, text/event-stream"),
        ];
        self.send("POST", path, &headers, &body.to_string()).into_body()
    }

    /// A status and a JSON reply. An empty key is none, and so is a null body.
    #[track_caller]
    pub fn request(&self, method: &str, path: &str, key: &str, body: Value) -> (u16, Value) {
        let bearer = format!("Bearer {key}");
        let headers = [("content-type", "application/json"), ("authorization", &bearer)];
        let body = if body.is_null() { String::new() } else { body.to_string() };
        let response = self.send(method, path, &headers[..if key.is_empty() { 1 } else { 2 }], &body);
        let reply = serde_json::from_str(response.body()).unwrap_or_else(|_| response.body().as_str().into());
        (response.status().as_u16(), reply)
    }

    #[track_caller]
    pub fn call_as(&self, key: &str, tool: &str, arguments: Value) -> (u16, Value) {
        self.request("POST", &format!("/v1/tools/{tool}"), key, arguments)
    }

    /// The reply of a tool that must succeed.
    #[track_caller]
    pub fn call(&self, tool: &str, arguments: Value) -> Value {
        let (status, reply) = self.call_as(&self.key, tool, arguments);
        assert_eq!(status, 200, "{reply}");
        reply
    }

    /// Opens a WebSocket as a browser does, with the key among the subprotocols.
    pub fn socket(&self, key: &str) -> Socket {
        let mut request = format!("{}/ws", self.url.replace("http", "ws")).into_client_request().unwrap();
        let offered = format!("cells.v1, bearer.{key}").parse().unwrap();
        request.headers_mut().insert("sec-websocket-protocol", offered);
        Socket(tungstenite::client(request, self.connect()).unwrap().0)
    }

    pub fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(self.url.trim_start_matches("http://")).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap()
    }

    /// Waits until `/metrics` has this line.
    #[track_caller]
    pub fn await_metric(&self, line: &str) {
        let metrics = || self.request("GET", "/metrics", &self.key, Value::Null).1;
        eventually(|| metrics().as_str().unwrap().lines().any(|it| it == line));
    }

    pub fn id(&self) -> u32 {
        self.process.id()
    }

    /// Sends SIGTERM.
    pub fn terminate(&self) {
        assert!(Command::new("kill").arg(self.id().to_string()).status().unwrap().success());
    }

    pub fn wait(&mut self) -> ExitStatus {
        self.process.wait().unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        drop(self.process.kill().and_then(|()| self.process.wait()));
    }
}

pub struct Socket(pub tungstenite::WebSocket<TcpStream>);

impl Socket {
    pub fn send(&mut self, id: impl Into<Value>, method: &str, params: Value) {
        let request = json!({"jsonrpc": "2.0", "id": id.into(), "method": method, "params": params});
        self.0.send(request.to_string().into()).unwrap();
    }

    /// The next message, or `{"closed": CODE}`.
    pub fn receive(&mut self) -> Value {
        loop {
            match self.0.read().unwrap() {
                tungstenite::Message::Text(text) => return serde_json::from_str(&text).unwrap(),
                tungstenite::Message::Close(frame) => {
                    return json!({"closed": frame.map(|it| u16::from(it.code))});
                }
                _ => {}
            }
        }
    }
}

/// The status and the error code of a reply.
fn fault((status, reply): (u16, Value)) -> String {
    format!("{status} {}", reply["error"]["code"].as_str().unwrap_or("ok"))
}

fn goal(text: &str) -> Value {
    json!({"prolog": text})
}

/// A goal that runs until it is stopped, under the limits of [`ENDLESS`].
const RUNAWAY: &str = "repeat, fail";
const ENDLESS: &str = "[limits]\nseconds = 50\nsteps = 1000000000000\n";
