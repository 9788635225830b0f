//! The call graph's components: recursion, strata, pure Datalog, and what each can reach.

use std::sync::Arc;

use cells_syntax::Indicator;
use foldhash::HashSet;

use crate::builtin::is_builtin;
use crate::program::{Facts, Id, Program};
use crate::scan::Scan;
use crate::surface::Surface;
use crate::walk::Under;

/// Predicates that all reach each other, or one that is not recursive.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Component {
    pub members: Vec<Indicator>,
    pub recursive: bool,
    /// Whether it and all that it reaches are pure Datalog: no constructed term or number is passed on, and
    /// there is no cut, effect, test of instantiation, or recursion through negation or aggregation.
    pub datalog: bool,
    /// The most negations and aggregations on any way down from it.
    pub stratum: usize,
    /// A member that a member calls under negation or aggregation.
    pub unstratified: Option<Indicator>,
}

pub(crate) struct Summary {
    pub component: Component,
    pub surface: Surface,
}

impl Program {
    /// The component of a predicate that the program defines. This never looks for a proof of termination.
    pub fn component(&mut self, predicate: &Indicator) -> Option<Component> {
        let id = self.id(predicate).filter(|&id| self.nodes[id].known)?;
        self.summarise(&[id]);
        Some(self.summary(id).component.clone())
    }

    pub(crate) fn summary(&self, id: Id) -> &Summary {
        self.nodes[id].summary.as_ref().expect("a predicate is summarised before its callers")
    }

    pub(crate) fn summarise(&mut self, roots: &[Id]) {
        self.catch_up();
        for members in self.pending(roots, |node| node.summary.is_some()) {
            let summary = Arc::new(self.summary_of(&members));
            members.iter().for_each(|&id| self.nodes[id].summary = Some(summary.clone()));
        }
    }

    /// Here a callee without a summary is a member.
    fn summary_of(&self, members: &[Id]) -> Summary {
        let nodes = || members.iter().map(|&id| &self.nodes[id]);
        let clauses = || nodes().flat_map(|node| node.clauses.values());
        let mut component = Component {
            members: self.names(members.iter().copied()),
            recursive: false,
            datalog: nodes().all(|node| node.facts < Facts::Nested && !node.has_moded_table()),
            stratum: 0,
            unstratified: None,
        };
        for clause in clauses() {
            component.datalog &= clause.scan.flat;
            for (&callee, (name, under)) in clause.callees.iter().zip(&clause.scan.calls) {
                let barrier = *under != Under::Nothing;
                match &self.nodes[callee].summary {
                    Some(_) if !self.nodes[callee].known && is_builtin(name) => {}
                    Some(below) => {
                        component.datalog &= below.component.datalog;
                        component.stratum =
                            component.stratum.max(below.component.stratum + usize::from(barrier));
                    }
                    None => {
                        component.recursive = true;
                        if barrier && component.unstratified.as_ref().is_none_or(|other| **name < *other) {
                            component.unstratified = Some((**name).clone());
                        }
                    }
                }
            }
        }
        component.datalog &= component.unstratified.is_none();
        Summary { component, surface: self.surface(clauses().map(|clause| &clause.scan)) }
    }

    /// What these clauses reach, by themselves and through the callees that are summarised.
    pub(crate) fn surface<'s>(&self, scans: impl Iterator<Item = &'s Scan>) -> Surface {
        let (mut surface, mut seen, mut callees) = (Surface::default(), HashSet::default(), Vec::new());
        for scan in scans {
            surface.absorb(&scan.own);
            callees
                .extend(scan.calls.iter().map(|(name, _)| name).filter(|&name| seen.insert(name)).cloned());
        }
        callees.sort_unstable();
        surface.call(&callees, |name| self.defines(name));
        for below in callees.iter().filter_map(|name| self.node(name)?.summary.as_ref()) {
            surface.absorb(&below.surface);
        }
        surface
    }
}

impl crate::program::Node {
    /// Whether its table keeps only the best answers, as with `min`.
    pub(crate) fn has_moded_table(&self) -> bool {
        self.table.as_ref().is_some_and(|head| head.as_ref().args().any(|mode| mode.as_var().is_none()))
    }
}
