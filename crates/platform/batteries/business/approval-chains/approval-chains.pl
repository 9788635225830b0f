%% Battery: approval-chains v1.0.0
%% Title: Approval chains
%% Requires: (nothing)
%% Tags: approvals, workflow, delegation
%% Description: Who must sign a request, in what order, and what holds it up.

battery_module('approval-chains', '1.0.0', auto).

battery_export('approval-chains', 'approval_required/2',
    'approval_required(Request, Who) — each approver once: those of its steps in order, then those of the thresholds \
that it reaches, lowest first.').
battery_export('approval-chains', 'approval_granted/2',
    'approval_granted(Request, Who) — Who, or a delegate of Who, has approved.').
battery_export('approval-chains', 'fully_approved/1',
    'fully_approved(Request) — nothing blocks it. A name with neither a step nor an amount is not a request, and is \
not approved.').
battery_export('approval-chains', 'next_approver/2',
    'next_approver(Request, Who) — the first approver who has not signed. Fails once the request is rejected or \
approved.').
battery_export('approval-chains', 'approval_blocked/2',
    'approval_blocked(Request, Why) — rejected(By, Reason) for each rejection or, if there is none, awaiting(Who) \
for each missing signature in order.').

battery_input('approval-chains', step, attribute(request), ref(request), key,
    'The request that this step belongs to.').
battery_input('approval-chains', step, attribute(approver), ref(person), required, 'Who signs.').
battery_input('approval-chains', step, attribute(step), number, optional,
    'Its place in the order. Steps with none come after the others.').
battery_input('approval-chains', rule, attribute(threshold), number, key,
    'A request of this amount or more also needs the rule''s approver.').
battery_input('approval-chains', rule, attribute(approver), ref(person), required, 'Who signs.').
battery_input('approval-chains', request, attribute(amount), number, key, 'Compared with each threshold.').
battery_input('approval-chains', request, relation(approved_by), ref(person), optional,
    'One fact for each signature.').
battery_input('approval-chains', request, relation(rejected_by), ref(person), optional,
    'Any rejection stops the request.').
battery_input('approval-chains', request, attribute(rejection_reason), atom, default(unspecified),
    'Why it was rejected.').
battery_input('approval-chains', person, relation(delegated_to), ref(person), optional,
    'Who may sign for this person. It is not passed on further.').

approval_required(Request, Who) :-
    approval_request(Request),
    findall(Place-Approver, approval_place(Request, Place, Approver), Pairs),
    core_keysort(Pairs, Sorted),
    core_values(Sorted, All),
    core_unique(All, Approvers),
    member(Who, Approvers).

approval_granted(Request, Who) :-
    setof(Request-Who,
          Delegate^( relation(Request, approved_by, Who)
                   ; relation(Request, approved_by, Delegate), relation(Who, delegated_to, Delegate)
                   ),
          Pairs),
    member(Request-Who, Pairs).

fully_approved(Request) :- approval_request(Request), \+ approval_blocked(Request, _).

next_approver(Request, Who) :-
    approval_request(Request),
    once(approval_blocked(Request, First)),
    First = awaiting(Who).

approval_blocked(Request, Why) :-
    approval_request(Request),
    (   setof(Person, relation(Request, rejected_by, Person), People)
    ->  core_newest(Request, rejection_reason, unspecified, Reason), member(By, People), Why = rejected(By, Reason)
    ;   approval_required(Request, Who), \+ approval_granted(Request, Who), Why = awaiting(Who)
    ).

approval_request(Request) :-
    findall(Request, ( attribute(Request, amount, _) ; approval_step(Request, _) ), All),
    sort(All, Requests),
    member(Request, Requests).

approval_step(Request, Step) :- attribute(Step, request, Request), core_newest(Step, request, Request).

approval_place(Request, 1-Number, Approver) :-
    approval_step(Request, Step),
    core_newest(Step, approver, Approver),
    core_newest(Step, step, last, Number).
approval_place(Request, 2-Threshold, Approver) :-
    core_newest(Request, amount, Amount),
    core_newest(Rule, threshold, Threshold),
    core_newest(Rule, approver, Approver),
    Amount >= Threshold.
