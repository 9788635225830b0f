% Compliance: a worked example. Each goal is followed by what holds of its answer.

relation(baseline, requires, encryption).
relation(baseline, requires, audit_log).
attribute(billing_db, encryption, aes256).
attribute(billing_db, audit_log, false).
attribute(newsletter, requires_consent, marketing).
relation(ana, granted_consent, marketing).

example(violation(billing_db, baseline, Violation),
        Violation == missing_requirement(audit_log)).

example(( consent_required(newsletter, Type), consent_given(Customer, Type) ),
        Customer == ana).
