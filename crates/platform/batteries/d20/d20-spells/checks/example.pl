% A wizard out of first-level slots. Each goal is followed by what holds of its answer.

attribute(wizard, int, 16).
attribute(wizard, spellcasting_ability, int).
attribute(wizard, slots_l1, 2).
attribute(wizard, slots_l1_used, 2).
attribute(wizard, slots_l2, 1).
relation(wizard, knows_spell, burning_hands).

example(d20_can_cast(wizard, burning_hands, X),
        X == 2).

example(spell_effective_dice(burning_hands, 3, 2, X, Y),
        X-Y == 4-6).

example(d20_spell_save(wizard, orc, burning_hands, 12, X),
        X == save_failure).

example(d20_spell_save(wizard, orc, burning_hands, 13, X),
        X == save_success).
