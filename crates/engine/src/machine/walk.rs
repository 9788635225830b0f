//! Walking terms that may be deep, shared or cyclic.

use std::hash::Hash;
use std::ops::ControlFlow;

use foldhash::{HashMap, HashSet};

use super::cell::Args;
use super::{Cell, Machine, Stop};

/// Ends walks over cyclic terms, at no cost to others.
///
/// A walk that enters more arguments than the heap has cells is going round, or through shared parts
/// again. Only from then on are visits remembered.
pub(super) struct Visits<K> {
    allowance: usize,
    pub entered: usize,
    seen: Option<HashSet<K>>,
}

impl<K: Hash + Eq> Visits<K> {
    /// Whether to enter the compound `key`, which has `size` arguments.
    #[inline(always)]
    pub fn enter(&mut self, key: K, size: usize) -> bool {
        self.entered += size;
        self.entered <= self.allowance || self.remember(key)
    }

    #[cold]
    fn remember(&mut self, key: K) -> bool {
        self.seen.get_or_insert_default().insert(key)
    }
}

impl Machine {
    pub fn heap_cells(&self) -> usize {
        self.heap.used(self.h) / 8
    }

    #[inline(always)]
    pub(super) fn visits<K>(&self) -> Visits<K> {
        Visits { allowance: self.heap_cells(), entered: 0, seen: None }
    }

    /// Shows `visit` the term and all within it, from left to right. Shared parts may be shown only once.
    #[inline]
    pub fn walk<B>(&mut self, term: Cell, mut visit: impl FnMut(Cell) -> ControlFlow<B>) -> ControlFlow<B> {
        let term = term.resolve();
        visit(term)?;
        let mut visits = self.visits();
        let mut args = term.args();
        self.scratch.terms.clear();
        let result = loop {
            let Some(term) = args.next() else {
                match self.scratch.terms.pop() {
                    Some(outer) => args = outer,
                    None => break ControlFlow::Continue(()),
                }
                continue;
            };
            if let stop @ ControlFlow::Break(_) = visit(term) {
                break stop;
            }
            if term.is_compound() && visits.enter(term, term.args().len()) {
                if args.len() > 0 {
                    self.scratch.terms.push(args);
                }
                args = term.args();
            }
        };
        self.charge_cells(visits.entered);
        result
    }

    /// Whether the term, or anything within it, passes `test`.
    #[inline]
    pub fn contains(&mut self, term: Cell, mut test: impl FnMut(Cell) -> bool) -> bool {
        self.walk(term, |part| if test(part) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
            .is_break()
    }

    pub fn is_ground(&mut self, term: Cell) -> bool {
        !self.contains(term, Cell::is_var)
    }

    /// The variables of a term, each once, in order of first occurrence.
    pub fn variables_of(&mut self, term: Cell) -> Vec<Cell> {
        let (mut seen, mut variables) = (HashSet::default(), Vec::new());
        self.contains(term, |part| {
            if part.is_var() && seen.insert(part) {
                variables.push(part);
            }
            false
        });
        variables
    }

    pub fn is_cyclic(&mut self, term: Cell) -> bool {
        let mut left = self.heap_cells() + 1;
        let suspect = self.contains(term, |_| {
            left -= 1;
            left == 0
        });
        suspect && has_cycle(term.resolve())
    }

    /// The number of list cells that `list` starts with, and what follows them: a list cell if they go round.
    #[inline]
    pub fn skip_list(&mut self, list: Cell) -> (usize, Cell) {
        let (mut length, mut rest, longest) = (0, list.resolve(), self.heap_cells());
        while let Some((_, tail)) = rest.as_cons().filter(|_| length <= longest) {
            (length, rest) = (length + 1, tail);
        }
        self.charge_cells(length);
        (length, rest)
    }

    /// An argument that a list is to be unified with: it must end in `[]` or a variable.
    #[inline]
    pub fn expect_partial_list(&mut self, list: Cell) -> Result<(), Stop> {
        let (_, end) = self.skip_list(list);
        if end == Cell::NIL || end.is_var() { Ok(()) } else { Err(self.type_error("list", list)) }
    }

    /// The items of a proper list, resolved, or the ISO error for anything else.
    pub fn list_items(&mut self, list: Cell) -> Result<Vec<Cell>, Stop> {
        match self.skip_list(list) {
            (length, Cell::NIL) => {
                let mut items = Vec::with_capacity(length);
                let mut rest = list.resolve();
                while let Some((item, tail)) = rest.as_cons() {
                    items.push(item);
                    rest = tail;
                }
                Ok(items)
            }
            (_, end) if end.is_var() => Err(self.instantiation_error()),
            _ => Err(self.type_error("list", list)),
        }
    }
}

/// A depth-first search for a compound that lies within itself.
fn has_cycle(term: Cell) -> bool {
    let mut open: HashMap<Cell, bool> = HashMap::from_iter([(term, true)]);
    let mut path: Vec<(Cell, Args)> = vec![(term, term.args())];
    while let Some((parent, args)) = path.last_mut() {
        match args.find(|arg| arg.is_compound()).map(|arg| (arg, open.get(&arg))) {
            Some((_, Some(true))) => return true,
            Some((_, Some(false))) => {}
            Some((arg, None)) => {
                open.insert(arg, true);
                path.push((arg, arg.args()));
            }
            None => {
                open.insert(*parent, false);
                path.pop();
            }
        }
    }
    false
}
