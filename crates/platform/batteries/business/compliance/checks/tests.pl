% Compliance: tests of every export.

relation(p, requires, mfa).
relation(p, requires, backup).
attribute(short, retention_days, 30).
attribute(good, mfa, false).
attribute(good, mfa, true).
attribute(good, backup, daily).
attribute(bad, mfa, true).
attribute(bad, mfa, none).
entity(bare).
attribute(rec, created_day, 100).
attribute(dated, created_day, '1970-04-11').
attribute(mail, requires_consent, marketing).
attribute(mail, requires_consent, tracking).
relation(ana, granted_consent, marketing).

test('the newest value decides') :-
    all(E, compliant(E, p), [good]).

test('none and absence are both unmet') :-
    all(E-R, violation(E, p, missing_requirement(R)), [bad-backup, bad-mfa, bare-backup, bare-mfa]).

test('a mistyped policy is not a pass') :-
    \+ compliant(good, typo),
    compliant(bad, short).

test('retention includes its last day') :-
    with([attribute(today, absolute_days, 130)], all(R, data_retention_ok(R, short), [rec, dated])),
    with([attribute(today, absolute_days, 131)], \+ data_retention_ok(_, short)).

test('retention is seven years by default') :-
    with([attribute(today, absolute_days, 2655)], data_retention_ok(rec, p)),
    with([attribute(today, absolute_days, 2656)], \+ data_retention_ok(rec, p)).

test('retention without today is an error') :-
    throws(data_retention_ok(rec, short), existence_error(_, _)).

test('consent is by type') :-
    all(T, consent_required(mail, T), [marketing, tracking]),
    all(T, consent_given(ana, T), [marketing]),
    \+ consent_given(bo, _).
