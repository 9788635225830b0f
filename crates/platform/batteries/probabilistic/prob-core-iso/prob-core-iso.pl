%% Battery: prob-core-iso v1.0.0
%% Title: Probability
%% Requires: (nothing)
%% Tags: probability, uncertainty, problog, bayesian, noisy-or
%% Description: Exact and conditional probabilities of goals over weighted clauses, and noisy-or shortcuts.

:- use_module(library(assoc)).
:- multifile(prob_rule/2).
:- dynamic(prob_rule/2).
:- discontiguous(prob_rule/2).
:- multifile(prob_choice/1).
:- dynamic(prob_choice/1).
:- discontiguous(prob_choice/1).

battery_module('prob-core-iso', '1.0.0', auto).

battery_export('prob-core-iso', 'probability/2',
    'probability(Goal, P) — the exact chance that Goal holds. A goal with variables gives each possible instance, in order.').
battery_export('prob-core-iso', 'probability/3',
    'probability(Goal, Evidence, P) — the exact chance of Goal where Evidence, a goal or a list of goals, holds.').
battery_export('prob-core-iso', 'prob_rule/2',
    'prob_rule(Head, Weight) — add clauses to it. Each ground instance whose body holds causes Head with that chance.').
battery_export('prob-core-iso', 'prob_choice/1',
    'prob_choice(Pairs) — add clauses to it. Each ground instance whose body holds causes at most one of the Weight-Head pairs.').
battery_export('prob-core-iso', 'prob_plain_call/1',
    'prob_plain_call(Head) — throws an error that names probability/2. As the body of Head, it guards a weighted predicate.').
battery_export('prob-core-iso', 'psuccess/2',
    'psuccess(Goal, P) — noisy-or of the weights of all solutions of prob_rule(Goal, _); 0.0 if none. It follows no chain of rules.').
battery_export('prob-core-iso', 'pmax/2',
    'pmax(Goal, P) — the largest of those weights; 0.0 if none.').
battery_export('prob-core-iso', 'pnot/2',
    'pnot(Goal, P) — one less psuccess/2.').
battery_export('prob-core-iso', 'pand/2',
    'pand(Goals, P) — the product of psuccess/2 over a list, as if the goals were independent.').
battery_export('prob-core-iso', 'expected/3',
    'expected(Goal, Value, Expected) — psuccess/2 times Value.').
battery_export('prob-core-iso', 'prob_or/2',
    'prob_or(Weights, P) — the chance that at least one of these independent events happens.').

prob_rule(_, _) :- fail.

prob_choice(_) :- fail.

probability(Goal, P) :- probability(Goal, true, P).

probability(Goal, Evidence, P) :-
    prob_conjunction(Evidence, Given),
    % findall/3 frees the diagrams before the caller goes on.
    findall(Answers, prob_answers(Goal, Given, Answers), [Answers]),
    (   Answers == [], ground(Goal)
    ->  P = 0.0
    ;   member(Goal-P, Answers)
    ).

prob_conjunction(Evidence, Goal) :-
    (   var(Evidence) -> throw(error(instantiation_error, probability/3))
    ;   Evidence = [] -> Goal = true
    ;   Evidence = [First|Others] -> Goal = (First, Rest), prob_conjunction(Others, Rest)
    ;   Goal = Evidence
    ).

prob_answers(Goal, Given, Answers) :-
    prob_ground(['$prob_each'(Goal), '$prob_some'(Given)], Rules),
    findall('$prob_each'(Instance), member('$prob_each'(Instance)-_, Rules), All),
    sort(All, Atoms),
    prob_key('$prob_some'(Given), Observed),
    prob_link(Rules, [Observed|Atoms], Program, Roots),
    prob_components(Roots, Program, Components),
    (   prob_weigh_worlds(Roots, Program, Total, Parts)
    ->  true
    ;   prob_weigh_diagrams(Rules, Roots, Program, Components, Total, Parts)
    ),
    (   Total == impossible
    ->  throw(error(domain_error(possible_evidence, Given), probability/3))
    ;   Total < 1.0e-290
    ->  throw(error(evaluation_error(underflow), probability/3))
    ;   prob_condition(Atoms, Parts, Total, Answers)
    ).

% Part is the chance of an instance together with the evidence, and Total that of the evidence.
prob_condition([], [], _, []).
prob_condition(['$prob_each'(Key)|Atoms], [Part|Parts], Total, Answers) :-
    (   Part == impossible
    ->  Answers = More
    ;   P is min(1.0, Part / Total),
        prob_unkey(_, Key, Instance),
        Answers = [Instance-P|More]
    ),
    prob_condition(Atoms, Parts, Total, More).

prob_plain_call(Head) :-
    throw(error(permission_error(call, weighted_predicate, Head),
                context(probability/2, 'ask for its chance with probability/2'))).

psuccess(Goal, P) :-
    findall(Weight, prob_rule(Goal, Weight), Weights),
    prob_or(Weights, P).

pmax(Goal, P) :-
    findall(Weight, ( prob_rule(Goal, Stated), prob_weight(Stated, Weight) ), Weights),
    core_max_list([0.0|Weights], P).

pnot(Goal, P) :-
    psuccess(Goal, Success),
    P is 1 - Success.

pand(Goals, P) :- foldl(prob_times_success, Goals, 1.0, P).

expected(Goal, Value, Expected) :-
    psuccess(Goal, P),
    Expected is P * Value.

prob_or(Weights, P) :- foldl(prob_either, Weights, 0.0, P).

prob_times_success(Goal, P0, P) :-
    psuccess(Goal, Success),
    P is P0 * Success.

prob_either(Stated, P0, P) :-
    prob_weight(Stated, Weight),
    P is P0 + (1 - P0) * Weight.

prob_weight(Stated, Weight) :-
    (   catch(Weight is float(Stated), error(_, _), fail), Weight >= 0, Weight =< 1
    ->  true
    ;   throw(error(domain_error(probability, Stated), prob_rule/2))
    ).
