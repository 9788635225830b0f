//! Clauses packed into a budget of tokens, with a note of what was left out.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use crate::{Id, Index};

/// A longer clause is left out uncounted: the tokenizer is slow on one endless word.
const LONGEST_LINE: usize = 32 << 10;
/// The budget is taken to be spent once so many clauses in a row have not fitted.
const MOST_MISSES: usize = 50;
const NAMED_IN_NOTE: usize = 3;

/// By `cl100k_base`, whose table is built on first use.
pub fn count_tokens(text: &str) -> usize {
    tiktoken_rs::cl100k_base_singleton().count_ordinary(text)
}

pub struct Context {
    /// Prolog, a clause to a line, and then the note.
    pub text: String,
    pub tokens: usize,
    pub clauses: usize,
    /// For each topic that the answer may depend on, how many of its clauses are not in the text.
    pub needed: BTreeMap<String, usize>,
    /// How many clauses of other topics are not.
    pub others: usize,
}

impl Index {
    /// The clause that is this term.
    pub fn find(&self, clause: cells_syntax::TermRef<'_>) -> Option<Id> {
        let topic = self.topic(&crate::Topic::of(cells_syntax::clause_parts(clause).0)?);
        let renumbered = clause.renumbered();
        let is_it = |&id: &Id| self.clause(id) == Some(renumbered.as_ref());
        if crate::words::is_rule(clause) {
            return self.rules_of(topic?).find(is_it);
        }
        let lists = crate::topic::entities(clause).into_iter().filter_map(|name| self.entity(name));
        self.ids_of(lists.chain(topic).min_by_key(|&list| self.size_of(list))?).find(is_it)
    }

    /// As many of the clauses as fit, in their order. `topics` are those that the answer may depend on.
    pub fn pack<E>(
        &self,
        clauses: impl Iterator<Item = Result<(Id, String), E>>,
        topics: &[Id],
        budget: usize,
    ) -> Result<Context, E> {
        let (mut lines, mut seen, mut room, mut misses) = (Vec::new(), HashSet::default(), budget, 0);
        for clause in clauses {
            let (id, text) = clause?;
            if !seen.insert(id) {
                continue;
            }
            let line = format!("{text}.\n");
            match (line.len() <= LONGEST_LINE).then(|| count_tokens(&line)).filter(|&tokens| tokens <= room) {
                Some(tokens) => {
                    (room, misses) = (room - tokens, 0);
                    lines.push((id, line));
                }
                None if misses == MOST_MISSES => break,
                None => misses += 1,
            }
        }
        loop {
            let context = self.context(&lines, topics);
            if context.tokens <= budget {
                return Ok(context);
            } else if lines.pop().is_none() {
                return Ok(Context { text: String::new(), tokens: 0, ..context });
            }
        }
    }

    fn context(&self, lines: &[(Id, String)], topics: &[Id]) -> Context {
        let mut shown = HashMap::<Id, usize>::default();
        lines
            .iter()
            .filter_map(|(id, _)| self.topic_of(*id))
            .for_each(|it| *shown.entry(it).or_default() += 1);
        let (mut needed, mut others, topics) = (BTreeMap::new(), 0, HashSet::from_iter(topics));
        for (topic, id) in self.topics() {
            match self.size_of(id).saturating_sub(*shown.get(&id).unwrap_or(&0)) {
                0 => {}
                missing if topics.contains(&id) => needed.extend([(topic.to_string(), missing)]),
                missing => others += missing,
            }
        }
        let text = lines.iter().map(|(_, line)| line.as_str()).collect::<String>() + &note(&needed, others);
        Context { tokens: count_tokens(&text), text, clauses: lines.len(), needed, others }
    }
}

fn note(needed: &BTreeMap<String, usize>, others: usize) -> String {
    let mut largest: Vec<_> = needed.iter().filter(|(topic, _)| topic.len() < 100).collect();
    largest.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
    let named: Vec<_> =
        largest.iter().take(NAMED_IN_NOTE).map(|(topic, count)| format!("{count} of {topic}")).collect();
    let (named, more) = (named.join(", "), if needed.len() > named.len() { ", ..." } else { "" });
    match (needed.values().sum::<usize>(), others) {
        (0, 0) => String::new(),
        (0, _) => format!("% Left out: {others} clauses of other predicates.\n"),
        (count, _) => {
            format!("% Left out: {count} clauses that may matter ({named}{more}), and {others} others.\n")
        }
    }
}
