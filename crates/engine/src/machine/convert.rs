//! Between the heap and the flat terms that hosts, readers and writers use.

use cells_syntax::{Builder, Indicator, Term, TermRef, View};
use foldhash::HashMap;

use super::cell::{LIST, REF, STRUCT};
use super::{Cell, Machine, Stop};
use crate::atoms::{Atom, Functor};
use crate::number::Number;

/// The largest term, in bytes, that leaves the heap.
const LARGEST_TERM: usize = 1 << 30;

/// The heap's variables by the numbers that flat terms give them. Conversions that share one agree.
#[derive(Default)]
pub struct Variables {
    cells: Vec<Option<Cell>>,
    numbers: HashMap<Cell, u32>,
}

impl Variables {
    pub fn get(&self, number: u32) -> Option<Cell> {
        self.cells.get(number as usize).copied().flatten()
    }

    /// One more than the highest number in use.
    pub fn count(&self) -> u32 {
        self.cells.len() as u32
    }

    fn number(&mut self, variable: Cell) -> u32 {
        *self.numbers.entry(variable).or_insert_with(|| {
            self.cells.push(Some(variable));
            self.cells.len() as u32 - 1
        })
    }

    fn place(&mut self, number: u32) -> &mut Option<Cell> {
        if number >= self.count() {
            self.cells.resize(number as usize + 1, None);
        }
        &mut self.cells[number as usize]
    }
}

impl Machine {
    /// Builds a flat term on the heap, with new variables.
    pub fn import(&mut self, term: TermRef<'_>) -> Result<Cell, Stop> {
        self.import_with(term, &mut Variables::default())
    }

    pub fn import_with(&mut self, term: TermRef<'_>, variables: &mut Variables) -> Result<Cell, Stop> {
        let root = self.push_cells(&[Cell::NIL]);
        // The argument cells still to fill: a first address and a count for each open compound.
        let (mut holes, mut outer) = ((root, 1), Vec::new());
        for part in term.subterms() {
            if holes.1 == 0 {
                holes = outer.pop().expect("a term has as many parts as arguments");
            }
            let hole = holes.0;
            holes = (hole.wrapping_add(1), holes.1 - 1);
            let mut open = |machine: &mut Self, tag, header: &[Cell], arity| {
                machine.make_room(arity)?;
                let start = machine.push_cells(header);
                let arguments = machine.allocate(arity);
                if arity > 0 {
                    outer.extend((holes.1 > 0).then_some(holes));
                    holes = (arguments, arity);
                }
                Ok::<_, Stop>(Cell::pointing(tag, start))
            };
            let cell = match part.view() {
                View::Var(number) => *variables.place(number).get_or_insert(Cell::pointing(REF, hole)),
                View::Int(value) => self.integer(value),
                View::Big(value) => self.number(&Number::Big(value))?,
                View::Rational(value) => self.number(&Number::Rational(value))?,
                View::Float(value) => self.float(value),
                View::Atom(name) => self.text_atom(name)?,
                View::String(text) => self.string(text)?,
                View::Nil => Cell::NIL,
                View::Cons(..) => open(self, LIST, &[], 2)?,
                View::Compound(name, args) => {
                    let header = Cell::header(self.atoms.intern(name).of(args.len() as u32));
                    open(self, STRUCT, &[header], args.len())?
                }
            };
            // SAFETY: a hole is a cell that was allocated above.
            unsafe { *hole = cell };
        }
        // SAFETY: the root was the first hole.
        Ok(unsafe { *root })
    }

    /// A flat copy of a term, with variables numbered by first occurrence. A cyclic term is an error.
    pub fn export(&mut self, term: Cell) -> Result<Term, Stop> {
        self.export_with(term, &mut Variables::default())
    }

    pub fn export_with(&mut self, term: Cell, variables: &mut Variables) -> Result<Term, Stop> {
        if self.is_cyclic(term) {
            return Err(self.representation_error("acyclic_term"));
        }
        let room = self.room().min(LARGEST_TERM);
        let mut builder = Builder::default();
        let (mut next, mut args, mut outer) = (Some(term.resolve()), Cell::NIL.args(), Vec::new());
        while let Some(term) = next {
            self.export_node(term, &mut builder, variables);
            if builder.size() > room {
                return Err(Stop::OUT_OF_MEMORY);
            }
            if term.is_compound() {
                outer.extend((args.len() > 0).then_some(args));
                args = term.args();
            }
            next = args.next().or_else(|| {
                args = outer.pop()?;
                args.next()
            });
        }
        self.charge_cells(builder.size() / 2);
        Ok(builder.finish())
    }

    fn export_node(&self, term: Cell, builder: &mut Builder, variables: &mut Variables) {
        match (term.functor(), term.as_number()) {
            (Some(Functor::CONS), _) => builder.cons(),
            (Some(Functor { name, arity }), _) if term.is_compound() => {
                builder.compound(self.atoms.text(name), arity as usize);
            }
            (Some(Functor { name: Atom::NIL, .. }), _) => builder.nil(),
            (Some(Functor { name, .. }), _) => builder.atom(self.atoms.text(name)),
            (_, Some(Number::Int(value))) => builder.int(value),
            (_, Some(Number::Big(value))) => builder.big(&value),
            (_, Some(Number::Rational(value))) => builder.rational(&value),
            (_, Some(Number::Float(value))) => builder.float(value),
            (None, None) => match term.as_string() {
                Some(text) => builder.string(text),
                None => builder.var(variables.number(term)),
            },
        }
    }

    pub fn indicator(&self, functor: Functor) -> Indicator {
        Indicator::new(self.atoms.text(functor.name), functor.arity)
    }

    pub fn functor_of(&mut self, indicator: &Indicator) -> Functor {
        self.atoms.intern(&indicator.name).of(indicator.arity)
    }

    /// The term `Name/Arity`.
    pub fn indicator_term(&mut self, functor: Functor) -> Cell {
        self.compound(Atom::SLASH, &[Cell::atom(functor.name), Cell::int(functor.arity.into())])
    }
}
