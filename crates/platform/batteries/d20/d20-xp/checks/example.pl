% Four goblins against four beginners. Each goal is followed by what holds of its answer.

attribute(goblin, cr, 0.25).

example(xp_for_cr(1/4, X),
        X == 50).

example(adjusted_xp([50, 50, 50, 50], X, Y),
        X-Y == 400-2.0).

example(party_encounter_difficulty(1, 4, [goblin, goblin, goblin, goblin], X),
        X == deadly).
