//! Answering many reads of one cell on one thread, for a server that has them waiting.

use std::sync::Arc;

use cells_gateway::{Budget, Caller, DEFAULT_NAMESPACE, Result, Ticket, Tool, to_json};
use serde_json::Value;

use crate::reactor::Invoke;
use crate::tools::logic::{Ask, Page, Query};
use crate::{Platform, Services};

/// A call of a tool that runs a goal, which may turn out only to read.
pub struct Read {
    pub caller: Caller,
    pub budget: Budget,
    pub tool: &'static str,
    pub arguments: Arc<Value>,
}

impl Read {
    /// The most that are worth answering at once.
    pub const MOST: usize = cells_cell::LONGEST_PIPELINE;

    /// Whether the tool of this exact name runs a goal.
    pub fn is_made_by(tool: &str) -> bool {
        [Query::ABOUT.name, Ask::ABOUT.name, Invoke::ABOUT.name].contains(&tool)
    }

    /// The parameter that says which cell such a call reads, and its value.
    pub fn target<'a>(tool: &str, arguments: &'a Value) -> (&'static str, &'a str) {
        let parameter = if tool == Invoke::ABOUT.name { "slug" } else { "namespace" };
        (parameter, arguments[parameter].as_str().unwrap_or(DEFAULT_NAMESPACE))
    }
}

enum Input {
    Goal(Box<Query>),
    Rule(Invoke),
}

impl Platform {
    /// Gives the reply of each read, as [`Self::call`] would. One that writes, calls a tool, runs long, fails, is
    /// cancelled, looks back or names another cell than the first gets nothing, has done nothing, and is for
    /// [`Self::call`].
    pub fn read_together(&self, reads: Vec<Read>) -> Vec<Option<Result<Value>>> {
        let (tickets, inputs): (Vec<_>, Vec<_>) = reads.iter().map(|read| self.admit(read).unzip()).unzip();
        // Every read arrived before the rule is looked up, so one lookup serves them all.
        let mut last_served = None;
        let open = |(seat, input): (usize, Option<Input>)| {
            let ticket = tickets[seat].as_ref()?;
            let (served, asked) = match input? {
                Input::Goal(query) => (None, query.open(&ticket.call(), reads[seat].tool).ok()?),
                Input::Rule(invoke) => {
                    let (cell, served) = invoke.find(&ticket.call(), last_served.as_ref()).ok()?;
                    let query = invoke.into_query(last_served.insert(served)).ok()?;
                    (last_served.clone(), (cell, query))
                }
            };
            Some(((seat, ticket, served), asked))
        };
        let (seats, asked): (Vec<_>, Vec<_>) = inputs.into_iter().enumerate().filter_map(open).unzip();
        let mut replies: Vec<_> = reads.iter().map(|_| None).collect();
        for ((seat, ticket, served), answers) in seats.into_iter().zip(cells_cell::read_together(&asked)) {
            let reply = |answers| match served.as_deref() {
                Some(served) => served.reply(&answers),
                None => Ok(to_json(&Page::new(answers, reads[seat].budget))),
            };
            replies[seat] = answers.map(|answers| ticket.settle(answers.and_then(reply)));
        }
        replies
    }

    fn admit(&self, read: &Read) -> Option<(Ticket<Services>, Input)> {
        let Read { caller, budget, tool, arguments } = read;
        let entry =
            self.find(tool).ok().filter(|_| Read::is_made_by(tool) && !caller.cancel.is_cancelled())?;
        let arguments = Value::clone(arguments);
        if *tool == Invoke::ABOUT.name {
            let (ticket, invoke) = self.ticket(caller, *budget, entry, arguments)?;
            return Some((ticket, Input::Rule(invoke)));
        }
        let (ticket, mut query) = self.ticket::<Box<Query>>(caller, *budget, entry, arguments)?;
        query.read_only |= *tool == Ask::ABOUT.name;
        Some((ticket, Input::Goal(query)))
    }
}
