//! JSON and JSON Lines: records, typed facts, and the graph of the reference MCP memory server.

use std::collections::{HashMap, HashSet};
use std::fmt;

use cells_syntax::{Builder, Term};
use serde::de::{self, Deserialize, MapAccess, SeqAccess, Visitor};
use serde_json::{Deserializer, Map, Value};

use crate::data::{Rows, WIDEST, find, too_large};
use crate::{Column, Data, Error, Options, Result, Type, plain_name};

type Object = Map<String, Value>;

/// The mapping from JSON to terms that every interface shares. An error is a message.
pub trait Mapping {
    fn term(&self, value: &Value) -> std::result::Result<Term, String>;
    /// The facts of a typed object, or none if it is not one.
    fn typed_facts(&self, object: &Object) -> Option<Vec<Term>>;
}

/// Reads one JSON value, or one after another.
pub fn read_json(text: &str, name: &str, mapping: &impl Mapping, options: &Options) -> Result<Data> {
    let unreadable = |fault: serde_json::Error| {
        Error::new(format!("it is not valid JSON: {fault}")).at(fault.line() as u64)
    };
    let values = Deserializer::from_str(text).into_iter::<Value>();
    let mut values = values.collect::<std::result::Result<Vec<_>, _>>().map_err(unreadable)?;
    if let Err(fault) = require_distinct_keys(text) {
        return Err(Error::new(&fault)
            .at(fault.line() as u64)
            .hint("rename one, or put the values in a list"));
    }
    let mut reader = Reader { data: Data::default(), mapping, options };
    match values.as_mut_slice() {
        [] => return Err(Error::new("it holds no JSON value")),
        [Value::Array(items)] => reader.list(name, items)?,
        [Value::Object(object)] if object.values().any(is_table) && mapping.typed_facts(object).is_none() => {
            reader.document(name, object)?
        }
        _ => reader.list(name, &values)?,
    }
    reader.data.with_every_type_used(options)
}

/// Refuses JSON in which an object has a key twice, since readers differ on which value counts.
pub fn require_distinct_keys(text: &str) -> serde_json::Result<()> {
    Deserializer::from_str(text).into_iter::<DistinctKeys>().try_for_each(|value| value.map(drop))
}

/// Any JSON in which no object has a key twice. [`Value`] would keep only the last.
struct DistinctKeys;

impl<'de> Deserialize<'de> for DistinctKeys {
    fn deserialize<D: de::Deserializer<'de>>(json: D) -> std::result::Result<Self, D::Error> {
        json.deserialize_any(Self)
    }
}

impl<'de> Visitor<'de> for DistinctKeys {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("JSON")
    }

    fn visit_bool<E>(self, _: bool) -> std::result::Result<Self, E> {
        Ok(self)
    }

    fn visit_i64<E>(self, _: i64) -> std::result::Result<Self, E> {
        Ok(self)
    }

    fn visit_u64<E>(self, _: u64) -> std::result::Result<Self, E> {
        Ok(self)
    }

    fn visit_f64<E>(self, _: f64) -> std::result::Result<Self, E> {
        Ok(self)
    }

    fn visit_str<E>(self, _: &str) -> std::result::Result<Self, E> {
        Ok(self)
    }

    fn visit_unit<E>(self) -> std::result::Result<Self, E> {
        Ok(self)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> std::result::Result<Self, A::Error> {
        while items.next_element::<Self>()?.is_some() {}
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> std::result::Result<Self, A::Error> {
        let mut seen = HashSet::new();
        while let Some(key) = fields.next_key::<String>()? {
            if let Some(key) = seen.replace(key) {
                return Err(de::Error::custom(format!("an object has the key `{key}` twice")));
            }
            fields.next_value::<Self>()?;
        }
        Ok(self)
    }
}

fn is_table(value: &Value) -> bool {
    value.as_array().is_some_and(|items| !items.is_empty() && items.iter().all(Value::is_object))
}

struct Reader<'a, M> {
    data: Data,
    mapping: &'a M,
    options: &'a Options,
}

impl<M: Mapping> Reader<'_, M> {
    /// Each list of objects is a table named by its key. The other fields are one more row, named by the file.
    fn document(&mut self, name: &str, object: &Object) -> Result<()> {
        let (mut rest, mut keys) = (Object::new(), HashMap::new());
        for (key, value) in object {
            match value.as_array().filter(|items| items.is_empty() || is_table(value)) {
                Some(items) => {
                    let tables = self.data.tables.len();
                    self.list(key, items)?;
                    let is_named_by_key = self.options.predicate.is_none()
                        && self.options.entity.is_none()
                        && self.data.tables.len() > tables;
                    if is_named_by_key && let Some(other) = keys.insert(plain_name(key), key) {
                        let message = format!(
                            "the keys `{other}` and `{key}` both name the predicate `{}`",
                            plain_name(key)
                        );
                        return Err(
                            Error::new(message).hint("rename one, or join them with the option `predicate`")
                        );
                    }
                }
                None => drop(rest.insert(key.clone(), value.clone())),
            }
        }
        if rest.is_empty() { Ok(()) } else { self.records(name, &[rest.into()], &Options::default()) }
    }

    fn list(&mut self, name: &str, items: &[Value]) -> Result<()> {
        if items.is_empty() {
            self.data.empty_lists.push(self.options.predicate.clone().unwrap_or_else(|| plain_name(name)));
        }
        let is_shaped = self.options.predicate.is_some() || self.options.entity.is_some();
        let facts_of = |item: &Value| {
            let object = item.as_object().filter(|_| !is_shaped)?;
            memory_facts(object, self.mapping).or_else(|| self.mapping.typed_facts(object))
        };
        let facts: Vec<_> = items.iter().map(facts_of).collect();
        match facts.iter().position(Option::is_none) {
            None => self.data.facts.extend(facts.iter().flatten().flatten().flat_map(Term::bytes)),
            Some(index) if 2 * facts.iter().flatten().count() >= facts.len() => {
                let message =
                    format!("item {} is no entity, relation or typed fact, as the others are", index + 1);
                return Err(
                    Error::new(message).hint("mend it, or load them all as rows with the option `predicate`")
                );
            }
            Some(_) => self.records(name, items, self.options)?,
        }
        Ok(())
    }

    fn records(&mut self, name: &str, items: &[Value], options: &Options) -> Result<()> {
        let shape = |item: &Value| (item.is_object(), item.is_array());
        if let Some(index) = items.iter().position(|item| shape(item) != shape(&items[0])) {
            return Err(Error::new(format!("item {} is not of the same kind as the first", index + 1)));
        }
        let mut seen = HashSet::new();
        let names: Vec<String> = match &items[0] {
            Value::Object(_) => {
                let keys = items.iter().filter_map(Value::as_object).flat_map(Map::keys);
                keys.filter(|key| seen.insert(*key)).cloned().collect()
            }
            Value::Array(_) => {
                let width = items.iter().filter_map(Value::as_array).map(Vec::len).max().unwrap_or(0);
                (1..=width).map(|number| format!("column_{number}")).collect()
            }
            _ => vec!["value".into()],
        };
        if names.len() > WIDEST {
            return Err(too_large());
        }
        let columns = names.into_iter().map(|name| Column { name, kind: Type::Json }).collect();
        let mut records = Records { items, columns, mapping: self.mapping };
        for column in 0..records.columns.len() {
            records.columns[column].kind = records.common_type(column);
        }
        for (wanted, kind) in &options.types {
            if let Ok(column) = find(records.columns.iter().map(|column| &*column.name), wanted) {
                records.columns[column].kind = *kind;
            }
        }
        self.data.add_table(name, records.columns.clone(), &records, options)
    }
}

/// The facts of one line of the memory server's file. The reply of its `read_graph` has no `type`.
fn memory_facts(object: &Object, mapping: &impl Mapping) -> Option<Vec<Term>> {
    let atom = |field: &str| object.get(field)?.as_str().map(Term::atom);
    let others = |fields: [&'static str; 3]| {
        object.iter().filter(move |(key, _)| *key != "type" && !fields.contains(&key.as_str()))
    };
    if others(["from", "relationType", "to"]).next().is_none() {
        return Some(vec![Term::compound("relation", [atom("from")?, atom("relationType")?, atom("to")?])]);
    }
    let name = atom("name").filter(|_| {
        object.contains_key("observations") || object.get("type").is_some_and(|it| it == "entity")
    })?;
    let attribute =
        |attribute: &str, value| Term::compound("attribute", [&name, &Term::atom(attribute), &value]);
    let mut facts = vec![Term::compound("entity", [&name]), attribute("type", atom("entityType")?)];
    for observation in object.get("observations").map_or(Some(&Vec::new()), Value::as_array)? {
        facts.push(attribute("observation", Term::atom(observation.as_str()?)));
    }
    // Forks of that server add fields, such as when the entity was made.
    for (key, value) in others(["name", "entityType", "observations"]) {
        facts.push(attribute(key, mapping.term(value).ok()?));
    }
    Some(facts)
}

struct Records<'a, M> {
    items: &'a [Value],
    columns: Vec<Column>,
    mapping: &'a M,
}

impl<M> Records<'_, M> {
    fn value(&self, row: usize, column: usize) -> &Value {
        match &self.items[row] {
            item @ Value::Object(_) => &item[&self.columns[column].name],
            item @ Value::Array(_) => &item[column],
            item => item,
        }
    }

    /// Many writers of JSON give `2.0` as `2`, so whole numbers among fractions are floats.
    fn common_type(&self, column: usize) -> Type {
        let values = || (0..self.items.len()).map(|row| self.value(row, column)).filter(|it| !it.is_null());
        let fits_float =
            |value: &Value| value.is_f64() || value.as_i64().is_some_and(|it| it.unsigned_abs() < 1 << 53);
        let kinds = [
            (Type::Text, Value::is_string as fn(&Value) -> bool),
            (Type::Boolean, Value::is_boolean),
            (Type::Integer, is_integer),
            (Type::Float, fits_float),
        ];
        kinds.into_iter().find(|(_, fits)| values().all(fits)).map_or(Type::Json, |(kind, _)| kind)
    }
}

fn is_integer(value: &Value) -> bool {
    value.as_number().is_some_and(|number| !number.as_str().contains(['.', 'e', 'E']))
}

impl<M: Mapping> Rows for Records<'_, M> {
    fn count(&self) -> usize {
        self.items.len()
    }

    fn line(&self, _: usize) -> Option<u64> {
        None
    }

    fn is_missing(&self, row: usize, column: usize) -> bool {
        self.value(row, column).is_null()
    }

    fn write(&self, row: usize, column: usize, out: &mut Builder) -> Result<()> {
        let fault =
            |why: &str| Error::new(format!("`{}` of item {}: {why}", self.columns[column].name, row + 1));
        match (self.columns[column].kind, self.value(row, column)) {
            (_, Value::Null) => out.atom("null"),
            (Type::Text, Value::String(text)) => out.atom(text),
            (Type::Text, other) => out.atom(&other.to_string()),
            (Type::Float, value) if let Some(number) = value.as_f64() => out.float(number),
            (kind, value)
                if kind == Type::Json
                    || (kind == Type::Boolean && value.is_boolean())
                    || (kind == Type::Integer && is_integer(value)) =>
            {
                out.term(self.mapping.term(value).map_err(|why| fault(&why))?.as_ref())
            }
            _ => return Err(fault("it does not have the type that its column was given")),
        }
        Ok(())
    }
}
