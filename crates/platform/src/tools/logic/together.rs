//! Answering many plain reads of one cell on one thread, for a server that has them waiting.

use std::sync::Arc;

use cells_gateway::{Caller, DEFAULT_NAMESPACE, Result, Tool, to_json};
use serde_json::Value;

use super::{Ask, Page, Query};
use crate::Platform;

/// The parameters of a read that needs only its cell as it is now.
const PLAIN: [&str; 9] =
    ["namespace", "prolog", "query", "patterns", "bindings", "limit", "given", "without", "read_only"];

/// A call of a tool that runs a goal, which may turn out only to read.
pub struct Read {
    pub caller: Caller,
    tool: &'static str,
    arguments: Arc<Value>,
}

impl Read {
    /// Whether the tool of this exact name runs a goal.
    pub fn is_made_by(tool: &str) -> bool {
        tool == Query::ABOUT.name || tool == Ask::ABOUT.name
    }

    pub fn of(caller: &Caller, tool: &'static str, arguments: &Arc<Value>) -> Option<Self> {
        let is_plain = arguments.as_object()?.keys().all(|name| PLAIN.contains(&name.as_str()));
        (is_plain && Self::is_made_by(tool)).then(|| Self {
            caller: caller.clone(),
            tool,
            arguments: arguments.clone(),
        })
    }

    pub fn namespace(&self) -> &str {
        self.arguments["namespace"].as_str().unwrap_or(DEFAULT_NAMESPACE)
    }
}

impl Platform {
    /// Gives the reply of each read, as [`Self::call`] would. One that writes, calls a tool, runs long, fails, is cancelled or
    /// names another cell than the first gets nothing, has done nothing, and is for [`Self::call`].
    pub fn read_together(&self, reads: Vec<Read>) -> Vec<Option<Result<Value>>> {
        let mut replies: Vec<_> = reads.iter().map(|_| None).collect();
        let admit = |(seat, read): (usize, Read)| {
            let (ticket, mut input) = self.ticket::<Query>(
                &read.caller,
                self.find(read.tool).ok()?,
                Value::clone(&read.arguments),
            )?;
            input.read_only |= read.tool == Ask::ABOUT.name;
            Some((seat, ticket, input.namespace.clone(), input.into_request(read.tool).ok()?))
        };
        let wanted = reads.into_iter().enumerate().filter(|(_, read)| !read.caller.cancel.is_cancelled());
        let admitted: Vec<_> = wanted.filter_map(admit).collect();
        let opened = admitted.iter().filter_map(|(seat, ticket, namespace, query)| {
            Some(((*seat, ticket), (namespace.cell_at(&ticket.call(), Default::default()).ok()?, query)))
        });
        let (tickets, queries): (Vec<_>, Vec<_>) = opened.unzip();
        for ((seat, ticket), answers) in tickets.into_iter().zip(cells_cell::read_together(&queries)) {
            let page = |answers| to_json(&Page::new(answers, ticket.call().budget));
            replies[seat] = answers.map(|answers| ticket.settle(answers.map(page)));
        }
        replies
    }
}
