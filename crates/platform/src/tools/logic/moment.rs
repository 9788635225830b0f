//! The parameters that say when: a point in history, and a time to live.

use std::borrow::Cow;
use std::time::Duration;

use cells_gateway::{Code, Error, Result};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::Value;

use crate::settings::Seconds;

/// A revision, a time or the name of a snapshot.
#[derive(Clone, Debug, Deserialize)]
pub struct Moment(Value);

impl From<u64> for Moment {
    fn from(revision: u64) -> Self {
        Self(revision.into())
    }
}

impl From<String> for Moment {
    fn from(text: String) -> Self {
        Self(text.into())
    }
}

impl Moment {
    pub(super) fn read(&self) -> Result<cells_cell::Moment> {
        match (&self.0, self.0.as_u64()) {
            (Value::String(text), _) => text.parse(),
            (_, Some(revision)) => Ok(cells_cell::Moment::Revision(revision)),
            (other, None) => {
                Err(Error::new(Code::InvalidArgument, format!("{other} is no point in history")).hint(
                    "give a revision, a time such as \"2027-03-05T17:00:00Z\", or the name of a snapshot",
                ))
            }
        }
    }
}

impl JsonSchema for Moment {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Moment".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        // Some model APIs take one type only. A revision is read from a number and from its digits alike.
        json_schema!({"type": "string"})
    }
}

/// Seconds until these expire. Default: never.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
pub struct Ttl(#[schemars(with = "Option<f64>")] pub Option<Seconds>);

impl Ttl {
    pub(super) fn duration(self) -> Option<Duration> {
        self.0.map(|seconds| seconds.0)
    }
}
