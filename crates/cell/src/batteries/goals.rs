//! The batteries that a query's own goal asks for: by `require/1`, or by calling what only one battery defines.
//!
//! Nothing has run when they are found. The query stops with an error that lists them, and is asked again with them.

use cells_analysis::walk;
use cells_store::{Batch, Draft};
use cells_syntax::{Indicator, Term, TermRef, View, builtins, clause_parts};
use serde_json::Value;

use super::install::{installed, new_ids};
use super::{is_same_id, system};
use crate::admission::screen_rule;
use crate::query::{Cursor, Plan, is_defined};
use crate::write::{Reading, Transaction};
use crate::{Answers, Cell, Code, Error, Query, Result, Rights};

const REQUIRE: [&str; 3] = ["require", "consult", "use_battery"];
/// The detail of an error that lists the batteries with which the query can be asked.
const WANTED: &str = "requires";

/// The ids that `require/1` or a synonym names. To `consult/1`, what could not be an id is a file.
pub(crate) fn required_by(goal: TermRef<'_>) -> Option<Vec<String>> {
    let [ids] = REQUIRE.iter().find_map(|name| goal.matches(name))?;
    let id = |term: TermRef<'_>| match term.view() {
        View::Atom(id) | View::String(id) => super::Battery::check_id(id).ok().map(|()| id.to_owned()),
        _ => None,
    };
    // Without quotes, an id such as d20-combat reads as a term.
    let unquoted =
        |term: TermRef<'_>| term.matches::<2>("-").and_then(|_| id(Term::atom(&term.to_string()).as_ref()));
    let ids = ids.list_items().unwrap_or_else(|| vec![ids]);
    ids.into_iter().map(|term| id(term).or_else(|| unquoted(term))).collect()
}

/// What a plan's goal calls that is neither the cell's, nor built in, nor defined by the plan itself.
fn undefined(draft: &Draft, plan: &Plan) -> Vec<Indicator> {
    let mut missing = Vec::new();
    walk(plan.parts()[1], &|predicate| is_defined(draft, predicate), |call| {
        if call.under != cells_analysis::Under::OtherCell
            && let Some((name, arity)) = call.goal.functor()
            && builtins::find(name, arity as u32).is_none()
        {
            missing.extend(call.goal.indicator().filter(|predicate| !is_defined(draft, predicate)));
        }
    });
    if !missing.is_empty() {
        let goals = plan.setup.iter().chain([&plan.goal]).flat_map(|goal| goal.as_ref().subterms());
        let made: Vec<Indicator> = goals.flat_map(defined_by).collect();
        missing.retain(|predicate| !made.contains(predicate));
    }
    missing
}

fn defined_by(goal: TermRef<'_>) -> Vec<Indicator> {
    let Some(argument) = goal.args().next() else { return Vec::new() };
    match goal.functor() {
        Some(("assert" | "asserta" | "assertz" | "retractall", 1)) => {
            Vec::from_iter(clause_parts(argument).0.indicator())
        }
        Some(("dynamic", 1)) => {
            let declared = cells_syntax::declarations(goal).and_then(Result::ok).unwrap_or_default();
            declared.into_iter().map(|(predicate, _)| predicate).collect()
        }
        _ => Vec::new(),
    }
}

/// Whether [`prepare`] may have anything to do.
pub(crate) fn concerns(draft: &Draft, plan: &Plan) -> bool {
    !undefined(draft, plan).is_empty()
}

/// Puts `true` in place of each `require/1`, or fails if the goal needs batteries that the draft lacks.
pub(crate) fn prepare(cell: &Cell<'_>, draft: &mut Draft, mut plan: Plan) -> Result<Plan> {
    let missing = undefined(draft, &plan);
    if missing.is_empty() {
        return Ok(plan);
    }
    let (registry, mut named) = (&cell.cells.settings.batteries, Vec::new());
    let [row, goal] = plan.parts();
    let goal = Term::build(|out| {
        let mut open = vec![goal];
        while let Some(goal) = open.pop() {
            let is_battery = |ids: &Vec<String>| {
                goal.matches::<1>("consult").is_none() || ids.iter().all(|id| registry.find(id).is_ok())
            };
            let is_missing = goal.indicator().is_some_and(|predicate| missing.contains(&predicate));
            if let Some(("," | ";" | "->" | "*->", 2) | ("\\+", 1)) = goal.functor() {
                out.node(goal);
                open.extend(goal.args().collect::<Vec<_>>().into_iter().rev());
            } else if let Some(ids) = required_by(goal).filter(|ids| is_missing && is_battery(ids)) {
                named.extend(ids);
                out.atom("true");
            } else {
                out.term(goal);
            }
        }
    });
    plan.goal = Term::compound("-", [row, goal.as_ref()]);

    let (asked, installed) = (cell.resolve(&named)?, installed(draft)?);
    let lacks = |id: &str| system::module(id).is_none() && !installed.iter().any(|it| is_same_id(&it.id, id));
    let mut wanted: Vec<String> = asked.iter().map(|it| it.id.clone()).filter(|id| lacks(id)).collect();
    for predicate in missing.iter().filter(|&it| !asked.iter().any(|battery| battery.defines(it))) {
        if let [only] = &registry.providers(predicate)[..]
            && lacks(only)
            && !wanted.contains(only)
        {
            wanted.push(only.clone());
        }
    }
    if wanted.is_empty() {
        return Ok(plan);
    }
    let message =
        format!("the goal needs batteries that `{}` lacks: {}", cell.scope.namespace, wanted.join(", "));
    Err(Error::new(Code::UnknownPredicate, message)
        .hint("install them with batteries.install_many")
        .with(WANTED, wanted))
}

fn wanted(error: &Error) -> Option<Vec<String>> {
    Some(error.details.get(WANTED)?.as_array()?.iter().filter_map(Value::as_str).map(String::from).collect())
}

/// What to do about an unknown predicate that these batteries define, and `otherwise`.
pub(crate) fn advice(providers: &[String], otherwise: String) -> String {
    let (batteries, which) = match providers {
        [] => return otherwise,
        [only] => (format!("the battery `{only}` defines"), "that"),
        several => (format!("the batteries {} define", several.join(", ")), "one"),
    };
    format!("{batteries} it: install {which} with the query require(Id). Otherwise, {otherwise}")
}

/// Has an unknown-predicate error name the batteries that define the predicate.
pub(crate) fn name_providers(error: Error, cell: &Cell<'_>, predicate: &Indicator) -> Error {
    if predicate.arity == 1 && REQUIRE.contains(&&*predicate.name) {
        return error
            .hint("it takes the ids of batteries, written out in a query's own goal or in a directive");
    }
    let ids = cell.cells.settings.batteries.providers(predicate);
    let hint = advice(&ids, error.hint.clone().unwrap_or_default());
    if ids.is_empty() { error } else { error.hint(hint).with("batteries", ids) }
}

impl Cell<'_> {
    fn may_install(&self, query: &Query) -> bool {
        let is_what_if = !query.given.is_empty() || !query.without.is_empty();
        self.rights == Rights::Rules
            && !query.read_only
            && !is_what_if
            && query.as_of.is_none()
            && query.cursor.is_none()
            && self.protection().is_ok_and(|protection| protection.is_none())
    }

    /// Asks again a query that stopped for want of batteries.
    pub(crate) fn ask_with_batteries(&self, query: &Query, error: Error) -> Result<Answers> {
        let Some(ids) = wanted(&error) else { return Err(error) };
        if self.may_install(query) {
            let done = self.transact(|transaction| transaction.query_with_batteries(query, error.clone()))?;
            return Ok(Answers { revision: done.revision, ..done.outcome });
        }
        let cursor = query.cursor.as_deref().map(Cursor::read).transpose()?;
        let (view, mut batch) = (self.view_for(query, cursor.as_ref())?, Batch::default());
        batch.about(Some(&view).filter(|view| view.id().is_some()));
        let answers = self.ask_with_borrowed(query, &ids, &view, cursor, &mut batch)?;
        batch.extend(self.caller.account());
        self.cells.store.apply(batch)?;
        self.caller.accounted(false);
        Ok(answers)
    }

    /// Answers from a draft that has the batteries, and that is never committed. The certificate goes in `batch`.
    fn ask_with_borrowed(
        &self,
        query: &Query,
        ids: &[String],
        view: &cells_store::View,
        cursor: Option<Cursor>,
        batch: &mut Batch,
    ) -> Result<Answers> {
        let mut draft = view.draft();
        let borrowed = Transaction::begin(self, &mut draft)?.borrow(ids)?;
        let proved = self.prove(&mut self.lease(true)?, &mut draft, query, cursor)?;
        if !proved.done.report.writes.is_empty() {
            let message = format!("the query writes, and this caller may not install {}", ids.join(", "));
            return Err(Error::new(Code::Forbidden, message));
        }
        let next = Cursor::new(self, view, &proved.plan, proved.proof.inputs())?;
        let answers = self.conclude(proved, view, false, batch)?;
        Ok(Answers { cursor: (answers.calls.count == 0).then(|| next.into()), borrowed, ..answers })
    }
}

impl Transaction<'_> {
    pub(crate) fn query_with_batteries(&mut self, query: &Query, error: Error) -> Result<Answers> {
        let Some(ids) = wanted(&error) else { return Err(error) };
        if !self.cell.may_install(query) {
            // The draft that borrows would lack this one's writes.
            let view = self.draft.is_empty().then(|| self.draft.view().clone()).ok_or(error)?;
            return self.cell.ask_with_borrowed(query, &ids, &view, None, self.draft.batch());
        }
        let installed = new_ids(self.install_resolved(&self.cell.resolve(&ids)?)?);
        let proved = self.cell.prove(&mut self.cell.lease(true)?, self.draft, query, None)?;
        Ok(Answers { installed, ..self.conclude(proved)? })
    }

    /// Puts batteries in the draft. They pass the sandbox, and get no certificates.
    fn borrow(&mut self, ids: &[String]) -> Result<Vec<String>> {
        let mut reading = Reading::new(self.syntax()?);
        let placed = self.place(&self.cell.resolve(ids)?, &mut reading)?;
        self.keep_batteries_apart()?;
        reading.rules.iter().try_for_each(|rule| screen_rule(self.cell, self.draft, rule.term.as_ref()))?;
        Ok(new_ids(placed))
    }
}
