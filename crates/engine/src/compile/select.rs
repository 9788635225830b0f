//! Clause selection: a decision tree that makes a choice only where more than one clause can still succeed.
//!
//! The tree switches on arguments and their parts, and runs leading tests ahead of the unifications before them.
//! Where that could change a result, as with an unbound operand, it takes the clauses plainly in turn.

use foldhash::HashMap;

use super::Unit;
use super::candidate::{Candidate, Content, Known};
use super::places::{After, Generator};
use super::steps::{Arg, Clause, Expr, Step, Test, Var, VarSet};
use crate::dispatch::{Instruction, Label, Orders, Slot, Types};
use crate::machine::cell::FUNCTOR;
use crate::machine::{Cell, Stop};

/// A clause is compiled for what is known at this many leaves. At others, its general code serves.
const MOST_COPIES: usize = 4;
const LONGEST_COPIED: usize = 100;
/// More clauses than this are only taken in turn, which bounds the depth of the tree.
const MOST_SELECTED: usize = 512;

struct Selector<'u, 'm, 'c> {
    unit: &'u mut Unit<'m>,
    clauses: &'c [Clause],
    arity: u32,
    /// How many more decisions the tree may hold.
    budget: usize,
    copies: Vec<usize>,
    /// The general code of each clause that needs it.
    general: Vec<Option<Label>>,
    /// Code that takes some clauses in turn; with `true`, from a choice that exists.
    chains: HashMap<(Vec<usize>, bool), Label>,
    deferred: Vec<Instruction>,
}

/// With `entered`, the one clause is entered with the choice to cut to already noted.
pub fn generate(unit: &mut Unit<'_>, clauses: &[Clause], arity: u32, entered: bool) -> Result<(), Stop> {
    let (count, nothing) = (clauses.len(), Known::nothing(arity));
    let mut selector = Selector {
        unit,
        clauses,
        arity,
        budget: if count > MOST_SELECTED { 0 } else { 16 + 6 * count },
        copies: vec![0; count],
        general: vec![None; count],
        chains: HashMap::default(),
        deferred: Vec::new(),
    };
    if entered {
        selector.general(0);
    } else {
        selector.select(
            clauses.iter().enumerate().map(|(index, clause)| Candidate::new(index, clause)).collect(),
            &nothing,
        )?;
    }
    for (index, label) in std::mem::take(&mut selector.general).into_iter().enumerate() {
        if let Some(label) = label {
            selector.unit.emit(Instruction::Label(label));
            selector.unit.leaf(&Candidate::new(index, &clauses[index]), &nothing, false)?;
        }
    }
    selector.unit.out.append(&mut selector.deferred);
    Ok(())
}

impl<'c> Selector<'_, '_, 'c> {
    fn select(&mut self, mut candidates: Vec<Candidate<'c>>, known: &Known) -> Result<(), Stop> {
        candidates.retain_mut(|candidate| candidate.simplify(known));
        if let Some(last) = candidates.iter().position(|candidate| candidate.commits(known)) {
            candidates.truncate(last + 1);
        }
        let [first, rest @ ..] = &candidates[..] else {
            self.unit.emit(Instruction::Fail);
            return Ok(());
        };
        if rest.is_empty() {
            return self.leaf(first, known, true);
        }
        if self.budget > 0 {
            self.budget -= 1;
            if let Some(&(register, Content::Compound(functor, None))) = known.contents.last()
                && known.has_room(functor.arity)
                && candidates.iter().any(|candidate| candidate.key(register, known).is_some())
            {
                let mut known = known.clone();
                let to = (known.free..known.free + functor.arity).map(|part| part as Slot).collect();
                self.unit.emit(Instruction::Unpack { subject: register as Slot, functor, to });
                known.contents.pop();
                known.contents.push((register, Content::Compound(functor, Some(known.free))));
                known.free += functor.arity;
                return self.select(candidates, &known);
            }
            if self.arity > 0
                && known.content(Arg::Var(0)).is_none()
                && candidates.iter().any(|candidate| candidate.key(0, known).is_some())
            {
                return self.switch(0, candidates, known);
            }
            if let Some(guard) =
                first.guard(known).filter(|guard| first.head.is_empty() || guard.never_raises())
            {
                return self.guard(guard, candidates, known);
            }
            match first.head.iter().find_map(|step| self.question(step, &candidates, known)) {
                Some((Arg::Var(register), None)) => return self.switch(register, candidates, known),
                Some((left, Some(right))) => return self.same(left, right, candidates, known),
                _ => {}
            }
        }
        let (alternative, target) = (self.chain(rest, true), self.unit.label());
        self.unit.out.extend([
            Instruction::Try { arity: self.arity, alternative, target },
            Instruction::Label(target),
        ]);
        self.leaf(first, known, false)
    }

    /// What is worth asking for a step of the first candidate's head: about one register, or whether two are one.
    fn question(
        &self,
        step: &Step,
        candidates: &[Candidate<'_>],
        known: &Known,
    ) -> Option<(Arg, Option<Arg>)> {
        let first = &candidates[0];
        let hopeful = !known.missed || first.cuts();
        let unseen = |arg: &Arg| known.content(*arg).is_none();
        if let Some((register, key)) = first.demand(step, known) {
            let divides =
                candidates.iter().any(|other| other.key(register, known).is_some_and(|other| other != key));
            return (unseen(&Arg::Var(register)) && (hopeful || divides))
                .then_some((Arg::Var(register), None));
        }
        let &Step::Unify(left, right) = step else { return None };
        let pair = [first.resolve(left, known)?, first.resolve(right, known)?];
        if pair.iter().any(|&arg| known.content(arg) == Some(Content::Unbound)) {
            return None;
        }
        // The last argument is most often a result, and a cut needs no choice if that is unbound.
        let asked = known.undecided.contains(&pair.into());
        let result = pair
            .into_iter()
            .filter(unseen)
            .filter_map(Arg::var)
            .filter(|&register| register < self.arity)
            .max();
        match result.filter(|&register| first.cuts() && (asked || register + 1 == self.arity)) {
            Some(register) => Some((Arg::Var(register), None)),
            None => (hopeful && !asked).then_some((pair[0], Some(pair[1]))),
        }
    }

    fn switch(&mut self, register: Var, candidates: Vec<Candidate<'c>>, known: &Known) -> Result<(), Stop> {
        let keys: Vec<Option<Cell>> =
            candidates.iter().map(|candidate| candidate.key(register, known)).collect();
        let mut cases: Vec<(Cell, Label)> = Vec::new();
        for &key in keys.iter().flatten() {
            if cases.iter().all(|&(other, _)| other != key) {
                cases.push((key, self.unit.label()));
            }
        }
        cases.sort_by_key(|(key, _)| key.tag() != FUNCTOR);
        let (unbound, default, attributed) =
            (self.unit.label(), self.unit.label(), self.chain(&candidates, false));
        self.unit.emit(Instruction::Switch {
            subject: register as Slot,
            unbound,
            attributed,
            cases: cases.clone(),
            default,
        });

        // The likeliest ways come first, and so get the specialised code.
        let content = |key: Cell| {
            if key.tag() == FUNCTOR {
                Content::Compound(key.header_functor(), None)
            } else {
                Content::Constant(key)
            }
        };
        let mut ways: Vec<_> =
            cases.into_iter().map(|(key, label)| (label, content(key), Some(key))).collect();
        ways.push((default, Content::Other, None));
        let is_result =
            register > 0 && register < self.arity && candidates[0].cuts() && candidates[0].head.len() == 1;
        ways.insert(if is_result { 0 } else { ways.len() }, (unbound, Content::Unbound, None));
        for (label, content, key) in ways {
            let fits = |own: &Option<Cell>| content == Content::Unbound || own.is_none() || *own == key;
            let fitting = candidates
                .iter()
                .zip(&keys)
                .filter(|(_, own)| fits(own))
                .map(|(candidate, _)| candidate.clone());
            let mut known = known.clone();
            known.contents.push((register, content));
            known.missed |= content == Content::Unbound;
            self.unit.emit(Instruction::Label(label));
            self.select(fitting.collect(), &known)?;
        }
        Ok(())
    }

    /// Runs the first candidate's guard.
    fn guard(&mut self, guard: Test, candidates: Vec<Candidate<'c>>, known: &Known) -> Result<(), Stop> {
        let (early, otherwise) = (!candidates[0].head.is_empty(), self.unit.label());
        let lasting = early || matches!(guard, Test::Compare(..) | Test::Differ(..));
        let undecided = lasting.then(|| self.chain(&candidates, false));
        let guard = if let Test::Differ(left, right) = guard {
            Test::Order(Orders::UNEQUAL, left, right)
        } else {
            guard
        };
        if let (Test::Compare(_, left, right), true) = (&guard, early) {
            let mut operands = VarSet::default();
            [left, right]
                .into_iter()
                .filter(|side| matches!(side, Expr::Apply(..)))
                .for_each(|side| side.for_each_leaf(&mut |arg| operands.add(arg)));
            operands.iter().try_for_each(|var| {
                self.test(&Test::Type(Types::INTEGER, Arg::Var(var)), known, undecided, None)
            })?;
        }
        self.test(&guard, known, Some(otherwise), undecided)?;
        self.both_ways(guard, lasting, otherwise, candidates, known)
    }

    /// Asks whether two registers that the first candidate unifies are the same, or differ.
    fn same(
        &mut self,
        left: Arg,
        right: Arg,
        candidates: Vec<Candidate<'c>>,
        known: &Known,
    ) -> Result<(), Stop> {
        let (test, otherwise, undecided) =
            (Test::Order(Orders::EQUAL, left, right), self.unit.label(), self.unit.label());
        self.test(&test, known, Some(otherwise), Some(undecided))?;
        self.both_ways(test, true, otherwise, candidates.clone(), known)?;
        let mut known = known.clone();
        known.missed = true;
        known.undecided.push((left, right));
        self.unit.emit(Instruction::Label(undecided));
        self.select(candidates, &known)
    }

    fn both_ways(
        &mut self,
        test: Test,
        lasting: bool,
        otherwise: Label,
        candidates: Vec<Candidate<'c>>,
        known: &Known,
    ) -> Result<(), Stop> {
        let [mut holds, mut fails] = [known.clone(), known.clone()];
        fails.holding.push((test.negated(), lasting));
        holds.holding.push((test, lasting));
        self.select(candidates.clone(), &holds)?;
        self.unit.emit(Instruction::Label(otherwise));
        self.select(candidates, &fails)
    }

    fn test(
        &mut self,
        test: &Test,
        known: &Known,
        otherwise: Option<Label>,
        undecided: Option<Label>,
    ) -> Result<(), Stop> {
        let mut generator = Generator::new(self.unit, known.free);
        generator.test(test, After { live: &VarSet::default(), call: &[] }, otherwise, undecided);
        generator.finish()
    }

    /// Code that takes the candidates in turn. With `retrying`, it is the alternative of a choice.
    fn chain(&mut self, candidates: &[Candidate<'_>], retrying: bool) -> Label {
        let indexes: Vec<usize> = candidates.iter().map(|candidate| candidate.index).collect();
        if let Some(&label) = self.chains.get(&(indexes.clone(), retrying)) {
            return label;
        }
        let (start, arity) = (self.unit.label(), self.arity);
        let mut label = start;
        for (place, &index) in indexes.iter().enumerate() {
            let (target, alternative) = (self.general(index), self.unit.label());
            let instruction = match place {
                0 if !retrying => Instruction::Try { arity, alternative, target },
                _ if place + 1 < indexes.len() => Instruction::Retry { arity, alternative, target },
                _ => Instruction::Trust { arity, target },
            };
            self.deferred.extend([Instruction::Label(label), instruction]);
            label = alternative;
        }
        self.chains.insert((indexes, retrying), start);
        start
    }

    fn general(&mut self, index: usize) -> Label {
        *self.general[index].get_or_insert_with(|| self.unit.label())
    }

    /// Enters a clause by code of its own, unless it has been copied enough.
    fn leaf(&mut self, candidate: &Candidate<'_>, known: &Known, alone: bool) -> Result<(), Stop> {
        self.copies[candidate.index] += 1;
        let most = if self.clauses[candidate.index].variables as usize > LONGEST_COPIED + self.arity as usize
        {
            1
        } else {
            MOST_COPIES
        };
        if self.copies[candidate.index] <= most {
            return self.unit.leaf(candidate, known, alone);
        }
        let general = self.general(candidate.index);
        self.unit
            .out
            .extend(alone.then_some(Instruction::Enter).into_iter().chain([Instruction::Jump(general)]));
        Ok(())
    }
}
