%% Battery: scheduling v1.0.0
%% Title: Scheduling
%% Requires: (nothing)
%% Tags: booking, calendar, resources
%% Description: Free slots, booking rules and utilisation of rooms and other resources. Two spellings of one date are
%%   the same day.

battery_module(scheduling, '1.0.0', auto).

battery_export(scheduling, 'slot_available/3',
    'slot_available(Resource, Date, Slot) — Slot is one of the resource''s, and is not booked on Date.').
battery_export(scheduling, 'booking_conflict/3',
    'booking_conflict(Resource, Date, Slot) — the slot is already booked on Date.').
battery_export(scheduling, 'can_book/4',
    'can_book(Customer, Resource, Date, Slot) — the slot is free, the customer has any role required, and Date is \
within the notice. The notice is left unchecked only if the resource sets none and today or the day is not a \
date.').
battery_export(scheduling, 'next_available_slot/3',
    'next_available_slot(Resource, Date, Slot) — the first free slot on Date.').
battery_export(scheduling, 'resource_utilization/3',
    'resource_utilization(Resource, Date, Percent) — the share of its slots that are booked on Date, to the nearest \
percent; 0 if it has none.').

battery_input(scheduling, resource, attribute(slots), list, key, 'The slots of each day, in order.').
battery_input(scheduling, resource, relation(booked_at), ref(booking), optional, 'One fact for each booking.').
battery_input(scheduling, resource, attribute(advance_days), integer, default(0), 'The least notice, in days.').
battery_input(scheduling, resource, attribute(max_advance), integer, default(365), 'The most notice, in days.').
battery_input(scheduling, resource, attribute(requires_role), atom, optional, 'The role that a customer must have.').
battery_input(scheduling, booking, attribute(date), date, required,
    'A date, or any name for a day, such as monday.').
battery_input(scheduling, booking, attribute(slot), atom, required, 'The slot that it takes.').
battery_input(scheduling, customer, attribute(role), atom, optional, 'A customer may have several.').
battery_input(scheduling, fixed(today), attribute(absolute_days), days, optional,
    'Days since 1970-01-01. Needed if a resource sets a notice.').

slot_available(Resource, Date, Slot) :- scheduling_slots(Resource, Date, _, Free), member(Slot, Free).

booking_conflict(Resource, Date, Slot) :-
    findall(Resource-Date-Slot, scheduling_booked(Resource, Date, Slot), All),
    sort(All, Taken),
    member(Resource-Date-Slot, Taken).

can_book(Customer, Resource, Date, Slot) :-
    scheduling_slots(Resource, Date, _, Free),
    (   core_newest(Resource, requires_role, Role)
    ->  setof(Customer, attribute(Customer, role, Role), Allowed), member(Customer, Allowed)
    ;   true
    ),
    scheduling_in_notice(Resource, Date),
    member(Slot, Free).

next_available_slot(Resource, Date, Slot) :- scheduling_slots(Resource, Date, _, [Slot|_]).

resource_utilization(Resource, Date, Percent) :-
    scheduling_slots(Resource, Date, Slots, Free),
    length(Slots, Total),
    length(Free, Left),
    ( Total =:= 0 -> Percent = 0 ; Percent is round(100.0 * (Total - Left) / Total) ).

scheduling_slots(Resource, Date, Slots, Free) :-
    ( var(Date) -> throw(error(instantiation_error, slot_available/3)) ; true ),
    core_newest(Resource, slots, Listed),
    core_unique(Listed, Slots),
    findall(Slot, scheduling_booked(Resource, Date, Slot), Taken),
    core_subtract(Slots, Taken, Unbooked),
    Free = Unbooked.

scheduling_booked(Resource, Date, Slot) :-
    ( var(Date) -> true ; scheduling_day(Date, Day) ),
    relation(Resource, booked_at, Booking),
    core_newest(Booking, date, Stored),
    ( var(Date) -> Date = Stored ; scheduling_day(Stored, Day) ),
    core_newest(Booking, slot, Slot).

scheduling_day(Date, Day) :- ( core_day(Date, Days) -> Day = Days ; Day = Date ).

scheduling_in_notice(Resource, Date) :-
    (   (   attribute(Resource, advance_days, _)
        ;   attribute(Resource, max_advance, _)
        ;   core_today(_), core_day(Date, _)
        )
    ->  core_require_today(Today),
        core_require_day(Date, Day),
        core_newest(Resource, advance_days, 0, Least),
        core_newest(Resource, max_advance, 365, Most),
        Day >= Today + Least,
        Day =< Today + Most
    ;   true
    ).
