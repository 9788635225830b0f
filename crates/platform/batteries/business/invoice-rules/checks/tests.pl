% Invoice rules: tests of every export.

attribute(late, amount, 1000).
attribute(late, due_year, 2024).
attribute(late, due_month, 2).
attribute(late, due_day, 28).
attribute(due, amount, 70).
attribute(due, due_absolute_days, '2024-03-01').
attribute(due, due_year, 2000).
attribute(due, due_month, 1).
attribute(due, due_day, 1).
attribute(settled, amount, 5).
attribute(settled, due_absolute_days, 1).
attribute(settled, paid, false).
attribute(settled, paid, true).

test('the due day itself is on time') :-
    with([attribute(today, absolute_days, 19783)], all(I, invoice_overdue(I), [late])).

test('a leap day counts') :-
    with([attribute(today, absolute_days, 19783)], ( days_overdue(late, 2), \+ days_overdue(due, _) )).

test('the fee is flat by default') :-
    with([attribute(today, absolute_days, 19783)], ( all(I-F, late_fee(I, F), [late-50]),
        all(I-A, payment_due_amount(I, A), [late-1050, due-70, settled-0]) )).

test('a fraction replaces the flat fee') :-
    with([attribute(today, absolute_days, 19783), attribute(billing, late_fee_pct, 0.25)],
        ( late_fee(late, F), F =:= 250 )).

test('the cap holds for a flat fee too') :-
    with([attribute(today, absolute_days, 19783), attribute(billing, late_fee_cap, 20)], late_fee(late, 20)).

test('escalation starts on its day') :-
    all(L, ( member(D, [19781, 19795, 19796, 19840, 19841]), with([attribute(today, absolute_days, D)],
        escalation_level(late, L)) ), [current, reminder, warning, warning, collections]).

test('a paid invoice is current and an unknown one has no level') :-
    escalation_level(settled, current),
    \+ escalation_level(typo, _).

test('no date for today is an error') :-
    throws(invoice_overdue(late), existence_error(_, _)).

test('a due date that is no date is an error') :-
    with([attribute(today, absolute_days, 19783), attribute(due, due_absolute_days, soon)],
        throws(invoice_overdue(due), domain_error(date, soon))).
