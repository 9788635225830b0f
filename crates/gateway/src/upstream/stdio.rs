//! An MCP server as a child process. Any number of calls share it.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use foldhash::HashMap;
use serde_json::{Value, json};

use super::mcp::{Transport, answers};
use super::{Bounds, Fault};
use crate::lock;

/// All that a server sees of our environment, which holds keys and other servers' secrets.
const INHERITED: [&str; 5] = ["PATH", "HOME", "USER", "LANG", "TMPDIR"];
/// How long a server may take to end by itself, once its input is closed.
const GRACE: Duration = Duration::from_millis(500);

/// The requests that wait, by id. There are none once the server's output has ended.
type Waiting = Mutex<Option<HashMap<u64, Sender<Result<Value, Fault>>>>>;

pub(super) struct Server {
    child: Child,
    /// To a thread that writes, so that a server that does not read holds no call past its time. None ends it.
    outbox: Sender<Option<Value>>,
    waiting: Arc<Waiting>,
}

impl Server {
    pub fn start(command: &[String], env: Vec<(String, String)>, bounds: Bounds) -> Result<Self, Fault> {
        let (program, arguments) =
            command.split_first().ok_or(Fault::NotSent("its `command` is empty".into()))?;
        let mut child = Command::new(program)
            .args(arguments)
            .env_clear()
            .envs(INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?))))
            .envs(env)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            // What a server logs may hold its secrets.
            .stderr(Stdio::null())
            .spawn()
            .map_err(|cause| Fault::NotSent(format!("cannot start {program}: {cause}")))?;
        let (mut input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        let (outbox, messages) = channel::<Option<Value>>();
        std::thread::spawn(move || {
            messages
                .iter()
                .map_while(|it| it)
                .try_for_each(|it| input.write_all(format!("{it}\n").as_bytes()))
        });
        let waiting = Arc::new(Mutex::new(Some(HashMap::default())));
        let (replies, callers) = (outbox.clone(), waiting.clone());
        std::thread::spawn(move || {
            let fault = listen(output, bounds.bytes, &callers, &replies);
            let callers = lock(&callers).take();
            callers.into_iter().flatten().for_each(|(_, caller)| drop(caller.send(Err(fault.clone()))));
        });
        Ok(Self { child, outbox, waiting })
    }
}

/// Hands each response to its caller, until the output ends or cannot be trusted.
fn listen(output: ChildStdout, most: u64, waiting: &Waiting, outbox: &Sender<Option<Value>>) -> Fault {
    let mut output = BufReader::new(output);
    loop {
        let mut line = Vec::new();
        match output.by_ref().take(most + 1).read_until(b'\n', &mut line) {
            Ok(0) | Err(_) => return Fault::Lost("the server ended".into()),
            Ok(length) if length as u64 > most => return Fault::TooLarge,
            Ok(_) => {}
        }
        // Many servers let a stray line of their log through.
        let Ok(message) = serde_json::from_slice::<Value>(&line) else { continue };
        if let Some(id) = answers(&message) {
            let caller = lock(waiting).as_mut().and_then(|waiting| waiting.remove(&id));
            drop(caller.map(|caller| caller.send(Ok(message))));
        } else if let (Some(id), Some(method)) = (message.get("id"), message.get("method")) {
            let reply = match method.as_str() {
                Some("ping") => json!({"jsonrpc": "2.0", "id": id, "result": {}}),
                _ => {
                    json!({"jsonrpc": "2.0", "id": id, "error": {"code": -32601, "message": "Method not found"}})
                }
            };
            drop(outbox.send(Some(reply)));
        }
    }
}

impl Transport for Server {
    fn exchange(&self, message: &Value, time: Duration) -> Result<Value, Fault> {
        let ended = || Fault::NotSent("the server ended".into());
        let send = |message| self.outbox.send(Some(message)).map_err(|_| ended());
        let Some(id) = message["id"].as_u64() else { return send(message.clone()).map(|()| Value::Null) };
        let (caller, response) = channel();
        lock(&self.waiting).as_mut().ok_or_else(ended)?.insert(id, caller);
        send(message.clone())?;
        response.recv_timeout(time).unwrap_or_else(|_| {
            lock(&self.waiting).as_mut().map(|waiting| waiting.remove(&id));
            drop(send(
                json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}}),
            ));
            Err(Fault::TimedOut)
        })
    }

    fn is_open(&self) -> bool {
        lock(&self.waiting).is_some()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        drop(self.outbox.send(None));
        let start = Instant::now();
        while matches!(self.child.try_wait(), Ok(None)) && start.elapsed() < GRACE {
            std::thread::sleep(Duration::from_millis(2));
        }
        drop(self.child.kill().and_then(|()| self.child.wait()));
    }
}
