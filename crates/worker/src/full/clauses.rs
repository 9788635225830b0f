//! The overseer's copy of the cell. It knows the clauses by position, which SWI-Prolog does not, and keeps
//! SWI-Prolog's predicates in step with it: by a change in place where that is cheap, and otherwise by unloading.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io;

use cells_analysis::{Facts, Program};
use cells_engine::{Position, Write};
use cells_syntax::{Indicator, Properties, Term, TermRef, builtins, clause_parts, dicts};

use super::link::Link;
use super::{broken, indicator};
use crate::protocol::Clauses;

/// Past this many removals at once, loading the predicate again is cheaper than finding each.
const MOST_DROPPED: usize = 64;

#[derive(Default)]
pub struct Mirror {
    predicates: BTreeMap<Indicator, Predicate>,
    /// The rules that SWI-Prolog holds, by the number that it knows each by.
    rules: Vec<(Indicator, Position)>,
    analysis: Program,
    analysed: BTreeSet<Indicator>,
    /// The rules that the proof has added, and whether what was derived from the rules is out of date.
    admitted: Vec<Term>,
    stale: bool,
    /// The predicates that lack clauses in SWI-Prolog because a proof removed them.
    thinned: BTreeMap<Indicator, BTreeSet<Position>>,
}

#[derive(Default)]
struct Predicate {
    properties: Properties,
    clauses: Vec<(Position, Term)>,
    rules: usize,
    facts: Facts,
    /// Whether the host has yet to supply the clauses, and whether SWI-Prolog has them.
    deferred: bool,
    loaded: bool,
}

fn is_rule(clause: TermRef<'_>) -> bool {
    clause_parts(clause).1.is_some()
}

/// Properties as `marks/4`. A predicate of the system is not `listed` with the program's own.
pub fn marks(properties: &Properties, listed: bool) -> Term {
    let flag = |is_set| Term::atom(if is_set { "true" } else { "false" });
    let table = properties.table.as_ref().map_or(Term::atom("none"), |head| Term::compound("table", [head]));
    Term::compound("marks", [flag(properties.dynamic), flag(properties.volatile), table, flag(listed)])
}

impl Mirror {
    pub fn declare(
        &mut self,
        link: &mut Link,
        name: &Indicator,
        properties: &Properties,
        listed: bool,
    ) -> io::Result<()> {
        let is_new = !self.predicates.contains_key(name);
        let predicate = self.predicates.entry(name.clone()).or_default();
        let retabled = predicate.properties.table != properties.table;
        predicate.properties = properties.clone();
        self.stale |= retabled
            || is_new && builtins::find(&name.name, name.arity).is_some()
            || self.analysed.contains(name);
        if retabled {
            self.unload(link, name)?;
        }
        link.order("declare", [name.to_term(), marks(properties, listed)])
    }

    pub fn defer(&mut self, link: &mut Link, name: &Indicator) -> io::Result<()> {
        if !self.predicates.contains_key(name) {
            self.declare(link, name, &Properties::default(), false)?;
        }
        self.unload(link, name)?;
        self.stale |= self.analysed.contains(name);
        let predicate = self.predicates.entry(name.clone()).or_default();
        *predicate =
            Predicate { properties: predicate.properties.clone(), deferred: true, ..Predicate::default() };
        Ok(())
    }

    pub fn forget(&mut self, link: &mut Link, name: &Indicator) -> io::Result<()> {
        self.stale |= self.analysed.contains(name) || builtins::find(&name.name, name.arity).is_some();
        self.thinned.remove(name);
        self.predicates.remove(name);
        link.order("forget", [name.to_term()])
    }

    pub fn supplied(&mut self, name: &Indicator) {
        self.predicates.entry(name.clone()).or_default().deferred = false;
    }

    /// Adds clauses, which are all of one predicate.
    pub fn add(&mut self, link: &mut Link, clauses: &Clauses) -> io::Result<()> {
        let Some((first, clause)) = clauses.iter().next() else { return Ok(()) };
        let name = clause_parts(clause).0.indicator().ok_or_else(broken)?;
        let predicate = self.predicates.entry(name.clone()).or_default();
        let (start, before) = (predicate.clauses.len(), (predicate.rules, predicate.facts));
        let at_end = predicate.clauses.last().is_none_or(|(last, _)| *last < first);
        for (position, clause) in clauses.iter() {
            match is_rule(clause) {
                true => predicate.rules += 1,
                false => predicate.facts = predicate.facts.max(Facts::of(clause)),
            }
            let clause = if dicts::occur_in(clause) {
                dicts::sorted(clause).as_ref().renumbered()
            } else {
                clause.to_term()
            };
            predicate.clauses.push((position, clause));
        }
        self.stale |= !predicate.deferred && before != (predicate.rules, predicate.facts);
        if !at_end {
            predicate.clauses.sort_by_key(|(position, _)| *position);
            return self.unload(link, &name);
        }
        if predicate.loaded { self.send(link, &name, start) } else { Ok(()) }
    }

    pub fn remove(&mut self, link: &mut Link, name: &Indicator, positions: &[Position]) -> io::Result<()> {
        let Some(predicate) = self.predicates.get_mut(name) else { return Ok(()) };
        let (mut thinned, going) =
            (self.thinned.remove(name).unwrap_or_default(), BTreeSet::from_iter(positions));
        let mut in_place =
            positions.iter().filter(|position| !thinned.contains(position)).count() <= MOST_DROPPED;
        // The last goes first, so that those before it keep their places among equal facts.
        for &&position in going.iter().rev() {
            let Ok(index) = predicate.clauses.binary_search_by_key(&position, |(at, _)| *at) else {
                continue;
            };
            let (clause, was_thinned) = (&predicate.clauses[index].1, thinned.remove(&position));
            if is_rule(clause.as_ref()) {
                predicate.rules -= 1;
                (self.stale, in_place) = (true, false);
            } else if predicate.loaded && in_place && !was_thinned {
                let equal = predicate.clauses[..index]
                    .iter()
                    .filter(|(at, other)| other == clause && !thinned.contains(at));
                link.order("drop", [clause, &Term::int(equal.count() as i64)])?;
            }
        }
        predicate.clauses.retain(|(position, _)| !going.contains(position));
        self.thinned.extend((!thinned.is_empty()).then(|| (name.clone(), thinned)));
        if in_place { Ok(()) } else { self.unload(link, name) }
    }

    fn unload(&mut self, link: &mut Link, name: &Indicator) -> io::Result<()> {
        self.thinned.remove(name);
        match self.predicates.get_mut(name).is_some_and(|predicate| std::mem::take(&mut predicate.loaded)) {
            true => link.order("unload", [name.to_term()]),
            false => Ok(()),
        }
    }

    /// Before a request, unloads all that is out of date. A rule's translation depends on the other predicates.
    pub fn settle(&mut self, link: &mut Link) -> io::Result<()> {
        let mut stale: Vec<Indicator> = self.thinned.keys().cloned().collect();
        if std::mem::take(&mut self.stale) {
            stale.extend(self.rules.drain(..).map(|(name, _)| name));
            (self.analysis, self.analysed) = Default::default();
        }
        stale.iter().try_for_each(|name| self.unload(link, name))
    }

    /// Gives SWI-Prolog a predicate. False if the host has yet to supply it, whose clauses are then passed on.
    pub fn load(&mut self, link: &mut Link, name: &Indicator) -> io::Result<bool> {
        let predicate = self.predicates.get_mut(name).ok_or_else(broken)?;
        let deferred = predicate.deferred;
        if !std::mem::replace(&mut predicate.loaded, true) {
            link.order("open", [name.to_term()])?;
            self.send(link, name, 0)?;
        }
        Ok(!deferred)
    }

    /// Drops a predicate that was opened for a proof that then ended before the host supplied it.
    pub fn abandon(&mut self, link: &mut Link, name: &Indicator) -> io::Result<()> {
        if self.predicates.get(name).is_some_and(|it| it.deferred) { self.unload(link, name) } else { Ok(()) }
    }

    fn send(&mut self, link: &mut Link, name: &Indicator, start: usize) -> io::Result<()> {
        let predicate = &self.predicates[name];
        for (position, clause) in &predicate.clauses[start..] {
            if predicate.rules > 0 && is_rule(clause.as_ref()) {
                link.order("add", [&Term::int(self.rules.len() as i64), clause])?;
                self.rules.push((name.clone(), *position));
            } else {
                link.add_fact(clause.as_ref())?;
            }
        }
        Ok(())
    }

    pub fn note_admitted(&mut self, rule: TermRef<'_>) {
        self.analysed
            .extend(clause_parts(rule).0.indicator().filter(|name| !self.predicates.contains_key(name)));
        self.admitted.push(rule.renumbered());
        self.analysis.add(Position::MAX - self.admitted.len() as Position, rule);
        self.stale = true;
    }

    /// The predicates with which `root` makes a recursion of pure Datalog, or else one that must be supplied first.
    pub fn recursion(&mut self, root: &Indicator) -> Result<Vec<Indicator>, Indicator> {
        let (mut open, mut seen) = (vec![root.clone()], BTreeSet::from([root.clone()]));
        while let Some(name) = open.pop() {
            let mut rules =
                Vec::from_iter((1..=self.admitted.len() as Position).map(|nth| Position::MAX - nth));
            if let Some(predicate) = self.predicates.get(&name) {
                if predicate.deferred {
                    return Err(name);
                }
                let is_new = self.analysed.insert(name.clone());
                let own =
                    predicate.clauses.iter().filter(|(_, it)| predicate.rules > 0 && is_rule(it.as_ref()));
                if is_new {
                    self.analysis.declare(&name, &predicate.properties);
                    self.analysis.set_facts(&name, predicate.facts);
                }
                for (position, rule) in own.take(predicate.rules) {
                    if is_new {
                        self.analysis.add(*position, rule.as_ref());
                    }
                    rules.push(*position);
                }
            }
            // What is not Datalog by itself needs no look at the predicates below it.
            if rules.is_empty() {
                continue;
            } else if self.analysis.component(&name).is_some_and(|component| !component.datalog) {
                return Ok(Vec::new());
            }
            let callees = rules.into_iter().flat_map(|position| self.analysis.calls(&name, position));
            open.extend(callees.filter(|callee| seen.insert(callee.clone())));
        }
        let mut members = self
            .analysis
            .component(root)
            .filter(|it| it.recursive && it.datalog)
            .map_or(Vec::new(), |it| it.members);
        members.sort();
        Ok(members)
    }

    pub fn rule(&self, number: TermRef<'_>) -> io::Result<(Indicator, Position)> {
        number
            .as_int()
            .and_then(|number| self.rules.get(usize::try_from(number).ok()?))
            .cloned()
            .ok_or_else(broken)
    }

    /// What a proof wrote, from SWI-Prolog's report.
    pub fn writes(&mut self, report: &[TermRef<'_>]) -> io::Result<Vec<Write>> {
        self.admitted.clear();
        let (mut writes, mut facts) = (Vec::new(), BTreeMap::<Indicator, HashMap<Term, usize>>::new());
        for item in report {
            let ((kind, _), subject) = item.functor().zip(item.args().next()).ok_or_else(broken)?;
            let owner = || clause_parts(subject).0.indicator().ok_or_else(broken);
            match kind {
                "declared" => writes.push((indicator(subject)?, Write::Declare(indicator(subject)?))),
                "first" => writes.push((owner()?, Write::Prepend(subject.renumbered()))),
                "last" => writes.push((owner()?, Write::Append(subject.renumbered()))),
                "removed" if subject.as_int().is_some() => {
                    let (name, position) = self.rule(subject)?;
                    writes.push((name.clone(), Write::Remove(name, position)));
                }
                "removed" => {
                    *facts.entry(owner()?).or_default().entry(subject.renumbered()).or_default() += 1
                }
                _ => {
                    self.predicates.get_mut(&indicator(subject)?).into_iter().for_each(|it| it.loaded = false)
                }
            }
        }
        // Of equal facts, a proof always removes the first that is left.
        for (name, mut counts) in facts {
            for (position, fact) in &self.predicates.get(&name).ok_or_else(broken)?.clauses {
                if let Some(count @ 1..) = counts.get_mut(fact) {
                    *count -= 1;
                    writes.push((name.clone(), Write::Remove(name.clone(), *position)));
                }
            }
            if counts.values().any(|&count| count > 0) {
                return Err(broken());
            }
        }
        for (_, write) in &writes {
            if let Write::Remove(name, position) = write {
                self.thinned.entry(name.clone()).or_default().insert(*position);
            }
        }
        writes.retain(|(name, _)| self.predicates.get(name).is_none_or(|it| !it.properties.volatile));
        writes.sort_by_key(|(_, write)| matches!(write, Write::Prepend(_) | Write::Append(_)));
        Ok(writes.into_iter().map(|(_, write)| write).collect())
    }
}
