% Conditions and exhaustion: tests of every export.

test('a prone target is easier near and harder far') :-
    with([attribute(t, condition, prone), relation(t, adjacent_to, near)],
         ( condition_grants_advantage_on_attack(near, t),
           \+ condition_imposes_disadvantage_on_attack(near, t),
           condition_imposes_disadvantage_on_attack(far, t),
           \+ condition_grants_advantage_on_attack(far, t),
           \+ condition_blocks_reaction(t) )).

test('exhaustion is the newest level and ends in death') :-
    with([attribute(c, exhaustion, 1), attribute(c, exhaustion, 9)],
         ( all(X-Y, exhaustion_level(X, Y), [c-6]),
           all(X, exhaustion_level(fresh, X), [0]),
           all(X, active_exhaustion_effect(c, speed, X), [0]),
           all(X, condition_blocks_reaction(X), [c]),
           condition_imposes_disadvantage_on_attack(c, t) )).

test('fear needs its source in sight') :-
    with([attribute(c, condition, frightened), relation(c, can_see, dragon)],
         ( condition_imposes_disadvantage_on_attack(c, dragon),
           \+ condition_imposes_disadvantage_on_attack(c, rat),
           all(X-Y, condition_effect(grappled, X, Y), [speed-0]) )).

test('an unnamed subject is an error, not a mixture of all') :-
    throws(condition_grants_advantage_on_attack(_, x), instantiation_error),
    throws(condition_imposes_disadvantage_on_attack(_, x), instantiation_error).

test('a stunned ogre and a tired ranger') :-
    with([attribute(ogre, condition, stunned), attribute(ranger, exhaustion, 2)],
         ( all(X, d20_condition_active(ogre, X), [incapacitated, stunned]),
           condition_blocks_action(ogre),
           condition_grants_advantage_on_attack(ranger, ogre),
           all(X-Y, active_exhaustion_effect(ranger, X, Y), [ability_checks-disadvantage, speed-halved]) )).
