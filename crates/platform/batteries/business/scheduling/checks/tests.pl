% Scheduling: tests of every export.

attribute(room, slots, [am, noon, pm]).
attribute(closet, slots, []).
relation(room, booked_at, b1).
attribute(b1, date, '2026-01-05').
attribute(b1, slot, am).
relation(room, booked_at, b2).
attribute(b2, date, 20260105).
attribute(b2, slot, am).
relation(room, booked_at, b3).
attribute(b3, date, monday).
attribute(b3, slot, pm).
attribute(ana, role, staff).
attribute(ana, role, guest).

test('any spelling of a date finds its bookings') :-
    all(S, slot_available(room, 20458, S), [noon, pm]),
    \+ slot_available(room, 20458, night).

test('a day can be a name') :-
    all(S, slot_available(room, monday, S), [am, noon]),
    can_book(bo, room, monday, am).

test('a booked slot conflicts once') :-
    all(S, booking_conflict(room, 20260105, S), [am]),
    \+ booking_conflict(room, 20260106, _),
    booking_conflict(room, D, pm),
    D == monday.

test('only the first free slot is next') :-
    all(S, next_available_slot(room, 20458, S), [noon]),
    \+ next_available_slot(room, 20458, pm),
    \+ next_available_slot(closet, 20458, _).

test('a double booking fills one slot') :-
    resource_utilization(room, 20458, 33),
    resource_utilization(closet, 20458, 0).

test('the past cannot be booked, across a year''s end') :-
    with([attribute(today, absolute_days, 20454)], ( can_book(bo, room, 20260101, am),
        \+ can_book(bo, room, 20251231, am) )).

test('notice includes both bounds') :-
    with([attribute(today, absolute_days, 100), attribute(room, advance_days, 2), attribute(room, max_advance, 3)],
        all(D, ( member(D, [101, 102, 103, 104]), can_book(bo, room, D, am) ), [102, 103])).

test('notice without today is an error') :-
    with([attribute(room, advance_days, 2)], throws(can_book(bo, room, 100, am), existence_error(_, _))).

test('any of a customer''s roles will do') :-
    with([attribute(room, requires_role, staff)], ( can_book(ana, room, monday, am),
        \+ can_book(bo, room, monday, am) )).
