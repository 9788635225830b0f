%% Battery: temporal v1.0.0
%% Title: Time and order
%% Requires: (nothing)
%% Tags: time, events, deadlines
%% Description: Order, overlap, gaps and deadlines of events, with times as numbers in any one unit.

battery_module(temporal, '1.0.0', auto).

battery_export(temporal, 'event_before/2',
    'event_before(A, B) — the timestamp of A is less than that of B.').
battery_export(temporal, 'event_after/2',
    'event_after(A, B) — the timestamp of A is greater than that of B.').
battery_export(temporal, 'event_within/3',
    'event_within(Event, Start, End) — the timestamp lies from Start to End, both included.').
battery_export(temporal, 'event_concurrent/2',
    'event_concurrent(A, B) — two different intervals share some time. Intervals that only touch do not.').
battery_export(temporal, 'deadline_passed/2',
    'deadline_passed(Event, Now) — Now is later than the deadline.').
battery_export(temporal, 'deadline_imminent/3',
    'deadline_imminent(Event, Now, Window) — the deadline has not passed, and is at most Window away.').
battery_export(temporal, 'duration_between/3',
    'duration_between(A, B, Duration) — the distance between two timestamps, in either order.').
battery_export(temporal, 'gap_between/3',
    'gap_between(A, B, Gap) — the time from the end of A to the start of B. Fails if B starts before A ends.').
battery_export(temporal, 'events_in_order/1',
    'events_in_order(Events) — each event has a timestamp, and none is earlier than the one before it. If Events is \
unbound, it is all events, oldest first.').
battery_export(temporal, 'next_event/3',
    'next_event(After, Events, Next) — the earliest of Events that is later than After, which is a time or an \
event.').
battery_export(temporal, 'latest_event/2',
    'latest_event(Events, Event) — the one with the greatest timestamp, the first if several. Those with none are \
left out.').
battery_export(temporal, 'earliest_event/2',
    'earliest_event(Events, Event) — the one with the least timestamp, the first if several. Those with none are \
left out.').

battery_input(temporal, event, attribute(timestamp), number, key, 'When it happened.').
battery_input(temporal, event, attribute(start), number, key, 'When an interval begins; included.').
battery_input(temporal, event, attribute(end), number, optional, 'When an interval ends; excluded.').
battery_input(temporal, event, attribute(deadline), number, key, 'The last moment that is on time.').

event_before(A, B) :- core_newest(A, timestamp, TimeA), core_newest(B, timestamp, TimeB), TimeA < TimeB.

event_after(A, B) :- event_before(B, A).

event_within(Event, Start, End) :- core_newest(Event, timestamp, Time), Start =< Time, Time =< End.

event_concurrent(A, B) :-
    temporal_interval(A, StartA, EndA),
    temporal_interval(B, StartB, EndB),
    A \== B,
    max(StartA, StartB) < min(EndA, EndB).

deadline_passed(Event, Now) :- core_newest(Event, deadline, Deadline), Now > Deadline.

deadline_imminent(Event, Now, Window) :-
    core_newest(Event, deadline, Deadline),
    Now =< Deadline,
    Deadline =< Now + Window.

duration_between(A, B, Duration) :-
    core_newest(A, timestamp, TimeA),
    core_newest(B, timestamp, TimeB),
    Duration is abs(TimeB - TimeA).

gap_between(A, B, Gap) :-
    core_newest(A, end, End),
    core_newest(B, start, Start),
    Start >= End,
    Gap is Start - End.

events_in_order(Events) :-
    (   var(Events)
    ->  findall(Time-Event, core_newest(Event, timestamp, Time), Pairs),
        core_keysort(Pairs, Sorted),
        core_values(Sorted, Events)
    ;   maplist(temporal_time, Events, Times), temporal_ascending(Times)
    ).

next_event(After, Events, Next) :-
    ( number(After) -> Since = After ; temporal_time(After, Since) ),
    findall(Time-Event, ( temporal_member(Events, Event, Time), Time > Since ), Later),
    core_argmin(Later, Next).

latest_event(Events, Latest) :-
    findall(Time-Event, temporal_member(Events, Event, Time), Pairs),
    core_argmax(Pairs, Latest).

earliest_event(Events, Earliest) :-
    findall(Time-Event, temporal_member(Events, Event, Time), Pairs),
    core_argmin(Pairs, Earliest).

temporal_time(Event, Time) :- core_newest(Event, timestamp, Time).

temporal_member(Events, Event, Time) :- member(Event, Events), temporal_time(Event, Time).

temporal_interval(Event, Start, End) :- core_newest(Event, start, Start), core_newest(Event, end, End).

temporal_ascending(Times) :-
    ( Times = [First, Second|Rest] -> First =< Second, temporal_ascending([Second|Rest]) ; true ).
