% Puzzles: tests of every export.

test('a move needs its item') :-
    with([attribute(z, initial_state, s), relation(z, solve_state, t), relation(s, move, m),
          attribute(m, leads_to, t), attribute(m, requires_item, key), attribute(z, player, p)],
         ( all(X, blocked_by(z, X), [missing_item(key)]),
           \+ valid_sequence(z, [m]),
           with([relation(p, has_item, key)], ( valid_sequence(z, [m]), \+ blocked_by(z, _) )),
           with([attribute(z, current_state, t)], ( puzzle_solved(z), blocked_by(z, already_solved) )),
           with([attribute(z, current_state, pit)], blocked_by(z, no_moves)) )).

test('a loop with no way out gives no hint') :-
    with([attribute(z, initial_state, s), attribute(z, solve_state, t), relation(s, move, spin),
          attribute(spin, leads_to, s)],
         ( \+ hint_for(z, _),
           \+ puzzle_solved(z) )).

test('a chest with a trap') :-
    with([attribute(chest, initial_state, shut), attribute(chest, solve_state, open), relation(shut, move, kick),
          relation(shut, move, unlock), relation(ajar, move, lift), attribute(kick, leads_to, jammed),
          attribute(unlock, leads_to, ajar), attribute(lift, leads_to, open)],
         ( all(X-Y, can_transition(chest, X, Y), [kick-jammed, unlock-ajar]),
           all(X, hint_for(chest, X), [unlock]),
           all(X, valid_sequence(chest, X), [[unlock, lift]]) )).
