% Abilities, skills and saves: tests of every export.

test('modifiers round down and proficiency rises every four levels') :-
    all(X, ability_modifier(7, X), [-2]),
    all(X, ability_modifier(11, X), [0]),
    all(X, proficiency_bonus(4, X), [2]),
    all(X, proficiency_bonus(17, X), [6]),
    \+ proficiency_bonus(0, _).

test('the newest score and training count') :-
    with([attribute(c, wis, 8), attribute(c, wis, 16), attribute(c, proficient_perception, true),
          attribute(c, save_wis, true), attribute(c, save_wis, false), attribute(c, spellcasting_ability, wis)],
         ( all(X, passive_perception(c, X), [15]),
           all(X, saving_throw_modifier(c, wis, X), [3]),
           all(X, spell_save_dc(c, X), [13]),
           all(X-Y, attack_bonus(c, X, Y), [melee-0, ranged-0, spell-5]),
           \+ spell_save_dc(other, _) )).

test('fixed totals replace the sums') :-
    with([attribute(c, dex, 20), attribute(c, skill_stealth, 1), attribute(c, attack_bonus, 9)],
         ( all(X, skill_modifier(c, stealth, X), [1]),
           all(X, attack_bonus(c, ranged, X), [9]),
           \+ d20_check(c, stealth, 13, 15),
           \+ skill_modifier(c, juggling, _) )).

test('the stunned fail str and dex saves only') :-
    with([attribute(c, condition, stunned)],
         ( \+ d20_save(c, dex, 20, 5),
           d20_save(c, con, 10, 10),
           \+ d20_save(c, con, 9, 10) )).

test('contests compare totals') :-
    with([attribute(x, str, 14)],
         ( all(X, d20_contest(x, athletics, 10, y, acrobatics, 12, X), [tie]),
           all(X, d20_contest(x, athletics, 11, y, acrobatics, 12, X), [a_wins]),
           all(X, d20_contest(x, athletics, 9, y, acrobatics, 12, X), [b_wins]) )).

test('an unnamed subject is an error, not a mixture of all') :-
    throws(skill_modifier(_, _, _), instantiation_error),
    throws(saving_throw_modifier(_, _, _), instantiation_error),
    throws(attack_bonus(_, _, _), instantiation_error).

test('a fifth-level rogue') :-
    with([attribute(rogue, dex, 18), attribute(rogue, level, 5), attribute(rogue, expertise_stealth, true),
          attribute(rogue, save_dex, true), attribute(rogue, finesse_attack, true),
          attribute(rogue, proficient_attack, true)],
         ( all(X, skill_modifier(rogue, stealth, X), [10]),
           all(X, saving_throw_modifier(rogue, dex, X), [7]),
           all(X, attack_bonus(rogue, melee, X), [7]),
           d20_check(rogue, stealth, 5, 15) )).
