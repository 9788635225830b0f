//! A cell's cache: what a reader gets of it, and what ends it.

use cells_store::{Batch, Cache, Error, Shelf, View};

use crate::support::*;

on_both! {
    a_reader_gets_the_blocks_of_its_own_revision_or_none,
    of_two_writers_one_wins_and_nobody_reads_half,
    an_erasure_ends_the_cache_and_refuses_what_was_worked_out_before_it,
    the_cache_ends_with_its_history_and_with_its_cell,
}

fn blocks(texts: &[(u64, &str)]) -> impl Iterator<Item = (u64, Vec<u8>)> {
    texts.iter().map(|&(number, text)| (number, text.into()))
}

/// The first three, with a dash for one that it does not give.
fn read(cache: &Cache) -> Outcome<String> {
    (0..3).map(|number| Ok(String::from_utf8(cache.block(number)?.unwrap_or("-".into()))?)).collect()
}

/// Blocks for several transactions. `between` runs once the first is committed.
fn large(between: impl Fn()) -> impl Iterator<Item = (u64, Vec<u8>)> {
    (0..10)
        .inspect(move |number| (*number == 7).then(&between).unwrap_or(()))
        .map(|it| (it, vec![7; 1 << 20]))
}

fn stored_blocks(place: &Place) -> Outcome<i64> {
    place.count("SELECT COUNT(*) FROM documents WHERE kind = 5")
}

fn a_reader_gets_the_blocks_of_its_own_revision_or_none(place: &Place) -> Outcome {
    let store = place.open()?;
    let first = assert_all(&store, "a", &["p(1)"])?;
    assert_eq!(first.cache()?.revision(), None);
    store.replace_cache(&first.cache()?, &first, blocks(&[(0, "a"), (1, "b")]))?;
    let (early, second) = (first.cache()?, assert_all(&store, "a", &["p(2)"])?);
    store.update_cache(&early, &second, blocks(&[(1, "c"), (2, "d")]))?;
    let late = place.open()?.view(&scope("main"))?.cache()?;
    assert_eq!((late.revision(), read(&early)?, read(&late)?), (Some(2), "a--".into(), "acd".into()));
    assert_eq!(store.update_cache(&early, &second, blocks(&[(1, "e")])), Err(Error::Conflict));

    store.replace_cache(&late, &second, blocks(&[(1, "f")]))?;
    assert_eq!([read(&late)?, read(&second.cache()?)?], ["---", "-f-"]);
    assert_eq!((stored_blocks(place)?, store.check()?.faults), (1, Vec::new()));
    Ok(())
}

fn of_two_writers_one_wins_and_nobody_reads_half(place: &Place) -> Outcome {
    let (store, other) = (place.open()?, place.open()?);
    let view = assert_all(&store, "a", &["p(1)"])?;
    let empty = view.cache()?;
    let intrude = || {
        let half = view.cache().expect("it can be read");
        assert_eq!((half.revision(), half.block(0)), (None, Ok(None)));
        for cache in [&empty, &half] {
            assert_eq!(other.replace_cache(cache, &view, blocks(&[(0, "a")])), Err(Error::Conflict));
        }
    };
    store.replace_cache(&empty, &view, large(intrude))?;
    assert!(view.cache()?.block(0)? == Some(vec![7; 1 << 20]));
    Ok(())
}

fn an_erasure_ends_the_cache_and_refuses_what_was_worked_out_before_it(place: &Place) -> Outcome {
    let (store, other) = (place.open()?, place.open()?);
    let before = assert_all(&store, "a", &["p(secret)"])?;
    let erase = || drop(other.erase(&scope("main"), |_| true, |_| true).expect("it is erased"));
    let empty = before.cache()?;
    assert_eq!(store.replace_cache(&empty, &before, large(erase)), Err(Error::Conflict));
    for cache in [empty, before.cache()?] {
        assert_eq!(store.replace_cache(&cache, &before, blocks(&[(0, "secret")])), Err(Error::Conflict));
    }
    assert_eq!(stored_blocks(place)?, 0);

    let record = |view: &View| {
        let mut batch = Batch::default();
        batch.about(Some(view)).put(&Shelf::home("vectors"), "key", "value", None);
        batch.require_unerased(view);
        store.apply(batch)
    };
    let after = store.view(&scope("main"))?;
    assert_eq!([record(&before), record(&after)], [Err(Error::Conflict), Ok(())]);
    Ok(store.replace_cache(&after.cache()?, &after, blocks(&[(0, "a")]))?)
}

fn the_cache_ends_with_its_history_and_with_its_cell(place: &Place) -> Outcome {
    let store = place.open()?;
    let sweep = || place.open_with(|options| options.history = NO_TIME)?.sweep();
    let first = assert_all(&store, "a", &["p(1)"])?;
    store.replace_cache(&first.cache()?, &first, blocks(&[(0, "a")]))?;
    sweep()?;
    assert_eq!(read(&first.cache()?)?, "a--");
    let second = change(&store, |draft| draft.withdraw("a"))?;
    sweep()?;
    assert_eq!(store.replace_cache(&first.cache()?, &first, blocks(&[(0, "a")])), Err(Error::Conflict));
    assert_eq!(stored_blocks(place)?, 0);

    let destroy = || assert_eq!(store.destroy(&scope("main")), Ok(true));
    assert_eq!(store.replace_cache(&second.cache()?, &second, large(destroy)), Err(Error::Dropped));
    assert_eq!(place.count("SELECT COUNT(*) FROM documents")?, 0);
    Ok(())
}
