//! A cell's alarm, as two processes share it.

use std::sync::mpsc::channel;
use std::time::Duration;

use cells_store::{Alarm, Batch, Store, View, now};

use crate::support::{Outcome, Place, assert_all, scope};

on_both!(an_alarm_goes_to_one_visitor_and_no_cause_for_a_visit_is_lost);

fn ring(store: &Store, view: &View) -> Outcome {
    let mut batch = Batch::default();
    batch.about(Some(view)).ring();
    Ok(store.apply(batch)?)
}

fn claim(store: &Store) -> Outcome<Alarm> {
    let alarm = store.alarms(&[], 9)?.pop().ok_or("there is no alarm")?;
    assert!(alarm.due <= now() && store.claim(&alarm)?);
    Ok(alarm)
}

fn an_alarm_goes_to_one_visitor_and_no_cause_for_a_visit_is_lost(place: &Place) -> Outcome {
    let (store, other) = (place.open()?, place.open()?);
    let first = assert_all(&store, "a", &["p(1)"])?;
    assert!(store.alarms(&[], 9)?.is_empty());
    ring(&store, &first)?;
    assert!(store.alarms(&[&scope("of the same owner")], 9)?.is_empty());

    // A ring during a visit brings another, and does not take the cell from its visitor.
    let rival = other.alarms(&[], 9)?.remove(0);
    let alarm = claim(&store)?;
    ring(&other, &first)?;
    store.renew(&alarm)?;
    assert!(!other.claim(&rival)?);
    other.release(&rival, None, None)?;
    store.release(&alarm, None, None)?;

    // So does a commit that the visitor has not seen.
    let alarm = claim(&other)?;
    let second = assert_all(&store, "a", &["p(2)"])?;
    other.release(&alarm, None, Some(&first))?;
    store.release(&claim(&store)?, None, Some(&second))?;
    assert!(store.alarms(&[], 9)?.is_empty());

    let (sender, woken) = channel();
    let _subscription = other.subscribe_to_alarms(move || _ = sender.send(()));
    woken.recv()?;
    assert_all(&store, "a", &["p(3)"])?;
    // Without news, it would look again only after five seconds.
    woken.recv_timeout(Duration::from_secs(4))?;
    let later = now() + 1_000_000_000;
    other.release(&claim(&other)?, Some(later), None)?;
    assert_all(&store, "a", &["p(4)"])?;
    assert_eq!(store.alarms(&[], 9)?.iter().map(|alarm| alarm.due).collect::<Vec<_>>(), [later]);
    Ok(())
}
