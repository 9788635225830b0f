% Hits and damage: tests of every export.

test('one always misses and twenty always hits') :-
    with([attribute(x, attack_bonus, 30), attribute(wall, ac, 99)],
         ( \+ hits_ac(x, y, 1, ranged),
           hits_ac(y, wall, 20, ranged) )).

test('armour limits dex and a shield adds two') :-
    with([attribute(m, armor_base_ac, 14), attribute(m, dex, 20), attribute(m, max_dex_to_ac, 2),
          attribute(h, armor_base_ac, 16), attribute(h, dex, 6), attribute(h, no_dex_to_ac, true),
          attribute(h, shield, true)],
         ( hits_ac(x, m, 16),
           \+ hits_ac(x, m, 15),
           hits_ac(x, h, 18),
           \+ hits_ac(x, h, 17) )).

test('resistance applies before vulnerability') :-
    with([attribute(x, damage_type, fire), attribute(t, resist_fire, true), attribute(t, vulnerable_fire, true),
          attribute(t, immune_cold, true), attribute(weak, str, 1)],
         ( all(X, d20_damage(x, t, 7, X), [6]),
           all(X, d20_damage(weak, t, 1, X), [0]),
           all(X, d20_resistance(t, cold, X), [0]),
           all(X, d20_damage_category(piercing, X), [physical, piercing]) )).

test('the petrified resist everything and cannot attack') :-
    with([attribute(t, condition, petrified), relation(x, out_of_range, far)],
         ( all(X, d20_resistance(t, acid, X), [0.5]),
           \+ d20_can_attack(t, x),
           \+ d20_can_attack(x, far),
           d20_can_attack(x, t) )).

test('advantage and disadvantage cancel') :-
    with([attribute(x, condition, poisoned), attribute(t, condition, restrained), relation(y, flanking, z)],
         ( advantage_on_attack(y, z),
           disadvantage_on_attack(x, z),
           all(X, d20_attack_roll_mode(x, t, X), [normal]),
           all(X, d20_attack_roll_mode(y, t, X), [advantage]),
           all(X, d20_attack_roll_mode(x, y, X), [disadvantage]) )).

test('the newest hit points decide defeat') :-
    with([attribute(x, hp, 0), attribute(x, hp, 4), attribute(y, hp, 9), attribute(y, hp, 0), attribute(y, hp_max, 9)],
         ( all(X, d20_is_defeated(X), [y]),
           d20_instant_death(y, 9),
           \+ d20_instant_death(y, 8),
           all(X, d20_death_save(1, X), [critical_failure]),
           all(X, d20_death_save(9, X), [failure]),
           all(X, d20_death_save(10, X), [success]),
           all(X, d20_death_save(20, X), [critical_success]) )).

test('initiative ties keep their order') :-
    with([attribute(z, initiative, 12), attribute(b, initiative, 12), attribute(c, dex, 14)],
         ( all(X, d20_initiative_order([d, c, z, b], X), [[z, b, c, d]]) )).

test('an unnamed subject is an error, not a mixture of all') :-
    throws(hits_ac(_, x, _, _), instantiation_error),
    throws(d20_damage(_, x, _, _), instantiation_error),
    throws(d20_resistance(_, x, _), instantiation_error),
    throws(d20_can_attack(_, x), instantiation_error).

test('a fighter strikes a wraith') :-
    with([attribute(fighter, str, 16), attribute(fighter, proficient_attack, true),
          attribute(fighter, damage_type, slashing), attribute(wraith, ac, 13),
          attribute(wraith, resist_physical, true)],
         ( hits_ac(fighter, wraith, 8),
           \+ hits_ac(fighter, wraith, 7),
           all(X, d20_damage(fighter, wraith, 6, X), [4]),
           all(X, d20_crit_damage(fighter, wraith, 6, X), [7]) )).
