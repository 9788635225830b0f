//! Integrity rules: a commit that gives `integrity_violation/1` a new proof is refused.

use cells_store::{Change, Draft, Edit};
use cells_syntax::{Indicator, Term, TermRef, clause_parts};
use cells_worker::End;
use foldhash::HashSet;
use serde::Serialize;

use super::schema::KEY;
use super::terms::{conjuncts, subsumes};
use super::watches::{Watch, Watches};
use super::{SAMPLE, text};
use crate::query::{Plan, Proof, is_defined};
use crate::write::Transaction;
use crate::{Cell, Code, Committed, Error, Result, Rights};

/// Past so many changed facts at one call, running the rule whole is no slower than running it from each.
const MOST_SEEDS: usize = 1000;

fn integrity_violation() -> Indicator {
    Indicator::new("integrity_violation", 1)
}

#[derive(Clone, Debug, Serialize)]
pub struct Violation {
    pub reason: String,
    /// The facts that clash.
    pub facts: Vec<String>,
}

impl Violation {
    /// The refusal of a write, which has at least one violation.
    pub(super) fn refusal(mut violations: Vec<Self>) -> Error {
        let count = violations.len();
        violations.truncate(SAMPLE);
        let Self { reason, facts } = &violations[0];
        let facts = if facts.is_empty() { String::new() } else { format!(": {}", facts.join(" and ")) };
        let more = if count > 1 { format!(" (and {} more)", count - 1) } else { String::new() };
        Error::new(Code::IntegrityViolation, format!("{reason}{facts}{more}"))
            .hint("nothing was stored; logic.batch can make several changes that only hold together")
            .with("violations", serde_json::json!(violations))
            .with("violation_count", count)
    }
}

impl Cell<'_> {
    /// All that breaks a key or an integrity rule now. The passing of time can bring that about.
    pub fn violations(&self) -> Result<Committed<Vec<Violation>>> {
        let mut draft = self.view()?.draft();
        let mut transaction = Transaction::begin(self, &mut draft)?;
        let mut outcome = transaction.key_clashes()?;
        outcome.extend(transaction.broken_rules(None)?);
        Ok(Committed { outcome, revision: draft.view().revision() })
    }

    /// Each proof of `goal`, as the instance of `rule` that it makes.
    fn instances(&self, draft: &mut Draft, rule: &Term, goal: &Term, watches: &Watches) -> Result<Vec<Term>> {
        let limits = self.cells.settings.limits;
        let mut plan = Plan::all(std::slice::from_ref(rule), goal.as_ref());
        plan.take = limits.answers as u64;
        // A rule may come before its facts, and then there are none.
        let declare =
            |it: &Indicator| Plan::all(&[], Term::compound("dynamic", [it.to_term()]).as_ref()).goal;
        plan.setup = watches.undefined.iter().map(declare).collect();
        let mut proof = Proof::new(self.inputs(draft.view()), limits);
        let done = proof.run(&mut self.lease(true)?, draft, &plan);
        let done = done.and_then(|done| proof.calls.summary().require_success("verdict").map(|()| done));
        let done = done.map_err(|error| {
            let rule = text(rule.as_ref(), &cells_syntax::Syntax::default());
            error.hint(format!("this happened in checking the integrity rule {rule}")).with("rule", rule)
        })?;
        if done.end != End::Exhausted {
            let message = format!("an integrity rule is broken in more than {} ways", limits.answers);
            return Err(Error::new(Code::IntegrityViolation, message));
        }
        Ok(done.rows.iter().flat_map(|row| row.as_ref().args()).map(TermRef::renumbered).collect())
    }
}

impl Transaction<'_> {
    /// The last step before a commit.
    pub fn guard(&mut self) -> Result<()> {
        self.guard_rulebook()?;
        let keys = [1, 2].map(|arity| Indicator::new(KEY, arity));
        let has = |it: &Indicator| self.draft.predicate(it).or(self.draft.view().predicate(it)).is_some();
        if !keys.iter().any(has) && !has(&integrity_violation()) {
            return Ok(());
        }
        let (changes, mut violations) = (self.draft.changes(), Vec::new());
        if changes.iter().any(|change| keys.contains(&change.indicator)) {
            self.cell.require(Rights::Rules)?;
            violations = self.key_clashes()?;
        }
        if violations.is_empty() && !changes.is_empty() {
            violations = self.broken_rules(Some(&changes))?;
        }
        if violations.is_empty() { Ok(()) } else { Err(Violation::refusal(violations)) }
    }

    /// The violations that these changes bring, or with none given, all.
    fn broken_rules(&mut self, changes: Option<&[Change]>) -> Result<Vec<Violation>> {
        let (mut violations, syntax) = (Vec::new(), self.syntax()?);
        for rule in self.draft.rules_of(&integrity_violation())? {
            let rule = rule.term;
            let Some(body) = clause_parts(rule.as_ref()).1 else { continue };
            let watches = Watches::of(self.draft, rule.as_ref(), body)?;
            let goals = changes.and_then(|changes| seeded(&watches, changes, &rule, body));
            let mut seen = HashSet::default();
            for goal in goals.unwrap_or_else(|| vec![body.to_term()]) {
                let found = self.cell.instances(self.draft, &rule, &goal, &watches)?;
                if !found.is_empty() && changes.is_some() {
                    seen.extend(self.earlier(&rule, body, &goal)?);
                }
                for instance in found.iter().filter(|&instance| seen.insert(instance.clone())) {
                    let (head, body) = clause_parts(instance.as_ref());
                    let reason = head.args().next().unwrap_or(head);
                    let is_fact =
                        |goal: &TermRef<'_>| goal.indicator().is_some_and(|it| is_defined(self.draft, &it));
                    let facts = body.into_iter().flat_map(conjuncts).filter(is_fact);
                    violations.push(Violation {
                        reason: reason.as_text().map_or_else(|| text(reason, &syntax), String::from),
                        facts: facts.map(|fact| text(fact, &syntax)).collect(),
                    });
                }
            }
        }
        Ok(violations)
    }

    /// What was broken before this write, as by an expiry. That must not stop every write until it is mended.
    fn earlier(&self, rule: &Term, body: TermRef<'_>, goal: &Term) -> Result<Vec<Term>> {
        let mut before = self.draft.view().draft();
        if before.find(rule.as_ref())?.is_empty() {
            return Ok(Vec::new());
        }
        let watches = Watches::of(&mut before, rule.as_ref(), body)?;
        // What cannot be shown to have been broken counts as new.
        Ok(self.cell.instances(&mut before, rule, goal, &watches).unwrap_or_default())
    }
}

/// The goals that find every violation that the changes can bring, unless only the whole body does.
fn seeded(watches: &Watches, changes: &[Change], rule: &Term, body: TermRef<'_>) -> Option<Vec<Term>> {
    let changes_program = |change: &Change| {
        let sides = [change.previous(), change.predicate()];
        let [was, is] = sides.map(|held| held.and_then(|held| held.properties.table.as_ref()));
        let is_rule = |edit| matches!(edit, Edit::Added(row) | Edit::Removed(row) if row.is_rule());
        was != is || (sides.iter().flatten().any(|held| held.rules > 0) && change.edits().any(is_rule))
    };
    let is_new = |change: &Change| {
        change.indicator == integrity_violation()
            && change.edits().any(|edit| matches!(edit, Edit::Added(row) if row.term == rule.as_ref()))
    };
    let concerns =
        |change: &Change| is_new(change) || watches.may_call(&change.indicator) && changes_program(change);
    if watches.is_opaque || changes.iter().any(concerns) {
        return None;
    }
    let mut goals = Vec::new();
    for watch @ Watch { call, on_removal } in &watches.all {
        let Some(change) =
            changes.iter().find(|it| Some(&it.indicator) == call.as_ref().indicator().as_ref())
        else {
            continue;
        };
        let changed = change.edits().filter_map(|edit| match edit {
            Edit::Added(row) => Some(row.term),
            Edit::Removed(row) if *on_removal => Some(row.term),
            _ => None,
        });
        let facts: Vec<_> =
            changed.filter(|it| !it.is_ground() || subsumes(call.as_ref(), *it)).take(MOST_SEEDS).collect();
        if facts.len() == MOST_SEEDS || !facts.iter().all(|fact| fact.is_ground()) {
            return None;
        } else if !facts.is_empty() {
            goals.push(watches.seeded(watch, &facts, body)?);
        }
    }
    Some(goals)
}
