//! Records, counters, the log and its audit chains.

use cells_store::{Batch, EntryId, Error, Shelf, Store, now};

use crate::support::*;

on_both! {
    a_record_is_seen_only_on_its_own_shelf,
    a_conditional_write_fails_its_whole_batch,
    a_batch_commits_with_its_draft_or_not_at_all,
    records_about_a_cell_end_with_it,
    a_record_written_after_its_cell_was_dropped_holds_no_key,
    concurrent_spenders_never_overspend,
    the_log_is_read_in_order_and_dropped_by_age,
    the_audit_shows_a_changed_or_missing_entry,
    every_process_gets_the_same_secret,
}

fn shelf() -> Shelf {
    Shelf::new("ada", "local", "things")
}

fn apply<T>(store: &Store, fill: impl FnOnce(&mut Batch) -> T) -> Result<T, Error> {
    let mut batch = Batch::default();
    let value = fill(&mut batch);
    store.apply(batch).map(|()| value)
}

fn keys(store: &Store) -> Outcome<Vec<String>> {
    Ok(store.list(&shelf(), None)?.into_iter().map(|record| record.key).collect())
}

fn a_record_is_seen_only_on_its_own_shelf(place: &Place) -> Outcome {
    let (store, id) = (place.open()?, EntryId::new());
    apply(&store, |batch| {
        for key in ["b", "a", "c"] {
            batch.put(&shelf(), key, key, None);
        }
        batch.put(&shelf(), "expired", "", Some(now() - 1));
        batch.delete(&shelf(), "c");
        batch.log(&shelf(), id, "entry");
    })?;
    assert_eq!(keys(&place.open()?)?, ["a", "b"]);
    assert_eq!(store.get(&shelf(), "a")?.map(|record| record.value), Some("a".into()));
    assert_eq!(
        store.entry(&shelf(), id.to_string().parse().expect("an id reads back"))?,
        Some("entry".into())
    );
    for other in [Shelf::new("bob", "local", "things"), Shelf::home("things")] {
        assert_eq!((store.get(&other, "a")?, store.entry(&other, id)?), (None, None));
    }
    store.sweep()?;
    assert_eq!(place.count("SELECT COUNT(*) FROM records")?, 2);
    Ok(())
}

fn a_conditional_write_fails_its_whole_batch(place: &Place) -> Outcome {
    let store = place.open()?;
    apply(&store, |batch| batch.put(&shelf(), "key", "expired", Some(now() - 1)))?;
    let first = apply(&store, |batch| batch.put_if(&shelf(), "key", "1", None, None))?;
    let second = apply(&store, |batch| batch.put_if(&shelf(), "key", "2", None, Some(first)))?;
    for stale in [None, Some(first)] {
        let refused = apply(&store, |batch| {
            batch.put(&shelf(), "bystander", "", None);
            batch.put_if(&shelf(), "key", "3", None, stale)
        });
        assert_eq!(refused, Err(Error::RecordChanged));
    }
    assert_eq!(apply(&store, |batch| batch.delete_if(&shelf(), "key", first)), Err(Error::RecordChanged));
    assert_eq!(keys(&store)?, ["key"]);
    apply(&store, |batch| batch.delete_if(&shelf(), "key", second))?;
    assert!(keys(&store)?.is_empty());
    Ok(())
}

fn a_batch_commits_with_its_draft_or_not_at_all(place: &Place) -> Outcome {
    let store = place.open()?;
    let pay = || {
        change(&store, |draft| {
            draft.batch().put_if(&shelf(), "idempotency key", "", None, None);
            draft.batch().audit(&shelf(), "paid");
            draft.append(term("paid").as_ref(), &source("a"))
        })
    };
    pay()?;
    assert_eq!(pay().err(), Some(Error::RecordChanged));
    assert_eq!(listing(&store.view(&scope("main"))?)?, ["paid"]);
    assert_eq!(store.verify_audit()?.entries, 1);
    Ok(())
}

fn records_about_a_cell_end_with_it(place: &Place) -> Outcome {
    let (store, id) = (place.open()?, EntryId::new());
    change(&store, |draft| Ok(draft.batch().put(&shelf(), "before the cell", "", None)))?;
    let view = assert_all(&store, "a", &["p(1)"])?;
    apply(&store, |batch| {
        batch.about(Some(&view)).put(&shelf(), "of the cell", "", None);
        batch.log(&shelf(), id, "query");
    })?;
    assert_eq!(
        (store.list(&shelf(), Some(&view))?.len(), store.entries(&shelf(), Some(&view), None, 9)?.len()),
        (1, 1)
    );
    place.open()?.destroy(&scope("main"))?;
    assert_eq!((keys(&store)?, store.entry(&shelf(), id)?), (vec!["before the cell".into()], None));
    Ok(())
}

fn a_record_written_after_its_cell_was_dropped_holds_no_key(place: &Place) -> Outcome {
    let store = place.open()?;
    let view = assert_all(&store, "a", &["p(1)"])?;
    let claim = || apply(&store, |batch| batch.put_if(&shelf(), "key", "new", None, None)).map(drop);
    let put = || apply(&store, |batch| batch.about(Some(&view)).put(&shelf(), "key", "old", None));
    put()?;
    assert_eq!(claim(), Err(Error::RecordChanged));
    store.destroy(&scope("main"))?;
    put()?;
    assert_eq!(store.get(&shelf(), "key")?, None);
    assert_eq!([claim(), claim()], [Ok(()), Err(Error::RecordChanged)]);
    assert_eq!(store.get(&shelf(), "key")?.map(|record| record.value), Some("new".into()));
    Ok(())
}

fn concurrent_spenders_never_overspend(place: &Place) -> Outcome {
    let stores = [place.open()?, place.open()?];
    apply(&stores[0], |batch| batch.add(&shelf(), "credits", 100, None))?;
    let spend = |store| {
        apply(store, |batch| {
            batch.add(&shelf(), "credits", -3, Some(0));
            batch.tally(&shelf(), "calls", 1);
            batch.audit(&shelf(), "spent");
        })
    };
    let outcomes: Vec<_> = std::thread::scope(|threads| {
        let spenders: Vec<_> = stores
            .iter()
            .cycle()
            .take(16)
            .map(|it| threads.spawn(move || [(); 4].map(|()| spend(it))))
            .collect();
        spenders.into_iter().flat_map(|spender| spender.join().expect("no spender panics")).collect()
    });
    assert_eq!(outcomes.iter().filter(|outcome| **outcome == Err(Error::Insufficient)).count(), 31);
    assert_eq!([stores[1].counter(&shelf(), "credits")?, stores[1].counter(&shelf(), "calls")?], [1, 33]);
    let report = stores[0].verify_audit()?;
    assert_eq!((report.entries, report.faults), (33, vec![]));
    Ok(())
}

fn the_log_is_read_in_order_and_dropped_by_age(place: &Place) -> Outcome {
    let store = place.open()?;
    let days_ago = |days: i64| EntryId::before(now() - days * 86_400_000_000);
    apply(&store, |batch| [3, 9, 1, 5].map(|days| batch.log(&shelf(), days_ago(days), [days as u8])))?;
    let days = |after, limit| {
        Ok::<Vec<u8>, Error>(store.entries(&shelf(), None, after, limit)?.iter().map(|it| it.1[0]).collect())
    };
    assert_eq!([days(None, 3)?, days(Some(days_ago(4)), 9)?], [&[9, 5, 3][..], &[3, 1]]);
    store.sweep()?;
    assert_eq!(days(None, 9)?, [5, 3, 1]);
    place.open_with(|options| options.log.bytes = 200)?.sweep()?;
    assert_eq!(days(None, 9)?, [1]);
    Ok(())
}

fn the_audit_shows_a_changed_or_missing_entry(place: &Place) -> Outcome {
    let store = place.open()?;
    (0..8).try_for_each(|n| apply(&store, |batch| batch.audit(&shelf(), [n])))?;
    assert_eq!(store.verify_audit()?.faults, [""; 0]);
    let nth = |column, n| format!("(SELECT {column} FROM log ORDER BY id LIMIT 1 OFFSET {n})");
    place.tamper(&format!("UPDATE log SET sealed = {} WHERE id = {}", nth("sealed", 7), nth("id", 6)))?;
    place.tamper(&format!("DELETE FROM log WHERE id IN ({}, {})", nth("id", 0), nth("id", 3)))?;
    let faults = store.verify_audit()?.faults;
    let endings: Vec<_> = faults.iter().filter_map(|fault| fault.rsplit(' ').next()).collect();
    assert_eq!(endings, ["missing", "missing", "changed"]);
    Ok(())
}

fn every_process_gets_the_same_secret(place: &Place) -> Outcome {
    let secrets: Vec<_> = std::thread::scope(|threads| {
        let starters = [(); 6].map(|()| threads.spawn(|| place.open()?.secret("signing")));
        starters
            .into_iter()
            .map(|starter| starter.join().expect("no starter panics"))
            .collect::<Result<_, _>>()
    })?;
    assert_eq!(secrets, [secrets[0]; 6]);
    assert_ne!(place.open()?.secret("other")?, secrets[0]);
    Ok(())
}

#[test]
fn entries_the_size_of_a_certificate_take_little_more_on_disk() -> Outcome {
    const COUNT: usize = 8000;
    const SIZE: usize = 2500;
    let place = Place::sqlite()?;
    apply(&place.open()?, |batch| (0..COUNT).for_each(|_| batch.log(&shelf(), EntryId::new(), [0; SIZE])))?;
    let stored = std::fs::metadata(place.options.home.join("cells.db"))?.len() as usize;
    assert!((COUNT * SIZE..COUNT * SIZE * 5 / 4).contains(&stored), "{stored} bytes");
    Ok(())
}
