% Detection: tests of every export.

attribute(guard, perception, 2).
attribute(guard, perception, 8).
attribute(guard, faction, crown).
attribute(tabard, disguise_faction, crown).
attribute(helm, disguise_faction, crown).
attribute(hood, disguise_faction, guild).

chance(Facts, P) :- with(Facts, all(Q, detection_probability(guard, thief, Q), [P])).

test('the newest perception counts, and 5 if there is none') :-
    all(G-P, detection_probability(G, thief, P), [guard-0.8]),
    detection_probability(stranger, thief, 0.5).

test('alertness raises the chance, to 1 at most') :-
    chance([attribute(guard, alert_state, active)], 1.0),
    chance([attribute(guard, alert_state, active), attribute(guard, alert_state, idle)], 0.8).

test('stealth lowers the chance, to 0 at least') :-
    chance([attribute(thief, stealth_bonus, 5)], 0.4),
    chance([attribute(thief, stealth_bonus, 12)], 0.0).

test('only a matching disguise helps, and only once') :-
    chance([relation(thief, has_item, hood)], 0.8),
    chance([relation(thief, has_item, tabard), relation(thief, has_item, helm)], 0.2).

test('a guard who is out of action notices nothing') :-
    chance([attribute(guard, status, sleeping)], 0.0),
    chance([attribute(guard, hp, 0)], 0.0).

test('surroundings multiply') :-
    environmental_detection_factor(_, 1.0),
    with([attribute(world, light_level, dark), attribute(world, weather, fog), attribute(world, noise_level, loud)],
        environmental_detection_factor(_, 0.1875)),
    chance([attribute(world, weather, clear)], 0.8),
    chance([attribute(world, weather, fog)], 0.4).

test('an even chance is no success') :-
    \+ stealth_success(stranger, thief),
    with([attribute(thief, stealth_bonus, 1)], stealth_success(stranger, thief)).

test('detected/2 is weighted') :-
    probability(( detected(guard, thief), detected(stranger, thief) ), 0.4),
    throws(detected(guard, thief), permission_error(call, weighted_predicate, _)).

test('the player must be named') :-
    throws(detection_probability(guard, _, _), instantiation_error).
