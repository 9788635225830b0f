//! A tool's records as typed facts. An entity is named for its content, so fetching it again adds nothing.

use cells_cell::{Added, Assert, Committed, Prolog, fingerprint};
use cells_gateway::{About, Result, Tool};
use cells_syntax::Term;
use serde_json::{Value, json};

use super::Reentry;
use crate::tools::logic;
use crate::{Call, Services, json};

/// The fields in which a reply may hold its records. A reply with none of them is one record.
const LISTS: [&str; 5] = ["records", "results", "result", "items", "data"];

/// Stores the reply's records, and gives the receipt.
pub fn store(proof: &Reentry, namespace: &str, reply: &Value) -> Result<Value> {
    let lists = LISTS.iter().filter_map(|name| reply[name].as_array());
    let records = { lists }.find(|items| items.iter().all(Value::is_object));
    let records = records.map_or(std::slice::from_ref(reply), Vec::as_slice);
    let (mut clauses, mut entities, mut skipped) = (Vec::new(), Vec::new(), 0);
    for record in records {
        // An object's term has its keys in order, so the name does not depend on how the tool wrote it.
        let name = format!("e_{}", fingerprint(json::to_term(record)?.as_ref().to_string().as_bytes()));
        clauses.push(Term::compound("entity", [Term::atom(&name)]).into());
        for (key, value) in record.as_object().into_iter().flatten() {
            if value.is_array() || value.is_object() {
                skipped += 1;
            } else {
                let parts = [Term::atom(&name), Term::atom(key), json::to_term(value)?];
                clauses.push(Term::compound("attribute", parts).into());
            }
        }
        entities.push(name);
    }
    let Committed { outcome, revision } = proof.pass(Write { namespace, clauses })?;
    Ok(json!({
        "already_known": outcome.already_known,
        "complete": reply["complete"] != false,
        "entities": entities,
        "facts_written": outcome.asserted_count,
        "fields_skipped": skipped,
        "namespace": namespace,
        "revision": revision,
    }))
}

/// `logic.assert`, for facts that are terms already.
struct Write<'a> {
    namespace: &'a str,
    clauses: Vec<Prolog>,
}

impl Tool<Services> for Write<'_> {
    const ABOUT: About = logic::Assert::ABOUT;
    type Output = Committed<Added>;

    fn run(self, call: &Call) -> Result<Self::Output> {
        let assert =
            Assert { source: Some("call_tool_into".into()), clauses: self.clauses, ..Assert::default() };
        call.state.cells.cell(call.caller, self.namespace)?.assert(&assert)
    }
}
