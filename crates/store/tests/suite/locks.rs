//! How the writes that share a transaction keep clear of other processes' locks, on PostgreSQL.

use cells_store::{Batch, Error, Shelf, View};

use crate::support::*;

/// Fails a write to `table` by a transaction that has already written a record, and counts that in `refusals`.
fn refuse_after_a_record(place: &Place, table: &str, error: &str) -> Outcome {
    place.tamper(&format!(
        "CREATE SEQUENCE refusals;
         CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN
           IF EXISTS (SELECT FROM cells.records WHERE age(xmin) <= 0) THEN
             PERFORM nextval('refusals');
             RAISE {error};
           END IF;
           RETURN NEW;
         END$$;
         CREATE TRIGGER refuse BEFORE INSERT OR UPDATE ON cells.{table} FOR EACH ROW EXECUTE FUNCTION refuse()"
    ))
}

fn claim(key: &str, about: Option<&View>) -> Batch {
    let mut batch = Batch::default();
    batch.about(about).put_if(&Shelf::home("keys"), key, "", None, None);
    batch
}

#[test]
fn a_group_locks_a_cell_before_the_records_about_it() -> Outcome {
    let Some(place) = Place::postgres()? else { return Ok(()) };
    let store = place.open()?;
    let view = assert_all(&store, "test", &["p(1)"])?;
    refuse_after_a_record(&place, "cells", "raise_exception")?;
    let locks: [fn(&mut Batch, &View); 3] =
        [Batch::require, Batch::require_unerased, |batch, view| batch.about(Some(view)).ring()];
    for (n, lock) in locks.into_iter().enumerate() {
        let mut locking = Batch::default();
        lock(&mut locking, &view);
        assert_eq!(store.apply_each(vec![claim(&n.to_string(), Some(&view)), locking]), [Ok(()), Ok(())]);
    }
    Ok(())
}

#[test]
fn a_group_that_deadlocks_is_written_job_by_job() -> Outcome {
    let Some(place) = Place::postgres()? else { return Ok(()) };
    let store = place.open()?;
    refuse_after_a_record(&place, "records", "deadlock_detected")?;
    let group = ["a", "a", "b"].map(|key| claim(key, None));
    assert_eq!(store.apply_each(group.into()), [Ok(()), Err(Error::RecordChanged), Ok(())]);
    // The first job fails, so the deadlock comes when each has a savepoint.
    let group = ["a", "c", "d"].map(|key| claim(key, None));
    assert_eq!(store.apply_each(group.into()), [Err(Error::RecordChanged), Ok(()), Ok(())]);
    assert_eq!(place.count("SELECT last_value FROM refusals")?, 2);
    Ok(())
}

#[test]
fn a_lone_job_that_deadlocks_is_tried_three_times() -> Outcome {
    let Some(place) = Place::postgres()? else { return Ok(()) };
    let store = place.open()?;
    refuse_after_a_record(&place, "records", "deadlock_detected")?;
    let mut both = claim("a", None);
    both.extend(claim("b", None));
    assert_eq!(store.apply(both), Err(Error::Deadlock));
    assert_eq!(place.count("SELECT last_value FROM refusals")?, 3);
    assert_eq!(place.count("SELECT COUNT(*) FROM cells.records")?, 0);
    Ok(())
}
