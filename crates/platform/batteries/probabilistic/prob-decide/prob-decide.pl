%% Battery: prob-decide v1.0.0
%% Title: Decisions under uncertainty
%% Requires: prob-core-iso
%% Tags: probability, decision, utility
%% Description: The expected utility of actions, and the best of them.

:- use_module(library(assoc)).
:- multifile(action/1).
:- dynamic(action/1).
:- discontiguous(action/1).
:- multifile(utility/2).
:- dynamic(utility/2).
:- discontiguous(utility/2).
:- multifile(outcome/2).
:- dynamic(outcome/2).
:- discontiguous(outcome/2).

battery_module('prob-decide', '1.0.0', auto).

battery_export('prob-decide', 'eu/2',
    'eu(Action, Utility) — the sum, over each outcome(Action, Outcome), of its exact chance times its utility; 0.0 if \
there is none. Chances are not normalised. An unbound Action gives each action.').
battery_export('prob-decide', 'best_action/2',
    'best_action(Action, Utility) — the action with the highest eu/2; the first declared wins a tie. Fails if there is none.').
battery_export('prob-decide', 'action/1',
    'action(Action) — add a clause for each action, and weighted clauses for outcome(Action, Outcome).').
battery_export('prob-decide', 'utility/2',
    'utility(Outcome, Number) — add a clause for each outcome. The newest counts; an outcome with none is worth 0.').
battery_export('prob-decide', 'eu_sum/3',
    'eu_sum(Numbers, Start, Sum) — Start plus all the numbers.').
battery_export('prob-decide', 'best_pair/5',
    'best_pair(Pairs, Action0, Utility0, Action, Utility) — the first best of Utility0-Action0 and the Utility-Action pairs.').

action(_) :- fail.

utility(_, _) :- fail.

outcome(Action, Outcome) :- prob_plain_call(outcome(Action, Outcome)).

eu(Action, Utility) :-
    (   var(Action)
    ->  findall(A, action(A), All),
        core_unique(All, Actions),
        % One question for all, since each question reads every clause of outcome/2.
        findall(A-(O-P), ( probability((action(A), outcome(A, O)), P), ground(A) ), Pairs),
        core_group_pairs(Pairs, Groups),
        list_to_assoc(Groups, Known),
        member(Action, Actions)
    ;   empty_assoc(Known)
    ),
    (   get_assoc(Action, Known, Chances)
    ->  true
    ;   findall(O-P, probability(outcome(Action, O), P), Chances)
    ),
    findall(Share,
            ( member(Outcome-P, Chances),
              findall(U, utility(Outcome, U), Stated),
              core_last(Stated, Worth),
              Share is P * Worth
            ),
            Shares),
    eu_sum(Shares, 0.0, Utility).

best_action(Action, Utility) :-
    findall(U-A, eu(A, U), [Utility0-Action0|Pairs]),
    best_pair(Pairs, Action0, Utility0, Action, Utility).

eu_sum(Numbers, Start, Sum) :- sum_list([Start|Numbers], Sum).

best_pair(Pairs, Action0, Utility0, Action, Utility) :-
    findall(U-(U-A), member(U-A, [Utility0-Action0|Pairs]), Ranked),
    core_argmax(Ranked, Utility-Action).
