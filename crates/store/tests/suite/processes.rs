//! Real processes that share a store, and are killed at work.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Sender, channel};
use std::time::Duration;

use cells_store::{Options, Store};

use crate::support::*;

on_both! {
    eight_writers_lose_nothing_when_some_are_killed,
    a_slow_writer_is_not_starved_by_quick_ones,
    a_subscriber_hears_of_commits_and_destruction,
}

/// Appends `p(Writer, N)`, where N is the number of clauses before it, and prints N once it is acknowledged.
#[test]
#[ignore = "the body of the processes that other tests start"]
fn writer() -> Outcome {
    let (Ok(name), Ok(home)) = (std::env::var("WRITER"), std::env::var("WRITER_HOME")) else { return Ok(()) };
    let (store, name) = (Store::open(Options::from_env(home))?, name.parse()?);
    loop {
        let (count, _) = store.write(&scope("main"), |draft| {
            let count = draft.predicate(&p(2)).map_or(0, |it| it.facts as i64);
            draft.assert(pair(name, count).as_ref(), &source("writer")).map(|_| count)
        })?;
        println!("\nacknowledged {count}");
    }
}

struct Writer(Child);

impl Writer {
    fn start(place: &Place, name: usize, acknowledge: Sender<(usize, usize)>) -> Outcome<Self> {
        let mut child = Command::new(std::env::current_exe()?)
            .args(["--exact", "processes::writer", "--ignored", "--nocapture"])
            .env("WRITER", name.to_string())
            .env("WRITER_HOME", &place.options.home)
            .env("CELLS_DATABASE_URL", place.options.database_url.as_deref().unwrap_or_default())
            .env_remove("CELLS_MASTER_KEY")
            .stdout(Stdio::piped())
            .spawn()?;
        let lines = BufReader::new(child.stdout.take().ok_or("no output")?).lines().map_while(Result::ok);
        let mut counts = lines.filter_map(|line| line.strip_prefix("acknowledged ")?.parse().ok());
        std::thread::spawn(move || counts.try_for_each(|count| acknowledge.send((name, count))));
        Ok(Self(child))
    }
}

impl Drop for Writer {
    /// Sends SIGKILL.
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn eight_writers_lose_nothing_when_some_are_killed(place: &Place) -> Outcome {
    let (sender, acknowledgements) = channel();
    let mut writers =
        (0..8).map(|name| Writer::start(place, name, sender.clone())).collect::<Outcome<Vec<_>>>()?;
    let (store, mut acknowledged) = (place.open()?, BTreeSet::new());
    for round in 0..3 {
        // Every living writer must get through ten times, while all the others keep writing.
        let mut counts = vec![0; 8 + 2 * round];
        while counts[2 * round..].iter().any(|count| *count < 10) {
            let (name, count) = acknowledgements.recv_timeout(Duration::from_secs(60))?;
            assert!(store.view(&scope("main"))?.revision() > count as u64);
            assert!(
                acknowledged.insert((count, name)) && acknowledged.len() < 20_000,
                "a writer starves: {counts:?}"
            );
            counts[name] += 1;
        }
        writers.drain(..2);
        for name in (8 + 2 * round..).take(if round < 2 { 2 } else { 0 }) {
            writers.push(Writer::start(place, name, sender.clone())?);
        }
    }
    drop((writers, sender));
    acknowledged.extend(acknowledgements.iter().map(|(name, count)| (count, name)));
    let clauses = listing(&place.open()?.view(&scope("main"))?)?;
    assert!(clauses.iter().enumerate().all(|(count, clause)| clause.ends_with(&format!(",{count})"))));
    assert!(acknowledged.iter().all(|(count, name)| clauses[*count] == format!("p({name},{count})")));
    assert_eq!(store.check()?.faults, [""; 0]);
    Ok(())
}

fn a_slow_writer_is_not_starved_by_quick_ones(place: &Place) -> Outcome {
    let (slow, quick, is_done) = (place.open()?, place.open()?, AtomicBool::new(false));
    std::thread::scope(|threads| {
        let rival = threads.spawn(|| {
            (0..).take_while(|_| !is_done.load(Ordering::Relaxed)).try_for_each(|n| {
                change(&quick, |draft| draft.append(pair(n, 0).as_ref(), &source("quick"))).map(drop)
            })
        });
        let written = change(&slow, |draft| {
            std::thread::sleep(Duration::from_millis(200));
            draft.append(term("slow").as_ref(), &source("slow"))
        });
        is_done.store(true, Ordering::Relaxed);
        rival.join().expect("the rival does not panic")?;
        assert_eq!(written?.draft().held_by("slow")?.len(), 1);
        Ok(())
    })
}

fn a_subscriber_hears_of_commits_and_destruction(place: &Place) -> Outcome {
    let (store, other, (sender, woken)) = (place.open()?, place.open()?, channel());
    let _subscription = store.subscribe(&scope("main"), move || _ = sender.send(()));
    let events: [(&dyn Fn() -> cells_store::Result<()>, u64); 3] = [
        (&|| assert_all(&store, "a", &["p(1)"]).map(drop), 1),
        (&|| assert_all(&other, "a", &["q"]).map(drop), 2),
        (&|| other.destroy(&scope("main")).map(drop), 0),
    ];
    for (event, revision) in events {
        while woken.recv_timeout(Duration::from_millis(100)).is_ok() {}
        event()?;
        // Without news, the listener would look again only after five seconds.
        woken.recv_timeout(Duration::from_secs(4))?;
        assert_eq!(store.view(&scope("main"))?.revision(), revision);
    }
    Ok(())
}

#[test]
fn a_writer_that_runs_out_of_disk_says_so_and_loses_nothing() -> Outcome {
    let place = Place::sqlite()?;
    let output = Command::new("sh")
        .args([
            "-c",
            r#"trap '' XFSZ; ulimit -f 1000; exec "$0" --exact processes::writer --ignored --nocapture"#,
        ])
        .arg(std::env::current_exe()?)
        .envs([("WRITER", "0"), ("CELLS_DATABASE_URL", ""), ("CELLS_MASTER_KEY", "")])
        .env("WRITER_HOME", &place.options.home)
        .output()?;
    assert!(String::from_utf8(output.stderr)?.contains("is the disk full?"));
    let acknowledged = String::from_utf8(output.stdout)?.matches("acknowledged").count();
    let view = assert_all(&place.open()?, "a", &["more"])?;
    assert!(acknowledged > 0 && listing(&view)?.len() == acknowledged + 1);
    Ok(())
}

#[test]
fn a_home_that_cannot_be_written_is_named() -> Outcome {
    let home = tempfile::tempdir()?;
    let program = home.path().join("suite");
    assert!(Command::new("cp").arg(std::env::current_exe()?).arg(&program).status()?.success());
    std::fs::set_permissions(&home, PermissionsExt::from_mode(0o555))?;
    // Permissions do not bind root.
    let user = Some(program.metadata()?.uid()).filter(|user| *user != 0).unwrap_or(65534);
    let output = Command::new(&program)
        .args(["--exact", "processes::writer", "--ignored", "--nocapture"])
        .envs([("WRITER", "0"), ("CELLS_DATABASE_URL", ""), ("CELLS_MASTER_KEY", "")])
        .env("WRITER_HOME", home.path())
        .uid(user)
        .output()?;
    std::fs::set_permissions(&home, PermissionsExt::from_mode(0o700))?;
    assert!(String::from_utf8(output.stderr)?.contains(&format!("ReadOnly({:?})", home.path())));
    Ok(())
}
