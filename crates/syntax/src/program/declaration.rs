//! The arguments of `dynamic`, `table` and their like.

use super::clause::Modules;
use crate::{Indicator, Properties, Term, TermRef, View, errors};

/// More arguments than any predicate has, and few enough to spell out a head.
const HIGHEST_ARITY: i64 = 65_535;

/// What a goal such as `dynamic(p/1)` declares. None if it is no declaration.
pub fn declarations(goal: TermRef<'_>) -> Option<Result<Vec<(Indicator, Properties)>, Term>> {
    Modules::default().declarations(goal)
}

#[derive(Clone, Copy, Default)]
struct Marks {
    dynamic: bool,
    volatile: bool,
    table: bool,
}

impl Marks {
    /// Takes in the options after `as`, or of `dynamic/2`. Those that only tune a table change no answer.
    fn with(mut self, options: TermRef<'_>) -> Self {
        for option in options.subterms() {
            let is_set = option.args().all(|value| value.as_atom() == Some("true"));
            match option.functor() {
                Some(("dynamic", _)) => self.dynamic |= is_set,
                Some(("volatile", _)) => self.volatile |= is_set,
                _ => {}
            }
        }
        self
    }
}

impl Modules {
    pub fn declarations(&self, goal: TermRef<'_>) -> Option<Result<Vec<(Indicator, Properties)>, Term>> {
        let none = Marks::default();
        let marks = match goal.functor()? {
            ("dynamic" | "thread_local", 1) => Marks { dynamic: true, ..none },
            ("dynamic", 2) => Marks { dynamic: true, ..none }.with(goal.args().nth(1)?),
            ("volatile", 1) => Marks { volatile: true, ..none },
            ("table", 1) => Marks { table: true, ..none },
            ("discontiguous" | "multifile", 1) => none,
            _ => return None,
        };
        Some(self.declare_all(goal.args().next()?, marks))
    }

    fn declare_all(
        &self,
        specifications: TermRef<'_>,
        marks: Marks,
    ) -> Result<Vec<(Indicator, Properties)>, Term> {
        let mut declared = Vec::new();
        let mut pending = vec![(specifications, marks)];
        while let Some((term, marks)) = pending.pop() {
            let term = self.unqualified(term);
            if let Some([first, rest]) = term.matches(",").or(term.matches("[|]")) {
                pending.extend([(rest, marks), (first, marks)]);
            } else if let Some([inner, options]) = term.matches("as") {
                pending.push((inner, marks.with(options)));
            } else if !matches!(term.view(), View::Nil) {
                declared.push(self.declare(term, marks)?);
            }
        }
        Ok(declared)
    }

    fn declare(&self, term: TermRef<'_>, marks: Marks) -> Result<(Indicator, Properties), Term> {
        let (indicator, modes) = match (term.matches("/"), term.matches("//"), term.indicator()) {
            (Some([name, arity]), ..) => (self.indicator(name, arity, 0)?, None),
            (_, Some([name, arity]), _) => (self.indicator(name, arity, 2)?, None),
            (.., Some(indicator)) if marks.table && term.matches::<2>(":").is_none() => {
                (indicator, Some(term))
            }
            _ if term.as_var().is_some() => return Err(errors::instantiation()),
            _ => return Err(errors::type_error("predicate_indicator", term)),
        };
        let table = marks.table.then(|| table_head(&indicator, modes)).transpose()?;
        Ok((indicator, Properties { dynamic: marks.dynamic, volatile: marks.volatile, table }))
    }

    fn indicator(&self, name: TermRef<'_>, arity: TermRef<'_>, hidden: u32) -> Result<Indicator, Term> {
        match (self.unqualified(name).view(), arity.view()) {
            (View::Var(_), _) | (_, View::Var(_)) => Err(errors::instantiation()),
            (View::Atom(name), View::Int(arity @ 0..=HIGHEST_ARITY)) => {
                Ok(Indicator::new(name, arity as u32 + hidden))
            }
            (View::Atom(_), View::Int(..0)) => Err(errors::domain("not_less_than_zero", arity)),
            (View::Atom(_), View::Int(_) | View::Big(_)) => Err(errors::representation("max_arity")),
            (View::Atom(_), _) => Err(errors::type_error("integer", arity)),
            _ => Err(errors::type_error("atom", name)),
        }
    }
}

/// The head with a variable for each indexed argument and a mode for each other.
fn table_head(indicator: &Indicator, modes: Option<TermRef<'_>>) -> Result<Term, Term> {
    let mut modes = modes.into_iter().flat_map(TermRef::args);
    let mut head = crate::Builder::default();
    head.callable(&indicator.name, indicator.arity as usize);
    for number in 0..indicator.arity {
        let Some(mode) = modes.next().filter(|mode| mode.as_var().is_none()) else {
            head.var(number);
            continue;
        };
        match mode.functor() {
            Some(("index" | "+", 0)) => head.var(number),
            Some(("-", 0)) => head.atom("first"),
            Some(("min" | "max" | "sum" | "first" | "last", 0) | ("lattice" | "po", 1)) => head.term(mode),
            _ => return Err(errors::domain("tabled_mode", mode)),
        }
    }
    Ok(head.finish().as_ref().renumbered())
}
