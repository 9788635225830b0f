% Combat: tests of every export.

test('immunity wins and damage is never negative') :-
    with([attribute(t, immune_physical, true), attribute(t, weak_physical, 3), attribute(t, armor, 5),
          attribute(u, resist_physical, 0.29), attribute(x, buff_damage, 1.5)],
         ( all(X, effective_damage(x, t, 10, X), [0]),
           all(X, effective_damage(y, u, 100, X), [29]),
           all(X, effective_damage(x, y, 5, X), [7]) )).

test('the defeated and the stunned do not fight') :-
    with([attribute(x, hp, 5), attribute(x, hp, 0), attribute(y, status, stunned), attribute(y, status, burning),
          relation(z, out_of_range, far)],
         ( all(X, is_defeated(X), [x]),
           all(X, status_effect_active(y, X), [burning, stunned]),
           can_attack(z, y),
           \+ can_attack(y, z),
           \+ can_attack(z, x),
           \+ can_attack(z, far),
           all(X, turn_order([z, x, y], X), [[z, x, y]]) )).

test('an unnamed subject is an error, not a mixture of all') :-
    throws(effective_damage(_, x, _, _), instantiation_error),
    throws(can_attack(_, x), instantiation_error),
    throws(resistance(_, x, _), instantiation_error).

test('fire against an ice golem') :-
    with([attribute(mage, damage_type, fire), attribute(mage, speed, 7), attribute(golem, element, ice),
          attribute(golem, armor, 3), relation(fire, strong_against, ice)],
         ( all(X, resistance(golem, fire, X), [2.0]),
           all(X, effective_damage(mage, golem, 10, X), [17]),
           all(X, turn_order([golem, mage], X), [[mage, golem]]) )).
