//! Instructions for disjunction, if-then-else and `catch/3`.

use super::body::Role;
use super::places::{After, Generator, State, is_register};
use super::steps::{Arg, Arm, Entry, Step, Var, VarSet};
use crate::dispatch::{CutTo, Instruction, Label, Slot};

/// Where the ways through a step meet again, which they must all leave in one state.
struct Join {
    label: Label,
    /// The variables needed afterwards that some way may give a value.
    variables: VarSet,
    before: State,
    in_registers: bool,
    state: Option<State>,
}

impl Generator<'_, '_> {
    pub fn choice(&mut self, step: &Step, arms: &[Arm], after: After<'_>, role: Role) {
        let mut join = self.join(step);
        // What each arm's failure leads to needs.
        let mut needed_later = vec![after.live.clone()];
        for arm in arms[1..].iter().rev() {
            needed_later.push(needed_later[needed_later.len() - 1].with(&arm.condition).with(&arm.body));
        }
        for (arm, later) in arms.iter().zip(needed_later.iter().rev()).take(arms.len() - 1) {
            let next = self.unit.label();
            if arm.entry != Entry::Tested {
                self.spill(later);
            }
            let mut otherwise = self.state.clone();
            otherwise.keep(later);
            let call = arm.body.iter().find_map(Step::first_call).unwrap_or(after.call);
            if arm.entry == Entry::Tested {
                self.sequence(
                    &arm.condition,
                    After { live: &later.with(&arm.body), call },
                    Role::Condition(Some(next)),
                );
            } else {
                self.enter_arm(arm, next, After { live: &after.live.with(&arm.body), call });
            }
            self.sequence(&arm.body, after, role);
            self.arrive(&mut join, after);
            (self.state, self.reachable) = (otherwise, true);
            self.emit(match arm.entry {
                Entry::Tested => Instruction::Label(next),
                _ => Instruction::Otherwise { label: next, live: self.live(), catches: false },
            });
        }
        self.sequence(&arms[arms.len() - 1].body, after, role);
        self.meet(join, after);
    }

    /// Leaves a choice that leads to `next`, and runs the arm's condition.
    fn enter_arm(&mut self, arm: &Arm, alternative: Label, after: After<'_>) {
        let mut live = after.live.clone();
        live.insert(arm.level);
        let level = self.define(arm.level, after);
        self.emit(Instruction::Either { level, alternative, catches: false });
        if arm.entry == Entry::Always {
            return;
        }
        self.sequence(&arm.condition, After { live: &live, ..after }, Role::Inner);
        if self.reachable && arm.entry == Entry::Soft {
            self.settle(false);
        }
        match self.state.place(arm.level).filter(|_| self.reachable) {
            Some(level) if arm.entry == Entry::Soft => self.emit(Instruction::SoftCut(level)),
            Some(level) => self.cut(CutTo::Below(level)),
            None => {}
        }
    }

    /// A choice within a condition, all of whose arms only test.
    pub fn tested_choice(&mut self, arms: &[Arm], after: After<'_>, otherwise: Option<Label>) {
        let (done, before) = (self.unit.label(), self.state.clone());
        let mut live = after.live.clone();
        arms.iter().for_each(|arm| arm.add_variables(&mut live));
        let after = After { live: &live, ..after };
        for (index, arm) in arms.iter().enumerate() {
            let next = (index + 1 < arms.len()).then(|| self.unit.label());
            self.sequence(&arm.condition, after, Role::Condition(next));
            self.sequence(
                &arm.body,
                after,
                Role::Condition(next.filter(|_| arm.entry == Entry::Always).or(otherwise)),
            );
            self.unit.out.extend(next.filter(|_| self.reachable).map(|_| Instruction::Jump(done)));
            self.unit.out.extend(next.map(Instruction::Label));
            (self.state, self.reachable) = (before.clone(), true);
        }
        self.emit(Instruction::Label(done));
    }

    pub fn catch(&mut self, step: &Step, after: After<'_>, role: Role) {
        let Step::Catch { level, goal, ball, recovery } = step else { unreachable!("the step is a catch") };
        let (mut join, alternative, later) = (self.join(step), self.unit.label(), after.live.with(recovery));
        self.spill(&later);
        let mut caught = self.state.clone();
        caught.keep(&later);

        let register = self.define(*level, After { call: step.first_call().unwrap_or_default(), ..after });
        self.emit(Instruction::Either { level: register, alternative, catches: true });
        let mut live = after.live.clone();
        live.insert(*level);
        self.sequence(goal, After { live: &live, ..after }, Role::Inner);
        if let Some(level) = self.state.place(*level).filter(|_| self.reachable) {
            self.settle(false);
            self.emit(Instruction::Uncatch(level));
        }
        self.sequence(&[], after, role);
        self.arrive(&mut join, after);

        (self.state, self.reachable) = (caught, true);
        self.emit(Instruction::Otherwise { label: alternative, live: self.live(), catches: true });
        self.state.places.push((*ball, 0));
        self.sequence(recovery, after, role);
        self.meet(join, after);
    }

    fn join(&mut self, step: &Step) -> Join {
        let variables = VarSet::default().with(std::slice::from_ref(step));
        Join {
            label: self.unit.label(),
            variables,
            before: self.state.clone(),
            in_registers: step.keeps_registers(),
            state: None,
        }
    }

    /// Ends one way through, and jumps to the join.
    fn arrive(&mut self, join: &mut Join, after: After<'_>) {
        if self.reachable {
            self.conform(join, after);
            self.emit(Instruction::Jump(join.label));
        }
    }

    /// Ends the last way through, and goes on from the join.
    fn meet(&mut self, mut join: Join, after: After<'_>) {
        if self.reachable {
            self.conform(&mut join, after);
        }
        self.emit(Instruction::Label(join.label));
        self.reachable = join.state.is_some();
        self.state = join.state.unwrap_or_default();
    }

    fn conform(&mut self, join: &mut Join, after: After<'_>) {
        for var in join.variables.iter().filter(|&var| after.live.contains(var)) {
            self.operand(Arg::Var(var), after);
        }
        let current = self.state.places.clone();
        let joined = match join.state.take() {
            Some(joined) => joined,
            None => self.joined_state(join, after),
        };
        let target = |var| joined.place(var).expect("every way gives the same variables values");
        let moves = current.iter().map(|&(var, from)| (target(var), from)).filter(|(to, from)| to != from);
        if join.in_registers {
            self.move_all(moves.collect());
        } else {
            self.allocate();
            self.unit.out.extend(moves.map(|(to, from)| Instruction::Save { to, from }));
        }
        let (unsettled, unpaid) =
            (joined.unsettled || self.state.unsettled, joined.unpaid.max(self.state.unpaid));
        join.state = Some(State { unsettled, unpaid, ..joined });
    }

    /// What had a lasting place before keeps it. Everything else gets a place that it shares with nothing.
    fn joined_state(&mut self, join: &Join, after: After<'_>) -> State {
        let current = std::mem::take(&mut self.state.places);
        let lasting = |var| join.before.place(var).filter(|&place| join.in_registers || !is_register(place));
        self.state.places.extend(current.iter().filter_map(|&(var, _)| Some((var, lasting(var)?))));
        let others: Vec<(Var, Slot)> =
            current.iter().copied().filter(|&(var, _)| lasting(var).is_none()).collect();
        for (var, place) in others {
            if !join.in_registers {
                let slot = self.slot_of(var);
                self.state.places.push((var, slot));
            } else if is_register(place) && self.state.places.iter().all(|&(_, other)| other != place) {
                self.state.places.push((var, place));
            } else {
                self.define(var, after);
            }
        }
        let places = std::mem::replace(&mut self.state.places, current);
        State { places, framed: self.state.framed || !join.in_registers, ..State::default() }
    }
}
