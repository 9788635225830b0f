//! Earlier revisions: reading them, keeping them, and being rid of them.

use std::time::Duration;

use cells_store::{Batch, Edit, Error, Retention, Shelf, Store, View};
use cells_syntax::TermRef;

use crate::support::*;

on_both! {
    a_revision_is_found_by_its_time,
    old_history_expires_but_a_snapshot_stays,
    overwriting_a_fact_keeps_a_cell_small,
    a_scan_reads_one_revision_while_the_pages_change,
    an_erased_clause_is_gone_from_history_snapshots_and_records,
    a_fork_holds_what_its_origin_does,
    several_cells_commit_together_or_not_at_all,
    a_total_holds_for_readers_while_others_transfer_and_fold,
}

/// Replaces the value of a key.
fn set(store: &Store, key: i64, value: i64) -> Result<View, Error> {
    change(store, |draft| {
        for old in draft.with_first_argument(&p(2), cells_syntax::Term::int(key).as_ref())? {
            draft.remove(&p(2), old.position)?;
        }
        draft.append(pair(key, value).as_ref(), &source("a"))
    })
}

fn several_cells_commit_together_or_not_at_all(place: &Place) -> Outcome {
    let store = place.open()?;
    let drafts = |fact: &str| {
        let draft = |name| {
            let mut draft = store.view(&scope(name))?.draft();
            draft.append(term(fact).as_ref(), &source("a")).map(|_| draft)
        };
        ["left", "main", "right"].into_iter().map(draft).collect::<Result<Vec<_>, Error>>()
    };
    let views = store.commit_all(drafts("p(1)")?)?;
    assert_eq!(views.iter().map(View::revision).collect::<Vec<_>>(), [1, 1, 1]);
    let stale = drafts("p(2)")?;
    assert_all(&store, "a", &["p(3)"])?;
    assert_eq!(store.commit_all(stale).err(), Some(Error::Conflict));
    for name in ["left", "right"] {
        assert_eq!(listing(&place.open()?.view(&scope(name))?)?, ["p(1)"]);
    }
    Ok(())
}

fn a_revision_is_found_by_its_time(place: &Place) -> Outcome {
    let store = place.open()?;
    let views = (0..9).map(|value| set(&store, 0, value)).collect::<Result<Vec<_>, _>>()?;
    for view in &views {
        assert_eq!(views[8].at_time(view.time())?.revision(), view.revision());
        assert_eq!(views[8].at_time(view.time() - 1)?.revision(), view.revision() - 1);
    }
    Ok(())
}

fn old_history_expires_but_a_snapshot_stays(place: &Place) -> Outcome {
    let store = place.open_with(|options| options.history = NO_TIME)?;
    let first = set(&store, 0, 1)?;
    set(&store, 0, 2)?.snapshot("second")?;
    set(&store, 0, 3)?;
    let head = set(&store, 1, 4)?;
    store.sweep()?;
    let expired = Some(Error::HistoryExpired { oldest: 4 });
    assert_eq!(
        [head.at(1).err(), head.changes(3).err(), head.at_time(first.time()).err()],
        [(); 3].map(|()| expired.clone())
    );
    assert_eq!(first.snapshot("late").err(), expired);

    let second = place.open()?.view(&scope("main"))?.at(head.snapshots()?[0].revision)?;
    assert_eq!(listing(&second)?, ["p(0,2)"]);
    assert_eq!(listing(&change(&store, |draft| draft.restore(&second))?)?, ["p(0,2)"]);
    assert!(head.delete_snapshot("second")? && !head.delete_snapshot("second")?);
    assert_eq!(head.at(2).err(), expired);
    Ok(())
}

fn overwriting_a_fact_keeps_a_cell_small(place: &Place) -> Outcome {
    let retention = Retention { age: Duration::MAX, bytes: 5_000, grace: Duration::ZERO };
    let store = place.open_with(|options| options.history = retention)?;
    set(&store, 0, 0)?.snapshot("start")?;
    (1..=400).try_for_each(|value| set(&store, 0, value).map(drop))?;
    store.sweep()?;
    let size = |table| place.count(&format!("SELECT COALESCE(SUM(LENGTH(sealed)), 0) FROM {table}"));
    assert!(size("documents")? + size("pages")? < 6_500);
    let head = store.view(&scope("main"))?;
    assert_eq!([listing(&head.at(1)?)?, listing(&head.at(395)?)?], [["p(0,0)"], ["p(0,394)"]]);
    Ok(())
}

fn a_scan_reads_one_revision_while_the_pages_change(place: &Place) -> Outcome {
    let store = place.open()?;
    let view = load_pairs(&store, 30_000)?;
    let (expected, mut pages) = (listing(&view)?, view.pages(&p(2)));
    let mut seen = texts(pages.by_ref().take(2))?;
    change(&store, |draft| draft.withdraw("bulk"))?;
    seen.extend(texts(pages.by_ref().take(1))?);
    load_pairs(&store, 30_000)?;
    seen.extend(texts(pages)?);
    assert!(seen == expected);
    Ok(())
}

fn an_erased_clause_is_gone_from_history_snapshots_and_records(place: &Place) -> Outcome {
    let (store, shelf) = (place.open()?, Shelf::home("journal"));
    assert_all(&store, "a", &["p(secret, 1)", "p(open, 1)"])?.snapshot("early")?;
    change(&store, |draft| draft.withdraw("a"))?;
    place.open_with(|options| options.history = NO_TIME)?.sweep()?;
    let view = assert_all(&store, "a", &["p(secret, 2)", "p(open, 2)"])?;
    let mut batch = Batch::default();
    for word in ["secret", "open"] {
        batch.about(Some(&view)).put(&shelf, word, word, None);
        batch.audit(&shelf, word);
    }
    store.apply(batch)?;

    let is_secret = |clause: TermRef<'_>| clause.subterms().any(|it| it.as_atom() == Some("secret"));
    assert_eq!(store.erase(&scope("main"), is_secret, |value| value == b"secret")?.0.len(), 1);

    let head = place.open()?.view(&scope("main"))?;
    assert_eq!(
        [listing(&head.at(1)?)?, listing(&head.at(3)?)?, listing(&head)?],
        [["p(open,1)"], ["p(open,2)"], ["p(open,2)"]]
    );
    let commits = head.changes(2)?;
    let edits: Vec<_> = commits.iter().flat_map(|commit| commit.changes[0].edits()).collect();
    assert!(
        matches!(edits[..], [Edit::Added(open), Edit::Removed(blank)] if !is_secret(open.term) && !is_secret(blank.term))
    );
    assert_eq!((store.list(&shelf, None)?.len(), store.entries(&shelf, None, None, 9)?.len()), (1, 1));
    assert_eq!((store.verify_audit()?.erased, store.check()?.faults), (1, vec![]));
    Ok(())
}

fn a_fork_holds_what_its_origin_does(place: &Place) -> Outcome {
    let store = place.open()?;
    load_pairs(&store, 30_000)?;
    let origin = change(&store, |draft| draft.prepend(term("p(X, X) :- q").as_ref(), &source("a")))?;
    let (_, fork) = store.write(&scope("fork"), |draft| draft.restore(&origin))?;
    assert!(listing(&fork)? == listing(&origin)?);
    assert_eq!((fork.rules()?, store.check()?.faults), (origin.rules()?, vec![]));
    Ok(())
}

fn a_total_holds_for_readers_while_others_transfer_and_fold(place: &Place) -> Outcome {
    const ACCOUNTS: i64 = 20_000;
    let balance = |fact: TermRef<'_>| fact.args().nth(1).and_then(TermRef::as_int).unwrap_or(i64::MAX);
    let transfers = |seed| {
        let (store, mut rng) = (place.open()?, fastrand::Rng::with_seed(seed));
        let transfer = |draft: &mut cells_store::Draft, key, amount| {
            let old = draft.with_first_argument(&p(2), cells_syntax::Term::int(key).as_ref())?.swap_remove(0);
            draft.remove(&p(2), old.position)?;
            draft.append(pair(key, balance(old.term.as_ref()) + amount).as_ref(), &source("bank")).map(drop)
        };
        (0..150).try_for_each(|_| {
            let (from, to) = (rng.i64(0..ACCOUNTS), rng.i64(0..ACCOUNTS));
            change(&store, |draft| transfer(draft, from, -5).and_then(|()| transfer(draft, to, 5))).map(drop)
        })
    };
    let store = place.open()?;
    load_pairs(&store, ACCOUNTS)?;
    std::thread::scope(|threads| {
        let writers = [1, 2].map(|seed| threads.spawn(move || transfers(seed)));
        while writers.iter().any(|writer| !writer.is_finished()) {
            let mut total = (0, 0);
            for page in store.view(&scope("main"))?.pages(&p(2)) {
                total = page?.iter().fold(total, |(count, sum), row| (count + 1, sum + balance(row.term)));
                std::thread::sleep(Duration::from_millis(2));
            }
            assert_eq!(total, (ACCOUNTS, 0));
        }
        writers.into_iter().try_for_each(|writer| writer.join().expect("no writer panics"))
    })?;
    assert_eq!((store.view(&scope("main"))?.revision(), store.check()?.faults), (301, vec![]));
    Ok(())
}
