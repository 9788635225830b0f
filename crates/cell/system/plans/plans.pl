%% Battery: plans v1.0.0
%% Title: Plan execution
%% Requires: (nothing)
%% Tags: plan, steps, dependencies, workflow
%% Description: Which steps of a plan are ready, blocked and done, and an order in which they can run.

:- use_module(library(assoc)).

battery_module(plans, '1.0.0', auto).

battery_export(plans, 'plan_has_step/2',
    'plan_has_step(Plan, Step) — each step once, in the order asserted.').
battery_export(plans, 'plan_step_needs/3',
    'plan_step_needs(Plan, Step, Earlier) — Step depends directly on Earlier, which may belong to another plan.').
battery_export(plans, 'plan_step_status/3',
    'plan_step_status(Plan, Step, Status) — its newest status; or, if that is pending or absent, ready or blocked.').
battery_export(plans, 'plan_step_ready/2',
    'plan_step_ready(Plan, Step) — Step is pending, and all that it depends on is done.').
battery_export(plans, 'plan_step_blocked/3',
    'plan_step_blocked(Plan, Step, Waiting) — Step is pending, and Waiting lists what it depends on that is not done.').
battery_export(plans, 'plan_step_done/2',
    'plan_step_done(Plan, Step) — its newest status is done, completed or skipped.').
battery_export(plans, 'plan_step_counts/3',
    'plan_step_counts(Plan, Done, Total) — how many steps are done, of how many.').
battery_export(plans, 'plan_all_done/1',
    'plan_all_done(Plan) — the plan has steps, and all are done.').
battery_export(plans, 'plan_step_order/2',
    'plan_step_order(Plan, Steps) — the steps, each after those of the plan that it depends on. A cycle is a \
domain_error(acyclic_plan, Step) that names a step on it.').

battery_input(plans, plan, relation(has_step), ref(step), key, 'One fact for each step.').
battery_input(plans, step, relation(depends_on), ref(step), optional, 'A step that must be done first.').
battery_input(plans, step, attribute(status), enum([pending, running, done, completed, skipped, failed]),
    default(pending), 'The newest counts.').

plan_has_step(Plan, Step) :- core_related(Plan, has_step, Step).

plan_step_needs(Plan, Step, Earlier) :- plan_has_step(Plan, Step), core_related(Step, depends_on, Earlier).

plan_step_status(Plan, Step, Status) :-
    plan_has_step(Plan, Step),
    core_newest(Step, status, pending, Stated),
    (   Stated \== pending -> Status = Stated
    ;   plan_waits_for(Step, _) -> Status = blocked
    ;   Status = ready
    ).

plan_step_ready(Plan, Step) :- plan_pending_step(Plan, Step), \+ plan_waits_for(Step, _).

plan_step_blocked(Plan, Step, [First|Others]) :-
    plan_pending_step(Plan, Step),
    findall(Earlier, plan_waits_for(Step, Earlier), [First|Others]).

plan_step_done(Plan, Step) :- plan_has_step(Plan, Step), plan_is_past(Step).

plan_step_counts(Plan, Done, Total) :-
    plan_steps_of(Plan, Steps),
    core_include(plan_is_past, Steps, Past),
    length(Past, Done),
    length(Steps, Total).

plan_all_done(Plan) :- plan_step_counts(Plan, Count, Count).

plan_step_order(Plan, Ordered) :-
    plan_steps_of(Plan, Steps),
    findall(Step-new, member(Step, Steps), Pairs),
    list_to_assoc(Pairs, Marks),
    plan_place_steps(Steps, Marks, _, Order, []),
    Ordered = Order.

plan_pending_step(Plan, Step) :- plan_has_step(Plan, Step), core_newest(Step, status, pending, pending).

plan_is_past(Step) :- core_newest(Step, status, pending, Status), memberchk(Status, [done, completed, skipped]).

plan_waits_for(Step, Earlier) :- core_related(Step, depends_on, Earlier), \+ plan_is_past(Earlier).

plan_steps_of(Plan, Steps) :- bagof(Step, plan_has_step(Plan, Step), Steps).

% Depth first. A step is open while those that it depends on are being placed.
plan_place_steps([], Marks, Marks, Order, Order).
plan_place_steps([Step|Steps], Marks0, Marks, Order, End) :-
    (   get_assoc(Step, Marks0, new)
    ->  put_assoc(Step, Marks0, open, Marks1),
        findall(Earlier, relation(Step, depends_on, Earlier), Before),
        plan_place_steps(Before, Marks1, Marks2, Order, [Step|Rest]),
        put_assoc(Step, Marks2, placed, Marks3)
    ;   get_assoc(Step, Marks0, open)
    ->  throw(error(domain_error(acyclic_plan, Step), plan_step_order/2))
    ;   Marks3 = Marks0, Rest = Order
    ),
    plan_place_steps(Steps, Marks3, Marks, Rest, End).
