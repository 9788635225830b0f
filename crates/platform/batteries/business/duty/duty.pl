%% Battery: duty v1.0.0
%% Title: Duty and rest
%% Requires: (nothing)
%% Tags: fatigue, rest, workforce, qualifications
%% Description: Whether a worker may take a duty: length, rest, rolling limits, availability and qualifications. Times
%%   are integers in any one unit, and an interval includes its start but not its end. A limit that is set nowhere is
%%   not enforced.

battery_module(duty, '1.0.0', auto).

battery_export(duty, 'duty_conflict/3',
    'duty_conflict(Worker, Start, End) — the interval overlaps one of the worker''s duties.').
battery_export(duty, 'unavailable/3',
    'unavailable(Entity, Start, End) — the interval overlaps one of the entity''s absences.').
battery_export(duty, 'duty_limit/3',
    'duty_limit(Worker, Key, Value) — the limit on the worker, or else on the role, or else on duty_policy.').
battery_export(duty, 'policy_gap/2',
    'policy_gap(Worker, Key) — the limit is set nowhere for this worker, and so is not enforced.').
battery_export(duty, 'duty_length_ok/3',
    'duty_length_ok(Worker, Start, End) — the interval is no longer than max_duty.').
battery_export(duty, 'rest_before/3',
    'rest_before(Worker, Start, Rest) — the time since the last duty ended: 0 during a duty. Fails if no duty began \
before Start.').
battery_export(duty, 'rest_satisfied/2',
    'rest_satisfied(Worker, Start) — the rest before Start is at least min_rest, or there was no earlier duty.').
battery_export(duty, 'cumulative_duty/4',
    'cumulative_duty(Worker, From, To, Total) — the time on duty between From and To. Where periods overlap, that \
time counts once.').
battery_export(duty, 'rolling_limit_ok/3',
    'rolling_limit_ok(Worker, Start, End) — with this duty added, rolling_limit holds in the window that ends at \
End, and in each later one that holds a part of it.').
battery_export(duty, 'duty_headroom/3',
    'duty_headroom(Worker, At, Headroom) — rolling_limit less the duty in the window that ends at At; negative if it \
is exceeded. Fails if no rolling limit is set.').
battery_export(duty, 'qualified_for/3',
    'qualified_for(Worker, Task, At) — the worker holds every qualification that the task requires, valid at At.').
battery_export(duty, 'missing_qualification/4',
    'missing_qualification(Worker, Task, At, Kind) — the task requires Kind, and the worker holds none that is valid \
at At.').
battery_export(duty, 'role_matches/2',
    'role_matches(Worker, Task) — the worker has the role that the task needs, or it needs none.').
battery_export(duty, 'fit_for_duty/4',
    'fit_for_duty(Worker, Task, Start, End) — there is no unfit_reason/5.').
battery_export(duty, 'unfit_reason/5',
    'unfit_reason(Worker, Task, Start, End, Reason) — in this order: role_mismatch(Role), duty_conflict(Period), \
unavailable(Period), duty_too_long(Length, Max), insufficient_rest(Rest, Min), rolling_limit_exceeded(Total, \
Limit) and missing_qualification(Kind), judged at Start. Rest is checked after the duty as well as before, since \
a later duty may already be planned.').
battery_export(duty, 'available_staff/4',
    'available_staff(Task, Start, End, Worker) — a worker who has a role and is fit for the duty.').

battery_input(duty, worker, attribute(role), atom, key, 'The newest is the worker''s role.').
battery_input(duty, worker, relation(duty_period), ref(period), optional, 'A duty, past or planned.').
battery_input(duty, worker, relation(unavailable_during), ref(period), optional, 'Leave or other absence.').
battery_input(duty, worker, relation(holds), ref(qualification), optional, 'One fact for each qualification.').
battery_input(duty, period, attribute(start), integer, required, 'Included. A period that lacks it is an error.').
battery_input(duty, period, attribute(end), integer, required, 'Excluded. A period that lacks it is an error.').
battery_input(duty, qualification, attribute(kind), atom, key, 'What it qualifies for.').
battery_input(duty, qualification, attribute(expires), integer, optional,
    'The first time at which it is not valid.').
battery_input(duty, task, relation(requires), atom, optional, 'A kind of qualification.').
battery_input(duty, task, attribute(needs_role), atom, optional, 'The role that may do it.').
battery_input(duty, fixed(duty_policy), attribute(max_duty), integer, optional,
    'The longest duty. Each limit may also be set on a role or a worker.').
battery_input(duty, fixed(duty_policy), attribute(min_rest), integer, optional,
    'The least time between two duties.').
battery_input(duty, fixed(duty_policy), attribute(rolling_window), integer, optional,
    'The length of the rolling window.').
battery_input(duty, fixed(duty_policy), attribute(rolling_limit), integer, optional,
    'The most duty in any such window.').

duty_conflict(Worker, Start, End) :- duty_overlapping(Worker, duty_period, Start, End).

unavailable(Entity, Start, End) :- duty_overlapping(Entity, unavailable_during, Start, End).

duty_limit(Worker, Key, Value) :-
    duty_worker(Worker),
    duty_key(Key),
    (   core_newest(Worker, Key, Set) -> true
    ;   core_newest(Worker, role, Role), core_newest(Role, Key, Set) -> true
    ;   core_newest(duty_policy, Key, Set)
    ),
    Value = Set.

policy_gap(Worker, Key) :- duty_worker(Worker), duty_key(Key), \+ duty_limit(Worker, Key, _).

duty_length_ok(Worker, Start, End) :- duty_worker(Worker), \+ duty_too_long(Worker, Start, End, _).

rest_before(Worker, Start, Rest) :-
    duty_periods(Worker, duty_period, Periods),
    findall(End, ( member(period(Began, End, _), Periods), Began < Start ), Ends),
    core_max_list(Ends, Last),
    Rest is max(0, Start - Last).

rest_satisfied(Worker, Start) :-
    duty_worker(Worker),
    \+ ( duty_limit(Worker, min_rest, Least), rest_before(Worker, Start, Rest), Rest < Least ).

cumulative_duty(Worker, From, To, Total) :-
    duty_periods(Worker, duty_period, Periods),
    duty_time(Periods, From, To, 0, Total).

rolling_limit_ok(Worker, Start, End) :-
    duty_periods(Worker, duty_period, Periods),
    \+ duty_over_limit(Worker, Periods, Start, End, _).

duty_headroom(Worker, At, Headroom) :-
    duty_limit(Worker, rolling_window, Window),
    duty_limit(Worker, rolling_limit, Limit),
    From is At - Window,
    cumulative_duty(Worker, From, At, Total),
    Headroom is Limit - Total.

qualified_for(Worker, Task, At) :- duty_worker(Worker), \+ missing_qualification(Worker, Task, At, _).

missing_qualification(Worker, Task, At, Kind) :-
    duty_worker(Worker),
    setof(Required, relation(Task, requires, Required), Kinds),
    member(Kind, Kinds),
    \+ (   relation(Worker, holds, Held),
           core_newest(Held, kind, Kind),
           \+ ( core_newest(Held, expires, Expiry), Expiry =< At )
       ).

role_matches(Worker, Task) :- duty_worker(Worker), \+ duty_wrong_role(Worker, Task, _).

fit_for_duty(Worker, Task, Start, End) :- duty_worker(Worker), \+ unfit_reason(Worker, Task, Start, End, _).

unfit_reason(Worker, Task, Start, End, Reason) :-
    duty_periods(Worker, duty_period, Periods),
    duty_reason(Worker, Periods, [], Task, Start, End, Reason).

available_staff(Task, Start, End, Worker) :- core_newest(Worker, role, _), fit_for_duty(Worker, Task, Start, End).

% Booked holds further periods that count towards the rolling limit: a roster's other shifts.
duty_reason(Worker, Periods, Booked, Task, Start, End, Reason) :-
    ( Start =< End -> true ; throw(error(domain_error(interval, Start-End), unfit_reason/5)) ),
    (   duty_wrong_role(Worker, Task, Reason)
    ;   duty_overlap(Periods, Start, End, Period), Reason = duty_conflict(Period)
    ;   duty_periods(Worker, unavailable_during, Absences), duty_overlap(Absences, Start, End, Absence),
        Reason = unavailable(Absence)
    ;   duty_too_long(Worker, Start, End, Reason)
    ;   duty_short_rest(Worker, Periods, Start, End, Reason)
    ;   append(Booked, Periods, All), duty_over_limit(Worker, All, Start, End, Reason)
    ;   missing_qualification(Worker, Task, Start, Kind), Reason = missing_qualification(Kind)
    ).

duty_wrong_role(Worker, Task, role_mismatch(Role)) :-
    core_newest(Task, needs_role, Role),
    \+ core_newest(Worker, role, Role).

duty_too_long(Worker, Start, End, duty_too_long(Length, Max)) :-
    duty_limit(Worker, max_duty, Max),
    Length is End - Start,
    Length > Max.

duty_short_rest(Worker, Periods, Start, End, insufficient_rest(Rest, Least)) :-
    duty_limit(Worker, min_rest, Least),
    findall(Gap, ( member(period(From, To, _), Periods), Gap is max(Start - To, From - End), Gap >= 0 ), Gaps),
    core_min_list(Gaps, Rest),
    Rest < Least.

% The fullest window ends where some duty ends.
duty_over_limit(Worker, Periods, Start, End, rolling_limit_exceeded(Most, Limit)) :-
    duty_limit(Worker, rolling_window, Window),
    duty_limit(Worker, rolling_limit, Limit),
    findall(P, ( member(P, Periods), P = period(From, To, _), To > End - Window, From < End + Window ), Near),
    sort([period(Start, End, proposed)|Near], All),
    findall(Total,
            (   member(period(_, Last, _), All), Last >= End, Last < End + Window,
                First is Last - Window,
                duty_time(All, First, Last, 0, Total)
            ),
            Totals),
    core_max_list(Totals, Most),
    Most > Limit.

duty_key(max_duty).
duty_key(min_rest).
duty_key(rolling_window).
duty_key(rolling_limit).

duty_worker(Worker) :-
    (   var(Worker)
    ->  findall(W, ( attribute(W, role, _) ; relation(W, duty_period, _) ; relation(W, unavailable_during, _) ), All),
        core_unique(All, Workers),
        member(Worker, Workers)
    ;   true
    ).

% A sorted list of period(Start, End, Name).
duty_periods(Worker, Relation, Periods) :-
    duty_worker(Worker),
    findall(Period, ( relation(Worker, Relation, Name), duty_period_named(Name, Period) ), Unsorted),
    sort(Unsorted, Periods).

% To skip a period with no times would pass a worker who may be unfit.
duty_period_named(Name, Period) :-
    (   core_newest(Name, start, Start), core_newest(Name, end, End), Start =< End
    ->  Period = period(Start, End, Name)
    ;   throw(error(domain_error(period_with_start_and_end, Name), duty_period_named/2))
    ).

duty_overlapping(Worker, Relation, Start, End) :-
    duty_periods(Worker, Relation, Periods),
    once(duty_overlap(Periods, Start, End, _)).

duty_overlap(Periods, Start, End, Name) :- member(period(From, To, Name), Periods), max(From, Start) < min(To, End).

% The time that sorted periods cover between From and To.
duty_time([], _, _, Total, Total).
duty_time([period(Start, End, _)|Periods], From, To, Total0, Total) :-
    Total1 is Total0 + max(0, min(End, To) - max(Start, From)),
    Covered is max(From, End),
    duty_time(Periods, Covered, To, Total1, Total).
