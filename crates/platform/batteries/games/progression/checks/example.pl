% A mage reaches level three. Each goal is followed by what holds of its answer.

attribute(ana, xp, 300).
attribute(ana, class, mage).
attribute(fireball, unlock_at_level, 3).
attribute(fireball, requires_class, mage).
attribute(mana, base_value, 20).
attribute(mana, per_level, 5).

example(level_for_xp(300, X),
        X == 3).

example(xp_to_next_level(ana, X),
        X == 150).

example(stat_at_level(mana, 3, X),
        X == 30).

example(unlock_available(ana, X),
        X == fireball).
