//! The builtins of tabling. Those with a `$` serve `library/tables.pl` and the doors of predicates.

use super::number;
use super::watch::Watch;
use crate::builtins::{Builtin, builtins};
use crate::database::Scope;
use crate::machine::{Cell, Machine, Outcome};

pub const BUILTINS: &[Builtin] = builtins![
    "$tabled" / 1 called => tabled,
    "$table_add" / 2 called => |m, [table, answer]| m.with_tables(|tables, m| tables.add(m, table, answer, false)),
    "$table_put" / 2 => |m, [table, answer]| m.with_tables(|tables, m| tables.add(m, table, answer, true)),
    "$watch_enter" / 2 called => |m, [goal, position]| Watch::enter(m, goal, position),
    "$watch_leave" / 2 called => |m, [outer, answer]| m.with_tables(|tables, m| tables.watch.leave(m, outer, answer)),
    "$watch_is_new" / 2 => |m, [root, answer]| m.with_tables(|tables, m| tables.watch.is_new(m, number(root), answer)),
    "abolish_all_tables" / 0 => |m, []| abolish(m, None),
    "abolish_table_subgoals" / 1 => |m, [goal]| abolish(m, Some(goal)),
];

fn tabled(m: &mut Machine, [goal]: [Cell; 1]) -> Outcome {
    let functor = goal.functor().ok_or_else(|| m.expected("callable", goal))?;
    let predicate = m.predicate(Scope::Program, functor);
    m.with_tables(|tables, m| match m.database[predicate].properties.table {
        Some(_) => tables.call(m, predicate, goal),
        None => tables.call_watched(m, predicate, goal),
    })
}

fn abolish(m: &mut Machine, goal: Option<Cell>) -> Outcome {
    let functor = goal.map(|goal| goal.functor().ok_or_else(|| m.expected("callable", goal))).transpose()?;
    m.with_tables(|tables, m| {
        tables.abolish(m, |predicate, _| functor.is_none_or(|only| only == m.database[predicate].functor))
    });
    Ok(true)
}
