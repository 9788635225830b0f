% Honored by the guild. Each goal is followed by what holds of its answer.

attribute(ana_guild, score, 9500).
attribute(vault, requires_faction, guild).
attribute(vault, requires_standing, revered).
attribute(hall, requires_faction, guild).
relation(crown, allied_with, guild).

example(faction_standing(ana, guild, X),
        X == honored).

example(faction_access(ana, X),
        X == hall).

example(faction_allied(guild, X),
        X == crown).
