% A chest with a trap. Each goal is followed by what holds of its answer.

attribute(chest, initial_state, shut).
attribute(chest, solve_state, open).
attribute(kick, leads_to, jammed).
attribute(unlock, leads_to, ajar).
attribute(lift, leads_to, open).
relation(shut, move, kick).
relation(shut, move, unlock).
relation(ajar, move, lift).

example(findall(X-Y, can_transition(chest, X, Y), All),
        All == [kick-jammed, unlock-ajar]).

example(hint_for(chest, X),
        X == unlock).

example(valid_sequence(chest, X),
        X == [unlock, lift]).
