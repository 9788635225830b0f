//! A cell's alarm: when it next needs a visit, kept in the row that its commits update anyway.
//!
//! The column `alarm` is that time. `armed` is [`ARMED`] if a commit makes the alarm due. During a visit it is the
//! visitor's even token, plus one once the alarm has been rung again, and `alarm` is when the claim lapses.
//!
//! A claim only spares others the work. What a visitor does must stay correct without it, whatever the clocks say.

use std::sync::atomic::Ordering::Relaxed;

use super::{Scope, View};
use crate::seal::{Name, random_id};
use crate::sql::{Connection, Param, params};
use crate::{Result, Store, Subscription, Time, is_ahead, now};

pub(super) const ARMED: i64 = 1;
/// The name under which an alarm that has come due is announced.
pub(super) const ALARMS: Name = [0; 16];
/// A claim that is not renewed, as when its process was killed, ends after this long.
const TERM: Time = 3_000_000;

/// The alarm of one cell, as one would-be visitor knows it.
#[derive(Clone, Debug)]
pub struct Alarm {
    pub scope: Scope,
    pub cell: i64,
    pub due: Time,
    token: i64,
}

impl Store {
    /// The `limit` earliest alarms, due or not, without those of the owners of `apart`.
    pub fn alarms(&self, apart: &[&Scope], limit: usize) -> Result<Vec<Alarm>> {
        // If all alarms now lie far ahead, there may be no write to notice it.
        if is_ahead(self.shared.swept.load(Relaxed)) {
            self.sweep_if_due();
        }
        let owners: Vec<Name> = apart.iter().map(|scope| scope.owner(&self.shared.key)).collect();
        let others: String = (1..=owners.len()).map(|n| format!(" AND owner <> ?{n}")).collect();
        let select = format!(
            "SELECT name, scope, id, alarm FROM cells WHERE alarm < {}{others} ORDER BY alarm LIMIT {limit}",
            Time::MAX
        );
        let rows =
            self.shared.database.query(&select, &owners.iter().map(Param::from).collect::<Vec<_>>())?;
        let alarms = rows.into_iter().map(|mut row| {
            let token = (random_id() & i64::MAX & !1) | 2;
            Ok(Alarm { scope: self.shared.open_scope(&mut row)?, cell: row.int(2), due: row.int(3), token })
        });
        alarms.collect()
    }

    /// Calls `wake`, which may not block, when a commit or a ring in any process may have made an alarm due.
    pub fn subscribe_to_alarms(&self, wake: impl Fn() + Send + 'static) -> Subscription {
        self.subscribe_to(None, ALARMS, Box::new(wake))
    }

    /// Takes a due alarm for a visit, and says whether this came first.
    pub fn claim(&self, alarm: &Alarm) -> Result<bool> {
        let Alarm { cell, token, .. } = *alarm;
        self.shared.transact(cell, move |sql| {
            let claim = "UPDATE cells SET armed = ?2, alarm = ?4 WHERE id = ?1 AND alarm <= ?3";
            sql.post(claim, params![cell, token, now(), now() + TERM])
        })?;
        let held = "SELECT id FROM cells WHERE id = ?1 AND armed - ?2 IN (0, 1)";
        Ok(self.shared.database.one(held, params![cell, token])?.is_some())
    }

    /// Keeps a claim for a few seconds more.
    pub fn renew(&self, alarm: &Alarm) -> Result<()> {
        let Alarm { cell, token, .. } = *alarm;
        self.shared.transact(cell, move |sql| {
            let renew = "UPDATE cells SET alarm = ?3 WHERE id = ?1 AND armed - ?2 IN (0, 1)";
            sql.post(renew, params![cell, token, now() + TERM])
        })
    }

    /// Ends a visit. The alarm is next due at `next`, or as soon as the cell is no longer as in `until_changed`.
    pub fn release(&self, alarm: &Alarm, next: Option<Time>, until_changed: Option<&View>) -> Result<()> {
        let Alarm { cell, token, .. } = *alarm;
        let next =
            next.into_iter().chain(until_changed.and_then(View::next_expiry)).min().unwrap_or(Time::MAX);
        let (armed, seen) = until_changed.map_or((0, u64::MAX), |view| (ARMED, view.revision()));
        self.shared.transact(cell, move |sql| {
            let release = "UPDATE cells SET armed = ?3,
                alarm = CASE WHEN armed = ?2 AND revision <= ?4 THEN ?5 ELSE ?6 END
                WHERE id = ?1 AND armed - ?2 IN (0, 1)";
            sql.post(release, params![cell, token, armed, seen, next, now()])
        })
    }
}

/// Makes a cell's alarm due now, or at the end of the visit that is under way.
pub(crate) fn ring(sql: &mut dyn Connection, cell: i64) -> Result<()> {
    let ring = "UPDATE cells SET armed = armed | 1,
        alarm = CASE WHEN armed <= 1 AND alarm > ?2 THEN ?2 ELSE alarm END WHERE id = ?1";
    sql.announce(ALARMS);
    sql.post(ring, params![cell, now()])
}

/// Makes every alarm due, since those that were set before the clock went back would come that much too late.
pub(crate) fn ring_all(sql: &mut dyn Connection) -> Result<()> {
    sql.announce(ALARMS);
    sql.post("UPDATE cells SET alarm = ?1 WHERE alarm > ?1 AND alarm < 9223372036854775807", params![now()])
}
