//! An index as numbered blocks of bytes: a head, and the blocks of each of its parts.

use std::sync::Arc;

use super::Index;
use crate::blocks::{Origin, Part, encode};

/// An index that was stored under another is not opened. Raise it when a block, a phrase or a stem changes.
const LAYOUT: &str = concat!(env!("CARGO_PKG_VERSION"), "/1");
const LAYOUT_BLOCK: u64 = 0;
const HEAD_BLOCK: u64 = 1;

impl Index {
    /// Opens an index from the blocks that [`Self::changes`] gave. It fetches each when it first needs it.
    pub fn open(fetch: impl Fn(u64) -> Option<Vec<u8>> + Send + Sync + 'static) -> Option<Self> {
        let origin = Arc::new(Origin::new(Box::new(fetch)));
        origin.read::<String>(LAYOUT_BLOCK).filter(|layout| layout == LAYOUT)?;
        let mut index: Self = origin.read(HEAD_BLOCK)?;
        index.parts().for_each(|(first, part)| part.attach(origin.clone(), first));
        Some(Self { origin: Some(origin), ..index })
    }

    /// Whether it got every block that it needed. If not, what it has given may be wrong, and it is of no more use.
    pub fn is_sound(&self) -> bool {
        self.origin.as_ref().is_none_or(|origin| !origin.has_failed())
    }

    /// Fetches all its blocks, so that it needs none later.
    pub fn read_all(&mut self) {
        if self.origin.is_some() {
            self.parts().for_each(|(_, part)| part.read_all());
            self.origin.take_if(|origin| !origin.has_failed());
        }
    }

    /// How many of its blocks have changed since it was opened.
    pub fn changed_blocks(&mut self) -> usize {
        self.parts().map(|(_, part)| part.changed().len()).sum()
    }

    /// Those blocks, or all of an index that was not opened, and its head. Vectors are not among them.
    pub fn changes(&mut self) -> impl Iterator<Item = (u64, Vec<u8>)> {
        let head = [(LAYOUT_BLOCK, encode(&LAYOUT)), (HEAD_BLOCK, encode(self))];
        head.into_iter().chain(self.parts().flat_map(|(first, part)| {
            part.changed().into_iter().map(move |place| (first + place as u64, part.encode(place)))
        }))
    }

    /// Each with the number of its first block.
    fn parts(&mut self) -> impl Iterator<Item = (u64, &mut dyn Part)> {
        let own: [&mut dyn Part; 6] = [
            &mut self.documents.blocks,
            &mut self.standings.blocks,
            &mut self.positions.blocks,
            &mut self.entities.blocks,
            &mut self.mentions,
            &mut self.member_runs,
        ];
        (1_u64..).map(|part| part << 32).zip(own.into_iter().chain(self.keywords.parts()))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;
    use std::sync::atomic::AtomicUsize;
    use std::sync::atomic::Ordering::Relaxed;

    use cells_syntax::{Indicator, Term, clause_parts, parse};
    use fastrand::Rng;

    use super::*;
    use crate::{Description, Kind, Question};

    type Stored = BTreeMap<u64, Vec<u8>>;

    const KINDS: [Kind; 4] = [Kind::Fact, Kind::Rule, Kind::Entity, Kind::Predicate];
    const WORDS: [&str; 6] = ["red", "running dogs", "dog", "pays", "owes", "city"];

    fn open(stored: &Stored) -> Option<Index> {
        let stored = stored.clone();
        Index::open(move |number| stored.get(&number).cloned())
    }

    fn by_words(text: &str) -> Question<'_> {
        Question { keywords: Some(text), meaning: None }
    }

    /// What a cell holds, changed together with its indexes.
    #[derive(Default)]
    struct Cell {
        clauses: BTreeMap<(Indicator, i64), Term>,
        descriptions: BTreeMap<Indicator, Description>,
    }

    impl Cell {
        fn add_to(&self, index: &mut Index, predicate: &Indicator) {
            index.declare(predicate);
            let own = self.clauses.iter().filter(|((it, _), _)| it == predicate);
            own.for_each(|((_, position), clause)| index.add(predicate, *position, clause.as_ref()));
        }

        fn afresh(&self) -> Index {
            let mut index = Index::new(self.descriptions.clone());
            let predicates = [("owes", 2), ("relation", 3), ("entity", 1)];
            predicates
                .into_iter()
                .for_each(|(name, arity)| self.add_to(&mut index, &Indicator::new(name, arity)));
            index
        }

        fn change(&mut self, random: &mut Rng, indexes: &mut [&mut Index]) {
            let (a, b, word) = (random.u8(..40), random.u8(..4), WORDS[random.usize(..WORDS.len())]);
            let texts = [
                format!("owes(e{a}, '{word}')"),
                format!("relation(e{a}, '{word}', e{b})"),
                format!("entity(e{a})"),
                format!("owes(X, {a}) :- relation(X, '{word}', e{b})"),
            ];
            let clause = parse(&texts[random.usize(..texts.len())]).unwrap();
            let predicate = clause_parts(clause.as_ref()).0.indicator().unwrap();
            let place = (predicate.clone(), random.i64(-40..40) << 21);
            match random.u8(..40) {
                0..3 => {
                    let arguments = if b == 0 { vec![word.into(), "debtor".into()] } else { Vec::new() };
                    let text = word.into();
                    self.descriptions.insert(Indicator::new("owes", 2), Description { arguments, text });
                    for index in indexes {
                        index
                            .describe(self.descriptions.clone())
                            .iter()
                            .for_each(|it| self.add_to(index, it));
                    }
                }
                3 => {
                    self.clauses.retain(|(it, position), _| *it != predicate || *position > place.1);
                    for index in indexes {
                        index.forget(&predicate);
                        self.add_to(index, &predicate);
                    }
                }
                _ if self.clauses.remove(&place).is_some() => {
                    indexes.iter_mut().for_each(|index| index.remove(&predicate, place.1));
                }
                _ => {
                    indexes.iter_mut().for_each(|index| index.add(&predicate, place.1, clause.as_ref()));
                    self.clauses.insert(place, clause);
                }
            }
        }
    }

    /// All that a text finds and leads to.
    fn answers(index: &Index, text: &str) -> Vec<String> {
        let found = index.search(by_words(text), &KINDS, usize::MAX).into_iter().map(|(id, score)| {
            let (topic, clauses) = (index.topic_of(id).map(|it| index.phrase(it)), index.ids_of(id).count());
            format!(
                "{score} {:?} {} {topic:?} {} {clauses}",
                index.kind(id),
                index.phrase(id),
                index.size_of(id)
            )
        });
        let best = index.search(by_words(text), &[Kind::Fact], 3).into_iter().map(|it| it.1.to_string());
        let goal = parse("owes(e1, X)").unwrap();
        let relevant = index.relevant_to_goal(goal.as_ref(), by_words(""), usize::MAX).clauses;
        found.chain(best).chain(relevant.into_iter().map(|id| index.phrase(id))).collect()
    }

    #[test]
    fn an_index_that_is_stored_and_changed_again_and_again_equals_a_fresh_one() {
        for seed in 0..20 {
            let (mut random, mut cell) = (Rng::with_seed(seed), Cell::default());
            let mut awake = cell.afresh();
            let mut stored: Stored = awake.changes().collect();
            for _ in 0..40 {
                let mut opened = open(&stored).unwrap();
                (0..random.u8(..20)).for_each(|_| cell.change(&mut random, &mut [&mut awake, &mut opened]));
                stored.extend(opened.changes());
                let text = format!("e{} {}", random.u8(..8), WORDS[random.usize(..WORDS.len())]);
                let (mut found, mut fresh) = (answers(&opened, &text), answers(&cell.afresh(), &text));
                assert!(opened.is_sound());
                assert_eq!(found, answers(&awake, &text), "seed {seed}");
                // Of equal scores the older document comes first, and a fresh index has other ages.
                found.sort();
                fresh.sort();
                assert_eq!(found, fresh, "seed {seed}");
            }
        }
    }

    #[test]
    fn an_index_that_lacks_a_block_is_right_or_says_that_it_is_not() {
        let mut unsound = 0;
        for seed in 0..300 {
            let (mut random, mut cell) = (Rng::with_seed(seed), Cell::default());
            let mut awake = cell.afresh();
            (0..100).for_each(|_| cell.change(&mut random, &mut [&mut awake]));
            let mut stored: Stored = awake.changes().collect();
            stored.remove(&random.choice(Vec::from_iter(stored.keys().copied())).unwrap());
            let Some(mut opened) = open(&stored) else { continue };
            (0..random.u8(..30)).for_each(|_| cell.change(&mut random, &mut [&mut awake, &mut opened]));
            assert!(
                answers(&opened, "e1 dog") == answers(&awake, "e1 dog") || !opened.is_sound(),
                "seed {seed}"
            );
            unsound += usize::from(!opened.is_sound());
            opened.read_all();
            assert!(!opened.is_sound());
        }
        assert!(unsound > 100);
    }

    /// How many blocks it takes to add a fact, remove one, search and hydrate.
    fn blocks_read(accounts: i64) -> usize {
        let add = |index: &mut Index, position: i64, text: &str| {
            let clause = parse(text).unwrap();
            index.add(&clause_parts(clause.as_ref()).0.indicator().unwrap(), position << 20, clause.as_ref());
        };
        let mut index = Index::default();
        for n in 0..accounts {
            add(&mut index, n, &format!("attribute(a{n}, city, c{})", n % (accounts / 50)));
            add(&mut index, n, &format!("relation(a{n}, pays, a{})", n / 2));
            add(&mut index, n, &format!("balance(a{n}, {n})"));
        }
        add(&mut index, accounts, "balance(bank, N) :- reserve(N)");
        let (stored, count): (Stored, _) = (index.changes().collect(), Arc::new(AtomicUsize::new(0)));
        let counter = count.clone();
        let mut index =
            Index::open(move |it| stored.get(&it).cloned().inspect(|_| _ = counter.fetch_add(1, Relaxed)))
                .unwrap();
        add(&mut index, accounts, "attribute(new, city, c1)");
        index.remove(&Indicator::new("balance", 2), 9 << 20);
        assert_eq!(index.search(by_words("a7 city"), &KINDS, 3).len(), 3);
        let goal = parse("balance(a7, N)").unwrap();
        assert!(index.relevant_to_goal(goal.as_ref(), by_words("a7"), 50).clauses.len() >= 50);
        count.load(Relaxed)
    }

    #[test]
    fn ten_times_the_facts_take_about_as_many_blocks() {
        let (small, large) = (blocks_read(2000), blocks_read(20_000));
        assert!(large < small * 3 / 2, "{small} and {large}");
    }
}
