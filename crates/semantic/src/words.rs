//! Names and sentences as words, and clauses as phrases.

use std::borrow::Cow;

use cells_syntax::{TermRef, View};
use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

const FILLERS: [&str; 44] = [
    "a", "an", "and", "any", "are", "as", "at", "be", "by", "can", "did", "do", "does", "for", "from", "has",
    "have", "how", "i", "if", "in", "is", "it", "its", "me", "my", "of", "on", "or", "our", "s", "that",
    "the", "to", "was", "we", "were", "what", "when", "where", "which", "who", "why", "with",
];

pub fn is_ideograph(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{4dbf}' | '\u{4e00}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{2fa1f}')
}

pub fn unaccented(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.nfd().filter(|&c| !is_combining_mark(c)).collect() }
}

/// Visits the words of a sentence or a name, without case or accents. `orderTotal` and `order_total` have two.
pub fn each_word(text: &str, mut visit: impl FnMut(&str)) {
    let (mut word, mut last) = (String::new(), ' ');
    for c in unaccented(text).chars().chain([' ']) {
        let starts = is_ideograph(c) || is_ideograph(last) || (c.is_uppercase() && last.is_lowercase());
        if (starts || !c.is_alphanumeric()) && !word.is_empty() {
            visit(&word);
            word.clear();
        }
        match c {
            _ if c.is_ascii_alphanumeric() => word.push(c.to_ascii_lowercase()),
            _ if c.is_alphanumeric() => word.extend(c.to_lowercase()),
            _ => {}
        }
        last = c;
    }
}

pub fn words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    each_word(text, |word| words.push(word.into()));
    words
}

/// The words that say what a question is about: all but its fillers, unless it has no others.
pub fn content_words(text: &str) -> Vec<String> {
    let (fillers, content): (Vec<_>, Vec<_>) =
        words(text).into_iter().partition(|word| FILLERS.contains(&&**word));
    if content.is_empty() { fillers } else { content }
}

pub fn is_numbered(word: &str) -> bool {
    word.ends_with(char::is_numeric)
}

pub fn stem(word: &str) -> Cow<'_, str> {
    if is_numbered(word) { word.into() } else { Stemmer::create(Algorithm::English).stem(word) }
}

/// A clause nearly as it would be said: `depends_on(api, auth)` is "api depends on auth".
pub fn phrase(clause: TermRef<'_>, argument_names: &[String]) -> String {
    let mut phrase = Phrase::default();
    let arguments: Vec<_> = clause.args().collect();
    match (clause.functor(), &arguments[..]) {
        (Some((name, _)), _) if !argument_names.is_empty() => {
            phrase.name(name);
            for (name, argument) in argument_names.iter().zip(arguments) {
                phrase.0.push(',');
                phrase.name(name).term(argument);
            }
        }
        (Some(("attribute" | "metric" | "relation", 3) | ("tag", 2) | ("entity", 1)), _) => {
            phrase.terms(&arguments);
        }
        (Some((name, _)), [subject, rest @ ..]) if !is_rule(clause) => {
            phrase.term(*subject).name(name).terms(rest);
        }
        _ => phrase.terms(&[clause]),
    }
    phrase.0
}

pub fn is_rule(clause: TermRef<'_>) -> bool {
    matches!(clause.functor(), Some((":-" | "=>", 2)))
}

#[derive(Default)]
struct Phrase(String);

impl Phrase {
    fn name(&mut self, name: &str) -> &mut Self {
        for part in name.split('_').filter(|part| part.contains(char::is_alphanumeric)) {
            self.0.extend([if self.0.is_empty() { "" } else { " " }, part]);
        }
        self
    }

    fn terms(&mut self, terms: &[TermRef<'_>]) {
        terms.iter().fold(self, |phrase, term| phrase.term(*term));
    }

    fn term(&mut self, term: TermRef<'_>) -> &mut Self {
        for part in term.subterms() {
            match part.view() {
                View::Atom(name) | View::String(name) | View::Compound(name, _) => self.name(name),
                View::Var(_) | View::Nil | View::Cons(..) => self,
                View::Int(number) => self.name(&number.to_string()),
                _ => self.name(&part.to_string()),
            };
        }
        self
    }
}
