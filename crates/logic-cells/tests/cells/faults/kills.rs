//! SIGKILL at random moments: what was acknowledged is there, and what was not is there whole or not at all.
//!
//! `CELLS_TEST_KILLS` is the number of kills for each of the five tests, and `CELLS_TEST_SEED` picks the moments.

use std::collections::BTreeSet;
use std::process::Stdio;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use serde_json::json;

use super::{Served, facts};
use crate::support::{CELLS, Home, assert_contains, has_swipl};

const FACTS: usize = 10_000;

struct Killer {
    random: fastrand::Rng,
    left: u64,
    /// How long the command took when it last ran to its end.
    span: Option<Duration>,
}

impl Killer {
    fn new() -> Self {
        let number = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
        let random = fastrand::Rng::with_seed(number("CELLS_TEST_SEED", 1));
        Self { random, left: number("CELLS_TEST_KILLS", 8), span: None }
    }

    /// Says whether the command succeeded before the kill came. Only a kill that hits is counted.
    fn run(&mut self, home: &Home, arguments: &[&str]) -> bool {
        let mut command = home.command(CELLS);
        let mut process =
            command.args(arguments).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        // The root favours late moments, which is when commands write.
        let (start, moment) =
            (Instant::now(), self.span.map(|span| span.mul_f64(1.1 * self.random.f64().sqrt())));
        while process.try_wait().unwrap().is_none() && moment.is_none_or(|moment| start.elapsed() < moment) {
            std::thread::sleep(Duration::from_micros(300));
        }
        process.kill().unwrap();
        let output = process.wait_with_output().unwrap();
        if output.status.code().is_none() {
            home.wait_for_disconnection();
            self.left -= 1;
            // Or one quick run on a busy machine would keep all later kills early.
            self.span = self.span.map(|span| span.mul_f64(1.02));
            return false;
        }
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        self.span = Some(start.elapsed());
        true
    }
}

/// The one version that all of [`facts`] have.
#[track_caller]
fn version(home: &Home) -> u64 {
    let rows = home.rows("aggregate(count, _N^n(_N, Version), Count)");
    assert_eq!((rows.as_array().unwrap().len(), &rows[0]["Count"]), (1, &json!(FACTS)), "{rows}");
    rows[0]["Version"].as_u64().unwrap()
}

#[test]
fn a_killed_server_keeps_every_write_that_it_acknowledged() {
    let (home, mut killer) = (Home::with(":- dynamic debit/1, credit/1."), Killer::new());
    let (next, mut acknowledged) = (AtomicU64::new(0), BTreeSet::new());
    for _ in 0..killer.left {
        let server = Served::start(&mut home.command(CELLS));
        let client = server.client.clone();
        let write = || {
            let number = next.fetch_add(1, Ordering::Relaxed);
            let reply = match number % 2 {
                0 => client.call(
                    "logic.assert",
                    json!({"facts": [format!("debit({number})"), format!("credit({number})")]}),
                ),
                _ => client.call(
                    "logic.query",
                    json!({"prolog": format!("assertz(debit({number})), assertz(credit({number}))")}),
                ),
            }?;
            assert!(reply["revision"].is_u64(), "{reply}");
            Some(number)
        };
        acknowledged.insert(write().unwrap());
        std::thread::scope(|threads| {
            let writers = [(); 3].map(|()| threads.spawn(|| std::iter::from_fn(write).collect::<Vec<_>>()));
            std::thread::sleep(Duration::from_micros(killer.random.u64(..100_000)));
            drop(server);
            acknowledged.extend(writers.into_iter().flat_map(|writer| writer.join().unwrap()));
        });
        home.wait_for_disconnection();
        let mut rows = home.rows("findall(_N, debit(_N), Debits), findall(_N, credit(_N), Credits)");
        assert_eq!(rows[0]["Debits"], rows[0]["Credits"]);
        let stored: BTreeSet<u64> = serde_json::from_value(rows[0]["Debits"].take()).unwrap();
        assert_eq!(acknowledged.difference(&stored).next(), None);
    }
    home.ok(&["doctor"]);
}

#[test]
fn a_killed_load_leaves_the_old_file_or_the_new_one() {
    let (home, mut killer, mut stored, mut new) = (Home::new(), Killer::new(), 0, 0);
    home.ok(&["load", "default", home.file("n.pl", facts(FACTS, 0))]);
    while killer.left > 0 {
        new += 1;
        let file = home.file("n.pl", facts(FACTS, new as usize));
        let finished = killer.run(&home, &["load", "default", file]);
        let old = std::mem::replace(&mut stored, version(&home));
        assert!(stored == new || (stored == old && !finished), "{old}, then {new}, gave {stored}");
    }
    home.ok(&["doctor"]);
}

#[test]
fn a_killed_upgrade_moves_the_tier_with_its_rule_or_not_at_all() {
    if !has_swipl() {
        return;
    }
    let (home, mut killer) = (Home::new(), Killer::new());
    let file = home.file("half.pl", ":- use_module(library(clpfd)).\nhalf(X, Y) :- X #= 2 * Y.\n");
    while killer.left > 0 {
        home.ok(&["assert", "default", "whole(8)"]);
        let finished = killer.run(&home, &["load", "default", file]);
        let has_rule = home.ok(&["export", "default"]).contains("half(");
        assert!(has_rule || !finished);
        assert_eq!(home.call("logic.reflect", json!({}))["engine"], if has_rule { "full" } else { "iso" });
        assert_eq!(home.rows(if has_rule { "whole(_X), half(_X, 4)" } else { "whole(8)" }), json!([{}]));
        home.call("logic.drop", json!({}));
    }
    home.ok(&["doctor"]);
}

#[test]
fn a_killed_backup_restores_whole_or_is_refused() {
    let (home, mut killer) = (Home::with(&facts(FACTS, 7)), Killer::new());
    let key = home.path().join("master.key");
    while killer.left > 0 {
        let (backup, elsewhere) = (Home::new(), Home::new());
        let folder = backup.path().to_str().unwrap();
        let restore = ["restore", folder, "--key", key.to_str().unwrap()];
        let finished = killer.run(&home, &["backup", folder]);
        let restored = elsewhere.cells(&restore);
        if restored.status != 0 && !finished {
            assert_contains(restored.stderr, &["holds no store"]);
            home.ok(&["backup", folder]);
            elsewhere.ok(&restore);
        }
        assert_eq!(version(&elsewhere), 7);
    }
    home.ok(&["doctor"]);
}

#[test]
fn a_killed_restore_is_whole_or_can_be_repeated() {
    let (home, mut killer) = (Home::with(&facts(FACTS, 7)), Killer::new());
    home.ok(&["backup", "copy", "--with-key"]);
    let folder = home.path().join("copy");
    let restore = ["restore", folder.to_str().unwrap()];
    while killer.left > 0 {
        let elsewhere = Home::new();
        if !killer.run(&elsewhere, &restore) {
            let again = elsewhere.cells(&restore);
            assert!(again.status == 0 || again.stderr.contains("already holds"), "{again:?}");
        }
        assert_eq!(version(&elsewhere), 7);
    }
}
