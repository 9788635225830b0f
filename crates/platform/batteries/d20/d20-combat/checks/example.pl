% A fighter strikes a wraith. Each goal is followed by what holds of its answer.

attribute(fighter, str, 16).
attribute(fighter, proficient_attack, true).
attribute(fighter, damage_type, slashing).
attribute(wraith, ac, 13).
attribute(wraith, resist_physical, true).

example(hits_ac(fighter, wraith, 8), true).

example(\+ hits_ac(fighter, wraith, 7), true).

example(d20_damage(fighter, wraith, 6, X),
        X == 4).

example(d20_crit_damage(fighter, wraith, 6, X),
        X == 7).
