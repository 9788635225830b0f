//! Keeping a reply within the tokens that its reader can afford.

use serde::Serialize;
use serde_json::{Value, json};

/// The tokens that a reply may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget(Option<usize>);

/// What a reply keeps free for its cursor and for the list of what was cut.
const RESERVE: usize = 250;
/// The fewest tokens worth giving to a field of an object.
const FIELD: usize = 16;
const MOST_NOTES: usize = 4;

impl Budget {
    pub const UNLIMITED: Self = Self(None);
    /// The smallest budget that leaves room for an answer.
    pub const LEAST: usize = 1000;

    pub fn tokens(tokens: usize) -> Self {
        Self(Some(tokens.max(Self::LEAST)))
    }

    /// The tokens left for content once `rest` is in the reply. None if there is no limit.
    pub fn beside(self, rest: &Value) -> Option<usize> {
        self.0.map(|tokens| tokens.saturating_sub(weight(rest) + RESERVE))
    }

    /// The budget of each of several parts of a reply.
    pub fn shared_by(self, parts: usize) -> Self {
        Self(self.0.map(|tokens| tokens.saturating_sub(RESERVE) / parts.max(1)))
    }

    /// How many of the items fit beside `rest`. The first always counts, so that paging advances.
    pub fn page<T: Serialize>(self, rest: &Value, items: impl ExactSizeIterator<Item = T>) -> usize {
        match self.beside(rest) {
            Some(room) => fitting(items, room),
            None => items.len(),
        }
    }

    /// Cuts the longest parts of a reply until it fits, and lists them under `truncated`.
    pub fn fit(self, reply: &mut Value) {
        let Some(tokens) = self.0.filter(|&tokens| weight(reply) > tokens) else { return };
        let mut notes = Vec::new();
        shrink(reply, tokens.saturating_sub(RESERVE).max(tokens / 2), "", &mut notes);
        notes.truncate(MOST_NOTES);
        let Some(fields) = reply.as_object_mut() else { return };
        if let Value::Array(truncated) = fields.entry("truncated").or_insert(json!([])) {
            truncated.extend(notes.into_iter().map(Value::String));
        }
        if let Some(complete) = fields.get_mut("complete") {
            *complete = false.into();
        }
    }
}

/// An estimate that errs on the high side, since every model has its own vocabulary.
pub fn estimate_tokens(text: &str) -> usize {
    // A run of one kind of byte costs a token for every so many bytes.
    let kind = |byte: &u8| match byte {
        b'a'..=b'z' | b' ' | b'_' => (0, 3),
        b'0'..=b'9' => (1, 3),
        b'A'..=b'Z' => (2, 2),
        0x80.. => (3, 2),
        _ => (4, 2),
    };
    text.as_bytes().chunk_by(|a, b| kind(a) == kind(b)).map(|run| run.len().div_ceil(kind(&run[0]).1)).sum()
}

/// The longest start of `text` that takes at most `tokens` as a JSON string.
pub fn fitting_prefix(text: &str, tokens: usize) -> &str {
    let prefix = |length| &text[..text.floor_char_boundary(length)];
    let (mut fits, mut too_long) = (0, text.len().min(most_bytes(tokens)) + 1);
    while too_long - fits > 1 {
        let middle = fits.midpoint(too_long);
        if weight(&prefix(middle)) <= tokens { fits = middle } else { too_long = middle }
    }
    prefix(fits)
}

/// No longer a text is taken to fit in so many tokens.
pub fn most_bytes(tokens: usize) -> usize {
    tokens.saturating_mul(3)
}

fn weight(value: &impl Serialize) -> usize {
    estimate_tokens(&serde_json::to_string(value).unwrap_or_default())
}

fn fitting<T: Serialize>(items: impl Iterator<Item = T>, room: usize) -> usize {
    let mut used = 0;
    let fits = |(index, item): &(usize, T)| {
        used += weight(item) + 1;
        used <= room || *index == 0
    };
    items.enumerate().take_while(fits).count()
}

/// Recurses no deeper than a reply nests, which the mapping of terms bounds.
fn shrink(value: &mut Value, room: usize, path: &str, notes: &mut Vec<String>) {
    if weight(value) <= room {
        return;
    }
    let mut note = |kept: usize, all: usize, unit: &str| {
        if kept < all {
            notes.push(format!("{}: the first {kept} of {all} {unit}", fitting_prefix(path, FIELD)));
        }
    };
    match value {
        Value::Array(items) => {
            let kept = fitting(items.iter(), room.saturating_sub(2));
            note(kept, items.len(), "items");
            items.truncate(kept);
            if let [only] = items.as_mut_slice() {
                shrink(only, room.saturating_sub(2), &format!("{path}/0"), notes);
            }
        }
        Value::Object(fields) => {
            let (all, most) = (fields.len(), (room / FIELD).max(1));
            let mut keys = (0, room / 2);
            fields.retain(|key, _| {
                keys = (keys.0 + 1, keys.1.saturating_sub(weight(key)));
                keys.0 <= most && keys.1 > 0
            });
            note(fields.len(), all, "fields");
            // The light fields stay whole, and the heavy ones share what is left.
            let mut fields: Vec<_> = fields.iter_mut().collect();
            fields.sort_by_cached_key(|(_, field)| weight(field));
            let mut left = room.saturating_sub(fields.iter().map(|(key, _)| weight(key) + 2).sum());
            for (sharing, (key, field)) in (1..=fields.len()).rev().zip(fields) {
                shrink(field, left / sharing, &format!("{path}/{key}"), notes);
                left = left.saturating_sub(weight(field));
            }
        }
        Value::String(_) | Value::Number(_) => {
            let text = value.as_str().map_or_else(|| value.to_string(), String::from);
            let kept = fitting_prefix(&text, room.saturating_sub(3));
            if kept.len() < text.len() {
                note(kept.chars().count(), text.chars().count(), "characters");
                *value = format!("{kept}…").into();
            }
        }
        Value::Bool(_) | Value::Null => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_of_any_shape_is_cut_to_its_budget_and_says_so() {
        let wide: serde_json::Map<_, _> = (0..5000).map(|n| (format!("V{n}"), json!(n))).collect();
        let shapes = [
            json!("é\"\n".repeat(20_000)),
            json!((0..20_000).collect::<Vec<_>>()),
            json!([[["x".repeat(90_000)]], 1]),
            json!([wide]),
            json!({"k".repeat(90_000): 1}),
            serde_json::from_str(&"7".repeat(90_000)).unwrap(),
        ];
        for shape in shapes {
            for tokens in [Budget::LEAST, 8000] {
                let mut reply = json!({"results": shape, "output": shape, "complete": true, "revision": 7});
                Budget::tokens(tokens).fit(&mut reply);
                assert!(weight(&reply) <= tokens, "{reply}");
                assert_eq!((&reply["complete"], &reply["revision"]), (&json!(false), &json!(7)));
                assert!(reply["truncated"][0].is_string());
            }
        }
    }

    #[test]
    fn a_reply_that_fits_is_left_alone() {
        let mut reply = json!({"results": [1, 2], "complete": true});
        Budget::tokens(1000).fit(&mut reply);
        assert_eq!(reply, json!({"results": [1, 2], "complete": true}));
    }
}
