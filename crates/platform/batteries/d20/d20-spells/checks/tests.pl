% Spells and slots: tests of every export.

test('spells are described') :-
    all(X-Y, d20_spell(web, X, Y), [2-conjuration]),
    all(X, spell_range(fire_bolt, X), [120]),
    all(X, spell_cast_action(X, bonus_action), [healing_word, shield_of_faith, misty_step]),
    all(X-Y, spell_save(thunderwave, X, Y), [con-half]),
    spell_attack_roll(scorching_ray),
    \+ spell_attack_roll(magic_missile),
    spell_concentration(bless),
    \+ spell_concentration(misty_step),
    all(X, spell_damage_type(sacred_flame, X), [radiant]).

test('cantrips need neither preparation nor slots') :-
    with([attribute(c, prepares_spells, true), relation(c, knows_spell, bless),
          relation(c, knows_spell, sacred_flame), attribute(c, slots_l1, 2), attribute(c, slots_l1_used, 2),
          attribute(c, slots_l1_used, 0)],
         ( all(X, spell_known(c, X), [bless, sacred_flame]),
           all(X, spell_castable(c, X), [sacred_flame]),
           all(X-Y, d20_can_cast(c, X, Y), [sacred_flame-0]),
           all(X, spell_slots_total(c, 2, X), [0]),
           all(X, spell_slots_expended(c, 1, X), [0]),
           all(X, spell_slot_available(c, X), [1]) )).

test('dice scale with level and slot') :-
    all(X-Y, spell_effective_dice(fire_bolt, 4, 0, X, Y), [1-10]),
    all(X-Y, spell_effective_dice(fire_bolt, 5, 0, X, Y), [2-10]),
    all(X-Y, spell_effective_dice(fire_bolt, 17, 0, X, Y), [4-10]),
    all(X-Y, spell_effective_dice(scorching_ray, 5, 3, X, Y), [8-6]),
    \+ spell_effective_dice(scorching_ray, 5, 1, _, _),
    all(X-Y, spell_heal_profile(cure_wounds, 3, X, Y), [3-8]).

test('concentration is a con save against half the damage') :-
    with([attribute(c, con, 14)],
         ( all(X, d20_concentration_dc(3, X), [10]),
           all(X, d20_concentration_dc(31, X), [15]),
           all(X, d20_concentration_check(c, 31, 13, X), [holds]),
           all(X, d20_concentration_check(c, 31, 12, X), [broken]) )).

test('an unnamed subject is an error, not a mixture of all') :-
    throws(spell_slots_total(_, _, _), instantiation_error),
    throws(spell_slots_expended(_, _, _), instantiation_error).

test('a wizard out of first-level slots') :-
    with([attribute(wizard, int, 16), attribute(wizard, spellcasting_ability, int), attribute(wizard, slots_l1, 2),
          attribute(wizard, slots_l1_used, 2), attribute(wizard, slots_l2, 1),
          relation(wizard, knows_spell, burning_hands)],
         ( all(X, d20_can_cast(wizard, burning_hands, X), [2]),
           all(X-Y, spell_effective_dice(burning_hands, 3, 2, X, Y), [4-6]),
           all(X, d20_spell_save(wizard, orc, burning_hands, 12, X), [save_failure]),
           all(X, d20_spell_save(wizard, orc, burning_hands, 13, X), [save_success]) )).
