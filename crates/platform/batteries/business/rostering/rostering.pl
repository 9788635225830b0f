%% Battery: rostering v1.0.0
%% Title: Rostering
%% Requires: duty, assign
%% Tags: shifts, roster, workforce
%% Description: Audits and fills shift rosters under the limits of duty. A shift is also a duty task, and a worker's
%%   other shifts count towards the rolling limit. Nothing is asserted.

:- use_module(library(assoc)).

battery_module(rostering, '1.0.0', auto).

battery_export(rostering, 'coverage/3',
    'coverage(Shift, Role, Have) — how many workers of Role are assigned. An unbound Role is each that the shift \
needs.').
battery_export(rostering, 'coverage_gap/3',
    'coverage_gap(Shift, Role, Missing) — the shift is Missing workers of Role short.').
battery_export(rostering, 'understaffed/1',
    'understaffed(Shift) — the shift has a coverage gap.').
battery_export(rostering, 'overstaffed/3',
    'overstaffed(Shift, Role, Extra) — the shift has Extra more workers of a needed role than it needs.').
battery_export(rostering, 'incompatible_shifts/3',
    'incompatible_shifts(Worker, Shift1, Shift2) — two shifts overlap, or are closer than the worker''s min_rest.').
battery_export(rostering, 'roster_violation/3',
    'roster_violation(Shift, Worker, Reason) — what is wrong with an assignment: a reason of unfit_reason/5, \
clash(OtherShift) or role_not_needed(Role), where Role is none for a worker who has none.').
battery_export(rostering, 'roster_valid/1',
    'roster_valid(Shifts) — none of the shifts has a violation or a gap. A name with no start and end is an error.').
battery_export(rostering, 'candidates/3',
    'candidates(Shift, Role, Workers) — the workers of Role who are not on the shift and could take it, in the order \
of their role facts.').
battery_export(rostering, 'candidate_score/3',
    'candidate_score(Shift, Worker, Score) — k(Preference, NegHeadroom, Load, NegSeniority), of which the lowest is \
best. Preference is 0 (prefers), 1 or 2 (avoids); headroom is duty_headroom/3 at the start, or 0; Load counts \
the worker''s other shifts in the rolling window that ends with this one, or all if no window is set.').
battery_export(rostering, 'rank_candidates/3',
    'rank_candidates(Shift, Role, Ranked) — the candidates, best first and then by name.').
battery_export(rostering, 'fill_shift/3',
    'fill_shift(Shift, Role, Picks) — the best candidates for the open seats: fewer if too few can come, and none if \
no seat is open.').
battery_export(rostering, 'propose_roster/2',
    'propose_roster(Shifts, Proposal) — propose_roster/3 without the seats that stay open.').
battery_export(rostering, 'propose_roster/3',
    'propose_roster(Shifts, Proposal, Unfilled) — fills open seats greedily, earliest shift first, each pick \
counting against later ones. Proposal has Shift-Worker and Unfilled has Shift-Role-Missing. A seat may stay open \
that roster_model/2 can fill.').
battery_export(rostering, 'replacement_for/3',
    'replacement_for(Shift, Worker, Candidate) — who could take the assigned worker''s seat, best first.').
battery_export(rostering, 'swap_valid/4',
    'swap_valid(Worker1, Shift1, Worker2, Shift2) — two assigned workers of one role could each give up their shift \
and take the other''s.').
battery_export(rostering, 'assigned_load/4',
    'assigned_load(Worker, From, To, Total) — the time in the worker''s shifts between From and To.').
battery_export(rostering, 'load_imbalance/5',
    'load_imbalance(Role, From, To, Max, Min) — the greatest and least assigned_load/4 among the workers of Role.').
battery_export(rostering, 'roster_model/2',
    'roster_model(Shifts, Facts) — facts for assign, four for each open seat <shift>_<role>_<n>: its domain, \
slot_of, seat and distinct. Keep two seats of one worker apart with a clause of assign_reject_pair/4, as in the \
example.').

battery_input(rostering, shift, attribute(start), integer, required, 'Included.').
battery_input(rostering, shift, attribute(end), integer, required, 'Excluded.').
battery_input(rostering, shift, relation(needs), ref(requirement), key,
    'One fact for each requirement. Those for one role add up.').
battery_input(rostering, shift, relation(assigned), ref(worker), optional, 'One fact for each worker.').
battery_input(rostering, requirement, attribute(seat), atom, key, 'The role that is needed.').
battery_input(rostering, requirement, attribute(count), integer, default(1), 'How many are needed.').
battery_input(rostering, worker, attribute(role), atom, key, 'The newest is the worker''s role.').
battery_input(rostering, worker, relation(prefers), ref(shift), optional, 'Ranks the worker first for it.').
battery_input(rostering, worker, relation(avoids), ref(shift), optional, 'Ranks the worker last for it.').
battery_input(rostering, worker, attribute(seniority), number, default(0), 'Higher wins a tie.').

coverage(Shift, Role, Have) :-
    ( nonvar(Shift), nonvar(Role) -> true ; roster_seats(Shift, Role, _) ),
    findall(Worker, ( roster_assigned(Shift, Worker), core_newest(Worker, role, Role) ), Workers),
    length(Workers, Have).

coverage_gap(Shift, Role, Missing) :- roster_shortfall(Shift, Role, Missing), Missing > 0.

understaffed(Shift) :- roster_shift(Shift), once(coverage_gap(Shift, _, _)).

overstaffed(Shift, Role, Extra) :- roster_shortfall(Shift, Role, Missing), Missing < 0, Extra is -Missing.

incompatible_shifts(Worker, Shift1, Shift2) :-
    duty_worker(Worker),
    roster_period(Shift1, Period1),
    roster_period(Shift2, Period2),
    Shift1 \== Shift2,
    roster_clash(Worker, [Period2], Period1, _).

roster_violation(Shift, Worker, Reason) :-
    roster_assigned(Shift, Worker),
    (   duty_period_named(Shift, Period), roster_person(Worker, Person), roster_objection(Person, Period, Reason)
    ;   core_newest(Worker, role, none, Role), \+ roster_seats(Shift, Role, _), Reason = role_not_needed(Role)
    ).

roster_valid(Shifts) :-
    maplist(duty_period_named, Shifts, _),
    \+ ( member(Shift, Shifts), ( understaffed(Shift) ; roster_violation(Shift, _, _) ) ).

candidates(Shift, Role, Workers) :-
    roster_period(Shift, Period),
    roster_pool(Shift, Role, Pool),
    roster_free(Pool, Period, Workers).

candidate_score(Shift, Worker, Score) :-
    roster_period(Shift, Period),
    roster_person(Worker, Person),
    roster_score(Person, Period, Score).

rank_candidates(Shift, Role, Ranked) :-
    roster_period(Shift, Period),
    roster_pool(Shift, Role, Pool),
    roster_rank(Pool, Period, Sorted),
    roster_free(Sorted, Period, Ranked).

fill_shift(Shift, Role, Picks) :-
    ( nonvar(Shift), nonvar(Role) -> true ; roster_seats(Shift, Role, _) ),
    rank_candidates(Shift, Role, Ranked),
    ( coverage_gap(Shift, Role, Missing) -> core_take(Missing, Ranked, Picks) ; Picks = [] ).

propose_roster(Shifts, Proposal) :- propose_roster(Shifts, Proposal, _).

propose_roster(Shifts, Proposal, Unfilled) :-
    roster_openings(Shifts, Openings, Pools),
    findall(hours(Start, End, Role)-Opening,
            ( member(Opening, Openings), Opening = opening(period(Start, End, _), Role, _) ),
            Keyed),
    keysort(Keyed, Sorted),
    core_group_pairs(Sorted, Groups),
    roster_fill(Groups, Pools, Proposal, Unfilled).

replacement_for(Shift, Worker, Candidate) :-
    roster_assigned(Shift, Worker),
    core_newest(Worker, role, Role),
    rank_candidates(Shift, Role, Ranked),
    member(Candidate, Ranked).

swap_valid(Worker1, Shift1, Worker2, Shift2) :-
    roster_assigned(Shift1, Worker1),
    roster_assigned(Shift2, Worker2),
    core_newest(Worker1, role, Role),
    core_newest(Worker2, role, Role),
    roster_could_move(Worker1, Shift1, Shift2),
    roster_could_move(Worker2, Shift2, Shift1).

assigned_load(Worker, From, To, Total) :-
    duty_worker(Worker),
    roster_booked(Worker, Booked),
    findall(Time, ( member(Period, Booked), duty_time([Period], From, To, 0, Time) ), Times),
    sum_list(Times, Total).

load_imbalance(Role, From, To, Max, Min) :-
    setof(Load, Worker^( core_newest(Worker, role, Role), assigned_load(Worker, From, To, Load) ), Loads),
    Loads = [Min|_],
    core_last(Loads, Max).

roster_model(Shifts, Facts) :-
    roster_openings(Shifts, Openings, Pools),
    findall(Fact,
            (   member(opening(Period, Role, Missing), Openings),
                Period = period(_, _, Shift),
                get_assoc(Role, Pools, Pool),
                assoc_to_values(Pool, People),
                roster_free(People, Period, Workers),
                core_between(1, Missing, Number),
                core_key([Shift, Role, Number], Slot),
                member(Fact, [attribute(Slot, domain, Workers), relation(Slot, slot_of, Shift),
                              attribute(Slot, seat, Role), relation(Shift, distinct, Slot)])
            ),
            Facts).

roster_shift(Shift) :-
    ( var(Shift) -> setof(S, Need^relation(S, needs, Need), Shifts), member(Shift, Shifts) ; true ).

roster_period(Shift, Period) :- roster_shift(Shift), duty_period_named(Shift, Period).

roster_assigned(Shift, Worker) :-
    setof(Shift-Worker, relation(Shift, assigned, Worker), Pairs),
    member(Shift-Worker, Pairs).

roster_seats(Shift, Role, Count) :-
    roster_shift(Shift),
    setof(Need-N,
          ( relation(Shift, needs, Need), core_newest(Need, seat, Role), core_newest(Need, count, 1, N) ),
          Needs),
    core_values(Needs, Counts),
    sum_list(Counts, Count).

roster_shortfall(Shift, Role, Missing) :-
    roster_seats(Shift, Role, Count),
    coverage(Shift, Role, Have),
    Missing is Count - Have.

roster_booked(Worker, Booked) :-
    findall(Period, ( relation(Shift, assigned, Worker), duty_period_named(Shift, Period) ), Periods),
    sort(Periods, Booked).

% What ranking needs of a worker is read once, into person(Worker, Booked, Duties, Window, Limit, NegSeniority).
roster_person(Worker, person(Worker, Booked, Duties, Window, Limit, NegSeniority)) :-
    duty_periods(Worker, duty_period, Duties),
    roster_booked(Worker, Booked),
    ( duty_limit(Worker, rolling_window, Window) -> true ; Window = none ),
    ( Window \== none, duty_limit(Worker, rolling_limit, Limit) -> true ; Limit = none ),
    core_newest(Worker, seniority, 0, Seniority),
    NegSeniority is -Seniority.

roster_pool(Shift, Role, Pool) :-
    ( var(Role) -> roster_seats(Shift, Role, _) ; true ),
    findall(Worker, ( attribute(Worker, role, Role), core_newest(Worker, role, Role) ), All),
    core_unique(All, Workers),
    maplist(roster_person, Workers, Pool).

% A shift that is also recorded as a duty period does not stand in its own way.
roster_objection(person(Worker, Booked, Duties, _, _, _), Period, Reason) :-
    Period = period(Start, End, Shift),
    core_subtract(Duties, [Period], Others),
    (   duty_reason(Worker, Others, Booked, Shift, Start, End, Reason)
    ;   roster_clash(Worker, Booked, Period, Other), Reason = clash(Other)
    ).

roster_clash(Worker, Booked, period(Start, End, Shift), Other) :-
    Booked \== [],
    ( duty_limit(Worker, min_rest, Least) -> true ; Least = 0 ),
    member(period(From, To, Other), Booked),
    Other \== Shift,
    max(Start - To, From - End) < Least.

roster_can_take(Person, Period) :-
    Person = person(_, Booked, _, _, _, _),
    \+ memberchk(Period, Booked),
    \+ roster_objection(Person, Period, _).

roster_free(Pool, Period, Workers) :-
    findall(Worker, ( member(Person, Pool), roster_can_take(Person, Period), arg(1, Person, Worker) ), Workers).

roster_could_move(Worker, From, To) :-
    From \== To,
    duty_period_named(From, Old),
    duty_period_named(To, New),
    roster_person(Worker, person(_, Booked0, Duties0, Window, Limit, NegSeniority)),
    core_subtract(Booked0, [Old], Booked),
    core_subtract(Duties0, [Old], Duties),
    roster_can_take(person(Worker, Booked, Duties, Window, Limit, NegSeniority), New).

roster_score(person(Worker, Booked, Duties, Window, Limit, NegSeniority), period(Start, End, Shift), Score) :-
    (   relation(Worker, prefers, Shift) -> Preference = 0
    ;   relation(Worker, avoids, Shift) -> Preference = 2
    ;   Preference = 1
    ),
    (   Limit == none
    ->  NegHeadroom = 0
    ;   From is Start - Window, Unused is -Limit, duty_time(Duties, From, Start, Unused, NegHeadroom)
    ),
    roster_load(Booked, Shift, End, Window, 0, Load),
    Score = k(Preference, NegHeadroom, Load, NegSeniority).

roster_load([], _, _, _, Load, Load).
roster_load([period(From, To, Other)|Booked], Shift, End, Window, Load0, Load) :-
    (   Other \== Shift, ( Window == none -> true ; From < End, To > End - Window )
    ->  Load1 is Load0 + 1
    ;   Load1 = Load0
    ),
    roster_load(Booked, Shift, End, Window, Load1, Load).

roster_rank(Pool, Period, Ranked) :-
    roster_scores(Pool, Period, Scored),
    keysort(Scored, Sorted),
    core_values(Sorted, Ranked).

roster_scores([], _, []).
roster_scores([Person|Pool], Period, [(Score-Worker)-Person|Scored]) :-
    arg(1, Person, Worker),
    roster_score(Person, Period, Score),
    roster_scores(Pool, Period, Scored).

% The open seats, earliest first, and a map from each of their roles to its people.
roster_openings(Shifts, Openings, Pools) :-
    maplist(duty_period_named, Shifts, Unsorted),
    sort(Unsorted, Periods),
    findall(opening(Period, Role, Missing),
            ( member(Period, Periods), arg(3, Period, Shift), coverage_gap(Shift, Role, Missing) ),
            Openings),
    findall(Role, member(opening(_, Role, _), Openings), All),
    sort(All, Roles),
    maplist(roster_named_pool, Roles, Pairs),
    list_to_assoc(Pairs, Pools).

roster_named_pool(Role, Role-Pool) :-
    roster_pool(_, Role, People),
    maplist(arg(1), People, Workers),
    core_zip(Workers, People, Pairs),
    list_to_assoc(Pairs, Pool).

% Shifts with the same hours and role share one ranking: whoever takes one of them is out for the others.
% A pool maps each worker's name to the person as booked so far.
roster_fill([], _, [], []).
roster_fill([hours(Start, End, Role)-Openings|Groups], Pools0, Proposal, Unfilled) :-
    get_assoc(Role, Pools0, Pool0),
    assoc_to_values(Pool0, People),
    roster_rank(People, period(Start, End, []), Ranked),
    maplist(arg(1), Ranked, Queue),
    core_foldl(roster_fill_opening, Openings, plan(Queue, Pool0, Proposal, Unfilled), plan(_, Pool, Later, Open)),
    put_assoc(Role, Pools0, Pool, Pools),
    roster_fill(Groups, Pools, Later, Open).

roster_fill_opening(opening(Period, Role, Seats), plan(Queue0, Pool0, Picks, Unfilled), Plan) :-
    Plan = plan(Queue, Pool, Later, Open),
    arg(3, Period, Shift),
    roster_wishing(prefers, Period, Pool0, Keen),
    roster_wishing(avoids, Period, Pool0, Reluctant),
    roster_pick(Keen, _, [], Period, seats(Seats, Pool0, Picks), AfterKeen),
    roster_pick(Queue0, Queue, Reluctant, Period, AfterKeen, AfterNeutral),
    roster_pick(Reluctant, _, [], Period, AfterNeutral, seats(Missing, Pool, Later)),
    ( Missing > 0 -> Unfilled = [Shift-Role-Missing|Open] ; Unfilled = Open ).

roster_wishing(Wish, Period, Pool, Workers) :-
    arg(3, Period, Shift),
    findall(Person, ( relation(Worker, Wish, Shift), get_assoc(Worker, Pool, Person) ), People),
    roster_rank(People, Period, Ranked),
    maplist(arg(1), Ranked, Workers).

% Takes workers from the front of a queue until the seats are full. Those who could still take another shift
% with these hours stay in it.
roster_pick(Queue0, Queue, Spared, Period, Seats0, Seats) :-
    Seats0 = seats(Open, Pool0, Picks),
    (   Open > 0, Queue0 = [Worker|Others]
    ->  get_assoc(Worker, Pool0, Person),
        Person = person(_, Booked, Duties, Window, Limit, NegSeniority),
        (   memberchk(Worker, Spared)
        ->  Queue = [Worker|Rest], Seats1 = Seats0
        ;   roster_can_take(Person, Period)
        ->  put_assoc(Worker, Pool0, person(Worker, [Period|Booked], Duties, Window, Limit, NegSeniority), Pool),
            arg(3, Period, Shift), Picks = [Shift-Worker|Later], Left is Open - 1,
            Queue = Rest, Seats1 = seats(Left, Pool, Later)
        ;   ( roster_busy(Person, Period) -> Queue = Rest ; Queue = [Worker|Rest] ), Seats1 = Seats0
        ),
        roster_pick(Others, Rest, Spared, Period, Seats1, Seats)
    ;   Queue = Queue0, Seats = Seats0
    ).

% The hours alone rule the person out, unless a duty with just those hours is itself the shift to be filled.
roster_busy(Person, period(Start, End, _)) :-
    arg(3, Person, Duties),
    \+ ( member(period(Start, End, Duty), Duties), relation(Duty, needs, _) ),
    \+ roster_can_take(Person, period(Start, End, [])).
