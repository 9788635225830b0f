% Probability: a worked example. Each goal is followed by what holds of its answer.

prob_rule(burglary, 0.1).
prob_rule(earthquake, 0.2).
prob_rule(siren, 0.9) :- burglary.
prob_rule(siren, 0.3) :- earthquake.
prob_rule(calls(Who), 0.8) :- neighbour(Who), siren.

neighbour(ana).
neighbour(ben).

example(probability(siren, P),
        abs(P - 0.1446) < 1.0e-9).

% Both calls have the same cause, so this is far more than the square of one call's chance.
example(probability(( calls(ana), calls(ben) ), P),
        abs(P - 0.092544) < 1.0e-9).

example(probability(burglary, [calls(ana), \+ earthquake], P),
        P =:= 1).
