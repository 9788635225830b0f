//! The code of one clause at one leaf of the decision tree.

use super::Unit;
use super::body::Role;
use super::candidate::{Candidate, Content, Known};
use super::places::{After, Generator};
use super::steps::{Arg, Step, VarSet};
use crate::dispatch::Instruction;
use crate::machine::{Cell, Stop};

impl Unit<'_> {
    /// Enters a clause, with what selection knows. It is `alone` if no choice leads to others.
    pub fn leaf(&mut self, candidate: &Candidate<'_>, known: &Known, alone: bool) -> Result<(), Stop> {
        let mut candidate = candidate.clone();
        let (clause, mut steps) = (candidate.clause, unpacking(&mut candidate, known));
        let start = steps.len();
        let harmless = candidate.head_is_harmless(known);
        let guards = candidate.body.iter().take_while(|step| matches!(step, Step::Test(_))).count();
        steps.append(&mut candidate.head);
        steps.extend(harmless.then_some(Step::Settled));
        steps.extend(
            candidate.body[..guards]
                .iter()
                .cloned()
                .chain(clause.rule.map(Step::Fired))
                .chain(candidate.body[guards..].iter().cloned()),
        );

        // A cut that comes before any call finds its choice where the clause was entered.
        let neck = steps.iter().position(|step| {
            matches!(step, Step::Call(..) | Step::Choice(_) | Step::Catch { .. } | Step::Cut(_))
        });
        let mut must_enter = false;
        if let Some(neck) =
            neck.filter(|&neck| matches!(steps[neck], Step::Cut(level) if level == clause.level))
        {
            let mut unsettled = false;
            let interrupted = steps[..neck].iter().any(|step| {
                unsettled =
                    matches!(step, Step::Shape(..) | Step::Build(..) | Step::Image(..) | Step::Unify(..))
                        || unsettled && !matches!(step, Step::Settled);
                matches!(step, Step::Builtin(..))
                    || unsettled && matches!(step, Step::Test(_) | Step::Evaluate(..) | Step::Mark(..))
            });
            must_enter = alone && interrupted;
            steps[neck] = if alone && !interrupted { Step::Commit } else { Step::NeckCut };
        }
        if VarSet::default().with(&steps).contains(clause.level) {
            steps.insert(start, Step::Mark(clause.level, !alone));
        }
        self.out.extend(must_enter.then_some(Instruction::Enter));

        let mut generator = Generator::new(self, known.free);
        let nothing = After { live: &VarSet::default(), call: &[] };
        for &(var, value) in &candidate.aliases {
            let place = generator.operand(value, nothing);
            generator.state.places.push((var, place));
        }
        generator.temporaries.clear();
        generator.sequence(&steps, nothing, Role::Last);
        generator.finish()
    }
}

/// Takes from the head the match that the last switch has decided, as steps that only load its arguments.
fn unpacking(candidate: &mut Candidate<'_>, known: &Known) -> Vec<Step> {
    let Some(&(register, Content::Compound(functor, None))) = known.contents.last() else {
        return Vec::new();
    };
    let decided = |step: &Step| {
        matches!(step, Step::Shape(..))
            && candidate.demand(step, known) == Some((register, Cell::header(functor)))
    };
    let Some(Step::Shape(_, _, args)) =
        candidate.head.iter().position(decided).map(|index| candidate.head.remove(index))
    else {
        return Vec::new();
    };
    // An argument that already has a value is loaded into a spare variable, and unified.
    let (mut parts, mut unifications) = (Vec::new(), Vec::new());
    for (spare, arg) in (candidate.clause.variables..).zip(args) {
        match arg.var().filter(|&var| candidate.resolve(arg, known).is_none() && !parts.contains(&var)) {
            Some(var) => parts.push(var),
            None => {
                parts.push(spare);
                unifications.push(Step::Unify(Arg::Var(spare), arg));
            }
        }
    }
    candidate.head.splice(..0, unifications);
    candidate.loaded = parts.clone();
    vec![Step::Unpack(register, functor, parts)]
}
