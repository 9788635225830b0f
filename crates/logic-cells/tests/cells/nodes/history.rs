//! Three nodes under concurrent clients and faults, whose history is then checked.
//!
//! A seed fixes what is done, and not how it interleaves. `CELLS_TEST_SEEDS=N` makes N runs.

use std::process::Command;
use std::sync::atomic::Ordering;
use std::thread::sleep;
use std::time::{Duration, Instant};

use fastrand::Rng;
use serde_json::{Value, json};

use super::checker::{Action, Ending, History, Outcome};
use super::clients::{CELLS, Client, PROGRAM, Stage};
use crate::gateway::peers::Endpoint;
use crate::postgresql;
use crate::server::Server;
use crate::support::{Home, eventually};

const CLIENTS: usize = 6;
const TICKS: u64 = 30;
const GRANT: i64 = 6;

struct Cluster {
    nodes: Vec<Server>,
    home: Home,
    upstream: Endpoint,
    stage: std::sync::Arc<Stage>,
    granted: i64,
}

impl Cluster {
    fn start(database: &postgresql::Server) -> Self {
        let (url, upstream) = (database.create_database().unwrap(), Endpoint::start());
        let home = Home::on(Some(url));
        upstream.serve(&home, "");
        let nodes: Vec<_> = (0..3).map(|_| Server::start(&home)).collect();
        let set = |tool, cell: &str, mut arguments: Value| {
            arguments["namespace"] = cell.into();
            nodes[0].call(tool, arguments);
        };
        for cell in (0..CELLS).map(|cell| format!("c{cell}")) {
            set("logic.constrain", &cell, json!({"prolog": PROGRAM}));
            set(
                "triggers.set",
                &cell,
                json!({"name": "note", "when": "due(X)", "then": "assertz(fired(X))"}),
            );
            let tell = "call_tool('api.post', [triggered-X], _)";
            set("triggers.set", &cell, json!({"name": "tell", "when": "due(X)", "then": tell}));
        }
        set("logic.assert", "clock", json!({"facts": ["ticks(0)"]}));
        let tick = "retract(ticks(N)), M is N + 1, assertz(ticks(M))";
        set("schedules.set", "clock", json!({"name": "tick", "every": 0.1, "times": TICKS, "then": tick}));
        let stage = Stage {
            urls: nodes.iter().map(|node| node.url.clone()).collect::<Vec<_>>().into(),
            key: nodes[0].key.clone(),
            payer: home.key(&["--user", "payer", "--metered"]),
            start: Instant::now(),
            ids: 1.into(),
            is_over: false.into(),
        };
        Self { nodes, home, upstream, stage: stage.into(), granted: 0 }
    }

    /// Runs the clients for as long as `disturb` takes.
    fn record(mut self, seed: u64, disturb: impl FnOnce(&mut Self, &mut Rng)) -> History {
        let mut random = Rng::with_seed(seed);
        let clients = [(); CLIENTS].map(|()| {
            let (stage, random) = (self.stage.clone(), random.fork());
            std::thread::spawn(move || Client::run(&stage, random))
        });
        disturb(&mut self, &mut random);
        self.stage.is_over.store(true, Ordering::Relaxed);
        let mut history = History::default();
        for part in clients.map(|client| client.join().unwrap()) {
            history.operations.extend(part.operations);
            history.account.purchases.extend(part.account.purchases);
            history.surprises.extend(part.surprises);
        }
        // A call that its client gave up on must not land while the end is read.
        (0..3).for_each(|node| self.restart(node));
        self.read_ending(&mut history);
        history
    }

    fn read_ending(&self, history: &mut History) {
        let row = |key: &str, cell: &str, goal: &str| {
            let arguments = json!({"namespace": cell, "prolog": goal});
            let (status, mut reply) = self.nodes[0].call_as(key, "logic.query", arguments);
            assert_eq!(status, 200, "{reply}");
            reply["results"][0].take()
        };
        let goal = "findall(_X, did(_X), O), look(_, B), findall(_X, fired(_X), F), findall(_X, due(_X), D)";
        let ending = |cell| -> Ending {
            let row = row(&self.stage.key, &format!("c{cell}"), goal);
            let ending = json!({"order": row["O"], "balances": row["B"], "fired": row["F"], "due": row["D"]});
            serde_json::from_value(ending).unwrap()
        };
        // Whether each trigger of a cell has been through all that is due.
        let is_drained = |(cell, ending): (usize, &Ending)| {
            let listed = self.nodes[0].call("triggers.list", json!({"namespace": format!("c{cell}")}));
            let due = std::collections::HashSet::<&u64>::from_iter(&ending.due).len() as u64;
            listed["triggers"].as_array().unwrap().iter().all(|it| it["fired"].as_u64() >= Some(due))
        };
        let (ended, mut heard) = (Instant::now(), 0);
        while ended.elapsed() < Duration::from_mins(1) {
            history.endings = (0..CELLS).map(ending).collect();
            history.ticks = (row(&self.stage.key, "clock", "ticks(N)")["N"].as_u64().unwrap(), TICKS);
            let is_quiet = std::mem::replace(&mut heard, self.upstream.count()) == heard
                && history.endings.iter().enumerate().all(is_drained);
            if is_quiet
                && history.ticks.0 >= TICKS
                && history.endings.iter().all(|it| it.due.iter().all(|id| it.fired.contains(id)))
            {
                break;
            }
            sleep(Duration::from_millis(500));
        }
        let heard = |word, id| (id, self.upstream.count_of(&format!("\"{word}\":{id}}}")));
        let effects = history.operations.iter().filter(|it| matches!(it.action, Action::Effect));
        history.effects = effects.map(|it| heard("effect", it.id)).collect();
        let due = history.endings.iter().flat_map(|it| &it.due);
        history.triggered_effects = due.map(|&id| heard("triggered", id)).collect();

        let (account, credits) =
            (&mut history.account, self.home.cells(&["credits", "--user", "payer", "--json"]));
        let figure = |name| credits.json()[name].as_i64().unwrap();
        (account.granted, account.used, account.balance) = (self.granted, figure("used"), figure("balance"));
        let goal = "dynamic(bought/1), findall(_X, bought(_X), L)";
        let mut bought = row(&self.home.key(&["--user", "payer"]), "shop", goal);
        account.delivered = serde_json::from_value(bought["L"].take()).unwrap();
    }

    /// Lets the clients work. Credits come a few at a time, so that nodes keep racing for the last.
    fn work(&mut self, milliseconds: u64) {
        self.home.ok(&["credits", "grant", &GRANT.to_string(), "--user", "payer"]);
        self.granted += GRANT;
        sleep(Duration::from_millis(milliseconds));
    }

    /// Lets them work until they have begun so many more operations, however slow the machine is.
    fn work_through(&mut self, operations: u64) {
        let goal = self.stage.ids.load(Ordering::Relaxed) + operations;
        self.work(0);
        eventually(|| self.stage.ids.load(Ordering::Relaxed) >= goal);
    }

    fn restart(&mut self, node: usize) {
        signal("KILL", &[self.nodes[node].id().to_string()]);
        self.nodes[node] = Server::start(&self.home);
        self.stage.urls.write().unwrap()[node] = self.nodes[node].url.clone();
    }

    fn workers(&self, node: usize) -> Vec<String> {
        let listed = Command::new("pgrep").args(["-P", &self.nodes[node].id().to_string()]).output().unwrap();
        String::from_utf8(listed.stdout).unwrap().lines().map(String::from).collect()
    }
}

/// A worker may have ended by itself meanwhile, so this may fail.
fn signal(name: &str, processes: &[String]) {
    Command::new("kill").arg(format!("-{name}")).args(processes).output().unwrap();
}

fn pause(processes: &[String], milliseconds: u64) {
    signal("STOP", processes);
    sleep(Duration::from_millis(milliseconds));
    signal("CONT", processes);
}

#[derive(Clone, Copy)]
enum Fault {
    KillNode,
    KillWorkers,
    /// For so many milliseconds.
    StopNode(u64),
    StopWorkers,
    CrashDatabase,
}

#[test]
fn three_nodes_stay_linearizable_while_nodes_workers_and_the_database_fail() {
    use Fault::*;
    let Some(database) = postgresql::Server::start(|_| Ok(())).unwrap() else { return };
    for seed in 0..std::env::var("CELLS_TEST_SEEDS").map_or(1, |seeds| seeds.parse().unwrap()) {
        let history = Cluster::start(&database).record(seed, |cluster, random| {
            // The long stop outlasts every lease.
            let mut faults = [[KillNode, KillWorkers].repeat(3), vec![StopWorkers, CrashDatabase]].concat();
            faults.extend([StopNode(500), StopNode(5500)]);
            random.shuffle(&mut faults);
            for fault in faults {
                cluster.work(random.u64(..300));
                cluster.work_through(50);
                let node = random.usize(..3);
                match fault {
                    KillNode => cluster.restart(node),
                    KillWorkers => signal("KILL", &cluster.workers(node)),
                    StopNode(milliseconds) => pause(&[cluster.nodes[node].id().to_string()], milliseconds),
                    StopWorkers => pause(&cluster.workers(node), 500),
                    CrashDatabase => database.crash_and_restart().unwrap(),
                }
            }
            cluster.work_through(50);
        });
        let violations = history.violations();
        if !violations.is_empty() {
            let file = format!("{}/history-{seed}.json", env!("CARGO_TARGET_TMPDIR"));
            std::fs::write(&file, serde_json::to_vec(&history).unwrap()).unwrap();
            panic!("seed {seed}, whose history is in {file}:\n{}", violations.join("\n"));
        }
        assert_eventful(seed, &history);
    }
}

/// A history in which nothing happened would pass too.
fn assert_eventful(seed: u64, history: &History) {
    let acknowledged = |is: fn(&Action) -> bool| {
        history.operations.iter().filter(|it| it.is_acknowledged() && is(&it.action)).count()
    };
    let purchases = &history.account.purchases;
    let counts = [
        ("reads", acknowledged(|it| matches!(it, Action::Read))),
        ("asserts", acknowledged(|it| matches!(it, Action::Assert))),
        ("compare-and-sets", acknowledged(|it| matches!(it, Action::CompareAndSet { .. }))),
        ("transfers", acknowledged(|it| matches!(it, Action::Transfer { .. }))),
        ("effects", acknowledged(|it| matches!(it, Action::Effect))),
        ("firings", history.endings.iter().map(|it| it.fired.len()).sum()),
        ("effects of triggers", history.triggered_effects.values().sum()),
        ("purchases", history.account.delivered.len()),
        ("purchases refused", purchases.iter().filter(|it| matches!(it.1, Outcome::Refused(_))).count()),
        ("unknown", history.operations.iter().filter(|it| matches!(it.outcome, Outcome::Unknown)).count()),
    ];
    println!("seed {seed}: {counts:?}");
    assert!(counts.iter().all(|(_, count)| *count > 0));
}

#[test]
fn the_checker_catches_a_store_that_is_broken_on_purpose() {
    const TABLES: [&str; 4] = ["cells", "pages", "documents", "records"];
    let Some(database) = postgresql::Server::shared().unwrap() else { return };
    let spoil = |table: &str, event: &str, change: &str| {
        format!(
            "CREATE FUNCTION spoil_{table}() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN {change}; RETURN NEW; END';
             CREATE TRIGGER spoil BEFORE {event} ON {table} FOR EACH ROW EXECUTE FUNCTION spoil_{table}();"
        )
    };
    let history = Cluster::start(&database).record(0, |cluster, _| {
        let each = |script: &str| TABLES.map(|table| script.replace('#', table)).concat();
        // It goes back to an earlier copy, as after a failover to a replica that lags.
        cluster.home.sql(&format!(
            "BEGIN ISOLATION LEVEL REPEATABLE READ; {} COMMIT",
            each("CREATE TABLE old_# AS TABLE #;")
        ));
        cluster.work_through(60);
        cluster.nodes.iter().for_each(|node| signal("KILL", &[node.id().to_string()]));
        cluster.home.sql(&each("DELETE FROM #; INSERT INTO # TABLE old_#;"));
        // It loses debits, and forgets idempotency keys, which are among the records that last for days.
        cluster.home.sql(&spoil("counters", "UPDATE", "NEW.value = GREATEST(OLD.value, NEW.value)"));
        let for_days = "NEW.expires / 1e6 - extract(epoch FROM now()) BETWEEN 1e5 AND 1e7";
        cluster.home.sql(&spoil(
            "records",
            "INSERT OR UPDATE",
            &format!("IF {for_days} THEN NEW.expires = 0; END IF"),
        ));
        (0..3).for_each(|node| cluster.restart(node));
        while cluster.upstream.count_of("effect") < 75 {
            cluster.work_through(100);
        }
    });
    let violations = history.violations();
    for kind in ["lost write", "wrong reply", "write twice", "effect twice", "credit twice"] {
        assert!(violations.iter().any(|it| it.starts_with(kind)), "no {kind} among {violations:#?}");
    }
}
