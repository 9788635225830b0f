//! Reads `models.pl`, and knows what arithmetic makes of each symbol.

use std::sync::LazyLock;

use cells_syntax::builtins::{self, Builtin, Effect};
use cells_syntax::{Indicator, Reader, Syntax, Term, TermRef, View, clause_parts};
use foldhash::HashMap;

use super::logic::Meaning;
use super::shape::Shape;

#[derive(Default)]
pub(super) struct Model {
    /// Set if it is listed as ending: the shapes that it needs, and those that it leaves.
    pub ends: Option<(Vec<Shape>, Vec<Shape>)>,
    pub clauses: Vec<Term>,
}

static MODELS: LazyLock<HashMap<Indicator, Model>> = LazyLock::new(|| {
    const SOUND: &str = "models.pl is well formed";
    let mut models = HashMap::<Indicator, Model>::default();
    let (mut reader, syntax) = (Reader::new(include_str!("models.pl")), Syntax::default());
    while let Some(sentence) = reader.next(&syntax) {
        let clause = sentence.expect(SOUND).term;
        let Some([heads]) = clause.matches("ends") else {
            models
                .entry(clause_parts(clause).0.indicator().expect(SOUND))
                .or_default()
                .clauses
                .push(clause.to_term());
            continue;
        };
        for head in heads.list_items().expect(SOUND) {
            let needs =
                head.args().map(|arg| if arg.as_atom() == Some("+") { Shape::SPINE } else { Shape::ANY });
            let ends = (needs.collect(), head.args().map(shape).collect());
            models.entry(head.indicator().expect(SOUND)).or_default().ends = Some(ends);
        }
    }
    for builtin in builtins::all() {
        models.entry(Indicator::new(builtin.name, builtin.arity)).or_insert_with(|| plain(builtin));
    }
    models
});

/// What the table alone says: a pure builtin that cannot enumerate ends if its inputs are ground.
fn plain(builtin: &Builtin) -> Model {
    let input = |mode: &str| if mode.starts_with(['+', '@']) { Shape::GROUND } else { Shape::ANY };
    let needs: Vec<Shape> = builtin.modes.split(", ").map(input).collect();
    let pure = builtin.effect <= Effect::Output && !builtin.endless && builtin.meta.is_empty();
    let known = pure && needs.len() == builtin.arity as usize && needs.contains(&Shape::GROUND);
    Model { ends: known.then(|| (needs, Vec::new())), clauses: Vec::new() }
}

pub(super) fn model(predicate: &Indicator) -> Option<&'static Model> {
    MODELS.get(predicate).filter(|model| model.ends.is_some() || !model.clauses.is_empty())
}

/// Whether a builtin ends whatever it is given, if the goals that it calls do.
pub(crate) fn always_ends(builtin: &Indicator) -> bool {
    let ends = model(builtin).and_then(|model| model.ends.as_ref());
    ends.is_some_and(|(needs, _)| needs.iter().all(|&shape| shape == Shape::ANY))
}

/// The shape that a letter of `models.pl` stands for.
pub(super) fn shape(letter: TermRef<'_>) -> Shape {
    match letter.as_atom() {
        Some("g") => Shape::GROUND,
        Some("n") => Shape::NUMBER,
        Some("i") => Shape::INTEGER,
        Some("w") => Shape::WHOLE,
        Some("l") => Shape::SPINE,
        _ => Shape::ANY,
    }
}

const INEXACT_CONSTANTS: &str = "pi e inf infinite nan epsilon max_tagged_integer min_tagged_integer max_integer \
    min_integer random random_float cputime realtime";
const INEXACT_FUNCTIONS: &str = "/ ** ^ rdiv random float rational rationalize float_integer_part \
    float_fractional_part sqrt cbrt exp log log2 log10 sin cos tan cot asin acos atan acot atan2 sinh cosh tanh \
    asinh acosh atanh copysign nexttoward lgamma erf erfc maxr minr roundtoward eval";

/// What arithmetic makes of a term's outermost symbol.
pub(super) fn meaning(term: TermRef<'_>) -> Meaning {
    match term.view() {
        View::Int(value) => return Meaning::Integer(value),
        View::Float(_) | View::Rational(_) => return Meaning::Fraction,
        _ => {}
    }
    match term.functor().unwrap_or_default() {
        ("+", 2) => Meaning::Add,
        ("-", 2) => Meaning::Subtract,
        ("-", 1) => Meaning::Negate,
        ("*", 2) => Meaning::Multiply,
        ("//", 2) => Meaning::Divide,
        ("div", 2) => Meaning::DivideDown,
        (">>", 2) => Meaning::Halve,
        ("mod", 2) => Meaning::Modulo,
        ("rem", 2) => Meaning::Remainder,
        ("min", 2) => Meaning::Minimum,
        ("max", 2) => Meaning::Maximum,
        ("abs", 1) => Meaning::Absolute,
        ("+" | "sign" | "succ" | "\\" | "msb", 1) | ("<<" | "/\\" | "\\/" | "xor" | "gcd", 2) => {
            Meaning::Closed
        }
        ("truncate" | "integer" | "round" | "floor" | "ceiling", 1) => Meaning::Rounding,
        (name, 0) if INEXACT_CONSTANTS.split(' ').any(|known| known == name) => Meaning::Inexact,
        (name, 1..=3) if INEXACT_FUNCTIONS.split(' ').any(|known| known == name) => Meaning::Inexact,
        _ => Meaning::Data,
    }
}
