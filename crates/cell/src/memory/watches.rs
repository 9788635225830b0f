//! Which changes can make an integrity rule fire, so that a write pays only for what it touches.
//!
//! A variable is *anchored* once a call to stored ground facts, at the top level of the body, has been the first
//! to mention it. A new violation must have read a changed fact, and that fact fixes the anchored variables of the
//! call that read it. So the rule need only be run from there.

use cells_analysis::{Facts, Under, hides_goals, join_rule, walk};
use cells_store::Draft;
use cells_syntax::builtins::{self, Effect};
use cells_syntax::{Indicator, Term, TermRef, clause_parts};
use foldhash::{HashMap, HashSet};

use super::terms::conjuncts;
use crate::query::is_defined;
use crate::{Result, stored};

/// Past so many different calls, a rule is run whole.
const MOST_CALLS: usize = 256;

/// A call that reads stored facts. All its variables but the anchored ones stand for anything.
pub struct Watch {
    pub call: Term,
    /// Whether a fact that goes can make the rule fire, as under negation.
    pub on_removal: bool,
}

#[derive(Default)]
pub struct Watches {
    pub all: Vec<Watch>,
    /// Whether the rule may read what no watch shows.
    pub is_opaque: bool,
    /// What it calls that the cell does not have yet.
    pub undefined: Vec<Indicator>,
    /// Variables below this are the rule's own, and in a watch anchored.
    bound: u32,
}

impl Watches {
    pub fn of(draft: &mut Draft, rule: TermRef<'_>, body: TermRef<'_>) -> Result<Self> {
        let is_opaque = body.subterms().any(|term| term.as_atom() == Some("!"));
        let mut watches = Self { bound: rule.variable_bound(), is_opaque, ..Self::default() };
        let (mut seen, mut anchored, mut visited) =
            (HashSet::default(), HashSet::default(), HashSet::default());
        for goal in conjuncts(body) {
            let is_stored = goal.indicator().is_some_and(|predicate| match draft.predicate(&predicate) {
                Some(held) => {
                    held.rules == 0 && held.properties.table.is_none() && stored::facts(held) == Facts::Ground
                }
                None => stored::is_typed_fact(&predicate),
            });
            anchored.extend(goal.variables().filter(|&variable| seen.insert(variable) && is_stored));
            let goal = watches.loosened(goal, |variable| anchored.contains(&variable));
            match is_stored {
                true => watches.all.push(Watch { call: goal, on_removal: false }),
                false => watches.follow(draft, goal, &mut visited)?,
            }
        }
        Ok(watches)
    }

    /// Whether the rule may call a predicate. One with a builtin's name may just have given way to that.
    pub fn may_call(&self, predicate: &Indicator) -> bool {
        self.all.iter().any(|watch| watch.call.as_ref().indicator().as_ref() == Some(predicate))
            || builtins::find(&predicate.name, predicate.arity).is_some()
    }

    /// A copy in which each occurrence of a variable that is not kept is a new variable.
    fn loosened(&self, term: TermRef<'_>, is_kept: impl Fn(u32) -> bool) -> Term {
        let mut free = self.bound..;
        term.map_variables(|variable, out| {
            out.var(if is_kept(variable) { variable } else { free.next().unwrap_or(0) })
        })
    }

    /// Watches all that a goal reads, through the rules that it calls.
    fn follow(&mut self, draft: &mut Draft, goal: Term, visited: &mut HashSet<Term>) -> Result<()> {
        let mut open = vec![goal];
        while let Some(goal) = open.pop() {
            // The last goal keeps the variables that the walk makes clear of the rule's own.
            let fence = Term::compound("var", [Term::var(self.bound)]);
            let mut calls = Vec::new();
            let is_whole =
                walk(Term::compound(",", [goal, fence]).as_ref(), &|it| is_defined(draft, it), |call| {
                    self.is_opaque |= call.under == Under::OtherCell;
                    if call.under != Under::OtherCell {
                        calls.push(self.loosened(call.goal, |variable| variable < self.bound));
                    }
                });
            self.is_opaque |= !is_whole;
            for call in calls.into_iter().filter(|call| visited.insert(call.clone())) {
                let Some(predicate) = call.as_ref().indicator() else {
                    self.is_opaque = true;
                    continue;
                };
                if !is_defined(draft, &predicate) {
                    if let Some(builtin) = builtins::find(&predicate.name, predicate.arity) {
                        self.is_opaque |= builtin.name.starts_with("fact_")
                            || hides_goals(call.as_ref())
                            || matches!(
                                builtin.effect,
                                Effect::ReadsDatabase | Effect::WritesDatabase | Effect::CallsTools
                            );
                        continue;
                    }
                    self.undefined.push(predicate.clone());
                }
                // A table of best values computes them whatever its caller has bound.
                let table = draft.predicate(&predicate).and_then(|held| held.properties.table.as_ref());
                let call = if table.is_some() { self.most_general(&predicate) } else { call };
                let joins = table.and_then(|table| join_rule(table.as_ref()));
                open.extend(joins.and_then(|rule| self.unfolded(rule.as_ref(), call.as_ref())));
                open.extend(
                    draft
                        .rules_of(&predicate)?
                        .iter()
                        .filter_map(|rule| self.unfolded(rule.term.as_ref(), call.as_ref())),
                );
                let system = crate::batteries::system::clauses(&predicate);
                open.extend(system.filter_map(|rule| self.unfolded(rule, call.as_ref())));
                self.all.push(Watch { call, on_removal: true });
            }
            if visited.len() > MOST_CALLS {
                self.is_opaque = true;
                break;
            }
        }
        Ok(())
    }

    fn most_general(&self, predicate: &Indicator) -> Term {
        Term::build(|out| {
            out.callable(&predicate.name, predicate.arity as usize);
            (0..predicate.arity).for_each(|number| out.var(self.bound + number));
        })
    }

    /// The body of a rule, with those arguments of a call that are constants or anchored variables.
    fn unfolded(&self, rule: TermRef<'_>, call: TermRef<'_>) -> Option<Term> {
        let (head, body) = clause_parts(rule);
        let is_fixed = |argument: &TermRef<'_>| {
            !argument.is_compound() && argument.as_var().is_none_or(|it| it < self.bound)
        };
        let pairs = head.args().zip(call.args()).filter(|(_, argument)| is_fixed(argument));
        let fixed: HashMap<u32, TermRef<'_>> =
            pairs.filter_map(|(own, argument)| Some((own.as_var()?, argument))).collect();
        let guard = cells_analysis::guard(rule).map_or_else(|| Term::atom("true"), TermRef::to_term);
        let goals = Term::compound(",", [guard.as_ref(), body?]);
        Some(goals.as_ref().map_variables(|variable, out| match fixed.get(&variable) {
            Some(argument) => out.term(*argument),
            None => out.var(self.bound + variable),
        }))
    }

    /// The body, run from these facts at a watch. There is none if the watch anchors nothing.
    ///
    /// The top-level calls that join with the watch come first, nearest first, so each has an index to use.
    pub fn seeded(&self, watch: &Watch, facts: &[TermRef<'_>], body: TermRef<'_>) -> Option<Term> {
        let anchors =
            |call: &Term| call.as_ref().variables().filter(|&it| it < self.bound).collect::<Vec<_>>();
        let mut known = anchors(&watch.call);
        known.first()?;
        let mut rest: Vec<&Term> = self.all.iter().filter(|it| !it.on_removal).map(|it| &it.call).collect();
        let mut free = self.bound..;
        let mut apart = |call: &Term| {
            call.as_ref()
                .map_variables(|it, out| out.var(if it < self.bound { it } else { free.next().unwrap_or(0) }))
        };
        Some(Term::build(|out| {
            let pattern = apart(&watch.call);
            out.compound(",", 2);
            for fact in facts {
                out.compound(";", 2);
                out.term(Term::compound("=", [pattern.as_ref(), *fact]).as_ref());
            }
            out.atom("fail");
            while let Some(index) =
                rest.iter().position(|call| anchors(call).iter().any(|it| known.contains(it)))
            {
                let call = rest.remove(index);
                known.extend(anchors(call));
                out.compound(",", 2);
                out.term(apart(call).as_ref());
            }
            out.term(body);
        }))
    }
}
