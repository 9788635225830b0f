//! Cedar policies. This is the only crate that knows Cedar, which is slow to build.

use cedar_policy::{
    Authorizer, Context, Decision, Entities, EntityUid, PolicySet, Request, Schema, ValidationMode, Validator,
};
use miette::Diagnostic;
use serde_json::{Value, json};

/// Cedar's parser recurses on brackets, and does not watch the stack.
const DEEPEST: usize = 50;

pub struct Policy(PolicySet);

/// What is wrong with the text of a policy.
#[derive(Clone, Debug)]
pub struct Fault {
    pub message: String,
    pub help: Option<String>,
    /// In bytes.
    pub offset: Option<usize>,
}

impl Fault {
    fn of(cause: &dyn Diagnostic) -> Self {
        let label = cause.labels().and_then(|mut labels| labels.next());
        let expected = label.as_ref().and_then(|label| label.label()).map(String::from);
        Self {
            message: cause.to_string(),
            help: cause.help().map(|help| help.to_string()).or(expected),
            offset: label.map(|label| label.offset()),
        }
    }
}

fn too_deep_at(text: &str) -> Option<usize> {
    let mut depth = 0_usize;
    text.bytes().position(|byte| {
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            _ => (),
        }
        depth > DEEPEST
    })
}

impl Policy {
    /// Cedar skips a policy that it cannot evaluate, so a slip in a `forbid` would let everything through.
    /// Hence the text must be valid under the schema, and no policy may be one that can never apply.
    pub fn new(schema: &str, text: &str) -> Result<Self, Fault> {
        if let offset @ Some(_) = too_deep_at(text) {
            return Err(Fault {
                message: format!("brackets nest more than {DEEPEST} deep"),
                help: None,
                offset,
            });
        }
        let policies: PolicySet = text.parse().map_err(|cause| Fault::of(&cause))?;
        if let Some(template) = policies.templates().next() {
            return Err(Fault {
                message: "a policy with ?principal or ?resource is a template, and would never apply".into(),
                help: Some("name the principal or the resource".into()),
                offset: text.find(&template.to_string()),
            });
        }
        let (schema, _) = Schema::from_cedarschema_str(schema).map_err(|cause| Fault::of(&cause))?;
        let checked = Validator::new(schema).validate(&policies, ValidationMode::Strict);
        let errors = checked.validation_errors().map(|cause| Fault::of(cause));
        let fault = errors.chain(checked.validation_warnings().map(|cause| Fault::of(cause))).next();
        fault.map_or(Ok(Self(policies)), Err)
    }

    /// The entities are in Cedar's JSON form. What cannot be evaluated is not permitted.
    pub fn permits(&self, principal: &Value, action: &str, resource: &Value, context: &Value) -> bool {
        let decide = || {
            let uid = |uid: &Value| EntityUid::from_json(uid.clone()).ok();
            let request = Request::new(
                uid(&principal["uid"])?,
                uid(&json!({"type": "Action", "id": action}))?,
                uid(&resource["uid"])?,
                Context::from_json_value(context.clone(), None).ok()?,
                None,
            );
            let entities = Entities::from_json_value(json!([principal, resource]), None).ok()?;
            Some(Authorizer::new().is_authorized(&request.ok()?, &self.0, &entities))
        };
        decide().is_some_and(|response| {
            response.decision() == Decision::Allow && response.diagnostics().errors().next().is_none()
        })
    }
}
