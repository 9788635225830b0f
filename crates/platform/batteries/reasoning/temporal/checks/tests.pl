% Time and order: tests of every export.

attribute(a, timestamp, 99).
attribute(a, timestamp, 10).
attribute(c, timestamp, 30).
attribute(b, timestamp, 20).
attribute(twin, timestamp, 20).
attribute(x, start, 0).
attribute(x, end, 10).
attribute(y, start, 10).
attribute(y, end, 20).
attribute(z, start, 5).
attribute(z, end, 8).
attribute(task, deadline, 50).

test('order is strict and uses the newest timestamp') :-
    event_before(a, b),
    \+ event_before(b, twin),
    \+ event_before(c, a),
    all(E, event_after(E, b), [c]).

test('a window includes both ends') :-
    event_within(a, 10, 10),
    \+ event_within(a, 11, 100).

test('touching intervals are not concurrent') :-
    all(E, event_concurrent(x, E), [z]),
    event_concurrent(z, x).

test('a deadline passes after its moment') :-
    \+ deadline_passed(task, 50),
    deadline_passed(task, 51).

test('a passed deadline is not imminent') :-
    deadline_imminent(task, 40, 10),
    deadline_imminent(task, 50, 0),
    \+ deadline_imminent(task, 39, 10),
    \+ deadline_imminent(task, 51, 10).

test('a duration is never negative') :-
    duration_between(a, c, 20),
    duration_between(c, a, 20).

test('overlapping intervals have no gap') :-
    gap_between(z, y, 2),
    gap_between(x, y, 0),
    \+ gap_between(x, z, _).

test('order allows ties and needs timestamps') :-
    events_in_order([a, b, twin, c]),
    events_in_order([]),
    \+ events_in_order([b, a]),
    \+ events_in_order([a, x]).

test('an unbound list is all events in order') :-
    events_in_order(Es),
    Es = [a, _, _, c].

test('the next event follows a time or an event') :-
    next_event(10, [c, b, a], b),
    next_event(b, [c, twin, a], c),
    \+ next_event(30, [a, c], _).

test('the first wins a tie') :-
    latest_event([a, twin, b, x], twin),
    earliest_event([c, b, twin], b),
    \+ latest_event([], _),
    \+ earliest_event([x], _).
