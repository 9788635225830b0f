//! What the world does to a store: kills, full disks, damage, clocks that jump, and new versions of the program.

mod clock;
mod disk;
mod fixture;
mod kills;

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use crate::support::Home;

/// A server in whatever surroundings its command gives it. Dropping it is a SIGKILL.
struct Served {
    process: Child,
    client: Client,
}

#[derive(Clone)]
struct Client {
    url: String,
    key: String,
    agent: ureq::Agent,
}

impl Served {
    fn start(command: &mut Command) -> Self {
        command.args(["serve", "--private"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.stderr(Stdio::null()).spawn().unwrap();
        let line = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let start: Value = serde_json::from_str(&line).unwrap();
        let [url, key] = ["url", "key"].map(|name| start[name].as_str().unwrap().to_owned());
        let agent = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into();
        Self { process, client: Client { url, key, agent } }
    }

    /// The reply or the error.
    #[track_caller]
    fn call(&self, tool: &str, arguments: Value) -> Value {
        self.client.call(tool, arguments).unwrap()
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        drop(self.process.kill().and_then(|()| self.process.wait()));
    }
}

impl Client {
    /// There is no reply if the server is gone.
    fn call(&self, tool: &str, arguments: Value) -> Option<Value> {
        let request = self.agent.post(format!("{}/v1/tools/{tool}", self.url));
        let response =
            request.header("authorization", format!("Bearer {}", self.key)).send(arguments.to_string());
        serde_json::from_str(&response.ok()?.body_mut().read_to_string().ok()?).ok()
    }
}

/// A home with the files of a folder.
fn copy_of(folder: &Path) -> Home {
    let home = Home::new();
    for file in std::fs::read_dir(folder).unwrap().map(Result::unwrap) {
        std::fs::copy(file.path(), home.path().join(file.file_name())).unwrap();
    }
    home
}

fn facts(count: usize, version: usize) -> String {
    (0..count).map(|number| format!("n({number}, {version}).\n")).collect()
}
