% Quests: tests of every export.

test('objectives come in order') :-
    with([attribute(p_q, status, in_progress), attribute(late, quest, q), attribute(late, order, 10),
          attribute(early, quest, q), attribute(early, order, 2)],
         ( all(X, next_objective(p, q, X), [early]),
           \+ can_turn_in(p, q),
           with([attribute(p_early, complete, true)], next_objective(p, q, late)),
           with([attribute(p_early, complete, true), attribute(p_late, complete, true)], can_turn_in(p, q)) )).

test('the newest status counts') :-
    with([relation(world, quest_exists, q), attribute(p_q, status, in_progress), attribute(p_q, status, complete),
          attribute(q, requires_item, key)],
         ( all(X, quest_complete(p, X), [q]),
           \+ quest_in_progress(p, q),
           all(X, quest_blocked_by(p, q, X), ['already complete', requires_item(key)]) )).

test('one quest leads to another') :-
    with([relation(world, quest_exists, rats), relation(world, quest_exists, dragon),
          attribute(dragon, requires_quest, rats), attribute(dragon, requires_level, 10)],
         ( all(X, quest_available(ana, X), [rats]),
           all(X, quest_blocked_by(ana, dragon, X), [requires_quest(rats), requires_level(10)]) )).
