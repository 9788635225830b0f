//! Running the binary as a user does, and finding the outside programs that some tests need.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

pub const CELLS: &str = env!("CARGO_BIN_EXE_cells");

/// A path from the root of the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_mins(1), "it never came true");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Does the work on `count` threads, each given its number.
pub fn at_once<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    std::thread::scope(|scope| {
        let (work, mut threads) = (&work, Vec::new());
        (0..count).for_each(|n| threads.push(scope.spawn(move || work(n))));
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

/// An empty `CELLS_HOME`, which is also the working directory, and the URL of its database if that is PostgreSQL.
pub struct Home(TempDir, Option<String>);

#[derive(Debug)]
pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command, input: &str) -> Self {
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input.as_bytes()));
            child.wait_with_output().unwrap()
        });
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let status = output.status.code().expect("no signal ended the command");
        Self { status, stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    pub fn with_status(self, status: i32) -> Self {
        assert_eq!(self.status, status, "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }
}

impl Home {
    /// On SQLite, unless `CELLS_TEST_DATABASE` is `postgres`.
    pub fn new() -> Self {
        match std::env::var_os("CELLS_TEST_DATABASE") {
            Some(name) if name == "postgres" => Self::on_postgres().expect("PostgreSQL is installed"),
            _ => Self::on(None),
        }
    }

    /// On the PostgreSQL database at the URL, or else on SQLite.
    pub fn on(url: Option<String>) -> Self {
        Self(TempDir::new().unwrap(), url)
    }

    /// Changes the database that later commands use.
    pub fn point_at(&mut self, url: Option<String>) {
        self.1 = url;
    }

    /// A home with a database of its own on the tests' PostgreSQL server, if that is installed.
    pub fn on_postgres() -> Option<Self> {
        let server = crate::postgresql::Server::shared().unwrap()?;
        Some(Self::on_server(&server))
    }

    /// A home with a database of its own on this server.
    pub fn on_server(server: &crate::postgresql::Server) -> Self {
        Self::on(Some(server.create_database().unwrap()))
    }

    /// A home whose cell `default` holds the program.
    #[track_caller]
    pub fn with(program: &str) -> Self {
        Self::new().holding(program)
    }

    #[track_caller]
    pub fn holding(self, program: &str) -> Self {
        self.pipe(&["load", "default", "-"], program).with_status(0);
        self
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Runs SQL on the home's database, behind the store's back.
    #[track_caller]
    pub fn sql(&self, script: &str) {
        let Some(url) = &self.1 else { return self.sqlite().execute_batch(script).unwrap() };
        let mut client = postgres::Client::connect(url, postgres::NoTls).unwrap();
        client.batch_execute(&format!("SET search_path = cells; {script}")).unwrap();
    }

    /// PostgreSQL carries out a commit that it was sent even after its client has died.
    pub fn wait_for_disconnection(&self) {
        let Some(url) = &self.1 else { return };
        let mut client = postgres::Client::connect(url, postgres::NoTls).unwrap();
        let others = "SELECT FROM pg_stat_activity \
            WHERE datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid()";
        eventually(|| client.query(others, &[]).unwrap().is_empty());
    }

    pub fn sqlite(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.path().join("cells.db")).unwrap()
    }

    /// Writes a file, and gives back its name.
    pub fn file<'a>(&self, name: &'a str, content: impl AsRef<[u8]>) -> &'a str {
        std::fs::write(self.path().join(name), content).unwrap();
        name
    }

    /// Any program, with this home and none of the user's own settings.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.path()).env("CELLS_HOME", self.path());
        command.env_remove("CELLS_DATABASE_URL").env_remove("CELLS_MASTER_KEY");
        command.envs(self.1.iter().map(|url| ("CELLS_DATABASE_URL", url)));
        command
    }

    pub fn pipe(&self, arguments: &[&str], input: &str) -> Outcome {
        Outcome::of(self.command(CELLS).args(arguments), input)
    }

    pub fn cells(&self, arguments: &[&str]) -> Outcome {
        self.pipe(arguments, "")
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    pub fn ok(&self, arguments: &[&str]) -> String {
        self.cells(arguments).with_status(0).stdout
    }

    /// The reply of a tool that must succeed.
    #[track_caller]
    pub fn call(&self, tool: &str, arguments: Value) -> Value {
        self.pipe(&["call", tool, "-"], &arguments.to_string()).with_status(0).json()
    }

    /// The error of a tool that must fail.
    #[track_caller]
    pub fn error(&self, tool: &str, arguments: Value) -> Value {
        self.pipe(&["call", tool, "-"], &arguments.to_string()).with_status(2).json()["error"].take()
    }

    /// The rows that a goal gives in the cell `default`.
    #[track_caller]
    pub fn rows(&self, goal: &str) -> Value {
        self.call("logic.query", serde_json::json!({"prolog": goal}))["results"].take()
    }
}

/// Whether a test that needs `what` can go on. Under `CELLS_TEST_REQUIRE_ALL` it must.
#[track_caller]
pub fn available(what: &str, probe: &mut Command) -> bool {
    let found = probe.output().is_ok_and(|output| output.status.success());
    if !found {
        assert!(std::env::var_os("CELLS_TEST_REQUIRE_ALL").is_none(), "{what} is required and missing");
        // Written directly, since the harness hides what a passing test prints.
        let test = std::thread::current();
        #[allow(clippy::explicit_write, reason = "eprintln! would be captured")]
        writeln!(std::io::stderr(), "skipped {}: {what} is missing", test.name().unwrap_or_default())
            .unwrap();
    }
    found
}

/// A Python that can import `module`: the repository's `.venv`, or else the system's.
#[track_caller]
pub fn python_with(module: &str) -> Option<PathBuf> {
    let python =
        Some(repository(".venv/bin/python")).filter(|path| path.exists()).unwrap_or("python3".into());
    let what = format!("the Python package {module} (see requirements-dev.txt)");
    let probe = format!("import importlib.util, sys; sys.exit(not importlib.util.find_spec('{module}'))");
    available(&what, Command::new(&python).args(["-c", &probe])).then_some(python)
}

#[track_caller]
pub fn has_swipl() -> bool {
    available("SWI-Prolog", Command::new("swipl").arg("--version"))
}

#[track_caller]
pub fn assert_contains(text: impl std::fmt::Display, parts: &[&str]) {
    let text = text.to_string();
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
}

/// Checks a generated file of the repository, or under `CELLS_UPDATE_DOCS` rewrites it.
#[track_caller]
pub fn assert_current(path: &str, text: &str) {
    if std::env::var_os("CELLS_UPDATE_DOCS").is_some() {
        std::fs::write(repository(path), text).unwrap();
    }
    let kept = std::fs::read_to_string(repository(path)).unwrap();
    assert!(kept == text, "{path} is stale: CELLS_UPDATE_DOCS=1 cargo test docs");
}
