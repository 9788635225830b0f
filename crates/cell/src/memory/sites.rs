//! Where a clause names a predicate, an attribute or an entity, as opposed to data that only looks like one.

use cells_syntax::builtins::{self, Callee};
use cells_syntax::{Indicator, TermRef, clause_parts, is_known_library};

use super::schema::{DESCRIPTION, KEY, indicator, name_in};

/// A head, a goal, a closure, or the name in `Name/Arity`.
pub struct Site<'a> {
    pub term: TermRef<'a>,
    /// The arguments that it is called with beyond its own.
    pub extra: usize,
    /// The other cell in which it is called.
    pub cell: Option<&'a str>,
}

impl Site<'_> {
    pub fn names(&self, predicate: &Indicator) -> bool {
        self.term.functor().is_some_and(|(name, arity)| {
            name == &*predicate.name && arity + self.extra == predicate.arity as usize
        })
    }
}

/// `defines` says which predicates are the cell's own, whose arguments are therefore data.
pub fn sites<'a>(clause: TermRef<'a>, defines: &dyn Fn(&Indicator) -> bool) -> Vec<Site<'a>> {
    let (head, body) = clause_parts(clause);
    let here = |term| Site { term, extra: 0, cell: None };
    let mut sites = vec![here(head)];
    let mut open: Vec<Site<'a>> = body.into_iter().chain(cells_analysis::guard(clause)).map(here).collect();
    match (head.functor(), head.args().next()) {
        (Some((DESCRIPTION, 2)), Some(about)) => sites.push(here(about)),
        (Some((KEY, 2)), Some(about)) => sites.extend(indicators(about, None)),
        _ => {}
    }
    while let Some(site @ Site { term, extra, cell }) = open.pop() {
        let Some((name, arity)) = term.functor() else { continue };
        let arguments: Vec<TermRef<'a>> = term.args().collect();
        let mut push = |term, extra| open.push(Site { term, extra, cell });
        match (name, arguments.as_slice()) {
            _ if cell.is_none() && defines(&Indicator::new(name, (arity + extra) as u32)) => {}
            (":", &[module, term]) | ("call_ns", &[module, term, _] | &[module, term, _, _]) => {
                // A cell that is only known at run time is taken to be a third one.
                let other = module.as_atom().unwrap_or("");
                let is_local = other == "user" || is_known_library(other);
                open.push(Site { term, extra, cell: if is_local { cell } else { Some(other) } });
            }
            // In a grammar body these pass the two lists on.
            ("," | ";" | "|" | "->" | "*->" | ":-", &[_, _]) | ("\\+", &[_]) => {
                arguments.iter().for_each(|it| push(*it, extra))
            }
            ("{}", &[goal]) => push(goal, 0),
            ("call", [closure, given @ ..]) => push(*closure, given.len() + extra),
            ("apply", &[closure, given]) => {
                given.list_items().into_iter().for_each(|given| push(closure, given.len()))
            }
            (">>", [parameters, body, given @ ..]) => {
                let own = parameters
                    .matches("/")
                    .map_or(*parameters, |[_, own]| own)
                    .list_items()
                    .unwrap_or_default();
                push(*body, (given.len() + extra).saturating_sub(own.len()));
            }
            (
                "assert" | "asserta" | "assertz" | "retract" | "retractall" | "clause" | "predicate_property"
                | "fact_source" | "fact_expiry",
                [clause, ..],
            ) => push(*clause, 0),
            ("current_predicate" | "dynamic" | "abolish" | "listing", &[about]) => {
                sites.extend(indicators(about, cell))
            }
            _ => {
                for meta in
                    builtins::find(name, (arity + extra) as u32).iter().flat_map(|builtin| builtin.meta)
                {
                    let extra = match meta.kind {
                        Callee::Goal(count) => count.into(),
                        Callee::Grammar => 2,
                        Callee::Existential | Callee::Variadic => 0,
                    };
                    arguments.get(meta.index).into_iter().for_each(|argument| push(*argument, extra));
                }
            }
        }
        sites.push(site);
    }
    sites
}

fn indicators<'a>(term: TermRef<'a>, cell: Option<&'a str>) -> impl Iterator<Item = Site<'a>> {
    let site =
        move |term| Some(Site { extra: indicator(term)?.arity as usize, term: term.args().next()?, cell });
    term.subterms().filter_map(site)
}

/// Where a clause gives the name of an attribute, a metric or a relation.
pub fn attribute_names<'a>(sites: &[Site<'a>], is_wanted: impl Fn(&Site<'a>) -> bool) -> Vec<TermRef<'a>> {
    let name = |site: &Site<'a>| name_in(site.term).or(site.term.matches(KEY).map(|[name]| name));
    sites.iter().filter(|site| is_wanted(site)).filter_map(name).collect()
}

/// Where a clause names an entity.
///
/// A name may stand anywhere in the data. A number is only an entity where one is expected: as the first
/// argument of a fact, or the object of a relation.
pub fn mentions<'a>(clause: TermRef<'a>, entity: TermRef<'_>) -> Vec<TermRef<'a>> {
    let Some(name) = entity.as_text() else {
        let object = clause.matches("relation").map(|[_, _, object]| object);
        return clause.args().take(1).chain(object).filter(|argument| *argument == entity).collect();
    };
    // Nearly every clause lacks the very bytes.
    if memchr::memmem::find(clause.bytes(), name.as_bytes()).is_none() {
        return Vec::new();
    }
    let mut found: Vec<_> = clause.subterms().filter(|term| term.as_text() == Some(name)).collect();
    if !found.is_empty() {
        let sites = sites(clause, &|_| false);
        let mut others = attribute_names(&sites, |_| true);
        others.extend(sites.iter().map(|site| site.term));
        if let Some([about, _]) = clause.matches(DESCRIPTION) {
            others.extend(about.args());
        }
        found.retain(|term| others.iter().all(|other| other.bytes().as_ptr() != term.bytes().as_ptr()));
    }
    found
}
