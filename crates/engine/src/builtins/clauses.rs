//! Changing and reading the program from within a proof.

use cells_syntax::builtins::Callee;
use cells_syntax::{Properties, declarations};

use super::{Builtin, builtins, run};
use crate::atoms::{Atom, Functor};
use crate::compile::head_of;
use crate::database::{Cursor, Place, PredicateId, Scope};
use crate::host::Setting;
use crate::machine::{Cell, Machine, Outcome, Stop};

pub const BUILTINS: &[Builtin] = builtins![
    "assert" / 1 => |machine, [clause]| assert(machine, clause, Place::Last),
    "assertz" / 1 => |machine, [clause]| assert(machine, clause, Place::Last),
    "asserta" / 1 => |machine, [clause]| assert(machine, clause, Place::First),
    "retract" / 1 called => retract,
    "retractall" / 1 => retract_all,
    "clause" / 2 called => clause,
    "$abolish" / 2 => abolish,
    "dynamic" / 1 => |machine, [specification]| {
        let directive = machine.term("dynamic", &[specification]);
        declare(machine, [directive])
    },
    "$declare" / 1 => declare,
    "$predicates" / 3 => predicates,
    "$properties" / 2 => properties,
];

impl Machine {
    /// A term without the `user:` or library names before it.
    #[inline]
    fn unqualified(&mut self, mut term: Cell) -> Result<Cell, Stop> {
        let mut left = self.heap_cells();
        while let Some([module, inner]) = term.matches(Atom::COLON) {
            if !self.is_local(module) || left == 0 {
                return Err(if module.is_var() {
                    self.instantiation_error()
                } else {
                    self.permission_error("modify", "cell", module)
                });
            }
            (term, left) = (inner, left - 1);
        }
        Ok(term)
    }

    #[inline]
    fn head_functor(&mut self, head: Cell) -> Result<Functor, Stop> {
        head.functor().ok_or_else(|| self.expected("callable", head))
    }

    /// The head and the body of a clause, or of a pattern for one.
    #[inline]
    fn parts(&mut self, clause: Cell) -> Result<(Cell, Cell), Stop> {
        let clause = self.unqualified(clause)?;
        let [head, body] = clause.matches(Atom::NECK).unwrap_or([clause, Cell::TRUE]);
        Ok((self.unqualified(head)?, body))
    }

    /// A clause as it is kept, and its predicate's functor.
    #[inline]
    pub(crate) fn stored_form(&mut self, clause: Cell) -> Result<(Functor, Cell), Stop> {
        let (head, body) = self.parts(clause)?;
        if let (Some([guarded, body]), Cell::TRUE) = (head.matches(Atom::MATCHES), body) {
            let guard = guarded.matches(Atom::COMMA).map_or(Cell::TRUE, |[_, guard]| guard);
            [guard, body].into_iter().try_for_each(|goal| self.body_of(goal).map(drop))?;
            return Ok((self.head_functor(head_of(head))?, head));
        }
        let functor = self.head_functor(head)?;
        if matches!((functor.name, functor.arity), (Atom::NECK | Atom::MATCHES, 2)) {
            return Err(self.static_procedure(functor));
        }
        if body == Cell::TRUE {
            return Ok((functor, head));
        }
        let body = self.body_of(body)?;
        Ok((functor, self.compound(Atom::NECK, &[head, body])))
    }

    /// A predicate that a proof may change.
    #[inline]
    fn changeable(&mut self, functor: Functor) -> Result<PredicateId, Stop> {
        let id = self.definable(Scope::Program, functor)?;
        let predicate = &self.database[id];
        if predicate.known && !predicate.properties.dynamic && self.setting == Setting::Plain {
            return Err(self.static_procedure(functor));
        }
        Ok(id)
    }

    #[inline]
    fn make_dynamic_if_unknown(&mut self, id: PredicateId) {
        if !self.database[id].known {
            self.database.declare(id, Properties { dynamic: true, ..Properties::default() });
        }
    }

    /// Whether the clause that a cursor is at unifies with a head and a body.
    #[inline]
    fn unify_clause(&mut self, cursor: Cursor, head: Cell, body: Cell) -> Outcome {
        let clause = self.clause_under(cursor)?;
        let own = head_of(clause);
        let own_body =
            match clause.matches(Atom::MATCHES).map(|[guarded, rest]| (guarded.matches(Atom::COMMA), rest)) {
                Some((Some([_, guard]), rest)) => {
                    let committed = self.compound(Atom::COMMA, &[Cell::atom(Atom::CUT), rest]);
                    self.compound(Atom::COMMA, &[guard, committed])
                }
                _ if own == clause => Cell::TRUE,
                _ => clause.arg(1),
            };
        Ok(self.unify(head, own) && self.unify(body, own_body))
    }

    #[inline]
    fn remove_under(&mut self, cursor: Cursor) {
        if let Some(row) = self.row_under(cursor) {
            self.database.remove(cursor.predicate, row);
            self.database[cursor.predicate].serve_from_rows();
        }
    }
}

#[inline]
fn assert(machine: &mut Machine, clause: Cell, place: Place) -> Outcome {
    let (functor, clause) = machine.stored_form(clause)?;
    let id = machine.changeable(functor)?;
    machine.require_ends(id)?;
    if machine.setting == Setting::Cell && head_of(clause) != clause {
        let question = machine.term("admit", &[clause]);
        machine.ask(question)?;
    }
    machine.make_dynamic_if_unknown(id);
    machine.add_clause(id, place, clause)?;
    machine.database[id].serve_from_rows();
    Ok(true)
}

fn retract(machine: &mut Machine, [clause]: [Cell; 1]) -> Outcome {
    let (head, body) = machine.parts(clause)?;
    let functor = machine.head_functor(head)?;
    let id = machine.changeable(functor)?;
    machine.require_matching(id, head.args())?;
    machine
        .first_clause(id, head.args())
        .map_or(Ok(false), |cursor| take::<true>(machine, head, body, cursor))
}

fn clause(machine: &mut Machine, [head, body]: [Cell; 2]) -> Outcome {
    let head = machine.unqualified(head)?;
    let functor = machine.head_functor(head)?;
    if !body.is_var() && !body.is_callable() {
        return Err(machine.type_error("callable", body));
    }
    let id = machine.predicate(Scope::Program, functor);
    let predicate = &machine.database[id];
    let private = match predicate.known {
        true => machine.arithmetic.iso && !predicate.properties.dynamic,
        false => predicate.documented.is_some_and(|builtin| builtin.library == "system"),
    };
    if private {
        let indicator = machine.indicator_term(functor);
        return Err(machine.permission_error("access", "private_procedure", indicator));
    }
    machine.require_matching(id, head.args())?;
    machine
        .first_clause(id, head.args())
        .map_or(Ok(false), |cursor| take::<false>(machine, head, body, cursor))
}

/// Unifies with the clause at a cursor, and leaves a retry if another may follow.
fn take<const REMOVE: bool>(machine: &mut Machine, head: Cell, body: Cell, cursor: Cursor) -> Outcome {
    if let Some([a, b, c, d]) = machine.next_clause(cursor).map(Cursor::to_cells) {
        let retry = run!(6, |machine, [head, body, cursor @ ..]| {
            let cursor = Cursor::from_cells(cursor);
            machine.resume_clauses(cursor, head.args());
            take::<REMOVE>(machine, head, body, cursor)
        });
        machine.push_retry(retry, &[head, body, a, b, c, d]);
    }
    let unified = machine.unify_clause(cursor, head, body)?;
    if unified && REMOVE {
        machine.remove_under(cursor);
    }
    Ok(unified)
}

fn retract_all(machine: &mut Machine, [head]: [Cell; 1]) -> Outcome {
    let head = machine.unqualified(head)?;
    let functor = machine.head_functor(head)?;
    let id = machine.changeable(functor)?;
    machine.make_dynamic_if_unknown(id);
    remove_all(machine, id, head)
}

fn remove_all(machine: &mut Machine, id: PredicateId, head: Cell) -> Outcome {
    machine.require_matching(id, head.args())?;
    let mut next = machine.first_clause(id, head.args());
    while let Some(cursor) = next {
        next = machine.next_clause(cursor);
        if machine.with_scratch_heap(|machine| {
            machine.clause_under(cursor).map(|clause| machine.can_unify(head, head_of(clause)))
        })? {
            machine.remove_under(cursor);
        }
        machine.charge(1);
    }
    Ok(true)
}

/// In plain Prolog the predicate becomes unknown. In a cell it stays known, and empty.
fn abolish(machine: &mut Machine, [name, arity]: [Cell; 2]) -> Outcome {
    let functor = machine.expect_atom(name)?.of(machine.expect_integer(arity)?.min(u32::MAX.into()) as u32);
    let id = machine.definable(Scope::Program, functor)?;
    if machine.setting == Setting::Plain
        && (machine.database[id].properties.dynamic || !machine.arithmetic.iso)
    {
        machine.database.forget(id);
        return Ok(true);
    }
    let (id, head) = (machine.changeable(functor)?, machine.most_general(functor)?);
    remove_all(machine, id, head)
}

/// Carries out `dynamic/1`, `table/1` or one of their relatives.
fn declare(machine: &mut Machine, [directive]: [Cell; 1]) -> Outcome {
    let flat = machine.export(directive)?;
    let Some(declared) = declarations(flat.as_ref()) else { return Ok(false) };
    for (indicator, added) in declared.map_err(|formal| machine.error(formal.as_ref()))? {
        let functor = machine.functor_of(&indicator);
        let id = machine.definable(Scope::Program, functor)?;
        machine.require_clauses(id)?;
        let mut properties = machine.database[id].properties.clone();
        properties.merge(&added);
        machine.database.declare(id, properties);
    }
    Ok(true)
}

/// The indicators of the program's predicates that may have this name and arity.
fn predicates(machine: &mut Machine, [name, arity, list]: [Cell; 3]) -> Outcome {
    let functors: Vec<Functor> = match (name.as_atom(), arity.as_int()) {
        (Some(name), Some(arity)) => {
            let id = machine
                .database
                .find(Scope::Program, name.of(arity.clamp(0, Machine::MAX_ARITY as i64) as u32));
            id.map(|id| &machine.database[id])
                .filter(|predicate| predicate.known)
                .map(|predicate| predicate.functor)
                .into_iter()
                .collect()
        }
        _ => machine.database.known().filter(|(_, it)| !it.ambient).map(|(_, it)| it.functor).collect(),
    };
    machine.make_room(3 * functors.len())?;
    let indicators: Vec<Cell> = functors.into_iter().map(|functor| machine.indicator_term(functor)).collect();
    let indicators = machine.list(&indicators)?;
    Ok(machine.unify(list, indicators))
}

fn properties(machine: &mut Machine, [head, list]: [Cell; 2]) -> Outcome {
    let head = machine.unqualified(head)?;
    let Some(functor) = head.functor() else { return Ok(false) };
    let id = machine.predicate(Scope::Program, functor);
    machine.require_rules(id)?;
    let predicate = &machine.database[id];
    let (known, Properties { dynamic, volatile, table }) = (predicate.known, predicate.properties.clone());
    let Some(library) = known.then_some("user").or(predicate.documented.map(|builtin| builtin.library))
    else {
        return Ok(false);
    };
    let documented = predicate.documented;
    let counts = [("number_of_clauses", predicate.count()), ("number_of_rules", predicate.rows.rules())];
    let flags = [
        ("defined", true),
        ("visible", true),
        ("dynamic", dynamic),
        ("static", !dynamic),
        ("volatile", volatile),
        ("tabled", table.is_some()),
        ("ssu", predicate.matches_only),
        ("built_in", library == "system"),
        ("system", library == "system"),
    ];
    let mut found: Vec<Cell> =
        flags.into_iter().filter(|&(_, holds)| holds).map(|(name, _)| machine.atom(name)).collect();
    if known {
        found.extend(counts.map(|(name, count)| machine.term(name, &[Cell::int(count as i64)])));
    } else {
        let library = machine.atom(library);
        found.push(machine.term("imported_from", &[library]));
        if let Some(builtin) = documented.filter(|builtin| !builtin.meta.is_empty()) {
            let mut kinds = vec![machine.atom("?"); builtin.arity as usize];
            for meta in builtin.meta {
                kinds[meta.index] = match meta.kind {
                    Callee::Goal(extra) => Cell::int(extra.into()),
                    Callee::Existential => machine.atom("^"),
                    Callee::Grammar => machine.atom("//"),
                    Callee::Variadic => machine.atom(":"),
                };
            }
            let head = machine.term(builtin.name, &kinds);
            found.push(machine.term("meta_predicate", &[head]));
        }
    }
    let found = machine.list(&found)?;
    Ok(machine.unify(list, found))
}
