% Decisions under uncertainty: tests of every export.

utility(win, 1).
utility(win, 100).
utility(lose, -20).

bets([action(wait), action(bet), action(copy), action(bet),
      prob_choice([0.25-outcome(bet, win), 0.75-outcome(bet, lose)]),
      prob_rule(outcome(copy, win), 0.1)]).

test('with no action there is no best') :-
    \+ best_action(_, _),
    eu(wait, 0.0).

test('each action is valued once, by the newest utility') :-
    bets(Facts),
    with(Facts, all(A-U, eu(A, U), [wait-0.0, bet-10.0, copy-10.0])).

test('the first declared wins a tie') :-
    bets(Facts),
    with(Facts, ( all(A-U, best_action(A, U), [bet-10.0]), \+ best_action(copy, _) )).

test('the least bad action is the best') :-
    with([action(a), action(b), prob_rule(outcome(a, lose), 0.5), prob_rule(outcome(b, lose), 0.25)],
        best_action(b, -5.0)).

test('an outcome with two causes is counted once') :-
    with([prob_rule(outcome(a, win), 0.5), prob_rule(outcome(a, win), 0.25)], eu(a, 62.5)).

test('a plain outcome is certain, and one with no utility is worth nothing') :-
    with([outcome(a, win), prob_rule(outcome(a, shrug), 0.5)], eu(a, 100.0)).

test('outcome/2 refuses a plain call') :-
    throws(outcome(a, _), permission_error(call, weighted_predicate, _)).

test('sums and pairs') :-
    eu_sum([1, 2], 3, 6),
    eu_sum([], 0.0, 0.0),
    best_pair([], a, 1, a, 1),
    best_pair([1-b, 2-c, 2-d], a, 1, c, 2).
