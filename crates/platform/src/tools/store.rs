//! `store.*`: named collections of JSON objects, for live data that rules fetch and do not reason over.

use std::num::NonZeroUsize;

use cells_gateway::{About, Code, Effect, Error, Result, Tool, decode, encode};
use cells_store::{Batch, Shelf};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::{Call, Services};

const LONGEST_NAME: usize = 1024;
const LARGEST_VALUE: usize = 1 << 20;
const DEEPEST_VALUE: usize = 64;

/// Text. An integer stands for its digits.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(try_from = "Value")]
#[schemars(with = "String")]
pub struct Name(pub String);

impl TryFrom<Value> for Name {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        match value {
            Value::String(text) if (1..=LONGEST_NAME).contains(&text.len()) => Ok(Self(text)),
            Value::Number(number) if number.is_i64() => Ok(Self(number.to_string())),
            _ => Err(format!("expected an integer, or text of 1 to {LONGEST_NAME} bytes")),
        }
    }
}

fn shelf(call: &Call, collection: &Name) -> Result<Shelf> {
    call.open_collection(&collection.0)?;
    Ok(Shelf::new(&call.caller.user, &call.caller.gateway, &format!("collection {}", collection.0)))
}

/// Store an object under a key, in place of any that is there.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Put {
    /// The collection, which is made on first use.
    pub collection: Name,
    /// The object's key.
    pub key: Name,
    /// The object, of at most 1 MiB.
    pub value: Map<String, Value>,
}

impl Tool<Services> for Put {
    const ABOUT: About = About::new("store.put", "Store an object", Effect::Changes).optional();
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        let (record, mut batch) = (encode(&self.value), Batch::default());
        if record.len() > LARGEST_VALUE || depth(&self.value) > DEEPEST_VALUE {
            let message =
                format!("a stored object takes at most 1 MiB, and nests at most {DEEPEST_VALUE} deep");
            return Err(Error::bad_parameter("value", message));
        }
        batch.put(&shelf(call, &self.collection)?, &self.key.0, record, None);
        call.commit(batch)?;
        Ok(json!({"collection": self.collection.0, "key": self.key.0, "stored": true}))
    }
}

fn depth(object: &Map<String, Value>) -> usize {
    fn inside(value: &Value) -> impl Iterator<Item = &Value> {
        value.as_array().into_iter().flatten().chain(value.as_object().into_iter().flat_map(Map::values))
    }
    let next = |level: &Vec<_>| Some(level.iter().copied().flat_map(inside).collect());
    std::iter::successors(Some(object.values().collect()), next).take_while(|level| !level.is_empty()).count()
}

/// Give the object that is stored under a key. If there is none, the error is `not_found`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Get {
    /// The collection.
    pub collection: Name,
    /// The object's key.
    pub key: Name,
}

impl Tool<Services> for Get {
    const ABOUT: About = About::new("store.get", "Fetch an object", Effect::Reads).optional();
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        let record = call.state.cells.store().get(&shelf(call, &self.collection)?, &self.key.0)?;
        let missing =
            || Error::new(Code::NotFound, format!("`{}` has no key `{}`", self.collection.0, self.key.0));
        decode(&record.ok_or_else(missing)?.value)
    }
}

/// List a collection's objects in order of key: `records`, and their `keys`. If `complete` is false, follow `cursor`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct List {
    /// The collection.
    pub collection: Name,
    /// Fields that an object must have, with these values, such as {"zone": "east"}.
    #[serde(default)]
    pub filter: Map<String, Value>,
    /// The most objects to give.
    pub limit: Option<NonZeroUsize>,
    /// From the last reply.
    pub cursor: Option<String>,
}

impl Tool<Services> for List {
    const ABOUT: About = About::new("store.list", "List objects", Effect::Reads).optional();
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        let limit = self.limit.map_or(usize::MAX, NonZeroUsize::get);
        let mut found: Vec<(String, Value)> = Vec::new();
        for record in call.state.cells.store().list(&shelf(call, &self.collection)?, None)? {
            if found.len() <= limit && self.cursor.as_ref().is_none_or(|cursor| record.key > *cursor) {
                let object: Value = decode(&record.value)?;
                if self
                    .filter
                    .iter()
                    .all(|(name, wanted)| object.get(name).is_some_and(|it| is_same(it, wanted)))
                {
                    found.push((record.key, object));
                }
            }
        }
        let shown = call.budget.page(&Value::Null, found.iter()).min(limit);
        let complete = shown == found.len();
        let (keys, records): (Vec<_>, Vec<_>) = found.into_iter().take(shown).unzip();
        Ok(
            json!({"records": records, "keys": keys, "complete": complete, "cursor": keys.last().filter(|_| !complete)}),
        )
    }
}

/// JSON has one kind of number, so 2 is 2.0.
fn is_same(a: &Value, b: &Value) -> bool {
    a == b || ((a.is_f64() || b.is_f64()) && a.as_f64() == b.as_f64())
}

/// Remove the object that is stored under a key. `deleted` says whether there was one.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Delete {
    /// The collection.
    pub collection: Name,
    /// The object's key.
    pub key: Name,
}

impl Tool<Services> for Delete {
    const ABOUT: About = About::new("store.delete", "Remove an object", Effect::Removes).optional();
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        let shelf = shelf(call, &self.collection)?;
        // Of two callers that delete at once, only one is told that it did.
        while let Some(record) = call.state.cells.store().get(&shelf, &self.key.0)? {
            let mut batch = Batch::default();
            batch.delete_if(&shelf, &self.key.0, record.version);
            match call.commit(batch) {
                Err(error) if error.code == Code::Conflict => {}
                deleted => return deleted.map(|()| json!({"deleted": true})),
            }
        }
        Ok(json!({"deleted": false}))
    }
}
