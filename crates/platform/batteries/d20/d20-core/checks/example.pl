% A fifth-level rogue. Each goal is followed by what holds of its answer.

attribute(rogue, dex, 18).
attribute(rogue, level, 5).
attribute(rogue, expertise_stealth, true).
attribute(rogue, save_dex, true).
attribute(rogue, finesse_attack, true).
attribute(rogue, proficient_attack, true).

example(skill_modifier(rogue, stealth, X),
        X == 10).

example(saving_throw_modifier(rogue, dex, X),
        X == 7).

example(attack_bonus(rogue, melee, X),
        X == 7).

example(d20_check(rogue, stealth, 5, 15), true).
