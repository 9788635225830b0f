//! A real PostgreSQL server of the tests' own, on a free loopback port.

use std::net::TcpListener;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

/// The end-to-end tests include this file too, so it takes nothing from its neighbours.
type Outcome<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Makes the cluster, and for each line of its input restarts the server as after a crash. When the input ends,
/// as it does however the tests end, it stops the server and tidies up.
const SUPERVISOR: &str = r#"
set -e; trap '"$1/pg_ctl" -D "$2/data" -m immediate stop; cd /; rm -rf "$2"' EXIT; cd "$2"
"$1/initdb" -D data -U cells -A trust --no-sync
options="-p $3 -h 127.0.0.1 -k '$2' -c max_connections=300 -c fsync=off -c deadlock_timeout=100ms"
if [ -f server.key ]; then options="$options -c ssl=on -c ssl_cert_file=../server.crt -c ssl_key_file=../server.key"; fi
"$1/pg_ctl" -D data -l log -o "$options" start </dev/null
while read -r _; do "$1/pg_ctl" -D data -l log -m immediate restart </dev/null; done
"#;

pub struct Server {
    port: u16,
    pub directory: PathBuf,
    supervisor: Mutex<Child>,
    databases: AtomicU32,
}

impl Server {
    pub fn shared() -> Outcome<Option<Arc<Self>>> {
        static SHARED: OnceLock<Result<Option<Arc<Server>>, String>> = OnceLock::new();
        Ok(SHARED.get_or_init(|| Self::start(|_| Ok(())).map_err(|error| error.to_string())).clone()?)
    }

    /// `prepare` may put `server.key` and `server.crt` in the directory, which turns TLS on.
    pub fn start(prepare: impl FnOnce(&Path) -> Outcome) -> Outcome<Option<Arc<Self>>> {
        let Some(programs) = programs() else {
            assert!(std::env::var_os("CELLS_TEST_REQUIRE_ALL").is_none(), "PostgreSQL is not installed");
            println!("skipped: PostgreSQL is not installed");
            return Ok(None);
        };
        let directory = tempfile::tempdir()?.keep();
        prepare(&directory)?;
        let port = TcpListener::bind("127.0.0.1:0")?.local_addr()?.port();
        // PostgreSQL refuses to run as root.
        let mut command = Command::new("sh");
        if directory.metadata()?.uid() == 0 {
            assert!(Command::new("chown").args(["-R", "postgres"]).arg(&directory).status()?.success());
            command = Command::new("runuser");
            command.args(["-u", "postgres", "--", "sh"]);
        }
        command.args(["-c", SUPERVISOR, "sh"]).args([&programs, &directory]).arg(port.to_string());
        let supervisor = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        let server =
            Self { port, directory, supervisor: Mutex::new(supervisor), databases: AtomicU32::new(0) };
        server.start_time(None)?;
        Ok(Some(Arc::new(server)))
    }

    /// Gives its URL.
    pub fn create_database(&self) -> Outcome<String> {
        let name = format!("store{}", self.databases.fetch_add(1, Ordering::Relaxed));
        self.connect()?.batch_execute(&format!("CREATE DATABASE {name}"))?;
        Ok(self.url(&name))
    }

    pub fn crash_and_restart(&self) -> Outcome {
        let before = self.start_time(None)?;
        let mut supervisor = self.supervisor.lock().expect("no test panics with the lock");
        std::io::Write::write_all(supervisor.stdin.as_mut().ok_or("no input")?, b"\n")?;
        self.start_time(Some(before)).map(drop)
    }

    /// Waits for a server that did not start at `other`.
    fn start_time(&self, other: Option<String>) -> Outcome<String> {
        let deadline = Instant::now() + Duration::from_secs(120);
        while Instant::now() < deadline {
            let row = self
                .connect()
                .and_then(|mut it| it.query_one("SELECT pg_postmaster_start_time()::text", &[]));
            match row.map(|row| row.get::<_, String>(0)) {
                Ok(time) if other.as_ref() != Some(&time) => return Ok(time),
                _ => std::thread::sleep(Duration::from_millis(50)),
            }
        }
        Err("PostgreSQL did not start".into())
    }

    fn connect(&self) -> Result<postgres::Client, postgres::Error> {
        postgres::Client::connect(&self.url("postgres"), postgres::NoTls)
    }

    fn url(&self, database: &str) -> String {
        format!("postgres://cells@127.0.0.1:{}/{database}", self.port)
    }
}

/// The directory of PostgreSQL's programs: on the path, or where Debian puts them.
fn programs() -> Option<PathBuf> {
    let debian = std::fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path)
        .chain(debian.map(|it| it.path().join("bin")))
        .find(|it| it.join("initdb").exists())
}
