//! Keys, damage, copies, and a database that goes away.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use cells_store::{Batch, Error, Shelf};

use crate::server::Server;
use crate::support::*;

on_both! {
    a_missing_or_wrong_key_never_starts_empty,
    a_rotated_key_opens_everything_and_the_old_one_nothing,
    a_key_from_the_environment_leaves_no_file,
    a_lost_page_or_commit_is_damage,
    a_newer_format_is_refused,
    a_copy_to_either_database_and_back_holds_everything,
}

fn a_missing_or_wrong_key_never_starts_empty(place: &Place) -> Outcome {
    assert_all(&place.open()?, "a", &["p(1)"])?;
    let path = place.options.home.join("master.key");
    let key = std::fs::read_to_string(&path)?;
    assert_eq!(path.metadata()?.permissions().mode() & 0o777, 0o600);
    std::fs::remove_file(&path)?;
    assert_eq!(place.open().err(), Some(Error::MissingKey(path.clone())));
    for (text, code) in [("ab".repeat(32), "wrong_key"), ("ab".into(), "invalid_setting")] {
        std::fs::write(&path, text)?;
        assert_eq!(place.open().err().map(|error| error.code()), Some(code));
    }
    std::fs::write(&path, format!("\u{feff}{}\r\n", key.trim()))?;
    assert_eq!(listing(&place.open()?.view(&scope("main"))?)?, ["p(1)"]);
    Ok(())
}

fn a_rotated_key_opens_everything_and_the_old_one_nothing(place: &Place) -> Outcome {
    let running = place.open()?;
    assert_all(&running, "a", &["p(1)"])?;
    let old = std::fs::read_to_string(place.options.home.join("master.key"))?;
    place.open()?.rotate_master_key(None)?;
    running.write(&scope("later"), |draft| draft.append(term("p(2)").as_ref(), &source("a")))?;
    let health = place.open()?.check()?;
    assert_eq!((health.clauses, health.faults), (2, vec![]));
    assert!(is_on_disk_as_key(place, &old)?, "earlier backups need the old key");
    assert!(matches!(place.open_with(|options| options.master_key = Some(old)), Err(Error::WrongKey(_))));
    Ok(())
}

fn is_on_disk_as_key(place: &Place, key: &str) -> Outcome<bool> {
    let files = std::fs::read_dir(&place.options.home)?.flatten();
    let mut retired =
        files.filter(|file| file.file_name().to_string_lossy().starts_with("master.key.until-"));
    Ok(retired.any(|file| std::fs::read_to_string(file.path()).is_ok_and(|text| text == key)))
}

fn a_key_from_the_environment_leaves_no_file(place: &Place) -> Outcome {
    let open = |digit: &str| place.open_with(|options| options.master_key = Some(digit.repeat(64)));
    assert_all(&open("1")?, "a", &["p(1)"])?;
    open("1")?.rotate_master_key(Some(&"2".repeat(64)))?;
    assert_eq!(listing(&open("2")?.view(&scope("main"))?)?, ["p(1)"]);
    assert!(matches!((open("1"), place.open()), (Err(Error::WrongKey(_)), Err(Error::MissingKey(_)))));
    Ok(())
}

fn a_lost_page_or_commit_is_damage(place: &Place) -> Outcome {
    let store = place.open()?;
    load_pairs(&store, 30_000)?;
    assert_all(&store, "a", &["q"])?;
    place.tamper("DELETE FROM pages WHERE tree = 1")?;
    assert!(store.check()?.faults[0].contains("an index lacks clauses of p/2"));
    place.tamper(
        "DELETE FROM pages WHERE high = (SELECT high FROM pages WHERE tree = 0 ORDER BY high LIMIT 1)",
    )?;
    assert!(matches!(listing(&store.view(&scope("main"))?), Err(Error::Damaged(_))));
    place.tamper("DELETE FROM documents WHERE kind = 0 AND number = 2")?;
    assert!(matches!(place.open()?.view(&scope("main")), Err(Error::Damaged(_))));
    Ok(())
}

fn a_newer_format_is_refused(place: &Place) -> Outcome {
    place.open()?;
    place.tamper("UPDATE home SET format = 999")?;
    assert!(matches!(place.open(), Err(Error::NewerFormat { found: 999, .. })));
    Ok(())
}

fn a_copy_to_either_database_and_back_holds_everything(place: &Place) -> Outcome {
    let (store, shelf, mut batch) = (place.open()?, Shelf::home("things"), Batch::default());
    load_pairs(&store, 40_000)?.snapshot("loaded")?;
    let original = assert_all(&store, "a", &["q"])?;
    batch.audit(&shelf, "something");
    batch.add(&shelf, "credits", 5, None);
    store.apply(batch)?;
    let (secret, key) =
        (store.secret("signing")?, std::fs::read_to_string(place.options.home.join("master.key"))?);
    for target in [Some(Place::sqlite()?), Place::postgres()?].into_iter().flatten() {
        store.copy_to(&target.options)?;
        assert!(matches!(store.copy_to(&target.options), Err(Error::Setting(_))));
        let copy = target.open_with(|options| options.master_key = Some(key.clone()))?;
        let view = copy.view(&scope("main"))?;
        assert!(listing(&view)? == listing(&original)? && view.snapshots()? == original.snapshots()?);
        assert_eq!((copy.secret("signing")?, copy.counter(&shelf, "credits")?), (secret, 5));
        assert_eq!((copy.verify_audit()?.entries, copy.check()?.faults), (1, vec![]));
    }
    Ok(())
}

/// Whether any file of the home holds these bytes.
fn is_on_disk(place: &Place, bytes: &[u8]) -> Outcome<bool> {
    let files = std::fs::read_dir(&place.options.home)?.map(|file| std::fs::read(file?.path()));
    Ok(files
        .collect::<Result<Vec<_>, _>>()?
        .iter()
        .any(|file| file.windows(bytes.len()).any(|it| it == bytes)))
}

#[test]
fn no_name_or_content_is_on_disk_in_plain_text() -> Outcome {
    let place = Place::sqlite()?;
    let (store, cell) = (place.open()?, cells_store::Scope::new("zebra", "zebra", "zebra"));
    store.write(&cell, |draft| {
        draft.batch().put(&Shelf::home("zebra"), "zebra", "zebra", None);
        draft.batch().audit(&Shelf::home("zebra"), "zebra");
        draft.set_settings("zebra");
        draft.append(term("zebra(zebra)").as_ref(), &source("zebra"))
    })?;
    place.open_with(|options| options.history = NO_TIME)?.sweep()?;
    assert!(is_on_disk(&place, b"CREATE TABLE pages")? && !is_on_disk(&place, b"zebra")?);
    Ok(())
}

#[test]
fn erasing_and_destroying_leave_not_even_cipher_text() -> Outcome {
    let place = Place::sqlite()?;
    let first = |sql| -> Outcome<Vec<u8>> { Ok(place.file()?.query_row(sql, [], |row| row.get(0))?) };
    assert_all(&place.open()?, "a", &["p(secret)"])?;
    let (key, commit) = (first("SELECT wrapped FROM cells")?, first("SELECT sealed FROM documents")?);
    assert!(is_on_disk(&place, &key)? && is_on_disk(&place, &commit)?);
    place.open()?.erase(&scope("main"), |_| true, |_| true)?;
    assert!(is_on_disk(&place, &key)? && !is_on_disk(&place, &commit)?);
    place.open()?.destroy(&scope("main"))?;
    assert!(!is_on_disk(&place, &key)?);
    Ok(())
}

#[test]
fn a_file_that_is_no_store_is_left_as_it_is() -> Outcome {
    for content in ["", &"not a database\n".repeat(500)] {
        let place = Place::sqlite()?;
        let path = place.options.home.join("cells.db");
        std::fs::create_dir(&place.options.home)?;
        std::fs::write(&path, content)?;
        assert!(matches!(place.open(), Err(Error::Damaged(_))));
        assert_eq!(std::fs::read_to_string(&path)?, content);
    }
    Ok(())
}

#[test]
fn writing_goes_on_after_postgres_restarts() -> Outcome {
    let Some(server) = Server::start(|_| Ok(()))? else { return Ok(()) };
    let place = Place::on(&server)?;
    let store = place.open()?;
    let mut draft = assert_all(&store, "a", &["p(1)"])?.draft();
    draft.append(term("p(2)").as_ref(), &source("a"))?;
    server.crash_and_restart()?;
    store.commit(draft)?;
    server.crash_and_restart()?;
    assert_eq!(listing(&store.view(&scope("main"))?)?, ["p(1)", "p(2)"]);
    Ok(())
}

#[test]
fn tls_to_postgres_checks_the_certificate() -> Outcome {
    let certify = |directory: &std::path::Path| {
        let script = "new='openssl req -x509 -newkey rsa:2048 -nodes -days 2'
            $new -keyout root.key -out root.crt -subj /CN=root &&
            $new -keyout server.key -out server.crt -subj /CN=server -CA root.crt -CAkey root.key \
              -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
        let made = Command::new("sh").args(["-c", script]).current_dir(directory).output()?;
        if made.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&made.stderr).into()) }
    };
    let Some(server) = Server::start(certify)? else { return Ok(()) };
    let place = Place::on(&server)?;
    let open = |query: &str| {
        place.open_with(|options| {
            options.database_url = options.database_url.take().map(|url| format!("{url}?{query}"))
        })
    };
    let refusal =
        open("sslmode=require&password=hunter2").err().ok_or("an unknown issuer was trusted")?.to_string();
    assert!(refusal.contains("certificate") && !refusal.contains("hunter2"), "{refusal}");
    let store =
        open(&format!("sslmode=verify-full&sslrootcert={}", server.directory.join("root.crt").display()))?;
    assert_all(&store, "a", &["p(1)"])?;
    assert!(place.count("SELECT COUNT(*) FROM pg_stat_ssl WHERE ssl")? > 0);
    Ok(())
}
