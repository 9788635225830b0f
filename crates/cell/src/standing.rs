//! Goals that are asked again and again, as by a watch, a trigger or an endpoint: what they can reach, and their
//! answers with no certificate.

use std::collections::BTreeSet;
use std::sync::Arc;

use cells_analysis::{Effects, Program};
use cells_store::{Batch, Commit, Draft, View};
use cells_syntax::builtins::{self, Effect};
use cells_syntax::{Indicator, Parsed, Properties, Syntax, Term, TermRef};
use cells_worker::{End, Write};
use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use crate::admission::{Mirror, screen_goal};
use crate::batteries::system;
use crate::threads::lock;
use crate::{
    Caller, Cell, Code, Dispatched, Error, Gate, Prolog, ProofCall, Query, Result, Rights, query, stored,
};

/// The start of a record that erasure spares: what is served or run must not vanish for holding some word.
pub const DEFINITION: &[u8] = b"definition\0";
/// The start of a record that every erasure deletes: it has values from the cell, with no sign of where they stood.
pub const DERIVED: &[u8] = b"derived\0";

/// What a goal can reach, through the rules of one revision.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reach {
    pub effects: Effects,
    /// What it calls that does not exist.
    pub undefined: Vec<Indicator>,
    /// None where it may read any.
    predicates: Option<BTreeSet<Indicator>>,
}

impl Reach {
    fn of(program: &mut Program, goal: TermRef<'_>) -> Self {
        let mut found = program.examine(goal);
        // The analysis has only those system predicates that the cell's rules call.
        let called = found.reaches.iter().chain(&found.undefined);
        let untaught: Vec<_> =
            called.filter(|it| system::defines(it) && !program.defines(it)).cloned().collect();
        if !untaught.is_empty() {
            system::teach(program, untaught);
            found = program.examine(goal);
        }
        let looks_around = |it: &Indicator| {
            builtins::find(&it.name, it.arity).is_some_and(|builtin| builtin.effect == Effect::ReadsDatabase)
        };
        let is_missing =
            |it: &&Indicator| !program.defines(it) && builtins::find(&it.name, it.arity).is_none();
        let mut undefined: Vec<Indicator> = found.reaches.iter().filter(is_missing).cloned().collect();
        undefined.extend(found.undefined.into_iter().filter(|_| !found.reaches_complete));
        let reach = Self { effects: found.effects, undefined, predicates: None };
        let is_known =
            reach.is_settled() && found.reaches_complete && !found.reaches.iter().any(looks_around);
        Self { predicates: is_known.then(|| found.reaches.into_iter().collect()), ..reach }
    }

    /// That of a goal under the rules that a draft has.
    pub fn in_draft(draft: &mut Draft, goal: TermRef<'_>) -> Result<Self> {
        let mut mirror = Mirror::at(None, draft.view())?;
        mirror.follow(draft, draft.changes().into_iter().map(|change| change.indicator).collect())?;
        Ok(Self::of(&mut mirror.program, goal))
    }

    /// Whether the cell's revision alone decides the answers.
    pub fn is_settled(&self) -> bool {
        let Effects { calls_tools, reads_cells, output, dynamic, .. } = self.effects;
        !(calls_tools || reads_cells || output || dynamic)
    }

    /// Whether a commit can have changed the answers. If not, this is still the goal's reach after it.
    pub fn is_touched_by(&self, commit: &Commit) -> bool {
        let changes = |known: &BTreeSet<_>| commit.changes.iter().any(|it| known.contains(&it.indicator));
        commit.settings().is_some() || self.predicates.as_ref().is_none_or(changes)
    }
}

/// The operators and flags of a cell at one revision.
pub fn syntax_at(view: &View) -> Result<Syntax> {
    stored::syntax(view.settings())
}

impl Cell<'_> {
    /// The cell as it is now, for a tool that keeps records about it.
    pub fn head(&self) -> Result<View> {
        self.view()
    }

    /// Refuses a caller who may not store code that others, or the server, will run.
    pub fn require_rules(&self) -> Result<()> {
        self.require(Rights::Rules)
    }

    /// Reads a goal with the cell's operators, and refuses it if the sandbox would. Errors call it `name`.
    pub fn read_goal(&self, view: &View, goal: &Prolog, name: &str) -> Result<Parsed> {
        let parsed = query::read(goal, &syntax_at(view)?, Some(name.into()))?;
        screen_goal(&view.draft(), parsed.term.as_ref()).map(|()| parsed)
    }

    pub fn reach(&self, view: &View, goal: TermRef<'_>) -> Result<Reach> {
        let mut kept = lock(&self.slot.mirror);
        let mirror = Mirror::at(kept.take(), view)?;
        Ok(Reach::of(&mut kept.insert(mirror).program, goal))
    }

    /// Every answer of a query that changes nothing. A predicate that does not exist yet has none.
    pub fn rows_at(&self, view: &View, query: &Query) -> Result<Vec<Term>> {
        let query = Query { read_only: true, ..query.clone() };
        let (goal, mut draft) = (query::read(&query.goal, &syntax_at(view)?, None)?, view.draft());
        for predicate in self.reach(view, goal.term.as_ref())?.undefined {
            draft.declare(&predicate, &Properties { dynamic: true, ..Properties::default() });
        }
        let proved = self.prove(&mut self.lease(true)?, &mut draft, &query, None)?;
        proved.proof.calls.summary().require_success("list of answers")?;
        match proved.done.end {
            End::Exhausted => Ok(proved.done.rows),
            _ => Err(too_many_answers(proved.done.rows.len())),
        }
    }
}

impl Caller {
    /// The same caller, whose call's commit also writes `records`. If the call fails they are not written.
    pub fn along_with(&self, records: Batch) -> Self {
        let gate = self.gate.clone().map(|gate| Arc::new(Along(gate, records)) as Arc<dyn Gate>);
        Self { gate, ..self.clone() }
    }
}

struct Along(Arc<dyn Gate>, Batch);

impl std::fmt::Debug for Along {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

impl Gate for Along {
    fn account(&self) -> Batch {
        let mut batch = self.1.clone();
        batch.extend(self.0.account());
        batch
    }

    fn open(&self, namespace: &str) -> Result<Rights> {
        self.0.open(namespace)
    }

    fn may_read(&self, namespace: &str) -> Result<bool> {
        self.0.may_read(namespace)
    }

    fn check_consult(&self, from: &str, namespace: &str) -> Result<()> {
        self.0.check_consult(from, namespace)
    }

    fn tells_agents_apart(&self) -> bool {
        self.0.tells_agents_apart()
    }

    fn accounted(&self, changed: bool) {
        self.0.accounted(changed);
    }

    fn keep(&self, records: Batch) {
        self.0.keep(records);
    }

    fn dispatch(self: Arc<Self>, call: &ProofCall<'_>) -> Result<Dispatched> {
        self.0.clone().dispatch(call)
    }
}

/// Takes the facts that were lent to a proof out of its writes, with the predicates that only they made.
pub(crate) fn take_back(lent: &[Term], writes: &mut Vec<Write>) {
    if lent.is_empty() {
        return;
    }
    let mut left = HashMap::<&Term, usize>::default();
    lent.iter().for_each(|fact| *left.entry(fact).or_default() += 1);
    let mut unused: HashSet<Indicator> = lent.iter().filter_map(|fact| fact.as_ref().indicator()).collect();
    writes.retain(|write| {
        let (Write::Append(clause) | Write::Prepend(clause)) = write else { return true };
        if let Some(count @ 1..) = left.get_mut(clause).filter(|_| matches!(write, Write::Append(_))) {
            *count -= 1;
            return false;
        }
        if let Some(used) = cells_syntax::clause_parts(clause.as_ref()).0.indicator() {
            unused.remove(&used);
        }
        true
    });
    writes.retain(|write| !matches!(write, Write::Declare(predicate) if unused.contains(predicate)));
}

pub fn too_many_answers(most: usize) -> Error {
    Error::new(Code::LimitExceeded, format!("the goal has more than {most} answers, too many to follow"))
        .hint("narrow it, or leave variables out of its answers by starting their names with _")
        .with("limit", "answers")
}
