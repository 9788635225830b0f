//! Anchoring: a model's names are mapped onto those that the cell already has.
//!
//! Embeddings take no part. They put `parent_of` as near to `child_of` as any synonym, and a wrong merge would
//! store a falsehood. So names are the same only if they differ in spelling, or are listed as synonyms.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use cells_syntax::{Term, TermRef, View};
use foldhash::HashMap;

use crate::words::words;
use crate::{Document, Index, Kind, Question, Topic};

/// Beside the nouns that end as `manager` does. `has_parent(A, B)` is the inverse of the usual `parent(A, B)`.
const ROLES: [&str; 16] = [
    "ancestor",
    "aunt",
    "boss",
    "child",
    "cousin",
    "friend",
    "grandchild",
    "head",
    "husband",
    "lead",
    "nephew",
    "niece",
    "part",
    "son",
    "uncle",
    "wife",
];

static SYNONYMS: LazyLock<HashMap<String, String>> = LazyLock::new(|| {
    let groups = include_str!("synonyms.txt").lines().filter(|line| !line.starts_with('#'));
    groups.flat_map(|group| group.split(' ').map(move |name| (spelling(name, 2), group.into()))).collect()
});

/// A name without its case, its articles, its plurals and a leading `is` or `has`.
fn spelling(name: &str, arity: usize) -> String {
    let mut words = words(name);
    let is_role = |word: &str| {
        ROLES.contains(&word) || ["er", "or", "ee", "ent", "ant"].iter().any(|end| word.ends_with(end))
    };
    let is_idle = match &words[..] {
        [first, .., last] if first == "has" || first == "have" => arity == 2 && !is_role(&singular(last)),
        [first, _, ..] => first == "is" || first == "are",
        _ => false,
    };
    let last = words.len().saturating_sub(1);
    // The `a` of `plan_a` is no article.
    let is_article = |place, word: &str| place < last && matches!(word, "a" | "an" | "the");
    let kept =
        words.drain(..).enumerate().skip(is_idle.into()).filter(|(place, word)| !is_article(*place, word));
    kept.map(|(_, word)| singular(&word)).collect::<Vec<_>>().join(" ")
}

fn singular(word: &str) -> String {
    let ends = |ends: &[&str]| ends.iter().any(|end| word.ends_with(end));
    match word.len() {
        5.. if ends(&["ies"]) => format!("{}y", &word[..word.len() - 3]),
        5.. if ends(&["ches", "shes", "sses", "xes"]) => word[..word.len() - 2].into(),
        4.. if ends(&["s"]) && !ends(&["ss", "us", "is", "news", "https"]) => word[..word.len() - 1].into(),
        _ => word.into(),
    }
}

fn sense(name: &str, arity: usize) -> String {
    let spelling = spelling(name, arity);
    SYNONYMS.get(&spelling).cloned().unwrap_or(spelling)
}

/// Maps goals and facts onto a cell's vocabulary, and notes what it changed.
pub struct Anchor<'a> {
    pub index: &'a Index,
    pub mapped: BTreeMap<String, String>,
}

impl Anchor<'_> {
    pub fn goal(&mut self, goal: TermRef<'_>) -> Term {
        let Some(said) = Topic::of(goal) else { return goal.to_term() };
        let arguments: Vec<Term> = Topic::arguments(goal).map(|argument| self.entity(argument)).collect();
        let Some(known) = self.known(&said, &arguments) else { return said.with(arguments) };
        self.mapped.insert(said.to_string(), known.to_string());
        known.with(arguments)
    }

    /// The topic that the cell has in place of one that it lacks.
    fn known(&self, said: &Topic, arguments: &[Term]) -> Option<Topic> {
        let (index, meant) = (self.index, sense(said.name(), said.arity()));
        if index.topic(said).is_some() || meant.is_empty() {
            return None;
        }
        let is_text = arguments.last().is_some_and(|value| value.as_ref().as_text().is_some());
        let fits = |topic: &Topic| {
            topic.arity() == said.arity() && !(is_text && matches!(topic, Topic::Typed("metric", _)))
        };
        let alike =
            index.topics().filter(|(topic, _)| fits(topic) && sense(topic.name(), topic.arity()) == meant);
        let best = alike.max_by_key(|&(topic, id)| (topic.name() == said.name(), index.size_of(id), id));
        best.map(|(topic, _)| topic.clone())
    }

    /// `dana_ortiz` is the cell's 'Dana Ortiz'. Other marks count, since 'C++' is not 'C#'.
    fn entity(&mut self, said: TermRef<'_>) -> Term {
        let plain = |text: &str| text.to_lowercase().replace(['_', '-'], " ");
        let (View::Atom(text) | View::String(text), None) = (said.view(), self.index.entity(said)) else {
            return said.to_term();
        };
        let found = self.index.search(Question { keywords: Some(text), meaning: None }, &[Kind::Entity], 20);
        let known = found.into_iter().find_map(|(id, _)| match self.index.document(id) {
            Document::Entity { name, .. } => {
                Some(name).filter(|it| it.as_ref().as_text().map(plain) == Some(plain(text)))
            }
            _ => None,
        });
        self.mapped.extend(known.map(|known| (said.to_string(), known.to_string())));
        known.map_or_else(|| said.to_term(), Term::clone)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_and_synonyms_meet() {
        let pairs = "depend_on:depends_on worksAt:works_at employed_by:works_at has_email:email_address \
            is_a_member_of:member_of resides_in:lives_in is_vip:vip supplies:supply";
        for (a, b) in pairs.split(' ').filter_map(|pair| pair.split_once(':')) {
            assert_eq!(sense(a, 2), sense(b, 2), "{a} and {b}");
        }
    }

    #[test]
    fn opposites_inverses_and_siblings_stay_apart() {
        let pairs = "likes:dislikes buys:sells parent_of:child_of manages:managed_by has_parent:parent owns:owned_by \
            manager:manages has_manager:manager manager_of:manager employer:employee employs:employed_by plan_a:plan \
            worked_at:works_at min_price:max_price first_name:last_name active:not_active has_part:part_of";
        for (a, b) in pairs.split(' ').filter_map(|pair| pair.split_once(':')) {
            assert_ne!(sense(a, 2), sense(b, 2), "{a} and {b}");
        }
        assert_ne!(sense("has_car", 1), sense("car", 1));
    }
}
