//! The goals of a body, through every control construct, meta-argument, closure, lambda and grammar body.

use cells_syntax::builtins::{self, Callee, Meta};
use cells_syntax::{Indicator, Term, TermRef, dcg, is_known_library};

/// How deep closures may lie within closures. Control constructs and plain goal arguments have no limit.
pub const MAX_CLOSURE_DEPTH: usize = 64;

/// What stands between a goal and the body that holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Under {
    Nothing,
    Negation,
    Aggregation,
    /// `Cell:Goal`: another cell runs it.
    OtherCell,
}

/// A goal of a body. It is a variable where it is only known at run time.
#[derive(Clone, Copy, Debug)]
pub struct Call<'a> {
    pub goal: TermRef<'a>,
    pub under: Under,
}

/// Gives out the numbers of unused variables.
pub(crate) struct Fresh(pub u32);

impl Fresh {
    pub fn take(&mut self) -> u32 {
        self.0 += 1;
        self.0 - 1
    }

    fn variables(&mut self, count: usize) -> Vec<Term> {
        (0..count).map(|_| Term::var(self.take())).collect()
    }
}

/// A goal as it was written, or one made from a closure.
pub(crate) enum Inner<'a> {
    Written(TermRef<'a>),
    Made(Term),
}

impl Inner<'_> {
    pub fn as_ref(&self) -> TermRef<'_> {
        match self {
            Self::Written(goal) => *goal,
            Self::Made(goal) => goal.as_ref(),
        }
    }
}

/// What a goal that only passes control on stands for.
pub(crate) enum Wrapped<'a> {
    Goal(Inner<'a>),
    /// A lambda's parameters, what they are given, and its body.
    Lambda(Vec<Term>, Vec<TermRef<'a>>, Inner<'a>),
    /// What this term will be is known only at run time.
    Unknown(TermRef<'a>),
}

/// Visits each goal of `body` in order, but for conjunctions, disjunctions and wrappers such as `call/N`.
///
/// `defines` says which predicates are the program's own, whose arguments are therefore not goals. Gives
/// false if closures nest deeper than [`MAX_CLOSURE_DEPTH`], in which case the deepest were left out.
pub fn walk(
    body: TermRef<'_>,
    defines: &dyn Fn(&Indicator) -> bool,
    mut visit: impl FnMut(Call<'_>),
) -> bool {
    Walk { defines, visit: &mut visit, fresh: Fresh(body.variable_bound()) }.run(body, Under::Nothing, 0)
}

struct Walk<'w> {
    defines: &'w dyn Fn(&Indicator) -> bool,
    visit: &'w mut dyn FnMut(Call<'_>),
    fresh: Fresh,
}

impl Walk<'_> {
    fn run(&mut self, body: TermRef<'_>, under: Under, depth: usize) -> bool {
        let mut complete = true;
        let mut open = vec![(Inner::Written(body), under)];
        while let Some((goal, under)) = open.pop() {
            match goal {
                Inner::Written(goal) => {
                    let inner = self.step(goal, under);
                    open.extend(inner.into_iter().rev().map(|(goal, own)| (goal, own.max(under))));
                }
                Inner::Made(goal) => {
                    complete &= depth < MAX_CLOSURE_DEPTH && self.run(goal.as_ref(), under, depth + 1)
                }
            }
        }
        complete
    }

    /// Visits `goal`, and gives the goals within it.
    fn step<'a>(&mut self, goal: TermRef<'a>, under: Under) -> Vec<(Inner<'a>, Under)> {
        if matches!(goal.functor(), Some(("," | ";" | "|", 2))) {
            return goal.args().map(|part| (Inner::Written(part), Under::Nothing)).collect();
        }
        if goal.indicator().is_some_and(|name| (self.defines)(&name)) {
            (self.visit)(Call { goal, under });
            return Vec::new();
        }
        match unwrap(goal, &mut self.fresh) {
            Some(Wrapped::Goal(inner) | Wrapped::Lambda(_, _, inner)) => {
                return vec![(inner, Under::Nothing)];
            }
            Some(Wrapped::Unknown(goal)) => {
                (self.visit)(Call { goal, under });
                return Vec::new();
            }
            None => (self.visit)(Call { goal, under }),
        }
        let Some([cell, inner]) = goal.matches(":") else { return arguments(goal, &mut self.fresh) };
        // A cell that is not named yet may turn out to be this one.
        let unknown = cell.as_var().map(|_| (Inner::Written(cell), Under::Nothing));
        unknown.into_iter().chain([(Inner::Written(inner), Under::OtherCell)]).collect()
    }
}

/// The guard of `Head, Guard => Body`.
pub fn guard(clause: TermRef<'_>) -> Option<TermRef<'_>> {
    let [left, _] = clause.matches("=>")?;
    left.matches(",").map(|[_, guard]| guard)
}

/// A rule that makes the calls of a table's `lattice` and `po` modes, if its declared head has any.
pub fn join_rule(table: TermRef<'_>) -> Option<Term> {
    let mut fresh = Fresh(table.variable_bound());
    let calls = table.args().filter_map(|mode| {
        let ([mut named], arity) =
            mode.matches("lattice").zip(Some(3)).or(mode.matches("po").zip(Some(2)))?;
        while let Some([_, inner]) = named.matches(":") {
            named = inner;
        }
        let name = match named.matches("/") {
            Some([name, _]) => name.to_term(),
            None => Term::atom(named.functor()?.0),
        };
        Some(Term::compound("call", [vec![name], fresh.variables(arity)].concat()))
    });
    let body = calls.reduce(|earlier, call| Term::compound(",", [earlier, call]))?;
    Some(Term::compound(":-", [table, body.as_ref()]))
}

/// `Goal` of `X^Y^Goal`.
pub(crate) fn unquantified(mut goal: TermRef<'_>) -> TermRef<'_> {
    while let Some([_, inner]) = goal.matches("^") {
        goal = inner;
    }
    goal
}

pub(crate) fn unwrap<'a>(goal: TermRef<'a>, fresh: &mut Fresh) -> Option<Wrapped<'a>> {
    let (name @ ("call" | "apply" | "^" | ":" | ">>" | "phrase" | "call_dcg"), _) = goal.functor()? else {
        return None;
    };
    let args: Vec<TermRef<'a>> = goal.args().collect();
    let known = |closure: TermRef<'a>, made: Inner<'a>| {
        if closure.as_var().is_some() { Wrapped::Unknown(closure) } else { Wrapped::Goal(made) }
    };
    Some(match (name, &args[..]) {
        ("call", &[closure, ref extra @ ..]) => known(closure, applied(closure, extra)),
        ("apply", &[closure, extra]) => match extra.list_items() {
            Some(extra) => known(closure, applied(closure, &extra)),
            None => Wrapped::Unknown(unbound(extra)),
        },
        ("^", &[_, inner]) => Wrapped::Goal(Inner::Written(inner)),
        (":", &[module, inner]) if module.as_atom().is_some_and(|m| m == "user" || is_known_library(m)) => {
            Wrapped::Goal(Inner::Written(inner))
        }
        ("phrase", &[body, list]) => known(body, parsing(body, list, Term::list::<Term>([]).as_ref(), fresh)),
        ("phrase" | "call_dcg", &[body, list, rest]) => known(body, parsing(body, list, rest, fresh)),
        (">>", &[parameters, body, ref given @ ..]) => {
            let parameters = parameters.matches("/").map_or(parameters, |[_, own]| own);
            let Some(named) = parameters.list_items() else {
                return Some(Wrapped::Unknown(unbound(parameters)));
            };
            let extra = fresh.variables(given.len().saturating_sub(named.len()));
            let body = applied(body, &extra.iter().map(Term::as_ref).collect::<Vec<_>>());
            let parameters = named.iter().take(given.len()).map(|name| name.to_term()).chain(extra);
            Wrapped::Lambda(parameters.collect(), given.to_vec(), body)
        }
        _ => return None,
    })
}

/// What keeps `list` from being a list: its unbound tail, if it has one.
fn unbound(mut list: TermRef<'_>) -> TermRef<'_> {
    while let Some([_, tail]) = list.matches("[|]") {
        list = tail;
    }
    list
}

/// The goal that `closure` makes with `extra` arguments. What is not callable stays as it is.
fn applied<'a>(closure: TermRef<'a>, extra: &[TermRef<'_>]) -> Inner<'a> {
    if extra.is_empty() || closure.functor().is_none() {
        return Inner::Written(closure);
    }
    Inner::Made(Term::build(|builder| {
        let mut closure = closure;
        while let Some([module, inner]) = closure.matches(":") {
            builder.compound(":", 2);
            builder.term(module);
            closure = inner;
        }
        let Some((name, arity)) = closure.functor() else { return builder.term(closure) };
        builder.compound(name, arity + extra.len());
        closure.args().for_each(|arg| builder.term(arg));
        extra.iter().for_each(|&arg| builder.term(arg));
    }))
}

/// The goal that parses `list` with a grammar body and leaves `rest`.
fn parsing<'a>(body: TermRef<'a>, list: TermRef<'_>, rest: TermRef<'_>, fresh: &mut Fresh) -> Inner<'a> {
    let translated = dcg::body(body).ok().filter(|_| body.as_var().is_none());
    let Some([from, to, goal]) = translated.as_ref().and_then(|made| made.as_ref().matches("body")) else {
        return if body.as_var().is_some() { Inner::Written(body) } else { Inner::Made(Term::atom("fail")) };
    };
    let (own, first_free) = (body.variable_bound(), fresh.0);
    fresh.0 += goal.variable_bound().saturating_sub(own);
    Inner::Made(goal.map_variables(|variable, builder| match variable {
        _ if Some(variable) == from.as_var() => builder.term(list),
        _ if Some(variable) == to.as_var() => builder.term(rest),
        _ if variable < own => builder.var(variable),
        _ => builder.var(variable - own + first_free),
    }))
}

/// The goals that a builtin makes of its arguments, each closure at its full arity.
pub(crate) fn arguments<'a>(goal: TermRef<'a>, fresh: &mut Fresh) -> Vec<(Inner<'a>, Under)> {
    let builtin = goal.functor().and_then(|(name, arity)| builtins::find(name, arity as u32));
    let inner = |meta: &Meta| {
        let arg = goal.args().nth(meta.index)?;
        let made = match meta.kind {
            Callee::Goal(count) => {
                applied(arg, &fresh.variables(count.into()).iter().map(Term::as_ref).collect::<Vec<_>>())
            }
            Callee::Existential | Callee::Variadic => Inner::Written(unquantified(arg)),
            Callee::Grammar => {
                parsing(arg, Term::var(fresh.take()).as_ref(), Term::var(fresh.take()).as_ref(), fresh)
            }
        };
        let under = match meta.under {
            builtins::Under::Plain | builtins::Under::Commitment => Under::Nothing,
            builtins::Under::Negation => Under::Negation,
            builtins::Under::Aggregation => Under::Aggregation,
        };
        Some((made, under))
    };
    builtin.iter().flat_map(|builtin| builtin.meta).filter_map(inner).collect()
}
