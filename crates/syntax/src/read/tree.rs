//! A term as it is parsed, operands first, and its turning into prefix order.

use foldhash::HashMap;

use super::number::Number;
use crate::Builder;

/// A range of [`Tree::names`].
#[derive(Clone, Copy)]
pub(super) struct Name(u32, u32);

pub(super) enum Node {
    Variable(u32),
    Number(Number),
    Atom(Name),
    String(Name),
    Nil,
    Compound(Name, u32),
    /// This many items, and then the tail.
    List(u32),
}

/// Its buffers serve one term after another, so reading seldom allocates.
#[derive(Default)]
pub(super) struct Tree {
    /// Each node, with the index of the first node of its subterm.
    nodes: Vec<(Node, u32)>,
    names: String,
    pending: Vec<u32>,
}

impl Tree {
    /// Marks a pending node as an item of a list.
    const ITEM: u32 = 1 << 31;

    pub fn clear(&mut self) {
        self.nodes.clear();
        self.names.clear();
    }

    #[inline]
    pub fn name(&mut self, text: &str) -> Name {
        let start = self.names.len() as u32;
        self.names.push_str(text);
        Name(start, self.names.len() as u32)
    }

    #[inline]
    pub fn text(&self, name: Name) -> &str {
        &self.names[name.0 as usize..name.1 as usize]
    }

    /// Adds a node, whose arguments are the latest terms.
    #[inline]
    pub fn push(&mut self, node: Node) {
        let arguments = match node {
            Node::Compound(_, arity) => arity,
            Node::List(items) => items + 1,
            _ => 0,
        };
        let first = (0..arguments).fold(self.nodes.len() as u32, |next, _| self.nodes[next as usize - 1].1);
        self.nodes.push((node, first));
    }

    /// Whether the latest term is a variable or a dict.
    pub fn may_be_dict(&self) -> bool {
        match self.nodes.last() {
            Some(&(Node::Compound(name, 2), _)) => self.text(name) == crate::dicts::DICT,
            last => matches!(last, Some((Node::Variable(_), _))),
        }
    }

    /// Writes the latest term.
    pub fn build(&mut self, builder: &mut Builder) {
        self.pending.push(self.nodes.len() as u32 - 1);
        while let Some(entry) = self.pending.pop() {
            if entry & Self::ITEM != 0 {
                builder.cons();
            }
            let index = entry & !Self::ITEM;
            match self.nodes[index as usize].0 {
                Node::Variable(number) => builder.var(number),
                Node::Number(ref number) => number.build(builder),
                Node::Atom(name) => builder.atom(self.text(name)),
                Node::String(text) => builder.string(self.text(text)),
                Node::Nil => builder.nil(),
                Node::Compound(name, arity) => {
                    builder.compound(self.text(name), arity as usize);
                    self.schedule(index, arity, 0);
                }
                Node::List(items) => {
                    let tail = self.schedule(index, 1, 0);
                    self.schedule(tail, items, Self::ITEM);
                }
            }
        }
    }

    /// Schedules the `count` terms that come before the node `next`, and gives the first node of the first.
    #[inline]
    fn schedule(&mut self, next: u32, count: u32, mark: u32) -> u32 {
        (0..count).fold(next, |next, _| {
            self.pending.push((next - 1) | mark);
            self.nodes[next as usize - 1].1
        })
    }
}

/// The variables of one term, numbered by first occurrence.
#[derive(Default)]
pub struct Variables<'a> {
    /// Each name, and how often it occurs.
    seen: Vec<(&'a str, u32)>,
    numbers: HashMap<&'a str, u32>,
}

impl<'a> Variables<'a> {
    pub(super) fn clear(&mut self) {
        // Clearing a map costs its capacity, which one large clause must not make all later ones pay.
        if self.seen.len() > 64 {
            self.numbers = HashMap::default();
        }
        self.seen.clear();
        self.numbers.clear();
    }

    pub(super) fn number(&mut self, name: &'a str) -> u32 {
        let fresh = self.seen.len() as u32;
        let number = if name == "_" { fresh } else { *self.numbers.entry(name).or_insert(fresh) };
        match self.seen.get_mut(number as usize) {
            Some((_, count)) => *count += 1,
            None => self.seen.push((name, 1)),
        }
        number
    }

    /// The name of each variable, by number. An anonymous one is `_`.
    pub fn names(&self) -> Vec<Box<str>> {
        self.seen.iter().map(|&(name, _)| name.into()).collect()
    }

    /// The names that occur once and do not start with `_`: likely slips.
    pub fn singletons(&self) -> impl Iterator<Item = &'a str> {
        self.seen.iter().filter(|(name, count)| *count == 1 && !name.starts_with('_')).map(|&(name, _)| name)
    }
}
