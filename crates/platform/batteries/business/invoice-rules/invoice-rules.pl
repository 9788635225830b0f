%% Battery: invoice-rules v1.0.0
%% Title: Invoice rules
%% Requires: (nothing)
%% Tags: billing, invoices, collections
%% Description: Overdue invoices, late fees and escalation. Amounts are not rounded. An unpaid invoice with a due date
%%   needs today's date, and its absence is an error.

battery_module('invoice-rules', '1.0.0', auto).

battery_export('invoice-rules', 'invoice_overdue/1',
    'invoice_overdue(Invoice) — it is unpaid, and its due date is before today.').
battery_export('invoice-rules', 'days_overdue/2',
    'days_overdue(Invoice, Days) — calendar days since the due date. Fails if the invoice is not overdue.').
battery_export('invoice-rules', 'late_fee/2',
    'late_fee(Invoice, Fee) — the fee on an overdue invoice. Fails for any other.').
battery_export('invoice-rules', 'escalation_level/2',
    'escalation_level(Invoice, Level) — current if it is not overdue, and otherwise reminder, warning or \
collections.').
battery_export('invoice-rules', 'payment_due_amount/2',
    'payment_due_amount(Invoice, Amount) — what is owed today, with any late fee; 0 once it is paid.').

battery_input('invoice-rules', invoice, attribute(amount), number, key, 'What was billed.').
battery_input('invoice-rules', invoice, attribute(paid), bool, default(false), 'A paid invoice is never overdue.').
battery_input('invoice-rules', invoice, attribute(due_absolute_days), date, optional,
    'The last day that is on time.').
battery_input('invoice-rules', invoice, attribute(due_year), integer, optional,
    'With due_month and due_day, the due date if due_absolute_days is absent.').
battery_input('invoice-rules', invoice, attribute(due_month), integer, optional, 'From 1 to 12.').
battery_input('invoice-rules', invoice, attribute(due_day), integer, optional, 'The day of the month.').
battery_input('invoice-rules', fixed(today), attribute(absolute_days), days, required, 'Days since 1970-01-01.').
battery_input('invoice-rules', fixed(billing), attribute(late_fee_flat), number, default(50),
    'The fee if late_fee_pct is absent.').
battery_input('invoice-rules', fixed(billing), attribute(late_fee_pct), number, optional,
    'The fee as a fraction of the amount: 0.02 is 2%.').
battery_input('invoice-rules', fixed(billing), attribute(late_fee_cap), number, optional,
    'The greatest fee of either kind.').
battery_input('invoice-rules', fixed(billing), attribute(warning_days), integer, default(15),
    'Days overdue at which a warning is due.').
battery_input('invoice-rules', fixed(billing), attribute(collections_days), integer, default(60),
    'Days overdue at which collection starts.').

invoice_overdue(Invoice) :- days_overdue(Invoice, _).

days_overdue(Invoice, Days) :-
    invoice_due(Invoice, Due),
    \+ core_newest(Invoice, paid, true),
    core_require_today(Today),
    Today > Due,
    Days is Today - Due.

late_fee(Invoice, Fee) :-
    invoice_overdue(Invoice),
    (   core_newest(billing, late_fee_pct, Fraction)
    ->  core_newest(Invoice, amount, Amount), Full is Amount * Fraction
    ;   core_newest(billing, late_fee_flat, 50, Full)
    ),
    core_newest(billing, late_fee_cap, Full, Cap),
    Fee is min(Full, Cap).

escalation_level(Invoice, Level) :-
    (   var(Invoice)
    ->  core_newest(Invoice, amount, _)
    ;   once(( attribute(Invoice, amount, _) ; invoice_due(Invoice, _) ))
    ),
    core_newest(billing, warning_days, 15, Warning),
    core_newest(billing, collections_days, 60, Collections),
    (   days_overdue(Invoice, Days)
    ->  ( Days >= Collections -> Level = collections ; Days >= Warning -> Level = warning ; Level = reminder )
    ;   Level = current
    ).

payment_due_amount(Invoice, Owed) :-
    core_newest(Invoice, amount, Amount),
    (   core_newest(Invoice, paid, true) -> Owed = 0
    ;   late_fee(Invoice, Fee) -> Owed is Amount + Fee
    ;   Owed = Amount
    ).

invoice_due(Invoice, Due) :-
    (   core_newest(Invoice, due_absolute_days, Date)
    ;   core_newest(Invoice, due_year, Year),
        \+ attribute(Invoice, due_absolute_days, _),
        core_newest(Invoice, due_month, Month),
        core_newest(Invoice, due_day, Day),
        Date is Year * 10000 + Month * 100 + Day
    ),
    core_require_day(Date, Due).
