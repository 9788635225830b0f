% Scheduling: a worked example. Each goal is followed by what holds of its answer.

attribute(today, absolute_days, 20454).
attribute(studio, slots, [morning, afternoon]).
attribute(studio, advance_days, 2).
relation(studio, booked_at, b1).
attribute(b1, date, '2026-01-05').
attribute(b1, slot, morning).

example(can_book(ana, studio, '2026-01-05', Slot),
        Slot == afternoon).

example(resource_utilization(studio, '2026-01-05', Percent),
        Percent == 50).
