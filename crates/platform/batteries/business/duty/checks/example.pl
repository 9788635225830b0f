% Duty and rest: a worked example. Each goal is followed by what holds of its answer.

attribute(duty_policy, min_rest, 10).
attribute(duty_policy, max_duty, 12).
attribute(ana, role, pilot).
attribute(ben, role, pilot).
relation(ana, duty_period, night).
attribute(night, start, 0).
attribute(night, end, 8).
attribute(flight, needs_role, pilot).

example(unfit_reason(ana, flight, 14, 20, Why),
        Why == insufficient_rest(6, 10)).

example(findall(Pilot, available_staff(flight, 14, 20, Pilot), Pilots),
        Pilots == [ben]).
