%% Battery: compliance v1.0.0
%% Title: Compliance
%% Requires: (nothing)
%% Tags: policy, retention, consent, privacy
%% Description: Policy requirements, data retention and consent.

battery_module(compliance, '1.0.0', auto).

battery_export(compliance, 'violation/3',
    'violation(Entity, Policy, Violation) — missing_requirement(R) for each requirement that is unmet. An unbound \
Entity is each entity/1 and each subject with one of the policy''s attributes.').
battery_export(compliance, 'compliant/2',
    'compliant(Entity, Policy) — there is no violation. Nothing complies with a policy that has neither a \
requirement nor retention_days, so a mistyped name is not a pass.').
battery_export(compliance, 'data_retention_ok/2',
    'data_retention_ok(Record, Policy) — the record is at most retention_days old. Fails if it has no created_day; \
today''s absence is an error.').
battery_export(compliance, 'consent_required/2',
    'consent_required(Action, Type) — the action needs this type of consent.').
battery_export(compliance, 'consent_given/2',
    'consent_given(Customer, Type) — the customer has granted this type of consent.').

battery_input(compliance, policy, relation(requires), atom, key,
    'The name of an attribute that a subject must have, with a value other than false, none or missing.').
battery_input(compliance, policy, attribute(retention_days), integer, default(2555),
    'The greatest age of a record.').
battery_input(compliance, record, attribute(created_day), date, key, 'When it was made.').
battery_input(compliance, action, attribute(requires_consent), atom, key,
    'A type of consent; an action may need several.').
battery_input(compliance, customer, relation(granted_consent), atom, key,
    'A type of consent. Retract the fact to withdraw it.').
battery_input(compliance, fixed(today), attribute(absolute_days), days, optional,
    'Days since 1970-01-01. Retention needs it.').

violation(Entity, Policy, missing_requirement(Requirement)) :-
    setof(R, relation(Policy, requires, R), Requirements),
    compliance_subject(Entity, Policy),
    member(Requirement, Requirements),
    core_newest(Entity, Requirement, missing, Value),
    memberchk(Value, [false, none, missing]).

compliant(Entity, Policy) :-
    setof(Policy, X^( relation(Policy, requires, X) ; attribute(Policy, retention_days, X) ), Policies),
    member(Policy, Policies),
    compliance_subject(Entity, Policy),
    \+ violation(Entity, Policy, _).

data_retention_ok(Record, Policy) :-
    ( var(Policy) -> core_newest(Policy, retention_days, Most) ; core_newest(Policy, retention_days, 2555, Most) ),
    core_require_today(Today),
    core_newest(Record, created_day, Date),
    core_require_day(Date, Created),
    Today - Created =< Most.

consent_required(Action, Type) :- attribute(Action, requires_consent, Type).

consent_given(Customer, Type) :- relation(Customer, granted_consent, Type).

compliance_subject(Entity, Policy) :-
    (   var(Entity)
    ->  findall(E, ( entity(E), E \== Policy ; relation(Policy, requires, R), attribute(E, R, _) ), All),
        sort(All, Entities),
        member(Entity, Entities)
    ;   true
    ).
