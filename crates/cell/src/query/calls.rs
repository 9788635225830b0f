//! A proof's calls of tools: sent through the gateway, given receipts, and recorded so that none is sent twice.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use cells_store::Draft;
use cells_syntax::{Term, TermRef, error_message};
use foldhash::HashMap;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::Plan;
use crate::threads::lock;
use crate::{
    Cell, Code, Dispatched, Error, FailedCall, Limits, ProofCall, Query, Result, Rights, SentCall, ToolCalls,
    ToolReply, ToolRequest, admission, stored,
};

/// The bytes of arguments and results that one proof may record.
const MOST_RECORDED: usize = 64 << 20;
const MOST_LISTED: usize = 100;
const CACHE_ENTRIES: usize = 10_000;
const CACHE_BYTES: usize = 16 << 20;

/// A question of the `call_tool` family, and what the proof was told.
pub type Exchange = (Term, Term);

#[derive(Clone)]
pub struct Made {
    pub exchange: Exchange,
    tool: String,
    credits: u64,
    acted: bool,
    failed: Vec<FailedCall>,
    pub receipt: Option<String>,
    /// The certificate of the query that it ran, and those of the rules that that one exercised.
    pub certificate: Option<String>,
    pub rules: Vec<String>,
}

impl Made {
    /// A question that was answered with no call.
    fn unsent(question: TermRef<'_>, answer: Term) -> Self {
        Self {
            exchange: (question.to_term(), answer),
            tool: tool_name(question),
            credits: 0,
            acted: false,
            failed: Vec::new(),
            receipt: None,
            certificate: None,
            rules: Vec::new(),
        }
    }

    fn refused(question: TermRef<'_>, error: &Error) -> Self {
        let envelope = Term::list([pair("credits", Term::int(0))]);
        let made = Self::unsent(question, Term::compound("done", [marker(error), envelope]));
        Self { failed: failures(&made.tool, error), ..made }
    }

    fn size(&self) -> usize {
        self.exchange.0.bytes().len() + self.exchange.1.bytes().len()
    }

    fn as_sent(&self) -> Option<SentCall> {
        Some(SentCall { tool: self.tool.clone(), receipt: self.receipt.clone().filter(|_| self.acted)? })
    }
}

/// The calls of one proof.
#[derive(Default)]
pub struct Calls {
    pub made: Vec<Arc<Made>>,
    /// The cell that was asked, and those that are being consulted.
    pub cells: Vec<String>,
    may_act: bool,
    budget: Option<Arc<AtomicU64>>,
    sent: Arc<Mutex<Sent>>,
    /// In a replay, what the first run was told.
    recorded: Option<VecDeque<Exchange>>,
    size: usize,
}

impl Calls {
    pub fn of(cell: &Cell<'_>, query: &Query) -> Self {
        let is_what_if = !query.given.is_empty() || !query.without.is_empty() || query.diff;
        Self {
            may_act: !(query.read_only || is_what_if || query.as_of.is_some() || query.cursor.is_some()),
            budget: query.credits.map(|credits| Arc::new(credits.into())),
            sent: cell.sent.clone(),
            ..Self::default()
        }
    }

    pub fn replaying(exchanges: &[Exchange]) -> Self {
        Self { recorded: Some(exchanges.iter().cloned().collect()), ..Self::default() }
    }

    /// For another proof that only reads, on the same budget.
    pub fn beside(&self) -> Self {
        Self { budget: self.budget.clone(), ..Self::default() }
    }

    pub fn is_question(question: TermRef<'_>) -> bool {
        request(question).is_some() || question.matches::<2>("call_failed").is_some()
    }

    pub fn summary(&self) -> ToolCalls {
        ToolCalls {
            count: self.made.len(),
            credits: self.made.iter().map(|made| made.credits).sum(),
            sent: self.made.iter().filter_map(|made| made.as_sent()).take(MOST_LISTED).collect(),
            failed: self.made.iter().flat_map(|made| &made.failed).take(MOST_LISTED).cloned().collect(),
        }
    }

    /// Answers a question of the family, from the cell whose rule asks it.
    pub fn answer(
        &mut self,
        cell: &Cell<'_>,
        draft: &Draft,
        question: TermRef<'_>,
        limits: &Limits,
    ) -> Result<Term> {
        cell.check_cancelled()?;
        if let Some(recorded) = &mut self.recorded {
            let next = recorded.pop_front().filter(|(asked, _)| asked.as_ref() == question);
            let strayed = || Error::new(Code::Conflict, "the replay made a call that the query did not");
            return next.map(|(_, answer)| answer).ok_or_else(strayed);
        }
        let earlier = lock(&self.sent).reuse(question)?;
        let made = match earlier {
            Some(made) => made,
            None => Arc::new(self.make(cell, draft, question, limits)?),
        };
        if let Some(budget) = &self.budget {
            budget.store(budget.load(Ordering::Relaxed).saturating_sub(made.credits), Ordering::Relaxed);
        }
        lock(&self.sent).latest.push(made.clone());
        self.made.push(made.clone());
        self.size += made.size() + size_of::<Made>();
        if self.size > MOST_RECORDED {
            let message = format!("the query's tool calls and results passed {} MiB", MOST_RECORDED >> 20);
            return Err(Error::new(Code::LimitExceeded, message).with("limit", "tool_results"));
        }
        cell.check_cancelled().map(|()| made.exchange.1.clone())
    }

    fn make(&self, cell: &Cell<'_>, draft: &Draft, question: TermRef<'_>, limits: &Limits) -> Result<Made> {
        let Some(request) = request(question) else { return Ok(Made::refused(question, &raised(question))) };
        let Some(gate) = cell.caller.gate.clone() else {
            let error =
                Error::new(Code::UnknownTool, "this request came through no gateway, so it has no tools");
            return Ok(Made::refused(question, &error));
        };
        // `Cell:Goal` is a read.
        let may_act = self.may_act && self.cells.len() == 1;
        let rights = if may_act { cell.caller.rights } else { Rights::Read };
        let key = question.matches::<2>("call_tool_cached");
        let key = key.map(|_| (cell.caller.agent.clone(), rights, question.to_term()));
        if let Some(hit) = key.as_ref().and_then(|key| lock(&cell.slot.results).entries.get(key).cloned()) {
            return Ok(hit);
        }
        let credits = self.budget.as_ref().map_or(u64::MAX, |budget| budget.load(Ordering::Relaxed));
        let call = ProofCall { request, cells: &self.cells, may_act, credits };
        let Dispatched { reply, credits, acted } = cell.slot.suspended(|| gate.clone().dispatch(&call))?;

        let mut made = Made { credits, acted, ..Made::unsent(question, Term::atom("none")) };
        let (value, failure) = match reply {
            Ok(ToolReply::Inline(query)) => {
                return Ok(match inline(&query, draft, limits) {
                    Ok(answer) => Made::unsent(question, answer),
                    Err(error) => Made::refused(question, &error),
                });
            }
            Ok(ToolReply::Value { value, certificate, failed }) => {
                (made.certificate, made.failed) = (certificate, failed);
                (value, None)
            }
            Err(error) => {
                made.failed = failures(&made.tool, &error);
                (marker(&error), Some(error.code))
            }
        };
        made.rules = made.certificate.iter().flat_map(|id| cell.rules_behind(id)).collect();
        let (receipt, records) = cell.certify_call(draft.view(), &made, value.as_ref(), credits, failure)?;
        gate.keep(records);

        let key = key.filter(|_| failure.is_none() && made.failed.is_empty());
        let (name, digest) = (if key.is_some() { "kept" } else { "done" }, fingerprint(value.bytes()));
        let answer = |credits: u64| {
            let envelope = Term::list([
                pair("cache_ref", Term::atom(&digest)),
                pair("credits", Term::int(credits.try_into().unwrap_or(i64::MAX))),
                pair("ctc", Term::atom(&receipt)),
            ]);
            (question.to_term(), Term::compound(name, [value.as_ref(), envelope.as_ref()]))
        };
        made.receipt = Some(receipt.clone());
        if let Some(key) = key {
            let free = Made { exchange: answer(0), credits: 0, acted: false, ..made.clone() };
            lock(&cell.slot.results).insert(key, free);
        }
        Ok(Made { exchange: answer(credits), ..made })
    }
}

fn request(question: TermRef<'_>) -> Option<ToolRequest<'_>> {
    if let Some([tool, arguments]) = question.matches("call_tool").or(question.matches("call_tool_cached")) {
        Some(ToolRequest::Tool { tool, arguments })
    } else if let Some([tool, arguments, namespace]) = question.matches("call_tool_into") {
        Some(ToolRequest::Into { tool, arguments, namespace })
    } else {
        question.matches("call_ns").map(|[namespace, goal, limit]| ToolRequest::Goal {
            namespace,
            goal,
            limit,
        })
    }
}

/// The cause in `call_failed(Tool, Cause)`, by which a proof reports what went wrong on its side.
fn raised(question: TermRef<'_>) -> Error {
    let cause = question.args().last().unwrap_or(question);
    match cause.matches("thrown") {
        Some([ball]) if super::failure::unknown_predicate(ball).is_some() => {
            Error::new(Code::UnknownPredicate, error_message(ball))
        }
        Some([ball]) => Error::new(Code::Exception, error_message(ball)),
        None => Error::new(Code::TooDeep, "queries of this cell are nested too deeply"),
    }
}

fn tool_name(question: TermRef<'_>) -> String {
    let first = question.args().next().unwrap_or(question);
    let mut name = first.as_atom().map_or_else(|| first.to_string(), String::from);
    name.truncate(name.floor_char_boundary(256));
    if question.matches::<3>("call_ns").is_some() { format!("call_ns({name})") } else { name }
}

/// `inline(Row, Goal, Limit)`, where a row pairs each variable's name with the variable.
fn inline(query: &Query, draft: &Draft, limits: &Limits) -> Result<Term> {
    let plan = Plan::new(query, &stored::syntax(draft.settings())?, limits, 0)?;
    let [template, goal] = plan.parts();
    admission::screen_goal(draft, goal)?;
    let mut row: Vec<_> = plan.variables().into_iter().zip(template.args()).collect();
    row.sort_by(|a, b| a.0.cmp(&b.0));
    let row = Term::list(row.iter().map(|(name, variable)| pair(name, variable.to_term())));
    let limit = Term::int(plan.take.try_into().unwrap_or(i64::MAX));
    Ok(Term::compound("inline", [row, goal.to_term(), limit]))
}

fn pair(key: &str, value: Term) -> Term {
    Term::compound("-", [Term::atom(key), value])
}

fn marker(error: &Error) -> Term {
    Term::compound("error", [Term::atom(&error.code.name()), Term::atom(&error.message)])
}

fn failures(tool: &str, error: &Error) -> Vec<FailedCall> {
    let failed = || FailedCall { tool: tool.into(), code: error.code.name(), message: error.message.clone() };
    (error.code != Code::NotFound).then(failed).into_iter().collect()
}

/// A name that only equal content shares.
pub fn fingerprint(content: &[u8]) -> String {
    let start = Sha256::digest(content).first_chunk().copied().unwrap_or_default();
    format!("{:032x}", u128::from_be_bytes(start))
}

/// The calls of one request, over all the attempts that conflicts force on it.
#[derive(Default)]
pub struct Sent {
    latest: Vec<Arc<Made>>,
    /// What earlier attempts sent, and this one has yet to ask for.
    earlier: HashMap<Term, VecDeque<Arc<Made>>>,
    acted_before: bool,
}

impl Sent {
    pub fn credits(&self) -> u64 {
        self.latest.iter().map(|made| made.credits).sum()
    }

    pub fn start_again(&mut self) {
        for made in self.latest.drain(..).rev() {
            self.acted_before |= made.acted;
            self.earlier.entry(made.exchange.0.clone()).or_default().push_front(made);
        }
    }

    fn reuse(&mut self, question: TermRef<'_>) -> Result<Option<Arc<Made>>> {
        if self.earlier.is_empty() {
            return Ok(None);
        }
        match self.earlier.get_mut(&question.to_term()).and_then(VecDeque::pop_front) {
            None if self.acted_before => Err(diverged()),
            made => Ok(made),
        }
    }

    /// Refuses an attempt that does not account for every effect of the earlier ones.
    pub fn check_all_reused(&self) -> Result<()> {
        if self.earlier.values().flatten().any(|made| made.acted) { Err(diverged()) } else { Ok(()) }
    }

    /// Adds to an error the calls that stay sent.
    pub fn list_in(&self, error: Error) -> Error {
        let all = self.latest.iter().chain(self.earlier.values().flatten());
        let sent: Vec<SentCall> = all.filter_map(|made| made.as_sent()).collect();
        if sent.is_empty() || error.details.contains_key("sent") {
            return error;
        }
        let stay = format!("{} of its tool calls had already been sent, and stay sent", sent.len());
        let hint = error.hint.as_ref().map_or(stay.clone(), |hint| format!("{stay}; {hint}"));
        error.hint(hint).with("sent", json!(sent[..sent.len().min(MOST_LISTED)]))
    }
}

fn diverged() -> Error {
    Error::new(
        Code::Conflict,
        "the cell changed while the query ran, and the query would now make other calls",
    )
}

/// The agent and the rights that policy judged, and the question.
type Key = (String, Rights, Term);

/// What `call_tool_cached` has fetched for one cell since it woke. The oldest goes first.
#[derive(Default)]
pub struct Results {
    entries: HashMap<Key, Made>,
    order: VecDeque<Key>,
    size: usize,
}

impl Results {
    fn insert(&mut self, key: Key, made: Made) {
        if self.entries.contains_key(&key) {
            return;
        }
        self.size += made.size();
        self.order.push_back(key.clone());
        self.entries.insert(key, made);
        while (self.size > CACHE_BYTES || self.order.len() > CACHE_ENTRIES)
            && let Some(oldest) = self.order.pop_front()
        {
            self.size -= self.entries.remove(&oldest).map_or(0, |made| made.size());
        }
    }
}
