% A smith who likes Ana. Each goal is followed by what holds of its answer.

attribute(smith_ana, score, 30).
attribute(smith, faction, guild).
attribute(secret, requires_relationship, 50).
relation(smith, has_dialogue, wares).
relation(smith, has_dialogue, secret).

example(npc_friendly(smith, ana), true).

example(dialogue_available(smith, ana, X),
        X == wares).

example(faction_member(smith, X),
        X == guild).
