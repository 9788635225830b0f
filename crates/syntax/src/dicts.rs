//! SWI-Prolog's dicts. `Tag{Key: Value}` is held as `'$dict'(Tag, [Key-Value])`, and `Dict.Key` as
//! `'$dot'(Dict, Key)`. Only the full tier gives them a meaning.

use crate::{Term, TermRef, View, chars, compare};

pub const DICT: &str = "$dict";
pub const DOT: &str = "$dot";

/// Whether a term holds a dict, or a dot that reads one.
#[inline]
pub fn occur_in(term: TermRef<'_>) -> bool {
    term.bytes().contains(&b'$')
        && term.subterms().any(|part| matches!(part.functor(), Some((DICT | DOT, 2))))
}

/// The tag of a well-formed dict, and its pairs in the order of their keys.
pub(crate) fn parts(term: TermRef<'_>) -> Option<(TermRef<'_>, Vec<[TermRef<'_>; 2]>)> {
    let [tag, pairs] = term.matches(DICT)?;
    let is_word = |name: &str| name.starts_with(char::is_alphabetic) || chars::needs_quotes(name);
    let is_key = |key: TermRef<'_>| {
        matches!(key.view(), View::Atom(_) | View::Nil | View::Int(-0xffff_ffff_ffff..=0xffff_ffff_ffff))
    };
    let pairs = pairs.list_items()?.into_iter().map(|pair| pair.matches("-").filter(|&[key, _]| is_key(key)));
    let mut pairs: Vec<_> = pairs.collect::<Option<_>>()?;
    pairs.sort_by(|a, b| compare(a[0], b[0]));
    let distinct = pairs.windows(2).all(|two| two[0][0] != two[1][0]);
    (distinct && (tag.as_var().is_some() || tag.as_atom().is_some_and(is_word))).then_some((tag, pairs))
}

/// A copy in which equal dicts have equal bytes.
pub fn sorted(term: TermRef<'_>) -> Term {
    Term::build(|out| {
        // A pair waits as its key and its value, and the end of a list as neither.
        let mut pending = vec![(None, Some(term))];
        while let Some((key, value)) = pending.pop() {
            if let Some(key) = key {
                out.cons();
                out.compound("-", 2);
                out.term(key);
            }
            let Some(value) = value else {
                out.nil();
                continue;
            };
            out.node(value);
            let first = pending.len();
            match parts(value) {
                Some((tag, pairs)) => {
                    out.term(tag);
                    pending.extend(pairs.into_iter().map(|[key, value]| (Some(key), Some(value))));
                    pending.push((None, None));
                }
                None => pending.extend(value.args().map(|argument| (None, Some(argument)))),
            }
            pending[first..].reverse();
        }
    })
}
