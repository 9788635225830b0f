//! Proving that a call ends under plain Prolog execution, with all its answers.
//!
//! 1. `lower` makes a pure program that has every derivation of the real one.
//! 2. `modes` finds each pattern of call, and which parts of its arguments are fixed.
//! 3. `sizes` relates the sizes of the arguments of answers, under some `measure`.
//! 4. `descent` finds something that falls around each cycle of calls.
//! 5. Where it cannot, `transform` unfolds and specialises the program, and the proof starts again.

mod budget;
mod cone;
mod descent;
mod logic;
mod lower;
mod lower_body;
mod measure;
mod models;
mod modes;
mod ranking;
mod shape;
mod simplex;
mod size_change;
mod sizes;
mod transform;
mod unify;

use std::collections::BTreeMap;

use cells_syntax::{Indicator, TermRef};

use crate::program::Facts;
use budget::{Budget, Spent};
use descent::{Descent, Outcome, Reason};
use logic::{Kind, Logic};
use measure::Measure;
pub(crate) use models::always_ends;
use shape::Shape;
use transform::{specialise, unfold};

/// How many arguments of compound terms are each tried as the one that stays unbound.
const MAX_FIELDS: usize = 8;

/// For each argument, whether it is ground.
pub(crate) type Mode = Vec<bool>;

/// How the prover treats a call of one of the program's predicates.
pub(crate) enum Ending<'a> {
    /// Its clauses are analysed.
    Open,
    /// It is known to end, and its clauses describe its answers.
    Trusted,
    /// It ends in these modes, and nothing is known of its answers.
    Given { modes: &'a [Mode], integers: bool },
}

/// The program, as the prover sees it.
pub(crate) trait Source {
    fn defines(&self, predicate: &Indicator) -> bool;
    /// `None` unless the program defines it. `taken` counts the predicates that the proof already holds.
    fn ending(&self, predicate: &Indicator, taken: usize) -> Option<Ending<'_>>;
    fn definition(&self, predicate: &Indicator) -> (Vec<TermRef<'_>>, Facts);
    fn is_fixed(&self, predicate: &Indicator) -> bool;
    fn calls_unknown_goals(&self, predicate: &Indicator) -> bool;
    /// Whether this builtin goal changes the program in a way that `ending` and `definition` do not allow for.
    fn is_unforeseen(&self, goal: TermRef<'_>) -> bool;
}

pub(crate) struct Proof {
    pub modes: Vec<Mode>,
    /// Whether it holds only where the numbers in the input are integers.
    pub integers: bool,
    /// What falls, in each recursive predicate.
    pub reasons: BTreeMap<Indicator, Vec<String>>,
}

#[derive(Clone, Debug)]
pub(crate) enum Failure {
    /// This predicate is not given what it needs in order to end.
    Unmet(Indicator),
    /// Nothing was found to fall in the recursion of this predicate.
    Cycle(Indicator),
    TooLarge,
}

/// What is asked of a predicate, or of just one of its rules.
pub(crate) struct Question<'a> {
    pub predicate: &'a Indicator,
    pub rule: Option<TermRef<'a>>,
    /// Without one, the least input that suffices is looked for.
    pub mode: Option<&'a [bool]>,
    /// The work allowed for each form of the program.
    pub steps: usize,
    /// How many times the program may be unfolded.
    pub unfoldings: usize,
}

pub(crate) fn prove(source: &dyn Source, question: &Question<'_>) -> Result<Proof, Failure> {
    let budget = || Budget::new(question.steps);
    let mut logic =
        lower::lower(source, question.predicate, question.rule, &budget()).map_err(|_| Failure::TooLarge)?;
    let mut failure = None;
    for round in 0..=question.unfoldings {
        // Specialising takes lists apart, which hides some measures, so the early rounds try without it.
        let mut stuck = Vec::new();
        if round < 2 {
            match attempt(&logic, question, round == 0) {
                Ok(proof) => return Ok(proof),
                Err(setback) if setback.hopeless => return Err(setback.failure),
                Err(setback) => (failure, stuck) = (failure.or(Some(setback.failure)), setback.stuck),
            }
        }
        // Records may be fixed but for one field, as in a list of keys with unbound values.
        for field in if round == 0 { logic.fields() } else { Vec::new() }.into_iter().take(MAX_FIELDS) {
            let question = Question { steps: question.steps / MAX_FIELDS, ..*question };
            if let Ok(proof) = attempt(&Logic { ignored: Some(field), ..logic.clone() }, &question, false) {
                return Ok(proof);
            }
        }
        let Ok(special) = specialise(&logic, if round == 0 { 2 } else { 3 }, &budget()) else { break };
        if round > 0
            || special.predicates.iter().zip(0..).any(|(p, n)| !p.faithful || n >= logic.predicates.len())
        {
            // By now the program is large, and a proof that needs still more work is rare.
            let question = &Question { steps: question.steps >> round.min(3), ..*question };
            match attempt(&special, question, round < 3) {
                Ok(proof) => return Ok(proof),
                Err(setback) if round > 0 => (logic, stuck) = (special, setback.stuck),
                Err(_) => {}
            }
        }
        match (round < question.unfoldings).then(|| unfold(&logic, &stuck, &budget())) {
            Some(Ok(unfolded)) => logic = unfolded,
            _ => break,
        }
    }
    Err(failure.unwrap_or(Failure::TooLarge))
}

struct Setback {
    failure: Failure,
    /// The predicates whose clauses are worth unfolding.
    stuck: Vec<usize>,
    hopeless: bool,
}

impl From<Spent> for Setback {
    fn from(Spent: Spent) -> Self {
        Self { failure: Failure::TooLarge, stuck: Vec::new(), hopeless: false }
    }
}

/// One form of the program, under one assumption about its numbers.
struct Trial<'a> {
    descent: Descent<'a>,
    input: Shape,
}

impl<'a> Trial<'a> {
    fn new(logic: &'a Logic, integers: bool, budget: &'a Budget) -> Self {
        let input = if integers { Shape::KNOWN | Shape::WHOLE } else { Shape::KNOWN };
        Self { descent: Descent::new(logic, input, budget), input }
    }

    fn prove(&mut self, mode: &[bool], thorough: bool) -> Result<Outcome, Spent> {
        let given: Vec<Shape> =
            mode.iter().map(|&ground| if ground { self.input } else { Shape::ANY }).collect();
        self.descent.prove(&given, thorough)
    }

    fn reasons(&mut self, mode: &[bool], thorough: bool) -> Option<Vec<Reason>> {
        if let Ok(Outcome::Ends(reasons)) = self.prove(mode, thorough) { Some(reasons) } else { None }
    }
}

fn attempt(logic: &Logic, question: &Question<'_>, thorough: bool) -> Result<Proof, Setback> {
    let budget = Budget::new(question.steps);
    let mode = question.mode.map_or_else(|| vec![true; logic.predicates[0].arity], <[bool]>::to_vec);
    let mut integers = logic.has(|kind| matches!(kind, Kind::Less | Kind::AtMost | Kind::Needs(_)));
    let mut trial = Trial::new(logic, integers, &budget);
    let mut reasons = match trial.prove(&mode, thorough)? {
        Outcome::Ends(reasons) => reasons,
        Outcome::Unmet(need, within) => {
            let need = &logic.vocabulary.needs[need];
            let failure = Failure::Unmet(need.predicate.clone());
            return Err(Setback { failure, stuck: vec![within], hopeless: need.modes.is_empty() });
        }
        Outcome::Cycle(stuck) => {
            let failure = Failure::Cycle((*logic.predicates[stuck[0]].origin).clone());
            return Err(Setback { failure, stuck, hopeless: false });
        }
    };
    let spare = Budget::new(question.steps);
    if integers {
        let mut plain = Trial::new(logic, false, &spare);
        if let Some(found) = plain.reasons(&mode, thorough) {
            (trial, reasons, integers) = (plain, found, false);
        }
    }
    let mut modes = vec![mode];
    if question.mode.is_none() {
        let unusual = thorough && reasons.iter().any(|reason| !reason.measure.is_usual());
        if let Some((least, found)) = least_modes(&mut trial, modes[0].len(), unusual) {
            (modes, reasons) = (least, found);
        }
    }
    Ok(Proof { modes, integers, reasons: describe(logic, &reasons) })
}

/// The modes with the fewest inputs that are proved, given that all inputs suffice, and the first's reasons.
fn least_modes(trial: &mut Trial<'_>, arity: usize, thorough: bool) -> Option<(Vec<Mode>, Vec<Reason>)> {
    if let Some(reasons) = trial.reasons(&vec![false; arity], thorough) {
        return Some((vec![vec![false; arity]], reasons));
    }
    let only = |place| (0..arity).map(|other| other == place).collect::<Mode>();
    let mut proved: Vec<_> =
        (0..arity).filter_map(|place| Some((only(place), trial.reasons(&only(place), thorough)?))).collect();
    // A first argument is the likeliest input, so a mode that needs it is looked for even if others do not.
    if proved.first().is_none_or(|(mode, _)| !mode[0]) {
        let mut mode: Mode =
            (0..arity).map(|place| !proved.iter().any(|(single, _)| single[place])).collect();
        let mut reasons = trial.reasons(&mode, thorough);
        for place in (0..arity).rev() {
            if reasons.is_some() && std::mem::take(&mut mode[place]) {
                let fewer = trial.reasons(&mode, thorough);
                mode[place] = fewer.is_none();
                reasons = fewer.or(reasons);
            }
        }
        proved.splice(..0, reasons.map(|reasons| (mode, reasons)));
    }
    let (modes, reasons): (Vec<_>, Vec<_>) = proved.into_iter().unzip();
    Some((modes, reasons.into_iter().next()?))
}

fn describe(logic: &Logic, reasons: &[Reason]) -> BTreeMap<Indicator, Vec<String>> {
    let mut described = BTreeMap::<Indicator, Vec<String>>::new();
    for Reason { predicate, measure, places } in reasons {
        let predicate = &logic.predicates[*predicate];
        let numbers: Vec<String> = places.iter().map(|place| (place + 1).to_string()).collect();
        let subject = match &numbers[..] {
            [only] if predicate.faithful => format!("argument {only}"),
            [most @ .., last] if predicate.faithful => format!("arguments {} and {last}", most.join(", ")),
            _ => "its arguments".to_owned(),
        };
        let text = match measure {
            Measure::Value => format!("the integer count in {subject} nears a bound"),
            Measure::Unseen => format!("the visited list in {subject} gains one of finitely many terms"),
            Measure::Length => format!("the length of {subject} falls"),
            Measure::Nodes | Measure::Edges | Measure::Skeleton => format!("the size of {subject} falls"),
            _ => format!("a weighted size of {subject} falls"),
        };
        let texts = described.entry((*predicate.origin).clone()).or_default();
        if !texts.contains(&text) {
            texts.push(text);
        }
    }
    described
}
