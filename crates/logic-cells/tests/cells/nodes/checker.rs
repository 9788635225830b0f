//! Judging a history.
//!
//! Each write also appends its id to its cell, so the cell's last list of ids names the one order in which the
//! writes can have happened. A cell is linearizable if a model that runs them in that order gives every reply
//! that was seen, and the order never contradicts the clock. That needs no search, and trusts no revision number.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

pub const OPENING: [i64; 3] = [100; 3];

#[derive(Clone, Copy, Debug, Serialize)]
pub enum Action {
    Read,
    Assert,
    /// An assert that names the revision at which the cell had `after` writes.
    CompareAndSet {
        after: usize,
    },
    /// Does nothing if the balance is short.
    Transfer {
        from: usize,
        to: usize,
        amount: i64,
    },
    /// A proof that calls an upstream tool, and then writes.
    Effect,
}

/// A cell as a proof saw it, before its own write.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct State {
    pub writes: usize,
    pub balances: [i64; 3],
}

#[derive(Clone, Debug, Serialize)]
pub enum Outcome {
    Acknowledged(Option<State>),
    /// With a code that promises that nothing was written.
    Refused(String),
    Unknown,
}

#[derive(Clone, Debug, Serialize)]
pub struct Operation {
    pub id: u64,
    pub cell: usize,
    pub action: Action,
    /// In microseconds, by the clients' one clock.
    pub began: u128,
    pub ended: u128,
    pub outcome: Outcome,
}

impl Operation {
    pub fn is_acknowledged(&self) -> bool {
        matches!(self.outcome, Outcome::Acknowledged(_))
    }

    /// Whether it changes a cell that is in this state, and into what.
    fn applied_to(&self, State { writes, mut balances }: State) -> Option<State> {
        match self.action {
            Action::Read => return None,
            Action::CompareAndSet { after } if after != writes => return None,
            Action::Transfer { from, amount, .. } if balances[from] < amount => return None,
            Action::Transfer { from, to, amount } => {
                balances[from] -= amount;
                balances[to] += amount;
            }
            _ => {}
        }
        Some(State { writes: writes + 1, balances })
    }
}

/// A cell when all is quiet again.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Ending {
    pub order: Vec<u64>,
    pub balances: [i64; 3],
    /// The writes for which the trigger fired, and those for which it should.
    pub fired: Vec<u64>,
    pub due: Vec<u64>,
}

/// The tenant whose calls cost a credit each.
#[derive(Debug, Default, Serialize)]
pub struct Account {
    pub granted: i64,
    pub used: i64,
    pub balance: i64,
    pub purchases: Vec<(u64, Outcome)>,
    pub delivered: Vec<u64>,
}

#[derive(Debug, Default, Serialize)]
pub struct History {
    pub operations: Vec<Operation>,
    pub endings: Vec<Ending>,
    pub account: Account,
    /// How often the upstream heard of an id: from a client's proof, and from a trigger.
    pub effects: BTreeMap<u64, usize>,
    pub triggered_effects: BTreeMap<u64, usize>,
    /// The steps that a schedule took, and those that it should.
    pub ticks: (u64, u64),
    /// Replies that no fault excuses.
    pub surprises: Vec<String>,
}

impl History {
    /// Each starts with its kind.
    pub fn violations(&self) -> Vec<String> {
        let mut found: Vec<_> = self.surprises.iter().map(|it| format!("surprise: {it}")).collect();
        for (cell, ending) in self.endings.iter().enumerate() {
            let operations: Vec<_> = self.operations.iter().filter(|it| it.cell == cell).collect();
            check_cell(&operations, ending, &mut found);
            if ending.fired != ending.due {
                found
                    .push(format!("trigger: cell {cell} fired for {:?}, not {:?}", ending.fired, ending.due));
            }
        }
        for (id, count) in self.effects.iter().chain(&self.triggered_effects).filter(|it| *it.1 > 1) {
            found.push(format!("effect twice: {id} was sent {count} times"));
        }
        let effects = self.operations.iter().filter(|it| matches!(it.action, Action::Effect));
        for unsent in effects.filter(|it| it.is_acknowledged() && self.effects[&it.id] == 0) {
            found.push(format!("lost effect: {unsent:?}"));
        }
        if self.ticks.0 != self.ticks.1 {
            found.push(format!("schedule: {} steps of {}", self.ticks.0, self.ticks.1));
        }
        check_account(&self.account, &mut found);
        found
    }
}

fn check_cell(operations: &[&Operation], ending: &Ending, found: &mut Vec<String>) {
    let by_id: HashMap<_, _> = operations.iter().map(|it| (it.id, *it)).collect();
    let (mut states, mut places) = (vec![State { writes: 0, balances: OPENING }], HashMap::new());
    for (place, id) in ending.order.iter().enumerate() {
        let (before, operation) = (states[place], by_id[id]);
        if places.insert(*id, place).is_some() {
            found.push(format!("write twice: {operation:?}"));
        }
        let after = operation.applied_to(before);
        if after.is_none() || matches!(operation.outcome, Outcome::Refused(_)) {
            found.push(format!("phantom write: {operation:?} on {before:?}"));
        }
        states.push(after.unwrap_or(State { writes: place + 1, ..before }));
    }
    if states[ending.order.len()].balances != ending.balances {
        found.push(format!("balances: {:?}, not {:?}", ending.balances, states.last()));
    }
    // A write's point lies between those of the reads on either side of it.
    let mut points = Vec::new();
    for &operation in operations {
        let (place, seen) = match (places.get(&operation.id), &operation.outcome) {
            (Some(&place), Outcome::Acknowledged(seen)) => (place, *seen),
            (Some(&place), _) => (place, None),
            (None, &Outcome::Acknowledged(Some(seen))) if operation.applied_to(seen).is_none() => {
                (seen.writes, Some(seen))
            }
            (None, Outcome::Acknowledged(_)) => {
                found.push(format!("lost write: {operation:?}"));
                continue;
            }
            (None, _) => continue,
        };
        if seen.is_some() && seen.as_ref() != states.get(place) {
            found.push(format!("wrong reply: {operation:?}, where the model has {:?}", states.get(place)));
        }
        points.push((2 * place + usize::from(places.contains_key(&operation.id)), operation));
    }
    check_clock(points, found);
}

/// Nothing may come before an operation that was acknowledged when it began.
fn check_clock(mut points: Vec<(usize, &Operation)>, found: &mut Vec<String>) {
    points.sort_by_key(|(point, operation)| (*point, operation.began));
    let mut last_begun: Option<&Operation> = None;
    for (_, operation) in points {
        if let Some(stale) = last_begun.filter(|it| operation.is_acknowledged() && operation.ended < it.began)
        {
            found.push(format!("stale: {stale:?} comes before {operation:?}"));
        }
        last_begun = last_begun.filter(|it| it.began > operation.began).or(Some(operation));
    }
}

fn check_account(account: &Account, found: &mut Vec<String>) {
    let Account { granted, used, balance, purchases, delivered } = account;
    let mut unknown = 0;
    for (id, outcome) in purchases {
        match (outcome, delivered.iter().filter(|it| *it == id).count()) {
            (Outcome::Acknowledged(_), 1) | (Outcome::Refused(_), 0) | (Outcome::Unknown, 1) => {}
            (Outcome::Unknown, 0) => unknown += 1,
            (_, count) => found.push(format!("purchase: {id} was {outcome:?}, and delivered {count} times")),
        }
    }
    let (delivered, spent) = (delivered.len() as i64, granted - balance);
    if delivered > spent || *balance < 0 {
        found.push(format!("credit twice: {delivered} purchases took {spent} of {granted} credits"));
    }
    if *used != spent || spent > delivered + unknown {
        found.push(format!(
            "credits lost: {spent} spent and {used} used, for {delivered} + {unknown} purchases"
        ));
    }
}

#[test]
fn a_read_that_misses_an_acknowledged_write_is_stale_unless_they_overlap() {
    let violations = |read_began| {
        let operation = |id, action, began, seen| Operation {
            id,
            cell: 0,
            action,
            began,
            ended: began + 10,
            outcome: Outcome::Acknowledged(seen),
        };
        let before = State { writes: 0, balances: OPENING };
        let operations =
            vec![operation(1, Action::Assert, 0, None), operation(2, Action::Read, read_began, Some(before))];
        let endings = vec![Ending { order: vec![1], balances: OPENING, ..Ending::default() }];
        History { operations, endings, ..History::default() }.violations()
    };
    assert_eq!(violations(5), [""; 0]);
    assert!(violations(15)[0].starts_with("stale"));
}
